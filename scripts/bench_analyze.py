# SPDX-License-Identifier: GPL-2.0-only
"""Benchmarks `ringtap analyze`. It needs no guest, so it runs on the host."""

import json
from pathlib import Path

from bench_convert import EVENTS, RINGTAP, cost, make_input
from bench_measures import Row
from bench_tracers import output_of

QUESTIONS = ("latency", "syscalls", "cpu")
RUNS = 5
MEMORY_MIB = 64
PEER = "trace-cmd"


def count_calls(path: Path) -> int:
    answer = json.loads(output_of(f"{RINGTAP} analyze syscalls --json {path}"))
    return sum(int(row["count"]) for row in answer["syscalls"])


def analyze(folder: Path) -> list[Row]:
    dat, events = make_input(folder, EVENTS)
    ctf = folder / "in.ctf"
    output_of(f"{RINGTAP} convert -q {dat} {ctf}")
    calls = count_calls(dat)
    if not calls or calls != count_calls(ctf):
        raise RuntimeError(f"{dat} and {ctf} give different answers")

    commands = {f"{question}, {title}": f"{RINGTAP} analyze {question} {path}"
                for title, path in (("dat", dat), ("CTF", ctf))
                for question in QUESTIONS}
    commands[PEER] = f"trace-cmd report --profile -i {dat}"
    # The commands take turns, so that a busy moment does not hit only one.
    runs = [{title: cost(command) for title, command in commands.items()}
            for _ in range(RUNS)]
    best = {title: min(run[title] for run in runs) for title in commands}
    peer_seconds, peer_mib = best.pop(PEER)

    rows = [Row("Events", {}, {"ringtap": events, PEER: events})]
    rows += [Row(f"CPU time, {title} (s)", {PEER: 0.1},
                 {"ringtap": seconds, PEER: peer_seconds}, digits=3)
             for title, (seconds, _) in best.items()]
    make_input(folder, 10 * EVENTS)
    for question in QUESTIONS:
        title = f"{question}, dat"
        mib = best[title][1]
        rows += [Row(f"Peak memory, {question} (MiB)", {},
                     {"ringtap": mib, PEER: peer_mib}, limit=MEMORY_MIB,
                     digits=1),
                 Row("  at ten times the size", {},
                     {"ringtap": cost(commands[title])[1]},
                     limit=round(mib + 2, 1), digits=1)]
    return rows
