# SPDX-License-Identifier: GPL-2.0-only
"""Tests of several -B in one recording, and of the commands that take -B."""

import json
import re
from collections import Counter

from background import jobs_of, numbers, recordings
from readers import read, report

# The top buffer and `one` have an event of the direct lane, and `two` one of
# the ring lane.
THREE = ("-e sched_process_exec -B one -e sched_kthread_stop_ret "
         "-B two -e ringtap_test:numbered")
JOBS = "job direct 50; job numbered 70"
COUNTS = {("one", "sched_kthread_stop_ret"): 150, ("two", "numbered"): 210}


def count_lines(lines):
    """Counts the events in a report, by instance and name."""
    return Counter(re.match(r" *(?:(\S+): )?.*? [\d.]+: (\w+):", line)
                   .groups("") for line in lines)


def count_with_ringtap(t, name):
    return count_lines(t.here(f"ringtap report {name}").out.splitlines()[1:])


def test_record_gives_what_trace_cmd_gives(t):
    t.sh(f"""
        ringtap record -o out.dat {THREE} bash -c '{JOBS}'
        ringtap record -o out.ctf {THREE} bash -c '{JOBS}'
        ringtap record -o plain.dat --no-module {THREE} bash -c '{JOBS}'
        trace-cmd start {THREE}; bash -c '{JOBS}'; trace-cmd stop -t -a
        trace-cmd extract -t -a -o peer.dat
        : >$T/set_event; : >$T/trace
        echo 1 >$T/tracing_on""")
    expected = {**COUNTS, ("", "sched_process_exec"): 1}
    peer = count_lines(report(t / "peer.dat"))
    assert {**peer, ("", "sched_process_exec"): 1} == expected
    assert peer.keys() == expected.keys()
    for name in "out.dat", "plain.dat":
        assert count_lines(report(t / name)) == expected
    assert count_with_ringtap(t, "out.ctf") == expected
    assert numbers(read(t / "out.ctf/instances/one")) == jobs_of(50)
    assert len(read(t / "out.ctf/instances/two")) == 210
    assert len(read(t / "out.ctf")) == 361
    assert {path.name for path in (t / "out.ctf").iterdir()} == {
        "kernel", "instances"}


def test_each_instance_has_its_own_settings(t):
    both = "-e sched_kthread_stop_ret"
    t.sh(f"""
        ringtap record -o out.dat -B a {both} -M 1 -C boot \\
            -B b {both} -f 'ret < 5' -B c -C counter {both} -M 2 \\
            -B empty -e sched_kthread_work_queue_work -f 'work == 1' \\
            bash -c 'job direct 10 0; job direct 20 1'
        ringtap record -o sides.dat {both} -M 1 -B b {both} -M 2 \\
            bash -c 'job direct 10 0; job direct 20 1'
        ringtap record -o own.dat -B a -e sys_enter_write \\
            -B b -e sys_enter_write -F bash -c 'echo; echo' &
        until ! kill -0 $! 2>/dev/null; do echo >/dev/null; sleep .01; done
        wait""")
    info = json.loads(t.here("ringtap info --json out.dat").out)
    assert [(one["name"], one["clock"], one["events"])
            for one in info["instances"][1:]] == [
        ("a", "boot", 30), ("b", "boot", 10), ("c", "counter", 60),
        ("empty", "boot", 0)]
    assert count_with_ringtap(t, "sides.dat") == {
        ("", "sched_kthread_stop_ret"): 30,
        ("b", "sched_kthread_stop_ret"): 60}
    assert count_with_ringtap(t, "own.dat") == {
        ("a", "sys_enter_write"): 2, ("b", "sys_enter_write"): 2}


def test_no_instance_records_the_recorder(t):
    for options in "", "--lane ring", "--no-module":
        t.sh(f"ringtap record -o out.dat {options} --flush 10ms "
             "-B a -e raw_syscalls -B b -e raw_syscalls load getppid 5000")
        lines = t.here("ringtap report out.dat").out.splitlines()[1:]
        tasks = Counter(re.match(r"(\w): +(.*?)-\d+ ", line).groups()
                        for line in lines)
        assert min(tasks["a", "load"], tasks["b", "load"]) >= 10000, tasks
        assert not tasks["a", "ringtap"] and not tasks["b", "ringtap"], tasks


def test_failure_or_kill_leaves_nothing(t):
    t.refuses("ringtap record -B one -e sched -B two -e nope touch ran", 1,
              "two: ", "'nope'")
    t.refuses("ringtap record -B one -e nope -B two -e sched touch ran", 1,
              "one: ", "'nope'")
    assert "ended the recording named 'one'" in t.sh(
        "ringtap start -B one -e sched -B two -e nope", 1).err
    t.sh(f"""
        ringtap record -o out.ctf --cmdlines-size 300 {THREE} \\
            bash -c 'touch began; exec sleep 100' &
        wait_for test -e began; kill -9 $!; pkill sleep
        wait_for bash -c '! pgrep ringtap-guard'
        set -m; ringtap record -o int.dat {THREE} 2>err &
        wait_for grep -q Ctrl-C err; {JOBS}; kill -INT $!; wait $!""")
    assert COUNTS.items() <= count_lines(report(t / "int.dat")).items()


