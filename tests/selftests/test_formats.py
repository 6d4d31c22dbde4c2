# SPDX-License-Identifier: GPL-2.0-only
"""Checks both output formats with babeltrace and trace-cmd."""

import re
import struct

from kernels import long_form, with_symbols
from readers import (NEED_RESCHED, load_run, output_of, read, read_ctf,
                     read_dat, report)
from recordings import PATHS, Together, in_both_formats

EVENT_LINE = re.compile(r"^ *.{1,16}-\d+ +\[\d+\] +\d+\.\d+: \w+: ")


@long_form
def test_all_events_open_in_every_reader(t):
    t.sh("ringtap-sanitized record -e all -o all.ctf -b 8M bash -c '"
         "ringtap record -e all -o all.dat -b 8M bash -c \""
         "load mixed 5; ls -R /usr/include/linux/can; job numbered 50\" "
         "2>dat.log' 2>ctf.log; cat ctf.log dat.log >&2")
    ctf, dat = t.summary("ctf.log"), t.summary("dat.log")
    assert ctf.direct > 1000 and ctf.ring > 100

    for reader in "babeltrace2", "babeltrace":
        out, err = output_of(reader, "--clock-cycles", t / "all.ctf")
        assert all("discarded" in line for line in err.split("\n") if line)
        assert len(re.findall(r"^\[\d{20}\] (?!.* lttng_statedump_)", out,
                              re.M)) == ctf.events
    lines = report(t / "all.dat")
    assert sum(bool(EVENT_LINE.match(line)) for line in lines) == dat.events
    assert len({e.name.split(":")[0] for e in read_dat(t / "all.dat")}) > 12


def test_every_path_agrees_with_trace_cmd(t):
    run = Together(t, "-e sched -e raw_syscalls -e irq -e signal -e task "
                   "-e sys_enter_openat -e hrtimer_start",
                   "taskset -c 1 load mixed 8", PATHS)
    assert run.summaries["auto.ctf"].direct > 20
    assert run.summaries["ring.ctf"].direct == 0

    pid = load_run(run.result.out)[0]
    family = {pid} | {e["child_pid"] for e in
                      run.peer.named("sched_process_fork") if e.tid == pid}
    theirs = run.assert_agree(lambda e: e.tid in family)
    assert len(family) == 17 and len(theirs) > 1500
    assert {e.level for e in theirs} >= {0, 1}

    def wanting_resched(trace):
        return sum(bool(e.flags & NEED_RESCHED) for e in trace
                   if e.tid in family and e.name == "sched:sched_wakeup")

    expected = wanting_resched(run.peer)
    assert abs(wanting_resched(run.traces["auto.ctf"]) - expected) < 5


