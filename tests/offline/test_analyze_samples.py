# SPDX-License-Identifier: GPL-2.0-only
"""Compares `ringtap analyze` with its peers, on traces from other machines."""

from answers import (Schedule, ask, assert_same, compare_blocked_times,
                     compare_waits, compare_with_cputop,
                     compare_with_schedstats, profile_of, sums_of_profile)
from readers import read

# The LTTng analyses are slow, so they get only the events that they need.
SAMPLES = {"lisa-arm32": "-e sched_switch -e 'sched_wak*' -e 'sched_migr*'",
           "lisa-arm64": "-e sched_switch", "trappy-arm64": "-e sched_switch",
           "gpuvis-x86_64": "-e sched_switch"}


def unpack(t, name):
    """Makes NAME.dat and NAME.ctf."""
    t.sh(f"xzcat {t.sample(name + '.dat.xz')} >{name}.dat\n"
         f"ringtap convert {SAMPLES[name]} {name}.dat {name}.ctf")


def test_waits(t):
    unpack(t, "lisa-arm32")
    schedule = Schedule(read(t / "lisa-arm32.dat"))
    compare_waits(t, "lisa-arm32.dat", schedule)
    compare_with_schedstats(t, "lisa-arm32.ctf", schedule)


def test_blocked_times(t):
    unpack(t, "lisa-arm32")
    compare_blocked_times(t, "lisa-arm32.dat")


def test_cpu_times(t):
    for name in SAMPLES:
        unpack(t, name)
        trace = read(t / f"{name}.ctf")
        compare_with_cputop(t, f"{name}.ctf", trace, Schedule(trace))


def test_functions(t):
    path = t.sample("uboot-funcgraph.dat")
    answer = ask(t, "functions", path)
    theirs = sums_of_profile(profile_of(path), r"func: (.*)\(\)")
    assert_same(answer.sums("name"), theirs)
    # Each function calls only the next one.
    for name, callee in ("outer", "inner"), ("inner", "leaf"):
        assert answer.row(name=name)["self_ns"] == (theirs[name].total
                                                    - theirs[callee].total)
