# SPDX-License-Identifier: GPL-2.0-only
"""Checks that losses which ftrace does not count are avoided or reported."""

import re

from background import markers
from bursts import BURST_SIZE, BURSTS, EVENTS, PATHS, ours
from harness import parse_summary
from kernels import before, long_form, only_with, since, version_of
from readers import read

HIST = "hist:keys=common_timestamp"
TRIGGER = "$T/instances/box/events/sched/sched_kthread_stop/trigger"

# This Perl script has 15 tasks sleep in hrtimer_nanosleep() at the same time.
# No other task is in that function during the test.
SLEEPERS = """
sub sleeps { open my $f, "/proc/$_[0]/stat"; <$f> =~ / S / }
my @tasks = map { fork || exit sleep 999 } 1 .. 15;
for my $task (@tasks) { select undef, undef, undef, .01 until sleeps $task }
kill KILL => @tasks;
1 while wait > 0;
"""

# This Perl script tries to open one short path and five long ones. The probe's
# filter recognises these calls by the flag 1024.
OPENER = 'sysopen F, $_, 1024 for "short", ("/x" x 1100) x 5;'
OPEN_PROBE = ("--kprobe 'p:open do_sys_openat2 flags=+0($arg3):u64 "
              "a=+0($arg2):ustring b=+0($arg2):ustring' -f 'flags & 1024'")


def strictly(t, arguments, status):
    """Records with --fail-on-loss, once with the module and once without.

    Expects the exit `status`, and yields each summary and trace.
    """
    for path, option in PATHS.items():
        summary = parse_summary(t.sh(
            f"{BURSTS} ringtap record --fail-on-loss {option} {arguments}",
            status))
        assert summary.path == path, summary.result.err
        assert "exited" not in summary.result.err, summary.result.err
        trace = read(t / "trace.ctf")
        if status:
            assert summary.has_gap and trace.gaps, summary.result.err
        else:
            assert not trace.gaps and "warning" not in summary.result.err
        yield summary, trace


def snapshot(t, arguments, work):
    """Runs `work` under a flight recorder, and takes a snapshot.

    Returns the snapshot's messages and its trace.
    """
    said = t.sh(f"""{BURSTS}
        ringtap start {arguments} 2>/dev/null; trap 'ringtap reset' EXIT
        {work}
        ringtap snapshot -o snapshot.ctf""").err
    return said, read(t / "snapshot.ctf")


def test_large_events_are_kept_or_counted(t):
    (t / "open.pl").write_text(OPENER)
    keeps = version_of(t.target.name) >= (7, 3)
    for summary, trace in strictly(t, f"{OPEN_PROBE} -F perl open.pl",
                                   0 if keeps else 3):
        lengths = [len(event["b"]) for event in trace]
        assert lengths == ([5] + 5 * [2200] if keeps else [5])
        assert summary.lost == 6 - len(lengths), summary.result.err
    for _ in strictly(t, f"{OPEN_PROBE} -F perl -e 'open F, $0'", 0):
        pass

    said, trace = snapshot(t, f"{OPEN_PROBE} -b 32", "perl open.pl")
    assert "5 events of kprobes/open were larger than a ring page" in said
    assert trace.gaps and len(trace) == 1

    t.sh(f"ringtap start {OPEN_PROBE} -b 32 -o chunks; perl open.pl; "
         "ringtap rotate; ringtap stop")
    assert [bool(read(chunk).gaps)
            for chunk in sorted((t / "chunks").iterdir())] == [True, False]


@since(7, 3)
def test_large_tracepoints_are_kept(t):
    sizes = [5000, 1, 30000]
    work = "; ".join(f"job sized {size}" for size in sizes)
    for _, trace in strictly(t, f"-e sized bash -c '{work}'", 0):
        assert [len(event["data"]) for event in trace] == sizes
    t.record(f"-e sized -o out.dat bash -c '{work}'")
    assert [len(e.fields["data"].data) for e in read(t / "out.dat")] == sizes

    assert "would not count events of ringtap_test:sized" in t.record(
        "-e sized -b 32 true").result.err
    summary = t.record("-e sched_prepare_exec bash -c "
                       "'/bin$(printf /.%.0s {1..1100})/true; :'")
    assert (summary.direct, summary.events, summary.lost) == (1, 1, 1)
    assert "too large for the direct lane" in summary.result.err


