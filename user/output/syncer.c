// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <sys/stat.h>

#include "output/syncer.h"
#include "transport/ctf_files.h"
#include "util/dir.h"
#include "util/io.h"
#include "util/log.h"
#include "util/path.h"

/**
 * struct syncer - the thread that syncs one output
 * @output_fd: the output directory, which the caller owns
 * @thread: the thread
 * @lock: protects @is_requested, @newest_chunk and @is_stopping
 * @wake: signalled when one of those members changes
 * @is_requested: another round of syncing is requested
 * @newest_chunk: the chunk being written, or 0 if the output is not rotated
 * @is_stopping: the thread must exit instead of starting another round
 * @synced: the inode number and size of each file in the last round
 */
struct syncer {
	int output_fd;
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t wake;
	bool is_requested;
	u64 newest_chunk;
	bool is_stopping;
	struct strings synced;
};

/*
 * Syncs a file if it has changed since the last round, and returns true if so.
 * Unchanged files are skipped because each fdatasync() flushes the disk's
 * cache. Files only grow or are replaced, so the inode number and size show any
 * change.
 *
 * Errors are ignored: the kernel also reports them on the writer's descriptor.
 */
static bool sync_if_changed(const struct syncer *syncer, int folder_fd,
			    const char *name, struct strings *seen)
{
	int fd __autoclose = openat(folder_fd, name,
				    O_RDONLY | O_NONBLOCK | O_NOFOLLOW |
					    O_CLOEXEC);
	struct stat status;
	char *state;

	if (fd < 0 || fstat(fd, &status) || !S_ISREG(status.st_mode))
		return false;
	state = xasprintf("%llu %llu", (u64)status.st_ino, (u64)status.st_size);
	vec_push(seen, state);
	if (strings_have(&syncer->synced, state))
		return false;
	fdatasync(fd);
	return true;
}

/* Syncs the changed files in @path, and returns true if there were any. */
static bool sync_folder(const struct syncer *syncer, const char *path,
			struct strings *seen)
{
	int fd __autoclose = openat(syncer->output_fd, path,
				    O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct strings names = {};
	bool has_changed = false;
	char **name;

	if (fd >= 0)
		list_directory(fd, ".", &names);
	vec_for_each(name, &names)
		has_changed |= sync_if_changed(syncer, fd, *name, seen);
	strings_free(&names);
	if (has_changed)
		fsync(fd);
	return has_changed;
}

static void sync_entries(int output_fd, const char *path)
{
	int fd __autoclose = openat(output_fd, path,
				    O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd >= 0)
		fsync(fd);
}

/* The side data is synced first, because `ringtap repair` requires it. */
static void sync_trace(const struct syncer *syncer, u64 chunk,
		       struct strings *seen)
{
	char *trace __autofree = chunk ? xasprintf(NUMBERED_NAME_FORMAT,
						   CHUNK_PREFIX, chunk) :
					 xstrdup(".");
	char *domain __autofree = xasprintf("%s/" CTF_DOMAIN_FOLDER, trace);
	char *side_data __autofree = xasprintf("%s/" SIDE_DATA_FOLDER, domain);

	if (sync_folder(syncer, side_data, seen)) {
		sync_entries(syncer->output_fd, trace);
		sync_entries(syncer->output_fd, ".");
		sync_entries(syncer->output_fd, "..");
	}
	sync_folder(syncer, domain, seen);
}

/* Waits for a request. Returns false if the thread must exit. */
static bool wait_for_round(struct syncer *syncer, u64 *newest_chunk)
{
	bool keep_running;

	pthread_mutex_lock(&syncer->lock);
	while (!syncer->is_requested && !syncer->is_stopping)
		pthread_cond_wait(&syncer->wake, &syncer->lock);
	syncer->is_requested = false;
	*newest_chunk = syncer->newest_chunk;
	keep_running = !syncer->is_stopping;
	pthread_mutex_unlock(&syncer->lock);
	return keep_running;
}

static void run(void *context)
{
	struct syncer *syncer = context;
	u64 oldest = 0, newest, chunk;

	for (; wait_for_round(syncer, &newest); oldest = newest) {
		struct strings seen = {};

		for (chunk = oldest; chunk <= newest; chunk++)
			sync_trace(syncer, chunk, &seen);
		strings_free(&syncer->synced);
		syncer->synced = seen;
	}
}

/* Logs an error and returns NULL on failure. */
struct syncer *syncer_start(int output_fd, struct thread_step prepare)
{
	struct syncer *syncer = xzalloc(sizeof(*syncer));
	int err;

	*syncer = (struct syncer){ .output_fd = output_fd,
				   .lock = PTHREAD_MUTEX_INITIALIZER,
				   .wake = PTHREAD_COND_INITIALIZER };
	err = thread_start(&syncer->thread, prepare,
			   (struct thread_step){ run, syncer });
	if (!err)
		return syncer;
	log_error(err, "cannot start a thread");
	free(syncer);
	return NULL;
}

/*
 * Requests a round of syncing, and does not wait for it. All chunks before
 * @chunk_number must be finished. @syncer may be NULL.
 */
void syncer_request(struct syncer *syncer, u64 chunk_number)
{
	if (!syncer)
		return;
	pthread_mutex_lock(&syncer->lock);
	syncer->is_requested = true;
	syncer->newest_chunk = chunk_number;
	pthread_cond_signal(&syncer->wake);
	pthread_mutex_unlock(&syncer->lock);
}

/* Waits for any round in progress, and frees @syncer, which may be NULL. */
void syncer_stop(struct syncer *syncer)
{
	if (!syncer)
		return;
	pthread_mutex_lock(&syncer->lock);
	syncer->is_stopping = true;
	pthread_cond_signal(&syncer->wake);
	pthread_mutex_unlock(&syncer->lock);
	pthread_join(syncer->thread, NULL);
	strings_free(&syncer->synced);
	free(syncer);
}
