# SPDX-License-Identifier: GPL-2.0-only
"""Raises bursts of numbered events on both lanes, and checks the counts."""

from collections import Counter, defaultdict

from readers import read

# With ringtap.ko, the first event takes the ring lane, and the second takes
# the direct lane.
EVENTS = "-e ringtap_test:numbered -e sched_kthread_stop_ret"
PATHS = {"module": "", "user space": "--no-module"}
COUNT = 100
# A burst is two jobs. Each raises COUNT events in task, softirq and hardirq
# context.
BURST_SIZE = 2 * 3 * COUNT

BURSTS = f"""
burst() {{ job numbered {COUNT} ${{1:-1}}; job direct {COUNT} ${{1:-1}}; }}
start_load() {{
    : >/run/load
    while [ -e /run/load ]; do burst; sleep 0.05; done & loader=$!
}}
stop_load() {{ rm /run/load; wait $loader; }}
export -f burst
"""


def ours(trace):
    return trace.named("numbered") + trace.named("sched_kthread_stop_ret")


def numbers(trace):
    """Returns the events' sequence numbers, by CPU, event name and context."""
    found = defaultdict(list)
    for event in ours(trace):
        number = (event["number"] if "number" in event.fields
                  else event["ret"] & 0xfffffff)
        found[event.cpu, event.name, event.level].append(number)
    return found


def assert_nothing_vanished(trace):
    """Checks that the reported losses cover every gap in the sequence numbers.

    Use this if the recording began or ended in the middle of a burst, so that
    the total number of events is unknown.
    """
    missing = Counter()
    for (cpu, _, _), series in numbers(trace).items():
        missing[cpu] += sum((after - before - 1) % COUNT
                            for before, after in zip(series, series[1:]))
    assert missing <= trace.lost, (missing, trace.lost)


def assert_adds_up(summary, trace, bursts_by_cpu):
    emitted = {cpu: count * BURST_SIZE for cpu, count in bursts_by_cpu.items()}
    assert not trace.gaps and not summary.has_gap, summary.result
    assert trace.lost == summary.lost_by_cpu
    kept = Counter(event.cpu for event in ours(trace))
    assert kept + trace.lost == emitted, (kept, trace.lost, emitted)


def read_or_repair(t, path):
    try:
        return read(path)
    except AssertionError:
        t.here(f"ringtap repair {path}")
        return read(path)
