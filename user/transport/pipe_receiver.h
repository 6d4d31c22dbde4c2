/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_TRANSPORT_PIPE_RECEIVER_H
#define RINGTAP_TRANSPORT_PIPE_RECEIVER_H

#include "transport/store.h"

enum receive_result {
	/* No usable trace was stored. */
	RECEIVED_NOTHING = -1,
	RECEIVED_ALL,
	/* The store has a valid trace of the data received before an error. */
	RECEIVED_PART,
};

/* @label names @fd in messages. */
struct pipe_input {
	int fd;
	const char *label;
	bool is_compressed;
};

int pipe_read_preamble(struct pipe_input *in);
enum receive_result pipe_receive(const struct pipe_input *input,
				 struct store *store);
enum receive_result pipe_receive_to_directory(const struct pipe_input *input,
					      int dir_fd,
					      const char *dir_label);

#endif /* RINGTAP_TRANSPORT_PIPE_RECEIVER_H */
