# SPDX-License-Identifier: GPL-2.0-only
"""Tests of how a recording starts, ends and fails."""

import re

from readers import load_run, read, report
from recordings import FORMATS, can_turn_ftrace_off

NOBODY = "setpriv --reuid=65534 --regid=65534 --clear-groups"


def test_unknown_event_suggests_near_names(t):
    t.refuses("ringtap record -e sched_swich true", 1,
              "'sched_swich'", "did you mean sched_switch?")
    t.refuses("ringtap record -e shed:sched_waking -o x.dat true", 1,
              "sched:sched_waking")
    t.refuses("ringtap record -e zzzzzzzz true", 1, "ringtap list -e")


def test_kernels_complaint_is_the_one_about_this_write(t):
    """ringtap must quote the error_log entry of its own write, not an old one.

    A time namespace simulates drift between the log's clock and ringtap's.
    """
    record = "unshare -T --monotonic 1000 ringtap record"
    for slip, cause in (("-e sched_switch -f 'nope == 1'", "Field not found"),
                        ("-B top -e sched_switch -R hist:keys=nope",
                         "Couldn't find field"),
                        ("--kprobe 'p:bad vfs_read x=%nope'", "register")):
        for _ in 1, 2:
            t.refuses(f"{record} {slip} true", 1, cause, "^")
    # The kernel logs nothing for the second error. ringtap must not quote the
    # entry of the first error instead.
    message = t.sh("ringtap record -B top -e sched_switch -f 'nope == 1' true "
                   "2>/dev/null || ringtap record -B top -e sched_switch "
                   "-R nonsense true", 1).err
    assert "Invalid argument" in message and "nope" not in message, message


def test_no_privilege(t):
    t.sh("cp $(which ringtap) $(which requests) .")
    t.refuses(f"{NOBODY} ./ringtap record -e sched true", 1, "root", "sudo")
    # The module checks privileges itself, whatever the device file's mode is.
    result = t.sh("trap 'chmod 600 /dev/ringtap' EXIT; chmod 666 /dev/ringtap"
                  f"\n{NOBODY} ./requests x", 2)
    assert "Operation not permitted" in result.err


def test_no_module_falls_back(t):
    t.need_guest()
    t.sh("rmmod ringtap")
    summary = t.record("-e sched_process_exec true", "user space")
    assert "neither loaded nor installed" in summary.result.err.split("\n")[0]
    assert read(t / "trace.ctf")[-1]["filename"].endswith("/true")
    t.refuses("ringtap record -e sched --context pid -o x true", 1,
              "needs the module", "ringtap-dkms")

    t.sh("insmod $MODULES/tests/ringtap_other.ko pose=1")
    t.refuses("ringtap record -e sched -o x true", 1, "version 99", "rmmod")
    t.sh("rmmod ringtap_other; insmod $MODULES/kmod/ringtap.ko")


def test_bad_output_and_command(t):
    t.sh("mkdir full; touch full/thesis; echo x >notes.dat; "
         "printf '#!/no/such/shell\\n' >broken; chmod +x broken")
    for output, cause in (("/proc/x.ctf", "No such file"),
                          ("missing/x.dat", "No such file"),
                          ("/usr/lib/modules/../../../sys/x", "not permitted"),
                          ("full", "other than a trace"),
                          ("notes.dat", "other than a trace")):
        t.refuses(f"ringtap record -e sched -o {output} touch ran", 1,
                  output, cause)
    t.refuses("ringtap record -e sched -b 900G true", 1, "memory", "-b")

    t.record("-e sched true")
    t.refuses("ringtap record -e sched no-such-command", 1, "no-such-command")
    t.refuses("ringtap record -e sched ./broken", 1, "./broken")
    t.refuses("ringtap record -e sched -o x.dat ./notes.dat", 1, "denied")


def test_earlier_trace_is_kept_and_all_is_private(t):
    for kind in FORMATS:
        for word in "first", "second", "third":
            t.record(f"-e sched_process_exit -o out.{kind} load getppid 1 "
                     f"{word}", program="SUDO_UID=1234 SUDO_GID=99 ringtap")
        assert read(t / f"out.{kind}")[-1]["comm"] == "third"
        assert read(t / f"out.{kind}.old")[-1]["comm"] == "second"
    assert len(list(t.folder.iterdir())) == 4
    assert not t.sh("find out.* -perm /077").out

    t.sh("mkdir /dev/shm/t; trap 'rm -r /dev/shm/t' EXIT; cd /dev/shm/t\n"
         "SUDO_UID=1234 SUDO_GID=99 ringtap record -e sched true\n"
         "test -z \"$(find trace.ctf ! -uid 1234 -o ! -gid 99)\"")


def test_default_output(t):
    t.record("-e sched true", program="RINGTAP_FORMAT=dat ringtap")
    assert report(t / "trace.dat")
    message = t.record("-e sched bash -c 'exit 7'").result.err
    assert "trace.dat beside it is older" in message
    assert "bash exited with status 7" in message
    assert "open it with: babeltrace2 trace.ctf" in message
    assert t.sh("ringtap record -q -e sched --format ctf -o x.dat true"
                ).err == ""
    assert (t / "x.dat/kernel/metadata").exists()


