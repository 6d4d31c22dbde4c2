# SPDX-License-Identifier: GPL-2.0-only
"""Tests of the function tracers, stack traces, probes and markers."""

import re

from kernels import long_form, with_symbols
from readers import load_run, read, read_ctf, report
from recordings import (FORMATS, RESET, Together, can_turn_ftrace_off,
                        in_both_formats)

GRAPH = ("-p function_graph -g __x64_sys_openat --max-graph-depth 5 "
         "-O nofuncgraph-irqs -F taskset -c 1 cat /proc/version")


def symbols_of(path):
    lines = (path / "kernel/.ringtap/kallsyms").read_text().splitlines()
    # With indirect branch tracking, ftrace's hook is 4 bytes into a function.
    return {int(line.split()[0], 16) + offset: line.split()[2]
            for offset in (4, 0) for line in lines}


@with_symbols
@long_form
def test_function_graph(t):
    t.sh(f"peer_trace peer.dat {GRAPH}; {RESET}"
         "echo 1 >$T/options/funcgraph-irqs")
    peer = read(t / "peer.dat").named("funcgraph_entry")
    for summary, trace in in_both_formats(t, GRAPH):
        entries = trace.named("funcgraph_entry")
        assert len(entries) == len(trace.named("funcgraph_exit"))
        assert {e["depth"] for e in entries} == set(range(5))
        assert len({e.tid for e in trace}) == 1
        roots = [e["func"] for e in entries if e["depth"] == 0]
        assert roots == [e["func"] for e in peer if e["func"] == roots[0]]
    assert symbols_of(t / "out.ctf")[roots[0]] == "__x64_sys_openat"

    lines = report(t / "out.dat")
    assert lines[0].endswith("|  __x64_sys_openat() {")
    assert re.search(r"\d us +\|  }$", lines[-1])
    assert [line for line in lines if re.search(r"us +\| {8}\w+\(\);", line)]
    assert t.sh("ringtap report out.dat").out.splitlines()[1:] == lines


@long_form
def test_graph_leaves_a_busy_top_instance_alone(t):
    in_instances = t.sh("mkdir $T/instances/x; cat $T/instances/x/available_"
                        "tracers; rmdir $T/instances/x").out
    t.sh("echo 1 >$T/events/sched/sched_process_exit/enable; /bin/true")
    if "function_graph" in in_instances:
        assert t.record(GRAPH).events
    else:
        t.refuses(f"ringtap record {GRAPH}", 1, "top", "events enabled")
        t.sh(": >$T/set_event")
        t.refuses(f"ringtap record {GRAPH}", 1, "nobody has read")
    t.sh("grep -q sched_process_exit $T/trace; : >$T/set_event; : >$T/trace")


@with_symbols
@long_form
def test_who_calls_a_function(t):
    options = "-p function -l vfs_read --func-stack"
    workload = "taskset -c 1 load pingpong 5"
    t.sh(f"peer_trace peer.dat {options} -F {workload}; {RESET}")
    peer = read(t / "peer.dat")
    for summary, trace in in_both_formats(t, f"{options} -F {workload}"):
        assert ([(e["ip"], e["parent_ip"]) for e in trace.named("function")] ==
                [(e["ip"], e["parent_ip"]) for e in peer.named("function")])
        assert ([e["caller"][1:e["size"]] for e in trace.named("kernel_stack")]
                == [e["caller"][1:e["size"]]
                    for e in peer.named("kernel_stack")])
        assert len(trace.named("kernel_stack")) * 2 == len(trace) > 10
    assert "=> ksys_read" in "".join(report(t / "out.dat"))


@with_symbols
def test_function_patterns(t):
    def traced(options, command="load mixed 1"):
        t.record(f"-p function {options} -F {command}")
        symbols = symbols_of(t / "trace.ctf")
        return {symbols[e["ip"]] for e in read(t / "trace.ctf")}

    assert traced("-l 'ksys_*' -n 'ksys_m*' -n '^ksys_[plid].*'") == {
        "ksys_read", "ksys_write"}
    assert "ringtap_test_descend" in traced("--module ringtap_test",
                                            "bash -c 'job stack 2'")
    assert traced("-l vfs_write --module ringtap_test -l '*descend'",
                  "bash -c 'job stack 2'") == {"vfs_write",
                                               "ringtap_test_descend"}
    t.refuses("ringtap record -p function -l no_such_fn -o x true", 1,
              "no_such_fn")


