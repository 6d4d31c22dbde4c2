# SPDX-License-Identifier: GPL-2.0-only
"""The benchmark's measurements, and the targets that ringtap must meet."""

import re
import sys
from dataclasses import dataclass, field, replace
from functools import cache
from statistics import median
from typing import Callable, Optional

from bench_tracers import COUNTING, OUT, Rig, Run, boot, sum_of

BUFFER_KIB = 2048
# On one CPU, trace-cmd loses function events unless its reader has real-time
# priority.
KEEP_UP = {"trace-cmd": "-r 1"}
# Perfetto reads its buffers on a timer, and loses events if they are smaller.
PERFETTO_KIB = 8192
# QEMU runs one CPU at a time, so a reader may have to wait for its turn.
FOUR_CPUS_KIB = 12288
GETPPID = "load getppid 200000"
GETPPID_EVENTS = 400000
# SCHED_BATCH (`chrt -b`) disables preemption on wake-up. Each round then does
# the same work, six scheduler events, with or without a tracer.
ROUNDS = "chrt -b 0 taskset -c 0 load pingpong"
PINGPONG = f"{ROUNDS} 50000"
# Many short processes that wait for each other, with nothing that repeats
# exactly. The two runs of `load` only print the time.
JOBS = """
    begin=$(load getppid 1)
    for job in 1 2 3 4; do
        for round in $(seq 40); do
            seq $((RANDOM % 30000)) | sort -r | tac | md5sum
        done >/dev/null &
    done
    hackbench -p -g 2 -f 4 -l 3000; wait
    echo $begin $(load getppid 1) | awk '{ print "load 0", $3, $8 }'"""
COMPRESSED_BYTES = 12
CHURN_FOLDER = "/run/ringtap-bench-churn"
CGROUPS = "/run/ringtap-bench-cgroups"
RING_SHARE = 1.05
MISSING = float("nan")


@dataclass
class Row:
    title: str
    # For each other tracer, the highest allowed ratio of ringtap's value to
    # that tracer's value.
    targets: dict[str, float] = field(default_factory=dict)
    values: dict[str, float] = field(default_factory=dict)
    # An absolute upper limit for ringtap's value.
    limit: Optional[float] = None
    digits: int = 0
    remarks: list[str] = field(default_factory=list)
    # For each tracer, all the time that it added to the workload.
    totals: dict[str, float] = field(default_factory=dict)

    def cell(self, name: str) -> str:
        if name not in self.values:
            return "not run"
        return f"{self.values[name]:.{self.digits}f}"

    def verdict(self) -> str:
        ours, parts = self.values["ringtap"], list(self.remarks)
        for peer, share in self.targets.items():
            if peer in self.values:
                theirs = self.values[peer]
                mark = "<=" if ours <= share * theirs else "MISSED"
                ratio = f"{ours / theirs:.2f}" if theirs else "-"
                parts.append(f"{ratio} x {peer} ({mark} {share:.2f})")
        if self.limit is not None:
            mark = "<=" if ours <= self.limit else "MISSED"
            parts.append(f"({mark} {self.limit:g})")
        return ", ".join(parts)


def buffer_kib(tracer: str) -> int:
    return PERFETTO_KIB if tracer == "Perfetto" else BUFFER_KIB


def load_time(text: str) -> int:
    found = re.findall(r"load \d+ (\d+) (\d+)", text)
    return int(found[-1][1]) - int(found[-1][0])


@cache
def baseline(rig: Rig, workload: str) -> float:
    return median(load_time(rig.sh(workload)) for _ in range(rig.repeats + 1))


def add_cost(row: Row, rig: Rig, tracer: str, kind: str, workload: str,
             least: int, options: str = "", dropped: int = 0,
             kib: int = 0) -> Optional[Run]:
    """Measures a tracer's cost per event, and stores it in `row`.

    Returns the last run, or None if the tracer cannot record this `kind`. A
    run that loses events, or has fewer than `least`, adds a remark to the row.
    For ringtap, that counts as a missed target. If the options filter the
    workload's events out, `dropped` is their number.
    """
    untraced, costs, totals, run = baseline(rig, workload), [], [], None
    for _ in range(rig.repeats):
        run = rig.record(tracer, kind, workload, kib or buffer_kib(tracer),
                         f"{KEEP_UP.get(tracer, '')} {options}")
        if not run:
            return None
        if run.lost or run.events < least or 0 < dropped < run.events * 100:
            mark = "MISSED: " if tracer == "ringtap" else ""
            row.remarks.append(
                f"{mark}{tracer} kept {run.events} and lost {run.lost}")
        totals.append(load_time(run.text) - untraced)
        costs.append(totals[-1] / (dropped or run.events + run.lost))
    row.values[tracer] = median(costs)
    row.totals[tracer] = median(totals)
    return run


