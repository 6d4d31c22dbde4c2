# SPDX-License-Identifier: GPL-2.0-only
"""Checks that the selftests install and run as a kselftest collection."""

import re

from guest import KERNELS, TOP
from kernels import long_form, since


@since(7, 0)
@long_form
def test_runs_through_run_kselftest(t):
    """Builds a copy of the source on the host, and runs it in a guest."""
    t.need_guest()
    kernel = t.target.name
    compiler = (KERNELS / kernel / "compiler").read_text().strip()
    # This wrapper for make builds modules with their kernel's compiler.
    (t / "make").write_text(f"""#!/bin/sh
        case " $* " in *" M="*)
            exec {TOP}/scripts/in-root {compiler} env -u MAKEFLAGS make "$@"
        esac
        exec /usr/bin/make "$@"
        """)
    t.here(f"""
        {TOP}/scripts/fetch-kernel-tools; cp -r {KERNELS}/linux .
        mkdir source; cd source
        cp -a {TOP}/{{Kbuild,Makefile,Documentation,kmod,scripts,tests,user}} .
        mkdir build; cp -a {TOP}/build/{{user,sanitized}} build
        mkdir bin; install ../make bin; PATH=$PWD/bin:$PATH
        cd ../linux/tools/testing/selftests
        ln -s {t / "source/tests/selftests"} ringtap
        env -u MAKEFLAGS -u MAKELEVEL make TARGETS=ringtap KSELFTEST=$PWD \\
            KDIR={KERNELS}/{kernel}/headers install \\
            INSTALL_PATH={t / "installed"}
        rm -r {t / "source"}""")
    assert {"config", "settings"} <= {
        file.name for file in (t / "installed/ringtap").iterdir()}

    # Use a pipe, because the runner appends to /dev/stdout, which garbles the
    # output if that is a file.
    with t.another_guest() as guest:
        out = guest.sh("""
            cp -r installed /run; cd /run/installed; PATH=/usr/sbin:/usr/bin
            export RINGTAP_TESTS='events.spellings tiny_direct'
            ./run_kselftest.sh | cat
            """).out
    assert re.search(r"(?m)^# timeout set to 3600$", out), out
    assert re.search(r"(?m)^# 2 passed, 0 failed$", out), out
    assert re.search(r"(?m)^ok 1 selftests: ringtap: ringtap.sh$", out), out
