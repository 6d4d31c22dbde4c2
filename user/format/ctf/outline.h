/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads as much of a trace's metadata as a repair needs. The text cannot be
 * compared with a new copy, because another version of ringtap may have written
 * it.
 */
#ifndef RINGTAP_FORMAT_CTF_OUTLINE_H
#define RINGTAP_FORMAT_CTF_OUTLINE_H

#include "schema/style.h"

/**
 * struct metadata_outline - what is left of the metadata
 * @has_stream: it declares the stream class, which precedes all events
 * @is_whole: it begins and ends as it should, and has no zero bytes
 * @ids: the ids of its event classes, without those of the state dump. The
 *       caller frees them.
 */
struct metadata_outline {
	bool has_stream;
	bool is_whole;
	VEC(u64) ids;
};

struct metadata_outline outline_read(int domain_fd,
				     const struct ctf_style *style);

#endif /* RINGTAP_FORMAT_CTF_OUTLINE_H */
