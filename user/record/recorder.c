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
#include "util/units.h"

/* A short recording is over by then, and need not wait for the disk. */
#define SYNC_DELAY_NS NS_PER_S
/* An event has its time a little before a flush can see it. */
#define LIVE_MARGIN_MS 50

static int declare(void *output)
{
	struct recorder *rec = container_of(output, struct recorder, output);

	waiter_call_in(&rec->sync, SYNC_DELAY_NS);
	return chunk_declare(rec->chunk);
}

static int take_notifications(struct session_output *output, u32 notices)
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

	syncer_ask(rec->syncer, rec->chunks.number);
	return 0;
}

/* A flush only reads the buffers, and so interrupts no other CPU. */
static int flush(struct waiter *waiter)
{
	struct recorder *rec = container_of(waiter, struct recorder,
					    flush_round);

	waiter_call_in(waiter, rec->session->options->flush_period);
	return readers_pump(&rec->session->readers, PUMP_FLUSH) ?:
		       ask_for_sync(&rec->sync);
}

static int flush_live(struct waiter *waiter)
{
	struct recorder *rec = container_of(waiter, struct recorder,
					    live_round);
	struct session *session = rec->session;
	u64 margin = session->trace.clock.frequency / 1000 * LIVE_MARGIN_MS;
	u64 now = session_now(session),
	    settled = margin ? now - min_u64(now, margin) : rec->last_round;
	int err;

	waiter_call_in(waiter, session->options->live_period);
	rec->last_round = now;
	if (readers_pump(&session->readers, PUMP_FLUSH))
		return -1;

	readers_hold(&session->readers, true);
	err = store_idle(rec->chunk->ctf.store, settled);
	readers_hold(&session->readers, false);
	return err ? fail_with(err, "cannot write to %s", rec->target->label) :
		     0;
}

/* Returns the folder, and sets &recorder.chunk_name. */
static int make_chunk_folder(struct recorder *rec)
{
	int fd;

	rec->chunk_name = series_next_name(&rec->chunks);
	fd = create_private_directory(rec->chunks.dir_fd, rec->chunk_name);
	return fd < 0 ? fail_with(fd, "cannot make %s/%s", rec->target->label,
				  rec->chunk_name) :
			fd;
}

static struct store *open_chunk_store(struct recorder *rec)
{
	int fd __autoclose = make_chunk_folder(rec);

	return fd < 0 ? NULL : directory_store_open(fd, rec->target->label);
}

/* A recording that is rotated unexpectedly becomes its own first chunk. */
static int move_into_chunk(struct recorder *rec)
{
	int fd __autoclose = make_chunk_folder(rec);
	int err = 0;

	if (fd < 0)
		return -1;
	/* The readers wait, for the same reason as in publish(). */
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
		waiter_call_in(&rec->rotation, options->rotate_time);
	waiter_call_in(&rec->sync, SYNC_DELAY_NS);
	return 0;
}

static int end_chunk(struct recorder *rec, struct chunk *chunk,
		     const char *name, bool is_whole)
{
	int err = chunk_close(chunk, is_whole, &rec->totals);

	if (name)
		series_add(&rec->chunks, name);
	return err;
}

/* The next chunk is ready before the readers leave this one, so none waits. */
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
	/* What it finds was lost from the old chunk. */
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
	/* The old chunk may have filled just now. */
	eventfd_read(rec->rotation.fd, &unused);
	if (rec->chunk->full_size &&
	    chunk_size(rec->chunk) >= rec->chunk->full_size)
		waiter_call_in(&rec->rotation, 0);

	err |= describe_end(session, readers_tally(&session->readers).tags);
	err |= end_chunk(rec, old, old_name, !err);
	age_task_names(session);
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
	loop_add(loop, &rec->flush_round, -1, flush);
	loop_add(loop, &rec->live_round, -1, flush_live);
	if (options->flush_period)
		waiter_call_in(&rec->flush_round, options->flush_period);
	if (options->live_period)
		waiter_call_in(&rec->live_round, options->live_period);
	return rec->rotation.fd < 0 ?
		       fail_with(errno, "cannot make an eventfd") :
		       0;
}

static u32 first_cpu(const struct record_options *options)
{
	return options->ftrace.has_cpus ? cpus_next(&options->ftrace.cpus, 0) :
					  0;
}

/* On 9p, a reader could make no file while the folder is being renamed. */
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

static int begin(struct recorder *rec)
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
	/* The dump has to be its stream's first packet, so it goes in first. */
	if (options->live_period &&
	    ctf_sink_dump_state(&rec->chunk->ctf, RINGTAP_LANE_RING,
				first_cpu(options)))
		return -1;
	if (store_start(store, session->trace.begin, session_hide_thread,
			session))
		return -1;
	if (target->kind == TARGET_DISK) {
		rec->syncer = syncer_start(
			target->dest.work_fd,
			(struct thread_step){ session_hide_thread, session });
		if (!rec->syncer)
			return -1;
	}

	rec->output = (struct session_output){ .sink = &rec->chunk->sink,
					       .declare = declare,
					       .noticed = take_notifications };
	return session_start(session, &rec->output) ?: publish(rec);
}

static void release(struct recorder *rec)
{
	syncer_stop(rec->syncer);
	close_fd(&rec->rotation.fd);
	series_free(&rec->chunks);
	free(rec->chunk_name);
}

/* On success, session_run() and recorder_finish() follow. */
int recorder_start(struct recorder *rec, struct session *session,
		   struct target *target)
{
	*rec = (struct recorder){ .session = session, .target = target };
	if (!begin(rec))
		return 0;

	session_stop(session);
	if (rec->chunk)
		chunk_close(rec->chunk, false, &rec->totals);
	release(rec);
	return -1;
}

/* @err is how the run went. Returns the program's exit status. */
int recorder_finish(struct recorder *rec, int err)
{
	struct session *session = rec->session;
	int status = EXIT_FAILURE;

	err |= session_stop(session);
	err |= describe_end(session, readers_tally(&session->readers).tags);
	session_release(session);
	err |= end_chunk(rec, rec->chunk, rec->chunk_name, !err);

	if (err || target_convert(rec->target, &rec->totals.bytes)) {
		target_keep_remains(rec->target);
	} else {
		status = summary_print(session, &rec->totals);
		if (rec->chunks.number)
			note("in %llu chunks, of which the newest %llu stay",
			     rec->chunks.number,
			     rec->chunks.number - rec->chunks.nr_removed);
		target_print_viewer(rec->target);
	}
	release(rec);
	return status;
}
