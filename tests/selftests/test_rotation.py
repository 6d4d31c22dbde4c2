# SPDX-License-Identifier: GPL-2.0-only
"""Checks that each chunk is a complete trace, and that no event is missing."""

from collections import Counter

from background import (LANES, NUMBERED, assert_lane, jobs_of, numbers, on_cpu,
                        recordings)
from harness import parse_summary
from readers import read, read_ctf, report


def chunks_of(t, name):
    return sorted((t / name).glob("chunk-*"))


def read_all(t, name):
    """Reads each chunk alone, in both formats. Returns events and losses."""
    events, lost = [], Counter()
    for chunk in chunks_of(t, name):
        t.here(f"ringtap convert {chunk} chunk.dat")
        trace, as_dat = read(chunk), read(t / "chunk.dat")
        assert [(e.time, e.name) for e in trace] == [
            (e.time, e.name) for e in as_dat]
        assert not trace.gaps
        events += trace
        lost += trace.lost
    return events, lost


def assert_merges_to(t, name, events, lost):
    t.here(f"ringtap convert {name} merged.dat")
    merged = read(t / "merged.dat")
    assert sorted((e.time, e.cpu, e.name) for e in merged) == sorted(
        (e.time, e.cpu, e.name) for e in events)
    assert (merged.lost, merged.gaps) == (lost, 0)


def test_by_size_time_and_demand(t):
    for lane in LANES:
        start = f"ringtap start --lane {lane} {NUMBERED} -b 1M"
        t.sh(f"""
            {start} --name size -o /run/size --rotate-size 40K --live=200ms
            {start} --name time -o /run/time --rotate-time 1s
            {start} --name demand -o /run/demand
            {on_cpu(0, "job direct 20")}; ringtap rotate --name demand
            {on_cpu(1, "job direct 2500")} &
            ringtap rotate --name demand; wait
            wait_for test -e /run/time/chunk-000003
            wait_for test -e /run/size/chunk-000002
            for name in size time demand; do
                ringtap stop --name $name 2>$name.log
                rm -rf $name; mv /run/$name .
            done""")
        for name in "size", "time", "demand":
            assert_lane((t / f"{name}.log").read_text(), lane)
            events, lost = read_all(t, name)
            assert numbers(events, 0) == jobs_of(20), name
            assert numbers(events, 1) == jobs_of(2500) and not lost, name
            assert t.summary(f"{name}.log").events == len(events)
            assert_merges_to(t, name, events, lost)
        assert len(read_ctf(t / "time")) == len(events)
        first, *others = chunks_of(t, "demand")
        assert numbers(read(first)) == jobs_of(20) and len(others) == 2
        for chunk in chunks_of(t, "size")[:-1]:
            assert 16 * len(read(chunk)) >= 40 * 1024


def test_losses_add_up_and_tasks_keep_names(t):
    for lane in LANES:
        done = t.sh(f"""
            ringtap start --lane {lane} {NUMBERED} -b 4 -o {lane}
            pid=$(ringtap status | sed -n 's/.*process //p')
            for name in one two three; do
                kill -STOP $pid
                {on_cpu(1, "echo -n $0 >/proc/$$/comm; job direct 1500")} $name
                kill -CONT $pid
                [ $name = three ] || ringtap rotate
            done
            ringtap status --json >status.json; ringtap stop""")
        summary = parse_summary(done)
        events, lost = read_all(t, lane)
        assert (len(events), lost) == (summary.events, summary.lost_by_cpu)
        assert_merges_to(t, lane, events, lost)
        status = recordings(t, "status.json")["default"]
        assert (status["events"], status["lost"], status["chunks"]) == (
            summary.events, summary.lost, 3)
        for chunk, name in zip(chunks_of(t, lane), ("one", "two", "three"),
                               strict=True):
            trace = read(chunk)
            assert trace.lost[1] and len(trace) + trace.lost[1] == 4500
            t.here(f"ringtap convert {chunk} chunk.dat")
            assert any(f" {name}-" in line for line in report(t / "chunk.dat"))


def test_limits_remove_only_own_chunks(t):
    for lane in LANES:
        done = t.sh(f"""
            start="ringtap start --lane {lane} {NUMBERED}"
            $start --name count -o count --keep 2
            $start --name size -o size -m 100K
            taskset -pc 1 $$
            for i in 1 2 3 4 5 6; do
                job direct 50$i
                [ $i = 6 ] && break
                ringtap rotate --name count; ringtap rotate --name size
                [ $i = 1 ] || continue
                echo mine >count/chunk-000001/notes
                mkdir count/chunk-000000; echo mine >size/notes
            done
            ringtap stop --name count; ringtap stop --name size""")
        assert "chunk-000001 holds more than a trace" in done.err
        assert [int(chunk.name[6:]) for chunk in chunks_of(t, "count")] == [
            0, 1, 5, 6]
        assert numbers(read(t / "count/chunk-000006")) == jobs_of(506)
        sizes = [sum(file.stat().st_size for file in chunk.rglob("*")
                     if file.is_file()) for chunk in chunks_of(t, "size")]
        cpus = int(t.sh("nproc --all").out)
        assert sum(sizes) <= cpus * 100 * 1024
        assert len(sizes) < 6 or cpus > 2
        assert chunks_of(t, "size")[-1].name == "chunk-000006"
        assert (t / "size/notes").exists()
        t.here("rm -r count size")


def test_record_rotates_too(t):
    for earlier in "", "test -e out.old &&":
        summary = t.record(f"{NUMBERED} -o out --rotate-time 200ms --keep 2 "
                           f"bash -c 'until {earlier} ls -d out/*[3-9]; "
                           "do sleep .1; done; job direct 5'")
    assert summary.events == 15 and "the newest 2 stay" in summary.result.err
    assert len(chunks_of(t, "out")) == len(chunks_of(t, "out.old")) == 2
