/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Distinguishes ringtap's instances and probes from those of other programs. A
 * mark is a bit in the mode of the directory, so it lasts exactly as long as
 * the instance or probe. A recorder also locks each directory that it uses.
 * Marks and locks are visible in all namespaces.
 */
#ifndef RINGTAP_FTRACE_MARKS_H
#define RINGTAP_FTRACE_MARKS_H

#include <stdbool.h>
#include <sys/types.h>

enum mark {
	MARK_NONE,
	/*
	 * Any ringtap removes the instance or probe when nobody holds its lock.
	 */
	MARK_TEMPORARY,
	/* Only `ringtap reset` removes the instance or probe. */
	MARK_KEPT,
};

int marks_lock(void);
enum mark mark_of(const char *path);
bool mark_is_foreign(const char *path);
void mark_set_user(int fd);
bool mark_find_other_user(const char *path, uid_t *user);

/* On failure, these return a negative errno. */
int mark_lock_dir(const char *path, int operation);
int mark_set(int fd, enum mark mark);

#endif /* RINGTAP_FTRACE_MARKS_H */
