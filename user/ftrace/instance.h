/* SPDX-License-Identifier: GPL-2.0-only */
/* The ftrace instance that a recording has to itself. */
#ifndef RINGTAP_FTRACE_INSTANCE_H
#define RINGTAP_FTRACE_INSTANCE_H

#include "codec/transcode.h"
#include "ftrace/undo.h"

/* Linux has it from 6.8 on. */
#define PAGE_SIZE_FILE "buffer_subbuf_size_kb"
/* Linux has it from 6.19 on. */
#define USER_BYTES_FILE "syscall_user_buf_size"

/**
 * struct instance - an instance in use
 * @name: "" for the top one
 * @path: its directory
 * @is_new: made for this recording, so its settings go when it does
 * @lock_fd: keeps other recordings out
 * @log: the recording's
 */
struct instance {
	char *name;
	char *path;
	bool is_new;
	int lock_fd;
	struct undo_log *log;
};

int instance_open_private(struct instance *instance, struct undo_log *log,
			  bool keep);
int instance_open_named(struct instance *instance, struct undo_log *log,
			const char *name);
void instance_close(struct instance *instance);
void instances_remove_stale(void);

char *instance_path(const struct instance *instance, const char *file);
bool instance_has(const struct instance *instance, const char *file);

/* These return a negative errno. */
int instance_read(const struct instance *instance, const char *file,
		  struct buf *text);
int instance_get(const struct instance *instance, const char *file,
		 struct buf *value);
int instance_try_set(const struct instance *instance, const char *file,
		     const char *text);
int instance_append(const struct instance *instance, const char *file,
		    const char *text, const char *undo_text);
int instance_open_cpu(const struct instance *instance, u32 cpu);
int instance_read_stats(const struct instance *instance, u32 cpu,
			struct buf *text);
int instance_read_counters(const struct instance *instance, u32 cpu,
			   struct ringtap_ring_counters *counters);

int instance_set(const struct instance *instance, const char *file,
		 const char *text);
int instance_set_number(const struct instance *instance, const char *file,
			u64 number);
void instance_read_enabled(const struct instance *instance,
			   struct strings *events);
u64 instance_count_written(const struct instance *instance, u32 cpu);
u64 instance_count_all_written(const struct instance *instance);
void instance_clear(const struct instance *instance);
bool instance_is_on(const struct instance *instance);
int instance_switch(const struct instance *instance, bool on);
char *instance_complaint(const struct instance *instance, int err);

#endif /* RINGTAP_FTRACE_INSTANCE_H */
