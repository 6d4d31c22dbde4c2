# SPDX-License-Identifier: GPL-2.0-only
"""Tests that need the debug kernel.

They run last, so that they also detect leaks and locking errors of other
tests.
"""

from bursts import EVENTS
from kernels import only_with

DEBUGFS = """
mountpoint -q /sys/kernel/debug || mount -t debugfs none /sys/kernel/debug
cd /sys/kernel/debug
"""


@only_with("FAILSLAB")
def test_each_allocation_may_fail(t):
    out = t.sh(DEBUGFS + """
        echo N | tee fail*/ignore-gfp-* >/dev/null
        echo 0 | tee fail*/verbose >fail_page_alloc/min-order
        mkdir $T/instances/client; trap 'rmdir $T/instances/client' EXIT
        client starve""").out
    failures = {name: int(count)
                for name, _, count in map(str.split, out.splitlines())}
    for name in "open", "setup", "direct", "ring", "allocate", "stream":
        assert failures[name] > 1, out


@only_with("DEBUG_KMEMLEAK")
def test_nothing_has_leaked(t):
    t.record(f"{EVENTS} -e syscalls -p function -l vfs_read -F load mixed 1")
    # kmemleak reports an object only if it is 5 s old and two scans have found
    # no pointer to it.
    leaks = t.sh(DEBUGFS + """
        rmmod ringtap; echo scan >kmemleak; sleep 5; echo scan >kmemleak
        cat kmemleak; insmod $MODULES/kmod/ringtap.ko""").out
    assert not leaks, leaks


@only_with("PROVE_LOCKING")
def test_lockdep_is_still_on(t):
    """lockdep disables itself at its first report, even one during boot."""
    t.sh("grep -x ' debug_locks: *1' /proc/lockdep_stats")
