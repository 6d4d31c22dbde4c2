/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Tells ringtap's instances and probes from those of others. The mark is in the
 * mode of the directory, so it lasts exactly as long as what it marks. A recorder
 * holds a lock on each directory that it uses. All namespaces see both.
 */
#ifndef RINGTAP_FTRACE_MARKS_H
#define RINGTAP_FTRACE_MARKS_H

enum mark {
	MARK_NONE,
	/* Any ringtap removes it, once nobody holds its lock. */
	MARK_TEMPORARY,
	/* Only `ringtap reset` does. */
	MARK_KEPT,
};

int marks_lock(void);
enum mark mark_of(const char *path);

/* These return a negative errno. */
int mark_lock_dir(const char *path, int operation);
int mark_set(int fd, enum mark mark);

#endif /* RINGTAP_FTRACE_MARKS_H */
