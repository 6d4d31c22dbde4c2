# SPDX-License-Identifier: GPL-2.0-only
"""Tests --snapshot-on-latency, with the waits that tests/tools/late.c makes.

A busy host can only lengthen a wait. So a limit that must not be reached is
far above the wait.
"""

import shlex

from answers import MS
from background import recordings
from kernels import version_of
from readers import read

# `has KEY VALUE` succeeds if `status --json` has that value, a pattern.
HAS = """
has() {
    ringtap status --json >status.json
    grep -qE "\\"$1\\": $2\\b" status.json
}
"""
START = "ringtap start --snapshot-after 0 --snapshot-interval 0"


def history_of(trace, tid):
    """Returns a thread's wake-ups and switches as (what happened, time)."""
    found = []
    for event in trace.named("sched_wakeup", "sched_wakeup_new",
                             "sched_switch"):
        fields = event.fields
        for what, prefix in ("woken", ""), ("out", "prev_"), ("in", "next_"):
            if fields.get(prefix + "pid", fields.get(prefix + "tid")) == tid:
                found.append((what, event.time))
    return found


def check_snapshot(t, number, wait):
    """The snapshot must have the wait that `status` has reported."""
    history = history_of(read(t / f"snapshots/default-spike-{number:06}"),
                         wait["tid"])
    length = max(end - begin for (first, begin), (second, end)
                 in zip(history, history[1:])
                 if (first, second) == ("woken", "in"))
    assert min(length, wait["ns"]) >= 500 * MS
    assert abs(length - wait["ns"]) < 200 * MS, (length, wait)


def test_by_name(t):
    """The name is too long, and has every character that could upset a filter.

    Two more threads wait as long, but one has a higher limit, and the other's
    name differs only where the filter cannot tell.
    """
    name = "1 \"a':*[b)/0:1 is too long"
    other = shlex.quote(name.replace('"', "_"))
    done = t.sh(HAS + f"""
        {START} --snapshot-on-latency {shlex.quote(name)}:400ms \\
            --snapshot-on-latency "it's: patient:1m"
        late "it's: patient" woken 500; late {other} woken 500
        late {shlex.quote(name)} woken 500
        wait_for has snapshots 1
        cat $T/instances/*/set_event >enabled
        ringtap status; cp /run/ringtap/default/log log; ringtap reset""")
    status = recordings(t, "status.json")["default"]
    wait = status["last_wait"]
    assert wait["comm"] == name[:15] and not status["skipped_snapshots"]
    check_snapshot(t, 1, wait)
    for text in done.out, (t / "log").read_text():
        assert f"{name[:15]} (pid {wait['tid']}) waited " in text, text
    assert (f"'{name[:15]}' for waits over 400 ms; no thread has that name yet"
            in done.err), done.err
    assert "warning" not in done.err + (t / "log").read_text()

    # An event on the direct lane is not enabled in ftrace, so only the events
    # of the trigger's instance may be.
    if version_of(t.target.name) >= (6, 1):
        assert sorted((t / "enabled").read_text().split()) == [
            "sched:sched_switch", "sched:sched_wakeup",
            "sched:sched_wakeup_new", "task:task_rename"]
        assert "not recorded" not in done.err, done.err


def test_by_pid_together_with_an_event(t):
    done = t.sh(HAS + f"""
        mkfifo /run/go; (read </run/go; exec late any woken 500) &
        echo $! >pid
        {START} --snapshot-on-latency $!:400ms --keep 1 \\
            --snapshot-on ringtap_test:sized
        job sized 1; wait_for has snapshots 1
        echo >/run/go; wait $!; rm /run/go
        wait_for has snapshots 2; wait_for has latency_exited 1
        cat /run/ringtap/default/log; ringtap reset""")
    wait = recordings(t, "status.json")["default"]["last_wait"]
    assert wait["tid"] == int((t / "pid").read_text())
    check_snapshot(t, 2, wait)
    assert len(list((t / "snapshots").iterdir())) == 1
    assert f"(pid {wait['tid']}) has exited" in done.out
    t.refuses(f"ringtap start --snapshot-on-latency {wait['tid']}:1s", 1,
              "no task with pid")
    assert "only thread" in t.sh(f"""
        perl -Mthreads -e 'async {{ sleep }}; sleep' &
        wait_for grep -q 'Threads:.2' /proc/$!/status
        {START} --snapshot-on-latency $!:1s; ringtap reset; kill $!""").err
    t.refuses("unshare -pf --mount-proc ringtap start "
              "--snapshot-on-latency 1:1s", 1, "pid namespace")


