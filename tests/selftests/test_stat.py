# SPDX-License-Identifier: GPL-2.0-only
"""Compares `ringtap stat` with trace-cmd 3.4."""

import re

from harness import LOAD_MODULES
from kernels import only_if
from roundtrip import assert_same_lines

SETTINGS = """
mkdir instances/{one,two}
echo 'p:in vfs_read' >kprobe_events
echo 'p:start /bin/cat:0x100' >uprobe_events
echo 'made u64 n' >synthetic_events
echo irq sched:sched_switch sched:sched_waking timer:timer_init >set_event
echo 'prev_pid == 1' >events/sched/sched_switch/filter
echo stacktrace:2 >events/sched/sched_switch/trigger
echo 'traceon if pid == 1' >>events/sched/sched_wakeup/trigger
echo vfs_read vfs_write >set_ftrace_filter
echo vfs_write >set_ftrace_notrace
echo vfs_read >set_graph_function
echo function >current_tracer
echo 1 | tee set_event_pid set_ftrace_pid tracing_cpumask
echo 2 >set_event_notrace_pid
echo 'p:bad no such' >>kprobe_events || :
echo 1 >instances/one/events/enable
echo 0 >instances/one/tracing_on
echo counter >instances/one/trace_clock
echo 64 >instances/one/per_cpu/cpu1/buffer_size_kb
echo 16 >instances/two/buffer_subbuf_size_kb
echo stacktrace >instances/two/events/sched/sched_wait_task/trigger
"""
RECORDED = ("-e irq -e sched_switch -f 'prev_pid == 1' -e sched_waking "
            "-R 'stacktrace if pid == 1' -e timer_init -R hist:keys=timer "
            "-p function -l vfs_read -n vfs_write -C boot")


def assert_same_text(ours, theirs):
    assert_same_lines(ours.splitlines(), theirs.splitlines())


def plain(text):
    """Drops what the two tools set differently.

    That is the sizes, the parentheses that trace-cmd puts around a filter, and
    the pids by which ringtap hides its own threads.
    """
    return re.sub(r"(kilobytes.*\n +)\d+|[()]|\n.*notrace PIDs:(\n\d+)+\n",
                  r"\1", text)


@only_if(lambda kernel: kernel == "newest")
def test_text_is_that_of_trace_cmd(t):
    t.in_root("examples")
    with t.another_guest(root="examples") as guest:
        def stat(options=""):
            return guest.sh(f"ringtap stat {options}").out

        def compare(options=""):
            text = stat(options)
            assert_same_text(text, guest.sh(f"trace-cmd stat {options}").out)
            return text

        assert "All disabled" in compare()
        guest.sh(f"{LOAD_MODULES} trace-cmd start {RECORDED}")
        theirs = plain(guest.sh("trace-cmd stat; trace-cmd reset").out)
        for lane, is_direct in ("auto", True), ("ring", False):
            said = guest.sh(f"ringtap start --lane {lane} {RECORDED}").err
            assert is_direct == ("tracer on the direct lane" in said), said
            assert_same_text(plain(stat()), theirs)
            guest.sh("ringtap stop; ringtap set -v -e irq")
            assert "Tracing is disabled" in stat() and "irq" not in stat()
            guest.sh("ringtap reset")

        guest.sh("ringtap start --name mine -B named -e sched_switch")
        assert stat("--name mine").replace("mine", "named") == stat("-B named")
        assert "sched_switch" in stat("-B named")
        guest.sh(f"ringtap reset; cd $T; {SETTINGS}")
        text = compare("-t -B one -B two -o")
        assert len(re.findall(r"(?m)^[A-Z].*:", text)) > 30, text
        compare("-B two -B one")
        guest.sh("echo 'e:on sched/sched_switch' >>$T/dynamic_events")
        assert "Eprobe events:\n   e:eprobes/on " in stat()
        guest.refuses("ringtap stat -B none", 1, "no ftrace instance 'none'")
        guest.refuses("ringtap stat --name none", 1, "'none'")
