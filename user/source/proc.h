/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_SOURCE_PROC_H
#define RINGTAP_SOURCE_PROC_H

#include "trace/names.h"

void proc_collect_names(struct task_names *names);

#endif /* RINGTAP_SOURCE_PROC_H */
