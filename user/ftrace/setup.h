/* SPDX-License-Identifier: GPL-2.0-only */
/* Configures ftrace for a recording, and restores it afterwards. */
#ifndef RINGTAP_FTRACE_SETUP_H
#define RINGTAP_FTRACE_SETUP_H

#include "ftrace/config.h"
#include "ftrace/hooks.h"
#include "ftrace/journal_copy.h"
#include "ftrace/last_boot.h"
#include "ftrace/probes.h"
#include "model/trace.h"

/**
 * struct ftrace - the ftrace state of one recording
 * @config: the requested configuration, which the caller owns
 * @journal: stores the steps of all undo logs in a file
 * @copy: stores in the kernel the steps that outlast the instance
 * @log: the undo log for the instance and most settings
 * @probes: the probes; removed after @log has disabled their events
 * @hooks: kernel.ftrace_enabled; restored after the probes are removed
 * @instance: the instance that is recorded
 * @last_boot: set only by ftrace_open_as_found()
 * @is_private: ringtap created and named @instance, so nobody else uses it
 * @hides_threads: see ftrace_hide_thread()
 * @ring_size: the size of each CPU's ring buffer, in bytes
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
