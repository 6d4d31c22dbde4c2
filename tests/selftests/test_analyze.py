# SPDX-License-Identifier: GPL-2.0-only
"""Plants causes, and checks that `ringtap analyze` names and measures them.

A busy host can stretch any moment in a guest. So a planted time is only a
lower bound, and the exact time comes from the trace's own events.
"""

import re
import shlex
from collections import Counter, defaultdict

from answers import (LISTS, MS, SLOW_DISK, Answer, Schedule, Sum, ask,
                     assert_same, in_seconds, profile_of, sums_of_profile)
from background import recordings
from harness import parse_summary
from kernels import only_with, since, with_symbols
from readers import load_run, read, report

SOFTIRQS = ("HI", "TIMER", "NET_TX", "NET_RX", "BLOCK", "IRQ_POLL", "TASKLET",
            "SCHED", "HRTIMER", "RCU")


def ask_live(t, question, arguments):
    """Records and asks. Also returns stderr, with the command's output."""
    done = t.sh(f"ringtap analyze {question} --json {arguments}")
    return Answer(question, done.out), done.err


def planted(text):
    """Returns the thread id and the length that tools/plant.c printed."""
    tid, begin, end = map(int, re.search(r"plant (\d+) (\d+) (\d+)",
                                         text).groups())
    return tid, end - begin


def periods_of(trace, cpu):
    """Yields the begin, the end and the owner of each period on a CPU.

    An owner is a kind and a name, as in an answer.
    """
    # The handlers are kept by task, as PREEMPT_RT can preempt a softirq.
    handlers, since_time, pending = defaultdict(list), 0, []
    for event in (event for event in trace if event.cpu == cpu):
        system, name = event.name.split(":")
        stack = handlers[event.tid]
        if stack:
            yield since_time, event.time, stack[-1]
        else:
            pending.append((since_time, event.time))
        since_time = event.time
        if name == "sched_switch":
            owner = (("task", event["prev_comm"]) if event.tid
                     else ("idle", "idle"))
            yield from ((*period, owner) for period in pending)
            pending = []
        elif name == "irq_handler_entry":
            stack.append(("irq", event["name"]))
        elif name == "softirq_entry":
            stack.append(("softirq", SOFTIRQS[event["vec"]]))
        elif system == "irq_vectors" and name.endswith("_entry"):
            stack.append(("irq", name.removesuffix("_entry")))
        elif system.startswith("irq") and name.endswith("_exit") and stack:
            stack.pop()


def owners_between(trace, cpu, begin, end):
    found = Counter()
    for first, last, owner in periods_of(trace, cpu):
        found[owner] += max(0, min(last, end) - max(first, begin))
    return +found


def check_wait(t, trace, live, wakeup):
    """Checks the answer for the wait that `wakeup` begins. Returns its causes.

    The host may have made another wait of the task longer, so this one is
    picked with --from and --to.
    """
    tid = wakeup["pid"]
    switch = next(e for e in trace.named("sched_switch")
                  if e.time > wakeup.time and e["next_pid"] == tid)
    row = ask(t, "latency", f"--from {in_seconds(wakeup.time)} "
              f"--to {in_seconds(switch.time)} out").row(tid=tid)
    worst = row["worst"]
    assert (row["count"], row["max_ns"]) == (1, switch.time - wakeup.time)
    assert (worst["begin_ns"], worst["cpu"]) == (wakeup.time, switch.cpu)
    causes = {(cause["kind"], cause["name"]): cause["ns"]
              for cause in worst["causes"]}
    assert_same(causes, owners_between(trace, switch.cpu, wakeup.time,
                                       switch.time))
    assert list(causes.values()) == sorted(causes.values(), reverse=True)

    lines = re.findall(r"(\d+\.\d{9}): (\w+):", t.here(worst["report"]).out)
    assert lines[0] == (in_seconds(wakeup.time), "sched_wakeup"), lines[0]
    assert lines[-1] == (in_seconds(switch.time), "sched_switch"), lines[-1]

    ours = live.row(tid=tid)
    assert ours["max_ns"] > row["max_ns"] or ours["worst"] == worst
    for task in live:
        assert task["max_ns"] == sum(cause["ns"]
                                     for cause in task["worst"]["causes"])
    assert not live.whole["lost"]
    return causes


