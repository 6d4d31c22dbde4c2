// SPDX-License-Identifier: GPL-2.0-only
/*
 * Documentation/json.rst describes the keys. The line is built here and not by
 * json-c, which allocates for each value and would be several times as slow.
 */
#include "model/swap.h"
#include "report/json_line.h"
#include "schema/context.h"
#include "util/json.h"

/**
 * struct json_lines - the state of the printer
 * @symbols: names the addresses
 * @time: the time of the last line, which a loss at the end of a stream gets
 * @keys: For each class id, the class's name and then its fields' names, as JSON
 *        text. Each has its punctuation, and a NUL follows it.
 */
struct json_lines {
	struct machine_symbols_list *symbols;
	u64 time;
	char *keys[RINGTAP_EXTENDED_ID];
};

#define add_literal(out, text) buf_add(out, text, sizeof(text) - 1)

static void add_string(struct buf *out, const char *text)
{
	if (text)
		json_put_string(out, text, strlen(text));
	else
		add_literal(out, "null");
}

/* Ends a list or an object, in which a comma follows each item. */
static void end_list(struct buf *out, char bracket)
{
	if (out->data[out->size - 1] == ',')
		out->data[out->size - 1] = bracket;
	else
		buf_add(out, &bracket, 1);
}

static void add_key(struct buf *out, const char *name)
{
	add_string(out, name);
	add_literal(out, ":");
}

static char *make_keys(const struct event_class *class)
{
	char *name __autofree = xasprintf("%s:%s", class->system, class->name);
	const struct field *field;
	struct buf keys = {};

	add_literal(&keys, ",\"event\":");
	add_string(&keys, name);
	add_literal(&keys, ",\"fields\":{\0");
	vec_for_each(field, &class->fields) {
		add_key(&keys, field->name);
		add_literal(&keys, "\0");
	}
	return keys.data;
}

/* Adds the next text of &json_lines.keys unless @out is NULL, and moves past it. */
static void take_key(const char **keys, struct buf *out)
{
	size_t length = strlen(*keys);

	if (out)
		buf_add(out, *keys, length);
	*keys += length + 1;
}

static void add_element(struct buf *out, const struct field *field,
			const char *data)
{
	u64 value = field_load(field, data);

	if (field->is_signed && (s64)value < 0) {
		add_literal(out, "-");
		value = -value;
	}
	buf_add_number(out, value);
}

static void add_value(struct buf *out, const struct event *event,
		      const struct field *field)
{
	const char *data;
	size_t at = 0, end = event_field_data(event, field, &data);

	if (field->form == FIELD_STRING) {
		json_put_string(out, data + at, strnlen(data + at, end - at));
	} else if (field->is_characters) {
		while (end > at && !data[end - 1])
			end--;
		json_put_string(out, data + at, end - at);
	} else if (field->form != FIELD_INTEGER) {
		add_literal(out, "[");
		for (; at + field->width <= end; at += field->width) {
			add_element(out, field, data + at);
			add_literal(out, ",");
		}
		end_list(out, ']');
	} else if (at < end) {
		add_element(out, field, data + at);
	} else {
		add_literal(out, "null");
	}
}

static void add_fields(struct json_lines *lines, const struct event *event,
		       struct buf *out)
{
	char **made = &lines->keys[event->class_id];
	const struct field *field;
	const char *keys;

	keys = *made = *made ?: make_keys(event->class);
	take_key(&keys, out);
	vec_for_each(field, &event->class->fields) {
		take_key(&keys, field->is_added ? NULL : out);
		if (field->is_added)
			continue;
		add_value(out, event, field);
		add_literal(out, ",");
	}
	end_list(out, '}');
}

static void add_context(const struct event *event, struct buf *out)
{
	const char *data = (const char *)skip_event_header(event->encoded) +
			   RINGTAP_COMMON_SIZE;
	u32 item, size;

	add_literal(out, ",\"context\":{");
	for (item = 0; item < RINGTAP_NR_CONTEXT_ITEMS; item++) {
		if (!(event->class->context & 1u << item))
			continue;
		size = ringtap_context_item_size(item);
		add_key(out, context_names[item]);
		if (item == RINGTAP_CONTEXT_COMM)
			json_put_string(out, data, strnlen(data, size));
		else
			buf_add_number(out, load_number(data, size));
		add_literal(out, ",");
		data += size;
	}
	end_list(out, '}');
}

