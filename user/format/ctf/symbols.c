// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "analysis/common/kernel_symbols.h"
#include "format/ctf/statedump.h"
#include "format/ctf/stream_file.h"
#include "format/ctf/symbols.h"
#include "model/event_reader.h"
#include "model/swap.h"
#include "schema/decode.h"
#include "schema/tep_guard.h"
#include "transport/compression.h"
#include "util/io.h"
#include "util/log.h"
#include "util/private_file.h"

/**
 * struct symbols - the state for filling in the symbol fields of one trace
 * @trace: the trace, which the caller owns
 * @kernel: has the trace's symbols, and the formats of its messages
 * @reader: reads one packet at a time
 */
struct symbols {
	const struct trace *trace;
	struct kernel_symbols kernel;
	struct event_reader reader;
};

struct symbols *symbols_open(const struct trace *trace)
{
	struct symbols *symbols = xzalloc(sizeof(*symbols));

	symbols->trace = trace;
	kernel_symbols_use(&symbols->kernel, trace);
	return symbols;
}

/*
 * Adds the symbol name of each address in @field. A stack is listed from the
 * innermost function outwards. Old kernels end a stack with an address of all
 * ones.
 */
static void add_names(struct symbols *symbols, const struct event *event,
		      const struct field *field, struct buf *out)
{
	const struct buf *record = &event->record;
	size_t end = field_end_in(field, record->size);
	size_t at;

	for (at = field->op.offset; at + field->width <= end;
	     at += field->width) {
		u64 address = load_number(record->data + at, field->width);
		const char *name = kernel_symbols_at(&symbols->kernel, address,
						     event->ticks);

		if (at > field->op.offset &&
		    address == ~0ull >> (64 - 8 * field->width))
			break;
		if (at > field->op.offset)
			buf_puts(out, " <- ");
		if (name)
			buf_puts(out, name);
		else
			buf_printf(out, "%#llx", address);
	}
	buf_add(out, "", 1);
}

/*
 * Adds exactly as many strings as the plan has symbol fields. An earlier
 * version of ringtap may have made the plan, with a different number.
 */
static void add_texts(struct symbols *symbols, const struct event *event,
		      struct buf *out)
{
	const struct event_class *class = event->class;
	u32 left = ringtap_plan_count_symbol_fields(class->plan);
	const struct field *field;

	vec_for_each(field, &class->fields) {
		if (left && field->is_address) {
			add_names(symbols, event, field, out);
			left--;
		}
	}
	if (left && class->plan->tags & TAG_MESSAGE) {
		buf_puts(out, kernel_symbols_message(&symbols->kernel, event));
		buf_add(out, "", 1);
		left--;
	}
	while (left--)
		buf_add(out, "", 1);
}

static int fill_events(struct symbols *symbols, const struct packet *packet,
		       struct buf *out)
{
	const struct event *event;

	event_reader_set_packet(&symbols->reader, symbols->trace, 0, packet);
	while ((event = event_reader_next(&symbols->reader))) {
		const u8 *empty_strings = decode_find_symbol_fields(
			event->class, skip_event_header(event->encoded),
			event->encoded_end);

		buf_add(out, event->encoded, empty_strings - event->encoded);
		add_texts(symbols, event, out);
	}
	return symbols->reader.error ? -EBADMSG : 0;
}

/**
 * struct stream_copy - one stream file that is being copied
 * @symbols: for the trace that it belongs to
 * @file: the file
 * @store: receives the copy
 * @name: the name of the copy
 * @compressor: compresses the copy, if the file is compressed
 */
struct stream_copy {
	struct symbols *symbols;
	struct stream_file file;
	struct store *store;
	const char *name;
	struct compressor compressor;
};

/* Copies the file's next packet, with its symbol fields filled in. */
static int fill_packet(struct stream_copy *copy, int handle)
{
	struct stream_file *file = &copy->file;
	struct ringtap_packet_header header;
	struct buf filled __autobuf = {};
	struct packet packet;
	int err = stream_file_read_header(file, &header) ?:
			  stream_file_read_events(file, &header, &packet);

	if (err)
		return err;
	file->offset += file->stored_size;

	/* The state dump and the final loss event have no symbol fields. */
	if (header.packet_seq_num &&
	    !statedump_is_loss(packet.events, packet.size)) {
		err = fill_events(copy->symbols, &packet, &filled);
		packet.events = (const u8 *)filled.data;
		packet.size = filled.size;
		header.content_size = (sizeof(header) + packet.size) * 8;
		header.packet_size = header.content_size;
	}
	if (err)
		return err;
	if (!file->is_compressed)
		return copy->store->ops->append(copy->store, handle, &header,
						&packet);
	compress_packet(&copy->compressor, &header, &packet);
	return compressor_write(&copy->compressor, copy->store, handle);
}

static int copy_filled(void *context)
{
	struct stream_copy *copy = context;
	struct store *store = copy->store;
	int err = 0, handle = store->ops->open_stream(store, copy->name);

	if (handle < 0)
		return handle;
	while (!err && copy->file.offset < copy->file.size) {
		err = fill_packet(copy, handle);
		progress("naming addresses", copy->file.offset,
			 copy->file.size);
	}
	progress_end();
	compressor_free(&copy->compressor);
	return store->ops->close_stream(store, handle) ?: err;
}

/*
 * Printing a message can crash libtraceevent, so a stream with messages is
 * copied in a child process. Other streams are copied in this process, because
 * a running recording would trace the child.
 */
static int copy_stream(struct stream_copy *copy, u32 tags)
{
	if (!(tags & TAG_MESSAGE))
		return copy_filled(copy);
	/* The first lookup sorts the symbols. Do it here, not in each child. */
	kernel_symbols_find(&copy->symbols->kernel, 0);
	return tep_guard_run(copy_filled, copy);
}

/**
 * symbols_fill_stream() - rewrite a stream file with symbols filled in
 * @symbols: for the trace that the stream belongs to
 * @store: a directory
 * @stream_name: a file in it that has been closed
 * @tags: the TAG_* bits of the events in that file
 * @size: receives the new size of the file
 *
 * Return: 0, or a negative errno if the file is unchanged. -ECANCELED means that
 * libtraceevent has crashed, and that a message has been printed.
 */
int symbols_fill_stream(struct symbols *symbols, struct store *store,
			const char *stream_name, u32 tags, u64 *size)
{
	char *temporary __autofree = xasprintf(TEMP_NAME_FORMAT, stream_name);
	int folder = store->domain_fd;
	struct stream_copy copy = { symbols, .store = store, temporary };
	int err = stream_file_open(&copy.file, folder, stream_name) ?:
			  copy_stream(&copy, tags);
	struct stat status;

	stream_file_close(&copy.file);
	if (!err && !fstatat(folder, temporary, &status, 0) &&
	    !renameat(folder, temporary, folder, stream_name)) {
		*size = status.st_size;
		return 0;
	}
	err = err ?: -errno;
	unlinkat(folder, temporary, 0);
	return err;
}

void symbols_close(struct symbols *symbols)
{
	if (!symbols)
		return;
	event_reader_free(&symbols->reader);
	kernel_symbols_free(&symbols->kernel);
	free(symbols);
}
