// SPDX-License-Identifier: GPL-2.0-only
/* `ringtap check-events`: parses the formats of the running kernel. */
#include "cmd/command.h"
#include "ftrace/event_states.h"
#include "ftrace/mount.h"
#include "ftrace/tracefs.h"
#include "report/listing.h"
#include "util/log.h"

static const struct cli_option options_table[] = {
	{ .help = "Options" },
	{ 'N', NULL, NULL, "load no plugins" },
	{},
};

static int take_option(void *options, int id, char *text)
{
	((struct tep_options *)options)->plugins.skips_all = true;
	return 0;
}

static int add_class(struct trace *trace, const struct event_state *event)
{
	struct buf format __autobuf = {};
	int err = tracefs_read_format(event->system, event->name, &format);
	struct event_class *class;

	if (err)
		return fail_with(err, "cannot read the format of %s:%s",
				 event->system, event->name);
	class = event_class_parse(event->system, buf_text(&format),
				  trace->long_size);
	if (!class || !schema_add(&trace->schema, class))
		return fail("cannot parse the format of %s:%s", event->system,
			    event->name);
	return 0;
}

static int check(const struct tep_options *options)
{
	struct event_states events = {};
	const struct event_state *event;
	struct trace trace;
	int err = event_states_list(top_instance(), &events);

	trace_init(&trace);
	trace.long_size = tracefs_long_size();
	vec_for_each(event, &events)
		err |= add_class(&trace, event);
	err |= listing_check_formats(&trace, options);
	trace_free(&trace);
	event_states_free(&events);
	return err;
}

static int run(const struct command *command, int argc, char **argv)
{
	struct tep_options options = {};
	int ret = read_only_options(command, argc, argv, take_option, &options);

	if (ret)
		return status_of_bad_options(ret);
	return tracefs_check_access() || check(&options) ? EXIT_FAILURE :
							   EXIT_SUCCESS;
}

const struct command check_events_command = {
	.name = "check-events",
	.synopsis = "[OPTIONS]",
	.summary = "Check that the formats of this kernel's events can be used",
	.options = { options_table, verbose_option_table },
	.run = run,
};
