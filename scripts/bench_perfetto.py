# SPDX-License-Identifier: GPL-2.0-only
"""Records with Perfetto, and counts the events in its output file.

Debian has no reader for that file, so this module parses the protocol buffers
itself. The field numbers come from protos/perfetto/trace in Perfetto's source.
"""

from typing import Iterator

TRACE_PACKET = 1
PACKET_BUNDLE, PACKET_STATS = 1, 34
BUNDLE_EVENT, BUNDLE_COMPACT_SCHED = 2, 4
COMPACT_SWITCH_TIMES, COMPACT_WAKING_TIMES = 1, 7
STATS_CPU, CPU_OVERRUN = 2, 3

VARINT, BYTES = 0, 2
FIXED_SIZES = {1: 8, 5: 4}


def script(events: list[str], kib: int, workload: str, out: str) -> str:
    """Returns a shell script that records `workload` with Perfetto.

    Perfetto's daemons run only during the recording, at nice -20 like LTTng's.
    """
    wanted = " ".join(f'ftrace_events: "{event.replace(":", "/")}"'
                      for event in events)
    config = f"""
        buffers {{ size_kb: 32768 }}
        write_into_file: true file_write_period_ms: 100
        data_sources {{ config {{ name: "linux.ftrace" ftrace_config {{
            {wanted} buffer_size_kb: {kib} drain_period_ms: 10
            compact_sched {{ enabled: true }} }} }} }}"""
    return f"""
        export PERFETTO_PRODUCER_SOCK_NAME={out}.producer
        export PERFETTO_CONSUMER_SOCK_NAME={out}.consumer
        nice -n -20 traced & daemons=$!
        nice -n -20 traced_probes & daemons="$daemons $!"
        until perfetto --query | grep linux.ftrace; do sleep 0.1; done
        pid=$(echo '{config}' |
            perfetto --background-wait --txt -c - -o {out} | tail -1)
        {workload}
        kill $pid; while [ -e /proc/$pid/fd/0 ]; do sleep 0.1; done
        kill $daemons; wait"""


def varint(data: bytes, at: int = 0) -> tuple[int, int]:
    """Decodes the varint at `at`. Returns its value and its end offset."""
    value = shift = 0
    while True:
        value |= (data[at] & 0x7f) << shift
        at, shift = at + 1, shift + 7
        if data[at - 1] < 0x80:
            return value, at


def fields(message: bytes, *numbers: int) -> Iterator[bytes]:
    """Yields the encoded value of each field that has one of the numbers."""
    at = 0
    while at < len(message):
        tag, start = varint(message, at)
        if tag & 7 == BYTES:
            size, start = varint(message, start)
            at = start + size
        elif tag & 7 == VARINT:
            at = varint(message, start)[1]
        else:
            at = start + FIXED_SIZES[tag & 7]
        if tag >> 3 in numbers:
            yield message[start:at]


def count_in_bundle(bundle: bytes) -> int:
    """Counts the events in an ftrace bundle, including the compact ones.

    Each compact event has one timestamp, stored as a packed varint. Only the
    last byte of a varint is below 0x80, so counting such bytes counts events.
    """
    return sum(1 for _ in fields(bundle, BUNDLE_EVENT)) + sum(
        byte < 0x80 for compact in fields(bundle, BUNDLE_COMPACT_SCHED)
        for times in fields(compact, COMPACT_SWITCH_TIMES,
                            COMPACT_WAKING_TIMES) for byte in times)


def count(trace: bytes) -> tuple[int, int]:
    """Returns the number of events in the trace, and the number lost."""
    events = lost = 0
    for packet in fields(trace, TRACE_PACKET):
        events += sum(map(count_in_bundle, fields(packet, PACKET_BUNDLE)))
        for stats in fields(packet, PACKET_STATS):
            lost = max(lost, sum(varint(overrun)[0]
                                 for cpu in fields(stats, STATS_CPU)
                                 for overrun in fields(cpu, CPU_OVERRUN)))
    return events, lost
