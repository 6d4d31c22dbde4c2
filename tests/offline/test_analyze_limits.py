# SPDX-License-Identifier: GPL-2.0-only
"""Tests which intervals `ringtap analyze` counts: losses, edges, options."""

import shlex

from datfile import UNKNOWN_COUNT
from scenario import (CLONE_THREAD, QUESTIONS, RINGTAP, START, Kernel,
                      Scenario, Traces, seconds)

PER_CPU = "irq", "cpu"


def interval(s, question, begin, end, cpu=0, task=7, during=lambda: None):
    """Adds an interval that `question` counts. `during` adds its inside."""
    if question == "latency":
        s.wake(begin, cpu, task)
        during()
        s.switch(end, cpu, task)
        s.switch(end, cpu, 0)
    elif question == "offcpu":
        s.switch(begin, cpu, task)
        s.switch(begin, cpu, 0)
        during()
        s.wake(end, cpu, task)
    elif question == "cpu":
        s.switch(begin, cpu, task)
        during()
        s.switch(end, cpu, 0)
    elif question == "syscalls":
        s.call(begin, None, cpu, task, 0)
        during()
        s.call(None, end, cpu, task, 0)
    elif question == "functions":
        s.enter(begin, cpu, task, "a", 0)
        during()
        s.leave(end, cpu, task, "a", 0, begin)
    elif question == "io":
        s.block(begin, cpu, "issue", 8, task=task)
        during()
        s.block(end, cpu, "complete", 8)
    else:
        s.irq(begin, None, cpu)
        during()
        s.irq(None, end, cpu)


def powers(question):
    """Interval N begins at N * 100 and takes 2**N, so a sum names them."""
    s = Scenario()
    for number in range(6):
        interval(s, question, 100 * number, 100 * number + 2**number)
    return s


def total(answer):
    return sum(ns for ns, in answer.rows("total_ns"))


def test_a_loss_on_the_same_cpu(t):
    for question, count in zip(QUESTIONS, [5, UNKNOWN_COUNT] * 4):
        s = Scenario()
        interval(s, question, 0, 1)
        interval(s, question, 100, 102, during=lambda: s.lose(0, count))
        interval(s, question, 200, 204)
        answer = s.in_all_forms(t).ask(question)
        assert total(answer) == 5, question
        assert (answer["lost"], answer["gaps"]) == (max(count, 0), count < 0)
        # The two halves of an interrupt are not known to belong together.
        assert answer.left_out == {"loss": 1 + (question == "irq")}, question


def test_losses_on_another_cpu(t):
    """The CPU loses events at the start, in the middle and at the end."""
    for question in QUESTIONS:
        s = powers(question)
        s.lose(1, 3)
        s.tick(50, 1)
        s.tick(202, 1)
        s.lose(1)
        s.tick(350, 1)
        s.tick(450, 1)
        s.lose(1, 4)
        answer = s.in_all_forms(t).ask(question)
        assert (answer["lost"], answer["gaps"]) == (7, 1)
        assert (total(answer), answer.left_out) == (
            (63, {}) if question in PER_CPU else (18, {"loss": 4})), question


def test_from_and_to(t):
    for question in QUESTIONS:
        trace = powers(question).save(t)
        answer = trace.ask(f"{question} --from {seconds(100)} --to +416ns")
        assert (total(answer), answer.left_out) == (30, {}), question
        assert answer["duration_ns"] == 316
        answer = trace.ask(f"{question} --from +101ns --to {seconds(415)}")
        # A part of a time slice is CPU time too.
        assert (total(answer), answer.left_out) == (
            (1 + 12 + 15, {}) if question == "cpu"
            else (12, {"edge": 2})), question


def test_losses_outside_from_and_to_do_not_count(t):
    s = powers("syscalls")
    s.lose(1, 3)
    s.tick(50, 1)
    s.tick(450, 1)
    s.lose(1, 4)
    trace = s.in_all_forms(t)
    answer = trace.ask("syscalls --from +60ns --to +440ns")
    assert (total(answer), answer["lost"], answer.left_out) == (30, 0, {})
    assert total(trace.ask("syscalls --to 0.5")) == 0
    assert "select no part of the trace" in trace.messages
    assert trace.ask("syscalls") == trace.ask("syscalls --from 200ms")
    assert "+200ms is that long after" in trace.messages
    t.refuses(f"{RINGTAP} analyze syscalls in.dat --from 2 --to 1", 1, "after")


