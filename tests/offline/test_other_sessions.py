# SPDX-License-Identifier: GPL-2.0-only
"""Reads LTTng's sessions of many traces, and folders with other members."""

import ctypes
import re

from ctffile import CtfFile, declare_switch, switch
from pftrace import read_pftrace
from readers import read_dat
from roundtrip import RINGTAP, info

CHUNK = "archives/20240101T000000+0000-20240101T000001+0000-{}"


def declare_many(trace):
    declare_switch(trace)
    trace.declare("tick", "u32 n")
    for number in range(200):
        trace.declare(f"unused_{number}", "u32 a, u32 b, string c")


def write_chunks(session, count):
    """A chunk's tick is of the thread that the chunk before switched to."""
    with CtfFile(session / "all") as trace:
        declare_many(trace)
        for n in range(count):
            trace.packet(0, [(10 * n + 1, "tick", n),
                             switch(10 * n + 2, n + 1, n + 2)], file=n)
            trace.packet(1, [switch(10 * n + 3, 0, 0)], 3 * n, file=n)
    for n in range(count):
        chunk = session / CHUNK.format(n) / "kernel"
        chunk.mkdir(parents=True)
        (chunk / "metadata").write_text(trace.text)
        for cpu in range(2):
            (trace.folder / f"channel0_{cpu}_{n}").rename(chunk / f"c_{cpu}")
    (trace.folder / "metadata").unlink()


def write_traces(session, count):
    """Each trace overlaps the next in time, and the names are in reverse."""
    for n in range(count):
        with CtfFile(session / str(count - n)) as trace:
            declare_many(trace)
            trace.packet(0, [switch(10 * n + 1, n, n + 1),
                             (10 * n + 12, "tick", n)])


def peak_kib(t, name):
    return int(t.sh(f"measure ringtap info {name}").out.split()[-2])


def threads_of_ticks(t, name):
    (t / "tmp").mkdir()
    t.sh(f"TMPDIR=tmp {RINGTAP} convert {name} out.dat")
    assert not list((t / "tmp").iterdir())
    return [event.tid for event in read_dat(t / "out.dat")
            if event.name == "lttng:tick"]


def test_many_chunks(t):
    write_chunks(t / "few", 10)
    write_chunks(t / "many", 100)
    assert peak_kib(t, "many") < peak_kib(t, "few") + 2048
    assert threads_of_ticks(t, "many") == list(range(1, 101))
    assert info(t, "many")["lost"] == 3 * 99


def test_many_traces(t):
    write_traces(t / "few", 10)
    write_traces(t / "many", 100)
    assert peak_kib(t, "many") < peak_kib(t, "few") + 2048
    assert threads_of_ticks(t, "many") == [*range(2, 101), 100]


def test_the_longest_metadata_describes_all_chunks(t):
    write_chunks(t / "s", 3)
    for n in 0, 2:
        path = t / "s" / CHUNK.format(n) / "kernel/metadata"
        path.write_text(path.read_text().split('event { name = "tick"')[0])
    assert threads_of_ticks(t, "s") == [1, 2, 3]


def test_a_chunk_without_metadata(t):
    for n in range(3):
        write_chunks(t / str(n), 3)
        path = f"{n}/{CHUNK.format(n)}/kernel/metadata"
        (t / path).unlink()
        t.refuses(f"{RINGTAP} info {n}", 1, f"{path} is missing")
        result = t.sh(f"ringtap report --salvage {n}")
        assert f"warning: {path} is missing" in result.err
        assert "[EVENTS DROPPED]" in result.out
        assert re.findall(r" n=(\d)", result.out) == [
            str(other) for other in range(3) if other != n]


def test_a_conversion_in_a_session_is_left_out(t):
    write_chunks(t / "s", 2)
    t.sh(f"cp -r s/{CHUNK.format(0)} k; mkdir u; cp -r k/kernel u/ust")
    for folder, count in ("s", 6), ("s/archives", 6), ("k", 3), ("u", 3):
        for name in "out.dat", "out.ctf":
            t.sh(f"ringtap convert {folder} {name}; mv {name} {folder}")
            assert info(t, folder)["events"] == count, (folder, name)
            assert t.sh(f"{RINGTAP} info {folder}").err.count(
                "is left out") == 1
            t.sh(f"rm -r {folder}/{name}")


