# SPDX-License-Identifier: GPL-2.0-only
"""Tests the questions other than latency on made-up traces."""

from scenario import HARDIRQ, SOFTIRQ, USER_TEXT, Scenario

TIMES = "name count total_ns max_ns"
CALLS = "name count total_ns self_ns"


def test_cpu_time(t):
    s = Scenario()
    s.switch(0, 0, 7, prev=6)
    s.irq(10, 20, 0)
    s.switch(100, 0, 8, "+")
    s.migrate(105, 1, 7, 0, 1)
    s.switch(110, 1, 7)
    s.switch(130, 0, 0, "D")
    s.switch(160, 1, 0)
    s.switch(170, 0, 7)
    s.switch(175, 0, 9, "X")
    keys = "tid total_ns max_ns switches preemptions migrations"
    for without in [], ["sched_migrate_task"]:
        trace = s.in_all_forms(t, True, without=without)
        answer = trace.ask("cpu")
        assert answer.rows(keys) == [(7, 155, 100, 3, 1, 2),
                                     (8, 30, 30, 1, 0, 0), (6, 0, 0, 1, 0, 0)]
        assert answer.left_out == {"edge": 2}
    assert trace.ask("cpu --cpu 1").rows(keys) == [(7, 50, 50, 1, 0, 1)]


def test_cpu_keeps_the_migration_before_a_first_wakeup(t):
    s = Scenario()
    s.migrate(0, 0, 7, 0, 1)
    s.wake(10, 0, 7, 1, event="wakeup_new")
    s.switch(20, 1, 7)
    s.switch(30, 1, 0)
    assert s.in_all_forms(t).ask("cpu").rows("tid migrations") == [(7, 1)]


def test_cpu_counts_a_slice_whose_end_is_lost(t):
    s = Scenario()
    s.switch(0, 0, 7)
    s.lose(0, 5)
    s.switch(100, 0, 7, prev=8)
    s.switch(110, 0, 0)
    trace = s.in_all_forms(t)
    answer = trace.ask("cpu --task 7")
    assert answer.rows("total_ns") == [(10,)]
    assert answer.left_out == {"loss": 1}
    assert trace.ask("cpu").left_out == {"loss": 2}


def test_cpu_names_a_slice_only_if_an_edge_cut_it(t):
    s = Scenario()
    s.switch(0, 0, 7)
    s.fork(5000, 1, 7, "again")
    s.switch(5010, 1, 8)
    s.switch(5020, 1, 0)
    assert s.save(t).ask("cpu")["notes"] == [
        "Left out: 1 with an event missing."]


def test_irq_nesting(t):
    s = Scenario()
    s.irq(None, 5, 0)
    s.softirq(10, None, 0)
    s.irq(20, None, 0, 9, "eth0")
    s.irq(22, 25, 0, 10, "inner")
    s.irq(None, 30, 0, 9)
    s.softirq(None, 110, 0)
    s.irq(20, 24, 1, 9, "eth0")
    s.irq(24, 26, 1, 9, "shared")
    s.softirq(30, 31, 1, 12)
    s.irq(120, None, 1)
    answer = s.in_all_forms(t, foreign=True).ask("irq")
    assert answer.rows(f"{TIMES} elapsed_ns") == [
        ("NET_RX", 1, 90, 90, 100), ("eth0", 2, 11, 7, 14),
        ("inner", 1, 3, 3, 3), ("shared", 1, 2, 2, 2),
        ("softirq 12", 1, 1, 1, 1)]
    assert answer.left_out == {"edge": 2}


def test_irq_with_a_preempted_softirq(t):
    s = Scenario()
    s.switch(0, 0, 8)
    s.softirq(10, None, 0)
    s.switch(30, 0, 9, "+")
    s.softirq(40, 45, 0, 1)
    s.switch(130, 0, 8)
    s.softirq(None, 137, 0)
    answer = s.in_all_forms(t).ask("irq")
    assert answer.rows(f"{TIMES} elapsed_ns") == [("NET_RX", 1, 27, 27, 127),
                                                  ("TIMER", 1, 5, 5, 5)]
    assert answer.left_out == {}