def test_duration_and_signals(t):
    message = t.record("-e sched --duration 700ms sleep 500").result.err
    assert float(re.search(r"in ([\d.]+) s", message)[1]) >= 0.7
    assert "sleep was ended by signal 15" in message

    for signal in "INT", "TERM", "HUP":
        t.sh(f"""
            : >log
            ringtap record -e sched_process_exit -o {signal}.dat 2>log &
            wait_for grep -q Ctrl-C log; load getppid 1 last
            kill -{signal} $!; wait $!; cat log >&2""")
        assert "last" in [e["comm"] for e in read(t / f"{signal}.dat")]
        assert t.summary("log").events


def test_sleeps_while_idle(t):
    """A flush wakes the main thread and the sync thread, but no reader."""
    for option, waking in ("--flush 0", 0), ("", 2):
        t.sh(f"""
            count() {{ grep ^voluntary_ctxt /proc/$recorder/task/*/status; }}
            is_idle() {{
                count >/run/before; sleep 2
                [ $(count | grep -cvxFf /run/before) = {waking} ]
            }}
            rm -f log; ringtap record -e sched_switch -e ringtap_test -b 4M \\
                {option} 2>log & recorder=$!
            wait_for grep -qs Ctrl-C log; wait_for is_idle; kill $!; wait $!
            rm /run/before""")


def test_own_activity_stays_out(t):
    work = ("-e raw_syscalls -e kmem -e sched_switch -b 256 bash -c "
            "'ls /proc/$PPID/task >own; load getppid 20000; sleep 0.2'")
    for option in "", "--no-module", "--no-filter":
        t.record(f"{option} {work}",
                 "user space" if option == "--no-module" else "module")
        own = set(map(int, (t / "own").read_text().split()))
        systems = {e.name.split(":")[0] for e in read(t / "trace.ctf")
                   if e.tid in own and not e.level}
        assert systems == ({"sched", "kmem", "raw_syscalls"}
                           if option == "--no-filter" else {"sched"})


def test_killed_recorder_stops_tracing(t):
    t.sh("""
        ringtap record -e sched -e sized 2>log & wait_for grep -q Ctrl-C log
        kill -KILL $(pgrep -P $! guard) $!; wait $! || true
        wait_for grep -q 0 $T/instances/ringtap-$!/tracing_on""")
    read(t / "trace.ctf")
    # The next recording removes the instance.
    t.record("-e sched true")


def test_full_disk_keeps_what_there_is(t):
    t.need_guest()
    message = t.sh("""
        mkdir /run/small; mount -t tmpfs -o size=600k none /run/small
        trap 'cp -r /run/small/out .; umount /run/small' EXIT
        ringtap record -e raw_syscalls -b 512 -o /run/small/out \\
            load getppid 3000000""", 1).err
    assert "No space left on device" in message and "not complete" in message
    assert len(read(t / "out")) > 5000


def test_module_checks_every_request(t):
    out = t.sh("mkdir $T/instances/requests; "
               "trap 'rmdir $T/instances/requests' EXIT; requests requests")
    assert re.fullmatch(r"[4-9]\d checks, 0 failures\n", out.out)


def test_user_temp_and_reader_options(t):
    t.sh("mkdir scratch; cp $(which load) .")
    summary = t.record(
        "-e sched_process_exit -e raw_syscalls --user nobody --temp scratch "
        "-r 10 --cmdlines-size 512 --file-version 6 -d -D -o out.dat bash -c '"
        "id -un; ls scratch; ps -Lo rtprio= $PPID; "
        "cat /proc/sys/kernel/ftrace_enabled; ./load getppid 1'")
    words = summary.result.out.split()
    assert words[0] == "nobody" and words[1].startswith("out.dat.ctf-")
    assert "10" in words
    assert (words[words.index("load") - 1], "-D does only what -d does" in
            summary.result.err) == (("0", False) if can_turn_ftrace_off(t)
                                    else ("1", True))
    assert not list((t / "scratch").iterdir())

    for option in "-s 1000", "--poll":
        summary = t.record(f"-e raw_syscalls:sys_exit -b 512 {option} "
                           "bash -c 'for i in {1..8}; do load getppid 5000; "
                           "sleep 0.1; done'")
        assert summary.events > 40000 and not summary.lost


def test_size_limit_keeps_the_newest(t):
    for kind in FORMATS:
        summary = t.record(f"-e raw_syscalls -m 256 -b 8M -o out.{kind} "
                           "taskset -c 1 load getppid 30000")
        trace = read(t / f"out.{kind}")
        dropped = int(re.search(r"(\d+) older", summary.result.err)[1])
        pid, _, end = load_run(summary.result.out)
        assert len(trace) == summary.events and not summary.lost
        assert 2000 < len(trace) < 8000 and len(trace) + dropped > 60000
        assert [e for e in trace if e.tid == pid][-1].time > end
    assert len(report(t / "out.dat")) == len(trace) + 1
    assert sum(file.stat().st_size for file in
               (t / "out.ctf/kernel").glob("direct_1*")) <= 257 * 1024
