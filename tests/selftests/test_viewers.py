# SPDX-License-Identifier: GPL-2.0-only
"""Checks the CTF output against Trace Compass and the LTTng analyses."""

import json
import re
import struct
from collections import Counter, defaultdict, namedtuple

import compass
from harness import START_SESSIOND
from jsonl import parse
from kernels import long_form, with_symbols
from readers import load_run, output_of, read_ctf, read_dat
from recordings import PATHS

Task = namedtuple("Task", "tid pid maker cpu_ns sleeps")

# Starts two tasks before the recording: a sleeping one, and its zombie child.
ELDERS = """
cp /bin/sleep /dev/shm/elder
nice -n 7 bash -c '
    # It ends only once its parent is no shell, as that would reap it.
    (until grep -q elder /proc/$$/comm; do :; done; exec sleep 0) &
    echo $! >zombie; exec /dev/shm/elder 999' &
elder=$!; echo $elder $$ >elder; trap 'kill $elder; rm /dev/shm/elder' EXIT
wait_for grep -qs 'elder) S' /proc/$elder/stat
wait_for grep -q ') Z' /proc/$(<zombie)/stat
"""
WITH_DISK = """
modprobe loop; truncate -s 1M /dev/shm/disk
disk=$(losetup -f --show /dev/shm/disk); rm /dev/shm/disk; echo $disk >disk
trap 'losetup -d $disk' EXIT
"""


def tasks_of(text):
    """Parses the output of tests/tools/known.c into Tasks, by name."""
    lines = re.findall(r"^([a-z]+)((?: \d+){5})$", text, re.M)
    return {name: Task(*map(int, rest.split())) for name, rest in lines}


def check_forks(trace, tasks):
    groups = {task.tid: task.pid for task in tasks.values()}
    forks = {e["child_tid"]: (e["child_pid"], e["parent_tid"], e["parent_pid"])
             for e in trace.named("sched_process_fork")}
    for name in "long", "middle", "short", "sleeper":
        task = tasks[name]
        assert forks[task.tid] == (task.pid, task.maker, groups[task.maker])
    assert tasks["sleeper"].pid == tasks["known"].tid != tasks["middle"].tid


def check_states(trace, tasks):
    def states(name):
        return [compass.shown_state(e["prev_state"])
                for e in trace.named("sched_switch")
                if e["prev_tid"] == tasks[name].tid]

    # Two spinners share a CPU, and the sleeper preempts them.
    assert states("long").count("waiting for a CPU") > 5
    assert states("sleeper").count("blocked") >= 20
    assert states("long")[-1] == states("sleeper")[-1] == "dead"
    assert "unknown" not in {compass.shown_state(e["prev_state"])
                             for e in trace.named("sched_switch")}
    for name, priority in ("long", 20), ("short", 25):
        assert [e["prev_prio"] for e in trace.named("sched_switch")
                if e["prev_tid"] == tasks[name].tid][-1] == priority


def test_trace_compass_rules_on_every_path(t):
    for path, options in PATHS.items():
        result = t.sh(ELDERS + f"""
            ringtap record {options} -b 16M -e sched -o {path} \
                taskset -c 1 known >/dev/shm/said
            cat /dev/shm/said""")
        trace = compass.check(t / path)[1]
        check_forks(trace, tasks_of(result.out))
        check_states(trace, tasks_of(result.out))

        elder, shell = map(int, (t / "elder").read_text().split())
        dump = {e["tid"]: e.fields for e in trace.state}
        assert len(dump) == len(trace.state) > 30
        assert dump[elder].pop("cpu") in (0, 1)
        assert dump[elder] == {"tid": elder, "pid": elder, "ppid": shell,
                               "name": "elder", "status": 5, "prio": 27}
        zombie = dump[int((t / "zombie").read_text())]
        assert (zombie["ppid"], zombie["status"]) == (elder, 4)

        assert f"recorded {len(trace)} events" in result.err
        lines = t.here(f"ringtap report {path}").out
        assert lines.count("\n") == len(trace) + 1 and "statedump" not in lines


