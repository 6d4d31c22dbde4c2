// SPDX-License-Identifier: GPL-2.0-only
/* Builds everything in a version 6 trace.dat except the ring buffer pages. */
#include "format/dat/constants.h"
#include "format/dat/header_writer.h"
#include "format/dat/kept_options.h"
#include "util/sort.h"
#include "util/units.h"
#include "version.h"

void dat_put_number(struct dat_bytes *out, u64 value, size_t size)
{
	bool is_big = out->is_foreign != RINGTAP_BIG_ENDIAN;
	size_t i;

	for (i = 0; i < size; i++) {
		u8 byte = value >> 8 * (is_big ? size - 1 - i : i);

		buf_add(&out->buf, &byte, 1);
	}
}

static void put_string(struct dat_bytes *out, const char *text)
{
	buf_add(&out->buf, text, strlen(text) + 1);
}

static void put_text(struct dat_bytes *out, const struct buf *text,
		     size_t length_size)
{
	dat_put_number(out, text->size, length_size);
	buf_add(&out->buf, text->data, text->size);
}

static int by_system(const void *left, const void *right, void *context)
{
	struct event_class *const *classes = context;
	const size_t a = *(const size_t *)left, b = *(const size_t *)right;

	return strcmp(classes[a]->system, classes[b]->system) ?:
								compare_u64(a, b);
}

/*
 * Writes the formats of the first system in @order, which has @left indices
 * into @classes, sorted by system. Returns the number of formats written.
 */
static size_t put_formats(struct dat_bytes *out, struct event_class **classes,
			  const size_t *order, size_t left)
{
	size_t count = 1, i;

	while (count < left &&
	       streq(classes[order[count]]->system, classes[*order]->system))
		count++;
	dat_put_number(out, count, sizeof(u32));
	for (i = 0; i < count; i++)
		put_text(out, &classes[order[i]]->format, sizeof(u64));
	return count;
}

static void put_systems(struct dat_bytes *out, const struct schema *schema)
{
	struct event_class **classes = schema->classes.items;
	struct dat_bytes systems = { out->is_foreign };
	VEC(size_t) order = {};
	size_t start = out->buf.size, nr_systems = 0, i;

	for (i = 0; i < schema->classes.count; i++)
		if (!streq(classes[i]->system, NO_FORMAT_SYSTEM))
			vec_push(&order, i);
	if (order.count)
		qsort_r(order.items, order.count, sizeof(size_t), by_system,
			classes);

	for (i = 0; i < order.count;) {
		const char *system = classes[order.items[i]]->system;
		bool is_ftrace = streq(system, "ftrace");

		if (!is_ftrace)
			put_string(&systems, system);
		nr_systems += !is_ftrace;
		i += put_formats(is_ftrace ? out : &systems, classes,
				 order.items + i, order.count - i);
	}
	if (out->buf.size == start)
		dat_put_number(out, 0, sizeof(u32));
	dat_put_number(out, nr_systems, sizeof(u32));
	buf_add(&out->buf, systems.buf.data, systems.buf.size);
	buf_free(&systems.buf);
	free(order.items);
}

static void begin_option(struct dat_bytes *out, u16 id, size_t size)
{
	dat_put_number(out, id, sizeof(u16));
	dat_put_number(out, size, sizeof(u32));
}

static void put_text_option(struct dat_bytes *out, u16 id, const char *text)
{
	begin_option(out, id, strlen(text) + 1);
	put_string(out, text);
}

/*
 * Readers treat ticks as nanoseconds, unless this option gives them the
 * conversion ns = ticks * mult >> shift.
 */
static void put_scale_option(struct dat_bytes *out, u64 frequency)
{
	u32 shift = 32;

	/* trace-cmd keeps the multiplier in an int. */
	while ((NS_PER_S << shift) / frequency >> 31)
		shift--;
	begin_option(out, DAT_OPTION_TSC2NSEC, 2 * sizeof(u32) + sizeof(u64));
	dat_put_number(out, ((NS_PER_S << shift) + frequency / 2) / frequency,
		       sizeof(u32));
	dat_put_number(out, shift, sizeof(u32));
	dat_put_number(out, 0, sizeof(u64));
}

static void put_kept_options(struct dat_bytes *out, const struct buf *options)
{
	struct kept_option option = {};
	bool has_version = false;

	while (kept_options_next(options, &option)) {
		begin_option(out, option.id, option.size);
		buf_add(&out->buf, option.data, option.size);
		if (out->is_foreign)
			kept_option_swap(option.id,
					 out->buf.data + out->buf.size -
						 option.size,
					 option.size);
		has_version |= option.id == DAT_OPTION_VERSION;
	}
	if (!has_version)
		put_text_option(out, DAT_OPTION_VERSION,
				"ringtap " RINGTAP_VERSION);
}

