// SPDX-License-Identifier: GPL-2.0-only
/* Writes the metadata of a CTF 1.8 trace. */
#include "format/ctf/declared_events.h"
#include "format/ctf/tsdl.h"
#include "transport/metadata_packet.h"

/* Readers strip this from a name. It keeps the name from being a keyword. */
#define NAME_PREFIX "_"
#define METADATA_PACKET_SIZE (4 * KIB)

static const char aliases[] =
	"typealias integer { size = 8; align = 8; signed = false; } := u8;\n"
	"typealias integer { size = 16; align = 8; signed = false; } := u16;\n"
	"typealias integer { size = 32; align = 8; signed = false; } := u32;\n"
	"typealias integer { size = 64; align = 8; signed = false; } := u64;\n"
	"typealias integer { size = 8; align = 8; signed = true; } := s8;\n"
	"typealias integer { size = 16; align = 8; signed = true; } := s16;\n"
	"typealias integer { size = 32; align = 8; signed = true; } := s32;\n"
	"typealias integer { size = 64; align = 8; signed = true; } := s64;\n"
	"typealias integer { size = 8; align = 8; signed = false; base = 16; } := x8;\n"
	"typealias integer { size = 16; align = 8; signed = false; base = 16; } := x16;\n"
	"typealias integer { size = 32; align = 8; signed = false; base = 16; } := x32;\n"
	"typealias integer { size = 64; align = 8; signed = false; base = 16; } := x64;\n"
	"typealias integer { size = 8; align = 8; signed = false; encoding = UTF8; } := txt8;\n";

static void print_literal(struct buf *out, const char *text)
{
	struct buf visible __autobuf = {};
	const char *c;

	buf_add_name(&visible, text);
	buf_puts(out, "\"");
	for (c = buf_text(&visible); *c; c++) {
		if (*c == '"' || *c == '\\')
			buf_puts(out, "\\");
		buf_add(out, c, 1);
	}
	buf_puts(out, "\"");
}

static void print_string(struct buf *out, const char *key, const char *text)
{
	buf_printf(out, "\t%s = ", key);
	print_literal(out, text);
	buf_puts(out, ";\n");
}

static void print_integer_type(struct buf *out, const struct ctf_member *member)
{
	static const char *const orders[] = {
		[ORDER_OF_TRACE] = "",
		[ORDER_BIG] = "byte_order = network; ",
		[ORDER_LITTLE] = "byte_order = le; ",
	};
	const char *alias = member->is_text   ? "txt" :
			    member->is_time   ? "ts" :
			    member->is_signed ? "s" :
			    member->is_hex    ? "x" :
						"u";

	if (member->is_text || (member->order == ORDER_OF_TRACE &&
				!(member->is_signed && member->is_hex)))
		buf_printf(out, "%s%u", alias, member->bits);
	else
		buf_printf(
			out,
			"integer { size = %u; align = 8; signed = %s; base = %d; %s}",
			member->bits, member->is_signed ? "true" : "false",
			member->is_hex ? 16 : 10, orders[member->order]);
}

static void print_enumeration(struct buf *out, const struct ctf_member *member)
{
	const struct ctf_range *range;

	buf_puts(out, "enum : ");
	print_integer_type(out, member);
	buf_puts(out, " {\n");
	vec_for_each(range, &member->ranges) {
		buf_puts(out, "\t\t\t");
		print_literal(out, range->label);
		buf_printf(out, " = %lld", range->first);
		if (range->last != range->first)
			buf_printf(out, " ... %lld", range->last);
		buf_puts(out, ",\n");
	}
	buf_puts(out, "\t\t}");
}

static void print_member(struct buf *out, const struct ctf_member *member,
			 const char *prefix)
{
	if (member->form == FIELD_STRING)
		buf_puts(out, "string");
	else if (member->ranges.count)
		print_enumeration(out, member);
	else
		print_integer_type(out, member);
	buf_printf(out, " %s%s", prefix, member->name);

	if (member->form == FIELD_SEQUENCE)
		buf_printf(out, "[%s%s]", prefix, member->length);
	else if (member->form == FIELD_ARRAY)
		buf_printf(out, "[%u]", member->count);
	buf_puts(out, ";");
}

/* @prefix precedes the name of each member. */
static void print_structure(struct buf *out, const char *key,
			    const struct ctf_structure *structure,
			    const char *prefix)
{
	const struct ctf_member *member;

	buf_printf(out, "\t%s := struct {\n", key);
	vec_for_each(member, structure) {
		buf_puts(out, "\t\t");
		print_member(out, member, prefix);
		buf_puts(out, "\n");
	}
	buf_puts(out, "\t};\n");
}

