// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#include "schema/decode.h"
#include "source/dat_header.h"
#include "trace/dat_format.h"
#include "util/io.h"
#include "util/log.h"
#include "util/units.h"

#define MAX_NAME_SIZE 256

/* After a failure, which it reports, it reads as zeros. */
struct scanner {
	int fd;
	const char *path;
	u64 offset;
	u64 file_size;
	bool failed;
};

static void reject(struct scanner *in, const char *cause)
{
	if (!in->failed)
		log_error(0, "%s cannot be read at offset %llu: %s", in->path,
			  in->offset, cause);
	in->failed = true;
}

static void take(struct scanner *in, void *data, size_t size)
{
	int err = in->failed ? 0 : pread_all(in->fd, data, size, in->offset);

	if (err)
		reject(in, err == -ENODATA ? "the file is cut short" :
					     strerror(-err));
	if (in->failed)
		memset(data, 0, size);
	else
		in->offset += size;
}

static u64 take_number(struct scanner *in, size_t size)
{
	u8 bytes[sizeof(u64)];

	take(in, bytes, size);
	return size == sizeof(u64) ? load_u64(bytes) :
	       size == sizeof(u32) ? load_u32(bytes) :
	       size == sizeof(u16) ? load_u16(bytes) :
				     *bytes;
}

static void take_bytes(struct scanner *in, u64 size, struct buf *text)
{
	if (size > in->file_size - in->offset || size > MAX_TEXT_SIZE)
		reject(in, "a length goes past the end of the file");
	buf_resize(text, in->failed ? 0 : size);
	take(in, text->data, text->size);
}

static void take_text(struct scanner *in, size_t length_size, struct buf *text)
{
	take_bytes(in, take_number(in, length_size), text);
}

static void take_name(struct scanner *in, char name[MAX_NAME_SIZE])
{
	size_t length = 0;

	do {
		if (length == MAX_NAME_SIZE - 1)
			reject(in, "a name has no end");
		take(in, name + length, 1);
	} while (name[length++]);
}

static void expect_name(struct scanner *in, const char *expected)
{
	char name[MAX_NAME_SIZE];

	take_name(in, name);
	if (!streq(name, expected))
		reject(in, "a section is missing");
}

static void read_start(struct scanner *in, struct trace *trace)
{
	char magic[DAT_MAGIC_SIZE], version[MAX_NAME_SIZE];

	if (pread_all(in->fd, magic, sizeof(magic), 0) ||
	    memcmp(magic, DAT_MAGIC, sizeof(magic)) != 0)
		reject(in, "it is neither a trace.dat nor a CTF directory");
	in->offset = in->failed ? 0 : sizeof(magic);
	take_name(in, version);
	if (!streq(version, "6"))
		reject(in,
		       "only version 6 is supported; `trace-cmd convert --file-version 6` makes that");
	if (take_number(in, 1) != RINGTAP_BIG_ENDIAN)
		reject(in, "it comes from a machine of the other byte order");
	take_number(in, 1);
	trace->page_size = take_number(in, sizeof(u32));
	if (trace->page_size < KIB || trace->page_size > MAX_RECORD_SIZE ||
	    trace->page_size & (trace->page_size - 1))
		reject(in, "the page size is impossible");

	expect_name(in, "header_page");
	take_text(in, sizeof(u64), &trace->texts[TEXT_HEADER_PAGE]);
	expect_name(in, "header_event");
	take_text(in, sizeof(u64), &trace->texts[TEXT_HEADER_EVENT]);
	if (!in->failed && trace_read_page_header(trace))
		in->failed = true;
}

static void read_formats(struct scanner *in, const char *system,
			 struct trace *trace)
{
	struct buf format __autobuf = {};
	u32 count = take_number(in, sizeof(u32));

	while (count-- && !in->failed) {
		struct event_class *class;

		take_text(in, sizeof(u64), &format);
		class = event_class_parse(system, format.data,
					  trace->long_size);
		if (!class)
			reject(in, "an event's format is damaged");
		else if (schema_find(&trace->schema, class->type))
			event_class_free(class);
		else
			schema_add(&trace->schema, class);
	}
}

static void read_systems(struct scanner *in, struct trace *trace)
{
	char system[MAX_NAME_SIZE];
	u32 count;

	read_formats(in, "ftrace", trace);
	for (count = take_number(in, sizeof(u32)); count && !in->failed;
	     count--) {
		take_name(in, system);
		read_formats(in, system, trace);
	}
}

static void set_clock(struct trace_clock *clock, const char *list)
{
	const char *name = strchr(list, '[');

	if (name)
		snprintf(clock->name, sizeof(clock->name), "%.*s",
			 (int)strcspn(name + 1, "]"), name + 1);
}

