// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <tracefs.h>

#include "codec/page.h"
#include "ftrace/notes.h"
#include "ftrace/tracefs.h"
#include "util/io.h"
#include "util/log.h"

/*
 * Each note starts with this tag. The reader searches for the tag, because the
 * offset of the data in a raw marker's record differs between kernels.
 */
#define NOTE_TAG "ringtap:"

int note_write(const struct instance *instance, const void *data, size_t size)
{
	struct buf marker __autobuf = {};
	int err = 0;

	if (instance_set(instance, "options/markers", "1"))
		return -1;
	buf_puts(&marker, NOTE_TAG);
	buf_add(&marker, data, size);
	if (tracefs_binary_write(instance->handle, marker.data,
				 (int)marker.size))
		err = fail_with(errno, "cannot write to %s/trace_marker_raw",
				instance->path);
	/*
	 * libtracefs keeps the file open, which would block removing the
	 * instance.
	 */
	tracefs_binary_close(instance->handle);
	return err;
}

/*
 * Consumes the whole ring buffer of @instance, and calls @take for each note.
 * The instance must have no events enabled.
 */
void notes_consume(const struct instance *instance,
		   void (*take)(const struct instance_note *note,
				void *context),
		   void *context)
{
	size_t page_size = getpagesize(), at, size;
	struct buf pages __autobuf = {};
	struct ringtap_page page;
	const u8 *record;

	instance_consume_pages(instance, ~0ull, &pages);
	for (at = 0; at < pages.size; at += page_size) {
		ringtap_page_load(&page, pages.data + at, page_size,
				  tracefs_long_size());
		while ((record = ringtap_page_next(&page, &size))) {
			const u8 *data = memmem(record, size, NOTE_TAG,
						strlen(NOTE_TAG));

			if (!data)
				continue;
			data += strlen(NOTE_TAG);
			take(&(struct instance_note){ load_u32(record +
							       RECORD_TID),
						      data,
						      record + size - data },
			     context);
		}
	}
}
