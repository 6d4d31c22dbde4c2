# SPDX-License-Identifier: GPL-2.0-only
"""Compares the output of `ringtap info` with what libtracecmd reads."""

from collections import Counter

import datfile
from datfile import UNKNOWN_COUNT, Machine
from readers import read_dat
from roundtrip import RINGTAP, info

S = 10**9


def test_counts_of_a_sample(t):
    t.sh(f"xzcat {t.sample('lisa-arm64.dat.xz')} >in.dat; "
         "ringtap convert in.dat in.ctf")
    events = read_dat(t / "in.dat")
    first, last = events[0].time, events[-1].time
    for name in "in.dat", "in.ctf":
        counts = info(t, name)
        assert [counts[key] for key in (
            "events", "lost", "first", "last", "duration", "clock")] == [
            7820, 0, first, last, last - first, "local"]
        assert Counter(e.cpu for e in events) == {
            cpu["cpu"]: cpu["events"] for cpu in counts["cpus"]}
        assert Counter(e.name for e in events) == {
            "{system}:{name}".format(**kind): kind["events"]
            for kind in counts["by_event"]}
        assert sorted(Counter(e.tid for e in events).items(),
                      key=lambda item: (-item[1], item[0])) == [
            (task["tid"], task["events"]) for task in counts["by_task"]]
        step, rate = counts["rate"]["step"], counts["rate"]["events"]
        assert 32 < len(rate) <= 64
        assert Counter(dict(enumerate(rate))) == Counter(
            (e.time - first) // step for e in events)
    assert [cpu["bytes"] for cpu in counts["cpus"]] == [
        (t / f"in.ctf/kernel/ring_{cpu}").stat().st_size for cpu in range(6)]


def test_text_and_losses(t):
    machine = Machine()
    burst = machine.ticks(range(2 * S, 2 * S + 300), 40)
    (t / "in.dat").write_bytes(machine.version_6(
        [machine.ticks([S]) + burst, b"",
         machine.make_page([(5 * S, machine.wakeup(b"x", 9))], UNKNOWN_COUNT)],
        [(datfile.UNAME, 'Linux "\x1b[2J 6.1 x86_64'),
         (datfile.CPUSTAT, "CPU: 2\noverrun: 100\ncommit overrun: 1\n")],
        "mono"))
    counts = info(t, "in.dat")
    assert counts["kernel"] == 'Linux "\x1b[2J 6.1 x86_64'
    assert counts["losses"] == [
        {"instance": "", "cpu": 0, "after": S, "before": 2 * S, "lost": 40,
         "gap": False},
        {"instance": "", "cpu": 2, "after": None, "before": 5 * S, "lost": 0,
         "gap": True}]

    text = t.sh(f"{RINGTAP} info --top 2 in.dat").out
    lines = [" ".join(line.split()) for line in text.splitlines()]
    for line in (r'Kernel: Linux "\x1b[2J 6.1 x86_64', "Clock: mono",
                 "Duration: 4.000000000 s, from 1.000000000 to 5.000000000",
                 "Lost: 40, and an unknown number in 1 place; ftrace counted "
                 "101 in the whole recording",
                 "301 28.0 KiB 40 0", "1 4.0 KiB 0+ 2", "301 99.7% demo:tick",
                 "302 100.0% seven-7", "40 0 from 1.000000000 to 2.000000000",
                 "unknown 2 from the start to 5.000000000"):
        assert line in lines, (line, text)
    *rows, axis = (line[14:] for line in text.splitlines()[-8:-1])
    assert rows[0] == " " * 15 + "#"
    assert rows[-1] == "." + " " * 14 + "#" + " " * 47 + "."
    assert axis == "-" * 15 + "x" + "-" * 47 + "x"


def test_a_trace_with_no_events(t):
    (t / "in.dat").write_bytes(Machine().version_6([b"", b""]))
    t.sh(f"{RINGTAP} convert in.dat in.ctf; {RINGTAP} convert in.ctf out.dat")
    for name in "in.dat", "in.ctf", "out.dat":
        assert info(t, name)["events"] == 0
        assert "Events:    0," in t.sh(f"{RINGTAP} info {name}").out
