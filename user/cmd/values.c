// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/values.h"
#include "model/time_range.h"
#include "util/log.h"
#include "util/units.h"

int size_argument(const char *option, const char *text, u64 *bytes)
{
	if (!parse_size(text, KIB, bytes) || *bytes < KIB ||
	    *bytes > KIB * KIB * MIB)
		return fail(
			"%s takes a size of 1K or more, such as 512, 64K or 4M, not '%s'",
			option, text);
	return 0;
}

int number_argument(const char *option, const char *text, u64 lowest,
		    u64 highest, u64 *value)
{
	if (!parse_number(text, lowest, highest, value))
		return fail("%s takes a number from %llu to %llu, not '%s'",
			    option, lowest, highest, text);
	return 0;
}

int duration_argument(const char *option, const char *text, u64 shortest,
		      u64 *ns)
{
	if (!parse_duration(text, ns) || *ns >> 62 || (shortest && !*ns))
		return fail(
			"%s takes a time such as 500ms, 10s, 5m or 1h, not '%s'",
			option, text);
	if (*ns < shortest)
		return fail("%s takes %llums or more, not '%s'", option,
			    shortest / NS_PER_MS, text);
	return 0;
}

int top_argument(const char *text, u64 *top)
{
	if (!parse_number(text, 1, INT_MAX, top))
		return fail("--top takes a number of 1 or more, not '%s'",
			    text);
	return 0;
}

/* Takes one end of a &struct time_range. */
int time_argument(const char *option, const char *text, const char **time)
{
	if (!time_range_is_valid_end(text))
		return fail(
			"%s takes a time such as 1042.5 or +200ms, not '%s'",
			option, text);
	*time = text;
	return 0;
}

/* Adds the CPUs in @text to @cpus. */
int cpus_argument(const char *option, const char *text, struct cpus *cpus)
{
	if (!*text || !cpus_parse_list(cpus, text))
		return fail("%s takes a list such as 0,2-3, not '%s'", option,
			    text);
	return 0;
}

/* Checks the argument of -B. */
int instance_argument(const char *name)
{
	if (!*name || *name == '.' || strpbrk(name, "/\n") ||
	    strlen(name) >= RINGTAP_NAME_SIZE)
		return fail("-B takes the name of an instance, not '%s'", name);
	return 0;
}

/* Takes a -c that may be given only once. *@cpu is ALL_CPUS before that. */
int one_cpu_argument(const char *text, u32 *cpu)
{
	u64 number;

	if (*cpu != ALL_CPUS)
		return fail("-c takes one CPU, and is given twice");
	if (number_argument("-c", text, 0, MAX_CPUS - 1, &number))
		return -1;
	*cpu = (u32)number;
	return 0;
}
