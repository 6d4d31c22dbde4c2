# SPDX-License-Identifier: GPL-2.0-only
"""Tests the Perfetto writer. pftrace.py reads its files by field number."""

import re
from collections import Counter

from datfile import DATE, TSC2NSEC, UNAME, Machine
from guest import TOP
from pftrace import (BOOTTIME, MONOTONIC, REALTIME, assert_has_events,
                     read_machines)
from readers import read_dat
from roundtrip import RINGTAP
from scenario import (CLONE_THREAD, HARDIRQ, START, Kernel, Scenario, address,
                      encode)

PRINT, MANY, POWER, VECTOR, OPEN, WORK = 5, 500, 501, 504, 506, 507


class Extended(Kernel):
    """A kernel with the events that only these tests need."""

    def formats(self):
        def numbers(*names):
            return [(f"u32 {name}", 4) for name in names]

        def add(system, name, id, fields):
            systems.setdefault(system, []).append(
                self.format(name, id, fields, '"%s", REC->buf'))

        systems = super().formats()
        add("ftrace", "print", PRINT,
            [("unsigned long ip", 8), ("char buf[]", 0)])
        add("demo", "many", MANY, [("int a", 4), ("char buf[4]", 4),
                                   *numbers(*(f"f{n}" for n in range(30)))])
        for id, name in enumerate(("cpu_idle", "cpu_frequency"), POWER):
            add("power", name, id, numbers("state", "cpu_id"))
        add("power", "cpu_frequency_limits", POWER + 2,
            numbers("min_freq", "max_freq", "cpu_id", "extra"))
        for id, edge in enumerate(("entry", "exit"), VECTOR):
            add("irq_vectors", f"reschedule_{edge}", id, numbers("vector"))
        add("syscalls", "sys_enter_open", OPEN,
            numbers("__syscall_nr", "flags", "mode"))
        for id, edge in enumerate(("start", "end"), WORK):
            add("workqueue", f"workqueue_execute_{edge}", id,
                numbers("work", "function"))
        return systems


def convert(t, inputs="in.dat", options=""):
    """Returns the output's first machine, with the messages as `err`."""
    err = t.here(f"{RINGTAP} convert {options} {inputs} out.pftrace").err
    trace = read_machines(t / "out.pftrace")[0]
    trace.err = err
    return trace


def convert_scenario(t, scenario, kernel=None, **options):
    scenario.save(t, kernel=kernel, **options)
    return convert(t)


def convert_records(t, machine, records):
    page = machine.make_page(list(enumerate(records, 1000)))
    (t / "in.dat").write_bytes(machine.version_6([page]))
    return convert(t)


def timeline(events, *keys):
    return [(e.time - START, e.name, *(e.fields.get(key) for key in keys))
            for e in events]


def unpack_recordings(t):
    t.here(f"tar -xf {TOP}/tests/compat/v1/traces.tar.xz")


def test_real_recordings_keep_every_event(t):
    unpack_recordings(t)
    for name in "v6.dat", "lttng.ctf", "options.ctf":
        t.here(f"{RINGTAP} convert {name} same.dat")
        events = read_dat(t / "same.dat")
        trace = convert(t, name)
        assert f"wrote {len(events)} events, 0 lost" in trace.err
        assert "warning" not in trace.err
        assert_has_events(trace, events)
        forms = Counter(e.form for e in trace.named("sched_switch"))
        assert forms["compact"] > 20 * forms["known"] > 0, forms
        assert trace.uname == ("Linux", "6.12.122+deb12-amd64", "x86_64")
        assert {e["ip"] for e in trace.named("function")} == {
            "__do_sys_getppid"}
        assert [e["buf"] for e in trace.named("print")] == ["I|0|a marker"]
        t.here("protoc --decode_raw <out.pftrace >/dev/null")
    assert trace.clocks[BOOTTIME] == trace.clocks[MONOTONIC] > 0
    assert trace.clocks[REALTIME] > 10**18
    assert trace.processes[19] == (2, "rcu_preempt")
    assert trace.groups[19] == 19


