// SPDX-License-Identifier: GPL-2.0-only
/* Writes the metadata of a CTF 1.8 trace. */
#include <ctype.h>
#include <stdint.h>
#include <stdio.h>

#include "format/ctf/statedump.h"
#include "format/ctf/style.h"
#include "format/ctf/tsdl.h"
#include "schema/context.h"
#include "schema/labels.h"
#include "transport/metadata_packet.h"
#include "util/units.h"
#include "version.h"

#define NO_LABEL "(other)"
/*
 * Trace Compass shows only an enumeration's label, and not its value. So
 * unnamed values from 0 to below this limit get a label that contains the
 * number.
 */
#define NR_NUMBERED 64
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

/* This must match struct ringtap_packet_header and ringtap_writer_begin(). */
static const char stream_block[] =
	"\nstream {\n"
	"\tid = 0;\n"
	"\tpacket.context := struct {\n"
	"\t\tts64 timestamp_begin;\n"
	"\t\tts64 timestamp_end;\n"
	"\t\tu64 content_size;\n"
	"\t\tu64 packet_size;\n"
	"\t\tu64 packet_seq_num;\n"
	"\t\tu64 events_discarded;\n"
	"\t\tu32 cpu_id;\n"
	"\t};\n"
	"\tevent.header := struct {\n"
	"\t\tenum : u16 { compact = 0 ... 65534, extended = 65535 } id;\n"
	"\t\tvariant <id> {\n"
	"\t\t\tstruct { ts32 timestamp; } compact;\n"
	"\t\t\tstruct { u32 id; ts64 timestamp; } extended;\n"
	"\t\t} v;\n"
	"\t} align(8);\n"
	"\tevent.context := struct {\n"
	"\t\tx8 _flags;\n"
	"\t\tu8 _preempt_count;\n"
	"\t\ts32 _tid;\n"
	"\t};\n"
	"};\n";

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

static void print_trace(struct buf *out, const struct trace *trace)
{
	buf_printf(
		out,
		"\ntrace {\n\tmajor = 1;\n\tminor = 8;\n\tbyte_order = %s;\n\tuuid = \"",
		RINGTAP_BIG_ENDIAN ? "be" : "le");
	print_uuid(out, trace->uuid, "-");
	buf_puts(out, "\";\n"
		      "\tpacket.header := struct {\n"
		      "\t\tu32 magic;\n"
		      "\t\tu8 uuid[16];\n"
		      "\t\tu32 stream_id;\n"
		      "\t\tu64 stream_instance_id;\n"
		      "\t};\n"
		      "};\n");
}

/*
 * @uname is "sysname nodename release machine". The nodename may contain
 * spaces.
 */
static void print_uname(struct buf *out, const char *uname)
{
	char *sysname __autofree = xstrdup(uname);
	char *host = strchr(sysname, ' '), *machine = strrchr(sysname, ' '),
	     *release;

	if (host == machine)
		return;
	*machine++ = '\0';
	release = strrchr(sysname, ' ');
	if (release == host)
		return;
	*release++ = '\0';
	*host++ = '\0';

	print_string(out, "hostname", host);
	print_string(out, "sysname", sysname);
	print_string(out, "kernel_release", release);
	print_string(out, "machine", machine);
}

static void print_env(struct buf *out, const struct trace *trace)
{
	buf_puts(out, "\nenv {\n");
	print_string(out, "domain", "kernel");
	print_uname(out, buf_text(&trace->texts[TEXT_UNAME]));
	print_string(out, "tracer_name", "ringtap");
	/*
	 * lttng-analyses requires a tracer version, and shifts priorities for
	 * any version before 2.7.1.
	 */
	if (has_lttng_names(&trace->schema.style))
		buf_puts(
			out,
			"\ttracer_major = 2;\n\ttracer_minor = 7;\n\ttracer_patchlevel = 1;\n");
	print_string(out, "ringtap_version", RINGTAP_VERSION);
	print_string(out, "trace_clock", trace->clock.name);
	buf_puts(out, "};\n");
}

static void make_identifier(char *text)
{
	for (; *text; text++)
		if (!isalnum((u8)*text))
			*text = '_';
}

