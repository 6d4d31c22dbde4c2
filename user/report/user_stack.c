// SPDX-License-Identifier: GPL-2.0-only
#include "report/user_stack.h"

/* Returns the field with the frames, or NULL if @format is not a user stack's. */
struct tep_format_field *user_stack_frames(struct tep_event *format)
{
	if (!streq(format->name, "user_stack") ||
	    !streq(format->system, "ftrace"))
		return NULL;
	return tep_find_field(format, "caller");
}

void user_stack_print(struct trace_seq *line, struct user_symbols *symbols,
		      struct tep_format_field *frames,
		      struct tep_record *record, u64 ticks, u32 long_size)
{
	struct tep_handle *tep = frames->event->tep;
	s32 tid = tep_data_pid(tep, record);
	u64 first = (u32)frames->offset, at;
	u64 end = min_u64(first + (u32)frames->size, record->size);

	trace_seq_puts(line, "<user stack trace>\n");
	for (at = first; at + long_size <= end; at += long_size) {
		u64 address = tep_read_number(tep, (char *)record->data + at,
					      (int)long_size);
		const char *name;

		if (!address)
			break;
		name = user_symbols_find(symbols, tid, ticks,
					 at == first ? address : address - 1);
		if (name)
			trace_seq_printf(line, "=> %s (%llx)\n", name, address);
		else
			trace_seq_printf(line, "=> %llx\n", address);
	}
}
