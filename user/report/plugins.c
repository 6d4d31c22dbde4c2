// SPDX-License-Identifier: GPL-2.0-only
#include "report/graph.h"
#include "report/plugins.h"
#include "util/log.h"

#define STYLE_FLAGS (TEP_EVENT_FL_NOHANDLE | TEP_EVENT_FL_PRINTRAW)

static char letter_of(int flag)
{
	return flag == TEP_EVENT_FL_PRINTRAW ? 'r' : 'n';
}

/* @text must outlive @options. */
int plugin_options_add_style(struct plugin_options *options, const char *text,
			     int flag)
{
	struct event_style *style = xzalloc(sizeof(*style));
	char *error __autofree = regex_compile(&style->regex, text,
					       REGEX_FOR_NAMES);

	if (error) {
		free(style);
		return fail(
			"cannot use '%s' as a regular expression for -%c: %s",
			text, letter_of(flag), error);
	}
	style->text = text;
	style->flag = flag;
	vec_push(&options->styles, style);
	return 0;
}

static bool style_matches(const struct event_style *style, const char *system,
			  const char *name)
{
	return regex_matches_whole(&style->regex, name) ||
	       regex_matches_whole(&style->regex, system);
}

static void check_style(const struct event_style *style,
			const struct schema *schema)
{
	struct event_class **class;

	vec_for_each(class, &schema->classes)
		if (style_matches(style, (*class)->system, (*class)->name))
			return;
	warning("-%c '%s' matches no event or system; `ringtap report -E` lists them",
		letter_of(style->flag), style->text);
}

/* As in trace-cmd, the built-in printers count as plugins of the system. */
static bool has_built_in(const struct plugin_options *options)
{
	return !options->skips_all && !options->skips_system;
}

/* Returns the lines about [PLUGIN:]NAME in @list, the text of tep_plugin_print_options(). */
static const char *find_listed(const char *list, const char *name)
{
	const char *colon = strchr(name, ':');
	char *lines __autofree = colon ? xasprintf("\t%.*s\n  option:\t%s\n",
						   (int)(colon - name), name,
						   colon + 1) :
					 xasprintf("option:\t%s\n", name);

	return strstr(list, lines);
}

/* @listed and @state are the first and the last line about an option. */
static bool fits_option(const char *listed, const char *state,
			const char *value)
{
	static const char takes_text[] = " value:\t";

	return memmem(listed, state - listed, takes_text, strlen(takes_text)) ||
	       streq(value, "0") || streq(value, "1") ||
	       streq(value, "false") || streq(value, "true");
}

/*
 * An option without a value is toggled. libtraceevent would do that again for each
 * handle, so it gets the resulting value here.
 */
static void apply_setting(const char *list, const char *setting)
{
	static const char set[] = " set:\t";
	const char *equals = strchrnul(setting, '=');
	char *name __autofree = xstrndup(setting, equals - setting);
	const char *listed = find_listed(list, name);
	const char *state = listed ? strstr(listed, set) : NULL;

	if (!state)
		warning("-O %s has no effect, because no loaded plugin has that option; `ringtap list -O` lists them",
			name);
	else if (*equals && !fits_option(listed, state, equals + 1))
		warning("-O %s has no effect, because %s takes 0 or 1", setting,
			name);
	else if (*equals)
		tep_plugin_add_option(name, equals + 1);
	else
		tep_plugin_add_option(name,
				      state[strlen(set)] == '0' ? "1" : "0");
}

/* tep_plugin_list_options() is not used, because it writes past its array. */
static void print_options(const struct plugin_options *options,
			  struct trace_seq *list)
{
	if (has_built_in(options))
		tep_plugin_add_options("fgraph", graph_options);
	tep_plugin_print_options(list);
	trace_seq_terminate(list);
}

/* Adds the options of the default plugins to @out, or else their files. */
void plugins_describe(bool wants_options, struct buf *out)
{
	const struct plugin_options defaults = {};
	struct tep_handle *tep = check_allocation(tep_alloc());
	struct tep_plugin_list *plugins = plugins_load(tep, &defaults);
	struct trace_seq list;

	trace_seq_init(&list);
	if (wants_options)
		print_options(&defaults, &list);
	else
		tep_print_plugins(&list, "  ", "\n", plugins);
	buf_add(out, list.buffer, list.len);
	trace_seq_destroy(&list);
	tep_unload_plugins(plugins, tep);
	tep_free(tep);
}

static void apply_settings(const struct plugin_options *options)
{
	struct tep_handle *tep = check_allocation(tep_alloc());
	struct tep_plugin_list *plugins = plugins_load(tep, options);
	struct trace_seq list;
	char **setting;

	trace_seq_init(&list);
	print_options(options, &list);
	vec_for_each(setting, &options->settings)
		apply_setting(list.buffer, *setting);
	trace_seq_destroy(&list);
	tep_unload_plugins(plugins, tep);
	tep_free(tep);
}

/*
 * Passes each -O to libtraceevent, which keeps it for all later handles, so call
 * this once. Warns of each option that applies to nothing.
 */
void plugin_options_apply(const struct plugin_options *options,
			  const struct schema *schema)
{
	struct event_style **style;

	vec_for_each(style, &options->styles)
		check_style(*style, schema);
	if (options->settings.count)
		apply_settings(options);
}

void plugin_options_free(struct plugin_options *options)
{
	struct event_style **style;

	vec_for_each(style, &options->styles) {
		regfree(&(*style)->regex);
		free(*style);
	}
	free(options->styles.items);
	strings_free(&options->settings);
}

/* Call this before the formats are parsed, because they call the plugins' functions. */
struct tep_plugin_list *plugins_load(struct tep_handle *tep,
				     const struct plugin_options *options)
{
	if (options->skips_all)
		tep_set_flag(tep, TEP_DISABLE_PLUGINS);
	if (options->skips_system)
		tep_set_flag(tep, TEP_DISABLE_SYS_PLUGINS);
	return tep_load_plugins(tep);
}

void plugins_set_style(const struct plugin_options *options,
		       struct tep_event *format)
{
	struct event_style **style;

	vec_for_each(style, &options->styles)
		if (style_matches(*style, format->system, format->name))
			format->flags |= (*style)->flag;
}

/* Returns true if ringtap may print @format with code of its own. */
bool plugins_allow_built_in(const struct plugin_options *options,
			    const struct tep_event *format)
{
	return has_built_in(options) && !(format->flags & STYLE_FLAGS);
}
