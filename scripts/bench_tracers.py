# SPDX-License-Identifier: GPL-2.0-only
"""Runs a workload under each tracer, and counts the events in the output."""

import re
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Optional, Sequence

import bench_perfetto
from guest import TOP, Guest

PEERS = ("trace-cmd", "LTTng", "perf", "Perfetto")
# The root (see fetch-root) with Debian sid's versions of the other tracers.
# The guest runs in this root, and so do the readers on the host.
ROOT = "peers"

# With these QEMU options, the guest's clock advances 1 ns per instruction and
# skips idle time. Nehalem is chosen because it lacks the ERMS feature. With
# ERMS, copies use `rep movsb`, which counts as one instruction per byte.
COUNTING = ("-accel", "tcg", "-icount", "shift=0,sleep=off", "-cpu", "Nehalem")

# The output is on tmpfs, so that disk speed does not affect the results.
OUT = "/dev/shm/ringtap-bench"
SCHED = ("sched_switch", "sched_waking", "sched_wakeup")

FTRACE_OPTIONS = {
    "syscalls": "-e raw_syscalls",
    "sched": " ".join(f"-e {name}" for name in SCHED),
    "all sched": "-e sched",
    "function": "-p function",
    # Without -F, trace-cmd traces its own reader, and cannot keep up.
    "graph": "-p function_graph -F -c",
    # On x86-64, 110 is getppid, and 1000 is no system call.
    "kept": "-e raw_syscalls -f 'id == 110'",
    "dropped": "-e raw_syscalls -f 'id == 1000'",
    "filemap": "-e filemap",
    "tcp": "-e tcp",
    "stacks": "-e sched_switch -T",
}
PERF_EVENTS = {
    "syscalls": "raw_syscalls:sys_enter,raw_syscalls:sys_exit",
    "sched": ",".join(f"sched:{name}" for name in SCHED),
}
LTTNG_EVENTS = {"syscalls": "--syscall getppid", "sched": ",".join(SCHED)}


@dataclass
class Run:
    text: str
    events: int = 0
    lost: int = 0
    size: int = 0


def boot(kernel: str, folder: Path, seconds: int, cpus: int = 2,
         machine: Sequence[str] = (), boot_options: str = "") -> Guest:
    return Guest(kernel, folder, seconds, cpus, machine, boot_options,
                 root=ROOT, tuning="")


def output_of(command: str) -> str:
    return subprocess.run(["bash", "-c", command], check=True, text=True,
                          errors="replace", stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT).stdout


def sum_of(pattern: str, text: str) -> int:
    return sum(map(int, re.findall(pattern, text)))


