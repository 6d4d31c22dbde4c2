# SPDX-License-Identifier: GPL-2.0-only
"""Compares ringtap with babeltrace2 on real traces of LTTng and perf."""

import json
import re
from collections import Counter

from guest import TOP
from readers import output_of, read_dat, report, unescape
from roundtrip import RINGTAP, assert_same_lines, info

# libtraceevent leaks.
REPORT = f"ASAN_OPTIONS=detect_leaks=0 {RINGTAP} report"
VALUE = (r'"(?:[^"\\]|\\.)*"|\( .*? : container = \w+ \)|'
         r"\[ .*? \](?=,| })|-?\w+")
RWBS = dict(W=1, R=4, S=32)
# The old kernels' states in the samples, as today's ftrace reports them.
OLD_STATES = {64: 16, 128: 16, 258: 2, 1024: 256, 1026: 128, 4096: 256}


def parse_value(text):
    if text[0] == '"':
        return unescape(text[1:-1])
    if text[0] == "[":
        return [parse_value(item)
                for item in re.findall(r"\[\d+\] = (-?\w+)", text)]
    text = text.split()[-2] if text[0] == "(" else text
    return int(text, 8 if re.match(r"0\d", text) else 0)


def read_with_babeltrace(path):
    """Returns the time, CPU, name and fields of each event, by CPU."""
    out = output_of("babeltrace2", "--clock-cycles", "--no-delta",
                    "--fields=loglevel", path)[0]
    events = []
    for line in out.splitlines():
        time, name, rest = re.match(r"\[(\d+)\] (\S+): (.*)", line).groups()
        cpu, rest = re.match(r"\{ cpu_id = (\d+) \}(.*)", rest).groups()
        events.append((int(time), int(cpu), name, {
            key: parse_value(value) for key, value in
            re.findall(rf"(\w+) = ({VALUE})", rest)}))
    return sorted(events, key=lambda event: event[1])


def ftrace_name(name):
    """Returns a pattern for the name that the event must get."""
    if name == "exit_syscall":
        return "syscalls:sys_exit_.*|raw_syscalls:sys_exit"
    for old, new in (
            (r"(.*:.*)", r"\1"), (r"sys_unknown", "raw_syscalls:sys_enter"),
            (r"(?:sys|syscall_entry)_(.*)", r"syscalls:sys_enter_\1"),
            (r"syscall_exit_(.*)", r"syscalls:sys_exit_\1"),
            (r"(sched_.*)", r"sched:\1"), (r"(block_rq_.*)", r"block:\1"),
            (r"(?:irq_)?(softirq_.*|irq_handler_.*)", r"irq:\1"),
            (r"x86_irq_vectors_(.*)", r"irq_vectors:\1"),
            (r"power_(cpu_.*)", r"power:\1"), (r"cpu-clock.*", "perf:cpu_.*"),
            (r"(perf_.*)", r"perf:\1"), (r"(.*)", r"lttng:\1")):
        if re.fullmatch(old, name):
            return re.fullmatch(old, name).expand(new)


def ftrace_fields(name, fields, is_old):
    """Returns the fields of a babeltrace2 event as ftrace has them."""
    changed = {}
    for key, value in fields.items():
        if "sched_" in name and re.search(r"^(perf|parent|child)_pid", key) \
                and (":" not in name or key == "perf_pid"):
            key = key.replace("pid", "tgid")
        elif name.startswith("sched_"):
            key = re.sub(r"(^|_)tid$", r"\1pid", key)
            if key.endswith("prio") and not (is_old and "success" in fields):
                value += 100
        if key == "prev_state" and is_old:
            changed["prev_state_raw"] = value
            value = OLD_STATES.get(value, value)
        changed["__syscall_nr" if key == "_syscall_nr" else key] = value
    return changed


def assert_same_value(raw, value):
    if isinstance(value, str):
        # babeltrace2 2.0.4 prints stale text for an empty string.
        text = raw.text()
        assert text in (value, ""), (raw, value)
        return bool(text) or not value
    if "char" in raw.type and isinstance(value, int):
        assert sum(RWBS.get(chr(letter), 0) for letter in raw.data) == value
        return True
    items = value if isinstance(value, list) else [value]
    size = len(raw.data) // max(len(items), 1)
    assert raw.data == b"".join(
        (item % 256**size).to_bytes(size, "little") for item in items)
    return True


def assert_same_event(ours, theirs, is_old):
    time, cpu, name, fields = theirs
    assert (ours.time, ours.cpu) == (time or ours.time, cpu), (ours, theirs)
    assert re.fullmatch(ftrace_name(name), ours.name), (ours, theirs)
    fields.pop("common_type", None)
    for key, value in (("common_pid", ours.tid), ("common_flags", ours.flags),
                       ("common_preempt_count", ours.preempt_count)):
        assert fields.pop(key, value) == value, (ours, theirs)
    for key, value in ftrace_fields(name, fields, is_old).items():
        assert key in ours.fields, (ours, theirs)
        assert assert_same_value(ours.fields[key], value) or key in (
            "action", "name", "filename"), (ours, theirs)


def assert_follows_switches(events):
    """Each event is of the task that its CPU's next switch takes away."""
    running = {}
    for event in reversed(events):
        if event.name == "sched:sched_switch":
            running[event.cpu] = int.from_bytes(event.fields["prev_pid"].data,
                                                "little")
        assert event.tid == running.get(event.cpu, event.tid) >= 0, event


