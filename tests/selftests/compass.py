# SPDX-License-Identifier: GPL-2.0-only
"""Checks a trace against the rules that Trace Compass applies.

The rules come from its source code. The tests do not run Trace Compass itself.
"""

import re
import struct
from collections import Counter

from readers import output_of, read_ctf

HEADER = struct.Struct("=I16sIQQQQQQQI")

# The events and fields that Trace Compass expects if the tracer is neither
# perf nor lttng-modules. A field marked $ must be a string, and every other
# field must be a plain integer.
WAKEUP = "tid prio target_cpu"
DISK = "dev sector nr_sector rwbs"
LAYOUT = {
    "sched_switch": "$prev_comm prev_tid prev_prio prev_state "
                    "$next_comm next_tid next_prio",
    "sched_waking": WAKEUP, "sched_wakeup": WAKEUP, "sched_wakeup_new": WAKEUP,
    "sched_process_fork": "parent_tid $child_comm child_tid child_pid",
    "sched_process_free": "tid",
    "sched_pi_setprio": "tid newprio",
    "sched_migrate_task": "tid dest_cpu",
    "irq_handler_entry": "irq $name", "irq_handler_exit": "irq",
    "softirq_entry": "vec", "softirq_exit": "vec", "softirq_raise": "vec",
    "power_cpu_frequency": "cpu_id state",
    "hrtimer_start": "", "mm_page_alloc": "", "mm_page_free": "",
    "block_rq_insert": DISK, "block_rq_issue": DISK, "block_rq_complete": DISK,
    "lttng_statedump_process_state": "tid pid ppid status $name",
    "lttng_statedump_block_device": "dev $diskname",
}


def shown_state(prev_state):
    state = prev_state & 1023
    return ("waiting for a CPU" if not state else "blocked" if state & 3 else
            "dead" if state == 64 else "unknown")


def packets_of(file):
    """Returns (begin, end, size in bytes, lost events) for each packet."""
    data, at, packets = file.read_bytes(), 0, []
    while at < len(data):
        magic, *_, begin, end, _, bits, _, lost, _ = HEADER.unpack_from(data,
                                                                        at)
        assert magic == 0xc1fc1fc1 and at + bits // 8 <= len(data), file
        packets.append((begin, end, bits // 8, lost))
        at += bits // 8
    return packets


def streams_of(path):
    return [file for file in (path / "kernel").iterdir() if file.is_file()
            and file.name != "metadata" and not file.name.startswith(".")]


def shown_losses(path):
    """Returns the lost events that Trace Compass would show, by CPU.

    It starts counting from zero in each file, and skips empty packets.
    """
    lost = Counter()
    for file in streams_of(path):
        first, *others = packets_of(file)
        totals = [total for *_, size, total in others if size > HEADER.size]
        lost[int(file.name.split("_")[1])] += [first[-1], *totals][-1]
    return +lost


def shown_calls(trace, tid):
    """Returns the system call names that Trace Compass would show for `tid`.

    A call gets the name of the last sys_* event before its exit event.
    """
    calls, name = [], None
    for event in trace:
        if event.tid == tid and event.name.startswith("exit_syscall"):
            calls += [name] if name else []
            name = None
        elif event.tid == tid and event.name.startswith("sys_"):
            name = event.name.removeprefix("sys_")
    return calls


def shown_interrupts(trace):
    """Returns the names of the interrupts that Trace Compass would show.

    It ignores x86's vector events, such as local_timer_entry.
    """
    return {e["name"] for e in trace if e.name == "irq_handler_entry"}


def check_enumerations(text):
    for table in re.findall(r"enum : .* {\n((?:\t\t\t.*\n)+)", text):
        for label, low, high in re.findall(
                r'"(.*)" = (-?\d+)(?: \.\.\. (-?\d+))?,', table):
            low, high = int(low), int(high or low)
            # Trace Compass parses the digits as a signed 64-bit number before
            # it applies the sign, so -2**63 overflows.
            assert -2**63 < low <= high < 2**63, table
            # Trace Compass shows only the label and not the value, so the
            # label of a small unnamed value must include the number.
            if label.startswith("(other)") and low < 64 and high >= 0:
                assert (label, high) == (f"(other) {low}", low), table


def check_streams(path):
    spans = set()
    for file in streams_of(path):
        packets = packets_of(file)
        # Trace Compass stops reading a stream at an empty packet, unless that
        # is the first packet.
        assert all(size > HEADER.size for *_, size, _ in packets[1:-1]), file
        times = [time for packet in packets for time in packet[:2]]
        assert times == sorted(times) and times[0], file
        spans.add((times[0], times[-1]))
    assert len(spans) == 1, spans


def check_metadata(path):
    """Checks the metadata, and returns the names of the declared events."""
    text = output_of("babeltrace2", "-o", "ctf-metadata", path / "kernel")[0]
    head, *events = text.split("\nevent {\n")
    for wanted in ('domain = "kernel";', 'tracer_name = "ringtap";',
                   "u32 cpu_id;", "s32 _tid;", "} id;", "} v;", " timestamp;"):
        assert wanted in head, wanted
    assert not re.search(r"offset_s = -|\[0\];", text)

    check_enumerations(text)

    names, ids = set(), []
    for event in events:
        name, number = re.search(r'name = "(.*)";\n\tid = (\d+)',
                                 event).groups()
        names.add(name)
        ids.append(int(number))
        for field in LAYOUT.get(name, "").split():
            kind = "string" if "$" in field else r"[sux]\d+"
            assert re.search(rf"\t{kind} _{field.lstrip('$')};", event), event
        if "ftrace:syscalls/sys_" in event:
            is_exit = "syscalls/sys_exit" in event
            assert name.startswith("exit_syscall" if is_exit else "sys_")
    assert len(set(ids)) == len(ids) and max(ids) < 2**31
    return names


def check(path):
    """Checks all rules. Returns the declared event names and the trace.

    The trace keeps its CTF names and values.
    """
    check_streams(path)
    trace = read_ctf(path, "babeltrace", as_ftrace=False)
    for task in trace.state:
        assert task.time <= trace[0].time or "count" in task.fields
        assert task.fields.get("status", 0) in range(8)
    return check_metadata(path), trace
