// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <fcntl.h>

#include "util/cpus.h"
#include "util/io.h"
#include "util/log.h"

/* glibc cannot search a set. Skip empty words, as most of a set is empty. */
u32 cpus_next(const struct cpus *cpus, u32 cpu)
{
	while (cpu < MAX_CPUS && !cpus_have(cpus, cpu))
		cpu = cpus->words[cpu / CPUS_PER_WORD] ?
			      cpu + 1 :
			      round_up(cpu + 1, CPUS_PER_WORD);
	return cpu;
}

u32 cpus_count(const struct cpus *cpus)
{
	return CPU_COUNT_S(sizeof(cpus->set), cpus->set);
}

void cpus_intersect(struct cpus *cpus, const struct cpus *other)
{
	CPU_AND_S(sizeof(cpus->set), cpus->set, cpus->set, other->set);
}

static const char *skip_spaces(const char *text)
{
	return text + strspn(text, " \t");
}

/*
 * Adds the CPUs of a list such as "0,2-4" to @cpus. As in trace-cmd, a colon
 * may replace a comma, and spaces may precede a number. Returns false if the list is invalid.
 */
bool cpus_parse_list(struct cpus *cpus, const char *text)
{
	while (isdigit((u8)*skip_spaces(text))) {
		char *end;
		unsigned long first = strtoul(text, &end, 10), last = first;

		if (*end == '-' && isdigit((u8)*skip_spaces(end + 1)))
			last = strtoul(end + 1, &end, 10);
		if (first > last || last >= MAX_CPUS)
			return false;
		while (first <= last)
			cpus_add(cpus, first++);
		text = end + (*end == ',' || *end == ':');
	}
	return !text[strspn(text, " \n")];
}

/*
 * Sets @cpus from a hexadecimal mask, which may start with "0x" and may have
 * commas between 32-bit groups. "-1" means every CPU. Returns false if the mask
 * is invalid.
 */
bool cpus_parse_mask(struct cpus *cpus, const char *text)
{
	const char *digit = text + strlen(text);
	u32 cpu = 0, bit;

	memset(cpus, streq(text, "-1") ? 0xff : 0, sizeof(*cpus));
	if (streq(text, "-1"))
		return true;
	if (!strncasecmp(text, "0x", 2))
		text += 2;

	while (digit-- > text) {
		const char digit_text[] = { *digit, '\0' };

		if (*digit == ',') {
			cpu = round_up(cpu, 32);
			continue;
		}
		if (!isxdigit((u8)*digit) || cpu >= MAX_CPUS)
			return false;
		for (bit = 0; bit < 4; bit++, cpu++)
			if (strtoul(digit_text, NULL, 16) >> bit & 1)
				cpus_add(cpus, cpu);
	}
	return cpu > 0;
}

/* Appends @cpus in the kernel's mask syntax: 32-bit hex groups and commas. */
void cpus_print_mask(const struct cpus *cpus, struct buf *out)
{
	u32 groups = 1, cpu;

	for_each_cpu(cpu, cpus)
		groups = cpu / 32 + 1;
	while (groups--) {
		cpu = groups * 32;
		buf_printf(out, "%x%s",
			   (u32)(cpus->words[cpu / CPUS_PER_WORD] >>
				 cpu % CPUS_PER_WORD),
			   groups ? "," : "");
	}
}

/* Reads the CPU list /sys/devices/system/cpu/@kind, for example "online". */
int cpus_read(struct cpus *cpus, const char *kind)
{
	char *path __autofree = xasprintf("/sys/devices/system/cpu/%s", kind);
	struct buf text __autobuf = {};
	int err = read_file_at(AT_FDCWD, path, &text);

	*cpus = (struct cpus){};
	if (err)
		return fail_with(err, "cannot read %s", path);
	return cpus_parse_list(cpus, buf_text(&text)) ?
		       0 :
		       fail("cannot parse %s", path);
}