def test_regular_expressions_for_functions(t):
    listed = t.sh(r"""
        ringtap record -B x -p function -l 'ksys_(read|write)' \
            -l 'vfs_read\|vfs_write' -l 'do_sys_openat[[:digit:]]+' \
            --module ringtap_test -l '.\+_desc\(end\)\{1\}' \
            cat $T/instances/x/set_ftrace_filter""").out
    assert {line.split()[0] for line in listed.splitlines()} == {
        "ksys_read", "ksys_write", "vfs_read", "vfs_write", "do_sys_openat2",
        "ringtap_test_descend"}
    t.refuses("ringtap record -p function -l vfs_read:nonsense -o x true", 1,
              "'vfs_read:nonsense'", "command")
    t.refuses("ringtap record -p function -l vfs_read -l '!vfs_r*' -o x true",
              1, "leave no function")
    assert "no module named 'ringtap-test'" in t.record(
        "-p function --module ringtap-test true").result.err


def test_leftover_settings_do_not_narrow_a_tracer(t):
    enabled = int(not can_turn_ftrace_off(t))
    t.sh("cd $T; echo ksys_sync | tee set_graph_function >set_ftrace_filter; "
         f"echo 1 >set_ftrace_pid; sysctl kernel.ftrace_enabled={enabled}")
    for options in "-p function -l vfs_read", "-p function_graph -l vfs_read":
        assert t.record(f"{options} load pingpong 5").events >= 10
    assert t.sh("cd $T; cat set_graph_function /proc/sys/kernel/ftrace_enabled"
                ).out == f"ksys_sync\n{enabled}\n"
    t.sh("cd $T; : >set_graph_function >set_ftrace_filter >set_ftrace_pid; "
         "sysctl kernel.ftrace_enabled=1")


@long_form
def test_tracing_every_function_does_not_feed_back(t):
    summary = t.record("-p function -e sched -b 4M -o /dev/shm/all.ctf bash -c"
                       " 'ls /proc/$PPID/task >own; sleep 1'; "
                       "mv /dev/shm/all.ctf .")
    own = set(map(int, (t / "own").read_text().split()))
    functions = read_ctf(t / "all.ctf").named("function")
    assert len(functions) > 5000 and summary.direct
    assert not [e for e in functions if e.tid in own and not e.level]


def test_stacks_of_events(t):
    run = Together(t, "-T -e ringtap_test:sized -e sched_kthread_stop_ret "
                   "-e sys_enter_getppid", "exec taskset -c 1 bash -c "
                   "'job stack 20; load getppid 1'")
    assert run.summaries["auto.ctf"].direct == 2
    pid = load_run(run.result.out)[0]

    def stacks(trace):
        return [e["caller"][:e["size"]] for e in trace.named("kernel_stack")
                if e.cpu == 1 and e.tid in (pid, trace.named("sized")[0].tid)]

    deep, shallow = stacks(run.peer)[-2:]
    assert len(shallow) < 8 and len(deep) > 20
    for trace in run.traces.values():
        # The direct lane's stack lacks the frames of ftrace's own code.
        ours = stacks(trace)[-2:]
        assert ours[0] == deep and len(ours[1]) > 2
        assert ours[1][1:] == shallow[1 - len(ours[1]):]
    assert [len(e["caller"]) - e["size"] for e in
            run.traces["auto.ctf"].named("kernel_stack")[-2:]] == [0, 0]


def test_missing_tracer_is_named(t):
    t.refuses("ringtap record -p nonsense true", 1, "no tracer 'nonsense'")
    offered = t.sh("cat $T/available_tracers").out.split()
    for tracer in {"wakeup", "irqsoff", "osnoise", "timerlat"} - set(offered):
        t.refuses(f"ringtap record -p {tracer} true", 1,
                  f"without the {tracer} tracer", "CONFIG_")


def test_probes(t):
    load = t.sh("realpath $(which load)").out.strip()
    offset = re.search(r"(\w+) T load_probed", t.sh(f"nm {load}").out)[1]
    probes = (
        "--kprobe 'p:myopen do_sys_openat2 path=+0($arg2):ustring "
        "bad=+0(\\0):string list=+0($arg3):u8[4]' -f 'path ~ \"*version\"' "
        "--kprobe 'r:mine/back do_sys_openat2 fd=$retval:s32' "
        "--kprobe 'p ksys_sync' "
        f"--uprobe 'p:probed {load}:0x{offset} number=%di:u64'")
    for _, trace in in_both_formats(
            t, f"{probes} -F -c bash -c 'cat /proc/version /no/version; "
            "load probed 3'"):
        opens = trace.named("myopen")
        assert [(e["path"], e["bad"]) for e in opens] == [
            ("/proc/version", ""), ("/no/version", "")]
        after = trace[trace.index(opens[1]) + 1]
        assert after.name == "mine:back" and after["fd"] % 2**32 == 2**32 - 2
        assert [e["number"] for e in trace.named("probed")] == [0, 1, 2]
    assert 'path="/proc/version"' in "".join(report(t / "out.dat"))

    message = t.refuses("ringtap record --kprobe 'p:good vfs_read' --kprobe "
                        "'p:bad vfs_read x=%nope' -o x true", 1, "register")
    assert "^" in message


