// SPDX-License-Identifier: GPL-2.0-only
/* Controls and reads an instance's ring buffer, and reads its statistics. */
#include <errno.h>
#include <fcntl.h>
#include <tracefs.h>

#include "ftrace/instance.h"
#include "util/cpus.h"
#include "util/io.h"
#include "util/log.h"

bool instance_is_on(const struct instance *instance)
{
	return tracefs_trace_is_on(instance->handle) == 1;
}

/*
 * Writes tracing_on. The change is not added to the undo log.
 *
 * tracefs_trace_on() is not used, because it calls write(). Users often put a
 * trigger on that call, and ringtap's own call would fire it. setting_write()
 * calls writev().
 */
int instance_switch(const struct instance *instance, bool on)
{
	char *path __autofree = instance_path(instance, "tracing_on");
	int err = setting_write(path, on ? "1" : "0", WRITE_REPLACE);

	if (err == -EACCES && instance_check_writable(instance))
		return -1;
	return err ? fail_with(err, "cannot write to %s", path) : 0;
}

/* Discards all events in the ring buffer, and resets its counters. */
void instance_clear(const struct instance *instance)
{
	tracefs_instance_file_clear(instance->handle, "trace");
}

/*
 * Opens a CPU's trace_pipe_raw, and returns the file descriptor.
 * tracefs_cpu_open() does not expose the descriptor, which callers poll. It
 * also parses header_page again for each CPU, and does not set O_CLOEXEC.
 */
int instance_open_cpu(const struct instance *instance, u32 cpu)
{
	char *file __autofree = xasprintf("per_cpu/cpu%u/trace_pipe_raw", cpu);

	return instance_open_file(instance, file, O_RDONLY | O_NONBLOCK);
}

/*
 * Consumes a page from @fd, which instance_open_cpu() returned. Returns the
 * number of bytes read, 0 if no page is ready, or a negative errno.
 */
ssize_t instance_read_page(int fd, void *page, size_t page_size)
{
	ssize_t size = read(fd, page, page_size);

	if (size >= 0)
		return size;
	return errno == EAGAIN || errno == EINTR ? 0 : -errno;
}

/*
 * ftrace keeps its buffers at a minimal size until their first use, and opening
 * set_event counts as a use. Call this before resizing an instance: on Linux
 * 6.1, an earlier resize would leave the top instance's buffer minimal
 * permanently.
 */
void instance_expand_buffers(const struct instance *instance)
{
	instance_append(instance, "set_event", "", NULL);
}

/*
 * Consumes up to @limit pages from each CPU and appends them to @pages. The
 * instance must be new, because this assumes the default page size.
 */
void instance_consume_pages(const struct instance *instance, u64 limit,
			    struct buf *pages)
{
	size_t page_size = getpagesize();
	struct cpus present = {};
	u32 cpu;

	cpus_read(&present, "present");
	for_each_cpu(cpu, &present) {
		int fd __autoclose = instance_open_cpu(instance, cpu);
		u64 left = limit;

		while (left-- &&
		       instance_read_page(fd, buf_reserve(pages, page_size),
					  page_size) > 0)
			pages->size += page_size;
	}
}

/*
 * tracefs_instance_get_stat() needs libtracefs 1.8, and ringtap supports 1.6.
 */
int instance_read_stats(const struct instance *instance, u32 cpu,
			struct buf *text)
{
	char *file __autofree = xasprintf("per_cpu/cpu%u/stats", cpu);

	return instance_read(instance, file, text);
}

static u64 counter(const struct buf *stats, const char *label)
{
	const char *line = strstr(buf_text(stats), label);

	return line ? strtoull(line + strlen(label), NULL, 10) : 0;
}

static u64 count_dropped(const struct buf *stats)
{
	return counter(stats, "\ncommit overrun:") +
	       counter(stats, "\ndropped events:");
}

/* An event that was written is still in the ring, overwritten, or consumed. */
static u64 count_written(const struct buf *stats)
{
	return counter(stats, "entries:") + counter(stats, "\noverrun:") +
	       counter(stats, "\nread events:");
}

int instance_read_counters(const struct instance *instance, u32 cpu,
			   struct ringtap_ring_counters *counters)
{
	struct buf stats __autobuf = {};
	int err = instance_read_stats(instance, cpu, &stats);

	counters->overrun = counter(&stats, "\noverrun:");
	counters->dropped = count_dropped(&stats);
	counters->read = counter(&stats, "\nread events:");
	return err;
}

u64 instance_count_written(const struct instance *instance, u32 cpu)
{
	struct buf stats __autobuf = {};

	instance_read_stats(instance, cpu, &stats);
	return count_written(&stats);
}

/*
 * Adds up the counters of the CPUs in @cpu_set, which is "online" or "present".
 * An offline CPU keeps its counters, and only "present" includes them.
 */
struct ring_totals instance_sum_counters(const struct instance *instance,
					 const char *cpu_set)
{
	struct buf stats __autobuf = {};
	struct ring_totals totals = {};
	struct cpus cpus;
	u32 cpu;

	if (cpus_read(&cpus, cpu_set))
		return totals;
	for_each_cpu(cpu, &cpus) {
		if (instance_read_stats(instance, cpu, &stats))
			continue;
		totals.written += count_written(&stats);
		totals.dropped += count_dropped(&stats);
	}
	return totals;
}

/*
 * Counts the events written on the online CPUs since the ring was last cleared.
 */
u64 instance_count_all_written(const struct instance *instance)
{
	return instance_sum_counters(instance, "online").written;
}
