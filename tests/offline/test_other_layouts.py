# SPDX-License-Identifier: GPL-2.0-only
"""Reads other tracers' CTF that the tests write, so every value is known."""

import json
import random
import re

from ctffile import BOOT, EPOCH, PERF, CtfFile, declare_switch, switch
from guest import TOP
from readers import output_of, read_dat, report
from roundtrip import RINGTAP, info

# libtraceevent leaks.
REPORT = f"ASAN_OPTIONS=detect_leaks=0 {RINGTAP} report"
UST = dict(hostname="box", domain="ust", tracer_name="lttng-ust",
           tracer_major=2, tracer_minor=13)


def shorten(lines):
    """Returns "TASK-TID EVENT: TEXT" for each line, or its loss."""
    return [re.sub(r"^ *(.*?) +\[\d+\] +[\d.]+: (\S+) *", r"\1 \2 ", line)
            .rstrip() for line in lines if not line.startswith("cpus=")]


def shown(t, name):
    """Returns the text that the print formats give, without any plugin.

    It also checks that `report` and both conversions agree.
    """
    t.sh(f"{RINGTAP} convert {name} out.dat; {RINGTAP} convert {name} out.ctf")
    for trace in name, "out.ctf":
        assert shorten(t.sh(f"{REPORT} {trace}").out.splitlines()) == shorten(
            report(t / "out.dat"))
    output_of("babeltrace2", t / "out.ctf")
    return shorten(report(t / "out.dat", "-N"))


def write_ticks(folder, packets=3, **options):
    """Writes packets of 10 numbered events. Returns their offsets on CPU 0."""
    with CtfFile(folder, channels=["s32 tid"], **options) as trace:
        trace.declare("tick", "u32 n")
        return [[trace.packet(cpu, [(1000 + n, "tick", 7, n) for n in
                                    range(10 * packet, 10 * packet + 10)])
                 for cpu in range(2)][0] for packet in range(packets)]


def ticks(result, cpu=0):
    """Returns the numbers of a CPU's events, and None for each loss."""
    return [int(number) if number else None for number in re.findall(
        rf"\[00{cpu}\].* n=(\d+)|CPU:{cpu} \[EVENTS", result.out)]


def test_each_word_size_and_byte_order(t):
    for order, long in ("<", "s64"), ("<", "s32"), (">", "s64"), (">", "s32"):
        name = f"{long}{ord(order)}"
        with CtfFile(t / name, order=order) as trace:
            declare_switch(trace, long)
            trace.declare("irq_softirq_raise", "u32 vec")
            trace.declare("syscall_entry_close", "u32 fd")
            trace.declare("syscall_exit_close", f"{long} ret")
            trace.declare("power_cpu_frequency", "u32 state, u32 cpu_id")
            trace.declare("block_rq_complete", "u32 dev, u64 sector, "
                          "u32 nr_sector, s32 error, u32 rwbs")
            trace.packet(1, [
                (10, "irq_softirq_raise", 3), switch(20, 5, 6, 256),
                (30, "syscall_entry_close", 4), (45, "syscall_exit_close", -9),
                (50, "power_cpu_frequency", 800000, 1),
                (60, "block_rq_complete", 8 << 20 | 1, 2**33, 8, -5, 0x621),
                (70, "block_rq_complete", 8 << 20, 0, 0, 0, 0x100),
                (80, "block_rq_complete", 8 << 20, 0, 0, 0, 0)])
        assert shown(t, name) == [
            "t5-5 softirq_raise: vec=3 [action=NET_RX]",
            "t5-5 sched_switch: prev_comm=t5 prev_pid=5 prev_prio=120 "
            "prev_state=R+ ==> next_comm=t6 next_pid=6 next_prio=94",
            "t6-6 sys_enter_close: fd: 0x00000004",
            f"t6-6 sys_exit_close: {-9 % 2**int(long[1:]):#x}",
            "t6-6 cpu_frequency: state=800000 cpu_id=1",
            "t6-6 block_rq_complete: 8,1 FWFS () 8589934592 + 8 [-5]",
            "t6-6 block_rq_complete: 8,0 F () 0 + 0 [0]",
            "t6-6 block_rq_complete: 8,0 N () 0 + 0 [0]"]
        assert f"2 CPUs, {long[1:]}-bit" in t.sh(f"ringtap info {name}").out
        call, = json.loads(t.sh(f"ringtap analyze syscalls --arch x86_64 "
                                f"--json {name}").out)["syscalls"]
        assert [call[key] for key in ("name", "errors", "total_ns")] == [
            "close", 1, 15]