static void print_trace(struct buf *out, const struct trace *trace)
{
	buf_printf(
		out,
		"\ntrace {\n\tmajor = 1;\n\tminor = 8;\n\tbyte_order = %s;\n\tuuid = \"",
		RINGTAP_BIG_ENDIAN ? "be" : "le");
	print_uuid(out, trace->uuid, "-");
	buf_puts(out, "\";\n");
	print_structure(out, "packet.header", &ctf_packet_header, "");
	buf_puts(out, "};\n");
}

static void print_env(struct buf *out, const struct trace *trace)
{
	struct ctf_environment environment = declare_environment(trace);
	const struct ctf_setting *setting;

	buf_puts(out, "\nenv {\n");
	vec_for_each(setting, &environment) {
		if (setting->text)
			print_string(out, setting->key, setting->text);
		else
			buf_printf(out, "\t%s = %u;\n", setting->key,
				   setting->number);
	}
	buf_puts(out, "};\n");
	ctf_environment_free(&environment);
}

static void print_clock(struct buf *out, const struct ctf_clock *clock)
{
	unsigned int bits;

	buf_printf(out, "\nclock {\n\tname = %s;\n", clock->name);
	if (clock->uuid)
		print_string(out, "uuid", clock->uuid);
	if (clock->description)
		print_string(out, "description", clock->description);
	buf_printf(
		out,
		"\tfreq = %llu;\n\toffset_s = %llu;\n\toffset = %llu;\n\tabsolute = %s;\n};\n\n",
		clock->frequency, clock->offset_seconds, clock->offset_ticks,
		clock->is_absolute ? "true" : "false");
	for (bits = 32; bits <= 64; bits *= 2)
		buf_printf(
			out,
			"typealias integer { size = %u; align = 8; signed = false; map = clock.%s.value; } := ts%u;\n",
			bits, clock->name, bits);
}

static void print_option(struct buf *out, const char *name,
			 const struct ctf_structure *structure)
{
	const struct ctf_member *member;

	buf_puts(out, "\t\t\tstruct { ");
	vec_for_each(member, structure) {
		print_member(out, member, "");
		buf_puts(out, " ");
	}
	buf_printf(out, "} %s;\n", name);
}

static void print_stream(struct buf *out)
{
	buf_puts(out, "\nstream {\n\tid = 0;\n");
	print_structure(out, "packet.context", &ctf_packet_context, "");
	buf_printf(out,
		   "\tevent.header := struct {\n"
		   "\t\tenum : u16 { compact = 0 ... %u, extended = %u } id;\n"
		   "\t\tvariant <id> {\n",
		   RINGTAP_EXTENDED_ID - 1, RINGTAP_EXTENDED_ID);
	print_option(out, "compact", &ctf_compact_header);
	print_option(out, "extended", &ctf_extended_header);
	buf_puts(out, "\t\t} v;\n\t} align(8);\n");
	print_structure(out, "event.context", &ctf_common_context, NAME_PREFIX);
	buf_puts(out, "};\n");
}

static void print_event(struct buf *out, const struct ctf_event *event)
{
	buf_puts(out, "\nevent {\n");
	print_string(out, "name", event->name);
	buf_printf(out, "\tid = %u;\n\tstream_id = 0;\n", event->id);
	if (event->origin)
		print_string(out, "model.emf.uri", event->origin);
	if (event->context.count)
		print_structure(out, "context", &event->context, NAME_PREFIX);
	print_structure(out, "fields", &event->payload, NAME_PREFIX);
	buf_puts(out, "};\n");
}

void tsdl_print(struct buf *out, const struct trace *trace)
{
	const struct ctf_clock clock = declare_clock(&trace->clock);

	buf_printf(out, "/* CTF 1.8 */\n\n%s", aliases);
	print_trace(out, trace);
	print_env(out, trace);
	print_clock(out, &clock);
	print_stream(out);
	declare_events(out, trace, print_event);
}

/* Replaces the plain text in @metadata with metadata packets that hold it. */
void tsdl_packetize(struct buf *metadata, const struct trace *trace)
{
	struct buf text __autobuf = *metadata;
	size_t at, size;

	*metadata = (struct buf){};
	for (at = 0; at < text.size; at += size) {
		size = min_u64(text.size - at,
			       METADATA_PACKET_SIZE - METADATA_HEADER_SIZE);
		metadata_add_packet(metadata, trace->uuid, text.data + at,
				    size);
	}
}
