# SPDX-License-Identifier: GPL-2.0-only
# Builds the selftests as a kselftest collection; see
# Documentation/testing.rst.

# The path of tools/testing/selftests in the kernel's source.
KSELFTEST ?= ..

TEST_PROGS := ringtap.sh
# tree/ has the files that ringtap.sh needs, in the layout of the source tree.
TEST_GEN_FILES := tree

include $(KSELFTEST)/lib.mk

top := $(realpath $(CURDIR)/../..)
needed := ringtap build/ringtap-sanitized build/ringtap-minimal build/tools \
	build/host/.config build/host/utsrelease.h build/host/*/*.ko Documentation/recipes.rst \
	scripts/guest.py scripts/bench_perfetto.py scripts/dist tests/run tests/selftests/*.py

# Clear the environment, because kselftest exports variables and flags that are
# not meant for ringtap's Makefile.
.PHONY: $(TEST_GEN_FILES)
$(TEST_GEN_FILES):
	env -i PATH="$$PATH" $(MAKE) -s -C $(top) $(KDIR:%=KDIR=%) selftests
	mkdir -p $@
	cd $(top) && cp -a --parents $(needed) $(abspath $@)
