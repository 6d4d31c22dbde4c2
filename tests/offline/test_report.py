# SPDX-License-Identifier: GPL-2.0-only
"""Tests `ringtap report` on sample traces and on synthetic files."""

import re
import shlex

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

    # The second tick occurs in a hard interrupt, or during the exit from one.
    for flags in HARDIRQ | IRQS_OFF, IRQS_OFF:
        write_events(t, machine, *(
            record for first, second in ((1, 2), (2, 1)) for record in (
                flagged(machine.tick(first)),
                flagged(machine.tick(second), flags), flagged(stack))))
        out = t.sh("ringtap-sanitized report -F 'tick: n == 1' in.dat").out
        assert re.findall(r"\d: (\w+):", out) == [
            "tick", "kernel_stack", "tick"]


class Newer(Machine):
    """A Machine with event formats that only recent kernels have."""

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


USER_STACK, RESULT, MARKER = 13, 102, 5


class Filtered(Machine):
    def formats(self):
        systems = super().formats()
        systems["ftrace"] += [
            self.format("user_stack", USER_STACK, [("u32 n", 4)],
                        '"n=%u", REC->n'),
            self.format("print", MARKER, [("u32 n", 4), ("char buf[]", 0)],
                        '"n=%u", REC->n')]
        systems["demo"].append(self.format("result", RESULT, [
            ("u32 n", 4), ("int ret", 4), ("unsigned long ip", self.long),
            ("__data_loc char[] name", 4), ("char kind", 1)],
            '"n=%u", REC->n'))
        return systems

    def result(self, n, ret, name):
        return self.record(RESULT, self.pack(
            "IiLIc3x8s", n, ret, 0xc0000010 + (n & 1) * 0x100,
            len(name) + 1 << 16 | 24 + self.long, name[:1], name), pid=9)

    def write(self, t):
        """Writes in.dat, with six events whose field n counts from 0 to 5.

        Only events 0 and 2 belong to the task named "seven".
        """
        cpus = [[self.tick(0), self.tick(1, pid=9)],
                [self.tick(2), self.result(3, -2, b"a,b:c"),
                 self.result(4, 5, b"load"),
                 self.record(MARKER, self.pack("I5s", 5, b"B|12"), pid=9)]]
        (t / "in.dat").write_bytes(self.version_6([
            self.make_page(list(enumerate(records, 10 * cpu)))
            for cpu, records in enumerate(cpus)]))


def numbers(text):
    return "".join(re.findall(r" n=(\d)", text))


def filtered(t, *arguments):
    return t.sh(f"ringtap-sanitized report {shlex.join(arguments)} in.dat")


def test_filters_choose_what_trace_cmd_does(t):
    Filtered().write(t)
    for expected, *arguments in (
            ("02", "-F", '.*:COMM == "seven"'),
            ("1345", "-v", "-F", ".*: COMM =~ '^SEV'"),
            ("2345", "-F", ".*: CPU == 1"),
            ("2", "-F", "tick: n == 2UL"),
            ("02", "-F", "tick: n == 0", "-F", "tick: n == 2"),
            ("1345", "-v", "-F", "tick: n == 0", "-F", "tick: n == 2"),
            ("034", "-F", "demo", "-v", "-F", "demo / T.*k : n > 0"),
            ("135", "-F", "demo,print: n & 1"),
            ("14", "-F", "demo: ret == 5 || common_pid != 7 && n <= 4 "
             "&& (n < 2 || n >= 0x4)"),
            ("0124", "-F", "demo: !(ret != 5)"),
            ("4", "-F", "result: name == 'load'"),
            ("3", "-F", 'result: name !~ "o.d"')):
        assert numbers(filtered(t, *arguments).out) == expected, arguments
        theirs = "\n".join(report(t / "in.dat", *arguments))
        assert numbers(theirs) == expected, arguments


