# SPDX-License-Identifier: GPL-2.0-only
"""Compares `ringtap analyze` with a simulated scheduler that knows the truth.

The traces lose random spans of events. An answer must then have exactly the
intervals that no loss touches.
"""

import random
from collections import Counter, defaultdict, namedtuple

from scenario import START, Scenario

CPUS, TASKS = 3, range(10, 18)
Interval = namedtuple("Interval", "tid cpu begin end causes")


class Scheduler:
    """Each step makes one event, at a time of its own."""

    def __init__(self, chance):
        self.chance = chance
        self.trace = Scenario(CPUS)
        self.running = self.trace.running
        self.now = 0
        self.queues = [[] for _ in range(CPUS)]
        self.in_irq = [False] * CPUS
        self.asleep = list(TASKS)
        self.woken, self.began, self.blocked = {}, {}, {}
        self.true = {"latency": [], "cpu": [], "offcpu": []}

    def activity(self, cpu):
        if self.in_irq[cpu]:
            return "irq", "eth0"
        task = self.running[cpu]
        return ("task", f"t{task}") if task else ("idle", "idle")

    def step(self):
        ns = self.chance.randint(1, 1000)
        self.now += ns
        for cpu, queue in enumerate(self.queues):
            for task in set(queue) & set(self.woken):
                self.woken[task][1][self.activity(cpu)] += ns
        cpu = self.chance.randrange(CPUS)
        if self.in_irq[cpu]:
            self.interrupt(cpu)
        else:
            self.chance.choice([self.wake, self.wake, self.switch, self.switch,
                                self.pull, self.interrupt])(cpu)

    def interrupt(self, cpu):
        self.in_irq[cpu] ^= True
        times = [self.now, None] if self.in_irq[cpu] else [None, self.now]
        self.trace.irq(*times, cpu)

    def wake(self, cpu):
        if not self.asleep:
            return
        task = self.asleep.pop(self.chance.randrange(len(self.asleep)))
        target = self.chance.randrange(CPUS)
        self.trace.wake(self.now, cpu, task, target)
        self.queues[target].append(task)
        self.woken[task] = self.now, Counter()
        if task in self.blocked:
            self.note("offcpu", task, cpu, self.blocked.pop(task))

    def pull(self, cpu):
        source = self.chance.randrange(CPUS)
        if source != cpu and self.queues[source]:
            self.queues[cpu].append(self.queues[source].pop())
            self.trace.migrate(self.now, cpu, self.queues[cpu][-1], source,
                               cpu)

    def switch(self, cpu):
        queue, prev = self.queues[cpu], self.running[cpu]
        next = queue.pop(0) if queue else 0
        if next == prev:
            return
        state = self.chance.choice("SS+") if next else "S"
        self.trace.switch(self.now, cpu, next, state)
        if prev:
            self.note("cpu", prev, cpu, self.began[cpu])
            (self.asleep if state == "S" else queue).append(prev)
        if prev and state == "S":
            self.blocked[prev] = self.now
        if next in self.woken:
            self.note("latency", next, cpu, *self.woken.pop(next))
        self.began[cpu] = self.now

    def note(self, question, task, cpu, begin, causes=None):
        self.true[question].append(Interval(task, cpu, START + begin,
                                            START + self.now, causes))


def cut_losses(trace, chance):
    """Returns the CPU of each loss, and the times of the events around it."""
    losses = []
    for cpu, items in enumerate(trace.items):
        for at in range(len(items) - 150, 0, -150):
            at += chance.randrange(100)
            count = chance.randint(1, 12)
            losses.append((cpu, items[at - 1][0], items[at + count][0]))
            items[at:at + count] = [chance.choice([count, -1])]
    return losses


def whole_intervals(intervals, losses, is_per_cpu):
    by_task = defaultdict(list)
    for one in intervals:
        if not any(one.begin < end and begin < one.end
                   and (cpu == one.cpu or not is_per_cpu)
                   for cpu, begin, end in losses):
            by_task[f"t{one.tid}"].append(one)
    return by_task


def check_causes(worst, intervals, has_losses):
    """After a loss, the trace may not tell what a CPU was doing."""
    true, = (one for one in intervals if one.begin == worst["begin_ns"])
    causes = Counter({(cause["kind"], cause["name"]): cause["ns"]
                      for cause in worst["causes"]})
    assert sum(causes.values()) == true.end - true.begin
    if has_losses:
        del causes["unknown", "not in the trace"]
    assert worst["cpu"] == true.cpu and not causes - true.causes, worst


def test_answers_are_true(t):
    for seed in range(t.rounds(4, 100)):
        chance = random.Random(seed)
        scheduler = Scheduler(chance)
        for cpu in range(CPUS):
            scheduler.trace.switch(0, cpu, 0, prev=90 + cpu)
        for _ in range(2500):
            scheduler.step()
        losses = cut_losses(scheduler.trace, chance) if seed else []
        trace = scheduler.trace.in_all_forms(t)
        for question, intervals in scheduler.true.items():
            whole = whole_intervals(intervals, losses, question == "cpu")
            answer = trace.ask(question)
            totals = Counter()
            for name, ns in answer.rows("comm total_ns"):
                totals[name] += ns
            assert len(whole) == len(TASKS) and +totals == {
                name: sum(one.end - one.begin for one in of_task)
                for name, of_task in whole.items()}, (seed, question)
            assert ("loss" in answer.left_out) == bool(losses)
            assert losses or "incomplete" not in answer.left_out
            for row in answer["tasks"] if question == "latency" else ():
                assert row["count"] == len(whole[row["comm"]])
                assert row["max_ns"] == max(one.end - one.begin
                                            for one in whole[row["comm"]])
                check_causes(row["worst"], whole[row["comm"]], losses)
