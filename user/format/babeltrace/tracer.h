/* SPDX-License-Identifier: GPL-2.0-only */
/* What the metadata says about the tracer and the traced machine. */
#ifndef RINGTAP_FORMAT_BABELTRACE_TRACER_H
#define RINGTAP_FORMAT_BABELTRACE_TRACER_H

#include "format/babeltrace/library.h"
#include "model/trace.h"

enum tracer_kind {
	TRACER_OTHER,
	TRACER_LTTNG,
	TRACER_PERF,
	/* ringtap's own CTF, without its side data. */
	TRACER_RINGTAP,
};

/**
 * struct tracer - the origin of one trace
 * @trace: the trace
 * @kind: the program that wrote it
 * @is_kernel: its events are the kernel's
 * @version: the tracer's version, or 0 if that is unknown
 * @release: the kernel's version, or 0 if that is unknown
 */
struct tracer {
	const bt_trace *trace;
	enum tracer_kind kind;
	bool is_kernel;
	u32 version;
	u32 release;
};

void tracer_identify(struct tracer *tracer, const bt_trace *trace);
const char *tracer_name(const struct tracer *tracer);
void tracer_print_uname(const struct tracer *tracer, struct buf *uname);
u32 tracer_long_size(const struct tracer *tracer);
void tracer_read_clock(const struct tracer *tracer,
		       const bt_stream_class *class, struct trace_clock *clock);

bool stream_declares(const bt_stream_class *class, const char *pattern);
bool tracer_declares(const struct tracer *tracer, const char *pattern);

bool tracer_shifts_wakeup_priority(const struct tracer *tracer);
bool tracer_has_old_states(const struct tracer *tracer);
u64 tracer_convert_state(const struct tracer *tracer, u64 state);

#endif /* RINGTAP_FORMAT_BABELTRACE_TRACER_H */
