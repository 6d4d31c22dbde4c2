# SPDX-License-Identifier: GPL-2.0-only
"""Tests --user-stacks, and uprobes that are given by a symbol."""

import re

from guest import TOP
from harness import parse_summary
from kernels import only_with, since
from readers import read, report
from stacks import FIXED, LIBRARY, PROGRAM, build_id, callers, user_stacks

RELEASED = TOP / "build/released/ringtap"
# Shells call getppid too, so the filter leaves them out.
CALLS = "-e sys_enter_getppid -f 'comm ~ \"stacks*\"' --user-stacks"
LIBC = "$(ldd /bin/sh | grep -o '/.*/libc.so[^ ]*')"

with_user_stacks = only_with("USER_STACKTRACE_SUPPORT")


def named(t, name):
    """Returns the report of a trace, which must give no warning."""
    done = t.here(f"ringtap-sanitized report {name}")
    assert not done.err, done.err
    return done.out


@with_user_stacks
def test_programs_that_have_exited(t):
    """One task is older than the recording. The others live only briefly."""
    t.sh(f"""
        mkfifo /run/gate; stacks wait /run/gate &
        exec 3>/run/gate; rm /run/gate
        ringtap record {CALLS} -o out.ctf bash -c 'echo >&3
            tail --pid $0 -s .01 -f /dev/null
            stacks call 2 thread 1 library {LIBRARY} fork call 1 \\
                exec stacks-fixed call 1 library {LIBRARY}' $!""")
    text = named(t, "out.ctf")
    assert callers(text) == ["call"] * 4 + ["library_entry"] + [
        "call"] * 2 + ["library_entry"], text
    assert [stack[0] for stack in user_stacks(text)] == ["syscall"] * 8

    t.here("ringtap convert out.ctf out.dat; ringtap convert out.dat new.ctf")
    assert named(t, "out.dat") == named(t, "new.ctf") == text
    assert sum("user_stack:" in line for line in report(t / "out.dat")) == 8
    assert len(read(t / "out.ctf").named("user_stack")) == 8
    assert "option" not in t.here("trace-cmd report out.dat").err
    if RELEASED.exists():
        done = t.here(f"""{RELEASED} report out.ctf
            {RELEASED} convert out.dat old.ctf""")
        assert done.out.count("user_stack:") == 8 and "warn" not in done.err
        t.here("ringtap convert old.ctf old.dat")
        assert named(t, "old.dat") == text


@with_user_stacks
def test_rebuilt_program_gives_no_names(t):
    """Two builds have the same path, and the same pid."""
    t.here(f"cp {PROGRAM} stacks; cp {FIXED} stacks.new")
    (t / "work").write_text("""
        set -e
        ./stacks call 2 & wait $!; first=$!; mv stacks.new stacks
        echo $((first - 1)) >/proc/sys/kernel/ns_last_pid
        ./stacks call 3 & wait $!; echo $first $! >pids""")
    t.need_guest()
    t.record(f"--no-module {CALLS} -o out.dat bash work", "user space")
    assert len(set((t / "pids").read_text().split())) == 1

    done = t.here("ringtap-sanitized report out.dat")
    assert callers(done.out) == ["call"] * 3
    for stack in user_stacks(done.out)[:2]:
        assert all(re.fullmatch(r"stacks\+0x\w+", name)
                   for name in stack[1:6]), stack
    assert done.err.count("warning") == 1 and "build id differs" in done.err


@with_user_stacks
def test_programs_on_overlayfs(t):
    """touch copies the file up, after which it has two inode numbers."""
    (t / "work").write_text(f"""
        set -e
        mkdir layers; mount -t tmpfs none layers; cd layers
        mkdir lower upper work merged; cp {PROGRAM} lower; mkfifo gate
        mount -t overlay -o lowerdir=lower,upperdir=upper,workdir=work \\
            none merged
        touch merged/stacks; merged/stacks wait gate &
        exec 3>gate
        ringtap start -q {CALLS}; echo >&3; wait $!
        ringtap extract -q -o ../out.ctf; ringtap report ../out.ctf""")
    t.need_guest()
    done = t.sh("unshare -m bash work")
    assert (callers(done.out), done.err) == (["call"], "")


