# SPDX-License-Identifier: GPL-2.0-only
"""Tests that traces from earlier versions (see tests/compat/record) work."""

import re

from guest import TOP
from jsonl import read_jsonl
from pftrace import assert_has_events, read_pftrace
from readers import assert_same_event, read_ctf, read_dat
from roundtrip import RINGTAP, assert_same_lines, info


def each_trace(t):
    """Yields each trace's path, and its saved `report -t -R` output."""
    archives = sorted(TOP.glob("tests/compat/*/traces.tar.xz"))
    assert archives
    for archive in archives:
        version = archive.parent.name
        t.sh(f"mkdir {version}; tar -C {version} -xf {archive}")
        texts = sorted((t / version).glob("*.txt"))
        assert {text.suffixes[0] for text in texts} >= {".ctf", ".dat"}
        for text in texts:
            name = f"{version}/{text.stem}"
            if name.endswith(".stream"):
                t.sh(f"{RINGTAP} convert - {name}.ctf <{name}")
                name += ".ctf"
            yield name, text.read_text().splitlines()


def raw_report(t, name):
    """Runs `report -t -R`. Leak checks are off, as libtraceevent leaks."""
    out = t.sh(f"ASAN_OPTIONS=detect_leaks=0 {RINGTAP} report -t -R {name}"
               ).out
    # Remove the address that newer libtraceevent prints after a function name.
    return re.sub(r"( \w+=[\w.]+) \(0x[\da-f]+\)", r"\1", out).splitlines()


def test_they_print_and_convert_as_they_did(t):
    for name, lines in each_trace(t):
        assert_same_lines(raw_report(t, name), lines)
        assert "nothing to repair" in t.sh(f"{RINGTAP} repair {name}").err
        t.sh(f"{RINGTAP} convert {name} out.dat")
        events = read_dat(t / "out.dat")
        assert len(events) == info(t, name)["events"] > 50
        assert_same_lines(raw_report(t, "out.dat"), lines)

        # babeltrace uses only the metadata, so it is an independent check of
        # the converted trace.
        for style in "--names lttng", "--names ftrace":
            t.sh(f"{RINGTAP} convert --ctf-version 1.8 {style} {name} out.ctf")
            assert_same_lines(raw_report(t, "out.ctf"), lines)
            shown = read_ctf(t / "out.ctf", "babeltrace")
            assert len(shown) == len(events)
            for ours, theirs in zip(*(sorted(trace, key=place)
                                      for trace in (shown, events))):
                ours.fields = {key: ours.fields[key] for key in theirs.fields}
                assert_same_event(ours, theirs)
            assert bool(shown[0].context) == ("context" in name)


def test_json_and_perfetto_keep_what_they_had(t):
    t.sh(f"""tar -xf {TOP}/tests/compat/v2/traces.tar.xz
             ringtap convert small.dat small.jsonl
             ringtap convert small.dat small.pftrace""")
    pairs = list(zip(read_jsonl(t / "small.jsonl.old"),
                     read_jsonl(t / "small.jsonl"), strict=True))
    assert len(pairs) > 50
    assert all(old.items() <= new.items() for old, new in pairs)

    old = read_pftrace(t / "small.pftrace.old")
    new = read_pftrace(t / "small.pftrace")
    assert_has_events(old, read_dat(t / "small.dat"))
    assert all(event in new.events for event in old.events)


def place(event):
    return event.time, event.cpu, event.name
