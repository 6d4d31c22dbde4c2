/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A temporary file of ftrace records. The events arrive in time order, and are
 * read by CPU, so each CPU has a chain of blocks in the file.
 */
#ifndef RINGTAP_FORMAT_BABELTRACE_STORE_H
#define RINGTAP_FORMAT_BABELTRACE_STORE_H

#include "model/packet.h"
#include "util/cpus.h"

/* The thread of a record whose thread is &block_head.tid, or is not known. */
#define UNKNOWN_TID (-1)

/**
 * struct block_head - the start of a block
 * @next: the offset of the CPU's next block, or 0
 * @loss: the loss before the block's records
 * @damage: if damage caused the loss, its number, counted from 1; otherwise 0
 * @size: the bytes of records that follow, each after a &struct record_head
 * @sets_tid: @tid is valid
 * @tid: from this block on, the thread of the records that have UNKNOWN_TID
 */
struct block_head {
	u64 next;
	struct loss loss;
	u32 damage;
	u32 size;
	bool sets_tid;
	s32 tid;
};

struct record_head {
	u64 time;
	u32 size;
} __attribute__((packed));

/* A place in the file. For a CPU, it is the first block and the size of all. */
struct extent {
	u64 offset;
	u64 size;
};

/**
 * struct store - the file, while it is written
 * @fd: the file
 * @size: its size
 * @error: the first negative errno of a write, or 0
 * @chains: receives the extent of each CPU's blocks
 * @cpus: the open block of each CPU
 */
struct store {
	int fd;
	u64 size;
	int error;
	struct extent *chains;
	struct store_cpu *cpus[MAX_CPUS];
};

char *create_temporary_folder(void);
int store_create(void);

void store_add_record(struct store *store, u32 cpu, u64 time,
		      const struct buf *record);
void store_add_loss(struct store *store, u32 cpu, struct loss loss);
void store_add_damage(struct store *store, u32 cpu, u32 number);
void store_forget_tid(struct store *store, u32 cpu);
void store_set_tid(struct store *store, u32 cpu, s32 tid);
struct extent store_add_text(struct store *store, const struct buf *text);
void store_flush(struct store *store);

int store_read(int fd, struct extent extent, struct buf *data);

#endif /* RINGTAP_FORMAT_BABELTRACE_STORE_H */
