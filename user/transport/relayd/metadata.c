// SPDX-License-Identifier: GPL-2.0-only
/*
 * Prepares the metadata for a collector. A collector can only append to the
 * metadata, and a live viewer parses each appended piece separately. babeltrace
 * 1.5 accepts only packetized metadata, and forgets the type aliases of earlier
 * pieces, so later pieces have their aliases expanded.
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
	struct buf replacement __autobuf = {};
	char *at = strstr(text->data, key);

	buf_puts(&replacement, key);
	print_uuid(&replacement, uuid, dash);
	if (at && strlen(at) > replacement.size)
		memcpy(at, replacement.data, replacement.size);
}

void relayd_side_data_set_uuid(struct buf *info, const u8 *uuid)
{
	replace_uuid(info, "\nuuid ", "", uuid);
}

/*
 * If @head defines @word as a type alias, appends the type that it stands for.
 * Otherwise appends @word.
 */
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

static void expand_aliases(struct buf *out, const char *head,
			   const char *events)
{
	while (*events) {
		/*
		 * Copy a string and the rest of its line unchanged, because no
		 * type name follows a string on the same line.
		 */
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
 * relayd_metadata_piece() - build the part of the metadata that is not yet sent
 * @piece: receives one metadata packet; stays empty if there is nothing new
 * @metadata: the complete file, which changes only by gaining event classes at
 *            the end
 * @uuid: the UUID of the trace on the collector
 * @events_sent: 0 before the first call. This function sets it to 1 plus the
 *               size in bytes of the event classes sent so far.
 */
void relayd_metadata_piece(struct buf *piece, const struct buf *metadata,
			   const u8 *uuid, size_t *events_sent)
{
	struct buf text __autobuf = {}, new_classes __autobuf = {};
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
		expand_aliases(&new_classes, head, events + *events_sent - 1);
		metadata_add_packet(piece, uuid, new_classes.data,
				    new_classes.size);
	}
	*events_sent = max_u64(*events_sent, strlen(events) + 1);
}
