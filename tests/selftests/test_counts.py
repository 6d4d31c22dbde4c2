# SPDX-License-Identifier: GPL-2.0-only
"""Checks on each CPU that events kept + events reported lost = emitted."""

import re
from collections import Counter, defaultdict

from kernels import long_form
from readers import Raw, Trace, load_run, read, read_ctf
from recordings import FORMATS, PATHS, Together

GETPPID = 110


def on_every_cpu(command):
    return (f"for cpu in $(seq 0 $(($(nproc) - 1))); do "
            f"taskset -c $cpu bash -c '{command}' & done; wait")


def expected_fields(context, n):
    """Returns the field values that tests/kmod/ringtap_test.h assigns."""
    text = "abcdefghi"[:n % 10]
    return {
        "context": context, "number": n, "tiny": -(n % 100), "event": -n,
        "align": -n * 0x100000001, "odd": n % 2, "pointer": 0xffff0000 + n,
        "port": n, "little": n * 3, "fixed": text, "full": "12345678",
        "mac": [0, n % 256, 0, 255, 0, 7], "array": [n, n + 1, n + 2],
        "whole": [n % 256] * 12, "string": text, "relative": text,
        "words": [n * 1000 + i for i in range(n % 5)],
        "bytes": [i * n % 256 for i in range(n % 7)], "mask": [n, 1 << 63],
    }


def assert_numbered(event):
    expected = expected_fields(event["context"], event["number"])
    assert event.level == event["context"], event
    if isinstance(event.fields["number"], Raw):
        assert list(event.fields) == list(expected)
        for name, value in expected.items():
            assert event.fields[name].holds(value), (name, event)
    else:
        assert event.fields == expected, (event, expected)


def test_every_field_kind_comes_back(t):
    count, cpus = 600, int(t.sh("nproc").out)
    run = Together(t, "-e ringtap_test:numbered",
                   on_every_cpu(f"job numbered {count}"), ("auto", "user"),
                   peer=False)
    for trace in run.traces.values():
        numbers = defaultdict(list)
        for event in trace:
            assert_numbered(event)
            numbers[event.cpu, event.level].append(event["number"])
        assert numbers == {(cpu, level): list(range(count))
                           for cpu in range(cpus) for level in range(3)}
    for event in read_ctf(t / "auto.ctf"):
        # Skip events with empty strings, which babeltrace2 prints wrongly.
        if event["number"] % 10:
            assert_numbered(event)


def assert_sums(summary, trace, emitted):
    kept = Counter(event.cpu for event in trace)
    assert summary.events == len(trace)
    assert summary.lost and not trace.gaps and not summary.has_gap
    assert trace.lost == summary.lost_by_cpu, (trace.lost, summary)
    assert kept + trace.lost == emitted, (kept, trace.lost, emitted)


def stalled(command):
    """Wraps `command` so that the recorder is stopped and must lose events."""
    return f"kill -STOP $PPID; {command}; kill -CONT $PPID"


def test_tiny_ring_counts_every_loss(t):
    burst = on_every_cpu("job numbered 700")
    (t / "work.sh").write_text(f"{stalled(burst)}\n{burst}\n{stalled(burst)}")
    emitted = {cpu: 3 * 3 * 700 for cpu in range(int(t.sh("nproc").out))}
    for path in "auto", "user":
        for kind in FORMATS:
            summary = t.record(
                f"{PATHS[path]} -e ringtap_test:numbered -b 4 -o {path}.{kind}"
                " bash work.sh", "module" if path == "auto" else "user space")
            trace = read(t / f"{path}.{kind}")
            assert_sums(summary, trace, emitted)
            for event in trace:
                assert_numbered(event)
    assert (read_ctf(t / "auto.ctf").lost == read(t / "auto.ctf").lost)


def test_tiny_direct_buffers_count_every_loss(t):
    """The last burst also overflows, to test a loss with no event after it."""
    burst = on_every_cpu("job direct 1500")
    (t / "work.sh").write_text(f"{stalled(burst)}\n{burst}\n{stalled(burst)}")
    emitted = {cpu: 3 * 3 * 1500 for cpu in range(int(t.sh("nproc").out))}
    for kind in FORMATS:
        summary = t.record(f"-e sched_kthread_stop_ret -b 4 -o out.{kind} "
                           "bash work.sh")
        assert summary.direct == 1
        assert_sums(summary, read(t / f"out.{kind}"), emitted)
    t.sh("ringtap record -e sched_kthread_stop_ret -b 4 --fail-on-loss "
         "bash work.sh", 3)
    t.sh("ringtap record -e sched_kthread_stop_ret --fail-on-loss true")


