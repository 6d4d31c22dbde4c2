/* SPDX-License-Identifier: GPL-2.0-only */
/* What the fuzz targets share. */
#ifndef RINGTAP_FUZZ_COMMON_FUZZ_H
#define RINGTAP_FUZZ_COMMON_FUZZ_H

#include <stdint.h>

#include "model/input.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* An empty folder, for this input alone. */
const char *fuzz_fresh_folder(void);
/* Makes a file or, with no @data, a folder in it. Returns the path. */
char *fuzz_put(const char *name, const void *data, size_t size);
/* Reads all events, and closes @input. Returns their count, or -1. */
long long fuzz_count_events(struct input *input);

/* A promise that no input may break. */
#define REQUIRE(condition) ((condition) ? (void)0 : abort())

#endif /* RINGTAP_FUZZ_COMMON_FUZZ_H */
