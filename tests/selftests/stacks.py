# SPDX-License-Identifier: GPL-2.0-only
"""Helpers for the tests of user stacks; see tests/tools/stacks.c."""

import re
import subprocess

from guest import TOP

PROGRAM = TOP / "build/tools/stacks"
FIXED = TOP / "build/tools/stacks-fixed"
LIBRARY = TOP / "build/tools/stacks.so"


def user_stacks(report):
    """Returns the names in each user stack of a report; None for no name."""
    return [[name or None for name in
             re.findall(r"(?m)^=> (?:(.*) \(\w+\)|\w+)$", frames)]
            for frames in re.findall(r"<user stack trace>\n((?:=> .*\n)*)",
                                     report)]


def callers(report):
    """Returns the caller of outer() in each stack that has the known chain."""
    return re.findall(r" inner middle outer (\S+)", "\n".join(
        " ".join(map(str, stack)) for stack in user_stacks(report)))


def build_id(path):
    notes = subprocess.check_output(["readelf", "-n", path], text=True)
    return re.search(r"Build ID: (\w+)", notes)[1]
