# SPDX-License-Identifier: GPL-2.0-only
"""Tests of starting, controlling and ending background recordings."""

import json

from background import (LANES, NUMBERED, jobs_of, numbers, on_cpu, recordings,
                        start_systemd)
from readers import read

PID = "pid() { ringtap status --name $1 | sed -n 's/.*process //p'; }\n"


def test_status_escapes_a_name(t):
    """ringtap rejects odd names, but another program can create one."""
    t.sh("""
        ringtap start -e irq -o /run/ended.ctf true
        wait_for eval 'ringtap status | grep -q finished'
        mv /run/ringtap/default /run/ringtap/$'a"\\e\\xff'
        ringtap status --json >status.json; ringtap status >status.txt
        mv /run/ringtap/a* /run/ringtap/default
        ringtap stop; rm -r /run/ended.ctf""")
    assert json.loads((t / "status.json").read_text())["ended"] == [
        {"name": 'a"\x1b\xff', "state": "finished"}]
    assert (t / "status.txt").read_text().count('a"\\x1b\\xff') == 2


def test_named_recordings_side_by_side(t):
    t.sh(f"""
        ringtap start {NUMBERED} -o 'a "b".dat' | cat
        ringtap start {NUMBERED} --name second --lane ring -o second.ctf
        ringtap start {NUMBERED} --name third.x
        {on_cpu(1, "job direct 10")}
        ringtap status --json >status.json""")
    status = recordings(t, "status.json")
    assert {name: (entry["state"], entry["events"], entry["lost"],
                   entry["output"]) for name, entry in status.items()} == {
        "default": ("recording", 30, 0, str(t / 'a "b".dat')),
        "second": ("recording", 30, 0, str(t / "second.ctf")),
        "third.x": ("recording", 30, 0, None)}
    assert status["second"]["events_per_second"] > 0

    t.refuses("ringtap start -e irq -o other.ctf", 1, "'default' already")
    t.refuses("ringtap start -e irq --name x -o second.ctf", 1,
              "another ringtap is writing")
    t.refuses("ringtap stop --name fourth", 1, "no recording named 'fourth'")
    t.refuses("ringtap snapshot -o x.ctf", 1, "no flight recorder")
    t.refuses("ringtap rotate", 1, "only a CTF directory")
    t.refuses("ringtap rotate --name third.x", 1, "has no chunks")
    t.refuses("ringtap extract -s --name third.x", 1, "no saved snapshot")
    t.refuses("ringtap extract --name third.x -o none/x", 1, "cannot write")
    nobody = "setpriv --reuid=65534 --regid=65534 --clear-groups"
    t.refuses(f"{nobody} ringtap stop", 1, "sudo")
    t.sh(f"""
        ! {nobody} test -e /run/ringtap/default/control || exit
        ringtap stop 2>first.log
        {on_cpu(1, "job direct 4")}
        SUDO_UID=65534 SUDO_GID=65534 ringtap snapshot --name third.x -o /run/x
        [ -z "$(find /run/x ! -uid 65534 -o -perm /77)" ]; mv /run/x x.ctf
        ringtap reset; [ -z "$(ls /run/ringtap)" ]""")
    assert t.summary("first.log").events == 30
    assert numbers(read(t / 'a "b".dat')) == jobs_of(10)
    for name in "second.ctf", "x.ctf":
        assert numbers(read(t / name)) == jobs_of(10, 4)


def test_start_reports_errors_itself(t):
    for options, *words in (
            ("-e sched_swich", "sched_switch"),
            ("-e sched -o none/trace.ctf", "cannot write"),
            ("-e sched no-such-program", "command not found"),
            ("--snapshot-on no_such_event", "no_such_event"),
            ("-e irq --snapshot-on 'sched_switch:nonsense == 1'", "filter"),
            ("--snapshot-on sched_switch --snapshot-dir none/x", "none/x")):
        t.refuses(f"ringtap start {options}", 1, *words)
    assert t.sh("ls /run/ringtap").out == ""


