# SPDX-License-Identifier: GPL-2.0-only
"""Which tests can find something on each of the extra kernels."""

from pathlib import Path

from guest import KERNELS, TOP

# The probes depend on the architecture and on the kind of preemption.
PROBES = ("counts.tiny_direct", "lanes.every_direct", "lanes.function_tracer")

# By the end of a kernel's name; the first that matches.
CHOICES = {
    # Whatever allocates, frees or locks in the module. It is very slow.
    "debug": ("counts.tiny_direct", "events.module_comes",
              "flight.survives", "intruders.changing_the_page",
              "intruders.snapshots", "latency.", "manners.module_checks",
              "safety.cpu_goes", "safety.jumbled", "safety.module_stays",
              "watchdogs."),
    # It has the long forms too.
    "6.12-rt": PROBES + ("counts.direct_probes", "faults.killed",
                         "flight.cyclictest", "safety.cpu_goes",
                         "safety.jumbled", "safety.load_record"),
    "rt": PROBES + ("counts.direct_probes", "latency.wakeup",
                    "latency.timerlat"),
    # Whatever depends on the size of a page.
    "16k": ("counts.tiny_", "formats.event_as_large", "intruders.resizing",
            "safety.module_stays"),
    "arm64": PROBES + ("counts.every_field", "flight.snapshots_leave",
                       "manners.module_checks", "safety.cpu_goes"),
}


def chosen_tests(kernel, is_whole):
    """Words of their names. With none, every test runs."""
    return next((words for end, words in CHOICES.items()
                 if kernel.endswith(end)), ())


def only_with(option):
    """Makes a test one of only those kernels that have CONFIG_option."""
    def mark(test):
        test.kernel_option = option
        return test
    return mark


def suits(kernel, test):
    if not hasattr(test, "kernel_option"):
        return True
    headers = (Path((TOP / "build/host/kmod/.kdir").read_text().strip())
               if kernel == "host" else KERNELS / kernel / "headers")
    return f"CONFIG_{test.kernel_option}=y" in (
        headers / ".config").read_text().splitlines()