def test_irq_with_missing_events(t):
    s = Scenario()
    s.irq(0, 1, 0)
    s.irq(10, None, 0)
    s.irq(500, 502, 0)
    s.softirq(600, None, 0)
    s.irq(None, 700, 0)
    s.tick(800)
    answer = s.save(t).ask("irq")
    assert answer.rows(TIMES) == [("eth0", 2, 3, 2)]
    assert answer.left_out == {"incomplete": 3}


def blocks():
    s = Scenario(names={7: "app", 8: "peer"})
    s.switch(0, 1, 8)
    s.switch(0, 0, 7)
    for begin, length, state in (10, 100, "S"), (200, 50, "S"), (300, 70, "D"):
        s.switch(begin, 0, 0, state)
        s.stack(begin, 0, 7, "tracer", "__schedule", "schedule", "x;y z", "a",
                user=[USER_TEXT])
        if state == "D":
            s.irq(begin + 1, None, 1)
        s.wake(begin + length - 2, 1, 7, 0, "waking",
               flags=HARDIRQ * (state == "D"))
        if state == "D":
            s.irq(None, begin + length, 1)
        s.wake(begin + length, 0, 7, flags=HARDIRQ)
        s.switch(begin + length + 5, 0, 7)
    return s


def test_offcpu_stacks_and_wakers(t):
    trace = blocks().in_all_forms(t, foreign=True)
    answer = trace.ask("offcpu")
    stack = ["__schedule", "schedule", "x;y_z", "a", "0x400000"]
    assert answer.rows("comm state waker count total_ns max_ns stack "
                       "kernel_frames") == [
        ("app", "S", "peer", 2, 150, 100, stack, 4),
        ("app", "D", "irq eth0", 1, 70, 70, stack, 4)]
    assert answer["notes"] == []
    assert trace.text("offcpu --folded") == (
        "app;0x400000;a;x:y_z;schedule;__schedule 220\n")
    assert "\n      x;y_z < a\n      0x400000\n" in trace.text("offcpu")


def test_offcpu_with_fewer_events(t):
    def ask(*without):
        return blocks().in_all_forms(t, without=without).ask("offcpu")

    assert ask("sched_wakeup").rows("waker total_ns") == [("peer", 146),
                                                          ("irq eth0", 68)]
    answer = ask("sched_wakeup", "sched_waking", "kernel_stack", "user_stack")
    assert answer.rows("waker total_ns stack") == [("unknown", 160, []),
                                                   ("unknown", 75, [])]
    assert "include the wait for a CPU" in answer["notes"][0]
    assert "record -e sched_switch -R 'stacktrace if " in answer["notes"][2]


def test_offcpu_leaves_out_what_is_not_whole(t):
    s = Scenario()
    s.wake(0, 0, 7)
    s.switch(1, 0, 7)
    s.switch(10, 0, 0)
    s.softirq(15, None, 0)
    s.wake(20, 0, 7, flags=SOFTIRQ)
    s.softirq(None, 21, 0)
    s.switch(30, 0, 7)
    s.switch(40, 0, 0)
    # The wake-up is missing here, and the switch that blocks after that.
    s.switch(900, 0, 7)
    s.lose(0, 1)
    s.running[0] = 0
    s.wake(950, 0, 7)
    s.switch(960, 0, 7)
    s.switch(970, 0, 0, "+")
    s.switch(980, 0, 7)
    s.switch(990, 0, 0)
    answer = s.in_all_forms(t).ask("offcpu")
    assert answer.rows("waker count total_ns") == [("softirq NET_RX", 1, 10)]
    assert answer.left_out == {"edge": 2, "incomplete": 1, "loss": 1}


