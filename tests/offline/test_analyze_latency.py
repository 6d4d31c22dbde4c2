# SPDX-License-Identifier: GPL-2.0-only
"""Tests `ringtap analyze latency` on made-up traces."""

import shlex

from scenario import RINGTAP, START, Scenario

WAITS = "tid count total_ns max_ns"


def test_the_causes_of_a_wait(t):
    s = Scenario(names={7: "app", 8: "hog", 9: "hog", 10: "other"})
    s.switch(0, 0, 8)
    s.wake(100, 1, 7, target=0)
    s.softirq(110, None, 0)
    s.irq(130, 137, 0)
    s.softirq(None, 160, 0)
    s.add(170, 0, "irq_vectors:local_timer_entry", vector=236)
    s.add(175, 0, "irq_vectors:local_timer_exit", vector=236)
    s.switch(200, 0, 9, "+")
    s.switch(300, 0, 10)
    s.switch(320, 0, 0)
    s.switch(323, 0, 7)
    trace = s.in_all_forms(t, foreign=True)
    answer = trace.ask("latency --task app")
    assert answer.rows(f"comm {WAITS}") == [("app", 7, 1, 223, 223)]
    worst = answer["tasks"][0]["worst"]
    assert (worst["begin_ns"], worst["cpu"]) == (START + 100, 0)
    assert worst["causes"] == [
        {"kind": "task", "name": "hog", "ns": 145},
        {"kind": "softirq", "name": "NET_RX", "ns": 43},
        {"kind": "task", "name": "other", "ns": 20, "tid": 10},
        {"kind": "irq", "name": "eth0", "ns": 7, "irq": 9},
        {"kind": "irq", "name": "local_timer", "ns": 5},
        {"kind": "idle", "name": "idle", "ns": 3}]
    assert answer.left_out == {} and answer["notes"] == []
    assert "hog (several threads)" in trace.text("latency")


def test_the_report_line_shows_the_wait(t):
    s = Scenario(3)
    s.tick(99)
    s.wake(100, 1, 7, target=0)
    s.tick(120, 2)
    s.switch(150, 0, 7)
    s.tick(151)
    for name in "it's a \"trace\"; $x.dat", "./-x.dat":
        s.save(t, name)
        out = t.here(f"{RINGTAP} analyze latency {shlex.quote(name)}").out
        line = out.split("To see that moment:\n")[1].splitlines()[0]
        events = t.here(line.replace("ringtap", RINGTAP, 1)).out
        assert [line.split(": ")[1].strip() for line in events.splitlines()
                if ": " in line] == ["sched_wakeup", "sched_switch"], events


def test_a_preempted_softirq_as_a_cause(t):
    s = Scenario()
    s.switch(0, 0, 8)
    s.softirq(10, None, 0)
    s.wake(20, 1, 7, target=0)
    s.switch(30, 0, 9, "+")
    s.switch(130, 0, 8)
    s.softirq(None, 135, 0)
    s.switch(136, 0, 7)
    assert s.in_all_forms(t).ask("latency").causes() == [
        ("task", "t9", 100), ("softirq", "NET_RX", 15), ("task", "t8", 1)]


def test_a_handler_without_an_exit_is_no_cause(t):
    s = Scenario()
    s.switch(0, 0, 8)
    s.wake(10, 0, 7)
    s.irq(20, None, 0)
    s.switch(500, 0, 7)
    answer = s.save(t).ask("latency")
    assert answer.causes() == [("unknown", "not in the trace", 480),
                               ("task", "t8", 10)]
    assert "no exits from some interrupts" in answer["notes"][-1]


def test_a_missing_switch_is_no_cause(t):
    s = Scenario()
    s.switch(0, 0, 8)
    s.wake(10, 0, 7)
    s.switch(50, 0, 7, prev=9)
    assert s.save(t).ask("latency").causes() == [
        ("unknown", "not in the trace", 40)]


def test_migration_during_a_wait(t):
    s = Scenario()
    s.switch(0, 0, 8)
    s.switch(1, 1, 9)
    s.wake(10, 0, 7)
    s.migrate(110, 1, 7, 0, 1)
    s.switch(140, 1, 7)
    answer = s.in_all_forms(t, foreign=True).ask("latency")
    assert answer.causes() == [("task", "t8", 100), ("task", "t9", 30)]
    assert "--cpu 1,0 " in answer["tasks"][0]["worst"]["report"]
    answer = s.in_all_forms(t, without=["sched_migrate_task"]).ask("latency")
    assert answer.causes() == [("unknown", "unrecorded migration", 130)]


def test_a_wait_with_thousands_of_switches(t):
    s = Scenario()
    s.switch(0, 0, 8)
    s.wake(0, 0, 7)
    for time in range(0, 25000, 10):
        s.switch(time + 3, 0, 9, "+")
        if time == 10230:
            s.wake(time + 3, 0, 6)
        s.switch(time + 10, 0, 8, "+")
    s.switch(25000, 0, 7)
    s.switch(25001, 0, 6)
    trace = s.save(t)
    assert trace.ask("latency").causes() == [("task", "t9", 17500),
                                             ("task", "t8", 7500)]
    assert trace.ask("latency --task 6").causes() == [
        ("task", "t9", 1477 * 7), ("task", "t8", 1476 * 3), ("task", "t7", 1)]


