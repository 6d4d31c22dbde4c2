/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Uses inotify to detect that another program accesses certain files in
 * tracefs.
 */
#ifndef RINGTAP_FTRACE_FILE_WATCH_H
#define RINGTAP_FTRACE_FILE_WATCH_H

#include "ftrace/instance.h"

enum watch_kind {
	/*
	 * A write to this file can discard events from the recording's ring
	 * buffer.
	 */
	WATCH_RING,
	/* A program that reads this trace_pipe races with the module. */
	WATCH_TEXT_PIPE,
	/*
	 * A program that uses this file expects trace_printk() in the top
	 * instance.
	 */
	WATCH_TOP,
	/*
	 * A new instance in this directory may belong to another tracing
	 * program.
	 */
	WATCH_INSTANCES,
};

/**
 * struct watched_file - a file or directory that inotify watches
 * @id: the inotify watch descriptor
 * @kind: what an access to the file means
 * @path: the file's path
 * @was_reported: the user has been warned about an access to the file
 */
struct watched_file {
	int id;
	enum watch_kind kind;
	char *path;
	bool was_reported;
};

/**
 * struct file_watch - the watched files of one recording
 * @fd: the inotify file descriptor, or -1
 * @files: the watched files
 */
struct file_watch {
	int fd;
	VEC(struct watched_file) files;
};

int file_watch_open(struct file_watch *watch, const struct instance *instance,
		    bool has_module);
int file_watch_add_top(struct file_watch *watch);
void file_watch_read(struct file_watch *watch,
		     void (*handle)(struct watched_file *file, void *context),
		     void *context);
void file_watch_remove_all(struct file_watch *watch);
void file_watch_close(struct file_watch *watch);

#endif /* RINGTAP_FTRACE_FILE_WATCH_H */