def compare(rig: Rig, title: str, kind: str, workload: str, least: int,
            targets: dict[str, float], dropped: int = 0) -> list[Row]:
    cost = Row(f"Cost per event, {title}", targets)
    size = Row("  bytes per event", digits=1)
    count = Row("  events in the output")
    for tracer in rig.tracers:
        run = add_cost(cost, rig, tracer, kind, workload, least, "", dropped)
        if run and not dropped:
            size.values[tracer] = run.size / run.events
            count.values[tracer] = run.events

    ring = Row("  cost with --lane ring", {"trace-cmd": RING_SHARE})
    add_cost(ring, rig, "ringtap", kind, workload, least, "--lane ring",
             dropped)
    if "trace-cmd" in cost.values:
        ring.values["trace-cmd"] = cost.values["trace-cmd"]
    return [cost, ring] if dropped else [cost, ring, size, count]


def getppid(rig: Rig) -> list[Row]:
    return compare(rig, "getppid loop", "syscalls", GETPPID, GETPPID_EVENTS,
                   {"trace-cmd": 0.29, "LTTng": 0.40})


def pingpong(rig: Rig) -> list[Row]:
    rows = compare(rig, "pipe ping-pong", "sched", PINGPONG, 299000,
                   {"trace-cmd": 0.23, "LTTng": 0.33})
    rows[2].targets = {"trace-cmd": 0.70, "LTTng": 0.90}
    return rows


def compression(rig: Rig) -> list[Row]:
    """Measures scheduler events with --compression zstd, and without."""
    load_into_memory(rig, "bash seq sort tac md5sum hackbench")
    (rig.folder / "jobs").write_text(JOBS)
    rows = []
    for title, kind, workload, least in (
            ("ping-pong", "sched", PINGPONG, 299000),
            ("shell jobs", "sched", "bash jobs", 20000),
            ("jobs, -e sched", "all sched", "bash jobs", 20000)):
        for name, options in ("plain", ""), ("zstd", "--compression zstd"):
            cost = Row(f"Cost per event, {title}, {name}")
            run = add_cost(cost, rig, "ringtap", kind, workload, least,
                           options)
            assert run
            size = Row("  bytes per event",
                       values={"ringtap": run.size / run.events}, digits=1,
                       limit=COMPRESSED_BYTES if options else None)
            # The jobs' own time varies by more than any tracer adds.
            rows += [cost, size] if workload == PINGPONG else [
                replace(size, title=f"Bytes, {title}, {name}",
                        remarks=cost.remarks)]
    return rows


def compare_calls(rig: Rig, title: str, kind: str, rounds: int, share: float,
                  events_per_call: int) -> list[Row]:
    """Adds the cost for each of the workload's own calls to compare().

    Without -F, trace-cmd also records the calls of its reader. ringtap never
    does, so its events give the number of the workload's calls.
    """
    rows = compare(rig, title, kind, f"{ROUNDS} {rounds}", 500000,
                   {"trace-cmd": share})
    calls = rows[3].values["ringtap"] / events_per_call
    for row, name in (rows[0], "cost"), (rows[1], "with --lane ring"):
        totals = {**rows[0].totals, **row.totals}
        rows.append(Row(f"  {name}, per workload's call", row.targets,
                        {tracer: total / calls
                         for tracer, total in totals.items()}))
    return rows


def function(rig: Rig) -> list[Row]:
    return compare_calls(rig, "-p function", "function", 3000, 0.36, 1)


def graph(rig: Rig) -> list[Row]:
    """The direct lane's target applies only where the kernel allows it."""
    said = rig.sh(f"ringtap record -p function_graph -l vfs_read -o {OUT} "
                  f"true; rm -r {OUT}")
    share = 0.75 if "tracer on the direct lane" in said else RING_SHARE
    return compare_calls(rig, "-p function_graph", "graph", 1500, share, 2)


def filters(rig: Rig) -> list[Row]:
    return (compare(rig, "kept by a filter", "kept", GETPPID, GETPPID_EVENTS,
                    {"trace-cmd": 0.50}) +
            compare(rig, "dropped by a filter", "dropped", GETPPID, 0,
                    {"trace-cmd": 0.70}, GETPPID_EVENTS))


