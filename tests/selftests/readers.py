# SPDX-License-Identifier: GPL-2.0-only
"""Reads traces with babeltrace and trace-cmd into one comparable form."""

import re
import subprocess
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Callable

from guest import TOP

# Use a user namespace, because as real root, `trace-cmd convert` would mount
# the host's tracefs.
TRACE_CMD_CONVERT = "unshare -r trace-cmd convert"

IRQS_OFF, HARDIRQ, SOFTIRQ, NMI = 0x01, 0x08, 0x10, 0x40
# The need-resched flags. Two tracers may record different values for one
# event, because another CPU or an interrupt can set the flags between their
# probes.
NEED_RESCHED = 0x02 | 0x04 | 0x20
EXIT_DEAD, EXIT_ZOMBIE = 0x10, 0x20


@dataclass(eq=False)
class Event:
    time: int
    cpu: int
    name: str
    tid: int
    flags: int
    preempt_count: int
    # Returns the fields and the context. Decoding is lazy, because the tests
    # read the fields of only a few events.
    decode: Callable

    @cached_property
    def fields(self):
        """Values are ints, strings or lists for CTF, Raw for trace.dat."""
        return self.decode()[0]

    @cached_property
    def context(self):
        return self.decode()[1]

    def __repr__(self):
        return (f"<{self.name} at {self.time} on CPU {self.cpu}, tid "
                f"{self.tid}, flags {self.flags:#x}, preempt count "
                f"{self.preempt_count}: {self.fields}>")

    @property
    def level(self):
        """The context: 0 is task, 1 is softirq, 2 is hardirq and 3 is NMI."""
        return (3 if self.flags & NMI else 2 if self.flags & HARDIRQ else
                1 if self.flags & SOFTIRQ else 0)

    @property
    def place(self):
        """A key that groups events which all tracers see in the same order.

        Two tracers' probes for one event run one after the other. An event
        with the same key cannot occur between them. The key includes IRQS_OFF,
        because code at the exit of an interrupt has the level of the
        interrupted code, but has interrupts off. Preemptible events are
        grouped by task, because since Linux 7.0 a task can be preempted
        between two probes.
        """
        can_be_preempted = not (self.level or self.flags & IRQS_OFF
                                or self.preempt_count & 0xf)
        if can_be_preempted:
            return "task", self.tid
        return "CPU", self.cpu, self.level, self.flags & IRQS_OFF

    def __getitem__(self, name):
        value = self.fields[name]
        return value.plain() if isinstance(value, Raw) else value


@dataclass
class Raw:
    type: str
    data: bytes

    def text(self):
        return self.data.split(b"\0")[0].decode(errors="surrogateescape")

    def numbers(self, width):
        order = "big" if "__be" in self.type else "little"
        return [int.from_bytes(self.data[at:at + width], order)
                for at in range(0, len(self.data), width)]

    def plain(self):
        if "char[" in self.type:
            return self.text()
        return self.numbers(8) if "[" in self.type else self.numbers(99)[0]

    def holds(self, value):
        """Returns whether this field equals a CTF or trace.dat value."""
        if isinstance(value, Raw):
            return value.data == self.data or (
                "char[" in self.type and value.text() == self.text()
                and not any(value.data[len(self.data.split(b"\0")[0]):]))
        if isinstance(value, str):
            return value == self.text()
        values = value if isinstance(value, list) else [value]
        if not values:
            return not self.data
        width = len(self.data) // len(values)
        return [v % 256**width for v in values] == self.numbers(width)


class Trace(list):
    """A list of events, with the trace's losses and its state dump.

    `lost` counts the lost events by CPU, and `gaps` counts the losses of
    unknown size. `state` has the state dump's events, which are not in the
    list.
    """

    def __init__(self, events=()):
        super().__init__(events)
        self.state = []
        self.lost = Counter()
        self.gaps = 0

    def named(self, *names):
        return [e for e in self if e.name.split(":")[-1] in names]

    def names(self):
        return {e.name.split(":")[-1] for e in self}


def output_of(*command):
    done = subprocess.run(command, capture_output=True, timeout=300)
    out, err = (data.decode(errors="surrogateescape")
                for data in (done.stdout, done.stderr))
    assert done.returncode == 0, f"{command}: {err}"
    return out, err


# babeltrace 1.5 does not escape quotes in strings, so the end of a string is
# recognised by the text that follows it.
STRING = {"babeltrace2": r'"((?:[^"\\]|\\.)*)"',
          "babeltrace": r'"(.*?)"(?=, \w+ = | [}\]])'}
