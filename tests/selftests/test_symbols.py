# SPDX-License-Identifier: GPL-2.0-only
"""Every address has the name of the function that was there at the time."""

from kernels import with_symbols
from readers import read_ctf, report

RESTRICT = "/proc/sys/kernel/kptr_restrict"
VFS_READ = "-p function -l vfs_read -F"


@with_symbols
def test_names_that_kptr_restrict_hides(t):
    t.need_guest()
    # The outer recording shows each change to the sysctl.
    (t / "inner").write_text(f"""
        set -e
        ringtap record -e sched_switch -o unneeded true
        ringtap record --symbols {VFS_READ} -o out cat /proc/version""")
    result = t.sh(f"""
        old=$(<{RESTRICT}); trap 'echo $old >{RESTRICT}' EXIT
        echo 2 >{RESTRICT}
        ringtap record --names ftrace -o changes \\
            --kprobe 'p:change proc_sys_write' bash inner >/dev/null
        cat {RESTRICT}
        unshare -m sh -c 'mount --bind -o ro /proc/sys /proc/sys
            ringtap record {VFS_READ} -o hidden cat /proc/version' \\
            >/dev/null 2>hidden.log""")
    assert result.out == "2\n" and "hides" not in result.err
    assert len(read_ctf(t / "changes")) == 2
    assert {e["ip_symbol"] for e in read_ctf(t / "out")} == {"vfs_read"}
    t.here("ringtap convert out out.dat")
    assert all("vfs_read" in line for line in report(t / "out.dat"))
    assert "hides its symbols" in (t / "hidden.log").read_text()


def test_a_kill_puts_kptr_restrict_back(t):
    """The open() of a pipe keeps the recorder where the sysctl is lowered."""
    t.need_guest()
    t.sh(f"""
        old=$(<{RESTRICT}); trap 'echo $old >{RESTRICT}; rm /run/stuck' EXIT
        echo 2 >{RESTRICT}; mkfifo /run/stuck
        unshare -m sh -c 'mount --bind /run/stuck /proc/kallsyms
            exec ringtap record -e sched_switch -o out.dat true' &
        wait_for grep -q 1 {RESTRICT}
        kill -KILL $!
        wait_for grep -q 2 {RESTRICT}
        wait_for eval '! pgrep ringtap-guard'""")
