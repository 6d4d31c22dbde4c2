# SPDX-License-Identifier: GPL-2.0-only
"""Tests `ringtap report --profile`, mostly against trace-cmd 3.4."""

import random
import re

from datfile import HOOK, UNAME, Machine
from profiles import assert_same_profile, parse_profile, peer_profile, sums
from scenario import RINGTAP, Kernel, Scenario, address

BLOCK_HOOK = "block_rq_issue,sector/block:block_rq_complete,sector"


def add_stack(s, time, cpu, task, *functions):
    """trace-cmd would show the zeros with which Scenario.stack() ends one."""
    callers = [address(name) + 0x40 for name in functions]
    s.add(time, cpu, "ftrace:kernel_stack", task, size=len(callers),
          caller=(callers + [2**64 - 1] * 8)[:8])


def profile(t, arguments="in.dat"):
    return parse_profile(t.here(f"{RINGTAP} report --profile {arguments}").out)


def busy_system(rounds=300):
    """Returns a random trace with each kind of row, and with stacks."""
    s = Scenario(names={7: "twin", 8: "twin", 9: "a b"})
    rng, now, asleep = random.Random(1), 0, set()

    def step():
        nonlocal now
        now += rng.randrange(1, 90000)
        return now

    def stack(cpu, task):
        functions = rng.choices("ab", k=rng.randint(1, 4))
        add_stack(s, step(), cpu, task, *functions)

    for _ in range(rounds):
        cpu = rng.randrange(2)
        prev = s.running[cpu]
        next = rng.choice([task for task in range(7, 12)
                           if task not in s.running])
        if next in asleep:
            s.wake(step(), cpu, next)
            stack(cpu, prev)
        state = rng.choice("SDR+")
        asleep = asleep - {next} | {prev} if state in "SD" and prev else (
            asleep - {next})
        s.switch(step(), cpu, next, state)
        stack(cpu, prev)
        s.call(step(), step(), cpu, next, rng.choice([0, 1, 257]))
        s.irq(step(), step(), cpu, rng.choice([9, 30]))
        vector = rng.choice([1, 3, 12])
        s.add(step(), cpu, "irq:softirq_raise", vec=vector)
        s.softirq(step(), step(), cpu, vector)
        s.enter(step(), cpu, next, "a", 0)
        s.graph(cpu, next, (rng.choice("ab"), step(), step()), 1)
        s.leave(step(), cpu, next, "a", 0)
        s.add(step(), cpu, "ftrace:function", ip=rng.choice([address("c"), 5]))
        s.add(step(), cpu, "demo:tick", n=rng.randrange(3))
        stack(cpu, next)
        s.block(step(), cpu, rng.choice(["issue", "complete"]),
                rng.randrange(3))
    return s


def test_same_text_as_trace_cmd(t):
    busy_system().in_all_forms(t, version="3.10")
    for options in ([], ["-G"], ["--by-comm"], ["-H", BLOCK_HOOK],
                    ["-H", BLOCK_HOOK + ",g"], ["-H", BLOCK_HOOK + ",Gp"],
                    ["-v", "-F", "irq"], ["--cpu", "1"]):
        theirs = peer_profile(t, "in.dat", *options)
        assert_same_profile(profile(t, " ".join(options) + " in.dat"), theirs)
    texts = {t.here(f"{RINGTAP} report --profile {name}").out
             for name in ("in.dat", "lttng.ctf", "ftrace.ctf")}
    assert len(texts) == 1


def test_same_order_as_trace_cmd(t):
    """The rows that have a time do not tie, so their order is defined."""
    busy_system().save(t, kernel=Kernel(version="3.10"))
    peer = " ".join(map(str, t.in_root("sid")))
    untimed = re.compile(r"(?m)^  Event: .*\(\d+\)\n(?:   .*\n)*")
    ours, theirs = (
        untimed.sub("", t.here(f"{program} report --profile -G -i in.dat").out)
        for program in (RINGTAP, f"{peer} trace-cmd"))
    assert ours == theirs and ours.count("Event: ") > 60


def test_samples(t):
    for name in "lisa-arm32", "lisa-arm64":
        t.here(f"xzcat {t.sample(name + '.dat.xz')} >in.dat")
        for options in [], ["--comm", "sshd,sh"]:
            ours = t.here(f"ringtap report --profile {' '.join(options)} "
                          "in.dat").out
            assert_same_profile(
                parse_profile(ours),
                peer_profile(t, "in.dat", *options))


def test_by_comm_takes_names_from_the_table_too(t):
    s = Scenario(names={8: "seven"})
    s.switch(0, 0, 8)
    for time, task in enumerate([7, 8, 9]):
        s.add(time, 0, "demo:tick", task)
    kernel = Kernel()
    blocks = kernel.blocks()[:-1] + [kernel.text("Q", "7 seven\n")]
    kernel.blocks = lambda: blocks
    s.save(t, kernel=kernel)
    assert sums(profile(t, "--by-comm in.dat")) == {
        "group: seven": {"tick:0x0": (2, 0)},
        "task: <...>-9": {"tick:0x0": (1, 0)}}


