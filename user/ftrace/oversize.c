// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <tracefs.h>

#include "ftrace/hit_counts.h"
#include "ftrace/kprobe_counts.h"
#include "ftrace/oversize.h"
#include "util/grace_period.h"
#include "util/io.h"
#include "util/log.h"
#include "util/units.h"

/* The kernel may fail to find larger blocks of memory once it is fragmented. */
#define MAX_PAGE_SIZE (32 * KIB)
/* With fewer, a reader would have too little time after it is woken. */
#define MIN_PAGES 16
/* What a page's header and a long entry's take, with a time stamp. */
#define PAGE_OVERHEAD 32
/* The most that trace_marker_raw takes, which is more than fits in 4 KiB. */
#define LARGEST_MARKER 4096
/* One string seldom fills a page by itself, and counting doubles an event's cost. */
#define LIKELY_TOO_LARGE (2ull * PATH_MAX)
/* Each trigger takes a grace period to remove. */
#define MAX_TRIGGERS 8
#define MAX_COUNT_TRIES 3
#define UNKNOWN_HITS (~0ull)

/* Names of tasks and of devices, and masks of CPUs. */
static bool is_short(const struct field *field)
{
	return !fnmatch("*comm", field->name, 0) ||
	       streq(field->name, "name") || streq(field->name, "cpumask");
}

/* A format gives no bounds. A string is taken to be a path at most. */
static u64 page_needed(const struct event_class *class, bool is_kprobe)
{
	u64 size = PAGE_OVERHEAD + class->plan->min_record;
	const struct field *field;

	/* ftrace keeps these within a page. */
	if (streq(class->system, "syscalls") || streq(class->system, "ftrace"))
		return 0;
	vec_for_each(field, &class->fields) {
		if (is_short(field) && !is_kprobe)
			continue;
		if (field->op.kind == RINGTAP_OP_LOC_TEXT)
			size += PATH_MAX;
		if (field->op.kind == RINGTAP_OP_LOC_ARRAY)
			size += MAX_PAGE_SIZE - 4 * KIB;
	}
	return size;
}

/*
 * Returns the largest page that an event of the ring needs. @oversize gets the
 * names of those that need more than its limit.
 */
static u64 find_large_events(struct oversize *oversize,
			     const struct instance *instance,
			     const struct trace *trace)
{
	struct kprobe_counts kprobes = {};
	struct strings enabled = {};
	struct event_class **class;
	u64 largest = 0;

	instance_read_enabled(instance, &enabled);
	kprobe_counts_read(&kprobes);
	vec_for_each(class, &trace->schema.classes) {
		char *name __autofree = xasprintf("%s/%s", (*class)->system,
						  (*class)->name);
		char *entry __autofree = xasprintf("%s:%s", (*class)->system,
						   (*class)->name);
		bool is_kprobe = kprobe_counts_find(&kprobes, name);
		u64 size = page_needed(*class, is_kprobe);

		if (size <= oversize->limit || !strings_have(&enabled, entry))
			continue;
		largest = max_u64(largest, size);
		if (is_kprobe)
			strings_add(&oversize->probes, name);
		else if (size > LIKELY_TOO_LARGE &&
			 hit_count_is_possible(instance, (*class)->system) &&
			 oversize->triggered.count < MAX_TRIGGERS)
			strings_add(&oversize->triggered, name);
		else if (oversize->limit < MAX_PAGE_SIZE)
			strings_add(&oversize->uncounted, entry);
	}
	kprobe_counts_free(&kprobes);
	strings_free(&enabled);
	return largest;
}

/*
 * Once the events are enabled, returns the size for the ring's pages, or 0 to
 * leave them alone. Older tools cannot read large pages, so an instance that
 * outlives the recording keeps its own.
 */