def test_states_of_each_version(t):
    for release, minor, patch, states in (
            ("3.2.0", 0, 0, {512: "R+", 64: "X", 130: "D", 4: "T"}),
            ("4.4.0", 8, 0, {2048: "R+", 1026: "I", 512: "P", 64: "X"}),
            ("4.19.0", 10, 11, {4096: "R+", 128: "X", 64: "P", 258: "D"}),
            ("4.19.0", 10, 12, {256: "R+", 128: "I", 32: "Z"}),
            ("4.19.0", 9, 15, {256: "R+", 128: "I"})):
        name = f"{release}-{minor}.{patch}"
        with CtfFile(t / name, kernel_release=release, tracer_minor=minor,
                     tracer_patchlevel=patch) as trace:
            declare_switch(trace)
            trace.packet(0, [switch(9, 1, 1, state) for state in states])
        assert re.findall(r"prev_state=(\S+)", "".join(shown(t, name))) == [
            *states.values()], name


def test_old_exits_follow_their_thread(t):
    with CtfFile(t / "old", tracer_minor=5) as trace:
        declare_switch(trace)
        trace.declare("sys_read", "u32 fd")
        trace.declare("sys_exit", "s32 error_code")
        trace.declare("compat_sys_close", "u32 fd")
        trace.declare("sys_unknown", "u32 id, u64 args[6]")
        trace.declare("exit_syscall", "s64 ret")
        trace.packet(0, [
            (10, "sys_read", 3), switch(20, 5, 6), (21, "exit_syscall", 9),
            (22, "sys_unknown", 400, [1, 2, 3, 4, 5, 6]),
            (23, "exit_syscall", 8), (24, "compat_sys_close", 1),
            (25, "exit_syscall", 0), (26, "sys_exit", 2)])
        trace.packet(1, [switch(30, 0, 5), (40, "exit_syscall", 7)])
    assert [line for line in shown(t, "old") if "sys" in line] == [
        "t5-5 sys_enter_read: fd: 0x00000003", "t6-6 sys_exit: NR -1 = 9",
        "t6-6 sys_enter: NR 400 (1, 2, 3, 4, 5, 6)",
        "t6-6 sys_exit: NR 400 = 8",
        "t6-6 sys_enter_compat_close: fd: 0x00000001",
        "t6-6 sys_exit_compat_close: 0x0",
        "t6-6 sys_enter_exit: error_code: 0x00000002",
        "t5-5 sys_exit_read: 0x7"]


def as_list(found):
    """Versions of libtraceevent differ in how they print an array."""
    numbers = [int(text, 0) for text in re.findall(r"[\dx]+", found[2])]
    return f"{found[1]}={numbers}"


