/* SPDX-License-Identifier: GPL-2.0-only */
/* An instance in reserved memory may hold the events of the boot before. */
#ifndef RINGTAP_FTRACE_LAST_BOOT_H
#define RINGTAP_FTRACE_LAST_BOOT_H

#include "ftrace/instance.h"
#include "model/trace.h"

/**
 * struct last_boot - what tracefs tells of that boot
 * @holds_events: the instance's events are from then
 * @text: where the kernel's code began then; 0 if @shift is known
 * @shift: what to add to one of the kernel's addresses to get its old one
 */
struct last_boot {
	bool holds_events;
	u64 text;
	u64 shift;
};

void last_boot_read(struct last_boot *boot, const struct instance *instance);
void last_boot_move_addresses(const struct last_boot *boot,
			      struct trace *trace);

#endif /* RINGTAP_FTRACE_LAST_BOOT_H */
