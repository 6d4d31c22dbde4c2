# SPDX-License-Identifier: GPL-2.0-only
"""Checks that sample traces from older kernels work in LTTng's viewers."""

import re

import compass
from readers import output_of, read_ctf, read_dat, report


def convert_sample(t, name, options=""):
    t.sh(f"xzcat {t.sample(name + '.dat.xz')} >in.dat; rm -rf out; "
         f"ringtap-sanitized convert {options} in.dat out")


def test_old_kernels_keep_trace_compass_rules(t):
    for name, options, preempted in (("lisa-arm32", "-e sched_switch", 1024),
                                     ("lisa-arm64", "-e sched_switch", 2048),
                                     ("trappy-arm64", "", 1024)):
        convert_sample(t, name, options)
        trace = compass.check(t / "out")[1]
        ours, theirs = (
            sorted(events.named("sched_switch"), key=lambda e: e.cpu)
            for events in (trace, read_dat(t / "in.dat")))
        assert len(ours) == len(theirs) > 700
        for event, raw in zip(ours, theirs):
            assert (event["prev_tid"], event["next_prio"] + 100) == (
                raw["prev_pid"], raw["next_prio"])
            assert compass.shown_state(event["prev_state"]) == {
                0: "waiting for a CPU", preempted: "waiting for a CPU",
                64: "dead"}.get(raw["prev_state"], "blocked"), raw

        dump = {task["tid"]: task["name"] for task in trace.state}
        assert sum(dump.get(e["next_tid"]) == e["next_comm"]
                   for e in ours) > 100
        assert "Per-TID Usage" in output_of(
            *t.in_root("analyses"), "lttng-cputop", t / "out")[0]


def test_messages_read_as_in_trace_cmd(t):
    for name in "trappy-arm32", "lisa-arm64":
        convert_sample(t, name, "--symbols")
        ours = [f"{e['ip_symbol']}: {e['text']}".rstrip()
                for e in read_ctf(t / "out").named("bprint")]
        theirs = re.findall(r"(?m) bprint: +(.*?) *$",
                            "\n".join(report(t / "in.dat")))
        assert len(ours) > 500 and ours == theirs

        t.sh("rm -f back.dat; ringtap convert out back.dat")
        assert report(t / "back.dat", "-t") == report(t / "in.dat", "-t")