def test_every_kind_of_field(t):
    for order in "<>":
        name = f"kinds{ord(order)}"
        with CtfFile(t / name, UST, order,
                     ["s32 vtid, string procname, u16 a"]) as trace:
            trace.declare("app:all-kinds", tsdl="""
                s8 _a; s16 _b; s64 _c; u64 _d; string _e;
                integer { size = 3; align = 1; signed = true; } _f;
                integer { size = 5; align = 1; base = 16; } _g;
                floating_point { exp_dig = 8; mant_dig = 24; align = 8; } _h;
                floating_point { exp_dig = 11; mant_dig = 53; align = 8; } _i;
                struct { u8 _x; struct { string _z; } _y; } _j;
                enum : u8 { one = 1, two = 2 } _k;
                variant <_k> { u8 one; struct { s8 _p; string _q; } two; } _l;
                enum : s8 { "lo\\"w" = -9 ... -1, high = 0 ... 9 } _m;
                u8 _n; u16 _o[_n]; u32 _p[2]; string _q[2];
                struct { u8 _x; } _r[_n]; u8 _common_pid;""")
            bits = b"\xad" if order == "<" else b"\xb5"

            def event(time, text, variant, items):
                return (time, "app:all-kinds", 42, "app", 9, (
                    trace.pack("bhqQ", -1, -300, -2**63, 2**64 - 1) + text
                    + b"\0" + bits + trace.pack("fd", .1, 1 / 3) + b"\5in\0"
                    + variant + trace.pack(f"bB{len(items)}H2I", -2,
                                           len(items), *items, 6, 7)
                    + b's"\0\0' + bytes(items) + b"\3"))
            # The library uses an event's memory again after some events.
            trace.packet(0, [event(5, b"%s\xff", b"\1\11", [4, 5])] * 40
                         + [event(6, b"", b"\2\377q\0", [])] * 40)
        lines = [re.sub(r"\b([op])=\{?([\dx, ]*?)\}?(?= \w=)", as_list, line)
                 for line in shown(t, name)]
        text = ("app-42 all_kinds: a=-1 b=-300 c=-9223372036854775808 "
                "d=18446744073709551615 e={} f=-3 g=0x15 h=0.1 "
                "i=0.33333333333333331 j_x=5 j_y_z=in {} m=-2 m_label=lo\"w "
                'n={} o={} p=[6, 7] q=["s\\"",""] r=[{}] _common_pid=3 '
                "vtid=42 procname=app a_2=9")
        assert lines == [text.format("%s\udcff", "k=one l={one=9}", 2, [4, 5],
                                     "{x=4},{x=5}")] * 40 + [
            text.format("", 'k=two l={two={p=-1,q="q"}}', 0, [], "")] * 40


def test_perf_layout(t):
    common = ("u64 perf_ip, s32 perf_tid, s32 perf_pid, u32 common_type, "
              "u32 common_flags, u32 common_preempt_count, s32 common_pid")
    with CtfFile(t / "perf", PERF, ">") as trace:
        trace.declare("sched:sched_wakeup", f"{common}, string comm, s32 pid, "
                      "s32 prio, s32 target_cpu")
        trace.declare("sched:sched_switch", f"{common}, u32 other")
        trace.declare("cycles:P", "u64 perf_ip, s32 perf_tid")
        trace.packet(0, [
            (5, "sched:sched_wakeup", 1, 8, 8, 300, 9, 2, 7,
             r"\xc3\xa9t\xc3\xa9 longer", 7, 120, 1),
            (6, "sched:sched_switch", 1, 7, 7, 301, 0, 0, 7, 4),
            (7, "cycles:P", 2, 7)])
    assert shown(t, "perf") == [
        "été longer-7 sched_wakeup: comm=été longer pid=7 prio=120 "
        "target_cpu=001", "été longer-7 sched_switch: other=4",
        "été longer-7 cycles_P: perf_ip=2 perf_tid=7"]
    first = read_dat(t / "out.dat")[0]
    assert (first.flags, first.preempt_count) == (9, 2)
    assert info(t, "perf")["clock"] == "perf"


def test_losses_and_channels(t):
    with CtfFile(t / "lossy", channels=["", ""]) as trace:
        declare_switch(trace)
        trace.declare("tick", "u32 n", channel=1)
        trace.packet(0, [switch(10, 1, 2)], discarded=4)
        trace.packet(0, [switch(20, 2, 3)], discarded=9)
        trace.packet(0, [switch(40, 4, 5)], discarded=9, file=1)
        trace.packet(0, [switch(60, 6, 7)], discarded=9, skipped=2, file=1)
        for n, time in enumerate([15, 30, 70, 80]):
            trace.packet(0, [(time, "tick", n)], 3 * (n > 1), channel=1)
    # Since 2.1, the library ignores the counter of a stream's first packet.
    first = ["CPU:0 [EVENTS DROPPED]"] * output_of(
        "babeltrace2", t / "lossy")[1].count("may have discarded")
    assert [re.sub("sched_switch.*", "switch", line)
            for line in shown(t, "lossy")] == [
        *first, "t1-1 switch", "t2-2 tick: n=0",
        "t2-2 switch", "CPU:0 [5 EVENTS DROPPED]", "t4-4 tick: n=1",
        "t4-4 switch", "CPU:0 [EVENTS DROPPED]", "t6-6 switch",
        "t7-7 tick: n=2", "CPU:0 [3 EVENTS DROPPED]", "t7-7 tick: n=3"]


