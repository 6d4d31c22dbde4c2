# SPDX-License-Identifier: GPL-2.0-only
"""Tests a flight recorder with buffers far above its cgroup's memory limit."""

import json
import re

from background import parse_snapshots
from kernels import long_form

# This many calls take 16 MB as CTF.
CALLS = 1000000
LIMITED = """
C=/sys/fs/cgroup/ringtap-test; mkdir /run/work; here=$PWD
mountpoint -q ${C%/*} || mount -t cgroup2 none ${C%/*}
echo +memory >${C%/*}/cgroup.subtree_control; mkdir $C; echo 12M >$C/memory.max
trap 'grep -x "oom_kill 0" $C/memory.events && wait_for rmdir $C &&
      cp -r /run/work/* $here && rm -r /run/work' EXIT
limited() { sh -c "echo \\$\\$ >$C/cgroup.procs; exec \\"\\$@\\"" sh "$@"; }
start() { limited ringtap start -b 32M -e sys_enter_getppid "$@"; }
cd /run/work; taskset -pc 1 $$
"""


def counts_of(t, name):
    counts = json.loads(t.here(f"ringtap info --json {name}").out)
    assert not counts["gaps"] and not counts["ends_early"]
    if (t / name).is_dir():
        read = t.here(f"babeltrace {name} | grep -vc lttng_statedump").out
        assert int(read) == counts["events"]
    return counts["events"], counts["lost"]


def test_snapshot_has_all_with_no_room_to_keep_it(t):
    """A snapshot is complete even if the recorder cannot keep a copy of it.

    The guest's temporary folders are in memory, so there is no room for a
    copy. The next snapshot must count the events that were not kept as
    overwritten.
    """
    t.need_guest()
    for option, first in (
            ("", "limited ringtap snapshot -o - | ringtap convert - first"),
            ("--lane ring", "ringtap snapshot -o first"),
            ("--no-module", "ringtap snapshot -o first")):
        t.here("rm -rf first second")
        done = t.sh(f"""{LIMITED}
            start {option} -P $$ -c; load getppid {CALLS}
            ringtap snapshot -s || echo refused $?
            {first}; load getppid 7; ringtap extract -o second""")
        assert "refused 1" in done.out and "no room to save" in done.err
        first, second = parse_snapshots(done.err)
        gone = int(re.search(r"no room to keep (\d+)", done.err)[1])
        assert first.events >= CALLS and not first.lost + first.overwritten
        assert counts_of(t, "first") == (first.events, 0)
        assert counts_of(t, "second") == (second.events, second.overwritten)
        assert second.overwritten == gone and not second.lost
        assert 7 <= second.events + gone - first.events < 20


@long_form
def test_a_disk_keeps_all_for_the_next_snapshot(t):
    t.need_guest()
    t.here("truncate -s 256M disk.img; mkfs.ext4 -q -b 4096 disk.img")
    done = t.sh(f"""
        modprobe -a loop ext4; mount -o loop disk.img /var/tmp
        ({LIMITED}
        start; load getppid {CALLS}; ringtap snapshot -s; load getppid 7
        ringtap snapshot -o first; ringtap extract -s -o saved
        ls -A /var/tmp >left; ringtap extract -o last.dat)
        umount /var/tmp; rm disk.img""")
    assert "no room" not in done.err
    assert (t / "left").read_text() == "lost+found\n"
    saved, lost = counts_of(t, "saved")
    assert saved >= CALLS and not lost
    assert counts_of(t, "first") == counts_of(t, "last.dat") == (saved + 7, 0)


def test_a_wrapped_buffer_and_a_spike(t):
    """The snapshot goes to the shared folder, which uses no guest memory."""
    t.need_guest()
    t.sh(f"""{LIMITED}
        start -b 12M -P $$ -c --snapshot-on ringtap_test:sized \\
            --snapshot-dir $here/spikes --snapshot-interval 1h
        load getppid {CALLS} >run; job sized 1
        wait_for test -e $here/spikes/default-spike-000001; ringtap reset""")
    kept, lost = counts_of(t, "spikes/default-spike-000001")
    assert 0 < lost < CALLS / 3 and CALLS < kept + lost < CALLS + 20
