/* SPDX-License-Identifier: GPL-2.0-only */
/* Parses and formats numbers, sizes and durations, and reads clocks. */
#ifndef RINGTAP_UTIL_UNITS_H
#define RINGTAP_UTIL_UNITS_H

#include "util/mem.h"

#define NS_PER_US 1000ull
#define NS_PER_MS 1000000ull
#define NS_PER_S 1000000000ull

bool parse_number(const char *text, u64 lowest, u64 highest, u64 *value);
bool parse_size(const char *text, u64 bare_unit, u64 *bytes);
bool parse_duration(const char *text, u64 *ns);

struct size_text {
	char text[24];
};

struct size_text format_size(u64 bytes);
struct size_text format_duration(u64 ns);
u64 clock_ns(int clock_id);

#endif /* RINGTAP_UTIL_UNITS_H */
