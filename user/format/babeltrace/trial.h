/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Tries whether libbabeltrace2 can read a part of a stream file. The library
 * reads only folders, so the part gets one, with a link to the trace's metadata.
 */
#ifndef RINGTAP_FORMAT_BABELTRACE_TRIAL_H
#define RINGTAP_FORMAT_BABELTRACE_TRIAL_H

#include "format/babeltrace/decoder.h"

/**
 * struct trial - the result of reading a folder with at most one stream file
 * @has_packet: the library got as far as a packet, so @first and @last are valid
 * @first: the place before the first packet
 * @last: the place after the last message
 * @nr_events: the number of events
 * @cpu_ns: the CPU time that the reading took
 * @reason: what is wrong, if the library refused
 */
struct trial {
	bool has_packet;
	struct gap first;
	struct gap last;
	u64 nr_events;
	u64 cpu_ns;
	char reason[CHILD_REASON_SIZE];
};

/* These return -1 after a message. */
int trial_make_folder(const char *folder, const char *metadata);
int trial_link(const char *path, const char *link);
int trial_copy(int fd, struct extent part, const char *copy);
int trial_add_index(const char *folder, const char *name, u64 size);
int trial_run(struct trial *trial, char *folder, bool is_cut, u64 limit_ns);

#endif /* RINGTAP_FORMAT_BABELTRACE_TRIAL_H */