def test_a_converted_file_gets_thread_groups(t):
    said = t.sh("ringtap record -b 16M -e sched -e task_newtask -o in.dat "
                "known >/dev/shm/said; cat /dev/shm/said").out
    t.here("ringtap-sanitized convert in.dat out")
    trace, tasks = compass.check(t / "out")[1], tasks_of(said)
    check_forks(trace, tasks)
    dump = {e["tid"]: e["name"] for e in trace.state}
    assert dump[2] == "kthreadd"
    assert {task.tid for task in tasks.values()} & set(dump) == {
        tasks["known"].tid}


def test_trace_compass_finds_every_event_that_it_reads(t):
    t.record("-e sched -e irq -e block -e hrtimer_start -e cpu_frequency "
             "-e mm_page_alloc -e mm_page_free -e raw_syscalls "
             "-e sys_enter_openat -e sys_exit_openat --context comm "
             "-o out true")
    names, trace = compass.check(t / "out")
    assert names >= {*compass.LAYOUT, "sys_openat", "exit_syscall_openat"}
    assert trace.named("sys_openat")[-1].context == {"procname": "true"}
    # The LTTng analyses must accept the fields of the system call events.
    analyse(t, "cputop")


def test_trace_compass_opens_every_event(t):
    t.record("-e all -b 16M -o out load getppid 3")
    names, trace = compass.check(t / "out")
    assert len(names) > 1000
    assert "enum : u64" in (t / "out/kernel/metadata").read_text()
    # Trace Compass shows x86's vectors as events but not as interrupts, as
    # Documentation/viewers.rst states.
    assert "local_timer_entry" in trace.names()
    assert "local_timer" not in compass.shown_interrupts(trace)


def test_trace_compass_names_system_calls(t):
    for path, options in PATHS.items():
        run = t.record(f"{options} -e raw_syscalls -e syscalls -o {path} "
                       "load getppid 3",
                       "user space" if path == "user" else "module")
        trace = compass.check(t / path)[1]
        calls = compass.shown_calls(trace, load_run(run.result.out)[0])
        assert calls.count("getppid") == 3 and "enter" not in calls
        assert "raw_syscalls:sys_enter" in {e.name for e in trace}

    # raw_syscalls:sys_enter is named "sys_enter" unless events of single
    # system calls are recorded too. Events that are only declared do not
    # count.
    t.here("ringtap convert auto both.dat; ringtap convert both.dat both\n"
           "ringtap convert -e raw_syscalls auto raw")
    t.record("-a -e raw_syscalls -o raw.dat true")
    t.here("ringtap convert raw.dat converted")
    t.record("-a -e raw_syscalls -o recorded true")
    t.sh("""
        I=$T/instances/theirs; mkdir $I
        extract() {
            echo "${@:2}" >$I/set_event; load getppid 1; : >$I/set_event
            ringtap extract -B theirs -o $1
        }
        extract extracted sys_enter; extract named sys_enter sys_enter_getppid
        rmdir $I""")
    for name in "both", "named":
        assert "sys_enter" not in compass.check_metadata(t / name), name
    for name in "raw", "converted", "recorded", "extracted":
        assert "sys_enter" in compass.check_metadata(t / name), name


def test_trace_compass_counts_every_loss(t):
    # The recorder is stopped while each burst overflows its buffer. It runs
    # between the bursts, so that it writes enough to reach the -m limit.
    (t / "bursts").write_text("""
        for burst in $(seq $1); do
            kill -STOP $PPID; wait_for grep -q ') T' /proc/$PPID/stat
            job direct 3000; kill -CONT $PPID
            wait_for eval "! grep -q ') [RD]' /proc/$PPID/task/*/stat"
        done""")
    for name, options, bursts in (("last", "--symbols", 1),
                                  ("limit", "-m 64", 8)):
        summary = t.record(f"-e sched_kthread_stop_ret -b 32 {options} "
                           f"-o {name} taskset -c 1 bash bursts {bursts}")
        assert summary.lost > 1000
        trace = compass.check(t / name)[1]
        assert len(trace) == summary.events
        assert compass.shown_losses(t / name) == summary.lost_by_cpu
    assert "dropped for -m" in summary.result.err

    # ringtap adds an event with the count of the last loss. repair must not
    # treat that event as damage, and report and convert must not count it.
    before = read_ctf(t / "last")
    assert before.state[-1]["count"] == before.lost[1]
    assert "added" not in t.here("ringtap repair last").err
    t.here("ringtap convert last again; ringtap convert last last.dat")
    assert compass.shown_losses(t / "again") == before.lost
    assert t.here("ringtap report last.dat").out.count(" ret=") == len(before)


