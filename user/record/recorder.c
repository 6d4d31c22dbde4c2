// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdio.h>
#include <sys/eventfd.h>

#include "ftrace/clock.h"
#include "record/description.h"
#include "record/recorder.h"
#include "record/summary.h"
#include "transport/ctf_files.h"
#include "transport/directory.h"
#include "util/io.h"
#include "util/log.h"
#include "util/private_file.h"
#include "util/units.h"

/*
 * The first sync is delayed by this long, so that a short recording can end
 * without waiting for the disk.
 */
#define SYNC_DELAY_NS NS_PER_S
/*
 * An event gets its timestamp shortly before it is committed. After a flush,
 * only events older than this margin are certain to have been read.
 */
#define LIVE_MARGIN_MS 50

static int declare(void *output)
{
	struct recorder *rec = container_of(output, struct recorder, output);

	waiter_set_timeout(&rec->sync, SYNC_DELAY_NS);
	return chunk_declare(rec->chunk);
}

static int take_notifications(struct session_output *output, u32 notifications)
{
	struct recorder *rec = container_of(output, struct recorder, output);

	if (rec->target->kind == TARGET_COLLECTOR ||
	    rec->session->options->max_cpu_size)
		bound_task_names(rec->session);
	return 0;
}

static int ask_for_sync(struct waiter *waiter)
{
	struct recorder *rec = container_of(waiter, struct recorder, sync);

	syncer_request(rec->syncer, rec->chunks.number);
	return 0;
}

/* A flush only reads the buffers, so it sends no IPI to other CPUs. */
static int flush(struct waiter *waiter)
{
	struct recorder *rec = container_of(waiter, struct recorder,
					    flush_timer);

	waiter_set_timeout(waiter, rec->session->options->flush_period);
	return readers_pump(&rec->session->readers, PUMP_FLUSH) ?:
		       ask_for_sync(&rec->sync);
}

static int flush_live(struct waiter *waiter)
{
	struct recorder *rec = container_of(waiter, struct recorder,
					    live_timer);
	struct session *session = rec->session;
	u64 margin = session->trace.clock.frequency / 1000 * LIVE_MARGIN_MS;
	u64 now = session_now(session),
	    settled = margin ? now - min_u64(now, margin) :
			       rec->last_live_flush;
	int err;

	waiter_set_timeout(waiter, session->options->live_period);
	rec->last_live_flush = now;
	if (readers_pump(&session->readers, PUMP_FLUSH))
		return -1;

	readers_hold(&session->readers, true);
	err = store_idle(rec->chunk->ctf.store, settled);
	readers_hold(&session->readers, false);
	return err ? fail_with(err, "cannot write to %s", rec->target->label) :
		     0;
}

/* Sets &recorder.chunk_name. Returns the new directory's descriptor, or -1. */
static int make_chunk_folder(struct recorder *rec)
{
	int fd;

	rec->chunk_name = series_next_name(&rec->chunks);
	fd = create_private_directory(rec->chunks.dir_fd, rec->chunk_name);
	return fd < 0 ? fail_with(fd, "cannot create %s/%s", rec->target->label,
				  rec->chunk_name) :
			fd;
}

static struct store *open_chunk_store(struct recorder *rec)
{
	int fd __autoclose = make_chunk_folder(rec);

	return fd < 0 ? NULL : directory_store_open(fd, rec->target->label);
}

/*
 * Handles the first `ringtap rotate` of a recording that was started without
 * chunks: the trace so far is moved into the first chunk's directory.
 */
static int move_into_chunk(struct recorder *rec)
{
	int fd __autoclose = make_chunk_folder(rec);
	int err = 0;

	if (fd < 0)
		return -1;
	/* On 9p, a reader cannot create a file during the rename. */
	readers_hold(&rec->session->readers, true);
	if (renameat(rec->chunks.dir_fd, CTF_DOMAIN_FOLDER, fd,
		     CTF_DOMAIN_FOLDER))
		err = errno;
	readers_hold(&rec->session->readers, false);
	return err ? fail_with(err, "cannot move the trace to %s/%s",
			       rec->target->label, rec->chunk_name) :
		     0;
}

