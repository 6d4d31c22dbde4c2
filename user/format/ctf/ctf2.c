// SPDX-License-Identifier: GPL-2.0-only
/* Writes the metadata of a CTF 2 trace, as CTF2-SPEC-2.0 defines it. */
#include "format/ctf/ctf2.h"
#include "format/ctf/declared_events.h"
#include "transport/ctf_files.h"
#include "util/json.h"

/* babeltrace2 looks for an event's URI in this group of attributes. */
#define BABELTRACE_ATTRIBUTES "babeltrace.org,2020"

static struct json_object *begin_fragment(const char *type)
{
	struct json_object *fragment = json_new_object();

	json_add_text(fragment, "type", type);
	return fragment;
}

static void end_fragment(struct buf *out, struct json_object *fragment)
{
	const char *json = json_object_to_json_string_ext(
		fragment, JSON_C_TO_STRING_NOSLASHESCAPE);

	buf_printf(out, CTF2_SEPARATOR "%s\n",
		   (char *)check_allocation((void *)json));
	json_object_put(fragment);
}

/* Escapes @text as TSDL does. The metadata must be valid UTF-8. */
static void add_visible(struct json_object *object, const char *key,
			const char *text)
{
	struct buf visible __autobuf = {};

	buf_add_name(&visible, text);
	json_add_text(object, key, buf_text(&visible));
}

static void append_range(struct json_object *ranges, s64 first, s64 last)
{
	struct json_object *range = json_append_array(ranges);

	json_append_s64(range, first);
	json_append_s64(range, last);
}

static void add_mappings(struct json_object *class,
			 const struct ctf_member *member)
{
	struct json_object *mappings = json_add_object(class, "mappings");
	const struct ctf_range *range;

	vec_for_each(range, &member->ranges) {
		struct buf label __autobuf = {};
		struct json_object *ranges;

		buf_add_name(&label, range->label);
		if (!json_object_object_get_ex(mappings, buf_text(&label),
					       &ranges))
			ranges = json_add_array(mappings, buf_text(&label));
		append_range(ranges, range->first, range->last);
	}
}

static void describe_integer(struct json_object *class,
			     const struct ctf_member *member)
{
	bool is_big = member->order == ORDER_OF_TRACE ?
			      RINGTAP_BIG_ENDIAN :
			      member->order == ORDER_BIG;

	json_add_text(class, "type",
		      member->is_signed ? "fixed-length-signed-integer" :
					  "fixed-length-unsigned-integer");
	json_add_u64(class, "length", member->bits);
	json_add_u64(class, "alignment", 8);
	json_add_text(class, "byte-order",
		      is_big ? "big-endian" : "little-endian");
	if (member->is_hex)
		json_add_u64(class, "preferred-display-base", 16);
	if (member->ranges.count)
		add_mappings(class, member);
}

static void add_location(struct json_object *class, const char *key,
			 const char *origin, const char *name)
{
	struct json_object *location = json_add_object(class, key);

	json_add_text(location, "origin", origin);
	json_append_text(json_add_array(location, "path"), name);
}

static void describe_array(struct json_object *class,
			   const struct ctf_member *member)
{
	/* The one array that has a role is the UUID, which must be a blob. */
	const char *kind = member->role	   ? "blob" :
			   member->is_text ? "string" :
					     "array";
	char *type __autofree = xasprintf(
		"%s-length-%s", member->length ? "dynamic" : "static", kind);

	json_add_text(class, "type", type);
	if (member->length)
		add_location(class, "length-field-location",
			     "event-record-payload", member->length);
	else
		json_add_u64(class, "length", member->count);
	if (streq(kind, "array"))
		describe_integer(json_add_object(class, "element-field-class"),
				 member);
}

/* @entry is a member or an option. Returns its class, which is empty. */
static struct json_object *add_name_and_class(struct json_object *entry,
					      const char *name)
{
	json_add_text(entry, "name", name);
	return json_add_object(entry, "field-class");
}

static void append_member(struct json_object *members,
			  const struct ctf_member *member)
{
	struct json_object *class =
		add_name_and_class(json_append_object(members), member->name);

	if (member->form == FIELD_STRING)
		json_add_text(class, "type", "null-terminated-string");
	else if (member->form == FIELD_INTEGER)
		describe_integer(class, member);
	else
		describe_array(class, member);
	if (member->role)
		json_append_text(json_add_array(class, "roles"), member->role);
}

/* Returns the list of the members. */
static struct json_object *describe_structure(
	struct json_object *class, const struct ctf_structure *structure)
{
	const struct ctf_member *member;
	struct json_object *members;

	json_add_text(class, "type", "structure");
	members = json_add_array(class, "member-classes");
	vec_for_each(member, structure)
		append_member(members, member);
	return members;
}

static struct json_object *add_structure(struct json_object *fragment,
					 const char *key,
					 const struct ctf_structure *structure)
{
	return describe_structure(json_add_object(fragment, key), structure);
}

