/* SPDX-License-Identifier: GPL-2.0-only */
/* The ftrace instance that a recording has to itself. */
#ifndef RINGTAP_FTRACE_INSTANCE_H
#define RINGTAP_FTRACE_INSTANCE_H

#include "codec/transcode.h"
#include "ftrace/marks.h"
#include "ftrace/undo.h"

#define JOURNAL_COPY_PREFIX "ringtap-undo-"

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

/**
 * struct instance_note - what instance_write_note() has put into the ring
 * @tid: of the writer, as the kernel knows it
 * @data: what it wrote
 * @size: of that, with padding
 */
struct instance_note {
	u32 tid;
	const void *data;
	size_t size;
};

int instance_open_private(struct instance *instance, struct undo_log *log,
			  bool keep);
int instance_open_named(struct instance *instance, struct undo_log *log,
			const char *name);
void instance_close(struct instance *instance);
void instance_keep(const struct instance *instance);
enum mark instance_mark(const struct instance *instance);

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
void instance_expand_buffers(const struct instance *instance);
void instance_take_pages(const struct instance *instance, u64 limit,
			 struct buf *pages);
int instance_write_note(const struct instance *instance, const void *data,
			size_t size);
void instance_take_notes(const struct instance *instance,
			 void (*take)(const struct instance_note *note,
				      void *context),
			 void *context);
bool instance_is_on(const struct instance *instance);
int instance_switch(const struct instance *instance, bool on);
char *instance_complaint(const struct instance *instance, int err);

#endif /* RINGTAP_FTRACE_INSTANCE_H */
