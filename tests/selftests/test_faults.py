# SPDX-License-Identifier: GPL-2.0-only
"""Checks that traces stay readable when the recorder or its disk fails."""

import json
import random
import re

from bursts import (BURST_SIZE, BURSTS, EVENTS, PATHS, assert_adds_up,
                    assert_nothing_vanished, ours, read_or_repair)
from kernels import long_form, with_symbols
from readers import load_run, read, read_ctf

KILLS = """
# Prints how many microseconds a recording took.
run() {
    local began=${EPOCHREALTIME/./}
    ringtap record -q "$@"; echo $((${EPOCHREALTIME/./} - began))
}
is_quiet() {
    ! grep -qsx 1 $T/instances/*/tracing_on &&
        grep -qx 0 /sys/module/ringtap/refcnt
}
# $1 is when, in thousandths of the time $2.
kill_at() {
    local us=$(($1 * $2 / 1000)); shift 2
    ringtap record -q "$@" &
    sleep $((us / 1000000)).$(printf %06d $((us % 1000000)))
    kill -KILL $! || true; wait $! || test $? = 137
    wait_for is_quiet
}
has_packets() { [ -n "$(find $1 -name 'direct_*' -size +64k 2>/dev/null)" ]; }
# On a busy machine, every moment by the clock may be before the first packet.
kill_with_packets() {
    ringtap record -q "${@:2}" -o $1 &
    wait_for has_packets $1; kill -KILL $!; wait $! || test $? = 137
    wait_for is_quiet
}
"""


def test_killed_at_any_moment(t):
    """Kills the recorder in setup, recording, cleanup or conversion."""
    rounds, dice = t.rounds(4, 100), random.Random(7)
    kinds = [f"{EVENTS} {path} -b 64 --duration 500ms {extra} "
             f"-o /run/k/%s.{end}"
             for end, extra in (("ctf", "--kprobe 'p:mine ksys_sync'"),
                                ("dat", "--cmdlines-size 300"))
             for path in PATHS.values()]
    # Divide the recording's duration into equal parts, and pick a random
    # moment in each. The unit is a thousandth of the duration.
    moments = [int((part + dice.random()) * 1000 / rounds)
               for part in dice.sample(range(rounds), rounds)]
    t.sh(f"{BURSTS}{KILLS} mkdir /run/k; start_load\n"
         f"run {kinds[0] % 'whole'} >ctf.time\n"
         f"run {kinds[2] % 'whole'} >dat.time\n"
         f"kill_with_packets /run/k/late.ctf {EVENTS} -b 64; stop_load")
    for first in range(0, rounds, 10):
        t.sh(f"{BURSTS}{KILLS} start_load\n" + "".join(
            f"kill_at {moments[n]} $(<{kinds[n % 4][-3:]}.time) "
            f"{kinds[n % 4] % n}\n"
            for n in range(first, min(first + 10, rounds))) +
            "stop_load; rm -f /run/k/*.new-*; cp -r /run/k .; rm -rf /run/k/*")
    t.sh("rmdir /run/k")

    with_events = 0
    for path in (t / "k").iterdir():
        # Check a temporary folder only if it already has a stream file.
        if path.suffix in (".ctf", ".dat") or list(path.glob("kernel/*_[01]")):
            trace = read_or_repair(t, path)
            assert_nothing_vanished(trace)
            with_events += bool(trace)
    assert with_events > 2 + rounds // 5
    assert t.record("-e numbered bash -c 'job numbered 1'").events == 3


def assert_ends_early(t, name):
    for _ in "before the repair", "after it":
        assert json.loads(t.here(f"ringtap info --json {name}").out
                          )["ends_early"]
        assert "ends early" in t.here(f"ringtap info {name}").out
        said = t.here(f"ringtap repair {name}").err
        assert "ends early" in said and "is complete" not in said, said


