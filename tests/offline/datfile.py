# SPDX-License-Identifier: GPL-2.0-only
"""Builds synthetic trace.dat files, of kinds that the guests cannot record."""

import struct
import zlib

(DATE, CPUSTAT, BUFFER, TRACECLOCK, UNAME, HOOK, OFFSET, CPUCOUNT, VERSION,
 PROCMAPS, TRACEID, TIME_SHIFT, GUEST, TSC2NSEC) = range(1, 15)
HEADER_INFO, BUFFER_TEXT, LAST_BOOT_INFO = 16, 22, 24
TICK, WIDE, BPRINT, STACK, SWITCH = 100, 101, 6, 4, 300
UNKNOWN_COUNT = -1
FORMAT_ADDRESS = 0xc0001000
PRINTK = (f'{FORMAT_ADDRESS:#x} : "%d %s %llx 100%% %lu %*d %pS\\n"\n')


class Machine:
    """Builds trace.dat files with a given byte order, long size and page size.

    Where a method takes `events`, they are (timestamp, record bytes) pairs.
    """

    def __init__(self, order="<", long=8, page=4096, extra_common=False):
        self.order, self.long, self.page = order, long, page
        self.head = 16 if extra_common else 8
        self.capacity = page - 8 - long
        self.kallsyms = "c0000000 T first\nc0000100 T second\n"
        self.printk = PRINTK

    def pack(self, layout, *values):
        layout = layout.replace("L", "Q" if self.long == 8 else "I")
        return struct.pack(self.order + layout, *values)

    def text(self, length, text):
        return self.pack(length, len(text)) + text.encode()

    def format(self, name, id, fields, shown):
        def lines(fields, at):
            for field, size in fields:
                signed = int(field.startswith(("int ", "s16 ", "long ")))
                yield (f"\tfield:{field};\toffset:{at};\tsize:{size};"
                       f"\tsigned:{signed};\n")
                at += size

        common = [("unsigned short common_type", 2),
                  ("unsigned char common_flags", 1),
                  ("unsigned char common_preempt_count", 1),
                  ("int common_pid", 4)]
        if self.head > 8:
            common += [("int common_lock_depth", 4),
                       ("unsigned int common_migrate_disable", 4)]
        return (f"name: {name}\nID: {id}\nformat:\n{''.join(lines(common, 0))}"
                f"\n{''.join(lines(fields, self.head))}\nprint fmt: {shown}\n")

    def formats(self):
        long = self.long
        return {"ftrace": [
            self.format("bprint", BPRINT, [
                ("unsigned long ip", long), ("const char * fmt", long),
                ("u32 buf[]", 0)], '"%ps: %s", (void *)REC->ip, REC->fmt'),
            self.format("kernel_stack", STACK, [
                ("int size", 4), ("unsigned long caller[8]", 8 * long)],
                '"%ps", (void *)REC->caller[0]')
        ], "sched": [
            self.format("sched_wakeup", SWITCH, [
                ("char comm[16]", 16), ("pid_t pid", 4), ("int prio", 4),
                ("int target_cpu", 4)],
                '"comm=%s pid=%d", REC->comm, REC->pid')
        ], "demo": [
            self.format("tick", TICK, [("u32 n", 4)], '"n=%u", REC->n'),
            self.format("wide", WIDE, [
                ("u64 big", 8), ("s16 small", 2), ("__be16 port", 2),
                ("u16 pair[2]", 4), ("__data_loc char[] name", 4),
                ("__data_loc u32[] list", 4)],
                '"%llx %d %s %s", REC->big, REC->small, __get_str(name), '
                '__print_array(__get_dynamic_array(list), 2, 4)')]}

    def record(self, id, payload, pid=7):
        extra = self.pack("iI", -1, 3) if self.head > 8 else b""
        return self.pack("HBBi", id, 1, 2, pid) + extra + payload

    def tick(self, n, pid=7):
        return self.record(TICK, self.pack("I", n), pid)

    def wakeup(self, comm, pid):
        return self.record(SWITCH, self.pack("16siii", comm, pid, 120, 0))

    def wide(self, name=b"a name"):
        name += b"\0" * (4 - len(name) % 4)
        start = self.head + 24
        return self.record(WIDE, self.pack(
            "Qh2sHHII", 0x1122334455667788, -2, b"\x01\xbb", 3, 4,
            len(name) << 16 | start + 8, 8 << 16 | start)
            + self.pack("II", 5, 6) + name)

    def one_of_each(self, time):
        arguments = self.pack("i4sQLiiL", -5, b"str", 0xaabbccdd00000011, 9, 3,
                              4, 0xc0000010)
        return list(enumerate([
            self.tick(1), self.wide(), self.wide(b"x" * 200),
            self.record(BPRINT, self.pack("LL", 0xc0000010, FORMAT_ADDRESS)
                        + arguments),
            self.record(STACK, self.pack("i8L", 8, *range(0xc0000001,
                                                          0xc0000009))),
            self.wakeup(b"woken", 8)], time))

    def entry(self, kind, delta):
        return self.pack("I", kind << 27 | delta if self.order == ">"
                         else delta << 5 | kind)

    def make_page(self, events, lost=0):
        start = time = events[0][0] if events else 0
        data = b""
        for when, record in events:
            delta, time = when - time, when
            if delta >> 27:
                data += self.entry(30, delta % 2**27)
                data += self.pack("I", delta >> 27)
                delta = 0
            record += bytes(-len(record) % 4)
            data += (self.entry(len(record) // 4, delta) if len(record) <= 112
                     else self.entry(0, delta)
                     + self.pack("I", len(record) + 4)) + record
        commit = len(data) | (lost != 0) << 31 | (lost > 0) << 30
        data += self.pack("L", lost) if lost > 0 else b""
        assert len(data) <= self.capacity
        return (self.pack("QL", start, commit) + data).ljust(self.page, b"\0")

    def ticks(self, times, lost=0, each=50):
        """Returns pages with one tick per time. Field n counts from 0."""
        events = [(time, self.tick(n)) for n, time in enumerate(times)]
        return b"".join(self.make_page(events[at:at + each], 0 if at else lost)
                        for at in range(0, len(events), each))

    def start(self, version):
        return (b"\x17\x08Dtracing%d\0" % version
                + self.pack("BBI", self.order == ">", self.long, self.page))

    def blocks(self):
        def formats(texts):
            return self.pack("I", len(texts)) + b"".join(
                self.text("Q", text) for text in texts)

        systems = self.formats()
        page = ("\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
                f"\tfield: local_t commit;\toffset:8;\tsize:{self.long};"
                "\tsigned:1;\n\tfield: int overwrite;\toffset:8;\tsize:1;"
                f"\tsigned:1;\n\tfield: char data;\toffset:{8 + self.long};"
                f"\tsize:{self.capacity};\tsigned:0;\n")
        return [b"header_page\0" + self.text("Q", page)
                + b"header_event\0" + self.text("Q", ""),
                formats(systems.pop("ftrace")),
                self.pack("I", len(systems)) + b"".join(
                    name.encode() + b"\0" + formats(texts)
                    for name, texts in systems.items()),
                self.text("I", self.kallsyms), self.text("I", self.printk),
                self.text("Q", "7 seven\n")]

    def option(self, id, data):
        data = data.encode() + b"\0" if isinstance(data, str) else data
        return self.pack("HI", id, len(data)) + data

    def align(self, data):
        return data + bytes(-len(data) % self.page)

    def add_table(self, data, cpus, clock, skip=0):
        clock = self.text("Q", f"[{clock}]")
        table = data + b"flyrecord\0"
        at = skip + len(self.align(table + bytes(16 * len(cpus)) + clock))
        for pages in cpus:
            table += self.pack("QQ", at, len(pages))
            at += len(pages)
        return self.align(table + clock) + b"".join(cpus)

    def version_6(self, cpus, options=(), clock="local", instances=None,
                  latency=None, skip=0):
        """Returns a version 6 file. `cpus` has the pages of each CPU.

        `skip` is added to the page offsets in the CPU table. The caller must
        then insert that many bytes before the pages.
        """
        data = self.start(6) + b"".join(self.blocks())
        data += self.pack("I", len(cpus)) + b"options  \0"
        data += b"".join(self.option(*option) for option in options)
        if latency:
            return data + b"\0\0latency  \0" + latency
        places = {}
        for name in instances or ():
            places[name] = len(data) + 6
            data += self.option(BUFFER, bytes(8) + name.encode() + b"\0")
        data += self.option(TRACECLOCK, b"") + b"\0\0"
        data = self.add_table(data, cpus, clock, skip)
        for name, at in places.items():
            data = data[:at] + self.pack("Q", len(data)) + data[at + 8:]
            data = self.add_table(data, instances[name], clock)
        return data

    def block(self, data):
        packed = zlib.compress(data)
        return self.pack("II", len(packed), len(data)) + packed

    def chunks(self, data, size):
        starts = range(0, len(data), size)
        return self.pack("I", len(starts)) + b"".join(
            self.block(data[at:at + size]) for at in starts)

    def version_7(self, cpus, options=(), packed=False, latency=None,
                  chunk=2):
        """Returns a version 7 file. `cpus` has the pages of each CPU.

        `packed` compresses it with zlib, which Debian 12's trace-cmd lacks.
        """
        def section(id, content, flag=packed):
            return self.pack("HHIQ", id, flag, 0, len(content)) + content

        data = self.start(7) + (b"zlib\0" if packed else b"none\0") + b"\0"
        first, data = len(data), data + bytes(8)
        listed = b"".join(self.option(*option) for option in options)
        listed += self.option(CPUCOUNT, self.pack("I", len(cpus)))
        for id, block in enumerate(self.blocks(), HEADER_INFO):
            listed += self.option(id, self.pack("Q", len(data)))
            data += section(id, self.block(block) if packed else block)

        buffer = self.pack("Q", len(data)) + b"\0local\0"
        if latency:
            listed += self.option(BUFFER_TEXT, buffer)
            data += section(BUFFER_TEXT,
                            self.chunks(latency, 50) if packed else latency)
        else:
            buffer += self.pack("II", self.page, sum(map(bool, cpus)))
            whole = data + bytes(16)
            for cpu, pages in enumerate(cpus):
                if pages:
                    whole = self.align(whole)
                    if packed:
                        pages = self.chunks(pages, int(chunk * self.page))
                    buffer += self.pack("IQQ", cpu, len(whole),
                                        len(pages) - 4 * packed)
                    whole += pages
            listed += self.option(BUFFER, buffer)
            data += section(BUFFER, whole[len(data) + 16:])
        data = data[:first] + self.pack("Q", len(data)) + data[first + 8:]
        return data + section(0, listed + self.option(0, bytes(8)), False)

    def time_options(self):
        """Returns lists of the trace.dat options that change timestamps.

        Each list has one option, except the last, which combines all kinds.
        """
        def shift(flags, fractions):
            tables = [(1000, 3000, 9000, 10**9, 10**9 + 700, 10**9 - 100),
                      (5, 70)]
            data = self.pack("QII", 0x1234, flags, 2)
            for table in tables:
                count = len(table) // 2
                data += self.pack(f"I{3 * count}Q", count, *table,
                                  *[4 if fractions else 1] * count)
            return TIME_SHIFT, data + self.pack("4Q", *[2] * 4) * fractions

        alone = [(DATE, "0x60a24181e4000"), (OFFSET, "123456789"),
                 (OFFSET, "-999"), (DATE, "-1"), shift(0, False),
                 (TSC2NSEC, self.pack("IIQ", 894784853, 31, 77)),
                 shift(1, True)]
        return [[option] for option in alone] + [
            [alone[0], (OFFSET, "-5000000001"), *alone[-2:]]]