LABEL = r'\( "(?:[^"\\]|\\.)*" : container = '
TOKEN = LABEL + r"|(\w+) = |%s|(-?(?:0x)?[0-9A-Fa-f]+)\b|\[\d+\] = |([][{}])"
# Fields to ignore because dat-dump does not print them: the lengths of
# sequences, and the extra common field of the 6.1-rt kernel.
CTF_ONLY_FIELD = r"_\w+_length|common_preempt_lazy_count"
CTF_HEAD = re.compile(r"\{ cpu_id = (\d+) \}, \{ flags = (\w+), "
                      r"preempt_count = (\w+), tid = (-?\d+)")
ESCAPES = {"n": "\n", "t": "\t", "e": "\x1b", "r": "\r"}


def unescape(text):
    return re.sub(r"\\(x..|.)", lambda m: chr(int(m[1][1:], 16))
                  if len(m[1]) == 3 else ESCAPES.get(m[1], m[1]), text)


def parse_scopes(text, reader):
    stack, key = [[]], None
    for token in re.finditer(TOKEN % STRING[reader], text, re.S):
        name, string, number, bracket = token.groups()
        if name:
            key = name
            continue
        if bracket in ("]", "}"):
            stack.pop()
            continue
        if string is not None:
            value = unescape(string) if reader == "babeltrace2" else string
        elif number or bracket:
            value = int(number, 0) if number else {} if bracket == "{" else []
        else:
            continue
        if isinstance(stack[-1], list):
            stack[-1].append(value)
        else:
            stack[-1][key] = value
        if bracket:
            stack.append(value)
    return stack[0]


# Maps prev_state values in CTF back to the values of kernels since 4.14.
STATES = {2048: 256, 1026: 128, 64: 32, 1088: 16, 513: 64}
SCHED_EVENTS = re.compile(r"sched:sched_(switch|wak(eup|eup_new|ing)|wait_task"
                          r"|migrate_task|pi_setprio|process_.*|stat_.*)$")


def undo_lttng_names(name, fields, states):
    """Converts LTTng's field names and values back to ftrace's.

    This follows Documentation/formats.rst, and shares no code with ringtap.
    """
    if "rwbs_text" in fields:
        del fields["rwbs"]
        fields = {key.removesuffix("_text"): value
                  for key, value in fields.items()}
    if "filename_address" in fields:
        assert fields.pop("filename") == fields["__filename_val"]
        fields = {key.removesuffix("_address"): value
                  for key, value in fields.items()}
    if SCHED_EVENTS.match(name):
        fields = {
            re.sub("tid$", "pid", key):
            value + 100 if key.endswith("prio") else
            states.get(value, value) if key == "prev_state" else value
            for key, value in fields.items() if not key.endswith("pid")}
    return fields


def decode_ctf(text, reader, ftrace_name, states):
    _, _, *scopes, fields = parse_scopes(text, reader)
    context = scopes[0] if scopes else {}
    fields = {key: value for key, value in fields.items()
              if not re.fullmatch(CTF_ONLY_FIELD, key)}
    if not ftrace_name:
        return fields, context
    return undo_lttng_names(ftrace_name, fields, states), {
        "comm" if key == "procname" else key: value
        for key, value in context.items()}


def preempted_bit(path):
    """Returns the prev_state bit that marks a preempted task in this trace.

    The bit is 256 since Linux 4.14, and varies in older kernels.
    """
    texts = [file.read_text(errors="replace")
             for file in path.glob("**/.ringtap/events")]
    found = re.search(r'prev_state & (\d+) \? "\+"', "".join(texts))
    return int(found[1]) if found else 256


def read_ctf(path, reader="babeltrace2", as_ftrace=True, prefix=()):
    """Reads a CTF trace. `as_ftrace` restores ftrace's names and values."""
    out, err = output_of(*prefix, reader, "--clock-cycles", "--no-delta",
                         "--fields=emf", path)
    states = {256: STATES, 512: {2048: 512}}.get(preempted_bit(path), {})
    trace = Trace()
    for line in filter(None, err.splitlines()):
        lost = re.search(r"(?:discarded|lost) (\d+) (?:trace )?(event|pack).*"
                         r"(?:ring|direct)_(\d+)", line)
        assert lost, err
        if lost[2] == "event":
            trace.lost[int(lost[3])] += int(lost[1])
        else:
            trace.gaps += 1

    parts = re.split(r'^\[(\d{20})\] (?:"?ftrace:([^\s"]+/[^\s"]+)"? )?(\S+): '
                     r"(?=\{)", out, flags=re.M)
    assert not parts[0], parts[0][:200]
    for time, origin, name, text in zip(*(parts[i::4] for i in range(1, 5))):
        cpu, flags, preempt_count, tid = CTF_HEAD.match(text).groups()
        ftrace_name = as_ftrace and origin and origin.replace("/", ":")
        event = Event(int(time), int(cpu), ftrace_name or name, int(tid),
                      int(flags, 0), int(preempt_count, 0),
                      partial(decode_ctf, text, reader, ftrace_name, states))
        is_state = name.startswith("lttng_statedump_")
        (trace.state if is_state else trace).append(event)
    return trace


