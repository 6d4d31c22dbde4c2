// SPDX-License-Identifier: GPL-2.0-only
#include "model/moves.h"
#include "model/swap.h"
#include "report/machine_tep.h"
#include "report/print_format.h"
#include "schema/format_check.h"
#include "schema/tep_guard.h"

/**
 * struct machine_tep - a handle, and what it was given
 * @machine: see &event.machine
 * @tep: the handle
 * @options: how it was set up
 * @plugins: its plugins
 * @is_added: for each class id, whether @tep was given the class's format
 */
struct machine_tep {
	const struct trace *machine;
	struct tep_handle *tep;
	const struct tep_options *options;
	struct tep_plugin_list *plugins;
	bool is_added[RINGTAP_EXTENDED_ID];
};

struct machine_teps {
	const struct trace *trace;
	const struct tep_options *options;
	/* Each is opened when it is first needed. */
	VEC(struct machine_tep *) handles;
	/*
	 * Set if the trace has the other byte order. libtraceevent expects the
	 * records in the trace's byte order.
	 */
	struct swapper *swapper;
	struct buf record;
};

static enum tep_endian byte_order(bool is_foreign)
{
	return is_foreign != RINGTAP_BIG_ENDIAN ? TEP_BIG_ENDIAN :
						  TEP_LITTLE_ENDIAN;
}

static struct machine_tep *open_handle(const struct machine_teps *teps,
				       const struct trace *machine)
{
	struct machine_tep *handle = xzalloc(sizeof(*handle));
	struct tep_handle *tep = check_allocation(tep_alloc());
	const struct buf *texts = machine->texts;

	handle->machine = machine;
	handle->tep = tep;
	handle->options = teps->options;
	handle->plugins = plugins_load(tep, &teps->options->plugins);
	if (teps->options->nanoseconds)
		tep_set_flag(tep, TEP_NSEC_OUTPUT);
	tep_set_file_bigendian(tep, byte_order(teps->trace->is_foreign));
	tep_set_local_bigendian(tep, byte_order(false));
	tep_set_long_size(tep, (int)machine->long_size);
	tep_set_page_size(tep, (int)machine->page_size);
	tep_set_cpus(tep, (int)machine->nr_cpus);
	if (texts[TEXT_KALLSYMS].size)
		tep_parse_kallsyms(tep, texts[TEXT_KALLSYMS].data);
	if (texts[TEXT_PRINTK_FORMATS].size)
		tep_parse_printk_formats(tep, texts[TEXT_PRINTK_FORMATS].data);
	return handle;
}

static struct machine_tep *find_handle(struct machine_teps *teps,
				       const struct trace *machine)
{
	struct machine_tep **known, *handle;

	vec_for_each(known, &teps->handles)
		if ((*known)->machine == machine)
			return *known;
	handle = open_handle(teps, machine);
	vec_push(&teps->handles, handle);
	return handle;
}

static void add_format(struct machine_tep *handle,
		       const struct event_class *class)
{
	struct buf format __autobuf = {};
	struct tep_event *added;

	if (streq(class->system, NO_FORMAT_SYSTEM) ||
	    !format_head_is_safe(class->format.data))
		return;
	print_format_simplify(class->format.data, &format);
	tep_guard_enter(class);
	tep_parse_event(handle->tep, format.data, format.size, class->system);
	tep_guard_leave();
	added = tep_find_event(handle->tep, class->plan->id);
	if (added)
		plugins_set_style(&handle->options->plugins, added);
}

/* Returns the format of @class, or NULL if libtraceevent cannot parse it. */
static struct tep_event *find_format(struct machine_tep *handle,
				     const struct event_class *class)
{
	if (unlikely(!handle->is_added[class->plan->id]))
		add_format(handle, class);
	handle->is_added[class->plan->id] = true;
	return tep_find_event(handle->tep, class->plan->id);
}

struct machine_teps *machine_teps_open(const struct trace *trace,
				       const struct tep_options *options)
{
	struct machine_teps *teps = xzalloc(sizeof(*teps));

	teps->trace = trace;
	teps->options = options;
	teps->swapper = trace->is_foreign ? swapper_open(trace) : NULL;
	return teps;
}

/* Returns a handle that has all formats of the trace, whichever machine has them. */
struct tep_handle *machine_teps_all_formats(struct machine_teps *teps)
{
	struct machine_tep *handle = find_handle(teps, teps->trace);
	struct event_class **class;

	vec_for_each(class, &teps->trace->schema.classes)
		find_format(handle, *class);
	return handle->tep;
}

/*
 * Passes the name of the event's task to libtraceevent. This is done for each
 * event, because names change during a live trace.
 */
static void update_task_name(struct tep_handle *tep, const struct event *event,
			     struct tep_record *record)
{
	int tid = tep_data_pid(tep, record);
	const char *name = event_task_name(event, tid);

	if (name && !streq(name, tep_data_comm_from_pid(tep, tid)))
		tep_override_comm(tep, name, tid);
}

/*
 * Copies @event into @record, whose data is valid until the next call. Returns the
 * event's format, or NULL if libtraceevent has none.
 */
struct tep_event *machine_teps_load(struct machine_teps *teps,
				    const struct event *event,
				    struct tep_record *record)
{
	const struct buf *moves = &event->machine->texts[TEXT_MOVES];
	struct tep_event *format =
		find_format(find_handle(teps, event->machine), event->class);
	struct buf *data = &teps->record;

	data->size = 0;
	buf_add(data, event->record.data, event->record.size);
	if (unlikely(moves->size))
		moves_apply(moves, event->class, event->ticks, data);
	memset(buf_reserve(data, RECORD_SLACK), 0, RECORD_SLACK);
	if (teps->swapper)
		swap_record(teps->swapper, (u8 *)data->data, data->size,
			    TO_FOREIGN);
	*record = (struct tep_record){
		.ts = event_time(event),
		.data = data->data,
		.size = (int)round_up(data->size, sizeof(u32)),
		.cpu = (int)event->cpu,
	};
	if (!format)
		return NULL;
	tep_guard_enter(event->class);
	update_task_name(format->tep, event, record);
	tep_guard_leave();
	return format;
}

void machine_teps_close(struct machine_teps *teps)
{
	struct machine_tep **handle;

	vec_for_each(handle, &teps->handles) {
		tep_unload_plugins((*handle)->plugins, (*handle)->tep);
		tep_free((*handle)->tep);
		free(*handle);
	}
	free(teps->handles.items);
	swapper_close(teps->swapper);
	buf_free(&teps->record);
	free(teps);
}
