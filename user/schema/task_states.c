// SPDX-License-Identifier: GPL-2.0-only
#include "schema/expression.h"
#include "schema/task_states.h"

/*
 * Returns the value of prev_state that means "preempted". The print format adds
 * a "+" for `REC->prev_state & VALUE`. Returns 0 if it has no such test.
 */
u64 task_states_find_preempted(const struct event_class *class)
{
	static const char test[] = "REC->prev_state &";
	const char *at = event_class_print_format(class), *end;
	u64 value;

	while ((at = strstr(at, test))) {
		at += strlen(test);
		end = expression_evaluate(at, &value);
		if (end && starts_with(end, "? \"+\""))
			return value;
	}
	return 0;
}

/* Takes the letters from the entries { VALUE, "LETTER" } of the print format. */
void task_states_parse(struct task_states *states,
		       const struct event_class *class)
{
	const char *at = event_class_print_format(class), *end;
	u64 value;

	*states = (struct task_states){
		.sleeping = task_states_find_preempted(class) - 1
	};
	while ((at = strchr(at, '{'))) {
		end = expression_evaluate(++at, &value);
		if (!end || *end != ',' || !value)
			continue;
		end += 1 + strspn(end + 1, " ");
		if (end[0] != '"' || !end[1])
			continue;
		states->letters[__builtin_ctzll(value)] = end[1];
		if (strchr("XZx", end[1]))
			states->dead |= value;
	}
}

/* Returns a letter such as 'S' or 'D'. The task must not be runnable. */
char task_states_letter(const struct task_states *states, u64 state)
{
	char letter = states->letters[__builtin_ctzll(state)];

	if (!letter)
		return '?';
	return letter;
}