def test_other_machines_recordings_keep_every_switch(t):
    for name in "lisa-arm32", "trappy-arm64":
        t.here(f"xz -dc {t.sample(name + '.dat.xz')} >in.dat")
        trace = convert(t)
        theirs = re.findall(
            r"\[(\d+)\].* sched_switch: .*prev_pid=(\d+) .*next_pid=(\d+)",
            t.here("trace-cmd report -R in.dat").out)
        assert len(theirs) > 100
        assert Counter(tuple(map(int, found)) for found in theirs) == Counter(
            (e.cpu, e["prev_pid"], e["next_pid"])
            for e in trace.named("sched_switch"))


def test_compact_form_is_used_only_where_it_is_right(t):
    s = Scenario()
    s.wake(1, 0, 5, event="waking")
    s.switch(2, 0, 5)
    s.wake(3, 0, 6, target=1, event="waking", flags=HARDIRQ)
    s.switch(4, 0, 6)
    # A filter has hidden a switch.
    s.switch(5, 0, 8, prev=7)
    s.switch(6, 0, 5)
    s.lose(0, 3)
    s.switch(7, 0, 6)
    s.switch(8, 0, 5)
    s.add(9, 0, "sched:sched_switch", prev_comm="t5", prev_pid=5,
          prev_prio=50, prev_state="S", next_comm="t6", next_pid=6)
    # These have the same time, so their order would be lost.
    s.switch(9, 0, 7, prev=6)
    s.wake(10, 0, 5, event="waking")
    trace = convert_scenario(t, s)
    assert [(e.time - START, e.tid) for e in trace.events
            if e.form == "compact"] == [(3, 5), (4, 5), (6, 8), (8, 6)]
    assert_has_events(trace, read_dat(t / "in.dat"))
    assert trace.events[2]["common_flags"] == HARDIRQ


def test_wakeups_stand_in_for_missing_wakings(t):
    s = Scenario()
    s.wake(1, 0, 5)
    s.wake(2, 0, 6, success=0)
    s.wake(3, 0, 7, event="waking")
    s.wake(4, 0, 7)
    trace = convert_scenario(t, s, Kernel(version="3.10"))
    assert [e["pid"] for e in trace.named("sched_waking")] == [5, 7]
    assert [e["pid"] for e in trace.named("sched_wakeup")] == [5, 6, 7]


def test_states_are_those_of_the_version_that_perfetto_assumes(t):
    new = {"R": 0, "+": 0x100, "S": 1, "D": 2, "Z": 0x20, "P": 0x40}
    old = {**new, "+": 0x800, "P": 0x200}
    for version, release, states in [
            ("new", "6.1.0", {**new, "I": 0x80}),
            ("new", None, {**old, "I": 0x402}),
            ("3.10", "3.10.0", {**old, "x": 0x40, "DK": 0x82}),
            ("3.10", "4.9.1", {**old, "+": 0x1000}),
            ("3.10", "4.14.0", {**new, "x": 0x10, "DK": 2})]:
        s, kernel = Scenario(), Kernel(version=version)
        for time, state in enumerate(states):
            s.switch(time, 0, time + 2, state, prev=time + 1)
        (t / "in.dat").write_bytes(kernel.version_6(
            s.pages(kernel),
            [(UNAME, f"Linux host {release} x86_64")] if release else []))
        assert [e["prev_state"] for e in convert(t).events] == list(
            states.values()), (version, release)


def test_threads_get_their_names_whatever_bytes_they_have(t):
    s = Scenario(names={5: "a\udcff\n\x1bé", 6: "0123456789abcdef"})
    s.switch(1, 0, 5)
    s.fork(2, 0, 7, "child", CLONE_THREAD)
    s.rename(3, 0, 7, "worker")
    s.switch(4, 0, 6)
    s.switch(5, 0, 5)
    s.names[5] = "later"
    s.switch(6, 0, 7)
    trace = convert_scenario(t, s)
    assert trace.names[5] == [r"a\xff\x0a\x1bé", "later"]
    assert [e["next_comm"] for e in trace.named("sched_switch")[1:]] == [
        "0123456789abcdef", r"a\xff\x0a\x1bé", "worker"]
    fork, rename = trace.named("task_newtask", "task_rename", form="known")
    assert (fork.tid, fork["pid"], fork["clone_flags"]) == (5, 7, CLONE_THREAD)
    assert (rename["pid"], rename["newcomm"]) == (7, "worker")