def test_killed_on_a_quiet_machine(t):
    """The periodic flush must save events that do not fill a packet."""
    for number, option in enumerate(PATHS.values()):
        t.sh(f"""{BURSTS}{KILLS}
            start() {{
                ringtap record {EVENTS} {option} "${{@:2}}" -o /run/$1 \\
                    2>/run/$1.log & pids+=" $!"
                wait_for grep -qs Ctrl-C /run/$1.log
            }}
            has_all() {{
                ringtap info /run/$1 | grep -q '^Events: *{BURST_SIZE},'
            }}
            start never --flush 0; start rare --flush 1h; start usual; burst
            wait_for has_all usual; ringtap info --json /run/usual >live.json
            kill -KILL $pids; wait; wait_for is_quiet
            wait_for eval '! pgrep ringtap-guard'
            mkdir {number}; mv /run/{{never,rare,usual}}* {number}""")
        assert not json.loads((t / "live.json").read_text())["ends_early"]
        assert len(ours(read(t / f"{number}/usual"))) == BURST_SIZE
        for name in "never", "rare":
            assert not list((t / f"{number}/{name}").glob("kernel/*_[01]"))
        for name in "never", "usual":
            assert_ends_early(t, f"{number}/{name}")

    t.record(f"{EVENTS} -o whole true")
    assert "ends early" not in t.here("ringtap info whole").out
    assert "is complete" in t.here("ringtap repair whole").err


def test_killed_tasks_get_their_names_from_repair(t):
    t.sh(f"""{KILLS}
        ringtap record -e sched_switch --flush 50ms -o /run/out 2>log &
        wait_for grep -qs Ctrl-C log; load sleeps 3 newcomer >run
        wait_for grep -rqs newcomer /run/out/kernel/direct_*
        kill -KILL $!; wait; wait_for eval '! pgrep ringtap-guard'
        mv /run/out .""")
    t.here("ringtap repair out")
    pid = load_run((t / "run").read_text())[0]
    assert f" newcomer-{pid} " in t.here("ringtap report out").out


def test_no_event_from_before_the_start(t):
    """Tracing is on for a moment during setup, and an event may begin then.

    If it stayed in the ring, the events between it and the real start would be
    missing without a mark. strace makes that moment longer.
    """
    t.sh("""
        : >/run/go; while [ -e /run/go ]; do job slow 0 1; done &
        taskset 1 strace -o calls -P $T/instances/box/trace_marker_raw \
            -e inject=write:delay_exit=100ms \
            ringtap record -B box -e lifetime -o out bash -c 'job slow 0'
        rm /run/go; wait""")
    assert "DELAYED" in (t / "calls").read_text()
    begin = re.search(r"(?m)^begin (\d+)",
                      (t / "out/kernel/.ringtap/info").read_text())[1]
    info = json.loads(t.here("ringtap info --json out").out)
    assert info["first"] >= int(begin)


def test_killed_as_a_change_takes_effect(t):
    """A probe or instance is removed even if the kill comes as it is created.

    strace delays the return of the system call that creates it.
    """
    for call, file in ("writev", "kprobe_events"), ("mkdir", "instances/box"):
        t.sh(f"""
            strace -o /dev/null -P $T/{file} -e inject={call}:delay_exit=9s \\
                sh -c 'echo $$ >/run/pid; exec ringtap record -B box \\
                    --kprobe "p:mine ksys_sync" -o /run/out' &
            is_made() {{ test -d $T/{file} || grep -qs mine $T/{file}; }}
            wait_for is_made; kill -KILL $(</run/pid) $!; wait $! || :
            wait_for eval '! pgrep ringtap-guard'; rm -rf /run/out* /run/pid
            test ! -e $T/instances/box; test -z "$(<$T/kprobe_events)"
            """)


def test_no_stream_is_made_while_its_folder_is_renamed(t):
    """Creating a file during the rename of its folder would fail on 9p.

    strace delays the rename, so that packets become ready during it.
    """
    t.sh("""
        strace -f --seccomp-bpf -o /run/calls -e trace=rename,openat \\
            -e inject=rename:delay_enter=1s ringtap record -b 64 \\
            -e sys_enter_getppid -o /run/out load getppid 20000
        mv /run/calls .; rm -r /run/out""")
    calls = (t / "calls").read_text()
    during = re.search(r'(?s)rename\("/run/out\..*?DELAYED', calls)[0]
    assert '"direct_' in calls and '"direct_' not in during, during


