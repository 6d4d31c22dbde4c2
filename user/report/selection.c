// SPDX-License-Identifier: GPL-2.0-only
#include "report/selection.h"
#include "schema/tep_guard.h"

/* Task, task with interrupts off, softirq, hardirq and NMI. */
#define NR_CONTEXTS 5

struct selector {
	const struct report_selection *selection;
	struct machine_teps *teps;
	/* The fields that name the task that an event is about. */
	struct field_key pid;
	struct field_key next_pid;
	/*
	 * For each CPU and context, whether the last event passed the filters.
	 * If it did, its stack traces pass too.
	 */
	bool is_shown[MAX_CPUS][NR_CONTEXTS];
};

static bool chooses_tasks(const struct report_selection *selection)
{
	return selection->tids.count || selection->comms.count;
}

static bool has_filters(const struct report_selection *selection)
{
	return selection->wanted.count || selection->unwanted.count;
}

bool report_selection_is_everything(const struct report_selection *selection)
{
	return !has_filters(selection) && !chooses_tasks(selection) &&
	       !selection->hidden_flags;
}

void report_selection_free(struct report_selection *selection)
{
	filters_free(&selection->wanted);
	filters_free(&selection->unwanted);
	free(selection->tids.items);
	strings_free(&selection->comms);
}

/*
 * The arguments must outlive the result. Returns NULL after a message, if a filter
 * does not fit the trace.
 */
struct selector *selector_open(const struct report_selection *selection,
			       struct machine_teps *teps,
			       struct event_reader *reader)
{
	struct selector *selector;

	if (has_filters(selection)) {
		struct tep_handle *tep = machine_teps_all_formats(teps);

		if (filters_bind(&selection->wanted, tep) ||
		    filters_bind(&selection->unwanted, tep))
			return NULL;
	}
	selector = xzalloc(sizeof(*selector));
	selector->selection = selection;
	selector->teps = teps;
	if (chooses_tasks(selection)) {
		selector->pid = event_reader_key(reader, "*", "pid");
		selector->next_pid = event_reader_key(reader, "*", "next_pid");
	}
	return selector;
}

/*
 * Returns the context that an event occurred in. A stack trace belongs to the
 * last event of the same context, because an interrupt can occur between the
 * two. The last events of an interrupt are flagged as task context, but with
 * interrupts off, so that state counts as a separate context.
 */
static unsigned int context_of(u8 flags)
{
	if (flags & RECORD_IN_NMI)
		return 4;
	if (flags & RECORD_IN_HARDIRQ)
		return 3;
	return flags & RECORD_IN_SOFTIRQ ? 2 : !!(flags & RECORD_IRQS_OFF);
}

static bool is_stack(const struct event_class *class)
{
	return streq(class->system, "ftrace") &&
	       (streq(class->name, "kernel_stack") ||
		streq(class->name, "user_stack"));
}

static bool is_chosen_task(const struct report_selection *selection,
			   const struct event *event, s32 tid)
{
	const char *name = event_task_name(event, tid);
	const s32 *chosen;

	vec_for_each(chosen, &selection->tids)
		if (*chosen == tid)
			return true;
	return name && strings_have(&selection->comms, name);
}

static bool names_chosen_task(const struct report_selection *selection,
			      const struct event *event, struct field_key key)
{
	return event_has(event, key) &&
	       is_chosen_task(selection, event, event_int(event, key));
}

static bool concerns_chosen_task(const struct selector *selector,
				 const struct event *event)
{
	const struct report_selection *selection = selector->selection;

	return chooses_tasks(selection) &&
	       (is_chosen_task(selection, event, event_tid(event)) ||
		names_chosen_task(selection, event, selector->pid) ||
		names_chosen_task(selection, event, selector->next_pid));
}

/* With @is_wanted, only the filters after -v can still reject @event. */
static bool passes_filters(const struct selector *selector,
			   const struct event *event, bool is_wanted)
{
	const struct report_selection *selection = selector->selection;
	struct tep_record record;
	struct tep_event *format;

	if (!has_filters(selection))
		return is_wanted;
	format = machine_teps_load(selector->teps, event, &record);
	tep_guard_enter(event->class);
	is_wanted = (is_wanted ||
		     filters_match(&selection->wanted, format, &record)) &&
		    !filters_match(&selection->unwanted, format, &record);
	tep_guard_leave();
	return is_wanted;
}

/*
 * Call this for each event in order, but not for a loss. The reader must not have
 * &event_reader.is_selected.
 */
bool selector_accepts(struct selector *selector, const struct event *event)
{
	const struct report_selection *selection = selector->selection;
	u8 flags = event->record.data[RECORD_FLAGS];
	bool *is_shown = &selector->is_shown[event->cpu][context_of(flags)];
	bool passes = passes_filters(
		selector, event,
		(!selection->wanted.count && !chooses_tasks(selection)) ||
			(is_stack(event->class) && *is_shown) ||
			concerns_chosen_task(selector, event));

	if (!is_stack(event->class))
		*is_shown = passes;
	return passes && !(flags & selection->hidden_flags);
}

void selector_close(struct selector *selector)
{
	free(selector);
}
