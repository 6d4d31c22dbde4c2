// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>

#include "buffer/spool.h"
#include "format/babeltrace/store.h"
#include "util/io.h"
#include "util/log.h"

#define BLOCK_SIZE (64 * KIB)

/**
 * struct store_cpu - the end of one CPU's chain
 * @head: the head of the open block
 * @records: the records of the open block
 * @last_at: the offset of the block before it, or 0
 * @tid_at: the offset of the last block that was written and sets the thread
 */
struct store_cpu {
	struct block_head head;
	struct buf records;
	u64 last_at;
	u64 tid_at;
};

/* Returns a path that the caller frees, or NULL after a message. */
char *create_temporary_folder(void)
{
	char *path = xasprintf("%s/ringtap-XXXXXX", temporary_folder());

	if (mkdtemp(path))
		return path;
	log_error(errno,
		  "cannot create a folder in %s (TMPDIR chooses the folder)",
		  temporary_folder());
	free(path);
	return NULL;
}

/* Returns an empty file that has no name, or -1 after a message. */
int store_create(void)
{
	char *path __autofree = xasprintf("%s/ringtap-XXXXXX",
					  temporary_folder());
	int fd = mkostemp(path, O_CLOEXEC);

	if (fd < 0)
		return fail_with(
			errno,
			"cannot create a temporary file in %s (TMPDIR chooses the folder)",
			temporary_folder());
	unlink(path);
	return fd;
}

static void write_at(struct store *store, const void *data, size_t size,
		     u64 offset)
{
	store->error = store->error ?:
				      pwrite_all(store->fd, data, size, offset);
}

/* Returns the offset of the data, which is never 0. */
static u64 append(struct store *store, const void *data, size_t size)
{
	u64 offset = store->size ?: 1;

	write_at(store, data, size, offset);
	store->size = offset + size;
	return offset;
}

static struct store_cpu *find_cpu(struct store *store, u32 cpu)
{
	if (unlikely(!store->cpus[cpu])) {
		store->cpus[cpu] = xzalloc(sizeof(struct store_cpu));
		store->cpus[cpu]->head.sets_tid = true;
		store->cpus[cpu]->head.tid = UNKNOWN_TID;
	}
	return store->cpus[cpu];
}

static void write_block(struct store *store, u32 cpu)
{
	struct store_cpu *open = store->cpus[cpu];
	u64 offset;

	open->head.size = open->records.size;
	offset = append(store, &open->head, sizeof(open->head));
	append(store, open->records.data, open->records.size);
	if (open->last_at)
		write_at(store, &offset, sizeof(offset),
			 open->last_at + offsetof(struct block_head, next));
	else
		store->chains[cpu].offset = offset;
	store->chains[cpu].size += open->records.size;

	open->last_at = offset;
	if (open->head.sets_tid)
		open->tid_at = offset;
	memset(&open->head, 0, sizeof(open->head));
	buf_resize(&open->records, 0);
}

/* Returns the head of a block that has no records yet. */
static struct block_head *start_block(struct store *store, u32 cpu)
{
	if (find_cpu(store, cpu)->records.size)
		write_block(store, cpu);
	return &store->cpus[cpu]->head;
}

void store_add_record(struct store *store, u32 cpu, u64 time,
		      const struct buf *record)
{
	struct buf *records = &find_cpu(store, cpu)->records;
	const struct record_head head = { time, record->size };

	if (records->size + sizeof(head) + record->size >= BLOCK_SIZE)
		start_block(store, cpu);
	buf_add(records, &head, sizeof(head));
	buf_add(records, record->data, record->size);
}

void store_add_loss(struct store *store, u32 cpu, struct loss loss)
{
	loss_add(&start_block(store, cpu)->loss, loss);
}

void store_add_damage(struct store *store, u32 cpu, u32 number)
{
	struct block_head *head = start_block(store, cpu);

	if (head->damage)
		write_block(store, cpu);
	head->damage = number;
}

/* Ends the run of records that the next store_set_tid() would apply to. */
void store_forget_tid(struct store *store, u32 cpu)
{
	struct block_head *head = start_block(store, cpu);

	head->sets_tid = true;
	head->tid = UNKNOWN_TID;
}

/* Gives @tid to the records with UNKNOWN_TID since store_forget_tid(). */
void store_set_tid(struct store *store, u32 cpu, s32 tid)
{
	struct store_cpu *open = find_cpu(store, cpu);

	if (open->head.sets_tid)
		open->head.tid = tid;
	else
		write_at(store, &tid, sizeof(tid),
			 open->tid_at + offsetof(struct block_head, tid));
}

struct extent store_add_text(struct store *store, const struct buf *text)
{
	return (struct extent){ append(store, text->data, text->size),
				text->size };
}

void store_flush(struct store *store)
{
	u32 cpu;

	for (cpu = 0; cpu < MAX_CPUS; cpu++)
		if (store->cpus[cpu])
			write_block(store, cpu);
}

/* Replaces the contents of @data. Returns -1 after a message. */
int store_read(int fd, struct extent extent, struct buf *data)
{
	int err;

	buf_resize(data, extent.size);
	err = pread_all(fd, data->data, extent.size, extent.offset);
	return err ? fail_with(err, "cannot read a temporary file in %s",
			       temporary_folder()) :
		     0;
}
