/* SPDX-License-Identifier: GPL-2.0-only */
/* Helpers that the fuzz targets share. */
#ifndef RINGTAP_FUZZ_COMMON_FUZZ_H
#define RINGTAP_FUZZ_COMMON_FUZZ_H

#include <stdint.h>

#include "model/input.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Empties the temporary folder for the next input, and returns its path. */
const char *fuzz_fresh_folder(void);
/*
 * Creates the file @name in the temporary folder, or a directory if @data is
 * NULL. Returns the path, which the caller must free.
 */
char *fuzz_put(const char *name, const void *data, size_t size);
/* Reads all events, and closes @input. Returns their count, or -1. */
long long fuzz_count_events(struct input *input);

/* Aborts if @condition is false, so that libFuzzer reports the input. */
#define REQUIRE(condition) ((condition) ? (void)0 : abort())

#endif /* RINGTAP_FUZZ_COMMON_FUZZ_H */
