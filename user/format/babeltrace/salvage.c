// SPDX-License-Identifier: GPL-2.0-only
/*
 * The library judges every part. Each stream file is tried on its own, and one
 * that fails is halved, at the magic numbers that start packets, until the bad
 * packets are found. The copy has links to the files that are whole.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

#include "format/babeltrace/graph.h"
#include "format/babeltrace/salvage.h"
#include "transport/ctf_files.h"
#include "util/dir.h"
#include "util/io.h"
#include "util/log.h"

#define PACKET_MAGIC 0xc1fc1fc1u
#define METADATA_MAGIC 0x75d11d57u
#define METADATA_MAJOR_OFFSET 35
/* The byte that starts each object of CTF 2 metadata. */
#define RECORD_SEPARATOR 0x1e
#define SCAN_STEP (64 * KIB)

/**
 * struct trial - one reading of the folder that has a single part
 * @handler: receives the messages
 * @folder: that folder
 * @has_packet: the part has a packet, so the other members are valid
 * @first: the place before the part's first packet
 * @last: the place after its last packet
 */
struct trial {
	struct graph_handler handler;
	char *folder;
	bool has_packet;
	struct gap first;
	struct gap last;
};

/**
 * struct file_search - the search in one stream file
 * @damages: receives what is found
 * @trial_folder: has the trace's metadata, and the part that is being tried
 * @copy_folder: receives the parts that can be read
 * @nr_parts: the number of those parts, from all of the trace's files
 * @path: the file
 * @fd: the same, open
 * @starts: the offset of each packet, and then the file's size
 * @has_part: a part of the file could be read
 * @part_end: the place after the last such part
 * @bad: the bytes after that part that cannot be read
 * @reason: what is wrong with the first of them
 */
struct file_search {
	struct damages *damages;
	char *trial_folder;
	const char *copy_folder;
	size_t *nr_parts;
	const char *path;
	int fd;
	VEC(u64) starts;
	bool has_part;
	struct gap part_end;
	struct extent bad;
	char reason[CHILD_REASON_SIZE];
};

bool is_stream_file(const char *path)
{
	struct stat status;

	return *basename(path) != '.' &&
	       !streq(basename(path), CTF_METADATA_FILE) &&
	       !stat(path, &status) && S_ISREG(status.st_mode);
}

static int note_place(struct graph_handler *handler,
		      struct graph_stream *stream, const bt_message *message)
{
	struct trial *trial = container_of(handler, struct trial, handler);

	trial->last = (struct gap){ stream->cpu, stream->time };
	if (!trial->has_packet &&
	    bt_message_get_type(message) == BT_MESSAGE_TYPE_PACKET_BEGINNING) {
		trial->has_packet = true;
		trial->first = (struct gap){ stream->cpu,
					     stream->time - !!stream->time };
	}
	return 0;
}

static int read_trial(void *state)
{
	struct trial *trial = state;

	return graph_read(&(struct strings){ &trial->folder, 1 },
			  &trial->handler);
}

/* Returns what child_run() does. */
static int try_folder(char *folder, struct trial *trial, struct child *child)
{
	*trial = (struct trial){ { note_place }, folder };
	*child = (struct child){ read_trial, trial, sizeof(*trial) };
	return child_run(child);
}

static int link_file(const char *path, const char *link)
{
	char *target __autofree = realpath(path, NULL);

	if (!target || symlink(target, link))
		return fail_with(errno, "cannot link %s to %s", link, path);
	return 0;
}

static int copy_part(const struct file_search *search, struct extent part,
		     const char *copy)
{
	int fd __autoclose = open(copy, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
				  0600);
	off_t at = (off_t)part.offset, end = (off_t)(part.offset + part.size);
	ssize_t size = fd < 0 ? -1 : 1;

	while (size > 0 && at < end)
		size = sendfile(fd, search->fd, &at,
				min_u64(end - at, 64 * MIB));
	if (size < 0)
		return fail_with(errno, "cannot copy a part of %s to %s",
				 search->path, copy);
	return 0;
}

/* Reports the bytes in @search->bad. @next is the place after them, or NULL. */
static void end_damage(struct file_search *search, const struct gap *next)
{
	struct damage damage = { .has_gap = search->has_part || next };

	if (!search->bad.size)
		return;
	if (damage.has_gap)
		damage.gap = search->has_part ? search->part_end : *next;
	damage.gap.damage = search->damages->count + 1;
	damage.message = xasprintf(
		"%s is %s at offset %llu: %llu bytes cannot be read (%s)",
		search->path, next ? "damaged" : "damaged or cut short",
		search->bad.offset, search->bad.size, search->reason);
	vec_push(search->damages, damage);
	search->bad.size = 0;
}

static int keep_part(struct file_search *search, const char *part,
		     const struct trial *trial)
{
	char *kept __autofree = xasprintf("%s/part_%zu", search->copy_folder,
					  ++*search->nr_parts);

	if (rename(part, kept))
		return fail_with(errno, "cannot rename %s", part);
	end_damage(search, &trial->first);
	search->has_part = true;
	search->part_end = trial->last;
	return 0;
}

