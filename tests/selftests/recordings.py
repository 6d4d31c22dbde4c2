# SPDX-License-Identifier: GPL-2.0-only
"""Runs several tracers over one workload at the same time."""

from readers import Trace, assert_same_events, load_run, read

FORMATS = ("ctf", "dat")
# The buffers are large, because each recorder also records the start and the
# end of the recorders nested inside it.
ROOM = "-b 8M"
PATHS = {"auto": "", "ring": "--lane ring", "user": "--no-module"}


class Together:
    """Records one workload with several recorders, and reads their traces.

    The recorders are nested: each runs the next one as its command, so all of
    them see the whole workload. With `peer`, trace-cmd is the outermost.
    """

    def __init__(self, t, options, workload, paths=("auto",), peer=True):
        self.t = t
        # The outputs are listed from the innermost recorder outwards. Writing
        # a trace.dat raises the most events, so those recorders are outside,
        # where fewer recorders see them. The outputs go to /run, because the
        # shared folder would raise more events.
        self.outputs = [f"{p}.{kind}" for kind in FORMATS for p in paths]
        (t / "0.sh").write_text(f"set -e\n{workload}\n")
        for number, output in enumerate(self.outputs):
            (t / f"{number + 1}.sh").write_text(
                f"ringtap record {PATHS[output[:4].rstrip('.')]} {ROOM} "
                f"{options} -o $OUT/{output} bash {number}.sh "
                f"2>$OUT/{output}.log\n")
        command = f"bash {len(self.outputs)}.sh"
        if peer:
            command = ("size=$(<$T/buffer_size_kb); trace-cmd record -o "
                       "$OUT/peer.dat --compression none -C mono -b 16000 "
                       f"{options} bash -c 'wait_for peer_is_reading; "
                       f"{command}' 2>$OUT/peer.log; "
                       f"echo $size >$T/buffer_size_kb; {RESET}")
        self.result = t.sh(f"""
            export OUT=$(mktemp -dp /run)
            trap 'cat $OUT/*.log >&2; cp -r $OUT/* .; rm -r $OUT' EXIT
            {command}""")
        self.summaries = {
            output: t.summary(f"{output}.log", "user space"
                              if output.startswith("user") else "module")
            for output in self.outputs}
        self.traces = {output: read(t / output) for output in self.outputs}
        for output, trace in self.traces.items():
            assert len(trace) == self.summaries[output].events, output
            assert not self.summaries[output].lost, self.result.err
        self.peer = read(t / "peer.dat") if peer else None
        assert not (peer and self.peer.lost), "trace-cmd lost events"

    def assert_agree(self, wanted):
        """Checks that every trace has the same `wanted` events as self.peer.

        Returns those events of self.peer.
        """
        theirs = list(filter(wanted, self.peer))
        for trace in self.traces.values():
            assert_same_events(list(filter(wanted, trace)), theirs)
        return theirs


# Resets the settings that trace-cmd leaves behind in the top instance.
RESET = """
echo 0 >$T/events/enable; echo nop >$T/current_tracer
echo local >$T/trace_clock; echo 1 >$T/tracing_on; echo 0 >$T/max_graph_depth
echo 0 >$T/options/stacktrace; echo 0 >$T/options/func_stack_trace
echo 0 >$T/options/event-fork; echo 0 >$T/options/function-fork
echo 0 >$T/events/sched/filter
: >$T/set_event_pid; : >$T/set_ftrace_pid; : >$T/set_ftrace_filter
: >$T/set_graph_function
"""


def can_turn_ftrace_off(t):
    """Returns whether ftrace_enabled can be set to 0. New kernels refuse."""
    return not t.sh("sysctl kernel.ftrace_enabled=0; "
                    "sysctl kernel.ftrace_enabled=1", None).status


def in_both_formats(t, arguments, path="module"):
    """Records once in each format, and yields each summary and trace.

    Use this for recordings that cannot be nested with Together.
    """
    for kind in FORMATS:
        summary = t.record(f"-o out.{kind} {arguments}", path)
        trace = read(t / f"out.{kind}")
        assert len(trace) == summary.events
        yield summary, trace


class BothLanes:
    """Records one workload on the ring lane and on the direct lane at once.

    `ring` and `direct` have the events of the workload's tasks, from its first
    command to its last. With `others`, they have those of all tasks. `whole`
    has the events of a third recording, which has the options `whole`.
    """

    def __init__(self, t, options, workload, whole=None, others=False):
        (t / "0.sh").write_text(
            f"set -e; echo $$; load getppid 0\n{workload}\nload getppid 0\n")
        recorders = {"direct": options, "ring": f"--lane ring {options}",
                     **({"whole": whole} if whole else {})}
        for number, (name, own) in enumerate(recorders.items()):
            (t / f"{number + 1}.sh").write_text(
                f"ringtap record {ROOM} {own} -o $OUT/{name}.dat "
                f"bash {t / str(number)}.sh 2>$OUT/{name}.log\n")
        self.result = t.sh(f"""
            export OUT=$(mktemp -dp /run)
            trap 'cat $OUT/*.log >&2; cp $OUT/* .; rm -r $OUT' EXIT
            bash {len(recorders)}.sh""")
        shell, first, *_, last = self.result.out.splitlines()
        (first_pid, _, begin), end = load_run(first), load_run(last)[1]

        self.summary = t.summary("direct.log")
        assert not t.summary("ring.log").direct
        for name in recorders:
            trace = read(t / f"{name}.dat")
            assert not trace.lost and not trace.gaps, self.result.err
            setattr(self, name, Trace(
                e for e in trace if begin < e.time < end and
                (others or e.tid == int(shell) or e.tid > first_pid)))