def test_syscalls_of_each_architecture(t):
    for machine, names in (("x86_64", ["uname", "close"]),
                           ("aarch64", ["read", "io_cancel"]),
                           ("armv7l", ["dup2", "read"]),
                           ("i686", ["dup2", "read"])):
        s = Scenario(machine=machine)
        s.call(0, 20, 0, 7, 63)
        s.call(30, 40, 0, 7, 3, -9)
        s.call(50, 55, 0, 7, 9999, -38)
        trace = s.in_all_forms(t, long=8 if "64" in machine else 4)
        assert trace.ask("syscalls").rows("name by_error") == [
            (names[0], {}), (names[1], {"EBADF": 1}),
            ("syscall_9999", {"ENOSYS": 1})]


def test_syscalls_of_an_unknown_architecture(t):
    for machine in None, "vax":
        s = Scenario(machine=machine)
        s.call(0, 20, 0, 7, 63)
        trace = s.in_all_forms(t, foreign=True)
        answer = trace.ask("syscalls")
        assert answer.rows("name") == [("syscall_63",)]
        assert "--arch" in answer["notes"][0]
    answer = trace.ask("syscalls --arch arm64")
    assert answer.rows("name") == [("read",)] and answer["notes"] == []


def test_syscalls_errors(t):
    s = Scenario()
    for time, result in enumerate([5, -2, -2, -512, -4095, -4096]):
        s.call(10 * time, None, 0, 7, 0)
        s.call(None, 10 * time + 3, 1, 7, 0, result)
    answer = s.in_all_forms(t).ask("syscalls")
    assert answer.rows("count total_ns errors by_error") == [
        (6, 18, 4, {"ENOENT": 2, "ERESTARTSYS": 1, "4095": 1})]


def test_syscalls_raw_and_named(t):
    s = Scenario()
    for time in 0, 100:
        s.call(time, None, 0, 7, 0)
        s.add(time, 0, "syscalls:sys_enter_read", 7)
        s.call(None, time + 10, 0, 7, 0, -11)
        s.add(time + 10, 0, "syscalls:sys_exit_read", 7, ret=-11)
    for without in [], ["sys_enter", "sys_exit"]:
        answer = s.in_all_forms(t, without=without).ask("syscalls")
        assert answer.rows(f"{TIMES} errors") == [("read", 2, 20, 10, 2)]
        assert answer.left_out == {}


def test_syscalls_that_do_not_pair_up(t):
    s = Scenario(names={7: "sh"})
    s.call(0, None, 0, 7, 15)
    s.call(None, 1, 0, 7, -1, -4)
    s.call(10, None, 0, 7, 56)
    s.fork(11, 0, 8, "sh", parent=7)
    s.call(None, 12, 0, 7, 56, 8)
    s.call(None, 13, 1, 8, 56)
    s.call(20, None, 1, 8, 59)
    s.exec(21, 1, 8, "old")
    s.call(None, 25, 1, 8, 11)
    s.call(30, 34, 1, 8, 3)
    s.call(40, None, 1, 8, 252)
    s.exit(41, 1, 8)
    s.call(50, 53, 1, 8, 3)
    answer = s.in_all_forms(t).ask("syscalls")
    assert answer.rows("name total_ns errors") == [
        ("execve", 5, 0), ("read (32-bit)", 4, 0), ("close", 3, 0),
        ("clone", 2, 0), ("rt_sigreturn", 1, 0)]
    assert answer.left_out == {}


def test_syscalls_exec_by_a_second_thread(t):
    s = Scenario()
    s.call(0, None, 0, 8, 59)
    s.exit(5, 1, 7)
    s.exec(10, 0, 7, "new", old=8)
    s.call(None, 20, 0, 7, 59)
    answer = s.in_all_forms(t).ask("syscalls --task new")
    assert answer.rows(TIMES) == [("execve", 1, 20, 20)]
    assert answer.left_out == {}


def test_syscalls_munmap_after_a_loss_is_no_exec(t):
    s = Scenario()
    s.call(0, None, 0, 7, 59)
    s.lose(0, 2)
    s.call(None, 50, 0, 7, 11)
    s.call(60, 70, 0, 7, 3)
    assert s.save(t).ask("syscalls").rows("name") == [("close",)]


