# SPDX-License-Identifier: GPL-2.0-only
"""Tests that the stacks which the direct lane takes are those of ftrace."""

from kernels import only_with, with_symbols
from readers import assert_same_events, by_place, read, report
from recordings import BothLanes

# ftrace's stacks can start with up to this many frames of its own.
OWN_FRAMES = 3


def is_stack(event):
    return event.name == "ftrace:kernel_stack"


def frames(event):
    return event["caller"][:event["size"]]


def assert_same_stacks(run):
    """Returns the direct lane's kernel stacks."""
    assert not run.summary.ring, run.result.err
    assert_same_events([e for e in run.direct if not is_stack(e)],
                       [e for e in run.ring if not is_stack(e)])
    ours, theirs = by_place(run.direct), by_place(run.ring)
    for place, events in ours.items():
        for our, their in zip(events, theirs[place], strict=True):
            assert our.name == their.name, (our, their)
            if is_stack(our):
                # The first frame is in the loop that calls the probes.
                outer = frames(our)[1:]
                assert outer and frames(their)[-len(outer):] == outer, (our,
                                                                        their)
                assert -1 <= their["size"] - our["size"] <= OWN_FRAMES
    return [e for e in run.direct if is_stack(e)]


def test_kernel_stacks_in_every_context(t):
    """A softirq may run in another task, so all tasks are compared."""
    run = BothLanes(t, "-T -e sched_kthread_stop_ret -e sys_enter_getppid",
                    "job direct 20 1; load getppid 3", others=True)
    stacks = assert_same_stacks(run)
    assert len(stacks) * 2 == len(run.direct)
    assert {e.level for e in stacks} == {0, 1, 2}


def test_trigger_with_a_condition(t):
    run = BothLanes(
        t, "-e sys_exit_chdir -R 'stacktrace if ret == -2' "
        "-e sys_exit_fchdir -R stacktrace -e sys_enter_chdir",
        "load failures 5")
    assert len(assert_same_stacks(run)) == 5 * 3
    assert len(run.direct.named("sys_exit_chdir")) == 5 * 4
    t.refuses("ringtap record -e sched_switch -R 'stacktrace if nope > 1' "
              "true", 1, "trigger 'stacktrace if nope > 1'", "Field not found")


@with_symbols
def test_stack_starts_at_the_tracepoint(t):
    t.record("-e sched_switch -R stacktrace -F -o out.dat load sleeps 3")
    lines = report(t / "out.dat")
    first = [lines[number + 1] for number, line in enumerate(lines)
             if "kernel_stack" in line]
    assert len(first) >= 3
    assert {line.split()[1] for line in first} <= {"__schedule",
                                                   "__traceiter_sched_switch"}


def test_last_option_wins(t):
    for options, count in (("-O stacktrace -O nostacktrace", 2),
                           ("-O nostacktrace -O stacktrace", 4)):
        summary = t.record(f"{options} -e sys_enter_getppid -F load getppid 2")
        assert (summary.direct, summary.events) == (1, count)


def test_stacks_have_no_context(t):
    """The stacks of both lanes have the same event class."""
    t.record("-T --context pid -e sized -e sys_enter_getppid -F "
             "bash -c 'job sized 1; exec load getppid 1'")
    trace = read(t / "trace.ctf")
    assert [e.name.split(":")[1] for e in trace[-4:]] == [
        "sized", "kernel_stack", "sys_enter_getppid", "kernel_stack"]
    assert [bool(e.context) for e in trace[-4:]] == [False, False, True, False]


@only_with("X86")
def test_user_stacks(t):
    run = BothLanes(t, "-e sys_enter_getppid -e page_fault_user --user-stacks",
                    "stacks call 3")
    assert not run.summary.ring
    assert_same_events(run.direct, run.ring)
    stacks = run.direct.named("user_stack")
    assert len(stacks) * 2 == len(run.direct)
    assert sum(all(e["caller"][:5]) for e in stacks) >= 3
