/* SPDX-License-Identifier: GPL-2.0-only */
/* Parses the arguments of options. Each error message names @option. */
#ifndef RINGTAP_CMD_VALUES_H
#define RINGTAP_CMD_VALUES_H

#include "util/cpus.h"

int size_argument(const char *option, const char *text, u64 *bytes);
int number_argument(const char *option, const char *text, u64 lowest,
		    u64 highest, u64 *value);
int duration_argument(const char *option, const char *text, u64 shortest,
		      u64 *ns);
int cpus_argument(const char *option, const char *text, struct cpus *cpus);

#endif /* RINGTAP_CMD_VALUES_H */
