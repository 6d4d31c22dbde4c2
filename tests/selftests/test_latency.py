# SPDX-License-Identifier: GPL-2.0-only
"""Tests of the tracers that measure latency."""

import re

from kernels import only_with
from readers import output_of, read, report
from recordings import in_both_formats


def assert_worst_case(t, tracer):
    summary = t.record(f"-p {tracer} -o out.dat chrt -f 5 load sleeps 5",
                       "user space")
    text = output_of("trace-cmd", "report", "-i", t / "out.dat")[0]
    assert f"# {tracer} latency trace" in text, text[:2000]
    worst, shown, held = map(int, re.search(
        r"# latency: (\d+) us, #(\d+)/(\d+)", text).groups())
    assert worst and shown
    assert "warning" not in summary.result.err, summary.result.err
    assert f"{worst} us" in summary.result.err, summary.result.err
    assert b"latency  \0# tracer" in (t / "out.dat").read_bytes()
    assert text[text.index("# tracer"):].strip() in t.here(
        "ringtap report out.dat").out
    t.refuses(f"ringtap record -p {tracer} -o x.ctf true", 2, "trace.dat")
    return text


@only_with("SCHED_TRACER")
def test_wakeup(t):
    assert "==>" in assert_worst_case(t, "wakeup")
    t.refuses("ringtap record -p wakeup -C boot -o x.dat true", 1, "-B top")
    t.sh("""
        work='chrt -f 5 load sleeps 5'
        ringtap record -p wakeup -C boot -B top -o top.dat $work
        ringtap start -p wakeup; $work; ringtap extract -o flight.dat""")
    for name in "top.dat", "flight.dat":
        assert "# latency: " in t.here(f"ringtap report {name}").out


@only_with("IRQSOFF_TRACER")
def test_irqsoff(t):
    assert "=> started at:" in assert_worst_case(t, "irqsoff")


@only_with("TIMERLAT_TRACER")
def test_timerlat(t):
    for _, trace in in_both_formats(t, "-p timerlat sleep 0.5"):
        for cpu in 0, 1:
            # Context 0 is the timer's interrupt, and 1 the thread it wakes.
            woken = [e["seqnum"] for e in trace.named("timerlat")
                     if e.cpu == cpu and e["context"] == 1]
            assert len(woken) > 5 and woken == sorted(woken)
        assert all(0 < e["timer_latency"] < 60e9
                   for e in trace.named("timerlat"))
    assert "timer_latency" in "".join(report(t / "out.dat"))


@only_with("OSNOISE_TRACER")
def test_osnoise(t):
    t.sh("cd $T/osnoise; echo 20000 >runtime_us; echo 100000 >period_us")
    for _, trace in in_both_formats(
            t, "-p osnoise -e osnoise:irq_noise sleep 1"):
        samples = trace.named("osnoise")
        assert {e.cpu for e in samples} == {0, 1}
        assert all(e["noise"] <= e["runtime"] and e["runtime"] >= 20000
                   for e in samples)
        assert "local_timer" in {e["desc"] for e in trace.named("irq_noise")}
    t.sh("cd $T/osnoise; echo 1000000 >period_us; echo 1000000 >runtime_us")
    assert len(report(t / "out.dat")) == len(read(t / "out.dat"))
