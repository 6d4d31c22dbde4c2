# SPDX-License-Identifier: GPL-2.0-only
"""Reads what LTTng-UST records."""

import re

from harness import START_SESSIOND
from readers import output_of


def test_lttng_ust_sessions(t):
    t.need_guest()
    t.sh(START_SESSIOND + """
        for kind in uid pid; do
            lttng create $kind -o $PWD/$kind
            lttng enable-channel -u --buffers-$kind one
            lttng enable-event -u -c one 'lttng_ust_tracef:*'
            lttng add-context -u -t vtid -t procname; lttng start
        done
        for round in 1 2; do LTTNG_UST_REGISTER_TIMEOUT=-1 ust-turns; done
        lttng destroy --all""")
    for name in "uid", "pid/":
        theirs = re.findall(r'\[0*(\d+)\].* vtid = (\d+).*"(turn \d+)"',
                            output_of("babeltrace2", "--clock-cycles",
                                      t / name)[0])
        result = t.here(f"ringtap report -t {name}")
        ours = re.findall(r"ust-turns-(\d+) .* (\d+)\.(\d+): event: .*"
                          r"msg=(turn \d+)", result.out)
        assert len(theirs) == 40 and not result.err
        assert theirs == [(seconds + fraction, tid, text)
                          for tid, seconds, fraction, text in ours]