static int begin_chunk(struct recorder *rec, struct store *store)
{
	const struct record_options *options = rec->session->options;
	struct chunk *chunk = chunk_open(rec->session, store);
	eventfd_t unused;

	if (!chunk)
		return -1;
	chunk->full_size = options->rotate_size;
	chunk->full_fd = rec->rotation.fd;
	rec->chunk = chunk;
	eventfd_read(rec->rotation.fd, &unused);
	if (options->rotate_time)
		waiter_set_timeout(&rec->rotation, options->rotate_time);
	waiter_set_timeout(&rec->sync, SYNC_DELAY_NS);
	return 0;
}

static int end_chunk(struct recorder *rec, struct chunk *chunk,
		     const char *name, bool is_complete)
{
	int err = chunk_close(chunk, is_complete, &rec->totals);

	if (name)
		series_add(&rec->chunks, name);
	return err;
}

/*
 * Finishes the current chunk and begins the next. The new chunk is opened
 * before the readers switch, and the old one is completed afterwards, so that
 * no reader waits for metadata to be written.
 */
int recorder_rotate(struct recorder *rec)
{
	struct session *session = rec->session;
	struct chunk *old = rec->chunk;
	char *old_name __autofree = NULL;
	eventfd_t unused;
	int err;

	if (!rec->chunk_name && move_into_chunk(rec))
		return -1;
	old_name = rec->chunk_name;
	/* Check for losses now, so that they are counted in the old chunk. */
	instance_watch_check_all(session->capture->watch);

	session->trace.begin = session_now(session);
	clock_follow_wall(&session->ftrace.instance, &session->trace.clock);
	describe_start(session, true);
	if (begin_chunk(rec, open_chunk_store(rec))) {
		if (rec->chunk_name != old_name)
			free(rec->chunk_name);
		rec->chunk_name = xstrdup(old_name);
		return -1;
	}
	err = readers_switch(&session->readers, &rec->chunk->sink,
			     session->trace.begin);
	/*
	 * The old chunk may have signalled that it is full during the switch.
	 * Discard that signal, and check the new chunk's size directly.
	 */
	eventfd_read(rec->rotation.fd, &unused);
	if (rec->chunk->full_size &&
	    chunk_size(rec->chunk) >= rec->chunk->full_size)
		waiter_set_timeout(&rec->rotation, 0);

	err |= describe_end(session, readers_tally(&session->readers).tags);
	err |= end_chunk(rec, old, old_name, !err);
	age_task_names(session);
	mapping_watch_age(&session->mappings);
	return err;
}

static int rotate_when_due(struct waiter *waiter)
{
	return recorder_rotate(container_of(waiter, struct recorder, rotation));
}

static int add_waiters(struct recorder *rec)
{
	struct loop *loop = &rec->session->loop;
	const struct record_options *options = rec->session->options;

	loop_add(loop, &rec->rotation, eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
		 rotate_when_due);
	loop_add(loop, &rec->sync, -1, ask_for_sync);
	loop_add(loop, &rec->flush_timer, -1, flush);
	loop_add(loop, &rec->live_timer, -1, flush_live);
	if (options->flush_period)
		waiter_set_timeout(&rec->flush_timer, options->flush_period);
	if (options->live_period)
		waiter_set_timeout(&rec->live_timer, options->live_period);
	return rec->rotation.fd < 0 ?
		       fail_with(errno, "cannot create an eventfd") :
		       0;
}

static u32 first_cpu(const struct record_options *options)
{
	return options->ftrace.has_cpus ? cpus_next(&options->ftrace.cpus, 0) :
					  0;
}

/*
 * Gives the output its final name. The readers are locked meanwhile, because on
 * 9p they cannot create a file while its directory is being renamed.
 */
static int publish(struct recorder *rec)
{
	int err;

	if (target_make_room(rec->target))
		return -1;
	readers_hold(&rec->session->readers, true);
	err = target_publish(rec->target);
	readers_hold(&rec->session->readers, false);
	return err;
}