def test_ftrace_names_are_the_kernels(t):
    t.record("--names ftrace -e sched -e irq -o out load sleeps 3")
    trace = read_ctf(t / "out", as_ftrace=False)
    assert not trace.state
    assert [e for e in trace if e.name == "sched:sched_switch"
            and (e["prev_comm"], e["prev_prio"]) == ("load", 120)
            and e["prev_pid"] == e.tid and e["prev_state"] == 32]
    out = output_of("babeltrace2", t / "out")[0]
    assert 'vec = ( "TIMER" : container = 1 )' in out


def analyse(t, tool, *options):
    """Runs an LTTng analysis on the trace "out".

    Returns the rows of its tables by table class, and the analysed time in ns.
    """
    out = output_of(*t.in_root("analyses"), f"lttng-{tool}-mi", *options,
                    t / "out")[0]
    results = json.loads(out)["results"]
    span, tables = results[0]["time-range"], defaultdict(list)
    for table in results:
        kind = table["class"]
        tables[kind["inherit"] if "inherit" in kind else kind] += table["data"]
    return tables, span["end"]["value"] - span["begin"]["value"]


def counters(text, label):
    """Sums the two CPUs' counts in /proc/interrupts or /proc/softirqs."""
    return sum(map(int, re.search(rf"^ *{label}: +(\d+) +(\d+)", text,
                                  re.M).groups()))


def check_cputop(t, trace, tasks):
    tables, span = analyse(t, "cputop", "--limit", "99")
    assert span == trace[-1].time - trace.state[0].time
    shares = {row[0]["tid"]: row[-1]["value"] for row in tables["per-process"]}
    for name in "long", "short":
        task = tasks[name]
        assert 0.9 < shares[task.tid] * span / task.cpu_ns < 1.2, name
    assert shares[tasks["sleeper"].tid] < shares[tasks["short"].tid]


def check_schedstats(t, trace, tasks):
    sleeper, woken, waits = tasks["sleeper"], None, []
    for e in trace.named("sched_waking", "sched_wakeup_new", "sched_switch"):
        if e.fields.get("tid") == sleeper.tid:
            woken = e.time
        elif e.fields.get("next_tid") == sleeper.tid and woken:
            waits.append(e.time - woken)
        if sleeper.tid in (e.fields.get("next_tid"), e.fields.get("prev_tid")):
            woken = None
    assert 20 < len(waits) <= sleeper.sleeps + 3

    rows = analyse(t, "schedstats", "--per-tid")[0]["per_tid_stats"]
    row = next(row for row in rows if row[0]["tid"] == sleeper.tid)
    count, least, _, most = (cell["value"] for cell in row[1:5])
    assert (count, least, most) == (len(waits), min(waits), max(waits))


def check_irqstats(t, trace):
    tables = analyse(t, "irqstats")[0]
    found = {(row[0]["hard"], row[0]["nr"]): row[1]["value"]
             for row in tables["hard-stats"] + tables["soft-stats"]}
    hard = Counter(e["irq"] for e in trace.named("irq_handler_exit"))
    busiest = hard.most_common(1)[0][0]
    # The kernel's counters were read just outside and just inside the
    # recording. The analysis must give a count between the two differences.
    texts = [(t / f"counts{number}").read_text() for number in range(4)]
    for key, label in ((True, busiest), busiest), ((False, 1), "TIMER"):
        before, first, last, after = (counters(text, label) for text in texts)
        assert 0 < last - first <= found[key] <= after - before, label


