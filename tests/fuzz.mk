# SPDX-License-Identifier: GPL-2.0-only
#
# Each tests/fuzz/NAME.c is a libFuzzer target. `make fuzz` runs them in turn.

FUZZ ?= $(basename $(notdir $(wildcard tests/fuzz/*.c)))
SECONDS ?= 600
FUZZ_CC ?= clang

fuzz_library := $(patsubst %.c,build/fuzz/%.o,$(filter-out user/main.c,$(sources)) \
	$(wildcard tests/fuzz/common/*.c))
fuzz_programs := $(patsubst tests/fuzz/%.c,build/fuzz/%,$(wildcard tests/fuzz/*.c))

build/fuzz/%.o: %.c | have-libraries
	@mkdir -p $(@D)
	$(FUZZ_CC) $(compile_flags) $(sanitizers) -fsanitize=fuzzer-no-link -MMD -MP -c -o $@ $<

$(fuzz_programs): build/fuzz/%: build/fuzz/tests/fuzz/%.o $(fuzz_library)
	$(FUZZ_CC) $(sanitizers) -fsanitize=fuzzer -o $@ $^ $(link_flags)

.PHONY: fuzz
fuzz:
	@scripts/install-deps build fuzz
	+@$(MAKE) -s $(JOBS) ringtap $(FUZZ:%=build/fuzz/%)
	@scripts/fuzz $(SECONDS) $(FUZZ)

-include $(fuzz_library:.o=.d) $(fuzz_programs:build/fuzz/%=build/fuzz/tests/fuzz/%.d)
