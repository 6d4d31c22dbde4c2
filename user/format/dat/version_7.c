// SPDX-License-Identifier: GPL-2.0-only
/*
 * trace-cmd lists an instance's CPUs after their pages. Here all options come before
 * the pages, so a file that is cut short still names its CPUs, clocks and instances.
 */
#include "format/dat/version_7.h"

/* Each section refers to one of these descriptions, which `trace-cmd dump` shows. */
static const char *const descriptions[] = {
	[DAT_OPTION_DONE] = "options",
	[DAT_OPTION_BUFFER] = "pages",
	[DAT_OPTION_STRINGS] = "strings",
	[DAT_OPTION_HEADER_INFO] = "headers",
	[DAT_OPTION_FTRACE_EVENTS] = "ftrace formats",
	[DAT_OPTION_EVENT_FORMATS] = "event formats",
	[DAT_OPTION_KALLSYMS] = "kallsyms",
	[DAT_OPTION_PRINTK] = "printk formats",
	[DAT_OPTION_CMDLINES] = "task names",
	[DAT_OPTION_BUFFER_TEXT] = "latency report",
};

/* Returns the size of the descriptions that come before that of @id. */
static size_t description_offset(u32 id)
{
	size_t offset = 0;

	while (id--)
		offset += descriptions[id] ? strlen(descriptions[id]) + 1 : 0;
	return offset;
}

static bool is_compressed(const struct dat_header *header)
{
	return header->compressor->algorithm != DAT_PLAIN;
}

static void put_section_header(struct dat_bytes *out, u32 id, bool compressed,
			       u64 size)
{
	dat_put_number(out, id, sizeof(u16));
	dat_put_number(out, compressed ? DAT_SECTION_IS_COMPRESSED : 0,
		       sizeof(u16));
	dat_put_number(out, description_offset(id), sizeof(u32));
	dat_put_number(out, size, sizeof(u64));
}

/* Returns the start of the content, for end_section(). */
static size_t begin_section(struct dat_bytes *out, u32 id, bool compressed)
{
	put_section_header(out, id, compressed, 0);
	return out->buf.size;
}

static void end_section(struct dat_bytes *out, size_t start)
{
	dat_set_number(out, start - sizeof(u64), out->buf.size - start,
		       sizeof(u64));
}

static void put_section(struct dat_header *header, u32 id,
			const struct buf *content)
{
	struct dat_bytes *out = &header->out;
	size_t start = begin_section(out, id, is_compressed(header));

	/* Like pages, a latency report starts with its number of chunks. */
	if (is_compressed(header) && id == DAT_OPTION_BUFFER_TEXT)
		dat_put_number(out, 1, sizeof(u32));
	if (is_compressed(header))
		dat_compressor_put_block(header->compressor, BLOCK_OF_TEXT, out,
					 content->data, content->size);
	else
		buf_add(&out->buf, content->data, content->size);
	end_section(out, start);
}

static void put_blocks(struct dat_header *header)
{
	struct dat_bytes *out = &header->out, block = { out->is_foreign };
	size_t options_offset_at, i;

	dat_put_start(out, header->trace, "7");
	dat_put_string(out,
		       dat_compression_name(header->compressor->algorithm));
	dat_put_string(out, dat_compressor_version(header->compressor));
	options_offset_at = out->buf.size;
	dat_put_number(out, 0, sizeof(u64));

	for (i = 0; i < ARRAY_SIZE(descriptions); i++)
		if (descriptions[i])
			dat_put_string(&block, descriptions[i]);
	put_section(header, DAT_OPTION_STRINGS, &block.buf);
	for (i = 0; i < DAT_NR_BLOCKS; i++) {
		buf_resize(&block.buf, 0);
		dat_put_block(&block, header, DAT_OPTION_HEADER_INFO + i);
		header->sections[i] = out->buf.size;
		put_section(header, DAT_OPTION_HEADER_INFO + i, &block.buf);
	}
	buf_free(&block.buf);
	dat_set_number(out, options_offset_at, out->buf.size, sizeof(u64));
}

static void put_number_option(struct dat_bytes *out, u16 id, u64 value,
			      size_t size)
{
	dat_begin_option(out, id, size);
	dat_put_number(out, value, size);
}