def test_states_of_a_new_kernel(t):
    s = Scenario()
    s.switch(0, 0, 7)
    for time, state in enumerate("+IPDR", 1):
        s.switch(100 * time, 0, 8, state)
        s.switch(100 * time + time, 0, 7, "R")
    for name in s.in_all_forms(t, foreign=True).names:
        assert list(sums(profile(t, name))["task: t7-7"].items()) == [
            (f"sched_switch:{state}", (1, time)) for state, time in
            [("R", 5), ("D", 4), ("P", 3), ("I", 2), ("R+", 1)]]


def test_a_wakeup_of_a_running_task_starts_no_wait(t):
    s = Scenario()
    s.switch(0, 0, 7)
    s.switch(10, 0, 8, "+")
    s.switch(20, 0, 7, "R")
    s.wake(30, 0, 7)
    add_stack(s, 31, 0, 7, "d")
    s.graph(0, 7, ("a", 32, 35))
    s.switch(1000, 0, 8, "+")
    s.switch(1010, 0, 7, "R")
    s.save(t)
    found = profile(t)
    assert sums(found)["task: t7-7"] == {"sched_switch:R+": (2, 20),
                                         "func: a()": (1, 3)}
    assert "+" not in found["task: t7-7"]["func: a()"]


def test_switches_without_wakeups_and_the_reverse(t):
    s = Scenario()
    s.switch(0, 0, 7)
    s.switch(10, 0, 0)
    s.wake(15, 0, 7)
    s.switch(30, 0, 7)
    s.softirq(40, 50, 0)
    s.save(t, kernel=Kernel(without=["sched_wakeup", "softirq_exit"]))
    assert sums(profile(t))["task: t7-7"] == {"sched_switch:S": (1, 20)}
    s.save(t, kernel=Kernel(without=["sched_switch", "softirq_exit",
                                     "softirq_raise"]))
    assert sums(profile(t)) == {
        "task: <idle>-0": {"sched_wakeup:0x0": (1, 0)},
        "task: <...>-7": {"softirq_entry:NET_RX": (1, 0)}}


def frames(row):
    return re.findall(r"(\w+) \(0x", row)


def test_a_stack_goes_to_its_event(t):
    s = Scenario()
    s.switch(0, 0, 8)
    s.switch(1, 1, 0, prev=7)
    # The task runs before the stack of its wake-up is written.
    s.wake(10, 0, 7, 1)
    s.switch(11, 1, 7)
    add_stack(s, 12, 0, 8, "c", "d")
    s.irq(20, None, 0)
    add_stack(s, 21, 0, 8, "a")
    s.irq(None, 25, 0)
    # One kernel writes a function's stack before its entry, another after.
    s.enter(30, 0, 8, "a", 0)
    add_stack(s, 31, 0, 8, "a", "d")
    s.enter(32, 0, 8, "b", 1)
    s.leave(33, 0, 8, "b", 1)
    s.enter(34, 0, 8, "c", 1)
    s.stack(35, 0, 8, "tracer", "c", "a")
    s.leave(36, 0, 8, "c", 1)
    s.leave(37, 0, 8, "a", 0)
    s.save(t)
    found = profile(t, "-G in.dat")
    assert frames(found["task: t7-7"]["sched_wakeup:0x7"]) == ["c", "d"]
    assert frames(
        found["Global CPU[0] Events"]["irq_handler_entry:0x9"]) == ["a"]
    assert {label: frames(row) for label, row in found["task: t8-8"].items()
            } == {"func: a()": [], "func: b()": ["a", "d"],
                  "func: c()": ["tracer", "c", "a"]}


def test_a_loss_ends_the_intervals_that_could_end_in_it(t):
    s = Scenario()
    for cpu in 0, 1:
        s.call(10, None, cpu, 7 + cpu, 1)
        s.irq(11, None, cpu)
    s.lose(1, 5)
    s.tick(15, 1)
    for cpu in 0, 1:
        s.irq(None, 20, cpu)
        s.call(None, 30, cpu, 7 + cpu, 1)
    s.call(40, 42, 1, 8, 1)
    s.save(t)
    result = t.here(f"{RINGTAP} report --profile -G -v -F tick in.dat")
    assert "5 events were lost" in result.err
    assert sums(parse_profile(result.out)) == {
        "Global CPU[0] Events": {"irq_handler_entry:0x9": (1, 9)},
        "task: <...>-8": {"sys_enter:1": (1, 2)}}


def requests(start=0):
    s = Scenario()
    s.block(start + 10, 0, "issue", 8, task=7)
    s.block(start + 30, 0, "requeue", 8, task=7)
    s.block(start + 70, 0, "complete", 8, task=7)
    return s


