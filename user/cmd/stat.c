// SPDX-License-Identifier: GPL-2.0-only
/* `ringtap stat`: shows what is set in ftrace's instances and in the recordings. */
#include "cmd/buffers.h"
#include "daemon/client.h"
#include "ftrace/overview.h"
#include "util/log.h"
#include "util/terminal.h"

static const struct cli_option options_table[] = {
	{ .help = "Options; with none, as for -t" },
	{ 'B', NULL, "INSTANCE",
	  "this instance, or the recording that uses it" },
	{ 't', NULL, NULL, "the default recording, or else the top instance" },
	{ OPT_RECORDING_NAME, "name", "NAME", "this recording" },
	{ 'o', NULL, NULL, "also show ftrace's options" },
	{},
};

struct stat_options {
	struct buffer_choice choice;
	bool with_options;
};

static int take_option(void *context, int id, char *text)
{
	struct stat_options *options = context;

	options->with_options |= id == 'o';
	return id == 'o' ? 0 : buffer_choice_take(&options->choice, id, text);
}

static int read_instance(struct instance_overview *overview)
{
	const struct instance *instance = &overview->instance;

	overview->tracer = instance_read_trimmed(instance, "current_tracer");
	overview->is_on = instance_is_on(instance);
	if (event_states_list(instance, &overview->events))
		return -1;
	event_states_read(instance, &overview->events);
	return 0;
}

static int compare_entry(const void *entry, const void *event)
{
	return strcmp(entry, ((const struct recorded_event *)event)->entry);
}

static void copy_event(struct event_state *state,
		       const struct recorded_events *events)
{
	char *entry __autofree = xasprintf("%s:%s", state->system, state->name);
	const struct recorded_event *event =
		bsearch(entry, events->items, events->count, sizeof(*event),
			compare_entry);
	struct buf triggers = {};
	char **trigger;

	if (!event)
		return;
	state->is_hooked = true;
	state->is_enabled = event->place != PLACE_NONE;
	state->filter = event->filter ? xstrdup(event->filter) : NULL;
	vec_for_each(trigger, &event->triggers)
		buf_printf(&triggers, "%s%s", triggers.size ? "\n" : "",
			   *trigger);
	state->triggers = triggers.data;
}

/* tracefs knows nothing of the direct lane, so this asks the recording. */
static int read_recording(struct instance_overview *overview, const char *name,
			  const struct control_reply *reply)
{
	struct recorded_events events;
	struct event_state *state;
	/* The kernel lists the events of the top instance in another order. */
	const struct instance *order = overview->is_top ? top_instance() :
							  &overview->instance;
	int err = daemon_list_events(name, &events) ?:
			  event_states_list(order, &overview->events);

	overview->tracer = xstrdup(reply->tracer);
	overview->is_on = reply->status.state == STATE_RECORDING;
	if (events.count)
		vec_for_each(state, &overview->events)
			copy_event(state, &events);
	overview->functions = events.functions;
	overview->hidden_functions = events.hidden_functions;
	events.functions = events.hidden_functions = (struct strings){};
	recorded_events_free(&events);
	return err;
}

/* Says so if the default recording hides something that is set in the top instance. */
static void note_top_in_use(void)
{
	struct strings events = {};

	instance_read_enabled(top_instance(), &events);
	if (events.count ||
	    !instance_setting_is(top_instance(), "current_tracer", "nop"))
		note("this is the default recording; ftrace's top instance is in use too");
	strings_free(&events);
}

static int print_buffer(const struct buffer *buffer, bool is_top,
			bool with_options, struct buf *out)
{
	struct instance_overview overview = { .is_top = is_top };
	struct control_reply reply;
	int err;

	if (buffer_find_instance(buffer, &overview.instance, &reply))
		return -1;
	if (is_top && *overview.instance.name)
		note_top_in_use();
	if (!is_top)
		buf_printf(out, "%sInstance: %s\n",
			   out->size ? "---------------\n" : "", buffer->label);
	err = buffer->recording ?
		      read_recording(&overview, buffer->recording, &reply) :
		      read_instance(&overview);
	err = err ?: instance_overview_print(&overview, with_options, out);
	instance_overview_free(&overview);
	return err;
}

/* As in trace-cmd, the top instance comes first, and then the others from last to first. */
static int print_buffers(const struct stat_options *options,
			 const struct buffers *buffers)
{
	size_t nr_top = options->choice.has_top, i;
	struct buf out __autobuf = {};

	if (nr_top &&
	    print_buffer(buffers->items, true, options->with_options, &out))
		return -1;
	for (i = buffers->count; i > nr_top; i--)
		if (print_buffer(&buffers->items[i - 1], false,
				 options->with_options, &out))
			return -1;
	print_stack_tracer_state(&out);
	return print_text(&out);
}

static int run(const struct command *command, int argc, char **argv)
{
	struct stat_options options = {};
	struct buffer_choice *choice = &options.choice;
	struct buffers buffers = {};
	int status =
		read_only_options(command, argc, argv, take_option, &options) ?:
			buffer_choice_check(choice);

	choice->has_top |= !choice->name && !choice->instances.count;
	if (status)
		status = status_of_bad_options(status);
	else if (buffers_find(choice, &buffers) ||
		 print_buffers(&options, &buffers))
		status = EXIT_FAILURE;
	buffers_free(&buffers);
	strings_free(&choice->instances);
	return status;
}

const struct command stat_command = {
	.name = "stat",
	.synopsis = "[OPTIONS]",
	.summary =
		"Show what is being traced: events, filters, probes and more",
	.options = { options_table },
	.run = run,
};
