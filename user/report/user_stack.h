/* SPDX-License-Identifier: GPL-2.0-only */
/* Prints a user stack with names, in the layout of a kernel stack. */
#ifndef RINGTAP_REPORT_USER_STACK_H
#define RINGTAP_REPORT_USER_STACK_H

#include <event-parse.h>

#include "model/user_symbols.h"

struct tep_format_field *user_stack_frames(struct tep_event *format);
void user_stack_print(struct trace_seq *line, struct user_symbols *symbols,
		      struct tep_format_field *frames,
		      struct tep_record *record, u64 ticks, u32 long_size);

#endif /* RINGTAP_REPORT_USER_STACK_H */
