# SPDX-License-Identifier: GPL-2.0-only
"""Tests of the commands stream, report, list and doctor."""

import re

from guest import TOP
from jsonl import assert_same_as_dat, parse, read_jsonl
from kernels import long_form, with_symbols
from readers import load_run, report

EVENTS = "-e sched -e irq -e raw_syscalls -e kmem -e timer -e ringtap_test"


@with_symbols
def test_report_prints_what_trace_cmd_would(t):
    work = ("bash -c 'load mixed 2; job numbered 20; job stack 3; "
            "echo mark >$T/trace_marker'")
    t.record(f"{EVENTS} -e sized -R stacktrace -p function -l vfs_read "
             f"-b 64 -s 300000 -o out.dat {work}")
    for options in ([], ["-t"], ["-l"], ["--cpu", "1"],
                    ["-F", "sched_switch: prev_pid > 0", "-F", "sized"],
                    ["-v", "-F", "sys_enter"]):
        quoted = " ".join(f"'{option}'" for option in options)
        ours = t.here(f"ringtap-sanitized report {quoted} -i out.dat").out
        theirs = report(t / "out.dat", *options)
        ours = ours.splitlines()[1:]
        if "-F" in options:
            # When trace-cmd filters an event out, it also drops the loss
            # marker before that event.
            ours, theirs = ([line for line in lines if "DROPPED" not in line]
                            for lines in (ours, theirs))
        if "--cpu" in options:
            # Ignore task names. With --cpu, trace-cmd's plugin also takes
            # names from events that are not shown.
            ours, theirs = ([re.sub(r"^.{16}-", "", line) for line in lines]
                            for lines in (ours, theirs))
        for our_line, their_line in zip(ours, theirs):
            assert our_line == their_line, (options, our_line, their_line)
        assert len(ours) == len(theirs) > 3, options


def without_times(lines, pid):
    return [re.sub(r" +\d+\.\d+:", "", line) for line in lines
            if f"-{pid} " in line and re.search(r": (sys_|kmalloc)", line)]


@long_form
def test_stream_and_both_formats_print_the_same(t):
    options = "-e raw_syscalls -e kmalloc -e sched_switch -b 8M"
    for path in "", "--no-module":
        t.sh(f"ringtap record {options} -o out.dat ringtap record {options} "
             f"-o out.ctf ringtap-sanitized stream {path} {options} bash -c "
             "'sleep 0.3; taskset -c 1 load mixed 15 >pid; sleep 0.5' >live")
        pid = load_run((t / "pid").read_text())[0]
        live = (t / "live").read_text().splitlines()
        times = [float(re.search(r"\] +([\d.]+):", line)[1]) for line in live]
        assert times == sorted(times)

        # Ignore task names, because `stream` shows the name that a task had at
        # about the time of the event.
        expected, stored, live = (
            [line.split("-", 1)[1] for line in without_times(lines, pid)]
            for lines in (report(t / "out.dat"),
                          t.here("ringtap report out.ctf").out.splitlines(),
                          live))
        assert len(expected) > 1000 and stored == expected and live == expected
    assert f" load-{pid} " in (t / "live").read_text()


def test_stream_prints_while_it_runs(t):
    """Each event must be printed promptly, although no later event follows."""
    for path in "", "--no-module":
        t.sh(f"""
            ringtap stream {path} -e sized -e sched_kthread_stop_ret bash -c '
                job sized 1; wait_for grep -q sized live
                job direct 1; wait_for grep -q ret=5368 live
                touch seen' >live
            rm seen""")
        assert len((t / "live").read_text().splitlines()) == 4


