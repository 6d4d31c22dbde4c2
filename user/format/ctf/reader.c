// SPDX-License-Identifier: GPL-2.0-only
/* Reads a CTF directory that ringtap wrote. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "format/ctf/reader.h"
#include "format/ctf/side_data.h"
#include "format/ctf/stream_file.h"
#include "model/encoder.h"
#include "util/dir.h"
#include "util/io.h"
#include "util/log.h"

#define MAX_LISTED_TRACES 10

/**
 * struct stored_stream - the files of one stream
 * @source: returns the stream's packets
 * @input: the input that the stream belongs to
 * @uuid: the UUID of its instance's trace
 * @paths: its files, oldest first
 * @next_path: the index in @paths of the next file to open
 * @file: the file being read
 * @gap: damage was skipped since the last packet
 * @needs_end: the trace is not being recorded, so the stream should have a
 *             closing packet. check_end() clears this.
 * @is_collected: a collector stored the stream; see stream_has_end()
 */
struct stored_stream {
	struct packet_source source;
	struct input *input;
	u8 uuid[RINGTAP_UUID_SIZE];
	struct strings paths;
	size_t next_path;
	struct stream_file file;
	bool gap;
	bool needs_end;
	bool is_collected;
};

/* Returns 1 for a packet, 0 at the end of the file, or -1 on error. */
static int read_packet(struct stored_stream *stream, struct packet *packet)
{
	struct stream_file *file = &stream->file;
	const char *path = stream->source.name;
	u64 start = file->offset;
	int ret;

	while ((ret = stream_file_read(file, packet)) == -EBADMSG) {
		if (!stream->gap &&
		    input_damage(stream->input,
				 "%s is damaged: the packet at offset %llu %s",
				 path, file->offset, file->fault))
			return -1;
		stream->gap = true;
		ret = stream_file_skip_damage(file);
		if (ret)
			break;
	}
	if (ret < 0)
		return fail_with(ret, "cannot read %s at offset %llu", path,
				 file->offset);
	return input_advance(stream->input, file->offset - start) ?: ret;
}

/*
 * A stream with no closing packet was cut off. Marks a gap at its end, because
 * the events that were still in the kernel's buffers were never counted.
 */
static void check_end(struct stored_stream *stream)
{
	struct input *input = stream->input;
	bool is_cut_off = stream->needs_end && !stream->gap &&
			  !stream_has_end(&stream->file.last,
					  stream->is_collected);

	stream->needs_end = false;
	if (!is_cut_off)
		return;
	stream->gap = true;
	if (!input->is_cut_off && !input->options.is_silent)
		warning("%s has no end, so the recording was cut off; each such stream ends in a loss of unknown size",
			stream->source.name);
	input->is_cut_off = true;
	input->trace.ends_early = true;
}

static int next_packet(struct packet_source *source, struct packet *packet)
{
	struct stored_stream *stream =
		container_of(source, struct stored_stream, source);
	struct stream_file *file = &stream->file;
	int ret;

	while (!(ret = read_packet(stream, packet))) {
		stream_file_close(file);
		if (stream->next_path == stream->paths.count)
			break;
		source->name = stream->paths.items[stream->next_path++];
		ret = stream_file_open(file, AT_FDCWD, source->name);
		if (ret)
			return fail_with(ret, "cannot read %s", source->name);
	}
	if (!ret)
		check_end(stream);
	if (ret < 0 || !stream->gap)
		return ret;

	if (!ret)
		*packet = (struct packet){
			.lane = file->lane,
			.cpu = file->cpu,
			.begin = file->last.timestamp_end,
			.end = file->last.timestamp_end,
			.lost = file->last.events_discarded,
		};
	packet->gap = true;
	stream->gap = false;
	return 1;
}

static struct stored_stream *last_stream(const struct input *input)
{
	if (!input->streams.count)
		return NULL;
	return container_of(input->streams.items[input->streams.count - 1],
			    struct stored_stream, source);
}

/* Call this with the names from stream_files_list(), in their order. */
static void add_file(struct input *input, u32 instance, const u8 *uuid,
		     const char *domain, const char *name)
{
	struct stored_stream *stream = last_stream(input);
	struct stat status;
	u32 lane, cpu;
	char *path;

	stream_name_parse(name, &lane, &cpu);
	if (!stream || stream->source.instance != instance ||
	    stream->file.lane != lane || stream->file.cpu != cpu) {
		stream = xzalloc(sizeof(*stream));
		*stream = (struct stored_stream){
			.source = { .next = next_packet,
				    .cpu = cpu,
				    .instance = instance },
			.input = input,
			.file = { .trace = &input->trace,
				  .uuid = stream->uuid,
				  .lane = lane,
				  .cpu = cpu,
				  .checks_events = input->options.salvage,
				  .fd = -1 },
		};
		memcpy(stream->uuid, uuid, sizeof(stream->uuid));
		vec_push(&input->streams, &stream->source);
	}

	path = xasprintf("%s/%s", domain, name);
	if (!stat(path, &status)) {
		stream->source.size += status.st_size;
		input->size += status.st_size;
	}
	vec_push(&stream->paths, path);
	input->trace.nr_cpus = max_u64(input->trace.nr_cpus, cpu + 1);
}

static void close_input(struct input *input)
{
	struct packet_source **source;

	vec_for_each(source, &input->streams) {
		struct stored_stream *stream =
			container_of(*source, struct stored_stream, source);

		stream_file_close(&stream->file);
		strings_free(&stream->paths);
		free(stream);
	}
	free(input->streams.items);
	trace_free(&input->trace);
	free(input);
}

