// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/vfs.h>

#include "buffer/spool.h"
#include "util/io.h"
#include "util/log.h"

/* The memory reserved for writing a snapshot: packets, a pipe and metadata. */
#define WORKING_MEMORY (4 * MIB)

struct spool_file {
	struct spool *spool;
	int fd;
	u64 size;
	u64 nr_pieces;
};

/*
 * Opens an unlinked file in @folder, or a memfd if @folder is NULL or not
 * writable. O_TMPFILE is not used because overlayfs and flash file systems may
 * not support it.
 */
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

/*
 * Returns true if the data of @fd may be stored in RAM. overlayfs counts as
 * RAM, because it does not report the type of its upper file system.
 */
bool is_in_memory(int fd)
{
	struct statfs status;

	return fstatfs(fd, &status) || status.f_type == TMPFS_MAGIC ||
	       (u32)status.f_type == RAMFS_MAGIC ||
	       status.f_type == OVERLAYFS_SUPER_MAGIC;
}

/* Returns how many more bytes a spool in @folder could store. */
u64 spool_free_space(const char *folder, u64 free_memory)
{
	int fd __autoclose = open_unnamed(folder);
	struct statfs status;
	u64 space;

	if (fd < 0 || fstatfs(fd, &status))
		return 0;
	free_memory -= min_u64(free_memory, WORKING_MEMORY);
	/* A file system without a size limit reports 0 blocks. */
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
 * spool_add() - store a piece of data
 * @spool: the spool
 * @before: a piece that will be freed just before the new one, or NULL. The new
 *          piece goes in the same file if that file has room.
 * @data: the data
 * @size: the size of @data
 * @piece: receives the location of the data. Release it with spool_put().
 *
 * Return: false if the spool is full or the write fails.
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

/* Reads all of @piece into @data. Returns 0 or a negative errno. */
int spool_read(const struct spool_piece *piece, void *data)
{
	return pread_all(piece->file->fd, data, piece->size, piece->offset);
}

/* Takes another reference to @piece. Release it with spool_put(). */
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

/* The default is not /tmp, which is often in memory. */
const char *temporary_folder(void)
{
	const char *folder = getenv("TMPDIR");

	return folder && *folder ? folder : DEFAULT_SPOOL_FOLDER;
}

/*
 * Makes an empty folder in @chosen, or in temporary_folder() if that is NULL. Returns
 * NULL after a message.
 */
char *make_temporary_folder(const char *chosen)
{
	const char *parent = chosen ?: temporary_folder();
	char *path = xasprintf("%s/ringtap-XXXXXX", parent);

	if (mkdtemp(path))
		return path;
	log_error(errno, "cannot make a temporary folder in %s%s", parent,
		  chosen ? "" : "; set TMPDIR to another");
	free(path);
	return NULL;
}
