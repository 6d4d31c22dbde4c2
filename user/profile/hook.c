// SPDX-License-Identifier: GPL-2.0-only
#include "format/dat/constants.h"
#include "format/dat/kept_options.h"
#include "profile/hook.h"
#include "util/log.h"

#define HOOK_FORM \
	"[SYSTEM:]EVENT,FIELD[,PID_FIELD]/[SYSTEM:]EVENT,FIELD[,FLAGS]"

/* Splits "[SYSTEM:]EVENT,FIELD[,REST]" in place. *@rest may become NULL. */
static bool parse_event(struct hook_event *event, char *text, const char **rest)
{
	char *name = strsep(&text, ",");

	event->system = strchr(name, ':') ? strsep(&name, ":") : NULL;
	event->name = name;
	event->match = strsep(&text, ",");
	*rest = text;
	return *name && event->match && *event->match && (!text || *text) &&
	       (!event->system || *event->system);
}

static bool parse(struct hook *hook)
{
	char *end = hook->words, *start = strsep(&end, "/");
	const char *flags;

	if (!end || !parse_event(&hook->start, start, &hook->task_field) ||
	    !parse_event(&hook->end, end, &flags))
		return false;
	hook->flags = flags;
	flags = flags ?: "";
	hook->is_pinned = strpbrk(flags, "pP");
	hook->is_global = strpbrk(flags, "gG");
	hook->has_stack = strpbrk(flags, "sS");
	return !flags[strspn(flags, "pPgGsS")];
}

static void free_hook(struct hook *hook)
{
	free(hook->text);
	free(hook->words);
}

static bool add(struct hook_list *hooks, const char *text)
{
	struct hook hook = { xstrdup(text), xstrdup(text) };

	if (!parse(&hook)) {
		free_hook(&hook);
		return false;
	}
	vec_push(hooks, hook);
	return true;
}

/* @text is the argument of -H. */
int hook_list_add(struct hook_list *hooks, const char *text)
{
	const struct hook *hook;

	if (!add(hooks, text))
		return fail("-H takes " HOOK_FORM
			    ", with the flags p, s and g, and not '%s'",
			    text);
	hook = &hooks->items[hooks->count - 1];
	if (hook->is_global && hook->task_field)
		warning("the field %s has no effect in -H '%s', as the flag g counts for no task",
			hook->task_field, text);
	return 0;
}

void hook_list_add_stored(struct hook_list *hooks, const struct trace *trace)
{
	struct kept_option option = {};

	while (kept_options_next(&trace->texts[TEXT_DAT_OPTIONS], &option)) {
		char *text __autofree = NULL;

		if (option.id != DAT_OPTION_HOOK)
			continue;
		text = xstrndup(option.data, option.size);
		if (!add(hooks, text))
			warning("the trace's hook '%s' is malformed, and is left out",
				text);
	}
}

static const char *or_null(const char *text)
{
	return text ?: "(null)";
}

/* trace-cmd prints this line for each hook that a trace has. */
void print_stored_hooks(const struct trace *trace, struct buf *out)
{
	struct hook_list hooks = {};
	const struct hook *hook;

	hook_list_add_stored(&hooks, trace);
	vec_for_each(hook, &hooks)
		buf_printf(out, "start %s:%s:%s (%s) end %s:%s:%s (%s)\n",
			   or_null(hook->start.system), hook->start.name,
			   hook->start.match, or_null(hook->task_field),
			   or_null(hook->end.system), hook->end.name,
			   hook->end.match, or_null(hook->flags));
	hook_list_free(&hooks);
}

/* A CTF trace keeps the options of a trace.dat too. */
void hook_list_store(const struct hook_list *hooks, struct trace *trace)
{
	const struct hook *hook;

	vec_for_each(hook, hooks)
		kept_options_add(&trace->texts[TEXT_DAT_OPTIONS],
				 DAT_OPTION_HOOK, hook->text,
				 strlen(hook->text) + 1);
}

void hook_list_free(struct hook_list *hooks)
{
	struct hook *hook;

	vec_for_each(hook, hooks)
		free_hook(hook);
	free(hooks->items);
	*hooks = (struct hook_list){};
}

bool hook_event_matches(const struct hook_event *event,
			const struct event_class *class)
{
	return event_class_is(class, event->system ?: class->system,
			      event->name);
}

/* Returns NULL if @schema has no such event. */
const struct event_class *hook_event_find(const struct hook_event *event,
					  const struct schema *schema)
{
	struct event_class **class;

	vec_for_each(class, &schema->classes)
		if (hook_event_matches(event, *class))
			return *class;
	return NULL;
}

/* Returns NULL unless @class has an integer field called @name, which may be NULL. */
const struct field *hook_field(const struct event_class *class,
			       const char *name)
{
	const struct field *field = name ? event_class_find_field(class, name) :
					   NULL;

	return field && field->form == FIELD_INTEGER ? field : NULL;
}

static char *find_bad_field(const struct event_class *class, const char *name)
{
	struct buf known __autobuf = {};
	const struct field *field;

	if (!class || !name || hook_field(class, name))
		return NULL;
	vec_for_each(field, &class->fields)
		if (field->form == FIELD_INTEGER && !field->is_added)
			buf_printf(&known, "%s%s", known.size ? ", " : "",
				   field->name);
	return xasprintf("%s is not an integer field of %s, which has %s", name,
			 class->name, known.data ?: "none");
}

/*
 * If an event of @schema lacks a field that @hook names, returns a message that
 * the caller frees. Otherwise returns NULL.
 */
char *hook_find_bad_field(const struct hook *hook, const struct schema *schema)
{
	const struct event_class *start = hook_event_find(&hook->start, schema);
	const struct event_class *end = hook_event_find(&hook->end, schema);
	char *reason = find_bad_field(start, hook->start.match) ?:
			       find_bad_field(start, hook->task_field);

	return reason ?: find_bad_field(end, hook->end.match);
}

/* Fails for the first hook that names a bad field. */
int hook_list_check(const struct hook_list *hooks, const struct schema *schema)
{
	const struct hook *hook;

	vec_for_each(hook, hooks) {
		char *reason __autofree = hook_find_bad_field(hook, schema);

		if (reason)
			return fail("cannot use -H '%s': %s", hook->text,
				    reason);
	}
	return 0;
}
