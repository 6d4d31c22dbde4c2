# SPDX-License-Identifier: GPL-2.0-only
"""Reads JSON lines, and compares them with what trace-cmd's library reads."""

import json

from readers import read_dat


def parse(text):
    return [json.loads(line) for line in text.split("\n")[:-1]]


def read_jsonl(path):
    """Fails unless the file is valid UTF-8."""
    return parse(path.read_bytes().decode())


def holds(raw, value):
    """Returns whether the field `raw` of a trace.dat has a JSON value."""
    if not isinstance(value, str):
        return raw.holds(value)
    # A byte that is not part of a printable character stands as Latin-1.
    wanted = (raw.data.rstrip(b"\0"), raw.data.split(b"\0")[0])
    return value.encode() in wanted or value.encode("latin-1") in wanted


def assert_same_as_dat(lines, path):
    theirs = read_dat(path)
    events = [line for line in lines if "event" in line]
    for ours, event in zip(events, theirs, strict=True):
        assert [ours[key] for key in (
            "time_ns", "cpu", "event", "tid", "flags", "preempt_count")] == [
                event.time, event.cpu, event.name, event.tid, event.flags,
                event.preempt_count], (ours, event)
        fields = {name: value for name, value in ours["fields"].items()
                  if not name.startswith("common_")}
        assert list(fields) == list(event.fields), (ours, event)
        for name, value in fields.items():
            assert holds(event.fields[name], value), (name, ours, event)
    assert sum(line.get("lost", 0) for line in lines) == theirs.lost.total()
