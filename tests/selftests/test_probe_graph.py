# SPDX-License-Identifier: GPL-2.0-only
"""Tests of function_graph on the direct lane."""

from kernels import before, since
from readers import assert_same_event, by_place, read
from recordings import BothLanes

DESCEND = "-p function_graph -l 'ringtap_test_desc*'"
ON_DIRECT_LANE = "function_graph tracer on the direct lane"


def depths(trace):
    return [e["depth"] for e in trace.named("funcgraph_entry")]


@since(6, 14)
def test_calls_equal_ftraces(t):
    run = BothLanes(
        t, "-p function_graph -l 'vfs_*' -l 'ksys_*' -l '*vfs_read' -l "
        "schedule -l 'hrtimer_nanosleep*' -l 'ringtap_test_*' -n 'vfs_fstat*'",
        "taskset -c 1 load mixed 3; job stack 20")
    assert ON_DIRECT_LANE in (t / "direct.log").read_text()
    assert len(run.direct) > 300 and max(depths(run.direct)) > 20

    # ftrace takes the times of a call from another clock.
    ours, theirs = by_place(run.direct), by_place(run.ring)
    assert ours.keys() == theirs.keys()
    for place, events in ours.items():
        for our, their in zip(events, theirs[place], strict=True):
            assert_same_event(our, their, ["calltime", "rettime"])

    entries = {(e.tid, e["func"], e.time)
               for e in read(t / "direct.dat").named("funcgraph_entry")}
    for leaving in run.direct.named("funcgraph_exit"):
        assert (leaving.tid, leaving["func"], leaving["calltime"]) in entries
        assert leaving["rettime"] == leaving.time


@since(6, 14)
def test_follows_tasks_modules_and_restarts(t):
    """The module is loaded anew while recording, and again while stopped."""
    reload = "rmmod ringtap_test; insmod $MODULES/tests/ringtap_test.ko"
    said = t.sh(f"""
        ringtap start {DESCEND} -P $$
        job stack 1; (job stack 9); {reload}
        ringtap status; job stack 2
        ringtap stop; job stack 9; {reload}; ringtap restart; job stack 3
        ringtap extract -o out.dat""").err
    assert ON_DIRECT_LANE in said
    trace = read(t / "out.dat")
    assert depths(trace) == [0, 1, 0, 1, 2, 0, 1, 2, 3]
    assert len(trace.named("funcgraph_exit")) == 9


@since(6, 14)
def test_calls_that_nest_too_deeply_show_as_overrun(t):
    summary = t.record(f"{DESCEND} -o out.dat bash -c 'job stack 100'")
    trace = read(t / "out.dat")
    omitted = max(e["overrun"] for e in trace.named("funcgraph_exit"))
    assert 50 < len(depths(trace)) < 101
    assert len(trace) + summary.lost + 2 * omitted == 2 * 101


@since(6, 14)
def test_what_needs_ftraces_tracer(t):
    assert "ftrace's own tracer" in t.record(
        f"{DESCEND} --max-graph-depth 2 bash -c 'job stack 5'").result.err
    assert depths(read(t / "trace.ctf")) == [0, 1]
    t.sh("echo 9000000 >$T/tracing_thresh")
    summary = t.record(f"{DESCEND} bash -c 'job stack 5'; "
                       "echo 0 >$T/tracing_thresh")
    assert "tracing_thresh" in summary.result.err and not summary.events
    t.refuses(f"ringtap record {DESCEND} -l no_such_fn -o x true", 1,
              "no function matches 'no_such_fn'")


@before(6, 14)
@since(5, 18)
def test_old_kernel_uses_the_ring_lane(t):
    assert "needs the fprobes of Linux 6.14" in t.record(
        f"{DESCEND} bash -c 'job stack 2'").result.err
    assert depths(read(t / "trace.ctf")) == [0, 1, 2]
