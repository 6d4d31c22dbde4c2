/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_FORMAT_PERFETTO_RECOGNIZE_H
#define RINGTAP_FORMAT_PERFETTO_RECOGNIZE_H

#include <stdbool.h>

/* The first packet has this as the name of the program that wrote the file. */
#define PERFETTO_WRITER "ringtap"

bool perfetto_recognize(const char *path);

#endif /* RINGTAP_FORMAT_PERFETTO_RECOGNIZE_H */
