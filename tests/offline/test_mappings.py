# SPDX-License-Identifier: GPL-2.0-only
"""Names user stacks from synthetic mappings, valid and hostile."""

import json
import random
import subprocess

from datfile import PROCMAPS, Machine
from stacks import PROGRAM, build_id, user_stacks

USER_STACK = 13
BASE = 0x10000


class WithStacks(Machine):
    def formats(self):
        return {"ftrace": [self.format("user_stack", USER_STACK, [
            ("unsigned int tgid", self.long),
            ("unsigned long caller[8]", 8 * self.long)],
            '"%lx", REC->caller[0]')]}


def report(t, text, *frames, machine=WithStacks(), prefix=""):
    """Reports a stack of one frame for each (time, tid, address)."""
    events = [(time, machine.record(
        USER_STACK, machine.pack("9L", 0, address, *[0] * 7), tid))
        for time, tid, address in frames]
    options = [(PROCMAPS, b"0 0 ringtap-mappings\n"
                + text.encode("latin-1") + b"\0")] if text else []
    (t / "in.dat").write_bytes(
        machine.version_6([machine.make_page(events)], options))
    return t.sh(f"{prefix} timeout 60 ringtap-sanitized report in.dat")


def names(done):
    return [stack[0] for stack in user_stacks(done.out)]


def mapping(time, pid, path, id="-", start=BASE, end=2 * BASE):
    return f"map {time} {pid} {start:x} {end:x} 0 {id} {path}\n"


def address_of(function):
    table = subprocess.check_output(["nm", PROGRAM], text=True).split()
    return BASE + int(table[table.index(function) - 2], 16)


def test_each_address_has_the_mapping_of_its_time(t):
    lines = [mapping(10, 1, "[a]"), "thread 10 2 1\n", "fork 20 3 1\n",
             mapping(30, 1, "[b]", start=BASE + 8, end=BASE + 16),
             "exec 40 3 0\n", mapping(50, 3, "[c]"), "fork 60 2 3\n",
             mapping(70, 3, ""), "pause 80 0 0\n", mapping(90, 1, "[d]")]
    cases = [(9, 1, 8, None), (10, 1, 8, "[a]+0x8"), (11, 2, 8, "[a]+0x8"),
             (12, 1, BASE, None), (19, 3, 8, None), (31, 2, 8, "[b]+0x0"),
             (32, 2, 16, "[a]+0x10"), (33, 3, 8, "[a]+0x8"), (41, 3, 8, None),
             (51, 3, 8, "[c]+0x8"), (71, 2, 8, "[c]+0x8"), (72, 3, 8, None),
             (81, 1, 8, None), (91, 1, 8, "[d]+0x8"), (92, 2, 8, None)]
    for machine in WithStacks(), WithStacks(">", 4):
        done = report(t, "".join(lines), *(
            (time, tid, BASE + offset) for time, tid, offset, _ in cases),
            machine=machine)
        assert (names(done), done.err) == ([case[3] for case in cases], "")
        lines.reverse()


def test_json_names_the_frames(t):
    inner = address_of("inner")
    machine = WithStacks()
    # A later frame is a return address, so the byte before it is looked up.
    frames = inner, inner + 1, BASE + 0x8000, 5 * BASE, 0, 0, 0, 0
    text = (mapping(0, 1, PROGRAM, build_id(PROGRAM))
            + mapping(1, 1, "[a]", start=BASE + 0x7000))
    (t / "in.dat").write_bytes(machine.version_6(
        [machine.make_page([(5, machine.record(
            USER_STACK, machine.pack("9L", 0, *frames), 1))])],
        [(PROCMAPS, "0 0 ringtap-mappings\n" + text)]))
    out = t.sh("""ringtap-sanitized report --json in.dat
        ringtap convert -q in.dat out.jsonl; cat out.jsonl""").out
    assert [json.loads(line)["symbols"] for line in out.splitlines()] == [
        {"caller": ["inner", "inner", "[a]+0xfff", None]}] * 2


