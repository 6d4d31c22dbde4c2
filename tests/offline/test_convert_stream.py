# SPDX-License-Identifier: GPL-2.0-only
"""Tests `ringtap convert -`, with a stream that is built from a CTF trace."""

import fcntl
import os
import signal
import struct
import subprocess
import termios
import time

from guest import TOP
from readers import read_dat
from test_damage import packet_offsets, record
from roundtrip import RINGTAP, assert_same_values, info

FILE, OPEN, PACKET, END = range(1, 5)


def frames(t):
    def frame(kind, body):
        return struct.pack("<HHI", kind, 0, len(body)) + body

    folder = record(t)
    (folder / "ring_1").unlink()
    yield b"\x89ringtap\r\n\x1a\n\1\0\0\0"
    for file in [*folder.glob(".ringtap/*"), folder / "metadata"]:
        yield frame(FILE, bytes(file.relative_to(folder)) + b"\0"
                    + file.read_bytes())
    yield frame(OPEN, b"ring_0\0")
    data = (folder / "ring_0").read_bytes()
    offsets = [*packet_offsets(data), len(data)]
    for start, end in zip(offsets, offsets[1:]):
        yield frame(PACKET, data[start:end])
    yield frame(END, b"")


def test_whole_and_cut_off(t):
    stream = b"".join(frames(t))
    (t / "stream").write_bytes(stream)
    t.sh(f"{RINGTAP} convert - out.dat <stream; {RINGTAP} convert - out.ctf "
         f"<stream; {RINGTAP} convert --to +99ns - part.ctf <stream; "
         "ringtap convert --cpu 0 whole.dat one.dat")
    assert_same_values(t / "out.dat", t / "one.dat")
    assert [info(t, name)["events"]
            for name in ("out.ctf", "part.ctf")] == [10000, 100]

    t.sh(f"head -c -1000 stream | {RINGTAP} convert - cut.dat", 1)
    kept = [event["n"] for event in read_dat(t / "cut.dat")]
    assert kept == list(range(len(kept))) and 5000 < len(kept) < 10000
    t.refuses(f"echo words | {RINGTAP} convert - x.dat", 1, "standard input")
    assert not list(t.folder.glob("*stream.*"))


def test_a_signal_keeps_what_has_come(t):
    """After a signal, convert keeps the events that it has received.

    Ctrl-C also reaches the sender, which then sends its last packets. So after
    SIGINT, convert must read on to the end of the stream.
    """
    *first, closing, end = frames(t)
    for number, status in (signal.SIGINT, 0), (signal.SIGTERM, 1):
        out, into = os.pipe()
        with subprocess.Popen([TOP / "ringtap", "convert", "-", "out.dat"],
                              cwd=t.folder, stdin=out,
                              stderr=subprocess.DEVNULL) as process, \
                open(into, "wb", 0) as pipe:
            pipe.write(b"".join(first))
            deadline = time.monotonic() + 60
            while any(fcntl.ioctl(out, termios.FIONREAD, bytes(4))):
                assert time.monotonic() < deadline
                time.sleep(0.01)
            process.send_signal(number)
            if not status:
                pipe.write(closing + end)
            assert process.wait(60) == status
        os.close(out)
        assert len(read_dat(t / "out.dat")) == 10000
        (t / "out.dat").unlink()
