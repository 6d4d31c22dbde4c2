// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "capture/mapping_lines.h"
#include "capture/proc.h"
#include "model/elf_file.h"
#include "model/mappings.h"
#include "util/io.h"
#include "util/map.h"

/* This holds the records of several hundred program starts. */
#define RING_SIZE (512 * KIB)
#define DELETED_SUFFIX " (deleted)"

/* The layout of PERF_RECORD_MMAP2. */
struct mmap_record {
	struct perf_event_header header;
	s32 pid;
	s32 tid;
	u64 start;
	u64 size;
	u64 offset;
	union {
		struct {
			u32 major;
			u32 minor;
			u64 inode;
			u64 generation;
		};
		struct {
			u8 build_id_size;
			u8 reserved[3];
			u8 build_id[20];
		};
	};
	u32 protection;
	u32 flags;
	char path[];
};

/* The layout of PERF_RECORD_FORK. */
struct fork_record {
	struct perf_event_header header;
	s32 pid;
	s32 parent_pid;
	s32 tid;
};

/* The layout of PERF_RECORD_COMM. */
struct comm_record {
	struct perf_event_header header;
	s32 pid;
};

struct maps_line {
	struct mapping mapping;
	bool is_executable;
	u64 device;
	u64 inode;
};

/* Returns 0 or a negative errno. */
int mapping_rings_open(struct perf_rings *rings, int clock_id)
{
	struct perf_event_attr attr = {
		.mmap = 1,
		.mmap2 = 1,
		.build_id = 1,
		.comm = 1,
		.comm_exec = 1,
		.task = 1,
		.clockid = clock_id,
	};
	int err = perf_rings_open(rings, attr, RING_SIZE);

	/* Before Linux 5.12, perf cannot report build ids. */
	attr.build_id = 0;
	return err == -EINVAL ? perf_rings_open(rings, attr, RING_SIZE) : err;
}

/* @line is "START-END PERMISSIONS OFFSET MAJOR:MINOR INODE PATH". */
static bool parse_maps_line(char *line, struct maps_line *parsed)
{
	const char *permissions = strchr(line, ' ');
	struct mapping *mapping = &parsed->mapping;
	u64 major, minor;

	if (!permissions || strlen(permissions) < strlen(" r-xp "))
		return false;
	*parsed = (struct maps_line){ .is_executable = permissions[3] == 'x' };
	mapping->start = strtoull(line, &line, 16);
	mapping->end = strtoull(line + 1, &line, 16);
	mapping->offset = strtoull(line + strlen(" r-xp "), &line, 16);
	major = strtoull(line, &line, 16);
	minor = strtoull(line + 1, &line, 16);
	parsed->device = makedev(major, minor);
	parsed->inode = strtoull(line, &line, 10);
	mapping->path = line + strspn(line, " ");
	return true;
}

/*
 * Returns the inode that the kernel shows for a mapping of @fd, or 0. On
 * overlayfs, older kernels show another inode there than stat() gives.
 */
static u64 inode_when_mapped(int fd)
{
	void *start = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE, fd, 0);
	struct buf maps __autobuf = {};
	struct maps_line parsed;
	char *rest, *line;

	if (start == MAP_FAILED)
		return 0;
	read_file_at(AT_FDCWD, "/proc/self/maps", &maps);
	munmap(start, 1);
	rest = maps.data;
	while ((line = strsep(&rest, "\n")))
		if (parse_maps_line(line, &parsed) &&
		    parsed.mapping.start == (unsigned long)start)
			return parsed.inode;
	return 0;
}

/*
 * Reads the build id of @path, unless that is no longer the file with @inode.
 * The devices are not compared, because on btrfs and overlayfs stat() gives
 * another device than a mapping has.
 */
static bool read_build_id(const char *path, u64 inode, struct buf *build_id)
{
	int fd __autoclose = -1;
	struct stat status;

	if (elf_file_open(path, &fd) || fstat(fd, &status) ||
	    (status.st_ino != inode && inode_when_mapped(fd) != inode) ||
	    elf_file_read_build_id(fd, build_id))
		return false;
	if (!build_id->size)
		buf_puts(build_id, BUILD_ID_NONE);
	return true;
}

/*
 * @files has the build ids that were read so far. Keep it only briefly,
 * because a new file can get the inode of a deleted one.
 */
