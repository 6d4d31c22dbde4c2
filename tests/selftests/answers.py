# SPDX-License-Identifier: GPL-2.0-only
"""Asks `ringtap analyze`, and compares its answers with those of its peers.

Each comparison is exact. Where a peer defines a figure differently, the test
works out the difference from the events.
"""

import json
import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from readers import output_of, report

LISTS = {"latency": "tasks", "offcpu": "stacks", "syscalls": "syscalls",
         "functions": "functions", "irq": "irqs", "io": "devices",
         "cpu": "tasks"}
MS = 1000000
# The disk completes each request after 20 ms. Without FUA, its write cache
# makes the kernel send flushes.
SLOW_DISK = """
modprobe null_blk irqmode=2 completion_nsec=20000000 gb=1 \\
    memory_backed=1 cache_size=8 fua=0
trap 'rmmod null_blk' EXIT
"""


class Answer(list):
    """The rows of an answer. `whole` is its JSON object."""

    def __init__(self, question, text):
        self.whole = json.loads(text)
        super().__init__(self.whole[LISTS[question]])
        self.left_out = self.whole["left_out_by_reason"]

    def having(self, **values):
        return [row for row in self if values.items() <= row.items()]

    def row(self, **values):
        rows = self.having(**values)
        assert len(rows) == 1, (values, rows or self)
        return rows[0]

    def sums(self, key):
        """Returns a Sum for each value of `key`."""
        found = defaultdict(Sum)
        for row in self:
            found[row.get(key)] += Sum.of_row(row)
        return dict(found)


@dataclass(frozen=True)
class Sum:
    count: int = 0
    total: int = 0
    most: int = 0

    def __add__(self, other):
        return Sum(self.count + other.count, self.total + other.total,
                   max(self.most, other.most))

    @staticmethod
    def of(lengths):
        return Sum(len(lengths), sum(lengths), max(lengths, default=0))

    @staticmethod
    def of_row(row):
        return Sum(row.get("count", 0), row["total_ns"], row["max_ns"])


def ask(t, question, arguments):
    """Asks about a stored trace, on the host."""
    return Answer(question, t.here(
        f"ringtap analyze {question} --json {arguments}").out)


def assert_same(ours, theirs, ignored=frozenset()):
    assert theirs.keys() - ignored
    differences = {key: (ours.get(key), theirs.get(key))
                   for key in (ours.keys() | theirs.keys()) - ignored
                   if ours.get(key) != theirs.get(key)}
    assert not differences, differences


def to_ns(digits):
    return int(digits.replace(".", ""))


def in_seconds(ns):
    return f"{ns // 10**9}.{ns % 10**9:09}"


@dataclass
class Switch:
    time: int
    cpu: int
    prev: int
    state: int
    next: int


class Schedule:
    """The switches of a trace, and what follows from them."""

    def __init__(self, trace):
        self.switches = [Switch(e.time, e.cpu, e["prev_pid"], e["prev_state"],
                                e["next_pid"])
                         for e in trace.named("sched_switch")]
        # These are by thread id.
        self.slices, self.exits = defaultdict(list), defaultdict(list)
        self.first, self.last = {}, {}
        for switch in self.switches:
            before = self.last.get(switch.cpu)
            if before and before.next == switch.prev:
                self.slices[switch.prev].append(switch.time - before.time)
            self.exits[switch.prev].append(switch.time)
            self.first.setdefault(switch.cpu, switch)
            self.last[switch.cpu] = switch

        running = {cpu: first.prev for cpu, first in self.first.items()}
        self.woken_on_cpu = set()
        for event in trace.named("sched_switch", "sched_wakeup"):
            if "next_pid" in event.fields:
                running[event.cpu] = event["next_pid"]
            elif event["pid"] in running.values():
                self.woken_on_cpu.add(event["pid"])

    def left_cpu(self, tid, begin, end):
        return any(begin <= time < end for time in self.exits[tid])


def waits_of_trace_cmd(path):
    """Returns the begin and end of each wait in `report -w`, by thread id."""
    waits = defaultdict(list)
    for line in report(path, "-w", "-t"):
        found = re.search(r" (\d+\.\d{9}): sched_switch: .*:(\d+) \[-?\d+\] "
                          r"Latency: (\S+) usecs", line)
        if found:
            end = to_ns(found[1])
            waits[int(found[2])].append((end - to_ns(found[3]), end))
    return waits


def profile_of(path):
    """Returns the Sums of `report --profile`, by event and then thread id."""
    found = defaultdict(dict)
    for line in output_of("trace-cmd", "report", "--profile", "-i",
                          path)[0].splitlines():
        if task := re.fullmatch(r"task: .*-(\d+)", line):
            tid = int(task[1])
        elif event := re.match(r"  Event: (.*) \((\d+)\) Total: (\d+) "
                               r"Avg: \d+ Max: (\d+)", line):
            by_tid = found[re.sub(r"(?<=sched_wakeup):.*", "", event[1])]
            by_tid[tid] = by_tid.get(tid, Sum()) + Sum(
                *map(int, event.groups()[1:]))
    return found


