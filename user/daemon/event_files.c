// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "daemon/event_files.h"
#include "util/io.h"
#include "util/log.h"

/* The letter of an event's item, by its &enum event_place or &enum request_kind. */
#define PLACE_LETTERS "nrd"
#define KIND_LETTERS "eku"

enum item {
	ITEM_EXCLUDED = 'v',
	ITEM_FILTER = 'f',
	ITEM_TRIGGER = 'R',
	ITEM_IGNORE_MISSING = 'i',
	ITEM_PID = 'P',
	ITEM_DEPTH = 'D',
	ITEM_RING_TRACER = 't',
	ITEM_DIRECT_TRACER = 'T',
	ITEM_FUNCTION = 'l',
	ITEM_HIDDEN_FUNCTION = 'h',
};

/* Adds nothing if @text is NULL. */
static void put(struct buf *out, int letter, const char *text)
{
	if (text)
		buf_printf(out, "%c%s%c", letter, text, 0);
}

static void put_each(struct buf *out, int letter, const struct strings *texts)
{
	char **text;

	vec_for_each(text, texts)
		put(out, letter, *text);
}

static void put_event(struct buf *out, int letter, const char *name,
		      const char *filter, const struct strings *triggers)
{
	put(out, letter, name);
	put(out, ITEM_FILTER, filter);
	put_each(out, ITEM_TRIGGER, triggers);
}

static int write_items(int fd, const struct buf *items)
{
	int err = write_all(fd, items->data, items->size);

	return err ? fail_with(err, "cannot pass on the list of events") : 0;
}

/* @take returns false for an item that it does not know. */
static int read_items(int fd, struct buf *items,
		      bool (*take)(void *result, char letter, char *text),
		      void *result)
{
	int err = lseek(fd, 0, SEEK_SET) ? -errno : read_to_end(fd, items);
	size_t at;

	if (err)
		return fail_with(err, "cannot read the list of events");
	for (at = 0; at < items->size; at += strlen(items->data + at) + 1)
		if (!items->data[at] ||
		    !take(result, items->data[at], items->data + at + 1))
			return fail(
				"the recording was started by another version of ringtap, which does not understand this request");
	return 0;
}

int change_file_write(int fd, const struct ftrace_config *change)
{
	const struct event_request *request;
	struct buf out __autobuf = {};
	const int *pid;

	vec_for_each(request, &change->requests) {
		put_event(&out, KIND_LETTERS[request->kind], request->text,
			  request->filter, &request->triggers);
		put(&out, ITEM_EXCLUDED, request->excluded ? "" : NULL);
	}
	vec_for_each(pid, &change->pids)
		buf_printf(&out, "%c%d%c", ITEM_PID, *pid, 0);
	put(&out, ITEM_IGNORE_MISSING, change->ignore_missing ? "" : NULL);
	put(&out, ITEM_DEPTH, change->max_graph_depth);
	return write_items(fd, &out);
}

static bool take_for_request(struct event_request *request, char letter,
			     const char *text)
{
	if (letter == ITEM_EXCLUDED)
		request->excluded = true;
	else if (letter == ITEM_FILTER && !request->filter)
		request->filter = xstrdup(text);
	else if (letter == ITEM_TRIGGER)
		strings_add(&request->triggers, text);
	else
		return false;
	return true;
}

static bool take_change(void *result, char letter, char *text)
{
	struct ftrace_config *change = result;
	struct event_requests *requests = &change->requests;
	size_t kind = strcspn(KIND_LETTERS, (char[]){ letter, 0 });

	if (KIND_LETTERS[kind])
		vec_push(requests,
			 (struct event_request){ kind, text,
						 kind == REQUEST_EVENTS ?
							 xstrdup(text) :
							 NULL });
	else if (letter == ITEM_PID)
		vec_push(&change->pids, (int)strtol(text, NULL, 10));
	else if (letter == ITEM_IGNORE_MISSING)
		change->ignore_missing = true;
	else if (letter == ITEM_DEPTH)
		change->max_graph_depth = text;
	else
		return requests->count &&
		       take_for_request(&requests->items[requests->count - 1],
					letter, text);
	return true;
}

/* @change must be zeroed. It points into @text afterwards; the caller frees both. */
int change_file_read(int fd, struct buf *text, struct ftrace_config *change)
{
	return read_items(fd, text, take_change, change);
}

int events_file_write(int fd, const struct recorded_events *events)
{
	const struct recorded_event *event;
	struct buf out __autobuf = {};

	put(&out,
	    events->tracer_place == PLACE_DIRECT ? ITEM_DIRECT_TRACER :
						   ITEM_RING_TRACER,
	    events->tracer);
	put_each(&out, ITEM_FUNCTION, &events->functions);
	put_each(&out, ITEM_HIDDEN_FUNCTION, &events->hidden_functions);
	vec_for_each(event, events)
		put_event(&out, PLACE_LETTERS[event->place], event->entry,
			  event->filter, &event->triggers);
	return write_items(fd, &out);
}

/* A newer daemon may send more kinds of item, which are left out. */
static bool take_event(void *result, char letter, char *text)
{
	struct recorded_events *events = result;
	struct recorded_event *last =
		events->count ? &events->items[events->count - 1] : NULL;
	size_t place = strcspn(PLACE_LETTERS, (char[]){ letter, 0 });

	if (PLACE_LETTERS[place]) {
		vec_push(events,
			 (struct recorded_event){ xstrdup(text), place });
	} else if (letter == ITEM_FILTER && last) {
		last->filter = xstrdup(text);
	} else if (letter == ITEM_TRIGGER && last) {
		strings_add(&last->triggers, text);
	} else if (letter == ITEM_FUNCTION) {
		strings_add(&events->functions, text);
	} else if (letter == ITEM_HIDDEN_FUNCTION) {
		strings_add(&events->hidden_functions, text);
	} else if (letter == ITEM_RING_TRACER || letter == ITEM_DIRECT_TRACER) {
		events->tracer = xstrdup(text);
		events->tracer_place = letter == ITEM_RING_TRACER ?
					       PLACE_RING :
					       PLACE_DIRECT;
	}
	return true;
}

/* @events must be zeroed. */
int events_file_read(int fd, struct recorded_events *events)
{
	struct buf text __autobuf = {};

	return read_items(fd, &text, take_event, events);
}
