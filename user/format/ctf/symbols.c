// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "format/ctf/symbols.h"
#include "model/moves.h"
#include "model/state.h"
#include "schema/decode.h"
#include "schema/symbol_fields.h"
#include "schema/tep_guard.h"
#include "util/io.h"
#include "util/log.h"

/**
 * struct symbols - what it takes to fill in one trace
 * @trace: the caller's
 * @tep: knows its symbols, and the formats of its messages
 * @record: of the event at hand
 * @time: of that event
 * @message: its text
 */
struct symbols {
	const struct trace *trace;
	struct tep_handle *tep;
	struct buf record;
	u64 time;
	struct trace_seq message;
};

/*
 * libtraceevent takes these fields for granted. The print format is always the
 * same, so the trace's own, which may be damaged, is not needed.
 */
static void add_message_format(struct tep_handle *tep,
			       const struct event_class *class)
{
	bool has_arguments = streq(class->name, "bprint");
	const char *pointer = has_arguments ? "fmt" : "str";
	const char *end = strstr(class->format.data, "\nprint fmt:");
	char *format __autofree = NULL;

	if (!end || !event_class_find_field(class, "ip") ||
	    !event_class_find_field(class, pointer) ||
	    (has_arguments && !event_class_find_field(class, "buf"))) {
		warning("the format of %s is damaged, so its events get no text",
			class->name);
		return;
	}
	format = xasprintf(
		"%.*s\nprint fmt: \"%%ps: %%s\", (void *)REC->ip, REC->%s\n",
		(int)(end - class->format.data), class->format.data, pointer);
	tep_parse_event(tep, format, strlen(format), class->system);
}

/* Returns NULL if there is no memory for it. */
struct symbols *symbols_open(const struct trace *trace)
{
	enum tep_endian order = RINGTAP_BIG_ENDIAN ? TEP_BIG_ENDIAN :
						     TEP_LITTLE_ENDIAN;
	static const struct buf no_output;
	struct tep_handle *tep = tep_alloc();
	struct event_class **class;
	struct symbols *symbols;

	if (!tep)
		return NULL;
	tep_set_file_bigendian(tep, order);
	tep_set_local_bigendian(tep, order);
	tep_set_long_size(tep, (int)trace->long_size);
	vec_for_each(class, &trace->schema.classes)
		if (symbol_fields_have_message(*class))
			add_message_format(tep, *class);
	tep_guard_install(&no_output, &no_output.size);
	tep_parse_kallsyms(tep, buf_text(&trace->texts[TEXT_KALLSYMS]));
	tep_parse_printk_formats(tep,
				 buf_text(&trace->texts[TEXT_PRINTK_FORMATS]));

	symbols = xzalloc(sizeof(*symbols));
	symbols->trace = trace;
	symbols->tep = tep;
	trace_seq_init(&symbols->message);
	return symbols;
}

/* A stack's names go from the innermost out. Old kernels end it with all ones. */
static void add_names(const struct symbols *symbols, const struct field *field,
		      struct buf *out)
{
	const struct buf *record = &symbols->record;
	size_t end = field_end_in(field, record->size);
	size_t at;

	for (at = field->op.offset; at + field->width <= end;
	     at += field->width) {
		u64 address = field->width == sizeof(u64) ?
				      load_u64(record->data + at) :
				      load_u32(record->data + at);
		const char *name = tep_find_function(
			symbols->tep,
			moves_find(&symbols->trace->texts[TEXT_MOVES], address,
				   symbols->time));

		if (at > field->op.offset &&
		    address == ~0ull >> (64 - 8 * field->width))
			break;
		if (at > field->op.offset)
			buf_puts(out, " <- ");
		if (name && !streq(name, NO_SYMBOL))
			buf_puts(out, name);
		else
			buf_printf(out, "%#llx", address);
	}
	buf_add(out, "", 1);
}

static void print_message(void *context)
{
	struct symbols *symbols = context;
	struct tep_record record = { .data = symbols->record.data,
				     .size = (int)round_up(symbols->record.size,
							   sizeof(u32)) };

	tep_print_event(symbols->tep, &symbols->message, &record, "%s",
			TEP_PRINT_INFO);
}

/* libtraceevent puts the caller's name first, which has a field of its own. */
static int add_message(struct symbols *symbols, const struct event_class *class,
		       struct buf *out)
{
	struct trace_seq *message = &symbols->message;
	const char *text;
	size_t length;

	memset(buf_reserve(&symbols->record, RECORD_SLACK), 0, RECORD_SLACK);
	trace_seq_reset(message);
	if (tep_find_event(symbols->tep, class->plan->id) &&
	    tep_guard_call(class, print_message, symbols))
		return -ECANCELED;
	trace_seq_terminate(message);