def test_system_calls_add_up(t):
    """Kept + lost in a tiny buffer must equal the count in a large buffer."""
    calls = 20000
    t.sh(f"""
        rm -f /dev/shm/go; mkfifo /dev/shm/go
        taskset -c 1 bash -c 'read </dev/shm/go; exec load getppid {calls}' &
        wait_for grep -q wait_for_partner /proc/$!/wchan
        options="-e raw_syscalls -P $!"
        ringtap record $options -b 16M -o whole.ctf 2>whole.log &
        ringtap record $options -b 4 -s 1000000 -o tiny.ctf 2>tiny.log &
        wait_for test -e whole.ctf -a -e tiny.ctf
        echo >/dev/shm/go; wait""")
    whole, tiny = read(t / "whole.ctf"), t.summary("tiny.log")
    assert not whole.lost and tiny.direct == 2
    assert sum(e["id"] == GETPPID for e in whole) in range(2 * calls,
                                                           2 * calls + 9)
    assert_sums(tiny, read(t / "tiny.ctf"), {1: len(whole)})


def test_tasks_that_move_between_cpus_lose_nothing(t):
    """Since Linux 7.0, a task can be preempted just before any probe runs."""
    summary = t.record(
        "-e raw_syscalls -e 'sys_*_faccessat' -e kmalloc -e kfree -e "
        "sched_migrate_task -b 32M -o /run/out.dat "
        f"load hopping {t.rounds(4000, 20000)}; mv /run/out.dat .")
    trace = read(t / "out.dat")
    assert (summary.ring, summary.lost, summary.events) == (0, 0, len(trace))
    hoppers = re.findall(r"hopper (\d+) (\d+)", summary.result.out)
    assert len(hoppers) == 3
    for tid, calls in (map(int, hopper) for hopper in hoppers):
        own = Trace(e for e in trace if e.tid == tid and not e.level)
        entries = own.named("sys_enter_faccessat")
        number = entries[0]["__syscall_nr"]
        assert [e["mode"] >> 3 for e in entries] == list(range(calls))
        assert all(e["__filename_val"] == f"/hop{n}" for n, e in
                   enumerate(entries) if "__filename_val" in e.fields)
        assert [e["args"][2] >> 3 for e in own.named("sys_enter")
                if e["id"] == number] == list(range(calls))
        assert len(own.named("sys_exit_faccessat")) == calls
        assert sum(a.cpu != b.cpu for a, b in zip(own, own[1:])) > 10
        assert max(e.preempt_count & 0xf for e in own) < 8


def numbers_by_level(trace):
    numbers = defaultdict(list)
    for event in trace:
        assert event["ret"] >> 28 == event.level, event
        numbers[event.level].append(event["ret"] & 0xfffffff)
    return numbers


def test_direct_probes_nest(t):
    t.record("-e sched_kthread_stop_ret -o irq.ctf "
             "taskset -c 1 bash -c 'job direct 2000'")
    assert numbers_by_level(read(t / "irq.ctf")) == {
        level: list(range(2000)) for level in range(3)}

    summary = t.record("-e sched_kthread_stop_ret -b 32M -o nmi.ctf "
                       "taskset -c 1 bash -c 'job nmi 60'")
    numbers = numbers_by_level(read_ctf(t / "nmi.ctf"))
    assert summary.direct == 1 and not summary.lost
    assert numbers[3] == list(range(60))
    assert numbers[0] == list(range(len(numbers[0])))
    assert int(t.sh("cat /sys/module/ringtap_test/*/nested_nmis").out)


@long_form
def test_keeps_up_on_many_cpus(t):
    """Each CPU raises several buffers' worth of events, and none is lost."""
    with t.another_guest(cpus=8, boot_options="maxcpus=7") as many:
        many.sh("insmod $MODULES/kmod/ringtap.ko")
        (t / "work.sh").write_text(
            "echo 1 >/sys/devices/system/cpu/cpu7/online\n"
            "for cpu in {0..7}; do taskset -c $cpu bash -c 'for i in {1..8}; "
            "do load getppid 2500; sleep 0.2; done' & done; wait")
        for lane in "auto", "ring":
            summary = many.record(
                f"--lane {lane} -e raw_syscalls:sys_enter -b 512 "
                f"-o /run/{lane}.dat bash work.sh; cp /run/{lane}.dat .")
            calls = Counter(e.cpu for e in read(t / f"{lane}.dat")
                            if e["id"] == GETPPID)
            assert not summary.lost and load_run(summary.result.out)
            assert all(calls[cpu] >= 20000 for cpu in range(8)), calls
