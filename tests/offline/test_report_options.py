# SPDX-License-Identifier: GPL-2.0-only
"""Tests the options that `ringtap report` shares with trace-cmd."""

import json
import re
import shlex

from datfile import (CPUSTAT, DATE, OFFSET, TSC2NSEC, UNAME, VERSION,
                     Machine)
from harness import TOP
from scenario import HARDIRQ, SOFTIRQ, START, Kernel, Scenario, address

RINGTAP = "ringtap-sanitized report"
TRACE_CMD = (f"env LD_PRELOAD={TOP}/build/tools/zeroed-malloc "
             "trace-cmd report")

# trace-cmd takes the id after that of user_stack for its own blktrace.
NO_STACK = ["user_stack"]

ABOUT_EVENTS = """
-w
-w -t -l
-w -F 'sched_switch, sched_wakeup.*: pid < 9 || next_pid < 9'
-v -F sched_switch
-N
-L
-R
-r sched_switch -r DEMO
-n 'sched_.*' -n funcgraph_entry
-O fgraph:tailprint -O depth
-O depth=0
-I
-S -w
--pid 7,9
--pid 0 -F tick
--cpu '0: 1'
--ts-diff
--ts-diff -t -F tick
--align-ts -t --cpu 1
--nodate
--raw-ts --ts-diff
--ts2secs 3400000000 -t --ts-diff
--kallsyms more
-q
--verbose=warning
-V3
-T -F 'sched_switch,tick: next_pid == 7 || !(n > 2) && COMM != "x"'
-T -v -F 'irq: ret & 1'
""".split("\n")
ABOUT_TABLES = """-E
--events
--event sys:read
--event IRQ
--check-events
-f
-f --kallsyms more
-P
-e
-p
--uname
--cpus
--first-event
--first-event --last-event -t --nodate
--last-event --raw-ts""".split("\n")
ABOUT_FILES = ["--stat", "--version", "--boundary", "--boundary -l -F tick"]


def busy_system():
    s = Scenario(cpus=3)
    for turn in range(30):
        time = turn * 1_000_000
        task = 7 + turn % 3
        s.wake(time + 100, 1, task, flags=HARDIRQ)
        if turn % 4:
            s.wake(time + 700, 1, task, event="wakeup_new", flags=SOFTIRQ,
                   success=turn % 2)
        s.add(time + 1500 + turn % 7 * 3333, 0, "sched:sched_switch", 0,
              prev_comm="swapper", prev_pid=0, prev_state="R",
              next_comm=s.name(task), next_pid=task,
              next_prio=(120, 99, -1)[task - 7])
        s.graph(0, task, ("a", time + 30000, time + 50000,
                          ("b", time + 31000, time + 42000)))
        s.irq(time + 60000, time + 61000, 1)
        s.add(time + 70000, 0, "demo:tick", task, n=turn)
    return s


def outputs(t, program, trace, lines):
    """Runs `program` with each line of options, and returns the outputs."""
    out = t.sh("\n".join(f"{program} -i {trace} {line}; echo ===="
                         for line in lines)).out
    return dict(zip(lines, out.replace(trace, "TRACE").split("====\n")))


def assert_as_trace_cmd(t, lines, theirs, *ours):
    sid = shlex.join(map(str, t.in_root("sid")))
    expected = outputs(t, f"{sid} {TRACE_CMD}", theirs, lines)
    for trace in theirs, *ours:
        found = outputs(t, f"{RINGTAP} --layout 3.4", trace, lines)
        for line in lines:
            pairs = zip(found[line].split("\n"), expected[line].split("\n"))
            assert found[line] == expected[line], (trace, line, [
                pair for pair in pairs if pair[0] != pair[1]][:1])
    return expected


def write_busy_system(t, name, kernel):
    (t / "more").write_text(f"{address('b') - 1:x} t early\t[module]\n")
    (t / name).write_bytes(kernel.version_6(busy_system().pages(kernel), [
        (UNAME, "Linux host 6.1 x86_64"), (DATE, "0x60a24181e4000"),
        (CPUSTAT, "CPU: 0\nentries: 0\n")]))


