/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_DIRECT_CONTEXT_H
#define RINGTAP_DIRECT_CONTEXT_H

#include <linux/types.h>

u8 *ringtap_put_context(u8 *out, u32 items);

#endif /* RINGTAP_DIRECT_CONTEXT_H */
