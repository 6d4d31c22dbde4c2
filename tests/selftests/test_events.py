# SPDX-License-Identifier: GPL-2.0-only
"""Tests of the options that select events, tasks and CPUs."""

import re

from kernels import only_with, with_symbols
from readers import assert_same_events, load_run, read, report
from recordings import FORMATS, RESET, Together, in_both_formats


def test_why_a_task_ran_late(t):
    run = Together(t, "-e sched_switch -e 'sched_wak*' -e 'sched_migrate*'",
                   "taskset -c 0 bash -c 'exec taskset -c 1 load sleeps 20'")
    pid = load_run(run.result.out)[0]
    for name in ("sched_switch", "sched_waking", "sched_wakeup",
                 "sched_migrate_task"):
        field = "next_pid" if "switch" in name else "pid"
        about = run.assert_agree(
            lambda e: e.name == f"sched:{name}" and e[field] == pid)
        assert len(about) >= (1 if "migrate" in name else 20)
    assert run.summaries["auto.ctf"].ring == 0


def test_subsystem_less_its_noise(t):
    run = Together(t, "-e kmem -v -e kfree", "taskset -c 1 load mixed 2")
    pid = load_run(run.result.out)[0]
    assert len(run.assert_agree(lambda e: e.tid == pid)) > 300
    for trace in run.traces.values():
        assert "kmalloc" in trace.names() and "kfree" not in trace.names()


def test_spellings(t):
    for pattern in ("ringtap_test", "ringtap_test:", "ringtap_test/*",
                    "ringtap_t*:[lns]*", "*gtap_te*"):
        summary = t.record(f"-e '{pattern}' true")
        assert summary.ring == 3 and not summary.direct, pattern
    assert t.record("-e ringtap_test/sized -e :numbered true").ring == 2


def test_module_comes_and_goes(t):
    """A module's init and exit events are kept, and no event is lost."""
    t.sh("rmmod ringtap_test")
    run = Together(t, "-i -e 'ringtap_*' -e sys_enter_getppid", """
        for round in 1 2; do
            insmod $MODULES/tests/ringtap_test.ko; job sized $round
            load getppid 100; rmmod ringtap_test
            insmod $MODULES/tests/ringtap_other.ko; rmmod ringtap_other
        done""", ("ring",), peer=False)
    t.sh("insmod $MODULES/tests/ringtap_test.ko")
    pids = {load_run(line)[0] for line in run.result.out.splitlines()}
    for trace in run.traces.values():
        story = [e["stage"] if "stage" in e.fields else e.name.split(":")[1]
                 for e in trace if e.name.startswith("ringtap_")]
        assert story == ["init", "sized", "exit", "other"] * 2
        assert {e["value"] for e in trace.named("other")} == {
            0x1122334455667788}
        assert sum(e.tid in pids for e in trace) == 200 and not trace.gaps


def test_module_goes_without_ringtap_ko(t):
    """ftrace clears the buffer on unload, so ringtap must report a gap."""
    summary = t.record(
        "--no-module -B x -s 1000 -e ringtap_test bash -c 'job sized 1; "
        "wait_for is_read x; rmmod ringtap_test'", "user space")
    t.sh("insmod $MODULES/tests/ringtap_test.ko")
    assert summary.has_gap and "unknown number" in summary.result.err
    assert read(t / "trace.ctf").named("sized")

    # The gap must be reported even if nothing had been read yet. In that case,
    # ftrace's counters do not show that the buffer was cleared.
    t.sh("insmod $MODULES/tests/ringtap_other.ko")
    assert t.record("--no-module -e other rmmod ringtap_other",
                    "user space").has_gap


