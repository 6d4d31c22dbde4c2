// SPDX-License-Identifier: GPL-2.0-only
#include "capture/proc.h"
#include "ftrace/kallsyms.h"
#include "ftrace/tracefs.h"
#include "ftrace/tracer.h"
#include "record/description.h"
#include "util/log.h"

/* The names of at least this many exited tasks are kept. */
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

/* Drops the names of tasks that have not been seen since the previous call. */
void age_task_names(struct session *session)
{
	task_names_free(&session->older_names);
	session->older_names = session->names;
	session->names = (struct task_names){};
}

/*
 * Limits the memory used for task names. This is for a recording that may run
 * forever and that keeps only its newest events.
 */
void bound_task_names(struct session *session)
{
	if (session->names.count > NAMES_KEPT)
		age_task_names(session);
}

/* Looks at the first @count classes. */
static bool has_block_events(const struct schema *schema, size_t count)
{
	size_t i;

	for (i = 0; i < count; i++)
		if (streq(schema->classes.items[i]->system, "block"))
			return true;
	return false;
}

static u32 expected_tags(const struct session *session)
{
	const struct ftrace_config *config = &session->options->ftrace;
	u32 tags = config->tracer || config->event_stacks ? TAG_NEEDS_SYMBOLS :
							    0;
	struct event_class **class;

	/* A trigger may record a stack trace. */
	if (requests_have_triggers(&config->requests))
		tags |= TAG_NEEDS_SYMBOLS;
	vec_for_each(class, &session->trace.schema.classes)
		if (!streq((*class)->system, "ftrace"))
			tags |= (*class)->plan->tags;
	return tags;
}

/* Besides the expected events, an ftrace option can add stack traces. */
static bool may_have_addresses(const struct session *session)
{
	const struct ftrace_config *config = &session->options->ftrace;

	return expected_tags(session) & TAG_NEEDS_SYMBOLS ||
	       config->options.count || config->all_formats;
}

/*
 * Starts tracking symbols if the trace may need them. Other programs can enable
 * any event in a shared instance.
 */
static void watch_code(struct session *session)
{
	const struct ftrace_config *config = &session->options->ftrace;

	if (session->code.is_on || config->as_found)
		return;
	session->code.is_needed = config->tracer || config->event_stacks;
	if (may_have_addresses(session) || !session->ftrace.is_private)
		code_watch_start(&session->code, &session->loop,
				 session->used_module ?
					 session->capture->notification_fd :
					 -1);
}

/*
 * Collects the tasks and disks for the state dump of the next trace. It also
 * stores the task names and the mappings, so that the trace has them even if it
 * is cut off.
 *
 * @is_now is false if the trace begins in the past. The tasks' states at that
 * time are unknown.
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
	if (has_block_events(&session->trace.schema,
			     session->trace.schema.classes.count))
		proc_add_disks(state);
	mapping_watch_describe(&session->mappings);
	describe_names(session);
}

/*
 * Updates the symbols. Call this while a module waits to be loaded or unloaded,
 * and when the recording stops, since later unloads do not wait for the
 * recorder.
 */
void describe_code(struct session *session)
{
	watch_code(session);
	if (session->code.is_on)
		code_watch_check(&session->code);
}

/*
 * Call this when a running recording has new requests, and has had @nr_classes
 * before them. The disks reach the state dump of the next snapshot.
 */
void describe_changes(struct session *session, size_t nr_classes)
{
	const struct schema *schema = &session->trace.schema;

	watch_code(session);
	if (has_block_events(schema, schema->classes.count) &&
	    !has_block_events(schema, nr_classes))
		proc_add_disks(&session->trace.texts[TEXT_STATE]);
}

/*
 * Stores the printk formats, and the symbols if @tags needs them. The symbols
 * are slow to read, and far larger than most traces.
 */
int describe_addresses(struct session *session, u32 tags)
{
	const struct last_boot *last_boot = &session->ftrace.last_boot;
	int err = tracefs_read_printk_formats(
		&session->trace.texts[TEXT_PRINTK_FORMATS]);

	if (last_boot->holds_events) {
		/*
		 * The KASLR offset between the two boots is found from the
		 * symbols.
		 */
		kallsyms_read(&session->trace.texts[TEXT_KALLSYMS]);
		last_boot_move_addresses(last_boot, &session->trace);
	} else if (tags & TAG_NEEDS_SYMBOLS) {
		code_watch_describe(&session->code);
		if (!session->code.core_size && may_have_addresses(session))
			kallsyms_warn_hidden();
	}
	return err;
}

/*
 * Stores the symbols at the start. A trace that is sent to a pipe or a
 * collector needs this, since `ringtap repair` cannot add them on another
 * machine.
 */
void describe_symbols_early(struct session *session)
{
	describe_addresses(session, expected_tags(session));
}

/*
 * Stores ftrace's per-CPU statistics, followed by ringtap's own counts. ftrace
 * does not know about the direct lane's events and losses.
 */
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

/* Completes the side data. @tags has the TAG_* bits of the recorded events. */
int describe_end(struct session *session, u32 tags)
{
	const struct instance *instance = &session->ftrace.instance;
	struct buf *texts = session->trace.texts;

	/* The pids of the last boot belong to other tasks in this boot. */
	if (!session->ftrace.last_boot.holds_events)
		session->capture->ops->collect_names(session->capture,
						     &session->names, true);
	/* An extracted buffer may hold events that have since been disabled. */
	if (session->options->ftrace.as_found)
		session->trace.schema.tags |= tags;
	describe_names(session);
	describe_cpus(session);
	mapping_watch_describe(&session->mappings);
	if (tracer_is_latency(session->options->ftrace.tracer) &&
	    instance_read(instance, "trace", &texts[TEXT_LATENCY]))
		return fail("cannot read the tracer's report from %s",
			    instance->path);
	return describe_addresses(session, tags);
}
