/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * trace_printk() writes to only one instance, by default the top instance. A
 * recording redirects it to its own instance while nobody else is tracing.
 * Otherwise the recording counts the lines in the top instance as lost events.
 */
#ifndef RINGTAP_FTRACE_PRINTK_H
#define RINGTAP_FTRACE_PRINTK_H

#include "ftrace/instance.h"

/**
 * struct printk - a recording's state for trace_printk()
 * @instance: the recording's instance
 * @oversize_name: the name of the instance that oversize.c created, or NULL
 * @is_redirected: printk_redirect() has redirected trace_printk() to @instance
 * @since: lines up to this timestamp of the top instance are counted already
 * @nr_in_top: how many events the top instance had received at @since
 * @was_reported: the user has been told that the lines cannot be counted
 */
struct printk {
	const struct instance *instance;
	const char *oversize_name;
	bool is_redirected;
	u64 since;
	u64 nr_in_top;
	bool was_reported;
};

void printk_redirect(struct printk *printk);
void printk_release(struct printk *printk);
bool printk_has_other_instances(const struct printk *printk);
void printk_start(struct printk *printk);
u64 printk_count_missed(struct printk *printk, struct strings *warnings);

#endif /* RINGTAP_FTRACE_PRINTK_H */
