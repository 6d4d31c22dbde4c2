// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "report/print_format.h"

#define DYNAMIC_ARRAY "__print_dynamic_array("

/*
 * Copies @format to @simple, and replaces each __print_dynamic_array() with
 * __print_array(). libtraceevent up to 1.8.4 does not know the former, and
 * would fail on the data of every sys_enter_write event.
 */
void print_format_simplify(const char *format, struct buf *simple)
{
	const char *call;

	while ((call = strstr(format, DYNAMIC_ARRAY))) {
		char field[128], size[2];
		int length = 0;

		buf_add(simple, format, call - format);
		format = call;
		if (sscanf(call,
			   DYNAMIC_ARRAY " %127[A-Za-z0-9_] , %1[1248] )%n",
			   field, size, &length) != 2 ||
		    !length)
			break;
		buf_printf(
			simple,
			"__print_array(__get_dynamic_array(%s), __get_dynamic_array_len(%s) / %s, %s)",
			field, field, size, size);
		format += length;
	}
	buf_puts(simple, format);
}
