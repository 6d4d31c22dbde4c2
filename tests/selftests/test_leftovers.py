# SPDX-License-Identifier: GPL-2.0-only
"""Tests the cleanup after a recorder is killed together with its container.

The guard process and the journal are then lost too. After each test, the
harness checks that tracefs is unchanged.
"""

from background import NUMBERED, jobs_of, numbers
from readers import read

CONTAINERS = """
# Runs a script with pids and a /run of its own, until kill_container.
container() {
    rm -f ready
    unshare -pf --mount-proc sh -ec \\
        "mount -t tmpfs none /run; $1; : >ready; exec sleep 999" &
    wait_for test -e ready
}
# unshare ends once all processes in the namespace are gone.
kill_container() { kill -KILL $(pgrep -P $1); wait $1 || :; }
things() { ls $T/instances; cut -d' ' -f1 $T/dynamic_events; }
"""

THEIRS = """
mkdir $T/instances/{theirs,ringtap-notes}
echo 'p:theirs vfs_write' >>$T/kprobe_events
cd $T/instances/theirs
echo irq_handler_entry >set_event; echo boot >trace_clock
echo 'prev_pid == 7 && next_pid == 8' >events/sched/sched_switch/filter
echo 100 >buffer_size_kb; cd - >/dev/null
look() {
    (cd $T/instances/theirs; cat set_event trace_clock buffer_size_kb \\
        tracing_on events/sched/sched_switch/{filter,trigger})
}
"""


def test_reset_needs_no_journal(t):
    offset = t.here("nm $(which load) | sed -n 's/ T load_probed//p'").out
    done = t.sh(CONTAINERS + THEIRS + f"""
        look >before
        container "
            ringtap start --name a -e irq --kprobe 'p:mine vfs_read' \\
                --kprobe 'r vfs_read' --snapshot-on 'mine:common_pid == 0' \\
                --uprobe 'p:my/own $(which load):0x{offset.strip()}'
            ringtap start --name b --no-module -B made -e irq \\
                -e sched --snapshot-on-latency nobody:1s
            ringtap start --name c -B theirs -e irq -e sched_switch \\
                -f 'prev_pid == 1' -R stacktrace --cmdlines-size 300
            ringtap start --name d -p function_graph -l vfs_read -g vfs_read \\
                --max-graph-depth 2 -O nofuncgraph-irqs
            ringtap record -k --kprobe 'p:kept vfs_read' -o /run/out true"
        kill_container $!; things >left
        ringtap reset; things; look >after
        rmdir $T/instances/*; : >$T/kprobe_events""")
    left = (t / "left").read_text()
    assert all(word in left for word in (
        "made", "ringtap-kept-", "kprobes/mine", "r_vfs_read_0", "my/own"))
    assert done.out.split() == ["ringtap-notes", "theirs", "p:kprobes/theirs"]
    assert (t / "after").read_text() == (t / "before").read_text()
    assert "warning" not in done.err, done.err


def test_next_recording_spares_the_kept_and_the_living(t):
    """Cleanup must remove neither what -k kept nor what a live recorder uses.

    The recorders in the two containers have the same pid, so a pid cannot
    identify the owner.
    """
    done = t.sh(CONTAINERS + f"""
        container "ringtap record -q {NUMBERED} --kprobe 'p:alive ksys_sync' \\
            -o alive.ctf & until [ -e alive.ctf/kernel ]; do sleep .1; done"
        alive=$!
        wait_for eval 'grep -qx 1 $T/instances/*/tracing_on'; things >living
        container "ringtap start -B top -p function -l vfs_read -e irq \\
                --kprobe 'p:dead vfs_read'
            ringtap record -k -B box --kprobe 'p:kept vfs_read' -o /run/o true"
        kill_container $!
        job direct 3
        ringtap record --kprobe 'p:dead vfs_write' true
        things >spared; cat $T/current_tracer $T/set_event >top
        ringtap reset; things >after
        job direct 5; sync
        recorder=$(pgrep -P $(pgrep -P $alive)); kill $recorder
        wait_for grep -q '^State:.Z' /proc/$recorder/status
        kill_container $alive""")
    living = set((t / "living").read_text().split())
    assert set((t / "spared").read_text().split()) == living | {
        "box", "p:kprobes/kept"}
    assert (t / "top").read_text() == "nop\n"
    assert set((t / "after").read_text().split()) == living
    assert "cleared what a killed ringtap had left" in done.err
    assert "a ringtap in another container is using it" in done.err
    trace = read(t / "alive.ctf")
    assert sorted(numbers(trace)[0]) == sorted(jobs_of(3, 5)[0])
    assert len(trace.named("alive")) == 1


def test_forged_steps_stay_inside_tracefs(t):
    t.sh(r"""
        echo whole >/run/victim; echo 1 >$T/max_graph_depth
        forge() {
            mkdir $T/instances/ringtap-undo-$1
            size=$(printf %03o $((${#2} + 5)))
            printf "ringtap:\0\0\0\0\\$size\0\0\0fw%s\0000\0" $2 >/run/note
            cat /run/note >$T/instances/ringtap-undo-$1/trace_marker_raw
        }
        forge 1 /run/victim; forge 2 ../../../run/victim
        forge 3 max_graph_depth
        ringtap reset; grep -x whole /run/victim; rm /run/{victim,note}
        grep -x 0 $T/max_graph_depth""")
