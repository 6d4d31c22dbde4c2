// SPDX-License-Identifier: GPL-2.0-only
/*
 * An LD_PRELOAD library that works around a bug in trace-cmd. trace-cmd writes
 * an empty clock option, and later reads it as a string, past the end of
 * malloc(0). If that memory happens to hold a bracket, trace-cmd assumes a
 * clock without a unit, and prints different timestamps.
 */
#include <stdlib.h>

void *malloc(size_t size)
{
	return calloc(1, size ?: 1);
}
