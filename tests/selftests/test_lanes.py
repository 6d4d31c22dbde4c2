# SPDX-License-Identifier: GPL-2.0-only
"""The direct lane records what ftrace does, or else steps aside."""

import re

from guest import KERNELS, TOP
from readers import NEED_RESCHED, assert_same_event, load_run, read
from recordings import Together

SYSTEMS = ("block irq kmem net power raw_syscalls sched signal syscalls task "
           "timer workqueue").split()

BUSY_SYSTEM = """
load getppid 0
dd if=/dev/zero of=$LOOP bs=64k count=4 oflag=direct status=none
dd if=$LOOP of=/dev/null bs=4k count=9 status=none
echo knock >/dev/udp/127.0.0.1/9
timeout 0.05 sleep 9 || true
perl -e '$SIG{ALRM} = sub {}; alarm 1; select undef, undef, undef, 0.01'
taskset -c 0 bash -c 'exec taskset -c 1 load mixed 2' >/dev/null
load getppid 0
"""


def align(ours, theirs):
    """The part of `theirs` that starts with the first of ours."""
    start = min((abs(e.time - ours[0].time), number) for number, e in
                enumerate(theirs) if e.name == ours[0].name)[1]
    return theirs[start:start + len(ours)]


def after_a_pause(events, time):
    """From a place where the two lanes cannot be one event apart."""
    return next(events[n:] for n in range(1, len(events))
                if events[n].time > time
                and events[n].name != events[n - 1].name)


def place_of(event):
    """Events of one place cannot come between each other's probes. Those of
    an interrupt's exit pass for the task's, but have interrupts off."""
    return event.cpu, event.level, not event.level and event.flags & 1


def test_every_direct_event_equals_ftraces(t):
    lanes = dict(line.split() for line in
                 t.sh("ringtap list -e").out.splitlines())
    direct = {name for name, lane in lanes.items() if lane == "direct"}
    assert {name.split(":")[0] for name in direct} == set(SYSTEMS)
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
    compared, other_flags = [], 0
    for place in set(map(place_of, ours)):
        a, b = ([e for e in trace if place_of(e) == place]
                for trace in (ours, theirs))
        a = [e for e in after_a_pause(a, begin) if e.time < end]
        for our_event, their_event in zip(a, align(a, b), strict=True):
            # A tick may come between the two probes.
            if "now" in our_event.fields and "timer:timer" in our_event.name:
                assert abs(our_event["now"] - their_event["now"]) < 100
                our_event.fields["now"] = their_event.fields["now"]
            assert_same_event(our_event, their_event)
            other_flags += our_event.flags != their_event.flags
        compared += a

    names = {e.name for e in compared}
    assert {name.split(":")[0] for name in names} == set(SYSTEMS)
    assert len(names) > 130, len(names)
    assert other_flags * 20 < sum(bool(e.flags & NEED_RESCHED)
                                  for e in compared)


def test_function_tracer_equals_ftraces(t):
    run = Together(t, "-p function -l 'vfs_*' -l '*task_switch*' "
                   "-l '*switch_mm*' -l 'hrtimer_*' -n 'vfs_fstat*' -F -c",
                   "exec taskset -c 1 load mixed 3", ("ring", "auto"), False)
    assert "function tracer on the direct lane" in (
        t / "auto.ctf.log").read_text()
    assert "tracer on the direct" not in (t / "ring.ctf.log").read_text()

    pid = load_run(run.result.out)[0]
    run.peer = run.traces["ring.dat"]
    # The process was the innermost recorder's child until its exec.
    begin = load_run(run.result.out)[1]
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


def test_bad_header_or_layout_costs_only_speed(t):
    """sched.h does not link, nor workqueue.h compile, with all classes on."""
    t.need_guest()
    headers = KERNELS / t.target.name / "headers"
    irq = next(headers.resolve().parent.glob(
        "*-common/include/trace/events/irq.h")).read_text()
    (t / "trace/events").mkdir(parents=True)
    (t / "trace/events/irq.h").write_text(re.sub(
        r"__field\(\s*unsigned int,\s*vec\s*\)", "__field(u16, vec)", irq))
    built = t.here(f"""
        {TOP}/scripts/build-module {headers} odd {TOP}/Kbuild {TOP}/kmod -- \\
            direct-events='irq missing sched workqueue' \\
            NOSTDINC_FLAGS="-nostdinc -I$PWD" 2>&1""").out
    assert re.findall(r"events of (\w+).h will take the ring lane",
                      built) == ["missing", "sched", "workqueue"]

    t.sh("rmmod ringtap; insmod odd/ringtap.ko")
    summary = t.record("-e irq_handler_exit -e softirq_entry -e sched_switch "
                       "-e workqueue_execute_end sleep 0.5")
    t.sh("rmmod ringtap; insmod $MODULES/kmod/ringtap.ko")
    assert (summary.direct, summary.ring) == (1, 3)
    trace = read(t / "trace.ctf")
    assert trace.named("sched_switch") and trace.named("softirq_entry")
    assert all(e["vec"] < 10 for e in trace.named("softirq_entry"))


def test_isolated_cpus_are_left_alone(t):
    """CPU 1 is isolated and quiet. CPU 2 is only tickless, and gets busy."""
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
                              summary.result.out) == ["0"] * 4 + ["0,2"]
            trace = read(t / lane)
            assert sum(e.cpu == 2 for e in trace) + trace.lost[2] > 40000
            own = set(map(int, (t / "own").read_text().split()))
            assert {e.cpu for e in trace if e.tid in own} == {0}
            before, after = (
                dict(re.findall(r"(\w+): +\d+ +(\d+) +\d+ ",
                                (t / name).read_text()))
                for name in ("before", "after"))
            assert "LOC" in before and before == after, (before, after)
