# SPDX-License-Identifier: GPL-2.0-only
"""Writes CTF 1.8 as LTTng and perf lay it out."""

import struct
import uuid

MAGIC = 0xc1fc1fc1
BOOT = "11111111-2222-3333-4444-555555555555"
EPOCH = 1700000000_000000005
LTTNG = dict(hostname="box", domain="kernel", kernel_release="6.1.0",
             tracer_name="lttng-modules", tracer_major=2, tracer_minor=13,
             tracer_patchlevel=0)
PERF = dict(host="box", sysname="Linux", release="6.1.0", machine="x86_64",
            domain="kernel", tracer_name="perf")
CODES = dict(u8="B", s8="b", u16="H", s16="h", u32="I", s32="i", u64="Q",
             s64="q")

METADATA = """/* CTF 1.8 */
{types}
trace {{
    major = 1; minor = 8; byte_order = {order}; uuid = "{uuid}";
    packet.header := struct {{
        u32 magic; u8 uuid[16]; u32 stream_id; u64 stream_instance_id;
    }};
}};
env {{ {env} }};
clock {{
    name = {clock}; uuid = "{boot}"; description = "{description}";
    freq = {frequency}; offset_s = {seconds}; offset = {ticks};
}};
typealias integer {{ size = 64; align = 8; map = clock.{clock}.value; }} := ts;
"""
STREAM = """stream {{
    id = {0};
    packet.context := struct {{
        ts timestamp_begin; ts timestamp_end; u64 content_size;
        u64 packet_size; u64 packet_seq_num; u64 events_discarded; u32 cpu_id;
    }};
    event.header := struct {{ u32 id; ts timestamp; }};
    event.context := struct {{ {1} }};
}};
"""


def members(fields):
    """Turns "s32 a, string b" into TSDL."""
    return "".join(field.replace(" ", " _") + ";"
                   for field in fields.split(", ") if field)


class CtfFile:
    """A trace in `folder`. Call close() after the last packet."""

    def __init__(self, folder, env=LTTNG, order="<", channels=("",),
                 boot=BOOT, frequency=10**9, **more_env):
        folder.mkdir(parents=True)
        self.folder, self.order, self.channels = folder, order, channels
        self.uuid = uuid.uuid5(uuid.UUID(boot), str(folder))
        self.events, self.numbers = {}, {}
        is_perf = env is PERF
        self.text = METADATA.format(
            types="".join(
                f"typealias integer {{ size = {name[1:]}; align = 8; "
                f"signed = {int(name[0] == 's')}; }} := {name};\n"
                for name in CODES),
            order="le" if order == "<" else "be", uuid=self.uuid, boot=boot,
            env="".join(f"{key} = {value!r};".replace("'", '"')
                        for key, value in {**env, **more_env}.items()),
            clock="perf_clock" if is_perf else "monotonic",
            description="perf clock" if is_perf else "Monotonic Clock",
            frequency=frequency, seconds=0 if is_perf else EPOCH // 10**9,
            ticks=0 if is_perf else EPOCH % 10**9 * frequency // 10**9)
        for channel, context in enumerate(channels):
            self.text += STREAM.format(channel, members(context))

    def declare(self, name, fields="", tsdl=None, channel=0):
        """With `tsdl`, an event's only value is its payload as bytes."""
        self.events[name, channel] = len(self.events), fields
        self.text += (f'event {{ name = "{name}"; id = {len(self.events) - 1};'
                      f" stream_id = {channel}; fields := struct {{ "
                      f"{tsdl or members(fields)} }}; }};\n")

    def pack(self, codes, *values):
        return struct.pack(self.order + codes, *values)

    def encode(self, channel, time, name, *values):
        number, fields = self.events[name, channel]
        kinds = [field.split()[0] for field in
                 f"{self.channels[channel]}, {fields}".split(", ") if field]
        data = self.pack("IQ", number, time)
        for kind, value in zip(kinds + [None], values):
            if isinstance(value, list):
                data += self.pack(CODES[kind] * len(value), *value)
            elif isinstance(value, str):
                data += value.encode(errors="surrogateescape") + b"\0"
            else:
                data += self.pack(CODES[kind], value) if kind else value
        return data

    def packet(self, cpu, events, discarded=0, skipped=0, channel=0, file=0):
        """Adds a packet of (time, name, values...), and returns its offset.

        `discarded` is the running total, and `skipped` is the number of
        packets that were lost before this one.
        """
        number = self.numbers.get((channel, cpu), -1) + 1 + skipped
        self.numbers[channel, cpu] = number
        data = b"".join(self.encode(channel, *event) for event in events)
        bits = 8 * (84 + len(data))
        with open(self.folder / f"channel{channel}_{cpu}_{file}", "ab") as out:
            offset = out.tell()
            out.write(self.pack(
                "I16sIQ6QI", MAGIC, self.uuid.bytes, channel, cpu,
                events[0][0], events[-1][0], bits, bits, number, discarded,
                cpu) + data)
        return offset

    def close(self):
        (self.folder / "metadata").write_text(self.text)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()


def declare_switch(trace, long="s64", channel=0):
    trace.declare("sched_switch",
                  f"string prev_comm, s32 prev_tid, s32 prev_prio, {long} "
                  "prev_state, string next_comm, s32 next_tid, s32 next_prio",
                  channel=channel)


def switch(time, prev, to, state=1):
    return time, "sched_switch", f"t{prev}", prev, 20, state, f"t{to}", to, -6