def check_trace(t, name, is_old=False, has_tid=False):
    """Checks the conversions of a trace, and returns its events."""
    theirs = read_with_babeltrace(t / name)
    assert "warning" not in t.sh(f"{RINGTAP} convert {name} out.dat").err
    ours = sorted(read_dat(t / "out.dat"), key=lambda event: event.cpu)
    assert len(ours) == len(theirs) == info(t, name)["events"] > 500
    for event, other in zip(ours, theirs):
        if has_tid:
            assert other[3].pop("tid") == event.tid, event
        assert_same_event(event, other, is_old)

    lines = t.sh(f"{REPORT} -t {name}").out.splitlines()[1:]
    assert "FAILED" not in "".join(lines)
    assert_same_lines(lines, report(t / "out.dat", "-t"))
    t.sh(f"{RINGTAP} convert {name} out.ctf")
    assert_same_lines(t.sh("ringtap report -t -R out.ctf").out.splitlines(),
                      t.sh(f"ringtap report -t -R {name}").out.splitlines())
    counts = output_of("babeltrace2", t / "out.ctf", "-c",
                       "sink.utils.counter", "-p", "step=+0")[0]
    assert int(re.search(r"(\d+) Event", counts)[1]) >= len(ours)
    return ours


def unpack(t):
    t.sh(f"tar -xf {TOP}/tests/compat/peers/peers.tar.xz")


def answer(t, question, name, key, by="name"):
    out = t.sh(f"{RINGTAP} analyze {question} --json {name}").out
    return {row[by]: row for row in json.loads(out)[key]}


def test_old_lttng_on_32_bits(t):
    t.sh(f"tar -xf {t.sample('lttng-kernel-traces.tar.xz')}")
    events = check_trace(t, "bug446190", is_old=True)
    assert_follows_switches(events)
    names = Counter(event.name for event in events)
    calls = answer(t, "syscalls", "bug446190", "syscalls")
    for call in "read", "select", "splice":
        assert calls[call]["count"] == names[f"syscalls:sys_exit_{call}"] > 50


def test_rotated_files(t):
    t.sh(f"tar -xf {t.sample('lttng-kernel-traces.tar.xz')}")
    assert_follows_switches(
        check_trace(t, "lttng-tracefile-rotation", is_old=True))


def test_new_lttng_in_chunks(t):
    unpack(t)
    assert len(list(t.folder.glob("lttng/archives/*"))) == 2
    events = check_trace(t, "lttng")
    assert_follows_switches(events)
    for event in events:
        if re.match("irq:irq_handler|irq_vectors", event.name):
            assert event.level == 2, event
        elif re.match("syscalls|sched:sched_switch", event.name):
            assert event.level == 0, event

    names = Counter(event.name for event in events)
    disk = answer(t, "io", "lttng", "devices")["nullb0"]
    assert (disk["count"], disk["bytes"]) == (10, 10 * 8192)
    assert (answer(t, "irq", "lttng", "irqs")["local_timer"]["count"]
            == names["irq_vectors:local_timer_exit"])
    assert (answer(t, "syscalls", "lttng", "syscalls")["openat"]["count"]
            == names["syscalls:sys_exit_openat"])
    assert "dd" in answer(t, "cpu", "lttng", "tasks", "comm")
    assert "sleep" in answer(t, "latency", "lttng", "tasks", "comm")
    stacks = json.loads(t.sh("ringtap analyze offcpu --json lttng").out)
    assert any(row["comm"] == "sleep" and row["max_ns"] >= 20e6
               and "local_timer" in row["waker"] for row in stacks["stacks"])


def test_calls_are_the_same_in_any_input(t):
    unpack(t)
    whole = answer(t, "syscalls", "lttng", "syscalls")
    t.sh(f"{RINGTAP} convert -o chunks.dat lttng/archives/*")
    assert answer(t, "syscalls", "chunks.dat", "syscalls") == whole
    # `analyze` leaves out the calls that cross from one input to the next.
    apart = Counter()
    for chunk in t.folder.glob("lttng/archives/*"):
        for name, row in answer(t, "syscalls", chunk, "syscalls").items():
            assert row["number"] == whole[name]["number"]
            apart[name] += row["count"]
    assert apart == {name: row["count"] for name, row in answer(
        t, "syscalls", "lttng/archives/*", "syscalls").items()}
    assert apart["openat"] == whole["openat"]["count"] > 10


def test_lttng_with_losses(t):
    unpack(t)
    check_trace(t, "lttng-lossy", has_tid=True)
    counts = re.findall(r"discarded (\d+) events",
                        output_of("babeltrace2", t / "lttng-lossy")[1])
    assert len(counts) == 2
    assert re.findall(r"\[(\d+) EVENTS DROPPED", "".join(
        report(t / "out.dat"))) == counts
    assert info(t, "lttng-lossy")["lost"] == sum(map(int, counts))


def test_perf(t):
    unpack(t)
    check_trace(t, "perf")
    summary = info(t, "perf")
    assert summary["clock"] == "mono" and summary["kernel"].endswith("x86_64")
    assert {"openat", "close"} == set(answer(t, "syscalls", "perf",
                                             "syscalls"))
    assert answer(t, "io", "perf", "devices")["254,0"]["bytes"] == 5 * 8192


def test_ctf_2(t):
    unpack(t)
    if " 2.0." in output_of("babeltrace2", "--version")[0]:
        t.refuses(f"{RINGTAP} info lttng-ctf2", 1, "is CTF 2", "2.1 or later")
        return
    out = output_of("babeltrace2", t / "lttng-ctf2")[0]
    t.sh(f"{RINGTAP} convert lttng-ctf2 out.dat")
    events = read_dat(t / "out.dat")
    assert sorted(event.tid for event in events) == sorted(
        map(int, re.findall(r"\}, \{ tid = (\d+), procname", out)))
    assert_follows_switches(events)