static int set_up(struct recorder *rec)
{
	struct session *session = rec->session;
	const struct record_options *options = session->options;
	struct target *target = rec->target;
	struct store *store;

	if (add_waiters(rec) || target_prepare(target, options->temp_dir))
		return -1;
	rec->chunks = (struct series){ target->dest.work_fd, target->label,
				       CHUNK_PREFIX, options->keep_count,
				       options->max_cpu_size *
					       sysconf(_SC_NPROCESSORS_ONLN) };
	store = options->rotate_size || options->rotate_time ?
			open_chunk_store(rec) :
			target_open_store(target, options->name,
					  options->live_period);
	if (!store)
		return -1;
	if (session_set_up(session)) {
		store->ops->close(store);
		return -1;
	}
	describe_start(session, !options->ftrace.as_found);
	if (target->kind != TARGET_DISK)
		describe_symbols_early(session);
	if (begin_chunk(rec, store))
		return -1;
	/* The state dump must be the first packet of its stream. */
	if (options->live_period &&
	    ctf_sink_dump_state(&rec->chunk->ctf, RINGTAP_LANE_RING,
				first_cpu(options)))
		return -1;
	return store_start(store, session->trace.begin, session_hide_thread,
			   session);
}

/* Starts the threads, tracing and the command. After a failure, call recorder_abandon(). */
int recorder_begin(struct recorder *rec)
{
	struct session *session = rec->session;
	struct target *target = rec->target;

	if (target->kind == TARGET_DISK) {
		rec->syncer = syncer_start(
			target->dest.work_fd,
			(struct thread_step){ session_hide_thread, session });
		if (!rec->syncer)
			return -1;
	}

	rec->output = (struct session_output){ .sink = &rec->chunk->sink,
					       .declare = declare,
					       .notify = take_notifications };
	return session_start(session, &rec->output) ?: publish(rec);
}

static void release(struct recorder *rec)
{
	syncer_stop(rec->syncer);
	close_fd(&rec->rotation.fd);
	series_free(&rec->chunks);
	free(rec->chunk_name);
}

/* Ends a recorder that could not start. */
void recorder_abandon(struct recorder *rec)
{
	session_stop(rec->session);
	if (rec->chunk)
		chunk_close(rec->chunk, false, &rec->totals);
	release(rec);
}

/* Prepares the output and ftrace. On success, recorder_begin() comes next. */
int recorder_set_up(struct recorder *rec, struct session *session,
		    struct target *target)
{
	*rec = (struct recorder){ .session = session, .target = target };
	if (!set_up(rec))
		return 0;
	recorder_abandon(rec);
	return -1;
}

/*
 * On success, the caller must call recorder_finish(), usually after
 * session_run().
 */
int recorder_start(struct recorder *rec, struct session *session,
		   struct target *target)
{
	if (recorder_set_up(rec, session, target))
		return -1;
	if (!recorder_begin(rec))
		return 0;
	recorder_abandon(rec);
	return -1;
}

/* @err is the result of session_run(). Returns the program's exit status. */
int recorder_finish(struct recorder *rec, int err)
{
	struct session *session = rec->session;
	int status = EXIT_FAILURE;

	err |= session_stop(session);
	err |= describe_end(session, readers_tally(&session->readers).tags);
	session_release(session);
	err |= end_chunk(rec, rec->chunk, rec->chunk_name, !err);

	if (err || target_convert(rec->target, &rec->totals.bytes)) {
		if (!session->options->is_part)
			target_keep_partial(rec->target);
	} else {
		status = summary_print(session, &rec->totals);
		if (rec->chunks.number)
			note("in %llu chunks, of which the newest %llu stay",
			     rec->chunks.number,
			     rec->chunks.number - rec->chunks.nr_removed);
		if (!session->options->is_temporary &&
		    !session->options->is_part)
			target_print_viewer(rec->target);
	}
	release(rec);
	return status;
}
