/* SPDX-License-Identifier: GPL-2.0-only */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM ringtap_test

#if !defined(RINGTAP_TEST_H) || defined(TRACE_HEADER_MULTI_READ)

#ifndef RINGTAP_TEST_H
#define RINGTAP_TEST_H
#include <linux/delay.h>
#include <linux/tracepoint.h>

struct twelve_bytes {
	u32 words[3];
};

#ifndef HAVE_RELATIVE_LOCATORS
#define __rel_dynamic_array __dynamic_array
#define __get_rel_str __get_str
#endif
#endif

/* clang-format off */

/*
 * An event with every kind of field. There is padding between the fields, and
 * some field names are CTF keywords. tests/selftests/test_counts.py expects the
 * values that are assigned here.
 */
TRACE_EVENT(numbered,
	TP_PROTO(u32 context, u32 number, const char *text),
	TP_ARGS(context, number, text),
	TP_STRUCT__entry(
		__field(u8, context)
		__field(u32, number)
		__field(s8, tiny)
		__field(s16, event)
		__field(s64, align)
		__field(bool, odd)
		__field(void *, pointer)
		__field(__be16, port)
		__field(__le32, little)
		__array(char, fixed, 11)
		__array(char, full, 8)
		__array(char, mac, 6)
		__array(u32, array, 3)
		__field_struct(struct twelve_bytes, whole)
		__dynamic_array(char, string, strlen(text) + 1)
		__rel_dynamic_array(char, relative, strlen(text) + 1)
		__dynamic_array(u32, words, number % 5)
		__dynamic_array(char, bytes, number % 7)
		__bitmask(mask, 128)
	),
	TP_fast_assign(
		u64 mask[] = { number, BIT_ULL(63) };
		u8 mac[] = { 0, number, 0, 255, 0, 7 };
		u32 i;

		__entry->context = context;
		__entry->number = number;
		__entry->tiny = -(number % 100);
		__entry->event = -number;
		__entry->align = number * -0x100000001ll;
		__entry->odd = number % 2;
		__entry->pointer = (void *)(0xffff0000ul + number);
		__entry->port = cpu_to_be16(number);
		__entry->little = cpu_to_le32(number * 3);
		memset(__entry->fixed, '?', sizeof(__entry->fixed));
		memcpy(__entry->fixed, text, strlen(text) + 1);
		memcpy(__entry->full, "12345678", sizeof(__entry->full));
		memcpy(__entry->mac, mac, sizeof(mac));
		for (i = 0; i < 3; i++)
			__entry->array[i] = number + i;
		memset(&__entry->whole, number, sizeof(__entry->whole));
		for (i = 0; i <= strlen(text); i++) {
			__get_str(string)[i] = text[i];
			__get_rel_str(relative)[i] = text[i];
		}
		for (i = 0; i < number % 5; i++)
			((u32 *)__get_dynamic_array(words))[i] = number * 1000 + i;
		for (i = 0; i < number % 7; i++)
			((u8 *)__get_dynamic_array(bytes))[i] = i * number;
		__assign_bitmask(mask, mask, 128);
	),
	TP_printk("%u %u %s %.8s %pM %s %s %s", __entry->context,
		  __entry->number, __entry->fixed, __entry->full, __entry->mac,
		  __get_str(string), __get_rel_str(relative),
		  __print_hex(__get_dynamic_array(bytes),
			      __get_dynamic_array_len(bytes)))
);

TRACE_EVENT(sized,
	TP_PROTO(u32 size),
	TP_ARGS(size),
	TP_STRUCT__entry(__dynamic_array(u8, data, size)),
	TP_fast_assign(
		u32 i;

		for (i = 0; i < size; i++)
			((u8 *)__get_dynamic_array(data))[i] = i % 251;
	),
	TP_printk("%u bytes", __get_dynamic_array_len(data))
);

TRACE_EVENT(lifetime,
	TP_PROTO(const char *stage),
	TP_ARGS(stage),
	TP_STRUCT__entry(__array(char, stage, 8)),
	TP_fast_assign(
		strscpy(__entry->stage, stage, sizeof(__entry->stage));
		/* Keep the record reserved, but not committed, for a long time. */
		if (!strcmp(stage, "slow"))
			mdelay(300);
	),
	TP_printk("%s", __entry->stage)
);

/* clang-format on */

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#include <trace/define_trace.h>
