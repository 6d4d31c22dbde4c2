/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The unit test framework. Each test runs in its own process, which exits at
 * the first failed check.
 */
#ifndef RINGTAP_TESTS_UNIT_UNIT_H
#define RINGTAP_TESTS_UNIT_UNIT_H

#include <stdio.h>

#include "util/buf.h"

void unit_register(const char *name, void (*run)(void));
void unit_fail(const char *file, int line, const char *format, ...)
	__printf(3, 4) __attribute__((noreturn));
/* Returns the path of @name in a folder that is removed when the test ends. */
const char *unit_path(const char *name);
/* Returns the path of a sample file, or skips the test if it is missing. */
const char *unit_sample(const char *name);
/* Runs a shell command that must succeed, and returns all that it printed. */
const char *unit_shell(const char *format, ...) __printf(1, 2);

void unit_seed(u64 seed);
/* Returns a pseudo-random number from 0 to @limit - 1. */
u32 unit_random(u32 limit);

#define TEST(name)                                                     \
	static void test_##name(void);                                 \
	static __attribute__((constructor)) void register_##name(void) \
	{                                                              \
		unit_register(#name, test_##name);                     \
	}                                                              \
	static void test_##name(void)

#define CHECK(condition)         \
	((condition) ? (void)0 : \
		       unit_fail(__FILE__, __LINE__, "%s", #condition))

#define CHECK_EQUAL(actual, expected)                                         \
	do {                                                                  \
		u64 actual_ = (actual), expected_ = (expected);               \
		if (actual_ != expected_)                                     \
			unit_fail(__FILE__, __LINE__, "%s is %llu, not %llu", \
				  #actual, actual_, expected_);               \
	} while (0)

#define CHECK_HAS(text, part)                                                  \
	do {                                                                   \
		const char *text_ = (text);                                    \
		if (!strstr(text_, part))                                      \
			unit_fail(__FILE__, __LINE__, "no '%s' in:\n%s", part, \
				  text_);                                      \
	} while (0)

#endif /* RINGTAP_TESTS_UNIT_UNIT_H */
