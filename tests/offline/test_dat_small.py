# SPDX-License-Identifier: GPL-2.0-only
"""Checks that a small trace.dat gives the answers of one with all symbols."""

import random
import re

import datfile
from datfile import BPRINT, FORMAT_ADDRESS, STACK, Machine
from readers import output_of, read_ctf, report
from roundtrip import RINGTAP, assert_same_lines

FUNCTION, ENTRY, EXIT = 1, 11, 10
CALL, OFFSET, PAGE, KMALLOC, TIMER = range(400, 405)
STRINGS = 0xc0002000
REPORT = f"ASAN_OPTIONS=detect_leaks=0 {RINGTAP} report"


class Kernel(Machine):
    """A machine with many symbols, of which many share their address."""

    def __init__(self, *arguments, count=600, **options):
        super().__init__(*arguments, **options)
        self.random = random.Random(count)
        self.base = 0xc1000000 if self.long == 4 else 0xffffffff81000000
        self.starts = [self.base + 64 * n for n in range(count)]
        lines = [f"{start:x} t f{n}_{alias}" + "\t[mod]" * (n % 7 == 0)
                 for n, start in enumerate(self.starts)
                 for alias in range(self.random.choice((1, 1, 2, 3, 6)))]
        lines += [f"{start + 4:x} {name}" for start in self.starts[::5]
                  for name in ("t $a", "A absolute")]
        self.random.shuffle(lines)
        self.kallsyms = "\n".join(
            [f"{self.base:x} T _stext", f"{self.base + 640:x} D page_base",
             *lines, ""])
        self.printk += "".join(f'{STRINGS + 8 * n:#x} : "text {n}"\n'
                               for n in range(50))

    def formats(self):
        def longs(*names):
            return [(f"unsigned long {name}", self.long) for name in names]

        systems = super().formats()
        call = longs("func") + [("int depth", 4)]
        systems["ftrace"] += [
            self.format("function", FUNCTION, longs("ip", "parent_ip"),
                        '" %ps <-- %ps", (void *)REC->ip, '
                        '(void *)REC->parent_ip'),
            self.format("funcgraph_entry", ENTRY, call,
                        '"--> %ps", (void *)REC->func'),
            self.format("funcgraph_exit", EXIT, call + [
                ("int overrun", 4), ("u64 calltime", 8), ("u64 rettime", 8)],
                '"<-- %ps", (void *)REC->func')]
        systems["demo"] += [
            self.format("call", CALL, longs("a", "b", "plain")
                        + [("const char * why", self.long)],
                        '"%pS %pF %lx %s", (void *)REC->a, REC->b, '
                        'REC->plain, REC->why'),
            self.format("offset", OFFSET, [("u32 offs", 4)],
                        '"%pS", (void *)((unsigned long)(_stext) + '
                        'REC->offs)'),
            self.format("page", PAGE, [("u32 pfn", 4)],
                        '"%lx", page_base + REC->pfn')]
        # Plugins print these addresses as symbols, and the formats do not.
        systems["kmem"] = [self.format("kfree", KMALLOC, longs("call_site"),
                                       '"%lx", REC->call_site')]
        systems["timer"] = [self.format(
            "hrtimer_expire_entry", TIMER, longs("hrtimer", "now", "function"),
            '"%lx", REC->function')]
        return systems

    def address(self):
        return (self.random.choice(self.starts[:-1])
                + self.random.choice((0, 0, 9, 63)))

    def longs(self, id, *values):
        return self.record(id, self.pack(f"{len(values)}L", *values))

    def events(self):
        """Returns records that show addresses in every way."""
        some, last = self.address, self.starts[-1]
        both = some() & ~63
        call = self.pack("Li", some(), 1)
        return [
            self.longs(FUNCTION, some(), some()),
            self.longs(FUNCTION, both, both + 5),
            self.longs(CALL, some(), some(), some(), STRINGS + 24),
            self.longs(CALL, last, last + 1, self.base, STRINGS + 1),
            self.longs(CALL, self.base - 1, 0, 0, 0),
            self.longs(KMALLOC, some()), self.longs(TIMER, 1, 2, some()),
            self.record(PAGE, self.pack("I", 3)),
            self.record(BPRINT, self.pack(
                "LLi4sQLiiL", some(), FORMAT_ADDRESS, -5, b"str", 1, 9, 3, 4,
                some())),
            self.record(STACK, self.pack("i10L", 10,
                                         *(some() for _ in range(10)))),
            self.record(ENTRY, call),
            self.record(EXIT, call + self.pack("iQQ", 0, 5, 9)),
            self.record(ENTRY, self.pack("Li", some(), 1))]

    def pages(self, records, time=1000):
        events = list(enumerate(records, time))
        return b"".join(self.make_page(events[at:at + 30])
                        for at in range(0, len(events), 30))


def dump(path, part):
    return output_of("trace-cmd", "dump", f"--{part}", "-i", path)[0]


def assert_prints_the_same(t, name, *options):
    """Compares what all readers print for NAME and for all.dat."""
    for prefix in (), t.in_root("sid"):
        assert_same_lines(report(t / name, *options, prefix=prefix),
                          report(t / "all.dat", *options, prefix=prefix))


def convert(t, data):
    (t / "in.dat").write_bytes(data)
    t.sh(f"{RINGTAP} convert --all-symbols in.dat all.dat;"
         f"{RINGTAP} convert in.dat small.dat")


