# SPDX-License-Identifier: GPL-2.0-only
"""Tests `ringtap set` on running recordings."""

import re
from collections import Counter

from background import NUMBERED, jobs_of, markers, numbers
from bursts import COUNT, EVENTS
from bursts import numbers as numbers_by_event
from kernels import long_form, only_with, since
from readers import Trace, read
from test_remote import with_relayd

# The direct lane needs Linux 5.18.
has_direct_lane = since(5, 18)
DIRECT, RING = NUMBERED, "-e ringtap_test:numbered"
INSTANCE = "$(echo $T/instances/ringtap-[0-9]*)"

# Raises bursts on CPU 1 without a pause, and counts them.
LOAD = f"""
start_load() {{
    : >/run/load
    for ((n = 0; ; n++)); do
        [ -e /run/load ] || {{ echo $n >bursts; break; }}
        job numbered {COUNT} 1; job direct {COUNT} 1
        echo $n >$MARKER
    done & loader=$!
}}
stop_load() {{ rm /run/load; wait $loader; }}
"""

# Each filter passes the even numbers. The stack is never taken.
CHANGES = f"""
change() {{ taskset -c 0 ringtap set -q "$@"; }}
both() {{ change {DIRECT} $1 "${{2//N/ret}}" {RING} $1 "${{2//N/number}}"; }}
changes() {{
    both -f '!(N & 1)'
    both -f '!(N & 1) || N & 2'
    both -R 'stacktrace if N == 999'
    both -f 'N ==' 2>/dev/null && exit 1
    change -e sched_process_exec -e sys_enter_chdir
    both -R '!stacktrace'
    both -R 'traceoff if N == 999'
    both -f 0
    both -R '!traceoff'
    change -v -e sched_process_exec -e sys_enter_chdir
}}
"""


def under_load(t, marker="$T/trace_marker"):
    return (f"{LOAD}{CHANGES}MARKER={marker}; start_load\n"
            + "changes\n" * t.rounds(1, 5) + "stop_load\n")


def assert_exact(t, trace):
    """Checks that each even number is there once, and no odd one twice."""
    bursts = int((t / "bursts").read_text())
    assert not trace.lost and not trace.gaps
    assert markers(trace) == [str(n) for n in range(bursts)]
    found = numbers_by_event(trace)
    assert len(found) == 6
    for key, series in found.items():
        even = [n for n in series if n % 2 == 0]
        assert even == list(range(0, COUNT, 2)) * bursts, key
        assert all(a < b or not b for a, b in zip(series, series[1:])), key
        # Each filter was in force for a while, and so was none.
        counts = Counter(n % 4 for n in series)
        assert 0 < counts[1] < counts[3] < counts[0], (key, counts)


def test_exact_in_a_flight_recorder(t):
    t.sh(f"ringtap start {EVENTS} -b 32M\n{under_load(t)}"
         "ringtap extract -o out.dat")
    assert_exact(t, read(t / "out.dat"))


@long_form
def test_exact_in_chunks(t):
    t.sh(f"ringtap start {EVENTS} -b 8M -o /run/out --rotate-time 1s\n"
         f"{under_load(t)}ringtap stop; mv /run/out .")
    chunks = sorted((t / "out").iterdir())
    assert len(chunks) > 1
    t.here(f"ringtap convert {' '.join(f'-i {c}' for c in chunks)} -o out.dat")
    assert_exact(t, read(t / "out.dat"))


@long_form
def test_exact_without_the_module(t):
    t.sh(f"ringtap start {EVENTS} --no-module -B x -b 8M -o out.dat\n"
         + under_load(t, "$T/instances/x/trace_marker") + "ringtap stop")
    assert_exact(t, read(t / "out.dat"))


