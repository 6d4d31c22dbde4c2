# SPDX-License-Identifier: GPL-2.0-only
"""Tests on damaged traces: errors, limits, --salvage and `ringtap repair`."""

import fcntl
import os
import random
import re
import shutil
import struct
import time

import datfile
from datfile import Machine
from readers import TRACE_CMD_CONVERT, read_dat
from roundtrip import RINGTAP, count_in_ctf, info

S = 10**9
MACHINE = Machine()
EACH = 1000
PAGE = MACHINE.page
# Each tick event takes 16 bytes, and each page holds 50 of them.
CPUS = [MACHINE.ticks(range(S + cpu, S + 10 * EACH, 10)) for cpu in range(2)]
PACKET_HEADER = 84


def numbers(path, cpu):
    return [event["n"] for event in read_dat(path) if event.cpu == cpu]


def salvage(t, data, cause):
    """Checks that damaged `data` is refused, and that --salvage converts it.

    The error must match `cause`. The salvaged events are left in out.dat.
    Returns the warnings of the conversion.
    """
    (t / "in.dat").write_bytes(data)
    for command in "convert in.dat x.ctf", "convert in.dat x.dat", \
            "info in.dat", "report in.dat":
        message = t.refuses(f"{RINGTAP} {command}", 1, "in.dat", "--salvage")
        assert re.search(cause, message), message
    message = t.sh(f"{RINGTAP} convert --salvage in.dat out.ctf; "
                   f"{RINGTAP} convert --byte-order little out.ctf out.dat"
                   ).err
    assert count_in_ctf(t / "out.ctf") == len(read_dat(t / "out.dat"))
    assert (t / "in.dat").read_bytes() == data
    return message


def test_a_file_that_is_cut_off(t):
    for machine in MACHINE, Machine(">", 4):
        data = machine.version_6([machine.ticks(range(S, S + EACH))] * 2)
        size = len(data) - 3 * PAGE + 8 + machine.long + 10 * 16 + 7
        salvage(t, data[:size], f"cut short at offset {size}: CPU 1")
        assert numbers(t / "out.dat", 0) == list(range(EACH))
        assert numbers(t / "out.dat", 1) == list(range(EACH - 140))
        assert [cpu["gaps"] for cpu in info(t, "out.dat")["cpus"]] == [0, 1]


def test_a_malformed_page(t):
    data = bytearray(MACHINE.version_6(CPUS))
    page = len(data) - 5 * PAGE
    data[page + 8:page + 12] = b"\xff\xff\xff\x00"
    salvage(t, bytes(data), f"offset {page}: a page of CPU 1 is malformed")
    assert numbers(t / "out.dat", 1) == [*range(750), *range(800, EACH)]
    assert read_dat(t / "out.dat").gaps == 1


def test_pages_of_zeros(t):
    data = MACHINE.version_6(CPUS)
    page = len(data) - 5 * PAGE
    salvage(t, data[:page] + bytes(2 * PAGE) + data[page + 2 * PAGE:],
            f"offset {page}: pages of CPU 1 are zeros")
    assert numbers(t / "out.dat", 1) == [*range(750), *range(850, EACH)]
    assert read_dat(t / "out.dat").gaps == 1

    (t / "in.dat").write_bytes(data[:page] + bytes(5 * PAGE))
    assert f"offset {page} on, are zeros" in t.sh(
        f"{RINGTAP} convert in.dat out.dat").err
    assert read_dat(t / "out.dat").gaps == 1