static void print_clock(struct buf *out, const struct trace_clock *clock)
{
	/*
	 * "monotonic" is LTTng's name for CLOCK_MONOTONIC. Readers use the name
	 * to align traces.
	 */
	char *name __autofree = streq(clock->name, "mono") ?
					xstrdup("monotonic") :
					xasprintf("ftrace_%s", clock->name);
	u64 frequency = clock->frequency ?: NS_PER_S;
	u64 fraction = clock->epoch_ns % NS_PER_S;
	unsigned int bits;

	make_identifier(name);
	buf_printf(out, "\nclock {\n\tname = %s;\n", name);
	if (*clock->uuid)
		print_string(out, "uuid", clock->uuid);
	if (!clock->frequency)
		print_string(
			out, "description",
			"Counts and does not measure time: a nanosecond stands for a tick");
	buf_printf(
		out,
		"\tfreq = %llu;\n\toffset_s = %llu;\n\toffset = %llu;\n\tabsolute = %s;\n};\n\n",
		frequency, clock->epoch_ns / NS_PER_S,
		fraction * frequency / NS_PER_S,
		clock->epoch_ns ? "true" : "false");
	for (bits = 32; bits <= 64; bits *= 2)
		buf_printf(
			out,
			"typealias integer { size = %u; align = 8; signed = false; map = clock.%s.value; } := ts%u;\n",
			bits, name, bits);
}

/*
 * Returns a unique field name, which @taken owns.
 *
 * Each name starts with an underscore, so that it cannot be a keyword, and
 * readers strip that underscore. Readers reject the trace, or abort, if two
 * names are equal or differ only by one leading underscore.
 */
static const char *reserve_name(struct strings *taken, const char *suffix,
				const char *wanted)
{
	char *base __autofree = xasprintf("%s%s%s", *suffix ? "_" : "", wanted,
					  suffix);
	unsigned int copy = 1;
	char *name;

	make_identifier(base);
	name = xasprintf("_%s", base);
	for (;;) {
		char *longer __autofree = xasprintf("_%s", name);

		if (!strings_have(taken, name) &&
		    !strings_have(taken, name + 1) &&
		    !strings_have(taken, longer) && !streq(name, "_Bool") &&
		    !streq(name, "_Complex") && !streq(name, "_Imaginary"))
			break;
		free(name);
		name = xasprintf("_%s_%u", base, ++copy);
	}
	vec_push(taken, name);
	return name;
}

static void print_integer_type(struct buf *out, const struct field *field)
{
	unsigned int bits = field->width * 8;

	if (field->is_characters)
		buf_puts(out, "txt8");
	else if (field->only_label)
		buf_printf(
			out,
			"integer { size = %u; align = 8; signed = %s; base = 16; }",
			bits, field->is_signed ? "true" : "false");
	else if (field->order == ORDER_OF_TRACE || bits == 8)
		buf_printf(out, "%c%u",
			   field->is_signed ? 's' :
			   field->is_hex    ? 'x' :
					      'u',
			   bits);
	else
		buf_printf(
			out,
			"integer { size = %u; align = 8; signed = %s; base = %d; byte_order = %s; }",
			bits, field->is_signed ? "true" : "false",
			field->is_hex ? 16 : 10,
			field->order == ORDER_BIG ? "network" : "le");
}

static void print_mapping(struct buf *out, const struct field *field,
			  const char *name, u64 first, u64 last)
{
	buf_puts(out, "\t\t\t");
	print_literal(out, name);
	buf_printf(out, field->is_signed ? " = %lld" : " = %llu", first);
	if (last != first)
		buf_printf(out, field->is_signed ? " ... %lld" : " ... %llu",
			   last);
	buf_puts(out, ",\n");
}

static void print_unnamed(struct buf *out, const struct field *field,
			  int64_t first, int64_t last)
{
	char name[32];

	if (field->only_label) {
		print_mapping(out, field, field->only_label, first, last);
		return;
	}
	if (first < 0) {
		print_mapping(out, field, NO_LABEL, first,
			      last < 0 ? last : -1);
		first = 0;
	}
	for (; first <= last && first < NR_NUMBERED; first++) {
		snprintf(name, sizeof(name), NO_LABEL " %d", (int)first);
		print_mapping(out, field, name, first, first);
	}
	if (first <= last)
		print_mapping(out, field, NO_LABEL, first, last);
}

