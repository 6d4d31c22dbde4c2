# SPDX-License-Identifier: GPL-2.0-only
"""Benchmarks the writing of trace.dat version 7 against trace-cmd 3.4."""

import os
from pathlib import Path

from bench_convert import (EVENTS, RINGTAP, RUNS, cost, info, make_input,
                           remove)
from bench_measures import Row
from guest import TOP

# Use a user namespace, because as real root, `trace-cmd convert` would mount
# the host's tracefs.
PEER = f"unshare -r {TOP}/scripts/in-root sid trace-cmd"
# Level 9 of zlib takes trace-cmd so long that fewer events have to do.
SHARES = {"zstd": 1, "zlib": 10}


def compress(source: Path, compression: str, events: int) -> list[Row]:
    out = source.with_name("seven.dat")
    options = f"--file-version 7 --compression {compression} -i {source}"
    commands = {"ringtap": f"{RINGTAP} convert -q {options} -o {out}",
                "trace-cmd": f"{PEER} convert {options} -o {out} "
                             f"2>{os.devnull}"}
    seconds = dict.fromkeys(commands, float("inf"))
    sizes = {}
    for _ in range(RUNS):
        for name, command in commands.items():
            remove(out)
            seconds[name] = min(seconds[name], cost(command)[0])
            sizes[name] = out.stat().st_size / events
            if info(out, "events") != events:
                raise RuntimeError(f"{name} did not write {events} events")
    remove(out)
    return [Row(f"Bytes per event, {compression}", {"trace-cmd": 1.0}, sizes,
                digits=2),
            Row(f"CPU time, {compression}, {events} events (s)",
                {"trace-cmd": 1.0}, seconds, digits=2)]


def dat(folder: Path) -> list[Row]:
    rows = []
    for compression, share in SHARES.items():
        source, events = make_input(folder, EVENTS // share)
        rows += compress(source, compression, events)
        remove(source)
    return rows
