// SPDX-License-Identifier: GPL-2.0-only
/* A store that writes a CTF trace to a local directory. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "transport/ctf_files.h"
#include "transport/directory.h"
#include "util/io.h"
#include "util/log.h"
#include "util/private_file.h"

static int open_folder(int domain_fd, const char *name)
{
	int fd = create_private_directory(domain_fd, name);

	if (fd != -EEXIST)
		return fd;
	fd = openat(domain_fd, name,
		    O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	return fd < 0 ? -errno : fd;
}

static int put_file(struct store *store, const char *name,
		    const struct buf *content)
{
	const char *slash = strchr(name, '/');
	char *folder __autofree = NULL;
	int folder_fd __autoclose = -1;

	if (!slash)
		return replace_private_file(store->domain_fd, name, content);

	folder = xstrndup(name, slash - name);
	folder_fd = open_folder(store->domain_fd, folder);
	return folder_fd < 0 ?
		       folder_fd :
		       replace_private_file(folder_fd, slash + 1, content);
}

static int open_stream(struct store *store, const char *name)
{
	return create_private_file(store->domain_fd, name);
}

/*
 * Removes the last @written bytes from the file after a failed write. A partial
 * packet would make readers reject the entire trace.
 */
static void remove_partial_packet(int fd, size_t written)
{
	off_t end = lseek(fd, -(off_t)written, SEEK_CUR);

	if (end >= 0)
		(void)!ftruncate(fd, end);
}

static int append_parts(int fd, struct iovec head, struct iovec rest)
{
	struct iovec parts[] = { head, rest };
	int err = writev_all(fd, parts, rest.iov_len ? 2 : 1);

	if (err)
		remove_partial_packet(fd, head.iov_len + rest.iov_len -
						  parts[0].iov_len -
						  parts[1].iov_len);
	return err;
}

static int append(struct store *store, int fd,
		  const struct ringtap_packet_header *header,
		  const struct packet *packet)
{
	return append_parts(
		fd, (struct iovec){ (void *)header, sizeof(*header) },
		(struct iovec){ (void *)packet->events, packet->size });
}

static int append_compressed(struct store *store, int fd,
			     const struct buf *packed)
{
	return append_parts(fd, (struct iovec){ packed->data, packed->size },
			    (struct iovec){});
}

static int close_stream(struct store *store, int fd)
{
	return close_written(fd, false);
}

static int remove_stream(struct store *store, const char *name)
{
	return unlinkat(store->domain_fd, name, 0) ? -errno : 0;
}

static int close_store(struct store *store)
{
	close(store->domain_fd);
	free(store);
	return 0;
}

static const struct store_ops directory_ops = {
	.put_file = put_file,
	.open_stream = open_stream,
	.append = append,
	.close_stream = close_stream,
	.remove_stream = remove_stream,
	.close = close_store,
	.append_compressed = append_compressed,
};

/*
 * @dir_fd must be an empty directory. Logs an error and returns NULL on
 * failure.
 */
struct store *directory_store_open(int dir_fd, const char *label)
{
	int domain_fd = create_private_directory(dir_fd, CTF_DOMAIN_FOLDER);
	struct store *store;

	if (domain_fd < 0) {
		log_error(domain_fd, "cannot write to %s", label);
		return NULL;
	}
	store = xzalloc(sizeof(*store));
	*store = (struct store){ &directory_ops, label, domain_fd };
	return store;
}
