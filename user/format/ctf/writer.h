/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes a complete input as a CTF directory. */
#ifndef RINGTAP_FORMAT_CTF_WRITER_H
#define RINGTAP_FORMAT_CTF_WRITER_H

#include "model/input.h"
#include "model/write_options.h"

int ctf_check(const struct write_options *options);
int ctf_write(struct input *input, int dir_fd, const char *label,
	      const struct write_options *options, struct written *written);

#endif /* RINGTAP_FORMAT_CTF_WRITER_H */
