/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_SINK_CTF_COPY_H
#define RINGTAP_SINK_CTF_COPY_H

#include "trace/input.h"

int ctf_copy(struct input *input, int dir_fd, const char *label,
	     struct written *written);

#endif /* RINGTAP_SINK_CTF_COPY_H */