def test_filter(t):
    run = Together(t, "-e sched_switch -f 'prev_comm == \"picked\"' "
                   "-e sched_waking", "load sleeps 10 picked; load sleeps 3")
    switches = run.assert_agree(lambda e: e.name == "sched:sched_switch")
    assert len(switches) >= 10
    assert {e["prev_comm"] for e in switches} == {"picked"}
    summary = run.summaries["auto.ctf"]
    assert (summary.direct, summary.ring) == (2, 0)

    t.record("-e sched_switch -f 'prev_pid == 1' -f 'next_pid < 0' sleep 0.2")
    assert not read(t / "trace.ctf")
    summary = t.record("-e sched -f 'prev_pid == 1' true")
    assert "recorded unfiltered" in summary.result.err


def test_bad_filter_and_trigger(t):
    message = t.refuses("ringtap record -e sched_switch -f "
                        "'prev_pid == 1 && nope > 2' true", 1,
                        "sched:sched_switch", "Field not found")
    command, caret = message.splitlines()[-2:]
    assert 0 <= caret.index("^") - command.index("nope") <= len("nope") + 1
    t.refuses("ringtap record -e sched_switch -R nonsense true", 1,
              "trigger 'nonsense'", "sched:sched_switch")
    for options, cause in (("-R '!traceoff'", "removes a trigger"),
                           ("-R traceoff -R traceoff:2", "of that kind"),
                           (f"-f {'a' * 70000}", "longer than")):
        t.refuses(f"ringtap record -e sized {options} true", 1, cause)


@with_symbols
def test_stacktrace_trigger(t):
    run = Together(t, "-e sched_process_exit -R stacktrace -e sched_waking",
                   "taskset -c 1 load getppid 1", peer=False)
    pid = load_run(run.result.out)[0]
    for trace in run.traces.values():
        assert [e.tid for e in trace.named("kernel_stack")].count(pid) == 1
    assert "=> do_exit" in "".join(report(t / "auto.dat"))


def test_traceoff_stops_everything(t):
    run = Together(t, "-e sched_process_exit -e raw_syscalls -v -e sized "
                   "-R traceoff", "load getppid 5 before; job sized 1; "
                   "load getppid 5 after; echo late >$T/trace_marker",
                   peer=False)
    end_of_first = load_run(run.result.out)[2]
    second = load_run(run.result.out.splitlines()[1])
    for output, trace in run.traces.items():
        assert run.summaries[output].direct == 0
        assert trace.named("sched_process_exit")[-1]["comm"] == "before"
        assert end_of_first < trace[-1].time < second[1]
        assert not trace.named("sized")


def test_starting_does_not_fire_a_trigger_on_write(t):
    t.record("-e ringtap_test:numbered -v -e sys_exit_write "
             "-R 'traceoff if ret == 1' bash -c 'job numbered 1'")
    assert len(read(t / "trace.ctf").named("numbered")) == 3


def test_enable_event_trigger(t):
    t.record("-e sized -R enable_event:ringtap_test:numbered bash -c "
             "'job numbered 1; job sized 1; job numbered 2'")
    assert len(read(t / "trace.ctf").named("numbered")) == 6


@only_with("HIST_TRIGGERS")
def test_triggers_are_set_in_the_order_given(t):
    """The second trigger uses a variable of the first, so the order matters.

    Both orders are tested, so one of them differs from the kernel's event
    order.
    """
    t.sh("echo 's:made u64 gap; int pid' >>$T/dynamic_events")
    for first, second in ("enter", "exit"), ("exit", "enter"):
        first, second = f"sys_{first}_getppid", f"sys_{second}_getppid"
        options = (
            f"-e {first} -R 'hist:keys=common_pid:at=common_timestamp "
            """if comm == "picked"' """
            f"-e {second} -R 'hist:keys=common_pid:gap=common_timestamp-$at:"
            f"onmatch(syscalls.{first}).made($gap,common_pid)' "
            "-e synthetic:made")
        summary = t.record(f"{options} load getppid 20 picked")
        assert "warning" not in summary.result.err
        made = read(t / "trace.ctf").named("made")
        assert [e["pid"] for e in made] == [
            load_run(summary.result.out)[0]] * (20 - ("exit" in first))
        t.sh(f"""
            trace-cmd start -B peer {options}; load getppid 20 picked
            trace-cmd extract -B peer -o peer.dat
            echo 0 >$T/instances/peer/events/enable
            for event in {second} {first}; do
                : >$T/instances/peer/events/syscalls/$event/trigger
            done; rmdir $T/instances/peer; {RESET}""")
        assert sum(" made:" in line
                   for line in report(t / "peer.dat")) == len(made)
    # This removal fails if a trigger that uses the event was left behind.
    t.sh("echo '!s:made' >>$T/dynamic_events")


