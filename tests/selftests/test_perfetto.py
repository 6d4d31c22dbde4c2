# SPDX-License-Identifier: GPL-2.0-only
"""Records Perfetto traces on a real kernel."""

from kernels import with_symbols
from pftrace import assert_has_events, read_pftrace
from readers import read_dat

WORK = """
echo $$ >pid; echo "B|$$|outer" >$T/trace_marker
load threads 2; load getppid 5; echo plain >$T/trace_marker
echo "E|$$" >$T/trace_marker
"""
# Only x86 has irq_vectors.
EVENTS = ("-i -e sched -e task -e irq -e irq_vectors -e raw_syscalls "
          "-e 'sys_*_getppid' -e workqueue -e cpu_idle")


def test_record_snapshot_and_extract(t):
    (t / "work").write_text(WORK)
    summary = t.record(f"{EVENTS} -o a.pftrace env T=/sys/kernel/tracing "
                       "sh work")
    assert "https://ui.perfetto.dev" in summary.result.err
    trace = read_pftrace(t / "a.pftrace")
    pid = int((t / "pid").read_text())
    assert [(e.tid, e["buf"]) for e in trace.named("print")] == [
        (pid, f"B|{pid}|outer"), (pid, "I|0|plain"), (pid, f"E|{pid}")]
    assert trace.groups[pid] == pid and trace.names[pid][-1] == "sh"
    call = trace.named("sys_enter_getppid")[-1]
    caller, number = call.tid, call["__syscall_nr"]
    assert trace.names[caller][-1] == "load"
    assert [e["ret"] for e in trace.named("sys_exit", form="known")
            if e.tid == caller and e["id"] == number] == [pid] * 5
    assert trace.named("task_newtask", form="known")
    assert trace.named("sched_waking", form="compact")

    t.sh(f"ringtap start {EVENTS}; load pingpong 50; ringtap stop\n"
         "ringtap snapshot -o b.dat; ringtap snapshot -o b.pftrace\n"
         "ringtap extract --compression zlib -o c.perfetto-trace")
    events = read_dat(t / "b.dat")
    assert len(events) > 200
    for name in "b.pftrace", "c.perfetto-trace":
        assert_has_events(read_pftrace(t / name), events)


@with_symbols
def test_function_graph_is_nested(t):
    t.record("-p function_graph -g '*sys_getppid' -F -o a.pftrace "
             "load getppid 3")
    stack, outermost, depth = [], [], 0
    for event in read_pftrace(t / "a.pftrace").named(
            "funcgraph_entry", "funcgraph_exit", form="known"):
        if event.name == "funcgraph_entry":
            stack.append(event["func"])
            depth = max(depth, len(stack))
        else:
            assert stack.pop() == event["func"]
            outermost += [] if stack else [event["func"]]
    assert sum(name.endswith("sys_getppid") for name in outermost) == 3
    assert depth > 1