static void print_preamble(struct buf *out, const struct trace *trace)
{
	struct json_object *fragment = begin_fragment("preamble"), *uuid;
	size_t i;

	json_add_u64(fragment, "version", 2);
	uuid = json_add_array(fragment, "uuid");
	for (i = 0; i < RINGTAP_UUID_SIZE; i++)
		json_append_u64(uuid, trace->uuid[i]);
	end_fragment(out, fragment);
}

static void print_trace(struct buf *out, const struct trace *trace)
{
	struct json_object *fragment = begin_fragment("trace-class");
	struct json_object *settings = json_add_object(fragment, "environment");
	struct ctf_environment environment = declare_environment(trace);
	const struct ctf_setting *setting;
	struct buf uuid __autobuf = {};

	vec_for_each(setting, &environment) {
		if (setting->text)
			add_visible(settings, setting->key, setting->text);
		else
			json_add_u64(settings, setting->key, setting->number);
	}
	ctf_environment_free(&environment);
	print_uuid(&uuid, trace->uuid, "-");
	json_add_text(fragment, "uid", uuid.data);
	add_structure(fragment, "packet-header-field-class",
		      &ctf_packet_header);
	end_fragment(out, fragment);
}

static void print_clock(struct buf *out, const struct ctf_clock *clock)
{
	struct json_object *fragment = begin_fragment("clock-class"), *offset;

	json_add_text(fragment, "id", clock->name);
	json_add_text(fragment, "name", clock->name);
	if (clock->uuid)
		json_add_text(fragment, "uid", clock->uuid);
	if (clock->description)
		json_add_text(fragment, "description", clock->description);
	json_add_u64(fragment, "frequency", clock->frequency);
	if (clock->is_absolute)
		json_add_text(fragment, "origin", "unix-epoch");
	offset = json_add_object(fragment, "offset-from-origin");
	json_add_u64(offset, "seconds", clock->offset_seconds);
	json_add_u64(offset, "cycles", clock->offset_ticks);
	end_fragment(out, fragment);
}

static void append_option(struct json_object *options,
			  const struct ctf_range *ids,
			  const struct ctf_structure *structure)
{
	struct json_object *option = json_append_object(options);

	describe_structure(add_name_and_class(option, ids->label), structure);
	append_range(json_add_array(option, "selector-field-ranges"),
		     ids->first, ids->last);
}

static void add_event_header(struct json_object *fragment)
{
	struct ctf_range ids[] = {
		{ "compact", 0, RINGTAP_EXTENDED_ID - 1 },
		{ "extended", RINGTAP_EXTENDED_ID, RINGTAP_EXTENDED_ID },
	};
	struct ctf_member id = { "id", 16, "event-record-class-id",
				 .ranges = { ids, ARRAY_SIZE(ids) } };
	struct json_object *members =
		add_structure(fragment, "event-record-header-field-class",
			      &(struct ctf_structure){ &id, 1 });
	struct json_object *variant =
		add_name_and_class(json_append_object(members), "v");
	struct json_object *options;

	json_add_text(variant, "type", "variant");
	add_location(variant, "selector-field-location", "event-record-header",
		     id.name);
	options = json_add_array(variant, "options");
	append_option(options, &ids[0], &ctf_compact_header);
	append_option(options, &ids[1], &ctf_extended_header);
}

static void print_stream(struct buf *out, const struct ctf_clock *clock)
{
	struct json_object *fragment = begin_fragment(CTF2_STREAM_CLASS);

	json_add_u64(fragment, "id", 0);
	json_add_text(fragment, "default-clock-class-id", clock->name);
	add_structure(fragment, "packet-context-field-class",
		      &ctf_packet_context);
	add_event_header(fragment);
	add_structure(fragment, "event-record-common-context-field-class",
		      &ctf_common_context);
	end_fragment(out, fragment);
}

static void print_event(struct buf *out, const struct ctf_event *event)
{
	struct json_object *fragment = begin_fragment(CTF2_EVENT_CLASS);

	json_add_u64(fragment, "id", event->id);
	json_add_u64(fragment, "data-stream-class-id", 0);
	add_visible(fragment, "name", event->name);
	if (event->origin)
		add_visible(
			json_add_object(json_add_object(fragment, "attributes"),
					BABELTRACE_ATTRIBUTES),
			"emf-uri", event->origin);
	if (event->context.count)
		add_structure(fragment, "specific-context-field-class",
			      &event->context);
	add_structure(fragment, "payload-field-class", &event->payload);
	end_fragment(out, fragment);
}

void ctf2_print(struct buf *out, const struct trace *trace)
{
	const struct ctf_clock clock = declare_clock(&trace->clock);

	print_preamble(out, trace);
	print_trace(out, trace);
	print_clock(out, &clock);
	print_stream(out, &clock);
	declare_events(out, trace, print_event);
}
