/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Names the addresses of user stacks. The trace says which file was mapped at an
 * address, and the symbols come from that file on this machine.
 */
#ifndef RINGTAP_MODEL_USER_SYMBOLS_H
#define RINGTAP_MODEL_USER_SYMBOLS_H

#include "model/trace.h"

struct user_symbols;

/* Never returns NULL. @trace must outlive the result. */
struct user_symbols *user_symbols_open(const struct trace *trace);

/*
 * Returns the name of the function at @address in thread @tid at the timestamp
 * @ticks. If only the mapping is known, the name is like "libfoo.so+0x1234",
 * with the offset in the file. Returns NULL if the mapping is unknown.
 *
 * The name has no control characters, and is valid until user_symbols_close().
 *
 * Every frame of a stack but the first is a return address, which can be past
 * the end of the calling function. Subtract 1 from such an address.
 */
const char *user_symbols_find(struct user_symbols *symbols, s32 tid, u64 ticks,
			      u64 address);

/* Call this after the mappings of a live trace have changed. */
void user_symbols_refresh(struct user_symbols *symbols);
void user_symbols_close(struct user_symbols *symbols);

#endif /* RINGTAP_MODEL_USER_SYMBOLS_H */
