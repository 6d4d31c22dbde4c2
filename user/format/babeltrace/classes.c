// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include "format/babeltrace/classes.h"
#include "format/babeltrace/forms.h"

#define NR_CALL_ARGUMENTS 6
/* -1 is taken: the kernel reports it at the exit from sigreturn(). */
#define FIRST_MADE_UP_CALL (-2)

/**
 * struct draft - a layout that is being made
 * @classes: the formats so far
 * @layout: the result
 * @sources: the event's fields that have no place in the record yet
 * @has_lttng_values: the event has LTTng's name, and so its values too
 */
struct draft {
	struct classes *classes;
	struct layout *layout;
	struct slots sources;
	bool has_lttng_values;
};

static struct slot *find_source(const struct draft *draft, enum scope scope,
				const char *name)
{
	struct slot *slot;

	vec_for_each(slot, &draft->sources)
		if (name && slot->scope == scope && streq(slot->name, name))
			return slot;
	return NULL;
}

static struct slot *find_integer(const struct draft *draft, enum scope scope,
				 const char *name)
{
	struct slot *slot = find_source(draft, scope, name);

	return slot && slot->kind == SLOT_INTEGER ? slot : NULL;
}

/* Returns @source with another name, and removes it from the sources. */
static struct slot take_as(struct draft *draft, struct slot *source,
			   const char *name)
{
	struct slot slot = slots_take(&draft->sources, source);

	free(slot.name);
	slot.name = xstrdup(name);
	return slot;
}

static void take_common(struct draft *draft, enum common_value value,
			enum scope scope, const char *name)
{
	struct slot *source = find_integer(draft, scope, name);

	if (!source)
		return;
	free(source->name);
	source->name = NULL;
	draft->layout->common[value] = slots_take(&draft->sources, source);
}

/* Uses a field for the thread id if there is no better one. The field stays. */
static void borrow_tid(struct draft *draft, enum scope scope, const char *name)
{
	const struct slot *source = find_integer(draft, scope, name);
	struct slot *tid = &draft->layout->common[COMMON_TID];

	if (source && !tid->class)
		*tid = *source;
}

static void take_perf_common(struct draft *draft)
{
	struct slot *type = find_source(draft, SCOPE_PAYLOAD, "common_type");
	size_t left;

	if (type)
		free(slots_take(&draft->sources, type).name);
	take_common(draft, COMMON_FLAGS, SCOPE_PAYLOAD, "common_flags");
	take_common(draft, COMMON_PREEMPT_COUNT, SCOPE_PAYLOAD,
		    "common_preempt_count");
	take_common(draft, COMMON_TID, SCOPE_PAYLOAD, "common_pid");
	borrow_tid(draft, SCOPE_PAYLOAD, "perf_tid");
	borrow_tid(draft, SCOPE_PAYLOAD, "tid");

	/* perf puts the fields of the sample first, and ftrace's must be. */
	for (left = draft->sources.count;
	     left && starts_with(draft->sources.items->name, "perf_"); left--) {
		struct slot moved = slots_take(&draft->sources,
					       draft->sources.items);

		vec_push(&draft->sources, moved);
	}
}

static void take_all_common(struct draft *draft)
{
	const struct tracer *tracer = draft->layout->tracer;

	take_common(draft, COMMON_CPU, SCOPE_PACKET_CONTEXT, "cpu_id");
	take_common(draft, COMMON_CPU, SCOPE_STREAM_CONTEXT, "cpu_id");
	take_common(draft, COMMON_TID, SCOPE_STREAM_CONTEXT, "tid");
	if (tracer->kind == TRACER_PERF)
		take_perf_common(draft);
	if (tracer->kind == TRACER_RINGTAP) {
		take_common(draft, COMMON_FLAGS, SCOPE_STREAM_CONTEXT, "flags");
		take_common(draft, COMMON_PREEMPT_COUNT, SCOPE_STREAM_CONTEXT,
			    "preempt_count");
	}
	/* In a container, vtid differs from the ids in the scheduler's events. */
	if (!tracer_declares(tracer, "sched_switch"))
		borrow_tid(draft, SCOPE_STREAM_CONTEXT, "vtid");
}