/* Keeps what can be read of the packets from @first to before @end. */
static int search_packets(struct file_search *search, size_t first, size_t end)
{
	char *part __autofree = xasprintf("%s/%s", search->trial_folder,
					  basename(search->path));
	const u64 *starts = search->starts.items;
	struct extent extent = { starts[first], starts[end] - starts[first] };
	size_t middle = first + (end - first) / 2;
	struct child child;
	struct trial trial;
	int ret = end - first + 1 == search->starts.count ?
			  link_file(search->path, part) :
			  copy_part(search, extent, part);

	ret = ret ?: try_folder(search->trial_folder, &trial, &child);
	if (ret != CHILD_REFUSED)
		return ret ?: keep_part(search, part, &trial);
	unlink(part);
	if (middle > first)
		return search_packets(search, first, middle) ?:
			       search_packets(search, middle, end);

	if (!search->bad.size) {
		search->bad.offset = extent.offset;
		memcpy(search->reason, child.reason, sizeof(search->reason));
	}
	search->bad.size += extent.size;
	return 0;
}

static bool is_magic(const void *bytes, u32 magic)
{
	return load_u32(bytes) == magic ||
	       load_u32(bytes) == __builtin_bswap32(magic);
}

/* The steps overlap, so that a magic number between two is found. */
static int find_packets(struct file_search *search)
{
	u8 *data __autofree = xzalloc(SCAN_STEP + sizeof(u32));
	u64 offset = 0;
	ssize_t size, i;

	vec_push(&search->starts, 0);
	for (;; offset += SCAN_STEP) {
		size = pread(search->fd, data, SCAN_STEP + sizeof(u32) - 1,
			     (off_t)offset);
		if (size < 0)
			return fail_with(errno, "cannot read %s", search->path);
		for (i = !offset; i + (ssize_t)sizeof(u32) <= size; i++)
			if (is_magic(data + i, PACKET_MAGIC))
				vec_push(&search->starts, offset + i);
		if (size <= (ssize_t)SCAN_STEP)
			break;
	}
	vec_push(&search->starts, offset + size);
	return 0;
}

static int search_file(struct file_search search)
{
	int fd __autoclose = open(search.path, O_RDONLY | O_CLOEXEC);
	int err;

	if (fd < 0)
		return fail_with(errno, "cannot open %s", search.path);
	search.fd = fd;
	err = find_packets(&search) ?:
		      search_packets(&search, 0, search.starts.count - 1);
	end_damage(&search, NULL);
	free(search.starts.items);
	return err;
}

static int make_folder(const char *folder, const char *metadata)
{
	char *link __autofree = xasprintf("%s/" CTF_METADATA_FILE, folder);

	if (mkdir(folder, 0700))
		return fail_with(errno, "cannot create %s", folder);
	return link_file(metadata, link);
}

/* Finds the causes that are not damage. */
static int check_metadata(const char *path)
{
	int fd __autoclose = open(path, O_RDONLY | O_CLOEXEC);
	u8 head[METADATA_MAJOR_OFFSET + 1] = {};

	if (fd < 0 || read_up_to(fd, head, sizeof(head)) < 0)
		return fail_with(errno, "cannot read %s", path);
	if (!READS_CTF_2 &&
	    (*head == RECORD_SEPARATOR || (is_magic(head, METADATA_MAGIC) &&
					   head[METADATA_MAJOR_OFFSET] == 2)))
		return fail(
			"%s is CTF 2, which needs a ringtap that is built with libbabeltrace2 2.1 or later; LTTng writes CTF 1.8 after `lttng create --trace-format=ctf-1.8`",
			path);
	return 0;
}

static int search_files(struct file_search *search, const char *folder)
{
	struct strings files = {};
	size_t i;
	int err = 0;

	list_paths(folder, is_stream_file, &files);
	for (i = 0; !err && i < files.count; i++) {
		progress("looking for the damage", i, files.count);
		search->path = files.items[i];
		err = search_file(*search);
	}
	strings_free(&files);
	return err;
}

static int search_trace(struct salvage *salvage, const char *folder,
			size_t index)
{
	char *metadata __autofree =
		xasprintf("%s%s" CTF_METADATA_FILE, folder,
			  folder[strlen(folder) - 1] == '/' ? "" : "/");
	char *tried __autofree = xasprintf("%s/trial_%zu", salvage->root,
					   index);
	char *copy __autofree = xasprintf("%s/copy_%zu", salvage->root, index);
	size_t nr_parts = 0;
	struct file_search search = { &salvage->damages, tried, copy,
				      &nr_parts };
	struct child child;
	struct trial trial;
	int ret;

	if (check_metadata(metadata) || make_folder(tried, metadata) ||
	    make_folder(copy, metadata))
		return -1;
	ret = try_folder(tried, &trial, &child);
	if (ret == CHILD_REFUSED) {
		vec_push(
			&salvage->damages,
			(struct damage){ xasprintf(
				"%s is damaged, so no event beside it can be read (%s)",
				metadata, child.reason) });
		return 0;
	}
	strings_add(&salvage->folders, copy);
	return ret ?: search_files(&search, folder);
}

/* @salvage must be zeroed. Call salvage_remove_copy() even after a failure. */
int salvage_traces(struct salvage *salvage, const struct strings *folders)
{
	char *root __autofree = xasprintf("%s/ringtap-XXXXXX",
					  temporary_folder());
	size_t i;

	if (!mkdtemp(root))
		return fail_with(errno, "cannot create a folder in %s",
				 temporary_folder());
	salvage->root = xstrdup(root);
	for (i = 0; i < folders->count; i++)
		if (search_trace(salvage, folders->items[i], i))
			return -1;
	if (!salvage->folders.count)
		return fail("%s", salvage->damages.items->message);
	return 0;
}

/* This leaves @salvage->damages to the caller. */
void salvage_remove_copy(struct salvage *salvage)
{
	if (salvage->root)
		remove_tree(salvage->root);
	free(salvage->root);
	strings_free(&salvage->folders);
}
