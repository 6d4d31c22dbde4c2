# SPDX-License-Identifier: GPL-2.0-only
"""Checks that background recordings leak no memory or file descriptors."""

import json
import re

from bench_measures import Row
from bench_tracers import Rig, boot

SECONDS = 660
# Ignore the samples of the first SETTLED seconds, when buffers and heaps are
# still filling.
SETTLED = 60

SCRIPT = f"""
echo 4194304 >/proc/sys/kernel/pid_max
ringtap start -q --name rotating -e sched -e irq -o /dev/shm/soak \\
    --rotate-time 2s --rotate-size 1M --keep 3
ringtap start -q --name flight -e sched -e irq -b 256
pids=$(ringtap status | sed -n 's/.*process //p')
while [ $SECONDS -lt {SECONDS} ]; do
    for _ in {{1..5}}; do load pingpong 500 >/dev/null; sleep 1; done
    ringtap snapshot -q --name flight -o /dev/shm/snapshot
    sync; echo 3 >/proc/sys/vm/drop_caches
    echo sample $SECONDS $(for pid in $pids; do
        grep RssAnon /proc/$pid/status; ls /proc/$pid/fd | wc -l; done
        grep -E '^(SUnreclaim|VmallocUsed|Percpu):' /proc/meminfo)
done
echo ===; ringtap status --json; ringtap reset -q
"""


def growth(title: str, values: list[int], limit: float) -> Row:
    """Returns a row that shows how much `values` grew during the run.

    The growth is the minimum of the last quarter minus that of the first.
    """
    quarter = len(values) // 4
    first, last = min(values[:quarter]), min(values[-quarter:])
    return Row(f"  {title}", {}, {"ringtap": last - first}, limit=limit,
               remarks=[f"from {first} to {last}"])


def soak(rig: Rig) -> list[Row]:
    """Runs the soak test. It needs real time, so it boots its own guest."""
    if not rig.guest:
        return []
    (rig.folder / "soak").mkdir()
    with boot(rig.kernel, rig.folder / "soak", 3 * SECONDS) as guest:
        lasting = Rig(rig.kernel, guest.shared, guest, True, "")
        text, status = lasting.sh(SCRIPT).split("===")

    samples = [[int(number) for number in re.findall(r"\d+", line)]
               for line in re.findall(r"sample .*", text)]
    _, flight, flight_fds, rotating, rotating_fds, *kernel = zip(
        *(sample for sample in samples if sample[0] >= SETTLED))
    entry = json.loads(status)["recordings"][1]
    return [
        Row("Soak: seconds, and growth after a minute", {},
            {"ringtap": entry["seconds"]},
            remarks=[f"{entry['chunks']} chunks, {entry['events']} events, "
                     f"{entry['lost']} lost, {len(samples)} snapshots"]),
        growth("rotating daemon's memory (KiB)", list(rotating), 256),
        growth("its descriptors", list(rotating_fds), 0),
        growth("flight recorder's memory (KiB)", list(flight), 256),
        growth("its descriptors", list(flight_fds), 0),
        growth("kernel memory (KiB)", list(map(sum, zip(*kernel))), 1024)]