static bool suits(const struct slot *source, enum form_type type)
{
	if (type == FORM_ARGUMENTS)
		return source->count == NR_CALL_ARGUMENTS;
	if (type == FORM_RWBS && source->kind == SLOT_STRING)
		return true;
	return source->kind == (type == FORM_COMM || type == FORM_STRING ?
					SLOT_STRING :
					SLOT_INTEGER);
}

/* The alias goes first: a fork of LTTng's has child_tid and also child_pid. */
static struct slot *find_form_source(const struct draft *draft,
				     const struct form_field *field)
{
	struct slot *source = find_source(draft, SCOPE_PAYLOAD, field->alias) ?:
				      find_source(draft, SCOPE_PAYLOAD,
						  field->name);

	return source && suits(source, field->type) ? source : NULL;
}

static void set_type(const struct draft *draft, struct slot *slot,
		     enum form_type type)
{
	bool is_shifted =
		type == FORM_PRIORITY ||
		(type == FORM_WAKEUP_PRIORITY &&
		 tracer_shifts_wakeup_priority(draft->layout->tracer));

	slot->width = sizeof(u32);
	slot->is_signed = type != FORM_UNSIGNED && type != FORM_U64 &&
			  type != FORM_ARGUMENTS;
	if (is_shifted && draft->has_lttng_values)
		slot->kind = SLOT_PRIORITY;
	if (type == FORM_STATE)
		slot->kind = SLOT_TASK_STATE;
	if (type == FORM_LONG || type == FORM_STATE || type == FORM_ARGUMENTS)
		slot->width = draft->classes->long_size;
	if (type == FORM_U64)
		slot->width = sizeof(u64);
	if (type == FORM_STRING)
		slot->kind = SLOT_STRING;
	if (type == FORM_COMM || type == FORM_RWBS) {
		slot->kind = slot->kind == SLOT_STRING ? SLOT_CHARACTERS :
							 SLOT_RWBS;
		slot->width = 1;
		slot->count = type == FORM_COMM ? RINGTAP_COMM_SIZE : RWBS_SIZE;
	}
}

static void add_form_field(struct draft *draft, const struct form_field *field)
{
	struct slot *source = find_form_source(draft, field);
	struct slot slot = source ? take_as(draft, source, field->name) :
				    (struct slot){ xstrdup(field->name) };

	/* The conversion of an old state drops bits, so the original stays. */
	if (field->type == FORM_STATE &&
	    tracer_has_old_states(draft->layout->tracer)) {
		struct slot original = slot;

		original.name = xasprintf("%s_raw", slot.name);
		vec_push(&draft->sources, original);
	}
	set_type(draft, &slot, field->type);
	layout_add(draft->layout, slot);
}

/*
 * In the scheduler's events a "pid" is a thread, and a priority is the kernel's.
 * `--names lttng` relies on that, so the further fields must agree.
 */
static void adapt_to_scheduler(struct draft *draft)
{
	struct slot *slot;

	vec_for_each(slot, &draft->sources) {
		char *name = slot->name;
		const char *word = strrchr(name, '_');

		word = word ? word + 1 : name;
		if (streq(name, "prio") && slot->kind == SLOT_INTEGER &&
		    draft->has_lttng_values)
			slot->kind = SLOT_PRIORITY;
		if (!streq(word, "pid"))
			continue;
		slot->name = xasprintf("%.*stgid", (int)(word - name), name);
		free(name);
	}
}

#define for_each_form_field(field, form)                                  \
	for ((field) = (form)->fields;                                    \
	     (field) < (form)->fields + MAX_FORM_FIELDS && (field)->name; \
	     (field)++)

