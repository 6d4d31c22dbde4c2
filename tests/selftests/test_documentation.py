# SPDX-License-Identifier: GPL-2.0-only
"""The documentation's commands work, as they stand."""

import re
import textwrap

from background import CYCLICTEST
from guest import TOP
from kernels import long_form, with_symbols
from readers import output_of, read, report

# What the recipes take for granted.
STAGE = CYCLICTEST + """
mkdir bin; PATH=$PWD/bin:$PATH
printf '#!/bin/sh\\nshift; exec "$@"\\n' >bin/ssh
printf '#!/bin/sh\\nsleep .1; sh -c "kill -SEGV \\\\$\\\\$"; true\\n' >app
# It is far too slow under emulation, so it runs beside the test.
lttng-schedtop() { cp -r $1 late.ctf; echo "$@" >schedtop; }
chmod +x app bin/*
echo 127.0.0.1 collector >>/etc/hosts
lttng-relayd -o $PWD/fleet -C tcp://127.0.0.1:5342 -D tcp://127.0.0.1:5343 &
relayd=$!
wait_for grep -q ':14DF 00000000:0000 0A' /proc/net/tcp
trap 'kill $relayd; wait; rmmod nbd; echo 1 >$T/tracing_on' EXIT
"""


@with_symbols
@long_form
def test_recipes(t):
    t.need_guest()
    text = (TOP / "Documentation/recipes.rst").read_text()
    blocks = re.findall(r"::\n\n((?:    .*\n)+)", text)
    assert len(blocks) == text.count("::\n")
    out = t.sh(STAGE + "".join(map(textwrap.dedent, blocks))).out

    assert re.search(r"sched_waking: +comm=app ", out)
    assert re.search(r"\|  do_sys_openat2\(\) \{", out)
    assert re.search(r"=> ksys_read", out)
    assert re.search(r'myopen: .*path="/', out)
    options = (t / "schedtop").read_text().split()[1:]
    assert "app (" in output_of(
        *t.in_root("analyses"), "lttng-schedtop", t / "late.ctf", *options,
        "--limit", "999", "--no-progress")[0]
    assert any(event["sig"] == 11 for event in read(
        t / "snapshots/default-spike-000001").named("signal_generate"))
    assert any("cyclictest" in line for line in report(t / "spike.dat"))
    assert read(t / "board.dat").named("sched_switch")
    assert read(t / "days/chunk-000002").named("sched_switch")
    assert "./app" in t.here("babeltrace2 fleet").out


def test_completion_of_the_kernels_names(t):
    offered = t.sh(f"""
        . /usr/share/bash-completion/bash_completion
        . '{TOP}/scripts/dist/completion.bash'
        offer() {{
            COMP_WORDS=(ringtap record "$@") COMP_CWORD=$(($# + 1))
            COMP_LINE="${{COMP_WORDS[*]}}" COMP_POINT=99
            _ringtap; echo "${{COMPREPLY[*]}}"
        }}
        set +e +o pipefail
        offer -e sched_swit; offer -p function_; offer -l do_sys_openat
        offer -C mono_""").out.splitlines()
    assert offered == ["sched_switch", "function_graph", "do_sys_openat2",
                       "mono_raw"]
