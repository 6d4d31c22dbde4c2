// SPDX-License-Identifier: GPL-2.0-only
/*
 * The library judges every part. Each stream file is tried on its own, and one
 * that fails is halved, at the magic numbers that start packets, until the bad
 * packets are found. The copy has links to the files that are whole.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>

#include "format/babeltrace/recognize.h"
#include "format/babeltrace/salvage.h"
#include "format/babeltrace/trial.h"
#include "transport/ctf_files.h"
#include "transport/metadata_packet.h"
#include "util/dir.h"
#include "util/io.h"
#include "util/log.h"

#define METADATA_MAJOR_OFFSET 35
#define MIN_TRIAL_NS (200 * NS_PER_MS)
#define TRIAL_MARGIN 5
/* An event may end with this many zeros, and no header of a packet is as short. */
#define KEPT_ZEROS 20
#define SCAN_STEP (64 * KIB)

/**
 * struct file_search - the search in one stream file
 * @salvage: receives what is found
 * @metadata: the trace's metadata
 * @trial_folder: has the part that is being tried
 * @copy_folder: receives the parts that can be read
 * @limit_ns: the CPU time for a trial, apart from that for its packets
 * @path: the file
 * @fd: the same, open
 * @starts: the offset of each packet, and then the file's size
 * @has_part: @part_end is known
 * @part_end: the place after the last part that could be read
 * @bad: the bytes after that part that cannot be read
 * @reason: what is wrong with the first of them
 */
struct file_search {
	struct salvage *salvage;
	const char *metadata;
	char *trial_folder;
	const char *copy_folder;
	u64 limit_ns;
	const char *path;
	int fd;
	VEC(u64) starts;
	bool has_part;
	struct gap part_end;
	struct extent bad;
	char reason[CHILD_REASON_SIZE];
};

/* Takes over @message. @place is NULL if it is not known. */
static void add_damage(struct salvage *salvage, const struct gap *place,
		       char *message)
{
	struct damage damage = { message, place };

	if (place)
		damage.gap = *place;
	damage.gap.damage = salvage->damages.count + 1;
	vec_push(&salvage->damages, damage);
}

/* Reports the bytes in @search->bad. @next is the place after them, or NULL. */
static void end_damage(struct file_search *search, const struct gap *next)
{
	const struct gap *place = search->has_part ? &search->part_end : next;

	if (search->bad.size)
		add_damage(
			search->salvage, place,
			xasprintf(
				"%s is %s at offset %llu: %llu bytes cannot be read (%s)",
				search->path,
				place ? "damaged" :
					"no stream of the trace, or is damaged",
				search->bad.offset, search->bad.size,
				search->reason));
	search->bad.size = 0;
}

static void pass_part(struct file_search *search, const struct trial *trial)
{
	end_damage(search, &trial->first);
	search->has_part = true;
	search->part_end = trial->last;
	if (trial->last.time > search->salvage->latest.time)
		search->salvage->latest = trial->last;
}

static int keep_part(struct file_search *search, const char *part,
		     const struct trial *trial)
{
	char *kept __autofree = xasprintf("%s/%zu", search->copy_folder,
					  ++search->salvage->nr_names);

	if (rename(part, kept))
		return fail_with(errno, "cannot rename %s", part);
	pass_part(search, trial);
	return 0;
}

/* Returns a new name in the temporary folder. The caller frees it. */
static char *new_name(struct salvage *salvage)
{
	return xasprintf("%s/%zu", salvage->root, ++salvage->nr_names);
}

/*
 * Keeps the events of a packet that does not end where it says. It is cut short,
 * or what follows it is no packet. Returns what child_run() does.
 */
static int keep_cut_packet(struct file_search *search, struct extent packet)
{
	char *folder __autofree = new_name(search->salvage);
	char *copy __autofree = xasprintf("%s/packet", folder);
	struct trial trial;
	int ret =
		trial_make_folder(folder, search->metadata)		     ?:
			trial_copy(search->fd, packet, copy)		     ?:
			trial_add_index(folder, basename(copy), packet.size) ?:
			trial_run(&trial, folder, true, search->limit_ns);

	if (ret || !trial.nr_events)
		return ret ?: CHILD_REFUSED;
	pass_part(search, &trial);
	strings_add(&search->salvage->folders.cut, folder);
	add_damage(
		search->salvage, &trial.last,
		xasprintf(
			"%s is cut short or damaged between the offsets %llu and %llu, after %llu events of the packet there",
			search->path, packet.offset,
			packet.offset + packet.size, trial.nr_events));
	return 0;
}

/* Returns @packet without the zeros at its end, apart from a few. */
static struct extent without_zeros(int fd, struct extent packet)
{
	u8 *data __autofree = xzalloc(SCAN_STEP);
	u64 size = packet.size, left = 0;

