// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "format/ctf/side_data.h"
#include "format/ctf/style.h"
#include "schema/decode.h"
#include "util/io.h"
#include "util/log.h"

/*
 * Version 2 adds CTF 2 and compressed streams. Other traces keep version 1, so
 * that an older ringtap can read them.
 */
#define SIDE_DATA_VERSION 2

static const char *const text_files[NR_TRACE_TEXTS] = {
	[TEXT_UNAME] = "uname",
	[TEXT_HEADER_PAGE] = "header_page",
	[TEXT_HEADER_EVENT] = "header_event",
	[TEXT_KALLSYMS] = "kallsyms",
	[TEXT_PRINTK_FORMATS] = "printk_formats",
	[TEXT_CMDLINES] = "cmdlines",
	[TEXT_CPU_STATS] = "cpu_stats",
	[TEXT_LATENCY] = "latency",
	[TEXT_STATE] = "state",
	[TEXT_DAT_OPTIONS] = "dat_options",
	[TEXT_MOVES] = "moves",
	[TEXT_MAPPINGS] = "mappings",
};

static void print_info(struct buf *out, const struct trace *trace)
{
	const struct ctf_style *style = &trace->schema.style;
	int version = style->is_version_2 || style->is_compressed ? 2 : 1;

	buf_printf(
		out,
		"version %d\nbig_endian %d\ncpus %u\npage_size %u\nbegin %llu\n",
		version, RINGTAP_BIG_ENDIAN, trace->nr_cpus, trace->page_size,
		trace->begin);
	buf_printf(out,
		   "clock %s\nfrequency %llu\nepoch_ns %llu\nshow_date %d\n",
		   trace->clock.name, trace->clock.frequency,
		   trace->clock.epoch_ns, trace->clock.show_date);
	buf_printf(out, "long_size %u\nforeign %d\nuuid ", trace->long_size,
		   trace->is_foreign);
	print_uuid(out, trace->uuid, "");
	buf_puts(out, "\n");
	if (*trace->clock.uuid)
		buf_printf(out, "clock_uuid %s\n", trace->clock.uuid);
	if (trace->ends_early)
		buf_puts(out, SIDE_DATA_ENDS_EARLY);
	ctf_style_print(style, out);
}

/*
 * The plan is stored too, because a later version of ringtap may derive a
 * different plan from the same format.
 */
static void print_class(struct buf *out, const struct event_class *class)
{
	const struct ringtap_plan *plan = class->plan;
	const struct ringtap_op *op;

	buf_printf(out, "%s\n%zu %u %u", class->system, class->format.size,
		   class->context, plan->nr_ops);
	for (op = plan->ops; op < plan->ops + plan->nr_ops; op++)
		buf_printf(out, " %u %u %u %u", op->kind, op->offset, op->size,
			   op->base);
	buf_printf(out, "\n%s", class->format.data);
}

static int put_file(struct store *store, const char *name,
		    const struct buf *content)
{
	char *path __autofree = xasprintf(SIDE_DATA_FOLDER "/%s", name);

	return store->ops->put_file(store, path, content);
}

/* The side_data_write_*() functions return 0 or a negative errno. */
int side_data_write_schema(struct store *store, const struct trace *trace)
{
	struct buf info __autobuf = {}, events __autobuf = {};
	struct event_class **class;

	print_info(&info, trace);
	vec_for_each(class, &trace->schema.classes)
		print_class(&events, *class);
	return put_file(store, "events", &events) ?:
		       put_file(store, "info", &info);
}

int side_data_write_texts(struct store *store, const struct trace *trace)
{
	int err = 0, this_err;
	size_t i;

	/*
	 * Continue after an error: on a full disk, small files may still fit.
	 */
	for (i = 0; i < NR_TRACE_TEXTS; i++) {
		if (!trace->texts[i].size)
			continue;
		this_err = put_file(store, text_files[i], &trace->texts[i]);
		err = err ?: this_err;
	}
	return err;
}

