# SPDX-License-Identifier: GPL-2.0-only
"""Tests recording by users who have access to tracefs, without the module.

After each test, the harness checks that tracefs is unchanged.
"""

from background import NUMBERED, recordings
from kernels import since
from readers import read
from users import ANN, BOB, GROUP, assert_has_jobs, assert_says, with_users


def test_refusals_name_the_file_and_the_fix(t):
    with_users(t, """
        refused closed eve ringtap record -e sched true
        refused status eve ringtap status
        grant_reading
        refused reader ann ringtap record -e sched true
        refused setter ann ringtap set -e sched
        refused stopper ann ringtap stop -t
        ann ringtap list -e sched_switch >list
        ann ringtap doctor >doctor || :
        chmod -R g+w $FILES
        refused new ann ringtap record -B new -e sched true
        refused user ann ringtap record --user bob -e sched true
        refused filter ann ringtap record -q -e softirq_exit -f vec==1 true
        refused stacks ann ringtap record -q --user-stacks -e sched true
        refused trigger ann ringtap start -q --snapshot-on sched_switch
        bob ringtap record -e sched_switch -o bobs true
        refused output ann ringtap record -e sched_switch -o bobs true
        echo sched_process_exit >$T/set_event
        refused busy ann ringtap record -e sched true
        : >$T/set_event; : >$T/trace""")
    for name in "closed", "status":
        assert_says(t, name, "cannot read /sys/kernel/tracing/", "sudo")
    for name in "reader", "setter", "stopper":
        assert_says(t, name, "tracing/tracing_on", "chmod -R g+w")
    assert "sched:sched_switch" in (t / "list").read_text()
    assert "FAIL  privilege: this user cannot write" in (
        t / "doctor").read_text()
    assert_says(t, "new", "instances/new", "could not write")
    assert_says(t, "user", "--user bob needs root")
    assert_says(t, "filter", "irq:softirq_exit", "chmod -R g+w")
    assert_says(t, "stacks", "--user-stacks", "perf_event_paranoid")
    assert_says(t, "trigger", "--snapshot-on needs an ftrace instance")
    assert_says(t, "output", "bobs exists", "cannot read")
    assert_says(t, "busy", "has events enabled", "-B top")


def test_group_records_in_the_top_instance(t):
    with_users(t, f"""
        grant_group
        ann ringtap record {NUMBERED} -o out.ctf 2>log &
        wait_for grep -q Ctrl-C log; job direct 7
        pkill -u ann -x ringtap; wait
        bob ringtap start {NUMBERED}; job direct 2; bob ringtap clear
        job direct 3; bob ringtap stop; job direct 4; bob ringtap restart
        job direct 5; bob ringtap extract -o flight.dat
        ann ringtap record --kprobe 'p:mine ksys_sync' -o probe.dat sync
        ann ringtap stream -e sched_process_exit -F true >stream 2>stream.log
        ann ringtap analyze latency --json -- sleep .01 >answer 2>answer.log
        ann ringtap doctor >doctor""")
    assert_has_jobs(t, "out.ctf", 7)
    assert_has_jobs(t, "flight.dat", 3, 5)
    assert len(read(t / "probe.dat").named("mine")) == 1
    assert "comm=true" in (t / "stream").read_text()
    assert '"sleep"' in (t / "answer").read_text()
    for name in "log", "stream.log", "answer.log":
        log = (t / name).read_text()
        assert "the top one is used" in log and "warning" not in log, log
    assert "limit privilege: this user can record in the top" in (
        t / "doctor").read_text()


@since(6, 12)
def test_chgrp_without_mount_options(t):
    with_users(t, f"""
        chgrp {GROUP} $T $T/events{{,/header_*}}; chgrp -R {GROUP} $FILES
        chmod g+rx $T; chmod -R g+w $FILES
        ann ringtap start {NUMBERED}; job direct 2
        ann ringtap extract -o out.dat
        refused probe ann ringtap record -q --kprobe 'p:k vfs_read' true""")
    assert_has_jobs(t, "out.dat", 2)
    assert_says(t, "probe", "kprobes/k/format", "remount,gid=")


