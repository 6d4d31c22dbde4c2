/* SPDX-License-Identifier: GPL-2.0-only */
/* Parses the arguments of options. Each error message names @option. */
#ifndef RINGTAP_CMD_VALUES_H
#define RINGTAP_CMD_VALUES_H

#include "util/cpus.h"

#define DEFAULT_TOP 10

int size_argument(const char *option, const char *text, u64 *bytes);
int number_argument(const char *option, const char *text, u64 lowest,
		    u64 highest, u64 *value);
int duration_argument(const char *option, const char *text, u64 shortest,
		      u64 *ns);
int top_argument(const char *text, u64 *top);
int time_argument(const char *option, const char *text, const char **time);
int cpus_argument(const char *option, const char *text, struct cpus *cpus);
int one_cpu_argument(const char *text, u32 *cpu);
int instance_argument(const char *name);

#endif /* RINGTAP_CMD_VALUES_H */
