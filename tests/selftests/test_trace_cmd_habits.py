# SPDX-License-Identifier: GPL-2.0-only
"""Tests of show, snapshot and reset, as trace-cmd's users type them.

The first four tests cover what trace-cmd's own unit tests check.
"""

import re
from collections import defaultdict

from background import jobs_of, numbers
from guest import TOP
from kernels import only_with, with_symbols
from readers import output_of, read

KTHREAD = "sched_kthread_stop_ret"
PROBES = {
    "kprobe": "p:mine/entry vfs_read",
    "kretprobe": "r16:mine/exit vfs_read",
    "uprobe": "p:mine/call /usr/bin/bash:0x0000000000031000",
    "uretprobe": "r:mine/back /usr/bin/bash:0x0000000000031000",
    "eprobe": "e:mine/opened syscalls.sys_enter_openat",
    "synth": "s:synthetic/waited\tu64 ns",
}


def events_in(text):
    return [line for line in text.splitlines() if not line.startswith("#")]


def test_library_walks_a_file_in_every_way(t):
    count = t.record("-e sched -o 6.dat load pingpong 2000").events
    t.here("ringtap convert --file-version 7 6.dat 7.dat\n"
           "ringtap convert --compression zstd 6.dat packed.dat\n"
           "ringtap convert --file-version 6 packed.dat back.dat")
    for name, version in ("6", 6), ("7", 7), ("packed", 7), ("back", 6):
        path = t / f"{name}.dat"
        assert path.read_bytes()[3:12] == b"tracing%d\0" % version
        walks = defaultdict(list)
        for line in output_of(*t.in_root("sid"), TOP / "build/tools/dat-walk",
                              path)[0].splitlines():
            walk, *event = line.split()
            walks[walk].append(tuple(map(int, event)))
        assert len(walks["forward"]) == count > 4000
        assert walks["steps"] == walks["forward"]
        for walk in "backward", "return":
            assert sorted(walks[walk]) == sorted(walks["forward"]), walk
            times = [event[0] for event in walks[walk]]
            assert times == sorted(times, reverse=True), walk


def test_size_limit_shows_in_the_statistics(t):
    summary = t.record("-p function -l '*getppid' -m 200 -o out.dat "
                       "load getppid 100000")
    assert "dropped for -m" in summary.result.err
    sizes = [int(size) for size in re.findall(
        r"(\d+) bytes in size", t.here("ringtap report --stat out.dat").out)]
    assert len(sizes) == 2 and 100_000 < max(sizes) < 2 * 200 * 1024, sizes


@only_with("HIST_TRIGGERS")
def test_histogram_and_synthetic_event(t):
    t.sh(f"""
        event=$T/events/sched/{KTHREAD}
        echo 'returned int value' >>$T/synthetic_events
        echo 'hist:keys=common_pid:v=ret:onmatch(sched.{KTHREAD}).returned($v)
            if ret < 7' | tr -d '\\n' >>$event/trigger
        ringtap start -e returned; job direct 20
        ringtap show >shown
        ringtap reset --name default; ringtap show --hist {KTHREAD} >hist
        ringtap reset -k synth; ringtap stat >stat; cat $event/trigger >left
        ringtap reset -t""")
    assert [line.split(": ", 1)[1].split() for line in
            events_in((t / "shown").read_text())] == [
        ["returned:", f"value={n}"] for n in range(7)]
    assert re.search(r"Hits: 7\n", (t / "hist").read_text())
    assert "returned\tint value" in (t / "stat").read_text()
    assert not events_in((t / "left").read_text())


@with_symbols
def test_reset_keeps_the_dynamic_events_of_k(t):
    define = "".join(f"echo '{line}' >>$T/dynamic_events\n"
                     for line in PROBES.values())
    everything = set(PROBES.values())
    t.sh(define + "ringtap reset; ringtap reset -k ALL; ringtap stat >stat")
    assert all(line.removeprefix("s:synthetic/") in (t / "stat").read_text()
               for line in everything)
    for kind in list(PROBES):
        kept = [f"-k {other}" for other in PROBES
                if other != kind and PROBES[other] in everything]
        everything.remove(PROBES[kind])
        assert set(t.sh(f"ringtap reset {' '.join(kept) or '-t'}; "
                        "cat $T/dynamic_events").out.splitlines()
                   ) == everything, kind


