# SPDX-License-Identifier: GPL-2.0-only
"""Tests JSON lines with Python's json, jq and trace-cmd's library."""

import datfile
from datfile import UNKNOWN_COUNT, Machine
from guest import TOP
from jsonl import assert_same_as_dat, parse, read_jsonl
from roundtrip import RINGTAP

# libtraceevent leaks.
REPORT = f"ASAN_OPTIONS=detect_leaks=0 {RINGTAP} report --json"
CONVERT = f"ASAN_OPTIONS=detect_leaks=0 {RINGTAP} convert"


def test_every_kind_of_field_on_every_kind_of_machine(t):
    for machine in Machine(), Machine(">", 4), Machine("<", 4), Machine(">"):
        (t / "in.dat").write_bytes(machine.version_6(
            [b"", machine.make_page(machine.one_of_each(5))]))
        tick, wide, long, message, stack, _ = parse(
            t.sh(f"{REPORT} in.dat").out)
        assert tick == {"time_ns": 5, "cpu": 1, "tid": 7, "comm": "seven",
                        "event": "demo:tick", "fields": {"n": 1}, "flags": 1,
                        "preempt_count": 2}
        assert wide["fields"] == {
            "big": 0x1122334455667788, "small": -2, "port": 443,
            "pair": [3, 4], "name": "a name", "list": [5, 6]}
        assert long["fields"]["name"] == "x" * 200
        assert message["symbols"] == {"ip": "first"}
        assert message["text"].startswith("-5 str aabbccdd00000011 100% 9 ")
        assert stack["fields"]["caller"] == [*range(0xc0000001, 0xc0000009)]
        assert stack["symbols"] == {"caller": ["first"] * 8}


def test_real_traces_have_the_values_that_trace_cmd_reads(t):
    t.sh(f"tar -xf {TOP}/tests/compat/v1/traces.tar.xz")
    for name in "v6.dat", "lttng.ctf", "options.ctf", "context.ctf":
        t.sh(f"{CONVERT} {name} out.jsonl; ringtap convert {name} out.dat; "
             f"{REPORT} {name} | cmp - out.jsonl")
        lines = read_jsonl(t / "out.jsonl")
        assert len(lines) > 50
        assert_same_as_dat(lines, t / "out.dat")
    assert all(line["context"]["comm"] == line["fields"]["prev_comm"]
               and line["context"]["pid"] <= line["tid"] for line in lines
               if line["event"] == "sched:sched_switch")
    assert (t / "out.jsonl.old").exists()


def test_numbers_are_exact_and_any_name_is_valid(t):
    machine = Machine()
    names = [bytes([ord("a"), byte]) for byte in range(1, 256)]
    names += ["é€😀".encode(), b'"},\\', b"\xed\xa0\x80", b"\xe2\x82"]
    times = range(2**62 + 1, 2**62 + 1 + len(names))
    pages = b"".join(
        machine.make_page([(time, machine.wide(name).replace(
            machine.pack("Q", 0x1122334455667788), b"\xff" * 8))])
        for time, name in zip(times, names))
    (t / "in.dat").write_bytes(machine.version_6([pages]).replace(
        b"7 seven\n", b'7 "\xff\x1b\\e\n'))
    t.sh(f"{CONVERT} in.dat out.jsonl")
    lines = read_jsonl(t / "out.jsonl")
    assert [line["time_ns"] for line in lines] == list(times)
    assert {(line["fields"]["big"], line["comm"]) for line in lines} == {
        (2**64 - 1, '"\xff\x1b\\e')}
    expected = [name.decode("latin-1") for name in names]
    expected[255] = "é€😀"
    assert [line["fields"]["name"] for line in lines] == expected
    assert parse(t.sh("jq -a .fields.name out.jsonl").out) == expected
    assert not set((t / "out.jsonl").read_bytes()) & {0x1b, 0x7f, 0x0d}


