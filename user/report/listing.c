// SPDX-License-Identifier: GPL-2.0-only
#include "report/listing.h"
#include "util/io.h"
#include "util/log.h"
#include "util/terminal.h"

#define OWN_SYSTEM "ftrace"

/* @table is TEXT_KALLSYMS or TEXT_PRINTK_FORMATS. libtraceevent sorts and prints it. */
void listing_print_table(const struct trace *trace, enum trace_text table)
{
	struct tep_handle *tep = check_allocation(tep_alloc());
	struct buf text __autobuf = {};

	add_for_output(&text, STDOUT_FILENO, &trace->texts[table]);
	if (table == TEXT_KALLSYMS) {
		tep_parse_kallsyms(tep, buf_text(&text));
		tep_print_funcs(tep);
	} else {
		tep_parse_printk_formats(tep, buf_text(&text));
		tep_print_printk(tep);
	}
	tep_free(tep);
}

void listing_add_event_names(const struct trace *trace,
			     const struct tep_options *options, struct buf *out)
{
	struct machine_teps *teps = machine_teps_open(trace, options);
	struct tep_event **event = tep_list_events(
		machine_teps_all_formats(teps), TEP_EVENT_SORT_SYSTEM);

	for (; event && *event; event++)
		buf_printf(out, "%s:%s\n", (*event)->system, (*event)->name);
	machine_teps_close(teps);
}

/* [SYSTEM:]EVENT. Without the colon, one expression stands for both, and either may match. */
struct format_pattern {
	regex_t system;
	regex_t event;
	bool needs_both;
};

static int compile_pattern(struct format_pattern *pattern, const char *text)
{
	const char *colon = strchr(text, ':');
	char *system __autofree = xstrndup(text, strcspn(text, ":"));
	char *error __autofree = regex_compile(&pattern->system, system,
					       REGEX_FOR_NAMES);

	pattern->needs_both = colon;
	if (!error) {
		error = regex_compile(&pattern->event, colon ? colon + 1 : text,
				      REGEX_FOR_NAMES);
		if (!error)
			return 0;
		regfree(&pattern->system);
	}
	return fail("cannot use '%s' as a regular expression for --event: %s",
		    text, error);
}

static void free_pattern(struct format_pattern *pattern)
{
	regfree(&pattern->system);
	regfree(&pattern->event);
}

int listing_check_pattern(const char *text)
{
	struct format_pattern pattern;

	if (compile_pattern(&pattern, text))
		return -1;
	free_pattern(&pattern);
	return 0;
}

static bool is_listed(const struct format_pattern *pattern,
		      const struct event_class *class)
{
	bool by_system = !regexec(&pattern->system, class->system, 0, NULL, 0);
	bool by_name = !regexec(&pattern->event, class->name, 0, NULL, 0);

	if (streq(class->system, NO_FORMAT_SYSTEM))
		return false;
	return pattern->needs_both ? by_system && by_name :
				     by_system || by_name;
}

/*
 * trace-cmd leaves out the formats of ftrace's own events. Here they are printed
 * if @text names their system.
 */
int listing_add_formats(const struct trace *trace, const char *text,
			struct buf *out)
{
	bool wants_own = !strncasecmp(text, OWN_SYSTEM, strlen(OWN_SYSTEM));
	struct format_pattern pattern;
	struct event_class **class;
	const char *system = "";

	if (compile_pattern(&pattern, text))
		return -1;
	vec_for_each(class, &trace->schema.classes) {
		if (!is_listed(&pattern, *class) ||
		    (!wants_own && streq((*class)->system, OWN_SYSTEM)))
			continue;
		if (!streq((*class)->system, system))
			buf_printf(out, "\nsystem: %s\n", (*class)->system);
		system = (*class)->system;
		buf_printf(out, "%s\n", (*class)->format.data);
	}
	free_pattern(&pattern);
	if (!out->size)
		note("no format matches; those of ftrace's own events need --event " OWN_SYSTEM
		     ":EVENT");
	return 0;
}

/* As in trace-cmd, it is no failure if only the print format cannot be used. */
int listing_check_formats(const struct trace *trace,
			  const struct tep_options *options)
{
	struct machine_teps *teps = machine_teps_open(trace, options);
	struct tep_handle *tep = machine_teps_all_formats(teps);
	struct event_class **class;
	int err = 0;

	vec_for_each(class, &trace->schema.classes) {
		const struct tep_event *format =
			tep_find_event(tep, (*class)->plan->id);

		if (!format && !streq((*class)->system, NO_FORMAT_SYSTEM))
			err = fail(
				"libtraceevent cannot parse the format of %s:%s",
				(*class)->system, (*class)->name);
		else if (format && format->flags & TEP_EVENT_FL_FAILED &&
			 !format->handler)
			note("libtraceevent cannot use the print format of %s:%s, so `report` shows its fields",
			     (*class)->system, (*class)->name);
	}
	machine_teps_close(teps);
	return err;
}
