/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads the packets in one file of a CTF stream, and tells whole from damaged. */
#ifndef RINGTAP_FORMAT_CTF_STREAM_FILE_H
#define RINGTAP_FORMAT_CTF_STREAM_FILE_H

#include "model/packet.h"
#include "model/trace.h"

#define MAX_PACKET_SIZE (64 * MIB)
#define FAULT_OTHER_TRACE "is of another trace"

/**
 * struct stream_file - a place in a stream, which may go on in another file
 * @trace: the stream's
 * @uuid: what its packets carry; NULL if that is not known
 * @lane: of the stream
 * @cpu: likewise
 * @is_thorough: check and count the events too
 * @fd: the file
 * @size: its size
 * @offset: of the next packet
 * @last: header of the last whole packet; zeros before the first
 * @events: of the packet just read
 * @fault: why there is no whole packet at @offset
 */
struct stream_file {
	const struct trace *trace;
	const u8 *uuid;
	u32 lane;
	u32 cpu;
	bool is_thorough;
	int fd;
	u64 size;
	u64 offset;
	struct ringtap_packet_header last;
	struct buf events;
	const char *fault;
};

bool stream_files_are_collected(const char *domain);
bool stream_has_end(const struct ringtap_packet_header *last,
		    bool is_collected);
int stream_file_open(struct stream_file *file, const char *path, int flags);
int stream_file_read(struct stream_file *file, struct packet *packet);
int stream_file_skip_damage(struct stream_file *file);
void stream_file_close(struct stream_file *file);

#endif /* RINGTAP_FORMAT_CTF_STREAM_FILE_H */
