/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The table of trace formats. Code outside format/ reaches a format only through
 * this table. The exception is CTF, which the recorder writes packet by packet.
 */
#ifndef RINGTAP_FORMAT_FORMAT_H
#define RINGTAP_FORMAT_FORMAT_H

#include "model/input.h"
#include "model/repair.h"
#include "model/write_options.h"

#define MAX_SUFFIXES 4

/* A daemon reports these values to the commands, so they must not change. */
enum format_feature {
	/* The format can store the items of --context. */
	FORMAT_HAS_CONTEXT = 1 << 0,
	/* It can store the text report of a latency tracer. */
	FORMAT_HAS_LATENCY_REPORT = 1 << 1,
	/* It can be written in either byte order; see &trace.is_foreign. */
	FORMAT_HAS_BYTE_ORDER = 1 << 2,
	/* Each event names its input, and has the task names and symbols of that input. */
	FORMAT_KEEPS_INPUTS_APART = 1 << 3,
	/* Each machine has its own task names, symbols and word size. */
	FORMAT_HAS_MACHINES = 1 << 4,
};

/**
 * struct format - one row of the table
 * @name: the argument of --format that selects it
 * @title: what messages call it, such as "a trace.dat"
 * @suffixes: Each is a dot and a word. They select the format by the output's
 *            name; see format_by_suffix(). ringtap uses the first for names that
 *            it makes itself.
 * @viewer: a command that shows such a trace
 * @features: bits of &enum format_feature
 * @recognize: Returns true if @path is a trace of this format. For a file, the
 *             header decides. ringtap replaces an earlier output only if this
 *             is true for some format that has @write.
 * @open: Opens a trace for reading, or returns NULL.
 * @check: Fails if the format cannot be written with these options, or by this
 *         build. It is called before a recording starts.
 * @write: Writes all of @input to @fd, an empty file, and adds the totals to
 *         @written. Messages call the output @label. The caller closes the
 *         file, and removes it after a failure.
 * @repair: Repairs a damaged trace.
 *
 * A format that is only read has just @title, @recognize and @open. Otherwise, only
 * @features, @open and @repair may be left out. The functions that can fail print
 * the cause, and return -1 or NULL.
 *
 * CTF is the only format that is a directory, and the only one that is written
 * during a recording. Any other format is a single file, and is converted from
 * CTF when the recording ends.
 */
struct format {
	const char *name;
	const char *title;
	const char *suffixes[MAX_SUFFIXES];
	const char *viewer;
	unsigned int features;
	bool (*recognize)(const char *path);
	struct input *(*open)(const char *path,
			      const struct input_options *options);
	int (*check)(const struct write_options *options);
	int (*write)(struct input *input, int fd, const char *label,
		     const struct write_options *options,
		     struct written *written);
	int (*repair)(const char *path, struct repair_job *job);
};

extern const struct format *const ctf_format;

const struct format *format_by_name(const char *name);
const struct format *format_by_suffix(const char *file_name);
const struct format *format_with(enum format_feature feature);
char *format_list_names(const char *separator, const char *last_separator);
char *format_default_path(const struct format *format);
bool is_format_suffix(const char *text);

const struct format *format_recognize(const char *path);
void format_add_traces(struct strings *paths, const char *path);
const struct format *format_of_trace(const char *path);
struct input *open_trace(const char *path, const struct input_options *options);
char *newest_default_trace(void);

#endif /* RINGTAP_FORMAT_FORMAT_H */
