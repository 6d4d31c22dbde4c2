// SPDX-License-Identifier: GPL-2.0-only
#include "ftrace/triggers.h"

/* Returns what tells @trigger from the others of its event; the caller frees it. */
static char *kind_of(const char *trigger)
{
	const char *end;
	int words;

	if (trigger_is_hist(trigger))
		return xstrdup(trigger);
	if (trigger_switches_tracing(trigger))
		return xstrdup("traceon");
	if (!starts_with(trigger, "enable_") &&
	    !starts_with(trigger, "disable_"))
		return xstrndup(trigger, strcspn(trigger, ": \t"));

	/* This leaves "_event:SYSTEM:EVENT" or "_hist:SYSTEM:EVENT". */
	trigger = strchr(trigger, '_');
	end = trigger;
	for (words = 0; words < 3 && *end; words++)
		end += 1 + strcspn(end + 1, ": \t");
	return xstrndup(trigger, end - trigger);
}

/*
 * Returns whether the kernel takes @a and @b for the same trigger, of which an
 * event has at most one. Only for a hist trigger does it look at the condition.
 */
bool triggers_are_alike(const char *a, const char *b)
{
	char *kind_a __autofree = kind_of(a);
	char *kind_b __autofree = kind_of(b);

	return streq(kind_a, kind_b);
}

/* Returns the "system:event" that @trigger turns on or off, or NULL. The caller frees it. */
char *trigger_switched_event(const char *trigger)
{
	char *kind __autofree = kind_of(trigger);
	const char *entry = kind + strlen("_event:");

	return starts_with(kind, "_event:") && strchr(entry, ':') ?
		       xstrdup(entry) :
		       NULL;
}

bool trigger_removes(const char *removal, const char *trigger)
{
	return *removal == '!' && triggers_are_alike(removal + 1, trigger);
}

/* Such a command continues or clears a hist trigger that exists already. */
bool trigger_continues_hist(const char *trigger)
{
	struct strings words = {};
	bool continues;

	strings_split(&words, trigger, ": ");
	continues = trigger_is_hist(trigger) &&
		    (strings_have(&words, "cont") ||
		     strings_have(&words, "continue") ||
		     strings_have(&words, "clear"));
	strings_free(&words);
	return continues;
}

/*
 * Returns a copy of @trigger, in which a hist trigger is paused. It can then raise
 * no synthetic event, and adds nothing to a named table.
 */
char *trigger_paused(const char *trigger)
{
	const char *condition = strstr(trigger, " if ") ?:
							  strchr(trigger, '\0');
	int length = (int)(condition - trigger);

	if (!trigger_is_hist(trigger))
		return xstrdup(trigger);
	while (trigger[length - 1] == ' ')
		length--;
	return xasprintf("%.*s:pause%s", length, trigger, condition);
}

/*
 * The direct lane can stand in for one kind of trigger, which only takes a stack.
 * Returns its condition, "" if it has none, or NULL for any other trigger.
 */
const char *stack_trigger_condition(const char *trigger)
{
	static const char conditional[] = "stacktrace if ";

	if (streq(trigger, "stacktrace"))
		return "";
	if (!starts_with(trigger, conditional))
		return NULL;
	trigger += strlen(conditional);
	trigger += strspn(trigger, " ");
	/* To ftrace, the filter "0" means no filter. */
	return *trigger && *trigger != '0' ? trigger : NULL;
}
