// SPDX-License-Identifier: GPL-2.0-only
/*
 * A collector only appends to the metadata, and a live viewer parses each piece
 * by itself. babeltrace 1.5 takes only packets, and forgets type aliases.
 */
#include <ctype.h>

#include "sink/relayd/metadata.h"

#define PACKET_MAGIC 0x75d11d57u
#define FIRST_EVENT "\nevent {\n"
#define ALIAS_KEY "typealias "

struct metadata_header {
	u32 magic;
	u8 uuid[RINGTAP_UUID_SIZE];
	u32 checksum;
	u32 content_bits;
	u32 packet_bits;
	u8 schemes[3];
	u8 major;
	u8 minor;
} __attribute__((packed));

/* @metadata is the ctf sink's, in either form. */
static void unpack(struct buf *text, const struct buf *metadata)
{
	struct metadata_header header;
	size_t at;

	if (metadata->size < sizeof(header) ||
	    load_u32(metadata->data) != PACKET_MAGIC) {
		buf_add(text, metadata->data, metadata->size);
		return;
	}
	for (at = 0; at < metadata->size; at += header.packet_bits / 8) {
		memcpy(&header, metadata->data + at, sizeof(header));
		buf_add(text, metadata->data + at + sizeof(header),
			header.content_bits / 8 - sizeof(header));
	}
}

static void pack(struct buf *piece, const struct buf *text, const u8 *uuid)
{
	u32 bits = (sizeof(struct metadata_header) + text->size) * 8;
	struct metadata_header header = { .magic = PACKET_MAGIC,
					  .content_bits = bits,
					  .packet_bits = bits,
					  .major = 1,
					  .minor = 8 };

	memcpy(header.uuid, uuid, sizeof(header.uuid));
	buf_add(piece, &header, sizeof(header));
	buf_add(piece, text->data, text->size);
}

static void replace_uuid(struct buf *text, const char *key, const char *dash,
			 const u8 *uuid)
{
	struct buf spelled __autobuf = {};
	char *at = strstr(text->data, key);
	size_t i;

	buf_puts(&spelled, key);
	for (i = 0; i < RINGTAP_UUID_SIZE; i++)
		buf_printf(&spelled, "%s%02x",
			   i >= 4 && i <= 10 && i % 2 == 0 ? dash : "",
			   uuid[i]);
	if (at && strlen(at) > spelled.size)
		memcpy(at, spelled.data, spelled.size);
}

void relayd_side_data_set_uuid(struct buf *info, const u8 *uuid)
{
	replace_uuid(info, "\nuuid ", "", uuid);
}

/* Adds what @word is an alias for in @head, or else the word itself. */
static void add_type(struct buf *out, const char *head, const char *word)
{
	char *ending __autofree = xasprintf(" := %s;\n", word);
	const char *end = strstr(head, ending), *line = end;

	while (line && line > head && line[-1] != '\n')
		line--;
	if (line && starts_with(line, ALIAS_KEY))
		buf_add(out, line + strlen(ALIAS_KEY),
			end - line - strlen(ALIAS_KEY));
	else
		buf_puts(out, word);
}

static void spell_out(struct buf *out, const char *head, const char *events)
{
	while (*events) {
		/* No type follows a string on its line. */
		size_t length = *events == '"' ? strcspn(events, "\n") : 0;
		char *word __autofree = NULL;

		while (isalnum((u8)events[length]) || events[length] == '_')
			length++;
		word = xstrndup(events, length ?: 1);
		add_type(out, head, word);
		events += strlen(word);
	}
}

/**
 * relayd_metadata_piece() - make what a collector lacks of the metadata
 * @piece: gets it; stays empty if there is nothing new
 * @metadata: the whole file, whose event classes only grow at the end
 * @uuid: of the collector's trace
 * @events_sent: 0 at first; afterwards, one more than the classes' size
 */
void relayd_metadata_piece(struct buf *piece, const struct buf *metadata,
			   const u8 *uuid, size_t *events_sent)
{
	struct buf text __autobuf = {}, late __autobuf = {};
	char *head __autofree = NULL;
	const char *events;

	unpack(&text, metadata);
	replace_uuid(&text, "uuid = \"", "-", uuid);
	events = strstr(text.data, FIRST_EVENT) ?: text.data + text.size;
	if (!*events_sent) {
		pack(piece, &text, uuid);
	} else if (strlen(events) >= *events_sent) {
		head = xstrndup(text.data, events - text.data);
		spell_out(&late, head, events + *events_sent - 1);
		pack(piece, &late, uuid);
	}
	*events_sent = max_u64(*events_sent, strlen(events) + 1);
}
