/* SPDX-License-Identifier: GPL-2.0-only */
/* Gets ftrace ready for a recording, and puts it back as it was. */
#ifndef RINGTAP_FTRACE_SETUP_H
#define RINGTAP_FTRACE_SETUP_H

#include "ftrace/config.h"
#include "ftrace/hooks.h"
#include "ftrace/journal_copy.h"
#include "ftrace/last_boot.h"
#include "ftrace/probes.h"
#include "model/trace.h"

/**
 * struct ftrace - ftrace as set up for one recording
 * @config: the caller's
 * @journal: keeps all logs in a file
 * @copy: keeps the settings of those in the kernel
 * @log: all that has to be put back
 * @probes: can go only after all that uses them
 * @hooks: may go off only after the probes
 * @instance: where the recording is
 * @last_boot: for an instance that is read as it is found
 * @is_private: nobody else knows of that instance
 * @hides_threads: see ftrace_hide_thread()
 * @ring_size: of each CPU's ring buffer
 * @switch_fd: see top_claim_switch()
 * @graph_lock_fd: see tracer_prepare()
 */
struct ftrace {
	struct ftrace_config *config;
	struct journal journal;
	struct journal_copy copy;
	struct undo_log log;
	struct probes probes;
	struct hooks hooks;
	struct instance instance;
	struct last_boot last_boot;
	bool is_private;
	bool hides_threads;
	u64 ring_size;
	int switch_fd;
	int graph_lock_fd;
};

int ftrace_open(struct ftrace *ftrace, struct ftrace_config *config,
		struct trace *trace);
int ftrace_open_as_found(struct ftrace *ftrace, struct ftrace_config *config,
			 struct trace *trace);
int ftrace_prepare_tracer(struct ftrace *ftrace, bool is_direct);
int ftrace_reset_ring(struct ftrace *ftrace, struct trace *trace, u64 size);
int ftrace_start_tracer(struct ftrace *ftrace, bool hide_threads);
int ftrace_switch(struct ftrace *ftrace, bool on);
void ftrace_hide_thread(const struct ftrace *ftrace);
void ftrace_close(struct ftrace *ftrace, bool keep);

#endif /* RINGTAP_FTRACE_SETUP_H */