def test_events_after_v_keep_their_triggers_and_filters(t):
    t.sh("rmmod ringtap_test")
    out = t.record("-i -e sys_enter_getppid -v -e sized -R traceoff bash -c '"
                   "insmod $MODULES/tests/ringtap_test.ko; load getppid 3; "
                   "job sized 1; load getppid 5; true'").result.out
    tids = [e.tid for e in read(t / "trace.ctf")]
    assert [tids.count(load_run(line)[0])
            for line in out.splitlines()] == [3, 0]

    summary = t.record(
        "-e sized -R enable_event:syscalls:sys_enter_getppid -v -e "
        "sys_enter_getppid -f 'comm == \"picked\"' bash -c "
        "'job sized 1; load getppid 3 picked; load getppid 5'")
    assert len(read(t / "trace.ctf").named("sys_enter_getppid")) == 3
    assert "warning" not in summary.result.err


def test_options_of_ftrace_reach_every_event(t):
    t.sh("mkdir $T/instances/x; echo 1 >$T/instances/x/options/stacktrace")
    t.record("-B x -e sys_enter_getppid -F load getppid 3; "
             "rmdir $T/instances/x")
    assert len(read(t / "trace.ctf").named("kernel_stack")) == 3

    out = t.sh("""
        ringtap start -O nooverwrite -b 64 -e sys_enter_getppid
        taskset -c 1 load getppid 3 oldest; taskset -c 1 load getppid 50000
        ringtap extract""").out
    assert sum(e.tid == load_run(out)[0] for e in read(t / "trace.ctf")) == 3


def test_options_without_effect_are_named(t):
    for command, *words in (
            ("record -e sized -l vfs_read -n vfs_write -d -s 9 --poll --temp "
             "/run --name a --file-version 6 -C counter --date -v true",
             "-l has", "-n has", "-d has", "-s has", "--temp has", "-v has",
             "--name has", "--file-version has", "--date has"),
            ("record -v -e sized -f 'a > 1' -o a -o b.dat --index -q true",
             "'a > 1' has", "no event to record", "last -o", "--index has"),
            ("stream -e sized -s 9 -O nomarkers true", "-s has", "nomarkers"),
            ("start -e sized --poll", "--poll has"),
            ("snapshot -s --format dat", "--format has"),
            ("restart --name a --name default", "last --name"),
            ("extract --date --temp /run", "--date has", "--temp has"),
            ("record -e sized -l vfs_read:traceon -s 9 --date --temp /run "
             "--file-version 6 -v -e kfree -o c.dat true",)):
        message = t.sh(f"ringtap {command}").err
        assert message.count("warning") == len(words), message
        assert all(word in message for word in words), message


