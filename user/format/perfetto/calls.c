// SPDX-License-Identifier: GPL-2.0-only
#include "format/perfetto/calls.h"
#include "format/perfetto/tasks.h"

/*
 * A call that LTTng has named has a made-up number below 0, for which Perfetto
 * draws nothing. Markers draw such a call instead.
 */
static void add_marker(const struct place *place, const char *text)
{
	Pf__Print print = PF__PRINT__INIT;
	Pf__Event event = PF__EVENT__INIT;

	print.buf = (ProtobufCBinaryData){ strlen(text), (u8 *)text };
	event.payload_case = PF__EVENT__PAYLOAD_PRINT;
	event.print = &print;
	machine_add_event(place, &event);
}

static void begin_by_name(const struct place *place)
{
	char *name __autofree = visible_name(
		place->event->class->name + strlen("sys_enter_"), KIB);
	char *text __autofree = xasprintf("B|0|sys_%s", name);

	add_marker(place, text);
}

/*
 * The call's exit was lost, or not recorded. Its slice would never end, and would
 * enclose all later ones. It gets no length and no result instead. Perfetto sorts
 * the events, so this one may be late in the file.
 */
static void end_at_once(const struct place *place, const struct open_call *call)
{
	const struct place entry = { place->event, place->machine, call->cpu,
				     call->time };
	Pf__CallExit exit = PF__CALL_EXIT__INIT;
	Pf__Event event = PF__EVENT__INIT;

	if (call->has_marker) {
		add_marker(&entry, "E");
		return;
	}
	exit.id = call->number;
	event.payload_case = PF__EVENT__PAYLOAD_SYS_EXIT;
	event.sys_exit = &exit;
	machine_add_event(&entry, &event);
}

bool calls_enter(struct payload_encoder *encoder, const struct place *place)
{
	struct open_call *call = &tasks_current(place)->call;
	s64 number = (s64)payload_read(encoder, place)->number;
	const struct event *event = place->event;

	if (unlikely(call->class)) {
		if (call->number == number &&
		    (call->class != event->class ||
		     call->instance != event->instance))
			return false;
		end_at_once(place, call);
	}
	*call = (struct open_call){ event->class, event->instance, place->cpu,
				    place->time, number };
	call->has_marker = number < 0 &&
			   starts_with(event->class->name, "sys_enter_");
	if (call->has_marker)
		begin_by_name(place);
	else
		payload_write(encoder, place);
	return true;
}

bool calls_exit(struct payload_encoder *encoder, const struct place *place)
{
	struct open_call *call = &tasks_current(place)->call;
	s64 number = (s64)payload_read(encoder, place)->number;
	bool is_open = call->class && call->number == number;

	/* The exit from rt_sigreturn has the number -1, and Perfetto expects none. */
	if (call->class && !is_open && (number != -1 || call->has_marker))
		end_at_once(place, call);
	call->class = NULL;
	if (is_open && call->has_marker)
		add_marker(place, "E");
	else if (is_open)
		payload_write(encoder, place);
	return is_open;
}
