/* SPDX-License-Identifier: GPL-2.0-only */
/* The names of the files in a CTF trace. Documentation/formats.rst lists them. */
#ifndef RINGTAP_TRANSPORT_CTF_FILES_H
#define RINGTAP_TRANSPORT_CTF_FILES_H

#include "util/mem.h"

#define CTF_DOMAIN_FOLDER "kernel"
#define CTF_METADATA_FILE "metadata"
#define CTF_INDEX_FOLDER "index"
#define CTF_INSTANCES_FOLDER "instances"
#define SIDE_DATA_FOLDER ".ringtap"
/* A rotated recording has one directory per chunk; see NUMBERED_NAME_FORMAT. */
#define CHUNK_PREFIX "chunk"
/* Ends the name of a stream's file if its packets are compressed. */
#define COMPRESSED_SUFFIX ".zst"

#define MAX_PACKET_SIZE (64 * MIB)
#define FAULT_NO_HEADER "has no valid header"
/* CTF 2 metadata is a series of JSON objects, and this precedes each. */
#define CTF2_SEPARATOR "\x1e"
/* The first word of an index file, in big-endian order. */
#define INDEX_MAGIC 0xc1f1dcc1u

bool stream_name_parse(const char *name, u32 *lane, u32 *cpu);
bool stream_name_is_compressed(const char *name);
bool is_chunk_name(const char *name);

#endif /* RINGTAP_TRANSPORT_CTF_FILES_H */
