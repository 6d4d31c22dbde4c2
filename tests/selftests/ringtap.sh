#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# What kselftest runs. RINGTAP_TESTS may have words of the tests' names.
# shellcheck disable=SC2086
exec "$(dirname "$0")/tree/tests/run" --this-kernel $RINGTAP_TESTS