def test_losses_instances_and_clocks_that_count(t):
    machine = Machine()
    cpus = [machine.ticks([10], lost=77),
            machine.ticks([20], lost=UNKNOWN_COUNT)]
    (t / "in.dat").write_bytes(machine.version_6(
        cpus, instances={"other": [machine.ticks([30]), b""]}))
    assert "3 events, 77 and more lost" in t.sh(
        f"{CONVERT} in.dat out --format JSON").err
    lines = read_jsonl(t / "out")
    assert lines[0] == {"time_ns": 10, "cpu": 0, "lost": 77, "gap": False}
    assert lines[2] == {"time_ns": 20, "cpu": 1, "lost": 0, "gap": True}
    assert [line.get("instance") for line in lines] == [None] * 4 + ["other"]

    (t / "in.dat").write_bytes(machine.version_6(cpus, clock="counter"))
    assert [(line["time_ns"], line["ticks"]) for line in parse(
        t.sh(f"{REPORT} in.dat").out)] == [(None, 10)] * 2 + [(None, 20)] * 2

    (t / "in.dat").write_bytes(machine.version_6(
        cpus, [(datfile.DATE, "0x5")]))
    assert parse(t.sh(f"{REPORT} in.dat").out)[0]["time_ns"] == 5010


def test_report_selects_as_it_does_for_text(t):
    machine = Machine()
    (t / "in.dat").write_bytes(machine.version_6(
        [machine.ticks(range(100, 110)), machine.ticks(range(200, 203))]))
    for options, times in (("--cpu 1", [200, 201, 202]),
                           ("-F 'tick: n == 2'", [102, 202]),
                           ("--cpu 0 -v -F 'tick: n > 0'", [100]),
                           ("--from 109ns --to 200ns", [109, 200])):
        assert [line["time_ns"] for line in parse(
            t.sh(f"{REPORT} {options} in.dat").out)] == times
    assert "-R has no effect" in t.sh(f"{REPORT} -R in.dat").err


def test_refusals(t):
    machine = Machine()
    (t / "in.dat").write_bytes(machine.version_6([machine.ticks([1])]))
    (t / "text.dat").write_bytes(machine.version_6([b""], latency=b"slow\n"))
    (t / "mine.jsonl").write_text('{"time_ns":1,"mine":true}\n')
    t.sh("ringtap convert in.dat in.jsonl")
    for arguments, status, words in (
            ("convert in.dat mine.jsonl", 1, "something other than a trace"),
            ("convert in.dat x.jsonl --compression zstd", 2, "| zstd"),
            ("convert text.dat x.jsonl", 1, "latency tracer"),
            ("report --json text.dat", 1, "latency tracer"),
            ("report in.jsonl", 1, "can write but not read")):
        t.refuses(f"{RINGTAP} {arguments}", status, words)


def test_a_name_that_promises_another_format_gets_a_warning(t):
    machine = Machine()
    (t / "in.dat").write_bytes(machine.version_6([machine.ticks([1])]))
    for name, is_ctf, advice in (
            ("a.json", True, "--format json"), ("b.JSON/", True, "--format j"),
            ("c.tar.gz", True, "--compression"), ("d.DAT", True, "as .dat"),
            ("e.dat.zst", False, "--compression"), ("f.txt", True, "report"),
            ("g.perfetto", True, "--format perfetto"), ("h.1", True, None),
            ("i.jsonl.ctf", True, None), ("j.dat.1", False, None),
            ("k.json --format json", False, None),
            ("l.jsonl --file-version 6", False, "no effect on a file of JSON"),
            ("n.ctf/ --file-version 7", True, "no effect on CTF"),
            ("o --file-version 7", False, None),
            ("p.dat --ctf-version 2", False, "no effect on a trace.dat"),
            ("m --all-symbols", True, "no effect on CTF")):
        message = t.sh(f"{RINGTAP} convert -q in.dat {name}").err
        assert advice in message if advice else not message, (name, message)
        assert (t / name.split()[0]).is_dir() == is_ctf