def sums_of_profile(profile, pattern):
    """Adds up all threads, for each name that the pattern's group matches."""
    return {found[1]: sum(by_tid.values(), Sum())
            for event, by_tid in profile.items()
            if (found := re.fullmatch(pattern, event))}


def compare_waits(t, name, schedule):
    """Compares latency with `trace-cmd report -w` and `--profile`."""
    ours = ask(t, "latency", name).sums("tid")
    # -w also starts a wait for a task that is woken while it is on its CPU,
    # and ends it when the task comes back from its next preemption.
    waits = {tid: [(begin, end) for begin, end in spans
                   if not schedule.left_cpu(tid, begin, end)]
             for tid, spans in waits_of_trace_cmd(t / name).items()}
    assert_same(ours, {tid: Sum.of([end - begin for begin, end in spans])
                       for tid, spans in waits.items() if spans})

    # --profile ignores a wake-up until it has seen the task go to sleep.
    theirs = profile_of(t / name)["sched_wakeup"]
    for tid, spans in waits.items():
        if spans and not schedule.left_cpu(tid, 0, spans[0][0]):
            first = Sum.of([spans[0][1] - spans[0][0]])
            theirs[tid] = theirs.get(tid, Sum()) + first
    # It takes a preemption for a sleep. A later wake-up on the CPU then starts
    # a false wait, which its sums do not allow taking out again.
    assert_same(ours, theirs, schedule.woken_on_cpu)


def compare_blocked_times(t, name):
    """Compares offcpu with `trace-cmd report --profile`."""
    theirs = sums_of_profile(profile_of(t / name), r"sched_switch:([^RW]+)")
    # Its letters are those of old kernels. Since Linux 4.14, its W means
    # preempted, and its K means I.
    assert_same(ask(t, "offcpu", name).sums("state"),
                {state.replace("K", "I"): times
                 for state, times in theirs.items()})


def lttng_tables(t, tool, name, *options):
    """Runs an LTTng analysis. Returns its tables and the span that it read."""
    tables = json.loads(output_of(*t.in_root("analyses"), f"lttng-{tool}-mi",
                                  *options, t / name)[0])["results"]
    for table in tables:
        if "inherit" in table["class"]:
            table["class"] = table["class"]["inherit"]
    span = tables[0]["time-range"]
    return tables, span["begin"]["value"], span["end"]["value"]


def rows_of(tables, kind):
    return [row for table in tables if table["class"] == kind
            for row in table["data"]]


def lttng_sum(cells):
    """Converts the cells count, minimum, average and maximum."""
    count, _, average, most = (cell["value"] for cell in cells[:4])
    return Sum(count, round(count * average), most)


def compare_with_schedstats(t, name, schedule):
    """The trace must lack sched_waking, from which LTTng would count."""
    answer = ask(t, "latency", name)
    # Before a CPU's first switch, LTTng cannot tell that a woken task runs.
    unsure = schedule.woken_on_cpu & {s.prev for s in schedule.first.values()}
    tables = lttng_tables(t, "schedstats", name, "--per-tid")[0]
    assert_same(answer.sums("tid"), {
        row[0]["tid"]: lttng_sum(row[1:])
        for row in rows_of(tables, "per_tid_stats") if row[1]["value"]
    }, unsure)

    ours = next(row for row in answer if row["tid"] not in unsure)
    rows = rows_of(lttng_tables(t, "schedtop", name)[0], "top")
    top = next(row for row in rows if row[5]["tid"] not in unsure)
    assert (ours["max_ns"], ours["tid"], ours["worst"]["cpu"]) == (
        top[2]["value"], top[5]["tid"], top[4]["id"])


def compare_with_cputop(t, name, trace, schedule):
    answer = ask(t, "cpu", name)
    tables, begin, end = lttng_tables(t, "cputop", name, "--limit", "9999")
    rows = [row for row in rows_of(tables, "per-process") if row[0]["tid"]]
    theirs = Counter({row[0]["tid"]: round(row[-1]["value"] * (end - begin))
                      for row in rows})
    # LTTng stretches each CPU's last slice to the trace's end, and its first
    # to the start if the task is new to it. Its times are dates, so take the
    # edges from the events.
    for cpu, first in schedule.first.items():
        last = schedule.last[cpu]
        if not schedule.left_cpu(first.prev, 0, first.time):
            theirs[first.prev] -= first.time - (trace[-1].time - end + begin)
        theirs[last.next] -= trace[-1].time - last.time
    del theirs[0]
    assert_same({tid: part.total for tid, part in answer.sums("tid").items()
                 if part.total},
                {tid: total for tid, total in theirs.items() if total})
    if "sched_migrate_task" in trace.names():
        moves = Counter({row[0]["tid"]: row[1]["value"] for row in rows})
        # LTTng also counts the event of an old kernel for a task that stays.
        moves.subtract(e["pid"] for e in trace.named("sched_migrate_task")
                       if e["orig_cpu"] == e["dest_cpu"])
        assert_same({row["tid"]: row["migrations"] for row in answer},
                    {row["tid"]: moves[row["tid"]] for row in answer})
