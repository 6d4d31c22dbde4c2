// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/inotify.h>

#include "ftrace/sentry.h"
#include "util/cpus.h"
#include "util/io.h"
#include "util/log.h"

#define CLOCK_FILE "trace_clock"
/* This one acts when it is closed. */
#define FREE_FILE "free_buffer"

struct watch {
	int id;
	char *file;
	bool was_reported;
};

/**
 * struct sentry - shared by all readers
 * @instance: what it guards
 * @trace: has the clock and the page size that must hold
 * @fd: the inotify file
 * @lock: held from taking news until the settings are right again
 * @watches: the files
 * @alarms: how often there has been news
 */
struct sentry {
	const struct instance *instance;
	const struct trace *trace;
	int fd;
	pthread_mutex_t lock;
	VEC(struct watch) watches;
	u64 alarms;
};

/* Returns a negative errno. */
static int add_watch(struct sentry *sentry, const char *file)
{
	char *path __autofree = instance_path(sentry->instance, file);
	int id = inotify_add_watch(sentry->fd, path,
				   streq(file, FREE_FILE) ? IN_CLOSE_WRITE :
							    IN_MODIFY);

	if (id < 0)
		return errno == ENOENT ? 0 : -errno;
	vec_push(&sentry->watches, ((struct watch){ id, xstrdup(file) }));
	return 0;
}

/* Not the instance's folder, where each marker would be news. */
static int add_watches(struct sentry *sentry)
{
	static const char *const files[] = { "trace",	       "snapshot",
					     "buffer_size_kb", FREE_FILE,
					     CLOCK_FILE,       PAGE_SIZE_FILE };
	struct cpus present = {};
	int err = 0;
	size_t i;
	u32 cpu;

	for (i = 0; !err && i < ARRAY_SIZE(files); i++)
		err = add_watch(sentry, files[i]);
	cpus_read(&present, "present");
	for_each_cpu(cpu, &present) {
		char *folder __autofree = xasprintf("per_cpu/cpu%u", cpu);

		err = err ?: add_watch(sentry, folder);
	}
	return err;
}

/* The instance is set up. Returns NULL, which the others take, if it cannot. */
struct sentry *sentry_post(const struct instance *instance,
			   const struct trace *trace)
{
	struct sentry *sentry = xzalloc(sizeof(*sentry));
	int err;

	*sentry = (struct sentry){ instance, trace,
				   inotify_init1(IN_NONBLOCK | IN_CLOEXEC),
				   PTHREAD_MUTEX_INITIALIZER };
	err = sentry->fd < 0 ? -errno : add_watches(sentry);
	if (!err)
		return sentry;
	warning("cannot watch %s with inotify (%s), so events that another program clears there may go unnoticed",
		instance->path, strerror(-err));
	sentry_dismiss(sentry);
	return NULL;
}

/* A new descriptor, or -1. It polls readable while there is news to take. */
int sentry_fd(const struct sentry *sentry)
{
	return sentry ? fcntl(sentry->fd, F_DUPFD_CLOEXEC, 0) : -1;
}

/* Returns the id of the last file written to; 0 if there is no news. */
static int take_news(const struct sentry *sentry)
{
	char news[4 * KIB] __attribute__((aligned(8)));
	const struct inotify_event *event;
	ssize_t size, at;
	int id = 0;

	while ((size = read(sentry->fd, news, sizeof(news))) > 0) {
		for (at = 0; at < size;
		     at += (ssize_t)(sizeof(*event) + event->len)) {
			event = (const struct inotify_event *)(news + at);
			id = event->wd;
		}
	}
	return id;
}

static void report(struct sentry *sentry, int id)
{
	struct watch *watch;

	vec_for_each(watch, &sentry->watches) {
		if (watch->id != id || watch->was_reported)
			continue;
		watch->was_reported = true;
		warning("another program wrote to %s/%s, which may lose events",
			sentry->instance->path, watch->file);
	}
}

static bool has_changed(const struct sentry *sentry, const char *file,
			const char *wanted)
{
	struct buf value __autobuf = {};

	return !instance_get(sentry->instance, file, &value) &&
	       !streq(value.data, wanted);
}

static bool put_back(const struct sentry *sentry, const char *file,
		     const char *value)
{
	char *path __autofree = instance_path(sentry->instance, file);
	int err = setting_write(path, value, WRITE_REPLACE);

	if (err)
		warning("cannot put %s back to %s: %s", path, value,
			strerror(-err));
	return !err;
}

/*
 * A trace has one clock and one page size. Setting the clock also empties the
 * ring of what was written meanwhile. Returns whether it has put any back.
 */
static bool restore_settings(const struct sentry *sentry)
{
	const char *clock = sentry->trace->clock.name;
	char *kib __autofree = xasprintf("%llu",
					 sentry->trace->page_size / KIB);

	if (has_changed(sentry, PAGE_SIZE_FILE, kib))
		return put_back(sentry, PAGE_SIZE_FILE, kib) &&
		       put_back(sentry, CLOCK_FILE, clock);
	return has_changed(sentry, CLOCK_FILE, clock) &&
	       put_back(sentry, CLOCK_FILE, clock);
}

/**
 * sentry_has_news() - ask before reading the ring
 * @sentry: may be NULL
 * @seen: the caller's own, and 0 at first
 *
 * Return: whether events may have been lost since the caller last asked.
 */
bool sentry_has_news(struct sentry *sentry, u64 *seen)
{
	u64 before = *seen;
	int id;

	if (!sentry)
		return false;
	pthread_mutex_lock(&sentry->lock);
	id = take_news(sentry);
	if (id) {
		sentry->alarms++;
		/* Those writes are news too. */
		while (restore_settings(sentry))
			take_news(sentry);
		report(sentry, id);
	}
	*seen = sentry->alarms;
	pthread_mutex_unlock(&sentry->lock);
	return *seen != before;
}

/* Optional. The kernel's grace period for its watches then runs meanwhile. */
void sentry_recall(struct sentry *sentry)
{
	const struct watch *watch;

	if (sentry)
		vec_for_each(watch, &sentry->watches)
			inotify_rm_watch(sentry->fd, watch->id);
}

void sentry_dismiss(struct sentry *sentry)
{
	struct watch *watch;

	if (!sentry)
		return;
	close_fd(&sentry->fd);
	vec_for_each(watch, &sentry->watches)
		free(watch->file);
	free(sentry->watches.items);
	free(sentry);
}
