/* SPDX-License-Identifier: GPL-2.0-only */
/* Formats, records and traces to test with. */
#ifndef RINGTAP_TESTS_UNIT_FIXTURE_H
#define RINGTAP_TESTS_UNIT_FIXTURE_H

#include "format/ctf/sink.h"

char *make_format(unsigned int id, const char *fields, const char *print);
struct event_class *make_class(const char *fields, const char *print);
void make_record(const struct event_class *class, struct buf *record);
void check_same_fields(const struct event_class *class,
		       const struct buf *original, const struct buf *decoded);
void encode_record(const struct event_class *class, const struct buf *record,
		   struct buf *event);

void make_trace(struct trace *trace, unsigned int long_size);
const char *store_one_of_each(const struct trace *trace, const char *name);

#endif /* RINGTAP_TESTS_UNIT_FIXTURE_H */