static void apply_option(u32 id, const struct buf *data, struct trace *trace)
{
	switch (id) {
	case DAT_OPTION_DATE:
		trace->clock.epoch_ns = strtoull(data->data, NULL, 0) *
					NS_PER_US;
		trace->clock.show_date = true;
		break;
	case DAT_OPTION_CPUSTAT:
		buf_add(&trace->texts[TEXT_CPU_STATS], data->data,
			strlen(data->data) + 1);
		break;
	case DAT_OPTION_BUFFER:
		warning("the trace has more instances than the top one, and those are left out");
		break;
	case DAT_OPTION_UNAME:
		buf_resize(&trace->texts[TEXT_UNAME], 0);
		buf_puts(&trace->texts[TEXT_UNAME], data->data);
		break;
	case DAT_OPTION_OFFSET:
		warning("the trace has a time offset, which is not applied");
		break;
	case DAT_OPTION_TSC2NSEC:
		if (data->size >= 2 * sizeof(u32) && load_u32(data->data) &&
		    load_u32(data->data + sizeof(u32)) <= 32)
			trace->clock.frequency =
				(NS_PER_S
				 << load_u32(data->data + sizeof(u32))) /
				load_u32(data->data);
		break;
	default:
		break;
	}
}

/* Returns whether a clock follows the table of CPUs. */
static bool read_options(struct scanner *in, struct trace *trace)
{
	struct buf data __autobuf = {};
	bool has_clock = false;
	u32 id;

	while ((id = take_number(in, sizeof(u16))) != DAT_OPTION_DONE) {
		take_text(in, sizeof(u32), &data);
		apply_option(id, &data, trace);
		has_clock |= id == DAT_OPTION_TRACECLOCK;
	}
	return has_clock;
}

static void read_cpu_table(struct scanner *in, const struct trace *trace,
			   struct dat_layout *layout)
{
	u32 cpu;

	for (cpu = 0; cpu < trace->nr_cpus && !in->failed; cpu++) {
		struct dat_extent extent;

		extent.offset = take_number(in, sizeof(u64));
		extent.size = take_number(in, sizeof(u64));
		if (extent.size &&
		    (extent.offset > in->file_size ||
		     extent.size > in->file_size - extent.offset))
			reject(in,
			       "a CPU's data goes past the end of the file");
		vec_push(&layout->cpus, extent);
	}
}

static void read_data_section(struct scanner *in, struct trace *trace,
			      struct dat_layout *layout)
{
	struct buf clocks __autobuf = {};
	char mark[DAT_MARK_SIZE];
	bool has_clock = false;

	take(in, mark, sizeof(mark));
	if (!memcmp(mark, DAT_MARK_OPTIONS, sizeof(mark))) {
		has_clock = read_options(in, trace);
		take(in, mark, sizeof(mark));
	}
	if (!memcmp(mark, DAT_MARK_LATENCY, sizeof(mark))) {
		take_bytes(in, in->file_size - in->offset,
			   &trace->texts[TEXT_LATENCY]);
		return;
	}
	if (memcmp(mark, DAT_MARK_FLYRECORD, sizeof(mark)) != 0)
		reject(in, "the CPUs' data is missing");

	read_cpu_table(in, trace, layout);
	if (has_clock) {
		take_text(in, sizeof(u64), &clocks);
		set_clock(&trace->clock, clocks.data);
	}
}

int dat_header_read(int fd, const char *path, struct trace *trace,
		    struct dat_layout *layout)
{
	static const char *const counting_clocks[] = { "counter", "x86-tsc",
						       "ppc-tb" };
	struct scanner in = { .fd = fd, .path = path };
	struct stat status;
	size_t i;

	if (fstat(fd, &status))
		return fail_with(errno, "cannot read %s", path);
	in.file_size = status.st_size;

	read_start(&in, trace);
	read_systems(&in, trace);
	take_text(&in, sizeof(u32), &trace->texts[TEXT_KALLSYMS]);
	take_text(&in, sizeof(u32), &trace->texts[TEXT_PRINTK_FORMATS]);
	take_text(&in, sizeof(u64), &trace->texts[TEXT_CMDLINES]);
	trace->nr_cpus = take_number(&in, sizeof(u32));
	if (trace->nr_cpus > MAX_CPUS)
		reject(&in, "the count of CPUs is impossible");
	read_data_section(&in, trace, layout);

	for (i = 0; i < ARRAY_SIZE(counting_clocks); i++)
		if (streq(trace->clock.name, counting_clocks[i]) &&
		    trace->clock.frequency == NS_PER_S)
			trace->clock.frequency = 0;
	return in.failed ? -1 : 0;
}
