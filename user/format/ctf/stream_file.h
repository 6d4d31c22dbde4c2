/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads the packets in one file of a CTF stream, and detects damage. */
#ifndef RINGTAP_FORMAT_CTF_STREAM_FILE_H
#define RINGTAP_FORMAT_CTF_STREAM_FILE_H

#include "model/packet.h"
#include "model/trace.h"

#define FAULT_OTHER_TRACE "belongs to another trace"

/**
 * struct stream_file - a read position in a stream, which may span files
 * @trace: the trace that the stream belongs to
 * @uuid: the UUID that its packets must have; NULL if that is not known
 * @lane: the stream's lane
 * @cpu: the stream's CPU
 * @checks_events: also check and count the events in each packet
 * @fd: the current file
 * @is_compressed: the file's packets are compressed
 * @size: the file's size
 * @offset: the offset of the next packet
 * @stored_size: the size in the file of the packet just read
 * @last: the header of the last intact packet; zeros before the first
 * @data: room for that packet's header, and then its events
 * @fault: what is wrong with the packet at @offset
 */
struct stream_file {
	const struct trace *trace;
	const u8 *uuid;
	u32 lane;
	u32 cpu;
	bool checks_events;
	int fd;
	bool is_compressed;
	u64 size;
	u64 offset;
	u64 stored_size;
	struct ringtap_packet_header last;
	struct buf data;
	const char *fault;
};

bool stream_files_are_collected(const char *domain);
bool stream_has_end(const struct ringtap_packet_header *last,
		    bool is_collected);
int stream_files_list(const char *domain, struct strings *names);
int stream_file_open(struct stream_file *file, int dir_fd, const char *path);
int stream_file_read_header(struct stream_file *file,
			    struct ringtap_packet_header *header);
int stream_file_read_events(struct stream_file *file,
			    const struct ringtap_packet_header *header,
			    struct packet *packet);
int stream_file_read(struct stream_file *file, struct packet *packet);
int stream_file_skip_damage(struct stream_file *file);
void stream_file_close(struct stream_file *file);

#endif /* RINGTAP_FORMAT_CTF_STREAM_FILE_H */