def test_threads_before_a_late_switch(t):
    with CtfFile(t / "late") as trace:
        declare_switch(trace)
        trace.declare("tick", "u32 n")
        trace.packet(0, [(9, "tick", 0)] * 9000 + [switch(10, 5, 6)])
        trace.packet(1, [(9, "tick", 0)] * 3)
    err = t.sh(f"{RINGTAP} convert late out.dat").err
    assert "3 events of late get the thread id -1" in err
    assert {(event.cpu, event.tid) for event in read_dat(t / "out.dat")} == {
        (0, 5), (1, -1)}


def test_large_events(t):
    with CtfFile(t / "large", channels=["s32 tid"]) as trace:
        trace.declare("text", "string s")
        trace.declare("wide", ", ".join(f"u8 f{n}" for n in range(501)))
        trace.packet(0, [(1, "text", 1, "a" * 60000),
                         (2, "wide", 1, *[0] * 501),
                         (3, "text", 1, "b" * 70000), (4, "text", 1, "c")])
    err = t.sh(f"{RINGTAP} convert large out.dat").err
    for name in "text", "wide":
        assert f"1 events lttng:{name} are marked as lost" in err
    events = read_dat(t / "out.dat")
    assert [len(event.fields["s"].data) for event in events] == [60001, 2]
    assert events.lost[0] == 2


def test_clock_and_machine(t):
    write_ticks(t / "slow", frequency=10**6)
    t.sh(f"{RINGTAP} convert slow out.ctf")
    assert " 0.001000000: tick" in t.sh("ringtap report -t slow").out
    assert info(t, "slow")["kernel"] == "Linux box 6.1.0 unknown"
    metadata = (t / "out.ctf/kernel/metadata").read_text()
    assert f'uuid = "{BOOT}"' in metadata and "name = monotonic;" in metadata
    assert f"offset_s = {EPOCH // 10**9};" in metadata


def test_folders(t):
    write_ticks(t / "session/kernel")
    for pid in 1, 2:
        with CtfFile(t / f"session/ust/pid/app-{pid}", UST,
                     channels=["s32 vtid"]) as trace:
            trace.declare("app:tick", "u32 n")
            trace.packet(0, [(1004 + pid, "app:tick", pid, 100 + pid)])
    (t / "session/loop").symlink_to(t / "session")
    t.sh("ringtap convert session copy.dat; mv copy.dat session")
    for name, count in (("session", 62), ("session/", 62), (".", 62),
                        ("session/kernel/", 60), ("session/ust", 2)):
        assert info(t, name)["events"] == count, name
    assert ticks(t.sh(f"{REPORT} session"))[5:10] == [5, 101, 6, 102, 7]

    write_ticks(t / "session/other", boot=BOOT.replace("1", "9"))
    t.refuses(f"{RINGTAP} info session", 1, "clocks are not known to be")


def test_the_trace_is_never_changed(t):
    write_ticks(t / "a/kernel")
    write_ticks(t / "b/kernel")
    t.refuses(f"{RINGTAP} convert a b", 1, "b")
    t.refuses(f"{RINGTAP} convert a b/kernel", 1, "b/kernel")
    t.refuses(f"{RINGTAP} repair a", 1, "another tracer's CTF", "cannot")
    t.refuses("ringtap-minimal report a", 1, "without libbabeltrace2")
    t.refuses(f"TMPDIR=missing {RINGTAP} info a", 1, "missing", "TMPDIR")
    t.refuses(f"ulimit -f 1; {RINGTAP} info a", 1, "TMPDIR", "too large")


def test_own_trace_without_side_data(t):
    t.sh(f"tar -xf {TOP}/tests/compat/v1/traces.tar.xz")
    for name in "lttng.ctf", "ftrace.ctf":
        def known():
            return [line for line in t.sh(f"ringtap report -t {name}")
                    .out.splitlines()
                    if re.search(r"sched_(sw|wak|process_[fw])|sys_e", line)]
        before, count = known(), info(t, name)["events"]
        t.sh(f"rm -r {name}/kernel/.ringtap")
        assert known() == before and len(before) > 100
        assert info(t, name)["events"] >= count
        assert ".ringtap" in t.sh(f"{RINGTAP} info {name}").err
        t.refuses(f"{RINGTAP} repair {name}", 1, "cannot repair")


