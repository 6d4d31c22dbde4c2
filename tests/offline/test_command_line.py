# SPDX-License-Identifier: GPL-2.0-only
"""Tests of usage errors, which ringtap reports before it uses the kernel."""

import re

# If a line below becomes valid, it must not go on to trace this machine. So
# the program cannot see tracefs, and has no right to mount it.
RINGTAP = ("bwrap --unshare-user --dev-bind / / --tmpfs /sys --tmpfs /run "
           "ringtap-sanitized")


def test_wrong_calls_name_their_cause(t):
    for arguments, *words in (
            ("recrod", "no command 'recrod'"),
            ("record true", "nothing to record"),
            ("record -e", "-e needs an argument"),
            ("record -qZ", "no option -Z"),
            ("record --nope=1", "no option --nope"),
            ("record -e x --us root", "--user needs a command"),
            ("record -p function --user-", "--user-stacks needs events"),
            ("start --snapshot-o=:", "--snapshot-on takes EVENT"),
            ("record --u", "ambiguous", "--uprobe", "--user-stacks"),
            ("record --poll=1", "takes no argument"),
            ("record -e x -b 4X", "-b", "'4X'"),
            ("record -e x -b 0", "-b"),
            ("record -e x --duration soon", "'soon'"),
            ("record -e x --lane fast", "auto or ring"),
            ("record -e x --format xml", "ctf, dat, perfetto or json"),
            ("record -e x --file-version 8", "6 or 7"),
            ("start -e x --compression zlib", "`ringtap snapshot`"),
            ("record -e x -M 0-3", "hex mask"),
            ("record -e x -P 1,two", "'two'"),
            ("record -e x --context pdi", "'pdi'", "pid_ns"),
            ("record -e x --context pid --no-module", "direct lane"),
            ("record -e x -o ''", "empty"),
            ("record -f 'a == 1' -e x", "-e before it"),
            ("record -e x -R snapshot:1", "use traceoff"),
            ("record -p function -l schedule:snapshot", "use traceoff"),
            ("record -e x -F", "needs a command"),
            ("record -e x -c", "-F or -P"),
            ("record -B a -e x -B a", "-B a is given twice"),
            ("record -p function --func-stack", "-l"),
            ("record -p function -g vfs_read", "function_graph"),
            ("record -e x -N host:1", "-N is an option of trace-cmd"),
            ("stream -e x --profile", "ringtap profile"),
            ("record -H a,b", "EVENT,FIELD"),
            ("profile -S", "nothing to record"),
            ("profile -p wakeup", "no events for a profile"),
            ("record -p function -l 'vfs_['", "'vfs_['", "regular expression"),
            ("stream -p function -n 'a(b'", "'a(b'", "Unmatched ("),
            ("start -p function_graph -g 'a\\'", "Trailing backslash"),
            ("record -p function --module m -l '[z-a]'", "'[z-a]'", "range"),
            (f"record -p function -l '{'(' * 50000}'", "nests"),
            (f"record -p function -l 'a{'+' * 99}'", "repeats"),
            (f"record -p function -l '{'(^)*' * 30}'", "repeats"),
            ("record -p function -l 'a{9999}{9999}'", "repeats"),
            (r"record -p function -l '(|)(\1\1)*'", "repeats"),
            ("record -p function -l ''", "-l is empty"),
            ("record -p function --module ''", "empty"),
            ("record -e x -f ' '", "-f is empty"),
            ("record -e x -R ''", "-R is empty"),
            ("record -e x -R ' snapshot'", "use traceoff"),
            ("record -p function -l schedule:traceoff --func-stack", "hang"),
            ("record -p function --user-stacks", "--user-stacks needs events"),
            ("record -e x --user-stacks -p wakeup -o a.dat", "only a report"),
            ("record -e x --user-stacks -O nouserstacktrace", "would turn"),
            ("start --snapshot-on-latency 5ms", "TASK:TIME", "'5ms'"),
            ("start --snapshot-on-latency :5ms", "TASK:TIME"),
            ("start --snapshot-on-latency a:", "TASK:TIME"),
            ("start --snapshot-on-latency a:0", "above 0"),
            ("start --snapshot-on-latency a:200", "needs a unit"),
            ("start --snapshot-on-latency a:soon", "'a:soon'"),
            ("start --snapshot-on-latency 0:1ms", "pid from 1"),
            ("start --snapshot-on-latency 4294967297:1ms", "pid from 1"),
            ("start --snapshot-on-latency a:1ms -o out", "leave out -o"),
            ("record --snapshot-on-latency a:1ms", "no option"),
            ("record -e x -B top -e y -B b", "after -B top"),
            ("record -B a -B b -o -", "only one instance"),
            ("record -B a -B b --rotate-time 1", "one instance"),
            ("record -B a -p wakeup -B b", "only a report"),
            ("record -B a -B b -g f", "b: ", "function_graph"),
            (f"record {' '.join(f'-B i{n}' for n in range(32))}", "31"),
            ("record -e x --verbose=loud", "'loud'", "warning"),
            ("stream -B a -B b", "one instance"),
            ("start -B a -B b -o out", "-o", "one instance"),
            ("start -B a -B b -F true", "-F", "one instance"),
            ("extract -a -o -", "only one instance"),
            ("extract -B a --name b", "--name", "-B"),
            ("stop -B a/b", "'a/b'"),
            ("show -B a -B b", "twice"),
            ("show -s -p", "one of them"),
            ("snapshot -c 1 -c 2", "twice"),
            ("reset -a -t -d", "top instance cannot be deleted"),
            ("reset -k kprobes", "'kprobes'", "kretprobe"),
            ("reset --name a -b 1", "only one kind"),
            ("snapshot -s -f", "-s saves", "-f drops"),
            ("convert -e '' a b", "-e is empty"),
            ("stream -e x -o out", "no option -o"),
            ("repair a b", "one trace"),
            ("report --cpu x", "--cpu"),
            ("$'\\e[2J'", r"'\x1b[2J'")):
        t.refuses(f"{RINGTAP} {arguments}", 2, *words)
    t.refuses(f"RINGTAP_FORMAT=x {RINGTAP} record -e x", 2, "RINGTAP_FORMAT")


