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
CHUNKS = 6
PAGE = 4096
RINGTAP = TOP / "ringtap"


def info(path: Path, key: str) -> int:
    return int(json.loads(output_of(f"{RINGTAP} info --json {path}"))[key])


def make_input(folder: Path, least: int) -> tuple[Path, int]:
    """Builds a trace.dat with at least `least` events.

    It repeats the pages of a real recording, with later timestamps in each
    copy. Returns the path and the number of events.
    """
    archive = TOP / "tests/compat/v1/traces.tar.xz"
    output_of(f"cd {folder}; tar -xf {archive} ./v6.dat; {RINGTAP} convert "
              "-q -e sched -e irq -e raw_syscalls v6.dat once.dat")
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


def count_events(out: Path, messages: Path) -> int:
    """Counts an output's events. For Perfetto, only the summary has them."""
    if out.suffix == ".jsonl":
        return int(output_of(f"wc -l <{out}"))
    if out.suffix == ".pftrace":
        return int(re.findall(r"wrote (\d+)", messages.read_text())[0])
    return info(out, "events")


def conversion(source: object, out: Path, events: int,
               runs: int) -> tuple[float, float]:
    """`source` has the inputs, and may have options."""
    messages, costs = out.with_name("messages"), []
    for _ in range(runs):
        remove(out)
        costs.append(cost(RINGTAP, "convert -o", out, source, "2>", messages))
    if count_events(out, messages) != events:
        raise RuntimeError(f"{out} does not have {events} events")
    return min(costs)


def split(dat: Path, chunks: Path, count: int) -> None:
    """Cuts a trace into a folder of chunks of equal duration."""
    first, step = info(dat, "first"), info(dat, "duration") // count + 1
    remove(chunks)
    chunks.mkdir()
    for n in range(count):
        begin = first + n * step
        output_of(f"{RINGTAP} convert -q --from {begin}ns "
                  f"--to {begin + step - 1}ns {dat} {chunks}/chunk-{n}")


def convert(folder: Path) -> list[Row]:
    ctf, seven, chunks = folder / "in.ctf", folder / "7.dat", folder / "chunks"
    dat, events = make_input(folder, EVENTS)
    # Use a user namespace, because as real root, `trace-cmd convert` would
    # mount the host's tracefs.
    output_of(f"unshare -r trace-cmd convert -i {dat} -o {seven} "
              "--file-version 7 --compression zstd")
    split(dat, chunks, CHUNKS)
    peer = min(cost("trace-cmd report -i", dat)[0] for _ in range(RUNS))
    # Each way has its source, its output, and the most CPU time that it may
    # take, as a share of the peer's.
    ways: dict[str, tuple[object, str, float]]
    ways = {"dat to CTF": (dat, ctf.name, 0.1),
            "CTF to dat": (ctf, "out.dat", 0.1),
            "dat to zstd dat": (f"--compression zstd {dat}", "out.dat", 0.5),
            "dat to zlib dat": (f"--compression zlib {dat}", "out.dat", 0.5),
            "dat to CTF 2": (f"--ctf-version 2 {dat}", "out.ctf", 0.5),
            "dat to zstd CTF": (f"--compression zstd {dat}", "out.ctf", 0.5),
            "dat to Perfetto": (dat, "out.pftrace", 0.5),
            "dat to JSON": (dat, "out.jsonl", 1.0),
            "chunks to dat": (chunks, "out.dat", 0.5)}

    rows = [Row("Events", {}, {"ringtap": events, "trace-cmd": events})]
    peaks = {}
    for title, (source, out, share) in (
            ways | {"zstd dat to CTF": (seven, "out.ctf", 0.1)}).items():
        seconds, peaks[title] = conversion(source, folder / out, events, RUNS)
        rows.append(Row(f"CPU time, {title} (s)", {"trace-cmd": share},
                        {"ringtap": seconds, "trace-cmd": peer}, digits=2))

    events = make_input(folder, 10 * EVENTS)[1]
    split(dat, chunks, 10 * CHUNKS)
    for title, (source, out, _) in ways.items():
        mib = conversion(source, folder / out, events, 1)[1]
        rows += [Row(f"Peak memory, {title} (MiB)", {},
                     {"ringtap": peaks[title]}, digits=1),
                 Row("  at ten times the size", {}, {"ringtap": mib},
                     limit=round(peaks[title] + 2, 1), digits=1)]
        if out != ctf.name:
            remove(folder / out)
    return rows
