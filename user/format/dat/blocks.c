// SPDX-License-Identifier: GPL-2.0-only
#include "format/dat/blocks.h"
#include "format/dat/constants.h"
#include "schema/decode.h"

u32 dat_take_page_size(struct scanner *in)
{
	u32 size = take_number(in, sizeof(u32));

	if (size < KIB || size > MAX_RECORD_SIZE || size & (size - 1))
		scan_reject(
			in,
			"the page size is not a power of two from 1 KiB to 8 MiB");
	return size;
}

static void take_named_text(struct scanner *in, const char *expected,
			    struct buf *text)
{
	char name[DAT_MAX_NAME_SIZE];

	take_name(in, name);
	if (!streq(name, expected))
		scan_reject(in, "the description of a page is missing");
	take_text(in, sizeof(u64), text);
}

/*
 * Takes the kernel's size of a long from header_page. The size at the start of
 * the file is that of the program that wrote the file.
 */
static void read_header_info(struct scanner *in, struct trace *trace)
{
	struct buf *page = &trace->texts[TEXT_HEADER_PAGE];

	take_named_text(in, "header_page", page);
	if (page->size)
		trace->long_size = page_header_long_size(page->data);
	if (trace->long_size != 4 && trace->long_size != 8)
		scan_reject(in,
			    "header_page does not describe a ring buffer page");
	take_named_text(in, "header_event", &trace->texts[TEXT_HEADER_EVENT]);
}

static void read_format(struct scanner *in, const char *system,
			struct trace *trace)
{
	u64 place = scan_place(in), size = take_number(in, sizeof(u64));
	struct buf format __autobuf = {};
	struct event_class *class;

	if (size > MAX_FORMAT_SIZE)
		scan_reject(in,
			    "an event's format is past the limit of 256 KiB");
	take_bytes(in, size, &format);
	if (in->fault)
		return;

	class = event_class_parse(system, format.data, trace->long_size);
	if (!class || class->type == RINGTAP_EXTENDED_ID ||
	    strchr(system, '\n')) {
		dat_skip(
			in->file,
			"the format at offset %llu has no valid name and id, and is skipped",
			place);
		in->file->nr_bad_formats++;
		event_class_free(class);
	} else if (schema_find(&trace->schema, class->type)) {
		event_class_free(class);
	} else {
		schema_add(&trace->schema, class);
	}
}

static void read_formats(struct scanner *in, const char *system,
			 struct trace *trace)
{
	u32 count = take_number(in, sizeof(u32));

	while (count-- && scan_next_item(in))
		read_format(in, system, trace);
}

static void read_systems(struct scanner *in, struct trace *trace)
{
	u32 count = take_number(in, sizeof(u32));
	char system[DAT_MAX_NAME_SIZE];

	while (count-- && scan_next_item(in)) {
		take_name(in, system);
		read_formats(in, system, trace);
	}
}

/* @id is the option that points to the block in version 7. */
void dat_read_block(struct scanner *in, u32 id)
{
	struct trace *trace = &in->file->input.trace;

	if (id == DAT_OPTION_HEADER_INFO)
		read_header_info(in, trace);
	else if (id == DAT_OPTION_FTRACE_EVENTS)
		read_formats(in, "ftrace", trace);
	else if (id == DAT_OPTION_EVENT_FORMATS)
		read_systems(in, trace);
	else if (id == DAT_OPTION_KALLSYMS)
		take_text(in, sizeof(u32), &trace->texts[TEXT_KALLSYMS]);
	else if (id == DAT_OPTION_PRINTK)
		take_text(in, sizeof(u32), &trace->texts[TEXT_PRINTK_FORMATS]);
	else
		take_text(in, sizeof(u64), &trace->texts[TEXT_CMDLINES]);
}

/*
 * Adds an entry of the table of CPUs that @in is reading. The caller must add
 * all extents of one instance consecutively.
 */
static void note_top_cpu(struct dat_file *file, struct dat_extent extent)
{
	while (file->top_cpus.count <= extent.cpu)
		vec_push(&file->top_cpus, (struct dat_extent){});
	file->top_cpus.items[extent.cpu] = extent;
}

void dat_add_extent(struct scanner *in, struct dat_extent extent)
{
	struct dat_file *file = in->file;
	size_t i = file->extents.count;

	if (extent.cpu >= MAX_CPUS)
		scan_reject(in, "it is past the limit of 8192 CPUs");
	if (!in->fault && !extent.instance)
		note_top_cpu(file, extent);
	if (!extent.size)
		return;
	if (file->extents.count == MAX_CPUS)
		scan_reject(
			in,
			"it is past the limit of 8192 CPUs with events, in all instances together");
	while (i-- && file->extents.items[i].instance == extent.instance)
		if (file->extents.items[i].cpu == extent.cpu)
			scan_reject(in, "a CPU is listed twice");
	if (!in->fault)
		vec_push(&file->extents, extent);
}