@with_symbols
def test_json_lines_from_each_command(t):
    work = "bash -c 'job numbered 3; load pingpong 5'"
    t.sh(f"""ringtap start -b 1M {EVENTS}; {work}; ringtap stop
             ringtap snapshot -o snapshot.jsonl; ringtap extract -o out.dat
             ringtap record -e sized -R stacktrace -o out.jsonl \\
                 bash -c 'job sized 1'
             ringtap stream --json --context pid -e sched_switch -p function \\
                 -l vfs_read {work} >live""")
    assert_same_as_dat(read_jsonl(t / "snapshot.jsonl"), t / "out.dat")
    stacks = [line["symbols"]["caller"] for line in read_jsonl(t / "out.jsonl")
              if line["event"] == "ftrace:kernel_stack"]
    assert stacks and all("vfs_write" in stack for stack in stacks), stacks

    live = parse((t / "live").read_text())
    assert [line["time_ns"] for line in live] == sorted(
        line["time_ns"] for line in live)
    assert {line["symbols"]["ip"] for line in live
            if line["event"] == "ftrace:function"} == {"vfs_read"}
    assert sum(line["context"]["pid"] == line["fields"]["prev_pid"] > 0
               for line in live if "prev_pid" in line["fields"]) >= 10


def test_a_build_without_the_optional_libraries_records(t):
    minimal = TOP / "build/ringtap-minimal"
    t.record("-e sized -O userstacktrace -o out.dat bash -c 'job sized 1'",
             program=minimal)
    text = "\n".join(report(t / "out.dat"))
    assert "sized:" in text and "user_stack:" in text
    for options, status, library in (
            ("-e sized -o out.pftrace", 2, "protobuf-c"),
            ("-e sized --user-stacks", 2, "libdw"),
            ("--uprobe 'p:x /bin/bash:main'", 1, "libdw")):
        t.refuses(f"{minimal} record {options} true", status,
                  f"built without {library}")


def test_pipe_to_head_ends_quietly(t):
    t.record("-e raw_syscalls load getppid 20000")
    for command in ("report", "stream -e raw_syscalls load getppid 999999999",
                    "stream -e sized bash -c 'job sized 1; exec sleep 999'"):
        result = t.sh(f"ringtap {command} | head -1")
        assert result.err == "" and result.out.count("\n") == 1


def test_stalled_reader_holds_up_neither_the_end_nor_a_signal(t):
    said = t.sh("""
        rm -f /dev/shm/p; mkfifo /dev/shm/p; exec 5<>/dev/shm/p
        ringtap stream -B x -e raw_syscalls --duration 1s \\
            load getppid 999999999 >&5 &
        wait_for test -e $T/instances/x; wait_for test ! -e $T/instances/x
        kill $!; wait $!""", 1).err
    assert "were not printed" in said and "0 lost" not in said, said


def test_report_takes_the_newer_trace(t):
    for kind in "ctf", "dat", "ctf":
        t.record(f"--format {kind} -e sched_process_exit load getppid 1 "
                 f"is-{kind}")
        assert f"comm=is-{kind}" in t.here("ringtap report").out


def test_list(t):
    def lines(command):
        return t.sh(command).out.splitlines()

    assert lines("ringtap list -t") == t.sh("cat $T/available_tracers"
                                            ).out.split()
    events = [line.split()[0] for line in lines("ringtap list -e")]
    assert events == lines("cat $T/available_events")
    for pattern in "^sched:sched_wak", "sched_wak*":
        assert {tuple(line.split()) for line in
                lines(f"ringtap list -e '{pattern}'")} == {
            (f"sched:sched_wak{rest}", "direct") for rest in
            ("ing", "eup", "eup_new", "e_idle_without_ipi")}
    assert "prev_comm[16]" in t.sh("ringtap list -e sched_switch -F").out
    assert lines("ringtap list -f '^vfs_read$'") == ["vfs_read"]
    assert "nostacktrace" in lines("ringtap list -o")
    assert {"events:", "tracers:", "options:"} < set(lines("ringtap list"))
    t.refuses("ringtap list -e zzzz", 1, "zzzz")
    t.refuses("ringtap list -t 'a['", 2, "'a['", "regular expression")
    t.refuses(f"ringtap list -t '{'(' * 50000}'", 2, "nests")