def test_events_and_filters_in_later_snapshots(t):
    for options in "", "--lane ring", "--no-module":
        t.sh(f"""
            ringtap start {options} {DIRECT}; job direct 3 1
            ringtap snapshot -o first.dat
            ringtap set {DIRECT} -f 'ret < 2' {RING} -f 'number == 1'
            job direct 4 1; job numbered 4 1
            ringtap set -v {DIRECT} {RING}; job direct 5 1; job numbered 5 1
            ringtap stop; ringtap set {DIRECT} {RING} -f 'number == 2'
            ringtap restart; job direct 6 1; job numbered 6 1
            ringtap set {DIRECT} -f 0; job direct 1 1
            ringtap snapshot -o out.ctf; ringtap extract -o out.dat""")
        assert numbers(read(t / "first.dat")) == jobs_of(3)
        for name in "out.ctf", "out.dat":
            trace = read(t / name)
            assert numbers(trace) == {**jobs_of(3, 1),
                                      0: [0, 1, 2, 0, 1, 0, 1, 0]}, options
            assert [e["number"] for e in trace.named("numbered")] == (
                [1] * 3 + [2] * 3)


@has_direct_lane
def test_system_calls_come_and_go(t):
    t.sh("""
        ringtap start -e sys_enter_getppid; load getppid 2 first
        ringtap set -e sys_exit_getppid -v -e sys_enter_getppid
        load getppid 3 second
        ringtap set -e sys_enter_getppid -f 'comm == "third"' \
            -v -e sys_exit_getppid
        load getppid 4 third; load getppid 5 fourth
        ringtap extract -o out.dat""")
    text = t.here("ringtap report out.dat").out
    assert Counter(re.findall(r"(first|second|third|fourth)-.* sys_(\w+)_",
                              text)) == {
        ("first", "enter"): 2, ("second", "exit"): 3, ("third", "enter"): 4}


@has_direct_lane
def test_small_ring_grows(t):
    """The ring of an eighth of -b would overwrite some of these events."""
    result = t.sh(f"""
        ringtap start {DIRECT} -b 1M; echo before >$T/trace_marker
        ringtap set {RING}; job numbered 1500 1; ringtap extract -o out.dat""")
    trace = read(t / "out.dat")
    assert len(trace.named("numbered")) == 4500 and not trace.gaps
    assert markers(trace) == ["before"]
    assert "1 kinds of event on the direct lane and 1 on" in result.err


@has_direct_lane
def test_recording_without_direct_buffers(t):
    result = t.sh(f"""
        ringtap start {RING} -o out; ringtap set {DIRECT}; job direct 9 1
        ringtap rotate; job direct 2 1; ringtap stop""")
    assert "started without the direct lane" in result.err
    assert [numbers(read(chunk)) for chunk in sorted((t / "out").iterdir())
            ] == [jobs_of(9), jobs_of(2)]


def stacked(trace):
    """Returns the numbers of the task's events that a stack follows."""
    in_task = [e for e in trace if not e.level]
    return [event["ret"] for event, following in zip(in_task, in_task[1:])
            if following.name.endswith("kernel_stack")]


def test_stack_triggers(t):
    """The direct lane fires the first trigger itself, until the filter."""
    for lane in "auto", "ring":
        t.sh(f"""
            ringtap start --lane {lane} {DIRECT} -R 'stacktrace if ret == 1'
            job direct 4 1
            ringtap set {DIRECT} -f 'ret != 3'; job direct 4 1
            ringtap set {DIRECT} -R '!stacktrace' -R 'stacktrace if ret == 2'
            job direct 4 1
            ringtap set {DIRECT} -R '!stacktrace' -f 0; job direct 4 1
            ringtap extract -o out.dat""")
        trace = read(t / "out.dat")
        assert numbers(trace) == {**jobs_of(4, 4, 4, 4),
                                  0: jobs_of(4, 3, 3, 4)[0]}
        assert stacked(trace) == [1, 1, 2] and not trace.lost


def test_traceoff_stops_both_lanes(t):
    result = t.sh(f"""
        ringtap start {EVENTS}; ringtap set {DIRECT} -R ' traceoff if ret == 5'
        job direct 9 1; job numbered 9 1; ringtap status
        ringtap set {DIRECT} -R '!traceoff'; job direct 9 1
        ringtap snapshot -o first.dat
        ringtap restart; job direct 7 1; ringtap extract -o out.dat""")
    first = read(t / "first.dat")
    assert numbers(first)[0] == list(range(6)) and not first.named("numbered")
    assert "frozen" in result.out
    assert numbers(Trace(read(t / "out.dat")[len(first):])) == jobs_of(7)


