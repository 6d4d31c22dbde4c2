# SPDX-License-Identifier: GPL-2.0-only
"""Compares `ringtap analyze` with trace-cmd and the LTTng analyses."""

import re

from answers import (SLOW_DISK, Schedule, Sum, ask, assert_same,
                     compare_blocked_times, compare_waits, compare_with_cputop,
                     compare_with_schedstats, lttng_sum, lttng_tables,
                     profile_of, rows_of, sums_of_profile)
from kernels import since
from readers import read
from recordings import RESET

EVENTS = ("-e sched_switch -e sched_wakeup -e sched_wakeup_new "
          "-e sched_migrate_task -e irq_handler_entry -e irq_handler_exit "
          "-e softirq_entry -e softirq_exit")
WORK = """
load failures 10; load pingpong 100; load sleeps 3; load threads 5
plant moves 3; job long_softirq 5
"""


def elapsed_times(answer, kind, key):
    """The peers include nested interrupts, as only these keys do."""
    return {row[key]: Sum(row["count"], row["elapsed_ns"],
                          row["max_elapsed_ns"])
            for row in answer.having(kind=kind)}


def compare_interrupts(t, name):
    answer, profile = ask(t, "irq", name), profile_of(t / name)
    assert_same(elapsed_times(answer, "softirq", "name"),
                sums_of_profile(profile, r"softirq_entry:(\w+)"))
    lines = sums_of_profile(profile, r"irq_handler_entry:(\w+)")
    assert_same(elapsed_times(answer, "irq", "irq"),
                {int(line, 0): times for line, times in lines.items()})


def compare_calls(t, name):
    answer = ask(t, "syscalls", name)
    theirs = sums_of_profile(profile_of(t / name), r"sys_enter:(\d+)")
    # --profile pairs by number, and the exit of rt_sigreturn has none.
    assert_same(answer.sums("number"),
                {int(number): times for number, times in theirs.items()},
                {row["number"] for row in answer.having(name="rt_sigreturn")})


def compare_with_trace_cmd(t, name):
    trace = read(t / name)
    assert not trace.lost and not trace.gaps
    compare_waits(t, name, Schedule(trace))
    compare_blocked_times(t, name)
    compare_interrupts(t, name)
    compare_calls(t, name)


def test_trace_cmd_on_our_recording(t):
    (t / "work").write_text(WORK)
    t.record(f"{EVENTS} -e raw_syscalls -b 8M -o out.dat bash work")
    compare_with_trace_cmd(t, "out.dat")


def test_trace_cmd_on_its_own_recording(t):
    (t / "work").write_text(WORK)
    t.sh(f"""
        size=$(<$T/buffer_size_kb)
        peer_trace /run/out.dat -C mono -b 8000 {EVENTS} -e raw_syscalls \\
            bash work
        mv /run/out.dat .; echo $size >$T/buffer_size_kb; {RESET}""")
    compare_with_trace_cmd(t, "out.dat")


def compare_with_irqstats(t):
    answer = ask(t, "irq", "out")
    tables = lttng_tables(t, "irqstats", "out")[0]
    assert_same(elapsed_times(answer, "irq", "irq"), {
        row[0]["nr"]: lttng_sum(row[1:])
        for row in rows_of(tables, "hard-stats")})
    assert_same(elapsed_times(answer, "softirq", "name"), {
        row[0]["name"].removesuffix("_SOFTIRQ"): lttng_sum(row[1:])
        for row in rows_of(tables, "soft-stats")})


def compare_with_iolatencystats(t):
    tables = lttng_tables(t, "iolatencystats", "out")[0]
    assert_same(ask(t, "io", "out").sums("name"), {
        row[0]["name"]: lttng_sum(row[1:])
        for row in rows_of(tables, "disk-latency-stats")})


def compare_with_syscallstats(t, trace):
    # LTTng ignores a CPU's calls until its first switch, so take new tasks.
    tids = [str(e["pid"]) for e in trace.named("sched_wakeup_new")]
    tables = lttng_tables(t, "syscallstats", "out", "--tid", ",".join(tids))[0]
    theirs = {}
    for row in rows_of(tables, "per-tid"):
        # LTTng has the name of the kernel's function, such as newuname.
        name = re.sub(r"^new(?=(uname|[fl]?stat)$)", "", row[0]["name"])
        theirs[name] = theirs.get(name, Sum()) + lttng_sum(row[1:])
    options = " ".join(f"--task {tid}" for tid in tids)
    assert_same(ask(t, "syscalls", f"{options} out").sums("name"), theirs)


@since(6, 12)
def test_lttng_analyses(t):
    t.need_guest()
    (t / "work").write_text(WORK + "dd if=/dev/nullb0 of=/dev/null "
                            "iflag=direct bs=4k count=5")
    t.sh(SLOW_DISK + f"ringtap record {EVENTS} -e syscalls -e block_rq_issue "
         "-e block_rq_complete -b 8M -o out bash work")
    trace = read(t / "out")
    assert not trace.lost and not trace.gaps
    schedule = Schedule(trace)
    compare_with_schedstats(t, "out", schedule)
    compare_with_cputop(t, "out", trace, schedule)
    compare_with_irqstats(t)
    compare_with_iolatencystats(t)
    compare_with_syscallstats(t, trace)
