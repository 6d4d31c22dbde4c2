# SPDX-License-Identifier: GPL-2.0-only
"""Which tests run on which kernel."""

import re

from guest import KERNELS, TOP

# The probes depend on the architecture and on the kind of preemption.
PROBES = ("counts.tiny_direct", "lanes.every_direct", "lanes.function_tracer",
          "lanes.no_event_loses")
# What kmod/compat/ and the program do in another way on an older kernel.
DIFFERENCES = ("counts.tiny_", "lanes.no_event_loses", "released.",
               "instances.large_ring", "lifecycle.module_checks",
               "lifecycle.user_temp", "tracers.leftover", "user_memory.",
               "leftovers.reset", "probes.function_hooks",
               "unseen.large_events", "unseen.trace_printk",
               "unseen.clearing_the_top")

# By the end of a kernel's name; the first that matches.
CHOICES = {
    # Whatever allocates, frees or locks in the module. It is very slow.
    "debug": ("counts.tiny_", "counts.system_calls", "counts.direct_probes",
              "counts.tasks_that_move", "events.module_comes",
              "flight.survives", "interference.changing_the_page",
              "interference.snapshots", "lanes.no_event_loses", "latency.",
              "lifecycle.module_checks", "safety.", "user_memory.",
              "watchdogs."),
    "newest-rt": PROBES + ("counts.", "safety.", "latency.", "user_memory."),
    "6.12-rt": PROBES + ("counts.direct_probes", "faults.killed",
                         "flight.cyclictest", "safety.cpu_goes",
                         "safety.jumbled", "safety.load_record"),
    "rt": PROBES + ("counts.direct_probes", "latency.wakeup",
                    "latency.timerlat"),
    # Whatever depends on the size of a page.
    "16k": ("counts.tiny_", "formats.event_as_large", "interference.resizing",
            "safety.module_stays"),
    "arm64": PROBES + ("counts.every_field", "flight.snapshots_leave",
                       "lifecycle.module_checks", "safety.cpu_goes"),
    "6.12": DIFFERENCES + ("viewers.lttng_analyses_of",),
    "6.1": DIFFERENCES,
    # It has only the ring lane.
    "5.10": ("counts.every_field", "counts.tiny_ring", "lanes.old_kernel"),
}


def chosen_tests(kernel, is_whole):
    """Words of their names. With none, every test runs."""
    return next((words for end, words in CHOICES.items()
                 if kernel.endswith(end) and not is_whole), ())


def options_of(kernel):
    folder = (TOP / "build/host" if kernel == "host"
              else KERNELS / kernel / "headers")
    return (folder / ".config").read_text().splitlines()


def version_of(kernel):
    """Such as (6, 12)."""
    file = (TOP / "build/host/utsrelease.h" if kernel == "host"
            else KERNELS / kernel / "release")
    return tuple(map(int, re.search(r"(\d+)\.(\d+)",
                                    file.read_text()).groups()))


def only_if(condition):
    """Makes a test one of only those kernels for whose name this is true."""
    def mark(test):
        test.conditions = [*getattr(test, "conditions", ()), condition]
        return test
    return mark


def only_with(option):
    return only_if(lambda kernel: f"CONFIG_{option}=y" in options_of(kernel))


def since(*version):
    return only_if(lambda kernel: version_of(kernel) >= version)


def before(*version):
    return only_if(lambda kernel: version_of(kernel) < version)


def long_form(test):
    """For a test that has no short form: `make check` leaves it out."""
    test.is_long_form = True
    return test


def with_symbols(test):
    """In `make check`, other tests see only the start of /proc/kallsyms."""
    test.needs_symbols = True
    return test


def suits(kernel, test):
    return all(holds(kernel) for holds in getattr(test, "conditions", ()))
