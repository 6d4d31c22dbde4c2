# SPDX-License-Identifier: GPL-2.0-only
"""Runs each example of trace-cmd 3.4's manual under it and under ringtap.

The lines come from the installed pages. A line agrees if both tools give:

- for a line that reads a trace, or lists: the same text, and files with the
  same names and events. The order of a profile's rows is not compared, because
  in trace-cmd it depends on addresses;
- for a line that records: the same instances, each with the same CPUs and the
  same kinds of event, of those that tools/chores.c is sure to cause;
- for set and reset: the same state of tracefs.
"""

import re
import shlex
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import zip_longest

from examples import pages_in
from guest import KERNELS
from harness import HIDE_SYMBOLS
from kernels import long_form, only_if
from profiles import parse_profile
from readers import report

ROOT = "examples"
SAME, REFUSED, DIFFERENT = "agree", "are refused by name", "differ"
PEER_FAILS, REMOTE = "fail under trace-cmd", "need a second machine or a guest"

# restore is among these, because its page describes a crash on another box.
REMOTE_COMMANDS = {"agent", "attach", "listen", "restore", "setup-guest"}
REMOTE_OPTIONS = {"-A", "-N", "-V"}
READERS = {"report", "split", "convert", "dump", "hist", "mem"}
RECORDERS = {"record", "profile", "stream"}
GRAPH_WORDS = {"profile", "--profile", "function_graph"}
# chores stands in for these recorded commands.
STAND_INS = {"sleep", "ls", "cyclictest"}

# The lines that do not agree: a page, and words that such a line has.
KNOWN = (
    # ringtap refuses this command by name.
    ("sqlhist", "sqlhist"),
    # The snapshot action is in the top instance, and the recording is not.
    ("sqlhist", "show", "-s"), ("sqlhist", "extract", "-s"),
    # The kernel lacks the function, and trace-cmd then traces all functions.
    ("record", "function_graph", "-l"),
    # trace-cmd resets the top instance too, which its manual denies.
    ("reset", "-a", "-d"),
    # trace-cmd ignores this option on the first input.
    ("report", "--ts-offset"))

CAUSED_EVENTS = {
    "sched_switch", "sched_waking", "sys_enter", "sys_enter_getppid",
    "hrtimer_start", "hrtimer_expire_entry", "softirq_raise", "kmalloc",
    "block_rq_issue", "page_fault_user", "function", "funcgraph_entry",
    "kernel_stack"}
CAUSED_IN_PROFILE = (r"Event: (sched_switch:S|sched_wak|sys_enter:110|func: |"
                     r"page_fault_user|softirq_raise)")
EVENT_LINE = re.compile(
    r"(?:\s*(\S+): )?.*?-\d+ +\[(\d+)\] *[\d.]+: (\w+):")

# Four CPUs are enough for the examples' CPU masks. The traces are for the
# lines that read a trace which no line just before them has recorded.
PREPARE = f"""
{HIDE_SYMBOLS}
insmod $MODULES/kmod/ringtap.ko
modprobe null_blk gb=1 irqmode=1
mkdir /run/bin /run/traces /tmp/tracing
ln -s $T/events /tmp/tracing
for name in chores {' '.join(STAND_INS)}; do
    cp $(type -P chores) /run/bin/$name
done
cd /run/traces
record() {{
    trace-cmd record -e sched -e kmem -e syscalls -e irq -e timer \\
        -p function -l '*getppid*' "$@" bash -c 'wait_for peer_is_reading
            for n in {{1..9}}; do /run/bin/sleep; done'
}}
record -o 0.dat
record -o instances.dat -B timer -e timer -B sched -e sched
trace-cmd convert --file-version 6 -i 0.dat -o 6.dat
trace-cmd record -o 1.dat -e sched bash -c 'wait_for peer_is_reading; chores'
"""

