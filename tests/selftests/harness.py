# SPDX-License-Identifier: GPL-2.0-only
"""Runs the shell commands of a test on its target: a guest or the host.

The test's Python code always runs on the host, where it is not emulated.
"""

import re
import shlex
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from guest import KERNELS, TOP, Guest, Result, programs

SAMPLES = TOP.parent / "shared/samples"
COMMAND_SECONDS = 300
GUEST_SECONDS = 5000

PRELUDE = """
set -e -o pipefail
PATH={programs}:$PATH:/usr/sbin:/sbin
T=/sys/kernel/tracing MODULES={top}/build/{kernel}
unset RINGTAP_FORMAT SUDO_UID
job() {{ echo "$*" >/sys/module/ringtap_test/parameters/run; }}
wait_for() {{
    local end=$((SECONDS + 150))
    until "$@"; do
        ((SECONDS < end)) || {{ echo "waited in vain: $*" >&2; return 1; }}
        sleep .05
    done
}}
is_read() {{ ! grep -q '^entries: [1-9]' $T/instances/$1/per_cpu/*/stats; }}
# `trace-cmd record` loses a CPU whose reader starts after the command ends.
# So the command waits for this. One that must not, as with -F, has peer_trace.
peer_is_reading() {{ ! grep -qs "(trace-cmd) [^S] $PPID " /proc/[0-9]*/stat; }}
peer_trace() {{
    trace-cmd start "${{@:2}}"; trace-cmd stop; trace-cmd extract -o $1
}}
export -f job wait_for is_read peer_is_reading
export T MODULES
"""

# LTTng's daemon ends with the script that starts it.
START_SESSIOND = """
lttng-sessiond --no-kernel --daemonize --pidfile /run/sessiond.pid
daemon=$(</run/sessiond.pid)
trap 'kill $daemon; wait_for test ! -e /proc/$daemon/fd/0' EXIT
"""

LOAD_MODULES = """
[ -e /sys/module/ringtap ] || insmod $MODULES/kmod/ringtap.ko
[ -e /sys/module/ringtap_test ] || insmod $MODULES/tests/ringtap_test.ko
"""

# Prints every setting that a recording could leave changed. It starts few
# processes, because that is slow in a guest.
STATE = """
cd $T
echo instances/*
grep -H '' tracing_on current_tracer trace_clock buffer_size_kb set_event \\
    buffer_percent tracing_cpumask trace_options dynamic_events \\
    set_ftrace_{filter,notrace,pid,notrace_pid} set_event_pid \\
    set_graph_function max_graph_depth saved_cmdlines_size \\
    options/{func_stack_trace,funcgraph-irqs} events/sched/*/filter \\
    /proc/sys/kernel/ftrace_enabled /sys/module/ringtap/refcnt
"""

# Shortens /proc/kallsyms to 100 lines. An emulated CPU takes seconds to list
# all symbols, and ringtap reads them for each trace.dat.
HIDE_SYMBOLS = """
grep -m 1 -A 99 ' T _stext$' /proc/kallsyms >/run/kallsyms
mount --bind /run/kallsyms /proc/kallsyms
"""

KERNEL_TROUBLE = re.compile(
    r"WARNING:|BUG:|UBSAN:|Oops|Call [Tt]race|detected stall|blocked for more|"
    r"NMI rec|oom-killer")


class Skip(Exception):
    pass


@dataclass
class Summary:
    events: int
    lost: int
    lost_by_cpu: dict
    has_gap: bool
    path: str
    direct: int
    ring: int
    result: Result


def parse_summary(result, text=None):
    text = result.err if text is None else text
    totals = re.search(r"recorded (\d+) events, (\d+)( and more)? lost", text)
    assert totals, text
    lanes = re.search(r"through the module, with (\d+) kinds of event on the "
                      r"direct lane and (\d+)", text)
    assert lanes or "without the module" in text, text
    by_cpu = re.findall(r"CPU (\d+) lost (\d+) events", text)
    return Summary(int(totals[1]), int(totals[2]),
                   {int(cpu): int(count) for cpu, count in by_cpu},
                   bool(totals[3]), "module" if lanes else "user space",
                   int(lanes[1]) if lanes else 0,
                   int(lanes[2]) if lanes else 0, result)


def run_here(script, folder):
    done = subprocess.run(["bash", "-c", script], cwd=folder, text=True,
                          errors="surrogateescape", capture_output=True,
                          stdin=subprocess.DEVNULL, timeout=COMMAND_SECONDS)
    return Result(done.returncode, done.stdout, done.stderr)