def test_gaps_of_seconds_and_an_idle_cpu(t):
    """A 5 s pause overflows compact CTF timestamps and ring time deltas."""
    run = Together(t, "-e sched_kthread_stop_ret -e ringtap_test:sized", """
        taskset -cp 1 $$ >/dev/null
        for pause in 0.3 5 0; do
            load getppid 0; job direct 1; job sized 1; load getppid 0
            sleep $pause
        done""", ("auto", "user"), peer=False)
    times = [load_run(line)[1] for line in run.result.out.splitlines()]
    for trace in run.traces.values():
        assert len(trace) == 12 and {e.cpu for e in trace} == {1}
        for number, event in enumerate(trace):
            assert times[number // 4 * 2] < event.time
            assert event.time < times[number // 4 * 2 + 1]
    assert ([e.time for e in read_ctf(t / "auto.ctf")] ==
            [e.time for e in run.traces["auto.ctf"]])


def test_empty_recording(t):
    for summary, trace in in_both_formats(t, "-e ringtap_test true"):
        assert summary.events == 0 and trace == []
    assert read_ctf(t / "out.ctf") == [] and report(t / "out.dat") == []


def test_event_as_large_as_a_page(t):
    # Subtract the page header, the record header and the event's fixed fields.
    largest = 4096 - 16 - 8 - 12
    sizes = [0, 1, 100, 101, largest, 7, largest]
    run = Together(t, "-e ringtap_test:sized -b 4",
                   "".join(f"job sized {size}; " for size in sizes),
                   ("auto", "user"), peer=False)
    for trace in run.traces.values():
        assert len(trace) == len(sizes)
        for event, size in zip(trace, sizes):
            data = event.fields["data"]
            assert list(getattr(data, "data", data)) == [
                i % 251 for i in range(size)]


def test_packets_and_metadata(t):
    summary = t.record("-e raw_syscalls -b 256 -o out taskset -c 1 bash -c "
                       "'cp out*/kernel/metadata early; load getppid 3000; "
                       "date +%s >date'")
    metadata = (t / "out/kernel/metadata").read_text()
    assert (t / "early").read_text() == metadata
    uuid = re.search(r'uuid = "(.*)"', metadata)[1].replace("-", "")

    data = (t / "out/kernel/direct_1").read_bytes()
    packets = []
    while data:
        packet = struct.unpack_from("=I16sIQQQQQQQI", data)
        packets.append(packet)
        data = data[packet[7] // 8:]
    assert len({packet[7] for packet in packets}) > 2
    previous_end = 0
    for number, packet in enumerate(packets):
        magic, its_uuid, _, instance, begin, end, content, size = packet[:8]
        assert (magic, its_uuid.hex()) == (0xc1fc1fc1, uuid)
        assert (instance, content) == (1 << 32 | 1, size)
        assert packet[8:] == (number, packet[9], 1)
        assert previous_end <= begin <= end
        # Only the last packet is empty. The first is not checked, because it
        # may hold the state dump.
        assert not number or (size == 84 * 8) == (number == len(packets) - 1)
        previous_end = end
    assert packets[-1][9] == summary.lost_by_cpu.get(1, 0)

    out = output_of("babeltrace2", "--clock-seconds", t / "out")[0]
    last = float(re.findall(r"^\[([\d.]+)\]", out, re.M)[-1])
    assert -1 < last - int((t / "date").read_text()) < 10


def test_dates_in_a_time_namespace(t):
    """Dates must be right when the recorder runs in a time namespace.

    The namespace shifts the recorder's clocks, but not the timestamps of
    events.
    """
    (t / "inside").write_text("""
        set -e
        calls="-e sys_enter_getppid" job="load getppid 1"
        for clock in mono mono_raw boot local; do
            ringtap record $calls -C $clock -o $clock $job
        done
        ringtap record $calls --no-module --date -o user.dat $job
        ringtap start $calls -o chunks; ringtap rotate; $job; ringtap stop
        ringtap start $calls; $job; ringtap snapshot -o flight; ringtap stop
        ringtap reset""")
    out = t.sh("date +%s; unshare -Tf --monotonic 100000 --boottime -2 "
               "bash inside >/dev/null; date +%s").out
    first, last = map(int, out.split())
    for name in ("mono", "mono_raw", "boot", "local", "chunks/chunk-000002",
                 "flight"):
        # The times include the state dump's, which is the start of the trace.
        out = output_of("babeltrace2", "--clock-seconds", t / name)[0]
        times = [int(time) for time in re.findall(r"(?m)^\[(\d+)", out)]
        assert "sys_getppid" in out, name
        assert first <= min(times) <= max(times) <= last, name
        info = (t / name / "kernel/.ringtap/info").read_text()
        epoch = int(re.search(r"epoch_ns (\d+)", info)[1])
        if name == "mono":
            boot = epoch
        assert abs(epoch - boot) < 1.5e9 or name == "local", name
    line, = report(t / "user.dat")[-1:]
    assert first <= int(re.search(r" (\d+)\.\d+:", line)[1]) <= last


@with_symbols
def test_dat_sections_and_options(t):
    t.record("-e sched --all-symbols -o out.dat true")

    def dump(option):
        return output_of("trace-cmd", "dump", option, "-i", t / "out.dat")[0]

    assert re.search(r"6\s+\[Version\]", dump("--summary"))
    assert "commit" in dump("--head-page")
    assert "time_delta" in dump("--head-event")
    assert "name: bprint" in dump("--ftrace-events")
    assert " T schedule\n" in dump("--kallsyms")
    assert '"Start context switch"' in dump("--printk")
    options = dump("--options")
    release = t.sh("uname -r").out.strip()
    for text in "[mono]", release, "ringtap 0.", "CPU: 1", "overrun: 0":
        assert text in options, options


def test_every_task_has_its_name(t):
    """Runs 300 short tasks, while ftrace's cache holds only 128 names."""
    for lane in "auto", "ring":
        t.record(f"-e raw_syscalls:sys_enter --lane {lane} -o out.dat "
                 "load children 300")
        lines = report(t / "out.dat")
        assert not [line for line in lines if "<...>" in line]
        assert {line.split("-")[0].strip() for line in lines} >= {
            f"child{number}" for number in range(300)}


def test_text_stays_text(t):
    t.need_guest()
    name = r"""$'a "b" \\\xff\e[1m'"""
    t.sh("trap 'hostname guest' EXIT\n"
         r"""printf 'h "\\ \xc3\xa9\xff\1' >/proc/sys/kernel/hostname"""
         f"\nfor out in 'dé jà.ctf/' 'dé jà.dat'; do ringtap record "
         f"-esched_process_exit --output=\"$out\" -b 4m load getppid 1 {name}"
         "; done")
    for output in "dé jà.ctf", "dé jà.dat":
        assert read(t / output)[-1]["comm"] == 'a "b" \\\udcff\x1b[1m'
    assert len(read_ctf(t / "dé jà.ctf")) == len(read(t / "dé jà.ctf"))
    metadata = (t / "dé jà.ctf/kernel/metadata").read_text()
    assert r'hostname = "h \"\\ é\\xff\\x01";' in metadata

    shown = t.sh("script -qec \"ringtap report 'dé jà.dat'\" /dev/null").out
    assert r'a "b" \\xff\x1b[1m-' in shown and "\x1b" not in shown