def filemap(rig: Rig) -> list[Row]:
    # tmpfs does not raise these events, and a disk would add its own time.
    rig.sh(f"mkdir {CHURN_FOLDER}; mount -t ramfs ramfs {CHURN_FOLDER}")
    try:
        return compare(rig, "-e filemap", "filemap",
                       f"env -C {CHURN_FOLDER} load churn 3000", 384000,
                       {"trace-cmd": 0.30})
    finally:
        rig.sh(f"umount {CHURN_FOLDER}; rmdir {CHURN_FOLDER}")


def tcp(rig: Rig) -> list[Row]:
    return compare(rig, "-e tcp", "tcp", "load tcp 30000", 120000,
                   {"trace-cmd": 0.45})


def stacks(rig: Rig) -> list[Row]:
    return compare(rig, "switches and stacks", "stacks", PINGPONG, 199000,
                   {"trace-cmd": 0.80})


def cgroup(rig: Rig) -> list[Row]:
    """Measures what a task pays for each event that --cgroup leaves out.

    trace-cmd has no such option, so it is told to trace only an idle task.
    """
    rows, empty = [], f"{CGROUPS}/ringtap-bench"
    rig.sh(f"mkdir {CGROUPS}; mount -t cgroup2 none {CGROUPS}; mkdir {empty}")
    try:
        for title, kind, workload, events in (
                ("getppid loop", "syscalls", GETPPID, GETPPID_EVENTS),
                ("ping-pong", "sched", PINGPONG, 300000)):
            direct = Row(f"Cost outside --cgroup, {title}", {"trace-cmd": 1})
            ring = Row("  cost with --lane ring")
            for row, lane in (direct, "auto"), (ring, "ring"):
                add_cost(row, rig, "ringtap", kind, workload, 0,
                         f"--cgroup {empty} --lane {lane}", events)
            if "trace-cmd" in rig.tracers:
                add_cost(direct, rig, "trace-cmd", kind, workload, 0, "-P 2",
                         events)
            rows += [direct, ring]
    finally:
        rig.sh(f"rmdir {empty}; umount {CGROUPS}; rmdir {CGROUPS}")
    return rows


def cpus(rig: Rig) -> list[Row]:
    """Measures the getppid loop on one CPU of four, and then on all four.

    The guest's clock counts the instructions of all its CPUs together.
    """
    if not rig.guest or rig.repeats > 1:
        print("cpus: not run, as it counts instructions", file=sys.stderr)
        return []
    rows = []
    (rig.folder / "four").mkdir()
    (rig.folder / "four/work").write_text(f"""
        for cpu in $(seq $1); do taskset -c $((cpu - 1)) {GETPPID} & done |
            awk '!begin || $3 < begin {{ begin = $3 }} $4 > end {{ end = $4 }}
                 END {{ print "load 0", begin, end }}'""")
    with boot(rig.kernel, rig.folder / "four", 1800, 4, COUNTING,
              "tsc=reliable") as guest:
        four = Rig(rig.kernel, guest.shared, guest, False, "trace-cmd")
        load_into_memory(four, "load taskset")
        for busy in 1, 4:
            rows.append(Row(f"Cost per event, {busy} of 4 CPUs busy"))
            for tracer in set(four.tracers) & set(rig.tracers):
                add_cost(rows[-1], four, tracer, "syscalls",
                         f"bash work {busy}", busy * GETPPID_EVENTS,
                         kib=FOUR_CPUS_KIB)
    rows[1].limit = round(rows[0].values["ringtap"] * 1.05)
    return rows


def wrapped(rig: Rig, command: str, runs: int = 1) -> tuple[float, float]:
    """Returns the lowest milliseconds and peak MiB over `runs` of a command.

    The minimum is used because a guest's clock jumps ahead whenever the guest
    is idle and waits for a file of the host.
    """
    results = re.findall(r"measured (\d+) ns (\d+) KiB", rig.sh(
        f"cd /dev/shm; for run in $(seq {runs}); do "
        f"rm -rf {OUT}*; measure {command}; done; rm -rf {OUT}*"))
    return (min(int(ns) for ns, _ in results) / 1e6,
            min(int(kib) for _, kib in results) / 1024)


def load_into_memory(rig: Rig, programs: str) -> None:
    """Copies programs and their libraries into the guest's memory.

    The guest then does not wait for the host's files when it starts them.
    """
    if rig.guest:
        rig.sh(f"""
            ldconfig
            programs=$(type -P {programs})
            libraries=$(ldd $programs | grep -oP '\\s\\K/\\S+' | sort -u)
            for file in $programs $libraries; do
                copy=$(mktemp -p /run)
                cp -p $file $copy; mount --bind $copy $file
            done""")