static bool may_have_side_data(const char *domain)
{
	char *path __autofree = xasprintf("%s/" SIDE_DATA_FOLDER, domain);

	return !access(path, F_OK) || (errno != ENOENT && errno != ENOTDIR);
}

/*
 * Returns the folder that holds the streams of the trace at @path, or NULL if
 * @path is not a trace. The caller frees the result.
 */
char *ctf_find_domain(const char *path)
{
	char *inner = xasprintf("%s/" CTF_DOMAIN_FOLDER, path);

	if (may_have_side_data(inner))
		return inner;
	free(inner);
	return may_have_side_data(path) ? xstrdup(path) : NULL;
}

bool ctf_is_trace(const char *path)
{
	char *domain __autofree = ctf_find_domain(path);

	return domain;
}

static int fail_not_a_trace(const char *path)
{
	struct buf list __autobuf = {};
	struct strings traces = {};
	size_t count, i;

	list_paths(path, ctf_is_trace, &traces);
	count = traces.count;
	for (i = 0; i < count; i++)
		if (i < MAX_LISTED_TRACES - 1 || i == count - 1)
			buf_printf(&list, "\n\t%s", traces.items[i]);
		else if (i == MAX_LISTED_TRACES - 1)
			buf_puts(&list, "\n\t...");
	strings_free(&traces);

	if (count)
		return fail(
			"%s is not a trace itself; name one of those in it:%s",
			path, list.data);
	return fail("%s is not a trace that ringtap wrote: it has no %s/%s",
		    path, CTF_DOMAIN_FOLDER, SIDE_DATA_FOLDER);
}

static bool is_being_recorded(const char *domain)
{
	int fd __autoclose = open(domain, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	return fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) && errno == EWOULDBLOCK;
}

static int load_domain(struct input *input, const char *domain, u32 instance,
		       struct trace *trace)
{
	bool is_collected = stream_files_are_collected(domain);
	bool needs_end = !is_being_recorded(domain);
	size_t i = input->streams.count;
	struct strings names = {};
	char **name;
	int err = stream_files_list(domain, &names) ?:
			  side_data_read(domain, trace);

	trace->ends_early &= needs_end;
	vec_for_each(name, &names)
		add_file(input, instance, trace->uuid, domain, *name);
	for (; i < input->streams.count; i++) {
		struct stored_stream *stream = container_of(
			input->streams.items[i], struct stored_stream, source);

		stream->needs_end = needs_end;
		stream->is_collected = is_collected;
	}
	strings_free(&names);
	return err;
}

static bool same_classes(const struct schema *a, const struct schema *b)
{
	struct event_class **class;

	vec_for_each(class, &a->classes) {
		const struct event_class *other =
			schema_find(b, (*class)->plan->id);

		if (!other || !event_class_same_format(*class, other) ||
		    !plans_are_alike((*class)->plan, other->plan))
			return false;
	}
	return true;
}

/*
 * An instance's folder is a complete trace too. Each of its event classes must
 * also be in the top trace.
 */
static int load_instance(struct input *input, const char *path,
			 const char *name)
{
	char *domain __autofree = xasprintf("%s/" CTF_INSTANCES_FOLDER
					    "/%s/" CTF_DOMAIN_FOLDER,
					    path, name);
	struct trace instance_trace;
	int err;

	if (!may_have_side_data(domain)) {
		if (!input->options.is_silent)
			warning("the instance %s is skipped, because %s is missing",
				name, domain);
		return 0;
	}
	trace_init(&instance_trace);
	err = load_domain(input, domain, input->trace.instances.count + 1,
			  &instance_trace);
	if (!err && !same_classes(&instance_trace.schema, &input->trace.schema))
		err = fail("%s does not belong to %s: its events differ",
			   domain, path);
	vec_push(&input->trace.instances,
		 (struct trace_instance){ xstrdup(name),
					  instance_trace.clock });
	trace_free(&instance_trace);
	return err;
}

static int load(struct input *input, const char *path)
{
	char *domain __autofree = ctf_find_domain(path);
	struct strings instances = {};
	char **name;
	int err;

	if (!domain)
		return fail_not_a_trace(path);
	err = load_domain(input, domain, 0, &input->trace);
	/* With no streams, check_end() never runs, so warn here. */
	if (input->trace.ends_early && !input->streams.count &&
	    !input->options.is_silent)
		warning("%s ends early: the recording was cut off before it had stored an event",
			path);
	if (!err && !streq(domain, path))
		err = side_data_read_instances(domain, &instances);
	vec_for_each(name, &instances)
		err = err ?: load_instance(input, path, *name);
	strings_free(&instances);
	return err;
}

static bool has_compressed_stream(const struct input *input)
{
	const struct stored_stream *stream = last_stream(input);

	return stream && stream_name_is_compressed(stream->paths.items[0]);
}

/* @path is the trace, or the folder inside it that holds the streams. */
struct input *ctf_open(const char *path, const struct input_options *options)
{
	struct input *input = xzalloc(sizeof(*input));

	*input = (struct input){ .options = *options, .close = close_input };
	trace_init(&input->trace);
	if (load(input, path)) {
		close_input(input);
		return NULL;
	}
	if (has_compressed_stream(input))
		input->variant.compression = COMPRESSION_ZSTD;
	snprintf(input->format, sizeof(input->format), "CTF %s%s",
		 input->trace.schema.style.is_version_2 ? "2" : "1.8",
		 input->variant.compression ? ", zstd" : "");
	return input;
}
