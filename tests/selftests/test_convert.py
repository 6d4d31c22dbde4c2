# SPDX-License-Identifier: GPL-2.0-only
"""Converts files that trace-cmd has recorded to CTF and back."""

import re

from kernels import long_form, with_symbols
from readers import TRACE_CMD_CONVERT
from recordings import RESET
from roundtrip import (assert_same_lines, assert_same_values, count_in_ctf,
                       info, round_trip)


def record(t, script):
    t.sh(f"size=$(<$T/buffer_size_kb); {script}\n"
         f"echo $size >$T/buffer_size_kb; {RESET}")


def check(t, name, least):
    lines = round_trip(t, name, least)
    assert_same_values(t / f"{name}.back.dat", t / f"{name}.dat")
    counts = info(t, f"{name}.dat")
    assert counts["events"] == count_in_ctf(t / f"{name}.ctf")
    return lines, counts


@with_symbols
@long_form
def test_function_graph_in_version_7(t):
    """Traces only two functions, as all would take minutes under emulation."""
    record(t, "peer_trace graph.dat -b 4000 -p function_graph "
           "-l '*sys_getppid' -l __task_pid_nr_ns -F load getppid 200")
    lines, counts = check(t, "graph", 400)
    assert counts["format"] == "trace.dat version 7, zstd"
    assert sum("getppid() {" in line for line in lines) >= 200
    assert_same_lines(t.here("ringtap report -t graph.ctf").out
                      .splitlines()[1:], lines)


@with_symbols
def test_stacks_and_instances(t):
    record(t, "trace-cmd record -o many.dat --compression none --date -T "
           "-e sched_switch -B one -e sched_waking -B second -e raw_syscalls "
           "bash -c 'wait_for peer_is_reading; taskset -c 0 load pingpong 20'")
    lines, counts = check(t, "many", 200)
    assert counts["format"] == "trace.dat version 7"
    events = {each["name"]: each["events"] for each in counts["instances"]}
    for name in "one", "second":
        assert events[name] == sum(line.lstrip().startswith(f"{name}: ")
                                   for line in lines) >= 20
        assert events[name] == count_in_ctf(t / "many.ctf/instances" / name)
    assert sum("=> __schedule" in line for line in lines) >= 20
    assert_same_lines(t.here("ringtap report -t many.ctf").out
                      .splitlines()[1:], lines)


def test_losses_in_version_6(t):
    record(t, "trace-cmd start -b 16 -e raw_syscalls; load getppid 3000; "
           "trace-cmd stop; trace-cmd extract -o seven.dat")
    t.here(f"{TRACE_CMD_CONVERT} -i seven.dat -o lossy.dat --file-version 6")
    lines, counts = check(t, "lossy", 100)
    marks = re.findall(r"\[(\d*) ?EVENTS DROPPED", "\n".join(lines))
    assert marks and counts["gaps"] == marks.count("")
    assert counts["lost"] == sum(int(mark or 0) for mark in marks)
    assert counts["ftrace_lost"] > 5000


def test_large_sub_buffers(t):
    """Before Linux 6.8 the sub-buffer size is fixed, so this uses 4 KiB."""
    size = 16 if t.sh("ls $T").out.count("buffer_subbuf_size_kb") else 4
    resize = "echo %d >$T/buffer_subbuf_size_kb" if size > 4 else ": %d"
    record(t, f"{resize % size}; trace-cmd record -o large.dat --nosplice "
           "-b 2000 -e raw_syscalls bash -c 'wait_for peer_is_reading; "
           f"load getppid 2000'; {resize % 4}")
    check(t, "large", 4000)
    assert f"pages of {size}.0 KiB" in t.here("ringtap info large.ctf").out
