# SPDX-License-Identifier: GPL-2.0-only
"""Reads the text of a profile, as ringtap and trace-cmd print it."""

import re

from readers import output_of

# trace-cmd has the names from before Linux 4.14.
RENAMED = {"sched_switch:W": "sched_switch:R+",
           "sched_switch:K": "sched_switch:I",
           "sched_switch:x": "sched_switch:P"}


def parse_profile(text):
    """Returns the text of each row, by its heading and then by its label.

    The result compares equal whatever the order of the rows, which in
    trace-cmd depends on addresses.
    """
    profile = {}
    for part in re.split(r"(?m)^(?=task: |group: |Global )", text)[1:]:
        heading, *rows = re.split(r"(?m)^  Event: ", part.rstrip("\n") + "\n")
        found = [re.fullmatch(r"(?s)(.*?) (\(\d+\).*)", row).groups()
                 for row in rows]
        profile[heading.strip()] = dict(found)
        assert len(dict(found)) == len(found), part
    return profile


def peer_profile(t, name, *options):
    """Returns the parsed profile of trace-cmd 3.4, with today's states."""
    text = output_of(*t.in_root("sid"), "trace-cmd", "report", "--profile",
                     *options, "-i", t / name)[0]
    return {heading: {re.sub("BLOCK_IOPOLL", "IRQ_POLL",
                             RENAMED.get(label, label)): row
                      for label, row in rows.items()}
            for heading, rows in parse_profile(text).items()}


def sums(profile):
    """Returns the count and the total of each row, by heading and label."""
    return {heading: {label: tuple(int(number or 0) for number in re.match(
                r"\((\d+)\)(?: Total: (\d+))?", row).groups())
                      for label, row in rows.items()}
            for heading, rows in profile.items() if rows}


def assert_same_profile(ours, theirs):
    assert ours.keys() == theirs.keys(), ours.keys() ^ theirs.keys()
    for heading, rows in ours.items():
        for label in rows.keys() | theirs[heading].keys():
            a, b = rows.get(label), theirs[heading].get(label)
            assert a == b, f"{heading} {label}:\n{a}\ntrace-cmd:\n{b}"
    assert any(ours.values())
