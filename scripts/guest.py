# SPDX-License-Identifier: GPL-2.0-only
"""Boots a Debian kernel in QEMU, and runs shell scripts in the guest.

The guest sees the host's files, but its changes to them stay in its memory.
Only writes to the shared folder reach the host. That folder has the same path
on both sides. A guest that is given its own root (see fetch-root) sees the
source tree, its modules and the shared folder, but no other host files.
"""

import os
import re
import shlex
import socket
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence

TOP = Path(__file__).resolve().parent.parent
KERNELS = Path(os.environ.get("RINGTAP_KERNELS_DIR", TOP / "build/kernels"))
BOOT_SECONDS = 400
# Boot options that speed up the tests. With norandmaps, a program always has
# the same addresses, so QEMU can reuse its translated code. Expedited RCU
# grace periods also help to expose a probe that still runs after its data is
# freed. The inline probes need the TSC, which the kernel would give up when
# the host stalls the guest.
FOR_TESTS = ("norandmaps rcupdate.rcu_expedited=1 hardened_usercopy=off "
             "audit=0 psi=0 lsm=lockdown damon_stat.enabled=0 tsc=reliable")


class GuestLost(Exception):
    """The guest crashed, hung or ran out of time."""


@dataclass
class Result:
    status: int
    out: str
    err: str


def accelerator() -> list[str]:
    # Check the CPU flags too. Without hardware support, /dev/kvm can still
    # exist, and a guest that uses it hangs.
    has_flag = re.search(r"\b(vmx|svm)\b", Path("/proc/cpuinfo").read_text())
    if has_flag and os.access("/dev/kvm", os.R_OK | os.W_OK):
        return ["-accel", "kvm", "-cpu", "host"]
    # Emulate all CPUs in one thread. With a thread per CPU, QEMU 7.2 sometimes
    # runs a stale copy of code that another CPU is patching, and the guest
    # then crashes when an event is enabled.
    return ["-accel", "tcg,thread=single", "-cpu", "Nehalem"]


def is_arm64(kernel: str) -> bool:
    return "arm64" in kernel


def programs(kernel: str) -> list[Path]:
    """Returns the folders with ringtap and the test tools for `kernel`."""
    if is_arm64(kernel):
        return [TOP / "build/arm64", TOP / "build/arm64/tools"]
    return [TOP, TOP / "build/tools", TOP / "build"]


def emulator(kernel: str, machine: Sequence[str]) -> list[str]:
    if not is_arm64(kernel):
        # The debug kernel takes minutes to run the "pc" board's ACPI code.
        board = "q35" if kernel.endswith("-debug") else "pc"
        return ["qemu-system-x86_64", "-M", board, *(machine or accelerator())]
    # The Cortex-A76 supports 16 KiB pages. It also lacks pointer
    # authentication, which is slow to emulate.
    return ["qemu-system-aarch64", "-M", "virt,gic-version=3",
            "-cpu", "cortex-a76", "-accel", "tcg,thread=single"]


def option_value(path: Path) -> str:
    return str(path).replace(",", ",,")


class Guest:
    def __init__(self, kernel: str, shared: Path, seconds: int, cpus: int = 2,
                 machine: Sequence[str] = (), boot_options: str = "",
                 root: str = "", tuning: str = FOR_TESTS) -> None:
        """Boots the guest, and returns when it is ready to run scripts.

        QEMU is terminated after `seconds`, or when the calling thread exits.
        `root` optionally names a root that scripts/fetch-root has unpacked.
        """
        folder = KERNELS / kernel
        release = (folder / "release").read_text().strip()
        self.shared = shared.resolve()
        self.jobs = self.shared / ".guest"
        self.jobs.mkdir(parents=True, exist_ok=True)
        self.console = self.jobs / "console"
        self.job_count = 0
        (self.jobs / "path").write_text(str(self.shared))
        (self.jobs / "modules").write_text(
            str((folder / "root/lib/modules" / release).resolve()))
        root = "arm64" if is_arm64(kernel) else root
        (self.jobs / "root").write_text(
            root and str((KERNELS / "roots" / root).resolve()))
        (self.jobs / "top").write_text(str(TOP))
        self.console.write_text("")
        serial_port = "ttyAMA0" if is_arm64(kernel) else "ttyS0"

        ours, theirs = socket.socketpair()
        share = "local,security_model=none,multidevs=remap"
        self.qemu = subprocess.Popen([
            "setpriv", "--pdeathsig", "TERM",
            "timeout", "-k", "5", str(seconds), *emulator(kernel, machine),
            "-smp", str(cpus), "-m", "2G",
            "-nodefaults", "-display", "none", "-nic", "none", "-no-reboot",
            "-kernel", str(folder / "vmlinuz"),
            "-initrd", str(folder / "initramfs"),
            "-append", f"console={serial_port} loglevel=5 oops=panic panic=-1 "
            "no_timer_check cryptomgr.notests mitigations=off log_buf_len=2M "
            f"init_on_alloc=0 {tuning} {boot_options}",
            "-serial", f"file:{self.console}",
            "-virtfs", f"{share},mount_tag=host,path=/,readonly=on",
            "-virtfs",
            f"{share},mount_tag=shared,path={option_value(self.shared)}",
            "-device", "virtio-serial-pci",
            "-chardev", f"socket,id=jobs,fd={theirs.fileno()}",
            "-device", "virtserialport,chardev=jobs",
        ], stdin=subprocess.DEVNULL, pass_fds=[theirs.fileno()],
            stderr=(self.jobs / "qemu.log").open("w"))
        theirs.close()
        self.socket = ours
        self.replies = ours.makefile("r")
        self.read_reply(BOOT_SECONDS)

    def read_reply(self, seconds: float) -> str:
        self.socket.settimeout(seconds)
        try:
            line = self.replies.readline()
            problem = "the guest has ended"
        except OSError:
            line = ""
            problem = f"no answer from the guest in {seconds} s"
        if line:
            return line
        self.close()
        log = self.console.read_text(errors="replace").splitlines()[-60:]
        log += (self.jobs / "qemu.log").read_text().splitlines()
        raise GuestLost("\n".join([problem + "; its console ends:", *log]))

    def run(self, script: str, folder: Path, seconds: float) -> Result:
        if self.qemu.poll() is not None:
            raise GuestLost("the guest has ended")
        self.job_count += 1
        (self.jobs / f"{self.job_count}.sh").write_text(
            f"cd {shlex.quote(str(folder))} || exit\n{script}\n",
            errors="surrogateescape")
        self.socket.sendall(f"{self.job_count}\n".encode())
        status = int(self.read_reply(seconds))
        out, err = ((self.jobs / name).read_text(errors="surrogateescape")
                    for name in ("job.out", "job.err"))
        return Result(status, out, err)

    def close(self) -> None:
        """Terminates QEMU at once, without shutting the guest down."""
        self.qemu.terminate()
        self.qemu.wait()

    def __enter__(self) -> "Guest":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