def assert_same_in_both_versions(old, new, prefix):
    """Compares all that babeltrace 2.1 finds in CTF 1.8 and in CTF 2.

    Returns that text. CTF 1.8 cannot say that a clock's precision is unknown.
    """
    assert (new / "kernel/metadata").read_bytes().startswith(b"\x1e")
    ours, theirs = (
        re.sub(r".*Precision \(cycles\).*\n", "", output_of(
            *prefix, "babeltrace2", path, "-c", "sink.text.details", "-p",
            "with-uid=no,with-uuid=no,with-trace-name=no,with-stream-name=no"
        )[0]) for path in (new, old))
    for our_line, their_line in zip(ours.splitlines(), theirs.splitlines(),
                                    strict=True):
        assert our_line == their_line, (our_line, their_line)
    return ours


def decode_dat(text=""):
    words = text.split("\t") if text else []
    return {words[at]: Raw(words[at + 1], bytes.fromhex(words[at + 2]))
            for at in range(0, len(words), 3)}, {}


def read_dat(path):
    trace = Trace()
    for line in output_of(TOP / "build/tools/dat-dump", path)[0].splitlines():
        time, cpu, lost, name, *rest = line.split("\t", 7)
        trace.append(Event(int(time), int(cpu), name, *map(int, rest[:3]),
                           partial(decode_dat, *rest[3:])))
        if int(lost) > 0:
            trace.lost[int(cpu)] += int(lost)
        trace.gaps += int(lost) < 0
    return trace


def read(path):
    """Reads a CTF trace or a trace.dat.

    CTF is read with babeltrace 1.5, because babeltrace2 2.0.4 prints stale
    text in place of an empty string.
    """
    return read_ctf(path, "babeltrace") if path.is_dir() else read_dat(path)


# Matches the flags column, which trace-cmd 3.3 and later print even without
# -l.
FLAGS_COLUMN = r"(?m)^([^\n]*?-\d+ *\[\d{3,}\]) [.a-zA-Z]{3}[.\da-f]{2}"


def report(path, *options, prefix=()):
    """Returns the lines of `trace-cmd report`, without the heading."""
    out, err = output_of(
        *prefix, "env", f"LD_PRELOAD={TOP}/build/tools/zeroed-malloc",
        "trace-cmd", "report", *options, "-i", path)
    out = re.sub(FLAGS_COLUMN, r"\1", out)
    assert not re.search(r"(?i)error|corrupt", err), err
    assert not re.search(r"UNKNOWN|FAILED TO PARSE\] \n", out), out[:2000]
    return [line for line in out.splitlines() if not line.startswith("cpus=")]


def assert_same_event(ours, theirs, ignored=()):
    """Checks that two events match. `theirs` must come from a trace.dat."""
    def head(event):
        return (event.name, event.cpu, event.tid, event.preempt_count,
                event.flags & ~NEED_RESCHED, list(event.fields))

    assert head(ours) == head(theirs), (ours, theirs)
    for name, raw in theirs.fields.items():
        if name not in ignored:
            assert raw.holds(ours.fields[name]), (name, ours, theirs)


def assert_probes_agree(ours, theirs):
    """Checks that two tracers recorded the same values for one event.

    Their probes run one after the other. In between, a parent on another CPU
    may reap an exited task, so prev_state may change from zombie to dead.
    """
    earlier, later = sorted((ours, theirs), key=lambda event: event.time)
    was_reaped = (ours.name == theirs.name == "sched:sched_switch"
                  and earlier["prev_state"] == EXIT_ZOMBIE
                  and later["prev_state"] == EXIT_DEAD)
    assert_same_event(ours, theirs, ["prev_state"] if was_reaped else [])


def by_place(events):
    found = defaultdict(list)
    for event in events:
        found[event.place].append(event)
    return found


def assert_same_events(ours, theirs):
    assert theirs
    ours, theirs = by_place(ours), by_place(theirs)
    for place in ours.keys() | theirs.keys():
        a, b = ours[place], theirs[place]
        for our_event, their_event in zip(a, b):
            assert_probes_agree(our_event, their_event)
        assert len(a) == len(b), (place, a[len(b):][:3], b[len(a):][:3])


def load_run(text):
    """Returns the pid, start time and end time that tools/load.c printed."""
    return tuple(map(int, re.search(r"load (\d+) (\d+) (\d+)", text).groups()))
