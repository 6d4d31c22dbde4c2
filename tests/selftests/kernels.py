# SPDX-License-Identifier: GPL-2.0-only
"""Which tests can find something on each of the extra kernels."""

ON_ALL = ("counts.", "lanes.", "faults.", "intruders.", "safety.")

CHOICES = {
    "debug": ON_ALL + ("tracers.", "latency.", "debug."),
    "rt": ON_ALL + ("tracers.", "latency."),
    "arm64": ON_ALL + ("tracers.",),
}


def chosen_tests(kernel):
    """Words of their names. With none, every test runs."""
    return [word for kind, words in CHOICES.items() if kind in kernel
            for word in words]
