/* SPDX-License-Identifier: GPL-2.0-only */
/* Prints events to standard output as `trace-cmd report` does, or as JSON. */
#ifndef RINGTAP_REPORT_PRINTER_H
#define RINGTAP_REPORT_PRINTER_H

#include "report/selection.h"

/* The members up to @selection are the options of `ringtap report`. */
struct text_options {
	bool latency;
	bool raw;
	bool json;
	/* For `ringtap show`: the layout of the kernel's `trace` file. */
	bool as_kernel;
	bool shows_wakeups;
	/* If not 0, show the time since the last line, in units of this many nanoseconds. */
	u64 difference_unit;
	bool checks_order;
	bool marks_subbuffers;
	struct tep_options tep;
	struct report_selection selection;
	/*
	 * Optional. It is called periodically while standard output is blocked.
	 * If it returns true, text_print() returns TEXT_STALLED.
	 */
	bool (*should_stop)(const struct text_options *options);
	/* Optional. The printer adds the number of bytes that it writes. */
	u64 *bytes;
};

struct text_printer;

/* text_print() returns this if the reader of standard output has closed it. */
#define TEXT_CLOSED 1
/*
 * text_print() returns this if &text_options.should_stop returned true. The next
 * call resumes the output.
 */
#define TEXT_STALLED 2

struct text_printer *text_open(const struct trace *trace,
			       struct event_reader *reader,
			       const struct text_options *options);
int text_print(struct text_printer *printer, u64 until);
int text_finish(struct text_printer *printer);
void text_add(struct text_printer *printer, const char *text, size_t size);
void text_refresh_mappings(struct text_printer *printer);
void text_close(struct text_printer *printer);

#endif /* RINGTAP_REPORT_PRINTER_H */