int side_data_write_instances(struct store *store, const struct trace *trace)
{
	const struct trace_instance *instance;
	struct buf names __autobuf = {};

	vec_for_each(instance, &trace->instances)
		buf_printf(&names, "%s\n", instance->name);
	return names.size ? put_file(store, "instances", &names) : 0;
}

/* If the file is missing and not @is_required, this leaves @content empty. */
static int read_side_file(const char *domain, const char *name,
			  bool is_required, struct buf *content)
{
	char *path __autofree = xasprintf("%s/" SIDE_DATA_FOLDER "/%s", domain,
					  name);
	struct stat status;
	int err = stat(path, &status) ? -errno : 0;

	if (err == -ENOENT && !is_required)
		return 0;
	if (!err && !S_ISREG(status.st_mode))
		return fail("%s is not a file", path);
	if (!err && (u64)status.st_size > MAX_TEXT_SIZE)
		return fail("%s is past the limit of %llu MiB", path,
			    MAX_TEXT_SIZE / MIB);
	err = err ?: read_file_at(AT_FDCWD, path, content);
	return err ? fail_with(err, "cannot read %s", path) : 0;
}

static const char *info_value(const struct buf *info, const char *key)
{
	const char *line;

	for (line = info->data; line; line = strchr(line, '\n')) {
		line += *line == '\n';
		if (starts_with(line, key) && line[strlen(key)] == ' ')
			return line + strlen(key) + 1;
	}
	return "";
}

static u64 info_number(const struct buf *info, const char *key)
{
	return strtoull(info_value(info, key), NULL, 10);
}

static bool parse_uuid(const char *text, u8 uuid[RINGTAP_UUID_SIZE])
{
	size_t i;

	if (strspn(text, "0123456789abcdef") != 2ul * RINGTAP_UUID_SIZE)
		return false;
	for (i = 0; i < RINGTAP_UUID_SIZE; i++, text += 2)
		uuid[i] = strtoul((char[]){ text[0], text[1], '\0' }, NULL, 16);
	return true;
}

static int parse_info(const struct buf *info, const char *path,
		      struct trace *trace)
{
	u64 version = info_number(info, "version"),
	    page_size = info_number(info, "page_size");
	u64 nr_cpus = info_number(info, "cpus");
	u64 long_size = info_number(info, "long_size");
	const char *clock = info_value(info, "clock");
	const char *clock_uuid = info_value(info, "clock_uuid");

	if (version > SIDE_DATA_VERSION)
		return fail(
			"%s has format version %llu, which needs a newer ringtap",
			path, version);
	if (version && info_number(info, "big_endian") != RINGTAP_BIG_ENDIAN)
		return fail(
			"%s was written on a machine of the other byte order",
			path);
	if (!version || nr_cpus > MAX_CPUS || page_size < KIB ||
	    page_size > MAX_RECORD_SIZE || page_size & (page_size - 1) ||
	    (long_size != 4 && long_size != 8) ||
	    !parse_uuid(info_value(info, "uuid"), trace->uuid) ||
	    !ctf_style_parse(&trace->schema.style, buf_text(info)))
		return fail("%s/%s/info is damaged", path, SIDE_DATA_FOLDER);

	trace->nr_cpus = nr_cpus;
	trace->page_size = page_size;
	trace->long_size = long_size;
	trace->is_foreign = info_number(info, "foreign");
	trace->ends_early = info_number(info, "ends_early");
	trace->begin = info_number(info, "begin");
	snprintf(trace->clock.name, sizeof(trace->clock.name), "%.*s",
		 (int)strcspn(clock, "\n"), clock);
	snprintf(trace->clock.uuid, sizeof(trace->clock.uuid), "%.*s",
		 (int)strspn(clock_uuid, "0123456789abcdef-"), clock_uuid);
	trace->clock.frequency = info_number(info, "frequency");
	trace->clock.epoch_ns = info_number(info, "epoch_ns");
	trace->clock.show_date = info_number(info, "show_date");
	return 0;
}

