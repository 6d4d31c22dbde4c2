# SPDX-License-Identifier: GPL-2.0-only
"""Checks that the kernel survives stress, and only root can read traces."""

from collections import defaultdict

from bursts import (BURST_SIZE, BURSTS, EVENTS, PATHS, assert_adds_up, ours)
from harness import LOAD_MODULES, parse_summary
from kernels import long_form, only_with
from readers import output_of, read, read_ctf

ONLINE = "/sys/devices/system/cpu/cpu1/online"
CLIENT = "mkdir $T/instances/client; trap 'rmdir $T/instances/client' EXIT\n"


def record_bursts(t, work, option=""):
    (t / "work.sh").write_text(f"set -e\n{work}")
    summary = parse_summary(t.sh(
        f"{BURSTS} ringtap record {EVENTS} {option} bash work.sh"))
    assert "exited" not in summary.result.err, summary.result.err
    return summary, read(t / "trace.ctf")


def test_cpu_goes_and_comes(t):
    t.need_guest()
    rounds = t.rounds(2, 20)
    for option in PATHS.values():
        summary, trace = record_bursts(t, f"""
            for i in {{1..{rounds}}}; do
                echo 1 >{ONLINE}; burst 0 & burst 1
                echo 0 >{ONLINE}; wait $!
            done""", f"{option} -b 256")
        t.sh(f"echo 1 >{ONLINE}")
        assert_adds_up(summary, trace, {0: rounds, 1: rounds})


def test_cpu_goes_while_its_functions_are_traced(t):
    """A dying CPU still hits probes after its last chance to run irq_work.

    The module uses irq_work to wake the reader, so it must not queue any then.
    """
    t.need_guest()
    for _ in range(t.rounds(4, 20)):
        t.record("-p function -l '*cpu*' -l '*lock*' -l '*timer*' -M 2 -b 32 "
                 f"bash -c 'sleep 0.2; echo 0 >{ONLINE}'")
        t.sh(f"echo 1 >{ONLINE}")
        assert " function: " in output_of("babeltrace2", t / "trace.ctf")[0]


@only_with("X86")
@long_form
def test_cpu_that_comes_late_among_128(t):
    """The CPU goes online and offline again while the recorder is stopped."""
    visit = f"echo 1 >{ONLINE}; burst 1; echo 0 >{ONLINE}"
    with t.another_guest(boot_options="possible_cpus=128 maxcpus=1") as guest:
        release, possible, *others = guest.sh(
            f"{LOAD_MODULES} uname -r; cd /sys/devices/system/cpu; "
            "cat possible present online").out.split()
        assert others == ["0-1", "0"]
        # Only Linux 6.1 is checked. Later kernels do not count absent CPUs as
        # possible, whether the boot option or QEMU declares them.
        assert possible == "0-127" or not release.startswith("6.1.")
        for option in PATHS.values():
            summary, trace = record_bursts(
                guest, f"burst 0; kill -STOP $PPID; {visit}; kill -CONT $PPID",
                option)
            assert_adds_up(summary, trace, {0: 1, 1: 1})
        guest.record(f"{EVENTS} -o out.dat bash -c '{visit}'",
                     program=f"{BURSTS} ringtap")
    assert len(ours(read(t / "out.dat"))) == BURST_SIZE


def test_module_stays_while_in_use(t):
    t.need_guest()
    refused = "if rmmod ringtap; then exit 1; fi"
    summary, trace = record_bursts(t, f"burst; {refused}; burst")
    assert "in use" in summary.result.err
    assert_adds_up(summary, trace, {1: 2})

    t.sh(f"{CLIENT} client hold bash -c '{refused}' >mapping")
    mapping = (t / "mapping").read_bytes()
    assert mapping and not any(mapping), "stale memory"


def test_load_record_unload(t):
    t.need_guest()
    rounds = t.rounds(3, 200)
    for first in range(0, rounds, 20):
        count = min(20, rounds - first)
        log = t.sh(f"""
            for i in {{1..{count}}}; do
                rmmod ringtap; insmod $MODULES/kmod/ringtap.ko
                ringtap record {EVENTS} -b 64 -o /run/out \\
                    bash -c 'job numbered 5; job direct 5'
                rm -r /run/out
            done""").err
        assert log.count("recorded 30 events, 0 lost") == count, log
        assert log.count("through the module, with 1 kinds") == count, log


