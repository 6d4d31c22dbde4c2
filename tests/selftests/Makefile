# SPDX-License-Identifier: GPL-2.0-only
# The selftests as a collection of kselftest; see Documentation/testing.rst.

# The kernel's tools/testing/selftests.
KSELFTEST ?= ..

TEST_PROGS := ringtap.sh
# What ringtap.sh runs, laid out as in the source.
TEST_GEN_FILES := tree

include $(KSELFTEST)/lib.mk

top := $(realpath $(CURDIR)/../..)
needed := ringtap build/ringtap-sanitized build/tools build/host/.config \
	build/host/utsrelease.h build/host/*/*.ko Documentation/recipes.rst \
	scripts/guest.py scripts/dist tests/run tests/selftests/*.py

# kselftest passes down variables and flags that are not meant for that make.
.PHONY: $(TEST_GEN_FILES)
$(TEST_GEN_FILES):
	env -i PATH="$$PATH" $(MAKE) -s -C $(top) $(KDIR:%=KDIR=%) selftests
	mkdir -p $@
	cd $(top) && cp -a --parents $(needed) $(abspath $@)
