// SPDX-License-Identifier: GPL-2.0-only
/*
 * Fuzzes the parser of event formats. Each format that parses must give a valid
 * plan, and TSDL text without NUL bytes.
 */
#include "common/fuzz.h"
#include "format/ctf/style.h"
#include "format/ctf/tsdl.h"

static void try_format(const char *system, const char *format,
		       unsigned int long_size, struct ctf_style style)
{
	struct event_class *class = event_class_parse(system, format,
						      long_size);
	struct buf metadata __autobuf = {};
	struct trace trace;

	if (!class)
		return;
	trace_init(&trace);
	trace.long_size = long_size;
	trace.schema.style = style;
	class = schema_add(&trace.schema, class);
	REQUIRE(class && ringtap_plan_check(class->plan));
	tsdl_print(&metadata, &trace);
	REQUIRE(strlen(metadata.data) == metadata.size);
	trace_free(&trace);
}

/* An input is one line with the name of the event system, then the format. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *system __autofree = xstrndup(size ? (const char *)data : "",
					   size);
	char *format = strchr(system, '\n');

	if (!format)
		return 0;
	*format++ = '\0';
	try_format(system, format, size & 1 ? 4 : 8,
		   size & 2 ? (struct ctf_style){} : DEFAULT_CTF_STYLE);
	return 0;
}
