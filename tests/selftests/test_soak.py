# SPDX-License-Identifier: GPL-2.0-only
"""Counts both lanes' events during rotation, snapshots, hotplug and stalls."""

import random
import re
import shutil
from collections import Counter, defaultdict, namedtuple
from concurrent.futures import ThreadPoolExecutor

from kernels import long_form, only_if

CPUS = 3
# The trigger never fires. It only forces the second event onto the ring lane.
EVENTS = ("-e sys_enter_ioprio_get -e sys_enter_timer_getoverrun "
          "-R 'stacktrace:1 if common_pid < 0'")
HOTPLUG = ("flock /run/soak/{cpu} sh -c 'echo $((! $(cat $0))) >$0' "
           "/sys/devices/system/cpu/cpu{cpu}/online")
# The disturbances. In each, {go} lets soak-emit continue up to the event count
# at which the next disturbance starts.
ACTIONS = (
    "{go}; ringtap rotate",
    "{go}; ringtap snapshot --name flight -o snapshot-{n}",
    "{go}; " + HOTPLUG,
    "kill -STOP $(</run/soak/pid); {go}; sleep {pause}; "
    "kill -CONT $(</run/soak/pid)",
    f"ringtap record {EVENTS} -b 256 -o second-{{n}} "
    "sh -c '{go}; sleep {pause}'",
)

Run = namedtuple("Run", "count first last begin end")


def tally(t, path):
    """Returns the events that babeltrace2 reads, and the lost events.

    Both results are indexed by stream name.
    """
    done = t.here(f"babeltrace2 --clock-cycles --no-delta {path} | soak-count")
    runs = {name: Run(*map(int, numbers))
            for name, *numbers in map(str.split, done.out.splitlines())}
    lost = Counter()
    for line in done.err.splitlines():
        found = re.search(r"discarded (\d+) events?.*/(\w+_\d+)", line)
        assert found, line
        lost[found[2]] += int(found[1])
    return runs, lost


def assert_adds_up(tallies, emitted):
    """Checks that kept + lost = emitted over all the traces of one recording.

    Returns the number of lost events, by stream.
    """
    runs, lost = defaultdict(list), Counter()
    for some_runs, some_lost in tallies:
        lost += some_lost
        for name, run in some_runs.items():
            runs[name].append(run)
    for name in emitted.keys() | runs.keys() | lost.keys():
        series = runs[name]
        assert sum(run.count for run in series) + lost[name] == emitted[name]
        assert all(run.last < emitted[name] for run in series)
        for before, after in zip(series, series[1:]):
            assert before.last < after.first and before.end <= after.begin
    return lost


def disturb(guest, total, rounds):
    """Runs each of ACTIONS `rounds` times, in random order.

    They are scheduled by event count, not by time, so every machine runs the
    same schedule.
    """
    dice = random.Random(12)
    actions = dice.sample(ACTIONS * rounds, len(ACTIONS) * rounds)
    moments = [0, *sorted(dice.randrange(total) for _ in actions[1:]), total]
    for n, action in enumerate(actions):
        limit = moments[n + 1]
        guest.sh(action.format(
            n=n, go=f"echo {limit} 1<>/run/soak/limit",
            cpu=dice.randrange(1, CPUS), pause=f"{dice.uniform(.1, 1):.2f}") +
            f"; wait_for eval '(($(</run/soak/progress) >= {limit}))'")
    guest.sh("wait_for test -e /run/soak/done")


def soak(t, total, rounds):
    with t.another_guest(cpus=CPUS) as guest:
        guest.sh(f"""
            insmod $MODULES/kmod/ringtap.ko; mkdir /run/soak
            ringtap start {EVENTS} -b 4M -o out --rotate-size 64M
            ringtap status | sed -n 's/.*process //p' >/run/soak/pid
            ringtap start {EVENTS} -b 256 --name flight
            echo 0 >/run/soak/progress
            (soak-emit {total} /run/soak >emitted || :
             touch /run/soak/done) >/run/soak/log 2>&1 &""")
        disturb(guest, total, rounds)
        said = guest.sh("cat /run/soak/log >&2; ringtap stop; "
                        "ringtap extract --name flight -o flight").err
    counts = (t / "emitted").read_text().split()
    emitted = {f"{lane}_{cpu}": int(count) for lane in ("direct", "ring")
               for cpu, count in enumerate(counts)}
    assert sum(emitted.values()) == total, said
    assert "1 kinds of event on the direct lane and 1 on" in said
    assert "stepped back" not in said and "and more" not in said, said

    with ThreadPoolExecutor(2) as pool:
        lost = assert_adds_up(pool.map(lambda path: tally(t, path),
                                       sorted((t / "out").iterdir())), emitted)
    assert (f"recorded {total - lost.total()} events, {lost.total()} lost"
            in said), said
    assert_adds_up([tally(t, "flight")], emitted)

    snapshots, seconds = ([tally(t, path) for path in t.folder.glob(pattern)]
                          for pattern in ("snapshot-*", "second-*"))
    for tallies in snapshots, seconds:
        assert len(tallies) == rounds and any(runs for runs, _ in tallies)
    for runs, overwritten in snapshots:
        for name, run in runs.items():
            assert run.last < run.count + overwritten[name] <= emitted[name]
    for runs, missed in seconds:
        for name, run in runs.items():
            assert run.last - run.first < run.count + missed[name]
    print(f"# soak: {total} events, of which {lost.total()} were counted as "
          f"lost, in {len(list((t / 'out').iterdir()))} chunks", flush=True)
    shutil.rmtree(t / "out")


def test_short(t):
    soak(t, 10**6, 2)


@long_form
@only_if(lambda kernel: kernel == "newest")
def test_hundred_million(t):
    soak(t, 10**8, 40)