def test_interrupts_and_graphs_in_each_byte_order(t):
    s = Scenario(machine="armv5tel")
    s.irq(1, 2, 0)
    s.softirq(3, 4, 1)
    s.graph(0, 7, ("a", 5, 8, ("\x1b[2J", 6, 7)))
    s.call(9, 10, 0, 7, 3, -2)
    s.add(11, 0, "irq_vectors:local_timer_entry", vector=236)
    s.add(12, 0, "ftrace:funcgraph_entry", func=16)
    for kernel in Kernel(long=4), Kernel(">", 4):
        trace = convert_scenario(t, s, kernel)
        assert trace.uname[2] == "armv7l" and "warning" not in trace.err
        assert all(event.form == "known" for event in trace.events)
        assert [(e.name, *(e[key] for key in (
            "name", "vec", "func", "ret", "vector") if key in e.fields))
            for e in trace.events] == [
            ("irq_handler_entry", "eth0"), ("irq_handler_exit", 0),
            ("softirq_entry", 3), ("softirq_exit", 3),
            ("funcgraph_entry", "a"), ("funcgraph_entry", r"\x1b[2J"),
            ("funcgraph_exit", r"\x1b[2J"), ("funcgraph_exit", "a"),
            ("sys_enter",), ("sys_exit", -2), ("local_timer_entry", 236),
            ("funcgraph_entry", "0x10")]


def test_each_system_call_gets_one_slice(t):
    s = Scenario(machine="riscv64")
    s.call(None, 1, 0, 7, 1)
    # Both kinds of event were recorded.
    s.add(2, 0, "syscalls:sys_enter_read", 7, __syscall_nr=63)
    s.call(3, None, 0, 7, 63)
    s.add(4, 1, "syscalls:sys_exit_read", 7, __syscall_nr=63, ret=9)
    s.call(None, 5, 1, 7, 63, 9)
    # This call's exit is missing.
    s.call(6, None, 0, 7, 64)
    s.call(7, 8, 1, 7, 64, 1)
    trace = convert_scenario(t, s)
    assert timeline(trace.named("sys_enter", "sys_exit", form="known"),
                    "id", "ret") == [
        (2, "sys_enter", 63, None), (4, "sys_exit", 63, 9),
        (6, "sys_enter", 64, None), (6, "sys_exit", 64, None),
        (7, "sys_enter", 64, None), (8, "sys_exit", 64, 1)]
    assert_has_events(trace, read_dat(t / "in.dat"))
    assert trace.err.count("show system calls by number") == 1


def test_markers(t):
    atrace = ["B|5|a|b", "E", "E|5", "C|5|n|-3", "S|5|n|1", "F|5|n|1",
              "I|5|n", "N|5|t|n", "G|5|t|n|1", "H|5|t|1"]
    others = {"B|5|crlf\r\n": "B|5|crlf", "Error\n": "I|0|Error",
              "Boot": "I|0|Boot", "\udcff\0": r"I|0|\xff",
              "C|5|n|1.5": "I|0|C¦5¦n¦1.5", "B|x|y": "I|0|B¦x¦y"}
    kernel = Extended()
    trace = convert_records(t, kernel, [
        kernel.record(PRINT, kernel.pack("Q", address("a")) + encode(text)
                      + b"\0")
        for text in [*(text + "\n" for text in atrace), *others, "\n"]])
    assert [e["buf"] for e in trace.named("print", form="known")] == [
        *atrace, *others.values()]
    assert [e["buf"] for e in trace.named("print", form="listed")] == [
        "C|5|n|1.5", "B|x|y", "\n"]


