/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * trace_printk() writes to one instance only, which is the top one unless another
 * takes it over. A recording does that while nobody else is tracing. Otherwise it
 * counts the lines that the top instance gets.
 */
#ifndef RINGTAP_FTRACE_PRINTK_H
#define RINGTAP_FTRACE_PRINTK_H

#include "ftrace/instance.h"

/**
 * struct printk - what a recording knows of trace_printk()
 * @instance: the recording's
 * @second: the name of another instance of the recording's, or NULL
 * @is_taken: by printk_take()
 * @since: lines up to this time, by the top instance's clock, are dealt with
 * @nr_in_top: the events of any kind that it had had by then
 * @has_told: the user knows that the lines cannot be counted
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
