// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <strings.h>
#include <time.h>

#include "util/units.h"

struct unit {
	const char *suffix;
	u64 factor;
};

bool parse_number(const char *text, u64 lowest, u64 highest, u64 *value)
{
	char *end;

	if (!isdigit((u8)*text))
		return false;
	errno = 0;
	*value = strtoull(text, &end, 10);
	return !errno && !*end && *value >= lowest && *value <= highest;
}

/*
 * Parses a decimal number, with an optional fraction, followed by one of
 * @units. strtod() is not used because it rounds large values, and accepts
 * signs, exponents, hexadecimal and "inf".
 */
static bool parse_quantity(const char *text, const struct unit *units,
			   u64 *value)
{
	u64 whole = 0, fraction = 0, scale = 1;
	size_t digits = 0;

	for (; isdigit((u8)*text); text++, digits++)
		if (__builtin_mul_overflow(whole, 10, &whole) ||
		    __builtin_add_overflow(whole, *text - '0', &whole))
			return false;
	if (*text == '.') {
		for (text++; isdigit((u8)*text); text++, digits++) {
			if (scale < NS_PER_S) {
				fraction = fraction * 10 + (*text - '0');
				scale *= 10;
			}
		}
	}
	text += strspn(text, " ");

	for (; digits && units->suffix; units++) {
		if (strcasecmp(text, units->suffix) != 0)
			continue;
		fraction = units->factor / scale * fraction +
			   units->factor % scale * fraction / scale;
		return !__builtin_mul_overflow(whole, units->factor, value) &&
		       !__builtin_add_overflow(*value, fraction, value);
	}
	return false;
}

bool parse_size(const char *text, u64 bare_unit, u64 *bytes)
{
	const struct unit units[] = {
		{ "", bare_unit },
		{ "K", KIB },
		{ "KB", KIB },
		{ "KiB", KIB },
		{ "M", MIB },
		{ "MB", MIB },
		{ "MiB", MIB },
		{ "G", KIB * MIB },
		{ "GB", KIB * MIB },
		{ "GiB", KIB * MIB },
		{},
	};

	return parse_quantity(text, units, bytes);
}

/* A number without a unit is in seconds. */
bool parse_duration(const char *text, u64 *ns)
{
	static const struct unit units[] = {
		{ "", NS_PER_S },	  { "ns", 1 },
		{ "us", NS_PER_US },	  { "ms", NS_PER_MS },
		{ "s", NS_PER_S },	  { "m", 60 * NS_PER_S },
		{ "h", 3600 * NS_PER_S }, {},
	};

	return parse_quantity(text, units, ns);
}

struct size_text format_size(u64 bytes)
{
	static const char *const names[] = { "KiB", "MiB", "GiB", "TiB" };
	double value = (double)bytes / KIB;
	struct size_text out;
	size_t unit = 0;

	for (; value >= KIB && unit < ARRAY_SIZE(names) - 1; unit++)
		value /= KIB;
	if (bytes < KIB)
		snprintf(out.text, sizeof(out.text), "%llu bytes", bytes);
	else
		snprintf(out.text, sizeof(out.text), "%.1f %s", value,
			 names[unit]);
	return out;
}

/* Returns three significant digits, as in "812 ns", "12.3 us" and "1.10 s". */
struct size_text format_duration(u64 ns)
{
	static const char *const names[] = { "ns", "us", "ms", "s" };
	double value = (double)ns;
	struct size_text out;
	size_t unit = 0;

	for (; value >= 999.5 && unit < ARRAY_SIZE(names) - 1; unit++)
		value /= 1000;
	snprintf(out.text, sizeof(out.text), "%.*f %s",
		 unit ? (value < 9.995) + (value < 99.95) : 0, value,
		 names[unit]);
	return out;
}

u64 clock_ns(int clock_id)
{
	struct timespec now = {};

	clock_gettime(clock_id, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}
