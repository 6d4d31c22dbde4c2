# SPDX-License-Identifier: GPL-2.0-only
"""Tests `ringtap convert` on valid files, using trace-cmd and babeltrace."""

import os
import pty
import re
import select
import signal
import subprocess
import time

import datfile
from datfile import UNKNOWN_COUNT, Machine
from guest import TOP
from readers import TRACE_CMD_CONVERT, output_of, read_ctf, read_dat, report
from roundtrip import (RINGTAP, assert_same_lines, assert_same_values,
                       count_in_ctf, info, round_trip)

SAMPLES = {"trappy-arm32": 525, "trappy-arm64": 757, "lisa-arm64": 7820,
           "lisa-arm32": 59176}
S = 10**9


def unpack(t, name):
    t.sh(f"xzcat {t.sample(name + '.dat.xz')} >{name}.dat")


def varied(machine):
    return [machine.make_page(machine.one_of_each(6 * S))
            + machine.ticks([7 * S, 8 * S, 20 * S], lost=77),
            b"", machine.ticks([6 * S + 3, 9 * S], lost=UNKNOWN_COUNT)]


def own_report(t, name):
    """Runs `ringtap report`. Leak checks are off, as libtraceevent leaks."""
    return t.sh(f"ASAN_OPTIONS=detect_leaks=0 {RINGTAP} report -t {name}"
                ).out.splitlines()[1:]


def test_samples_come_back_the_same(t):
    for name, count in SAMPLES.items():
        unpack(t, name)
        round_trip(t, name, count)
        assert_same_values(t / f"{name}.back.dat", t / f"{name}.dat")
        for reader in "babeltrace", "babeltrace2":
            assert count_in_ctf(t / f"{name}.ctf", reader) == count
        t.sh(f"{RINGTAP} convert --all-symbols {name}.ctf {name}.all.dat")
        for part in ("head-page", "head-event", "kallsyms", "printk",
                     "cmd-lines", "ftrace-events", "events"):
            first, back = (
                sorted(t.sh(f"trace-cmd dump --{part} -i {name}{kind}.dat | "
                            "grep -av 'meta data in file'").out.splitlines())
                for kind in ("", ".all"))
            assert first == back, (name, part)


def test_a_misused_option_is_skipped(t):
    unpack(t, "gpuvis-x86_64")
    message = t.sh("ringtap convert gpuvis-x86_64.dat out.ctf; "
                   "ringtap convert out.ctf out.dat").err
    assert re.search(r"warning: .* option 8 at offset \d+ does not", message)
    assert len(read_dat(t / "out.dat")) == 53507
    assert count_in_ctf(t / "out.ctf") == 53507


def test_version_7_from_trace_cmd(t):
    unpack(t, "lisa-arm64")
    for compression in "none", "zstd":
        t.sh(f"{TRACE_CMD_CONVERT} -i lisa-arm64.dat --file-version 7 "
             f"--compression {compression} -o {compression}.dat")
        round_trip(t, compression, 7820)


def test_version_7_with_zlib(t):
    """A zlib file must give the same events as its uncompressed twin.

    Debian 12's trace-cmd has no zlib, so it checks only the uncompressed file.
    """
    for machine in Machine(), Machine(">", 4):
        cpus = varied(machine)
        (t / "none.dat").write_bytes(machine.version_7(cpus))
        lines = round_trip(t, "none", 13)
        for chunk in 1, 10, 0.625:
            (t / "zlib.dat").write_bytes(
                machine.version_7(cpus, packed=True, chunk=chunk))
            t.sh(f"{RINGTAP} convert zlib.dat out.dat")
            assert_same_lines(report(t / "out.dat", "-t"), lines)


