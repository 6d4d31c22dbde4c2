/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Converts pages and records between the two byte orders. All other code works
 * in native byte order. Swapping there and back restores the original bytes.
 */
#ifndef RINGTAP_MODEL_SWAP_H
#define RINGTAP_MODEL_SWAP_H

#include "model/trace.h"

enum swap_direction {
	TO_NATIVE,
	TO_FOREIGN,
};

struct swapper;

struct swapper *swapper_open(const struct trace *trace);
void swap_record(struct swapper *swapper, u8 *record, size_t size,
		 enum swap_direction direction);
void swap_page(struct swapper *swapper, u8 *page, size_t size,
	       enum swap_direction direction);
void swapper_close(struct swapper *swapper);

void swap_bytes(void *data, size_t size);

static inline u64 load_number(const void *data, size_t size)
{
	return size == sizeof(u64) ? load_u64(data) :
	       size == sizeof(u32) ? load_u32(data) :
	       size == sizeof(u16) ? load_u16(data) :
				     *(const u8 *)data;
}

#endif /* RINGTAP_MODEL_SWAP_H */
