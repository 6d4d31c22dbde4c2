/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Holds data in files that have no name. On a disk, their pages are no memory
 * that the program could run out of.
 */
#ifndef RINGTAP_BUFFER_SPOOL_H
#define RINGTAP_BUFFER_SPOOL_H

#include "util/mem.h"

#define DEFAULT_SPOOL_FOLDER "/var/tmp"

/**
 * struct spool - the owner may change the members up to @file_size at any time
 * @folder: for new files; NULL for memory, which also stands in for a read-only one
 * @room: the most that its files may take
 * @file_size: a file of this size takes no more, as only a whole one can be freed
 * @size: what its files take
 */
struct spool {
	const char *folder;
	u64 room;
	u64 file_size;
	u64 size;
};

struct spool_file;

/* Some bytes in a spool. A file goes with its last piece. */
struct spool_piece {
	struct spool_file *file;
	u64 offset;
	size_t size;
};

bool is_in_memory(int fd);
u64 spool_free_space(const char *folder, u64 free_memory);
bool spool_add(struct spool *spool, const struct spool_piece *before,
	       const void *data, size_t size, struct spool_piece *piece);
int spool_read(const struct spool_piece *piece, void *data);
void spool_get(const struct spool_piece *piece);
void spool_put(const struct spool_piece *piece);

#endif /* RINGTAP_BUFFER_SPOOL_H */
