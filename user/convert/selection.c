// SPDX-License-Identifier: GPL-2.0-only
/* Checks the user's selection of events, CPUs and output against the input. */
#include <unistd.h>

#include "convert/convert.h"
#include "schema/pattern.h"
#include "util/log.h"
#include "util/path.h"

static bool any_matches(const struct strings *patterns,
			const struct event_class *class)
{
	char **pattern;

	vec_for_each(pattern, patterns)
		if (pattern_matches(*pattern, class->system, class->name))
			return true;
	return false;
}

/* Implements &slice_options.wants. */
bool convert_wants(const struct slice_options *slice,
		   const struct event_class *class)
{
	const struct convert_options *options =
		container_of(slice, struct convert_options, slice);

	return (!options->wanted.count ||
		any_matches(&options->wanted, class)) &&
	       !any_matches(&options->unwanted, class);
}

static int check_patterns(const struct strings *patterns, const char *label,
			  const struct schema *schema)
{
	struct event_class **class;
	char **pattern;

	vec_for_each(pattern, patterns) {
		bool found = false;

		vec_for_each(class, &schema->classes)
			found |= pattern_matches(*pattern, (*class)->system,
						 (*class)->name);
		if (!found)
			return fail(
				"%s has no event that matches '%s'; `ringtap info` lists its events",
				label, *pattern);
	}
	return 0;
}

int convert_check_input(const struct convert_options *options,
			const struct trace *trace, const struct format *format)
{
	char *label __autofree = converts_stream(options) ?
					 xstrdup("the stream") :
					 trace_list_label(&options->in);
	bool can_hold_report = format->features & FORMAT_HAS_LATENCY_REPORT;
	char *purpose __autofree = xasprintf("convert to %s", format->title);
	u32 first_cpu = cpus_next(&options->cpus, 0);
	u32 absent_cpu = cpus_next(&options->cpus, trace->nr_cpus);

	if (trace->texts[TEXT_LATENCY].size &&
	    (!can_hold_report || slice_is_wanted(&options->slice)))
		return fail(
			"%s holds the text report of a latency tracer, and no events to %s; `ringtap report` prints it",
			label, can_hold_report ? "choose from" : purpose);
	if (options->slice.cpus && first_cpu >= trace->nr_cpus)
		return fail("%s has no CPU %u: it has %u", label, first_cpu,
			    trace->nr_cpus);
	if (absent_cpu < MAX_CPUS)
		warning("%s has no CPU %u: it has %u", label, absent_cpu,
			trace->nr_cpus);
	return check_patterns(&options->wanted, label, &trace->schema) ?:
		       check_patterns(&options->unwanted, label,
				      &trace->schema);
}

/* Fails if writing @out would change one of @traces. */
int convert_check_overlap(const struct trace_list *traces, const char *out)
{
	char *old __autofree = xasprintf("%s.old", out);
	char **in;

	vec_for_each(in, &traces->arguments) {
		if (paths_overlap(*in, out))
			return fail(
				"the output %s would change the input %s; choose another",
				out, *in);
		if (!access(out, F_OK) && paths_overlap(*in, old))
			return fail(
				"keeping the earlier %s would replace the input %s; choose another output",
				out, *in);
	}
	return 0;
}
