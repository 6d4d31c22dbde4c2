/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads and writes side data: the files that ringtap needs to turn a CTF trace
 * back into a trace.dat. They are in a folder that CTF readers ignore.
 * Documentation/formats.rst describes them.
 */
#ifndef RINGTAP_FORMAT_CTF_SIDE_DATA_H
#define RINGTAP_FORMAT_CTF_SIDE_DATA_H

#include "model/trace.h"
#include "transport/ctf_files.h"
#include "transport/store.h"

/* This line in the file "info" marks a trace that was not completed. */
#define SIDE_DATA_ENDS_EARLY "ends_early 1\n"

int side_data_write_schema(struct store *store, const struct trace *trace);
int side_data_write_texts(struct store *store, const struct trace *trace);
int side_data_write_instances(struct store *store, const struct trace *trace);
int side_data_read(const char *domain, struct trace *trace);
int side_data_read_instances(const char *domain, struct strings *names);

#endif /* RINGTAP_FORMAT_CTF_SIDE_DATA_H */
