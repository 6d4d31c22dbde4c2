# SPDX-License-Identifier: GPL-2.0-only
"""Checks that tracing can be stopped and ringtap ended while output blocks."""

import json

from background import NUMBERED, jobs_of, numbers
from readers import read

FLOOD = 150000
# `is_off` succeeds when both lanes have stopped. One thread stops the instance
# and then the direct lane, so it also checks that no thread is still running.
IS_OFF = """
is_off() {
    ! grep -qsx 1 $T/instances/*/tracing_on &&
        ! grep -qs ') R ' /proc/$recorder/task/*/stat
}
"""
# The recorder writes to a FIFO that nothing reads until `read_on`. `flood`
# raises more events than the FIFO can hold.
STALL = f"""{IS_OFF}
is_held_up() {{ grep -qs pipe_write /proc/$recorder/task/*/wchan; }}
is_tidy() {{ ! pgrep ringtap && ! ls $T/instances/*; }}
stall() {{
    rm -f /run/fifo log; mkfifo /run/fifo; exec 9<>/run/fifo
    ringtap record -b 8M -e sys_enter_getppid -o - "$@" >/run/fifo 2>log 9<&- &
    recorder=$!
}}
flood() {{
    wait_for grep -qs Ctrl-C log; load getppid {FLOOD}; wait_for is_held_up
}}
read_on() {{ exec 8</run/fifo 9<&-; cat <&8 >/run/stream; mv /run/stream $1; }}
trap 'rm /run/fifo' EXIT
"""


def floods_in(t, stream):
    t.here(f"ringtap convert - {stream}.ctf <{stream}")
    counts = json.loads(t.here(f"ringtap info --json {stream}.ctf").out)
    assert not counts["ends_early"] and not counts["gaps"]
    return sum(task["events"] for task in counts["by_task"]
               if task["name"] == "load") / FLOOD


def test_tracing_stops_and_the_trace_waits(t):
    """The trace has the whole flood, and no event from after the stop."""
    for name, start in (
            ("signal", "stall; flood; kill $recorder"),
            ("no-module", "stall --no-module; flood; kill $recorder"),
            ("command", f"stall load getppid {FLOOD}; "
                        "wait_for grep -qs ^load log")):
        t.sh(f"""{STALL}
            {start}; wait_for is_off; load getppid 1000
            read_on {name}; wait $recorder""")
        assert floods_in(t, name) == 1, name


def test_duration_and_then_two_signals(t):
    t.sh(f"""{STALL}
        stall --duration 3s load getppid 2000000000
        wait_for grep -q 'tracing has stopped' log; is_off
        kill $recorder; kill -HUP $recorder; wait $recorder || echo $? >status
        wait_for is_tidy; wait_for eval '! pgrep -x load'; read_on stream""")
    assert (t / "status").read_text() == "1\n"
    assert "ended at once" in (t / "log").read_text()
    assert "cut off" in t.here("ringtap convert - out <stream", 1).err
    assert "ends early" in t.here("ringtap info out").out


def test_reset_ends_it(t):
    t.sh(f"""{STALL}
        stall; flood; ringtap reset; ! ls $T/instances/* || false
        wait $recorder || echo $? >status; wait_for is_tidy""")
    assert (t / "status").read_text() == "1\n"
    assert "has stalled" in (t / "log").read_text()


def test_a_late_second_signal_while_messages_stall_too(t):
    """A second signal must end ringtap even while its stderr is blocked.

    ringtap blocks there when it warns that the kprobe has missed events.
    """
    t.sh(f"""{STALL}
        mkfifo /run/fifo; exec 9<>/run/fifo
        ringtap record --kprobe 'r1:nap hrtimer_nanosleep' {NUMBERED} \\
            -o /run/out 2>/run/fifo 9<&- & recorder=$!
        read -u 9; cat /dev/zero >&9 & filler=$!
        wait_for grep -q pipe_write /proc/$filler/wchan
        sleep 999 & sleeper=$!; wait_for grep -q nanosleep /proc/$sleeper/wchan
        sleep .01
        job direct 5; kill $recorder; wait_for is_held_up; wait_for is_off
        sleep 1.1; kill $recorder; wait $recorder || echo $? >status
        kill $filler $sleeper; wait_for is_tidy; mv /run/out .""")
    assert (t / "status").read_text() == "1\n"
    assert "ends early" in t.here("ringtap repair out").err


def test_the_two_signals_of_timeout_are_one(t):
    t.sh(f"""
        timeout 1h ringtap record {NUMBERED} -o out.dat 2>log &
        wait_for grep -qs Ctrl-C log; job direct 5; kill $!; wait $!""")
    assert numbers(read(t / "out.dat")) == jobs_of(5)


def test_a_frozen_disk(t):
    """`stop` must end tracing while the daemon is blocked in a flush."""
    t.need_guest()
    t.here("truncate -s 16M disk.img; mkfs.ext4 -q -b 4096 disk.img")
    t.sh(f"""{IS_OFF}
        modprobe -a loop ext4; mkdir -p /run/disk; mv disk.img /run
        mount -o loop /run/disk.img /run/disk
        ringtap start {NUMBERED} --flush 50ms -o /run/disk/out
        recorder=$(ringtap status | sed -n 's/.*process //p')
        fsfreeze -f /run/disk; job direct 5
        wait_for grep -q percpu_rwsem /proc/$recorder/wchan
        ringtap stop & wait_for is_off
        job direct 7; fsfreeze -u /run/disk; wait $!
        cp -r /run/disk/out .; umount /run/disk; rm /run/disk.img""")
    assert sorted(numbers(read(t / "out"))[0]) == jobs_of(5)[0]


def test_a_second_signal_ends_a_snapshot_that_gets_no_answer(t):
    t.sh(f"""
        ringtap start {NUMBERED}; job direct 5
        daemon=$(ringtap status | sed -n 's/.*process //p')
        strace -o /dev/null -p $daemon -e trace=mkdirat \\
            -e inject=mkdirat:signal=STOP:when=1 2>log & tracer=$!
        wait_for grep -q attached log
        ringtap snapshot -o /run/stuck & client=$!
        wait_for eval "ls -d /run/stuck*/kernel"
        is_taken() {{ grep -qx 'ShdPnd:.0*' /proc/$client/status; }}
        kill $client; wait_for is_taken; kill -0 $client
        kill $client; wait $client || echo $? >status
        kill $tracer; wait $tracer || :; kill -CONT $daemon
        ringtap extract -o out; rm -r /run/stuck*""")
    assert (t / "status").read_text() == "143\n"
    assert numbers(read(t / "out")) == jobs_of(5)
