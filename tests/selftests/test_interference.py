# SPDX-License-Identifier: GPL-2.0-only
"""Tests in which another program uses the instance during a recording."""

from bursts import (BURST_SIZE, BURSTS, COUNT, EVENTS, PATHS, assert_adds_up,
                    numbers)
from harness import parse_summary
from readers import read

NOTICED = "wait_for grep -q 'another program' $LOG"
# kill returns before the recorder has stopped, and its readers may still run.
STOP = "kill -STOP $PPID; wait_for grep -q ') T' /proc/$PPID/stat"


def intrude(t, action, options=""):
    """Records a burst, the shell command `action`, and another burst.

    Yields the summary and the trace, once with the module and once without.
    """
    (t / "work.sh").write_text(
        f"set -e; cd $T/instances/box; burst\n{action}\nburst")
    for path, option in PATHS.items():
        result = t.sh(f"""{BURSTS}
            export LOG=/run/log; trap 'cat $LOG >&2; rm $LOG' EXIT
            ringtap record {EVENTS} -B box {option} {options} bash work.sh \\
                2>$LOG""")
        summary = parse_summary(result)
        assert summary.path == path and "exited" not in result.err, result.err
        yield summary, read(t / "trace.ctf")


def assert_marked(t, action, file, options=""):
    for summary, trace in intrude(t, f"{action}; {NOTICED}", options):
        assert f"wrote to /sys/kernel/tracing/instances/box/{file}," in (
            summary.result.err)
        assert summary.has_gap and trace.gaps
        assert trace[-1].time - trace[0].time < 300e9
        assert "stepped back" not in summary.result.err

        # The recording continues, and the direct lane loses nothing.
        found = numbers(trace)
        assert len(found) == 6
        for (_, name, _), series in found.items():
            assert series[-COUNT:] == list(range(COUNT))
            if summary.direct and "kthread" in name:
                assert len(series) >= 2 * COUNT


def test_removing_is_refused(t):
    for summary, trace in intrude(t, "if rmdir $PWD; then exit 1; fi"):
        assert_adds_up(summary, trace, {1: 2})


def test_clearing_a_ring_that_was_never_read(t):
    assert_marked(t, ": >trace", "trace")
    if t.rounds(False, True):
        assert_marked(t, ": >per_cpu/cpu1/trace", "per_cpu/cpu1")


def test_resizing(t):
    assert_marked(t, "echo 200 >>buffer_size_kb", "buffer_size_kb")


def test_snapshots(t):
    """A gap is reported even if two ftrace snapshots swap the buffer back."""
    for summary, trace in intrude(
            t, f"{STOP}; echo 1 >>snapshot; burst; "
            f"echo 1 >>snapshot; kill -CONT $PPID; {NOTICED}"):
        assert summary.has_gap and trace.gaps
        assert len(trace.named("numbered")) == BURST_SIZE


def test_changing_the_clock(t):
    """While the recorder is stopped, events get TAI times decades ahead."""
    assert_marked(t, f"{STOP}; echo tai >>trace_clock; burst; "
                  "kill -CONT $PPID", "trace_clock")


def test_changing_the_clock_during_a_read(t):
    """strace delays a read that comes after ringtap has checked the clock."""
    t.sh(f"""{BURSTS}
        strace -f -o /run/calls -e inject=read:delay_enter=2s:when=1 \\
            -P $T/instances/box/per_cpu/cpu1/trace_pipe_raw \\
            ringtap record {EVENTS} -B box --no-module bash -c '
                burst; wait_for grep -q "read(" /run/calls
                kill -STOP $PPID; echo tai >>$T/instances/box/trace_clock
                burst; wait_for grep -q DELAYED /run/calls; kill -CONT $PPID
                wait_for grep -qF "[mono]" $T/instances/box/trace_clock; burst'
        rm /run/calls""")
    trace = read(t / "trace.ctf")
    assert trace.gaps and len(trace) >= BURST_SIZE
    assert trace[-1].time < 1e17, "a time from the TAI clock"


def test_changing_the_page_size(t):
    if t.sh("test -e $T/buffer_subbuf_size_kb", None).status == 0:
        assert_marked(t, "echo 32 >>buffer_subbuf_size_kb",
                      "buffer_subbuf_size_kb")
    else:
        assert_marked(t, ": >free_buffer; echo 200 >>buffer_size_kb",
                      "buffer_size_kb")


def test_looking_costs_nothing(t):
    """Reading the instance's `trace` file must not lose events.

    A new instance inherits pause-on-trace from the top instance. That option
    would pause tracing while the file is open.
    """
    t.sh("echo 1 >$T/options/pause-on-trace")
    for summary, trace in intrude(t, "{ burst; head; } <trace"):
        assert_adds_up(summary, trace, {1: 3})
        assert not summary.lost
    t.sh("echo 0 >$T/options/pause-on-trace")


def test_what_another_reader_takes_is_counted(t):
    """Events that another program reads from the ring must count as lost.

    Flushing is off, because a flush would empty the ring, and the other
    program would then block for ever.
    """
    for summary, trace in intrude(
            t, "head -1 trace_pipe; burst; dd if=per_cpu/cpu1/trace_pipe_raw "
            "of=/dev/null bs=64k count=1 status=none", "--flush 0"):
        assert summary.lost
        assert ("reads /sys/kernel/tracing/instances/box/trace_pipe"
                in summary.result.err) == (summary.path == "module")
        assert_adds_up(summary, trace, {1: 3})
