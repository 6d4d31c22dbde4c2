# SPDX-License-Identifier: GPL-2.0-only
"""Tests CTF traces and pipe streams whose packets are compressed."""

import struct

from guest import TOP
from readers import read_dat
from roundtrip import RINGTAP, assert_same_values, count_in_ctf, info
from test_convert_stream import END, FILE, OPEN, PACKET
from test_damage import numbers_of_ticks, record

ZSTD = "--compression zstd"
PREFIX_SIZE = 12


def packets_of(path):
    data, packets = path.read_bytes(), []
    while data:
        size = PREFIX_SIZE + struct.unpack_from("<I", data, 8)[0]
        packets.append(data[:size])
        data = data[size:]
    return packets


def without_uuid(folder, name):
    uuid = next(folder.glob("*_[0-9]")).read_bytes()[4:20]
    return (folder / name).read_bytes().replace(uuid, b"")


def test_zstd_gives_the_plain_trace(t):
    t.sh(f"""
        tar -xf {TOP}/tests/compat/v1/traces.tar.xz
        convert="{RINGTAP} convert --symbols --index"
        $convert lttng.ctf plain; $convert {ZSTD} lttng.ctf small
        $convert --compression any lttng.ctf any; $convert small back
        ringtap report -t plain >plain.txt
        ringtap report -t small | cmp - plain.txt
        cmp <(ringtap analyze cpu plain) <(ringtap analyze cpu small)""")
    assert [info(t, name)["format"] for name in ("small", "any", "back")] == [
        "CTF 1.8, zstd", "CTF 1.8", "CTF 1.8"]
    assert count_in_ctf(t / "back") == info(t, "small")["events"] > 100
    t.sh(f"{t.released()} report -t back | cmp - plain.txt")

    # No reader may take the compressed trace for an empty one.
    sid = " ".join(map(str, t.in_root("sid")))
    for reader in "babeltrace", "babeltrace2", f"{sid} babeltrace2":
        done = t.sh(f"{reader} small", None)
        assert done.status and done.err and not done.out, reader
    for command in "report small", "convert small x", "repair small":
        t.refuses(f"{t.released()} {command}", 1, "newer ringtap")

    for remove in "", "--rm -f":
        t.sh(f"zstd -dq {remove} small/kernel/*.zst; "
             "ringtap report -t small | cmp - plain.txt")
    names = [str(path.relative_to(t / "plain/kernel"))
             for path in (t / "plain/kernel").glob("**/*_[0-9]*")]
    assert len(names) >= 4
    for name in names:
        assert without_uuid(t / "small/kernel", name) == without_uuid(
            t / "plain/kernel", name), name
    assert count_in_ctf(t / "small") == count_in_ctf(t / "plain")


def test_what_is_refused(t):
    record(t)
    t.refuses(f"{RINGTAP} convert --compression zlib in.ctf x", 2, "zlib")
    for command, word in (
            ("record --compression zlib -o x", "zlib"),
            ("start --compression zlib", "zlib"),
            ("record --ctf-version 2 --packetize-metadata -o x", "packetize"),
            (f"record {ZSTD} -o net://localhost", "--compression"),
            ("start --ctf-version 2 -o net://localhost", "--ctf-version")):
        t.refuses(f"{RINGTAP} {command} -e sched", 2, word)
    # A repair would otherwise remove the whole file.
    t.sh("zstd -q --rm in.ctf/kernel/ring_1")
    for command in "info --salvage", "repair":
        t.refuses(f"{RINGTAP} {command} in.ctf", 1, "ring_1.zst", "zstd -d")


def test_damage_costs_only_its_packet(t):
    stream = record(t, ZSTD) / "ring_1.zst"
    opening, first, second, *rest = packets_of(stream)
    start, after = opening + first, b"".join(rest)

    def changed(at, new):
        return start + second[:at] + new + second[at + len(new):] + after

    def frame_of_size(size):
        frame = b"\x28\xb5\x2f\xfd\xe0" + struct.pack("<Q", size) + b"\1\0\0"
        return start + second[:8] + struct.pack("<I", 16) + frame + after

    for damaged, fault, keeps_rest in (
            (start + second[:-1], "is cut short", False),
            (start + second[:5], "is cut short", False),
            (start + bytes(70000), "has no valid header", False),
            (changed(len(second) - 20, b"wrong"), "does not decompress", True),
            (changed(8, b"\xff\xff\xff\x7f"), "has no valid header", True),
            (changed(8, b"\xff\xff\xff\x00"), "is cut short", True),
            (frame_of_size(2**40), "has no valid header", True),
            (frame_of_size(2**25), "has no valid header", True),
            (start + first + after, "is out of order", True)):
        stream.write_bytes(damaged)
        t.refuses(f"{RINGTAP} convert in.ctf x.dat", 1, "ring_1.zst",
                  f"offset {len(start)} {fault}", "--salvage")
        t.sh(f"""
            {RINGTAP} convert --salvage in.ctf salvaged.dat
            {RINGTAP} repair in.ctf; {RINGTAP} convert in.ctf out.dat
            zstd -tq in.ctf/kernel/*.zst""")
        assert_same_values(t / "out.dat", t / "salvaged.dat")
        assert stream.read_bytes().startswith(start + after * keeps_rest)
        kept = numbers_of_ticks(t, 1)
        assert kept[:100] == list(range(100)) and len(kept) < 10000
        assert (kept[-1] == 9999) == keeps_rest
        assert [cpu["gaps"] for cpu in info(t, "in.ctf")["cpus"]] == [0, 1]


def test_a_compressed_pipe_stream(t):
    def frame(kind, body):
        return struct.pack("<HHI", kind, 0, len(body)) + body

    folder = record(t, ZSTD)
    packets = [frame(PACKET, packet)
               for packet in packets_of(folder / "ring_0.zst")]
    head = b"\x89ringtap\r\n\x1a\n\2\0\0\0" + b"".join(
        frame(FILE, bytes(file.relative_to(folder)) + b"\0"
              + file.read_bytes())
        for file in [*folder.glob(".ringtap/*"), folder / "metadata"]
    ) + frame(OPEN, b"ring_0.zst\0")
    (t / "stream").write_bytes(head + b"".join(packets) + frame(END, b""))
    t.sh(f"""
        {RINGTAP} convert - plain <stream; {RINGTAP} convert - out.dat <stream
        {RINGTAP} convert {ZSTD} - small <stream
        cmp small/kernel/ring_0.zst {folder}/ring_0.zst""")
    assert count_in_ctf(t / "plain") == len(read_dat(t / "out.dat")) == 10000
    t.refuses(f"{t.released()} convert - x <stream", 1, "stream version 2")

    start = head + b"".join(packets[:2])
    (t / "stream").write_bytes(start + packets[2][:-4] + b"sum?")
    message = t.sh(f"{RINGTAP} convert - part <stream", 1).err
    assert f"offset {len(start)} does not decompress" in message
    assert 100 < count_in_ctf(t / "part") < 10000
