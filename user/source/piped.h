/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_SOURCE_PIPED_H
#define RINGTAP_SOURCE_PIPED_H

#include "trace/store.h"

enum piped_result {
	/* There is no trace. */
	PIPED_NOTHING = -1,
	PIPED_WHOLE,
	/* The store has a sound trace, of what came before the fault. */
	PIPED_PART,
};

enum piped_result piped_receive(int fd, const char *label, struct store *store);

#endif /* RINGTAP_SOURCE_PIPED_H */
