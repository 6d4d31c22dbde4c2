# SPDX-License-Identifier: GPL-2.0-only
"""Tests the module's use by a group that the administrator has let in."""

from background import NUMBERED, markers, start_systemd
from kernels import since, with_symbols
from readers import read
from users import assert_has_jobs, assert_says, with_users


def test_closed_until_the_unit_opens_it(t):
    """The unit must work whether or not the module is loaded already."""
    with_users(t, start_systemd(t, "ringtap-group@.service") + """
        grant_group
        try() { $1 ringtap record -e sched_switch -o $2.dat true 2>$2; }
        # systemd finds this modprobe first.
        printf '#!/bin/sh\\n[ -e /dev/ringtap ] || insmod %s $2' \\
            $MODULES/kmod/ringtap.ko >modprobe
        install modprobe /usr/local/sbin
        unit() { $inside systemctl $1 ringtap-group@${2:-trace-users}; }

        chmod 666 /dev/ringtap; try ann closed; chmod 600 /dev/ringtap
        refused log unit start no-such-group; try ann typo
        unit start; try ann loaded; refused outsider eve cat /dev/ringtap
        unit stop; try ann stopped
        rmmod ringtap; unit start; try bob fresh; ann ringtap doctor >doctor
        kill -KILL $(<pid); wait; rm /usr/local/sbin/modprobe""")
    for name in "closed", "typo", "stopped":
        t.summary(name, "user space")
        assert "closed to this user" in (t / name).read_text()
    for name in "loaded", "fresh":
        t.summary(name, "module")
        assert "warning" not in (t / name).read_text()
    assert "Operation not permitted" in (t / "outsider").read_text()
    assert "ok    module: open to this user" in (t / "doctor").read_text()


def test_both_lanes(t):
    with_users(t, f"""
        grant_instances; open_module
        ann ringtap start {NUMBERED} -o private.ctf 2>private
        bob ringtap start {NUMBERED} --lane ring 2>top
        job direct 9; ann ringtap stop; bob ringtap extract -o top.dat""")
    assert_has_jobs(t, "private.ctf", 9)
    assert_has_jobs(t, "top.dat", 9)
    for name in "private", "top":
        assert "through the module" in (t / name).read_text()


def test_requests_need_rights_in_tracefs(t):
    done = with_users(t, """
        grant_group; open_module; mkdir $T/instances/closed
        ann user-requests; rmdir $T/instances/closed
        chmod g-w $T/trace_options
        ann ringtap record -e sched_switch true 2>log""")
    assert " 0 failures" in done.out
    t.summary("log", "user space")
    assert "can write to /sys/kernel/tracing/trace_options" in (
        t / "log").read_text()


@since(5, 18)
def test_shows_no_more_than_tracefs(t):
    with_users(t, f"""
        grant_instances; open_module
        refused cgroup ann ringtap record -q --context cgroup {NUMBERED} true
        refused spaces ann ringtap record -q --context net_ns {NUMBERED} true
        cp /bin/sleep /run/bin/idle-secret; idle-secret 999 & sleeper=$!
        wait_for grep -q '(idle-secret) S' /proc/$sleeper/stat
        mkdir $T/instances/roots

        ann ringtap record {NUMBERED} -o shown.ctf true
        mount -o remount,hidepid=2 /proc
        ann ringtap start {NUMBERED} --context pid,comm -o out.ctf 2>start
        job direct 2; echo secret >$T/instances/roots/trace_marker
        ann ringtap stop
        mount -o remount,hidepid=0 /proc; kill $sleeper; rmdir $T/instances/*
        grep -rl idle-secret *.ctf | cut -d/ -f1 | uniq >named""")
    for name in "cgroup", "spaces":
        assert_says(t, name, "--context", "needs root")
    assert "1 kinds of event on the direct lane" in (t / "start").read_text()
    assert_has_jobs(t, "out.ctf", 2)
    assert not markers(read(t / "out.ctf"))
    assert (t / "named").read_text() == "shown.ctf\n"


@with_symbols
def test_stopped_recorder_holds_up_no_module(t):
    """Root's recorder would make the module wait, in wait_for_recorder()."""
    with_users(t, """
        grant_group; open_module
        ann ringtap start -e sched_switch -T
        kill -STOP $(pgrep -u ann -x ringtap)
        ringtap record --no-module -Fc -e sched_switch -T -o waits.dat sh -c '
            insmod $MODULES/tests/ringtap_other.ko; rmmod ringtap_other'
        ringtap report waits.dat >stacks; ann ringtap reset""")
    stacks = (t / "stacks").read_text()
    assert "delete_module" in stacks
    assert "module_coming" not in stacks and "wait_for_recorder" not in stacks
