// SPDX-License-Identifier: GPL-2.0-only
#include "ftrace/tracer.h"
#include "record/options.h"
#include "util/log.h"
#include "util/units.h"

/* FORMAT_UNSET if both formats can hold the recording. */
enum output_format only_format_for(const struct record_options *options)
{
	if (tracer_is_latency(options->ftrace.tracer))
		return FORMAT_DAT;
	return options->context ? FORMAT_CTF : FORMAT_UNSET;
}

int check_format(enum output_format only, enum output_format wanted)
{
	if (only == FORMAT_CTF && wanted == FORMAT_DAT)
		return fail(
			"--context needs CTF: a trace.dat has no place for it");
	if (only == FORMAT_DAT && wanted == FORMAT_CTF)
		return fail(
			"a latency tracer reports as text, which only a trace.dat can hold; use -o trace.dat");
	return 0;
}

static void free_requests(struct event_requests *requests)
{
	struct event_request *request;

	vec_for_each(request, requests) {
		free(request->pattern);
		free(request->filter);
		strings_free(&request->triggers);
	}
	free(requests->items);
}

void record_options_init(struct record_options *options)
{
	*options = (struct record_options){
		.name = DEFAULT_NAME,
		.flush_period = NS_PER_S,
		.snapshot_after = 100 * NS_PER_MS,
		.snapshot_interval = 10 * NS_PER_S,
		.snapshot_limit = KIB * MIB,
	};
}

void record_options_free(struct record_options *options)
{
	struct ftrace_config *config = &options->ftrace;

	free_requests(&options->snapshot_on);
	free_requests(&config->requests);
	free(config->pids.items);
	strings_free(&config->options);
	strings_free(&config->functions);
	strings_free(&config->graph_functions);
	strings_free(&config->hidden_functions);
}
