// SPDX-License-Identifier: GPL-2.0-only
#include "format/dat/version_6.h"

static void put_blocks(struct dat_header *header)
{
	u32 id;

	dat_put_start(&header->out, header->trace, "6");
	for (id = DAT_OPTION_HEADER_INFO; id <= DAT_OPTION_CMDLINES; id++)
		dat_put_block(&header->out, header, id);
}

/* An idle CPU gets the offset at which its pages would have been. */
static void put_table(struct dat_bytes *out, const struct dat_header *header,
		      u32 instance)
{
	const struct dat_layout *layout = header->layout;
	const struct instance_place *place = &layout->instances[instance];
	const struct trace *trace = header->trace;
	u64 offset = place->cpus.count ? place->cpus.items[0].offset : 0;
	struct buf clock __autobuf = {};
	size_t next = 0;
	u32 cpu;

	dat_put_string(out, DAT_MARK_FLYRECORD);
	for (cpu = 0; cpu < trace->nr_cpus; cpu++) {
		u64 size = 0;

		if (next < place->cpus.count &&
		    place->cpus.items[next].cpu == cpu)
			size = place->cpus.items[next++].size;
		dat_put_number(out, layout->start + offset, sizeof(u64));
		dat_put_number(out, size, sizeof(u64));
		offset += size;
	}
	buf_printf(&clock, "[%s]", trace_clock_of(trace, instance)->name);
	dat_put_text(out, &clock, sizeof(u64));
}

static void put_rest(struct dat_header *header)
{
	const struct dat_layout *layout = header->layout;
	const struct trace *trace = header->trace;
	const struct buf *report = &trace->texts[TEXT_LATENCY];
	struct dat_bytes *out = &header->out;
	size_t i;

	dat_put_number(out, trace->nr_cpus, sizeof(u32));
	dat_put_string(out, DAT_MARK_OPTIONS);
	dat_put_options(out, trace);
	for (i = 0; !report->size && i < trace->instances.count; i++) {
		const char *name = trace->instances.items[i].name;

		dat_begin_option(out, DAT_OPTION_BUFFER,
				 sizeof(u64) + strlen(name) + 1);
		dat_put_number(out,
			       layout->start + layout->instances[i + 1].offset,
			       sizeof(u64));
		dat_put_string(out, name);
	}
	dat_put_number(out, DAT_OPTION_DONE, sizeof(u16));

	if (report->size) {
		dat_put_string(out, DAT_MARK_LATENCY);
		buf_add(&out->buf, report->data, report->size);
	} else {
		put_table(out, header, 0);
	}
}

const struct dat_version dat_version_6 = { put_blocks, put_rest, put_table };
