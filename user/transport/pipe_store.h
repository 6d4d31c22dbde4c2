/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_TRANSPORT_PIPE_STORE_H
#define RINGTAP_TRANSPORT_PIPE_STORE_H

#include "transport/store.h"

int pipe_take_stdout(void);
struct store *pipe_store_open(int fd, bool is_compressed);
u64 pipe_waited_ns(void);

#endif /* RINGTAP_TRANSPORT_PIPE_STORE_H */