def test_one_task_like_ftrace(t):
    for follow in "", "-c":
        options = f"-e sched -e raw_syscalls -P $pid {follow}"
        outputs = [f"{lane}{follow}.{kind}" for lane in ("auto", "ring")
                   for kind in FORMATS]
        pid = int(t.sh(f"""
            rm -f /dev/shm/go; mkfifo /dev/shm/go
            taskset -c 1 bash -c 'read </dev/shm/go; exec load mixed 3' >pid &
            pid=$!; echo $pid
            wait_for grep -q wait_for_partner /proc/$pid/wchan
            for out in {' '.join(outputs)}; do
                ringtap record {options} --lane ${{out:0:4}} -o $out \\
                    bash -c "touch $out.on; tail -s .1 --pid $pid -f /dev/null
                    " 2>$out.log &
                wait_for test -e $out.on
            done
            trace-cmd record -C mono {options} -o peer.dat bash -c \\
                "wait_for peer_is_reading; echo >/dev/shm/go
                tail -s .1 --pid $pid -f /dev/null" >&2
            wait; {RESET}""").out)
        peer = read(t / "peer.dat")
        family = {pid} | {e["child_pid"] for e in
                          peer.named("sched_process_fork") if e.tid == pid}
        assert [e for e in peer.named("sched_switch")
                if e["next_pid"] == pid and e.tid != pid]
        for output in outputs:
            trace = read(t / output)
            assert bool(t.summary(f"{output}.log").direct) == (
                output.startswith("auto"))
            assert {e.tid for e in trace.named("sys_enter")} == (
                family if follow else {pid})
            assert_same_events(trace, peer)


def test_only_the_command(t):
    for lane in "auto", "ring":
        for summary, trace in in_both_formats(
                t, f"--lane {lane} -e raw_syscalls -e sched_switch -F "
                "load mixed 2"):
            pid = load_run(summary.result.out)[0]
            assert {e.tid for e in trace.named("sys_enter")} == {pid}
            switches = [(e["prev_pid"], e["next_pid"])
                        for e in trace.named("sched_switch")]
            assert all(pid in switch for switch in switches)
            assert (0, pid) in switches


def test_ends_with_its_pid(t):
    t.sh("""
        mkfifo /run/go; cat /run/go &
        ringtap record -e sched_process_exit -P $! &
        wait_for test -e trace.ctf; : >/run/go; wait $!; rm /run/go""")
    assert [e["comm"] for e in read(t / "trace.ctf")] == ["cat"]
    t.refuses("ringtap record -e sched -P 4000000 -o x", 1, "no such task")


def test_some_cpus(t):
    run = Together(t, "-M 2 -e raw_syscalls -e sys_enter_getppid",
                   "taskset -c 0 load getppid 50; "
                   "taskset -c 1 load getppid 70", ("auto", "ring"), False)
    pid = load_run(run.result.out.splitlines()[1])[0]
    for trace in run.traces.values():
        assert {e.cpu for e in trace} == {1}
        assert sum(e.tid == pid for e in
                   trace.named("sys_enter_getppid")) == 70
        assert sum(e.tid == pid and e["id"] == 110
                   for e in trace.named("sys_exit")) == 70
    t.refuses("ringtap record -e sched -M 0 -o x true", 1, "none of")


def test_context_tells_threads_and_containers_apart(t):
    summary = t.record(
        "-e raw_syscalls:sys_enter --context pid,comm,vpid,vtid,pid_ns,uts_ns "
        "bash -c 'load threads 2 outer; unshare -fpu bash -c \"readlink "
        "/proc/self/ns/{pid,uts}; exec load threads 2 inner\"'")
    calls = [e for e in read(t / "trace.ctf") if e["id"] == 110]
    outer, inner = ([e for e in calls if e.context["comm"] == name]
                    for name in ("outer", "inner"))
    pid = load_run(summary.result.out)[0]
    assert len({e.tid for e in outer} - {pid}) == 2 and len(inner) == 2
    for event in outer:
        assert event.context["pid"] == event.context["vpid"] == pid
        assert event.context["vtid"] == event.tid
    spaces = list(map(int, re.findall(r"\[(\d+)\]", summary.result.out)))
    for event in inner:
        assert event.context["vpid"] == 1 and event.context["vtid"] < 9
        assert [event.context["pid_ns"], event.context["uts_ns"]] == spaces
        assert event.context["pid_ns"] != outer[0].context["pid_ns"]
    assert len(t.sh("ringtap report").out.splitlines()) == summary.events + 1

    t.refuses("ringtap record -e ringtap_test --context pid -o x true", 1,
              "direct lane")
    t.refuses("ringtap record -e sched --context pid -o x.dat true", 2, "CTF")