def test_list_has_the_text_of_trace_cmd(t):
    def both(options):
        ours, theirs = (t.sh(f"{tool} list {options}").out
                        for tool in ("ringtap", "trace-cmd"))
        assert ours.strip() == theirs.strip() != "", options
        return ours

    both("-B")
    t.sh("""mkdir $T/instances/one; cd $T/events/sched/sched_switch
        echo 'prev_pid == 1' >filter; echo stacktrace:1 >trigger""")
    assert both("-B") == "one\n" and "sched\n" in both("-s")
    assert "prev_pid == 1" in both("-e sched:sched_switch -l")
    assert "stacktrace" in both("-e sched:sched_switch -R")
    assert "print fmt" in both("-e sched:sched_switch -F --full")
    t.sh("""rmdir $T/instances/one; cd $T/events/sched/sched_switch
        echo 0 >filter; echo '!stacktrace' >trigger""")
    assert t.sh("ringtap list -p").out == t.sh("ringtap list -t").out


def test_check_events(t):
    """It knows the plugins, and names an event whose format is damaged."""
    with_plugins, without = (
        t.sh(f"ringtap check-events {option}").err.count("print format")
        for option in ("", "-N"))
    assert 0 < with_plugins < without
    t.sh("echo damaged >/run/format")
    t.refuses("unshare -m sh -c 'mount --bind /run/format "
              "$T/events/sched/sched_switch/format; "
              "ringtap check-events --verbose=warning'", 1, "sched_switch")


@long_form
def test_doctor_tells_causes_apart(t):
    with t.another_guest() as sick:
        def finding(subject, prefix="", status=0):
            out = sick.sh(f"{prefix} ringtap doctor", status).out
            found = re.findall(rf"^(\w+) +{subject}: (.*)\n(?: +fix: (.*))?",
                               out, re.M)
            return "\n".join(" | ".join(parts) for parts in found)

        def expect(subject, pattern, **options):
            text = finding(subject, **options)
            assert re.search(pattern, text), text

        # Replace the kernel's module folder with an empty one for this test.
        sick.sh("""
            mkdir /run/modules; mount -t tmpfs none /usr/lib/modules
            mkdir -p /lib/modules/{$(uname -r),0.1}/extra; depmod 2>/dev/null
            cp $(which ringtap) /run; chmod 755 /run /run/ringtap""")
        expect("headers", r"limit.*\| sudo apt install linux-headers-\d+\.")
        expect("module", r"neither loaded nor installed \| .*insmod")
        sick.sh("touch /lib/modules/0.1/extra/ringtap.ko")
        expect("module", r"installed for kernel 0\.1.*\| build it again")

        install = "dir=/lib/modules/$(uname -r); {} >$dir/extra/ringtap.ko; "
        install += "depmod 2>/dev/null"
        sick.sh(install.format("sed 's/module_layout/module_layoUt/; s/vermag"
                               "ic=./vermagic=1/; s/ SMP / XMP /' "
                               "$MODULES/kmod/ringtap.ko"))
        expect("module", r"built for another kernel.*\| build it again")
        sick.sh(install.format("cat $MODULES/kmod/ringtap.ko"))
        assert sick.record("-e sched true").direct
        expect("module", r"ok \| loaded")
        sick.sh("rmmod ringtap")

        expect("privilege", r"FAIL.*\| .*sudo", status=1,
               prefix="PATH=/run:$PATH setpriv --reuid=65534")
        sick.sh("echo CONFIG_EVENT_TRACING=y >/boot/config-$(uname -r)")
        expect("kernel option", r"CONFIG_RELAY is off.*\| .*CONFIG_RELAY=y")
        sick.sh("umount $T")
        expect("tracefs", r"FAIL \| not mounted \| sudo mount", status=1)
        sick.sh("mount -t tracefs tracefs $T; rmmod ringtap")

        sick.sh("echo integrity >/sys/kernel/security/lockdown")
        expect("module", r"no signature.*\| sign it")
        assert "signature" in sick.record("-e sched true", "user space"
                                          ).result.err
        sick.sh("echo confidentiality >/sys/kernel/security/lockdown")
        expect("lockdown", r"FAIL \| confidentiality.*\| boot", status=1)
        assert "lockdown" in sick.sh("ringtap record -e sched true", 1).err
