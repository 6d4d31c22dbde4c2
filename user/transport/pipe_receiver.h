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

enum receive_result pipe_receive(int fd, const char *label,
				 struct store *store);
enum receive_result pipe_receive_to_directory(int fd, const char *label,
					      int dir_fd,
					      const char *dir_label);

#endif /* RINGTAP_TRANSPORT_PIPE_RECEIVER_H */