def test_name_that_matches_nothing(t):
    """/proc shows a name for a worker that the scheduler does not use."""
    done = t.sh(HAS + f"""
        worker=$(grep -hs '^kworker/[0-9].*-' /proc/*/comm | sed -n 1p)
        {START} --snapshot-on-latency "$worker:1ns"
        has waits 0; has longest_wait null; ringtap status; ringtap reset
        {START} --snapshot-on-latency kthreadd:1h 2>known; ringtap reset""")
    assert "no thread has that name yet" in done.err, done.err
    assert "has seen 0 waits" in done.out
    assert "'kthreadd' for waits over 3600 s\n" in (t / "known").read_text()


def test_wakeup_on_the_cpu_begins_no_wait(t):
    t.sh(f"""
        {START} --snapshot-on-latency stale:700ms
        late stale preempted 800 & echo $! >pid; wait $!
        ringtap extract -o out""")
    history = history_of(read(t / "out"), int((t / "pid").read_text()))
    # The last wake-up before the preemption must be one on the CPU.
    preempted = next(at for at, (what, time) in enumerate(history)
                     if what == "out"
                     and history[at + 1][1] - time >= 800 * MS)
    woken = max(at for at in range(preempted) if history[at][0] == "woken")
    assert history[woken + 1][0] == "out", history
    assert not list((t / "snapshots").iterdir())


def test_loss_is_reported_and_survived(t):
    """The trigger's ring overflows while the daemon is stopped."""
    done = t.sh(HAS + f"""
        {START} --snapshot-on-latency busy:700ms -b 64 -e sched_wakeup
        pid=$(ringtap status | sed -n 's/.*process //p')
        kill -STOP $pid; wait_for grep -q '^State:.T' /proc/$pid/status
        late busy busy 3000; kill -CONT $pid
        wait_for has latency_lost '[1-9][0-9]*'; has last_wait null
        late busy woken 800; wait_for has snapshots 1
        cat /run/ringtap/default/log
        kill -KILL $pid; wait_for eval '! ls $T/instances | grep -q .'
        ringtap reset""")
    assert "may have missed a wait" in done.out
    assert ("add -e sched:sched_switch -e sched:sched_wakeup_new"
            in done.err), done.err


def test_waits_without_a_snapshot_are_counted(t):
    """One wait comes while tracing is off, and one too soon after another."""
    done = t.sh(HAS + """
        ringtap start -q --snapshot-on-latency mine:400ms \\
            --snapshot-interval 1h
        ringtap stop; late mine woken 500; ringtap restart
        wait_for has skipped_snapshots 1; has last_wait null
        late mine woken 500; wait_for has snapshots 1
        late mine woken 900; wait_for has skipped_snapshots 2
        ringtap status; cp /run/ringtap/default/log log; ringtap reset""")
    assert len(list((t / "snapshots").iterdir())) == 1
    status = recordings(t, "status.json")["default"]
    longest = status["longest_wait"]
    assert status["waits"] >= 3 and longest["ns"] >= 900 * MS
    assert f"longest wait: mine (pid {longest['tid']}) waited" in done.out
    log = (t / "log").read_text()
    for words in (f"(pid {longest['tid']}) waited", "the longest so far",
                  f"(pid {status['last_wait']['tid']}) waited",
                  "default-spike-000001"):
        assert words in log, log
