# SPDX-License-Identifier: GPL-2.0-only
"""Checks that the commands in the documentation work exactly as written."""

import re
import textwrap

from background import CYCLICTEST, markers
from guest import TOP
from kernels import long_form, with_symbols
from readers import load_run, read, report

# Sets up what the recipes assume: ssh, a program ./app, a collector, a
# container's process and a trace of LTTng.
STAGE = f"""
mount -t cgroup2 none /sys/fs/cgroup; mkdir /sys/fs/cgroup/box
while :; do sleep .2; done &>/dev/null &
echo $! | tee contained >/sys/fs/cgroup/box/cgroup.procs
mkdir lttng-traces
tar -xf {TOP}/tests/compat/peers/peers.tar.xz -C lttng-traces lttng
mv lttng-traces/{{lttng,session}}
mkdir bin
printf '#!/bin/sh\\nshift; exec "$@"\\n' >bin/ssh
printf '#!/bin/sh\\nlate app woken 20\\n' >app
echo 'sh -c "kill -SEGV \\$\\$"; true' >>app
chmod +x app bin/*
echo 127.0.0.1 collector >>/etc/hosts
lttng-relayd -o $PWD/fleet -C tcp://127.0.0.1:5342 -D tcp://127.0.0.1:5343 \\
    &>/dev/null &
echo $! >relayd
wait_for grep -q ':14DF 00000000:0000 0A' /proc/net/tcp
"""

# Lower cyclictest's threshold to 1 us, because a fast machine might never
# exceed the threshold in the recipe.
COMMANDS = CYCLICTEST.replace('"$@"\n}', '"$@" --breaktrace 1\n}') + """
PATH=$PWD/bin:$PATH PID=$(<contained)
"""


class Run:
    """One run of a recipe's commands.

    Each recipe runs twice, and `number` is 1 or 2.
    """

    def __init__(self, t, block, number):
        self.t, self.number = t, number
        self.began = load_run(t.sh("load getppid 1").out)[2]
        self.out = t.sh(COMMANDS + block).out

    def prints(self, pattern):
        return re.search(pattern, self.out)

    def wrote(self, name="trace.ctf"):
        """Reads the trace `name`, and checks that this run recorded it."""
        trace = read(self.t / name)
        assert trace[0].time > self.began, name
        return trace


def crash(run):
    return all(any(event["sig"] == 11
                   for event in run.wrote(name).named("signal_generate"))
               for name in (f"snapshots/default-spike-00000{run.number}",
                            "now.ctf"))


def fleet(run):
    return run.t.here("babeltrace2 fleet").out.count(
        'filename = "./app"') == run.number


def modules_events(run):
    return run.wrote().named("module_load") and "nbd_send_request" in (
        run.t / "trace.ctf/kernel/metadata").read_text(errors="replace")


# One entry for each command block in recipes.rst, in order. The key is text
# that identifies the block, and the value checks the block's result.
RESULTS = {
    "-o late.ctf": lambda run: run.wrote("late.ctf") and run.prints(
        r"(?s)app-\d+ waited .* In the way.*ringtap report .*\|#"),
    "analyze irq": lambda run: report(run.t / "late.dat") and run.prints(
        r"(?s) softirq .*Migrations.* app-"),
    "--snapshot-on-latency": lambda run: run.prints(
        r"app-\d+ waited .* In the way"),
    "offcpu": lambda run: run.prints(
        r"(?s) S +app +\S+\n +do_wait .* wait4 .*Block requests"),
    "--cgroup": lambda run: run.prints(r"\d +0 +clock_nanosleep\n"),
    "analyze functions": lambda run: run.wrote("trace.dat") and run.wrote()
    and run.prints(r"(?s) 1?\d  do_sys_openat2\n.*\|  do_sys_openat2\(\) \{"
                   r".*=> ksys_read"),
    "--snapshot-on": crash,
    "cyclictest": lambda run: "hit latency threshold" in "".join(
        markers(run.wrote("spike.dat"))),
    "--rotate-time": lambda run: run.wrote("days/chunk-000002").named(
        "sched_switch"),
    "ssh board": lambda run: run.wrote("board.dat").named("sched_switch"),
    "net://": fleet,
    "lttng.dat": lambda run: read(run.t / "lttng.dat").named("sched_switch"),
    "-e kmem": lambda run: {"kmalloc", "kfree"} & run.wrote().names() == {
        "kmalloc"},
    "modprobe": modules_events,
    "--kprobe": lambda run: run.prints('myopen: .*path="/'),
    "--uprobe": lambda run: run.prints(r"(?s) opened: .*=> \w*open"),
    "--context": lambda run: run.wrote() and 'procname = "app"' in run.t.here(
        "babeltrace2 trace.ctf").out,
    "-B top": lambda run: run.wrote().named("sched_switch"),
}


@with_symbols
@long_form
def test_recipes_work_twice_running(t):
    t.need_guest()
    text = (TOP / "Documentation/recipes.rst").read_text()
    blocks = re.findall(r"::\n\n((?:    .*\n)+)", text)
    assert len(blocks) == text.count("::\n")
    t.sh(STAGE)
    for block, (words, check) in zip(blocks, RESULTS.items(), strict=True):
        assert words in block, block
        for number in 1, 2:
            assert check(Run(t, textwrap.dedent(block), number)), (
                number, block)
    t.sh("kill $(<relayd) $(<contained); rmmod nbd\n"
         "wait_for rmdir /sys/fs/cgroup/box; umount /sys/fs/cgroup")


def test_completion_of_the_kernels_names(t):
    offered = t.sh(f"""
        . /usr/share/bash-completion/bash_completion
        . '{TOP}/scripts/dist/completion.bash'
        offer() {{
            COMP_WORDS=(ringtap record "$@") COMP_CWORD=$(($# + 1))
            COMP_LINE="${{COMP_WORDS[*]}}" COMP_POINT=99
            _ringtap; echo "${{COMPREPLY[*]}}"
        }}
        set +e +o pipefail
        offer -e sched_swit; offer -p function_; offer -l do_sys_openat
        offer -C mono_""").out.splitlines()
    assert offered == ["sched_switch", "function_graph", "do_sys_openat2",
                       "mono_raw"]
