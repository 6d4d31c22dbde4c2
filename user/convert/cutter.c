// SPDX-License-Identifier: GPL-2.0-only
/*
 * The writers take one CPU after the other, but events are counted in time order. So
 * for a limit of events or pages, a second reader goes one piece ahead of them.
 */
#include "convert/cutter.h"
#include "format/dat/page_writer.h"
#include "model/event_reader.h"
#include "model/task_names.h"
#include "util/log.h"

/**
 * struct stream_group - the streams that share a limit
 * @instance: their instance in the input
 * @cpu: their CPU, if the limit is for each CPU
 * @streams: the streams of the slice
 * @ahead: reads the same streams of &cutter.ahead
 * @cut: the end of their current piece
 */
struct stream_group {
	u32 instance;
	u32 cpu;
	VEC(struct packet_source *) streams;
	struct event_reader ahead;
	struct slice_cut cut;
};

/**
 * struct cutter - the state between two pieces
 * @part: the slice
 * @limit: the size of a piece
 * @ahead: the input, opened again for counting, or NULL
 * @groups: the groups of @part's streams
 * @start: the time from which the first piece counts; 0 for its first event, and
 *         for later pieces
 * @every_class: Selects all classes for the readers of @ahead. They then give the
 *               records of a trace.dat with their padding, which takes room in a page.
 */
struct cutter {
	struct input *part;
	struct piece_limit limit;
	struct input *ahead;
	VEC(struct stream_group *) groups;
	u64 start;
	bool every_class[RINGTAP_EXTENDED_ID];
};

static struct stream_group *find_group(const struct cutter *cutter,
				       const struct packet_source *stream)
{
	struct stream_group **group;

	vec_for_each(group, &cutter->groups)
		if ((*group)->instance == stream->instance &&
		    (!cutter->limit.is_per_cpu || (*group)->cpu == stream->cpu))
			return *group;
	return NULL;
}

static void add_to_group(struct cutter *cutter, struct packet_source *stream)
{
	/* An empty table keeps each reader from parsing the tasks' names. */
	static const struct task_names no_names;
	struct stream_group *group = find_group(cutter, stream);

	if (!group) {
		group = xzalloc(sizeof(*group));
		group->instance = stream->instance;
		group->cpu = stream->cpu;
		group->ahead.task_names = &no_names;
		group->ahead.is_selected = cutter->every_class;
		vec_push(&cutter->groups, group);
	}
	vec_push(&group->streams, stream);
}

static bool has_cpu(const struct stream_group *group, u32 cpu)
{
	struct packet_source **stream;

	vec_for_each(stream, &group->streams)
		if ((*stream)->cpu == cpu)
			return true;
	return false;
}

static int open_ahead(struct cutter *cutter, const struct trace_list *traces)
{
	const struct input_options options = { .is_silent = true };
	struct packet_source **stream;

	cutter->ahead = open_traces(traces, &options);
	if (!cutter->ahead)
		return -1;
	vec_for_each(stream, &cutter->ahead->streams) {
		struct stream_group *group = find_group(cutter, *stream);

		if (group && has_cpu(group, (*stream)->cpu))
			event_reader_add_stream(&group->ahead,
						&cutter->ahead->trace, *stream);
	}
	return 0;
}

static int check_clocks(const struct cutter *cutter)
{
	struct stream_group **group;

	vec_for_each(group, &cutter->groups) {
		const struct trace_clock *clock = trace_clock_of(
			&cutter->part->trace, (*group)->instance);

		if (!clock->frequency)
			return fail(
				"the %s clock does not measure time; split by events, with -e",
				clock->name);
	}
	return 0;
}

/*
 * @part is a slice of @traces. Its streams may get other instance numbers afterwards.
 * Returns NULL after a message.
 */
struct cutter *cutter_open(struct input *part, const struct trace_list *traces,
			   const struct piece_limit *limit)
{
	struct cutter *cutter = xzalloc(sizeof(*cutter));
	struct packet_source **stream;
	int err = 0;

	*cutter = (struct cutter){ part, *limit, .start = slice_start(part) };
	memset(cutter->every_class, true, sizeof(cutter->every_class));
	vec_for_each(stream, &part->streams)
		add_to_group(cutter, *stream);
	if (limit->unit == PIECE_NANOSECONDS)
		err = check_clocks(cutter);
	else if (limit->unit != PIECE_UNLIMITED)
		err = open_ahead(cutter, traces);
	if (!err)
		return cutter;
	cutter_close(cutter);
	return NULL;
}

