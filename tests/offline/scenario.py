# SPDX-License-Identifier: GPL-2.0-only
"""Builds traces of a made-up system, and asks `ringtap analyze` about them.

A time is in nanoseconds after START. A task is a thread id.
"""

import json
import re

from datfile import UNAME, UNKNOWN_COUNT, Machine

RINGTAP = "ringtap-sanitized"
QUESTIONS = "latency", "offcpu", "syscalls", "functions", "io", "irq", "cpu"
START = 10**9
HARDIRQ, SOFTIRQ = 0x08, 0x10
CLONE_THREAD = 0x10000
TEXT, USER_TEXT = 0xc0000000, 0x400000
FUNCTIONS = ["__schedule", "schedule", "a", "b", "c", "d", "tracer", "x;y z",
             "\x1b[2J"]

# For each kernel, the letters of the bits of prev_state. The last bit means
# that the task was preempted.
STATES = {"new": "SDTtXZPI+", "3.4": "SDTtZXxW?+", "3.10": "SDTtZXxKWP+"}

FIELDS = {
    "sched:sched_switch":
        "char prev_comm[16], pid_t prev_pid, int prev_prio, long prev_state, "
        "char next_comm[16], pid_t next_pid, int next_prio",
    **{f"sched:sched_{name}":
       "char comm[16], pid_t pid, int prio, int success, int target_cpu"
       for name in ("waking", "wakeup", "wakeup_new")},
    "sched:sched_migrate_task":
        "char comm[16], pid_t pid, int prio, int orig_cpu, int dest_cpu",
    "sched:sched_process_exec":
        "__data_loc char[] filename, pid_t pid, pid_t old_pid",
    "sched:sched_process_exit": "char comm[16], pid_t pid, int prio",
    "task:task_newtask": "pid_t pid, char comm[16], unsigned long clone_flags",
    "task:task_rename": "pid_t pid, char oldcomm[16], char newcomm[16]",
    "irq:irq_handler_entry": "int irq, __data_loc char[] name",
    "irq:irq_handler_exit": "int irq, int ret",
    "irq:softirq_entry": "unsigned int vec",
    "irq:softirq_exit": "unsigned int vec",
    "irq_vectors:local_timer_entry": "int vector",
    "irq_vectors:local_timer_exit": "int vector",
    "raw_syscalls:sys_enter": "long id",
    "raw_syscalls:sys_exit": "long id, long ret",
    "syscalls:sys_enter_read": "int __syscall_nr",
    "syscalls:sys_exit_read": "int __syscall_nr, long ret",
    **{f"block:block_rq_{name}":
       "dev_t dev, sector_t sector, unsigned int nr_sector, int error, "
       "char rwbs[8]" for name in ("issue", "requeue", "complete")},
    "ftrace:kernel_stack": "int size, unsigned long caller[8]",
    "ftrace:user_stack": "unsigned int tgid, unsigned long caller[8]",
    "ftrace:funcgraph_entry": "unsigned long func, int depth",
    "ftrace:funcgraph_exit":
        "unsigned long func, int depth, u64 calltime, u64 rettime",
    "demo:tick": "u32 n",
    "irq:softirq_raise": "unsigned int vec",
    "ftrace:function": "unsigned long ip, unsigned long parent_ip",
}
IDS = {event: id for id, event in enumerate(FIELDS, 400)}
CODES = {"int": "i", "pid_t": "i", "u64": "Q", "sector_t": "Q", "long": "l",
         "unsigned long": "L"}


def address(function):
    return TEXT + 0x100 * FUNCTIONS.index(function)


def seconds(time):
    return "%d.%09d" % divmod(START + time, 10**9)


def encode(text):
    return text.encode(errors="surrogateescape")


class Kernel(Machine):
    """A machine that has the events of FIELDS."""

    def __init__(self, order="<", long=8, version="new", without=()):
        super().__init__(order, long)
        self.states = STATES[version]
        self.layouts = {event: list(self.lay_out(fields))
                        for event, fields in FIELDS.items()
                        if event.split(":")[1] not in without}
        if version == "new":
            for layout in self.layouts.values():
                layout[:] = [field for field in layout
                             if field[1] != "success"]

    def lay_out(self, fields):
        """Yields the declaration, name and struct code of each field."""
        for field in fields.split(", "):
            type, name, count = re.match(r"(.*) (\w+)\[?(\d*)", field).groups()
            code = "s" if type == "char" else CODES.get(type, "I")
            if code == "l":
                code = "q" if self.long == 8 else "i"
            yield field, name, count + code

    def size(self, code):
        return len(self.pack(code, *[b""] * (code[-1] == "s")
                             or [0] * int(code[:-1] or 1)))

    def print_format(self, event):
        if event != "sched:sched_switch":
            return '"x"'
        preempted = 1 << self.states.index("+")
        letters = ", ".join(f'{{ {1 << bit}, "{letter}" }}'
                            for bit, letter in enumerate(self.states[:-1]))
        return (f'"%s%s", REC->prev_state & ({preempted}-1) ? __print_flags('
                f'REC->prev_state & ({preempted}-1), "|", {letters}) : "R", '
                f'REC->prev_state & {preempted} ? "+" : ""')

    def formats(self):
        systems = {}
        for event, layout in self.layouts.items():
            system, name = event.split(":")
            systems.setdefault(system, []).append(self.format(
                name, IDS[event],
                [(field, self.size(code)) for field, _, code in layout],
                self.print_format(event)))
        return systems

    def blocks(self):
        symbols = "".join(f"{address(name):x} T {name.replace(' ', '_')}\n"
                          for name in FUNCTIONS) + "c0100000 T _etext\n"
        return [*super().blocks()[:3], self.text("I", symbols),
                self.text("I", ""), self.text("Q", "")]

    def event(self, event, tid, flags, values):
        layout = self.layouts[event]
        end = self.head + sum(self.size(code) for _, _, code in layout)
        data = tail = b""
        for field, name, code in layout:
            value = values.get(name, 0)
            if name == "prev_state":
                value = sum(1 << self.states.index(letter)
                            for letter in value.lstrip("R"))
            if field.startswith("__data_loc"):
                tail = encode(value) + b"\0"
                value = len(tail) << 16 | end
            elif code[-1] == "s":
                value = encode(value)
            data += self.pack(code, *value if isinstance(value, list)
                              else [value])
        return self.pack("HBBi", IDS[event], flags, 0, tid) + data + tail