@with_user_stacks
def test_snapshots_chunks_and_streams(t):
    done = t.sh(f"""
        ringtap start -q {CALLS} -C boot
        ringtap start -q --name chunks {CALLS} -o /run/chunks
        stacks call 1; ringtap rotate --name chunks
        ringtap snapshot --name default -o first.dat
        ringtap stop --name default
        mkfifo /run/gate; stacks wait /run/gate &
        exec 3>/run/gate; rm /run/gate
        ringtap restart --name default; echo >&3; wait $!
        ringtap extract --name default -o - | ringtap convert - second.ctf
        ringtap stop --name chunks; cp -r /run/chunks .; rm -r /run/chunks
        ringtap stream {CALLS} stacks call 1 library {LIBRARY}""")
    assert callers(done.out) == ["call", "library_entry"], done.out
    for name, count in (("first.dat", 1), ("second.ctf", 2),
                        ("chunks/chunk-000001", 1),
                        ("chunks/chunk-000002", 1)):
        assert callers(named(t, name)) == ["call"] * count, name


@with_user_stacks
@since(5, 18)
def test_which_events_get_stacks(t):
    events = "-e sys_enter_getppid --user-stacks -e sys_exit_getppid"
    # A trigger with a count sends its event to the ring lane.
    ring = "-R 'stacktrace:1 if common_pid == 0'"
    for name, options, direct, count in (
            ("before", events, 2, 3),
            ("other", f"{events} {ring}", 1, 3),
            ("both", f"-e sys_enter_getppid {ring} {events} {ring}", 0, 6),
            ("all", "--user-stacks -e 'sys_*_getppid'", 2, 6)):
        summary = t.record(f"{options} -o {name} -F stacks call 3")
        assert summary.direct == direct
        assert callers(named(t, name)) == ["call"] * count
        assert ("get user stacks too: syscalls:sys_exit_getppid"
                in summary.result.err) == (name == "both")
    t.refuses(f"ringtap record {events} -C counter true", 1, "-C mono")
    t.refuses(f"unshare -pf --mount-proc ringtap record {events} true", 1,
              "pid namespace")


@with_user_stacks
def test_where_a_task_blocks(t):
    t.record("-e sched_switch -f 'prev_state == 1' --user-stacks "
             "-F stacks sleep 3")
    assert callers(named(t, "trace.ctf")) == ["block"] * 3
    done = t.sh("""
        ringtap start --snapshot-on-latency stacks:1h --user-stacks
        stacks sleep 3; ringtap extract -o late.ctf""")
    assert "warning" not in done.err, done.err
    assert "block" in callers(t.here("ringtap report late.ctf").out)


@with_user_stacks
def test_lost_mappings_are_reported(t):
    """Mappings overflow perf's ring while the recorder is stopped."""
    done = t.sh(f"""
        ringtap record {CALLS} -o out.ctf bash -c '
            stacks call 1; kill -STOP $PPID
            taskset -c 0 stacks map 6000 exec stacks-fixed call 1
            kill -CONT $PPID; wait_for grep -q "were lost" log
            stacks call 1' 2>log""")
    assert parse_summary(done, (t / "log").read_text()).events == 6
    done = t.here("ringtap-sanitized report out.ctf")
    assert callers(done.out) == ["call"] * 2
    assert set(user_stacks(done.out)[1]) == {None}
    assert "lost some changes" in done.err


@with_user_stacks
def test_dropped_mappings_are_reported(t):
    """Long paths fill the two periods of 8 MiB with few mappings.

    One round fits in perf's ring, and `status` waits for the daemon to run.
    """
    done = t.sh(f"""
        deep=/run/deep$(printf '/%0250d' $(seq 15)); mkdir -p $deep
        cp {PROGRAM} $deep/mapper
        ringtap start -q {CALLS}
        stacks call 1; ringtap snapshot -q -o early.ctf 2>early
        for round in $(seq 50); do
            $deep/mapper map 100; ringtap status >/dev/null
        done
        rm -r /run/deep; ringtap extract -q -o late.ctf""")
    assert not (t / "early").read_text()
    assert callers(named(t, "early.ctf")) == ["call"]
    assert "too many mappings" in done.err, done.err
    done = t.here("ringtap-sanitized report late.ctf")
    assert not callers(done.out) and "too many mappings" in done.err


@with_user_stacks
def test_killed_recorder_is_reported(t):
    t.sh(f"""
        ringtap start -q {CALLS} -o out.ctf --flush 10ms; stacks call 1
        wait_for eval 'ringtap report out.ctf 2>&1 | grep user_stack:'
        kill -KILL $(ringtap status | sed -n 's/.*process //p')
        wait_for eval '! ls $T/instances | grep -q .'
        ringtap reset; ringtap repair out.ctf""")
    assert "did not complete" in t.here("ringtap report out.ctf").err