def test_a_task_that_is_woken_on_its_cpu_does_not_wait(t):
    s = Scenario()
    s.running[0] = 7
    s.wake(5, 1, 7, target=0)
    s.switch(10, 0, 0, "+")
    s.switch(20, 0, 7)
    s.wake(30, 1, 7, target=0)
    s.switch(40, 0, 0, "+")
    s.switch(900, 0, 7)
    s.switch(910, 0, 0)
    s.wait(920, 925, 0, 7)
    answer = s.in_all_forms(t).ask("latency")
    assert answer.rows(WAITS) == [(7, 1, 5, 5)] and answer.left_out == {}


def test_sched_waking_counts_only_without_sched_wakeup(t):
    s = Scenario()
    for time in 100, 200:
        s.wake(time - 7, 0, 7, event="waking")
        s.wait(time, time + 10, 0, 7)
    answer = s.in_all_forms(t).ask("latency")
    assert answer.rows(WAITS) == [(7, 2, 20, 10)] and answer.left_out == {}
    assert "sched_waking" not in str(answer["notes"])
    answer = s.in_all_forms(t, without=["sched_wakeup"]).ask("latency")
    assert answer.rows(WAITS) == [(7, 2, 34, 17)]
    assert "from sched_waking" in answer["notes"][0]


def test_old_kernels(t):
    for version in "3.4", "3.10":
        s = Scenario()
        s.wake(0, 0, 7)
        s.wake(5, 0, 7, success=0)
        s.switch(10, 0, 7)
        s.switch(20, 0, 0, "+")
        s.switch(30, 0, 7)
        s.switch(40, 0, 0, "x")
        s.wait(50, 53, 0, 7)
        answer = s.in_all_forms(t, True, version=version).ask("latency")
        assert answer.rows(WAITS) == [(7, 1, 10, 10), (7, 1, 3, 3)]
        assert answer.left_out == {}


def test_a_reused_id_gets_a_new_row(t):
    s = Scenario(names={7: "first"})
    s.wake(0, 0, 7)
    s.switch(30, 0, 7)
    s.switch(40, 0, 0, "Z")
    s.names[7] = "second"
    s.wait(50, 70, 0, 7)
    # The end of the second task is not in the trace.
    s.fork(80, 0, 7, "third")
    s.wake(90, 0, 7, event="wakeup_new")
    s.switch(100, 0, 7)
    for without in [], ["task_newtask"]:
        answer = s.in_all_forms(t, without=without).ask("latency")
        assert answer.rows("comm count max_ns") == [
            ("first", 1, 30), ("second", 1, 20), ("third", 1, 10)]


def test_a_row_has_the_last_name(t):
    s = Scenario(names={7: "sh"})
    s.wake(0, 0, 7)
    s.switch(30, 0, 7)
    s.exec(40, 0, 7, "app")
    s.switch(50, 0, 0)
    s.wait(60, 70, 0, 7)
    s.rename(80, 1, 7, "worker")
    trace = s.in_all_forms(t)
    assert trace.ask("latency --task worker").rows("comm count") == [
        ("worker", 2)]
    assert trace.ask("latency --task sh")["tasks"] == []
    assert "no wake-ups of a task that --task selects" in trace.messages


def test_exec_by_a_second_thread(t):
    s = Scenario(names={7: "old", 8: "thread"})
    s.wake(0, 1, 7)
    s.wake(0, 0, 8)
    s.switch(5, 1, 7)
    s.switch(30, 0, 8)
    s.switch(35, 1, 0, "Z")
    s.exec(40, 0, 7, "new", old=8)
    s.switch(50, 0, 0)
    s.wait(60, 70, 0, 7)
    trace = s.in_all_forms(t)
    assert trace.ask("latency").rows("tid comm count total_ns") == [
        (7, "new", 2, 40), (7, "old", 1, 5)]
    assert trace.ask("cpu").rows("tid comm total_ns") == [
        (7, "old", 30), (7, "new", 21)]


def test_a_wait_that_the_end_cuts_is_named(t):
    s = Scenario()
    s.wait(0, 10, 0, 7)
    s.wake(20, 0, 7)
    s.tick(5020, 1)
    answer = s.in_all_forms(t).ask("latency")
    assert answer.rows(WAITS) == [(7, 1, 10, 10)]
    assert answer.left_out == {"edge": 1}
    assert "t7-7 waited for at least 5.00 us" in str(answer["notes"])


def test_a_missing_event_is_counted(t):
    s = Scenario()
    s.wait(0, 10, 0, 7)
    s.switch(20, 0, 7)
    s.switch(30, 0, 0)
    s.wake(40, 0, 7)
    s.wait(900, 905, 0, 7)
    answer = s.in_all_forms(t).ask("latency")
    assert answer.rows(WAITS) == [(7, 2, 15, 10)]
    assert answer.left_out == {"incomplete": 2}
