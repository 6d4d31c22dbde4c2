# SPDX-License-Identifier: GPL-2.0-only
"""Tests `ringtap set` without a recording, where it configures ftrace."""

from background import NUMBERED, jobs_of, numbers
from readers import read

# trace-cmd puts each filter in parentheses.
STATE = """
state() {
    cd $T
    grep -sH '' {.,instances/*}/{tracing_on,current_tracer,trace_clock} \
        {.,instances/*}/{buffer_size_kb,set_event,tracing_cpumask} \
        {.,instances/*}/{trace_options,set_event_pid,set_ftrace_pid} \
        {.,instances/*}/set_ftrace_{filter,notrace} set_graph_{func,not}* \
        {.,instances/*}/events/signal/*/{filter,trigger} max_graph_depth \
        saved_cmdlines_size dynamic_events | tr -d '()' || :
}
"""

LINES = [
    "-e signal -f 'sig > 3' -v -e signal_deliver",
    "-v -e signal_deliver -R 'stacktrace if sig == 9'",
    "-p function_graph -g vfs_rename -n vfs_unlink --max-graph-depth 3 -M 2",
    "-e task_rename -B one -e signal -T -b 100 -C global -B two -e oom -M 1",
    "-B two -p function -l 'vfs_re*' -n vfs_read -O sym-offset -P 1 -c",
    "-v -B one",
    "-p nop --cmdlines-size 500 -M -1 -v -e signal_generate",
]


def difference(one, other):
    return set(one.splitlines()) ^ set(other.splitlines())


def test_leaves_what_trace_cmd_leaves(t):
    with t.another_guest() as guest:
        guest.sh("ringtap list -C; echo 1000 >$T/buffer_size_kb")
        before = guest.sh(STATE + "state").out
        states = {}
        for tool in "ringtap", "trace-cmd":
            states[tool] = guest.sh(STATE + "".join(
                f"{tool} set {line} >&2; state; echo ===\n"
                for line in LINES)).out.split("===\n")
            if tool == "ringtap":
                after = guest.sh(STATE + "ringtap reset; state").out
                assert after == before, difference(after, before)
    for line, ours, theirs in zip(LINES, *states.values()):
        assert ours != before
        assert ours == theirs, (line, difference(ours, theirs))


def test_switch_and_buffer_stay(t):
    result = t.sh(f"""
        : >$T/trace; echo earlier >$T/trace_marker; echo 0 >$T/tracing_on
        ringtap set {NUMBERED} -C local; cat $T/tracing_on
        echo 1 >$T/tracing_on
        ringtap set -q --kprobe 'p:mine __x64_sys_getppid' -F --user nobody \
            sh -c 'id -un'
        ringtap set -q -P $$; job direct 3 1; grep -c ' mine: ' $T/trace
        ringtap extract -B top -o out.dat 2>/dev/null; ringtap reset -q""")
    assert result.out == "0\nnobody\n1\n"
    assert result.err.count("\n") == 1 and "ftrace itself" in result.err
    trace = read(t / "out.dat")
    assert trace[0]["buf"] == "earlier\n"
    assert numbers(trace)[0] == jobs_of(3)[0]


def test_refusals_change_nothing(t):
    """The harness checks that no setting is left."""
    valid = "ringtap set -e signal -f 'sig > 1' -M 1 -B new -e oom"
    for rest, status, *words in [
            ("-e no_such", 1, "new: no event matches"),
            ("-f 'none == 1'", 1, "Field not found"),
            ("-p function -l no_such_function", 1, "no function matches"),
            ("-p function --func-stack", 1, "could hang"),
            ("-O no_such", 1, "no option"),
            ("-v -B gone", 1, "no ftrace instance 'gone'"),
            ("-v -B other -e oom", 2, "can have no options"),
            ("-B top -T", 2, "after -B top"),
            ("-m 100", 2, "ringtap start -o"),
            ("no_such_command", 1, "not found")]:
        t.refuses(f"{valid} {rest}", status, *words)
    assert t.sh("cat $T/events/signal/*/filter").out == "none\n" * 2


def test_recordings_and_instances_on_one_line(t):
    t.sh(f"ringtap start --name other {NUMBERED}")
    t.refuses("ringtap set -e oom", 1, "--name other", "-B top")
    t.refuses("ringtap set --name other -e no_such -B new -e oom", 1, "no_su")
    result = t.sh("""
        test ! -e $T/instances/new
        ringtap set --name other -e sized -B new -e task_rename --fork true
        cat $T/set_event $T/instances/new/set_event; job sized 1
        ringtap extract --name other -o out.dat; ringtap reset""")
    assert result.out == "task:task_rename\n"
    assert read(t / "out.dat").names() == {"sized"}