def startup(rig: Rig) -> list[Row]:
    load_into_memory(rig, "ringtap trace-cmd true")
    peer = {}
    if "trace-cmd" in rig.tracers:
        peer["trace-cmd"] = wrapped(
            rig, f"trace-cmd record -e sched -C mono -o {OUT} true", 5)[0]
        rig.sh("trace-cmd reset")
    return [Row(f"record -e sched true, to {name} (ms)", {"trace-cmd": share},
                {"ringtap": wrapped(rig, "ringtap record -e sched "
                                    f"-o {OUT}{suffix} true", 5)[0], **peer})
            for name, suffix, share in (("CTF", "", 0.1), ("dat", ".dat", .5))]


def flood(rig: Rig) -> list[Row]:
    """Measures the percentage of events lost with 512 KiB of buffers per CPU.

    For ringtap, 512 KiB is the total, of which the direct lane gets 432 KiB.
    """
    row = Row("Lost in a flood, 512 KiB a CPU (%)", digits=2,
              targets={peer: 1 for peer in rig.tracers[1:]})
    zstd = Row("  with --compression zstd", digits=2)

    def add_loss(row: Row, tracer: str, options: str = "") -> None:
        run = rig.record(tracer, "syscalls", GETPPID,
                         432 if tracer == "ringtap" else 512, options)
        if run:
            row.values[tracer] = 100 * run.lost / (run.events + run.lost)

    for tracer in rig.tracers:
        add_loss(row, tracer)
    add_loss(zstd, "ringtap", "--compression zstd")
    zstd.limit = row.values["ringtap"]
    return [row, zstd]


def memory(rig: Rig) -> list[Row]:
    rows = []
    for name, suffix in ("CTF", ""), ("dat", ".dat"):
        short, long = (wrapped(
            rig, f"ringtap record -e sched -b 512 -o {OUT}{suffix} "
            f"{ROUNDS} {rounds}")[1]
            for rounds in (3000, 30000))
        rows += [Row(f"Peak memory, to {name} (MiB)", {}, {"ringtap": short},
                     limit=32, digits=1),
                 Row("  at ten times the length", {}, {"ringtap": long},
                     limit=round(short + 2, 1), digits=1)]
    return rows


def real_workload(rig: Rig, title: str, workload: str,
                  value: Callable[[str], float]) -> Row:
    untraced = median(value(rig.sh(workload)) for _ in range(rig.repeats + 1))
    row = Row(title, digits=2)
    for tracer in rig.tracers:
        runs = [rig.record(tracer, "sched", workload, buffer_kib(tracer))
                for _ in range(rig.repeats)]
        row.values[tracer] = median(value(run.text) for run in runs
                                    if run) / untraced
        row.remarks += [f"{tracer} lost {run.lost}"
                        for run in runs if run and run.lost]
    return row


def real(rig: Rig) -> list[Row]:
    return [
        real_workload(rig, "hackbench, time traced / untraced",
                      "hackbench -p -g 2 -f 4 -l 1500",
                      lambda text: float(re.findall(r"Time: (\S+)", text)[0])),
        real_workload(rig, "cyclictest, latency traced / untraced",
                      "cyclictest -q -N -p 80 -i 500 -l 2000 --default-system",
                      lambda text: sum_of(r"Avg: *(\d+)", text))]


def isolation(rig: Rig) -> list[Row]:
    """Counts interrupts on the idle, isolated CPU 1 while CPU 0 is busy."""
    if not rig.guest:
        return []
    row = Row("Interrupts on a quiet isolated CPU")
    (rig.folder / "isolated").mkdir()
    (rig.folder / "isolated/work").write_text(
        "sleep 3; cat /proc/interrupts; load pingpong 10000; sleep 3; "
        "echo ===; cat /proc/interrupts")
    with boot(rig.kernel, rig.folder / "isolated", 900,
              boot_options="isolcpus=1 nohz_full=1 tsc=reliable") as guest:
        quiet = Rig(rig.kernel, guest.shared, guest, False, "trace-cmd")

        def interrupts(text: str) -> int:
            before, after = (sum_of(r"(?m)^ *\w+: +\d+ +(\d+) ", part)
                             for part in text.split("==="))
            return after - before

        row.remarks = [f"{interrupts(quiet.sh('bash work'))} with no tracer"]
        for tracer in set(quiet.tracers) & set(rig.tracers):
            run = quiet.record(tracer, "sched", "bash work", 1024)
            row.values[tracer] = interrupts(run.text) if run else MISSING
    return [row]


MEASURES = {measure.__name__: measure for measure in (
    getppid, pingpong, compression, function, graph, filters, filemap, tcp,
    stacks, cgroup, cpus, startup, flood, memory, real, isolation)}
