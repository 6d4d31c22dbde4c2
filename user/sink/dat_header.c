// SPDX-License-Identifier: GPL-2.0-only
/* Lays out all of a version 6 trace.dat that comes before the CPUs' data. */
#include "sink/dat_header.h"
#include "trace/dat_format.h"
#include "util/units.h"
#include "version.h"

static void put_u16(struct buf *out, u16 value)
{
	buf_add(out, &value, sizeof(value));
}

static void put_u32(struct buf *out, u32 value)
{
	buf_add(out, &value, sizeof(value));
}

static void put_u64(struct buf *out, u64 value)
{
	buf_add(out, &value, sizeof(value));
}

static void put_string(struct buf *out, const char *text)
{
	buf_add(out, text, strlen(text) + 1);
}

static void put_text32(struct buf *out, const struct buf *text)
{
	put_u32(out, text->size);
	buf_add(out, text->data, text->size);
}

static void put_text64(struct buf *out, const struct buf *text)
{
	put_u64(out, text->size);
	buf_add(out, text->data, text->size);
}

static void put_formats(struct buf *out, const struct schema *schema,
			const char *system)
{
	struct event_class **class;
	size_t count_at = out->size;
	u32 count = 0;

	put_u32(out, 0);
	vec_for_each(class, &schema->classes) {
		if (streq((*class)->system, system)) {
			put_text64(out, &(*class)->format);
			count++;
		}
	}
	store_u32(out->data + count_at, count);
}

static void put_systems(struct buf *out, const struct schema *schema)
{
	struct strings systems = {};
	struct event_class **class;
	char **system;

	vec_for_each(class, &schema->classes)
		if (!streq((*class)->system, "ftrace") &&
		    !strings_have(&systems, (*class)->system))
			strings_add(&systems, (*class)->system);

	put_formats(out, schema, "ftrace");
	put_u32(out, systems.count);
	vec_for_each(system, &systems) {
		put_string(out, *system);
		put_formats(out, schema, *system);
	}
	strings_free(&systems);
}

static void put_text_option(struct buf *out, enum dat_option id,
			    const char *text)
{
	put_u16(out, id);
	put_u32(out, strlen(text) + 1);
	put_string(out, text);
}

/* Readers take ticks for nanoseconds, unless told ns = ticks * mult >> shift. */
static void put_scale_option(struct buf *out, u64 frequency)
{
	u32 shift = 32;

	/* trace-cmd keeps the multiplier in an int. */
	while ((NS_PER_S << shift) / frequency >> 31)
		shift--;
	put_u16(out, DAT_OPTION_TSC2NSEC);
	put_u32(out, 2 * sizeof(u32) + sizeof(u64));
	put_u32(out, ((NS_PER_S << shift) + frequency / 2) / frequency);
	put_u32(out, shift);
	put_u64(out, 0);
}

static void put_options(struct buf *out, const struct trace *trace,
			const char *clock)
{
	const struct buf *stats = &trace->texts[TEXT_CPU_STATS];
	char *date __autofree = xasprintf("0x%llx",
					  trace->clock.epoch_ns / NS_PER_US);
	size_t at;

	put_string(out, DAT_MARK_OPTIONS);
	if (trace->clock.show_date)
		put_text_option(out, DAT_OPTION_DATE, date);
	for (at = 0; at < stats->size; at += strlen(stats->data + at) + 1)
		put_text_option(out, DAT_OPTION_CPUSTAT, stats->data + at);
	/* trace-cmd would take the start of a latency report for the clock. */
	if (!trace->texts[TEXT_LATENCY].size)
		put_text_option(out, DAT_OPTION_TRACECLOCK, clock);
	if (trace->texts[TEXT_UNAME].size)
		put_text_option(out, DAT_OPTION_UNAME,
				trace->texts[TEXT_UNAME].data);
	put_text_option(out, DAT_OPTION_VERSION, "ringtap " RINGTAP_VERSION);
	if (trace->clock.frequency && trace->clock.frequency != NS_PER_S)
		put_scale_option(out, trace->clock.frequency);
	put_u16(out, DAT_OPTION_DONE);
}

/**
 * dat_header_print() - lay out the start of a trace.dat
 * @out: gets it, up to where the first page goes
 * @trace: what to describe
 *
 * Return: the offset of the table of CPUs, which is left as zeros; 0 for a
 * latency report, with which the file is complete.
 */
size_t dat_header_print(struct buf *out, const struct trace *trace)
{
	const u8 machine[] = { RINGTAP_BIG_ENDIAN, trace->long_size };
	const struct buf *texts = trace->texts;
	struct buf clock __autobuf = {};
	size_t table, i;

	buf_printf(&clock, "[%s]", trace->clock.name);

	put_string(out, DAT_MAGIC "6");
	buf_add(out, machine, sizeof(machine));
	put_u32(out, trace->page_size);
	put_string(out, "header_page");
	put_text64(out, &texts[TEXT_HEADER_PAGE]);
	put_string(out, "header_event");
	put_text64(out, &texts[TEXT_HEADER_EVENT]);
	put_systems(out, &trace->schema);
	put_text32(out, &texts[TEXT_KALLSYMS]);
	put_text32(out, &texts[TEXT_PRINTK_FORMATS]);
	put_text64(out, &texts[TEXT_CMDLINES]);
	put_u32(out, trace->nr_cpus);
	put_options(out, trace, clock.data);

	if (texts[TEXT_LATENCY].size) {
		put_string(out, DAT_MARK_LATENCY);
		buf_add(out, texts[TEXT_LATENCY].data,
			texts[TEXT_LATENCY].size);
		return 0;
	}

	put_string(out, DAT_MARK_FLYRECORD);
	table = out->size;
	for (i = 0; i < 2 * (size_t)trace->nr_cpus; i++)
		put_u64(out, 0);
	put_text64(out, &clock);
	while (out->size % trace->page_size)
		buf_add(out, "", 1);
	return table;
}
