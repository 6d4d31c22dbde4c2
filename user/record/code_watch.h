/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps the symbols of the code that is loaded and unloaded during a recording. */
#ifndef RINGTAP_RECORD_CODE_WATCH_H
#define RINGTAP_RECORD_CODE_WATCH_H

#include "capture/bpf_watch.h"
#include "ftrace/instance.h"
#include "model/trace.h"
#include "util/loop.h"

/**
 * struct code_watch - its owner sets the first two, and zeros the rest
 * @trace: has the clock, and gets the symbols
 * @instance: tells the time
 * @is_on: code_watch_start() has been called
 * @is_read: kallsyms has been read
 * @has_news: @map has changed since @trace was given it
 * @map: all symbols but the kernel's own
 * @core: those, until @trace takes them over
 * @core_size: their size; 0 if the kernel hides them
 * @modules: each one's name and address, at the last look
 * @last_look: when that was
 * @bpf: tells of all other code
 * @reports: waits for @bpf
 * @poll: a timer for the looks, where no module waits for them
 */
struct code_watch {
	struct trace *trace;
	const struct instance *instance;
	bool is_on;
	bool is_read;
	bool has_news;
	struct code_map map;
	struct buf core;
	size_t core_size;
	struct buf modules;
	u64 last_look;
	struct bpf_watch bpf;
	struct waiter reports;
	struct waiter poll;
};

void code_watch_start(struct code_watch *watch, struct loop *loop,
		      int device_fd);
void code_watch_renew_cpus(struct code_watch *watch);
void code_watch_look(struct code_watch *watch);
void code_watch_describe(struct code_watch *watch);
void code_watch_free(struct code_watch *watch);

#endif /* RINGTAP_RECORD_CODE_WATCH_H */
