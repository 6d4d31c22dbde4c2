# SPDX-License-Identifier: GPL-2.0-only

KDIR ?= /lib/modules/$(shell uname -r)/build
# The Debian kernels that the test guests boot; see scripts/fetch-kernel.
KERNELS ?= newest 6.12 6.1 5.10
# The kernels on which `make check-all` runs every selftest, not just a subset.
WHOLE ?= newest 6.12 6.1
# The extra kernels that `make check-all` tests; see
# tests/selftests/kernels.py.
EXTRA_KERNELS ?= newest-debug newest-rt 6.12-rt 6.1-rt 6.1-arm64 6.12-arm64-16k
# The kernels, from KERNELS or EXTRA_KERNELS, on which the stress and fault
# tests run many more rounds.
LONG ?= newest-rt 6.12-rt
# Only tests whose names contain one of these words run. TESTS=. runs every
# test on every kernel.
TESTS ?=

PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g
JOBS = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

# ringtap builds without these libraries, and then refuses what needs them. A
# library is left out if it is not installed, or if WITHOUT names it.
optional := babeltrace2 libdw libprotobuf-c
WITHOUT ?=
$(if $(filter-out $(optional),$(WITHOUT)),$(error WITHOUT takes some of these names: $(optional)))
without := $(sort $(WITHOUT) $(foreach name,$(optional),$(shell $(PKG_CONFIG) --exists $(name) 2>/dev/null || echo $(name))) \
	$(if $(shell command -v protoc-c),,libprotobuf-c))

