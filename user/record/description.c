// SPDX-License-Identifier: GPL-2.0-only
#include "capture/proc.h"
#include "ftrace/tracefs.h"
#include "ftrace/tracer.h"
#include "record/description.h"
#include "util/log.h"

/* At least this many of the tasks that have exited keep their names. */
#define NAMES_KEPT 32768

static void describe_names(struct session *session)
{
	struct buf *cmdlines = &session->trace.texts[TEXT_CMDLINES];
	struct task_names all = {};

	task_names_add_all(&all, &session->older_names);
	task_names_add_all(&all, &session->names);
	task_names_print(&all, cmdlines);
	task_names_free(&all);
}

/* Forgets the names that no task has had since the call before. */
void age_task_names(struct session *session)
{
	task_names_free(&session->older_names);
	session->older_names = session->names;
	session->names = (struct task_names){};
}

/* For a recording that may never end, and holds only its newest events. */
void bound_task_names(struct session *session)
{
	if (session->names.count > NAMES_KEPT)
		age_task_names(session);
}

static bool has_block_events(const struct schema *schema)
{
	struct event_class **class;

	vec_for_each(class, &schema->classes)
		if (streq((*class)->system, "block"))
			return true;
	return false;
}

static u32 expected_tags(const struct session *session)
{
	const struct ftrace_config *config = &session->options->ftrace;
	u32 tags = config->tracer || config->event_stacks ? TAG_NEEDS_SYMBOLS :
							    0;
	const struct event_request *request;
	struct event_class **class;

	/* A trigger may take a stack. */
	vec_for_each(request, &config->requests)
		if (request->triggers.count)
			tags |= TAG_NEEDS_SYMBOLS;
	vec_for_each(class, &session->trace.schema.classes)
		if (!streq((*class)->system, "ftrace"))
			tags |= (*class)->plan->tags;
	return tags;
}

/* An option can add stacks, and a shared instance can get any event. */
static void watch_code(struct session *session)
{
	const struct ftrace_config *config = &session->options->ftrace;

	if (session->code.is_on || config->as_found)
		return;
	if (expected_tags(session) & TAG_NEEDS_SYMBOLS ||
	    config->options.count || !session->ftrace.is_private)
		code_watch_start(&session->code, &session->loop,
				 session->used_module ?
					 session->capture->notification_fd :
					 -1);
}

/*
 * Notes what exists, for the state dump of the next trace; and the names, which
 * that has even if it is cut off. Unless it begins now, tasks' states are unknown.
 */
void describe_start(struct session *session, bool is_now)
{
	struct buf *state = &session->trace.texts[TEXT_STATE];
	struct capture *capture = session->capture;
	struct task_list tasks = {};
	struct ringtap_task *task;

	if (session->ftrace.last_boot.holds_events)
		return;
	watch_code(session);
	buf_resize(state, 0);
	capture->ops->collect_names(capture, &session->names, false);
	capture->ops->list_tasks(capture, &tasks);
	vec_for_each(task, &tasks) {
		if (!is_now)
			task->state = TASK_STATE_UNKNOWN;
		task_names_set(&session->names, task->tid, task->comm);
		state_add_task(state, task);
	}
	free(tasks.items);
	if (has_block_events(&session->trace.schema))
		proc_add_disks(state);
	describe_names(session);
}

/* A module is coming or going, and waits for this; or one may soon go unseen. */
void describe_code(struct session *session)
{
	watch_code(session);
	if (session->code.is_on)
		code_watch_look(&session->code);
}

/* The symbols are far larger than most traces, and slow to read. */
int describe_addresses(struct session *session, u32 tags)
{
	const struct last_boot *last_boot = &session->ftrace.last_boot;
	int err = tracefs_read("printk_formats",
			       &session->trace.texts[TEXT_PRINTK_FORMATS]);

	if (last_boot->holds_events) {
		/* Only the symbols tell how far the kernel has moved. */
		tracefs_read_symbols(&session->trace);
		last_boot_move_addresses(last_boot, &session->trace);
	} else if (tags & TAG_NEEDS_SYMBOLS) {
		code_watch_describe(&session->code);
	}
	return err;
}

/* For a trace that leaves this machine, and so cannot be given them later. */
void describe_symbols_early(struct session *session)
{
	describe_addresses(session, expected_tags(session));
}

/* ftrace's own figures, with the direct lane's losses, which it cannot know. */
static void describe_cpus(struct session *session)
{
	struct buf *all = &session->trace.texts[TEXT_CPU_STATS];
	struct buf stats __autobuf = {};
	struct reader **reader;
	struct cpus online;
	u32 cpu;

	if (!cpus_read(&online, "online"))
		for_each_cpu(cpu, &online)
			session->trace.nr_cpus = cpu + 1;

	buf_resize(all, 0);
	vec_for_each(reader, &session->readers.list) {
		const struct tally tally = reader_tally(*reader);

		cpu = (*reader)->cpu;
		session->trace.nr_cpus = max_u64(session->trace.nr_cpus,
						 cpu + 1);
		instance_read_stats(&session->ftrace.instance, cpu, &stats);
		buf_printf(
			all,
			"CPU: %u\n%sringtap events: %llu\nringtap lost: %llu\n",
			cpu, buf_text(&stats), tally.events,
			tally_lost(&tally));
		buf_add(all, "", 1);
	}
}

/* Completes it for the events so far, which have these TAG_* bits. */
int describe_end(struct session *session, u32 tags)
{
	const struct instance *instance = &session->ftrace.instance;
	struct buf *texts = session->trace.texts;

	/* The last boot's pids have other tasks now. */
	if (!session->ftrace.last_boot.holds_events)
		session->capture->ops->collect_names(session->capture,
						     &session->names, true);
	/* Such a buffer may hold events that are off by now. */
	if (session->options->ftrace.as_found)
		session->trace.schema.tags |= tags;
	describe_names(session);
	describe_cpus(session);
	if (tracer_is_latency(session->options->ftrace.tracer) &&
	    instance_read(instance, "trace", &texts[TEXT_LATENCY]))
		return fail("cannot read the tracer's report from %s",
			    instance->path);
	return describe_addresses(session, tags);
}