def test_flight_recorders_are_chosen_by_instance(t):
    t.sh(f"""
        ringtap start {THREE}
        mkdir $T/instances/own
        echo ringtap_test:numbered >$T/instances/own/set_event
        job direct 1; job numbered 1; ringtap clear -a; {JOBS}
        ringtap stop -B one -B own; ringtap status --json >stopped.json
        job direct 2; job numbered 3; ringtap restart -a; job numbered 4
        ringtap extract -k -B one -o one.dat
        ringtap extract -t -a -o all.dat
        ringtap status --json >ended.json
        cat $T/instances/own/set_event >left; rmdir $T/instances/own""")
    assert {name: one["state"] for name, one in
            recordings(t, "stopped.json").items()} == {
        "default": "recording", "one": "stopped", "two": "recording"}
    assert numbers(read(t / "one.dat")) == jobs_of(50)
    found = count_lines(report(t / "all.dat"))
    assert found.pop(("", "sched_process_exec"))
    assert found == {("one", "sched_kthread_stop_ret"): 150,
                     ("two", "numbered"): 231, ("own", "numbered"): 222}
    assert not recordings(t, "ended.json")
    assert (t / "left").read_text() == "ringtap_test:numbered\n"
    t.refuses("ringtap extract -a", 1, "no instance")
    t.refuses("ringtap stop -B gone", 1, "'gone'")


def test_recording_with_the_name_of_an_instance(t):
    t.sh("""
        mkdir $T/instances/own; echo sched_kthread_stop_ret >>$T/set_event
        for name in own top; do
            ringtap start --name $name -e sched_kthread_stop_ret
        done
        echo ringtap_test:numbered >$T/instances/own/set_event
        job direct 1; job numbered 2; ringtap extract -k -a -o out.dat
        ringtap reset -a -d; grep -q stop_ret $T/set_event
        ringtap reset -t""")
    info = json.loads(t.here("ringtap info --json out.dat").out)
    assert {one["name"]: one["events"] for one in info["instances"][1:]} == {
        "own (recording)": 3, "top (recording)": 3, "own": 6}


def test_top_buffer_after_an_instance(t):
    t.sh("""
        ringtap start -B one -e ringtap_test:numbered
        ringtap start -e sched_kthread_stop_ret
        job direct 1; ringtap stop; job direct 2; job numbered 4
        ringtap extract -o top.dat; ringtap extract -B one -B one -o one.dat
        ringtap start -B top -e sched_kthread_stop_ret; job direct 5
        ringtap extract -t -o real.dat
        ringtap record -o probe.dat -B a --kprobe 'p:mine/k do_exit' \\
            -B b -e mine:k -F true
        ringtap record -o mask.dat -e sched_kthread_stop_ret -M 1 -B a -M 2 \\
            bash -c 'job direct 6 1'""")
    for name, count in ("top", 1), ("real", 5), ("mask", 6):
        assert numbers(read(t / f"{name}.dat")) == jobs_of(count), name
    assert count_with_ringtap(t, "one.dat") == {("", "numbered"): 12}
    assert count_with_ringtap(t, "probe.dat") == {("a", "k"): 1, ("b", "k"): 1}


def test_full_disk_keeps_what_has_left_the_kernel(t):
    t.need_guest()
    t.sh("""
        mkdir small $T/instances/own; mount -t tmpfs -o size=6M none small
        echo ringtap_test:numbered >$T/instances/own/set_event
        echo 10000 >$T/instances/own/buffer_size_kb; job numbered 15000
        ringtap extract -a -o small/drained.dat 2>err || :
        cp -r small drained; rm -r small/*; rmdir $T/instances/own
        mount -o remount,size=600K small
        ringtap record -o small/out -B a -e ringtap_test:numbered \\
            -B b -e sched_process_exit bash -c 'job numbered 900' 2>>err || :
        cp -r small joined; umount small""")
    assert (t / "err").read_text().count("the events so far are in") == 2
    [drained], [joined] = ((t / name).iterdir()
                           for name in ("drained", "joined"))
    t.here(f"ringtap repair {drained}/*")
    assert count_with_ringtap(t, joined)["", "numbered"] == 2700
    assert len(read(next(drained.iterdir()))) > 1000


def test_second_start_is_named_after_its_instance(t):
    t.sh("""
        ringtap start -B 'a b' -e sched_kthread_stop_ret
        ringtap start -B 'c d' -e sched_kthread_stop_ret
        ringtap status --json >status.json; job direct 5
        ringtap extract -B 'a b' -B 'c d' -o out.ctf""")
    assert recordings(t, "status.json").keys() == {"default", "c_d"}
    for name in "a b", "c d":
        assert numbers(read(t / "out.ctf/instances" / name)) == jobs_of(5)