# user/without/NAME.c replaces the sources that need the library NAME.
need_babeltrace2 := $(filter-out %/recognize.c,$(wildcard user/format/babeltrace/*.c))
need_libdw := user/model/elf_file.c
need_libprotobuf-c := $(filter-out %/recognize.c,$(wildcard user/format/perfetto/*.c)) \
	build/generated/perfetto.pb-c.c

# The codec is built into both the module and the program.
all_sources := $(filter-out user/without/%,$(wildcard user/*.c user/*/*.c user/*/*/*.c kmod/codec/*.c)) \
	build/generated/perfetto.pb-c.c
sources_without = $(filter-out $(foreach name,$1,$(need_$(name))),$(all_sources)) $(1:%=user/without/%.c)
sources := $(call sources_without,$(without))

required := libtracefs libtraceevent zlib libzstd json-c libseccomp
libraries := $(required) $(patsubst libdw,libdw libelf,$(filter-out $(without),$(optional)))
warnings := -Wall -Wextra -Wshadow -Wmissing-prototypes -Wdeclaration-after-statement \
	-Wno-unused-parameter -Wno-missing-field-initializers
compile_flags = -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -pthread -Iuser -iquote kmod \
	-isystem build/generated $(warnings) $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(libraries) 2>/dev/null))
link_flags = -pthread $(shell $(PKG_CONFIG) --libs $(libraries))
sanitizers := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all

unit_sources := $(filter-out user/main.c,$(sources)) $(wildcard tests/unit/*.c)
test_tools := $(patsubst tests/tools/%.c,build/tools/%,$(wildcard tests/tools/*.c))
stack_tools := $(addprefix build/tools/,stacks stacks-fixed stacks.so)
test_tools += $(stack_tools)

.PHONY: all
all: ringtap ringtap.ko

ringtap: $(sources:%.c=build/user/%.o) build/without
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(link_flags)
	$(if $(without),@echo "ringtap is built without $(without); see Documentation/install.rst" >&2)

# This file changes when the list does, so that the program is linked again.
build/without: FORCE
	@mkdir -p $(@D)
	@echo $(without) | cmp -s - $@ || echo $(without) >$@

build/generated/%.pb-c.c build/generated/%.pb-c.h: user/format/perfetto/%.proto
	@mkdir -p $(@D)
	protoc-c -I$(<D) --c_out=$(@D) $<

$(foreach kind,user sanitized arm64 fuzz,$(need_libprotobuf-c:%.c=build/$(kind)/%.o)): \
	build/generated/perfetto.pb-c.h

build/user/%.o: %.c | have-libraries
	@mkdir -p $(@D)
	$(CC) $(compile_flags) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

ringtap.ko: FORCE
	+@scripts/build-module "$(KDIR)" build/kmod Kbuild kmod -- $(JOBS)
	@cp build/kmod/$@ $@

.PHONY: have-libraries
have-libraries:
	@$(PKG_CONFIG) --exists $(required) || { \
		echo "ringtap needs $(required). On Debian: scripts/install-deps build" >&2; exit 1; }

# Tests

kernels := $(or $(RINGTAP_KERNELS_DIR),build/kernels)

build/sanitized/%.o: %.c | have-libraries
	@mkdir -p $(@D)
	$(CC) $(compile_flags) $(sanitizers) -MMD -MP -c -o $@ $<

build/unit-tests: $(unit_sources:%.c=build/sanitized/%.o)
	$(CC) $(sanitizers) -o $@ $^ $(link_flags)

build/ringtap-sanitized: $(sources:%.c=build/sanitized/%.o)
	$(CC) $(sanitizers) -o $@ $^ $(link_flags)

build/ringtap-minimal: $(patsubst %.c,build/user/%.o,$(call sources_without,$(optional)))
	$(CC) -o $@ $^ -pthread $(shell $(PKG_CONFIG) --libs $(required))

build/tools/dat-dump build/tools/dat-walk: tool_flags = $(shell $(PKG_CONFIG) --cflags --libs libtracecmd)
build/tools/zeroed-malloc: tool_flags = -shared -fPIC
build/tools/%: tests/tools/%.c $(wildcard tests/tools/*.h) kmod/uapi/ringtap.h
	@mkdir -p $(@D)
	$(CC) $(compile_flags) $(CFLAGS) -o $@ $< $(tool_flags) $(link_flags)

# Without optimization, each function of the source keeps its frame.
build/tools/stacks: tool_flags = -fPIE -pie
build/tools/stacks-fixed: tool_flags = -fno-PIE -no-pie
build/tools/stacks.so: tool_flags = -fPIC -shared
$(stack_tools): tests/tools/stacks.c tests/tools/sleep.h
	@mkdir -p $(@D)
	$(CC) $(compile_flags) -O0 -g -fno-omit-frame-pointer -Wl,--build-id -o $@ $< $(tool_flags)

# These rules cross-build ringtap and the test tools for an arm64 guest.
arm64_root = $(abspath $(kernels))/roots/arm64
arm64_cc = aarch64-linux-gnu-gcc --sysroot=$(arm64_root) -B$(arm64_root)/usr/lib/aarch64-linux-gnu
arm64_tools := $(addprefix build/arm64/tools/,client late load requests)

build/arm64/%: PKG_CONFIG = PKG_CONFIG_SYSROOT_DIR=$(arm64_root) \
	PKG_CONFIG_LIBDIR=$(arm64_root)/usr/lib/aarch64-linux-gnu/pkgconfig pkg-config

build/arm64/%.o: %.c | arm64-root
	@mkdir -p $(@D)
	$(arm64_cc) $(compile_flags) $(CFLAGS) -MMD -MP -c -o $@ $<

build/arm64/ringtap: $(sources:%.c=build/arm64/%.o)
	$(arm64_cc) -o $@ $^ $(link_flags)

$(arm64_tools): build/arm64/tools/%: build/arm64/tests/tools/%.o
	@mkdir -p $(@D)
	$(arm64_cc) -o $@ $^ $(link_flags)

.PHONY: arm64-root arm64-programs
arm64-root:
	@scripts/fetch-root arm64

arm64-programs: build/arm64/ringtap $(arm64_tools)

# `make modules-KERNEL` builds ringtap.ko and the test modules for a guest's
# kernel, in build/KERNEL. `make modules-host` builds them for KDIR, in
# build/host.
build_module = $(if $(filter host,$1),scripts/build-module "$(KDIR)",scripts/build-guest-module $1)

modules-%: FORCE
	@[ $* = host ] || scripts/fetch-kernel $*
	+@$(call build_module,$*) build/$*/kmod Kbuild kmod
	+@$(call build_module,$*) build/$*/tests tests/kmod/*

# The commit of the last release. The tests check that the ringtap program of
# that release still works with the current module.
released := 9b08065

build/released/ringtap:
	@mkdir -p $(@D)
	git archive -o $(@D)/source.tar $(released)
	tar -C $(@D) -xf $(@D)/source.tar
	+$(MAKE) -C $(@D) CFLAGS=-O0 ringtap

.PHONY: test-programs
test-programs: ringtap build/unit-tests build/ringtap-sanitized build/ringtap-minimal $(test_tools)

# Builds or fetches the other programs that the tests use: the last release of
# ringtap, Debian sid's trace readers, trace-cmd's manual and the LTTng analyses.
.PHONY: test-peers
test-peers: build/released/ringtap
	@scripts/fetch-root sid
	@scripts/fetch-root examples
	@scripts/fetch-root analyses

# Installs the packages that building and the guests need, and then builds the
# targets in $1.
define set_up
	@scripts/install-deps build vm
	+@$(MAKE) -s $(JOBS) $1
endef

.PHONY: check
check:
	$(call set_up,test-programs test-peers $(KERNELS:%=modules-%))
	@tests/run --unit $(KERNELS:%=--guest %) $(LONG:%=--long %) $(whole:%=--whole %) $(TESTS)

# Fetch the arm64 root before the parallel build. Otherwise every arm64 kernel
# would try to fetch it at the same time.
.PHONY: check-extra
check-extra:
	@scripts/install-deps build vm debug arm64
	@scripts/fetch-root arm64
	$(call set_up,test-programs test-peers arm64-programs $(EXTRA_KERNELS:%=modules-%))
	@tests/run $(EXTRA_KERNELS:%=--guest %) $(LONG:%=--long %) $(TESTS)

.PHONY: check-all
check-all:
	+@$(MAKE) -s check whole='$(WHOLE)'
	+@$(MAKE) -s check-extra

# Builds the selftests for the kernel in KDIR. Run them afterwards with `sudo
# tests/run --this-kernel`.
.PHONY: selftests
selftests: test-programs modules-host
	@cp "$(KDIR)/.config" "$(KDIR)/include/generated/utsrelease.h" build/host

.PHONY: demo
demo:
	$(call set_up,ringtap build/tools/late modules-$(firstword $(KERNELS)))
	@scripts/demo $(firstword $(KERNELS))

.PHONY: bench
bench: KERNELS = newest
bench:
	$(call set_up,ringtap $(test_tools) $(KERNELS:%=modules-%))
	@scripts/fetch-root peers
	@for kernel in $(KERNELS); do scripts/build-lttng $$kernel || exit; done
	@scripts/bench $(KERNELS:%=--guest %) $(BENCH)

.PHONY: lint
lint:
	@scripts/install-deps build vm lint
	@env -u MAKEFLAGS -u MAKELEVEL scripts/lint $(KERNELS)

.PHONY: print-compile-flags
print-compile-flags: build/generated/perfetto.pb-c.h
	@echo $(compile_flags)

# Keeps build/kernels, so that the kernels need not be downloaded again.
.PHONY: clean
clean:
	rm -rf ringtap ringtap.ko $(filter-out build/kernels,$(wildcard build/*))

.PHONY: FORCE
FORCE:

include scripts/dist/install.mk
-include tests/*.mk
-include $(sources:%.c=build/user/%.d) $(sources:%.c=build/sanitized/%.d) $(unit_sources:%.c=build/sanitized/%.d)
-include $(wildcard build/arm64/*/*.d build/arm64/*/*/*.d build/arm64/*/*/*/*.d)