def test_an_open_call_counts_on_its_own_cpu(t):
    s = Scenario()
    s.call(0, 1, 1, 7, 0)
    s.graph(1, 7, ("a", 2, 3))
    s.call(4, None, 1, 7, 0)
    s.enter(5, 1, 7, "a", 0)
    trace = s.save(t)
    for question in "syscalls", "functions":
        assert trace.ask(f"{question} --cpu 1").left_out == {"edge": 1}
        assert trace.ask(f"{question} --cpu 0").left_out == {}


def test_io(t):
    s = Scenario()
    s.block(0, 1, "complete", 999)
    s.block(10, 0, "issue", 100, task=7)
    s.block(11, 0, "issue", 100, 16, "WS", task=8)
    s.block(12, 0, "issue", 100, device=259 << 20 | 1)
    s.block(20, 1, "complete", 100, 16, "WS", -5)
    s.block(40, 1, "complete", 100)
    s.block(112, 1, "complete", 100, device=259 << 20 | 1)
    s.block(120, 0, "issue", 0, 2048, "DS")
    s.block(121, 0, "complete", 0, 2048, "DS")
    trace = s.in_all_forms(t, foreign=True)
    answer = trace.ask("io")
    assert answer.rows(f"{TIMES} bytes errors") == [
        ("259,1", 1, 100, 100, 4096, 0), ("8,0", 3, 40, 30, 12288, 1)]
    assert answer.left_out == {"edge": 1}
    assert trace.ask("io --task 8").rows(TIMES) == [("8,0", 1, 9, 9)]
    (t / "lttng.ctf/kernel/.ringtap/state").write_text(f"disk {8 << 20} sda\n")
    trace.names = ["lttng.ctf"]
    assert trace.ask("io").rows("name") == [("259,1",), ("sda",)]


def test_io_flushes_requeues_and_parts(t):
    s = Scenario()
    s.block(0, 0, "issue", 0, 0, "FF")
    s.block(1, 0, "complete", -1, 0, "FF")
    s.block(1, 0, "complete", 0, 0, "WS")
    s.block(100, 0, "issue", 8, kind="FWS")
    s.block(110, 0, "requeue", 8, kind="FWS")
    s.block(200, 0, "issue", 8, kind="WS")
    s.block(220, 0, "complete", 8, kind="WS")
    s.block(1000, 0, "issue", 64, 24)
    s.block(1100, 0, "complete", 64, 8, error=-5)
    s.block(1300, 0, "complete", 72, 16)
    # This is a driver's own command, such as NVMe's Identify.
    s.block(2000, 0, "issue", 0, 0, "N")
    s.block(6000, 0, "complete", -1, 8, "N")
    answer = s.in_all_forms(t).ask("io")
    assert answer.rows("count total_ns bytes errors") == [(4, 4321, 16384, 1)]
    assert answer.left_out == {}


def test_io_requests_that_cannot_be_told_apart(t):
    s = Scenario()
    for time, step in enumerate(["issue", "issue", "complete", "issue",
                                 "complete", "complete"]):
        s.block(100 * time, 0, step, 8)
    s.block(1000, 0, "issue", 8)
    s.lose(0, 1)
    s.block(2000, 0, "issue", 8)
    s.block(2007, 0, "complete", 8)
    answer = s.in_all_forms(t).ask("io")
    assert answer.rows("count total_ns") == [(1, 7)]
    assert answer.left_out == {"incomplete": 3, "loss": 1}
    assert any("same sector" in note for note in answer["notes"])


