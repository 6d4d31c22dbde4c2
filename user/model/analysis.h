/* SPDX-License-Identifier: GPL-2.0-only */
/* The interface between the command line and an analysis of a stored trace. */
#ifndef RINGTAP_MODEL_ANALYSIS_H
#define RINGTAP_MODEL_ANALYSIS_H

#include "model/event_reader.h"

/**
 * struct analysis_run - the arguments of an analysis
 * @path: the trace, as the user named it
 * @input: the open trace
 * @reader: returns the events of @input; nothing has been read from it yet
 * @json: print JSON, and not text; see util/json.h
 * @top: the largest number of rows to print in a table of text: the N of
 *       --top N, or 10
 */
struct analysis_run {
	const char *path;
	const struct input *input;
	struct event_reader *reader;
	bool json;
	u64 top;
};

/**
 * struct analysis - an analysis, which is run as `ringtap NAME TRACE`
 * @name: the name of the command
 * @summary: one line for --help, with a capital letter and no full stop
 * @json_help: the line for --json in --help; NULL if there is no such option
 * @top_help: the line for --top in --help; NULL if there is no such option
 * @run: Reads the events, and prints the answer to standard output. It must print
 *       no answer if &event_reader.error is set. Returns 0, or -1 after a message.
 *       Text from a trace must go through buf_add_visible() or util/json.h.
 *
 * Every analysis also has the options -i and --salvage.
 */
struct analysis {
	const char *name;
	const char *summary;
	const char *json_help;
	const char *top_help;
	int (*run)(const struct analysis_run *run);
};

#endif /* RINGTAP_MODEL_ANALYSIS_H */
