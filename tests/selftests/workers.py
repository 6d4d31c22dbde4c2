# SPDX-License-Identifier: GPL-2.0-only
"""Distributes the tests among worker processes, each with its own guest."""

import gc
import multiprocessing
import shutil
import signal
import time
import traceback
from dataclasses import dataclass
from multiprocessing.connection import wait
from typing import Callable

from harness import Skip


@dataclass
class Place:
    """Where tests run. Each worker creates its own target for a Place."""

    name: str
    make_target: Callable
    is_long: bool = False
    is_whole: bool = False


@dataclass
class Job:
    place: Place
    name: str
    test: Callable


@dataclass
class Outcome:
    name: str
    seconds: float = 0
    skip: str = ""
    failure: str = ""


def run_job(job, target):
    """Runs one test. The test's folder is removed unless the test fails."""
    outcome = Outcome(f"{job.place.name} {job.name}")
    folder = target.folder / job.name
    began = time.monotonic()
    try:
        target.run_test(job.test, folder)
    except Skip as reason:
        outcome.skip = str(reason)
    except Exception:
        outcome.failure = traceback.format_exc(-4)
    outcome.seconds = time.monotonic() - began
    if not outcome.failure:
        shutil.rmtree(folder, ignore_errors=True)
    return outcome


def take_jobs(jobs, next_index):
    while True:
        with next_index.get_lock():
            index = next_index.value
            next_index.value += 1
        if index >= len(jobs):
            return
        yield jobs[index]


def work(jobs, next_index, outcomes):
    # Collect garbage rarely. With a million event objects, the default
    # threshold would double a test's run time.
    gc.set_threshold(1000000)
    # These signals are ignored in a background job or under nohup. Restore
    # them, or else the programs under test would also ignore the signals that
    # tests send.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)
    place = target = None
    try:
        for job in take_jobs(jobs, next_index):
            if job.place is not place:
                if target:
                    target.close()
                place, target = job.place, job.place.make_target()
                target.is_long = place.is_long
                target.is_whole = place.is_whole
            outcomes.send(run_job(job, target))
    finally:
        if target:
            target.close()


def run(jobs, count):
    """Runs the jobs in `count` processes, and yields an Outcome for each job.

    A job that kills its worker process yields nothing.
    """
    forks = multiprocessing.get_context("fork")
    next_index = forks.Value("i")
    pipes = []
    for _ in range(count):
        ours, theirs = forks.Pipe(duplex=False)
        forks.Process(target=work, args=(jobs, next_index, theirs),
                      daemon=True).start()
        theirs.close()
        pipes.append(ours)
    while pipes:
        for pipe in wait(pipes):
            try:
                yield pipe.recv()
            except EOFError:
                pipes.remove(pipe)