# Runs the line "$1", and ends it with a signal if "$2" says so.
RUN_LINE = """
has_ended() { ! kill -0 $1 2>/dev/null; }
is_tracing() {
    local out wchan
    read -rd '' out <out; read -r wchan </proc/$1/wchan
    has_ended $1 || [[ $out = *'Hit Ctrl'* || $TOOL/$wchan = ringtap/*poll* ]]
}
set_online() { tee /sys/devices/system/cpu/cpu[1-9]/online <<<$1; }
run_line() {
    PATH=/run/bin:$PATH env --default-signal stdbuf -oL bash -c \\
        "export RECORDER=\\$\\$; exec $TOOL $1" >out 2>err &
    if [ "$2" = signal ]; then
        wait_for is_tracing $!
        has_ended $! || { RECORDER=$! /run/bin/chores; kill -INT $!; } || :
    fi
    wait $! && echo 0 >status || echo $? >status
}
"""

STATE = """
cd $T; grep -sH '' dynamic_events {.,instances/*}/{set_event,current_tracer} \\
    {.,instances/*}/{tracing_on,tracing_cpumask,buffer_size_kb,trace_clock} |
    sort >$OLDPWD/state || :; cd $OLDPWD
"""

CLEAN_UP = """
ringtap reset -q; trace-cmd reset
rmdir $T/instances/* 2>/dev/null || :
: >$T/dynamic_events; echo 1408 >$T/buffer_size_kb; echo 1 >$T/tracing_on
"""


@dataclass(frozen=True)
class Case:
    """A line, with the shell commands that come before it and after it."""
    arguments: str
    before: str = ""
    after: str = ""
    ending: str = ""


def is_remote(example):
    return (example.command in REMOTE_COMMANDS
            or example.command == "record"
            and REMOTE_OPTIONS & set(example.words))


def saves_snapshot(example):
    return example.words[:2] == ["snapshot", "-s"]


def reading_case(example, recorded):
    """`recorded` is the trace that trace-cmd has made in the line before."""
    names = example.values_of("-i") or ["trace.dat"]
    sources = [recorded or "/run/traces/0.dat", "/run/traces/1.dat"]
    if example.command == "split":
        # Only here, as `trace-cmd report -F` crashes on several instances.
        sources[0] = "/run/traces/instances.dat"
    if "--event" in example.words:
        # trace-cmd prints no format of a version 7 file.
        sources[0] = "/run/traces/6.dat"
    return Case(example.arguments, "".join(
        f"ln -s {source} {name}\n" for source, name in zip(sources, names)))


def earlier_steps(example, earlier):
    """Returns the page's earlier lines that have left tracing set up.

    ringtap refuses sqlhist, and sends the user to trace-cmd for it.
    """
    steps = {}
    for line in earlier:
        if line.command == "sqlhist" and "-e" in line.words:
            steps[f"trace-cmd {line.arguments}"] = True
        elif line.arguments != example.arguments and (
                line.command == "start" or saves_snapshot(line)):
            steps[f"$TOOL {line.arguments}; /run/bin/chores"] = True
    if len(steps) > 1 and next(iter(steps)).startswith("trace-cmd"):
        steps["cyclictest -q -l 20 -p 80"] = True
    return "\n".join(steps)


def reset_case(example):
    instances = " ".join(f"-B {name} -e irq"
                         for name in example.values_of("-B") + ["another"])
    # trace-cmd fails to remove kprobes, so only a line with -k has any.
    kprobes = "'p:in vfs_read' 'r:out vfs_read'" * ("-k" in example.words)
    return Case(example.arguments, f"""
        $TOOL set -e sched {instances}
        printf '%s\\n' 'p:up /bin/cat:0x100' 's:made u64 n' {kprobes} \\
            >>$T/dynamic_events""", STATE + CLEAN_UP)


