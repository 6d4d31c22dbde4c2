// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <sys/inotify.h>

#include "ftrace/file_watch.h"
#include "ftrace/mount.h"
#include "util/cpus.h"
#include "util/io.h"

/* The kernel frees the ring buffer when this file is closed. */
#define FREE_FILE "free_buffer"

/*
 * Takes ownership of @path. Returns 0 or a negative errno. A missing file is
 * not an error. Nor is FREE_FILE, which only root can read, and so watch.
 */
static int add_watch(struct file_watch *watch, enum watch_kind kind, char *path,
		     u32 mask)
{
	int id = inotify_add_watch(watch->fd, path, mask);
	int err = id >= 0 || errno == ENOENT ? 0 : -errno;

	if (err == -EACCES && streq(basename(path), FREE_FILE))
		err = 0;
	if (id >= 0)
		vec_push(&watch->files,
			 ((struct watched_file){ id, kind, path }));
	else
		free(path);
	return err;
}

static int watch_text_pipe(struct file_watch *watch, const char *folder)
{
	return add_watch(watch, WATCH_TEXT_PIPE,
			 xasprintf("%s/trace_pipe", folder),
			 IN_ACCESS | IN_ONESHOT);
}

/*
 * Watch individual files. A watch on the instance's directory would also report
 * every write of a marker.
 */
static int watch_instance(struct file_watch *watch,
			  const struct instance *instance, bool has_module)
{
	static const char *const files[] = { "trace",	       "snapshot",
					     "buffer_size_kb", FREE_FILE,
					     CLOCK_FILE,       PAGE_SIZE_FILE };
	int err = has_module ? watch_text_pipe(watch, instance->path) : 0;
	struct cpus present = {};
	size_t i;
	u32 cpu;

	for (i = 0; !err && i < ARRAY_SIZE(files); i++)
		err = add_watch(watch, WATCH_RING,
				instance_path(instance, files[i]),
				streq(files[i], FREE_FILE) ? IN_CLOSE_WRITE :
							     IN_MODIFY);
	cpus_read(&present, "present");
	for_each_cpu(cpu, &present) {
		char *folder __autofree = xasprintf("%s/per_cpu/cpu%u",
						    instance->path, cpu);

		if (!err)
			err = add_watch(watch, WATCH_RING, xstrdup(folder),
					IN_MODIFY);
		if (!err && has_module)
			err = watch_text_pipe(watch, folder);
	}
	return err;
}

/*
 * Watches the files through which another program can make @instance lose
 * events. Returns 0 or a negative errno. In both cases, call file_watch_close()
 * later.
 */
int file_watch_open(struct file_watch *watch, const struct instance *instance,
		    bool has_module)
{
	*watch = (struct file_watch){ .fd = inotify_init1(IN_NONBLOCK |
							  IN_CLOEXEC) };
	return watch->fd < 0 ? -errno :
			       watch_instance(watch, instance, has_module);
}

/*
 * Also watches for other programs that start tracing. Returns 0 or a negative
 * errno.
 */
int file_watch_add_top(struct file_watch *watch)
{
	int err = add_watch(watch, WATCH_INSTANCES, tracefs_path("instances"),
			    IN_CREATE);

	if (!err)
		err = add_watch(watch, WATCH_TOP, tracefs_path("tracing_on"),
				IN_MODIFY | IN_ONESHOT);
	if (!err)
		err = add_watch(watch, WATCH_TOP, tracefs_path("trace_pipe"),
				IN_OPEN | IN_ONESHOT);
	return err;
}

/*
 * Consumes all pending inotify events, and calls @handle with the file of each.
 */
void file_watch_read(struct file_watch *watch,
		     void (*handle)(struct watched_file *file, void *context),
		     void *context)
{
	char events[4 * KIB] __attribute__((aligned(8)));
	const struct inotify_event *event;
	struct watched_file *file;
	ssize_t size, at;

	while ((size = read(watch->fd, events, sizeof(events))) > 0) {
		for (at = 0; at < size;
		     at += (ssize_t)(sizeof(*event) + event->len)) {
			event = (const struct inotify_event *)(events + at);
			vec_for_each(file, &watch->files)
				if (file->id == event->wd &&
				    !(event->mask & IN_IGNORED))
					handle(file, context);
		}
	}
}

void file_watch_remove_all(struct file_watch *watch)
{
	const struct watched_file *file;

	vec_for_each(file, &watch->files)
		inotify_rm_watch(watch->fd, file->id);
}

void file_watch_close(struct file_watch *watch)
{
	struct watched_file *file;

	close_fd(&watch->fd);
	vec_for_each(file, &watch->files)
		free(file->path);
	free(watch->files.items);
}
