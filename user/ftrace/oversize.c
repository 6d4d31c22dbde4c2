// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <tracefs.h>

#include "ftrace/hit_counts.h"
#include "ftrace/kprobe_counts.h"
#include "ftrace/oversize.h"
#include "ftrace/permission.h"
#include "util/grace_period.h"
#include "util/io.h"
#include "util/log.h"
#include "util/units.h"

/* Larger pages may be impossible to allocate once memory is fragmented. */
#define MAX_PAGE_SIZE (32 * KIB)
/* With fewer pages, the ring could fill up before a woken reader runs. */
#define MIN_PAGES 16
/* The space for the page header, the header of a long entry and a timestamp. */
#define PAGE_OVERHEAD 32
/*
 * The largest write that trace_marker_raw accepts. Its record exceeds a 4 KiB
 * page.
 */
#define LARGEST_MARKER 4096
/*
 * Only events that can exceed this size get a counting trigger. One string
 * alone rarely fills a page, and the trigger doubles the cost of an event.
 */
#define LIKELY_TOO_LARGE (2ull * PATH_MAX)
/*
 * The number is limited because removing each trigger takes an RCU grace
 * period.
 */
#define MAX_TRIGGERS 8
#define MAX_COUNT_TRIES 3
#define UNKNOWN_HITS (~0ull)

/* Task names, device names and CPU masks are known to be short. */
static bool is_short(const struct field *field)
{
	return !fnmatch("*comm", field->name, 0) ||
	       streq(field->name, "name") || streq(field->name, "cpumask");
}

/*
 * Estimates the page size that the largest event of @class needs. A format
 * gives no maximum lengths, so a string is assumed to be at most PATH_MAX
 * bytes.
 */
static u64 page_needed(const struct event_class *class, bool is_kprobe)
{
	u64 size = PAGE_OVERHEAD + class->plan->min_record;
	const struct field *field;

	/* ftrace itself limits the events of these systems to one page. */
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
 * Returns the largest page size that an enabled event needs, or 0 if all fit in
 * @oversize->limit. Each event that may not fit is added to the list in
 * @oversize for the way that it can be counted.
 */
static u64 find_large_events(struct oversize *oversize,
			     const struct instance *instance,
			     const struct trace *trace)
{
	struct kprobe_counts kprobes = {};
	struct strings enabled = {};
	struct event_class **class;
	/* Counting takes a second instance. */
	bool can_count = may_make_instances();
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
		if (can_count && is_kprobe)
			strings_add(&oversize->probes, name);
		else if (can_count && size > LIKELY_TOO_LARGE &&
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
 * Returns the page size for the ring buffer, or 0 to keep the current size.
 * Call this after enabling the events. Older tools cannot read large pages, so
 * an instance that outlives the recording keeps its page size.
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
 * Returns the enabled events that may not fit in a page, as "system/name" or
 * "system:event". Only the classes of @trace from @first on are looked at.
 */
void oversize_list(const struct ftrace *ftrace, const struct trace *trace,
		   size_t first, struct strings *events)
{
	struct oversize found = { .limit = trace->page_size };
	struct trace newest = *trace;
	char **event;

	newest.schema.classes.items += first;
	newest.schema.classes.count -= first;
	find_large_events(&found, &ftrace->instance, &newest);
	vec_for_each(event, &found.probes)
		strings_add(events, *event);
	vec_for_each(event, &found.triggered)
		strings_add(events, *event);
	vec_for_each(event, &found.uncounted)
		strings_add(events, *event);
	oversize_close(&found);
}

/*
 * Linux 6.12 supports large pages, but still limits an event to the size of a
 * small page. Test for that with a large marker. Tracing is off, so the write
 * always fails, but it fails with EINVAL only if the marker is too large.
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

/*
 * The ring's page size must be final, and tracing must be off. Call
 * oversize_close() even after a failure.
 */
int oversize_open(struct oversize *oversize, const struct ftrace *ftrace,
		  const struct trace *trace)
{
	const struct instance *instance = &ftrace->instance;

	*oversize = (struct oversize){
		.limit = trace->page_size,
		.can_grow = instance_has(instance, PAGE_SIZE_FILE),
		.log.journal = &ftrace->journal,
	};
	/*
	 * Do not test in the top instance, whose markers reach other instances
	 * too.
	 */
	if (oversize->limit > (u64)getpagesize() && *instance->name &&
	    !accepts_large_events(instance)) {
		oversize->limit = getpagesize();
		oversize->can_grow = false;
	}
	find_large_events(oversize, instance, trace);
	return nr_counted(oversize) ? open_second_instance(oversize) : 0;
}

/*
 * Sums the hits of the counted events. Returns UNKNOWN_HITS if one was removed.
 */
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
 * tracefs_trace_on_fd() is not used, because it calls write(). Users often
 * probe vfs_write(), and a hit at this moment would make the count of oversized
 * events inexact. write_all() calls writev(), which does not hit that probe.
 */
static void switch_second_instance(const struct oversize *oversize, bool on)
{
	write_all(oversize->switch_fd, on ? "1" : "0", 1);
}

/*
 * Starts counting. The number of oversized events is the hits minus the events
 * written to the second instance. That instance is turned on before the first
 * hit count is read, and turned off after the last, so the result is never too
 * high. The result is exact if no probe is hit in those two short intervals, so
 * each is tried several times.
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

/*
 * A probe counts its hit before it writes its event. So this waits for a grace
 * period, and returns a hit count whose events have all been written.
 */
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

/* Returns how many events were too large since oversize_start(). */
u64 oversize_stop(struct oversize *oversize, struct strings *warnings)
{
	u64 hits, written;

	if (!nr_counted(oversize))
		return 0;
	hits = count_finished_hits(oversize);
	switch_second_instance(oversize, false);
	/*
	 * Wait for running writers, because the ring's counters are consistent
	 * only while nobody writes.
	 */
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

/*
 * Returns a message about the events that may be dropped without being counted,
 * or NULL if there are none. The caller frees the message.
 */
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

/*
 * Call this before removing the recording's probes, which the second instance
 * uses.
 */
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
