#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# kselftest runs this script. RINGTAP_TESTS can select tests by parts of their
# names.
# shellcheck disable=SC2086
exec "$(dirname "$0")/tree/tests/run" --this-kernel $RINGTAP_TESTS