/* Returns false if the event has no form, or lacks a field of it. */
static bool apply_form(struct draft *draft, const char *system,
		       const char *name)
{
	const struct form *form = form_find(system, &name);
	struct layout *layout = draft->layout;
	const struct form_field *field;

	if (!form)
		return false;
	for_each_form_field(field, form)
		if (!field->is_optional && !find_form_source(draft, field))
			return false;

	layout->system = xstrdup(form->system);
	layout->name = xstrdup(name);
	for_each_form_field(field, form)
		add_form_field(draft, field);
	if (streq(form->system, "sched"))
		adapt_to_scheduler(draft);
	buf_puts(&layout->print, form->print);
	return true;
}

/*
 * LTTng records neither the number of a call nor the architecture, so each call
 * gets a negative number, which no table of calls can misname. It is an FNV-1a
 * hash of the name, because all traces must agree on it.
 */
static s32 make_up_number(const char *call)
{
	u32 hash = 2166136261u;

	while (*call)
		hash = (hash ^ (u8)*call++) * 16777619u;
	return FIRST_MADE_UP_CALL - (s32)(hash % INT32_MAX);
}

static void add_call_number(struct draft *draft, const char *call)
{
	/* A reader of CTF removes one underscore, and perf adds none. */
	struct slot *source =
		find_integer(draft, SCOPE_PAYLOAD, "__syscall_nr") ?:
			find_integer(draft, SCOPE_PAYLOAD, "_syscall_nr");
	struct slot slot = {};

	if (!source && !draft->has_lttng_values)
		source = find_integer(draft, SCOPE_PAYLOAD, "nr");
	if (source) {
		slot = take_as(draft, source, "__syscall_nr");
	} else {
		slot.name = xstrdup("__syscall_nr");
		slot.constant = make_up_number(call);
	}
	set_type(draft, &slot, FORM_INT);
	layout_add(draft->layout, slot);
}

/* Moves the fields of the event itself to the record, but not its contexts. */
static void add_payload(struct draft *draft, u32 min_width)
{
	struct slots *sources = &draft->sources;

	while (sources->count && sources->items->scope == SCOPE_PAYLOAD &&
	       !(draft->layout->tracer->kind == TRACER_PERF &&
		 starts_with(sources->items->name, "perf_"))) {
		struct slot slot = slots_take(sources, sources->items);

		if (slot.kind == SLOT_INTEGER)
			slot.width = max_u64(slot.width, min_width);
		layout_add(draft->layout, slot);
	}
}

static void add_the_rest(struct draft *draft)
{
	while (draft->sources.count)
		layout_add(draft->layout,
			   slots_take(&draft->sources, draft->sources.items));
}

/* Returns false for an exit that has no result. */
static bool apply_call(struct draft *draft, const char *call, bool is_exit)
{
	static const struct form_field result = { FORM_LONG, "ret" };
	struct layout *layout = draft->layout;

	if (is_exit && !find_form_source(draft, &result))
		return false;
	layout->system = xstrdup("syscalls");
	layout->name = xasprintf("sys_%s_%s", is_exit ? "exit" : "enter", call);
	add_call_number(draft, call);
	if (is_exit) {
		add_form_field(draft, &result);
		buf_puts(&layout->print, "\"0x%lx\", REC->ret");
	} else {
		add_payload(draft, draft->classes->long_size);
		layout_print_fields(layout, 1, layout->slots.count, true);
	}
	return true;
}

/* Returns false unless @name is that of a system call's event. */
static bool apply_syscall(struct draft *draft, const char *name)
{
	/* ftrace's names, LTTng's since 2.6, and LTTng's before. */
	static const struct {
		const char *prefix;
		bool is_exit;
	} kinds[] = {
		{ "sys_enter_" },     { "sys_exit_", true },
		{ "syscall_entry_" }, { "syscall_exit_", true },
		{ "sys_" },	      { "exit_syscall_", true },
	};
	const char *compat = starts_with(name, "compat_") ? "compat_" : "";
	char *call __autofree = NULL;
	size_t i = draft->has_lttng_values ? 2 : 0;

	name += strlen(compat);
	if (streq(name, "exit_syscall"))
		return apply_form(draft, NULL, "sys_exit");
	while (i < ARRAY_SIZE(kinds) && !starts_with(name, kinds[i].prefix))
		i++;
	if (i == ARRAY_SIZE(kinds))
		return false;
	name += strlen(kinds[i].prefix);
	if (streq(name, "unknown"))
		return apply_form(draft, NULL,
				  kinds[i].is_exit ? "sys_exit" : "sys_enter");
	call = xasprintf("%s%s", compat, name);
	return apply_call(draft, call, kinds[i].is_exit);
}