def test_options_print_as_in_trace_cmd(t):
    write_busy_system(t, "in.dat", Kernel(version="3.10", without=NO_STACK))
    t.sh("ringtap convert -q in.dat in.ctf")
    found = assert_as_trace_cmd(t, ABOUT_EVENTS + ABOUT_TABLES, "in.dat",
                                "in.ctf")
    assert found["-w"].count(" Latency: ") == 30 + 4
    assert "RT task timings" in found["-w"]
    assert len(set(found.values())) > 35


def test_files_are_described_as_in_trace_cmd(t):
    write_busy_system(t, "be32.dat", Kernel(">", 4, without=NO_STACK))
    assert_as_trace_cmd(t, ABOUT_FILES + ["-e", "-w", "--last-event"],
                        "be32.dat")
    write_busy_system(t, "in.dat", Kernel(without=NO_STACK))
    for compression in "none", "zstd":
        t.sh(f"ringtap convert -q --compression {compression} in.dat 7.dat")
        found = assert_as_trace_cmd(t, ABOUT_FILES, "7.dat")
        assert found["--stat"].count(" bytes in size") >= 2


def test_samples_print_as_in_trace_cmd(t):
    t.sh(f"xzcat {t.sample('trappy-arm32.dat.xz')} >arm.dat")
    assert_as_trace_cmd(t, ["--ts-diff -N", "--stat", "-E", "-P", "--events",
                            "--comm sshd,sh -N"], "arm.dat")
    assert_as_trace_cmd(t, ["--stat", "--uname", "-O tailprint"],
                        str(t.sample("uboot-funcgraph.dat")))


class Detailed(Machine):
    """A Machine whose graphs have arguments and return values."""

    def formats(self):
        call = [("unsigned long func", 8), ("unsigned long depth", 8)]
        return {"ftrace": [
            self.format("function", 1, [
                ("unsigned long ip", 8), ("unsigned long parent_ip", 8)],
                '"%ps", REC->ip'),
            self.format("funcgraph_entry", 11,
                        call + [("unsigned long args[]", 0)], '"-->"'),
            self.format("fgraph_retaddr_entry", 12,
                        call + [("unsigned long retaddr", 8)], '"-->"'),
            self.format("funcgraph_exit", 10, call + [
                ("unsigned long retval", 8), ("u64 calltime", 8),
                ("u64 rettime", 8)], '"<--"')]}


def test_plugin_options_print_as_in_trace_cmd(t):
    m, first, second = Detailed(), 0xc0000000, 0xc0000100
    m.kallsyms += "c0000200 T _etext\n"
    records = [(12, first, 0, second), (11, second, 1, 0xab, 0),
               (10, second, 1, 2**64 - 2, 0, 500), (12, second, 1, first),
               (10, second, 1, 255, 0, 500), (10, first, 0, 7, 0, 9000),
               (1, first + 8, second + 4), (1, second, first)]
    (t / "in.dat").write_bytes(m.version_6([m.make_page([
        (time, m.record(id, m.pack(f"{len(values)}Q", *values)))
        for time, (id, *values) in enumerate(records)])]))
    found = assert_as_trace_cmd(t, [
        "", "-O retval-dec -O depth", "-O fgraph:retval-hex -O tailprint",
        "-O retval-skip", "-O parent -O ftrace:offset=1", "-O indent",
        "-O parent -O parent"], "in.dat")
    assert "second(ab, 0); (ret=-2)" in found[""]
    out = t.sh(f"{RINGTAP} in.dat").out
    assert "second();\n" in out and "ret=" not in out and "<-f" not in out
    # Each input has a handle of its own, and a filter has one more.
    for more in "", "-F function", "in.dat", "in.dat -F function":
        assert "first <-- second" in t.sh(
            f"{RINGTAP} -O parent in.dat {more}").out


def ticks(t, name, times, *options, **more):
    m = Machine()
    (t / name).write_bytes(m.version_6([m.ticks(times)], options, **more))


def times(t, arguments):
    """Returns the first letter of each line's input, and its time."""
    out = t.sh(f"{RINGTAP} -t {arguments}").out
    return " ".join(name + str(int(time.replace(".", ""))) for name, time in
                    re.findall(r"(?m)^ *(?:(\w)[\w.]*:)?.*\] *([\d.]+):", out))