def test_members_of_a_folder(t):
    write_chunks(t / "s", 1)
    t.sh("mkdir f; ringtap convert s f/a.dat; ringtap convert s f/a.dat; "
         "ringtap convert s f/b.ctf.old; ringtap report s >f/a.dat.txt; "
         "cp f/a.dat f/c.dat.new-12; mkdir f/c.dat.ctf-12 f/notes; "
         "cp -r f/b.ctf.old f/d.ctf-12; touch f/e.dat.new-13")
    assert (t / "f/a.dat.old").exists()
    assert info(t, "f")["events"] == 3
    for make, name in (("touch", "a.dat.3"), ("truncate -s 9999", "a.dat.2"),
                       ("mkdir", "chunk-000002"), ("mkdir", "g.ctf")):
        t.sh(f"{make} f/{name}")
        t.refuses(f"{RINGTAP} info f", 1, f"f/{name}")
        t.sh(f"rm -r f/{name}")
    t.sh("rm f/a.dat")
    t.refuses(f"{RINGTAP} info f", 1, "name one of those", "f/b.ctf.old")


def test_each_call_has_its_own_number(t):
    seccomp = ctypes.CDLL("libseccomp.so.2")
    resolve = seccomp.seccomp_syscall_resolve_num_arch
    resolve.restype = ctypes.c_char_p
    names = {resolve(seccomp.seccomp_arch_resolve_name(machine), number)
             for machine in (b"x86", b"x86_64", b"arm", b"aarch64", b"ppc64",
                             b"s390x", b"riscv64") for number in range(1024)}
    names = [f"{compat}syscall_entry_{new}{name.decode()}"
             for name in names - {None} for compat in ("", "compat_")
             for new in ("", "new")]
    with CtfFile(t / "calls", channels=["s32 tid"]) as trace:
        for name in names:
            trace.declare(name)
        trace.packet(0, [(1, name, 7) for name in names])
    t.sh("ringtap convert calls out.dat")
    events = read_dat(t / "out.dat")
    numbers = {event.fields["__syscall_nr"].plain() for event in events}
    assert len(numbers) == len({event.name for event in events}) > 1500
    assert all(2**31 <= number < 2**32 - 1 for number in numbers)


def test_named_calls_in_perfetto(t):
    with CtfFile(t / "calls", channels=["s32 tid"]) as trace:
        for call in "read", "brand_new":
            trace.declare(f"syscall_entry_{call}", "u32 fd")
            trace.declare(f"syscall_exit_{call}", "s64 ret")
        trace.packet(0, [
            (1, "syscall_exit_read", 7, 0), (2, "syscall_entry_read", 7, 3),
            (3, "syscall_entry_read", 8, 4), (4, "syscall_exit_read", 7, 9),
            (5, "syscall_entry_brand_new", 8, 1),
            (6, "syscall_exit_brand_new", 8, 0),
            (7, "syscall_entry_read", 8, 1),
            (8, "syscall_exit_brand_new", 8, 0)])
    assert "warning" not in t.sh(f"{RINGTAP} convert calls out.pftrace").err
    trace = read_pftrace(t / "out.pftrace")
    assert [(e.time, e.tid, e["buf"]) for e in trace.named("print")] == [
        (2, 7, "B|0|sys_read"), (3, 8, "B|0|sys_read"), (3, 8, "E"),
        (4, 7, "E"), (5, 8, "B|0|sys_brand_new"), (6, 8, "E"),
        (7, 8, "B|0|sys_read"), (7, 8, "E")]
    assert not trace.named("sys_enter", "sys_exit")
    assert [e["ret"] for e in trace.named("sys_exit_read")] == [0, 9]


def test_a_session_named_ust_is_merged_with_the_trace_beside_it(t):
    write_chunks(t / "s", 1)
    t.sh(f"mkdir -p both/ust; cp -r s/{CHUNK.format(0)}/kernel both/ust/ust; "
         "ringtap convert s both/kernel.ctf")
    assert info(t, "both")["events"] == 6
