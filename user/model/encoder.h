/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs the module's encoder in user space, to turn ring pages into packets. */
#ifndef RINGTAP_MODEL_ENCODER_H
#define RINGTAP_MODEL_ENCODER_H

#include "codec/transcode.h"
#include "model/packet.h"

#define STORED_PACKET_SIZE (64 * KIB)

/**
 * struct page_encoder - turns one CPU's pages into packets
 * @writer: the state of the stream that is being written
 * @memory: the buffer for the open packet; every packet reuses it
 * @next_seq_num: the expected sequence number; a higher one means a gap
 */
struct page_encoder {
	struct ringtap_writer writer;
	void *memory;
	u64 next_seq_num;
};

int plans_add(struct ringtap_selection *plans, const struct event_class *class);

bool plans_are_alike(const struct ringtap_plan *a,
		     const struct ringtap_plan *b);

void page_encoder_init(struct page_encoder *encoder, u32 cpu, size_t page_size,
		       size_t packet_size);
bool page_encoder_feed(struct page_encoder *encoder, struct ringtap_page *page,
		       const struct ringtap_selection *plans);
bool page_encoder_reserve(struct page_encoder *encoder, size_t room, u64 time);
bool page_encoder_add_loss(struct page_encoder *encoder, struct loss *loss,
			   struct packet *packet);
bool page_encoder_take(struct page_encoder *encoder, struct packet *packet);
void page_encoder_end(struct page_encoder *encoder, struct packet *packet);
void page_encoder_free(struct page_encoder *encoder);

#endif /* RINGTAP_MODEL_ENCODER_H */
