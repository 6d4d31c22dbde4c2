/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads the tracefs files that describe the kernel and not one recording. */
#ifndef RINGTAP_FTRACE_TRACEFS_H
#define RINGTAP_FTRACE_TRACEFS_H

#include "model/task_names.h"
#include "model/trace.h"

int tracefs_read(const char *file, struct buf *text);
int tracefs_read_words(const char *file, struct strings *words);
int tracefs_list_events(struct strings *catalog);
int tracefs_list_system(const char *system, struct strings *names);
int tracefs_print_event_folders(struct buf *text);
void tracefs_read_task_names(struct task_names *names);
int tracefs_read_printk_formats(struct buf *formats);
int tracefs_read_format(const char *system, const char *name,
			struct buf *format);
int tracefs_describe_kernel(struct trace *trace);
unsigned int tracefs_long_size(void);
void print_this_uname(struct buf *out);
bool in_initial_pid_namespace(void);

#endif /* RINGTAP_FTRACE_TRACEFS_H */
