// SPDX-License-Identifier: GPL-2.0-only
/*
 * For LD_PRELOAD. trace-cmd writes an empty option for the clock, and reads it
 * as a string, past the end of malloc(0). If a bracket happens to lie there, it
 * takes that for a clock with no unit, and prints other times.
 */
#include <stdlib.h>

void *malloc(size_t size)
{
	return calloc(1, size ?: 1);
}
