/* SPDX-License-Identifier: GPL-2.0-only */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM ringtap_other

#if !defined(RINGTAP_OTHER_H) || defined(TRACE_HEADER_MULTI_READ)
#define RINGTAP_OTHER_H

#include <linux/tracepoint.h>

/* clang-format off */
TRACE_EVENT(other,
	TP_PROTO(u64 value),
	TP_ARGS(value),
	TP_STRUCT__entry(__field(u64, value)),
	TP_fast_assign(__entry->value = value;),
	TP_printk("%llx", __entry->value)
);
/* clang-format on */

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#include <trace/define_trace.h>
