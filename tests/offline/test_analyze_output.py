# SPDX-License-Identifier: GPL-2.0-only
"""Tests how `ringtap analyze` prints its answers, and its usage errors."""

import math
import random
from collections import Counter

from scenario import QUESTIONS, RINGTAP, Scenario, encode, everything


def test_the_table(t):
    s = Scenario(names={7: "app", 8: "hog"})
    s.switch(0, 0, 8)
    s.wake(1000, 0, 7)
    s.irq(2000, 502000, 0)
    s.switch(2001000, 0, 7, "+")
    assert s.in_all_forms(t).text("latency") == """\
From wake-up to running, in 2.00 ms:

    Worst      p99   Median  Count  Task   Worst: mostly
  2.00 ms  2.00 ms  2.00 ms      1  app-7  hog 75%

app-7 waited 2.00 ms for CPU 0. In the way:

  1.50 ms   75%  task     hog-8
   500 us   25%  irq      eth0 (IRQ 9)

To see that moment:
  ringtap report -t --cpu 0 --from 1.000001000 --to 1.002001000 in.dat

Left out: 1 cut by the start or end.
"""


def test_answers_fit_a_terminal(t):
    trace = everything("kworker/u128:10", "nvme0q12", "tracer", 1234567,
                       10**4).save(t)
    for question in QUESTIONS:
        lines = trace.text(f"{question} --histogram").splitlines()
        assert any(line.endswith("#" * 40) for line in lines), lines
        assert all(len(line) <= 80 or line.startswith("  ringtap ")
                   for line in lines), lines


def test_names_stay_text(t):
    name = "\x1b[2J\udcff;\" \n\\\x9b"
    trace = everything(name, name, "\x1b[2J").in_all_forms(t)
    for arguments in ("latency --histogram", "offcpu", "irq", "functions",
                      "cpu", "offcpu --folded", "functions --folded"):
        text = trace.text(arguments)
        assert "[2J" in text
        assert (text + trace.messages).replace("\n", "").isprintable(), text
    stack, = trace.text("offcpu --folded --task 7").splitlines()
    assert stack.count(";") == 8 and stack.endswith(" 120")
    shown = encode(name).decode("latin-1")
    assert trace.ask("latency").rows("comm") == [(shown,)]
    assert trace.ask("irq").rows("name") == [(shown,)]


def test_names_in_utf_8(t):
    s = Scenario(names={7: "Wächter", 8: "Waechte", 9: "a\u202eb"})
    s.wait(0, 30, 0, 7)
    s.wait(100, 120, 0, 8)
    trace = s.save(t)
    first, second = trace.text("latency").splitlines()[3:5]
    assert first.index("idle") == second.index("idle"), (first, second)
    s.wait(200, 300, 0, 9)
    assert "a\\xe2\\x80\\xaeb-9" in s.save(t).text("latency")


def test_percentiles_and_histograms(t):
    chance = random.Random(1)
    s, time, lengths = Scenario(), 0, {}
    for device, count in enumerate([1, 2, 3, 100, 101, 1500]):
        lengths[f"0,{device}"] = sorted(
            int(2**chance.uniform(-1, 34)) for _ in range(count))
        for length in chance.sample(lengths[f"0,{device}"], count):
            s.block(time, 0, "issue", 8, device=device)
            time += length
            s.block(time, 0, "complete", 8, device=device)
    rows = s.save(t).ask("io --histogram")["devices"]
    assert len(rows) == len(lengths)
    for row in rows:
        exact = lengths[row["name"]]
        assert (row["total_ns"], row["max_ns"]) == (sum(exact), exact[-1])
        for percent in 50, 99:
            true = exact[math.ceil(len(exact) * percent / 100) - 1]
            assert abs(row[f"p{percent}_ns"] - true) <= true * .008, row
        assert {(bar["from_ns"], bar["below_ns"]): bar["count"]
                for bar in row["histogram"] if bar["count"]} == Counter(
            (2**ns.bit_length() // 2, 2**ns.bit_length()) for ns in exact)


def test_top_keeps_the_worst_of_many_tasks(t):
    lengths = random.Random(2).sample(range(1, 2501), 2500)
    s, time = Scenario(), 0
    for number, length in enumerate(lengths):
        s.names[7] = f"n{length}"
        s.wake(time, 0, 7)
        s.switch(time + length, 0, 7)
        time += 2 * length
        s.switch(time, 0, 0, "X")
    trace = s.save(t)
    for question in "latency", "cpu":
        assert trace.ask(f"{question} --top 3").rows("comm total_ns") == [
            ("n2500", 2500), ("n2499", 2499), ("n2498", 2498)]
    assert "and 2490 more" in trace.text("cpu")
    assert len(trace.ask("cpu")["tasks"]) == 2500


def test_usage_errors(t):
    """Each command names a trace, so that none of them can start to record."""
    everything("a", "b", "c").save(t)
    for arguments, *words in (
            ("", "no question 'in.dat'", "latency, ", " or cpu"),
            ("cpu --task ''", "--task is empty"),
            ("cpu --cpu x", "--cpu"),
            ("cpu --from x", "--from"),
            ("cpu --to 1x", "--to"),
            ("cpu --top 0", "--top"),
            ("cpu --nonsense", "--nonsense"),
            ("cpu --folded", "--folded is not an option of `analyze cpu`"),
            ("cpu -g a", "`analyze functions` has it"),
            ("io --arch x86_64", "`analyze syscalls` has it"),
            ("syscalls --arch vax", "'vax'"),
            ("irq --task 1", "not about tasks"),
            ("functions -l ''", "-l is empty"),
            ("offcpu --json --folded", "give one"),
            ("offcpu --folded --histogram", "no place for --histogram"),
            ("cpu -o -", "cannot send it to -"),
            ("cpu -", "cannot read standard input"),
            ("cpu /bin/true", "put -- before it"),
            *((arguments, "is for a new recording") for arguments in (
                "cpu -o out", "cpu --duration 1", "cpu -F", "cpu -b 1M",
                "cpu --no-module", "offcpu --user-stacks",
                "functions --max-graph-depth 1"))):
        t.refuses(f"{RINGTAP} analyze {arguments} in.dat", 2, *words)
    t.refuses(f"{RINGTAP} analyze cpu in.dat -- true", 2, "a command is for")
    t.refuses(f"{RINGTAP} analyze -i in.dat", 2, "needs a question")
    t.refuses(f"{RINGTAP} analyze cpu missing.dat", 1, "missing.dat")