/*
 * Every value gets a label, because babeltrace 1.5 warns about each value that
 * has none.
 */
static void print_enumeration(struct buf *out, const struct field *field)
{
	const struct label *label;
	u64 next, highest;

	buf_puts(out, "enum : ");
	print_integer_type(out, field);
	buf_puts(out, " {\n");
	labels_range(field, &next, &highest);
	vec_for_each(label, &field->labels) {
		if (label->value != next)
			print_unnamed(out, field, (int64_t)next,
				      (int64_t)label->value - 1);
		print_mapping(out, field, label->name, label->value,
			      label->value);
		next = label->value + 1;
	}
	if (next - 1 != highest)
		print_unnamed(out, field, (int64_t)next, (int64_t)highest);
	buf_puts(out, "\t\t}");
}

static void print_field(struct buf *out, const struct field *field,
			const char *name, struct strings *taken)
{
	const char *length = NULL;

	if (field->form == FIELD_SEQUENCE) {
		length = reserve_name(taken, "_length", field_ctf_name(field));
		buf_printf(out, "\t\tu32 %s;\n", length);
	}

	buf_puts(out, "\t\t");
	if (field->form == FIELD_STRING)
		buf_puts(out, "string");
	else if (field->labels.count || field->only_label)
		print_enumeration(out, field);
	else
		print_integer_type(out, field);
	buf_printf(out, " %s", name);

	if (length)
		buf_printf(out, "[%s]", length);
	else if (field->form == FIELD_ARRAY)
		buf_printf(out, "[%u]", field->op.size / field->width);
	buf_puts(out, ";\n");
}

static void print_context(struct buf *out, u32 items, bool is_lttng)
{
	size_t i;

	buf_puts(out, "\tcontext := struct {\n");
	for (i = 0; i < RINGTAP_NR_CONTEXT_ITEMS; i++) {
		if (items & 1u << i && i == RINGTAP_CONTEXT_COMM)
			buf_printf(out, "\t\ttxt8 _%s[%d];\n",
				   is_lttng ? "procname" : context_names[i],
				   RINGTAP_COMM_SIZE);
		else if (items & 1u << i)
			buf_printf(out, "\t\tu%u _%s;\n",
				   8 * ringtap_context_item_size(i),
				   context_names[i]);
	}
	buf_puts(out, "\t};\n");
}

static void print_event(struct buf *out, const struct event_class *class,
			const struct schema *schema)
{
	bool is_lttng = has_lttng_names(&schema->style);
	char *name __autofree = ctf_event_name(schema, class);
	char *origin __autofree = xasprintf("ftrace:%s/%s", class->system,
					    class->name);
	struct strings taken = {};
	size_t i;

	buf_puts(out, "\nevent {\n");
	print_string(out, "name", name);
	buf_printf(out, "\tid = %u;\n\tstream_id = 0;\n", class->plan->id);
	if (is_lttng)
		print_string(out, "model.emf.uri", origin);
	if (class->context)
		print_context(out, class->context, is_lttng);

	/*
	 * Reserve the kernel's field names first, so that a generated length
	 * field cannot take one.
	 */
	for (i = 0; i < class->fields.count; i++)
		reserve_name(&taken, "",
			     field_ctf_name(&class->fields.items[i]));
	buf_puts(out, "\tfields := struct {\n");
	for (i = 0; i < class->fields.count; i++)
		print_field(out, &class->fields.items[i], taken.items[i],
			    &taken);
	buf_puts(out, "\t};\n};\n");
	strings_free(&taken);
}

void tsdl_print(struct buf *out, const struct trace *trace)
{
	struct event_class **class;

	buf_printf(out, "/* CTF 1.8 */\n\n%s", aliases);
	print_trace(out, trace);
	print_env(out, trace);
	print_clock(out, &trace->clock);
	buf_puts(out, stream_block);
	if (statedump_is_wanted(trace))
		statedump_declare(out);
	vec_for_each(class, &trace->schema.classes)
		print_event(out, *class, &trace->schema);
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