class Context:
    """The argument `t` of every test. `t / name` is a path in its folder."""

    def __init__(self, target, folder):
        self.target = target
        self.folder = folder

    def __truediv__(self, name):
        return self.folder / name

    def here(self, script, status=0):
        """Runs bash on the host. This is faster, if no kernel is needed."""
        return self.sh(script, status, run_here)

    def sh(self, script, status=0, run=None):
        """Runs bash as root on the kernel under test.

        The script must exit with `status`, unless that is None.
        """
        path = ":".join(map(str, programs("" if run else self.target.name)))
        prelude = PRELUDE.format(top=shlex.quote(str(TOP)),
                                 programs=shlex.quote(path),
                                 kernel=self.target.name)
        result = (run or self.target.run)(prelude + script, self.folder)
        assert status is None or result.status == status, (
            f"exit {result.status} of: {script}\n{result.out[-2000:]}\n"
            f"{result.err[-4000:]}")
        # ringtap does not pass on the exit status of a recorded command, so
        # detect a wait_for timeout by its message.
        assert "waited in vain" not in result.err, result.err[-4000:]
        return result

    def record(self, arguments, path="module", program="ringtap"):
        summary = parse_summary(self.sh(f"{program} record {arguments}"))
        assert summary.path == path, summary.result.err
        return summary

    def summary(self, name, path="module"):
        """Parses a recording's summary from its stderr, saved in `name`."""
        summary = parse_summary(None, (self / name).read_text())
        assert summary.path == path, (self / name).read_text()
        return summary

    def refuses(self, command, status, *words):
        """Checks that `command` fails with `status` and creates no file.

        It must print one message that has all of `words`. Returns the message.
        """
        before = self.files()
        message = self.sh(command, status).err
        assert message.count("ringtap: ") == 1, message
        assert all(word in message for word in words), message
        assert self.files() == before, command
        return message

    def files(self):
        return {path for path in self.folder.rglob("*")
                if ".guest" not in path.parts}

    def sample(self, name):
        if not (SAMPLES / name).exists():
            raise Skip(f"there is no sample {name}")
        return SAMPLES / name

    def in_root(self, name):
        """Returns the prefix that runs a command in the root `name`."""
        if not (KERNELS / "roots" / name).exists():
            raise Skip(f"there is no root {name}; see `make test-peers`")
        return TOP / "scripts/in-root", name

    def released(self):
        """Returns the path of the last released program."""
        program = TOP / "build/released/ringtap"
        if not program.exists():
            raise Skip("the release is not built; see `make test-peers`")
        return program

    def rounds(self, short, long):
        """Returns `long` under `tests/run --long`, and otherwise `short`."""
        return long if self.target.is_long else short

    def need_guest(self):
        if not isinstance(self.target, GuestTarget):
            raise Skip("this would change the machine for good")

    def another_guest(self, **options):
        """Returns a second guest with the same kernel. Use it in `with`.

        The two guests share the test's folder.
        """
        self.need_guest()
        return GuestTarget(self.target.name, self.folder, **options)


class Offline:
    """The target for tests that do not use the kernel's tracing."""

    name = "offline"
    is_long = is_whole = False

    def __init__(self, folder=None):
        self.folder = folder or Path(tempfile.mkdtemp(prefix="ringtap-"))
        # Some tests run a command as another user.
        self.folder.chmod(0o755)

    def run(self, script, folder):
        return run_here(script, folder)

    def run_test(self, function, folder):
        folder.mkdir()
        function(Context(self, folder))

    def close(self):
        shutil.rmtree(self.folder / ".guest", ignore_errors=True)
        if not any(self.folder.iterdir()):
            self.folder.rmdir()


class HostTarget(Offline):
    """The target for tests on the running kernel.

    A test fails if it leaves tracefs changed, or if the kernel logs a warning.
    """

    name = "host"
    state = None

    def prepare(self, t):
        # The first use of ftrace expands its buffers permanently. Trigger that
        # before saving the state.
        t.sh(LOAD_MODULES + ": >>$T/set_event")
        self.state, log = self.look(t)
        self.log_length = len(log)

    def look(self, t):
        text = t.sh(STATE + "echo ===; dmesg").out
        return [part.splitlines() for part in text.split("===\n", 1)]

    def check_kernel(self, t):
        before, self.state = self.state, None
        state, log = self.look(t)
        news = "\n".join(log[self.log_length:])
        assert not KERNEL_TROUBLE.search(news), news
        assert state == before, set(state) ^ set(before)
        self.state, self.log_length = state, len(log)

    def run_test(self, function, folder):
        folder.mkdir()
        t = Context(self, folder)
        if not self.state:
            self.prepare(t)
        function(t)
        self.check_kernel(t)


class GuestTarget(HostTarget):
    def __init__(self, kernel, folder=None, **options):
        super().__init__(folder)
        self.name = kernel
        self.options = options
        self.guest = None
        self.has_symbols = True

    def run(self, script, folder):
        if not self.guest:
            self.guest = Guest(self.name, self.folder, GUEST_SECONDS,
                               **self.options)
        return self.guest.run(script, folder, COMMAND_SECONDS)

    def set_symbols(self, wanted):
        if wanted != self.has_symbols:
            Context(self, self.folder).sh(
                "umount /proc/kallsyms" if wanted else HIDE_SYMBOLS)
        self.has_symbols = wanted

    def run_test(self, function, folder):
        try:
            self.set_symbols(self.is_whole
                             or hasattr(function, "needs_symbols"))
            super().run_test(function, folder)
        except Exception:
            # A failed test may leave state behind, so discard the guest.
            self.shut_down()
            raise

    def shut_down(self):
        if self.guest:
            self.guest.close()
        self.guest = self.state = None
        self.has_symbols = True

    def close(self):
        self.shut_down()
        super().close()

    def __enter__(self):
        return Context(self, self.folder)

    def __exit__(self, *exception):
        log = self.guest.console.read_text(errors="replace")
        self.shut_down()
        assert not KERNEL_TROUBLE.search(log), log


class FreshGuestTarget(GuestTarget):
    """Boots a new guest for each test, without loading any module.

    The test may change anything in the guest.
    """

    def run_test(self, function, folder):
        folder.mkdir()
        with self:
            function(Context(self, folder))