def save_with_hook(t, name, s, hook):
    kernel = Kernel()
    (t / name).write_bytes(kernel.version_6(
        s.pages(kernel), [(UNAME, "Linux host 6.1 x86_64"), (HOOK, hook)]))


def test_stored_hooks(t):
    save_with_hook(t, "in.dat", requests(), BLOCK_HOOK)
    save_with_hook(t, "later.dat", requests(1000), BLOCK_HOOK)
    t.here(f"{RINGTAP} convert -q in.dat in.ctf; "
           f"{RINGTAP} convert -q in.ctf back.dat")
    theirs = peer_profile(t, "back.dat")
    assert sums(theirs)["task: <...>-7"]["block_rq_issue:0x8"] == (1, 60)
    for arguments in "in.dat", "in.ctf", f"-H {BLOCK_HOOK},s in.dat":
        assert_same_profile(profile(t, arguments), theirs)
    t.here("mkdir chunks; cp in.dat later.dat chunks")
    assert sums(profile(t, "chunks"))["task: <...>-7"][
        "block_rq_issue:0x8"] == (2, 120)

    for hook, cause in ("a,b", "malformed"), (BLOCK_HOOK + "s", "sectors"):
        save_with_hook(t, "in.dat", requests(), hook)
        result = t.here(f"{RINGTAP} report --profile in.dat")
        assert cause in result.err and "block_rq_complete:" in result.out


def test_hooks_can_share_an_event_and_name_a_task(t):
    s = requests()
    s.wake(100, 0, 9)
    s.add(130, 1, "sched:sched_process_exit", 9, comm="t9", pid=9)
    s.save(t)
    assert sums(profile(
        t, "-H block_rq_issue,sector/block_rq_requeue,sector "
        "-H block_rq_requeue,sector/block_rq_complete,sector "
        "-H sched_wakeup,pid,pid/sched_process_exit,pid in.dat")) == {
            "task: <...>-7": {"block_rq_issue:0x8": (1, 20),
                              "block_rq_requeue:0x8": (1, 40)},
            "task: <...>-9": {"sched_wakeup:0x9": (1, 30)}}


def test_bad_options(t):
    requests().save(t)
    report = f"{RINGTAP} report in.dat"
    for hook in ("", "a", "a,b", "a/b", "a,b/c", ",b/c,d", ":a,b/c,d",
                 "a,b,/c,d", "a,b/c,d,x"):
        t.refuses(f"{report} --profile -H '{hook}'", 2, "EVENT,FIELD",
                  f"'{hook}'")
    for field in "sektor", "rwbs":
        t.refuses(f"{report} --profile -H block_rq_issue,{field}/tick,n", 1,
                  f"{field} is not an integer field", "dev, sector")
    t.refuses(f"{report} --profile --json", 2, "analyze")
    for options, warning in (("--profile -H tick,n/tock,n", "no event tock"),
                             ("--profile -t", "-t has no effect"),
                             ("-G", "without --profile")):
        assert warning in t.here(f"{report} {options}").err
    (t / "in.dat").write_bytes(Machine().version_6([b""], latency=b"text"))
    t.refuses(f"{report} --profile", 1, "latency tracer")
    t.refuses(f"{RINGTAP} hist in.dat", 1, "latency tracer")


def test_each_instance_has_its_own_profile(t):
    kernel, top, other = Kernel(), Scenario(), Scenario()
    top.call(0, 10, 0, 7, 1)
    other.call(1, 31, 0, 7, 1)
    (t / "in.dat").write_bytes(kernel.version_6(
        top.pages(kernel), instances={"two": other.pages(kernel)}))
    text = t.here(f"{RINGTAP} report --profile in.dat").out
    assert re.findall(r"instance: (\w+)|Total: (\d+)", text) == [
        ("top", ""), ("", "10"), ("two", ""), ("", "30")]
    assert re.findall(r"instance: (\w+)|(sys_exit) #1", t.here(
        f"{RINGTAP} hist in.dat").out) == [
            ("top", ""), ("", "sys_exit"), ("two", ""), ("", "sys_exit")]


def test_a_name_cannot_control_the_terminal(t):
    s = Scenario(names={8: "\x1b[2J"})
    s.switch(0, 0, 8)
    s.tick(1)
    s.save(t)
    for command in "report --profile", "hist":
        out = t.here(f"script -qec '{RINGTAP} {command} in.dat' /dev/null").out
        assert "\\x1b[2J" in out and "\x1b[2J" not in out, out


def test_memory_is_flat_if_starts_get_no_end(t):
    peaks = []
    for count in 10000, 100000:
        s = Scenario()
        for time in range(count):
            s.add(time, 0, "irq:softirq_raise", 7, vec=1)
        s.save(t)
        peaks.append(int(t.here("measure ringtap report --profile in.dat")
                         .out.split()[-2]))
    assert peaks[1] < peaks[0] + 3000, peaks