def test_report_has_the_same_range(t):
    powers("syscalls").in_all_forms(t)
    for name in "in.dat", "lttng.ctf":
        out = t.here(f"{RINGTAP} report -t --from {seconds(102)} --to +300ns "
                     + name).out
        assert [word for word in out.split() if word.startswith("1.0")] == [
            seconds(time) + ":" for time in (102, 200, 204, 300)], out


def test_cpu_and_task(t):
    for question in QUESTIONS:
        s = Scenario()
        s.fork(0, 0, 7, "main")
        s.fork(1, 0, 8, "a_long_thread_n", CLONE_THREAD, parent=7)
        s.fork(2, 0, 9, "child", parent=7)
        interval(s, question, 100, 101, 0, 7)
        interval(s, question, 200, 202, 1, 8)
        interval(s, question, 300, 304, 0, 9)
        trace = s.save(t)
        assert total(trace.ask(f"{question} --cpu 1,5")) == 2
        assert "has no CPU 5" in trace.messages
        assert total(trace.ask(f"{question} --c 1")) == 2
        if question != "irq":
            assert total(trace.ask(f"{question} --task 7")) == 3
            assert total(trace.ask(
                f"{question} --task a_long_thread_name --task 9")) == 6
            assert total(trace.ask(f"{question} --task 8,9")) == 6
            assert total(trace.ask(f"{question} --task child-9 --task "
                                   "/bin/main --task child-8")) == 5
            assert trace.messages.count("warning") == 1
            assert "--task child-8 selects no task" in trace.messages


def test_the_state_dump_gives_the_process(t):
    trace = powers("syscalls").in_all_forms(t)
    (t / "lttng.ctf/kernel/.ringtap/state").write_text(
        "task 7 5 1 120 0 S worker\n")
    trace.names = ["lttng.ctf"]
    assert total(trace.ask("syscalls --task 5")) == 63
    assert total(trace.ask("syscalls --task worker")) == 63


def test_a_name_selects_calls_while_the_task_has_it(t):
    s = Scenario()
    s.fork(0, 0, 7, "sh")
    s.call(10, 11, 0, 7, 0)
    s.exec(20, 0, 7, "app")
    s.call(30, 32, 0, 7, 0)
    s.exit(40, 0, 7)
    s.fork(50, 0, 7, "sh")
    s.call(60, 64, 0, 7, 0)
    trace = s.in_all_forms(t)
    assert total(trace.ask("syscalls --task sh")) == 5
    assert total(trace.ask("syscalls --task app")) == 2


def ask_several(t, question, *names):
    return Traces(t, [names[-1]]).ask(" ".join([question, *names[:-1]]))


def test_several_traces(t):
    for question in QUESTIONS:
        first, second = Scenario(), Scenario()
        interval(first, question, 0, 1)
        interval(first, question, 100, 1000)
        interval(first, question, 1100, 1104)
        cut = next(at for at, item in enumerate(first.items[0])
                   if item[0] >= START + 1000)
        second.items[0] = first.items[0][cut:]
        del first.items[0][cut:]
        first.save(t, "1.dat")
        second.save(t, "2.dat")
        Scenario().save(t, "empty.dat")
        answer = ask_several(t, question, "2.dat", "empty.dat", "1.dat")
        assert (total(answer), answer["duration_ns"]) == (5, 204), question
        assert list(answer.left_out) == ["edge"], question


def test_overlapping_traces_count_once(t):
    for question in QUESTIONS:
        s = powers(question)
        s.tick(210, 1)
        s.lose(1, 3)
        s.tick(220, 1)
        whole = s.save(t, "whole.dat").ask(question)
        s.items[0] = [item for item in s.items[0] if item[0] < START + 350]
        s.tick(350)
        s.save(t, "part.dat")
        for names in ["part.dat", "whole.dat"], ["whole.dat", "part.dat"]:
            answer = ask_several(t, question, *names)
            assert "overlap in time" in str(answer["notes"])
            keys = "total_ns switches" if question == "cpu" else "total_ns"
            assert answer.rows(keys) == whole.rows(keys), question
            assert (answer["lost"], answer.left_out) == (3, {}), question