/* Returns the system for an event whose name has none. */
static const char *default_system(const struct tracer *tracer)
{
	if (tracer->kind == TRACER_LTTNG)
		return "lttng";
	return tracer->kind == TRACER_PERF ? "perf" : "ctf";
}

static void keep_all_fields(struct draft *draft, const char *system,
			    const char *name)
{
	struct layout *layout = draft->layout;

	/* Readers know the layouts of ftrace's own events, and these differ. */
	if (!system || !*system || streq(system, "ftrace"))
		layout->system = xstrdup(default_system(layout->tracer));
	else
		layout->system = xstrdup(system);
	layout->name = xstrdup(*name ? name : "unnamed");

	/* The text of a tracepoint does not have the fields of perf's sample. */
	add_payload(draft, 1);
	if (!system || layout->tracer->kind != TRACER_PERF)
		add_the_rest(draft);
	layout_print_fields(layout, 0, layout->slots.count, false);
}

static void choose_form(struct draft *draft, const char *name)
{
	const struct tracer *tracer = draft->layout->tracer;
	/* In perf's "cycles:P", the colon does not end a system. */
	bool has_system = strchr(name, ':') &&
			  (tracer->kind != TRACER_PERF ||
			   draft->layout->common[COMMON_FLAGS].class);
	char *system __autofree = has_system ?
					  xstrndup(name, strcspn(name, ":")) :
					  NULL;

	name += system ? strlen(system) + 1 : 0;
	draft->has_lttng_values = !system;
	if (tracer->is_kernel) {
		/* LTTng's sys_exit is exit(). It has no result, so it fits no form. */
		if (apply_form(draft, system, name))
			return;
		if ((!system || streq(system, "syscalls")) &&
		    apply_syscall(draft, name))
			return;
	}
	keep_all_fields(draft, system, name);
}

/* Channels, chunks and processes declare the same event again. They share an id. */
static void assign_id(struct classes *classes, struct layout *layout)
{
	struct buf key __autobuf = {};
	const struct layout *same;
	size_t start;

	buf_printf(&key, "%s:%s\n", layout->system, layout->name);
	start = key.size;
	layout_print_format(layout, &key);
	same = map_find(&classes->by_format, key.data, key.size);
	if (same) {
		layout->id = same->id;
		layout->first = same;
		return;
	}
	if (layout->size > MAX_MADE_RECORD || layout->slots.count > MAX_SLOTS ||
	    key.size > MAX_FORMAT_SIZE - KIB ||
	    classes->count + 1 == RINGTAP_EXTENDED_ID)
		return;

	layout->id = ++classes->count;
	layout->first = layout;
	map_add(&classes->by_format, key.data, key.size, layout);
	buf_printf(&classes->formats, "%s%cname: %s\nID: %u\n%s%c",
		   layout->system, 0, layout->name, layout->id,
		   key.data + start, 0);
}

/*
 * Fills in @layout, whose tracer must be set, for the events of @class. They are
 * treated as if their name were @name. @classes keeps &layout.first.
 */
void classes_add(struct classes *classes, struct layout *layout,
		 const bt_event_class *class, const char *name)
{
	struct draft draft = { classes, layout };

	layout->size = RECORD_HEAD_SIZE;
	slots_from_class(&draft.sources, class);
	take_all_common(&draft);
	choose_form(&draft, name);
	add_the_rest(&draft);
	free(draft.sources.items);

	make_identifier(layout->system);
	make_identifier(layout->name);
	assign_id(classes, layout);
}
