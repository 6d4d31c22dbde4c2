# SPDX-License-Identifier: GPL-2.0-only
"""Compares `ringtap dump` with trace-cmd 3.4."""

from datfile import Machine
from readers import output_of
from roundtrip import RINGTAP

DUMP = f"RINGTAP_LAYOUT=3.4 {RINGTAP} dump"
PARTS = ("--summary", "--flyrecord", "--systems", "--events", "--printk",
         "--ftrace-events", "--head-page", "--head-event", "--kallsyms",
         "--cmd-lines")


def make_inputs(t):
    m, other = Machine(), Machine(">", long=4)
    cpus = [m.ticks(range(1000, 1200)), b"", m.ticks(range(1100, 1150))]
    files = {"6": m.version_6(cpus),
             "instances": m.version_6(cpus, instances={"one": cpus[::-1]}),
             "big": other.version_6([other.ticks(range(1000, 1200))])}
    for name, data in files.items():
        (t / f"{name}.dat").write_bytes(data)
    t.sh("ringtap convert --file-version 7 instances.dat 7.dat\n"
         "ringtap convert --compression zstd 6.dat zstd.dat")
    return [t / f"{name}.dat" for name in (*files, "7", "zstd")]


def test_text_is_that_of_trace_cmd(t):
    for path in make_inputs(t):
        for options in (), ("-v",), PARTS, *zip(PARTS):
            theirs = output_of(*t.in_root("sid"), "trace-cmd", "dump",
                               *options, "-i", path)[0]
            ours = t.sh(f"{DUMP} {' '.join(options)} -i {path}").out
            assert theirs and ours == theirs, (path.name, options)


def test_bad_input_is_refused(t):
    make_inputs(t)
    t.sh("ringtap convert 6.dat out.ctf; head -c 300 7.dat >cut.dat")
    for line, status, message in (
            (f"{RINGTAP} dump 6.dat", 2, "RINGTAP_LAYOUT=3.4"),
            (f"{DUMP} out.ctf", 1, "use `ringtap info`"),
            (f"{DUMP} -v cut.dat", 1, "cut.dat"),
            (f"{DUMP}", 1, "trace.dat"),
            (f"{DUMP} 6.dat 7.dat", 2, "one file"),
            (f"{DUMP} --strings 7.dat", 2, "--summary")):
        result = t.sh(line, status)
        assert message in result.err and not result.out, line
