# SPDX-License-Identifier: GPL-2.0-only
"""Benchmarks reading another tracer's CTF. It runs on the host."""

import shutil
from pathlib import Path

from bench_convert import EVENTS, RINGTAP, RUNS, cost, info, make_input, remove
from bench_measures import Row
from bench_tracers import output_of

PEER = "babeltrace2"


def make_ctf(folder: Path, least: int) -> tuple[Path, int]:
    """Builds CTF with LTTng's names, which only libbabeltrace2 can read.

    Returns the path and the number of events.
    """
    dat = make_input(folder, least)[0]
    ctf = folder / "in.ctf"
    remove(ctf)
    output_of(f"{RINGTAP} convert -q {dat} {ctf}")
    dat.unlink()
    shutil.rmtree(ctf / "kernel/.ringtap")
    counts = output_of(f"{PEER} {ctf} -c sink.utils.counter -p step=+0")
    return ctf, int(counts.split()[0])


def to_dat(ctf: Path, events: int) -> tuple[float, float]:
    out = ctf.with_name("out.dat")
    remove(out)
    result = cost(RINGTAP, "convert -q", ctf, out, "2>/dev/null")
    if info(out, "events") != events:
        raise RuntimeError(f"{out} does not have {events} events")
    return result


def lttng(folder: Path) -> list[Row]:
    ctf, events = make_ctf(folder, EVENTS)
    # The commands take turns, so that a busy moment does not hit only one.
    runs = [(to_dat(ctf, events), cost(PEER, ctf, "-o dummy"),
             cost(RINGTAP, "report", ctf, "2>/dev/null"), cost(PEER, ctf))
            for _ in range(RUNS)]
    converted, decoded, reported, printed = (
        min(run[index] for run in runs) for index in range(4))
    return [
        Row("Events", {}, {"ringtap": events, PEER: events}),
        Row("CPU time, to dat; only decoding (s)", {PEER: 2},
            {"ringtap": converted[0], PEER: decoded[0]}, digits=2),
        Row("CPU time, to text (s)", {PEER: 1.5},
            {"ringtap": reported[0], PEER: printed[0]}, digits=2),
        Row("Peak memory, to dat (MiB)", {},
            {"ringtap": converted[1], PEER: decoded[1]}, digits=1),
        # The library keeps an index, with an entry for each packet.
        Row("  at ten times the size", {},
            {"ringtap": to_dat(*make_ctf(folder, 10 * EVENTS))[1]},
            limit=round(converted[1] + 4, 1), digits=1)]
