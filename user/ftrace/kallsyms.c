// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <sys/file.h>

#include "ftrace/journal.h"
#include "ftrace/kallsyms.h"
#include "ftrace/undo.h"
#include "util/io.h"
#include "util/log.h"

#define KALLSYMS_PATH "/proc/kallsyms"
#define RESTRICT_PATH "/proc/sys/kernel/kptr_restrict"
#define HIDDEN_FROM_ALL "2"
#define SHOWN_TO_ROOT "1"

/*
 * Opens /proc/kallsyms so that it shows addresses. The kernel checks
 * kptr_restrict only at open(), so a value of 2 is lowered just for that call.
 * It is lowered to 1, which still hides addresses from unprivileged users.
 */
static int open_unhidden(void)
{
	int lock __autoclose = open(RESTRICT_PATH, O_WRONLY | O_CLOEXEC);
	struct buf level __autobuf = {};
	struct journal journal;
	struct undo_log log = { .journal = &journal };
	int fd;

	/*
	 * The lock prevents reading a value that another recorder set
	 * temporarily.
	 */
	if (lock < 0 || flock(lock, LOCK_EX) ||
	    setting_read(RESTRICT_PATH, &level) ||
	    !streq(buf_text(&level), HIDDEN_FROM_ALL))
		return open(KALLSYMS_PATH, O_RDONLY | O_CLOEXEC);

	/*
	 * Change the sysctl only if a journal can restore it when ringtap is
	 * killed.
	 */
	journal_open(&journal);
	if (journal.path)
		setting_change(&log, RESTRICT_PATH, SHOWN_TO_ROOT);
	fd = open(KALLSYMS_PATH, O_RDONLY | O_CLOEXEC);
	undo_all(&log);
	journal_close(&journal, false);
	return fd;
}

/*
 * Returns whether the kallsyms in @text has real addresses; hidden ones are
 * zero. Parse all 64 bits, because on ppc64 the low half of the real _stext is
 * zero too.
 */
bool kallsyms_has_addresses(const char *text)
{
	const char *line = strstr(text, " T _stext\n");

	if (!line)
		return false;
	while (line > text && line[-1] != '\n')
		line--;
	return strtoull(line, NULL, 16);
}

/* If the symbols are not available, this leaves @text empty and returns false. */
bool kallsyms_try_read(struct buf *text)
{
	/* Keep the file open, so that the sysctl is changed only once. */
	static int fd = -1;

	if (fd < 0)
		fd = open_unhidden();
	buf_resize(text, 0);
	if (fd >= 0 && !lseek(fd, 0, SEEK_SET) && !read_to_end(fd, text) &&
	    kallsyms_has_addresses(buf_text(text)))
		return true;
	buf_free(text);
	return false;
}

/* This warns only once. */
void kallsyms_warn_hidden(void)
{
	static bool has_warned;

	if (has_warned)
		return;
	if (geteuid())
		warning("the kernel hides its symbols from this user, so addresses will have no names; " KALLSYMS_FIX);
	else
		warning("the kernel hides its symbols, so addresses will have no names; they need CAP_SYSLOG, and a sysctl kernel.kptr_restrict that is below 2 or can be changed");
	has_warned = true;
}

/* If the symbols are not available, this leaves @text empty and warns. */
void kallsyms_read(struct buf *text)
{
	if (!kallsyms_try_read(text))
		kallsyms_warn_hidden();
}