def test_every_kind_of_machine(t):
    for machine in (Machine(), Machine(long=4), Machine(">"), Machine(">", 4),
                    Machine(page=16384), Machine(">", page=2**19),
                    Machine(extra_common=True),
                    Machine(">", 4, extra_common=True)):
        cpus = varied(machine)
        if machine.page > 4096:
            cpus[1] = machine.make_page([(S, machine.wide(b"y" * 9000))])
        (t / "in.dat").write_bytes(machine.version_6(cpus))
        lines = round_trip(t, "in", 13, "--names ftrace")
        assert "-5 str aabbccdd00000011 100% 9   4 first" in "".join(lines)
        assert_same_values(t / "in.back.dat", t / "in.dat")
        assert_same_lines(own_report(t, "in.ctf"), lines)

        ctf = read_ctf(t / "in.ctf", "babeltrace")
        fields = dict(ctf.named("wide")[-1].fields)
        if machine.head > 8:
            assert (fields.pop("common_lock_depth"),
                    fields.pop("common_migrate_disable")) == (-1, 3)
        assert fields == {"big": 0x1122334455667788, "small": -2, "port": 443,
                          "pair": [3, 4], "name": "x" * 200, "list": [5, 6]}
        assert {event.tid for event in ctf} == {7}
        assert ctf.lost == {0: 77}


def test_the_writer_makes_big_endian_files(t):
    for name in "trappy-arm32", "lisa-arm64":
        unpack(t, name)
        t.sh(f"{RINGTAP} convert --byte-order big {name}.dat big.dat")
        assert "[Big endian]" in t.sh("trace-cmd dump -i big.dat").out
        lines = round_trip(t, "big", SAMPLES[name])
        assert_same_lines(lines, report(t / f"{name}.dat", "-t"))
        assert_same_lines(own_report(t, "big.dat"), lines)
        t.sh(f"{RINGTAP} convert --byte-order little big.ctf little.dat")
        assert_same_values(t / "little.dat", t / f"{name}.dat")


