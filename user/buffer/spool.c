// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/vfs.h>

#include "buffer/spool.h"
#include "util/io.h"

/* What writing a snapshot takes besides: packets, a pipe and the metadata. */
#define WORKING_MEMORY (4 * MIB)

struct spool_file {
	struct spool *spool;
	int fd;
	u64 size;
	u64 nr_pieces;
};

/* Overlays and flash file systems lack O_TMPFILE. */
static int open_unnamed(const char *folder)
{
	char *path __autofree = folder ?
					xasprintf("%s/ringtap-XXXXXX", folder) :
					NULL;
	int fd = path ? mkostemp(path, O_CLOEXEC) : -1;

	if (fd < 0)
		return memfd_create("ringtap", MFD_CLOEXEC);
	unlink(path);
	return fd;
}

/* An overlay does not tell what it writes to, and so counts as memory. */
bool is_in_memory(int fd)
{
	struct statfs status;

	return fstatfs(fd, &status) || status.f_type == TMPFS_MAGIC ||
	       (u32)status.f_type == RAMFS_MAGIC ||
	       status.f_type == OVERLAYFS_SUPER_MAGIC;
}

/* How much more could be stored in @folder. */
u64 spool_free_space(const char *folder, u64 free_memory)
{
	int fd __autoclose = open_unnamed(folder);
	struct statfs status;
	u64 space;

	if (fd < 0 || fstatfs(fd, &status))
		return 0;
	free_memory -= min_u64(free_memory, WORKING_MEMORY);
	/* A file system with no limit has no blocks. */
	space = status.f_blocks ? (u64)status.f_bavail * status.f_bsize : ~0ull;
	return is_in_memory(fd) ? min_u64(space, free_memory) : space;
}

static struct spool_file *open_file(struct spool *spool)
{
	int fd = open_unnamed(spool->folder);
	struct spool_file *file;

	if (fd < 0)
		return NULL;
	file = xzalloc(sizeof(*file));
	*file = (struct spool_file){ spool, fd };
	return file;
}

/**
 * spool_add() - store some bytes
 * @spool: where
 * @before: a piece that will be freed just before this one, or NULL
 * @data: the bytes
 * @size: how many
 * @piece: gets their place, for spool_put()
 *
 * Return: false if there is no room, or the disk refuses them.
 */
bool spool_add(struct spool *spool, const struct spool_piece *before,
	       const void *data, size_t size, struct spool_piece *piece)
{
	struct spool_file *file = before ? before->file : NULL;

	if (spool->size + size > spool->room)
		return false;
	if (!file || file->size >= spool->file_size)
		file = open_file(spool);
	if (!file)
		return false;

	*piece = (struct spool_piece){ file, file->size, size };
	spool_get(piece);
	if (pwrite_all(file->fd, data, size, file->size)) {
		spool_put(piece);
		return false;
	}
	file->size += size;
	spool->size += size;
	return true;
}

/* Returns a negative errno. */
int spool_read(const struct spool_piece *piece, void *data)
{
	return pread_all(piece->file->fd, data, piece->size, piece->offset);
}

/* For a second owner, who calls spool_put() too. */
void spool_get(const struct spool_piece *piece)
{
	piece->file->nr_pieces++;
}

void spool_put(const struct spool_piece *piece)
{
	struct spool_file *file = piece->file;

	if (--file->nr_pieces)
		return;
	file->spool->size -= file->size;
	close(file->fd);
	free(file);
}
