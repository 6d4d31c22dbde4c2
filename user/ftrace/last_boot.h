/* SPDX-License-Identifier: GPL-2.0-only */
/* An instance in reserved memory can hold the events of the previous boot. */
#ifndef RINGTAP_FTRACE_LAST_BOOT_H
#define RINGTAP_FTRACE_LAST_BOOT_H

#include "ftrace/instance.h"
#include "model/trace.h"

/**
 * struct last_boot - what tracefs reports about the previous boot
 * @holds_events: the instance's events are from that boot
 * @text: the address of _text in that boot; 0 if @shift is known instead
 * @shift: add this to a current kernel address to get its address in that boot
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