@only_with("HIST_TRIGGERS")
@since(6, 10)
def test_large_events_of_tracepoints_are_counted(t):
    """The event holds the long path twice, so it does not fit in a ring page.

    `-b 32` keeps the ring's pages small.
    """
    options = ("-e sched_prepare_exec -f 'filename ~ \"*true\"' -b 32 "
               "--lane ring")
    work = "long=/bin$(printf /.%.0s {1..1100})/true; $long; /bin/true; $long"
    for summary, trace in strictly(t, f"{options} bash -c '{work}'", 3):
        assert [event["filename"] for event in trace] == ["/bin/true"]
        assert summary.lost == 2
        assert "2 events of sched/sched_prepare_exec" in summary.result.err
    for _, trace in strictly(t, f"{options} /bin/true", 0):
        assert len(trace) == 1


@only_with("HIST_TRIGGERS")
def test_ftrace_clears_the_ring_unasked(t):
    """A gap must be reported when ftrace clears the ring as a side effect.

    The recorder has read nothing by then, and the clock does not always
    change, so neither shows that the ring was cleared.
    """
    probe = "$T/instances/box/events/kprobes/guest/enable"
    for action in (
            f"echo {HIST} >>{TRIGGER}", f"echo {HIST}:clock=mono >>{TRIGGER}",
            f"echo p:guest ksys_sync >>$T/kprobe_events; echo 1 >{probe}; "
            f"echo 0 >{probe}; echo -:guest >>$T/kprobe_events"):
        (t / "work.sh").write_text(
            "set -e; kill -STOP $PPID; trap 'kill -CONT $PPID' EXIT; "
            f"burst; {action}; burst 0")
        for summary, _ in strictly(t, f"{EVENTS} -B box bash work.sh", 3):
            assert "hist trigger" in summary.result.err
            assert "stepped back" not in summary.result.err

    # A flight recorder must restore its clock at once, not only at the next
    # snapshot.
    said, trace = snapshot(t, f"{EVENTS} -B box --lane ring", f"""
        burst; echo {HIST} >>{TRIGGER}
        wait_for grep -qF [mono] $T/instances/box/trace_clock
        ringtap status >/dev/null; burst""")
    assert "and more lost" in said and "hist trigger" in said
    assert trace.gaps and len(ours(trace)) == BURST_SIZE


def test_harmless_changes_raise_no_alarm(t):
    (t / "work.sh").write_text("""set -e; burst; cd $T
        echo p:guest ksys_sync >>kprobe_events; echo -:guest >>kprobe_events
        : >trace; cd instances/box; echo 0 >tracing_on; echo 1 >tracing_on
        echo 0 >events/ringtap_test/numbered/enable""")
    for _, trace in strictly(t, f"{EVENTS} -B box bash work.sh", 0):
        assert len(trace) == BURST_SIZE


def test_function_tracer_keeps_its_events_over_a_restart(t):
    _, trace = snapshot(t, "-p function -l ksys_sync --lane ring",
                        "sync; ringtap stop; ringtap restart; sync")
    assert len(trace.named("function")) == 2


