/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A trace as one stream of bytes: a preamble, and then frames. Numbers are
 * little-endian. Documentation/remote.rst describes it.
 */
#ifndef RINGTAP_TRANSPORT_PIPE_FORMAT_H
#define RINGTAP_TRANSPORT_PIPE_FORMAT_H

#include "util/mem.h"

/* A link that changes line ends or drops the eighth bit spoils this at once. */
#define PIPE_MAGIC "\x89ringtap\r\n\x1a\n"
#define PIPE_MAGIC_SIZE (sizeof(PIPE_MAGIC) - 1)
#define PIPE_VERSION 1

#define PIPE_MAX_NAME 64
#define PIPE_MAX_FRAME (64 * MIB)

struct pipe_preamble {
	char magic[PIPE_MAGIC_SIZE];
	__le32 version;
};

enum pipe_frame_kind {
	/* A name, a NUL, and all that the file now holds. */
	PIPE_FILE = 1,
	/* The name of the next stream, and a NUL. Streams count from 0. */
	PIPE_STREAM,
	/* One whole CTF packet. */
	PIPE_PACKET,
	PIPE_END,
	/* A reader skips the kinds from here on that it does not know. */
	PIPE_OPTIONAL = 0x8000,
};

/**
 * struct pipe_frame - what precedes each piece
 * @kind: &enum pipe_frame_kind
 * @stream: the number of a stream or of a packet's stream; otherwise 0
 * @size: of what follows
 */
struct pipe_frame {
	__le16 kind;
	__le16 stream;
	__le32 size;
};

#endif /* RINGTAP_TRANSPORT_PIPE_FORMAT_H */
