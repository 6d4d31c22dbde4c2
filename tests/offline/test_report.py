# SPDX-License-Identifier: GPL-2.0-only
"""`ringtap report` on other people's files."""

import re

from datfile import STACK, SWITCH, Machine
from readers import HARDIRQ, IRQS_OFF, report


def test_samples_print_as_in_trace_cmd(t):
    for name, count in (("trappy-arm32", 525), ("trappy-arm64", 757),
                        ("lisa-arm64", 7820), ("lisa-arm32", 59176)):
        t.sh(f"xzcat {t.sample(name + '.dat.xz')} >{name}.dat")
        ours = t.sh(f"ringtap report -t {name}.dat").out.splitlines()[1:]
        theirs = report(t / f"{name}.dat", "-t")
        for our_line, their_line in zip(ours, theirs):
            assert our_line == their_line, (name, our_line, their_line)
        assert len(ours) == len(theirs) >= count


def test_what_is_no_trace_is_refused(t):
    t.sh("mkdir folder; echo words >text; : >empty; "
         r"printf '\27\10Dtracing6\0\0\10\0\20\0\0header_page\0\1' >cut")
    for name, cause in (("folder", "not a trace that ringtap wrote"),
                        ("text", "neither"), ("empty", "neither"),
                        ("cut", "offset 30: the file is cut short"),
                        ("missing", "No such file")):
        t.refuses(f"ringtap-sanitized report {name}", 1, name, cause)


def test_a_stack_follows_its_event_past_an_interrupt(t):
    machine = Machine()
    stack = machine.record(STACK, machine.pack("i8L", 8, *range(1, 9)))

    def flagged(record, flags=0):
        return record[:2] + bytes([flags]) + record[3:]

    # In a hard interrupt, and on the way out of one.
    for flags in HARDIRQ | IRQS_OFF, IRQS_OFF:
        write_events(t, machine, *(
            record for first, second in ((1, 2), (2, 1)) for record in (
                flagged(machine.tick(first)),
                flagged(machine.tick(second), flags), flagged(stack))))
        out = t.sh("ringtap-sanitized report -F 'tick: n == 1' in.dat").out
        assert re.findall(r"\d: (\w+):", out) == [
            "tick", "kernel_stack", "tick"]


class Newer(Machine):
    """It has the events of a recent kernel that need care."""

    def formats(self):
        call = [("unsigned long func", 8), ("unsigned long depth", 8)]
        return {"ftrace": [
            self.format("fgraph_retaddr_entry", 12,
                        call + [("unsigned long retaddr", 8)], '"-->"'),
            self.format("funcgraph_exit", 10, call + [
                ("u64 calltime", 8), ("u64 rettime", 8)], '"<--"')
        ], "sched": [
            self.format("sched_stat_runtime", SWITCH, [
                ("__data_loc char[] comm", 4), ("pid_t pid", 4)],
                '"comm=%s", __get_str(comm)')]}


def write_events(t, machine, *records):
    (t / "in.dat").write_bytes(machine.version_6(
        [machine.make_page(list(enumerate(records)))]))


def test_graph_entries_with_a_return_address_are_drawn(t):
    new = Newer()
    write_events(t, new,
                 *(new.record(12, new.pack("3Q", 0xa0 + depth, depth, 1))
                   for depth in (0, 1)),
                 *(new.record(10, new.pack("4Q", 0xa0 + depth, depth, 0, 500))
                   for depth in (1, 0)))
    out = t.sh("ringtap-sanitized report in.dat").out
    assert re.findall(r"\|  (.*)", out) == ["a0() {", "  a1();", "}"]


def test_repair_learns_names_from_dynamic_strings(t):
    new = Newer()
    write_events(t, new, new.record(
        SWITCH, new.pack("Ii8s", 8 << 16 | 16, 99, b"dynamic"), pid=99))
    out = t.sh("""
        ringtap convert in.dat in.ctf; : >in.ctf/kernel/.ringtap/cmdlines
        ringtap-sanitized repair in.ctf; ringtap report in.ctf""").out
    assert " dynamic-99 " in out, out
