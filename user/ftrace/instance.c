// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fnmatch.h>
#include <sys/file.h>
#include <tracefs.h>

#include "codec/page.h"
#include "ftrace/instance.h"
#include "ftrace/tracefs.h"
#include "util/cpus.h"
#include "util/io.h"
#include "util/log.h"

#define PRIVATE_PREFIX "ringtap-"
#define KEPT_PREFIX "ringtap-kept-"
/* A note starts with this, as the head of a record differs between kernels. */
#define NOTE_TAG "ringtap:"

char *instance_path(const struct instance *instance, const char *file)
{
	return xasprintf("%s/%s", instance->path, file);
}

bool instance_has(const struct instance *instance, const char *file)
{
	char *path __autofree = instance_path(instance, file);

	return !access(path, F_OK);
}

int instance_read(const struct instance *instance, const char *file,
		  struct buf *text)
{
	char *path __autofree = instance_path(instance, file);

	return read_file_at(AT_FDCWD, path, text);
}

int instance_get(const struct instance *instance, const char *file,
		 struct buf *value)
{
	char *path __autofree = instance_path(instance, file);

	return setting_read(path, value);
}

/* The last entry of an error_log, from before a write that may add to it. */
static char *earlier_error;

static char *read_last_error(const struct instance *instance)
{
	struct tracefs_instance *handle =
		*instance->name ? tracefs_instance_alloc(NULL, instance->name) :
				  NULL;
	char *entry = tracefs_error_last(handle);

	tracefs_instance_free(handle);
	return entry;
}

/* The kernel logs errors only for these files, which only the main thread writes. */
static void remember_last_error(const struct instance *instance,
				const char *file)
{
	if (fnmatch("*filter", file, 0) && fnmatch("*/trigger", file, 0) &&
	    fnmatch("*_events", file, 0))
		return;
	free(earlier_error);
	earlier_error = read_last_error(instance);
}

int instance_try_set(const struct instance *instance, const char *file,
		     const char *text)
{
	char *path __autofree = instance_path(instance, file);

	remember_last_error(instance, file);
	return setting_change(instance->is_new ? NULL : instance->log, path,
			      text);
}

int instance_set(const struct instance *instance, const char *file,
		 const char *text)
{
	int err = instance_try_set(instance, file, text);

	return err ? fail_with(err, "cannot write '%s' to %s/%s", text,
			       instance->path, file) :
		     0;
}

int instance_set_number(const struct instance *instance, const char *file,
			u64 number)
{
	char *text __autofree = xasprintf("%llu", number);

	return instance_set(instance, file, text);
}

/* As setting_append(). */
int instance_append(const struct instance *instance, const char *file,
		    const char *text, const char *undo_text)
{
	char *path __autofree = instance_path(instance, file);

	remember_last_error(instance, file);
	return setting_append(instance->log, path, text, undo_text);
}

/* Adds "system:event" for each event that is enabled. */
void instance_read_enabled(const struct instance *instance,
			   struct strings *events)
{
	struct buf text __autobuf = {};

	instance_read(instance, "set_event", &text);
	strings_split(events, buf_text(&text), "\n");
}

int instance_switch(const struct instance *instance, bool on)
{
	char *path __autofree = instance_path(instance, "tracing_on");
	int err = setting_write(path, on ? "1" : "0", WRITE_REPLACE);

	return err ? fail_with(err, "cannot write to %s", path) : 0;
}

/* Returns a file descriptor that polls and reads one CPU's pages. */
int instance_open_cpu(const struct instance *instance, u32 cpu)
{
	char *path __autofree = xasprintf("%s/per_cpu/cpu%u/trace_pipe_raw",
					  instance->path, cpu);
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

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

int instance_read_counters(const struct instance *instance, u32 cpu,
			   struct ringtap_ring_counters *counters)
{
	struct buf stats __autobuf = {};
	int err = instance_read_stats(instance, cpu, &stats);

	counters->overrun = counter(&stats, "\noverrun:");
	counters->dropped = counter(&stats, "\ncommit overrun:") +
			    counter(&stats, "\ndropped events:");
	counters->read = counter(&stats, "\nread events:");
	return err;
}

u64 instance_count_written(const struct instance *instance, u32 cpu)
{
	struct buf stats __autobuf = {};

	instance_read_stats(instance, cpu, &stats);
	return counter(&stats, "entries:") + counter(&stats, "\noverrun:") +
	       counter(&stats, "\nread events:");
}

/* Since the buffer was last cleared. */
u64 instance_count_all_written(const struct instance *instance)
{
	struct cpus online;
	u64 count = 0;
	u32 cpu;

	if (!cpus_read(&online, "online"))
		for_each_cpu(cpu, &online)
			count += instance_count_written(instance, cpu);
	return count;
}

/* Resets its counters too. */
void instance_clear(const struct instance *instance)
{
	char *path __autofree = instance_path(instance, "trace");

	setting_write(path, "", WRITE_REPLACE);
}

/*
 * ftrace grows its buffers from their boot size on first use, for which an open
 * of set_event counts. On 6.1, resizing any instance before that would leave the
 * top one tiny for good.
 */
void instance_expand_buffers(const struct instance *instance)
{
	instance_append(instance, "set_event", "", NULL);
}

/* Moves up to @limit pages of each CPU to @pages. The instance must be a new one. */
void instance_take_pages(const struct instance *instance, u64 limit,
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
		       read(fd, buf_reserve(pages, page_size), page_size) > 0)
			pages->size += page_size;
	}
}

