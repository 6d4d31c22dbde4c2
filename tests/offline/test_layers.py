# SPDX-License-Identifier: GPL-2.0-only
"""scripts/check-layers refuses each kind of wrong dependency."""

from guest import TOP

CASES = (
    ("user/model/trace.c", '"format/format.h"', "format/ is not below"),
    ("user/format/dat/writer.c", '"format/ctf/sink.h"', "ctf/ is not below"),
    ("kmod/codec/plan.c", '"util/mem.h"', "util/ is not below"),
    ("user/util/mem.c", '"stream.h"', "which is not shared"),
    ("user/model/packet.c", '"model/event.h"', "include each other"),
    ("user/cmd/list.c", "<tracefs.h>", "uses libtracefs"),
    ("user/new/file.c", '"util/mem.h"', "is in no part"),
)


def test_wrong_includes_are_named(t):
    check = f"'{TOP}/scripts/check-layers' ."
    t.sh(f"""cp -r '{TOP}'/{{user,kmod,Documentation}} .; mkdir user/new
        {check}""")
    for name, header, message in CASES:
        before = (t / name).read_text() if (t / name).exists() else ""
        (t / name).write_text(f"{before}#include {header}\n")
        assert message in t.sh(check, 1).err, name
        (t / name).write_text(before)
