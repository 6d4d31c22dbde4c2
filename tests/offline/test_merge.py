# SPDX-License-Identifier: GPL-2.0-only
"""Tests several inputs, with `trace-cmd report -i -i` and babeltrace2."""

import json
import re

import datfile
from datfile import Machine
from guest import TOP
from jsonl import parse, read_jsonl
from pftrace import read_machines
from readers import output_of, read_dat, report
from roundtrip import assert_same_lines, assert_same_values, info

# libtraceevent leaks.
RINGTAP = "ASAN_OPTIONS=detect_leaks=0 ringtap-sanitized"
S = 10**9


def write(t, name, cpus, host="one", date=None, machine=Machine(), more=(),
          **others):
    """`cpus` has the times of each CPU's ticks, or its pages."""
    options = [(datfile.UNAME, f"Linux {host} 6.1 x86_64")] if host else []
    options += [(datfile.DATE, hex(date // 1000))] if date else []
    (t / name).write_bytes(machine.version_6(
        [cpu if isinstance(cpu, bytes) else machine.ticks(cpu)
         for cpu in cpus], [*options, *more], **others))


def unpack(t):
    t.sh(f"tar -xf {TOP}/tests/compat/v1/traces.tar.xz")


def lines_of(t, arguments):
    return parse(t.sh(f"{RINGTAP} report --json {arguments}").out)


def test_report_prints_what_trace_cmd_prints(t):
    unpack(t)
    t.sh("""mkdir sub; ringtap convert -e sched v6.dat sub/sched.dat
            ringtap convert -v -e sched v6.dat others.dat
            ringtap convert lttng.ctf earlier.dat""")
    write(t, "a.dat", [[S, 3 * S], [2 * S]], date=1000 * S)
    write(t, "b.dat", [[S, 4 * S]], "two", 999 * S, Machine(">", 4))
    for names in (["sub/sched.dat", "others.dat", "earlier.dat"],
                  ["v6.dat", "others.dat"], ["a.dat", "b.dat"]):
        *first, _, last = [word for name in names for word in ("-i", t / name)]
        ours = t.sh(f"{RINGTAP} report -t -i {' -i '.join(names)}").out
        assert_same_lines(ours.splitlines(), report(last, "-t", *first))
        assert len(ours.splitlines()) >= 7


def test_the_parts_of_a_trace_merge_into_that_trace(t):
    unpack(t)
    whole = info(t, "v6.dat")
    middle = (whole["first"] + whole["last"]) // 2
    for one, other in ((f"--to {middle}ns", f"--from {middle + 1}ns"),
                       ("--cpu 0", "--cpu 1"), ("-e irq", "-v -e irq")):
        t.sh(f"""ringtap convert {one} v6.dat a.dat
                 ringtap convert {other} v6.dat b.ctf
                 ringtap-sanitized convert -o both.dat b.ctf/ a.dat
                 ringtap-sanitized convert -i a.dat -i b.ctf both.ctf
                 ringtap convert both.ctf back.dat""")
        for name in "both.dat", "back.dat":
            assert_same_values(t / name, t / "v6.dat")
            assert_same_lines(report(t / name, "-t"),
                              report(t / "v6.dat", "-t"))


def test_a_folder_of_chunks_is_one_trace(t):
    machine = Machine()
    (t / "all").mkdir()
    for n in range(12):
        # The chunks overlap, because each CPU is cut at another time.
        write(t, "in.dat", [
            machine.ticks(range(n * 100 + cpu * 50, (n + 1) * 100 + cpu * 50),
                          lost=n) for cpu in range(3)])
        t.sh(f"ringtap convert in.dat all/chunk-{n}")
    summary = info(t, "all/")
    assert (summary["events"], summary["lost"]) == (3600, 3 * 66)
    assert len(summary["instances"]) == 1
    t.sh("ringtap-sanitized convert all out.dat")
    events = read_dat(t / "out.dat")
    assert events.lost == {0: 66, 1: 66, 2: 66}
    assert [event.time for event in events if event.cpu == 2] == [
        *range(100, 1300)]
    assert t.sh(f"{RINGTAP} report all").out.splitlines()[1:] == report(
        t / "out.dat")
    assert [(line["time_ns"], line["fields"]["n"]) for line in lines_of(
        t, "all --cpu 0 --from +499ns --to +500ns") if "event" in line] == [
            (499, 99), (500, 0)]


def test_events_that_two_inputs_both_have_stay_apart(t):
    write(t, "a.dat", [[10, 30]])
    (t / "sub").mkdir()
    write(t, "sub/a.dat", [[10, 20]],
          instances={"foo": [Machine().ticks([40])]})
    assert [(line["time_ns"], line["instance"])
            for line in lines_of(t, "a.dat sub/a.dat")] == [
        (10, "a.dat"), (10, "a.dat-2"), (20, "a.dat-2"), (30, "a.dat"),
        (40, "foo")]
    t.sh("ringtap-sanitized convert -o out.dat a.dat sub/a.dat")
    assert [(instance["name"], instance["events"])
            for instance in info(t, "out.dat")["instances"]] == [
        ("", 2), ("a.dat", 2), ("foo", 1)]
    assert len(report(t / "out.dat")) == 5


def test_two_machines_merge_by_the_wall_clock(t):
    for name, host, date in ("a", "one", 5000 * S), ("b", "two", 1000 * S):
        machine = Machine()
        write(t, "in.dat", [machine.make_page(machine.one_of_each(
            5001 * S - date + 3 * (name == "b")))], host, date)
        (t / f"{name}.dat").write_bytes((t / "in.dat").read_bytes().replace(
            b"7 seven", f"7 of-{host}x".encode()[:7]).replace(
            b"T first", f"T in{host}".encode()).replace(
            b"100%%", f"{host}%%".encode()))
        t.sh(f"ringtap convert --names ftrace {name}.dat {name}.ctf")

    def times(*paths):
        return [int(seconds + ns) for seconds, ns in re.findall(
            r"(?m)^\[(\d+)\.(\d+)\]",
            output_of("babeltrace2", "--clock-seconds", *paths)[0])]

    lines = lines_of(t, "a.ctf b.ctf")
    assert len(lines) == 12 and lines[0]["time_ns"] == 5001 * S
    assert [line["time_ns"] for line in lines] == times(t / "a.ctf",
                                                        t / "b.ctf")
    assert {(line["instance"], line["comm"], line["symbols"]["ip"])
            for line in lines if "text" in line} == {
        ("a.ctf", "of-on", "inone"), ("b.ctf", "of-tw", "intwo")}
    assert_same_lines(
        t.sh(f"{RINGTAP} report a.dat b.dat").out.splitlines()[2:],
        report(t / "b.dat", "-i", t / "a.dat")[2:])
    assert {task["name"] for task in info(t, "a.ctf b.ctf")["by_task"]} == {
        "of-on", "of-tw"}

    assert "warning" not in t.sh(
        f"{RINGTAP} convert -o out.jsonl a.ctf b.ctf").err
    assert read_jsonl(t / "out.jsonl") == lines
    write(t, "c.dat", [[1]], "three", 5001 * S, Machine(long=4))
    assert "warning" not in t.sh(
        f"{RINGTAP} convert -o out.pftrace a.ctf b.ctf c.dat").err
    assert [len(machine.events)
            for machine in read_machines(t / "out.pftrace")] == [7, 7, 1]
    for out in "out.ctf", "out.dat":
        message = t.sh(f"{RINGTAP} convert -o {out} a.ctf b.ctf").err
        assert "1 threads of b.ctf get a name from another" in message
        assert "one table of symbols" in message
        assert [(line["time_ns"], line["instance"], line["fields"])
                for line in lines_of(t, out)] == [
            (line["time_ns"], line["instance"], line["fields"])
            for line in lines]
    assert 'hostname = "two"' in (
        t / "out.ctf/instances/b.ctf/kernel/metadata").read_text()
    assert times(t / "out.ctf") == [line["time_ns"] for line in lines]


def test_a_guest_is_on_the_clock_of_its_host(t):
    machine = Machine()
    shift = machine.pack("QII", 0x1234, 0, 1) + machine.pack("I3Q", 1, 0, 7, 1)
    write(t, "host.dat", [[10, 20]],
          more=[(datfile.TRACEID, machine.pack("Q", 0x1234))])
    write(t, "guest.dat", [[8]], "guest", more=[(datfile.TIME_SHIFT, shift)])
    assert [line["time_ns"] for line in lines_of(t, "guest.dat host.dat")] == [
        10, 15, 20]


def test_clocks_that_cannot_be_compared(t):
    write(t, "a.dat", [[1]])
    write(t, "dated.dat", [[1]], date=S)
    write(t, "mono.dat", [[2]], clock="mono")
    write(t, "two.dat", [[2]], "two")
    write(t, "small.dat", [[2]], "two", S, Machine(long=4))
    write(t, "unnamed.dat", [[2]], None)
    write(t, "larger.dat", [[2], []], None)
    write(t, "text.dat", [[]], latency=b"slow\n")
    (t / "reboot.dat").write_bytes((t / "a.dat").read_bytes().replace(
        b"c0000100 T", b"c0000200 T"))
    write(t, "later.dat", [[1]], date=9 * S)
    for arguments, status, *words in (
            ("report a.dat reboot.dat", 1, "different machines or boots"),
            ("report dated.dat a.dat later.dat", 1, "a.dat does not give"),
            ("report a.dat mono.dat", 1, "local and mono", "--date"),
            ("info dated.dat two.dat", 1, "machines", "two.dat does not give"),
            ("convert -o x a.dat larger.dat", 1, "cannot be compared"),
            ("convert -q -o x.dat dated.dat small.dat", 1, "32-bit", "JSON"),
            ("report a.dat text.dat", 1, "latency tracer"),
            ("report a.dat gone", 1, "gone: No such file"),
            ("convert a.dat two.dat mono.dat", 2, "name the output with -o"),
            ("convert -o two.dat a.dat two.dat", 2, "would change the input"),
            ("convert -o x a.dat -", 2, "stream cannot be merged")):
        t.refuses(f"{RINGTAP} {arguments}", status, *words)
    for other in "unnamed.dat", "dated.dat":
        assert "taken to be from one boot" in t.sh(
            f"{RINGTAP} report a.dat {other}").err
    assert not t.sh(f"{RINGTAP} report dated.dat dated.dat").err


def test_empty_and_damaged_inputs(t):
    write(t, "a.dat", [range(1, 201)])
    write(t, "empty.dat", [[]], "two")
    assert info(t, "empty.dat a.dat")["events"] == 200
    assert info(t, "empty.dat empty.dat")["events"] == 0
    t.sh("mkdir all; cp a.dat all; touch all/b.dat")
    t.refuses(f"{RINGTAP} info all", 1, "all/b.dat")
    assert info(t, "all", "--salvage")["events"] == 200
    assert "all/b.dat is left out" in t.sh("ringtap info --salvage all").err

    write(t, "cut.dat", [range(300, 500)])
    t.sh("truncate -s -4200 cut.dat")
    t.refuses(f"{RINGTAP} convert -o out a.dat cut.dat", 1, "cut.dat",
              "offset", "--salvage")
    message = t.sh(f"{RINGTAP} convert --salvage -o out a.dat cut.dat").err
    alone = info(t, "cut.dat", "--salvage")
    assert message.count("cut.dat is") == 1 and alone["events"] >= 100
    assert (info(t, "out")["events"], info(t, "out")["gaps"]) == (
        200 + alone["events"], 1)


def test_analyze_merges_traces_that_cover_the_same_time(t):
    unpack(t)

    def answer(traces):
        return json.loads(t.sh(f"{RINGTAP} analyze latency --json {traces}"
                               ).out.replace(traces, "TRACE"))

    whole = answer("v6.dat")
    assert any(cause["kind"] == "irq" for task in whole["tasks"]
               for cause in task["worst"]["causes"])
    for one, other in ("--cpu 0", "--cpu 1"), ("-e irq", "-v -e irq"):
        t.sh(f"ringtap convert {one} v6.dat a.dat; "
             f"ringtap convert {other} v6.dat b.ctf")
        assert answer("a.dat b.ctf") == whole
    t.sh("mkdir both; mv a.dat b.ctf both")
    assert answer("both") == whole


def test_an_event_that_only_one_small_file_has(t):
    machine = Machine()
    write(t, "in.dat", [machine.make_page(machine.one_of_each(10))])
    t.sh("""ringtap convert --to 10ns in.dat a.dat
            ringtap convert --from 11ns in.dat b.dat
            ringtap-sanitized convert -o both.dat a.dat b.dat""")
    assert_same_lines(report(t / "both.dat"), report(t / "in.dat"))
    assert (t / "both.dat").read_bytes().count(b"name: wide\n") == 1
    assert [line["event"] for line in lines_of(
        t, "a.dat a.dat -F 'wide, tick'")] == ["demo:tick"] * 2


def test_each_input_of_a_report_has_its_own_names(t):
    machine = Machine()
    write(t, "a.dat", [machine.make_page(machine.one_of_each(10))])
    (t / "b.dat").write_bytes((t / "a.dat").read_bytes().replace(
        b"7 seven", b"7 other").replace(b"T first", b"t local"))
    ours = t.sh(f"{RINGTAP} report a.dat b.dat").out.splitlines()[2:]
    assert_same_lines(ours, report(t / "b.dat", "-i", t / "a.dat")[2:])
    assert sum("other-7" in line and " local" in line for line in ours) == 1


def test_a_leaf_call_spans_the_events_of_another_input(t):
    t.sh(f"cp {t.sample('uboot-funcgraph.dat')} a.dat; cp a.dat b.dat")
    alone = t.sh(f"{RINGTAP} report a.dat").out.splitlines()[1:]
    both = t.sh(f"{RINGTAP} report a.dat b.dat").out.splitlines()[2:]
    assert any("();" in line for line in alone)
    for name in "a.dat: ", "b.dat: ":
        assert [line.removeprefix(name) for line in both
                if line.startswith(name)] == alone


def test_context_does_not_double_a_format(t):
    unpack(t)
    said = t.sh(f"{RINGTAP} convert -o out.dat ftrace.ctf context.ctf").err
    assert "--context are left out" in said
    assert (t / "out.dat").read_bytes().count(b"name: sched_switch\n") == 1
    assert [(line["time_ns"], line["fields"])
            for line in lines_of(t, "out.dat")] == [
        (line["time_ns"], line["fields"])
        for line in lines_of(t, "ftrace.ctf context.ctf")]