def split(s, begin, end):
    """Returns the part of a scenario from `begin` until before `end`."""
    part = Scenario()
    part.items = [[item for item in items if begin <= item[0] - START < end]
                  for items in s.items]
    return part


def long_interval(question):
    """An interval lasts from 100 to 900. Others on CPU 1 take 1 ns."""
    s = Scenario()
    s.switch(0, 0, 6)
    interval(s, question, 100, 900)
    for time in 10, 300, 500, 950:
        interval(s, question, time, time + 1, 1, 8)
    if question == "io":
        for *_, values in s.items[1]:
            values["sector"] = 16
    return s


def test_an_interval_goes_on_in_a_snapshot_that_repeats_events(t):
    for question in QUESTIONS:
        s = long_interval(question)
        split(s, 0, 600).save(t, "1.dat")
        split(s, 200, 1000).save(t, "2.dat")
        assert total(ask_several(t, question, "1.dat", "2.dat")) == total(
            s.save(t).ask(question)) >= 804, question


def test_a_snapshot_that_ends_early_on_one_cpu(t):
    """Only the second one shows that the first call has ended."""
    s = Scenario()
    s.call(100, 400, 0, 7, 0)
    s.call(410, 900, 0, 7, 0)
    s.call(300, 301, 1, 8, 0)
    s.call(500, 501, 1, 8, 0)
    first = split(s, 0, 600)
    del first.items[0][1:]
    first.save(t, "1.dat")
    split(s, 200, 1000).save(t, "2.dat")
    answer = ask_several(t, "syscalls", "1.dat", "2.dat")
    assert (total(answer), answer.left_out) == (2, {"edge": 1})


def test_a_loss_at_the_end_of_a_snapshot_ends_with_it(t):
    s = long_interval("syscalls")
    first = split(s, 0, 600)
    first.lose(1, 3)
    first.save(t, "1.dat")
    split(s, 200, 1000).save(t, "2.dat")
    answer = ask_several(t, "syscalls", "1.dat", "2.dat")
    assert (total(answer), answer.left_out) == (4, {"edge": 1})


def test_a_long_interval_that_is_cut_is_named(t):
    for question, words in (("latency", "t7-7 waited"),
                            ("io", "a request was in 8,0"),
                            ("offcpu --task 7", "t7-7 was in state S"),
                            ("syscalls --task 7", "-7 was in read")):
        s = long_interval(question.split()[0])
        trace = s.save(t)
        split(s, 0, 600).save(t, "1.dat")
        split(s, 600, 1000).save(t, "2.dat")
        for answer, ns in ((trace.ask(f"{question} --from +250ns"), 650),
                           (trace.ask(f"{question} --to +700ns"), 600),
                           (ask_several(t, question, "1.dat", "2.dat"), 401)):
            assert f"{words} for at least {ns} ns" in str(answer["notes"]), (
                question, answer)


def test_a_time_slice_across_chunks_is_named(t):
    s = long_interval("cpu")
    s.tick(700, 1)
    s.items[1].sort(key=lambda item: item[0])
    split(s, 0, 600).save(t, "1.dat")
    for end in 1000, 800:
        split(s, 600, end).save(t, "2.dat")
        assert "t7-7 ran for at least 401 ns" in str(
            ask_several(t, "cpu", "1.dat", "2.dat")["notes"])


def test_a_cpu_without_switches(t):
    s = Scenario()
    s.running[1] = 50
    s.wait(0, 10, 0, 7)
    s.tick(100, 1)
    s.wake(200, 0, 8, target=1)
    s.wake(150, 0, 50, target=1)
    s.items[0].sort(key=lambda item: item[0])
    s.tick(900, 1)
    trace = s.save(t)
    assert "t8-8 waited for at least 700 ns" in str(
        trace.ask("latency")["notes"])
    assert "-50 ran for at least 800 ns" in str(trace.ask("cpu")["notes"])
    assert trace.ask("cpu --from +200ns --to +500ns").rows(
        "tid total_ns") == [(50, 300)]


