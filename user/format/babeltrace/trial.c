// SPDX-License-Identifier: GPL-2.0-only
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <time.h>

#include "format/babeltrace/trial.h"
#include "transport/ctf_files.h"
#include "util/io.h"
#include "util/log.h"
#include "util/path.h"

#define COPY_STEP (64 * MIB)

struct trial_work {
	struct graph_handler handler;
	struct trace_folders folders;
	struct trial result;
};

int trial_link(const char *path, const char *link)
{
	if (path_link(path, link))
		return fail_with(errno, "cannot link %s to %s", link, path);
	return 0;
}

int trial_make_folder(const char *folder, const char *metadata)
{
	char *link __autofree = xasprintf("%s/" CTF_METADATA_FILE, folder);

	if (mkdir(folder, 0700))
		return fail_with(errno, "cannot create %s", folder);
	return trial_link(metadata, link);
}

static int create(const char *path)
{
	return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

int trial_copy(int fd, struct extent part, const char *copy)
{
	off_t at = (off_t)part.offset, end = (off_t)(part.offset + part.size);
	int copy_fd __autoclose = create(copy);
	ssize_t size = copy_fd < 0 ? -1 : 1;

	while (size > 0 && at < end)
		size = sendfile(copy_fd, fd, &at, min_u64(end - at, COPY_STEP));
	return size < 0 ? fail_with(errno, "cannot write %s", copy) : 0;
}

/*
 * Writes an index of LTTng's which says that the file @name is one packet of
 * @size bytes. The library then does not check the packet's own size first, and
 * returns the events before the file's end.
 */
int trial_add_index(const char *folder, const char *name, u64 size)
{
	const struct {
		u32 magic, major, minor, entry_size;
		u64 offset, packet_bits, content_bits, others[4];
	} index = {
		htobe32(INDEX_MAGIC),	  htobe32(1), 0,
		htobe32(7 * sizeof(u64)), 0,	      htobe64(size * CHAR_BIT),
		htobe64(size * CHAR_BIT)
	};
	char *inner __autofree = xasprintf("%s/" CTF_INDEX_FOLDER, folder);
	char *path __autofree = xasprintf("%s/%s.idx", inner, name);
	int fd __autoclose = mkdir(inner, 0700) ?: create(path);
	int err = fd < 0 ? -errno : write_all(fd, &index, sizeof(index));

	return err ? fail_with(err, "cannot write %s", path) : 0;
}

static int note_place(struct graph_handler *handler,
		      struct graph_stream *stream, const bt_message *message)
{
	struct trial *trial =
		&container_of(handler, struct trial_work, handler)->result;
	bt_message_type type = bt_message_get_type(message);

	trial->last = (struct gap){ stream->cpu, stream->time };
	trial->nr_events += type == BT_MESSAGE_TYPE_EVENT;
	if (!trial->has_packet && type == BT_MESSAGE_TYPE_PACKET_BEGINNING) {
		trial->has_packet = true;
		trial->first = (struct gap){ stream->cpu,
					     stream->time - !!stream->time };
	}
	return 0;
}

static int read_folder(void *state)
{
	struct trial_work *work = state;
	int err = graph_read(&work->folders, &work->handler);

	work->result.cpu_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
	return err;
}

/* Returns what child_run() does. For @is_cut and @limit_ns, see &struct trace_folders. */
int trial_run(struct trial *trial, char *folder, bool is_cut, u64 limit_ns)
{
	struct trial_work work = { { note_place }, { .limit_ns = limit_ns } };
	struct child child = { read_folder, &work, sizeof(work) };
	int ret;

	*(is_cut ? &work.folders.cut :
		   &work.folders.whole) = (struct strings){ &folder, 1 };
	ret = child_run(&child);
	*trial = work.result;
	/* The temporary folder would mean nothing to the user. */
	snprintf(trial->reason, sizeof(trial->reason), "%s",
		 strstr(child.reason, folder) ? "libbabeltrace2 refuses it" :
						child.reason);
	return ret;
}
