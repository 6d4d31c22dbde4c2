// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "util/io.h"
#include "util/log.h"
#include "util/terminal.h"

/* Adds @text in the form in which it can be written to @fd. */
void add_for_output(struct buf *out, int fd, const struct buf *text)
{
	if (isatty(fd))
		buf_add_visible(out, buf_text(text), text->size, "\n\t");
	else
		buf_add(out, buf_text(text), text->size);
}

/* @name describes @fd in a message. A closed pipe is not an error. */
int write_text(int fd, const struct buf *text, const char *name)
{
	struct buf out __autobuf = {};
	int err;

	add_for_output(&out, fd, text);
	err = write_all(fd, out.data, out.size);
	return err && err != -EPIPE ?
		       fail_with(err, "cannot write to %s", name) :
		       0;
}

int print_text(const struct buf *text)
{
	return write_text(STDOUT_FILENO, text, "standard output");
}
