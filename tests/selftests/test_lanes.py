# SPDX-License-Identifier: GPL-2.0-only
"""Tests that the direct lane matches ftrace, and when it is not used."""

import re

from guest import KERNELS, TOP
from kernels import before, long_form
from readers import (NEED_RESCHED, assert_probes_agree, assert_same_events,
                     by_place, load_run, read)
from recordings import BothLanes, Together, in_both_formats

# The systems whose events BUSY_SYSTEM raises.
SYSTEMS = ("block filemap irq kmem mmap napi net percpu power raw_syscalls "
           "sched signal skb sock syscalls task tcp timer workqueue").split()

# The events of SYSTEMS that may take the ring lane, because their probes need
# something that the kernel does not export to modules.
PRIVATE = {
    "kmem:kmem_cache_alloc", "kmem:kmem_cache_free", "kmem:rss_stat",
    "kmem:mm_page_alloc_extfrag", "net:net_dev_xmit_timeout",
    "sched:sched_move_numa", "sched:sched_stick_numa", "sched:sched_swap_numa",
    "sched:sched_skip_cpuset_numa", "workqueue:workqueue_queue_work",
}

BUSY_SYSTEM = """
load getppid 0
dd if=/dev/zero of=$LOOP bs=64k count=4 oflag=direct status=none
dd if=$LOOP of=/dev/null bs=4k count=9 status=none
load tcp 3 >/dev/null; echo knock >/dev/udp/127.0.0.1/9
timeout 0.05 sleep 9 || true
perl -e '$SIG{ALRM} = sub {}; alarm 1; select undef, undef, undef, 0.01'
taskset -c 0 bash -c 'exec taskset -c 1 load mixed 2' >/dev/null
load getppid 0
"""


def align(ours, theirs):
    """Returns the slice of `theirs` that corresponds to `ours`.

    `theirs` is from the ring lane. The direct lane's probes run first, so its
    copy of an event has the later timestamp.
    """
    start = min(number for number, e in enumerate(theirs)
                if e.name == ours[0].name and e.time >= ours[0].time)
    return theirs[start:start + len(ours)]


def lanes_of_events(t):
    return dict(map(str.split, t.sh("ringtap list -e").out.splitlines()))


def ring_notes(text):
    """Returns the ring lane's events by cause, from a summary or doctor."""
    return {cause: set(events.split(", ")) for events, cause in
            re.findall(r"ring lane: (.*?), as ([^;\n]*)", text)}


def test_no_event_loses_the_direct_lane(t):
    lanes = lanes_of_events(t)
    slow = {name for name, lane in lanes.items()
            if lane == "ring" and name.split(":")[0] in SYSTEMS}
    assert slow <= PRIVATE, slow - PRIVATE
    direct = [name for name, lane in lanes.items() if lane == "direct"]
    systems = {name.split(":")[0] for name in direct}
    assert systems >= set(SYSTEMS) and len(systems) > 50, sorted(systems)

    said = t.sh("ringtap doctor").out
    assert f"direct lane: {len(direct)} of {len(lanes)} events" in said
    assert ring_notes(said).keys() == {
        "the probe does not build for this kernel",
        "the module has no probe"}, said
    assert t.sh("modinfo -F depends $MODULES/kmod/ringtap.ko").out == "\n"