class Rig:
    """The machine to measure on: a guest, or the host if `guest` is None."""

    def __init__(self, kernel: str, folder: Path, guest: Optional[Guest],
                 wall_clock: bool, peers: str) -> None:
        self.kernel = kernel
        self.folder = folder
        self.guest = guest
        self.in_root = f"{TOP}/scripts/in-root {ROOT}" if guest else ""
        self.repeats = 5 if wall_clock else 1
        self.sh(f"[ -e /sys/module/ringtap ] || "
                f"insmod {TOP}/build/{kernel}/kmod/ringtap.ko; sleep 20")
        self.tracers = ["ringtap"] + [
            peer for peer in peers.split(",") if self.set_up(peer)]

    def sh(self, script: str) -> str:
        script = (f"set -e; exec 2>&1; PATH={TOP}:{TOP}/build/tools:$PATH\n"
                  f"{script}")
        if not self.guest:
            return output_of(f"cd {shlex.quote(str(self.folder))}; {script}")
        result = self.guest.run(script, self.folder, 1500)
        if result.status:
            raise RuntimeError(f"{script}\n{result.out[-3000:]}")
        return result.out

    def set_up(self, peer: str) -> bool:
        if peer != "LTTng":
            return bool(self.sh(f"type -P {peer.lower()} || true"))
        if not self.guest:
            return "ready" in self.sh("lttng list -k && echo ready || true")
        modules = TOP / "build" / self.kernel / "lttng"
        if not (modules / "built").exists():
            return False
        # lttng-sessiond loads LTTng's modules with modprobe, so they must
        # appear under /lib/modules.
        self.sh(f"""
            dir=/lib/modules/$(uname -r); mkdir /run/modules
            cp $dir/modules.{{order,builtin*}} {modules}/modules/* /run/modules
            mount --bind /run/modules $dir; depmod
            nice -n -20 lttng-sessiond --daemonize --kmod-probes=sched""")
        return True

    def record(self, tracer: str, kind: str, workload: str, kib: int,
               options: str = "") -> Optional[Run]:
        """Records `workload` with `tracer`, using `kib` KiB of buffer per CPU.

        Returns None if the tracer cannot record this `kind` of event.
        """
        ftrace = f"{FTRACE_OPTIONS[kind]} -C mono -b {kib} {options} -o {OUT}"
        if tracer == "ringtap":
            script = f"ringtap record {ftrace} {workload}"
        elif tracer == "trace-cmd":
            script = (f"trace-cmd record --file-version 6 {ftrace} {workload}"
                      "; trace-cmd reset")
        elif tracer == "perf" and kind in PERF_EVENTS:
            script = (f"perf record -a -k mono --no-buildid -m {kib}K -o {OUT}"
                      f" {options} -e {PERF_EVENTS[kind]} -- {workload}")
        elif tracer == "LTTng" and kind in LTTNG_EVENTS:
            script = f"""
                lttng create bench --output={OUT}
                lttng enable-channel -k --subbuf-size={kib // 8}k \\
                    --num-subbuf=8 --read-timer=5000 one
                lttng enable-event -k -c one {LTTNG_EVENTS[kind]}
                lttng start; {workload}; lttng stop; lttng destroy"""
        elif tracer == "Perfetto" and kind in PERF_EVENTS:
            script = bench_perfetto.script(PERF_EVENTS[kind].split(","), kib,
                                           workload, OUT)
        else:
            return None
        run = Run(self.sh(f"rm -rf {OUT}*\n{script}\n"
                          f"cp -r {OUT} out; rm -rf {OUT}*"))
        self.count(tracer, run)
        output_of(f"rm -rf {self.folder}/out")
        return run

    def count(self, tracer: str, run: Run) -> None:
        out = self.folder / "out"
        if tracer == "trace-cmd":
            totals = output_of(f"{TOP}/build/tools/dat-dump {out} | awk '$3 > "
                               "0 { lost += $3 } END { print NR, lost + 0 }'")
            run.events, run.lost = map(int, totals.split())
            # `trace-cmd dump` fails on a file that has no events.
            stats = run.events and output_of(
                f"trace-cmd dump --options -i {out}")
            run.lost = max(run.lost, sum_of(r"\noverrun: (\d+)", stats or ""))
            run.size = sum_of(r"(\d+) bytes in size", run.text)
        elif tracer == "perf":
            text = output_of(
                f"{self.in_root} perf script -f -i {out} --show-lost-events "
                "-F cpu,event | awk '/PERF_RECORD_LOST/ { print; next } "
                "/:/ { n++ } END { print n, \"kept\" }'")
            run.events = sum_of(r"(\d+) kept", text)
            run.lost = sum_of(r"LOST lost (\d+)", text)
            run.size = out.stat().st_size
        elif tracer == "Perfetto":
            run.events, run.lost = bench_perfetto.count(out.read_bytes())
            run.size = out.stat().st_size
        else:
            run.size = sum(file.stat().st_size for file in
                           out.glob("kernel/*_[0-9]*"))
            if any(out.glob("kernel/*.zst")):
                output_of(f"zstd -dq --rm {out}/kernel/*.zst")
            text = output_of(f"{self.in_root} babeltrace2 {out} "
                             "-c sink.utils.counter -p step=+0")
            run.events = sum_of(r"(\d+) Event message", text)
            if sum_of(r"(\d+) Discarded", text):
                run.lost = sum_of(r"discarded (\d+) event", output_of(
                    f"{self.in_root} babeltrace2 {out} >/dev/null"))
