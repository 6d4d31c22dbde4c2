/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The format of a trace in a pipe: a preamble, followed by frames. Numbers are
 * little-endian. Documentation/remote.rst describes the format.
 */
#ifndef RINGTAP_TRANSPORT_PIPE_FORMAT_H
#define RINGTAP_TRANSPORT_PIPE_FORMAT_H

#include "util/mem.h"

/*
 * The magic detects a connection that translates line endings or clears the
 * eighth bit, because either change corrupts it.
 */
#define PIPE_MAGIC "\x89ringtap\r\n\x1a\n"
#define PIPE_MAGIC_SIZE (sizeof(PIPE_MAGIC) - 1)
#define PIPE_VERSION 1
/* This version differs only in that all streams are compressed. */
#define PIPE_VERSION_COMPRESSED 2

#define PIPE_MAX_NAME 64
#define PIPE_MAX_FRAME (64 * MIB)

struct pipe_preamble {
	char magic[PIPE_MAGIC_SIZE];
	__le32 version;
};

enum pipe_frame_kind {
	/* The body is a file name, a NUL, and the file's complete content. */
	PIPE_FILE = 1,
	/* The body is a new stream's name and a NUL. Streams count from 0. */
	PIPE_STREAM,
	/* The body is one complete CTF packet, plain or compressed. */
	PIPE_PACKET,
	PIPE_END,
	/* A receiver skips any unknown kind from this value upwards. */
	PIPE_OPTIONAL = 0x8000,
};

/**
 * struct pipe_frame - the header of a frame
 * @kind: &enum pipe_frame_kind
 * @stream: the stream number for PIPE_STREAM and PIPE_PACKET; otherwise 0
 * @size: the size in bytes of the body, which follows this header
 */
struct pipe_frame {
	__le16 kind;
	__le16 stream;
	__le32 size;
};

#endif /* RINGTAP_TRANSPORT_PIPE_FORMAT_H */
