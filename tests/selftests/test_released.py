# SPDX-License-Identifier: GPL-2.0-only
"""Tests the last released program with this module, and reads its traces."""

from background import NUMBERED, jobs_of, numbers
from readers import read


def test_program_records_and_its_traces_open(t):
    released = t.released()
    (t / "work.sh").write_text("job direct 40; job numbered 7; load getppid 9")
    options = (f"{NUMBERED} -e numbered -e 'sys_*_getppid' -e sys_enter_openat"
               " -b 1M")
    t.sh(f"""
        mkdir /run/old; cd /run/old; cp {t / "work.sh"} {released} .
        ./ringtap start {options}
        ./ringtap record {options} -o out.dat ./ringtap record {options} \\
            -o out.ctf bash work.sh 2>log
        ./ringtap extract -o - >stream
        cp -r log out.* stream {t.folder}; rm -r /run/old""")
    summary = t.summary("log")
    assert summary.direct >= 3 and summary.ring and not summary.lost

    t.here("ringtap-sanitized convert - piped.ctf <stream")
    for name in "out.ctf", "out.dat", "piped.ctf":
        assert t.here(f"ringtap report -t {name}").out == t.here(
            f"{released} report -t {name}").out
        t.here(f"ringtap-sanitized convert {name} new.ctf")
        for trace in read(t / name), read(t / "new.ctf"):
            assert numbers(trace) == jobs_of(40)
            assert len(trace.named("numbered")) == 21
            assert len(trace.named("sys_exit_getppid")) >= 9
        assert len(read(t / name)) == len(trace)
