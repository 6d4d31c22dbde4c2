# SPDX-License-Identifier: GPL-2.0-only
"""Tests that a filter means the same in a probe as in ftrace."""

import shlex

from kernels import since, with_symbols
from readers import assert_same_events, load_run, read
from recordings import BothLanes

WORKLOAD = """
trap : WINCH URG USR1
for signal in WINCH URG USR1; do kill -$signal $$; done
for score in -300 -5 0 7 900; do echo $score >/proc/self/oom_score_adj; done
taskset -c 0 load failures 2 first; taskset -c 1 load threads 2 second
taskset -c 1 load tcp 2 third; cat /proc/version /etc/passwd >/dev/null
"""

# An event has one filter at a time, so each of these is one recording.
ROUNDS = [{
    # Numbers of each size and sign.
    "oom_score_adj_update": "oom_score_adj < 0",
    "signal_generate": "sig == 28",
    "signal_deliver": "sig != 28",
    "sys_exit_chdir": "ret <= -20",
    "raw_syscalls:sys_enter": "id >= 257",
    "raw_syscalls:sys_exit": "ret > 0",
    "task_newtask": "clone_flags & 0x10000",
    "inet_sock_set_state": "dport > 0 && family == 2",
    # Strings in the record, of a fixed and of a variable length.
    "task_rename": 'newcomm == "second"',
    "sched_process_exec": 'filename ~ "*/c[a-b]?"',
    "sched_process_exit": 'comm != "first"',
    # A string in user memory.
    "sys_enter_openat": 'filename.ustring ~ "/etc/pass*"',
    # What is not in the record.
    "sys_enter_close": "CPU == 0 && COMM != \"bash\"",
    "sys_enter_write": 'comm ~ "thi*"',
}, {
    "oom_score_adj_update": "!(oom_score_adj > -6 && oom_score_adj < 8)",
    "signal_generate": "(sig == 23 || sig == 10) && !(code != 0)",
    "task_rename": 'oldcomm ~ "*oa*"',
    "sched_process_exec": 'filename != "/usr/bin/cat"',
    "sys_exit_chdir": "ret == -2 || ret == 0",
    "raw_syscalls:sys_enter": "common_pid & 1",
    "raw_syscalls:sys_exit": "common_type > 0 && id < 60",
    "kmalloc": "common_preempt_count == 0 && bytes_req < 64",
    "kfree": "ptr == 0",
}]


def assert_filters_agree(t, filters):
    run = BothLanes(t, " ".join(f"-e {event} -f {shlex.quote(text)}"
                                for event, text in filters.items()),
                    WORKLOAD, " ".join(f"-e {event}" for event in filters))
    assert (run.summary.direct, run.summary.ring) == (len(filters), 0)
    assert_same_events(run.direct, run.ring)
    for event, text in filters.items():
        name = event.split(":")[-1]
        assert 0 < len(run.direct.named(name)) < len(run.whole.named(name)), (
            event, text)


def test_each_operator_and_field_kind(t):
    for filters in ROUNDS:
        assert_filters_agree(t, filters)


@with_symbols
@since(6, 6)
def test_functions_and_cpu_masks(t):
    assert_filters_agree(t, {"kmalloc": "call_site.function == load_elf_phdrs",
                             "sys_enter_close": "CPU & CPUS{1}"})


def test_filter_and_stack_in_nested_probes(t):
    """The filter keeps odd numbers in NMIs, and every 256th in the task."""
    summary = t.record(
        "-e sched_kthread_stop_ret -f '(ret & 0x30000000 && ret & 1) || "
        "!(ret & 0x300000ff)' -T -b 16M -o out.dat "
        "taskset -c 1 bash -c 'job nmi 60'")
    trace = read(t / "out.dat")
    assert summary.direct == 1 and not summary.lost
    events, stacks = trace[::2], trace[1::2]
    assert [e["ret"] & 0xff for e in events
            if e.level == 3] == list(range(1, 60, 2))
    in_task = [e["ret"] for e in events if not e.level]
    assert in_task and in_task == list(range(0, 256 * len(in_task), 256))
    assert [(e.name, e.level) for e in stacks] == [
        ("ftrace:kernel_stack", e.level) for e in events]


def test_filter_may_change_while_it_is_used(t):
    (t / "work.sh").write_text("""
        filter=$T/instances/x/events/raw_syscalls/sys_enter/filter
        taskset -c 1 load getppid 30000 >/dev/null &
        while kill -0 $! 2>/dev/null; do
            echo 'id == 9999' >$filter; echo 'id > 9998' >$filter
            echo 0 >${filter%/*/*}/filter
        done
        echo 'id == 110 && comm == "last"' >$filter; load getppid 0
        load getppid 4 last; load getppid 4""")
    summary = t.record("-B x -e raw_syscalls:sys_enter -f 'id == 9999' -b 8M "
                       "-o out.dat bash work.sh")
    begin = load_run(summary.result.out)[1]
    assert sum(e.time > begin for e in read(t / "out.dat")) == 4
    assert summary.direct == 1
