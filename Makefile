# SPDX-License-Identifier: GPL-2.0-only

KDIR ?= /lib/modules/$(shell uname -r)/build
# Debian's kernels that the guests boot; see scripts/fetch-kernel.
KERNELS ?= 6.1 6.12
# Words that select tests by name, for `make check`.
TESTS ?=

PKG_CONFIG ?= pkg-config
CFLAGS ?= -O2 -g
JOBS = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

libraries := libtracefs libtraceevent zlib libzstd
warnings := -Wall -Wextra -Wshadow -Wmissing-prototypes -Wdeclaration-after-statement \
	-Wno-unused-parameter -Wno-missing-field-initializers
compile_flags = -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -pthread -Iuser -iquote kmod \
	$(warnings) $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(libraries) 2>/dev/null))
link_flags = -pthread $(shell $(PKG_CONFIG) --libs $(libraries))
sanitizers := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all

# The codec is built into both the module and the program.
sources := $(wildcard user/*.c user/*/*.c kmod/codec/*.c)
unit_sources := $(filter-out user/main.c,$(sources)) $(wildcard tests/unit/*.c)
test_tools := $(patsubst tests/tools/%.c,build/tools/%,$(wildcard tests/tools/*.c))

.PHONY: all
all: ringtap ringtap.ko

ringtap: $(sources:%.c=build/user/%.o)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(link_flags)

build/user/%.o: %.c | have-libraries
	@mkdir -p $(@D)
	$(CC) $(compile_flags) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

ringtap.ko: FORCE
	+@scripts/build-module "$(KDIR)" build/kmod Kbuild kmod -- $(JOBS)
	@cp build/kmod/$@ $@

.PHONY: have-libraries
have-libraries:
	@$(PKG_CONFIG) --exists $(libraries) || { \
		echo "ringtap needs $(libraries). On Debian: scripts/install-deps build" >&2; exit 1; }

# Tests

build/sanitized/%.o: %.c | have-libraries
	@mkdir -p $(@D)
	$(CC) $(compile_flags) $(sanitizers) -MMD -MP -c -o $@ $<

build/unit-tests: $(unit_sources:%.c=build/sanitized/%.o)
	$(CC) $(sanitizers) -o $@ $^ $(link_flags)

build/ringtap-sanitized: $(sources:%.c=build/sanitized/%.o)
	$(CC) $(sanitizers) -o $@ $^ $(link_flags)

build/tools/dat-dump: tool_flags = $(shell $(PKG_CONFIG) --cflags --libs libtracecmd)
build/tools/%: tests/tools/%.c kmod/uapi/ringtap.h
	@mkdir -p $(@D)
	$(CC) $(compile_flags) $(CFLAGS) -o $@ $< $(tool_flags) $(link_flags)

# Both modules for a guest's kernel go to build/KERNEL, and for KDIR to build/host.
kernel_headers = $(if $(filter host,$1),$(KDIR),$(or $(RINGTAP_KERNELS_DIR),build/kernels)/$1/headers)

modules-%: FORCE
	@[ $* = host ] || scripts/fetch-kernel $*
	+@scripts/build-module $(call kernel_headers,$*) build/$*/kmod Kbuild kmod
	+@scripts/build-module $(call kernel_headers,$*) build/$*/tests tests/kmod/*

.PHONY: test-programs
test-programs: ringtap build/unit-tests build/ringtap-sanitized $(test_tools)

# $1 is what the job needs built, after its packages are installed.
define set_up
	@scripts/install-deps build vm
	+@$(MAKE) -s $(JOBS) $1
endef

.PHONY: check
check:
	$(call set_up,test-programs $(KERNELS:%=modules-%))
	@tests/run --unit $(KERNELS:%=--guest %) $(TESTS)

# For a kernel of one's own: then run `sudo tests/run --this-kernel`.
.PHONY: selftests
selftests: test-programs modules-host

.PHONY: demo
demo:
	$(call set_up,ringtap modules-$(lastword $(KERNELS)))
	@scripts/demo $(lastword $(KERNELS))

.PHONY: bench
bench:
	$(call set_up,ringtap $(test_tools) $(KERNELS:%=modules-%))
	@scripts/install-deps bench
	@for kernel in $(KERNELS); do scripts/build-lttng $$kernel || exit; done
	@scripts/bench $(KERNELS:%=--guest %) $(BENCH)

.PHONY: lint
lint:
	@scripts/install-deps build vm lint
	@env -u MAKEFLAGS -u MAKELEVEL scripts/lint $(KERNELS)

.PHONY: print-compile-flags
print-compile-flags:
	@echo $(compile_flags)

# The downloaded kernels stay.
.PHONY: clean
clean:
	rm -rf ringtap ringtap.ko $(filter-out build/kernels,$(wildcard build/*))

.PHONY: FORCE
FORCE:

-include tests/*.mk
-include $(sources:%.c=build/user/%.d) $(sources:%.c=build/sanitized/%.d) $(unit_sources:%.c=build/sanitized/%.d)
