/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The state dump, which lists the tasks and disks that exist when a trace
 * begins, and the event that reports a loss at the end of a stream.
 */
#ifndef RINGTAP_FORMAT_CTF_STATEDUMP_H
#define RINGTAP_FORMAT_CTF_STATEDUMP_H

#include "format/ctf/declaration.h"

#define NR_STATE_EVENTS 4

extern const struct ctf_event statedump_events[NR_STATE_EVENTS];

bool statedump_is_wanted(const struct trace *trace);
void statedump_encode_loss(struct buf *events, u64 count, u64 time);
bool statedump_is_loss(const u8 *events, size_t size);
u32 statedump_encode(struct buf *events, const char *state, u64 time);

#endif /* RINGTAP_FORMAT_CTF_STATEDUMP_H */