def tracing_case(example, earlier):
    command, arguments = example.command, example.arguments
    before = earlier_steps(example, earlier)
    if command in RECORDERS:
        ending = "" if STAND_INS & set(example.words) else "signal"
        if GRAPH_WORDS & set(example.words):
            # Several emulated CPUs make more graph events than trace-cmd
            # reads, and its profile then hangs or is empty.
            return Case(arguments, "set_online 0", "set_online 1", ending)
        return Case(arguments, ending=ending)
    if command == "reset":
        return reset_case(example)
    if command == "set":
        return Case(arguments, after=STATE + CLEAN_UP)
    if command == "start":
        return Case(arguments, before, "/run/bin/chores; $TOOL stop; "
                    "$TOOL extract" + CLEAN_UP)
    if command == "extract":
        # While tracing is on, trace-cmd can extract its own events for ever.
        before = before or "$TOOL start -e sched; /run/bin/chores"
        before += "\n$TOOL stop"
    if command in ("snapshot", "show"):
        # Printing a large buffer takes an emulated CPU too long.
        before = "echo 64 >$T/buffer_size_kb\n" + before
    if saves_snapshot(example):
        return Case(arguments, before,
                    "$TOOL show -s | head -n 100 >>out" + CLEAN_UP)
    changes_tracefs = before or command == "sqlhist"
    return Case(arguments, before, CLEAN_UP if changes_tracefs else "")


def kinds_in_trace(lines):
    found = defaultdict(set)
    for event in filter(None, map(EVENT_LINE.match, lines)):
        instance, cpu, name = event.groups()
        if name in CAUSED_EVENTS:
            found[instance or "top"] |= {name, f"CPU {int(cpu)}"}
    return {instance: sorted(kinds) for instance, kinds in found.items()}


def kinds_in_profile(text, pid):
    task = re.findall(rf"(?ms)^task: \S*-{pid}$.*?(?=^task: |\Z)", text)
    return sorted(set(re.findall(CAUSED_IN_PROFILE, "".join(task))))


class Run:
    """What one tool has left in `folder` for one line."""

    def __init__(self, t, folder):
        self.t, self.folder = t, folder
        self.has_failed = self.text("status") != "0\n"
        self.is_refusal = (self.text("status") == "2\n" and re.search(
            r"of trace-cmd that ringtap lacks: \S", self.text("err")))

    def text(self, name):
        return (self.folder / name).read_text(errors="replace")

    def traces(self):
        return {path.name: report(path, "-t", prefix=self.t.in_root(ROOT))
                for path in self.folder.glob("*.dat*")
                if not path.is_symlink()}

    def result(self, command):
        """Returns what must be the same under both tools."""
        if command in ("set", "reset"):
            return {"state": self.text("state").splitlines()}
        if command == "profile":
            return {path.name: kinds_in_profile(self.text(path.name),
                                                self.text("pid"))
                    for path in self.folder.glob("*out")}
        if "\ntask: " in self.text("out"):
            text = self.text("out")
            return {"head": text.split("\ntask: ")[0], **parse_profile(text)}
        if command not in ("record", "start", "extract", "snapshot", "show"):
            return {"out": self.text("out").splitlines(), **self.traces()}
        return {"prints events": bool(re.search(r"\[\d+\] .*\d: ",
                                                self.text("out"))),
                **{name: kinds_in_trace(lines)
                   for name, lines in self.traces().items()}}


def first_difference(ours, theirs):
    name = next(name for name in sorted({*ours, *theirs})
                if ours.get(name) != theirs.get(name))
    ours, theirs = ours.get(name), theirs.get(name)
    if isinstance(ours, list) and isinstance(theirs, list):
        ours, theirs = next(pair for pair in zip_longest(ours, theirs)
                            if pair[0] != pair[1])
    return f"{name}: ringtap has {ours!r:.300}, trace-cmd {theirs!r:.300}"


def judge(command, ours, theirs):
    """Returns the verdict on a line, and the reason for it."""
    if theirs.has_failed:
        return PEER_FAILS, theirs.text("err").strip()[-100:]
    if ours.has_failed:
        return (REFUSED if ours.is_refusal else DIFFERENT,
                ours.text("err").strip()[-200:])
    our_result, their_result = ours.result(command), theirs.result(command)
    # check-events is silent. Otherwise two empty results would prove nothing.
    assert command == "check-events" or any(
        value and value != ["cpus=4"] for value in their_result.values())
    if our_result == their_result:
        return SAME, ""
    return DIFFERENT, first_difference(our_result, their_result)