	text = strstr(message->buffer, ": ");
	text = text ? text + strlen(": ") : message->buffer;
	length = strlen(text);
	buf_add(out, text, length - (length && text[length - 1] == '\n'));
	buf_add(out, "", 1);
	return 0;
}

/* The plan has the last word, as an earlier version may have made it. */
static int add_texts(struct symbols *symbols, const struct event_class *class,
		     struct buf *out)
{
	u32 left = ringtap_plan_count_blanks(class->plan);
	const struct field *field;
	int err = 0;

	vec_for_each(field, &class->fields) {
		if (left && field->is_address) {
			add_names(symbols, field, out);
			left--;
		}
	}
	if (left && symbol_fields_have_message(class)) {
		err = add_message(symbols, class, out);
		left--;
	}
	while (left--)
		buf_add(out, "", 1);
	return err;
}

static int fill_events(struct symbols *symbols, struct packet packet,
		       struct buf *out)
{
	int err = 0;

	while (!err && packet.size) {
		const u8 *start = packet.events, *body;
		const struct event_class *class = packet_take_event(
			&packet, &symbols->trace->schema, &symbols->record);

		if (!class)
			return -EBADMSG;
		symbols->time = packet.begin;
		body = start + (load_u16(start) == RINGTAP_EXTENDED_ID ?
					RINGTAP_EXTENDED_HEADER_SIZE :
					RINGTAP_COMPACT_HEADER_SIZE);
		buf_add(out, start,
			decode_find_symbol_fields(class, body, packet.events) -
				start);
		err = add_texts(symbols, class, out);
	}
	return err;
}

/* Moves @offset past the packet. */
static int fill_packet(struct symbols *symbols, int fd, u64 *offset,
		       struct store *store, int handle)
{
	struct buf events __autobuf = {}, filled __autobuf = {};
	struct ringtap_packet_header header;
	struct packet packet;
	u64 unused = 0;
	int err = pread_all(fd, &header, sizeof(header), *offset);

	if (err || header.content_size / 8 < sizeof(header))
		return err ?: -EBADMSG;
	packet_from_header(&packet, &header, &unused);
	buf_resize(&events, packet.size);
	err = pread_all(fd, events.data, events.size, *offset + sizeof(header));
	*offset += sizeof(header) + events.size;
	packet.events = (const u8 *)events.data;

	/* An opening packet has only the state dump. */
	if (!err && header.packet_seq_num &&
	    !state_is_loss(packet.events, packet.size)) {
		err = fill_events(symbols, packet, &filled);
		packet.events = (const u8 *)filled.data;
		packet.size = filled.size;
		header.content_size = (sizeof(header) + packet.size) * 8;
		header.packet_size = header.content_size;
	}
	return err ?: store->ops->append(store, handle, &header, &packet);
}

static int copy_filled(struct symbols *symbols, int fd, struct store *store,
		       const char *name)
{
	struct stat status;
	int err = 0, handle;
	u64 offset = 0;

	if (fstat(fd, &status))
		return -errno;
	handle = store->ops->open_stream(store, name);
	if (handle < 0)
		return handle;
	while (!err && offset < (u64)status.st_size) {
		err = fill_packet(symbols, fd, &offset, store, handle);
		progress("naming addresses", offset, status.st_size);
	}
	progress_end();
	return store->ops->close_stream(store, handle) ?: err;
}

/*
 * Replaces a closed stream of a directory, and sets @size to its new size. On
 * failure it stays as it was, and the result is a negative errno: -ECANCELED
 * if libtraceevent has faulted, which has had its message.
 */
int symbols_fill_stream(struct symbols *symbols, struct store *store,
			const char *stream_name, u64 *size)
{
	char *draft __autofree = xasprintf(DRAFT_NAME_FORMAT, stream_name);
	int folder = store->domain_fd;
	int fd __autoclose = openat(folder, stream_name, O_RDONLY | O_CLOEXEC);
	int err = fd < 0 ? -errno : copy_filled(symbols, fd, store, draft);
	struct stat status;

	if (!err && !fstatat(folder, draft, &status, 0) &&
	    !renameat(folder, draft, folder, stream_name)) {
		*size = status.st_size;
		return 0;
	}
	err = err ?: -errno;
	unlinkat(folder, draft, 0);
	return err;
}

void symbols_close(struct symbols *symbols)
{
	if (!symbols)
		return;
	trace_seq_destroy(&symbols->message);
	buf_free(&symbols->record);
	tep_free(symbols->tep);
	free(symbols);
}
