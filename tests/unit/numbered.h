/* SPDX-License-Identifier: GPL-2.0-only */
/* Test helper that writes a recording of numbered events to any store. */
#ifndef RINGTAP_UNIT_NUMBERED_H
#define RINGTAP_UNIT_NUMBERED_H

#include "format/ctf/sink.h"

#define NUMBERED_BEGIN 1000

/**
 * struct numbered - a recording that is being written
 * @trace: the description of the trace
 * @ctf: the sink that the packets are written to
 * @count: the number of events so far, which is also the next event's number
 */
struct numbered {
	struct trace trace;
	struct ctf_sink ctf;
	u64 count;
};

void numbered_open(struct numbered *rec, struct store *store);
void numbered_add_class(struct numbered *rec);
void numbered_put(struct numbered *rec, u32 cpu, u32 nr_events);
u64 numbered_now(const struct numbered *rec);
struct store_report numbered_close(struct numbered *rec);
struct store *open_test_directory(const char *name);

#endif /* RINGTAP_UNIT_NUMBERED_H */
