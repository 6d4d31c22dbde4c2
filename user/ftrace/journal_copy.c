// SPDX-License-Identifier: GPL-2.0-only
#include <time.h>

#include "ftrace/journal_copy.h"
#include "ftrace/notes.h"
#include "util/log.h"
#include "util/units.h"

/* Every supported kernel accepts a raw marker of this size. */
#define MAX_PIECE 512ull
/*
 * In a ring buffer, the shortest steps need about three times their own size.
 */
#define RING_SIZE_FACTOR 4
#define RING_SIZE_STEP (16 * KIB)
/*
 * This limit exceeds the steps for all events, with their filters and triggers.
 */
#define MAX_SIZE (64 * MIB)

/*
 * A part of the copy. It carries its offset, because pieces can land in the
 * ring buffers of different CPUs and are then read out of order.
 */
struct piece {
	u32 offset;
	u32 size;
	char data[MAX_PIECE];
};

static int create(struct journal_copy *copy)
{
	/*
	 * The names must sort by age, and no time namespace shifts
	 * CLOCK_REALTIME.
	 */
	char *name __autofree = xasprintf(JOURNAL_COPY_PREFIX "%llu",
					  clock_ns(CLOCK_REALTIME));

	if (instance_open_named(&copy->instance, &copy->log, name))
		return -1;
	instance_expand_buffers(&copy->instance);
	return 0;
}

static int grow_ring(struct journal_copy *copy, u64 size)
{
	if (size * RING_SIZE_FACTOR <= copy->ring_size)
		return 0;
	copy->ring_size = round_up(2 * size * RING_SIZE_FACTOR, RING_SIZE_STEP);
	return instance_set_number(&copy->instance, "buffer_size_kb",
				   copy->ring_size / KIB);
}

static int add(struct journal_copy *copy, const struct buf *steps)
{
	struct piece piece;
	size_t done;

	if ((!copy->instance.name && create(copy)) ||
	    grow_ring(copy, copy->steps.size + steps->size))
		return -1;
	for (done = 0; done < steps->size; done += piece.size) {
		piece.offset = copy->steps.size;
		piece.size = min_u64(steps->size - done, MAX_PIECE);
		memcpy(piece.data, steps->data + done, piece.size);
		if (note_write(&copy->instance, &piece,
			       offsetof(struct piece, data) + piece.size))
			return -1;
		copy->steps.size += piece.size;
	}
	return 0;
}

/*
 * After a failure this warns once, and the recording continues without the
 * copy.
 */
void journal_copy_add(struct undo_copy *to, const struct buf *steps)
{
	struct journal_copy *copy = container_of(to, struct journal_copy,
						 steps);

	if (copy->has_failed || !add(copy, steps))
		return;
	copy->has_failed = true;
	warning("only the journal in /run can now undo this recording's settings");
}

void journal_copy_close(struct journal_copy *copy, bool keep)
{
	if (keep)
		instance_keep(&copy->instance);
	undo_all(&copy->log);
	instance_close(&copy->instance);
}

static void load_piece(const struct instance_note *note, void *steps)
{
	const size_t head_size = offsetof(struct piece, data);
	struct buf *journal = steps;
	struct piece piece = {};
	u64 end;

	memcpy(&piece, note->data, min_u64(note->size, sizeof(piece)));
	end = (u64)piece.offset + piece.size;
	if (piece.size > MAX_PIECE || head_size + piece.size > note->size ||
	    end > MAX_SIZE || !piece.size)
		return;
	while (journal->size < end)
		buf_add(journal, "", 1);
	memcpy(journal->data + piece.offset, piece.data, piece.size);
}

/*
 * Consumes the copy that a dead recorder left in @instance, and fills @steps.
 */
void journal_copy_consume(const struct instance *instance, struct buf *steps)
{
	notes_consume(instance, load_piece, steps);
}
