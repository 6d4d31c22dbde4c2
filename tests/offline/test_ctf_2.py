# SPDX-License-Identifier: GPL-2.0-only
"""Checks that babeltrace 2.1 finds the same trace in CTF 2 as in CTF 1.8."""

import json
import re

from datfile import TICK, Machine
from guest import TOP
from readers import assert_same_in_both_versions
from roundtrip import RINGTAP, assert_same_values, info
from test_damage import S, packet_offsets, record

ODD = 200


class OddMachine(Machine):
    """Adds an event whose names and labels need care."""

    def formats(self):
        formats = super().formats()
        formats['o"d\\d'] = [self.format("odd", ODD, [
            ("int struct", 4), ("int _struct", 4), ("int Bool", 4),
            ("u8 mode", 1), ("char letters[3]", 3), ("long level", self.long),
            ("u32 _list_length", 4), ("__data_loc u32[] list", 4)],
            '"%s %s", __print_symbolic(REC->mode, {1, "o\\"n"}, {2, "NAME"}, '
            '{9, "NAME"}), __print_symbolic(REC->level, {-3, "_low"})')]
        return formats

    def odd(self, mode, level):
        start = self.head + 24 + self.long
        return self.record(ODD, self.pack(
            "iiiB3sLIII", 1, 2, 3, mode, b"a\0b", level % 256**self.long, 5,
            4 << 16 | start, 6))


def both_versions(t, source, options=""):
    t.sh(f"""
        rm -rf one two
        {RINGTAP} convert {options} --ctf-version 1.8 {source} one
        {RINGTAP} convert {options} --ctf-version 2 {source} two""")
    return assert_same_in_both_versions(t / "one", t / "two", t.in_root("sid"))


def test_every_type_name_and_loss(t):
    for machine, clock in ((OddMachine(), "local"),
                           (OddMachine(">", 4), "counter")):
        odd = [(S + 50 + n, machine.odd(mode, level)) for n, (mode, level) in
               enumerate([(1, -3), (2, -4), (9, 7), (3, 2**30), (200, 0)])]
        cpus = [machine.make_page(machine.one_of_each(S) + odd)
                + machine.ticks([2 * S, 2 * S + 2**33], lost=3),
                machine.ticks([S]) + machine.ticks([3 * S], lost=-1)]
        (t / "in.dat").write_bytes(machine.version_6(
            cpus, [(5, "Linux HOST 6.1 x86")], clock, {"other": cpus})
            .replace(b"NAME", b"\x1e\xff\xc3\xa4")
            .replace(b"HOST", b"\x1b\xfe\\\""))
        for options in "--names ftrace", "--names lttng --symbols --index":
            text = both_versions(t, "in.dat", options)
            for words in ("Discarded events (3 events)", "Discarded packets",
                          "\\x1e\\xffä: [2] [9]", "port: 443", "(other) 3",
                          "hostname: \\x1b\\xfe\\\"", "struct_2: 2"):
                assert words in text, words
        metadata = (t / "two/kernel/metadata").read_text()
        for fragment in metadata.split("\x1e")[1:]:
            assert json.loads(fragment)["type"]


def test_recorded_traces(t):
    t.sh(f"tar -xf {TOP}/tests/compat/v1/traces.tar.xz")
    for name, words in (("lttng.ctf", "lttng_statedump_process_state"),
                        ("ftrace.ctf", "sched:sched_switch"),
                        ("context.ctf", "procname: load"),
                        ("options.ctf", "ip_symbol: ")):
        assert words in both_versions(t, name)


def test_conversions_keep_or_change_the_version(t):
    record(t, "--ctf-version 2")
    t.sh(f"""
        {RINGTAP} convert in.ctf same.ctf; {RINGTAP} convert in.ctf out.dat
        {RINGTAP} convert --ctf-version 1.8 in.ctf old.ctf""")
    assert [info(t, name)["format"] for name in ("same.ctf", "old.ctf")] == [
        "CTF 2", "CTF 1.8"]
    assert_same_in_both_versions(t / "old.ctf", t / "same.ctf",
                                 t.in_root("sid"))
    assert_same_values(t / "out.dat", t / "whole.dat")
    for options, status in ("--ctf-version 2 whole.dat", 2), ("in.ctf", 1):
        t.refuses(f"{RINGTAP} convert --packetize-metadata {options} x",
                  status, "--packetize-metadata", "CTF 2")
    t.refuses(f"{t.released()} repair in.ctf", 1, "newer ringtap")


def test_repair_writes_the_metadata_anew(t):
    folder = record(t, "--ctf-version 2")
    whole = (folder / "metadata").read_bytes()
    assert "nothing to repair" in t.sh(f"{RINGTAP} repair in.ctf").err
    for damaged in (b"", whole[:-1], whole[:-9], whole[:whole.rindex(b"\x1e")],
                    whole[:3000].ljust(len(whole), b"\0")):
        (folder / "metadata").write_bytes(damaged)
        assert "written anew" in t.sh(f"{RINGTAP} repair in.ctf").err
        assert (folder / "metadata").read_bytes() == whole

    # Without the class of its events, a whole stream would look damaged.
    data = (folder / "ring_0").read_bytes()
    (folder / "ring_0").write_bytes(data[:list(packet_offsets(data))[-1]])
    events = (folder / ".ringtap/events").read_text()
    start = re.search(rf"demo\n.*\nname: tick\nID: {TICK}", events).start()
    (folder / ".ringtap/events").write_text(events[:start])
    t.refuses(f"{RINGTAP} repair in.ctf", 1, "events is incomplete")