static const char *find_build_id(struct map *files,
				 const struct mapping *mapping, u64 device,
				 u64 inode)
{
	const u64 key[] = { device, inode };
	const char *known = map_find(files, key, sizeof(key));
	struct buf build_id = {};
	char *link __autofree = NULL;

	if (!inode)
		return BUILD_ID_NONE;
	if (known)
		return known;
	/*
	 * The link also reaches a file that is deleted or in a container, but
	 * only while the process lives.
	 */
	link = xasprintf("/proc/%d/map_files/%llx-%llx", mapping->pid,
			 mapping->start, mapping->end);
	if (!read_build_id(link, inode, &build_id) &&
	    !read_build_id(mapping->path, inode, &build_id))
		return BUILD_ID_UNKNOWN;
	map_add(files, key, sizeof(key), build_id.data);
	return build_id.data;
}

/*
 * A deleted file's path may hold the same build again, as after a package is
 * installed a second time. Only a build id can prove that.
 */
static void print_mapping(struct buf *text, struct mapping mapping)
{
	char *path __autofree = xstrdup(mapping.path);
	char *suffix = strrchr(path, ' ');

	if (suffix && streq(suffix, DELETED_SUFFIX) &&
	    !streq(mapping.build_id, BUILD_ID_NONE))
		*suffix = '\0';
	mapping.path = path;
	mappings_print_mapping(text, &mapping);
}

static void add_mmap(struct buf *text, struct map *files,
		     const struct mmap_record *record)
{
	struct buf build_id __autobuf = {};
	struct mapping mapping = {
		.pid = record->pid,
		.time = perf_record_time(&record->header),
		.start = record->start,
		.end = record->start + record->size,
		.offset = record->offset,
		/* perf has names such as "//anon" where it has no path. */
		.path = starts_with(record->path, "//") ? "" : record->path,
	};

	/* The kernel finds a build id only if its page is in memory. */
	if (record->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		buf_add_hex(&build_id, record->build_id,
			    min_u64(record->build_id_size,
				    sizeof(record->build_id)));
		mapping.build_id = buf_text(&build_id);
	} else {
		mapping.build_id = find_build_id(
			files, &mapping, makedev(record->major, record->minor),
			record->inode);
	}
	print_mapping(text, mapping);
}

static void add_fork(struct buf *text, const struct fork_record *record)
{
	u64 time = perf_record_time(&record->header);

	if (record->tid == record->pid)
		mappings_print_change(text, TASK_FORK, time, record->pid,
				      record->parent_pid);
	else
		mappings_print_change(text, TASK_THREAD, time, record->tid,
				      record->pid);
}

/* Appends the lines for @records, which perf_rings_take() has returned. */
void mapping_lines_from_perf(struct buf *text, const struct buf *records)
{
	const struct perf_event_header *record = NULL;
	struct map files = {};

	while ((record = perf_record_next(records, record))) {
		if (record->type == PERF_RECORD_MMAP2)
			add_mmap(text, &files, (const void *)record);
		else if (record->type == PERF_RECORD_FORK)
			add_fork(text, (const void *)record);
		else if (record->type == PERF_RECORD_COMM &&
			 record->misc & PERF_RECORD_MISC_COMM_EXEC)
			mappings_print_change(
				text, TASK_EXEC, perf_record_time(record),
				((const struct comm_record *)record)->pid, 0);
	}
	map_clear(&files, free);
}

static void add_maps_line(struct buf *text, struct map *files,
			  const struct ringtap_task *task, u64 time, char *line)
{
	struct maps_line parsed;

	if (!parse_maps_line(line, &parsed) || !parsed.is_executable)
		return;
	parsed.mapping.pid = task->tgid;
	parsed.mapping.time = time;
	parsed.mapping.build_id = find_build_id(files, &parsed.mapping,
						parsed.device, parsed.inode);
	print_mapping(text, parsed.mapping);
}

/* Returns false if the task has no memory, as when it has exited. */
static bool add_maps(struct buf *text, struct map *files,
		     const struct ringtap_task *task, u64 time)
{
	char *path __autofree = xasprintf("/proc/%d/maps", task->tid);
	struct buf maps __autobuf = {};
	char *rest, *line;

	if (read_file_at(AT_FDCWD, path, &maps) || !maps.size)
		return false;
	rest = maps.data;
	while ((line = strsep(&rest, "\n")))
		add_maps_line(text, files, task, time, line);
	return true;
}

/* Appends the present threads and mappings of all processes, as of @time. */
void mapping_lines_from_proc(struct buf *text, u64 time)
{
	const struct ringtap_task *task;
	struct task_list tasks = {};
	struct map files = {};
	s32 last_process = 0;

	proc_list_tasks(&tasks);
	vec_for_each(task, &tasks) {
		if (task->tid != task->tgid)
			mappings_print_change(text, TASK_THREAD, time,
					      task->tid, task->tgid);
		/* The first thread may have exited before the others. */
		if (task->tgid != last_process &&
		    add_maps(text, &files, task, time))
			last_process = task->tgid;
	}
	map_clear(&files, free);
	free(tasks.items);
}
