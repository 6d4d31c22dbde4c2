# SPDX-License-Identifier: GPL-2.0-only
"""Reads traces with the real readers, into one form that can be compared."""

import re
import subprocess
from collections import Counter
from dataclasses import dataclass

from guest import TOP

IN_ROOT = TOP / "scripts/in-root"
HARDIRQ, SOFTIRQ, NMI = 0x08, 0x10, 0x40
# Another CPU, or an interrupt, may set these between two tracers' probes.
NEED_RESCHED = 0x02 | 0x04 | 0x20


@dataclass
class Event:
    time: int
    cpu: int
    name: str
    tid: int
    flags: int
    preempt_count: int
    # CTF gives ints, strings and lists; trace.dat gives Raw.
    fields: dict
    context: dict

    @property
    def level(self):
        """0 for a task, 1 a soft interrupt, 2 a hard one, 3 an NMI."""
        return max(level for level, flag in
                   enumerate((0, SOFTIRQ, HARDIRQ, NMI))
                   if self.flags & flag == flag)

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
        """Whether a value of either format is this one."""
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
    """The events, with `lost` by CPU, a count of `gaps`, and apart from
    them, CTF's `state` dump."""

    def __init__(self):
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


# babeltrace 1.5 escapes nothing, so its strings end by what follows them.
STRING = {"babeltrace2": r'"((?:[^"\\]|\\.)*)"',
          "babeltrace": r'"(.*?)"(?=, \w+ = | [}\]])'}
LABEL = r'\( "(?:[^"\\]|\\.)*" : container = '
TOKEN = LABEL + r"|(\w+) = |%s|(-?(?:0x)?[0-9A-Fa-f]+)\b|\[\d+\] = |([][{}])"
# dat-dump shows neither a sequence's length nor the one more field of 6.1-rt.
CTF_ONLY_FIELD = r"_\w+_length|common_preempt_lazy_count"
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


# By what CTF has, what a kernel since 4.14 gave.
STATES = {2048: 256, 1026: 128, 64: 32, 1088: 16, 513: 64}
SCHED_EVENTS = re.compile(r"sched:sched_(switch|wak(eup|eup_new|ing)|wait_task"
                          r"|migrate_task|pi_setprio|process_.*|stat_.*)$")


def undo_lttng_names(event, origin, states):
    """Follows Documentation/formats.rst, and shares no code with ringtap."""
    event.name = origin.replace("/", ":")
    event.context = {"comm" if key == "procname" else key: value
                     for key, value in event.context.items()}
    if "rwbs_text" in event.fields:
        del event.fields["rwbs"]
        event.fields = {key.removesuffix("_text"): value
                        for key, value in event.fields.items()}
    if SCHED_EVENTS.match(event.name):
        event.fields = {
            re.sub("tid$", "pid", key):
            value + 100 if key.endswith("prio") else
            states.get(value, value) if key == "prev_state" else value
            for key, value in event.fields.items() if not key.endswith("pid")}


def preempted_bit(path):
    """Kernels before 4.14 differ in the values of prev_state."""
    texts = [file.read_text(errors="replace")
             for file in path.glob("**/.ringtap/events")]
    found = re.search(r'prev_state & (\d+) \? "\+"', "".join(texts))
    return int(found[1]) if found else 256


def read_ctf(path, reader="babeltrace2", as_ftrace=True):
    """With `as_ftrace`, events get ftrace's names and values back."""
    out, err = output_of(reader, "--clock-cycles", "--no-delta",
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
        packet, common, *context, fields = parse_scopes(text, reader)
        fields = {key: value for key, value in fields.items()
                  if not re.fullmatch(CTF_ONLY_FIELD, key)}
        event = Event(int(time), packet["cpu_id"], name, common["tid"],
                      common["flags"], common["preempt_count"], fields,
                      context[0] if context else {})
        if origin and as_ftrace:
            undo_lttng_names(event, origin, states)
        is_state = name.startswith("lttng_statedump_")
        (trace.state if is_state else trace).append(event)
    return trace


def read_dat(path):
    trace = Trace()
    for line in output_of(TOP / "build/tools/dat-dump", path)[0].splitlines():
        time, cpu, lost, name, *rest = line.split("\t")
        fields = {rest[at]: Raw(rest[at + 1], bytes.fromhex(rest[at + 2]))
                  for at in range(3, len(rest), 3)}
        trace.append(Event(int(time), int(cpu), name, *map(int, rest[:3]),
                           fields, {}))
        if int(lost) > 0:
            trace.lost[int(cpu)] += int(lost)
        trace.gaps += int(lost) < 0
    return trace


def read(path):
    """babeltrace2 2.0.4 shows stale text for empty strings; 1.5 is right."""
    return read_ctf(path, "babeltrace") if path.is_dir() else read_dat(path)


def report(path, *options):
    """The lines of `trace-cmd report`, less its heading."""
    for _ in range(3):
        out, err = output_of("trace-cmd", "report", *options, "-i", path)
        # About one run in a hundred forgets the clock's unit.
        if re.search(r"\d\.\d+: ", out):
            break
    assert not re.search(r"(?i)error|corrupt", err), err
    assert not re.search(r"UNKNOWN|FAILED TO PARSE\] \n", out), out[:2000]
    return [line for line in out.splitlines() if not line.startswith("cpus=")]


def assert_same_event(ours, theirs):
    """`theirs` comes from a trace.dat."""
    def head(event):
        return (event.name, event.cpu, event.tid, event.preempt_count,
                event.flags & ~NEED_RESCHED, list(event.fields))

    assert head(ours) == head(theirs), (ours, theirs)
    for name, raw in theirs.fields.items():
        assert raw.holds(ours.fields[name]), (name, ours, theirs)


def assert_same_events(ours, theirs):
    """An interrupt may come between two tracers' probes, so go by level."""
    assert theirs
    for level in range(4):
        a, b = ([e for e in events if e.level == level]
                for events in (ours, theirs))
        for our_event, their_event in zip(a, b):
            assert_same_event(our_event, their_event)
        assert len(a) == len(b), (level, len(a), len(b))


def load_run(text):
    """The pid, begin and end that tests/tools/load printed."""
    return tuple(map(int, re.search(r"load (\d+) (\d+) (\d+)", text).groups()))
