# SPDX-License-Identifier: GPL-2.0-only
"""Which tests can find something on each of the extra kernels."""

from pathlib import Path

from guest import KERNELS, TOP

ON_ALL = ("counts.", "lanes.", "faults.", "intruders.", "safety.")

CHOICES = {
    "debug": ON_ALL + ("tracers.", "latency.", "watchdogs."),
    "rt": ON_ALL + ("tracers.", "latency."),
    "arm64": ON_ALL + ("tracers.",),
}


def chosen_tests(kernel):
    """Words of their names. With none, every test runs."""
    return [word for kind, words in CHOICES.items() if kind in kernel
            for word in words]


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