def test_one_bad_time_costs_one_page(t):
    whole = MACHINE.version_6(CPUS)
    # Flip one bit, either in a page's timestamp (bytes 0 to 7) or in the time
    # delta of the page's second event (byte 35).
    for number, byte, bit in ((15, 5, 1), (15, 7, 128), (0, 4, 1), (18, 4, 2),
                              (19, 7, 128), (15, 35, 128)):
        data, page = bytearray(whole), len(whole) - (20 - number) * PAGE
        data[page + byte] ^= bit
        salvage(t, bytes(data), f"offset {page}: .* has an impossible time")
        assert [(e.time, e["n"]) for e in read_dat(t / "out.dat") if e.cpu] \
            == [(S + 1 + 10 * n, n) for n in range(EACH) if n // 50 != number]


def test_a_chunk_that_does_not_decompress(t):
    data = MACHINE.version_7(CPUS, packed=True)
    chunk = MACHINE.block(CPUS[1][2 * PAGE:4 * PAGE])
    at = data.index(chunk)
    salvage(t, data.replace(chunk, chunk[:30] + bytes(len(chunk) - 30)),
            f"offset {at}: a block does not decompress")
    assert numbers(t / "out.dat", 1) == [*range(100), *range(200, EACH)]


def test_version_7_without_its_last_options(t):
    (t / "whole.dat").write_bytes(MACHINE.version_6(CPUS))
    for compression in "none", "zstd":
        t.sh(f"{TRACE_CMD_CONVERT} -i whole.dat -o seven.dat --file-version 7 "
             f"--compression {compression}")
        data = (t / "seven.dat").read_bytes()
        size = len(data) - (PAGE if compression == "none" else 300)
        message = salvage(t, data[:size], r"offset \d+: the file is cut short")
        assert "numbered as they come" in message
        assert numbers(t / "out.dat", 0) == list(range(EACH))
        kept = numbers(t / "out.dat", 1)
        assert kept == list(range(len(kept))) and 500 <= len(kept) <= EACH


def test_every_cut_in_a_header_is_told(t):
    data = MACHINE.version_6([CPUS[0][:PAGE]])
    end = data.index(b"flyrecord") + 26
    for size in [*range(10, 60, 7), *range(60, end, 211), end - 1]:
        (t / "in.dat").write_bytes(data[:size])
        message = t.refuses(f"{RINGTAP} convert --salvage in.dat out", 1,
                            "the file is cut short")
        assert int(re.search(r"offset (\d+)", message)[1]) <= size


def test_input_past_a_limit_is_refused_in_little_memory(t):
    pack = MACHINE.pack
    start, blocks = MACHINE.start(6), MACHINE.blocks()
    head = start + b"".join(blocks)
    seven = MACHINE.version_7(CPUS, packed=True)
    chunk = MACHINE.block(CPUS[0][:2 * PAGE])
    options = struct.unpack_from("Q", seven, 24)[0]
    large = Machine(page=2**23)
    table = pack("I", 100) + b"flyrecord\0" + pack("QQ", 0, 2**23) * 100

    for data, hole, cause in (
            (start[:-4] + pack("I", 2**24), 0, "from 1 KiB to 8 MiB"),
            (start + b"header_page\0" + pack("Q", 2**62), 0, "cut short"),
            (start + b"header_page\0" + pack("Q", 2**29), 2**30, "256 MiB"),
            (start + blocks[0] + pack("IQ", 1, 2**20), 2**21, "256 KiB"),
            (start + blocks[0] + pack("II", 0, 2**31), 2**32, "131072"),
            (start + b"x" * 300, 0, "a name has no end"),
            (head + pack("I", 8193), 2**20, "8192 CPUs"),
            (head + pack("I", 3) + b"flyrecord\0" + pack("QQ", 0, 2**20) * 3,
             2**20, "claim the same pages"),
            (large.start(6) + b"".join(large.blocks()) + table,
             2**30, "2 GiB for buffers"),
            (head + pack("I", 1) + b"options  \0" + b"".join(
                MACHINE.option(datfile.BUFFER, pack("Q", 2**40) + b"%d\0" % n)
                for n in range(1025)), 0, "1024 instances"),
            (seven.replace(chunk, chunk[:4] + pack("I", 2**31) + chunk[8:]), 0,
             "past the limit on size"),
            (seven.replace(chunk, chunk[:4] + pack("I", 2**27) + chunk[8:]), 0,
             "does not decompress"),
            (seven[:-8] + pack("Q", options), 0, "has no end"),
            (seven.replace(b"zlib", b"lz77"), 0, "compressed with 'lz77'"),
            (MACHINE.start(8), 0, "neither 6 nor 7")):
        (t / "in.dat").write_bytes(data)
        os.truncate(t / "in.dat", len(data) + hole)
        t.refuses("ulimit -v 65536 -t 5; ringtap convert in.dat out", 1, cause)

    record(t)
    os.truncate(t / "in.ctf/kernel/.ringtap/kallsyms", 2**29)
    t.refuses("ulimit -v 65536 -t 5; ringtap info in.ctf", 1, "256 MiB")
    record(t)
    with open(t / "in.ctf/kernel/ring_0", "r+b") as stream:
        stream.seek(48)
        stream.write(pack("QQ", 2**33, 2**33))
        stream.truncate(2**31)
    t.refuses("ulimit -v 65536 -t 5; ringtap info in.ctf", 1, "offset 0")


def test_a_damaged_format_keeps_its_events(t):
    """An event whose format is damaged must keep its raw bytes.

    The first three formats crash libtraceevent's parser. With the last one,
    the parser silently drops the event's fields.
    """
    data = MACHINE.version_6([CPUS[0][:PAGE]])
    (t / "whole.dat").write_bytes(data)
    good = b"field:u32 n;\toffset:8;\tsize:4"
    for bad in (b"field:u32 n[\xff", b"field:__attribute__((x))",
                b"field:u32 n[\x01]", b"field:u32 n.m;"):
        (t / "in.dat").write_bytes(data.replace(good, bad.ljust(len(good))))
        t.sh(f"export ASAN_OPTIONS=detect_leaks=0; {RINGTAP} report in.dat; "
             f"{RINGTAP} convert in.dat out.ctf; "
             f"{RINGTAP} convert out.ctf out.dat")
        assert count_in_ctf(t / "out.ctf") == 50
        assert (t / "out.dat").read_bytes()[-PAGE:] == data[-PAGE:]


def test_symbols_with_a_damaged_message_format(t):
    data = MACHINE.version_6([MACHINE.make_page(MACHINE.one_of_each(S))])
    for good, bad, has_text in (
            (b"* fmt;", b"* fmu;", False), (b"u32 buf[", b"u32 bug[", False),
            (b"long ip;", b"long iq;", False),
            (b"(void *)REC->ip, REC->fmt", b"REC->ip / 0, REC->ip%0", True)):
        assert good in data
        (t / "in.dat").write_bytes(data.replace(good, bad.ljust(len(good))))
        message = t.sh("ringtap convert --symbols in.dat out.ctf").err
        assert ("get no text" not in message) == has_text
        assert ("-5 str aabb" in t.sh("babeltrace2 out.ctf").out) == has_text


def test_symbols_that_fault_leave_no_work_behind(t):
    page = MACHINE.make_page(MACHINE.one_of_each(S))
    good = b"unsigned short common_type;\toffset:0;"
    bad = b"u16 common_type;\toffset:3000000000;".ljust(len(good))
    (t / "in.dat").write_bytes(
        MACHINE.version_6([page, page]).replace(good, bad))
    for output in "--symbols out.ctf", "out.jsonl", "out.pftrace":
        t.refuses(f"ringtap convert in.dat {output}", 1, "ftrace:bprint")
    t.sh("ringtap convert in.dat out.ctf")


def test_report_outlives_a_print_format_that_faults(t):
    pages = MACHINE.make_page([(S, MACHINE.wide()), (2 * S, MACHINE.tick(0))])
    (t / "in.dat").write_bytes(MACHINE.version_6([pages]).replace(
        b'"n=%u", REC->n', b'"%u", 1/REC->n'))
    result = t.sh("ringtap report in.dat", 1)
    assert "wide:" in result.out and "of demo:tick; it may be" in result.err


def test_report_gives_up_on_an_endless_event(t):
    """report must fail, and not hang, if an event is too slow to print.

    The damaged print format uses the event's first field as a `%*d` width,
    which asks for over a billion characters of padding.
    """
    pages = MACHINE.make_page([(S, MACHINE.tick(1)), (2 * S, MACHINE.wide())])
    (t / "in.dat").write_bytes(
        MACHINE.version_6([pages]).replace(b'"%llx %d ', b'"%*d     '))
    result = t.sh("ringtap report in.dat", 1)
    assert "n=1" in result.out and "of demo:wide; it may be" in result.err


def test_repair_of_a_trace_dat(t):
    data = MACHINE.version_6(CPUS)
    (t / "in.dat").write_bytes(data)
    assert "nothing to repair" in t.sh(f"{RINGTAP} repair in.dat").err
    assert os.listdir(t.folder) == ["in.dat"]
    assert (t / "in.dat").read_bytes() == data

    t.sh("(ulimit -f 1; ringtap repair in.dat); cp in.dat in.dat.old")
    for kept in "in.dat.damaged", "in.dat.damaged-2":
        (t / "in.dat").write_bytes(data[:-PAGE])
        message = t.sh(f"{RINGTAP} repair in.dat").err
        assert "the 1950 events that" in message and kept in message
        assert len(read_dat(t / "in.dat")) == 1950
        assert (t / kept).read_bytes() == data[:-PAGE]
    assert (t / "in.dat.old").read_bytes() == data
    assert len(os.listdir(t.folder)) == 4


def record(t, options=""):
    """Creates in.ctf, with two streams of 10,000 ticks in several packets."""
    shutil.rmtree(t / "in.ctf", ignore_errors=True)
    woken = MACHINE.make_page([(S - 1, MACHINE.wakeup(b"its name", 7))])
    ticks = MACHINE.ticks(range(S, S + 10000), each=200)
    (t / "whole.dat").write_bytes(MACHINE.version_6([ticks, woken + ticks]))
    t.sh(f"ringtap convert {options} whole.dat in.ctf")
    return t / "in.ctf/kernel"


def packet_offsets(data):
    at = 0
    while at < len(data):
        yield at
        at += struct.unpack_from("Q", data, at + 56)[0] // 8


def repair(t):
    """Repairs in.ctf, converts it to out.dat, and returns repair's messages.

    Both babeltrace versions and trace-cmd must find the same number of events.
    """
    message = t.sh(f"{RINGTAP} repair in.ctf").err
    assert "nothing to repair" in t.sh(f"{RINGTAP} repair in.ctf").err
    t.sh(f"{RINGTAP} convert in.ctf out.dat")
    count = len(read_dat(t / "out.dat"))
    for reader in "babeltrace", "babeltrace2":
        assert count_in_ctf(t / "in.ctf", reader) == count
    return message


def test_repair_cuts_a_stream_back(t):
    stream = record(t) / "ring_1"
    data = stream.read_bytes()
    *_, third, last, closing = packet_offsets(data)
    before_last = 10000 - (closing - last - PACKET_HEADER) // 16
    noise = random.Random(1).randbytes(9000)
    foreign = data[last:last + 4] + noise[:16] + data[last + 20:]

    for damaged, removed, kept in (
            (data[:last], 0, before_last), (data[:closing], 0, 10000),
            (data[:last + 5], 5, before_last),
            (data[:closing - 1], closing - last - 1, before_last),
            (data[:last] + bytes(70000), 70000, before_last),
            (data[:last] + noise, 9000, before_last),
            (data[:last + 4096].ljust(closing, b"\0"), closing - last,
             before_last),
            (data[:last] + foreign[:closing - last], closing - last,
             before_last),
            (data[:last] + data[third:last], last - third, before_last),
            (data[:30], 30, 0)):
        stream.write_bytes(damaged)
        if removed:
            t.refuses(f"{RINGTAP} convert in.ctf x.dat", 1, "ring_1", "repair")
        intact = info(t, "in.ctf", "--salvage")["events"]
        message = repair(t)
        assert (f"ring_1: removed {removed} bytes" in message) == bool(removed)
        assert "ring_0" not in message
        assert numbers_of_ticks(t, 1) == list(range(kept))
        counts = info(t, "in.ctf")
        assert counts["events"] == intact
        assert [cpu["gaps"] for cpu in counts["cpus"]] == [0, 1]


def numbers_of_ticks(t, cpu):
    return [event["n"] for event in read_dat(t / "out.dat").named("tick")
            if event.cpu == cpu]


def test_a_recording_that_was_killed_is_not_complete(t):
    folder = record(t)
    data = (folder / "ring_1").read_bytes()
    for size in list(packet_offsets(data))[-1], 0:
        (folder / "ring_1").write_bytes(data[:size])
        live = os.open(folder, os.O_RDONLY)
        fcntl.flock(live, fcntl.LOCK_EX)
        assert info(t, "in.ctf")["gaps"] == 0
        assert not info(t, "in.ctf")["ends_early"]
        os.close(live)
        assert info(t, "in.ctf")["ends_early"]

        for out in "out.ctf", "out.dat":
            message = t.sh(f"{RINGTAP} convert in.ctf {out}").err
            assert "ring_1 has no end" in message and "and more" in message
            assert [cpu["gaps"] for cpu in info(t, out)["cpus"]] == [0, 1]
        assert "ring_1: added its end" in repair(t)
        assert info(t, "in.ctf")["gaps"] == 1
        assert info(t, "in.ctf")["ends_early"]

    # lttng-relayd creates a stream file for every CPU, even one without
    # events. So an empty file is not damage in a trace that it has stored.
    t.sh("cd in.ctf/kernel; : >ring_1; mkdir .ringtap/index")
    assert info(t, "in.ctf")["gaps"] == 0
    assert "nothing to repair" in t.sh(f"{RINGTAP} repair in.ctf").err


def test_a_file_beside_the_streams_is_not_one_of_them(t):
    folder = record(t)
    names = "ring_0_backup", "ring_0.orig", "ring_00", "ring_0_1_2", "ring_0_"
    for name in names:
        shutil.copy(folder / "ring_0", folder / name)
    assert info(t, "in.ctf")["events"] == 20001
    assert "nothing to repair" in t.sh(f"{RINGTAP} repair in.ctf").err
    t.refuses(f"{RINGTAP} convert whole.dat in.ctf", 1, "other than a trace")
    shutil.copy(folder / "ring_0", folder / "ring_0_1")
    t.refuses(f"{RINGTAP} info in.ctf", 1, "ring_0_1", "out of order")


def test_repair_keeps_the_packets_after_a_hole(t):
    stream = record(t) / "ring_1"
    data = stream.read_bytes()
    *_, hole, last, _ = packet_offsets(data)
    stream.write_bytes(data[:hole + 8192] + bytes(4096) + data[hole + 12288:])
    assert (f"removed {last - hole} bytes, as the packet at offset {hole}"
            in repair(t))
    kept = numbers_of_ticks(t, 1)
    assert len(kept) == 10000 - (last - hole - PACKET_HEADER) // 16
    assert (kept[0], kept[-1], read_dat(t / "out.dat").gaps) == (0, 9999, 1)


def test_repair_completes_the_side_data(t):
    folder = record(t)
    metadata = (folder / "metadata").read_bytes()
    for damaged in b"", bytes(len(metadata)), metadata[:-300], None:
        t.sh("cd in.ctf/kernel; : >.metadata.new; cd .ringtap; rm cmdlines; "
             ": >header_page; : >.events.new; truncate -s +99 printk_formats")
        (folder / "metadata").unlink()
        if damaged is not None:
            (folder / "metadata").write_bytes(damaged)
        message = repair(t)
        for name in ("metadata", "cmdlines", "header_page", "printk_formats",
                     ".metadata.new", ".events.new"):
            assert f"/{name}: " in message, message
        assert (folder / "metadata").read_bytes() == metadata
        assert "its name-7 " in t.sh("trace-cmd report out.dat").out


def test_repair_gives_a_task_its_last_name(t):
    """Each task is renamed after it moves to the other CPU."""
    cpus = [MACHINE.make_page([(S, MACHINE.wakeup(b"before", leaves)),
                               (2 * S, MACHINE.wakeup(b"after", arrives))])
            for leaves, arrives in ((900, 901), (901, 900))]
    (t / "in.dat").write_bytes(MACHINE.version_6(cpus))
    t.sh("ringtap convert in.dat in.ctf; rm in.ctf/kernel/.ringtap/cmdlines; "
         "ringtap repair in.ctf")
    names = (t / "in.ctf/kernel/.ringtap/cmdlines").read_text().splitlines()
    assert sorted(names) == ["900 after", "901 after"], names


def cut_off_before_symbols(t, events, uname, epoch, size=PACKET_HEADER):
    """Repairs a trace whose recorder was killed before it saved kallsyms.

    Returns repair's messages, and the path of the trace's kallsyms file.
    """
    shutil.rmtree(t / "in.ctf", ignore_errors=True)
    (t / "in.dat").write_bytes(MACHINE.version_6([MACHINE.make_page(events)]))
    t.sh("ringtap convert in.dat in.ctf; cd in.ctf/kernel; "
         f"rm .ringtap/kallsyms; truncate -s -{size} ring_0")
    side = t / "in.ctf/kernel/.ringtap"
    (side / "uname").write_text(uname)
    (side / "info").write_text(re.sub(r"epoch_ns \d+", f"epoch_ns {epoch}",
                                      (side / "info").read_text()))
    return repair(t), side / "kallsyms"


def test_repair_takes_symbols_only_from_the_boot_that_recorded(t):
    name = os.uname()
    here = f"{name.sysname} {name.nodename} {name.release} {name.machine}"
    boot = time.time_ns() - time.monotonic_ns()
    events = MACHINE.one_of_each(S)

    for uname, epoch in ((here, boot - 60 * S), (here, boot + 60 * S),
                         (here + "x", boot)):
        message, symbols = cut_off_before_symbols(t, events, uname, epoch)
        assert "only the boot that recorded it" in message
        assert not symbols.exists()

    # Repair adds no symbols to a trace without addresses, or to a trace that
    # ended normally.
    for some, size in (events[:1], PACKET_HEADER), (events, 0):
        message, symbols = cut_off_before_symbols(t, some, here, boot, size)
        assert "symbols" not in message and not symbols.exists()

    message, symbols = cut_off_before_symbols(t, events, here, boot)
    start = t.sh("grep ' T _stext$' /proc/kallsyms", None).out
    if start and int(start.split()[0], 16) % 2**32:
        assert "kallsyms: written anew" in message
        assert start in symbols.read_text()
    else:
        assert "hides its symbols" in message and not symbols.exists()


def test_repair_does_not_blame_streams_for_their_side_data(t):
    for damage, cause in (
            (": >info", "info is damaged"), (": >events", "is incomplete"),
            (": >events; : >../metadata", "is incomplete"),
            ("sed -i '/^demo$/,$d' events", "is incomplete"),
            (f"sed -i 's/^uuid .*/uuid {'0' * 32}/' info",
             "belongs to another trace")):
        stream = record(t) / "ring_0"
        data = stream.read_bytes()
        t.sh(f"cd in.ctf/kernel/.ringtap; {damage}")
        t.refuses(f"{RINGTAP} repair in.ctf", 1, cause)
        assert stream.read_bytes() == data


def test_repair_takes_chunks_and_spares_a_live_one(t):
    record(t)
    t.sh("mkdir all; for n in 1 2 3; do cp -r in.ctf all/chunk-$n; "
         "truncate -s -99 all/chunk-$n/kernel/ring_0; done")
    for command in "info all", "report all", "convert all x.dat":
        t.refuses(f"{RINGTAP} {command}", 1, "all/chunk-1", "ringtap repair")

    live = os.open(t / "all/chunk-2/kernel", os.O_RDONLY)
    fcntl.flock(live, fcntl.LOCK_EX)
    message = t.sh(f"{RINGTAP} repair all", 1).err
    os.close(live)
    assert "chunk-2/kernel is still being recorded" in message
    assert [t.sh(f"ringtap info all/chunk-{n}", None).status
            for n in (1, 2, 3)] == [0, 1, 0]


def test_repair_of_a_trace_with_an_index_and_packets_of_metadata(t):
    folder = record(t, "--index --packetize-metadata --symbols")
    metadata = (folder / "metadata").read_bytes()
    assert "nothing to repair" in t.sh(f"{RINGTAP} repair in.ctf").err
    t.sh("cd in.ctf/kernel; truncate -s -999 ring_0; truncate -s -9 metadata")
    assert "index/ring_0.idx: removed" in repair(t)
    assert os.listdir(folder / "index") == ["ring_1.idx"]
    assert (folder / "metadata").read_bytes() == metadata
