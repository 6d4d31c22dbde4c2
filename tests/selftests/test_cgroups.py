# SPDX-License-Identifier: GPL-2.0-only
"""Tests of --cgroup and --context cgroup."""

import json
from collections import Counter
from contextlib import contextmanager

from readers import assert_same_events, load_run, read
from recordings import BothLanes

ROOT = "/sys/fs/cgroup"
BOX = f"{ROOT}/ringtap-box"
# Runs a command in the cgroup $1.
INSIDE = 'inside() { (echo $BASHPID >$1/cgroup.procs; exec "${@:2}"); }\n'


@contextmanager
def cgroups(t):
    t.need_guest()
    t.sh(f"mount -t cgroup2 none {ROOT}; mkdir -p {BOX}/inner {BOX}2")
    yield
    t.sh(f"rmdir {BOX}/inner {BOX} {BOX}2; umount {ROOT}")


def runs_of(run):
    return [load_run(line) for line in run.result.out.splitlines()
            if line.startswith("load ")][1:-1]


def test_tasks_inside_on_both_lanes(t):
    with cgroups(t):
        run = BothLanes(
            t, f"--cgroup {BOX} -e sys_enter_getppid -e sched_switch "
            "-e 'sched_wak*'", INSIDE + f"""
            load getppid 1; inside {BOX} load getppid 2
            inside {BOX}/inner load getppid 3; inside {BOX}2 load getppid 4
            mkdir {BOX}/late; inside {BOX}/late load getppid 5
            rmdir {BOX}/late
            inside {BOX} taskset -c 1 load sleeps 6; load sleeps 7""",
            others=True)
    pids = [pid for pid, *_ in runs_of(run)]
    inside, sleeper = {pids[1], pids[2], pids[4], pids[5]}, pids[5]
    # The ring lane learns of a move only when the move has ended.
    spans = [span for pid, *span in runs_of(run) if pid in inside]
    assert_same_events(*([e for e in trace if any(
        begin < e.time < end for begin, end in spans)]
        for trace in (run.direct, run.ring)))
    for trace in run.direct, run.ring:
        calls = Counter(e.tid for e in trace.named("sys_enter_getppid"))
        assert [calls[pid] for pid in pids[:5]] == [0, 2, 3, 0, 5]

    # An event is recorded if either of its tasks is inside.
    for event in run.direct + run.ring:
        assert inside & {event.tid, *(event[name] for name in (
            "next_pid", "pid") if name in event.fields)}, event
    for name, field in ("sched_switch", "next_pid"), ("sched_wakeup", "pid"):
        assert sum(e[field] == sleeper != e.tid
                   for e in run.direct.named(name)) >= 6


def test_task_joins_and_leaves_while_it_runs(t):
    """The task never leaves CPU 1, so no switch shows the move to the ring."""
    (t / "work.sh").write_text(f"""
        phase() {{
            echo $1 >/run/phase; wait_for grep -qs $1 /run/done
        }}
        taskset -cp 0 $$ >/dev/null; echo 0 >/run/phase
        taskset -c 1 bash -c 'for n in 1 2 3; do
            until [ "$phase" = $n ]; do read phase </run/phase; done
            job sized $n; job stack 0; echo $n >/run/done
        done' &
        phase 1; echo $! >{BOX}/cgroup.procs
        phase 2; echo $! >{ROOT}/cgroup.procs
        phase 3; wait; rm /run/phase /run/done""")
    with cgroups(t):
        t.record(f"--cgroup {BOX} -e sized -o out.dat bash work.sh")
    assert [len(e.fields["data"].data)
            for e in read(t / "out.dat")] == [2, 0]


def test_probes_tracers_and_markers(t):
    (t / "work.sh").write_text(INSIDE + f"""
        export -f job
        work='job sized $0; job stack 0; echo mark$0 >$T/trace_marker'
        bash -c "$work" 1; inside {BOX} bash -c "echo $\\$; $work" 2
        bash -c "$work" 3""")
    with cgroups(t):
        for options in ("-e sys_enter_write",
                        "--kprobe 'p:down ringtap_test_descend'",
                        "-p function -l ringtap_test_descend",
                        "-p function -l ringtap_test_descend --lane ring"):
            summary = t.record(f"--cgroup {BOX} {options} bash work.sh")
            trace = read(t / "trace.ctf")
            assert {e.tid for e in trace} == {int(summary.result.out)}, options
            assert [e["buf"] for e in trace.named("print")] == ["mark2\n"]
            assert len(trace) > 1 and not summary.lost and not trace.gaps


