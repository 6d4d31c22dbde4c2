/* SPDX-License-Identifier: GPL-2.0-only */
/* Prints events to standard output as `trace-cmd report` does. */
#ifndef RINGTAP_REPORT_PRINTER_H
#define RINGTAP_REPORT_PRINTER_H

#include "model/event_reader.h"
#include "report/filter/filter.h"

/* But for the last two, each member is an option of `ringtap report`. */
struct text_options {
	bool nanoseconds;
	bool latency;
	bool raw;
	struct filters wanted;
	struct filters unwanted;
	/* If set, is asked now and then while the reader is not reading. */
	bool (*give_up)(const struct text_options *options);
	/* Counts what is written. */
	u64 *bytes;
};

struct text_printer;

/* Returned by text_print() when nobody reads standard output any more. */
#define TEXT_CLOSED 1
/* Returned after &text_options.give_up. The next call goes on from there. */
#define TEXT_STALLED 2

struct text_printer *text_open(const struct trace *trace,
			       struct event_reader *reader,
			       const struct text_options *options);
int text_print(struct text_printer *printer, u64 until);
void text_add(struct text_printer *printer, const char *text, size_t size);
void text_close(struct text_printer *printer);

#endif /* RINGTAP_REPORT_PRINTER_H */
