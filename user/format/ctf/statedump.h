/* SPDX-License-Identifier: GPL-2.0-only */
/* The events that tell analyses what existed when a trace began, and what it lost last. */
#ifndef RINGTAP_FORMAT_CTF_STATEDUMP_H
#define RINGTAP_FORMAT_CTF_STATEDUMP_H

#include "model/trace.h"

bool statedump_is_wanted(const struct trace *trace);
void statedump_declare(struct buf *tsdl);
void statedump_encode_loss(struct buf *events, u64 count, u64 time);
bool statedump_is_loss(const u8 *events, size_t size);
u32 statedump_encode(struct buf *events, const char *state, u64 time);

#endif /* RINGTAP_FORMAT_CTF_STATEDUMP_H */