def test_flight_recorder_restarts(t):
    with cgroups(t):
        t.sh(INSIDE + f"""
            ringtap start --cgroup {BOX} -e sized; export -f job
            inside {BOX} bash -c 'job sized 1'; job sized 2; ringtap stop
            inside {BOX} bash -c 'job sized 3'; ringtap restart
            job sized 4; inside {BOX} bash -c 'job sized 5'
            ringtap extract -o out.dat""")
    assert [len(e.fields["data"].data) for e in read(t / "out.dat")] == [1, 5]


def test_context_has_the_id(t):
    """The recorder is stopped, so the tasks are gone when it reads the ring.

    One task raises events before and after it moves. Two others take turns.
    """
    (t / "work.sh").write_text(INSIDE + f"""
        stat -c %i {ROOT} {BOX} {BOX}/inner; exec >/dev/null; kill -STOP $PPID
        (job sized 0; echo $BASHPID >{BOX}/cgroup.procs; job sized 1
         exec load getppid 1 in1)
        taskset -cp 1 $$; inside {BOX}/inner load pingpong 20 in2 &
        load pingpong 20 in0; wait; kill -CONT $PPID""")
    for lane in "auto", "ring":
        with cgroups(t):
            ids = list(map(int, t.record(
                f"--lane {lane} --context cgroup -e sized -e sched_switch -e "
                "sys_enter_getppid -f 'comm == \"in1\"' bash work.sh"
            ).result.out.split()))
        trace = read(t / "trace.ctf")
        assert [e.context["cgroup"] for e in trace.named(
            "sized", "sys_enter_getppid")] == [ids[0], ids[1], ids[1]]
        seen = Counter((e["prev_comm"], e.context["cgroup"])
                       for e in trace.named("sched_switch")
                       if e["prev_comm"] in ("in0", "in2"))
        assert seen.keys() == {("in0", ids[0]), ("in2", ids[2])}
        assert min(seen.values()) >= 20
        assert t.here("ringtap report trace.ctf").out.count("getppid") == 1


def test_context_in_the_middle_of_a_switch(t):
    """The old task calls switch_mm_irqs_off() after sched_switch."""
    (t / "work.sh").write_text(INSIDE + f"""
        stat -c %i {BOX}; taskset -cp 1 $$ >/dev/null
        inside {BOX} load sleeps 20""")
    with cgroups(t):
        out = t.record("--lane ring --context cgroup -p function -l "
                       "'*switch_mm*' -l 'finish_task_switch*'"
                       " bash work.sh").result.out
    pid, begin, end = load_run(out)
    calls = [e for e in read(t / "trace.ctf") if begin < e.time < end]
    assert sum(e.tid == pid for e in calls) >= 20
    for call in calls:
        assert (call.context["cgroup"] == int(out.split()[0])) == (
            call.tid == pid), call


def test_analyze_a_container(t):
    (t / "work.sh").write_text(
        INSIDE + f"load getppid 50; inside {BOX} load getppid 7")
    with cgroups(t):
        answer = json.loads(t.sh(f"ringtap analyze syscalls --json --cgroup "
                                 f"{BOX} -- bash work.sh").out)
    assert [row["count"] for row in answer["syscalls"]
            if row["name"] == "getppid"] == [7]


def test_spellings_and_mistakes(t):
    (t / "work.sh").write_text(
        INSIDE + f"load getppid 5; inside {BOX}/inner load getppid 2")
    with cgroups(t):
        for name in (f"{BOX}/inner/", "/ringtap-box", "ringtap-box/inner",
                     "0::/ringtap-box"):
            assert t.record(f"--cgroup {name} -e sys_enter_getppid "
                            "bash work.sh").events == 2, name
        record = "ringtap record -e sched_switch --cgroup"
        for name in "/no/such", "/etc", f"{BOX}/cgroup.procs":
            t.refuses(f"{record} {name} true", 1, f"no cgroup '{name}'")
        t.refuses(f"{record} 1 true", 1, "that of process 1 is /\n")
        t.refuses(f"{record} {BOX} --no-module true", 2, "needs the module")
        t.refuses(f"{record} {BOX} --cgroup {BOX}2 true", 2, "twice")
        t.refuses("ringtap record --context cgroup -p wakeup -o x.dat true", 2,
                  "needs the module")
        assert "was removed" in t.sh(
            f"mkdir {BOX}/gone; {record} {BOX}/gone rmdir {BOX}/gone").err