def test_time_options(t):
    for machine in Machine(), Machine(">"):
        cpus = [machine.ticks(range(20 * S, 21 * S, S // 7)),
                machine.ticks([20 * S + 5, 2**45])]
        (t / "in.dat").write_bytes(machine.version_6(cpus))
        plain = report(t / "in.dat", "-t")
        for options in machine.time_options():
            (t / "in.dat").write_bytes(machine.version_6(cpus, options))
            lines = round_trip(t, "in", 10)
            assert lines != plain, options
            assert_same_lines(own_report(t, "in.dat"), lines)
            ctf = output_of("babeltrace2", "--clock-seconds", t / "in.ctf")[0]
            assert (re.findall(r"(?m)^\[(\d+\.\d+)\].*tick", ctf)
                    == re.findall(r"(\d+\.\d+): tick", "\n".join(lines)))


def test_clocks_that_do_not_measure_time(t):
    machine = Machine()
    (t / "in.dat").write_bytes(machine.version_6(
        [machine.ticks(range(5, 50))], clock="counter"))
    assert re.search(r" 5: tick", round_trip(t, "in", 45)[0])
    t.sh(f"{RINGTAP} convert in.dat out.dat --from 10 --to +9")
    assert [e.time for e in read_dat(t / "out.dat")] == [10, 11, 12, 13, 14]
    t.refuses(f"{RINGTAP} convert in.dat x.dat --from 1ms", 1, "ticks")


def test_options_are_carried_along_or_skipped(t):
    for machine in Machine(), Machine(">"):
        kept = [(datfile.CPUSTAT, "CPU: 0\nentries: 5\n"),
                (datfile.UNAME, "Linux box 4.4 armv7l"),
                (datfile.VERSION, "2.9 of someone"),
                (datfile.TRACEID, machine.pack("Q", 0x1234abcd)),
                (datfile.GUEST, b"vm\0" + machine.pack("QIII", 9, 1, 0, 4321)),
                (datfile.PROCMAPS, "7 1 seven\n1000 2000 /bin/seven\n")]
        bad = [(999, b"new"), (datfile.DATE, "soon"), (datfile.TRACEID, b"1"),
               (datfile.TSC2NSEC, b"short"), (datfile.TIME_SHIFT, b"x" * 40),
               (datfile.BUFFER, b"not an offset\0")]
        cpus = [machine.ticks([S])]
        (t / "good.dat").write_bytes(machine.version_6(cpus, kept))
        (t / "in.dat").write_bytes(machine.version_6(cpus, kept + bad))
        message = t.sh(f"{RINGTAP} convert in.dat out.ctf").err
        assert re.findall(r"warning: in.dat: option (\d+) at offset",
                          message) == [str(id) for id, _ in bad]

        good = t.sh("trace-cmd dump --options -i good.dat").out
        for order in "big", "little":
            t.sh(f"{RINGTAP} convert --byte-order {order} out.ctf out.dat")
            out = t.sh("trace-cmd dump --options -i out.dat").out
            assert "0x1234ABCD" in out and "4321" in out
            assert set(good.splitlines()[2:]) - set(out.splitlines()) <= {
                "\t\t[Option TRACECLOCK, 0 bytes]"}, (good, out)
            assert report(t / "out.dat") == report(t / "good.dat")


def test_instances(t):
    for machine in Machine(), Machine(">"):
        others = {"zeta": [machine.ticks([2 * S, 4 * S]), b""],
                  "a b": [machine.ticks([S, 4 * S]), machine.ticks([3 * S])],
                  "idle": [b"", b""]}
        for top in b"", machine.ticks([4 * S, 5 * S]):
            (t / "in.dat").write_bytes(
                machine.version_6([b"", top], instances=others))
            lines = round_trip(t, "in", 5)
            assert_same_lines(own_report(t, "in.ctf"), lines)
            for reader in "babeltrace", "babeltrace2":
                assert count_in_ctf(t / "in.ctf", reader) == len(lines)
    assert info(t, "in.ctf/instances/zeta")["events"] == 2

    (t / "in.dat").write_bytes(machine.version_6(
        [b"", b""], instances={"../../up": others["zeta"]}))
    assert "called instance-1" in t.sh(f"{RINGTAP} convert in.dat in.ctf").err
    assert os.listdir(t / "in.ctf/instances") == ["instance-1"]


def test_a_record_with_no_format_keeps_its_bytes(t):
    machine = Machine()
    record = machine.record(555, b"no format here!!")
    (t / "in.dat").write_bytes(machine.version_6(
        [machine.make_page([(S, machine.tick(1)), (2 * S, record)])]))
    message = t.sh(f"{RINGTAP} convert in.dat out.ctf; "
                   f"{RINGTAP} convert out.ctf out.dat -v -e tick").err
    assert re.search("warning: .* type 555", message), message
    assert count_in_ctf(t / "out.ctf") == 2
    assert record in (t / "out.dat").read_bytes()
    assert b"555" not in (t / "out.dat").read_bytes()


def test_what_cannot_be_kept_is_told(t):
    machine = Machine()
    short = machine.record(datfile.WIDE, b"tiny")
    (t / "in.dat").write_bytes(machine.version_6(
        [machine.ticks([2 * S]) + machine.ticks([S])
         + machine.make_page([(3 * S, short)])]))
    message = t.sh(f"{RINGTAP} convert in.dat out.dat").err
    assert "1 events of CPU 0 are earlier than one before" in message
    assert "1 events of CPU 0 do not fit their format" in message
    out = read_dat(t / "out.dat")
    assert [e.time for e in out] == [2 * S, 2 * S] and out.lost == {0: 1}


def test_pages_past_4_gib(t):
    machine = Machine()
    cpus = varied(machine)
    (t / "small.dat").write_bytes(machine.version_6(cpus))
    data, pages = machine.version_6(cpus, skip=5 << 30), b"".join(cpus)
    with open(t / "large.dat", "wb") as file:
        file.write(data[:-len(pages)])
        file.seek(5 << 30, os.SEEK_CUR)
        file.write(pages)
    t.sh(f"{RINGTAP} convert large.dat out.dat")
    assert_same_values(t / "out.dat", t / "small.dat")


def test_a_latency_report(t):
    machine = Machine()
    text = (b"# tracer: irqsoff\n# latency: 16 us, #4/4, CPU#0\n"
            + b"  <idle>-0  0d..2  1us : a line\n" * 9)
    for data in (machine.version_6([b""], latency=text),
                 machine.version_7([b""], latency=text),
                 machine.version_7([b""], latency=text, packed=True)):
        (t / "in.dat").write_bytes(data)
        assert t.sh(f"{RINGTAP} report in.dat").out.endswith(text.decode())
        assert "latency: 16 us" in t.sh(f"{RINGTAP} info in.dat").out
        assert info(t, "in.dat")["latency_report"]
        t.sh(f"{RINGTAP} convert in.dat out.dat")
        assert text.decode() in t.sh("trace-cmd report out.dat").out
        t.refuses(f"{RINGTAP} convert in.dat out.ctf", 1, "latency tracer")
        t.refuses(f"{RINGTAP} convert in.dat x.dat --to 1", 1, "latency")


def test_choosing_times_events_and_cpus(t):
    unpack(t, "lisa-arm64")
    t.sh("ringtap convert lisa-arm64.dat whole.ctf")
    whole = read_dat(t / "lisa-arm64.dat")
    first, start, end = (whole[at].time for at in (0, 1000, 5000))
    span = f"--from {start // S}.{start % S:09} --to {end}ns"
    for options, is_wanted in (
            (span, lambda e: start <= e.time <= end),
            ("--from +1 --to +2500ms --cpu 3",
             lambda e: S <= e.time - first <= 2.5 * S and e.cpu == 3),
            ("--cpu 1,4-5", lambda e: e.cpu in (1, 4, 5)),
            ("-e ftrace:print -e *_switch",
             lambda e: e.name in ("ftrace:print", "sched:sched_switch")),
            ("-e ftrace -v -e bprint", lambda e: e.name == "ftrace:print")):
        wanted = [(e.time, e.cpu, e.name) for e in whole if is_wanted(e)]
        assert 0 < len(wanted) < len(whole), options
        for source in "lisa-arm64.dat", "whole.ctf":
            t.sh(f"set -f; {RINGTAP} convert {options} {source} part.ctf; "
                 f"{RINGTAP} convert {options} -i {source} -o part.dat")
            assert wanted == [(e.time, e.cpu, e.name)
                              for e in read_dat(t / "part.dat")]
            assert count_in_ctf(t / "part.ctf") == len(wanted)
    assert "no event was chosen" in t.sh(
        f"{RINGTAP} convert whole.ctf none.dat --to 5").err


def test_losses_stay_marked_in_a_part(t):
    machine = Machine()
    (t / "in.dat").write_bytes(machine.version_6([
        machine.ticks([1 * S, 2 * S]) + machine.ticks([4 * S, 5 * S], 10)
        + machine.make_page([(7 * S, machine.wide())], 200)
        + machine.ticks([9 * S], UNKNOWN_COUNT)]))
    for options, events, lost, gaps in (
            ("--to 1.5", 1, 0, 0), ("--to 3", 2, 10, 0),
            ("--from 3 --to 4.5", 1, 10, 0),
            ("--from 4.5 --to 7.5", 2, 200, 1),
            ("--from 2.5 --to 3.5", 0, 10, 0), ("--from 9.5", 0, 0, 0),
            ("-e tick", 5, 210, 1), ("-e wide", 1, 210, 1)):
        for out in "out.ctf", "out.dat":
            t.sh(f"{RINGTAP} convert {options} in.dat {out}")
            counts = info(t, out)
            assert (counts["events"], counts["lost"], counts["gaps"]) == (
                events, lost, gaps), (options, out)
        warnings = output_of("babeltrace2", t / "out.ctf")[1]
        assert lost == sum(map(int, re.findall(r"(\d+) events", warnings)))
        assert gaps == warnings.count("1 packet")
        if events:
            assert bool(lost) == ("DROPPED" in "".join(report(t / "out.dat")))


def test_a_loss_on_a_cpu_that_keeps_no_event(t):
    machine = Machine()
    (t / "in.dat").write_bytes(machine.version_6([
        machine.ticks([3 * S]),
        machine.ticks([S]) + machine.ticks([5 * S], 10)]))
    message = t.sh(f"{RINGTAP} convert --from 2 --to 4 in.dat out.dat").err
    assert "1 CPUs have a loss with no event after it" in message
    assert [cpu["lost"] for cpu in info(t, "out.dat")["cpus"]] == [0, 10]
    assert len(report(t / "out.dat")) == 1
    page = (t / "out.dat").read_bytes()[-machine.page:]
    assert int.from_bytes(page[:8], "little") >= 3 * S


def test_the_state_dump_of_a_part_is_of_its_start(t):
    t.sh(f"tar -xf {TOP}/tests/compat/v1/traces.tar.xz")
    for name in "lttng.ctf", "ftrace.ctf", "v6.dat":
        t.sh(f"ringtap convert {name} whole.dat")
        whole = read_dat(t / "whole.dat")
        births = {e["child_pid"]: e.time
                  for e in whole.named("sched_process_fork")}
        deaths = {e["pid"]: e.time for e in whole.named("sched_process_exit")}
        start = sorted(births.values())[1] + 1
        t.sh(f"{RINGTAP} convert --names lttng --from {start}ns {name} part")

        state = read_ctf(t / "part", "babeltrace").state
        tids = {task["tid"] for task in state}
        assert len(tids) == len(state) > len(births)
        assert {task["status"] for task in state} == {0}
        alive = {tid for tid, time in births.items()
                 if time < start <= deaths.get(tid, start)}
        assert alive and tids & set(births) == alive
        gone = {tid for tid, time in deaths.items() if time < start}
        assert gone and not tids & gone


def test_wrong_calls_change_nothing(t):
    machine = Machine()
    (t / "in.dat").write_bytes(machine.version_6(varied(machine)))
    t.sh("ringtap convert in.dat in.ctf; cp in.dat in.dat.old; "
         "ln -s in.dat link.dat; echo words >text")
    for arguments, status, words in (
            ("in.dat", 2, "needs an input and an output"),
            ("a b c", 2, "one output"), ("in.dat -", 2, "cannot send"),
            ("in.dat in.dat", 2, "would change the input"),
            ("link.dat ./in.dat", 2, "would change the input"),
            ("in.ctf in.ctf/kernel/x.dat", 2, "would change the input"),
            ("in.ctf/kernel in.ctf", 2, "would change the input"),
            ("in.dat.old in.dat", 2, "would replace the input"),
            ("in.dat x --from soon", 2, "--from takes a time"),
            ("in.dat x --byte-order big", 2, "is for a trace.dat"),
            ("in.dat x.dat --file-version 8", 2, "6 or 7"),
            ("in.dat x --from 9 --to 8", 1, "is after --to"),
            ("in.dat x -e tock", 1, "no event that matches 'tock'"),
            ("in.dat x --cpu 3", 1, "has no CPU 3"),
            ("in.dat text", 1, "something other than a trace"),
            ("in.dat no/x", 1, "No such file"), ("gone x", 1, "No such file")):
        t.refuses(f"{RINGTAP} convert {arguments}", status, words)


def test_default_input(t):
    machine = Machine()
    (t / "trace.dat").write_bytes(machine.version_6([machine.ticks([S])]))
    t.sh(f"{RINGTAP} convert --compression any new.dat")
    t.refuses(f"{RINGTAP} convert new.dat", 2, "-o OUT for the default")
    t.sh(f"{RINGTAP} convert -o new.dat")
    assert read_dat(t / "new.dat") and read_dat(t / "new.dat.old")


def test_a_failed_write_leaves_the_earlier_output(t):
    machine = Machine()
    (t / "in.dat").write_bytes(machine.version_6(
        [machine.ticks(range(S, S + 20000))] * 2,
        instances={"other": [machine.ticks([S]), b""]}))
    t.sh("ringtap convert in.dat out.dat --to 1; mkdir empty")
    for out in "out.dat", "out.ctf", "empty":
        t.refuses(f"ulimit -f 100; {RINGTAP} convert in.dat {out}", 1,
                  "File too large")
    assert info(t, "out.dat")["events"] == 3


def test_progress_shows_and_a_signal_cleans_up(t):
    """The input is a sparse 1 TiB file, so convert runs until the signal."""
    machine = Machine()
    page = machine.ticks([S])
    data = machine.version_6([page]).replace(
        machine.pack("Q", len(page)) + machine.text("Q", "[local]"),
        machine.pack("Q", 2**40) + machine.text("Q", "[local]"))
    (t / "in.dat").write_bytes(data)
    os.truncate(t / "in.dat", len(data) + 2**40)

    for out in "out.ctf", "out.dat":
        ours, theirs = pty.openpty()
        with subprocess.Popen([TOP / "ringtap", "convert", "in.dat", out],
                              cwd=t.folder, stderr=theirs) as process:
            shown, deadline = b"", time.monotonic() + 60
            while b"%" not in shown and time.monotonic() < deadline:
                if select.select([ours], [], [], 1)[0]:
                    shown += os.read(ours, 100)
            process.send_signal(signal.SIGINT)
        os.close(ours)
        os.close(theirs)
        assert re.search(rb"ringtap: .*: \d+%", shown), shown
        assert process.returncode == -signal.SIGINT
        assert os.listdir(t.folder) == ["in.dat"]
