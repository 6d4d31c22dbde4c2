/* SPDX-License-Identifier: GPL-2.0-only */
/* libtraceevent's plugins, and the options that choose how an event is printed. */
#ifndef RINGTAP_REPORT_PLUGINS_H
#define RINGTAP_REPORT_PLUGINS_H

#include <event-parse.h>

#include "schema/schema.h"
#include "util/regex.h"

/**
 * struct event_style - an -n or -r option
 * @text: the option's argument
 * @regex: @text, which has to match the name or the system of an event
 * @flag: TEP_EVENT_FL_NOHANDLE or TEP_EVENT_FL_PRINTRAW
 */
struct event_style {
	const char *text;
	regex_t regex;
	int flag;
};

/**
 * struct plugin_options - a zeroed struct has the defaults of `report`
 * @skips_all: -N
 * @skips_system: -L
 * @settings: each -O, as [PLUGIN:]NAME[=VALUE]
 * @styles: each -n and -r
 */
struct plugin_options {
	bool skips_all;
	bool skips_system;
	struct strings settings;
	VEC(struct event_style *) styles;
};

int plugin_options_add_style(struct plugin_options *options, const char *text,
			     int flag);
void plugin_options_apply(const struct plugin_options *options,
			  const struct schema *schema);
void plugin_options_free(struct plugin_options *options);

struct tep_plugin_list *plugins_load(struct tep_handle *tep,
				     const struct plugin_options *options);
void plugins_describe(bool wants_options, struct buf *out);
void plugins_set_style(const struct plugin_options *options,
		       struct tep_event *format);
bool plugins_allow_built_in(const struct plugin_options *options,
			    const struct tep_event *format);

#endif /* RINGTAP_REPORT_PLUGINS_H */
