# SPDX-License-Identifier: GPL-2.0-only
"""Benchmarks `ringtap convert`. It needs no guest, so it runs on the host."""

import json
import os
import re
import shutil
import struct
import subprocess
from pathlib import Path

from bench_measures import Row
from bench_tracers import output_of
from guest import TOP

EVENTS = 5_000_000
RUNS = 3
PAGE = 4096
RINGTAP = TOP / "ringtap"


def info(path: Path, key: str) -> int:
    return int(json.loads(output_of(f"{RINGTAP} info --json {path}"))[key])


def make_input(folder: Path, least: int) -> tuple[Path, int]:
    """Builds a trace.dat with at least `least` events.

    It repeats the pages of a real recording, with later timestamps in each
    copy. Returns the path and the number of events.
    """
    newest = max(TOP.glob("tests/compat/*/traces.tar.xz"))
    output_of(f"cd {folder}; tar -xf {newest} ./v6.dat; {RINGTAP} convert -q "
              "-e sched -e irq -e raw_syscalls v6.dat once.dat")
    once = (folder / "once.dat").read_bytes()
    count = info(folder / "once.dat", "events")
    step = info(folder / "once.dat", "duration") + 1000
    rounds = -(-least // count)
    table = once.rindex(b"flyrecord\0") + 10
    start = struct.unpack_from("Q", once, table)[0]

    path = folder / "in.dat"
    with open(path, "wb") as file:
        file.write(once[:start])
        places = []
        for at in range(table, once.index(b"[mono]", table) - 8, 16):
            offset, size = struct.unpack_from("QQ", once, at)
            pages = bytearray(once[offset:offset + size])
            times = memoryview(pages).cast("Q")[::PAGE // 8]
            places += [file.tell(), size * rounds]
            for _ in range(rounds):
                file.write(pages)
                for page, time in enumerate(times):
                    times[page] = time + step
        file.seek(table)
        file.write(struct.pack(f"{len(places)}Q", *places))
    return path, count * rounds


def cost(*command: object) -> tuple[float, float]:
    """Runs a command. Returns its user + system CPU seconds and peak MiB."""
    shell = f"{' '.join(map(str, command))} >/dev/null"
    with subprocess.Popen([TOP / "build/tools/measure", "sh", "-c", shell],
                          text=True, stdout=subprocess.PIPE) as process:
        assert process.stdout
        text = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{shell} failed")
    return (usage.ru_utime + usage.ru_stime,
            int(re.findall(r"(\d+) KiB", text)[0]) / 1024)


def remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    path.unlink(missing_ok=True)


def conversion(source: Path, out: Path, events: int,
               runs: int) -> tuple[float, float]:
    costs = []
    for _ in range(runs):
        remove(out)
        costs.append(cost(RINGTAP, "convert -q", source, out))
    if info(out, "events") != events:
        raise RuntimeError(f"{out} does not have {events} events")
    return min(costs)


def convert(folder: Path) -> list[Row]:
    ctf, back, seven = (folder / name
                        for name in ("out.ctf", "back.dat", "seven.dat"))
    dat, events = make_input(folder, EVENTS)
    # Use a user namespace, because as real root, `trace-cmd convert` would
    # mount the host's tracefs.
    output_of(f"unshare -r trace-cmd convert -i {dat} -o {seven} "
              "--file-version 7 --compression zstd")
    peer = min(cost("trace-cmd report -i", dat)[0] for _ in range(RUNS))
    ways = {"dat to CTF": (dat, ctf), "CTF to dat": (ctf, back)}
    short = {title: conversion(*paths, events, RUNS) for title, paths in
             {"zstd dat to CTF": (seven, ctf), **ways}.items()}

    rows = [Row("Events", {}, {"ringtap": events, "trace-cmd": events})]
    rows += [Row(f"CPU time, {title} (s)", {"trace-cmd": 0.1},
                 {"ringtap": seconds, "trace-cmd": peer}, digits=2)
             for title, (seconds, _) in short.items()]
    events = make_input(folder, 10 * EVENTS)[1]
    for title, paths in ways.items():
        mib = short[title][1]
        rows += [Row(f"Peak memory, {title} (MiB)", {}, {"ringtap": mib},
                     digits=1),
                 Row("  at ten times the size", {},
                     {"ringtap": conversion(*paths, events, 1)[1]},
                     limit=round(mib + 2, 1), digits=1)]
        remove(paths[0])
    return rows
