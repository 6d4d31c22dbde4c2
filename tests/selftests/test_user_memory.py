# SPDX-License-Identifier: GPL-2.0-only
"""Tests the paths and data that newer kernels add to system call events."""

import re

from kernels import before, since
from readers import load_run, read, read_ctf, report
from recordings import Together

LONG_PATH = "/" + "long" * 100
DATA = bytes(range(200))
# The last three calls test a bad pointer, an empty write and two paths.
CALLS = f"""
load getppid 0
perl -e 'open F, ">", "/dev/null";
    open G, "<", $_ for "/etc/passwd", "{LONG_PATH}", "/a\\tb\\x80\\xff";
    syswrite F, pack "C*", 0..199; syswrite F, "ab";
    syscall 1, fileno(F), 8, 5; syswrite F, ""; rename "/no/one", "/no/two"'
"""
EVENTS = ("-e sys_enter_openat -e sys_enter_write -e 'sys_enter_rename*' "
          "-e sched_process_exec")


def perls(trace):
    pid = trace.named("sched_process_exec")[-1].tid
    return type(trace)(e for e in trace if e.tid == pid)


def written(trace):
    values = [e.fields["__buf_val"] for e in trace.named("sys_enter_write")]
    return [bytes(getattr(value, "data", value)) for value in values]


def paths(trace):
    return [e["__filename_val"] for e in trace.named("sys_enter_openat")][-3:]


@since(6, 19)
def test_both_lanes_keep_what_ftrace_does(t):
    run = Together(t, EVENTS, CALLS, ("auto", "ring"), peer=False)
    assert not run.summaries["auto.ctf"].ring
    run.peer = run.traces["ring.dat"]
    begin, pid = load_run(run.result.out)[1], perls(run.peer)[0].tid
    run.assert_agree(lambda e: e.tid == pid and e.time > begin)
    for trace in map(perls, run.traces.values()):
        # The kernel treats Latin-1 letters as printable, so it keeps the 0xff.
        assert paths(trace) == ["/etc/passwd", LONG_PATH[:63] + "...",
                                "/a.b.\udcff"]
        assert written(trace) == [DATA[:63], b"ab", b"", b""]
        assert (trace[-1]["__oldname_val"], trace[-1]["__newname_val"]) == (
            "/no/one", "/no/two")
    # ringtap must print the data even if libtraceevent is older than the
    # kernel.
    assert re.search(r"sys_enter_write: .*\((97 98|\{0x61,0x62\})\), count",
                     t.here("ringtap-sanitized report auto.ctf").out)


@since(6, 19)
def test_syscall_bytes(t):
    (t / "work.sh").write_text(CALLS)
    for size, path in (0, ""), (165, LONG_PATH[:165] + "..."):
        for lane in "auto", "ring":
            summary = t.record(f"--syscall-bytes {size} --lane {lane} "
                               f"{EVENTS} -o out bash work.sh")
            assert bool(summary.ring) == (lane == "ring")
            trace = perls(read(t / "out"))
            assert written(trace)[0] == DATA[:size]
            assert paths(trace)[1] == path
    t.refuses("ringtap record --syscall-bytes 166 -e sched true", 2, "165")


@before(6, 19)
def test_older_kernel_keeps_none(t):
    t.refuses("ringtap record --syscall-bytes 8 -e sched true", 1, "6.19")
    t.record("--syscall-bytes 0 -e sys_enter_write -F load getppid 0")
    assert list(read(t / "trace.ctf")[0].fields)[1:] == ["fd", "buf", "count"]


@since(6, 19)
def test_todays_readers_read_both_formats(t):
    """Uses the babeltrace2 and trace-cmd of Debian sid."""
    sid = t.in_root("sid")
    nr_kinds = len(t.sh("grep -E '^(sched|syscalls):' "
                        "/sys/kernel/tracing/available_events").out.split())
    for kind in "ctf", "dat":
        summary = t.record(f"-e sched -e syscalls -o /run/out.{kind} -- "
                           f"cat /etc/passwd; mv /run/out.{kind} .")
        assert summary.direct + summary.ring == nr_kinds
        # Up to four NUMA balancing events take the ring lane, because their
        # probes need kernel internals.
        assert summary.ring <= 4 and not summary.lost
        if kind == "ctf":
            trace = read_ctf(t / "out.ctf", prefix=sid)
            assert len(trace) == summary.events
            assert paths(trace)[-1] == "/etc/passwd"
            assert written(trace)[-1].startswith(b"root:")
    lines = report(t / "out.dat", prefix=sid)
    assert len(lines) == summary.events
    for pattern in (r'sys_enter_openat: .*"/etc/passwd"', "sched_switch: ",
                    r"sys_enter_write: .*\{0x72,0x6f,0x6f,0x74,"):
        assert any(re.search(pattern, line) for line in lines), pattern
    assert not [line for line in lines if "FAILED" in line]