def test_stopped_for_seconds(t):
    for number, (path, option) in enumerate(PATHS.items()):
        t.sh(f"""{BURSTS}
            ringtap record {EVENTS} {option} -b 4 -o {number}.ctf \\
                2>{number}.log &
            wait_for grep -q Ctrl-C {number}.log; burst 0; kill -STOP $!
            for i in {{1..{t.rounds(10, 50)}}}; do burst; done; sleep 2
            kill -CONT $!; burst 0; kill $!; wait $!""")
        summary = t.summary(f"{number}.log", path)
        assert summary.lost_by_cpu[1]
        assert_adds_up(summary, read(t / f"{number}.ctf"),
                       {0: 2, 1: t.rounds(10, 50)})


def test_closed_terminal(t):
    """The recorder gets SIGHUP and cannot print, but must finish its trace."""
    t.sh(f"""{BURSTS}
        mkdir /run/tty; trap 'rm -r /run/tty' EXIT
        script -qfc 'echo $$ >pid; exec ringtap record {EVENTS} \\
            -o /run/tty/out.dat' /run/tty/log </dev/zero >/dev/null &
        wait_for grep -qs Ctrl-C /run/tty/log; burst; kill -KILL $!
        wait_for test ! -e /proc/$(<pid)/fd/1; cp -r /run/tty .""")
    assert {path.name for path in (t / "tty").iterdir()} == {"log", "out.dat"}
    assert len(ours(read(t / "tty/out.dat"))) == BURST_SIZE


MAKE_DISK = "truncate -s 16M disk.img; mkfs.ext4 -q -b 4096 disk.img"
# Use ext4 without a journal. After a journal error every later write fails,
# which would make the error too easy for ringtap to notice.
NO_JOURNAL = " -O ^has_journal"

# Each script in DISKS defines three functions: `fail` makes writes fail,
# `heal` makes the disk usable again, and `tidy` removes the disk.
FILL = """
fail() { cat /dev/zero >/run/back/filler 2>/dev/null || true; }
mkdir -p /run/{back,disk}; mount -t tmpfs -o size=3M none /run/back
"""
DISKS = {
    "No space left on device": FILL + """
        mount --bind /run/back /run/disk
        heal() { rm /run/back/filler; }
        tidy() { umount /run/{disk,back}; }""",
    "File too large": """
        mkdir -p /run/disk
        fail() { prlimit --pid $! --fsize=400000; }
        heal() { :; }
        tidy() { rm -r /run/disk; }""",
    # This disk fails at writeback, as a real disk does. Older kernels report
    # EIO, and newer ones pass on the loop device's ENOSPC.
    "Input/output error|No space left on device": FILL + """
        modprobe -a loop ext4; cp --sparse=always disk.img /run/back
        mount -o loop,errors=continue /run/back/disk.img /run/disk
        heal() {
            umount /run/disk; rm /run/back/filler
            mount -o remount,size=20M /run/back
            e2fsck -fy /run/back/disk.img || true
            mount -o loop /run/back/disk.img /run/disk
        }
        tidy() { umount /run/disk; wait_for umount /run/back; }""",
}


def test_disk_fails_while_recording(t):
    t.need_guest()
    t.here(MAKE_DISK + NO_JOURNAL)
    for number, (cause, disk) in enumerate(DISKS.items()):
        t.sh(f"""{BURSTS}{disk}
            : >log; ringtap record {EVENTS} -b 256 -o /run/disk/out 2>log &
            wait_for grep -q Ctrl-C log
            until [ -s /run/disk/out/kernel/direct_1 ]; do burst; done
            sync -f /run/disk; cp -r /run/disk/out before{number}; fail
            for i in {{1..16}}; do burst; done
            sync -f /run/disk || true; kill $! || true
            wait $! || echo $? >status{number}
            heal; cp -r /run/disk/out after{number}; tidy""")
        message = (t / "log").read_text()
        assert (t / f"status{number}").read_text() == "1\n", message
        assert re.search(f"(?s)({cause}).*not complete", message), message
        before, after = (read_or_repair(t, t / f"{name}{number}")
                         for name in ("before", "after"))
        assert before and len(after) >= len(before)
        assert_nothing_vanished(after)


