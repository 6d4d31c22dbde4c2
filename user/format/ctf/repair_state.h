/* SPDX-License-Identifier: GPL-2.0-only */
/* The state that the steps of a CTF repair share. */
#ifndef RINGTAP_FORMAT_CTF_REPAIR_STATE_H
#define RINGTAP_FORMAT_CTF_REPAIR_STATE_H

#include "model/repair.h"
#include "model/task_names.h"

/**
 * struct repair - one trace under repair
 * @job: counts the changes
 * @domain: the folder that has the streams
 * @domain_fd: that folder, open and locked
 * @trace: the description in its side data
 * @names: the thread names that its events contain
 * @tags: the TAG_* bits of its events
 * @was_cut_off: at least one stream had no closing packet
 */
struct repair {
	struct repair_job *job;
	const char *domain;
	int domain_fd;
	struct trace trace;
	struct task_names names;
	u32 tags;
	bool was_cut_off;
};

void repair_log_change(struct repair *repair, const char *file,
		       const char *format, ...) __printf(3, 4);

#endif /* RINGTAP_FORMAT_CTF_REPAIR_STATE_H */