@only_with("X86")
def test_nmis_nest_on_the_ring_lane(t):
    summary = t.record("--lane ring -e sched_kthread_stop_ret -b 32M "
                       "taskset -c 1 bash -c 'job nmi 30'")
    by_level = defaultdict(list)
    for event in read_ctf(t / "trace.ctf"):
        by_level[event.level].append(event["ret"] & 0xfffffff)
    assert not summary.lost and by_level[3] == list(range(30))
    assert by_level[0] == list(range(len(by_level[0])))


@long_form
def test_every_function_and_every_event(t):
    for lane in ("auto", "ring")[:t.rounds(1, 2)]:
        summary = t.record(f"-p function -e all --lane {lane} -b 2M -m 2048 "
                           "-o /run/all load mixed 1; cp -r /run/all .; "
                           "rm -r /run/all")
        out = output_of("babeltrace2", t / "all")[0]
        for name in "function", "sched_switch", "rcu_utilization":
            assert f" {name}: " in out
        assert out.count("\n") >= summary.events > 10000
        assert not summary.has_gap
        t.here("rm -r all")


@long_form
def test_lockdown_and_no_debugfs(t):
    with t.another_guest(boot_options="debugfs=off") as guest:
        guest.sh(f"{LOAD_MODULES} if mount -t debugfs none /sys/kernel/debug; "
                 "then exit 1; fi; "
                 "echo integrity >/sys/kernel/security/lockdown")
        for path, option in PATHS.items():
            summary, trace = record_bursts(guest, "burst", option)
            assert summary.path == path
            assert_adds_up(summary, trace, {1: 1})

        guest.sh("echo confidentiality >/sys/kernel/security/lockdown")
        assert "not permitted" in guest.sh("cat $T/trace", 1).err
        assert "not permitted" in guest.sh("requests x", 2).err
        for option in PATHS.values():
            guest.refuses(f"ringtap record {option} -e sched -o x true", 1,
                          "lockdown")


def test_jumbled_requests(t):
    out = t.sh(f"""{CLIENT}
        while echo mark >$T/trace_marker; do
            echo 1 >$T/instances/client/tracing_on; sleep 0.02
        done &
        client jumble {t.rounds(2500, 40000)}
        kill $!; wait; : >$T/trace""").out
    for name, successes, failures in map(str.split, out.splitlines()):
        assert int(successes) and (int(failures) or name == "open"), out


def test_buffers_larger_than_memory(t):
    """Except in the first case, one buffer would fit, but not all of them."""
    t.need_guest()
    free = int(t.sh("awk '/MemAvailable/ { print $2 }' /proc/meminfo").out)
    for option, share in (("", 2), ("", 0.3), ("--no-module", 0.49),
                          ("--lane ring", 0.6)):
        t.refuses(f"ringtap record {EVENTS} {option} -b {int(free * share)} "
                  "true", 1, "not enough memory", "-b")


def test_others_can_neither_read_nor_change(t):
    nobody = "setpriv --reuid=65534 --regid=65534 --clear-groups"
    attempts = [
        "cat out/kernel/metadata", "cat /dev/ringtap", "cat $box/trace",
        "head -c1 $box/per_cpu/cpu1/trace_pipe_raw", "tee $box/tracing_on",
        "tee $box/trace", "ls /proc/$!/fd", "kill $!", "mv out gone",
        "./ringtap report out", "./ringtap record -e sched -o /dev/shm/x true",
        "unshare -r ./requests box",
    ]
    refused = "".join(f"if {nobody} {attempt}; then exit 1; fi\n"
                      for attempt in attempts)
    result = t.sh(f"""{BURSTS}
        mkdir -m 755 /run/open; cd /run/open; cp $(which ringtap requests) .
        trap 'chmod 600 /dev/ringtap; rm -r /run/open' EXIT
        chmod 666 /dev/ringtap; box=$T/instances/box
        ringtap record {EVENTS} -B box -o out 2>log &
        wait_for grep -q Ctrl-C log; burst
        {refused}
        burst; kill $!; wait $!; cp -r out {t.folder}""")
    assert not result.out
    assert "/dev/ringtap: Operation not permitted" in result.err
    assert len(ours(read(t / "out"))) == 2 * BURST_SIZE

    # A command that runs as another user inherits none of the recorder's file
    # descriptors.
    assert t.record("-e sched --user nobody ls /proc/self/fd"
                    ).result.out.split() == ["0", "1", "2", "3"]