/* An address of all zeros or all ones ends a stack that does not fill its array. */
static void add_names(struct machine_symbols *symbols,
		      const struct event *event, const struct field *field,
		      struct buf *out)
{
	const char *data;
	size_t at, end = event_field_data(event, field, &data);

	add_key(out, field->name);
	if (field->form == FIELD_INTEGER) {
		add_string(out,
			   kernel_symbols_at(&symbols->kernel,
					     event_read_number(event, field),
					     event->ticks));
		return;
	}
	add_literal(out, "[");
	for (at = 0; at + field->width <= end; at += field->width) {
		u64 address = load_number(data + at, field->width);

		if (!address || sign_extend(address, field->width) == -1)
			break;
		add_string(out, machine_symbols_name(symbols, event, field,
						     address, at));
		add_literal(out, ",");
	}
	end_list(out, ']');
}

static void add_symbols(struct json_lines *lines, const struct event *event,
			struct buf *out)
{
	struct machine_symbols *symbols = machine_symbols_find(lines->symbols,
							       event->machine);
	const struct field *field;

	add_literal(out, ",\"symbols\":{");
	vec_for_each(field, &event->class->fields) {
		if (!field->is_address &&
		    !field_is_user_stack(event->class, field))
			continue;
		add_names(symbols, event, field, out);
		add_literal(out, ",");
	}
	end_list(out, '}');
	if (!(event->class->plan->tags & TAG_MESSAGE))
		return;
	add_literal(out, ",\"text\":");
	add_string(out, kernel_symbols_message(&symbols->kernel, event));
}

static void add_event(struct json_lines *lines, const struct event *event,
		      struct buf *out)
{
	static const struct field tid = { .width = sizeof(s32),
					  .is_signed = true };
	const char *record = event->record.data;

	add_literal(out, ",\"tid\":");
	add_element(out, &tid, record + RECORD_TID);
	add_literal(out, ",\"comm\":");
	add_string(out, event_task_label(event, event_tid(event)));
	add_fields(lines, event, out);
	add_literal(out, ",\"flags\":");
	buf_add_number(out, (u8)record[RECORD_FLAGS]);
	add_literal(out, ",\"preempt_count\":");
	buf_add_number(out, (u8)record[RECORD_PREEMPT_COUNT]);
	if (event->class->context)
		add_context(event, out);
	if (event->class->plan->tags & (TAG_NEEDS_SYMBOLS | TAG_MESSAGE))
		add_symbols(lines, event, out);
}

void json_lines_print(struct json_lines *lines, const struct event *event,
		      struct buf *out)
{
	const struct trace *trace = event->trace;

	if (event->ticks != END_OF_TRACE)
		lines->time = event_time(event);
	add_literal(out, JSON_LINE_START);
	if (!trace_clock_of(trace, event->instance)->frequency)
		add_literal(out, "null,\"ticks\":");
	buf_add_number(out, lines->time);
	add_literal(out, ",\"cpu\":");
	buf_add_number(out, event->cpu);
	if (event_is_loss(event))
		buf_printf(out, ",\"lost\":%llu,\"gap\":%s", event->loss.count,
			   event->loss.gap ? "true" : "false");
	else
		add_event(lines, event, out);
	if (event->instance) {
		add_literal(out, ",\"instance\":");
		add_string(out,
			   trace->instances.items[event->instance - 1].name);
	}
	add_literal(out, "}\n");
}

struct json_lines *json_lines_open(struct machine_symbols_list *symbols)
{
	struct json_lines *lines = xzalloc(sizeof(*lines));

	lines->symbols = symbols;
	return lines;
}

void json_lines_close(struct json_lines *lines)
{
	size_t i;

	for (i = 0; lines && i < ARRAY_SIZE(lines->keys); i++)
		free(lines->keys[i]);
	free(lines);
}
