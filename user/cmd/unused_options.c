// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/command.h"
#include "cmd/unused_options.h"
#include "ftrace/functions.h"
#include "ftrace/tracer.h"
#include "util/log.h"

/* @format is NULL for a flight recorder without a snapshot trigger. */
void warn_of_unused_for_format(const struct format *format, bool is_flight)
{
	char *reason __autofree = NULL;

	if (!format) {
		warn_if_given(
			"--file-version --all-symbols",
			"on a flight recorder; give it to `ringtap snapshot` or `ringtap extract`");
		return;
	}
	if (format != format_by_name("dat")) {
		reason = xasprintf(
			"on %s; for a trace.dat, name the output *.dat or give --format dat",
			format->title);
		warn_if_given("--file-version --all-symbols", reason);
	}
	if (format != ctf_format) {
		char *for_ctf __autofree = xasprintf("on %s; it is for CTF",
						     format->title);

		warn_if_given(
			"--names --symbols --packetize-metadata --index --ctf-version",
			for_ctf);
	} else if (!is_flight) {
		warn_if_given("--temp", reason);
	}
}

static void warn_of_unused_for_tracer(const struct ftrace_config *config)
{
	const char *tracer = config->tracer ?: "";
	const char *reason = "without a function tracer, such as -p function";

	/*
	 * A shared or kept instance may have a tracer already, or get one
	 * later.
	 */
	if (tracer_is_latency(tracer) ||
	    (!*tracer && (config->instance || config->keep)))
		return;
	warn_if_given("-d", "without a latency tracer");
	if (starts_with(tracer, "function")) {
		if (config->no_ftrace_at_all)
			warning("if -D succeeds in disabling function tracing, -p %s records nothing",
				tracer);
		return;
	}
	if (function_patterns_choose(&config->functions))
		warn_if_given("-l --module", reason);
	warn_if_given("-n", reason);
}

/*
 * @without_readers is the reason why -s and --poll have no effect, or NULL if
 * the recording has reader threads.
 */
void warn_of_unused_in_recording(const struct record_options *options,
				 const char *without_readers)
{
	const struct ftrace_config *config = &options->ftrace, *one;

	/* With several instances, an option may be for another one's tracer. */
	vec_for_each(one, &options->instances)
		if (!config->tracer)
			config = one;
	warn_of_unused_for_tracer(config);
	if (tracer_is_latency(config->tracer))
		warn_if_given(
			"-s --poll -r -m --flush --live",
			"with a latency tracer, which reports only at the end");
	else if (without_readers)
		warn_if_given("-s --poll", without_readers);
	else if (options->busy_poll)
		warn_if_given("-s", "with --poll, which never sleeps");
	if (config->clock && streq(config->clock, "counter"))
		warn_if_given("--date", "with the counter clock");
	if (!config->instance && strings_have(&config->options, "nomarkers"))
		warning("-O nomarkers has no effect without -B, as the markers come from other instances");
	warn_unless_followed("-v", "-e");
}
