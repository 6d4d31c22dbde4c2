# SPDX-License-Identifier: GPL-2.0-only
"""Checks that kprobes miss no events, and that the last user removes them."""

from kernels import before
from readers import read

SWITCH = "/proc/sys/kernel/ftrace_enabled"


def test_last_recording_removes_a_probe(t):
    probes = ("--kprobe 'p:mine ksys_sync+0x0 $arg1' "
              "--kprobe 'r ksys_sync $stack0'")
    done = t.sh(f"""
        ringtap start -q --name first {probes} -o /run/first
        ringtap start -q --name all -e kprobes
        ringtap stop -q --name first; rm -r /run/first
        ringtap record -q {probes} -o again.ctf sync
        ringtap record --kprobe 'p:mine vfs_read' true 2>refusal || :
        wc -l <$T/kprobe_events
        ringtap extract -q --name all -o all.ctf; wc -l <$T/kprobe_events

        # The same name, once someone else has made it, is theirs.
        ringtap record -q {probes} -o /run/o bash -c 'mkdir $T/instances/x
            echo kprobes:mine >$T/instances/x/set_event'
        rmdir $T/instances/x; rm -r /run/o
        echo -:mine >>$T/kprobe_events
        echo 'p:mine ksys_sync $arg1' >>$T/kprobe_events
        ringtap reset -q; wc -l <$T/kprobe_events; : >$T/kprobe_events""")
    assert (done.out.split(), done.err) == (["2", "0", "1"], "")
    assert "exists already" in (t / "refusal").read_text()
    for name in "again.ctf", "all.ctf":
        assert [event.name for event in read(t / name)] == [
            "kprobes:mine", "kprobes:r_ksys_sync_0"]


def test_returns_of_many_sleepers(t):
    """Return probes must catch 60 tasks that block in the function at once."""
    (t / "sleepers").write_text("""
        mkfifo /run/gate; exec 3<>/run/gate; rm /run/gate
        for i in {1..60}; do read -u 3 & pids+=($!); done
        for pid in ${pids[*]}; do wait_for grep -q pipe_ /proc/$pid/wchan; done
        echo ${pids[*]} >pids; for i in {1..60}; do echo >&3; done; wait""")
    t.record("--kprobe 'r:named vfs_read' --kprobe 'r ksys_read' "
             "--kprobe 'p:suffix vfs_read%return' --kprobe 'r2:few ksys_read' "
             "bash sleepers")
    pids = set(map(int, (t / "pids").read_text().split()))
    trace = read(t / "trace.ctf")
    counts = [sum(event.tid in pids for event in trace.named(name))
              for name in ("named", "r_ksys_read_0", "suffix", "few")]
    assert counts[:3] == [60] * 3 and counts[3] <= 2, counts


# Newer kernels may refuse to set ftrace_enabled to 0.
@before(7, 0)
def test_function_hooks_are_on_while_a_kprobe_is(t):
    """ftrace_enabled must be 1 while a recording uses a kprobe.

    The harness also fails the test if the kernel warns and disables ftrace.
    """
    probe = "--kprobe 'p:mine ksys_sync'"
    done = t.sh(f"""
        record() {{ ringtap record -q -o $1.ctf "${{@:2}}" 2>$1.log; }}
        trap 'echo 1 >{SWITCH}' EXIT
        echo 0 >{SWITCH}; record own {probe} sync; cat {SWITCH}
        echo 'p:mine ksys_sync' >>$T/kprobe_events
        record theirs -B top -e 'mi?e' sync; cat {SWITCH}
        : >$T/kprobe_events

        ringtap start -q -p function -l ksys_sync
        ringtap start -q --name later {probe}
        ringtap reset -q --name default; cat {SWITCH}
        record beside -D -e sized sync
        ringtap extract -q --name later -o later.ctf

        record with_d -D {probe} sync
        record meddled --fail-on-loss {probe} \\
            bash -c 'sync; echo 0 >{SWITCH}' || echo $?; cat {SWITCH}
        echo 1 >{SWITCH}
        record outer -D -e sized ringtap record {probe} -o refused true
        record next --kprobe 'p:mine vfs_read' true""")
    assert done.out.split() == ["0", "0", "1", "3", "0"]
    assert read(t / "meddled.ctf").gaps
    for name in "own", "theirs", "later", "with_d", "meddled":
        assert len(read(t / f"{name}.ctf").named("mine")) == 1, name
    for name, words in (("beside", "others are using kprobes"),
                        ("with_d", "-D does only what -d does"),
                        ("meddled", "unknown number"),
                        ("outer", "end that recording first")):
        assert words in (t / f"{name}.log").read_text(), name
