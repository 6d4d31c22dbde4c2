// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <sys/stat.h>

#include "codec/encode.h"
#include "fixture.h"
#include "format/ctf/style.h"
#include "transport/directory.h"
#include "unit.h"
#include "util/io.h"
#include "util/private_file.h"

/*
 * Returns the text of a format file, which the caller must free. Each line of
 * @fields is "DECLARATION;OFFSET;SIZE;SIGNED".
 */
char *make_format(unsigned int id, const char *fields, const char *print)
{
	char *all __autofree = xasprintf(
		"unsigned short common_type;0;2;0\nunsigned char common_flags;2;1;0\n"
		"unsigned char common_preempt_count;3;1;0\nint common_pid;4;4;1\n%s",
		fields);
	struct strings lines = {};
	struct buf out = {};
	size_t i;

	buf_printf(&out, "name: sample%u\nID: %u\nformat:\n", id, id);
	strings_split(&lines, all, "\n");
	for (i = 0; i < lines.count; i++) {
		struct strings parts = {};

		strings_split(&parts, lines.items[i], ";");
		CHECK_EQUAL(parts.count, 4);
		buf_printf(&out,
			   "\tfield:%s;\toffset:%s;\tsize:%s;\tsigned:%s;\n%s",
			   parts.items[0], parts.items[1], parts.items[2],
			   parts.items[3], i == 3 ? "\n" : "");
		strings_free(&parts);
	}
	buf_printf(&out, "\nprint fmt: %s\n", print);
	strings_free(&lines);
	return out.data;
}

struct event_class *make_class(const char *fields, const char *print)
{
	char *format __autofree = make_format(7, fields, print);

	return event_class_parse("test", format, 8);
}

/*
 * Appends random bytes with many NULs, because strings and byte arrays are
 * encoded differently at a NUL.
 */
static void add_random(struct buf *record, size_t size)
{
	while (size--)
		buf_add(record,
			&(u8){ unit_random(8) ? 'a' + unit_random(26) :
						unit_random(2) * 200 },
			1);
}

static bool is_located(const struct field *field)
{
	return field->op.kind == RINGTAP_OP_LOC_TEXT ||
	       field->op.kind == RINGTAP_OP_LOC_ARRAY;
}

void make_record(const struct event_class *class, struct buf *record)
{
	const struct field *field;

	buf_resize(record, 0);
	add_random(record, class->plan->min_record);
	store_u16(record->data, class->type);
	vec_for_each(field, &class->fields) {
		u32 count = unit_random(12), size = count * field->width;

		if (is_located(field)) {
			add_random(record, unit_random(3));
			store_u32(record->data + field->op.offset,
				  size << 16 | (record->size - field->op.base));
		}
		if (field->op.kind == RINGTAP_OP_COUNTED_ARRAY)
			store_u32(record->data + field->op.base, count);
		if (field->op.kind > RINGTAP_OP_TEXT)
			add_random(record, size);
	}
}

/*
 * Finds a field's data from libtraceevent's parse of the format, so that the
 * check does not depend on the plan under test.
 */
static const char *field_data(const struct tep_format_field *field,
			      const struct buf *record, size_t *size)
{
	u32 locator;

	*size = field->size && !streq(field->name, "caller") ?
			(size_t)field->size :
			record->size - field->offset;
	if (!(field->flags & TEP_FIELD_IS_DYNAMIC))
		return record->data + field->offset;
	locator = load_u32(record->data + field->offset);
	*size = locator >> 16;
	return record->data + (locator & 0xffff) +
	       (field->flags & TEP_FIELD_IS_RELATIVE ? field->offset + 4 : 0);
}

static bool is_string(const struct event_class *class,
		      const struct tep_format_field *source)
{
	const struct field *field;

	vec_for_each(field, &class->fields)
		if (field->op.offset == source->offset && !field->is_added &&
		    starts_with(field->name, source->name))
			return field->form == FIELD_STRING;
	return false;
}

