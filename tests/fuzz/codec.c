// SPDX-License-Identifier: GPL-2.0-only
/*
 * Fuzzes the codec with arbitrary plans and page contents. The module runs any
 * plan from user space that passes ringtap_plan_check(), so every such plan
 * must be safe. An input is one byte with the number of steps, the steps, and a
 * page.
 */
#include "codec/encode.h"
#include "common/fuzz.h"
#include "model/encoder.h"
#include "schema/decode.h"

#define TYPE 1

/*
 * Returns true if a locator (a __data_loc or __rel_loc word) may overlap
 * another field. Decoding then overwrites one field with the other. No real
 * kernel has such a format.
 */
static bool locators_overlap(const struct ringtap_plan *plan)
{
	const struct ringtap_op *end = plan->ops + plan->nr_ops, *a, *b;

	for (a = plan->ops; a < end; a++) {
		if (a->kind != RINGTAP_OP_LOC_TEXT &&
		    a->kind != RINGTAP_OP_LOC_ARRAY)
			continue;
		for (b = plan->ops; b < end; b++)
			if (a != b &&
			    (b->kind > RINGTAP_OP_LOC_ARRAY ||
			     (b->offset < a->offset + sizeof(u32) &&
			      a->offset < b->offset + max_u64(b->size,
							      sizeof(u32)))))
				return true;
	}
	return false;
}

/* Each buffer has its exact size, so that ASan detects any overrun. */
static void encode_and_decode(const struct event_class *class, const u8 *record,
			      size_t size)
{
	size_t room = ringtap_event_room(class->plan, record, size);
	struct buf decoded __autobuf = {};
	u8 *event __autofree = NULL;
	const u8 *end, *decoded_end;

	decode_event(class, record, record + size, &decoded);
	if (!room)
		return;
	event = xzalloc(room - RINGTAP_EXTENDED_HEADER_SIZE);
	end = ringtap_put_fields(ringtap_put_common(event, record), class->plan,
				 record, size);
	decoded_end = decode_event(class, event, end, &decoded);

	/*
	 * Decoding may fail only if the result would be too large for a record.
	 * That can happen when several locators point to the same data.
	 */
	REQUIRE(decoded_end == end ||
		(!decoded_end && class->plan->min_record + room > UINT16_MAX));
	REQUIRE(!decoded_end || locators_overlap(class->plan) ||
		ringtap_event_room(class->plan, (u8 *)decoded.data,
				   decoded.size));
}

/* Checks that each record of the page is either written or counted as lost. */
static void transcode(const struct event_class *class, const u8 *data,
		      size_t size)
{
	static struct ringtap_selection selection;
	struct ringtap_page page, ahead;
	struct page_encoder encoder;
	u64 nr_records = 0, nr_events = 0;
	struct packet packet;
	size_t record_size;
	bool is_done;

	selection.plans[TYPE] = class->plan;
	ringtap_page_load(&page, data, size, size & 4 ? 4 : 8);
	for (ahead = page; ringtap_page_next(&ahead, &record_size);)
		nr_records++;

	page_encoder_init(&encoder, 0, 256, 0);
	do {
		is_done = page_encoder_feed(&encoder, &page, &selection);
		if (page_encoder_take(&encoder, &packet))
			nr_events += packet.nr_events;
	} while (!is_done);
	REQUIRE(nr_events + encoder.writer.lost == nr_records);
	page_encoder_free(&encoder);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	size_t nr_ops = size ? *data : 0;
	size_t start = 1 + nr_ops * sizeof(struct ringtap_op);
	struct event_class class = {};

	if (size < start)
		return 0;
	class.plan = xzalloc(sizeof(*class.plan) + start - 1);
	class.plan->id = TYPE;
	class.plan->nr_ops = nr_ops;
	memcpy(class.plan->ops, data + 1, start - 1);
	if (ringtap_plan_check(class.plan)) {
		encode_and_decode(&class, data + start, size - start);
		transcode(&class, data + start, size - start);
	}
	free(class.plan);
	return 0;
}