class Scenario:
    """The events of some CPUs. Each CPU's events must be added in time order.

    `names` has the tasks' names by id. Any other task is named like "t7".
    """

    def __init__(self, cpus=2, machine="x86_64", names=None):
        self.items = [[] for _ in range(cpus)]
        self.running = [0] * cpus
        self.machine = machine
        self.names = {0: "swapper", **(names or {})}

    def name(self, tid):
        return self.names.get(tid, f"t{tid}")

    def add(self, time, cpu, event, tid=None, flags=0, **values):
        tid = self.running[cpu] if tid is None else tid
        self.items[cpu].append((START + time, event, tid, flags, values))

    def lose(self, cpu, count=UNKNOWN_COUNT):
        """Marks a loss between the CPU's last event and its next one."""
        self.items[cpu].append(count)

    def tick(self, time, cpu=0):
        self.add(time, cpu, "demo:tick")

    def switch(self, time, cpu, next, state="S", prev=None):
        prev = self.running[cpu] if prev is None else prev
        self.add(time, cpu, "sched:sched_switch", prev,
                 prev_comm=self.name(prev), prev_pid=prev,
                 prev_state=state if prev else "R",
                 next_comm=self.name(next), next_pid=next)
        self.running[cpu] = next

    def wake(self, time, cpu, task, target=None, event="wakeup", success=1,
             flags=0):
        self.add(time, cpu, f"sched:sched_{event}", flags=flags,
                 comm=self.name(task), pid=task, success=success,
                 target_cpu=cpu if target is None else target)

    def wait(self, begin, end, cpu, task):
        """The task is woken, runs at `end`, and sleeps 1 ns later."""
        self.wake(begin, cpu, task)
        self.switch(end, cpu, task, "+")
        self.switch(end + 1, cpu, 0)

    def migrate(self, time, cpu, task, source, target):
        self.add(time, cpu, "sched:sched_migrate_task", comm=self.name(task),
                 pid=task, orig_cpu=source, dest_cpu=target)

    def fork(self, time, cpu, child, name, flags=0, parent=None):
        self.names[child] = name
        self.add(time, cpu, "task:task_newtask", parent, pid=child, comm=name,
                 clone_flags=flags)

    def rename(self, time, cpu, task, name):
        self.add(time, cpu, "task:task_rename", task, pid=task,
                 oldcomm=self.name(task), newcomm=name)
        self.names[task] = name

    def exec(self, time, cpu, task, name, old=None):
        self.rename(time, cpu, task, name)
        self.add(time, cpu, "sched:sched_process_exec", task, filename=name,
                 pid=task, old_pid=old or task)
        self.running[cpu] = task

    def exit(self, time, cpu, task):
        self.add(time, cpu, "sched:sched_process_exit", task,
                 comm=self.name(task), pid=task)

    def irq(self, begin, end, cpu, line=9, name="eth0"):
        """Adds a handler's entry and exit. A time of None leaves one out."""
        if begin is not None:
            self.add(begin, cpu, "irq:irq_handler_entry", irq=line, name=name)
        if end is not None:
            self.add(end, cpu, "irq:irq_handler_exit", irq=line)

    def softirq(self, begin, end, cpu, number=3):
        if begin is not None:
            self.add(begin, cpu, "irq:softirq_entry", vec=number)
        if end is not None:
            self.add(end, cpu, "irq:softirq_exit", vec=number)

    def call(self, begin, end, cpu, task, number, result=0):
        if begin is not None:
            self.add(begin, cpu, "raw_syscalls:sys_enter", task, id=number)
        if end is not None:
            self.add(end, cpu, "raw_syscalls:sys_exit", task, id=number,
                     ret=result)

    def block(self, time, cpu, step, sector, count=8, kind="R", error=0,
              device=8 << 20, task=None):
        self.add(time, cpu, f"block:block_rq_{step}", task, dev=device,
                 sector=sector % 2**64, nr_sector=count, rwbs=kind,
                 error=error)

    def stack(self, time, cpu, task, *functions, user=()):
        for event, callers in (("kernel", [address(name) + 4
                                           for name in functions]),
                               ("user", list(user))):
            if callers:
                self.add(time, cpu, f"ftrace:{event}_stack", task,
                         size=len(callers), caller=(callers + [0] * 8)[:8])

    def enter(self, time, cpu, task, function, depth):
        self.add(time, cpu, "ftrace:funcgraph_entry", task,
                 func=address(function), depth=depth)

    def leave(self, time, cpu, task, function, depth, begin=0):
        self.add(time, cpu, "ftrace:funcgraph_exit", task,
                 func=address(function), depth=depth, calltime=START + begin,
                 rettime=START + time)

    def graph(self, cpu, task, call, depth=0):
        """Adds `call`: a function, its begin, its end, and its calls."""
        function, begin, end, *callees = call
        self.enter(begin, cpu, task, function, depth)
        for callee in callees:
            self.graph(cpu, task, callee, depth + 1)
        self.leave(end, cpu, task, function, depth, begin)

    def pages(self, kernel):
        """Returns the pages of each CPU."""
        def pages(items):
            events, lost = [], 0
            for item in items:
                is_loss = isinstance(item, int)
                if len(events) == 40 or is_loss and (events or lost):
                    yield kernel.make_page(events, lost)
                    events, lost = [], 0
                if is_loss:
                    lost = item
                elif item[1] in kernel.layouts:
                    events.append((item[0], kernel.event(*item[1:])))
            if events or lost:
                yield kernel.make_page(events, lost)

        return [b"".join(pages(items)) for items in self.items]

    def dat(self, kernel=None, **options):
        kernel = kernel or Kernel()
        uname = [(UNAME, f"Linux host 6.1 {self.machine}")]
        return kernel.version_6(self.pages(kernel), uname * bool(self.machine),
                                **options)

    def save(self, t, name="in.dat", kernel=None, **options):
        (t / name).write_bytes(self.dat(kernel, **options))
        return Traces(t, [name])

    def in_all_forms(self, t, foreign=False, **options):
        """Saves the trace as trace.dat, and as CTF with both kinds of name.

        `foreign` adds a trace.dat of a 32-bit big-endian machine. `options`
        are those of Kernel.
        """
        self.save(t, kernel=Kernel(**options))
        t.here(f"rm -rf *.ctf; for names in lttng ftrace; do {RINGTAP} "
               "convert -q --names $names in.dat $names.ctf; done")
        if foreign:
            self.save(t, "be32.dat", Kernel(">", 4, **options))
        return Traces(t, ["in.dat", "lttng.ctf", "ftrace.ctf"]
                      + ["be32.dat"] * foreign)


