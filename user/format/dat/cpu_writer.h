/* SPDX-License-Identifier: GPL-2.0-only */
/* Packs the events of one CPU after the other into the body of a trace.dat. */
#ifndef RINGTAP_FORMAT_DAT_CPU_WRITER_H
#define RINGTAP_FORMAT_DAT_CPU_WRITER_H

#include "format/dat/body.h"
#include "format/dat/page_writer.h"
#include "model/input.h"

/**
 * struct cpu_writer - the state that lasts from one CPU to the next
 * @input: the trace to write
 * @body: receives the pages
 * @needs: is given each record, unless it is NULL
 * @written: receives the numbers of events and losses
 * @copies_records: the records of a trace.dat are copied, and not encoded and
 *                  decoded. That is faster, but keeps the bytes after a text.
 * @pages: the current CPU's pages that @body does not have yet
 * @swapper: set if the file has the other byte order
 * @streams: the streams of the current instance
 * @held: the latest record. Readers show a loss only if an event follows it, so a
 *        loss after the last event has to be written before that event.
 * @held_ticks: the timestamp of @held
 * @before: the loss before @held
 * @after: the loss after @held
 * @time: the latest timestamp so far, on any CPU
 * @nr_malformed: the number of records that were not copied, because they do not fit
 *                their format
 * @too_large: the number of records that do not fit in a page
 * @nr_trailing_losses: the number of CPUs that have a loss with no event after it
 *
 * The caller sets the members up to @copies_records, and zeros the rest.
 */
struct cpu_writer {
	struct input *input;
	struct dat_body *body;
	struct dat_needs *needs;
	struct written *written;
	bool copies_records;

	struct page_writer pages;
	struct swapper *swapper;
	VEC(struct packet_source *) streams;
	struct buf held;
	u64 held_ticks;
	struct loss before;
	struct loss after;
	u64 time;
	u64 nr_malformed;
	u64 too_large;
	u32 nr_trailing_losses;
};

void cpu_writer_init(struct cpu_writer *writer);
int cpu_writer_add_instance(struct cpu_writer *writer, u32 instance);
void cpu_writer_warn(const struct cpu_writer *writer);
void cpu_writer_free(struct cpu_writer *writer);

#endif /* RINGTAP_FORMAT_DAT_CPU_WRITER_H */
