# SPDX-License-Identifier: GPL-2.0-only
"""Each --snapshot-on event must cause a snapshot, or be counted as skipped."""

from background import recordings
from readers import read

# `counted N` succeeds if snapshots + skipped events add up to at least N.
COUNTED = """
counted() {
    ringtap status --json >status.json
    (($(grep -oP 'snapshots": \\K\\d+' status.json | paste -sd+) >= $1))
}
"""


def total(t):
    status = recordings(t, "status.json")["default"]
    assert not status["failed_snapshots"]
    return status["snapshots"] + status["skipped_snapshots"]


def test_every_spike_is_accounted_for(t):
    """Trigger events must be counted even while a snapshot is being written.

    There are enough of them to overflow the ring of the trigger's instance.
    """
    for interval in "0", "20ms":
        t.sh(COUNTED + f"""
            ringtap start --snapshot-on 'sys_enter_getppid:COMM == "load"' \\
                -b 64 --snapshot-after 0 --snapshot-interval {interval} \\
                --snapshot-dir /run/spikes
            runs=0
            flood() {{
                load getppid 3000; runs=$((runs + 1))
                test -e /run/spikes/default-spike-000004
            }}
            wait_for flood; ringtap stop; flood; echo $((3000 * runs)) >emitted
            wait_for counted $(<emitted)
            ringtap reset; rm -r /run/spikes""")
        assert total(t) == int((t / "emitted").read_text())


def test_own_events_are_no_spikes(t):
    """The recorder's own events must not trigger a snapshot.

    In a pid namespace, this is true only for the thread that writes snapshots.
    """
    (t / "script").write_text(COUNTED + """
        set -e; mount -t tmpfs none /run
        ringtap start --snapshot-on sys_enter_getppid --snapshot-after 0 \\
            --snapshot-on "sys_enter_poll:COMM ~ 'ringtap*' && nfds >= $1" \\
            --snapshot-interval 1ms
        load getppid 1; wait_for counted 1
        load getppid 1; wait_for counted 2; counted 2; ringtap reset""")
    for command in "-m bash script 3", "-pf --mount-proc bash script 4":
        t.sh(f"unshare {command}")
        assert total(t) == 2, command


def test_spike_just_before_the_end_is_written(t):
    t.sh("""
        ringtap start --snapshot-on ringtap_test:sized
        pid=$(ringtap status | sed -n 's/.*process //p')
        kill -STOP $pid; wait_for grep -q '^State:.T' /proc/$pid/status
        job sized 1; ringtap reset""")
    assert len(read(t / "snapshots/default-spike-000001").named("sized")) == 1