def test_events_of_a_module_that_comes_and_goes(t):
    """The driver sends its first commands while it is being loaded."""
    t.need_guest()
    cycle = "modprobe scsi_debug; modprobe -r scsi_debug\n"
    run = BothLanes(t, "-i -e scsi_dispatch_cmd_start -f 'opcode == 0x12'",
                    cycle * 2 + "test ! -e /sys/module/scsi_mod", others=True)
    assert run.summary.direct and not run.summary.ring
    assert_same_events(run.direct, run.ring)
    assert len(run.direct) >= 4 and len(run.direct) % 2 == 0

    # A module that was there at the start can be unloaded too.
    t.sh("modprobe scsi_mod")
    (t / "work.sh").write_text(f"modprobe -r scsi_mod; {cycle}")
    summary = t.record("-e scsi_dispatch_cmd_start -f 'opcode == 0x12' "
                       "bash -e work.sh")
    assert (summary.ring, summary.events) == (0, len(run.direct) // 2)


def test_fields_that_the_kernel_leaves_unset_are_zero(t):
    """The route has no gateway. Each call's record fills the memory before."""
    summary = t.record("-e fib_table_lookup -e raw_syscalls:sys_enter -f "
                       "'id < 0' -F taskset -c 1 load tcp 1")
    lookups = read(t / "trace.ctf").named("fib_table_lookup")
    assert lookups and not summary.ring
    assert not any(byte for e in lookups for byte in e["gw4"] + e["gw6"])


def test_late_events_on_the_ring_lane(t):
    t.sh("rmmod ringtap_test")
    said = t.record(
        "-i -e ringtap_test:sized --user-stacks --context pid -e "
        "sched_process_exit -e workqueue_queue_work "
        "insmod $MODULES/tests/ringtap_test.ko").result.err
    assert "a new module's events lack it" in said
    assert "get user stacks too: workqueue:workqueue_queue_work" in said
    assert int(t.record("-i -e no_such -e sched_switch -b 1M -B x cat "
                        "$T/instances/x/buffer_size_kb").result.out) >= 1024


def test_summary_says_why_the_ring_lane_is_taken(t):
    def notes(options):
        return ring_notes(t.record(f"{options} -o /run/out true; "
                                   "rm -r /run/out").result.err)

    assert notes("-e sched_switch -e sys_enter_openat") == {}
    assert notes("-e sched_switch -f 'prev_pid < 0' -e irq_handler_exit -R "
                 "stacktrace:1 -e workqueue -e sized -e sched_waking -R "
                 "stacktrace -e sched_wakeup -f 'pid < 0' -R stacktrace") == {
        "only ftrace can fire this trigger": {"irq:irq_handler_exit"},
        "only ftrace can combine a trigger with a filter or -T":
        {"sched:sched_wakeup"},
        "the probe does not build for this kernel":
        {"workqueue:workqueue_queue_work"},
        "the module has no probe": {"ringtap_test:sized"}}
    assert notes("-T -e sized -e workqueue_queue_work") == {
        "the module has no probe": {"ringtap_test:sized"},
        "the probe does not build for this kernel":
        {"workqueue:workqueue_queue_work"}}
    assert notes("--lane ring -e raw_syscalls -e 'softirq_*' -e sized") == {
        "--lane ring asks for it":
        {"2 of raw_syscalls", "3 of irq", "ringtap_test:sized"}}
    assert notes("-p function -l '^ksys_sync$'") == {
        "a pattern of -l or -n is more than a glob": {"the function tracer"}}


@before(5, 18)
def test_old_kernel_has_only_the_ring_lane(t):
    cause = "this kernel lacks features that the direct lane needs"
    said = t.sh("ringtap doctor").out
    assert ring_notes(said) == {cause: {"every event"}}, said
    assert re.search(r"(?m)^limit ring lane.*\n +fix: .*Linux 5\.18", said)
    for summary, trace in in_both_formats(
            t, "-e sched_switch -e sys_enter_getppid -F load getppid 5000"):
        assert ring_notes(summary.result.err) == {
            cause: {"sched:sched_switch", "syscalls:sys_enter_getppid"}}
        assert (summary.direct, summary.ring, summary.lost) == (0, 2, 0)
        assert len(trace.named("sys_enter_getppid")) == 5000
    summary = t.record("-p function -l vfs_write -F load getppid 0")
    assert ring_notes(summary.result.err) == {cause: {"the function tracer"}}
    assert summary.events == 1


def test_every_direct_event_equals_ftraces(t):
    lanes = lanes_of_events(t)
    direct = {name for name, lane in lanes.items()
              if lane == "direct" and name.split(":")[0] in SYSTEMS}
    assert lanes["ringtap_test:sized"] == "ring"

    (t / "work.sh").write_text(BUSY_SYSTEM)
    record = "ringtap record --no-filter -b 16M " + " ".join(
        [f"-e {system}" for system in SYSTEMS] + ["-v"] +
        [f"-e {name}" for name in lanes.keys() - direct
         if name.split(":")[0] in SYSTEMS])
    out = t.sh(f"""
        modprobe loop; truncate -s 1M /dev/shm/disk; perl -e 1
        export LOOP=$(losetup -f --show /dev/shm/disk); rm /dev/shm/disk
        trap 'losetup -d $LOOP; cp /dev/shm/*.dat .; rm /dev/shm/*.dat' EXIT
        {record} -o /dev/shm/lane.ring.dat --lane ring bash -c '
            {record} -o /dev/shm/lane.direct.dat bash work.sh 2>log'""").out
    summary = t.summary("log")
    assert (summary.direct, summary.ring) == (len(direct), 0)

    begin, end = (load_run(line)[1] for line in out.splitlines())
    ours, theirs = read(t / "lane.direct.dat"), read(t / "lane.ring.dat")
    assert not ours.lost and not theirs.lost
    compared, other_flags, moved = [], 0, 0
    theirs = by_place(theirs)
    for place, a in by_place(e for e in ours if begin < e.time < end).items():
        for our_event, their_event in zip(a, align(a, theirs[place]),
                                          strict=True):
            # A task that is preempted between the probes may change its CPU.
            moved += our_event.cpu != their_event.cpu
            our_event.cpu = their_event.cpu
            # jiffies may advance between the two probes.
            if "now" in our_event.fields and "timer:timer" in our_event.name:
                assert abs(our_event["now"] - their_event["now"]) < 100
                our_event.fields["now"] = their_event.fields["now"]
            assert_probes_agree(our_event, their_event)
            other_flags += our_event.flags != their_event.flags
        compared += a

    names = {e.name for e in compared}
    assert {name.split(":")[0] for name in names} == set(SYSTEMS)
    assert len(names) > 130, len(names)
    assert moved * 1000 < len(compared)
    assert other_flags * 20 < sum(bool(e.flags & NEED_RESCHED)
                                  for e in compared)


def test_function_tracer_equals_ftraces(t):
    run = Together(t, "-p function -l 'vfs_*' -l '*task_switch*' "
                   "-l '*switch_mm*' -l 'hrtimer_*' -n 'vfs_fstat*' -F -c",
                   "exec taskset -c 1 load mixed 8", ("ring", "auto"), False)
    assert "function tracer on the direct lane" in (
        t / "auto.ctf.log").read_text()
    assert "tracer on the direct" not in (t / "ring.ctf.log").read_text()

    pid = load_run(run.result.out)[0]
    run.peer = run.traces["ring.dat"]
    # Compare only from the start of the workload. Before its exec, the process
    # was a fork of the innermost recorder.
    begin = load_run(run.result.out)[1]
    # Each round makes 20 reads and writes, so this holds even without
    # interrupts.
    assert len(run.assert_agree(
        lambda e: e.tid == pid and e.time > begin)) > 150
    for trace in run.traces.values():
        assert all(e.tid for e in trace)


def test_direct_lane_stays_on_for_tasks_and_cpus(t):
    summary = t.record("-p function -l vfs_write -e syscalls -e timer -F -c "
                       "-M 2 taskset -c 1 load pingpong 7")
    assert summary.direct > 500 and not summary.ring
    assert "function tracer on the direct lane" in summary.result.err
    trace = read(t / "trace.ctf")
    assert len(trace.named("function")) == 15
    assert len(trace.named("sys_enter_write")) == 15


# Edits to the kernel's event headers, as {header: {pattern: replacement}}.
# Each edit breaks the direct lane's probes in a different way.
FAULTS = {
    "irq": {
        # The probe calls an unexported symbol, so it does not link.
        r"__entry->irq = irq;": '__entry->irq = kallsyms_lookup_name("x");',
        # The probe's record layout differs from the kernel's.
        r"__field\(\s*unsigned int,\s*vec\s*\)": "__field(u16, vec)"},
    # The probe causes a warning that the kernel's build treats as an error.
    "signal": {r"task->pid;": "strlen(task);"},
    # The compile error is outside any event class, in a function that is named
    # like a probe.
    "task": {r"(?m)^#include <linux/tracepoint.h>":
             r"\g<0>\nstatic inline int probe_helper(void) { return x; }"},
}
# Makes tracepoints call their probes in a way that the module does not
# recognise.
ODD_TRACEPOINTS = """
#include <linux/tracepoint.h>
#undef __DO_TRACE_CALL
#define __DO_TRACE_CALL(name, args) \\
    ({ local_irq_disable(); __traceiter_##name(NULL, args); \\
       local_irq_enable(); })
"""


def plant_faults(t):
    headers = (KERNELS / t.target.name / "headers").resolve()
    (t / "trace/events").mkdir(parents=True)
    for name, faults in FAULTS.items():
        file = f"trace/events/{name}.h"
        text = next(file for file in (
            headers / "include" / file,
            *headers.parent.glob(f"*-common*/include/{file}"))
            if file.exists()).read_text()
        for pattern, fault in faults.items():
            text, count = re.subn(pattern, fault, text)
            assert count == 1, pattern
        (t / file).write_text(text)


def record_with_odd_module(t, options, *arguments):
    """Builds ringtap.ko against the edited headers, and records with it.

    Returns the output of the build, the output of `doctor`, and the summary.
    """
    built = t.here(f"""
        {TOP}/scripts/build-guest-module {t.target.name} odd {TOP}/Kbuild \\
            {TOP}/kmod -- DIRECT_HEADERS='irq missing signal task' \\
            common-headers='irq missing signal task' \\
            NOSTDINC_FLAGS="-nostdinc -I$PWD" {' '.join(arguments)} 2>&1""")
    t.sh("rmmod ringtap; insmod odd/ringtap.ko")
    said = t.sh("ringtap doctor").out
    summary = t.record(f"{options} timeout 0.1 sleep 9")
    t.sh("rmmod ringtap; insmod $MODULES/kmod/ringtap.ko")
    return built.out, said, summary


@long_form
def test_broken_class_costs_only_its_own_speed(t):
    t.need_guest()
    plant_faults(t)
    events = "-e 'irq_handler_*' -e softirq_entry -e signal"
    built, said, summary = record_with_odd_module(t, events)
    assert re.findall(r"no probe of (\w+).h builds", built) in (
        ["missing", "task"], ["task", "missing"])
    unbuilt = {"irq:irq_handler_entry", "signal:signal_generate"}
    other_layout = "the kernel's record layout differs from the module's"
    assert (summary.direct, summary.ring) == (2, 3)
    assert ring_notes(summary.result.err) == {
        "the probe does not build for this kernel": unbuilt,
        other_layout: {"irq:softirq_entry"}}
    assert {name for name in ring_notes(said)[
        "the probe does not build for this kernel"]
        if not name.startswith("task:")} == unbuilt
    assert "irq:softirq_entry" in ring_notes(said)[other_layout]
    trace = read(t / "trace.ctf")
    assert 15 in [e["sig"] for e in trace.named("signal_generate")]
    assert 14 in [e["sig"] for e in trace.named("signal_deliver")]
    assert {e["vec"] for e in trace.named("softirq_entry")} <= set(range(10))
    assert trace.named("softirq_entry")

    (t / "odd.h").write_text(ODD_TRACEPOINTS)
    _, said, summary = record_with_odd_module(
        t, "-e signal_deliver -e sys_enter_kill",
        '"CFLAGS_kmod/direct/preemption.o=-include $PWD/odd.h"')
    unsafe = "the module cannot tell that its probes are safe on this kernel"
    assert ring_notes(summary.result.err) == {
        unsafe: {"signal:signal_deliver", "syscalls:sys_enter_kill"}}
    assert unsafe in ring_notes(said) and "direct lane:" not in said
    assert read(t / "trace.ctf").names() == {"signal_deliver",
                                             "sys_enter_kill"}


@long_form
def test_isolated_cpus_are_left_alone(t):
    """The recorder must not run on CPUs 1 and 2, or interrupt CPU 1.

    CPU 1 is isolated and idle. CPU 2 is only tickless, and raises many events.
    """
    (t / "work.sh").write_text("""
        ls /proc/$PPID/task >own
        cat /proc/$PPID/task/*/status /proc/self/status | grep allowed_list
        taskset -cp 0 $$; sleep 2; cat /proc/interrupts >/run/before
        load pingpong 5000; taskset -c 2 load getppid 20000; sleep 1
        cat /proc/interrupts >/run/after""")
    options = "isolcpus=1 nohz_full=1,2 tsc=reliable"
    with t.another_guest(cpus=3, boot_options=options) as guest:
        guest.sh("insmod $MODULES/kmod/ringtap.ko; cp work.sh /run; "
                 "load sleeps 300")
        for lane in "auto", "ring":
            summary = guest.record(
                f"--lane {lane} -e sched_switch -e raw_syscalls -b 1M -o "
                f"/run/{lane} bash /run/work.sh; "
                f"cp -r /run/{{{lane},before,after}} .")
            assert re.findall(r"Cpus_allowed_list:\s+(\S+)",
                              summary.result.out) == ["0"] * 6 + ["0,2"]
            trace = read(t / lane)
            assert sum(e.cpu == 2 for e in trace) + trace.lost[2] > 40000
            own = set(map(int, (t / "own").read_text().split()))
            assert {e.cpu for e in trace if e.tid in own} == {0}
            before, after = (
                dict(re.findall(r"(\w+): +\d+ +(\d+) +\d+ ",
                                (t / name).read_text()))
                for name in ("before", "after"))
            assert "LOC" in before and before == after, (before, after)
