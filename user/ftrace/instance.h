/* SPDX-License-Identifier: GPL-2.0-only */
/* An ftrace instance, its files and its ring buffer. */
#ifndef RINGTAP_FTRACE_INSTANCE_H
#define RINGTAP_FTRACE_INSTANCE_H

#include "codec/transcode.h"
#include "ftrace/marks.h"
#include "ftrace/undo.h"

#define JOURNAL_COPY_PREFIX "ringtap-undo-"
#define TRIAL_PREFIX "ringtap-trial-"

/* available_events lacks this event, although it can have triggers. */
#define MARKER_EVENT "ftrace:print"

#define CLOCK_FILE "trace_clock"
/* This file exists since Linux 6.8. */
#define PAGE_SIZE_FILE "buffer_subbuf_size_kb"
/* This file exists since Linux 6.19. */
#define USER_BYTES_FILE "syscall_user_buf_size"

struct tracefs_instance;

/**
 * struct instance - an open ftrace instance
 * @name: its name; "" for the top instance
 * @path: its directory
 * @handle: its libtracefs handle; NULL if opening it failed
 * @is_new: this recording created it, and removing it undoes its settings
 * @lock_fd: holds the lock that keeps other recordings out, or -1
 * @log: the undo log for changes to it, or NULL
 */
struct instance {
	char *name;
	char *path;
	struct tracefs_instance *handle;
	bool is_new;
	int lock_fd;
	struct undo_log *log;
};

/**
 * struct ring_totals - ring buffer counters, added up over CPUs
 * @written: events that the ring accepted, even if they were overwritten later
 * @dropped: events that the ring had no room for
 */
struct ring_totals {
	u64 written;
	u64 dropped;
};

/* instance.c */
const struct instance *top_instance(void);
bool instance_find(struct instance *instance, const char *name);
int instance_open_private(struct instance *instance, struct undo_log *log,
			  bool keep);
int instance_open_named(struct instance *instance, struct undo_log *log,
			const char *name);
int instance_check_user(const struct instance *instance);
int instance_lock(struct instance *instance);
void instance_keep(const struct instance *instance);
enum mark instance_mark(const struct instance *instance);
void instance_close(struct instance *instance);

/* instance_file.c */
char *instance_path(const struct instance *instance, const char *file);
char *instance_cpu_file(u32 cpu, const char *file);
char *event_file_of_entry(const char *entry, const char *file);
int instance_print_file(const struct instance *instance, const char *file);
bool instance_has(const struct instance *instance, const char *file);
bool instance_has_event(const struct instance *instance, const char *entry);
bool instance_setting_is(const struct instance *instance, const char *file,
			 const char *expected);
int instance_set(const struct instance *instance, const char *file,
		 const char *text);
int instance_set_number(const struct instance *instance, const char *file,
			u64 number);
int instance_set_wake_percent(const struct instance *instance, u32 percent);
void instance_read_enabled(const struct instance *instance,
			   struct strings *events);
int instance_check_writable(const struct instance *instance);
char *instance_explain_error(const struct instance *instance, int err);

/* On failure, these log nothing and return a negative errno. */
int instance_open_file(const struct instance *instance, const char *file,
		       int flags);
int instance_read(const struct instance *instance, const char *file,
		  struct buf *text);
int instance_get(const struct instance *instance, const char *file,
		 struct buf *value);
int instance_get_syscall_bytes(const struct instance *instance, u32 *bytes);
int instance_try_set(const struct instance *instance, const char *file,
		     const char *text);
int instance_append(const struct instance *instance, const char *file,
		    const char *text, const char *undo_text);

/* instance_buffer.c */
bool instance_is_on(const struct instance *instance);
int instance_switch(const struct instance *instance, bool on);
void instance_clear(const struct instance *instance);
void instance_expand_buffers(const struct instance *instance);
void instance_consume_pages(const struct instance *instance, u64 limit,
			    struct buf *pages);
u64 instance_count_written(const struct instance *instance, u32 cpu);
struct ring_totals instance_sum_counters(const struct instance *instance,
					 const char *cpu_set);
u64 instance_count_all_written(const struct instance *instance);

/* On failure, these log nothing and return a negative errno. */
int instance_open_cpu(const struct instance *instance, u32 cpu);
ssize_t instance_read_page(int fd, void *page, size_t page_size);
int instance_read_stats(const struct instance *instance, u32 cpu,
			struct buf *text);
int instance_read_counters(const struct instance *instance, u32 cpu,
			   struct ringtap_ring_counters *counters);

#endif /* RINGTAP_FTRACE_INSTANCE_H */