def test_addresses_keep_their_names(t):
    for kernel in Kernel(), Kernel(">", count=601), Kernel(long=4, count=777):
        convert(t, kernel.version_6(
            [kernel.pages(kernel.events())],
            instances={"other": [kernel.pages(kernel.events(), 5000)]}))
        assert kernel.kallsyms in dump(t / "all.dat", "kallsyms")
        assert 50 < dump(t / "small.dat", "kallsyms").count("\n") < 200
        assert re.findall("text .*", dump(t / "small.dat", "printk")) == [
            'text 3"']
        assert_prints_the_same(t, "small.dat", "-O", "offset", "-O", "parent")

        t.sh(f"{RINGTAP} convert --compression zstd small.dat again.dat")
        full = t.sh(f"{REPORT} all.dat").out
        assert len(re.findall(r"f\d+_\d", full)) > 40
        for name in "small.dat", "again.dat":
            assert t.sh(f"{REPORT} {name}").out == full


def test_aliases_keep_their_names(t):
    """Which alias libtraceevent finds depends on the size of its table."""
    for count in 2, 3, 40, 300:
        kernel = Kernel(count=count)
        starts = kernel.random.sample(kernel.starts, count // 2 + 1)
        convert(t, kernel.version_6([kernel.pages(
            [kernel.longs(CALL, start, start + 1, 0, 0) for start in starts]
            + [kernel.record(PAGE, bytes(4))])]))
        assert_prints_the_same(t, "small.dat")
    names = re.findall(r"(f\d+_\d)\+0x0 (f\d+_\d)",
                       "".join(report(t / "small.dat")))
    assert sum(first != inside for first, inside in names) > 20


def test_filters_and_symbol_fields(t):
    kernel = Kernel()
    convert(t, kernel.version_6([kernel.pages(kernel.events())]))
    t.sh(f"for name in all small; do {RINGTAP} convert --symbols $name.dat "
         f"$name.ctf; {REPORT} -F 'call: plain ~ \"f*\"' $name.dat >$name.txt;"
         "done; cmp all.txt small.txt")
    assert "call:" in (t / "small.txt").read_text()
    small, full = ([event.fields for event in read_ctf(t / name, "babeltrace")]
                   for name in ("small.ctf", "all.ctf"))
    assert small == full and small[0]["ip_symbol"].startswith("f")


def test_all_symbols_stay_if_the_needed_ones_are_unknown(t):
    kernel, odd = Kernel(), Kernel()
    odd.kallsyms += "not a symbol\n"
    tick = [kernel.pages([kernel.tick(1)])]
    guest = datfile.TIME_SHIFT, kernel.pack("QII", 1, 0, 0)
    boot = datfile.LAST_BOOT_INFO, "boot:ffffffff81000000\t[kernel]\n"
    for data in (odd.version_6(tick), kernel.version_6(tick, [guest]),
                 kernel.version_6(tick, [boot]),
                 kernel.version_6([kernel.pages(
                     [kernel.record(OFFSET, kernel.pack("I", 200))])])):
        convert(t, data)
        assert kernel.kallsyms.encode() in (t / "small.dat").read_bytes()
    assert re.search(r"f3_\d\+0x8",
                     report(t / "small.dat", prefix=t.in_root("sid"))[0])


def test_events_that_never_fired_can_be_named(t):
    kernel = Kernel()
    convert(t, kernel.version_6([kernel.pages(
        [kernel.tick(1), kernel.record(ENTRY, kernel.pack("Li", 5, 0))])]))
    formats = dump(t / "small.dat", "events")
    assert "REC->n" in formats and "REC->pid" not in formats
    assert_prints_the_same(t, "small.dat")
    assert_prints_the_same(t, "small.dat", "-v", "-F", "sched_wakeup: pid > 1")
    t.sh("trace-cmd report --check-events -i small.dat")
    for command, status in ((f"{REPORT} -F 'sched_wakeup: pid > 1' x.dat", 0),
                            (f"{REPORT} -F 'sched_wakeup: no > 1' x.dat", 0),
                            (f"{RINGTAP} convert -e wide x.dat x.ctf", 0),
                            (f"{RINGTAP} analyze latency x.dat", 1)):
        full, small = (t.sh(f"cp {name}.dat x.dat; {command}", status)
                       for name in ("all", "small"))
        assert full.out == small.out
        assert full.err.split("lost")[0] == small.err.split("lost")[0]


def test_the_pages_move_to_fit_the_header(t):
    """The room for the header is first too small, and then too large."""
    kernel = Kernel(count=30000)
    assert len(kernel.kallsyms) > 2**21
    ticks = kernel.ticks(range(10**6, 10**6 + 5000))
    for record in kernel.record(OFFSET, bytes(4)), kernel.tick(0):
        convert(t, kernel.version_6([ticks, kernel.pages([record])],
                                    instances={"other": [b"", ticks]}))
        assert_same_lines(report(t / "small.dat"), report(t / "in.dat"))
    assert (t / "small.dat").stat().st_size < 2**18


def test_a_leaf_has_the_depth_of_its_entry(t):
    """U-Boot gives an exit a greater depth than its entry."""
    kernel = Kernel()
    (t / "in.dat").write_bytes(kernel.version_6([kernel.pages([
        kernel.record(ENTRY, kernel.pack("Li", kernel.base, 2)),
        kernel.record(EXIT, kernel.pack("LiiQQ", kernel.base, 3, 0, 5, 9))])]))
    assert t.sh(f"{REPORT} in.dat").out.splitlines()[1:] == report(
        t / "in.dat")


def test_the_sample_of_u_boot(t):
    path = t.sample("uboot-funcgraph.dat")
    lines = report(path)
    assert len(lines) == 500
    assert_same_lines(t.sh(f"{REPORT} {path}").out.splitlines()[1:], lines)