def test_trigger_enables_an_event(t):
    t.sh(f"""
        ringtap start {EVENTS}; job direct 2 1
        ringtap set -e sized -R enable_event:sched:sched_kthread_stop_ret \
            -v {DIRECT}
        job direct 3 1; job sized 1; job direct 4 1
        ringtap extract -o out.dat""")
    assert numbers(read(t / "out.dat")) == jobs_of(2, 4)


@only_with("HIST_TRIGGERS")
def test_switched_event_is_restored(t):
    trigger = "-e sized -R enable_event:sched:sched_kthread_stop_ret"
    assert t.sh(f"""
        for command in set 'start -B top'; do
            ringtap $command {trigger}; job sized 1
            grep -c stop_ret $T/set_event; ringtap reset; cat $T/set_event
        done; : >$T/trace""").out == "1\n1\n"


def test_no_traceoff_if_the_ring_can_be_full(t):
    t.sh(f"ringtap start {EVENTS} -O nooverwrite -o out")
    message = t.sh(f"ringtap set {DIRECT} -R traceoff", 1).err
    t.sh("ringtap stop")
    assert "nooverwrite" in message


def test_histograms(t):
    first = "hist:keys=common_pid:seen=ret"
    second = "hist:keys=common_pid:then=$seen"
    result = t.sh(f"""
        ringtap start {DIRECT}
        ringtap set {DIRECT} -R '{first}'; job direct 5 1
        ringtap set -v -e sized -R '{second}'
        grep Hits {INSTANCE}/events/sched/sched_kthread_stop_ret/hist
        ringtap set {DIRECT} -R '!{first}' && exit 1
        ringtap set {DIRECT} -R '!{first}' -v -e sized -R '!{second}'
        grep -c '^hist' {INSTANCE}/events/*/{{sized,*stop_ret}}/trigger -h || :
        ringtap extract -o out.dat""")
    assert result.out.split() == ["Hits:", "15", "0", "0"]
    assert "warning" not in result.err
    assert numbers(read(t / "out.dat")) == jobs_of(5)


def test_refusals_change_nothing(t):
    state = f"""cd {INSTANCE}; cat set_event tracing_on $T/dynamic_events \
        events/*/{{numbered,*stop_ret}}/{{filter,trigger}}; ls .."""
    t.sh(f"ringtap start {DIRECT} -f 'ret < 2' {RING} -f 'number < 1'")
    before = t.sh(state).out
    valid = (f"ringtap set --kprobe 'p:mine vfs_read' {RING} -f 0 -R traceoff "
             f"{DIRECT} -f 0")
    for rest, status, *words in [
            ("-e sched_swich", 1, "sched_switch?"),
            ("-e sized -f 'none == 1'", 1, "Field not found"),
            ("-R nonsense", 1, "refuses the trigger"),
            ("-R traceon -R traceoff", 1, "of that kind already"),
            ("-R '!stacktrace'", 1, "has not set the trigger"),
            ("-R hist:keys=common_timestamp", 1, "empty the buffer"),
            ("-R hist:keys=ret:clear", 1, "no new trigger"),
            ("--kprobe 'p:other no_such_function'", 1, "refuses the kprobe"),
            ("-P 1", 1, "started with -P"),
            ("--max-graph-depth 2", 1, "started with it"),
            ("-R snapshot", 2, "swap"),
            ("-T", 2, "-T cannot change", "-R stacktrace"),
            ("-p function", 2, "-p cannot change", "ringtap start"),
            ("--name other", 1, "no recording named 'other'")]:
        t.refuses(f"{valid} {rest}", status, *words)
    assert t.sh(state).out == before
    t.sh("job direct 3 1; job numbered 3 1; ringtap extract -o out.dat")
    trace = read(t / "out.dat")
    assert numbers(trace) == {0: [0, 1]} and len(trace.named("numbered")) == 3


@has_direct_lane
def test_context_stays(t):
    t.sh(f"""
        ringtap start {DIRECT} --context comm; job direct 1 1
        ringtap set -v {DIRECT}; ringtap set {DIRECT} -R 'traceoff if ret == 9'
        job direct 2 1""")
    t.refuses("ringtap set -e sized -R enable_event:sched:"
              "sched_kthread_stop_ret", 1, "--context keeps it")
    t.sh("ringtap extract -o out.ctf")
    trace = read(t / "out.ctf")
    assert numbers(trace) == jobs_of(1, 2) and all(e.context for e in trace)