def test_time_options_follow_their_input(t):
    ticks(t, "a.dat", [1000, 3000], (UNAME, "Linux a 6.1 x86_64"))
    ticks(t, "b.dat", [2000, 4000], (UNAME, "Linux b 6.1 x86_64"))
    t.sh("for n in a b; do ringtap convert -q $n.dat $n.ctf; done")
    t.refuses(f"{RINGTAP} a.dat b.dat", 1, "cannot be compared")
    for a, b in ("a.dat", "b.dat"), ("a.ctf", "b.ctf"):
        for arguments, expected in (
                (f"-i {a} --ts-offset -1000", "0 2000"),
                (f"--ts-offset +5 {a} --from 0.000001006", "3005"),
                (f"-i {a} --ts-offset 1500 -i {b}", "b2000 a2500 b4000 a4500"),
                (f"-i {a} -i {b} --ts-offset -1999", "b1 a1000 b2001 a3000"),
                (f"-i {a} --ts2ns 200000000 -i {b} --align-ts",
                 "b0 b2000 a3000 a13000"),
                (f"--ts2secs 500000000 -i {a} -i {b} --ts2secs 4000000000 "
                 "--ts-offset 7", "b507 b1007 a2000 a6000"),
                (f"--raw-ts {a} {b}", "a1000 b2000 a3000 b4000"),
                (f"--align-ts --to 0.000001 {b}", "0")):
            assert times(t, arguments) == expected, arguments
        t.refuses(f"{RINGTAP} -i {a} -i {b} --ts-offset -2001", 1, "negative",
                  f"{b} begins at 2000")
    line = t.sh(f"{RINGTAP} --json -i a.dat --ts-offset 1").out.split()[0]
    assert json.loads(line)["time_ns"] == 1001


def test_corrections_of_a_file_are_replaced_as_in_trace_cmd(t):
    for number, options in enumerate(Machine().time_options()):
        ticks(t, f"{number}.dat", [2000, 5000, 10**6], *options)
        assert times(t, f"--raw-ts {number}.dat") == "2000 5000 1000000"
    ticks(t, "in.dat", [2000, 5000], (DATE, "5"), (OFFSET, "30"),
          (TSC2NSEC, Machine().pack("IIQ", 3, 1, 0)))
    assert_as_trace_cmd(t, ["-t", "-t --nodate", "-t --ts2secs 2000000000"],
                        "in.dat")
    ticks(t, "tsc.dat", [3400, 3400 * 10**6], clock="x86-tsc")
    assert " 1.000000: tick" in t.sh(
        f"{RINGTAP} --ts2ns 3400000000 tsc.dat").out


def test_several_instances_and_inputs(t):
    kernel, top, other = Kernel(), Scenario(), Scenario()
    other.wake(1000, 1, 7)
    top.switch(3500, 0, 7)
    other.add(4000, 1, "demo:tick", 8)
    (t / "in.dat").write_bytes(top.dat(
        instances={"other": other.pages(kernel)}))
    t.sh("ringtap convert -q in.dat in.ctf; cp in.dat copy.dat")
    found = assert_as_trace_cmd(t, [
        "-w", "--ts-diff -t", "--first-event", "--boundary", "-r tick"],
        "in.dat", "in.ctf")
    assert "Latency: 2.500 usecs\n" in found["-w"]
    for trace in "in.dat", "in.ctf":
        assert times(t, f"--align-ts {trace}") == "o0 2500 o3000"
        assert times(t, f"--cpu 1 --pid 7 {trace}") == f"o{START + 1000}"
    assert t.sh(f"{RINGTAP} -w in.dat copy.dat").out.count(
        "] Latency: 2.500 usecs\n") == 2
    assert_as_trace_cmd(t, ["-i copy.dat --uname", "-i copy.dat --cpus"],
                        "in.dat")


def test_boundaries_survive_a_merge_and_a_slice(t):
    ticks(t, "a.dat", range(1000, 1120))
    for arguments, expected in (("a.dat", ["0", "50", "100"]),
                                ("--from +40ns a.dat", ["40", "50", "100"]),
                                ("a.dat a.dat", sorted(["0", "50", "100"] * 2,
                                                       key=int))):
        out = t.sh(f"{RINGTAP} --boundary {arguments}").out
        assert re.findall(r"START\]\n.*n=(\d+)", out) == expected, arguments


def test_sizes_of_ctf_are_those_of_its_files(t):
    ticks(t, "in.dat", range(1000, 9000))
    out = t.sh(f"ringtap convert -q in.dat in.ctf; {RINGTAP} --stat in.ctf")
    size = sum(path.stat().st_size for path in (t / "in.ctf/kernel").iterdir()
               if path.name.endswith("_0"))
    assert size and re.findall(r"(\d+) bytes in size", out.out) == [str(size)]


