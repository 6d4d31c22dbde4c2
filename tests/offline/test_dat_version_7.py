# SPDX-License-Identifier: GPL-2.0-only
"""Tests the trace.dat files of version 7 that ringtap writes.

trace-cmd 3.4, from Debian sid, reads all of them. Debian 12's has no zlib.
"""

import datfile
from datfile import UNKNOWN_COUNT, Machine
from readers import TRACE_CMD_CONVERT, output_of, read_dat, report
from roundtrip import RINGTAP, assert_same_lines, assert_same_values, info

S = 10**9
COMPRESSIONS = "none", "zstd", "zlib"


def readers(t, compression):
    """Returns the prefix of each trace-cmd that has `compression`."""
    return [t.in_root("sid")] + [()] * (compression != "zlib")


def write_all(t, data):
    """Converts `data` to six.dat, and to COMPRESSION.dat for each one."""
    (t / "in.dat").write_bytes(data)
    t.sh(f"{RINGTAP} convert in.dat six.dat;"
         f"for name in {' '.join(COMPRESSIONS)}; do {RINGTAP} convert "
         "--file-version 7 --compression $name in.dat $name.dat; done")


def assert_all_print_as_version_6(t, *options):
    for compression in COMPRESSIONS:
        for prefix in readers(t, compression):
            assert_same_lines(
                report(t / f"{compression}.dat", *options, prefix=prefix),
                report(t / "six.dat", *options, prefix=prefix))


def assert_converts_to_version_6(t, name):
    t.sh(f"{RINGTAP} convert {name}.dat back.dat; cmp back.dat six.dat")


def summary(t, name):
    """Returns `ringtap info`, without what depends on the file's form."""
    return {key: value for key, value in info(t, name).items()
            if key not in ("format", "path")}


def test_every_kind_of_machine(t):
    for machine in Machine(), Machine(">", 4), Machine(page=2**18):
        many = 6000 if machine.page == 4096 else 100
        cpus = [b"", machine.make_page(machine.one_of_each(6 * S))
                + machine.ticks(range(7 * S, 7 * S + many), lost=77), b"",
                machine.ticks([6 * S + 9, 9 * S], lost=UNKNOWN_COUNT)
                + machine.make_page([], lost=5), b""]
        write_all(t, machine.version_6(cpus, instances={
            "idle": [b""] * 5, "busy": [machine.ticks([8 * S])] + [b""] * 4}))
        assert_all_print_as_version_6(t, "-t")
        assert len(read_dat(t / "zstd.dat")) == many + 8
        assert_same_values(t / "zstd.dat", t / "six.dat")
        assert output_of("trace-cmd", "report", t / "zstd.dat")[0].startswith(
            "cpus=5\n")
        for name in COMPRESSIONS:
            assert_converts_to_version_6(t, name)
        t.sh(f"{RINGTAP} convert in.dat in.ctf;"
             f"{RINGTAP} convert --compression zstd in.ctf zstd.dat")
        assert_same_lines(report(t / "zstd.dat"), report(t / "six.dat"))


def test_no_events_and_latency_reports(t):
    machine = Machine()
    write_all(t, machine.version_6([b"", b""]))
    assert_all_print_as_version_6(t)
    assert summary(t, "zlib.dat") == summary(t, "six.dat")

    text = b"# tracer: irqsoff\n" + b"a line\n" * 3000
    write_all(t, machine.version_6([b""], latency=text))
    assert_all_print_as_version_6(t)
    assert report(t / "zstd.dat").count("a line") == 3000
    for name in COMPRESSIONS:
        assert_converts_to_version_6(t, name)


def test_options_are_kept(t):
    for machine in Machine(), Machine(">"):
        write_all(t, machine.version_6(
            [machine.ticks([20 * S, 21 * S])] * 2,
            [(datfile.UNAME, "Linux box 6.1 arm"), (datfile.VERSION, "3.0"),
             (datfile.CPUSTAT, "CPU: 0\nentries: 3\n"),
             (datfile.TRACEID, machine.pack("Q", 77)),
             *machine.time_options()[-1]], clock="x86-tsc"))
        assert_all_print_as_version_6(t, "-t")
        for option, text in ("--uname", "Linux box"), ("--stat", "entries: 3"):
            assert text in "".join(report(t / "zstd.dat", option))
        assert_converts_to_version_6(t, "zstd")


