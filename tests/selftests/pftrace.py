# SPDX-License-Identifier: GPL-2.0-only
"""Reads a Perfetto trace by field number, without ringtap's perfetto.proto.

The numbers, and the rules that the assertions stand for, are those of
protos/perfetto/trace and src/trace_processor/importers in Perfetto 58.
"""

import subprocess
import zlib
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import accumulate

from bench_perfetto import BYTES, FIXED_SIZES, VARINT, varint

# The payloads of an event: their names, and their fields from number 1 up.
PAYLOADS = {
    3: "print ip buf",
    4: "sched_switch prev_comm prev_pid prev_prio prev_state next_comm "
       "next_pid next_prio",
    11: "cpu_frequency state cpu_id",
    12: "cpu_frequency_limits min_freq max_freq cpu_id",
    13: "cpu_idle state cpu_id",
    20: "sched_waking comm pid prio success target_cpu",
    24: "softirq_entry vec",
    25: "softirq_exit vec",
    36: "irq_handler_entry irq name",
    37: "irq_handler_exit irq ret",
    57: "workqueue_execute_end work function",
    58: "workqueue_execute_start work function",
    235: "task_newtask pid comm clone_flags oom_score_adj",
    236: "task_rename pid oldcomm newcomm oom_score_adj",
    240: "sched_process_free comm pid prio",
    329: "sys_enter id args",
    330: "sys_exit id ret",
    437: "funcgraph_entry depth func",
    438: "funcgraph_exit calltime depth func overrun rettime",
    559: "local_timer_entry vector",
    560: "local_timer_exit vector",
}
GENERIC = 327
INT64, UINT64, STRING = 3, 4, 9
REALTIME, MONOTONIC, BOOTTIME = 1, 3, 6


class Message(defaultdict):
    """Has the list of values for each field number."""

    def __init__(self, data):
        super().__init__(list)
        at = 0
        while at < len(data):
            tag, at = varint(data, at)
            if tag & 7 == VARINT:
                value, at = varint(data, at)
            else:
                size, at = (varint(data, at) if tag & 7 == BYTES
                            else (FIXED_SIZES[tag & 7], at))
                value, at = data[at:at + size], at + size
            self[tag >> 3].append(value)
        assert at == len(data)

    def one(self, number, default=None):
        value, = self.get(number) or [default]
        return value

    def text(self, number):
        return self.one(number, b"").decode()

    def all(self, number):
        return [Message(data) for data in self.get(number, ())]

    def packed(self, number):
        data, at = self.one(number, b""), 0
        while at < len(data):
            value, at = varint(data, at)
            yield signed(value)


def signed(value):
    return value - (value >> 63 << 64)


def plain(value):
    return value.decode() if isinstance(value, bytes) else signed(value)


@dataclass
class Event:
    """`form` is "compact" or "known" if Perfetto draws it, or "listed"."""

    time: int
    cpu: int
    tid: int
    name: str
    fields: dict
    form: str

    def __getitem__(self, name):
        return self.fields[name]


