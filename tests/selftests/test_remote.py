# SPDX-License-Identifier: GPL-2.0-only
"""Tests `-o -` piped into `convert -`, and `-o net://` to a local relayd."""

import json
import re
from collections import Counter

from background import recordings
from kernels import long_form
from readers import read, read_ctf, report

LANES = {"direct": "", "ring": "--lane ring"}
# `job direct N` raises this event in task, softirq and hardirq context.
EVENT = "sched_kthread_stop_ret"
LEVELS = 3

# Starts lttng-relayd. It stores traces in the guest's memory, because 9p is
# slow. `collect` moves them to the test's folder.
RELAYD = r"""
store=$(mktemp -d -p /dev/shm) net=net://127.0.0.1:15342:15343
viewers=net://127.0.0.1:15344
listens() { grep -q ":$(printf %04X "$1") 0*:0000 0A" /proc/net/tcp; }
start_relayd() {
    LTTNG_HOME=$store LTTNG_RELAYD_HEALTH=$store/health lttng-relayd \
        -o $store/traces -C tcp://127.0.0.1:15342 -D tcp://127.0.0.1:15343 \
        -L tcp://127.0.0.1:15344 2>>relayd.log &
    relayd=$!
    wait_for listens 15343; wait_for listens 15344
}
collect() { mv $store/traces "$1"; }
record() {
    local log=$1; shift
    ringtap record -o $net "$@" 2>$log &
    recorder=$!
    wait_for grep -q 'press Ctrl-C' $log
}
trap 'kill -KILL $(jobs -p) 2>/dev/null || :; wait; rm -r $store
    tail -n 20 *.log >&2' EXIT
start_relayd
"""


def with_relayd(t, script):
    return t.sh(RELAYD + script)


def summary_on(t, log, lane):
    summary = t.summary(log)
    assert (summary.direct, summary.ring) == (lane == "direct", lane == "ring")
    return summary


def figures(t, trace):
    info = json.loads(t.here(f"ringtap info --json {trace}").out)
    return info["events"], info["lost"]


def numbers(trace):
    return Counter((e.level, e["ret"] % 2**28) for e in trace.named(EVENT))


def all_of(count):
    return Counter((level, n) for level in range(LEVELS) for n in range(count))


def test_pipe_carries_a_recording(t):
    for (lane, option), kind in zip(LANES.items(), ("dat", "ctf")):
        t.sh(f"ringtap record -o - {option} -e {EVENT} bash -c "
             f"'echo chatter; job direct 500' 2>{lane}.log | "
             f"tee {lane}.stream | ringtap convert - {lane}.{kind}")
        summary = summary_on(t, f"{lane}.log", lane)
        assert (summary.events, summary.lost) == (500 * LEVELS, 0)
        assert "chatter\n" in (t / f"{lane}.log").read_text()
        other = "ctf" if kind == "dat" else "dat"
        t.here(f"ringtap convert - {lane}.{other} <{lane}.stream")
        for output in "ctf", "dat":
            assert numbers(read(t / f"{lane}.{output}")) == all_of(500)
        assert " bash-" in report(t / f"{lane}.dat")[0]


def test_pipe_cut_off_keeps_what_came(t):
    """The reader closes the pipe, and the recorder must report the error."""
    for lane, option in LANES.items():
        t.sh(f"""
            (until [ -e {lane}.log ]; do sleep .1; done
             until [ -e {lane}.done ]; do job direct 3000; done) &
            ringtap record -o - {option} -b 256 -e {EVENT} 2>{lane}.log |
                head -c 1000000 >{lane}.stream || echo $? >{lane}.done
            touch {lane}.done; wait""")
        assert (t / f"{lane}.done").read_text() == "1\n"
        assert "Broken pipe" in (t / f"{lane}.log").read_text()
        counts = set()
        for kind in "ctf", "dat":
            message = t.here(f"cat {lane}.stream | ringtap-sanitized convert "
                             f"- {lane}.{kind}", 1).err
            assert "cut off" in message and "whole packets" in message
            counts.add(len(read(t / f"{lane}.{kind}").named(EVENT)))
        assert len(counts) == 1 and counts.pop() > 10000
        # Task names are sent before their events, so the truncated trace has
        # them.
        assert any(" bash-" in line for line in report(t / f"{lane}.dat"))


def test_pipe_refuses_a_terminal(t):
    result = t.sh("script -qec 'ringtap record -o - -e sched true' /dev/null",
                  2)
    assert "standard output is a terminal" in result.out


def test_an_absent_collector_is_an_error(t):
    t.refuses("ringtap record -o net://127.0.0.1:15342:15343 -e sched true", 1,
              "127.0.0.1", "15342", "Connection refused")
    t.refuses("ringtap record -o net://127.0.0.1:0 -e sched true", 2, "port")


def test_two_senders_merge_by_time(t):
    """The senders' events interleave, so a wrong merge order is visible."""
    with_relayd(t, f"""
        unshare -u bash -c 'echo other >/proc/sys/kernel/hostname
            exec ringtap record -o '$net' -e {EVENT} --lane ring' \\
            2>ring.log &
        other=$!
        wait_for grep -q 'press Ctrl-C' ring.log
        record direct.log -e {EVENT}
        job direct 400
        kill $recorder $other; wait $recorder; wait $other
        collect traces""")
    for lane in LANES:
        assert summary_on(t, f"{lane}.log", lane).events == 400 * LEVELS
    for folder in t.folder.glob("traces/*/*"):
        assert numbers(read(folder)) == all_of(400)
        t.here(f"ringtap convert {folder} {folder.parent.name}.dat")
        assert numbers(read(t / f"{folder.parent.name}.dat")) == all_of(400)

    merged = re.findall(rf"^\[([\d.]+)\] (\S+) \S*{EVENT}", t.here(
        "babeltrace2 --clock-seconds --no-delta traces").out, re.M)
    assert Counter(host for _, host in merged) == {
        "other": 400 * LEVELS, t.sh("uname -n").out.strip(): 400 * LEVELS}
    assert merged == sorted(merged, key=lambda line: line[0])
    assert sum(a[1] != b[1] for a, b in zip(merged, merged[1:])) > 10