def test_reset_of_instances_leaves_what_trace_cmd_leaves(t):
    script = """
        mkdir $T/instances/{a,b,c}
        for i in a b c; do (cd $T/instances/$i
            echo sched_switch >set_event; echo mono >trace_clock
            echo 'prev_pid > 1' >events/sched/sched_switch/filter
            echo 'traceoff:3 if ret == -9' >events/sched/%s/trigger
            echo hello >trace_marker; echo 0 >tracing_on
            echo 1 >tracing_cpumask; echo 1 >set_event_pid)
        done
        $tool reset -B a -b 64 -B b -d
        cd $T/instances; echo *
        grep -v '^#' */{set_event,set_event_pid,trace_clock,buffer_size_kb} \\
            */{tracing_on,tracing_cpumask,events/sched/*switch/filter} \\
            */events/sched/*ret/trigger; grep -c hello */trace
        $tool reset -a -d; ls
        """ % KTHREAD
    ours = t.sh("tool=ringtap" + script).out
    assert ours == t.sh("tool=trace-cmd" + script).out
    assert ours.startswith("a c\n") and "c/set_event:" in ours
    assert "a/set_event:" not in ours


def test_reset_spares_other_recordings(t):
    assert t.sh(f"""
        ringtap start -e {KTHREAD}; ringtap start -B mine -e {KTHREAD}
        ringtap record -B busy -e {KTHREAD} -o busy.dat 2>err &
        wait_for grep -q Ctrl-C err
        ringtap reset -B mine -d -B gone -d; job direct 3
        ringtap reset -B busy 2>&1 || :
        kill $!; wait; ringtap extract -o default.dat; ls $T/instances
        """).out.startswith("ringtap: another ringtap is recording in")
    for name in "busy.dat", "default.dat":
        assert numbers(read(t / name)) == jobs_of(3)


def test_show_prints_a_recording_as_the_kernel_would(t):
    events = f"-e {KTHREAD} -e sched_process_exit -e ringtap_test:numbered"
    t.sh(f"""
        ringtap start {events}; ringtap start --name disk -o out {events}
        trace-cmd start -B own {events}
        bash -c 'job direct 3 0; job numbered 3 1; echo $$ >pid'
        ringtap stop -t -B own
        ringtap show >ours; ringtap show -c 1 >one; ringtap show >again
        ringtap show --name disk >disk; ringtap show -B own -f >own
        cat $T/instances/own/trace >kernel
        ringtap show --tracing_on --current_tracer >settings
        ringtap reset -t -a -d""")

    def shown(name):
        # Each probe reads the clock and the flags by itself, and an interrupt
        # can come between two probes.
        return sorted(re.sub(r"\] \S{4,5} +\d+\.\d{6}: ", "] ", line)
                      for line in events_in((t / name).read_text())
                      if re.search(r"stop_ret|numbered| comm=bash", line))

    assert len(shown("kernel")) == 19
    assert shown("ours") == shown("kernel")
    assert [line[16:] for line in shown("disk")] == [
        line[16:] for line in shown("kernel")]
    assert shown("one") == [line for line in shown("ours") if "[001]" in line]
    assert (t / "ours").read_text() == (t / "again").read_text()
    assert (t / "ours").read_text().startswith("# tracer: nop\n")
    assert (t / "own").read_text() == (
        "/sys/kernel/tracing/instances/own/trace\n"
        + (t / "kernel").read_text())
    assert (t / "settings").read_text() == "0\nnop\n"
    t.refuses("ringtap show -B gone", 1, "'gone'")
    t.refuses("ringtap show -c 99", 1, "no CPU 99")
    t.refuses("ringtap show --trigger nope", 1, "'nope'")