def test_ends_by_signal_or_by_itself(t):
    for lane in LANES:
        t.sh(PID + f"""
            start="ringtap start --lane {lane} {NUMBERED}"
            ended() {{ ringtap status | grep -q "^$1: $2"; }}
            $start --name signal -o signal.dat
            $start --name timed --duration 100ms; wait_for ended timed stopped
            $start --name command -o command.ctf {on_cpu(1, "job direct 6")}
            wait_for ended command finished
            kill -TERM $(pid signal); wait_for ended signal finished
            for name in signal command; do
                ringtap stop --name $name 2>$name.log
            done
            ringtap extract --name timed -o timed.ctf""")
        assert not read(t / "timed.ctf")
        for name in "signal.dat", "command.ctf":
            assert numbers(read(t / name)) == jobs_of(6)
            assert t.summary(name[:-3] + "log").events == 18


def test_what_a_killed_daemon_left_is_cleared(t):
    """The harness also checks afterwards that tracefs is unchanged."""
    things = ("--kprobe 'p:left vfs_read' -e sched_switch -R stacktrace "
              "--cmdlines-size 300 --snapshot-on sched_process_free:pid==1")
    for options in "--lane auto", "--lane ring -B top", "--no-module":
        done = t.sh(PID + f"""
            is_clean() {{
                [ -z "$(ls $T/instances; cat $T/dynamic_events $T/set_event
                        ls /run/ringtap/.undo)" ]
            }}
            ringtap start {options} {things} --snapshot-dir /run
            kill -KILL $(pid default); wait_for is_clean

            ringtap start {options} {things} --snapshot-dir /run 2>second.log
            daemon=$(pid default)
            kill -KILL $(pgrep -P $daemon) $daemon
            wait_for eval "! grep -qs '^State:.[RSD]' /proc/$daemon/status"
            ! is_clean || exit
            ringtap record -e irq -o /run/next.ctf true; is_clean
            rm -r /run/next.ctf; ringtap stop""", 1)
        assert "was killed; cleared" in (t / "second.log").read_text()
        assert "cleared what a killed ringtap had left" in done.err, done.err
        assert "'default' was killed" in done.err, done.err


def test_reset_takes_only_what_is_ringtaps(t):
    done = t.sh(f"""
        mkdir $T/instances/theirs
        echo 1 >$T/instances/theirs/events/irq/softirq_entry/enable
        echo 'p:theirs vfs_write' >>$T/kprobe_events
        ringtap record -q -k --kprobe 'p:kept vfs_read' -o /run/kept.ctf true
        ringtap record -q {NUMBERED} -o front.dat &
        ringtap start -q {NUMBERED} -o back.ctf
        ringtap start -q -e irq --name flight
        wait_for eval 'grep -qs 1 $T/instances/ringtap-$!/tracing_on'
        job direct 3
        ringtap reset; wait $!
        ls $T/instances /run/ringtap; cat $T/kprobe_events
        rmdir $T/instances/theirs; : >$T/kprobe_events; rm -r /run/kept.ctf""")
    assert done.out.split() == [
        "/run/ringtap:", "/sys/kernel/tracing/instances:", "theirs",
        "p:kprobes/theirs", "vfs_write"]
    assert "instance theirs, with tracer nop, 1 events" in done.err
    assert "dynamic event p:kprobes/theirs" in done.err
    for name in "front.dat", "back.ctf":
        assert numbers(read(t / name)) == jobs_of(3)


def test_runs_under_systemd(t):
    (t / "job.conf").write_text(
        "OPTIONS=-e sched_kthread_stop_ret -f 'ret >= 0' -o 'my trace'\n")
    t.sh(start_systemd(t, "ringtap@.service") + """
        mkdir -p /etc/ringtap; cp job.conf /etc/ringtap
        $inside systemctl start ringtap@job
        job direct 5; $inside systemctl reload ringtap@job
        job direct 7; $inside systemctl stop ringtap@job
        ! $inside systemctl is-failed ringtap@job || exit
        kill -KILL $(<pid); wait
        mv '/var/lib/ringtap/job/my trace' out""")
    assert numbers(read(t / "out/chunk-000001")) == jobs_of(5)
    assert numbers(read(t / "out/chunk-000002")) == jobs_of(7)
