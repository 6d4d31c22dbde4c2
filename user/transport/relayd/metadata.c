// SPDX-License-Identifier: GPL-2.0-only
/*
 * A collector only appends to the metadata, and a live viewer parses each piece
 * by itself. babeltrace 1.5 takes only packets, and forgets type aliases.
 */
#include <ctype.h>

#include "model/trace.h"
#include "transport/metadata_packet.h"
#include "transport/relayd/metadata.h"

#define FIRST_EVENT "\nevent {\n"
#define ALIAS_KEY "typealias "

static void replace_uuid(struct buf *text, const char *key, const char *dash,
			 const u8 *uuid)
{
	struct buf spelled __autobuf = {};
	char *at = strstr(text->data, key);

	buf_puts(&spelled, key);
	print_uuid(&spelled, uuid, dash);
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

	buf_add(&text, metadata->data, metadata->size);
	metadata_unpack(&text);
	replace_uuid(&text, "uuid = \"", "-", uuid);
	events = strstr(text.data, FIRST_EVENT) ?: text.data + text.size;
	if (!*events_sent) {
		metadata_add_packet(piece, uuid, text.data, text.size);
	} else if (strlen(events) >= *events_sent) {
		head = xstrndup(text.data, events - text.data);
		spell_out(&late, head, events + *events_sent - 1);
		metadata_add_packet(piece, uuid, late.data, late.size);
	}
	*events_sent = max_u64(*events_sent, strlen(events) + 1);
}
