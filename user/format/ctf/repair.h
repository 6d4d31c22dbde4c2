/* SPDX-License-Identifier: GPL-2.0-only */
/* Mends a CTF trace whose recorder was killed, or whose machine lost power. */
#ifndef RINGTAP_FORMAT_CTF_REPAIR_H
#define RINGTAP_FORMAT_CTF_REPAIR_H

#include "model/task_names.h"
#include "model/trace.h"

/**
 * struct repair - one trace under repair
 * @domain: the folder that has its streams
 * @domain_fd: that folder, locked
 * @trace: what its side data says
 * @names: of threads, as far as the events tell
 * @tags: TAG_* of the events
 * @was_cut_off: some stream had no proper end
 * @nr_changes: things that were done, and said
 */
struct repair {
	const char *domain;
	int domain_fd;
	struct trace trace;
	struct task_names names;
	u32 tags;
	bool was_cut_off;
	unsigned int nr_changes;
};

int repair_ctf(const char *domain, unsigned int *nr_changes, bool *ends_early);
int repair_dat(const char *path, unsigned int *nr_changes);

int repair_streams(struct repair *repair);
void repair_say(struct repair *repair, const char *file, const char *format,
		...) __printf(3, 4);

#endif /* RINGTAP_FORMAT_CTF_REPAIR_H */