def test_filters_that_trace_cmd_gets_wrong(t):
    for machine in Filtered(), Filtered(">", 4):
        machine.write(t)
        for expected, text in (
                ("3", "result: ret < 0"), ("3", "result: ret == -2"),
                ("3", "result: ret > 0xfffffffffffff000"),
                ("4", "result: ret > n"), ("4", "result: kind == 'l'"),
                ("3", 'result: name == "a,b:c"'), ("4", '.*: name ~ "l*d"'),
                ("4", 'result: ip == "first"'), ("5", 'print: buf =~ "B|1"'),
                ("0125", "(tick|print)"), ("12", "tick: 2 / n"),
                ("1", "tick: n == 0 && CPU == 1 || !!n == 1"),
                ("2", "tick:" + "n > 9 || (" * 200 + "n == 2" + ")" * 200),
                ("2", "tick:" + "n == 9 || " * 9000 + "n == 2")):
            result = filtered(t, "-F", text)
            assert (numbers(result.out), result.err) == (expected, ""), text


def test_a_filter_keeps_both_stacks_of_an_event(t):
    machine = Filtered()
    write_events(t, machine, *(record for n in (1, 2, 3) for record in (
        machine.tick(n), machine.record(STACK, machine.pack("i8L", *[8] * 9)),
        machine.record(USER_STACK, machine.pack("I", n)))))
    for arguments, expected in (
            ((), "tick kernel_stack user_stack"),
            (("-v", "-F", "kernel_stack"), "tick user_stack")):
        out = filtered(t, "-F", "tick: n == 2", *arguments).out
        assert re.findall(r"\d: (\w+):", out) == expected.split()
        assert numbers(out) == "22"


def test_bad_filters_name_their_cause(t):
    Filtered().write(t)
    for text, status, cause in (
            ("", 2, "begins with its events"), ("n == 1", 2, "begins with"),
            ("tick[", 2, "'tick['"), ("a/b/c", 2, "SYSTEM/EVENT"),
            ("tick:", 2, "value is missing"), ("tick: n", 2, "operator"),
            ("tick: n ==", 2, "\n  tick: n ==\n            ^"),
            ("tick: n == 1 ||", 2, "missing"), ("tick: n = 1", 2, "operator"),
            ("tick: (n == 1", 2, ") is missing"),
            ("tick: n == 1)", 2, "closes nothing"),
            ("tick: n == 1, result", 2, "&& or ||"),
            ("tick: n == 1x", 2, "no number"), ("tick: n % 0", 2, "zero"),
            ("tick: n == " + "9" * 30, 2, "64 bits"),
            ('tick: COMM == "a', 2, "not closed"),
            ('tick: COMM > "a"', 2, "take a text"),
            ('tick: COMM =~ "["', 2, "regular expression"),
            ("tick:" + "(" * 100000, 2, "nests"),
            ("tick:" + "!" * 100000, 2, "nests"),
            ("x" * 100000, 2, "too long"), ("tick,tock", 1, "'tock'"),
            ("tick: COMM == seven", 1, "needs quotes")):
        t.refuses(f"ringtap-sanitized report -F {shlex.quote(text)} in.dat",
                  status, cause)


def test_options_without_effect_are_named(t):
    Filtered().write(t)
    (t / "text.dat").write_bytes(Machine().version_6([b""], latency=b"slow"))
    for arguments, words in (
            ("report -F 'tick: m == 1' in.dat", "has a field 'm'"),
            ("report -F 'tick: COMM == 1' in.dat", "another kind"),
            ("report -F 'tick: n < 1 || n > 1 && n > 0' in.dat", "(A || B)"),
            ("report -F tick -v in.dat", "no -F comes after it"),
            ("report --cpu 1,5 in.dat", "no CPU 5"),
            ("report -F tick text.dat", "-F has no effect"),
            ("info --json --top 1 in.dat", "--top has no effect"),
            ("convert --symbols in.dat a.dat", "--symbols has no effect"),
            ("convert --format ctf --file-version 6 in.dat b", "on CTF"),
            ("convert -e tick -v in.dat c", "no -e comes after it"),
            ("convert --cpu 1,5 in.dat d", "no CPU 5")):
        message = t.sh(f"ringtap-sanitized {arguments}").err
        assert message.count("warning") == 1 and words in message, message
