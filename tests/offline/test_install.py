# SPDX-License-Identifier: GPL-2.0-only
"""Tests `make install`, and that help, manual pages and completion agree."""

import re
from collections import defaultdict

from guest import TOP

MAKE = f"env -u MAKEFLAGS -u MAKELEVEL make -s -C '{TOP}'"

COMPLETE = f"""
. /usr/share/bash-completion/bash_completion
. '{TOP}/scripts/dist/completion.bash'
offer() {{
    COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMP_LINE="$*" COMPREPLY=()
    COMP_POINT=${{#COMP_LINE}}
    _ringtap || :; echo "${{COMPREPLY[*]}}"
}}
set +e +o pipefail
"""


def commands(t):
    return re.findall(r"(?m)^  ([\w-]+) ", t.sh("ringtap --help").out)


def options_in_help(t, command):
    lines = re.findall(r"(?m)^  (-.*?)  ", t.sh(f"ringtap {command} -h").out)
    return {option for line in lines
            for option in re.findall(r"(?:^|, )(--?\w[\w-]*)", line)}


def options_in_manual():
    """Returns the options of each command, as the manual pages list them.

    They come from the sections with titles like "OPTIONS OF a, b AND c".
    """
    folder, options = TOP / "Documentation/man", defaultdict(set)
    for page in folder.glob("*.1.rst"):
        text = re.sub(r"\.\. include:: (\S+)",
                      lambda m: (folder / m[1]).read_text(), page.read_text())
        parts = re.split(r"(?m)^(.*)\n=+\n", text)
        for title, body in zip(parts[1::2], parts[2::2]):
            terms = "".join(re.findall(r"(?m)^``-.*\n(?=    )", body))
            for command in re.findall(r"[a-z-]+", title):
                options[command] |= set(re.findall(r"``(-[\w-]+)``", terms))
    return options


def test_help_manual_and_completion_agree(t):
    manual, overview = options_in_manual(), (
        TOP / "Documentation/man/ringtap.1.rst").read_text()
    offered = t.sh(COMPLETE + "offer ringtap ''").out.split()
    assert offered == ["--help", "--version", *commands(t)]
    for command in commands(t):
        options = options_in_help(t, command)
        assert options or command == "doctor"
        assert manual[command] == options, (command, manual[command] ^ options)
        offered = t.sh(COMPLETE + f"offer ringtap {command} -").out.split()
        assert set(offered) == options | {"--help"}, command
        assert f"**{command}**" in overview


def test_completion_of_arguments(t):
    assert t.sh(COMPLETE + """
        offer ringtap record --lane ''
        offer ringtap record --format=d
        offer ringtap record -e sched -F ringtap-sanit
        offer ringtap analyze --top 3 i
        offer ringtap analyze io -- ringtap-sanit
        offer ringtap reset -k ur
        """).out.splitlines() == [
        "auto ring", "dat", "ringtap-sanitized", "irq io",
        "ringtap-sanitized", "uretprobe"]


def test_install_and_uninstall(t):
    where = f"DESTDIR='{t / 'a root'}' PREFIX=/opt/x KDIR=/nonexistent"
    t.sh(f"{MAKE} install-program {where}")
    prefix = t / "a root/opt/x"
    assert "ringtap" in t.sh(f"'{prefix}/bin/ringtap' --version").out
    t.sh(f"echo '#include <linux/ringtap.h>' | "
         f"gcc -I'{prefix}/include' -fsyntax-only -x c -")
    assert "ExecStart=/opt/x/bin/ringtap start" in (
        prefix / "lib/systemd/system/ringtap@.service").read_text()
    assert (prefix / "lib/systemd/system/ringtap-group@.service").exists()
    assert (prefix / "share/bash-completion/completions/ringtap").exists()
    for command in commands(t):
        page = (prefix / f"share/man/man1/ringtap-{command}.1").read_text()
        assert re.search(rf"\\fB(ringtap )?{command}\\fP",
                         page.replace(r"\-", "-")), command

    t.sh(f"{MAKE} uninstall {where}")
    assert all(path.is_dir() for path in (t / "a root").rglob("*"))