@with_symbols
def test_disk_fails_while_writing_dat(t):
    """The full symbol table makes the trace.dat too large for each disk."""
    t.need_guest()
    t.here(MAKE_DISK + NO_JOURNAL)
    for number, (cause, disk) in enumerate(DISKS.items()):
        t.sh(f"""{BURSTS}{disk}
            mkdir /run/temp; : >log
            ringtap record {EVENTS} --temp /run/temp -o /run/disk/out.dat \\
                2>log &
            wait_for grep -q Ctrl-C log; burst; sync -f /run/disk; fail
            kill $!; wait $! || echo $? >status{number}
            test ! -e /run/disk/out.dat
            heal; tidy; cp -r /run/temp/* kept{number}; rm -r /run/temp""")
        message = (t / "log").read_text()
        assert (t / f"status{number}").read_text() == "1\n", message
        assert re.search(f"(?s)({cause}).*CTF trace /run/temp/", message)
        assert len(ours(read(t / f"kept{number}"))) == BURST_SIZE


@long_form
def test_power_cut(t):
    """In this worst case, only the stream files are synced to the disk."""
    t.here(MAKE_DISK)
    with t.another_guest() as doomed:
        doomed.sh(f"""{BURSTS}
            insmod $MODULES/kmod/ringtap.ko
            insmod $MODULES/tests/ringtap_test.ko
            modprobe -a loop ext4; mkdir /run/disk
            sysctl vm.dirty_writeback_centisecs=0
            mount -o loop disk.img /run/disk; cd /run/disk; start_load
            ringtap record {EVENTS} -b 256 -o out &
            wait_for test -s out/kernel/direct_1 -a -s out/kernel/ring_1
            while sync out/kernel/*_1; do touch /run/once; done &
            wait_for test -e /run/once; sleep 0.3""")
    t.here("e2fsck -fy disk.img || test $? = 1; "
           "debugfs -R 'rdump out .' disk.img; ringtap repair out; "
           "ringtap convert out out.dat")
    trace = read_ctf(t / "out")
    assert trace.names() == {"numbered", "sched_kthread_stop_ret"}
    assert len(read(t / "out.dat")) == len(trace)
    assert_nothing_vanished(trace)


@long_form
def test_crash_on_a_quiet_machine(t):
    """ringtap must sync its events to the disk by itself.

    Periodic writeback is off, so a copy of the disk has only what ringtap
    synced.
    """
    t.here(MAKE_DISK)
    with t.another_guest() as doomed:
        doomed.sh(f"""{BURSTS}
            insmod $MODULES/kmod/ringtap.ko
            insmod $MODULES/tests/ringtap_test.ko
            modprobe -a loop ext4; mkdir /run/disk
            sysctl vm.dirty_writeback_centisecs=0
            mount -o loop,commit=3600 disk.img /run/disk; cd /run/disk
            ringtap start {EVENTS} -o out
            burst; ringtap rotate; burst; ringtap rotate; burst""")
        t.here(f"""
            has_all() {{
                rm -rf out; cp disk.img copy.img; e2fsck -fy copy.img
                debugfs -R 'rdump out .' copy.img
                for n in 1 2 3; do
                    ringtap info out/chunk-00000$n |
                        grep '^Events: *{BURST_SIZE},' || return
                done
            }}
            wait_for has_all; ringtap repair out""")
    for number in 1, 2, 3:
        chunk = f"out/chunk-00000{number}"
        assert len(ours(read(t / chunk))) == BURST_SIZE
        assert ("ends early" in t.here(f"ringtap info {chunk}").out) == (
            number == 3)
