# SPDX-License-Identifier: GPL-2.0-only
"""Tests of the flight recorder, and of `extract` on ftrace's own buffers."""

import re

from background import (CYCLICTEST, LANES, NUMBERED, assert_lane, jobs_of,
                        markers, numbers, on_cpu, parse_snapshots, recordings)
from guest import GuestLost, accelerator
from kernels import long_form, since
from readers import load_run, read, read_ctf, report


def test_trace_cmd_habit(t):
    for lane in LANES:
        done = t.sh(f"""
            ringtap start --lane {lane} -b 8000 -e sched
            {on_cpu(1, "job direct 50")}
            ringtap stop
            {on_cpu(1, "job direct 7")}
            ringtap status --json >status.json
            ringtap extract -o trace.dat
            ringtap status""")
        assert_lane(done.err, lane)
        assert done.out == "no background recordings\n"
        assert recordings(t, "status.json")["default"]["state"] == "stopped"
        trace, lines = read(t / "trace.dat"), report(t / "trace.dat")
        assert parse_snapshots(done.err)[0].events == len(trace) == len(lines)
        assert numbers(trace) == jobs_of(50) and not trace.lost
        assert any(re.match(r" *bash-\d+ .*kthread_stop_ret", line)
                   for line in lines)


def test_restart_clear_and_saved_snapshots(t):
    for options in "--lane auto", "--lane ring", "--no-module":
        t.sh(f"""
            ringtap start {options} {NUMBERED}
            taskset -pc 1 $$
            job direct 3; ringtap clear
            job direct 5; ringtap snapshot -s
            job direct 7; ringtap stop
            job direct 9; ringtap extract -k -o kept.ctf; ringtap restart
            job direct 11; ringtap extract -s -o saved.dat
            ringtap snapshot -o - | ringtap convert - piped.dat
            ringtap extract -o all.ctf""")
        for name, jobs in (("saved.dat", [5]), ("kept.ctf", [5, 7]),
                           ("piped.dat", [5, 7, 11]), ("all.ctf", [5, 7, 11])):
            trace = read(t / name)
            assert numbers(trace) == jobs_of(*jobs), (options, name)
            assert not trace.lost and not trace.gaps


def assert_newest(trace, cpu, emitted):
    """Checks that `cpu` kept its newest events, and the rest are counted."""
    kept = numbers(trace, cpu)
    for level, found in kept.items():
        assert found == jobs_of(*emitted)[level][-len(found):], level
    assert trace.lost[cpu] > 0 and not trace.gaps
    assert sum(map(len, kept.values())) + trace.lost[cpu] == 3 * sum(emitted)


def test_keeps_the_newest_while_asleep(t):
    for lane in LANES:
        done = t.sh(f"""
            ringtap start --lane {lane} -b 64 {NUMBERED}
            pid=$(ringtap status | sed -n 's/.*process //p')
            activity() {{
                grep -hE 'ctxt_switches|VmRSS|^wchar' /proc/$pid/{{status,io}}
            }}
            wait_for grep -q poll /proc/$pid/wchan
            activity >before
            {on_cpu(0, "job direct 3000")}; {on_cpu(1, "job direct 4000")}
            sleep 1.2; activity >after
            ringtap status --json >status.json
            ringtap snapshot -o 1.ctf; ringtap snapshot -o 1.dat
            {on_cpu(1, "job direct 100")}; ringtap snapshot -o 2.ctf
            {on_cpu(1, "job direct 2500")}; ringtap extract -o 3.dat""")
        assert_lane(done.err, lane)
        assert (t / "before").read_text() == (t / "after").read_text()
        status = recordings(t, "status.json")["default"]
        assert (status["events"], status["lost"]) == (21000, 0)

        for said, (name, jobs) in zip(parse_snapshots(done.err), (
                ("1.ctf", [4000]), ("1.dat", [4000]), ("2.ctf", [4000, 100]),
                ("3.dat", [4000, 100, 2500])), strict=True):
            trace = read(t / name)
            assert_newest(trace, 0, [3000])
            assert_newest(trace, 1, jobs)
            assert (said.events, said.lost, said.overwritten) == (
                len(trace), 0, trace.lost.total())
            first = [event.time for event in trace if event.cpu == 1]
            assert 0 <= first[0] - said.covered_from + 1000 < 10**8
            # An event takes 16 bytes, both in the ring buffer and in a packet.
            assert 48 * 1024 < 16 * len(first) < 80 * 1024, len(first)


