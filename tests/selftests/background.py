# SPDX-License-Identifier: GPL-2.0-only
"""Helpers for the tests of background recordings."""

import json
import re
from collections import defaultdict
from dataclasses import dataclass

from guest import TOP

LANES = ("auto", "ring")
# `job direct N` raises this event N times in each of task, softirq and hardirq
# context.
NUMBERED = "-e sched_kthread_stop_ret"

# cyclictest finds tracefs only through debugfs, so this wrapper mounts debugfs
# in a private mount namespace.
CYCLICTEST = """
cyclictest() {
    unshare -m sh -c 'mountpoint -q $0 || mount -t debugfs none $0
        exec cyclictest "$@"' /sys/kernel/debug "$@"
}
"""


def start_systemd(t, name):
    """Returns a script that starts a real systemd, which has the unit `name`.

    systemd is pid 1 of a namespace, which $inside enters. Its pid is in `pid`.
    """
    t.need_guest()
    unit = (TOP / "scripts/dist" / name).read_text()
    (t / "units").mkdir()
    (t / "units" / name).write_text(unit.replace("@BINDIR@", str(TOP)))
    for target in "sysinit", "basic", "shutdown":
        (t / f"units/{target}.target").write_text(
            "[Unit]\nDefaultDependencies=no\n")
    return f"""
        container=test SYSTEMD_UNIT_PATH={t / "units"} unshare -Cfmp \\
            --mount-proc --kill-child sh -c 'mount -t tmpfs none /run
            exec /lib/systemd/systemd --unit=basic.target' &>systemd.log &
        wait_for pgrep -P $! >pid
        inside="nsenter -t $(<pid) -a"
        wait_for $inside systemctl is-system-running
        """


@dataclass
class Snapshot:
    events: int
    lost: int
    overwritten: int
    covered_from: int


def parse_snapshots(text):
    found = re.findall(r"wrote (\d+) events, (\d+) lost.*\n.* (\d+) older "
                       r"events were overwritten; every CPU is covered from "
                       r"(\d+)\.(\d{6})", text)
    return [Snapshot(int(events), int(lost), int(overwritten),
                     int(seconds + micros) * 1000)
            for events, lost, overwritten, seconds, micros in found]


def numbers(trace, cpu=None):
    """Returns the sequence numbers of the `job direct` events, by context."""
    found = defaultdict(list)
    for event in trace:
        if (event.name.endswith("kthread_stop_ret")
                and cpu in (None, event.cpu)):
            found[event["ret"] >> 28].append(event["ret"] & 0xfffffff)
    return found


def jobs_of(*counts):
    """Returns what numbers() should give after `job direct N` for each N."""
    return {level: [n for count in counts for n in range(count)]
            for level in range(3)}


def on_cpu(cpu, command):
    return f"taskset -c {cpu} bash -c '{command}'"


def recordings(t, name):
    """Reads a saved `ringtap status --json`. Returns its entries by name."""
    status = json.loads((t / name).read_text(errors="surrogateescape"))
    return {entry["name"]: entry
            for entry in status["recordings"] + status["ended"]}


def assert_lane(text, lane):
    direct = re.search(r"through the module, with (\d+) kinds", text)
    assert direct and bool(int(direct[1])) == (lane == "auto"), text


def markers(trace):
    return [event["buf"].strip() for event in trace.named("print")]