def test_probe_that_faults_keeps_its_other_values(t):
    """After a fault, the kernel writes two string locators that overlap."""
    path = "/no/" + "long" * 40
    t.record("--kprobe 'p:two do_sys_openat2 bad=+0(+0($arg1)):string "
             f"path=+0($arg2):ustring' -F cat {path}")
    trace = read(t / "trace.ctf")
    assert path in [e["path"] for e in trace] and not trace.lost


def test_users_own_probes_stay(t):
    t.sh("""
        echo 'p:theirs __x64_sys_getppid' >>$T/kprobe_events
        echo 'made int who; char name[16]' >>$T/synthetic_events
        echo 'hist:keys=common_pid:who=pid:onmatch(sched.sched_process_exit).\
made($who,comm)' >>$T/events/sched/sched_process_exit/trigger""")
    before = t.sh("cat $T/dynamic_events").out
    run = Together(t, "-e theirs -e synthetic:made", "load getppid 4 named",
                   peer=False)
    pid = load_run(run.result.out)[0]
    for trace in run.traces.values():
        assert sum(e.tid == pid for e in trace.named("theirs")) == 4
        assert (pid, "named") in [(e["who"], e["name"])
                                  for e in trace.named("made")]
    t.refuses("ringtap record --kprobe 'p:theirs vfs_read' -o x true", 1,
              "exists already")
    assert t.sh("cat $T/dynamic_events").out == before
    t.sh(": >$T/events/sched/sched_process_exit/trigger; "
         ": >$T/synthetic_events; : >$T/kprobe_events")


@with_symbols
def test_markers(t):
    run = Together(t, "-e sched_process_exit", """
        echo one >$T/trace_marker; taskset -c 1 echo two 2 >$T/trace_marker
        """, ("auto", "ring"))
    markers = run.assert_agree(lambda e: e.name == "ftrace:print")
    assert [e["buf"] for e in markers] == ["one\n", "two 2\n"]
    assert "tracing_mark_write: two 2" in "".join(report(t / "auto.dat"))


def test_a_marker_too_long_for_the_ring_is_cut(t):
    """The marker is written to an instance whose pages are larger.

    Before Linux 6.8, all rings have the same page size, so ftrace itself
    truncates the marker.
    """
    t.record("-e lifetime -o out.dat bash -c '" + """
        mkdir $T/instances/wide; cd $T/instances/wide
        [ ! -e buffer_subbuf_size_kb ] || echo 16 >buffer_subbuf_size_kb
        perl -e "syswrite STDOUT, q(x) x 4090" >trace_marker
        cd ..; rmdir wide'""")
    marker, = read(t / "out.dat").named("print")
    assert len(marker["buf"]) > 1000 and marker["buf"].lstrip("x") == "\n"


def test_markers_that_are_missed_are_mentioned(t):
    message = t.record("--no-module -e sized bash -c 'echo a >$T/trace_marker;"
                       " echo b >$T/trace_marker'", "user space").result.err
    assert "2 markers went to the top instance" in message
    t.sh("echo 0 >$T/tracing_on")
    assert "no markers" in t.record("-e sized true").result.err
    t.sh("echo 1 >$T/tracing_on")
    t.refuses("ringtap record -e ftrace:print -R traceoff -o x", 1, "no -f")


def test_trace_printk_and_markers_in_the_top_instance(t):
    for kind in FORMATS:
        for option in "", "--no-module":
            t.record(f"-B top {option} -o out.{kind} bash -c 'job printk 42; "
                     "echo mark >$T/trace_marker'",
                     "user space" if option else "module")
            lines = t.sh(f"ringtap report out.{kind}").out.splitlines()[1:]
            assert len(lines) == 2 and lines[1].endswith(": mark")
            assert lines[0].endswith(": number 42 of ringtap_test")
    assert report(t / "out.dat") == lines