/* Unlike a plain marker, a raw one is not copied into other recordings. */
int instance_write_note(const struct instance *instance, const void *data,
			size_t size)
{
	char *path __autofree = instance_path(instance, "trace_marker_raw");
	struct buf note __autobuf = {};
	int fd __autoclose = -1;
	int err;

	if (instance_set(instance, "options/markers", "1"))
		return -1;
	buf_puts(&note, NOTE_TAG);
	buf_add(&note, data, size);
	fd = open(path, O_WRONLY | O_CLOEXEC);
	err = fd < 0 ? -errno : write_all(fd, note.data, note.size);
	return err ? fail_with(err, "cannot write to %s", path) : 0;
}

/* Empties an instance that has no events enabled. */
void instance_take_notes(const struct instance *instance,
			 void (*take)(const struct instance_note *note,
				      void *context),
			 void *context)
{
	size_t page_size = getpagesize(), at, size;
	struct buf pages __autobuf = {};
	struct ringtap_page page;
	const u8 *record;

	instance_take_pages(instance, ~0ull, &pages);
	for (at = 0; at < pages.size; at += page_size) {
		ringtap_page_load(&page, pages.data + at, page_size,
				  tracefs_long_size());
		while ((record = ringtap_page_next(&page, &size))) {
			const u8 *data = memmem(record, size, NOTE_TAG,
						strlen(NOTE_TAG));

			if (!data)
				continue;
			data += strlen(NOTE_TAG);
			take(&(struct instance_note){ load_u32(record +
							       RECORD_TID),
						      data,
						      record + size - data },
			     context);
		}
	}
}

bool instance_is_on(const struct instance *instance)
{
	struct buf value __autobuf = {};

	return !instance_get(instance, "tracing_on", &value) &&
	       streq(value.data, "1");
}

/*
 * What the kernel has logged about the write that has just failed, with the place
 * in the text; failing that, the text of @err.
 */
char *instance_complaint(const struct instance *instance, int err)
{
	char *entry __autofree = read_last_error(instance);
	const char *text = entry ? strstr(entry, "] ") : NULL;

	/* Some failures log nothing, and an old entry would mislead. */
	if (!text || (earlier_error && streq(entry, earlier_error)))
		return xstrdup(strerror(-err));
	return xstrndup(text + 2,
			strlen(text + 2) - (text[strlen(text) - 1] == '\n'));
}

static int create(struct instance *instance)
{
	struct tracefs_instance *handle;
	int err;

	undo_add(instance->log, instance->path, NULL, WRITE_REPLACE);
	handle = tracefs_instance_create(instance->name);
	err = handle ? 0 : errno;
	instance->is_new = handle && tracefs_instance_is_new(handle);
	tracefs_instance_free(handle);
	if (!instance->is_new)
		undo_take_back(instance->log);
	return err ? fail_with(err, "cannot make the ftrace instance %s",
			       instance->path) :
		     0;
}

/* The caller holds marks_lock(). */
static int open_named(struct instance *instance, struct undo_log *log,
		      const char *name)
{
	*instance = (struct instance){ .name = xstrdup(name),
				       .lock_fd = -1,
				       .log = log };
	instance->path = *name ? tracefs_path("instances/%s", name) :
				 xstrdup(tracefs_tracing_dir());

	if (*name && !tracefs_instance_exists(name) && create(instance))
		return -1;
	instance->lock_fd = mark_hold(instance->path, LOCK_EX | LOCK_NB);
	if (instance->lock_fd == -EWOULDBLOCK) {
		if (instance->is_new)
			undo_take_back(log);
		return fail("another ringtap is recording in %s",
			    instance->path);
	}
	if (instance->lock_fd < 0)
		return fail_with(instance->lock_fd, "cannot open %s",
				 instance->path);
	if (instance->is_new)
		mark_set(instance->lock_fd, MARK_TEMPORARY);
	return 0;
}

/* Takes the top instance for an empty @name; makes any other if need be. */
int instance_open_named(struct instance *instance, struct undo_log *log,
			const char *name)
{
	int lock_fd __autoclose = marks_lock();

	return open_named(instance, log, name);
}

int instance_open_private(struct instance *instance, struct undo_log *log,
			  bool keep)
{
	unsigned int number = getpid();
	char *name __autofree = NULL;
	int lock_fd __autoclose = marks_lock();

	/* Pid namespaces may repeat a number. */
	do {
		free(name);
		name = xasprintf("%s%u", keep ? KEPT_PREFIX : PRIVATE_PREFIX,
				 number++);
	} while (tracefs_instance_exists(name));
	return open_named(instance, log, name);
}

/* Leaves the instance and its settings to `ringtap reset`. */
void instance_keep(const struct instance *instance)
{
	if (!instance->name)
		return;
	undo_forget(instance->log);
	if (instance->is_new)
		mark_set(instance->lock_fd, MARK_KEPT);
}

static bool is_numbered(const char *name, const char *prefix)
{
	const char *number = name + strlen(prefix);

	return starts_with(name, prefix) && *number &&
	       !number[strspn(number, "0123456789")];
}

/* The name tells if an older ringtap made it, or one was killed before it set the mark. */
enum mark instance_mark(const struct instance *instance)
{
	enum mark mark = mark_of(instance->path);

	if (mark != MARK_NONE)
		return mark;
	if (is_numbered(instance->name, KEPT_PREFIX))
		return MARK_KEPT;
	return is_numbered(instance->name, PRIVATE_PREFIX) ||
			       is_numbered(instance->name,
					   JOURNAL_COPY_PREFIX) ?
		       MARK_TEMPORARY :
		       MARK_NONE;
}

/* The undo log removes a new instance. */
void instance_close(struct instance *instance)
{
	if (!instance->name)
		return;
	close_fd(&instance->lock_fd);
	free(instance->name);
	free(instance->path);
	*instance = (struct instance){};
}
