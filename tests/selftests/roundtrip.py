# SPDX-License-Identifier: GPL-2.0-only
"""Converts a trace.dat to CTF and back, and compares using trace-cmd."""

import json
import re

from readers import assert_same_event, output_of, read_dat, report

RINGTAP = "ringtap-sanitized"


def info(t, name, options=""):
    return json.loads(t.here(f"{RINGTAP} info --json {options} {name}").out)


def count_in_ctf(path, reader="babeltrace2"):
    """Counts the events in a CTF trace, except those of the state dump."""
    out = output_of(reader, path)[0]
    return (len(re.findall(r"(?m)^\[[\d:.]+\] \(\+", out))
            - len(re.findall(r"(?m)^\[[^{\n]*lttng_statedump", out)))


def raw_report(path):
    """Returns `trace-cmd report -R`, with each stack cut to its real size.

    -R always prints eight addresses, even if it must read past the record.
    """
    def cut_stack(found):
        return found[1] + " ".join(found[3].split()[:8 * int(found[2])])

    return [re.sub(r"(size=(\d+) caller=)ARRAY\[(.*)\]",
                   lambda found: cut_stack(found).rstrip(","), line)
            for line in report(path, "-t", "-R")]


def assert_same_lines(ours, theirs):
    for our_line, their_line in zip(ours, theirs):
        assert our_line == their_line, (our_line, their_line)
    assert len(ours) == len(theirs)


def round_trip(t, name, least=1, options="", program=RINGTAP):
    """Converts NAME.dat to NAME.ctf, and then back to NAME.back.dat.

    Checks that trace-cmd prints the same lines for both, and returns the
    lines.
    """
    first, back = t / f"{name}.dat", t / f"{name}.back.dat"
    before = first.read_bytes()
    messages = t.here(f"{program} convert -q {options} {name}.dat {name}.ctf;"
                      f"{program} convert -q {name}.ctf {name}.back.dat").err
    assert not messages, messages
    assert first.read_bytes() == before

    lines = report(first, "-t")
    assert len(lines) >= least, lines
    assert_same_lines(report(back, "-t"), lines)
    assert_same_lines(raw_report(back), raw_report(first))
    return lines


def assert_same_values(ours, theirs):
    """Checks that the top instances of two trace.dat files have equal events.

    The fields are compared byte for byte, as libtracecmd reads them.
    """
    ours, theirs = read_dat(ours), read_dat(theirs)
    for our_event, their_event in zip(ours, theirs):
        assert our_event.time == their_event.time
        # Older kernels declare a marker's text with no brackets.
        if their_event.name == "ftrace:print":
            their_event.fields["buf"].type = "char[]"
        assert_same_event(our_event, their_event)
    assert ((len(ours), ours.lost, ours.gaps)
            == (len(theirs), theirs.lost, theirs.gaps))
