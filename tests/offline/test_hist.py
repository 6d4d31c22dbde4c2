# SPDX-License-Identifier: GPL-2.0-only
"""Tests `ringtap hist`, against trace-cmd 3.4 where that counts right."""

import random
import re

from scenario import RINGTAP, Scenario, address

# trace-cmd's hist may look for tracefs, so it gets none.
NO_TRACEFS = "bwrap --unshare-user --dev-bind / / --tmpfs /sys --tmpfs /run"


def peer_hist(t, arguments):
    peer = " ".join(map(str, t.in_root("sid")))
    return t.here(f"{NO_TRACEFS} {peer} trace-cmd hist {arguments}").out


def hist(t, arguments="-P in.dat"):
    return t.here(f"{RINGTAP} hist {arguments}").out


def chains(t):
    """Returns each entry's count and its words, for a tree with no branch."""
    return {" ".join(callers.split()): int(count) for count, callers in
            re.findall(r"(?s)#(\d+)\n +\|\n +--- (.*?)(?:\n\n|\Z)", hist(t))}


def call_function(s, time, cpu, task, name, parent):
    s.add(time, cpu, "ftrace:function", task, ip=address(name),
          parent_ip=address(parent) + 0x40)


def test_events_and_functions_as_in_trace_cmd(t):
    s, rng = Scenario(), random.Random(1)
    for time in range(0, 3000, 3):
        cpu = rng.randrange(2)
        task = 7 + cpu
        call_function(s, time, cpu, task, *rng.sample("abcd", 2))
        if rng.random() < .2:
            s.call(time + 1, rng.choice([time + 2, None]), cpu, task, 0)
    names = s.in_all_forms(t, foreign=True).names
    for option in "", "-P":
        theirs = peer_hist(t, f"{option} -i in.dat")
        assert theirs.count("--%") > 100
        for name in names:
            assert hist(t, f"{option} {name}") == theirs, name


def test_graph_as_in_trace_cmd(t):
    s, rng, times = Scenario(), random.Random(1), iter(range(10**6))

    def call(depth):
        name = rng.choice("abcd")
        s.enter(next(times), 0, 7, name, depth)
        for _ in range(rng.randrange(3) * (depth < 5)):
            call(depth + 1)
        s.leave(next(times), 0, 7, name, depth)

    for _ in range(100):
        call(0)
    # With no call open at the end, trace-cmd's total would be one too high.
    s.enter(next(times), 0, 7, "a", 0)
    s.save(t)
    assert hist(t, "in.dat") == peer_hist(t, "in.dat") != ""


def test_samples(t):
    t.here(f"xzcat {t.sample('lisa-arm32.dat.xz')} >trace.dat")
    assert t.here("ringtap hist").out == peer_hist(t, "") != ""
    t.here(f"cp {t.sample('uboot-funcgraph.dat')} in.dat")
    assert chains(t) == {"outer": 100, "inner outer": 100,
                         "leaf inner outer": 100}


def test_what_has_a_stack_is_counted_once(t):
    s = Scenario()
    s.add(0, 0, "demo:tick", 7)
    s.stack(1, 0, 7, "a", "b")
    s.call(2, None, 0, 7, 0)
    call_function(s, 3, 0, 7, "c", "d")
    s.stack(4, 0, 7, "c", "d")
    s.enter(5, 1, 8, "a", 0)
    s.stack(6, 1, 8, "tracer", "a")
    s.leave(7, 1, 8, "a", 0)
    s.stack(8, 1, 8, "d")
    s.graph(1, 8, ("b", 9, 10))
    s.stack(11, 1, 8, "schedule", "d")
    s.save(t)
    assert chains(t) == {"*tick* a b": 1, "*sys_enter*": 1, "*c* c d": 1,
                         "*a* tracer a": 1, "*b* d": 1, "*schedule* d": 1}


def test_calls_across_a_migration_a_gap_and_a_loss(t):
    s = Scenario()
    s.leave(0, 1, 7, "schedule", 3)
    s.enter(1, 1, 7, "a", 1)
    s.graph(0, 7, ("b", 2, 3), 3)
    s.graph(0, 7, ("c", 4, 5), 3)
    s.lose(0, 9)
    s.graph(0, 7, ("d", 6, 7), 2)
    s.save(t)
    assert chains(t) == {"schedule": 1, "b a": 1, "c a": 1, "a": 1, "d": 1}
    assert "9 events were lost" in t.here(f"{RINGTAP} hist in.dat").err


def test_endless_recursion_and_missing_symbols(t):
    s = Scenario()
    for time in range(3000):
        call_function(s, time, 0, 7, "a", "a")
    s.add(0, 1, "ftrace:function", 8, ip=0x10, parent_ip=0x20)
    s.save(t)
    text = hist(t)
    assert text.count("\n") < 300
    assert re.search(r"--- 0x10\n +0x20\n", text)


def test_no_events(t):
    Scenario().save(t)
    result = t.here(f"{RINGTAP} hist in.dat")
    assert not result.out and "no events" in result.err
