/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_FTRACE_OTHERS_H
#define RINGTAP_FTRACE_OTHERS_H

#include "util/mem.h"

void find_other_tracing(struct strings *found);

#endif /* RINGTAP_FTRACE_OTHERS_H */
