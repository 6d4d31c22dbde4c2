# SPDX-License-Identifier: GPL-2.0-only
"""Which tests run on which kernel."""

import re

from guest import KERNELS, TOP

# Tests of the direct lane's probes, which depend on the architecture and on
# the preemption model.
PROBES = ("counts.tiny_direct", "lanes.every_direct", "lanes.function_tracer",
          "lanes.no_event_loses", "filters.each_", "probe_stacks.kernel_")
# Tests of the features that kmod/compat/ and the program implement differently
# on older kernels.
DIFFERENCES = ("counts.tiny_", "lanes.no_event_loses", "released.",
               "instances.large_ring", "lifecycle.module_checks",
               "lifecycle.user_temp", "tracers.leftover", "user_memory.",
               "leftovers.reset", "probes.function_hooks",
               "unseen.large_events", "unseen.trace_printk",
               "unseen.clearing_the_top", "user_stacks.programs",
               "analyze.long_softirq", "filters.each_", "probe_stacks.kernel_",
               "probe_stacks.user_", "probe_clock.", "probe_graph.old_",
               "lanes.events_of_a_module", "cgroups.tasks_inside",
               "set.traceoff", "set.small_ring", "set.system_calls",
               "cgroups.context_has", "profiles.command_alone",
               "without_root.users_", "module_users.requests")

# The tests to run on each kernel. The first key that matches the end of the
# kernel's name applies.
CHOICES = {
    # The debug kernel is very slow, so run only the tests of the module's
    # allocation, freeing and locking.
    "debug": ("counts.tiny_", "counts.system_calls", "counts.direct_probes",
              "counts.tasks_that_move", "events.module_comes",
              "flight.survives", "interference.changing_the_page",
              "interference.snapshots", "lanes.no_event_loses", "latency.",
              "lifecycle.module_checks", "safety.", "user_memory.",
              "watchdogs.", "filters.filter_", "probe_graph.follows",
              "set.exact_in_a", "set.system_calls", "set.small_ring",
              "lanes.events_of_a_module", "cgroups.task", "cgroups.context_",
              "module_users.requests"),
    "newest-rt": PROBES + ("counts.", "safety.", "latency.", "user_memory.",
                           "analyze.real_time_hog", "analyze.long_",
                           "cgroups.", "probe_"),
    "6.12-rt": PROBES + ("counts.direct_probes", "faults.killed",
                         "flight.cyclictest", "safety.cpu_goes",
                         "safety.jumbled", "safety.load_record"),
    "rt": PROBES + ("counts.direct_probes", "latency.wakeup",
                    "latency.timerlat"),
    # The tests that depend on the page size.
    "16k": ("counts.tiny_", "formats.event_as_large", "interference.resizing",
            "safety.module_stays"),
    "arm64": PROBES + ("counts.every_field", "flight.snapshots_leave",
                       "lifecycle.module_checks", "safety.cpu_goes",
                       "analyze.calls_that_fail", "analyze.real_time_hog",
                       "late_task.by_name"),
    "6.12": DIFFERENCES + ("viewers.lttng_analyses_of",),
    "6.1": DIFFERENCES,
    # Linux 5.10 supports only the ring lane.
    "5.10": ("counts.every_field", "counts.tiny_ring", "lanes.old_kernel",
             "user_stacks.programs", "late_task.by_name",
             "analyze.long_softirq", "cgroups.context_has",
             "cgroups.task_joins", "without_root.users_",
             "module_users.requests"),
}


def chosen_tests(kernel, is_whole):
    """Returns the words that select the kernel's tests, or () for all."""
    return next((words for end, words in CHOICES.items()
                 if kernel.endswith(end) and not is_whole), ())


def options_of(kernel):
    folder = (TOP / "build/host" if kernel == "host"
              else KERNELS / kernel / "headers")
    return (folder / ".config").read_text().splitlines()


def version_of(kernel):
    """Returns the kernel's version as a tuple, such as (6, 12)."""
    file = (TOP / "build/host/utsrelease.h" if kernel == "host"
            else KERNELS / kernel / "release")
    return tuple(map(int, re.search(r"(\d+)\.(\d+)",
                                    file.read_text()).groups()))


def only_if(condition):
    """Decorator: runs the test only where condition(kernel name) is true."""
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
    """Decorator for a slow test, which a plain `make check` skips."""
    test.is_long_form = True
    return test


def with_symbols(test):
    """Decorator for a test that needs the complete /proc/kallsyms.

    To save time, `make check` shows other tests only the start of that file.
    """
    test.needs_symbols = True
    return test


def suits(kernel, test):
    return all(holds(kernel) for holds in getattr(test, "conditions", ()))