def test_probes_and_later_modules(t):
    """ftrace warns if a module is unloaded while its events have triggers."""
    t.need_guest()
    t.sh("""
        rmmod ringtap_test
        ringtap start -i -e sys_enter_reboot -e ringtap_test -o out.dat
        ringtap set -i -e ringtap_test -R stacktrace
        cd $(dirname $(command -v load))
        ringtap set --kprobe 'p:mine __x64_sys_getppid' -f 'comm == "first"' \
            --uprobe 'p:theirs ./load:main'
        load getppid 3 first; ringtap set -v -e mine -e theirs
        load getppid 3 first
        ringtap set -i -e lifetime -R '!stacktrace' -f 'stage == "exit"' \
            -v -e numbered -R '!stacktrace'
        insmod $MODULES/tests/ringtap_test.ko; job numbered 2; job sized 1
        ringtap set -e sized -R '!stacktrace'; job sized 1
        rmmod ringtap_test; insmod $MODULES/tests/ringtap_test.ko
        ringtap stop""")
    trace = read(t / "out.dat")
    assert [e.name.split(":")[1] for e in trace] == [
        "theirs", "mine", "mine", "mine", "sized", "kernel_stack", "sized",
        "lifetime"]
    assert not trace.gaps


@has_direct_lane
def test_trigger_on_a_direct_event_of_a_module(t):
    """The trigger would make ftrace clear the ring at the module's unload."""
    t.need_guest()
    event = "-e scsi_dispatch_cmd_start"
    result = t.sh(f"""
        modprobe scsi_mod; ringtap start {event} {RING}; job numbered 2 1
        ringtap set {event} -R traceoff; ringtap set {event} -R '!traceoff'
        modprobe -r scsi_mod; ringtap extract -o out.dat""")
    trace = read(t / "out.dat")
    assert "now has 1 kinds of event on the direct lane" in result.err
    assert len(trace.named("numbered")) == 6 and not trace.gaps


def test_collector(t):
    with_relayd(t, f"""
        ringtap start -e sched_process_exit -o $net --live=100ms
        ringtap set {EVENTS}; job direct 9 1; job numbered 2 1
        ringtap stop; collect traces""")
    trace = read(t / "traces")
    assert numbers(trace) == jobs_of(9) and len(trace.named("numbered")) == 6


def test_tasks_and_graph_depth(t):
    result = t.sh(f"""
        ringtap start {DIRECT} -P 1 -p function_graph -g vfs_rename
        ringtap set -P $$ --max-graph-depth 3; cat $T/max_graph_depth
        job direct 4 1; (job direct 5 1); ringtap extract -o out.dat""")
    assert result.out == "3\n"
    assert numbers(read(t / "out.dat"))[0] == list(range(4))


def test_shared_instance_is_restored(t):
    """Once by the daemon, and once from the journal."""
    state = """cat $T/instances/x/{set_event,buffer_size_kb} \
        $T/instances/x/events/*/{sized,*stop_ret}/{filter,trigger} \
        $T/dynamic_events"""
    before = t.sh(f"""
        mkdir $T/instances/x; cd $T/instances/x/events/ringtap_test/sized
        echo 1 >enable; echo 'common_pid > 1' >filter; echo stacktrace >trigger
        {state}""").out
    for end in "ringtap reset --name other", """
            kill -KILL $(ringtap status --json | grep -oP '"pid": ?\\K\\d+')
            wait_for bash -c '! ls /run/ringtap/.undo | grep .'""":
        t.sh(f"""
            ringtap start --name other -B x {DIRECT}
            ringtap set -B x -e sized -f 0 --kprobe 'p:mine vfs_rename' \
                {DIRECT} -f 'ret > 0' -R traceoff
            ringtap set -B x -v -e sized""")
        t.refuses("ringtap set -B x -e sized -R stacktrace", 1, "already")
        assert t.sh(state).out != before
        t.sh(end)
        assert t.sh(state).out == before
    t.sh("ringtap reset; rmdir $T/instances/x")


def test_older_daemon(t):
    t.sh(f"{t.released()} start {DIRECT}")
    t.refuses(f"ringtap set {RING}", 1, "older ringtap")
    t.sh("ringtap reset")
