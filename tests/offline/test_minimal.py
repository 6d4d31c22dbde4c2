# SPDX-License-Identifier: GPL-2.0-only
"""Tests the program as it is built without the optional libraries."""

from datfile import Machine
from guest import TOP
from readers import report

MINIMAL = TOP / "build/ringtap-minimal"


def test_it_needs_none_of_them(t):
    linked = t.sh(f"ldd {MINIMAL}").out
    assert "libtracefs" in linked
    for library in "babeltrace", "libdw", "libelf", "protobuf", "glib":
        assert library not in linked
    plan = t.sh(f"make -n -B -C {TOP} ringtap "
                "WITHOUT='babeltrace2 libdw libprotobuf-c'").out
    assert "user/without/libdw.c" in plan
    for word in "protoc-c", "-lbabeltrace", "-ldw", "elf_file.c", "-lprotobuf":
        assert word not in plan


def test_it_converts_and_refuses_the_rest_by_name(t):
    machine = Machine()
    (t / "in.dat").write_bytes(machine.version_6(
        [machine.make_page(machine.one_of_each(5))]))
    t.sh(f"{MINIMAL} convert in.dat out.ctf; {MINIMAL} convert out.ctf out.dat"
         "; mkdir other; cp out.ctf/kernel/* other")
    assert report(t / "out.dat") == report(t / "in.dat")
    t.refuses(f"{MINIMAL} convert in.dat out.pftrace", 2, "without protobuf-c")
    t.refuses(f"{MINIMAL} report other", 1, "without libbabeltrace2")
