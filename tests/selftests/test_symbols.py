# SPDX-License-Identifier: GPL-2.0-only
"""Checks that an address is named after the function it held at that time."""

import re

from kernels import with_symbols
from readers import read_ctf, report

RESTRICT = "/proc/sys/kernel/kptr_restrict"
VFS_READ = "-p function -l vfs_read -F"


@with_symbols
def test_names_that_kptr_restrict_hides(t):
    t.need_guest()
    # The outer recording counts the inner recorders' writes to the sysctl.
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
    """Kills the recorder while it has kptr_restrict lowered.

    A FIFO is mounted over /proc/kallsyms, so the recorder blocks in open().
    """
    t.need_guest()
    t.sh(f"""
        old=$(<{RESTRICT}); trap 'echo $old >{RESTRICT}; rm /run/stuck' EXIT
        echo 2 >{RESTRICT}; mkfifo /run/stuck
        unshare -m sh -c 'mount --bind /run/stuck /proc/kallsyms
            exec ringtap record -e sched --all-symbols -o out.dat true' &
        wait_for grep -q 1 {RESTRICT}
        kill -KILL $!
        wait_for grep -q 2 {RESTRICT}
        wait_for eval '! pgrep ringtap-guard'""")


def callers_in(text):
    """Returns the callers in function events, without BPF programs' hashes."""
    return re.findall(r"(?: <-- |parent_ip=|parent_ip_symbol = .)"
                      r"(?:bpf_prog_\w{16}_)?([^\s\"]+)", text)


def every_reading(t, name):
    t.here(f"ringtap convert {name} {name}.dat\n"
           f"ringtap convert --symbols {name}.dat {name}.again")
    yield "\n".join(report(t / f"{name}.dat", "-O", "parent"))
    for command in (f"ringtap report -R {name}", f"babeltrace2 {name}",
                    f"ringtap report -R {name}.dat",
                    f"babeltrace2 {name}.again"):
        yield t.here(command).out


@with_symbols
def test_code_that_comes_and_goes(t):
    """Each module or BPF program reuses the addresses of the previous one."""
    t.need_guest()
    (t / "job").write_text("""
        set -e
        for on in 0 1; do echo $on >/sys/devices/system/cpu/cpu1/online; done
        modprobe dummy numdummies=1; rmmod dummy
        modprobe ifb numifbs=1; rmmod ifb
        for name in one two three; do taskset -c 1 bpf-call $name; done""")
    traced = "-p function -l ether_setup -l '*rtnl_link_register' " \
             "-l bpf_user_rnd_u32"
    t.sh(f"""ringtap stream -e kmalloc \
                -f 'comm == "modprobe"' >live \
                ringtap record --symbols {traced} -o out bash job""")
    for text in every_reading(t, "out"):
        assert callers_in(text) == [
            "dummy_init_module", "dummy_setup", "ifb_init_module", "ifb_setup",
            "one", "two", "three"], text
    assert "ifb_dev_init" in (t / "live").read_text()
    assert (t / "out/kernel/.ringtap/moves").exists()


@with_symbols
def test_a_module_that_goes_keeps_its_names(t):
    t.need_guest()
    # Reload the module first. If its events were ever enabled in the top
    # instance, ftrace would clear that ring when the module is unloaded.
    t.sh("rmmod ringtap_test; insmod $MODULES/tests/ringtap_test.ko")
    for path, options in ("module", ""), ("user space", "--no-module"):
        t.record(f"{options} --symbols -B top -o out bash -c "
                 "'job printk 1; rmmod ringtap_test'", path)
        t.sh("insmod $MODULES/tests/ringtap_test.ko")
        event, = read_ctf(t / "out").named("bprint")
        assert event["text"] == "number 1 of ringtap_test"
        t.here("ringtap convert out out.dat")
        assert f" {event['ip_symbol']}: number" in report(t / "out.dat")[-1]
        assert f" {event['ip_symbol']}\t[ringtap_test]" in (
            t / "out/kernel/.ringtap/kallsyms").read_text()


def test_symbols_are_not_read_without_a_use(t):
    """kallsyms must not be read if no recorded event has a function address.

    One enabled event has such a field, but that event never occurs.
    """
    t.need_guest()
    (t / "inner").write_text("""
        for out in out out.dat; do
            ringtap record -e sched_switch -o $out \\
                -e sched_kthread_work_execute_start true
        done""")
    t.record("--names ftrace --kprobe 'p:opened kallsyms_open' -o opens "
             "bash inner")
    assert read_ctf(t / "out") and not read_ctf(t / "opens")