def test_lacking_commands_name_what_to_use(t):
    for command, advice in (
            ("agent", "net://"), ("attach", "ringtap report"),
            ("dump", "ringtap info"), ("listen", "lttng-relayd"),
            ("mem", "-e kmem"), ("options", "list -O"),
            ("restore", "ringtap repair"), ("setup-guest", "net://"),
            ("sqlhist", "-R hist:"), ("stack", "stack_tracer_enabled")):
        t.refuses(f"{RINGTAP} {command} -x", 2, advice,
                  f"{command} is a command of trace-cmd that ringtap lacks")


def test_lists_that_need_no_kernel(t):
    assert re.findall(r"\t(\w+), \d", t.sh(f"{RINGTAP} list -c").out) == [
        "zstd", "zlib"]
    # libtraceevent leaks.
    quiet = f"ASAN_OPTIONS=detect_leaks=0 {RINGTAP}"
    assert "/plugin_sched_switch.so\n" in t.sh(f"{quiet} list -P").out
    assert {"parent", "tailprint"} < set(t.sh(f"{quiet} list -O").out.split())
    t.refuses(f"{RINGTAP} list -f --proto", 2, "--proto is an", "bpftool")


def test_released_abbreviations_keep_their_meaning(t):
    released = t.released()
    for command in re.findall(r"(?m)^  (\w+) ", t.sh(f"{released} -h").out):
        names = re.findall(r"(?m)^  (?:-., )?(--[\w-]+)",
                           t.sh(f"{released} {command} -h").out) + ["--help"]
        shortest = [next(name[:size] for size in range(3, len(name) + 1)
                         if size == len(name) or 1 == sum(
                             other.startswith(name[:size]) for other in names))
                    for name in names]
        said = t.sh("".join(f"ringtap {command} {word}=x -h 2>&1 || :\n"
                            for word in shortest)).out
        assert not re.findall(".*(?:ambiguous|has no option).*", said), command


def test_help(t):
    overview = t.sh(f"{RINGTAP} --help").out
    for command in "record", "stream", "report", "list", "doctor":
        assert f"  {command} " in overview
        assert t.sh(f"{RINGTAP} {command} --help").out.startswith(
            f"Usage: ringtap {command}")


def test_build_without_headers_says_what_to_install(t):
    message = t.sh("make -s -C $(dirname $(which ringtap)) KDIR=$PWD/none "
                   "ringtap.ko", 2).err
    assert "apt install linux-headers-" in message