static void put_mappings(struct dat_bytes *out, const struct buf *mappings)
{
	char *text __autofree = xasprintf(DAT_MAPPINGS_HEAD "%s",
					  mappings->data);

	put_text_option(out, DAT_OPTION_PROCMAPS, text);
}

static void put_options(struct dat_bytes *out, const struct trace *trace)
{
	const struct buf *stats = &trace->texts[TEXT_CPU_STATS];
	char *date __autofree = xasprintf("0x%llx",
					  trace->clock.epoch_ns / NS_PER_US);
	char *clock __autofree = xasprintf("[%s]", trace->clock.name);
	const struct trace_instance *instance;
	size_t at;

	put_string(out, DAT_MARK_OPTIONS);
	if (trace->clock.show_date)
		put_text_option(out, DAT_OPTION_DATE, date);
	for (at = 0; at < stats->size; at += strlen(stats->data + at) + 1)
		put_text_option(out, DAT_OPTION_CPUSTAT, stats->data + at);
	/*
	 * trace-cmd would misread the start of a latency report as the clock.
	 */
	if (!trace->texts[TEXT_LATENCY].size)
		put_text_option(out, DAT_OPTION_TRACECLOCK, clock);
	if (trace->texts[TEXT_UNAME].size)
		put_text_option(out, DAT_OPTION_UNAME,
				trace->texts[TEXT_UNAME].data);
	if (trace->texts[TEXT_MAPPINGS].size)
		put_mappings(out, &trace->texts[TEXT_MAPPINGS]);
	put_kept_options(out, &trace->texts[TEXT_DAT_OPTIONS]);
	if (trace->clock.frequency && trace->clock.frequency != NS_PER_S)
		put_scale_option(out, trace->clock.frequency);
	vec_for_each(instance, &trace->instances) {
		begin_option(out, DAT_OPTION_BUFFER,
			     sizeof(u64) + strlen(instance->name) + 1);
		vec_push(&out->buffer_offsets, out->buf.size);
		dat_put_number(out, 0, sizeof(u64));
		put_string(out, instance->name);
	}
	dat_put_number(out, DAT_OPTION_DONE, sizeof(u16));
}

/*
 * Builds the header, up to the top instance's table of CPUs. A latency report
 * replaces that table, and ends the file.
 */
void dat_header_print(struct dat_bytes *out, const struct trace *trace)
{
	const struct buf *texts = trace->texts;

	put_string(out, DAT_MAGIC "6");
	dat_put_number(out, out->is_foreign != RINGTAP_BIG_ENDIAN, 1);
	dat_put_number(out, trace->long_size, 1);
	dat_put_number(out, trace->page_size, sizeof(u32));
	put_string(out, "header_page");
	put_text(out, &texts[TEXT_HEADER_PAGE], sizeof(u64));
	put_string(out, "header_event");
	put_text(out, &texts[TEXT_HEADER_EVENT], sizeof(u64));
	put_systems(out, &trace->schema);
	put_text(out, &texts[TEXT_KALLSYMS], sizeof(u32));
	put_text(out, &texts[TEXT_PRINTK_FORMATS], sizeof(u32));
	put_text(out, &texts[TEXT_CMDLINES], sizeof(u64));
	dat_put_number(out, trace->nr_cpus, sizeof(u32));
	put_options(out, trace);

	if (texts[TEXT_LATENCY].size) {
		put_string(out, DAT_MARK_LATENCY);
		buf_add(&out->buf, texts[TEXT_LATENCY].data,
			texts[TEXT_LATENCY].size);
	}
}

/**
 * dat_table_print() - build the data that comes before an instance's pages
 * @out: must be empty. Receives a mark, a table of CPUs filled with zeros, and
 *       the clock.
 * @trace: the trace to describe
 * @instance: see &packet_source.instance
 * @start: the file offset of the data, for padding it to a page boundary
 */
void dat_table_print(struct dat_bytes *out, const struct trace *trace,
		     u32 instance, u64 start)
{
	struct buf clock __autobuf = {};
	size_t i;

	buf_printf(&clock, "[%s]", trace_clock_of(trace, instance)->name);
	put_string(out, DAT_MARK_FLYRECORD);
	for (i = 0; i < 2 * (size_t)trace->nr_cpus; i++)
		dat_put_number(out, 0, sizeof(u64));
	put_text(out, &clock, sizeof(u64));
	while ((start + out->buf.size) % trace->page_size)
		buf_add(&out->buf, "", 1);
}