u64 oversize_choose_page(const struct ftrace *ftrace, const struct trace *trace,
			 u64 ring_size)
{
	struct oversize found = { .limit = getpagesize() };
	u64 size = found.limit, needed;

	if (!ftrace->instance.is_new || ftrace->config->keep ||
	    !instance_has(&ftrace->instance, PAGE_SIZE_FILE))
		return 0;
	needed = find_large_events(&found, &ftrace->instance, trace);
	while (size < needed &&
	       2 * size <= min_u64(MAX_PAGE_SIZE, ring_size / MIN_PAGES))
		size *= 2;
	oversize_close(&found);
	return size > (u64)getpagesize() ? size : 0;
}

/*
 * Linux 6.12 has large pages, and yet keeps the limit of a small one. Tracing is
 * off, so ftrace refuses this marker anyway, but it checks the size first.
 */
static bool accepts_large_events(const struct instance *instance)
{
	char marker[LARGEST_MARKER] = {};
	bool is_too_large = tracefs_binary_write(instance->handle, marker,
						 sizeof(marker)) &&
			    errno == EINVAL;

	tracefs_binary_close(instance->handle);
	return !is_too_large;
}

static size_t nr_counted(const struct oversize *oversize)
{
	return oversize->probes.count + oversize->triggered.count;
}

static int enable(const struct instance *instance, const char *event)
{
	char *file __autofree = xasprintf("events/%s/enable", event);

	return instance_set(instance, file, "1");
}

static int open_second_instance(struct oversize *oversize)
{
	struct instance *instance = &oversize->instance;
	char **event;

	oversize->switch_fd = -1;
	if (instance_open_private(instance, &oversize->log, false) ||
	    instance_switch(instance, false) ||
	    instance_set(instance, "options/overwrite", "1") ||
	    instance_set(instance, "options/stacktrace", "0") ||
	    instance_set(instance, "options/userstacktrace", "0") ||
	    (oversize->limit > (u64)getpagesize() &&
	     instance_set_number(instance, PAGE_SIZE_FILE,
				 oversize->limit / KIB)))
		return -1;
	vec_for_each(event, &oversize->probes)
		if (enable(instance, *event))
			return -1;
	vec_for_each(event, &oversize->triggered)
		if (enable(instance, *event) ||
		    hit_count_start(instance, *event))
			return -1;
	if (instance_set_number(instance, "buffer_size_kb",
				MIN_PAGES * oversize->limit / KIB))
		return -1;
	oversize->switch_fd = instance_open_file(instance, "tracing_on",
						 O_WRONLY);
	if (oversize->switch_fd < 0)
		return fail_with(oversize->switch_fd,
				 "cannot open %s/tracing_on", instance->path);
	return 0;
}

/* The ring has its pages, and tracing is off. oversize_close() must follow. */
int oversize_open(struct oversize *oversize, const struct ftrace *ftrace,
		  const struct trace *trace)
{
	const struct instance *instance = &ftrace->instance;

	*oversize = (struct oversize){
		.limit = trace->page_size,
		.can_grow = instance_has(instance, PAGE_SIZE_FILE),
		.log.journal = &ftrace->journal,
	};
	/* A marker for the top instance would go to others too. */
	if (oversize->limit > (u64)getpagesize() && *instance->name &&
	    !accepts_large_events(instance)) {
		oversize->limit = getpagesize();
		oversize->can_grow = false;
	}
	find_large_events(oversize, instance, trace);
	return nr_counted(oversize) ? open_second_instance(oversize) : 0;
}

/* Returns UNKNOWN_HITS if one of the events has gone. */
static u64 count_hits(const struct oversize *oversize,
		      struct kprobe_files files)
{
	struct kprobe_counts kprobes = {};
	const struct kprobe_count *kprobe;
	size_t found = 0;
	u64 hits = 0, more;
	char **event;