def test_other_drawn_events_and_the_fields_that_do_not_fit(t):
    kernel = Extended()
    trace = convert_records(t, kernel, [
        kernel.record(id, kernel.pack(f"{len(values)}I", *values))
        for id, *values in [
            (POWER, 2**32 - 1, 1), (POWER + 1, 800000, 2),
            (POWER + 2, 1, 2, 3, 0), (POWER + 2, 1, 2, 3, 4),
            (VECTOR, 253), (VECTOR + 1, 253), (OPEN, 2, 64, 420),
            (WORK, 9, address("b")), (WORK + 1, 9, address("b"))]])
    limits = "cpu_frequency_limits", "known", dict(min_freq=1, max_freq=2,
                                                   cpu_id=3)
    assert [(e.name, e.form, e.fields) for e in trace.events] == [
        ("cpu_idle", "known", dict(state=2**32 - 1, cpu_id=1)),
        ("cpu_frequency", "known", dict(state=800000, cpu_id=2)),
        limits, limits,
        ("cpu_frequency_limits_fields", "listed", dict(extra=4)),
        ("irq_handler_entry", "known", dict(irq=253, name="reschedule")),
        ("reschedule_entry", "listed", dict(vector=253)),
        ("irq_handler_exit", "known", dict(irq=253, ret=1)),
        ("reschedule_exit", "listed", dict(vector=253)),
        ("sys_enter", "known", dict(id=2, args=[64, 420])),
        ("sys_enter_open", "listed",
         {"__syscall_nr": 2, "flags": 64, "mode": 420}),
        ("workqueue_execute_start", "known", dict(work=9, function="b")),
        ("workqueue_execute_end", "known", dict(work=9, function="b"))]


def test_other_events_have_all_their_fields(t):
    for machine in Machine(), Machine(">", 4):
        trace = convert_records(t, machine, [
            record for _, record in machine.one_of_each(0)])
        tick, wide, _, message, stack = trace.events[:5]
        assert (tick.name, tick.tid, tick.fields) == ("tick", 7, {"n": 1})
        assert wide.fields == dict(big=0x1122334455667788, small=-2, port=443,
                                   pair="3 4", name="a name", list="5 6")
        assert message["ip"] == "first"
        assert message["text"].startswith("-5 str aabbccdd00000011 100% 9")
        assert stack["caller"] == " <- ".join(["first"] * 8)
        assert trace.names == {7: ["seven"], 8: ["woken"]}

    # This one has more fields than Perfetto accepts in a declaration.
    kernel = Extended()
    many, = convert_records(t, kernel, [kernel.record(MANY, kernel.pack(
        "i4s30I", -1, b"abcd", *range(30)))]).events
    assert many.fields == dict(a=-1, buf="abcd",
                               **{f"f{n}": n for n in range(30)})


def test_losses_are_drawn_and_counted(t):
    s = Scenario(cpus=3)
    s.tick(10)
    s.lose(0, 7)
    s.tick(20)
    s.lose(0)
    s.tick(30)
    s.tick(35, 1)
    s.lose(1, 1)
    s.tick(40, 2)
    trace = convert_scenario(t, s)
    assert [(track, time - START, name)
            for track, time, name in trace.edges] == [
        ("Lost events, CPU 0", 10, "7 events lost"),
        ("Lost events, CPU 0", 20, ""),
        ("Lost events, CPU 0", 20, "events lost"),
        ("Lost events, CPU 0", 30, ""),
        ("Lost events, CPU 1", 35, "1 event lost"),
        ("Lost events, CPU 1", 40, "")]
    assert trace.overruns == {0: 7, 1: 1, 2: 0}
    assert trace.cpus_with_loss == {0, 1}
    assert "wrote 5 events, 8 and more lost" in trace.err


def switches(times, first_tid):
    s = Scenario(cpus=1)
    for tid, time in enumerate(times, first_tid):
        s.switch(time, 0, tid)
    return s


def test_one_instance_at_a_time_draws_a_cpu(t):
    other = switches([2, 4, 6, 7], 20)
    other.irq(8, 9, 0)
    trace = convert_scenario(t, switches([1, 3, 5], 10),
                             instances={"b": other.pages(Kernel())})
    assert [(e["next_pid"], e["prev_pid"], e.fields.get("ftrace_instance"))
            for e in trace.named("sched_switch")] == [
        (10, 0, None), (20, 0, "b"), (11, 10, None), (21, 20, "b"),
        (12, 11, None), (22, 21, None), (23, 22, None)]
    assert len(trace.named("sched_switch", form="listed")) == 2
    assert len(trace.named("irq_handler_entry", form="known")) == 1
    assert trace.err.count("the top instance and instance b both have") == 1