def test_damage_has_a_place(t):
    offsets = write_ticks(t / "whole", 5)
    data = (t / "whole/channel0_0_0").read_bytes()
    third = offsets[2] + 84 + 3 * 20
    before, after = list(range(20)), list(range(30, 50))

    def changed(at, new):
        return data[:at] + new + data[at + len(new):]

    (t / "tmp").mkdir()
    cases = [
        (data[:third + 5], [*range(23), None], offsets[2]),
        (data[:offsets[2] + 30], [*before, None], offsets[2]),
        (data + bytes(999), [*range(50), None], offsets[4]),
        (changed(third, b"\xee"), [*before, None, *after], offsets[2]),
        (changed(third + 9, b"\1"), [*before, None, *after], offsets[2]),
        (changed(84, b"\xee"), [None, *range(10, 50)], 0)]
    # Since 2.1, the library does not check the magic number.
    if " 2.0." in output_of("babeltrace2", "--version")[0]:
        cases.append((changed(offsets[2], b"\0"), [*before, None, *after],
                      offsets[1]))
    for number, (content, kept, offset) in enumerate(cases):
        t.sh(f"cp -r whole {number}")
        (t / f"{number}/channel0_0_0").write_bytes(content)
        stopped = t.sh(f"TMPDIR=tmp {REPORT} {number}", 1)
        salvaged = t.sh(f"TMPDIR=tmp {REPORT} --salvage {number}")
        assert ticks(salvaged) == kept, number
        assert ticks(salvaged, 1) == list(range(50))
        assert ticks(stopped) == kept[:kept.index(None)], number
        for result in stopped, salvaged:
            assert re.fullmatch(rf"ringtap: .*{number}/channel0_0_0 .* "
                                rf"offsets? {offset}\b.*\n", result.err)
        assert stopped.err.endswith("; --salvage keeps what is intact\n")
        assert not list((t / "tmp").iterdir())


def test_other_files_that_cannot_be_read(t):
    write_ticks(t / "a")
    (t / "a/notes").write_text("some words\n")
    t.refuses(f"{RINGTAP} info a", 1, "a/notes is no stream")
    assert info(t, "a", "--salvage")["events"] == 60
    t.sh("truncate -s 900 a/metadata")
    t.refuses(f"{RINGTAP} info --salvage a", 1, "a/metadata is damaged")


def test_a_crash_of_the_library_is_damage(t):
    # Version 2.0 aborts if two fields differ only in an underscore.
    with CtfFile(t / "twice") as trace:
        trace.declare("tick", tsdl="u8 a; u8 _a;")
        trace.packet(0, [(1, "tick", b"12")])
    result = t.sh("ringtap info twice", None)
    assert result.status in (0, 1)
    assert re.fullmatch("ringtap: .*\n", result.err)

    with CtfFile(t / "long", channels=["s32 tid"]) as trace:
        trace.declare("tick", tsdl="u32 _n; u8 _bytes[_n];")
        trace.packet(0, [(1, "tick", 1, b"\0\0\0\0")])
        offset = trace.packet(0, [(2, "tick", 1, b"\0\0\0\x7f")])
    t.refuses("ringtap info long", 1, f"is damaged at offset {offset}")
    assert " 1, in " in t.sh("ringtap info --salvage long").out


def test_random_damage(t):
    write_ticks(t / "whole")
    data = (t / "whole/channel0_0_0").read_bytes()
    chance = random.Random(1)
    for _ in range(t.rounds(10, 500)):
        content = bytearray(data)
        for _ in range(3):
            content[chance.randrange(len(data))] = chance.randrange(256)
        (t / "whole/channel0_0_0").write_bytes(content)
        result = t.sh(f"{REPORT} --salvage whole")
        assert re.fullmatch("(ringtap: warning: .*\n)*", result.err)
        assert set(range(30)) <= set(ticks(result, 1))