@dataclass
class Machine:
    """What Perfetto keeps for each machine."""

    events: list = field(default_factory=list)
    uname: tuple = ()
    host: str = ""
    clocks: dict = field(default_factory=dict)
    # Each thread's names in order, and its process.
    names: dict = field(default_factory=lambda: defaultdict(list))
    groups: dict = field(default_factory=dict)
    processes: dict = field(default_factory=dict)
    cpus_with_loss: set = field(default_factory=set)
    overruns: dict = field(default_factory=dict)
    # The name, time and label of each edge of a slice on a track.
    edges: list = field(default_factory=list)

    def __post_init__(self):
        self.symbols, self.declared, self.tracks = {}, {}, {}
        self.sequences, self.overruns_at_start = set(), {}

    def named(self, *names, form=None):
        return [event for event in self.events if event.name in names
                and form in (None, event.form)]

    def add_packet(self, packet):
        if packet.one(13, 0) & 1:
            self.sequences.add(packet.one(10))
        for interned in packet.all(12):
            assert packet.one(10) in self.sequences
            for symbol in interned.all(26):
                self.symbols[symbol.one(1)] = symbol.text(2)
        for system in packet.all(45):
            for uname in system.all(1):
                self.uname = uname.text(1), uname.text(3), uname.text(4)
                self.host = system.text(17)
        for snapshot in packet.all(6):
            self.clocks = {c.one(1): c.one(2) for c in snapshot.all(1)}
        for tree in packet.all(2):
            self.processes.update({p.one(1): (p.one(2), p.text(3))
                                   for p in tree.all(1)})
            self.groups.update({t.one(1): t.one(3) for t in tree.all(2)})
        for rename in packet.all(120):
            self.names[rename.one(1)].append(rename.text(2))
        for track in packet.all(60):
            self.tracks[track.one(1)] = track.text(2)
        for edge in packet.all(11):
            assert edge.one(9) == (1 if edge.text(23) else 2)
            self.edges.append((self.tracks[edge.one(11)], packet.one(8),
                               edge.text(23)))
        for stats in packet.all(34):
            self.add_stats(stats)
        for bundle in packet.all(1):
            self.add_bundle(bundle)

    def add_stats(self, stats):
        for cpu in stats.all(2):
            number, overrun = cpu.one(1), cpu.one(3)
            if stats.one(1) == 1:
                self.overruns_at_start[number] = overrun
            else:
                assert stats.one(1) == 2
                self.overruns[number] = (overrun
                                         - self.overruns_at_start[number])

    def add_bundle(self, bundle):
        cpu = bundle.one(1)
        assert cpu < 1024
        if bundle.one(3):
            self.cpus_with_loss.add(cpu)
        for declaration in bundle.all(11):
            payload, = declaration.all(2)
            fields = {f.one(3): (f.text(1), f.one(5)) for f in payload.all(2)}
            assert declaration.one(1) >= 65536 and max(fields, default=0) < 32
            self.declared[declaration.one(1)] = payload.text(1), fields
        self.add_compact(cpu, Message(bundle.one(4, b"")))
        for event in bundle.all(2):
            number, = set(event) - {1, 2, 5}
            self.events.append(Event(
                event.one(1), cpu, event.one(2),
                *self.read_payload(number, Message(event.one(number)))))

    def read_payload(self, number, payload):
        if number == GENERIC:
            return payload.text(1), {
                f.text(1): f.one(5) if 5 in f else plain(f.one(4, f.one(3)))
                for f in payload.all(2)}, "listed"
        if number in self.declared:
            name, fields = self.declared[number]
            readers = {INT64: signed, UINT64: int, STRING: bytes.decode}
            return name, {fields[key][0]: readers[fields[key][1]](value)
                          for key, (value,) in payload.items()}, "listed"
        name, *names = PAYLOADS[number].split()
        fields = {}
        for key, values in payload.items():
            fields[names[key - 1]] = (values if names[key - 1] == "args"
                                      else plain(*values))
        for key in {"func", "function"} & set(fields):
            fields[key] = self.symbols[fields[key]]
        return name, fields, "known"

    def add_compact(self, cpu, compact):
        names = [name.decode() for name in compact[5]]
        for time, state, pid, prio, name in zip(
                accumulate(compact.packed(1)),
                *map(compact.packed, (2, 3, 4, 6)), strict=True):
            self.events.append(Event(time, cpu, None, "sched_switch", dict(
                prev_state=state, next_comm=names[name], next_pid=pid,
                next_prio=prio), "compact"))
        for time, pid, target, prio, name, flags in zip(
                accumulate(compact.packed(7)),
                *map(compact.packed, (8, 9, 10, 11, 12)), strict=True):
            self.events.append(Event(time, cpu, None, "sched_waking", dict(
                comm=names[name], pid=pid, prio=prio, target_cpu=target,
                common_flags=flags), "compact"))

    def complete(self):
        """Sorts the events, and gives the compact ones their running thread.

        Perfetto drops a compact event that has no switch before it. Here, its
        thread stays None.
        """
        self.events.sort(key=lambda event: event.time)
        last = defaultdict(lambda: {"next_pid": None, "next_prio": None})
        for event in self.events:
            before = last[event.cpu]
            if event.form == "compact":
                event.tid = before["next_pid"]
            if event.name == "sched_switch" and event.form != "listed":
                event.fields.setdefault("prev_pid", before["next_pid"])
                event.fields.setdefault("prev_prio", before["next_prio"])
                last[event.cpu] = event.fields


def packets(data):
    for packet in Message(data).all(1):
        if 50 in packet:
            assert len(packet.one(50)) < 512000
            yield from packets(zlib.decompress(packet.one(50)))
        elif 133 in packet:
            yield from packets(subprocess.check_output(
                ["zstd", "-d"], input=packet.one(133)))
        else:
            yield packet


def read_machines(path):
    """Returns the machines in the order of their numbers."""
    machines = defaultdict(Machine)
    for packet in packets(path.read_bytes()):
        machines[packet.one(98, 0)].add_packet(packet)
    for machine in machines.values():
        machine.complete()
    return [machines[number] for number in sorted(machines)]


def read_pftrace(path):
    machine, = read_machines(path)
    return machine


def assert_has_events(trace, events):
    """Checks that `trace` has each of `events`, which read_dat() returned.

    It compares the integers and the texts, except those that Perfetto gets in
    another form.
    """
    ours = defaultdict(list)
    for event in trace.events:
        ours[event.time, event.cpu, event.name].append(event)
    for event in events:
        name = event.name.split(":")[-1]
        found = ours[event.time, event.cpu, name].pop(0)
        assert found.tid == event.tid, (found, event)
        for key, value in found.fields.items():
            raw = event.fields.get(key)
            if raw is None or key in ("prev_state", "buf"):
                continue
            if isinstance(value, int):
                bits = 8 * len(raw.data)
                assert value % 2**bits == raw.plain(), (found, event)
            elif key.endswith("comm") or key == "name":
                assert value == raw.text(), (found, event)
