# SPDX-License-Identifier: GPL-2.0-only
"""The benchmark's measurements, and the targets that ringtap must meet."""

import re
from dataclasses import dataclass, field
from functools import cache
from statistics import median
from typing import Callable, Optional

from bench_tracers import OUT, Rig, Run, boot, sum_of

BUFFER_KIB = 2048
# On one CPU, trace-cmd loses function events unless its reader has real-time
# priority.
KEEP_UP = {"trace-cmd": "-r 1"}
# Perfetto reads its buffers on a timer, and loses events if they are smaller.
PERFETTO_KIB = 8192
GETPPID = "load getppid 200000"
# SCHED_BATCH (`chrt -b`) disables preemption on wake-up. Each round then does
# the same work, six scheduler events, with or without a tracer.
ROUNDS = "chrt -b 0 taskset -c 0 load pingpong"
PINGPONG = f"{ROUNDS} 50000"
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
             least: int, options: str = "") -> Optional[Run]:
    """Measures a tracer's cost per event, and stores it in `row`.

    Returns the last run, or None if the tracer cannot record this `kind`. A
    run that loses events, or has fewer than `least`, adds a remark to the row.
    For ringtap, that counts as a missed target.
    """
    untraced, costs, run = baseline(rig, workload), [], None
    for _ in range(rig.repeats):
        run = rig.record(tracer, kind, workload, buffer_kib(tracer),
                         options or KEEP_UP.get(tracer, ""))
        if not run:
            return None
        if run.lost or run.events < least:
            mark = "MISSED: " if tracer == "ringtap" else ""
            row.remarks.append(
                f"{mark}{tracer} kept {run.events} and lost {run.lost}")
        costs.append((load_time(run.text) - untraced) /
                     (run.events + run.lost))
    row.values[tracer] = median(costs)
    return run


def compare(rig: Rig, title: str, kind: str, workload: str, least: int,
            targets: dict[str, float]) -> list[Row]:
    cost = Row(f"Cost per event, {title}", targets)
    size = Row("  bytes per event", digits=1)
    count = Row("  events in the output")
    for tracer in rig.tracers:
        run = add_cost(cost, rig, tracer, kind, workload, least)
        if run:
            size.values[tracer] = run.size / run.events
            count.values[tracer] = run.events

    ring = Row("  cost with --lane ring", {"trace-cmd": 1.1})
    add_cost(ring, rig, "ringtap", kind, workload, least, "--lane ring")
    if "trace-cmd" in cost.values:
        ring.values["trace-cmd"] = cost.values["trace-cmd"]
    return [cost, ring, size, count]


def getppid(rig: Rig) -> list[Row]:
    return compare(rig, "getppid loop", "syscalls", GETPPID, 400000,
                   {"trace-cmd": 0.35, "LTTng": 0.40})


def pingpong(rig: Rig) -> list[Row]:
    rows = compare(rig, "pipe ping-pong", "sched", PINGPONG, 299000,
                   {"trace-cmd": 0.30, "LTTng": 0.33})
    rows[2].targets = {"trace-cmd": 0.70, "LTTng": 0.90}
    return rows


def function(rig: Rig) -> list[Row]:
    return compare(rig, "-p function", "function",
                   f"{ROUNDS} 3000", 500000,
                   {"trace-cmd": 0.50})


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
    for tracer in rig.tracers:
        run = rig.record(tracer, "syscalls", GETPPID,
                         432 if tracer == "ringtap" else 512)
        if run:
            row.values[tracer] = 100 * run.lost / (run.events + run.lost)
    return [row]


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
    getppid, pingpong, function, startup, flood, memory, real, isolation)}