@with_user_stacks
def test_separate_debug_file(t):
    id = build_id(PROGRAM)
    t.here(f"""strip -o stacks {PROGRAM}; mkdir -p debug/.build-id/{id[:2]}
        objcopy --only-keep-debug {PROGRAM} \\
            debug/.build-id/{id[:2]}/{id[2:]}.debug""")
    t.need_guest()
    done = t.sh("""
        mkdir -p /usr/lib/debug
        unshare -m sh -ec 'mount --bind debug /usr/lib/debug
            ringtap record --uprobe "p:hit ./stacks:enter_kernel" \\
                -e sys_enter_getppid --user-stacks -F ./stacks call 1
            ringtap report trace.ctf'""")
    assert callers(done.out) == ["call"]
    assert len(read(t / "trace.ctf").named("hit")) == 1
    assert user_stacks(named(t, "trace.ctf"))[1][1].startswith("stacks+0x")


def test_uprobe_by_symbol(t):
    t.here(f"strip -o stripped.so {LIBRARY}")
    offset = int(t.here(f"nm {PROGRAM} | grep ' outer$'").out.split()[0], 16)
    probes = {"pie": (f"p:pie {PROGRAM}:inner comm=$comm", 7),
              "back": (f"r:back {PROGRAM}:middle $retval", 7),
              "suffix": (f"p:suffix {PROGRAM}:call%return", 1),
              "plus": (f"p:plus {PROGRAM}:middle+0x0", 7),
              "number": (f"p:number {PROGRAM}:{offset:#x}", 7),
              "fixed": (f"p:fixed {FIXED}:inner", 4),
              "library": ("p:library stripped.so:library_entry", 1),
              "libc": ("p:libc LIBC:dlclose", 1)}
    options = " ".join(f"--uprobe '{text}'" for text, _ in probes.values())
    t.record(options.replace("LIBC", f"'{LIBC}'") + " -F stacks call 7 "
             "library ./stripped.so exec stacks-fixed call 4")
    trace = read(t / "trace.ctf")
    assert {name: len(trace.named(name)) for name in probes} == {
        name: count for name, (_, count) in probes.items()}
    assert {event["comm"] for event in trace.named("pie")} == {"stacks"}


def test_uprobe_versions(t):
    """The C library has an old pthread_kill(), and a default one."""
    table = t.here(f"readelf -W --dyn-syms {LIBC}").out
    found = re.findall(r": (\w+) .* (pthread_kill@\S+)", table)
    addresses = {"pthread_kill" if "@@" in name else name: int(address, 16)
                 for address, name in found}
    assert len(set(addresses.values())) == 2, found
    options = " ".join(f'--uprobe "p:v{n} {LIBC}:{name}"'
                       for n, name in enumerate(addresses))
    listed = t.sh(f"ringtap record {options} cat $T/uprobe_events").out
    assert [int(offset, 16) for offset in re.findall(r":(0x\w+)", listed)
            ] == list(addresses.values())


def test_uprobe_refusals(t):
    t.here(f"""objcopy --redefine-sym middle=inner {PROGRAM} twice
        objcopy --redefine-sym inner=_ZN2ns3runEv {PROGRAM} cxx
        strip -o stripped {PROGRAM}; echo words >text""")
    for place, *words in (
            (f"{PROGRAM}:nothing", "no function 'nothing'"),
            ("./stripped:inner", "stripped"),
            (f"{PROGRAM}:inner+9999", "past the end"),
            (f"{PROGRAM}:inner+x", "SYMBOL+OFFSET"),
            ("./twice:inner", "ambiguous"),
            (f"{LIBC}:strlen", "IFUNC"),
            (f"{LIBC}:dlclose@NONE", "'dlclose@NONE', but has 'dlclose@"),
            (f"{PROGRAM}:dlclose", "from a library"),
            ("./cxx:ns::run", "mangled"),
            ("./cxx:run", "mangled"),
            ("./text:main", "not an ELF"),
            ("/dev/zero:main", "not a regular file"),
            ("./missing:main", "No such file")):
        t.refuses(f'ringtap record --uprobe "p:hit {place}" true', 1, *words)
    for option in "--uprobe prog:leaf", "--uprobe 'p prog'", "--kprobe printk":
        t.refuses(f"ringtap record {option} true", 1, "such as 'p:NAME")