def test_a_wrap_between_snapshots_leaves_no_old_events(t):
    """Events from before the ring wrapped must not be in a later snapshot.

    The markers are much smaller as CTF than in the ring. So a full ring does
    not reach the -b limit, which would drop the old events anyway.
    """
    for lane in LANES:
        done = t.sh(f"""
            ringtap start --lane {lane} -b 256 {NUMBERED}; taskset -pc 1 $$
            echo old >$T/trace_marker; ringtap snapshot -o /run/first.ctf
            rm -r /run/first.ctf; exec 3>$T/trace_marker
            for n in {{0..4999}}; do printf '%s\\0%60s' $n >&3; done
            ringtap extract -o out.dat""")
        trace, said = read(t / "out.dat"), parse_snapshots(done.err)[1]
        assert markers(trace) == [str(n) for n in range(5000)][-len(trace):]
        assert (said.lost, said.overwritten) == (0, 5001 - len(trace))
        assert abs(said.covered_from - trace[0].time) < 1000


def test_own_use_of_the_top_instance_freezes_nothing(t):
    t.sh(f"""
        ringtap start --name lasting {NUMBERED}
        ringtap start -B top -e sched_process_exec; ringtap stop; job direct 3
        ringtap reset --name default; job direct 5
        ringtap extract --name lasting -o out.dat""")
    assert sorted(numbers(read(t / "out.dat"))[0]) == sorted(jobs_of(3, 5)[0])


def test_snapshots_leave_no_gap(t):
    """Takes snapshots of a large and a small buffer during an event flood."""
    for lane in LANES:
        t.sh(f"""
            ringtap start --name roomy --lane {lane} -b 8M {NUMBERED}
            ringtap start --name tight --lane {lane} -b 32 {NUMBERED}
            {on_cpu(1, "job direct 6000")} &
            for i in 1 2 3; do for name in roomy tight; do
                taskset -c 0 ringtap snapshot --name $name -o /run/$name$i.ctf
            done; done; wait
            ringtap extract --name roomy -o roomy.dat
            ringtap extract --name tight -o tight.dat
            rm -rf *.ctf; mv /run/*.ctf .""")
        whole = read(t / "roomy.dat")
        assert numbers(whole) == jobs_of(6000) and not whole.lost
        order = [event["ret"] for event in whole]
        for i in 1, 2, 3:
            part = [event["ret"] for event in read(t / f"roomy{i}.ctf")]
            assert part == order[:len(part)]
            tight = read(t / f"tight{i}.ctf")
            for found in numbers(tight).values():
                assert found == sorted(set(found))
        last = read(t / "tight.dat")
        assert len(last) + last.lost[1] == len(order)


def test_survives_a_module_that_comes_and_goes(t):
    t.sh("""
        ringtap start -i -e ringtap_other -e ringtap_test:numbered
        job numbered 5
        insmod $MODULES/tests/ringtap_other.ko; rmmod ringtap_other
        ringtap extract -o out.ctf""")
    trace = read(t / "out.ctf")
    assert len(trace.named("numbered")) == 15 and not trace.gaps
    assert any(event.name.startswith("ringtap_other:") for event in trace)


def test_catches_the_spike(t):
    for lane, kind in zip(LANES, ("ctf", "dat")):
        suffix = ".dat" if kind == "dat" else ""
        t.sh(f"""
            ringtap start --lane {lane} {NUMBERED} --format {kind} \\
                -e sched_process_exec -f 'pid == 1' \\
                --snapshot-on 'sched_process_exec:filename ~ "*true"' \\
                --snapshot-dir 'the spikes' --snapshot-after 2s \\
                --snapshot-interval 1h --name {lane}
            taskset -pc 1 $$
            job direct 5; /bin/false || :; /bin/true; job direct 7
            wait_for test -e 'the spikes/{lane}-spike-000001{suffix}'
            /bin/true; ringtap status --json >status.json
            ringtap reset --name {lane}""")
        assert recordings(t, "status.json")[lane]["snapshots"] == 1
        trace = read(t / f"the spikes/{lane}-spike-000001{suffix}")
        cause, = trace.named("sched_process_exec")
        assert cause["filename"] == "/bin/true"
        assert numbers(trace[:trace.index(cause)]) == jobs_of(5)
        assert numbers(trace[trace.index(cause):]) == jobs_of(7)
    assert len(list((t / "the spikes").iterdir())) == 2


