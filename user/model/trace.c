// SPDX-License-Identifier: GPL-2.0-only
#include <sys/param.h>
#include <sys/random.h>
#include <time.h>

#include "model/trace.h"
#include "util/log.h"
#include "util/units.h"

void trace_init(struct trace *trace)
{
	*trace = (struct trace){ .clock = { .name = "local",
					    .frequency = NS_PER_S } };
	trace_new_uuid(trace);
}

void trace_new_uuid(struct trace *trace)
{
	u64 now = clock_ns(CLOCK_REALTIME);

	/*
	 * GRND_INSECURE does not block if a machine has just booted and has no
	 * entropy.
	 */
	if (getrandom(trace->uuid, sizeof(trace->uuid), GRND_INSECURE) < 0)
		memcpy(trace->uuid, &now, sizeof(now));
	trace->uuid[6] = (trace->uuid[6] & 0x0f) | 0x40;
	trace->uuid[8] = (trace->uuid[8] & 0x3f) | 0x80;
}

/* Prints @uuid in the usual five groups of digits, separated by @dash. */
void print_uuid(struct buf *out, const u8 *uuid, const char *dash)
{
	size_t i;

	for (i = 0; i < RINGTAP_UUID_SIZE; i++)
		buf_printf(out, "%s%02x",
			   i >= 4 && i <= 10 && i % 2 == 0 ? dash : "",
			   uuid[i]);
}

/*
 * Returns the size of the traced kernel's long, which is the size of the commit
 * field in @header_page. Returns 0 if there is no such field.
 */
u32 page_header_long_size(const char *header_page)
{
	const char *commit = strstr(header_page, " commit;");
	const char *size = commit ? strstr(commit, "size:") : NULL;

	return size ? strtoul(size + strlen("size:"), NULL, 10) : 0;
}

int trace_read_page_header(struct trace *trace)
{
	trace->long_size = page_header_long_size(
		buf_text(&trace->texts[TEXT_HEADER_PAGE]));
	if (trace->long_size != 4 && trace->long_size != 8)
		return fail(
			"the trace's header_page does not describe a ring buffer page");
	return 0;
}

/*
 * Generates the header_page text if it is missing or does not match the trace.
 * Programs that read a trace.dat need this text.
 */
void trace_complete_page_header(struct trace *trace)
{
	struct buf *text = &trace->texts[TEXT_HEADER_PAGE];
	size_t start = sizeof(u64) + trace->long_size;

	if (page_header_long_size(buf_text(text)) == trace->long_size &&
	    strstr(buf_text(text), " data;"))
		return;
	buf_resize(text, 0);
	buf_printf(text,
		   "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
		   "\tfield: local_t commit;\toffset:8;\tsize:%u;\tsigned:1;\n"
		   "\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
		   "\tfield: char data;\toffset:%zu;\tsize:%zu;\tsigned:0;\n",
		   trace->long_size, start, trace->page_size - start);
}

/* Returns @ticks unchanged if the clock does not measure time. */
u64 trace_clock_to_ns(const struct trace_clock *clock, u64 ticks)
{
	u64 frequency = clock->frequency;

	if (!frequency || frequency == NS_PER_S)
		return ticks;
	/* This is less exact, but gives the same nanoseconds as trace-cmd. */
	if (clock->is_rate_given)
		return (u64)MIN((double)NS_PER_S / (double)frequency *
					(double)ticks,
				0x1p63);
	return ticks / frequency * NS_PER_S +
	       ticks % frequency * NS_PER_S / frequency;
}

bool trace_instance_name_is_valid(const char *name)
{
	return *name && !streq(name, ".") && !streq(name, "..") &&
	       !strpbrk(name, "/\n") && strlen(name) <= NAME_MAX;
}

bool trace_has_instance(const struct trace *trace, const char *name)
{
	const struct trace_instance *instance;

	vec_for_each(instance, &trace->instances)
		if (streq(instance->name, name))
			return true;
	return false;
}

void trace_free(struct trace *trace)
{
	size_t i;

	for (i = 0; i < trace->instances.count; i++)
		free(trace->instances.items[i].name);
	free(trace->instances.items);

	for (i = 0; i < NR_TRACE_TEXTS; i++)
		buf_free(&trace->texts[i]);
	schema_free(&trace->schema);
}