static void put_cpu(struct dat_bytes *out, const struct cpu_place *place,
		    u64 start)
{
	dat_put_number(out, place->cpu, sizeof(u32));
	dat_put_number(out, start + place->offset, sizeof(u64));
	dat_put_number(out, place->size, sizeof(u64));
}

/* trace-cmd counts the CPUs up to the last one listed, so that one is always listed. */
static void put_cpus(struct dat_bytes *out, const struct dat_header *header,
		     const struct instance_place *place)
{
	const struct cpu_place last = { header->trace->nr_cpus - 1 }, *cpu;
	size_t count = place->cpus.count;
	bool is_last_idle = header->trace->nr_cpus &&
			    (!count ||
			     place->cpus.items[count - 1].cpu != last.cpu);

	dat_put_number(out, header->trace->page_size, sizeof(u32));
	dat_put_number(out, count + is_last_idle, sizeof(u32));
	vec_for_each(cpu, &place->cpus)
		put_cpu(out, cpu, header->layout->start);
	if (is_last_idle)
		put_cpu(out, &last, header->layout->start);
}

/* Returns where the option has the offset of its section. */
static size_t put_buffer_option(struct dat_header *header, u16 id, u32 instance)
{
	const struct instance_place *place =
		&header->layout->instances[instance];
	const struct trace *trace = header->trace;
	struct dat_bytes *out = &header->out;
	size_t start;

	dat_begin_option(out, id, 0);
	start = out->buf.size;
	dat_put_number(out, header->layout->start + place->offset, sizeof(u64));
	dat_put_string(
		out, instance ? trace->instances.items[instance - 1].name : "");
	dat_put_string(out, trace_clock_of(trace, instance)->name);
	if (id == DAT_OPTION_BUFFER)
		put_cpus(out, header, place);
	dat_set_number(out, start - sizeof(u32), out->buf.size - start,
		       sizeof(u32));
	return start;
}

/*
 * trace-cmd walks from section to section. So an instance's section, which starts at
 * the file offset @start, includes all padding up to the next one.
 */
static void put_head_at(struct dat_bytes *out, const struct dat_header *header,
			u32 instance, u64 start)
{
	const struct dat_layout *layout = header->layout;
	u64 end = instance < header->trace->instances.count ?
			  layout->instances[instance + 1].offset :
			  layout->size;

	put_section_header(out, DAT_OPTION_BUFFER, is_compressed(header),
			   layout->start + end - start -
				   DAT_SECTION_HEADER_SIZE);
}

static void put_head(struct dat_bytes *out, const struct dat_header *header,
		     u32 instance)
{
	const struct dat_layout *layout = header->layout;

	put_head_at(out, header, instance,
		    layout->start + layout->instances[instance].offset);
}

static void put_rest(struct dat_header *header)
{
	const struct trace *trace = header->trace;
	const struct buf *report = &trace->texts[TEXT_LATENCY];
	struct dat_bytes *out = &header->out;
	size_t start = begin_section(out, DAT_OPTION_DONE, false), top, i;

	dat_put_options(out, trace);
	for (i = 0; i < DAT_NR_BLOCKS; i++)
		put_number_option(out, DAT_OPTION_HEADER_INFO + i,
				  header->sections[i], sizeof(u64));
	put_number_option(out, DAT_OPTION_CPUCOUNT, trace->nr_cpus,
			  sizeof(u32));
	top = put_buffer_option(
		header,
		report->size ? DAT_OPTION_BUFFER_TEXT : DAT_OPTION_BUFFER, 0);
	for (i = 1; !report->size && i <= trace->instances.count; i++)
		put_buffer_option(header, DAT_OPTION_BUFFER, i);
	put_number_option(out, DAT_OPTION_DONE, 0, sizeof(u64));
	end_section(out, start);

	dat_set_number(out, top, out->buf.size, sizeof(u64));
	if (report->size)
		put_section(header, DAT_OPTION_BUFFER_TEXT, report);
	else
		put_head_at(out, header, 0, out->buf.size);
}

const struct dat_version dat_version_7 = { put_blocks, put_rest, put_head };
