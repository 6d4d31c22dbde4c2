# SPDX-License-Identifier: GPL-2.0-only
"""Checks small and compressed trace.dat files against a real kallsyms."""

import re

from kernels import with_symbols
from readers import report
from recordings import RESET
from roundtrip import assert_same_lines, info


@with_symbols
def test_no_larger_than_from_trace_cmd(t):
    t.record("-e sched -o ours.dat true")
    t.sh("size=$(<$T/buffer_size_kb);"
         "trace-cmd record -e sched -o theirs.dat true;"
         f"echo ${{size%% *}} >$T/buffer_size_kb; {RESET}")
    assert any("sched_process_exec" in line for line in report(t / "ours.dat"))
    ours, theirs = ((t / name).stat().st_size
                    for name in ("ours.dat", "theirs.dat"))
    assert ours <= theirs, (ours, theirs)


@with_symbols
def test_a_small_file_prints_the_same(t):
    t.record("-e sched -e kmem -e timer -e rcu -T --all-symbols "
             "-o stacks.dat sleep 0.01")
    t.record("-p function -l '*sys_*' -l 'vfs_*' -o functions -F true")
    t.record("-p function_graph -g do_sys_openat2 -o graph -F true")
    for name, command in (("stacks.dat", "analyze offcpu --folded"),
                          ("functions", "report -F 'function: ip ~ \"vfs*\"'"),
                          ("graph", "analyze functions")):
        t.here(f"""
            ringtap convert --all-symbols {name} all.dat
            ringtap convert {name} small.dat
            ringtap convert --file-version 7 {name} seven.dat
            for file in all small seven; do
                cp $file.dat x.dat
                (ringtap report x.dat; ringtap {command} x.dat) >$file.txt
                cmp all.txt $file.txt
            done""")
        assert ((t / "small.dat").stat().st_size + 2**22
                < (t / "all.dat").stat().st_size)
        for prefix in (), t.in_root("sid"):
            full, small, seven = (
                report(t / file, "-O", "offset", "-O", "parent", prefix=prefix)
                for file in ("all.dat", "small.dat", "seven.dat"))
            assert re.search(r"\b(vfs_|do_sys_open)", "".join(full))
            assert_same_lines(small, full)
            assert_same_lines(seven, full)


@with_symbols
def test_a_variable_in_a_print_format_is_kept(t):
    t.record("-e mm_page_alloc -o out.dat load getppid 1")
    formats, symbols = (t.here(f"trace-cmd dump --{part} -i out.dat").out
                        for part in ("events", "kallsyms"))
    assert "vmemmap_base" in formats and " vmemmap_base\n" in symbols


def test_every_command_writes_version_7(t):
    t.sh("""
        ringtap record -e sched --compression zstd -o record.dat true
        ringtap start -e sched; trap 'ringtap reset' EXIT
        load getppid 3
        ringtap snapshot --compression zlib -o snapshot.dat
        load getppid 3
        ringtap extract --file-version 7 --compression none -o extract.dat""")
    for name, form in (("record", "7, zstd"), ("snapshot", "7, zlib"),
                       ("extract", "7")):
        found = info(t, f"{name}.dat")
        assert found["format"] == f"trace.dat version {form}"
        lines = report(t / f"{name}.dat", prefix=t.in_root("sid"))
        assert len(lines) == found["events"] > 0