/* Like slice_peek(), for the earliest event of @group. */
static int peek_group(const struct stream_group *group, u64 *first)
{
	struct packet_source **stream;
	int found = 0;

	*first = END_OF_TRACE;
	vec_for_each(stream, &group->streams) {
		u64 time;
		int ret = slice_peek(*stream, &time);

		if (ret < 0)
			return -1;
		if (ret)
			*first = min_u64(*first, time);
		found |= ret;
	}
	return found;
}

/* As in trace-cmd, a piece has its first event even if that comes after the limit. */
static struct slice_cut cut_by_time(const struct cutter *cutter, u64 first)
{
	u64 start = cutter->start ?: first;
	u64 last = start + min_u64(cutter->limit.count, END_OF_TRACE - start);

	return last < first ? (struct slice_cut){ first, 1 } :
			      (struct slice_cut){ last, ~0ull };
}

/* Returns true if a trace.dat would begin a page with @event. */
static bool begins_page(struct page_writer *pages, const struct event *event,
			struct loss loss)
{
	bool begins;

	page_writer_add(pages, event->ticks, event->record.data,
			event->record.size, loss);
	begins = pages->buf.size > pages->page_size;
	/* Only the use of the open page matters, and not what it holds. */
	pages->page = 0;
	buf_resize(&pages->buf, pages->page_size);
	return begins;
}

static int cut_by_count(const struct cutter *cutter, struct stream_group *group)
{
	const struct trace *trace = &cutter->part->trace;
	struct page_writer pages = { trace->page_size, trace->long_size };
	struct slice_cut *cut = &group->cut;
	const struct event *event;
	struct loss loss = {};
	u64 count = 0;

	*cut = (struct slice_cut){};
	buf_resize(&pages.buf, pages.page_size);
	for (; (event = event_reader_peek(&group->ahead));
	     event_reader_next(&group->ahead)) {
		if (event_is_loss(event)) {
			loss = event->loss;
			continue;
		}
		if (slice_has_time(cutter->part, event_time(event))) {
			count += cutter->limit.unit == PIECE_EVENTS ||
				 begins_page(&pages, event, loss);
			if (count > cutter->limit.count)
				break;
			if (event_time(event) > cut->time)
				*cut = (struct slice_cut){ event_time(event) };
			cut->nr_at_time++;
		} else if (event_time(event) >= slice_start(cutter->part)) {
			break;
		}
		loss = (struct loss){};
	}
	if (count <= cutter->limit.count)
		*cut = (struct slice_cut){ END_OF_TRACE, ~0ull };
	buf_free(&pages.buf);
	return group->ahead.error;
}

/*
 * Sets up the slice's streams for the next piece. Returns 1, 0 if that piece has no
 * events, or -1 after a message.
 */
int cutter_begin_piece(struct cutter *cutter)
{
	struct packet_source **stream;
	struct stream_group **each;
	int found = 0;

	vec_for_each(each, &cutter->groups) {
		struct stream_group *group = *each;
		u64 first;
		int ret = peek_group(group, &first);

		if (ret < 0 || (cutter->ahead && cut_by_count(cutter, group)))
			return -1;
		if (cutter->limit.unit == PIECE_NANOSECONDS)
			group->cut = cut_by_time(cutter, first);
		vec_for_each(stream, &group->streams)
			slice_begin_piece(
				*stream, cutter->limit.unit == PIECE_UNLIMITED ?
						 NULL :
						 &group->cut);
		found |= ret;
	}
	cutter->start = 0;
	return found;
}

void cutter_close(struct cutter *cutter)
{
	struct stream_group **group;

	vec_for_each(group, &cutter->groups) {
		event_reader_free(&(*group)->ahead);
		free((*group)->streams.items);
		free(*group);
	}
	if (cutter->ahead)
		cutter->ahead->close(cutter->ahead);
	free(cutter->groups.items);
	free(cutter);
}
