// SPDX-License-Identifier: GPL-2.0-only
#include "format/ctf/style.h"
#include "ftrace/requests.h"
#include "ftrace/tracer.h"
#include "record/options.h"
#include "util/log.h"
#include "util/units.h"

/* Returns the &enum format_feature that the recording needs, or 0 for none. */
unsigned int needed_feature(const struct record_options *options)
{
	if (tracer_is_latency(options->ftrace.tracer))
		return FORMAT_HAS_LATENCY_REPORT;
	return options->context ? FORMAT_HAS_CONTEXT : 0;
}

/* Fails if @format lacks @feature. @format is NULL if it is not chosen yet. */
int check_format(unsigned int feature, const struct format *format)
{
	unsigned int missing = format ? feature & ~format->features : 0;

	if (missing & FORMAT_HAS_CONTEXT)
		return fail(
			"--context needs CTF or JSON lines: %s cannot store it",
			format->title);
	if (missing & FORMAT_HAS_LATENCY_REPORT)
		return fail(
			"a latency tracer reports as text, which only a trace.dat can hold; use -o trace.dat");
	return 0;
}

void record_options_init(struct record_options *options)
{
	*options = (struct record_options){
		.style = DEFAULT_CTF_STYLE,
		.name = DEFAULT_NAME,
		.flush_period = NS_PER_S,
		.snapshot_after = 100 * NS_PER_MS,
		.snapshot_interval = 10 * NS_PER_S,
		.snapshot_limit = KIB * MIB,
	};
}

/*
 * Returns the options of a recording that has only @config, which is one of
 * &record_options.instances. The result shares its memory with both arguments.
 */
struct record_options options_of_instance(const struct record_options *options,
					  const struct ftrace_config *config)
{
	struct record_options one = *options;

	one.ftrace = *config;
	one.instances = (struct ftrace_configs){};
	return one;
}

void ftrace_config_free(struct ftrace_config *config)
{
	requests_free(&config->requests);
	free(config->pids.items);
	strings_free(&config->options);
	strings_free(&config->functions);
	strings_free(&config->graph_functions);
	strings_free(&config->hidden_functions);
}

void record_options_free(struct record_options *options)
{
	struct ftrace_config *config;

	requests_free(&options->snapshot_on);
	free(options->latency_limits.items);
	hook_list_free(&options->profile.hooks);
	ftrace_config_free(&options->ftrace);
	vec_for_each(config, &options->instances)
		ftrace_config_free(config);
	free(options->instances.items);
}
