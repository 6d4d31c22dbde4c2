// SPDX-License-Identifier: GPL-2.0-only
#include "ftrace/last_boot.h"

#define DELTA_LABEL "text delta:"

/*
 * Linux 6.12 reports only how far the kernel's code has moved since the
 * previous boot. If it has not moved, events of the previous boot cannot be
 * recognized there.
 */
void last_boot_read(struct last_boot *boot, const struct instance *instance)
{
	struct buf info __autobuf = {};

	*boot = (struct last_boot){};
	if (instance_read(instance, "last_boot_info", &info))
		return;
	if (starts_with(buf_text(&info), DELTA_LABEL))
		boot->shift = -strtoull(info.data + strlen(DELTA_LABEL), NULL,
					10);
	else if (strstr(buf_text(&info), "\t[kernel]\n"))
		boot->text = strtoull(info.data, NULL, 16);
	boot->holds_events = boot->text || boot->shift;
}

/*
 * Adds @shift to the address at the start of each line, and prints it after
 * @prefix.
 */
static void move_lines(struct buf *text, const char *prefix, u64 shift)
{
	struct strings lines = {};
	char **line, *rest;

	strings_split(&lines, buf_text(text), "\n");
	buf_resize(text, 0);
	vec_for_each(line, &lines) {
		u64 address = strtoull(*line, &rest, 16);

		/*
		 * Drop the symbols of modules. A module moves independently of
		 * the kernel, and the previous boot may have had other modules.
		 */
		if (!strstr(rest, "\t["))
			buf_printf(text, "%s%016llx%s\n", prefix,
				   address + shift, rest);
	}
	strings_free(&lines);
}

/*
 * Changes the addresses of the symbols and printk formats in @trace from those
 * of this boot to those of the previous boot.
 */
void last_boot_move_addresses(const struct last_boot *boot, struct trace *trace)
{
	struct buf *symbols = &trace->texts[TEXT_KALLSYMS];
	const char *line = strstr(buf_text(symbols), " _text\n");
	u64 shift = boot->shift;

	if (boot->text && !line) {
		buf_free(symbols);
		buf_free(&trace->texts[TEXT_PRINTK_FORMATS]);
		return;
	}
	if (boot->text) {
		while (line > symbols->data && line[-1] != '\n')
			line--;
		shift = boot->text - strtoull(line, NULL, 16);
	}
	move_lines(symbols, "", shift);
	move_lines(&trace->texts[TEXT_PRINTK_FORMATS], "0x", shift);
}
