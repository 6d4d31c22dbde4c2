# SPDX-License-Identifier: GPL-2.0-only
"""Tests that the inline probes' clock is the kernel's monotonic clock."""

from kernels import only_with
from readers import by_place
from recordings import BothLanes

SOURCE = "/sys/devices/system/clocksource/clocksource0/current_clocksource"
CALLS = """
taskset -c 0 load getppid 1500 & taskset -c 1 load getppid 1500; wait
"""


@only_with("X86_64")
def test_times_lie_between_those_of_ftrace(t):
    """ftrace's probe runs just after ours, and did so for the event before.

    A tenth is the most that NTP can change the clock's rate.
    """
    t.need_guest()
    assert t.sh(f"cat {SOURCE}").out == "tsc\n"
    run = BothLanes(t, "-e raw_syscalls", f"""
        {CALLS} load tick 11000; {CALLS} load tick 9000; {CALLS}
        load tick 10000
        echo acpi_pm >{SOURCE}; {CALLS} echo tsc >{SOURCE}; {CALLS}""")
    ours, theirs = (
        by_place(e for e in trace if e["id"] == 110)
        for trace in (run.direct, run.ring))
    assert sum(map(len, ours.values())) >= 5 * 2 * 2 * 1500
    for place, events in ours.items():
        times = [event.time for pair in zip(events, theirs[place], strict=True)
                 for event in pair]
        assert times == sorted(times), place
    assert "stepped back" not in run.result.err