	while (size && !left) {
		left = min_u64(size, SCAN_STEP);
		if (pread_all(fd, data, left, packet.offset + size - left))
			return packet;
		for (; left && !data[left - 1]; left--)
			size--;
	}
	packet.size = min_u64(packet.size, size + KEPT_ZEROS);
	return packet;
}

/* @trial has refused @packet. Events that came before an error cannot be trusted. */
static int skip_packet(struct file_search *search, struct extent packet,
		       const struct trial *trial)
{
	int ret = trial->has_packet ? CHILD_REFUSED :
				      keep_cut_packet(search, packet);

	/* Version 2.1 of the library takes zeros for the header of a packet. */
	if (ret == CHILD_REFUSED && !trial->has_packet)
		ret = keep_cut_packet(search,
				      without_zeros(search->fd, packet));
	if (ret != CHILD_REFUSED)
		return ret;
	if (!search->bad.size) {
		search->bad.offset = packet.offset;
		memcpy(search->reason, trial->reason, sizeof(search->reason));
	}
	search->bad.size += packet.size;
	if (!search->has_part && trial->has_packet) {
		search->has_part = true;
		search->part_end = trial->first;
	}
	return 0;
}

/* Keeps what can be read of the packets from @first to before @end. */
static int search_packets(struct file_search *search, size_t first, size_t end)
{
	char *part __autofree = xasprintf("%s/part", search->trial_folder);
	const u64 *starts = search->starts.items;
	struct extent extent = { starts[first], starts[end] - starts[first] };
	size_t middle = first + (end - first) / 2;
	struct trial trial;
	int ret = end - first + 1 == search->starts.count ?
			  trial_link(search->path, part) :
			  trial_copy(search->fd, extent, part);

	ret = ret   ?:
		      trial_run(&trial, search->trial_folder, false,
				search->limit_ns +
					extent.size * INDEX_NS_PER_BYTE);
	if (ret != CHILD_REFUSED)
		return ret ?: keep_part(search, part, &trial);
	unlink(part);
	if (middle == first)
		return skip_packet(search, extent, &trial);
	return search_packets(search, first, middle) ?:
		       search_packets(search, middle, end);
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
			if (is_magic(data + i, RINGTAP_CTF_MAGIC))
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

/* Finds the causes that are not damage. */
static int check_metadata(const char *path)
{
	int fd __autoclose = open(path, O_RDONLY | O_CLOEXEC);
	u8 head[METADATA_MAJOR_OFFSET + 1] = {};

	if (fd < 0 || read_up_to(fd, head, sizeof(head)) < 0)
		return fail_with(errno, "cannot read %s", path);
	if (!READS_CTF_2 &&
	    (*head == CTF2_SEPARATOR[0] || (is_magic(head, METADATA_MAGIC) &&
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

/* The folder's times are unknown, but chunks are in the order of their names. */
static int skip_folder(struct salvage *salvage, char *message)
{
	add_damage(salvage, &salvage->latest, message);
	return 0;
}

static int search_trace(struct salvage *salvage, const char *folder)
{
	char *metadata __autofree =
		xasprintf("%s%s" CTF_METADATA_FILE, folder,
			  folder[strlen(folder) - 1] == '/' ? "" : "/");
	char *tried __autofree = new_name(salvage);
	char *copy __autofree = new_name(salvage);
	struct file_search search = { salvage, metadata, tried, copy };
	struct trial trial = {};
	int ret;

	if (access(metadata, F_OK))
		return skip_folder(
			salvage,
			xasprintf(
				"%s is missing, so the events in its folder cannot be read",
				metadata));
	ret = check_metadata(metadata)			 ?:
		      trial_make_folder(tried, metadata) ?:
		      trial_make_folder(copy, metadata)	 ?:
		      trial_run(&trial, tried, false, 0);
	if (ret == CHILD_REFUSED)
		return skip_folder(
			salvage,
			xasprintf(
				"%s is damaged, so the events beside it cannot be read (%s)",
				metadata, trial.reason));
	strings_add(&salvage->folders.whole, copy);
	/* Each trial reads the metadata again, which is slow on a slow machine. */
	search.limit_ns = MIN_TRIAL_NS + TRIAL_MARGIN * trial.cpu_ns;
	return ret ?: search_files(&search, folder);
}

/* @salvage must be zeroed. Call salvage_remove_copy() even after a failure. */
int salvage_traces(struct salvage *salvage, const struct strings *folders)
{
	size_t i;

	salvage->root = create_temporary_folder();
	if (!salvage->root)
		return -1;
	for (i = 0; i < folders->count; i++)
		if (search_trace(salvage, folders->items[i]))
			return -1;
	if (!salvage->folders.whole.count)
		return fail("%s", salvage->damages.items->message);
	return 0;
}

/* This leaves @salvage->damages to the caller. */
void salvage_remove_copy(struct salvage *salvage)
{
	if (salvage->root)
		remove_tree(salvage->root);
	free(salvage->root);
	strings_free(&salvage->folders.whole);
	strings_free(&salvage->folders.cut);
}
