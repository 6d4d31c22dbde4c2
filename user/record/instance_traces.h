/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Makes one trace of several instances. Each is first written as a CTF trace of its
 * own, in the output's work directory, and they are joined at the end.
 */
#ifndef RINGTAP_RECORD_INSTANCE_TRACES_H
#define RINGTAP_RECORD_INSTANCE_TRACES_H

#include "merge/merge.h"
#include "record/target.h"

/**
 * struct instance_traces - the traces that become one output
 * @output: the output; not owned
 * @list: the path and the instance's name of each trace so far
 */
struct instance_traces {
	struct target *output;
	struct trace_list list;
};

int instance_traces_check_output(const struct target *output);
int instance_traces_open(struct instance_traces *traces, struct target *output,
			 const char *temp_dir);
int instance_traces_add(struct instance_traces *traces, const char *name,
			struct target *target);
int instance_traces_join(struct instance_traces *traces);
void instance_traces_keep(struct instance_traces *traces);
void instance_traces_close(struct instance_traces *traces);

#endif /* RINGTAP_RECORD_INSTANCE_TRACES_H */
