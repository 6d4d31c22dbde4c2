# SPDX-License-Identifier: GPL-2.0-only
"""Compares `ringtap split` with trace-cmd 3.4, and checks what it adds."""

import random
import re

from datfile import Machine
from readers import output_of, read, read_ctf, read_dat
from roundtrip import RINGTAP, info

S, MS = 10**9, 10**6
START = 5 * S


def pages(machine, seed, count, lost=0):
    """Returns events of several sizes and paddings. Many share a time."""
    chance = random.Random(seed)
    times = sorted(START + chance.randrange(3000) * MS for _ in range(count))
    events = [(time, machine.tick(seed << 16 | n) + bytes(n & 4) if n % 3 else
               machine.wide(b"x" * chance.randrange(150)))
              for n, time in enumerate(times)]
    return b"".join(machine.make_page(events[at:at + 20], lost * (at == 200))
                    for at in range(0, count, 20))


def make_inputs(t):
    m = Machine()
    top = [pages(m, 1, 900), b"", pages(m, 2, 700, lost=9)]
    (t / "top.dat").write_bytes(m.version_6(top))
    (t / "all.dat").write_bytes(m.version_6(top, instances={
        "one": [pages(m, 3, 600), pages(m, 4, 500), b""],
        "two": [b"", pages(m, 5, 400), b""]}))
    # In version 6, trace-cmd cannot write a piece without a top instance.
    t.sh("ringtap convert --file-version 7 all.dat all.7.dat")


def events_by_file(t, folder):
    """Returns the lines of each piece, as trace-cmd 3.4 prints them.

    A loss is left without its count, which `trace-cmd split` can damage.
    """
    return {path.name: [
        re.sub(r"\d+ EVENTS", "", line).split() for line in output_of(
            *t.in_root("sid"), "trace-cmd", "report", "-t", "-i", path
        )[0].splitlines() if not line.startswith("cpus=")]
        for path in (t / folder).iterdir() if not path.is_symlink()}


def test_pieces_are_those_of_trace_cmd(t):
    make_inputs(t)
    # As real root, trace-cmd would mount the host's tracefs.
    peer = "unshare -r {} {} trace-cmd".format(*t.in_root("sid"))
    for number, (name, options) in enumerate((
            ("top", ""), ("top", "6.5"), ("top", "5.25 6.5"),
            ("top", "-o part 0.0 5.5"), ("top", "-o trace.dat -e 77"),
            ("top", "-r -e 500"), ("top", "-r -o part -s 1"),
            ("top", "-r -m 700 5.5"), ("top", "-u 1 6.0001220703125"),
            ("top", "-r -e 300 5.5 7.0"), ("top", "-c -r -e 400"),
            ("top", "-c -m 250"), ("top", "-p 3"), ("top", "-C 0 -p 2 6.5"),
            ("top", "-C 2 -r -e 300"), ("top", "-r"), ("top", "9.0"),
            ("all", ""), ("all", "-r -e 700"), ("all", "-m 300"),
            ("all", "--top"), ("all.7", "--top -b old -B two"),
            ("all.7", "-B two -B one -e 50"), ("all", "-B one -t -B two"),
            ("all", "-B two -t --top -b old -C 1"))):
        for tool, program in ("ours", RINGTAP), ("theirs", peer):
            t.sh(f"mkdir {tool}{number}; cd {tool}{number}; "
                 f"ln -s ../{name}.dat trace.dat; {program} split {options}")
        ours = events_by_file(t, f"ours{number}")
        assert ours == events_by_file(t, f"theirs{number}"), options
        assert options == "9.0" or all(ours.values()), options


def values(trace):
    return [(e.time, e.cpu, str(e["n" if "n" in e.fields else "name"]))
            for e in trace]


def test_every_event_is_in_one_piece(t):
    """trace-cmd stops early with -r -p, and drops events from short pieces."""
    make_inputs(t)
    t.sh("ringtap convert top.dat top.ctf")
    whole = read_dat(t / "top.dat")
    for name, options, most in (("dat", "-p 4", 800), ("dat", "-m 150", 120),
                                ("ctf", "-e 333", 333), ("ctf", "-p 4", 800)):
        t.sh(f"rm -rf part.*; {RINGTAP} split -i top.{name} -o part -r "
             f"{options}")
        pieces = [read(path) for path in t.folder.glob("part.*")]
        assert len(pieces) > 2 and all(0 < len(p) <= most for p in pieces)
        assert sorted(sum(map(values, pieces), [])) == sorted(values(whole))
        assert sum(piece.lost[2] for piece in pieces) == 9
    t.sh(f"{RINGTAP} split -i top.dat -o single -r -e 1 5.0 5.02")
    assert [values(read_dat(path))[0] for path in sorted(t.folder.glob(
        "single.*"))] == values(e for e in whole if e.time <= START + 20 * MS)


