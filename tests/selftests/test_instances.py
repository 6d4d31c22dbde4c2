# SPDX-License-Identifier: GPL-2.0-only
"""Tests of clocks, instances, and sharing ftrace with other users."""

import re
import time

from readers import output_of, read, read_ctf, report
from recordings import FORMATS, in_both_formats


def seconds_in(path):
    """Returns the event times in seconds, from babeltrace2 or trace-cmd."""
    if path.is_dir():
        out = output_of("babeltrace2", "--clock-seconds", path)[0]
        return list(map(float, re.findall(
            r"^\[([\d.]+)\](?!.* lttng_statedump_)", out, re.M)))
    stamps = re.findall(r"\] *([\d.]+): ", "\n".join(report(path, "-t")))
    # trace-cmd 3.1.6 prints the nanoseconds of some clocks as a bare integer.
    return [float(s) if "." in s else int(s) / 1e9 for s in stamps]


def test_every_clock_has_its_unit(t):
    clocks = t.sh("ringtap list -C").out.split()
    assert {"local", "counter", "uptime", "mono", "boot"} <= set(clocks)
    (t / "0.sh").write_text("taskset -cp 1 $$; job sized 1; sleep 1; "
                            "job direct 1; sleep 1; job sized 1")
    outputs = [f"{clock}.{kind}" for clock in clocks for kind in FORMATS]
    for number, output in enumerate(outputs):
        (t / f"{number + 1}.sh").write_text(
            f"ringtap record -C {output[:-4]} -b 64 -e sized "
            f"-e sched_kthread_stop_ret -o {output} bash {number}.sh")
    t.sh(f"bash {len(outputs)}.sh")

    true = seconds_in(t / "mono.ctf")
    assert len(true) == 5 and true[-1] - true[0] > 2
    assert abs(true[0] - time.time()) < 600
    for output in outputs:
        assert [e.name for e in read(t / output)] == [
            e.name for e in read(t / "mono.ctf")], output
        if output.startswith("counter"):
            continue
        times = seconds_in(t / output)
        assert abs(times[-1] - times[0] - true[-1] + true[0]) < 0.25, output
        if output.endswith("ctf"):
            assert abs(times[0] - true[0]) < (40 if "tai" in output else 1)
    t.refuses("ringtap record -C nope -e sched true", 1, "'nope'", "mono")


def test_clock_that_steps_back(t):
    t.need_guest()
    for kind in FORMATS:
        summary = t.record(
            f"-C tai -e sched_kthread_stop_ret -o out.{kind} taskset -c 1 "
            "bash -c 'job direct 1; date -s \"-100 sec\"; job direct 1; "
            "date -s \"+100 sec\"; job direct 1'")
        assert "stepped back 3 times" in summary.result.err
        times = [e.time for e in read(t / f"out.{kind}")]
        assert len(times) == 9 and times == sorted(times)
    assert len(read_ctf(t / "out.ctf")) == 9


def test_date(t):
    now = int(t.sh("date +%s").out)
    t.record("--date -e sched_process_exit -o out.dat true")
    assert 0 <= seconds_in(t / "out.dat")[0] - now < 120
    assert (t.sh("ringtap report out.dat").out.splitlines()[1:] ==
            report(t / "out.dat"))


def test_users_settings_are_not_disturbed(t):
    look = ("cd $T; grep -H '' {.,instances/theirs}/{tracing_on,trace_clock,"
            "set_event,trace_options,events/sched/sched_switch/filter}; "
            "grep -c 'mine$' trace instances/theirs/trace")
    t.sh("""
        mkdir $T/instances/theirs
        for dir in $T $T/instances/theirs; do
            echo boot >$dir/trace_clock
            echo 'prev_pid == 77777' >$dir/events/sched/sched_switch/filter
            echo sched_switch >$dir/set_event
            echo mine >$dir/trace_marker
            echo 0 >$dir/tracing_on; echo 1 >$dir/options/stacktrace
        done""")
    before = t.sh(look).out
    during = t.record("-e sched -e irq bash -c \"sleep 0.1; {}\"".format(
        look.replace("$T", "\\$T").replace("'mine$'", "'mine\\$'")))
    assert during.result.out == before == t.sh(look).out
    names = read(t / "trace.ctf").names()
    assert "sched_switch" in names and "kernel_stack" not in names
    t.sh("""
        rmdir $T/instances/theirs; cd $T; : >set_event; echo local >trace_clock
        echo 0 >events/sched/sched_switch/filter
        echo 1 >tracing_on; echo 0 >options/stacktrace""")