def test_spikes_stay_within_their_limit(t):
    """A second run continues the numbering, and removes no other files."""
    (t / "s").mkdir()
    (t / "s/default-spike-000001").write_text("mine")
    for _ in 1, 2:
        t.sh(f"""
            ringtap start {NUMBERED} --snapshot-dir s --snapshot-limit 400K \\
                --snapshot-on 'sched:sched_process_exec:filename ~ "*true"' \\
                --snapshot-after 0 --snapshot-interval 0
            job direct 2000
            for i in 1 2 3; do
                /bin/true
                wait_for eval "ringtap status | grep -q ' $i snapshots'"
            done
            ringtap reset""")
    kept = sorted((t / "s").iterdir())
    assert kept[0].read_text() == "mine"
    assert kept[-1].name == "default-spike-000007"
    assert 2 <= len(kept[1:]) < 6
    assert sum(file.stat().st_size for file in (t / "s").rglob("*")
               if file.is_file()) <= 400 * 1024
    assert numbers(read(kept[-1])) == jobs_of(2000)


def test_a_spike_right_after_a_snapshot_causes_another(t):
    t.sh("""
        ringtap start --snapshot-on ringtap_test:sized --snapshot-interval 0 \\
            --snapshot-after 0 --snapshot-dir /run/spikes
        for i in 1 2 3; do
            job sized $i
            until [ -e /run/spikes/default-spike-00000$i ]; do
                (( SECONDS < 60 ))
            done
        done
        ringtap reset; mv /run/spikes .""")
    assert [len(read(path).named("sized"))
            for path in sorted((t / "spikes").iterdir())] == [1, 2, 3]


def test_writing_a_snapshot_is_no_spike(t):
    t.sh("""
        mkdir /run/spikes
        ringtap start --snapshot-on sys_enter_mkdirat --snapshot-interval 0 \\
            --snapshot-on sys_enter_mkdir --snapshot-dir /run/spikes
        mkdir cause; wait_for test -e /run/spikes/default-spike-000001
        sleep 1; ls /run/spikes >seen; ringtap reset; rm -r /run/spikes""")
    assert (t / "seen").read_text() == "default-spike-000001\n"


def test_spikes_too_soon_are_counted(t):
    """The snapshot must also be written if its folder was moved away."""
    t.sh("""
        ringtap start --snapshot-on ringtap_test:sized --snapshot-interval 0 \\
            --snapshot-after 3s
        mv snapshots seen; job sized 10; job sized 20; job sized 30
        wait_for eval "ringtap status | grep -q '1 snapshots, 0 failed and 2'"
        ringtap reset""")
    assert len(read(t / "snapshots/default-spike-000001").named("sized")) == 3


def test_cyclictest_freezes_it(t):
    for lane in LANES:
        t.sh(CYCLICTEST + f"""
            frozen() {{ ringtap status | grep -q 'default: frozen'; }}
            ringtap start --lane {lane} {NUMBERED} -e sched_switch
            taskset -pc 1 $$
            job direct 5
            cyclictest -q -l 100000 --breaktrace=1 --tracemark
            wait_for frozen; job direct 7
            ringtap snapshot -o frozen.ctf

            ringtap restart; job direct 9
            # The kernel's own tracing_off() writes to no file.
            trigger=$T/events/ringtap_test/numbered/trigger
            echo traceoff >$trigger; job numbered 1; echo '!traceoff' >$trigger
            wait_for frozen; job direct 11
            ringtap extract -o later.ctf; grep -x 1 $T/tracing_on""")
        trace = read(t / "frozen.ctf")
        assert numbers(trace) == jobs_of(5)
        assert any("hit latency threshold" in text for text in markers(trace))
        assert numbers(read(t / "later.ctf")) == jobs_of(5, 9)


