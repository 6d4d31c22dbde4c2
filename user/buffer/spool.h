/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Stores data in unlinked temporary files. If the files are on a disk, the
 * kernel can reclaim their pages, so they cannot exhaust the program's memory.
 */
#ifndef RINGTAP_BUFFER_SPOOL_H
#define RINGTAP_BUFFER_SPOOL_H

#include "util/mem.h"

#define DEFAULT_SPOOL_FOLDER "/var/tmp"

/**
 * struct spool - a set of temporary files
 * @folder: the directory for new files. If it is NULL or not writable, the
 *          files are created in memory.
 * @room: the limit on the total size of the files
 * @file_size: the size at which a file stops growing. Space is freed only one
 *             complete file at a time.
 * @size: the current total size of the files
 *
 * The owner may change @folder, @room and @file_size at any time.
 */
struct spool {
	const char *folder;
	u64 room;
	u64 file_size;
	u64 size;
};

struct spool_file;

/* A range of bytes in a spool. Freeing a file's last piece closes the file. */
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
const char *temporary_folder(void);
char *make_temporary_folder(const char *chosen);

#endif /* RINGTAP_BUFFER_SPOOL_H */