def test_hidden_symbols_get_one_warning(t):
    """The harness replaces /proc/kallsyms with a file that root has read."""
    with_users(t, """
        grant_group
        sed 's/^[0-9a-f]*/0/' /proc/kallsyms >/run/zeros
        mount --bind /run/zeros /proc/kallsyms
        ann ringtap record -q -p function -l ksys_sync -o out.dat sync 2>log
        umount /proc/kallsyms; rm /run/zeros""")
    assert_says(t, "log", "no names", "perf_event_paranoid")
    assert len(read(t / "out.dat").named("function")) == 1


def test_one_instance_handed_over(t):
    with_users(t, f"""
        grant_reading; mkdir $T/instances/box
        (cd $T/instances/box; chown -R ann !(events) events/sched)
        refused top ann ringtap record -e sched true
        refused other bob ringtap record -B box -e sched true
        ann ringtap start -B box {NUMBERED}; job direct 6
        ann ringtap extract -o out.dat
        [ -z "$(<$T/instances/box/set_event)" ]; rmdir $T/instances/box""")
    assert_says(t, "top", "can record with -B box")
    assert_says(t, "other", "cannot write to", "box/tracing_on")
    assert_has_jobs(t, "out.dat", 6)


def test_users_cannot_reach_each_other(t):
    """ann and root have private instances, and bob has the top one."""
    with_users(t, f"""
        grant_instances
        ringtap start --name r {NUMBERED}; roots=$(echo $T/instances/*)
        ann ringtap start --name a {NUMBERED}
        bob ringtap start --name b {NUMBERED}
        job direct 3
        ann ringtap status --json >ann.json
        bob ringtap status --json >bob.json
        for verb in stop clear reset show {{extract,snapshot}}' -o stolen'; do
            refused by_ann ann ringtap $verb --name b
            refused by_bob env XDG_RUNTIME_DIR=/run/user/{ANN} \\
                setpriv --reuid bob --init-groups ringtap $verb --name a
        done
        for verb in show stop clear reset {{extract,record}}' -o stolen'; do
            refused top ann ringtap $verb -B top
            grep -q 'for the user bob' top
        done
        for instance in $T/instances/*; do
            refused read bob cat $instance/trace
            refused read bob ringtap extract -B ${{instance##*/}} -o stolen
        done
        refused read ann cat $roots/trace
        refused folder bob ls /run/user/{ANN}/ringtap
        refused folder ann ls /dev/shm/ringtap-{BOB}
        job direct 4; ann ringtap snapshot --name a -o ann.dat
        ann ringtap reset 2>reset; job direct 5
        ringtap extract --name r -o root.dat; ringtap reset; job direct 6
        bob ringtap extract --name b -o bob.dat""")
    assert list(recordings(t, "ann.json")) == ["a"]
    assert list(recordings(t, "bob.json")) == ["b"]
    for name in "by_ann", "by_bob":
        assert_says(t, name, "there is no recording named")
    assert not (t / "stolen").exists()
    reset = (t / "reset").read_text()
    assert all(words in reset for words in (
        "ended 1 recording\n", "the user bob is using", "cannot read")), reset
    assert_has_jobs(t, "ann.dat", 3, 4)
    assert_has_jobs(t, "root.dat", 3, 4, 5)
    assert_has_jobs(t, "bob.dat", 3, 4, 5, 6)