def check_disk(t, trace):
    name = (t / "disk").read_text().strip().removeprefix("/dev/")
    dev = next(e["dev"] for e in trace.state
               if e.fields.get("diskname") == name)
    requests = [e for e in trace.named("block_rq_issue")
                if e["dev"] == dev and e["nr_sector"]]
    assert Counter((e["rwbs"] & 5, e["rwbs_text"][0]) for e in requests) == {
        (1, "W"): 12, (4, "R"): 5}

    tables = analyse(t, "iousagetop")[0]
    assert [(row[0]["name"], row[1]["value"])
            for row in tables["per-disk-top-request"]] == [(name, 17)]
    # Reads and writes are in separate tables. A kernel thread may issue some
    # of the requests, so count them by thread.
    shares = Counter((e.tid, e["rwbs_text"][0]) for e in requests)
    assert sorted((row[0]["tid"], row[1]["value"])
                  for row in tables["per-process-top-block"]) == sorted(
        (tid, count * 4096) for (tid, _), count in shares.items())


def test_lttng_analyses_cover_the_whole_recording(t):
    t.need_guest()
    # The marker creates a stream with only one early event. That stream must
    # not shorten the time that the analyses cover.
    result = t.sh(WITH_DISK + """
        count() { cat /proc/interrupts /proc/softirqs >counts$1; }
        export -f count; count 0
        ringtap record -e sched_switch -e 'sched_wak*' -e 'sched_process_*' \
            -e irq -e 'block_rq_*' -o out bash -c "
            echo early >$T/trace_marker; count 1
            taskset -c 1 known $disk >/dev/shm/said; count 2"
        count 3; cat /dev/shm/said""")
    tasks = tasks_of(result.out)
    trace = compass.check(t / "out")[1]
    assert len(trace.named("print")) == 1
    check_cputop(t, trace, tasks)
    check_schedstats(t, trace, tasks)
    check_irqstats(t, trace)
    check_disk(t, trace)


ANALYSES = ("cputop iolatencyfreq iolatencystats iolatencytop iolog irqfreq "
            "irqlog irqstats memtop schedfreq schedlog schedstats schedtop")


def check_analyses_of_dd(t, events):
    t.need_guest()
    t.sh(f"""
        ringtap record -b 16M {events} -o out \\
            dd if=/dev/zero of=/dev/shm/zeros bs=4k count=10 status=none
        rm /dev/shm/zeros""")
    trace = compass.check(t / "out")[1]
    tid = trace.named("sched_process_exec")[0]["tid"]

    def row_of_dd(rows):
        rows = [row for row in rows if row[0].get("tid") == tid]
        assert {row[0]["name"] for row in rows} == {"dd"}
        return rows[-1]

    row_of_dd(analyse(t, "cputop", "--limit", "99")[0]["per-process"])
    tables = analyse(t, "iousagetop")[0]
    # There is a table of reads and one of writes. The last row is for writes.
    assert row_of_dd(tables["per-process-top"])[1]["value"] == 40960
    written = {row[0]["path"]: row[1]["value"]
               for row in tables["per-file-top"]}
    has_names = "__filename_val" in trace.named("sys_openat")[0].fields
    assert written["/dev/shm/zeros" if has_names else "unknown (dd)"] == 40960

    rows = analyse(t, "syscallstats", "--procname", "dd")[0]["per-tid"]
    counts = {row[0]["name"]: row[1]["value"] for row in rows}
    assert counts["write"] == 10 and "enter" not in counts
    return trace, row_of_dd


def test_lttng_analyses_of_system_calls(t):
    check_analyses_of_dd(t, "-e sched -e block -e syscalls")


@long_form
def test_every_analysis_takes_every_event(t):
    trace, row_of_dd = check_analyses_of_dd(t, "-e all")
    for tool in ANALYSES.split():
        analyse(t, tool)
    row = row_of_dd(analyse(t, "memtop", "--limit", "99")[0]["allocd"])
    assert row[1]["value"] == sum(e.tid == row[0]["tid"]
                                  for e in trace.named("mm_page_alloc"))


