/* SPDX-License-Identifier: GPL-2.0-only */
/* Describes how a trace.dat is laid out, in the text of `trace-cmd dump`. */
#ifndef RINGTAP_FORMAT_DAT_DUMP_H
#define RINGTAP_FORMAT_DAT_DUMP_H

#include "model/input.h"

enum dump_part {
	DUMP_SUMMARY = 1 << 0,
	DUMP_HEAD_PAGE = 1 << 1,
	DUMP_HEAD_EVENT = 1 << 2,
	DUMP_FTRACE_EVENTS = 1 << 3,
	DUMP_SYSTEMS = 1 << 4,
	DUMP_EVENTS = 1 << 5,
	DUMP_KALLSYMS = 1 << 6,
	DUMP_PRINTK = 1 << 7,
	DUMP_CMDLINES = 1 << 8,
	DUMP_FLYRECORD = 1 << 9,
};

int dat_dump(struct input *input, u32 parts, struct buf *out);

#endif /* RINGTAP_FORMAT_DAT_DUMP_H */