	kprobe_counts_read_from(&kprobes, files);
	vec_for_each(kprobe, &kprobes) {
		if (!strings_have(&oversize->probes, kprobe->name))
			continue;
		hits += kprobe->hits;
		found++;
	}
	kprobe_counts_free(&kprobes);
	vec_for_each(event, &oversize->triggered) {
		if (!hit_count_read(&oversize->instance, *event, &more))
			continue;
		hits += more;
		found++;
	}
	return found == nr_counted(oversize) ? hits : UNKNOWN_HITS;
}

static u64 count_written(const struct instance *instance)
{
	return instance_sum_counters(instance, "present").written;
}

/*
 * write_all() uses writev(). tracefs_trace_on_fd() uses write(), which would hit the
 * common kprobe on vfs_write() just when any hit makes the count inexact.
 */
static void switch_second_instance(const struct oversize *oversize, bool on)
{
	write_all(oversize->switch_fd, on ? "1" : "0", 1);
}

/*
 * The second instance is on for a little longer than the hits are counted, at both
 * ends, so the count of large events is never too high. It is exact if no probe
 * is hit in those moments, which is why each end has several tries.
 */
void oversize_start(struct oversize *oversize)
{
	int tries = nr_counted(oversize) ? MAX_COUNT_TRIES : 0;

	while (tries--) {
		struct kprobe_files early = kprobe_files_open();
		struct kprobe_files late = kprobe_files_open();
		u64 before;

		switch_second_instance(oversize, false);
		oversize->written = count_written(&oversize->instance);
		before = count_hits(oversize, early);
		switch_second_instance(oversize, true);
		oversize->hits = count_hits(oversize, late);
		if (oversize->hits == before)
			break;
	}
}

/* A probe counts its hit first. Returns a count whose events are all written. */
static u64 count_finished_hits(const struct oversize *oversize)
{
	int tries = MAX_COUNT_TRIES;
	u64 hits, later;

	do {
		struct kprobe_files late = kprobe_files_open();

		hits = count_hits(oversize, kprobe_files_open());
		wait_for_grace_period();
		later = count_hits(oversize, late);
	} while (later != hits && --tries);
	return hits == UNKNOWN_HITS ? 0 : hits;
}

static const char *advice(const struct oversize *oversize)
{
	return oversize->can_grow ?
		       "a larger --subbuf-size keeps them on Linux 7.3" :
		       "only a newer kernel keeps them";
}

/* Returns how many events were too large since the start. */
u64 oversize_stop(struct oversize *oversize, struct strings *warnings)
{
	u64 hits, written;

	if (!nr_counted(oversize))
		return 0;
	hits = count_finished_hits(oversize);
	switch_second_instance(oversize, false);
	/* The ring's counters add up only while nobody writes. */
	wait_for_grace_period();

	hits -= min_u64(hits, oversize->hits);
	written = count_written(&oversize->instance) - oversize->written;
	if (hits <= written)
		return 0;
	vec_push(
		warnings,
		xasprintf(
			"%llu events of %s%s were larger than a ring page of %s, counted before any filter; %s, and fewer strings would fit",
			hits - written,
			oversize->probes.count ? oversize->probes.items[0] :
						 oversize->triggered.items[0],
			nr_counted(oversize) > 1 ? " or of others" : "",
			format_size(oversize->limit).text, advice(oversize)));
	return hits - written;
}

/* NULL if there is nothing to say. */
char *oversize_describe_uncounted(const struct oversize *oversize)
{
	if (!oversize->uncounted.count)
		return NULL;
	return xasprintf(
		"ftrace would not count events of %s%s that are larger than a ring page of %s; %s",
		oversize->uncounted.items[0],
		oversize->uncounted.count > 1 ? " and others" : "",
		format_size(oversize->limit).text, advice(oversize));
}

/* This comes before the recording removes its probes. */
void oversize_close(struct oversize *oversize)
{
	if (oversize->instance.name) {
		close_fd(&oversize->switch_fd);
		undo_all(&oversize->log);
		instance_close(&oversize->instance);
	}
	strings_free(&oversize->probes);
	strings_free(&oversize->triggered);
	strings_free(&oversize->uncounted);
}