def everything(task, handler, function, tid=7, scale=1):
    """Returns a trace that answers every question, with a loss and edges."""
    s = Scenario(names={tid: task, tid + 1: task})
    s.lose(1, 123456)
    s.tick(0, 1)
    s.lose(1)
    s.tick(1, 1)
    s.switch(2, 0, tid + 1)
    s.wake(10, 0, tid)
    s.irq(20, 123 * scale, 0, 123, handler)
    s.switch(200 * scale, 0, tid)
    s.call(210 * scale, 321 * scale, 0, tid, 257, -2)
    s.graph(0, tid, (function, 330 * scale, 441 * scale))
    s.block(450 * scale, 0, "issue", 8)
    s.switch(460 * scale, 0, tid + 1, "D")
    s.stack(460 * scale, 0, tid, *[function] * 8)
    s.block(570 * scale, 0, "complete", 8)
    s.wake(580 * scale, 0, tid)
    s.tick(9000 * scale)
    return s


class Answer(dict):
    def rows(self, keys):
        """Returns the values of the space-separated `keys` for each row."""
        rows, = (value for key, value in self.items()
                 if isinstance(value, list) and key != "notes")
        return [tuple(row[key] for key in keys.split()) for row in rows]

    def causes(self):
        """Returns the causes of the worst wait."""
        return [(cause["kind"], cause["name"], cause["ns"])
                for cause in self["tasks"][0]["worst"]["causes"]]

    @property
    def left_out(self):
        """The reasons for which something was left out, with the counts."""
        reasons = self["left_out_by_reason"]
        assert self["left_out"] == sum(reasons.values()), self
        return {reason: count for reason, count in reasons.items() if count}


class Traces:
    """The forms of one trace. They must all give the same answer."""

    def __init__(self, t, names):
        self.t, self.names = t, names

    def text(self, arguments):
        result = self.t.here(f"for name in {' '.join(self.names)}; do "
                             f"{RINGTAP} analyze {arguments} $name; "
                             "printf '\\0'; done")
        first, *others = (text.replace(name, self.names[0]) for name, text in
                          zip(self.names, result.out.split("\0")))
        assert all(other == first for other in others), result.out
        self.messages = result.err
        return first

    def ask(self, arguments):
        return Answer(json.loads(self.text(f"{arguments} --json")))
