/* SPDX-License-Identifier: GPL-2.0-only */
/* Tracks the symbols of code that is loaded or unloaded while recording. */
#ifndef RINGTAP_RECORD_CODE_WATCH_H
#define RINGTAP_RECORD_CODE_WATCH_H

#include "capture/bpf_watch.h"
#include "ftrace/instance.h"
#include "model/trace.h"
#include "util/loop.h"

/**
 * struct code_watch - the symbols of modules, BPF programs and trampolines
 * @trace: provides the clock, and receives the symbols
 * @instance: the instance through which the clock is read
 * @is_needed: most events will have addresses, so warn at once if they get no names
 * @is_on: code_watch_start() has been called
 * @is_read: kallsyms has been read at least once
 * @has_changed: @map has changed since it was last stored in @trace
 * @map: all the symbols except those of the core kernel
 * @core: the core kernel's symbols, until they are moved to @trace
 * @core_size: the size of the core kernel's symbols; 0 if the kernel hides them
 * @modules: the name and address of each module at the last check
 * @last_check: the time of the last check, on the trace's clock
 * @bpf: reports the code that is not part of a module
 * @reports: waits for reports from @bpf
 * @poll: a timer that checks the modules, if they do not wait for the recorder
 *
 * The owner sets @trace and @instance, and zeroes the other members.
 */
struct code_watch {
	struct trace *trace;
	const struct instance *instance;
	bool is_needed;
	bool is_on;
	bool is_read;
	bool has_changed;
	struct code_map map;
	struct buf core;
	size_t core_size;
	struct buf modules;
	u64 last_check;
	struct perf_rings bpf;
	struct waiter reports;
	struct waiter poll;
};

void code_watch_start(struct code_watch *watch, struct loop *loop,
		      int device_fd);
void code_watch_renew_cpus(struct code_watch *watch);
void code_watch_check(struct code_watch *watch);
void code_watch_describe(struct code_watch *watch);
void code_watch_free(struct code_watch *watch);

#endif /* RINGTAP_RECORD_CODE_WATCH_H */