def test_functions(t):
    s = Scenario()
    s.graph(0, 7, ("a", 0, 100, ("b", 10, 60, ("c", 20, 30), ("b", 35, 55)),
                   ("c", 70, 75)))
    s.graph(1, 8, ("c", 5, 6))
    trace = s.in_all_forms(t, foreign=True)
    assert trace.ask("functions").rows(f"{CALLS} max_ns") == [
        ("a", 1, 100, 45, 100), ("b", 2, 70, 40, 50), ("c", 3, 16, 16, 10)]
    assert trace.text("functions --folded") == (
        "a 45\na;b 20\na;b;b 20\na;b;c 10\na;c 5\nc 1\n")
    trace.names = ["in.dat"]
    for options, rows in (
            ("-g b", [("b", 2, 70, 40), ("c", 1, 10, 10)]),
            ("-l '[ac]'", [("a", 1, 100, 85), ("c", 3, 16, 16)]),
            ("-n c -n a", [("b", 2, 70, 50)]),
            ("--task 8", [("c", 1, 1, 1)])):
        assert trace.ask(f"functions {options}").rows(CALLS) == rows
    assert trace.text("functions --folded -n b") == "a 85\na;c 15\nc 1\n"


def test_functions_follow_a_task_and_each_idle_cpu(t):
    s = Scenario()
    s.enter(0, 0, 7, "a", 0)
    s.enter(1, 0, 0, "b", 0)
    s.enter(2, 1, 0, "b", 0)
    s.leave(11, 0, 0, "b", 0, 1)
    s.leave(22, 1, 0, "b", 0, 2)
    s.leave(100, 1, 7, "a", 0, 0)
    answer = s.in_all_forms(t).ask("functions")
    assert answer.rows(CALLS) == [("a", 1, 100, 100), ("b", 2, 30, 30)]


def test_functions_with_missing_events(t):
    s = Scenario()
    s.leave(1, 0, 7, "d", 0)
    s.enter(10, 0, 7, "a", 0)
    s.enter(20, 0, 7, "b", 1)
    s.graph(0, 7, ("c", 30, 35), 1)
    s.leave(50, 0, 7, "a", 0, 10)
    trace = s.save(t)
    answer = trace.ask("functions")
    assert answer.rows(CALLS) == [("c", 1, 5, 5)]
    assert answer.left_out == {"edge": 1, "incomplete": 2}
    assert trace.ask("functions -l c").left_out == {}


def test_functions_have_no_callers_from_before_a_loss(t):
    s = Scenario()
    s.enter(0, 0, 7, "a", 0)
    # The return from a() and the call of b() are lost.
    s.lose(0, 2)
    s.graph(0, 7, ("c", 30, 35), 1)
    s.leave(40, 0, 7, "b", 0, 20)
    s.graph(0, 7, ("a", 50, 60, ("c", 51, 52)))
    trace = s.in_all_forms(t)
    assert trace.ask("functions -l c").rows(CALLS) == [("c", 2, 6, 6)]
    assert trace.ask("functions -g a").rows(CALLS) == [("a", 1, 10, 9),
                                                       ("c", 1, 1, 1)]
    assert trace.text("functions --folded -q") == "a 9\na;c 1\n"
    assert "warning: The trace lacks 2 events" in trace.messages


def test_functions_go_on_after_the_exit_event(t):
    s = Scenario()
    s.enter(10, 0, 7, "a", 0)
    s.exit(20, 0, 7)
    s.graph(0, 7, ("c", 30, 50), 1)
    trace = s.save(t)
    assert trace.text("functions --folded") == "a;c 20\n"
    assert trace.ask("functions -l 'b c'").rows("name") == [("c",)]
    assert "-l b matches no function" in trace.messages


def test_offcpu_names_a_hang(t):
    s = Scenario()
    s.switch(0, 0, 7)
    s.switch(10, 0, 8, "D")
    s.switch(20, 0, 0)
    s.wake(30, 0, 8)
    s.tick(510)
    notes = str(s.save(t).ask("offcpu")["notes"])
    assert "t7-7 was in state D for at least 500 ns" in notes
    assert "Without sched_waking" in notes


def test_functions_nest_only_so_deep(t):
    s = Scenario()
    s.graph(0, 7, ("b", 0, 1))
    for depth in range(600):
        s.enter(10 + depth, 0, 7, "a", depth)
    assert s.save(t).ask("functions").left_out == {"incomplete": 512,
                                                   "edge": 88}