def test_real_time_hog(t):
    live, _ = ask_live(t, "latency", "-o out -- late victim woken 200")
    trace = read(t / "out")
    # The hog wakes the victim itself.
    hog = next(e.tid for e in trace.named("task_rename")
               if e["newcomm"] == "hog")
    wakeup = next(e for e in trace.named("sched_wakeup")
                  if (e.tid, e.level, e["comm"]) == (hog, 0, "victim"))
    causes = check_wait(t, trace, live, wakeup)
    assert sum(causes.values()) >= 199 * MS and causes["task", "hog"]

    window = (f"--from {in_seconds(wakeup.time)} "
              f"--to {in_seconds(wakeup.time + sum(causes.values()))}")
    text = t.here(f"ringtap analyze latency --task victim {window} out").out
    assert f"victim-{wakeup['pid']} waited " in text, text
    assert re.search(rf"task +hog-{hog}\n", text), text
    assert f"{window} out\n" in text, text


def run_long_handler(t, job):
    """Returns the trace, and the causes of the planted wait."""
    live, said = ask_live(t, "latency", "-o out -- bash -c "
                          f"'echo sleeper $$; job {job} 50 1'")
    tid = int(re.search(r"sleeper (\d+)", said)[1])
    trace = read(t / "out")
    end = next(e.time for e in trace.named("irq_handler_exit")
               if e["irq"] == line_of_module(trace))
    wakeup = [e for e in trace.named("sched_wakeup")
              if e["pid"] == tid and e.time < end][-1]
    return trace, check_wait(t, trace, live, wakeup)


def line_of_module(trace):
    return next(e["irq"] for e in trace.named("irq_handler_entry")
                if e["name"] == "ringtap_test")


def check_own_times(t, trace, *owners):
    """Checks `irq` against the events, and returns its answer for CPU 1."""
    # Begin and end at switches, where no interrupt is cut in two.
    switches = [e.time for e in trace.named("sched_switch") if e.cpu == 1]
    begin, end = switches[0], switches[-1]
    answer = ask(t, "irq", f"--cpu 1 --from {in_seconds(begin)} "
                 f"--to {in_seconds(end)} out")
    times = owners_between(trace, 1, begin, end)
    for kind, name in owners:
        row = answer.row(kind=kind, name=name)
        assert row["total_ns"] == times[kind, name]
    assert not answer.left_out["incomplete"]
    return answer


def test_long_interrupt(t):
    trace, causes = run_long_handler(t, "long_irq")
    assert causes["irq", "ringtap_test"] >= 50 * MS

    answer = check_own_times(t, trace, ("irq", "ringtap_test"),
                             ("irq", "local_timer"))
    handler = answer.row(name="ringtap_test")
    assert (handler["count"], handler["irq"]) == (1, line_of_module(trace))
    assert handler["max_ns"] == handler["elapsed_ns"] >= 50 * MS
    # The handler runs inside the timer's interrupt.
    timer = answer.row(name="local_timer")
    assert timer["elapsed_ns"] - timer["total_ns"] == handler["total_ns"]


def test_long_softirq(t):
    trace, causes = run_long_handler(t, "long_softirq")
    assert causes["irq", "ringtap_test"] >= 50 * MS
    # The timer's ticks take their share of the softirq's 50 ms.
    assert causes["softirq", "HRTIMER"] and sum(causes.values()) >= 100 * MS

    answer = check_own_times(t, trace, ("irq", "ringtap_test"),
                             ("irq", "local_timer"), ("softirq", "HRTIMER"))
    softirq = answer.row(name="HRTIMER")
    assert softirq["max_elapsed_ns"] >= 100 * MS
    assert softirq["elapsed_ns"] - softirq["total_ns"] >= answer.row(
        name="ringtap_test")["total_ns"]