def test_a_step_back_in_time_is_found(t):
    m = Machine()
    (t / "in.dat").write_bytes(m.version_6([m.ticks([10, 500])
                                            + m.ticks([470, 600])]))
    assert "went backwards" not in t.sh(f"{RINGTAP} in.dat").err
    err = t.sh(f"{RINGTAP} --ts-check in.dat").err
    assert re.findall("went backwards.*", err) == [
        "went backwards in time, by 30: from 500 to 470"]
    assert t.sh(f"{RINGTAP} -q --ts-check in.dat").err == ""


def test_a_bad_format_fails_the_check(t):
    for damage in ("ID: 100", "ID: x"), ("u32 n;", "u32 n[;"):
        class Damaged(Machine):
            def format(self, *arguments):
                return super().format(*arguments).replace(*damage)

        (t / "in.dat").write_bytes(Damaged().version_6([b""]))
        assert "parse" in t.sh(f"{RINGTAP} --check-events in.dat", 1).err


def test_tables_are_escaped_on_a_terminal(t):
    m = Machine()
    m.kallsyms, m.printk = "c0 T a\x1b[2J\n", '0xc0 : "b\x1b[2J"\n'
    (t / "in.dat").write_bytes(m.version_6([b""], [(VERSION, "c\x1b[2J")]))
    for option in "-f", "-P", "--version":
        command = f"{RINGTAP} {option} in.dat"
        assert "\x1b[2J" in t.sh(command).out
        out = t.sh(f"script -qec '{command}' /dev/null").out
        assert "[2J" in out and "\x1b" not in out, out


def test_released_abbreviations_and_layout_stay(t):
    ticks(t, "in.dat", [1000, 2000, 3000])
    assert times(t, "--c 0 --cp 0 --f +1ns --t +1us --s --i in.dat") == "2000"
    for prefix, has_flags in ("", False), ("RINGTAP_LAYOUT=3.4", True):
        out = t.sh(f"{prefix} {RINGTAP} -w --ts-diff in.dat").out
        assert ("] d..2. " in out) == has_flags, out
    assert "d..2." not in t.sh(
        f"RINGTAP_LAYOUT=3.4 {RINGTAP} --layout 3.1 in.dat").out


def test_bad_and_idle_options_are_named(t):
    ticks(t, "in.dat", [1000])
    (t / "words").write_text("some words\n")
    for options, status, *words in (
            ("--debug", 2, "--boundary"), ("--pid 1,x", 2, "--pid", "'x'"),
            ("--comm ,", 2, "--comm"), ("-r '('", 2, "-r", "'('"),
            ("--event 'a:('", 2, "--event"), ("--ts2secs 0", 2, "--ts2secs"),
            ("--ts-offset 1s", 2, "nanoseconds"), ("--layout 2", 2, "3.4"),
            ("--event a --event b", 2, "twice"),
            ("-V7", 2, "0 to 6"), ("--json --stat", 2, "info --json"),
            ("--kallsyms none", 1, "none", "No such file"),
            ("--kallsyms words", 1, "words", "/proc/kallsyms")):
        t.refuses(f"{RINGTAP} {options} in.dat", status, *words)
    for options, word in (
            ("-w", "sched_wakeup"), ("-T", "without -F"), ("-n tic", "'tic'"),
            ("-O nothing=1", "nothing"), ("-O ftrace:depth", "ftrace:depth"),
            ("-N -O parent", "parent"), ("--comm even", "'even'"),
            ("--stat -w", "-w has no"), ("--stat -e", "--stat has no"),
            ("--raw-ts --ts2secs 5", "--raw-ts"), ("--json -w", "-w has no"),
            ("-O depth=yes", "0 or 1"), ("-p in.dat", "one trace at a time")):
        err = t.sh(f"{RINGTAP} {options} in.dat").err
        assert err.count("warning") == 1 and word in err, (options, err)


def test_a_full_disk_is_an_error(t):
    busy_system().save(t)
    for option in "--events", "-E", "-f", "--stat", "-w":
        t.refuses(f"{RINGTAP} {option} in.dat >/dev/full", 1, "No space")