def test_options_choose_the_version(t):
    (t / "in.dat").write_bytes(Machine().version_6([Machine().ticks([S])]))
    for options, name in (("", "6"), ("--compression none", "6"),
                          ("--file-version 6 --compression any", "6"),
                          ("--file-version 7", "7, zstd"),
                          ("--file-version 7 --compression none", "7"),
                          ("--compression any", "7, zstd"),
                          ("--compression ZLIB", "7, zlib")):
        t.sh(f"{RINGTAP} convert {options} in.dat out.dat")
        assert info(t, "out.dat")["format"] == f"trace.dat version {name}"
    for name in "zstd", "zlib":
        t.refuses(f"{RINGTAP} convert --file-version 6 --compression {name} "
                  "in.dat new.dat", 2, "version 6")


def test_malformed_records_are_marked_as_lost(t):
    machine = Machine()
    bad = machine.wide()[:-8]
    records = [machine.tick(0), bad, machine.tick(1), machine.tick(2), bad]
    (t / "in.dat").write_bytes(machine.version_6(
        [machine.make_page(list(enumerate(records, S)))]))
    message = t.sh(f"{RINGTAP} convert --file-version 7 in.dat out.dat").err
    assert "2 events do not fit their format" in message
    trace = read_dat(t / "out.dat")
    assert [event["n"] for event in trace] == [0, 1, 2]
    assert trace.lost == {0: 2}


def test_repair_keeps_the_version_and_the_cpus(t):
    machine = Machine()
    pages = machine.ticks(range(S, S + 20000), each=250)
    write_all(t, machine.version_6([b"", pages, pages], clock="mono"))
    for name in COMPRESSIONS:
        path = t / f"{name}.dat"
        before, data = info(t, path), path.read_bytes()
        path.write_bytes(data[:-100])
        t.sh(f"{RINGTAP} repair {path}")
        after = info(t, path)
        assert (after["format"], after["clock"]) == (before["format"], "mono")
        lines = report(path, prefix=t.in_root("sid"))
        assert sum("[001]" in line for line in lines) == 20000
        assert 16000 < sum("[002]" in line for line in lines) <= 20000

    # A wrong bit in a chunk is found, and costs only that chunk.
    t.sh(f"{RINGTAP} convert --compression zstd in.dat flip.dat")
    data = bytearray((t / "flip.dat").read_bytes())
    data[machine.page + 3000] ^= 1
    (t / "flip.dat").write_bytes(data)
    assert "does not decompress" in t.sh(f"{RINGTAP} repair flip.dat").err
    numbers = [event["n"] for event in read_dat(t / "flip.dat")
               if event.cpu == 1]
    assert 10000 < len(numbers) and numbers == list(range(numbers[0], 20000))


def test_samples_are_no_larger_than_from_trace_cmd(t):
    sid = " ".join(map(str, t.in_root("sid")))
    convert = TRACE_CMD_CONVERT.replace("trace-cmd", f"{sid} trace-cmd")
    for name in "trappy-arm32", "lisa-arm64":
        t.sh(f"xzcat {t.sample(name + '.dat.xz')} >in.dat")
        lines = report(t / "in.dat")
        t.sh(f"""
            ringtap convert --file-version 7 --all-symbols in.dat all.dat
            ringtap convert --file-version 7 in.dat small.dat
            {convert} --compression zstd -i in.dat -o peer.dat
            {TRACE_CMD_CONVERT} --file-version 6 -i small.dat -o six.dat""")
        small, full, peer = ((t / f"{file}.dat").stat().st_size
                             for file in ("small", "all", "peer"))
        assert 4 * small < full <= peer
        for file in "small.dat", "all.dat", "six.dat":
            assert_same_lines(report(t / file), lines)


def test_a_compressed_file_changes_its_byte_order(t):
    machine = Machine()
    (t / "in.dat").write_bytes(machine.version_6([machine.ticks(range(300))]))
    t.sh(f"""{RINGTAP} convert --compression zstd in.dat little.dat
             {RINGTAP} convert --file-version 7 --byte-order big little.dat big
             {RINGTAP} convert --byte-order little big back.dat""")
    assert (t / "big").read_bytes()[12] == 1
    assert report(t / "back.dat") == report(t / "big") == report(t / "in.dat")