@with_symbols
def test_lock_holder(t):
    answer, said = ask_live(t, "offcpu", "--user-stacks -F -o out -- "
                            "plant lock 200")
    row, = (row for row in answer if "flock" in row["stack"])
    assert (row["comm"], row["waker"], row["state"], row["count"]) == (
        "waiter", "holder", "S", 1)
    assert 200 * MS <= row["total_ns"] == row["max_ns"] <= planted(said)[1]
    kernel = row["stack"][:row["kernel_frames"]]
    user = row["stack"][row["kernel_frames"]:]
    assert kernel[:2] == ["__schedule", "schedule"], kernel
    assert any(name.endswith("sys_flock") for name in kernel), kernel
    assert user[:3] == ["flock", "enter_section", "do_work"], user
    assert not answer.left_out["incomplete"]

    folded = t.here("ringtap analyze offcpu --folded --task waiter out").out
    assert (f"waiter;{';'.join(reversed(row['stack']))} {row['total_ns']}"
            in folded.splitlines()), folded
    text = t.here("ringtap analyze offcpu --task waiter out").out
    assert re.search(r"waiter +holder\n.*flock.*\n +flock < enter_section",
                     text), text


@since(6, 12)
def test_slow_disk(t):
    t.need_guest()
    (t / "work").write_text("""
        dd="dd status=none bs=8k"
        $dd if=/dev/nullb0 of=/dev/null iflag=direct count=10
        $dd if=/dev/zero of=/dev/nullb0 oflag=direct,dsync count=3
        $dd if=/dev/zero of=/dev/nullb0 oflag=direct conv=fsync count=2""")
    answer = Answer("io", t.sh(SLOW_DISK + """
        cat /sys/block/nullb0/stat >before
        ringtap analyze io --json --histogram -o out -- bash -e work
        cat /sys/block/nullb0/stat >after""").out)
    before, after = (int((t / name).read_text().split()[15])
                     for name in ("before", "after"))
    assert after - before >= 4
    row = answer.row(name="nullb0")
    assert (row["count"], row["bytes"], row["errors"]) == (
        15 + after - before, 15 * 8192, 0)
    assert not answer.whole["left_out"], answer.whole

    # The requests come one at a time, so each ends at the next completion.
    events = read(t / "out").named("block_rq_issue", "block_rq_complete")
    times = sorted(end.time - begin.time
                   for begin, end in zip(events, events[1:])
                   if begin.name.endswith("issue"))
    assert Sum.of_row(row) == Sum.of(times) and times[0] >= 20 * MS
    for key, exact in ("p50_ns", times[(len(times) - 1) // 2]), (
            "p99_ns", times[-1]):
        assert abs(row[key] - exact) <= 0.008 * exact, (key, row, times)
    for bucket in row["histogram"]:
        assert bucket["count"] == sum(
            bucket["from_ns"] <= time < bucket["below_ns"] for time in times)
    assert sum(bucket["count"] for bucket in row["histogram"]) == len(times)


@since(6, 12)
def test_two_readers_at_once(t):
    t.need_guest()
    (t / "work").write_text("""
        for first in 0 100; do
            dd status=none bs=4k if=/dev/nullb0 of=/dev/null iflag=direct \\
                count=20 skip=$first &
        done; wait""")
    answer = Answer("io", t.sh(SLOW_DISK + "ringtap analyze io --json "
                               "--histogram -o out -- bash work").out)
    row = answer.row(name="nullb0")
    assert (row["count"], row["bytes"]) == (40, 40 * 4096), answer.whole
    assert row["histogram"][0]["below_ns"] > 20 * MS


def check_failures(answer, rounds):
    """Checks the calls of `load failures`."""
    chdir, fchdir = answer.row(name="chdir"), answer.row(name="fchdir")
    assert (chdir["count"], chdir["errors"], chdir["by_error"]) == (
        4 * rounds, 3 * rounds, {"ENOENT": 2 * rounds, "ENOTDIR": rounds})
    assert (fchdir["count"], fchdir["errors"], fchdir["by_error"]) == (
        rounds, rounds, {"EBADF": rounds})
    assert not answer.whole["lost"] and not answer.left_out["incomplete"]
    return chdir["total_ns"] + fchdir["total_ns"]


def test_calls_that_fail(t):
    answer, said = ask_live(t, "syscalls", "-F -- load failures 25")
    _, begin, end = load_run(said)
    assert 0 < check_failures(answer, 25) < end - begin
    assert not answer.having(name="exit_group")
    # ringtap's own search for the command in PATH does not count.
    assert answer.row(name="execve")["errors"] == 0


def test_both_kinds_of_call_event(t):
    t.record("-e raw_syscalls -e syscalls -F -o both load failures 25")
    t.here("ringtap convert -e raw_syscalls both raw\n"
           "ringtap convert -e syscalls both named")
    counts = {}
    for name in "both", "raw", "named":
        answer = ask(t, "syscalls", name)
        check_failures(answer, 25)
        counts[name] = {row["name"]: (row["count"], row["by_error"])
                        for row in answer}
    assert counts["both"] == counts["raw"] == counts["named"]


@only_with("IA32_EMULATION")
def test_calls_of_a_32_bit_program(t):
    # The numbers are close and exit. With 64 bits, they are lstat and write.
    (t / "old.s").write_text("""
        .globl _start
        _start: .rept 7
                mov $6, %eax; mov $-1, %ebx; int $0x80
                .endr
                mov $1, %eax; mov $0, %ebx; int $0x80
        """)
    t.here("as --32 -o old.o old.s; ld -m elf_i386 -o old old.o")
    answer, _ = ask_live(t, "syscalls", "-F -- ./old")
    row = answer.row(name="close (32-bit)")
    assert (row["count"], row["by_error"]) == (7, {"EBADF": 7})
    assert not answer.having(name="lstat")
    assert not answer.left_out["incomplete"]


def calls_of(path, is_selected=lambda chain: True):
    """Reads function_graph with trace-cmd. Returns Sums and own times by name.

    `is_selected` gets a call's chain of names, the outermost first.
    """
    sums, own, stacks = defaultdict(Sum), Counter(), defaultdict(list)
    for line in report(path, "-R", "-t", "-N"):
        found = re.search(r"-(\d+) +\[\d+\].* funcgraph_(entry|exit): +"
                          r"func=(\S+)", line)
        if not found:
            continue
        stack = stacks[found[1]]
        if found[2] == "entry":
            stack.append([found[3], 0])
            continue
        chain = [name for name, _ in stack]
        name, in_callees = stack.pop()
        if is_selected(chain):
            begin, end = (int(re.search(rf"{key}=(\w+)", line)[1], 16)
                          for key in ("calltime", "rettime"))
            sums[name] += Sum.of([end - begin])
            # ftrace reads `rettime` before it writes the exit. An interrupt
            # in between looks like a callee, but is not part of the time.
            own[name] += max(end - begin - in_callees, 0)
            in_callees = end - begin
        if stack:
            stack[-1][1] += in_callees
    return sums, own


def check_functions(answer, sums, own):
    assert_same(answer.sums("name"), sums)
    assert_same({row["name"]: row["self_ns"] for row in answer}, own)


@with_symbols
def test_functions(t):
    top, deep = "write_run", "ringtap_test_descend"
    answer, _ = ask_live(
        t, "functions", f"-g {top} -l '*r*' -n 'kernel_param_*' -F -o out.dat "
        "-- bash -c 'job stack 4; job stack 2'")
    assert answer.row(name=top)["count"] == 2
    assert answer.row(name=deep)["count"] == 5 + 3
    assert all("r" in row["name"] and "kernel_param_" not in row["name"]
               for row in answer)
    assert not answer.whole["left_out"]
    check_functions(answer, *calls_of(t / "out.dat"))
    # --profile subtracts the times of the two events, and not those that the
    # tracer measured and put in the exit. So only its counts are the same.
    theirs = sums_of_profile(profile_of(t / "out.dat"), r"func: (.*)\(\)")
    assert_same({row["name"]: row["count"] for row in answer},
                {name: calls.count for name, calls in theirs.items()})

    for options, is_selected in (
            (f"-g {deep}", lambda chain: deep in chain),
            (f"-l {top} -l 'ringtap_t*'",
             lambda chain: chain[-1] in (top, deep)),
            (f"-n {deep}", lambda chain: chain[-1] != deep)):
        check_functions(ask(t, "functions", f"{options} out.dat"),
                        *calls_of(t / "out.dat", is_selected))

    tree = ask(t, "functions", f"-g {top} out.dat")
    _, own = calls_of(t / "out.dat", lambda chain: top in chain)
    total = sum(own.values())
    assert sum(row["self_ns"] for row in tree) == total
    assert total >= tree.row(name=top)["total_ns"]
    text = t.here(f"ringtap analyze functions --folded -g {top} out.dat").out
    folded = dict(line.rsplit(" ", 1) for line in text.splitlines())
    assert sum(map(int, folded.values())) == total
    assert max(chain.count(deep) for chain in folded) == 5


def test_spinning_task_that_moves(t):
    answer, said = ask_live(t, "cpu", "-F -o out -- plant moves 7")
    tid, _ = planted(said)
    row = answer.row(tid=tid)
    schedule = Schedule(read(t / "out"))
    slices = schedule.slices[tid]
    assert (row["comm"], row["migrations"]) == ("mover", 7)
    assert row["total_ns"] == sum(slices) >= 70 * MS
    assert row["max_ns"] == max(slices)
    assert row["switches"] == len(schedule.exits[tid]) >= 7
    # The kernel shows a task that was runnable as R or R+.
    assert row["preemptions"] == sum(s.prev == tid and s.state in (0, 256)
                                     for s in schedule.switches)
    assert {row["comm"] for row in answer} == {"plant", "mover"}


def test_no_interval_spans_a_loss(t):
    # dd is woken just before the buffer overflows, but cannot run. In the loss
    # it reads and blocks again. Its next events come after the loss, and would
    # fit those from before it.
    (t / "work").write_text("""
        mkfifo /run/bytes; exec 3<>/run/bytes; rm /run/bytes
        dd bs=1 count=2 status=none of=/dev/null <&3 & reader=$!
        wait_for grep -q '(dd) S' /proc/$reader/stat
        chrt -fp 1 $$
        kill -STOP $PPID; wait_for grep -q ') T' /proc/$PPID/stat
        echo >&3
        for ((i = 0; i < 4000; i++)); do kill -0 $$; done
        chrt -op 0 $$; load sleeps 5 >middle
        kill -CONT $PPID
        wait_for eval "! grep -q ') [RD]' /proc/$PPID/task/*/stat"
        echo >&3; wait; load sleeps 2""")
    summary = t.record("-b 256 -e sched_switch -e sched_wakeup -e raw_syscalls"
                       " -o out taskset -c 1 bash work")
    assert summary.lost_by_cpu[1] > 1000
    middle = in_seconds(load_run((t / "middle").read_text())[1])
    for question in "latency", "offcpu", "syscalls", "cpu":
        whole, first, second = (
            ask(t, question, f"--cpu 1 {options} out")
            for options in ("", f"--to {middle}", f"--from {middle}"))
        assert whole.whole["lost"] == summary.lost
        assert whole.left_out["loss"], question
        assert first and second, question
        ours, parts = (sum(map(Sum.of_row, rows), Sum())
                       for rows in (whole, first + second))
        # cpu divides the slice in the middle, so only its total is the same.
        assert ours == parts or (question, ours.total) == (
            "cpu", parts.total), question
        text = t.here(f"ringtap analyze {question} out").out
        assert "lost" in text, text


def test_small_buffer_loses_calls(t):
    (t / "work").write_text("""
        kill -STOP $PPID; wait_for grep -q ') T' /proc/$PPID/stat
        load getppid 5000; kill -CONT $PPID""")
    answer, said = ask_live(t, "syscalls", "-b 32 -o out -- bash work")
    assert answer.whole["lost"] == parse_summary(None, said).lost > 5000
    assert answer.whole["left_out"]


def test_chunks_of_a_rotation(t):
    t.sh("""
        ringtap start -e raw_syscalls -b 4M -o /run/days
        load failures 10; ringtap rotate; load failures 20; ringtap rotate
        load failures 30; ringtap stop; mv /run/days .""")
    chunks = sorted(str(path) for path in (t / "days").glob("chunk-*"))
    assert len(chunks) == 3
    parts = [ask(t, "syscalls", chunk) for chunk in chunks]
    whole = ask(t, "syscalls", " ".join(reversed(chunks)))
    check_failures(whole, 60)
    assert sum((Sum.of_row(row) for part in parts
                for row in part.having(name="chdir")),
               Sum()) == Sum.of_row(whole.row(name="chdir"))


def test_snapshot_of_a_late_task(t):
    t.sh("""
        ringtap start --snapshot-after 0 --snapshot-on-latency victim:400ms
        late victim woken 500
        has_snapshot() {
            ringtap status --json >status.json
            grep -q '"snapshots": [1-9]' status.json
        }
        wait_for has_snapshot; ringtap reset""")
    wait = recordings(t, "status.json")["default"]["last_wait"]
    path = t / "snapshots/default-spike-000001"
    row = ask(t, "latency", path).row(tid=wait["tid"], comm="victim")
    assert min(row["max_ns"], wait["ns"]) >= 499 * MS
    # The trigger and the recording each read the clock, one after the other.
    # So the trigger's times lie between the neighbours of the same two events.
    times = [e.time for e in read(path) if e.cpu == row["worst"]["cpu"]]
    begin = row["worst"]["begin_ns"]
    end, their_end = begin + row["max_ns"], wait["begin_ns"] + wait["ns"]
    for ours, theirs in (begin, wait["begin_ns"]), (end, their_end):
        assert ours in times
        low, high = sorted((ours, theirs))
        assert not any(low < time < high for time in times), (row, wait)
    assert ("task", "hog") in [(cause["kind"], cause["name"])
                               for cause in row["worst"]["causes"]]


def test_live_form_leaves_nothing(t):
    done = t.sh("""
        export TMPDIR=$PWD/tmp; mkdir tmp
        ringtap analyze latency -- bash -c 'echo $TMPDIR/*/*; load sleeps 2' \\
            >text
        ringtap analyze cpu --json --no-module --duration 100ms >timed
        # Job control gives it a process group, as a terminal would.
        set -m
        ringtap analyze syscalls --json -- bash -c \\
            'load failures 5; : >started; exec sleep 999' >stopped &
        wait_for test -e started; kill -INT -$!; wait $!""")
    assert not list((t / "tmp").iterdir())
    text = (t / "text").read_text()
    assert text.startswith(f"{t / 'tmp'}/ringtap-"), text
    assert "keep the trace with -o OUT" in text and "report" not in text
    assert Answer("cpu", (t / "timed").read_text()).having(comm="ringtap")
    check_failures(Answer("syscalls", (t / "stopped").read_text()), 5)
    assert load_run(done.err)

    t.refuses("TMPDIR=$PWD/tmp ringtap analyze cpu -- no-such-command", 1,
              "no-such-command")
    t.refuses("ringtap analyze cpu --from 5 --to 2", 2, "is after --to")
    t.refuses("ringtap analyze cpu -F", 2, "-F needs a command")


def test_only_the_command(t):
    """The stranger makes its calls while the command waits for it."""
    (t / "work").write_text("load failures 3; echo >/run/go; read </run/done")
    for path in "", "--no-module":
        done = t.sh(f"""
            mkfifo /run/go /run/done; trap 'rm /run/go /run/done' EXIT
            (read </run/go; load failures 9 stranger >&2; echo >/run/done) &
            ringtap analyze syscalls --json {path} -F -- bash work; wait""")
        check_failures(Answer("syscalls", done.out), 3)


@since(6, 12)
def test_advice_records_what_is_missing(t):
    t.need_guest()
    t.record("-e ringtap_test:sized -o poor bash -c 'job sized 1'")
    t.here("ringtap convert poor poor.dat")
    script = SLOW_DISK
    for question in LISTS:
        command = f"ringtap analyze {question}"
        line, same = (t.here(f"{command} {name}", 1).err.split("\n\t")[1]
                      for name in ("poor", "poor.dat"))
        assert line == same and shlex.split(line)[:2] == ["ringtap", "record"]
        # Tracing every function would take an emulated guest very long.
        limit = "-l vfs_read" if question == "functions" else ""
        script += (f"{line.strip()} {limit} -o {question} dd if=/dev/nullb0 "
                   "of=/dev/null iflag=direct bs=4k count=3\n")
    t.sh(script)
    answers = {question: ask(t, question, question) for question in LISTS}
    for question in "latency", "offcpu", "cpu":
        assert answers[question].having(comm="dd"), question
    assert all(row["stack"] for row in answers["offcpu"].having(comm="dd"))
    assert answers["syscalls"].row(name="read")["count"] >= 3
    assert answers["functions"][0]["count"] >= 3
    assert answers["irq"].row(name="local_timer")["count"] >= 3
    assert answers["io"].row(name="nullb0")["count"] == 3
    for answer in answers.values():
        assert not re.search("has no|Without|ringtap record",
                             " ".join(answer.whole["notes"])), answer.whole
