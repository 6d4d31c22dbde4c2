# SPDX-License-Identifier: GPL-2.0-only
"""Records with --ctf-version 2 and with --compression zstd."""

import re

from background import NUMBERED, jobs_of, numbers, on_cpu, recordings
from harness import parse_summary
from kernels import long_form
from readers import assert_same_in_both_versions, read, read_ctf
from roundtrip import info

ZSTD = "--compression zstd"


def unpacked(t, name):
    """Reads a compressed trace, or its chunks, with no help from ringtap."""
    t.here(f"find {name} -name '*.zst' | xargs zstd -dq --rm")
    return read_ctf(t / name, prefix=t.in_root("sid"))


def stream_bytes(path):
    return sum(file.stat().st_size for file in path.glob("**/*.zst"))


@long_form
def test_ctf_2_has_all_events_and_late_ones(t):
    summary = t.record("--ctf-version 2 -e all --context pid,comm -b 8M -o "
                       "/run/two bash -c 'insmod $MODULES/tests/ringtap_other"
                       ".ko; job numbered 3; rmmod ringtap_other'; "
                       "mv /run/two .")
    assert summary.direct + summary.ring > 1000
    t.here("ringtap convert --ctf-version 1.8 two one; "
           "ringtap convert --ctf-version 2 one again")
    assert_same_in_both_versions(t / "one", t / "again", t.in_root("sid"))
    ours, theirs = (read_ctf(t / name, prefix=t.in_root("sid"))
                    for name in ("two", "one"))
    assert sorted(map(repr, ours)) == sorted(map(repr, theirs))
    assert len(ours) == summary.events and len(ours.named("numbered")) == 9
    assert any(event.name.startswith("ringtap_other") for event in ours)


def test_compressed_outputs_have_every_event(t):
    done = t.sh(f"""
        start="ringtap start {ZSTD} {NUMBERED}"
        $start --name chunks -o /run/chunks --rotate-size 16K --ctf-version 2
        $start --name newest -o /run/newest -m 32K --lane ring
        $start --name dat -o /run/out.dat --compression none
        $start --name killed -o /run/killed --flush 50ms
        ringtap record {ZSTD} {NUMBERED} -o - {on_cpu(1, "job direct 6000")} |
            tee stream | ringtap convert - /run/piped
        ringtap status --json >status.json
        kill -9 $(ringtap status --name killed | sed -n 's/.*process //p')
        for name in chunks newest dat; do
            ringtap stop --name $name 2>$name.log
        done
        ringtap reset; mv /run/{{chunks,newest,out.dat,killed,piped}} .""")
    everything = jobs_of(6000)
    assert parse_summary(done).events == 18000
    assert (t / "stream").stat().st_size < 16 * 18000
    assert numbers(read(t / "piped")) == everything
    assert numbers(read(t / "out.dat")) == everything

    status = recordings(t, "status.json")["killed"]
    assert 18000 < status["bytes"] < stream_bytes(t / "killed")
    t.here("ringtap repair killed")
    assert numbers(unpacked(t, "killed")) == everything

    *full, _ = sorted((t / "chunks").iterdir())
    assert full and all(stream_bytes(chunk) >= 16 * 1024 for chunk in full)
    log = (t / "chunks.log").read_text()
    assert f" {stream_bytes(t / 'chunks') / 1024:.1f} KiB in" in log
    assert "open it with: ringtap report" in log
    assert numbers(unpacked(t, "chunks")) == everything

    # The closing packet comes on top of the limit.
    assert 16 * 1024 <= stream_bytes(t / "newest") <= 32 * 1024 + 128
    kept = unpacked(t, "newest")
    assert len(kept) == t.summary("newest.log").events
    assert all(found == list(range(found[0], 6000))
               for found in numbers(kept).values())


def test_snapshots_take_the_options_of_start_or_their_own(t):
    done = t.sh(f"""
        mkdir /run/here; cd /run/here
        ringtap start {NUMBERED} {ZSTD} --ctf-version 2 \\
            --snapshot-on sys_enter_getppid --snapshot-after 0
        job direct 50; load getppid 1
        wait_for test -e snapshots/default-spike-000001
        mv snapshots/default-spike-000001 spike
        ringtap snapshot -o same --compression any
        ringtap snapshot -o - >stream
        ringtap snapshot -o out.dat
        ringtap snapshot -o plain --compression none --ctf-version 1.8
        {t.released()} snapshot -o old-command
        ringtap extract -o half --ctf-version 1.8

        ringtap start {NUMBERED} --packetize-metadata; job direct 50
        ringtap extract -o no-packets --ctf-version 2

        {t.released()} start {NUMBERED}; job direct 50
        ringtap extract -o never {ZSTD} || echo refused
        ringtap extract -o old-daemon
        cp -r . {t.folder}; rm -r /run/here""")
    assert "refused" in done.out and not (t / "never").exists()
    assert re.search("older ringtap.*--compression zstd", done.err)
    assert done.err.count("to compress a trace.dat, give it here") == 1
    assert info(t, "no-packets")["format"] == "CTF 2"
    t.here(f"ringtap convert {ZSTD} - piped <stream")
    for name, format in (
            ("spike", "CTF 2, zstd"), ("same", "CTF 2, zstd"),
            ("piped", "CTF 2, zstd"), ("half", "CTF 1.8, zstd"),
            ("plain", "CTF 1.8"), ("old-command", "CTF 1.8"),
            ("old-daemon", "CTF 1.8")):
        assert info(t, name)["format"] == format, name
        trace = unpacked(t, name) if "zstd" in format else read(t / name)
        assert numbers(trace) == jobs_of(50), name
    assert numbers(read(t / "out.dat")) == jobs_of(50)