def test_the_time_that_a_cpu_lacks(t):
    s = powers("cpu")
    s.lose(1, 3)
    s.tick(300, 1)
    trace = s.in_all_forms(t)
    assert "CPU 1 lacks 300 ns" in str(trace.ask("cpu")["notes"])
    assert "CPU 1 lacks 50 ns" in str(
        trace.ask("cpu --from +100ns --to +150ns")["notes"])


def test_a_folder_stands_for_its_traces(t):
    s = powers("syscalls")
    (t / "days").mkdir()
    (t / "days/notes.txt").write_text("no trace")
    split(s, 0, 250).save(t, "days/1.dat")
    split(s, 250, 600).save(t, "days/2.dat")
    for name in "days", "days/":
        assert total(Traces(t, [name]).ask("syscalls")) == 63


def test_chunks_that_end_at_another_time_on_each_cpu(t):
    """CPU 1 is cut first, so the first chunk lacks an exit and an entry."""
    first, second = Scenario(), Scenario()
    first.call(0, 1, 0, 7, 0)
    first.call(10, None, 0, 7, 0)
    first.tick(11, 1)
    second.call(None, 20, 1, 7, 0)
    second.call(80, None, 1, 7, 0)
    first.call(None, 90, 0, 7, 0)
    second.call(100, 104, 0, 7, 0)
    first.in_all_forms(t)
    t.here("mv lttng.ctf first")
    first.save(t, "first.dat")
    second.in_all_forms(t)
    for names in ["first.dat", "in.dat"], ["first", "lttng.ctf"]:
        answer = ask_several(t, "syscalls", *names)
        assert (total(answer), answer.left_out) == (5, {"edge": 1})
        assert "2 events of a later one were skipped" in answer["notes"][0]


def test_traces_that_do_not_belong_together(t):
    s = powers("cpu")
    s.save(t)
    s.save(t, "mono.dat", clock="mono")
    s.machine = "aarch64"
    s.save(t, "arm.dat")
    for name, cause in ("arm.dat", "machines"), ("mono.dat", "clocks"):
        t.refuses(f"{RINGTAP} analyze cpu in.dat {name}", 1, name, cause)


def test_two_instances(t):
    s = powers("syscalls")
    other = powers("irq").pages(Kernel())
    trace = s.save(t, instances={"other": other})
    assert total(trace.ask("syscalls")) == total(trace.ask("irq")) == 63
    assert trace.messages == ""
    trace = s.save(t, instances={"copy": s.pages(Kernel())})
    assert total(trace.ask("syscalls")) == 63
    assert "several instances have sys_enter events" in trace.messages


def test_a_clock_that_does_not_measure_time(t):
    powers("cpu").save(t, clock="counter")
    t.refuses(f"{RINGTAP} analyze cpu in.dat", 1, "counter clock", "-C mono")


def test_a_trace_without_the_events(t):
    s = Scenario()
    s.save(t, "empty.dat")
    s.tick(0)
    s.tick(100)
    s.save(t)
    s.save(t, "bare.dat", Kernel(without=["sched_switch"]))
    for question, option in zip(QUESTIONS, [
            "sched_wakeup*", "stacktrace if prev_state & 255", "raw_syscalls",
            "function_graph", "block_rq_issue", "irq_handler_*",
            "sched_switch"]):
        message = t.refuses(f"{RINGTAP} analyze {question} in.dat", 1,
                            "in.dat has no")
        line = shlex.split(message.splitlines()[-1])
        assert line[:2] == ["ringtap", "record"] and option in line, line
    for arguments in "empty.dat", "bare.dat", "in.dat --to +50ns":
        t.refuses(f"{RINGTAP} analyze cpu {arguments}", 1,
                  "no sched:sched_switch events", "ringtap record")


def test_damage(t):
    s = Scenario()
    for number in range(60):
        s.call(10 * number, 10 * number + 1, 0, 7, 0)
    data = bytearray(s.dat())
    page = len(data) - 2 * 4096
    data[page + 8:page + 12] = b"\xff\xff\xff\x00"
    (t / "in.dat").write_bytes(data)
    result = t.here(f"{RINGTAP} analyze syscalls in.dat", 1)
    assert result.out == "" and "--salvage" in result.err
    answer = Traces(t, ["in.dat"]).ask("syscalls --salvage")
    assert (total(answer), answer["gaps"]) == (40, 1)