class Trial:
    """Runs lines in one guest. A repeated case runs only once."""

    def __init__(self, t):
        self.t = t
        self.verdicts = {}
        self.recorded = {}

    def run(self, case, tool):
        name = f"{len(self.verdicts)}.{tool}"
        self.t.sh(f"""{RUN_LINE}
            export TOOL={tool} RINGTAP_FORMAT=dat RINGTAP_LAYOUT=3.4
            ulimit -f 50000; mkdir /run/{name}; cd /run/{name}
            {case.before}
            run_line {shlex.quote(case.arguments)} {case.ending}
            set +e
            {case.after}
            cp -r . {self.t / name}""")
        return Run(self.t, self.t / name)

    def try_case(self, example, case):
        if is_remote(example):
            ours = self.run(Case(example.arguments), "ringtap")
            return REMOTE if ours.is_refusal else DIFFERENT, ours.text("err")
        theirs, ours = self.run(case, "trace-cmd"), self.run(case, "ringtap")
        verdict, reason = judge(example.command, ours, theirs)
        if verdict == SAME and example.command in ("record", "extract"):
            self.recorded[case] = f"/run/{theirs.folder.name}/trace.dat"
        return verdict, reason

    def try_page(self, page, wanted):
        """Yields each `wanted` example, with its verdict and the reason."""
        case = None
        for number, example in enumerate(page):
            case = (reading_case(example, self.recorded.get(case))
                    if example.command in READERS
                    else tracing_case(example, page[:number]))
            if not wanted(example):
                continue
            if case not in self.verdicts:
                self.verdicts[case] = self.try_case(example, case)
            yield example, *self.verdicts[case]


def print_figure(label, verdicts):
    """Returns the share that agrees, of the lines that trace-cmd can run."""
    counts = Counter(verdicts)
    total = counts[SAME] + counts[REFUSED] + counts[DIFFERENT]
    print(f"# {label}: {counts[SAME]} of {total} agree; " + ", ".join(
        f"{counts[verdict]} {verdict}"
        for verdict in (REFUSED, DIFFERENT, PEER_FAILS, REMOTE)), flush=True)
    return counts[SAME] / total


def is_known(example):
    words = set(example.words)
    return any(example.page == f"trace-cmd-{page}" and words >= set(having)
               for page, *having in KNOWN)


def try_lines(t, wanted):
    """Returns each `wanted` line with its verdict. Only KNOWN may differ."""
    t.in_root(ROOT)
    with t.another_guest(root=ROOT, cpus=4) as guest:
        assert "version 3.4" in guest.sh("trace-cmd --help 2>&1", None).out
        guest.sh(PREPARE)
        trial = Trial(guest)
        rows = [row for page in pages_in(KERNELS / "roots" / ROOT)
                for row in trial.try_page(page, wanted)]
    for example, verdict, reason in rows:
        if verdict not in (SAME, REMOTE):
            print(f"# {verdict}: {example}\n#     {reason!r}", flush=True)
    unknown = [str(example) for example, verdict, _ in rows
               if verdict in (REFUSED, DIFFERENT) and not is_known(example)]
    assert len(rows) > 50 and not unknown, unknown
    assert sum(verdict == PEER_FAILS for _, verdict, _ in rows) <= 5
    return [row[:2] for row in rows]


def is_quick(example):
    """An emulated CPU takes many seconds to hook all functions."""
    return not (example.page in ("trace-cmd-profile", "trace-cmd-snapshot")
                or example.command not in READERS
                and {"function", *GRAPH_WORDS} & set(example.words))


on_newest = only_if(lambda kernel: kernel == "newest")


@on_newest
def test_quick_lines(t):
    try_lines(t, is_quick)


@on_newest
@long_form
def test_all_lines(t):
    """Prints the figure. A repeated line agrees only if it always does."""
    rows, distinct = try_lines(t, lambda example: True), {}
    for example, verdict in rows:
        words = tuple(example.words)
        if distinct.get(words, SAME) == SAME:
            distinct[words] = verdict
    share = print_figure("all lines", (verdict for _, verdict in rows))
    print_figure("distinct lines", distinct.values())
    assert share >= .9