def test_pieces_keep_the_format(t):
    make_inputs(t)
    for name, options in (("a.dat", "--compression zlib"),
                          ("b.dat", "--file-version 7 --compression none"),
                          ("c.ctf", "--compression zstd --ctf-version 2"),
                          ("d.ctf", "")):
        t.sh(f"ringtap convert {options} all.dat {name}; "
             f"{RINGTAP} split -i {name} -B one -t --top -b old -e 10")
        piece = info(t, f"{name}.1")
        assert piece["format"] == info(t, name)["format"]
        lines = t.sh(f"ringtap report {name}.1").out.splitlines()[1:]
        assert sorted(line.startswith("old:") for line in lines) == (
            [False] * 10 + [True] * 10)
    t.sh(f"{RINGTAP} split -i d.ctf/ -r; test -d d.ctf.0001")
    t.sh(f"{RINGTAP} split -i d.ctf -r -e 100")
    assert "d.ctf.0002 and any later" in t.sh(
        f"{RINGTAP} split -i d.ctf -r").err
    t.refuses(f"{RINGTAP} split -i d.ctf +10ms +5ms", 2, "before the start")
    said = t.sh(f"{RINGTAP} split -i top.dat -o part.ctf").err
    assert "`ringtap convert` changes the format" in said


def test_state_dump_follows_the_pieces(t):
    """Each piece lists the tasks that `convert` finds for the same start."""
    m = Machine()
    formats = m.formats()
    formats["sched"] += [
        m.format("sched_process_fork", 301, [
            ("char parent_comm[16]", 16), ("pid_t parent_pid", 4),
            ("char child_comm[16]", 16), ("pid_t child_pid", 4)], '""'),
        m.format("sched_process_exit", 302, [
            ("char comm[16]", 16), ("pid_t pid", 4), ("int prio", 4)], '""')]
    m.formats = lambda: dict(formats)
    (t / "in.dat").write_bytes(m.version_6([m.make_page(list(enumerate([
        m.record(301, m.pack("16si16si", b"seven", 7, b"child", 8)),
        m.record(302, m.pack("16sii", b"seven", 7, 120)),
        m.tick(0, pid=8)], START)))]))
    t.sh(f"ringtap convert in.dat in.ctf; {RINGTAP} split -i in.ctf -r -e 1")
    assert [{e["tid"] for e in read_ctf(t / f"in.ctf.000{n}").state}
            for n in (1, 2, 3)] == [{7}, {7, 8}, {8}]


def test_memory_is_flat(t):
    m, peaks = Machine(), []
    for count in 40000, 400000:
        (t / "in.dat").write_bytes(m.version_6(
            [m.ticks(range(S + cpu, S + count, 2), each=200)
             for cpu in (0, 1)]))
        peaks.append(int(t.sh(f"measure ringtap split -i in.dat -o {count} -r "
                              f"-e {count // 2}").out.split()[-2]))
    assert peaks[1] < peaks[0] + 1024, peaks


def test_wrong_calls(t):
    make_inputs(t)
    m = Machine()
    (t / "ticks.dat").write_bytes(m.version_6([m.ticks([1, 2])],
                                              clock="counter"))
    (t / "text.dat").write_bytes(m.version_6([b""], latency=b"# tracer"))
    t.sh("ln all.dat x.0001")
    for options, status, words in (
            ("-i all.dat -e 5 -s 1", 2, "only one of"),
            ("-i all.dat -e 0", 2, "-e takes a number from 1"),
            ("all.dat", 2, "name the trace with -i"),
            ("-i all.dat 7 6", 2, "before the start"),
            ("-i all.dat 1 2 3", 2, "two times"),
            ("-i all.dat -t", 2, "-B before it"),
            ("-i all.dat -B one -b new", 2, "--top before it"),
            ("-i all.dat --top -b a/b", 2, "'a/b'"),
            ("-i all.dat --top -B one -t", 2, "both become the top"),
            ("-i all.dat --top -b one -B one", 2, "both become one"),
            ("-i all.dat -B one -B one", 2, "twice"),
            ("-i all.dat -o -", 2, "name of a file"),
            ("-i all.dat -B three", 1, "it has one, two, the top"),
            ("-i all.dat -C 3", 1, "no CPU 3"),
            ("-i x.0001 -o x -r", 1, "would change the input"),
            ("-i ticks.dat -s 1", 1, "does not measure time"),
            ("-i text.dat", 1, "latency tracer"),
            ("-i none.dat", 1, "cannot open none.dat")):
        t.refuses(f"{RINGTAP} split {options}", status, words)
