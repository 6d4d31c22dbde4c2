// SPDX-License-Identifier: GPL-2.0-only
#include <json_tokener.h>

#include "format/ctf/ctf2.h"
#include "format/ctf/outline.h"
#include "transport/ctf_files.h"
#include "transport/metadata_packet.h"
#include "util/io.h"

#define TSDL_BLOCK_END "\n};\n"
#define TSDL_ID "\n\tid = "

static void add_id(struct metadata_outline *outline, u64 id)
{
	if (id < RINGTAP_EXTENDED_ID)
		vec_push(&outline->ids, id);
}

static void read_tsdl(struct metadata_outline *outline, const char *text)
{
	const char *at = text;

	outline->has_stream = strstr(text, "\nstream {");
	outline->is_whole = starts_with(text, "/* CTF 1.8") &&
			    streq(text + strlen(text) - strlen(TSDL_BLOCK_END),
				  TSDL_BLOCK_END);
	while ((at = strstr(at, "\nevent {")) && (at = strstr(at, TSDL_ID))) {
		char *end;
		u64 id = strtoull(at + strlen(TSDL_ID), &end, 10);

		if (*end == ';')
			add_id(outline, id);
	}
}

static void read_ctf2(struct metadata_outline *outline, const char *text)
{
	struct strings fragments = {};
	char **each;

	outline->is_whole = starts_with(text, CTF2_SEPARATOR) &&
			    text[strlen(text) - 1] == '\n';
	strings_split(&fragments, text, CTF2_SEPARATOR);
	vec_for_each(each, &fragments) {
		struct json_object *fragment = json_tokener_parse(*each);
		struct json_object *type = NULL, *id;
		const char *name;

		outline->is_whole &= json_object_object_get_ex(fragment, "type",
							       &type);
		name = json_object_get_string(type) ?: "";
		outline->has_stream |= streq(name, CTF2_STREAM_CLASS);
		if (streq(name, CTF2_EVENT_CLASS) &&
		    json_object_object_get_ex(fragment, "id", &id))
			add_id(outline, json_object_get_uint64(id));
		json_object_put(fragment);
	}
	strings_free(&fragments);
}

/* If the metadata cannot be read, its outline is empty. */
struct metadata_outline outline_read(int domain_fd,
				     const struct ctf_style *style)
{
	struct metadata_outline outline = {};
	struct buf text __autobuf = {};

	if (read_file_at(domain_fd, CTF_METADATA_FILE, &text) ||
	    !metadata_unpack(&text))
		return outline;
	if (style->is_version_2)
		read_ctf2(&outline, buf_text(&text));
	else
		read_tsdl(&outline, buf_text(&text));
	outline.is_whole &= strlen(buf_text(&text)) == text.size;
	return outline;
}