def test_live_viewer_waits_for_no_idle_cpu(t):
    """A live viewer must show events even if no later event follows.

    That works only if the recorder sends beacons for its idle streams.
    """
    with_relayd(t, f"""
        record direct.log --live --name direct -e {EVENT}; first=$recorder
        record ring.log --live --name ring --lane ring -e {EVENT}
        input() {{ echo -c src.ctf.lttng-live \\
            -p session-not-found-action=end \\
            -p 'inputs=["'$viewers/host/$(uname -n)/$1'"]'; }}
        set -f
        stdbuf -oL babeltrace2 $(input direct) $(input ring) >seen \\
            2>viewer.log &
        viewer=$!
        attached() {{ kill -0 $viewer || exit
                      [ "$(babeltrace2 -i lttng-live $viewers |
                          grep -c ' 1 client')" = 2 ]; }}
        set +f
        has_shown() {{ [ "$(grep -c {EVENT} seen)" = "$1" ]; }}
        wait_for attached
        taskset 1 bash -c 'job direct 1'; wait_for has_shown {2 * LEVELS}
        taskset 2 bash -c 'job direct 1'; wait_for has_shown {4 * LEVELS}
        job direct 1; kill $first $recorder
        wait $first; wait $recorder; wait $viewer
        has_shown {6 * LEVELS}
        collect traces""")
    assert not (t / "viewer.log").read_text()
    for lane in LANES:
        assert summary_on(t, f"{lane}.log", lane).events == 3 * LEVELS
        (folder,) = t.folder.glob(f"traces/*/{lane}-*")
        assert len(read_ctf(folder)) == figures(t, folder)[0] == 3 * LEVELS


@long_form
def test_collector_stalls_then_dies(t):
    """Kept + lost must equal emitted, in the summary and in the traces."""
    flood, burst = 1300000, 100
    for lane, option in LANES.items():
        result = with_relayd(t, f"""
            record {lane}.log {option} --live=100ms -b 32M \\
                -e sys_enter_getppid
            size() {{ cat $store/traces/*/*/kernel/{lane}_* | wc -c; }}
            settled() {{ local was=$(size); sleep .5; [ $(size) = $was ]; }}
            grown() {{ [ $(size) -gt $1 ] && settled; }}
            memory() {{ grep RssAnon /proc/$recorder/status; }}
            memory
            kill -STOP $relayd
            load getppid {flood}
            memory
            kill -CONT $relayd; wait_for grown 16000000
            kill -KILL $relayd; wait_for grep -q 'trying again' {lane}.log
            load getppid {burst}
            start_relayd; wait_for grep -q 'is back' {lane}.log
            load getppid {burst}
            kill $recorder; wait $recorder
            collect {lane}""")
        before, after = map(int, re.findall(r"(\d+) kB", result.out))
        assert after - before < 24 * 1024
        summary = summary_on(t, f"{lane}.log", lane)
        assert summary.lost
        assert summary.events + summary.lost == flood + 2 * burst
        first, second = sorted(t.folder.glob(f"{lane}/*/*"))
        assert figures(t, second)[0] == 2 * burst
        assert len(read_ctf(second)) >= 2 * burst
        assert tuple(map(sum, zip(figures(t, first), figures(t, second)))) == (
            summary.events, summary.lost)


def test_sending_does_not_feed_itself(t):
    """Sending a trace raises network events, which must not loop for ever."""
    for lane, option in LANES.items():
        with_relayd(t, f"""
            record {lane}.log {option} -b 1M --flush 0 -e net -e tcp \\
                -e sock -e skb -e napi -e irq -e sched -e raw_syscalls
            ls /proc/$recorder/task >{lane}.tids
            load getppid 20000
            quiet() {{ local was=$(du -sb $store); sleep 1
                       [ "$(du -sb $store)" = "$was" ]; }}
            wait_for quiet
            kill $recorder; wait $recorder
            collect {lane}""")
        own = set(map(int, (t / f"{lane}.tids").read_text().split()))
        t.here(f"ringtap convert {lane}/*/* {lane}.dat")
        trace = read(t / f"{lane}.dat")
        assert trace.named("netif_receive_skb")
        assert not [e for e in trace.named("sys_enter", "net_dev_queue")
                    if e.tid in own and not e.level]


def test_daemon_sends_and_shows_the_collectors_state(t):
    for lane, option in LANES.items():
        with_relayd(t, f"""
            ringtap start -o $net --name {lane} --live=50ms {option} -e {EVENT}
            job direct 20
            arrived() {{ [ "$(ringtap report $store/traces/*/{lane}* |
                             grep -c {EVENT})" = 60 ]; }}
            wait_for arrived; ringtap status --json >before.json
            kill -KILL $relayd
            wait_for eval "ringtap status | grep -q 'which is unreachable'"
            job direct 5; ringtap status --json >after.json
            ringtap stop --name {lane} 2>{lane}.log""")
        before, after = (recordings(t, name)[lane]
                         for name in ("before.json", "after.json"))
        assert (before["events"], before["collector_away"]) == (60, False)
        assert after["collector_away"]
        summary = summary_on(t, f"{lane}.log", lane)
        assert summary.events + summary.lost == 75 and summary.lost >= 15