@with_symbols
def test_show_prints_functions_and_markers(t):
    t.sh("""
        ringtap start -p function -l '*sys_getppid'; load getppid 1
        echo hello >$T/trace_marker; ringtap show >shown
        ringtap show --current_tracer --ftrace_filter >set; ringtap reset -q
        trace-cmd start -p function -l '*sys_getppid'; load getppid 1
        echo hello >$T/trace_marker; ringtap show >kernel; ringtap reset -t
        ringtap start -p function_graph -l '*sys_getppid'; load getppid 1
        ringtap show >graph; ringtap reset -q""")
    ours, theirs = (
        [line.split(": ", 1)[1] for line in events_in((t / name).read_text())
         if re.search(r"load-|hello", line)] for name in ("shown", "kernel"))
    assert ours == theirs and "getppid <-" in ours[0], (ours, theirs)
    assert re.match(r"function\n.*sys_getppid\n", (t / "set").read_text())
    assert ours[-1] == "tracing_mark_write: hello"
    assert re.search(r"(?m)^ \d\) .* us +\|  \w*sys_getppid\(\);$",
                     (t / "graph").read_text())


def test_show_p_consumes_each_event_once(t):
    t.sh(f"""
        export TMPDIR=$PWD/tmp; mkdir tmp
        has() {{ [ $(wc -l <pipe) = $1 ]; }}
        ringtap start -e {KTHREAD}; job direct 4
        ringtap show -p >pipe & wait_for has 12
        job direct 5; wait_for has 27; kill $!; wait $! || :
        job direct 1; ringtap extract -o rest.dat; rmdir tmp""")
    assert [int(n) for n in re.findall(
        r"ret=(\d)$", (t / "pipe").read_text(), re.M)] == [
        *range(4), *range(5)]
    assert numbers(read(t / "rest.dat")) == jobs_of(1)


@only_with("TRACER_SNAPSHOT")
def test_saved_snapshots(t):
    t.sh(f"""
        trace-cmd start -B own -e {KTHREAD}; ringtap start -B rec -e {KTHREAD}
        ringtap extract -B own -s -o none.dat 2>none || :
        job direct 2; ringtap snapshot -s -B own; ringtap snapshot -s -B rec
        job direct 3
        for i in own rec; do
            ringtap snapshot -B $i >$i; ringtap show -s -B $i | cmp - $i
        done
        ringtap extract -s -a -o saved.ctf; ringtap extract -B own -o live.dat
        ringtap snapshot -B own -f; ringtap snapshot -B own >freed
        ringtap reset -a -d""")
    assert "no saved snapshot" in (t / "none").read_text()
    for name in "own", "rec":
        assert len(events_in((t / name).read_text())) == 6
        assert numbers(read(t / "saved.ctf/instances" / name)) == jobs_of(2)
    assert numbers(read(t / "live.dat")) == jobs_of(3)
    assert "Snapshot is freed" in (t / "freed").read_text()


def test_commands_take_the_top_instance_only_after_set(t):
    t.sh(f"echo {KTHREAD} >$T/set_event")
    t.refuses("ringtap stop", 1, "no recording named 'default'")
    assert t.sh(f"""
        : >$T/set_event; ringtap set -e {KTHREAD}; job direct 1; ringtap clear
        job direct 2; ringtap stop; job direct 3; ringtap restart
        job direct 4; ringtap stop; ringtap extract -o out.dat
        ringtap reset; cat $T/tracing_on""").out == "1\n"
    assert numbers(read(t / "out.dat")) == jobs_of(2, 4)


def test_proc_map_names_the_frames_of_ftraces_user_stacks(t):
    t.record("--proc-map -O userstacktrace -e sys_enter_getppid -F "
             "-o out.dat load getppid 1")
    assert "=> syscall (" in t.here("ringtap report out.dat").out