void check_same_fields(const struct event_class *class,
		       const struct buf *original, const struct buf *decoded)
{
	char *head __autofree =
		xasprintf("%.*sprint fmt: \"\"\n",
			  (int)(strstr(class->format.data, "print fmt:") -
				class->format.data),
			  class->format.data);
	const struct tep_format_field *field;
	struct tep_handle *tep = tep_alloc();
	struct tep_event *event;

	CHECK(!tep_parse_format(tep, &event, head, strlen(head),
				class->system));
	CHECK(!memcmp(original->data + RECORD_FLAGS,
		      decoded->data + RECORD_FLAGS, RINGTAP_COMMON_SIZE));
	for (field = event->format.fields; field; field = field->next) {
		size_t size, decoded_size;
		const char *data = field_data(field, original, &size),
			   *decoded_data = field_data(field, decoded,
						      &decoded_size);

		if (!field->size && field->next)
			continue;
		if (is_string(class, field)) {
			size = strnlen(data, size);
			decoded_size = strnlen(decoded_data, decoded_size);
		}
		if (size != decoded_size ||
		    memcmp(data, decoded_data, size) != 0)
			unit_fail(__FILE__, __LINE__, "%s differs in:\n%s",
				  field->name, class->format.data);
	}
	tep_free(tep);
}

/*
 * Encodes @record and appends the result to @event. The input and output
 * buffers have their exact sizes, so that ASan detects any overrun.
 */
void encode_record(const struct event_class *class, const struct buf *record,
		   struct buf *event)
{
	u8 *in __autofree = memcpy(xzalloc(record->size), record->data,
				   record->size);
	size_t room = ringtap_event_room(class->plan, in, record->size);
	u8 *out __autofree = NULL, *end;

	if (!room)
		return;
	out = xzalloc(room - RINGTAP_EXTENDED_HEADER_SIZE);
	end = ringtap_put_fields(ringtap_put_common(out, in), class->plan, in,
				 record->size);
	buf_add(event, out, end - out);

	if (record->size < class->plan->min_fixed_record)
		return;
	in = xrealloc(in, record->size + RINGTAP_OVERRUN);
	memset(out + RINGTAP_COMMON_SIZE, 0, end - out - RINGTAP_COMMON_SIZE);
	CHECK(ringtap_put_fixed_fields(out + RINGTAP_COMMON_SIZE, class->plan,
				       in) == end);
	CHECK(!memcmp(event->data + event->size - (end - out), out, end - out));
}

void make_trace(struct trace *trace, unsigned int long_size)
{
	trace_init(trace);
	trace->schema.style = DEFAULT_CTF_STYLE;
	trace->nr_cpus = 1;
	trace->page_size = 4096;
	trace->long_size = long_size;
	buf_printf(&trace->texts[TEXT_HEADER_PAGE],
		   "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
		   "\tfield: local_t commit;\toffset:8;\tsize:%u;\tsigned:1;\n"
		   "\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
		   "\tfield: char data;\toffset:%u;\tsize:%u;\tsigned:1;\n",
		   long_size, 8 + long_size, 4088 - long_size);
}

/* Writes a CTF trace with one random event of each class, and returns its path. */
const char *store_one_of_each(const struct trace *trace, const char *name)
{
	struct buf record __autobuf = {}, events __autobuf = {};
	int folder __autoclose = create_private_directory(AT_FDCWD,
							  unit_path(name));
	struct ctf_totals totals = {};
	struct event_class **class;
	struct packet packet = {};
	struct ctf_sink ctf;

	vec_for_each(class, &trace->schema.classes) {
		u32 time = ++packet.end;

		make_record(*class, &record);
		buf_add(&events, &(*class)->plan->id, sizeof(u16));
		buf_add(&events, &time, sizeof(time));
		encode_record(*class, &record, &events);
	}
	packet.events = (u8 *)events.data;
	packet.size = events.size;
	CHECK(!ctf_sink_open(&ctf, directory_store_open(folder, name), trace) &&
	      !ctf_sink_describe(&ctf));
	CHECK(!ctf.sink.put(&ctf.sink, &packet) &&
	      !ctf_sink_close(&ctf, &totals));
	return unit_path(name);
}
