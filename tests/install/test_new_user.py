# SPDX-License-Identifier: GPL-2.0-only
"""Installs ringtap in a guest, in the ways that a new user would.

`make check-install` builds the packages first. These tests are slow, because
DKMS compiles the module under emulation.
"""

from guest import KERNELS, TOP
from harness import parse_summary
from readers import read, report

# Reset PATH, so that the ringtap in the source tree cannot be found.
AS_USER = "PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin\n"

STATE = """
find /usr/local /usr/bin /usr/src /usr/share/{man,doc,bash-completion} \\
    /usr/include/linux /lib/systemd/system /lib/modules/$(uname -r)/ \\
    /var/lib/dkms -maxdepth 3 -name '*ringtap*' 2>/dev/null || :
"""


def give_headers(t):
    """Links the kernel headers into place, as linux-headers would."""
    t.sh(f"ln -sfn {(KERNELS / t.target.name / 'headers').resolve()} "
         "/lib/modules/$(uname -r)/build")


def patiently(t, script):
    """Runs a script that may take longer than the time limit of t.sh()."""
    (t / "job.sh").write_text(f"set -e\n{AS_USER}{script}\n")
    t.sh("rm -f /run/status; "
         "{ bash job.sh && :; echo $? >/run/status; } &>job.log </dev/null &")
    while not (status := t.sh("sleep 15; cat /run/status", None).out):
        continue
    assert status == "0\n", (t / "job.log").read_text()[-3000:]


def use_it(t):
    for output, name in ("", "trace.ctf"), ("-o trace.dat", "trace.dat"):
        summary = parse_summary(t.sh(AS_USER + f"""
            ! test -e /sys/module/ringtap || exit
            ringtap record -e sched {output} sleep 1; rmmod ringtap"""))
        assert summary.path == "module" and summary.direct
        assert len(read(t / name)) == summary.events > 0
    assert any("sleep-" in line for line in report(t / "trace.dat"))


def test_from_the_packages(t):
    t.here("apt-get download -qq -o APT::Sandbox::User=$(id -un) dkms "
           f"lsb-release; cp {TOP}/build/deb/ringtap{{,-dkms}}_*.deb .")
    give_headers(t)
    # All the event headers would take hours under emulation.
    patiently(t, "DIRECT_HEADERS=sched dpkg -i --no-triggers *.deb")
    assert "DKMS" in t.sh("modinfo -F signer ringtap").out
    use_it(t)
    t.sh("dpkg -L ringtap | grep -q man1/ringtap-record.1")
    patiently(t, "dpkg --purge --no-triggers ringtap ringtap-dkms")
    assert t.sh(STATE).out == ""


def test_from_a_clone(t):
    """Builds on the host, which has the guest's compiler and is faster."""
    t.here(f"git clone -q file://{TOP} clone; env -u MAKEFLAGS make -C clone "
           f"KDIR={KERNELS / t.target.name / 'headers'}")
    give_headers(t)
    patiently(t, "make -C clone install")
    use_it(t)
    patiently(t, "make -C clone uninstall")
    assert t.sh(STATE).out == ""
    t.sh("modprobe ringtap", 1)