def test_dropped_mappings_are_reported_only_for_older_stacks(t):
    text = "drop 10 0 0\n" + mapping(10, 1, "[a]")
    later = (10, 1, BASE), (11, 2, BASE)
    done = report(t, text, *later)
    assert (names(done), done.err) == (["[a]+0x0", None], "")
    done = report(t, text, (8, 1, BASE), (9, 1, BASE), *later)
    assert done.err.count("too many mappings") == 1, done.err


def test_without_mappings_the_format_prints_the_stack(t):
    done = report(t, "", (1, 1, 0xabc))
    assert done.out.split()[-2:] == ["user_stack:", "abc"]


def test_only_the_recorded_build_gives_names(t):
    inner = address_of("inner")
    ids = build_id(PROGRAM), "00" * 20, "-", "?"
    done = report(t, "".join(mapping(0, pid, PROGRAM, id)
                             for pid, id in enumerate(ids, 1)),
                  *((1, pid, inner + n)
                    for pid in range(1, 5) for n in (0, 1)))
    assert names(done) == ["inner"] * 2 + [
        f"stacks+{inner - BASE + n:#x}" for n in (0, 1)] * 3
    assert done.err.count("warning") == 3, done.err


def test_file_without_a_build_id_gives_one_warning(t):
    t.sh(f"objcopy -R .note.gnu.build-id {PROGRAM} plain")
    done = report(t, mapping(0, 1, t / "plain") + mapping(0, 2, t / "plain"),
                  *((1, pid, address_of("inner")) for pid in (1, 2)))
    assert names(done) == ["inner"] * 2
    assert done.err.count("has no build id") == 1, done.err


def test_hostile_paths_and_names(t):
    t.sh(f"""mkfifo fifo; head -c 900 {PROGRAM} >cut
        objcopy --redefine-sym inner=$'a\\e[2J\\nb' {PROGRAM} escape""")
    paths = [t / "fifo", "/dev/zero", "/proc/self/stat", t / "cut", "/",
             "/\x1b[2J", "/" + "x" * 9000, t / "escape"]
    done = report(t, "".join(mapping(0, pid, path, build_id(PROGRAM))
                             for pid, path in enumerate(paths, 1)),
                  *((1, pid, address_of("inner")) for pid in range(1, 9)))
    assert all("+0x" in name for name in names(done)[:7]), done.out
    assert names(done)[7] == r"a\x1b[2J\x0ab"
    assert "\x1b" not in done.out + done.err


def test_debuginfod_is_not_asked(t):
    """The server is a folder here, and has the program's symbols."""
    id = build_id(PROGRAM)
    t.sh(f"""strip -o stripped {PROGRAM}; mkdir -p server/buildid/{id}
        cp {PROGRAM} server/buildid/{id}/debuginfo""")
    done = report(t, mapping(0, 1, t / "stripped", id),
                  (1, 1, address_of("inner")),
                  prefix="DEBUGINFOD_URLS=file://$PWD/server "
                  "DEBUGINFOD_CACHE_PATH=$PWD/cache")
    assert names(done)[0].startswith("stripped+0x")
    assert not (t / "cache").exists()


def test_damaged_lines_are_skipped(t):
    good = mapping(0, 1, "[good]") + "fork 1 2 3\nfork 1 3 2\nthread 1 4 4\n"
    frames = [(2, tid, BASE) for tid in (1, 2, 4, -1)]
    for bad in ("map\n", "map 1 1 10000 20000 0\n", "exec 1 1\n", "x\n",
                "map 1 1 20000 10000 0 - /x\n", "exec 1 4294967297 0\n",
                "exec -1 1 0\n", f"exec {2 ** 64} 1 0\n", "exec 1 0 0\n",
                "lost 1 1 0\n", mapping(1, 1, "[cut]")[:-2]):
        done = report(t, good + bad, *frames)
        assert names(done) == ["[good]+0x0", None, None, None], bad
        assert done.err.count("is damaged") == 1, bad

    choose = random.Random(1)
    text = "".join("".join(
        choose.choice("0f9 -\n\xff") if choose.random() < .05 else letter
        for letter in good) for _ in range(500))
    assert len(names(report(t, text, *frames))) == len(frames)