/*
 * Returns the start of the next entry, or NULL if the entry at @text is
 * damaged.
 */
static const char *parse_class(const char *text, const char *end,
			       struct trace *trace)
{
	char *system __autofree = xstrndup(text, strcspn(text, "\n"));
	char *at = (char *)text + strlen(system);
	size_t format_size = strtoul(at, &at, 10);
	unsigned long context = strtoul(at, &at, 10);
	size_t nr_ops = strtoul(at, &at, 10), i;
	struct ringtap_op ops[RINGTAP_MAX_OPS];
	char *format __autofree = NULL;
	struct event_class *class;

	if (nr_ops > RINGTAP_MAX_OPS || context >> RINGTAP_NR_CONTEXT_ITEMS)
		return NULL;
	for (i = 0; i < nr_ops; i++) {
		ops[i].kind = strtoul(at, &at, 10);
		ops[i].offset = strtoul(at, &at, 10);
		ops[i].size = strtoul(at, &at, 10);
		ops[i].base = strtoul(at, &at, 10);
	}
	if (*at++ != '\n' || format_size > MAX_FORMAT_SIZE ||
	    format_size > (size_t)(end - at))
		return NULL;

	format = xstrndup(at, format_size);
	class = event_class_parse(system, format, trace->long_size);
	if (!class || schema_find(&trace->schema, class->type) ||
	    !event_class_set_ops(class, ops, nr_ops)) {
		event_class_free(class);
		return NULL;
	}
	class->context = context;
	schema_add(&trace->schema, class);
	return at + format_size;
}

/*
 * After a power failure, part or all of a file may read as zeros. Truncates
 * @text to the last complete line before the first zero byte. Some kinds of
 * text are left unchanged, such as those that may contain zero bytes.
 */
static void drop_unwritten(struct buf *text, enum trace_text kind)
{
	size_t size = strlen(buf_text(text));

	if (kind == TEXT_DAT_OPTIONS || kind == TEXT_MOVES ||
	    kind == TEXT_LATENCY || kind == TEXT_STATE ||
	    (kind == TEXT_CPU_STATS && size) || size == text->size)
		return;
	while (size && text->data[size - 1] != '\n')
		size--;
	buf_resize(text, size);
}

/* @domain is the folder that holds the metadata and the streams. */
int side_data_read(const char *domain, struct trace *trace)
{
	struct buf info __autobuf = {}, events __autobuf = {};
	const char *at, *next, *end;
	size_t i;

	if (read_side_file(domain, "info", true, &info) ||
	    parse_info(&info, domain, trace) ||
	    read_side_file(domain, "events", true, &events))
		return -1;
	for (i = 0; i < NR_TRACE_TEXTS; i++) {
		if (read_side_file(domain, text_files[i], false,
				   &trace->texts[i]))
			return -1;
		drop_unwritten(&trace->texts[i], i);
	}
	trace_complete_page_header(trace);

	end = buf_text(&events) + events.size;
	for (at = buf_text(&events); at < end; at = next) {
		next = parse_class(at, end, trace);
		if (!next)
			return fail("%s/%s/events is damaged at offset %td",
				    domain, SIDE_DATA_FOLDER, at - events.data);
	}
	return 0;
}

int side_data_read_instances(const char *domain, struct strings *names)
{
	struct buf text __autobuf = {};
	size_t i;

	if (read_side_file(domain, "instances", false, &text))
		return -1;
	strings_split(names, buf_text(&text), "\n");
	for (i = 0; i < names->count; i++) {
		const struct strings before = { names->items, i };

		if (i == MAX_INSTANCES ||
		    !trace_instance_name_is_valid(names->items[i]) ||
		    strings_have(&before, names->items[i]))
			return fail("%s/%s/instances is damaged", domain,
				    SIDE_DATA_FOLDER);
	}
	return 0;
}