def test_killed_recorder_is_cleaned_up(t):
    with_users(t, f"""
        grant_group
        start() {{ $1 ringtap start -e sched_switch --kprobe 'p:k vfs_read'; }}
        is_clean() {{ [ -z "$(top_events; cat $T/kprobe_events)" ]; }}

        start ann; pkill -KILL -u ann -x ringtap; wait_for is_clean
        wait_for eval '! pgrep -u ann -r D,R,S ringtap'

        start ann; kill_all ann; bob ringtap reset; top_events >after_bob
        ann ringtap record -e sched_switch true 2>next; is_clean

        start bob; kill_all bob; ringtap reset 2>root; is_clean

        # ann's journal must wait while bob records in the same instance.
        ann ringtap start {NUMBERED}; kill_all ann
        bob ringtap start -B top {NUMBERED}; job direct 2
        ann ringtap reset; ringtap reset; job direct 3
        bob ringtap extract -o bob.dat; ann ringtap reset; is_clean

        # So must the journal of her `set`.
        ann ringtap set {NUMBERED}; bob ringtap start -B top {NUMBERED}
        ann ringtap reset; job direct 4
        bob ringtap extract -o set.dat; ann ringtap reset; is_clean""")
    assert "sched:sched_switch" in (t / "after_bob").read_text()
    assert "cleared what a killed ringtap" in (t / "next").read_text()
    root = (t / "root").read_text()
    assert "removed what earlier" in root and "warning" not in root, root
    assert_has_jobs(t, "bob.dat", 2, 3)
    assert_has_jobs(t, "set.dat", 4)


def test_user_leaves_what_root_has_kept(t):
    """ann owns the directories of root's named instances too."""
    with_users(t, """
        grant_instances
        ringtap record -k -B roots --kprobe 'p:k vfs_read' -o a.dat true
        echo 0 >$T/instances/roots/events/enable
        ann ringtap record -k -B anns -e sched_switch -o b.dat true
        ann ringtap start -e sched_switch; kill_all ann
        rm -r /run/user/*/ringtap
        ann ringtap reset; ann ringtap reset -a -d
        refused named ann ringtap reset -B roots -d
        (ls $T/instances; cat $T/kprobe_events) >left; ringtap reset""")
    assert (t / "left").read_text() == "roots\np:kprobes/k vfs_read\n"
    assert_says(t, "named", "another user")


def test_root_trusts_no_journal_of_a_user(t):
    with_users(t, rf"""
        grant_group; echo whole >victim; chmod 644 victim
        ann mkdir -p /run/user/{ANN}/ringtap/.undo
        printf 'fw%s\0broken\0' $PWD/{{victim,own}} |
            ann tee own /run/user/{ANN}/ringtap/.undo/1 >/dev/null
        ann mkdir $T/instances/ringtap-undo-1
        printf 'ringtap:\0\0\0\0\24\0\0\0fwmax_graph_depth\0007\0' |
            ann tee $T/instances/ringtap-undo-1/trace_marker_raw >/dev/null
        XDG_RUNTIME_DIR=/run/user/{ANN} ringtap reset 2>log
        cp $T/max_graph_depth depth""")
    assert (t / "victim").read_text() == "whole\n"
    assert (t / "own").read_text() == "broken\n"
    assert (t / "depth").read_text() == "0\n"
    assert "users other than root can write to it" in (t / "log").read_text()


def test_runtime_folder(t):
    done = with_users(t, f"""
        grant_group
        folder() {{ as "$@" ringtap doctor | sed -n 's/.* folder: //p'; }}
        install -d -m 700 -o ann mine
        folder ann env XDG_RUNTIME_DIR=$PWD/mine
        folder ann env -u XDG_RUNTIME_DIR
        folder bob env XDG_RUNTIME_DIR=/run/user/{ANN}
        rmdir /dev/shm/ringtap-{BOB}; eve mkdir -m 777 /dev/shm/ringtap-{BOB}
        refused taken bob ringtap start -e sched_switch
        bob ringtap record -q -e sched_switch true 2>log
        ls -A /dev/shm/ringtap-{BOB}""")
    assert done.out.split() == ["/run/work/mine/ringtap",
                                f"/run/user/{ANN}/ringtap",
                                f"/dev/shm/ringtap-{BOB}"]
    assert_says(t, "taken", "only this user", "XDG_RUNTIME_DIR")
    assert_says(t, "log", "nothing will restore tracefs", "only this user")