def test_two_machines_get_their_own_tracks(t):
    kernel = Kernel()
    for host, tid in ("a", 10), ("b", 20):
        s = switches([1, 2, 3], tid)
        s.graph(0, 7, (host, 4, 5))
        s.tick(6)
        (t / f"{host}.dat").write_bytes(kernel.version_6(
            s.pages(kernel), [(UNAME, f"Linux {host} 6.1.0 x86_64"),
                              (DATE, "0x60a24181e4000")]))
    assert "both have" not in convert(t, "-i a.dat -i b.dat -o").err
    assert [(m.host, [e["next_pid"] for e in m.named("sched_switch")
                      if e.form != "listed"],
             m.named("funcgraph_entry")[0]["func"], len(m.named("tick")))
            for m in read_machines(t / "out.pftrace")] == [
        ("a", [10, 11, 12], "a", 1), ("b", [20, 21, 22], "b", 1)]


def test_clocks(t):
    machine = Machine()
    pages = [machine.ticks([1000, 3000])]
    date = 0x60a24181e4000 * 1000
    for clock, options, times in [
            ("local", [], [1000, 3000]), ("counter", [], [1000, 3000]),
            ("mono", [(DATE, hex(date // 1000))], [date + 1000, date + 3000]),
            ("x86-tsc", [(TSC2NSEC, machine.pack("IIQ", 1, 1, 0))],
             [500, 1500])]:
        (t / "in.dat").write_bytes(machine.version_6(pages, options, clock))
        trace = convert(t)
        assert [event.time for event in trace.events] == times
        assert ("ticks" in trace.err) == (clock == "counter"), trace.err
        assert trace.clocks.get(REALTIME) == (
            trace.clocks[BOOTTIME] if clock == "mono" else None)


def test_long_traces_with_each_compression(t):
    s = Scenario()
    for time in range(12000):
        s.switch(2000 * time, time % 2, time % 50 + 300)
        s.block(2000 * time + 1, 0, "issue", time)
    plain = convert_scenario(t, s)
    assert [e["next_pid"] for e in plain.named("sched_switch")] == [
        time % 50 + 300 for time in range(12000)]
    size = (t / "out.pftrace").stat().st_size
    assert size > 256 * 1024
    for name, tag in ("zlib", 50), ("any", 50), ("zstd", 133):
        assert convert(t, options=f"--compression {name}") == plain
        assert (t / "out.pftrace").stat().st_size < size / 2
        assert f"\n  {tag}: " in t.here("protoc --decode_raw <out.pftrace").out
    t.here(f"{RINGTAP} convert -e sched_switch in.dat out.pftrace")
    assert (t / "out.pftrace").stat().st_size < 8 * 12000


def test_its_files_are_recognized_and_no_others(t):
    switches([1, 2], 5).save(t)
    t.here(f"{RINGTAP} convert --format perfetto in.dat out; cp out first\n"
           f"{RINGTAP} convert --format perfetto --compression any in.dat out"
           f"\ncmp first out.old; {RINGTAP} convert in.dat x.perfetto-trace\n"
           "cmp first x.perfetto-trace; printf '\\n\\20notes' >notes.pftrace")
    for program in RINGTAP, "ringtap-minimal":
        t.refuses(f"{program} report out", 1, "Perfetto", "write but not read")
    t.refuses(f"{RINGTAP} convert in.dat notes.pftrace", 1, "notes.pftrace")
    assert "without protobuf-c" in t.here(
        "! ringtap-minimal convert in.dat new.pftrace").err


def test_what_cannot_be_written_leaves_no_file(t):
    s = Scenario(cpus=1025)
    s.tick(1, 1023)
    s.tick(2, 1024)
    s.save(t)
    t.refuses(f"{RINGTAP} convert in.dat out.pftrace", 1, "CPU 1024", "--cpu")
    unpack_recordings(t)
    t.refuses(f"ulimit -f 8; {RINGTAP} convert v6.dat out.pftrace", 1,
              "cannot write out.pftrace")
    assert [e.cpu for e in convert(t, options="--cpu 0-1023").events] == [1023]
