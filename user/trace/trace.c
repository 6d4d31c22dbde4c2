// SPDX-License-Identifier: GPL-2.0-only
#include <sys/random.h>
#include <time.h>

#include "trace/trace.h"
#include "util/log.h"
#include "util/units.h"

void trace_init(struct trace *trace)
{
	u64 now = clock_ns(CLOCK_REALTIME);

	*trace = (struct trace){ .clock = { .name = "local",
					    .frequency = NS_PER_S } };

	/* A board that has just booted has no entropy, and must not wait for it. */
	if (getrandom(trace->uuid, sizeof(trace->uuid), GRND_INSECURE) < 0)
		memcpy(trace->uuid, &now, sizeof(now));
	trace->uuid[6] = (trace->uuid[6] & 0x0f) | 0x40;
	trace->uuid[8] = (trace->uuid[8] & 0x3f) | 0x80;
}

/* Finds the size of the kernel's long, which is that of a page's commit word. */
int trace_read_page_header(struct trace *trace)
{
	const char *commit = strstr(buf_text(&trace->texts[TEXT_HEADER_PAGE]),
				    " commit;");
	const char *size = commit ? strstr(commit, "size:") : NULL;

	trace->long_size = size ? strtoul(size + strlen("size:"), NULL, 10) : 0;
	if (trace->long_size != 4 && trace->long_size != 8)
		return fail(
			"the trace's header_page does not describe a ring buffer page");
	return 0;
}

/* A clock that does not measure time keeps its ticks. */
u64 trace_clock_to_ns(const struct trace_clock *clock, u64 ticks)
{
	u64 frequency = clock->frequency;

	if (!frequency || frequency == NS_PER_S)
		return ticks;
	return ticks / frequency * NS_PER_S +
	       ticks % frequency * NS_PER_S / frequency;
}

void trace_free(struct trace *trace)
{
	size_t i;

	for (i = 0; i < NR_TRACE_TEXTS; i++)
		buf_free(&trace->texts[i]);
	schema_free(&trace->schema);
}
