# SPDX-License-Identifier: GPL-2.0-only
"""Tests `ringtap profile` and `record --profile`, beside trace-cmd."""

import re

from kernels import with_symbols
from profiles import assert_same_profile, parse_profile, peer_profile, sums
from recordings import RESET

TIMERS = "hrtimer_expire_entry,hrtimer/hrtimer_expire_exit,hrtimer"
# Writes the settings of the recording's instance to the file $1.
SETTINGS = """
exec >$1
cd $T/instances/ringtap-[0-9]*/ 2>/dev/null || cd $T
sort set_event; cat current_tracer $T/max_graph_depth
grep -v '^#' events/{sched,irq,timer}/*/trigger
"""


def report(t, arguments):
    return parse_profile(t.here(f"ringtap report --profile {arguments}").out)


def rows_of(profile, comm):
    rows, = (rows for heading, rows in profile.items()
             if re.fullmatch(rf"(task|group): {comm}(-\d+)?", heading))
    return rows


def comparable(profile):
    """Returns the sums, without the waits that trace-cmd can get wrong."""
    return {heading: {label: row.split("\n")[0] for label, row in rows.items()
                      if not ("sched_switch:R+" in rows
                              and label.startswith("sched_wakeup"))}
            for heading, rows in profile.items()}


def test_same_settings_and_sums_as_trace_cmd(t):
    # An emulated CPU is slow to trace all functions.
    options = f"--profile -H {TIMERS},s -l vfs_read"
    (t / "settings").write_text(SETTINGS)
    t.sh(f"""
        trace-cmd record {options} --file-version 6 -o peer.dat \\
            bash -c 'wait_for peer_is_reading; . ./settings theirs'
        {RESET}
        ringtap record {options} --lane ring -o ring.dat bash settings ours
        ringtap record {options} -p nop -o direct.dat load sleeps 3
        """)
    ours, theirs = ((t / name).read_text() for name in ("ours", "theirs"))
    assert ours == theirs and "stacktrace" in ours, (ours, theirs)
    for name in "peer.dat", "ring.dat", "direct.dat":
        assert_same_profile(comparable(report(t, name)),
                            comparable(peer_profile(t, name)))


@with_symbols
def test_command_alone(t):
    result = t.sh("mkdir temp; ringtap profile --temp temp -F sleep .3")
    assert "warning" not in result.err and not any((t / "temp").iterdir())
    rows = rows_of(parse_profile(result.out), "sleep")
    totals = sums({"": rows})[""]
    assert "do_nanosleep" in rows["sched_switch:S"], rows
    for label in "sched_switch:S", "sys_enter:230", "func: ":
        assert any(name.startswith(label) and total > 250e6
                   for name, (_, total) in totals.items()), (label, totals)
    assert any(name.startswith("page_fault_user:") for name in totals)


@with_symbols
def test_stacks_of_chosen_functions(t):
    out = t.sh("ringtap profile -S -F -p function_graph -l do_nanosleep "
               "-l do_nanosleep:stacktrace sleep .01").out
    rows = rows_of(parse_profile(out), "sleep")
    assert list(rows) == ["func: do_nanosleep()"], out
    assert "hrtimer_nanosleep" in rows["func: do_nanosleep()"], out


def test_where_the_text_goes(t):
    profile = "ringtap profile -q -p nop -G --by-comm -v -e raw_syscalls"
    (t / "old").write_text("x" * 10**6)
    result = t.sh(f"{profile} --stderr echo one; {profile} -o old echo two")
    assert result.out == "one\ntwo\n"
    for text in result.err, (t / "old").read_text():
        assert "\ngroup: echo\n" in text and "page_fault_user" in text, text
        assert not re.search("func:|sys_enter|xxx", text), text

    t.sh(f"{profile} -o old no-such-command", 1)
    assert "group: " in (t / "old").read_text()
    t.refuses(f"{profile} -o new no-such-command", 1, "no-such-command")
    t.record("-e sched_process_exit -o kept.dat true")
    t.refuses(f"{profile} -o kept.dat true", 1, "kept.dat is a trace")
    t.refuses(f"{profile} -o missing/file touch ran", 1, "missing/file")
    t.refuses(f"{profile} -H {TIMERS}s touch ran", 1,
              "hrtimers is not an integer field")
    t.refuses(f"{profile} -H hrtimer_expire_entri,a/b,c touch ran", 1,
              "did you mean hrtimer_expire_entry")


def test_every_output_keeps_the_hooks(t):
    hook = f"-H {TIMERS},gsp"
    t.sh(f"""
        ringtap record {hook} -o one.dat sleep .05
        ringtap record {hook} -o two.ctf sleep .05
        ringtap record -B a -e signal -B b {hook} -o three.ctf sleep .05
        ringtap start {hook}; sleep .05; ringtap extract -o four.dat
        """)
    t.here("ringtap convert two.ctf two.dat")
    for name in "one.dat", "two.dat", "four.dat":
        theirs = sums(peer_profile(t, name))
        assert sums(report(t, name)) == theirs
        counted = sum(count for rows in theirs.values()
                      for count, _ in rows.values())
        # Each CPU may be inside a timer at the start and at the end.
        entries = t.here(f"trace-cmd report {name}").out.count(
            " hrtimer_expire_entry: ")
        assert 0 < counted <= entries <= counted + 2, name
    for name in "two.ctf", "three.ctf":
        assert re.search(r"Global CPU.*\n  Event: hrtimer_expire_entry.*"
                         r"Total.*\n +\| \n +\+ ",
                         t.here(f"ringtap report --profile {name}").out), name