@with_symbols
def test_symbols_and_messages(t):
    t.record("--symbols -p function -l vfs_read --lane ring -F -o calls "
             "load pingpong 3")
    t.record("--symbols -p function -l vfs_write -F -o direct load getppid 1")
    t.record("--symbols -p function_graph -g vfs_write --max-graph-depth 1 "
             "-l 'vfs_*' -O nofuncgraph-irqs -F -o graph load getppid 1")
    t.record("--symbols -e sys_enter_getppid -T -F -o stack load getppid 2")
    t.record("--symbols -B top -o printk bash -c "
             "'job printk 0; job printk 1; job printk 2'")

    def shown(name, event, field):
        return [e[field] for e in read_ctf(t / name).named(event)]

    assert set(shown("calls", "function", "ip_symbol")) == {"vfs_read"}
    assert shown("calls", "function", "parent_ip_symbol").count(
        "ksys_read") >= 3
    assert shown("direct", "function", "ip_symbol") == ["vfs_write"]
    for event in "funcgraph_entry", "funcgraph_exit":
        assert shown("graph", event, "func_symbol") == ["vfs_write"]
    stacks = shown("stack", "kernel_stack", "caller_symbol")
    assert len(stacks) == 2
    assert all("do_syscall_64 <- entry_SYSCALL_64" in text for text in stacks)
    assert shown("printk", "bprint", "text") == [
        f"number {number} of ringtap_test" for number in range(3)]

    # ringtap's own report must not show the fields that --symbols added.
    assert t.here("ringtap report printk").out.count(" of ringtap_test\n") == 3
    assert "vfs_write" in t.here("ringtap report direct").out


def test_packetized_metadata_and_index(t):
    summary = t.record("--packetize-metadata --index --symbols -b 256 -o out "
                       "-e sched -e raw_syscalls -e hrtimer_start "
                       "load getppid 2000")
    kernel = t / "out/kernel"
    assert (kernel / "metadata").read_bytes()[:4] == struct.pack("=I",
                                                                 0x75d11d57)
    assert (kernel / "metadata").stat().st_size > 8192
    # With a wrong index, the readers would warn or silently read fewer events.
    for reader in "babeltrace", "babeltrace2":
        assert len(read_ctf(t / "out", reader)) == summary.events
    for stream in compass.streams_of(t / "out"):
        index = (kernel / "index" / f"{stream.name}.idx").read_bytes()
        assert struct.unpack_from(">4I", index) == (0xc1f1dcc1, 1, 1, 72)
        assert [(begin, end, bits // 8, lost)
                for _, bits, _, begin, end, lost, *_ in
                struct.iter_unpack(">9Q", index[16:])] == compass.packets_of(
                    stream)


def test_merges_with_lttng_ust(t):
    t.need_guest()
    t.sh(START_SESSIOND + """
        lttng create turns -o $PWD/both/ust
        lttng enable-event -u 'lttng_ust_tracef:*'; lttng start
        LTTNG_UST_REGISTER_TIMEOUT=-1 \
            ringtap record -e sys_enter_getpgid -o both/ringtap ust-turns
        lttng destroy""")
    for reader in "babeltrace2", "babeltrace":
        out = output_of(reader, t / "both")[0]
        found = re.findall(r'"turn (\d+)"|sys_getpgid.* pid = (\w+)', out)
        turns = [int(user) if user else int(kernel, 16) - 1000000
                 for user, kernel in found]
        assert turns == list(range(40)), out[-3000:]

    said = t.here("ringtap-sanitized convert -o both.dat both/ust both/ringtap"
                  ).err
    assert "wall clock" not in said, said
    lines = parse(t.here("ringtap report --json both").out)
    first = int("msg" not in lines[0]["fields"])
    for events in read_dat(t / "both.dat"), [line["fields"] for line in lines]:
        assert [int(event["msg"].split()[1]) if turn % 2 == first
                else event["pid"] - 1000000
                for turn, event in enumerate(events)] == turns