def test_named_instance(t):
    t.record("-B made -e sized bash -c 'test -d $T/instances/made && "
             "job sized 1 && echo here >$T/instances/made/trace_marker'")
    assert read(t / "trace.ctf").names() == {"sized", "print"}

    look = ("cd $T/instances/old; cat tracing_on trace_clock buffer_size_kb "
            "set_event set_event_pid tracing_cpumask events/sched/*/filter "
            "events/sched/sched_switch/trigger")
    t.sh("mkdir $T/instances/old; cd $T/instances/old; "
         "echo sched_process_exit >set_event; echo 100 >buffer_size_kb")
    before = t.sh(look).out
    t.record("-B old -M 2 -F -c -e sched_process_exit -e sched_process_exec "
             "-e sched_switch -f 'prev_pid < 0' -R 'traceoff if prev_pid < 0' "
             "taskset -c 1 true")
    names = [e.name for e in read(t / "trace.ctf")]
    assert names[-2:] == ["sched:sched_process_exec",
                          "sched:sched_process_exit"]
    assert names.count("sched:sched_process_exit") == 1
    assert t.sh(look).out == before

    assert "another ringtap" in t.record(
        "-B old ringtap record -B old -o x true").result.err
    t.sh("rmdir $T/instances/old")


def test_a_slip_leaves_an_instances_data(t):
    t.sh("mkdir $T/instances/old; echo kept >$T/instances/old/trace_marker")
    for slip in ("-e sched_swich", "-e sched_switch -f x", "-C nope", "-O no1",
                 "-p function -l no_such_fn"):
        t.refuses(f"ringtap record -B old {slip} true", 1)
    t.sh("cd $T/instances/old; grep -q kept trace; "
         "echo 'id == 110' >events/raw_syscalls/sys_enter/filter")

    # The instance's own filter must apply.
    t.record("-B old -e sys_enter -F load getppid 3")
    assert [e["id"] for e in read(t / "trace.ctf")] == [110] * 3
    t.sh("rmdir $T/instances/old")


def test_events_that_others_enable(t):
    work = "bash -c 'echo sized >$T/instances/x/set_event; job sized 1'"
    summary = t.record(f"-B x {work}")
    assert summary.lost == 1 and "which -a records" in summary.result.err
    assert t.record(f"-B x -a {work}").events == 1
    t.record("-e lifetime -l ksys_sync:enable_event:ringtap_test:sized "
             "bash -c 'job sized 1; sync; job sized 1'")
    assert len(read(t / "trace.ctf").named("sized")) == 1


def test_buffer_that_is_cleared_or_swapped_is_a_gap(t):
    for meddling in "echo 1 >snapshot", ": >trace":
        summary = t.record(
            "-B x -s 1000 -e sys_enter_getppid --lane ring taskset -c 1 bash "
            "-c 'load getppid 999; wait_for is_read x; cd $T/instances/x; "
            f"{meddling}; wait_for grep -q another /run/log; load getppid 999'"
            " 2>/run/log; cat /run/log >&2")
        assert summary.has_gap and summary.events > 999
        assert read(t / "trace.ctf").gaps


def test_keep(t):
    t.refuses("ringtap record -k -e sched /etc/passwd", 1, "denied")
    message = t.record("-k -e sched_switch -C boot true").result.err
    kept = re.search(r"kept (\S+),", message)[1]
    t.record("-e sched true")
    out = t.sh(f"cd {kept}; cat set_event tracing_on trace_clock; cd /; "
               f"rmdir {kept}").out
    assert out.startswith("sched:sched_switch\n0\n") and "[boot]" in out


def test_large_ring_pages(t):
    if t.sh("test -e $T/buffer_subbuf_size_kb", None).status:
        t.refuses("ringtap record -e sched --subbuf-size 16 true", 1, "6.8")
        return
    # Linux 6.12 limits an event to a small page, even with larger sub-buffers.
    sizes = [4060, 100, 4000] * 4
    work = "".join(f"job sized {size}; " for size in sizes)
    for _, trace in in_both_formats(
            t, f"--subbuf-size 16K -e sized bash -c '{work}'"):
        assert [len(getattr(e.fields["data"], "data", e.fields["data"]))
                for e in trace] == sizes
    assert len(report(t / "out.dat")) == len(sizes)
    assert re.search(r"16384\s+\[Page size", output_of(
        "trace-cmd", "dump", "-i", t / "out.dat")[0])


def test_options(t):
    t.record("-O userstacktrace -e sys_enter_getppid -F load getppid 2")
    assert len(read(t / "trace.ctf").named("user_stack")) == 2
    t.refuses("ringtap record -O nonsense -e sched -o x true", 1, "nonsense")