def test_extract_drains_an_instance_as_it_is(t):
    t.sh(f"""
        mkdir $T/instances/theirs; I=$T/instances/theirs
        echo 32 >$I/buffer_size_kb; echo boot >$I/trace_clock
        echo 1 >$I/events/sched/sched_kthread_stop_ret/enable
        {on_cpu(1, "job direct 2000")}
        ringtap extract -B theirs -o 1.ctf
        {on_cpu(1, "job direct 5")}
        echo 0 >$I/events/enable
        ringtap extract -B theirs -o 2.dat
        grep -q 1 $I/tracing_on; grep -qF '[boot]' $I/trace_clock; rmdir $I""")
    assert_newest(read(t / "1.ctf"), 1, [2000])
    second = read(t / "2.dat")
    assert numbers(second) == jobs_of(5) and not second.lost
    t.refuses("ringtap extract -B theirs", 1, "no ftrace instance 'theirs'")


@long_form
def test_boot_events_and_panic(t):
    options = "trace_event=initcall:* ftrace_dump_on_oops"
    with t.another_guest(boot_options=options) as booted:
        count = booted.sh("grep -c ' initcall_start:' $T/trace; "
                          "ringtap extract -o boot.ctf").out
    assert len(read_ctf(t / "boot.ctf").named("initcall_start")) == int(count)

    try:
        with t.another_guest(boot_options=options) as booted:
            listed = booted.sh("""
                grep -c ' initcall_start:' $T/trace
                ringtap extract -o boot.dat
                insmod $MODULES/kmod/ringtap.ko
                echo 0 >$T/events/enable
                ringtap start -B top --lane ring -e sched_process_exec
                /bin/true; ringtap status >&2; load getppid 1""").out
            booted.sh("echo 8 >/proc/sys/kernel/printk; "
                      "echo c >/proc/sysrq-trigger")
        assert False, "the guest has not panicked"
    except (GuestLost, AssertionError) as error:
        console = (t / ".guest/console").read_text(errors="replace")
        assert "Dumping ftrace buffer" in console, error

    dump = console.split("Dumping ftrace buffer")[1]
    assert re.search(r"sched_process_exec: filename=/bin/true", dump)
    assert re.search(rf"load pid={load_run(listed)[0]} ", dump)
    starts = read(t / "boot.dat").named("initcall_start")
    assert len(starts) == int(listed.split()[0]) > 300
    assert any("func=init_tracepoints" in line or "func=init_events" in line
               for line in report(t / "boot.dat"))


@since(7, 0)
@long_form
def test_extract_of_the_last_boot(t):
    """Extracts a persistent ring buffer that an earlier boot has written.

    The guest's memory is a file, so it survives into the second boot. KASLR
    gives the second kernel other addresses.
    """
    machine = [*accelerator(), "-machine", "memory-backend=ram", "-object",
               "memory-backend-file,id=ram,size=2G,share=on,"
               f"mem-path={t / 'ram'}"]
    options = ("memmap=24M$0x40000000 trace_instance=kept@0x40000000:12M "
               "trace_instance=texts@0x40c00000:12M")
    with t.another_guest(machine=machine, boot_options=options) as first:
        first.sh("""
            cd $T/instances; echo 1 | tee */tracing_on
            echo kmalloc >kept/set_event; echo rcu_utilization >texts/set_event
            load mixed 1; echo 0 | tee */tracing_on""")
        kept = first.sh("cat $T/instances/kept/trace").out
    sites = re.findall(r"call_site=(\w[\w.]*)\+\S+ ptr", kept)
    total = kept.count(" kmalloc: ")
    with t.another_guest(machine=machine, boot_options=options +
                         " trace_instance=copy=kept") as second:
        for name in "copy", "kept":
            said = second.sh(f"ringtap extract -B {name} -o {name}.dat").err
            assert "from the last boot" in said
            assert f"extracted {total} events, 0 lost" in said, said
            text = "\n".join(report(t / f"{name}.dat", "-N"))
            assert re.findall(r"call_site=([a-zA-Z_][\w.]*)\+", text) == sites
        second.sh("ringtap extract -B texts -o texts.ctf")
    assert "Start context switch" in t.here("ringtap report texts.ctf").out
    assert len(sites) > 5
    assert "offset_s = 0;" in t.here(
        "ringtap convert kept.dat out; cat out/kernel/metadata").out
