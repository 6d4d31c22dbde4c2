/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A trace has one clock and one page size. If another program changes either in
 * the recording's instance, these functions detect the change and revert it.
 */
#ifndef RINGTAP_FTRACE_RING_SETTINGS_H
#define RINGTAP_FTRACE_RING_SETTINGS_H

#include "ftrace/instance.h"
#include "model/trace.h"

/**
 * struct ring_settings - the settings that must not change during a recording
 * @instance: the recording's instance
 * @trace: has the required clock and page size
 * @clock_fd: the instance's CLOCK_FILE, kept open because it is read often
 */
struct ring_settings {
	const struct instance *instance;
	const struct trace *trace;
	int clock_fd;
};

void ring_settings_open(struct ring_settings *settings,
			const struct instance *instance,
			const struct trace *trace);
bool ring_settings_clock_changed(const struct ring_settings *settings);
bool ring_settings_restore(const struct ring_settings *settings);
void ring_settings_close(struct ring_settings *settings);

#endif /* RINGTAP_FTRACE_RING_SETTINGS_H */