def test_misses_of_return_probes_are_counted(t):
    (t / "sleep.pl").write_text(SLEEPERS)
    for summary, trace in strictly(
            t, "--kprobe 'r5:nap hrtimer_nanosleep' perl sleep.pl", 3):
        assert (len(trace), summary.lost) == (5, 10)
        assert "kprobes/nap missed 10 events" in summary.result.err

    # The test creates two probes with the same name, outside ringtap. Only the
    # second probe misses events.
    t.sh("""cd $T; echo r20:wide/nap hrtimer_nanosleep >>kprobe_events
        echo r3:narrow/nap hrtimer_nanosleep >>kprobe_events
        echo 1 >events/narrow/enable""")
    for _, trace in strictly(t, "-e wide:nap perl sleep.pl", 0):
        assert len(trace) == 15
    said, trace = snapshot(t, "-e narrow:nap", "perl sleep.pl")
    assert "narrow/nap missed 12 events" in said
    assert trace.gaps and len(trace) == 3
    t.sh("echo 0 >$T/events/narrow/enable; : >$T/kprobe_events")


def test_trace_printk_is_kept_or_counted(t):
    t.sh("job printk 0")
    work = "bash -c 'job printk 1; job printk 2'"
    if version_of(t.target.name) >= (6, 12):
        for _ in strictly(t, f"-e lifetime -e sched_prepare_exec {work}", 0):
            assert re.findall(r"number (\d)", t.here(
                "ringtap report trace.ctf").out) == ["1", "2"]
        # When another program creates an instance, ringtap gives
        # trace_printk() back to the top instance. The lines then count as
        # lost.
        work = ("bash -c 'mkdir $T/instances/x; wait_for grep -q 1 "
                "$T/options/trace_printk_dest; job printk 1; job printk 2; "
                "rmdir $T/instances/x'")
    for summary, _ in strictly(t, f"-e lifetime {work}", 3):
        assert summary.lost == 2 and "markers" not in summary.result.err
        assert "2 lines of trace_printk()" in summary.result.err

    said, trace = snapshot(t, "-e lifetime", "echo a: b >$T/trace_marker; "
                           "job printk 1")
    assert "1 lines of trace_printk()" in said and trace.gaps
    t.sh("ringtap record --no-module --fail-on-loss -e lifetime bash -c "
         "'echo a >$T/trace_marker'", 3)
    t.sh(": >$T/trace")


@long_form
def test_trace_printk_of_plain_words(t):
    """A trace_printk() without format arguments must be counted as lost too.

    This needs a new guest, where no loaded module calls it with arguments.
    """
    with t.another_guest() as guest:
        said = guest.sh("""
            insmod $MODULES/kmod/ringtap.ko
            ringtap start -e sched_process_exec 2>/dev/null
            insmod $MODULES/tests/ringtap_other.ko prints=1
            ringtap extract -o out""").err
    assert "1 lines of trace_printk()" in said and read(t / "out").gaps


def test_each_marker_is_recorded_once(t):
    """Uses two recordings, and identical markers that fill several pages."""
    (t / "work.sh").write_text("""set -e; cd $T/instances
        for instance in ringtap-[0-9]* ..; do
            for i in {1..150}; do echo same; done >$instance/trace_marker
        done
        mkdir x y
        for option in [xy]/options/copy_trace_marker; do
            [ ! -e $option ] || echo 1 >$option
        done
        echo copied >../trace_marker; echo copied >../trace_marker
        rmdir x y""")
    said = t.sh("ringtap record -e lifetime -o outer.ctf "
                "ringtap record -e lifetime -o inner.dat bash work.sh").err
    assert "warning" not in said and "exited" not in said, said
    for name in "outer.ctf", "inner.dat":
        assert markers(read(t / name)) == 450 * ["same"] + 2 * ["copied"]
    t.sh(": >$T/trace")


@before(6, 8)
def test_clearing_the_top_instance_freezes_nothing(t):
    """Clearing the top instance must not freeze a flight recorder.

    During the clear, its tracing_on reads 0 for a few RCU grace periods.
    """
    t.need_guest()
    for option in PATHS.values():
        _, trace = snapshot(t, f"{EVENTS} {option}", """
            echo 0 >/sys/kernel/rcu_expedited
            for i in {1..8}; do
                echo 1 >$T/tracing_on; : >$T/trace; sleep 0.2
            done
            echo 1 >/sys/kernel/rcu_expedited
            burst""")
        assert len(ours(trace)) == BURST_SIZE
