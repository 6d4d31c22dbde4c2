// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fnmatch.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/babeltrace/reader.h"
#include "format/babeltrace/recognize.h"
#include "format/ctf/reader.h"
#include "format/ctf/recognize.h"
#include "format/ctf/repair.h"
#include "format/ctf/writer.h"
#include "format/dat/reader.h"
#include "format/dat/repair.h"
#include "format/dat/writer.h"
#include "format/format.h"
#include "format/json/recognize.h"
#include "format/json/writer.h"
#include "format/perfetto/recognize.h"
#include "format/perfetto/writer.h"
#include "transport/ctf_files.h"
#include "util/dir.h"
#include "util/file_limit.h"
#include "util/log.h"
#include "util/units.h"

/* CTF must stay the first row, and another tracer's CTF the last. */
static const struct format formats[] = {
	{
		.name = "ctf",
		.title = "CTF",
		.suffixes = { ".ctf" },
		.viewer = "babeltrace2",
		.features = FORMAT_HAS_CONTEXT,
		.recognize = ctf_recognize,
		.open = ctf_open,
		.check = ctf_check,
		.write = ctf_write,
		.repair = ctf_repair,
	},
	{
		.name = "dat",
		.title = "a trace.dat",
		.suffixes = { ".dat" },
		.viewer = "trace-cmd report",
		.features = FORMAT_HAS_LATENCY_REPORT | FORMAT_HAS_BYTE_ORDER,
		.recognize = dat_recognize,
		.open = dat_open,
		.check = dat_check,
		.write = dat_write,
		.repair = dat_repair,
	},
	{
		.name = "perfetto",
		.title = "a Perfetto trace",
		.suffixes = { ".pftrace", ".perfetto-trace" },
		.viewer = "https://ui.perfetto.dev; there, choose the file",
		.features = FORMAT_HAS_MACHINES,
		.recognize = perfetto_recognize,
		.check = perfetto_check,
		.write = perfetto_write,
	},
	{
		.name = "json",
		.title = "a file of JSON lines",
		.suffixes = { ".jsonl" },
		.viewer = "jq .",
		.features = FORMAT_HAS_CONTEXT | FORMAT_HAS_MACHINES |
			    FORMAT_KEEPS_INPUTS_APART,
		.recognize = json_recognize,
		.check = json_check,
		.write = json_write,
	},
	{
		.title = "another tracer's CTF",
		.recognize = babeltrace_recognize,
		.open = babeltrace_open,
	},
};

const struct format *const ctf_format = formats;

static const struct format *const other_ctf_format = formats +
						     ARRAY_SIZE(formats) - 1;

#define for_each_format(format)                                            \
	for ((format) = formats; (format) < formats + ARRAY_SIZE(formats); \
	     (format)++)
#define for_each_suffix(suffix, format)                                 \
	for ((suffix) = (format)->suffixes;                             \
	     (suffix) < (format)->suffixes + MAX_SUFFIXES && *(suffix); \
	     (suffix)++)

/* Returns NULL if there is no such format. */
const struct format *format_by_name(const char *name)
{
	const struct format *format;

	for_each_format(format)
		if (format->write && !strcasecmp(format->name, name))
			return format;
	return NULL;
}

static const struct format *find_suffix(const char *text, size_t length)
{
	const struct format *format;
	const char *const *suffix;

	for_each_format(format)
		for_each_suffix(suffix, format)
			if (format != ctf_format && strlen(*suffix) == length &&
			    !strncmp(*suffix, text, length))
				return format;
	return NULL;
}

/*
 * The last suffix in the name that belongs to a file format decides, so that
 * trace.dat.1 is a trace.dat. A name with no such suffix is CTF, and so is one that
 * ends in .ctf. For scripts of the first release, trace.dat.ctf is an exception.
 */
const struct format *format_by_suffix(const char *file_name)
{
	const struct format *found = ctf_format;
	const char *dot;

	for (dot = strchr(file_name, '.'); dot; dot = strchr(dot + 1, '.'))
		found = find_suffix(dot, 1 + strcspn(dot + 1, ".")) ?: found;
	if (found != ctf_format && found != format_by_name("dat") &&
	    streq(strrchr(file_name, '.'), ctf_format->suffixes[0]))
		return ctf_format;
	return found;
}

/* Returns true for the suffix of a format that is a single file. */
bool is_format_suffix(const char *text)
{
	return find_suffix(text, strlen(text));
}

/* Returns the first format that has @feature, or NULL. */
const struct format *format_with(enum format_feature feature)
{
	const struct format *format;

	for_each_format(format)
		if (format->features & feature)
			return format;
	return NULL;
}

/* Returns text such as "ctf or dat". The caller frees it. */
char *format_list_names(const char *separator, const char *last_separator)
{
	struct buf list = {};
	const struct format *format, *last = ctf_format;

	for_each_format(format)
		last = format->write ? format : last;
	for_each_format(format) {
		if (!format->write)
			continue;
		if (list.size)
			buf_puts(&list,
				 format == last ? last_separator : separator);
		buf_puts(&list, format->name);
	}
	return list.data;
}

/* Returns the name of a recording that has no -o. The caller frees it. */
char *format_default_path(const struct format *format)
{
	return xasprintf("trace%s", format->suffixes[0]);
}

/*
 * Returns NULL unless @path is a trace of a format that ringtap writes. Another
 * tracer's CTF does not count, so that no output replaces it.
 */
const struct format *format_recognize(const char *path)
{
	const struct format *format;

	for_each_format(format)
		if (format->write && format->recognize(path))
			return format;
	return NULL;
}

static bool name_matches(const char *path, const char *pattern)
{
	return !fnmatch(pattern, basename(path), FNM_EXTMATCH);
}

/* Hidden names, and an output's earlier copy and temporary names, are not listed. */
static bool is_left_out(const char *path)
{
	return name_matches(path, "@(.*|*.old|*.@(new|ctf)-+([0-9]))");
}

static bool is_chunk(const char *path)
{
	return is_chunk_name(basename(path));
}

/* trace.dat.1 has such a name, but trace.dat.txt is likely a report. */
static bool has_name_of_trace(const char *path)
{
	const struct format *format;
	const char *const *suffix;

	for_each_format(format)
		for_each_suffix(suffix, format) {
			char *pattern __autofree = xasprintf("*%s?(.+([0-9]))",
							     *suffix);

			if (format->open && name_matches(path, pattern))
				return true;
		}
	return is_chunk(path);
}

/* A trace that only its name shows is listed too, so its reader names the damage. */
static bool is_listed_trace(const char *path)
{
	const struct format *format;
	struct stat status;

	if (is_left_out(path))
		return false;
	if (stat(path, &status))
		return has_name_of_trace(path);
	if (S_ISDIR(status.st_mode))
		return ctf_is_trace(path) ||
		       (has_name_of_trace(path) &&
			!other_ctf_format->recognize(path));
	if (!S_ISREG(status.st_mode))
		return false;
	format = format_recognize(path);
	return (format && format->open) || has_name_of_trace(path);
}

static bool is_listed_with_others(const char *path)
{
	return is_listed_trace(path) ||
	       (!is_left_out(path) && other_ctf_format->recognize(path));
}

static bool has_entry(const char *folder, bool (*accept)(const char *path))
{
	struct strings paths = {};
	bool has_any;

	list_paths(folder, accept, &paths);
	has_any = paths.count;
	strings_free(&paths);
	return has_any;
}

/* ringtap's own reader also explains a folder that is not a trace. */
static const struct format *format_of_folder(const char *path)
{
	if (ctf_is_trace(path) || has_entry(path, is_chunk) ||
	    !other_ctf_format->recognize(path))
		return ctf_format;
	return other_ctf_format;
}

static bool is_top_of_session(const char *path)
{
	return name_matches(path, "@(kernel|ust|archives)");
}

/* These are the names that LTTng gives to the folders in a session. */
static bool is_part_of_session(const char *path)
{
	/* Users also give such a name to a whole session. */
	if (is_top_of_session(path) && has_entry(path, is_top_of_session))
		return false;
	return (is_top_of_session(path) ||
		name_matches(path, "@(uid|pid|32-bit|64-bit)") ||
		/* A chunk, and a snapshot. */
		name_matches(path, "+([0-9])T+([0-9])[-+]*-+([0-9])") ||
		name_matches(path, "*-20+([0-9])-+([0-9])-+([0-9])")) &&
	       other_ctf_format->recognize(path);
}

/* A trace in such a folder is likely a conversion, and must not count twice. */
static bool is_other_session(const char *path)
{
	char *metadata __autofree = xasprintf("%s/" CTF_METADATA_FILE, path);

	return !access(metadata, F_OK) || has_entry(path, is_part_of_session);
}

/*
 * Adds @path, or the traces in it if it is a folder of chunks or snapshots. A
 * folder that has only another tracer's CTF is a single input.
 */
void format_add_traces(struct strings *paths, const char *path)
{
	if (!ctf_is_trace(path) && !is_other_session(path) &&
	    has_entry(path, is_listed_trace))
		list_paths(path, is_listed_with_others, paths);
	else
		strings_add(paths, path);
}

/*
 * Returns the format to read @path as, or NULL after a message. A file that no
 * format recognizes goes to the trace.dat reader, which says what is wrong.
 */
const struct format *format_of_trace(const char *path)
{
	const struct format *format;
	struct stat status;

	if (stat(path, &status)) {
		log_error(errno, "cannot open %s", path);
		return NULL;
	}
	if (S_ISDIR(status.st_mode))
		return format_of_folder(path);
	format = S_ISREG(status.st_mode) ? format_recognize(path) : NULL;
	if (format && !format->open) {
		log_error(0, "%s is %s, which ringtap can write but not read",
			  path, format->title);
		return NULL;
	}
	return format ?: format_by_name("dat");
}

/* The reader of other tracers' CTF warns of ringtap's CTF, but knows no files. */
static void warn_of_files_in(const char *session)
{
	struct strings paths = {};
	char **path;

	list_paths(session, is_listed_trace, &paths);
	vec_for_each(path, &paths)
		if (!ctf_is_trace(*path))
			warning("%s is left out: it is in another tracer's session, and must be named by itself",
				*path);
	strings_free(&paths);
}

/* Opens a stored trace of any format. Returns NULL after a message. */
struct input *open_trace(const char *path, const struct input_options *options)
{
	const struct format *format = format_of_trace(path);
	struct input_options advised = *options;
	struct input *input;

	if (!format)
		return NULL;
	raise_file_limit();
	advised.advice =
		format->repair ?
			"--salvage, or `ringtap repair`, keeps what is intact" :
			"--salvage keeps what is intact";
	input = format->open(path, &advised);
	if (input && format == other_ctf_format && !options->is_silent)
		warn_of_files_in(path);
	return input;
}

/* Returns 0 if there is no such trace. */
static u64 modification_time(const struct format *format)
{
	char *path __autofree = format_default_path(format);
	char *changed __autofree =
		xasprintf("%s%s", path,
			  format == ctf_format ? "/" CTF_DOMAIN_FOLDER : "");
	struct stat status;

	if (stat(changed, &status))
		return 0;
	return max_u64(
		status.st_mtim.tv_sec * NS_PER_S + status.st_mtim.tv_nsec, 1);
}

/* Returns the default path that was written last. The caller frees it. */
char *newest_default_trace(void)
{
	const struct format *format, *newest = ctf_format;
	u64 newest_time = 0;

	for_each_format(format) {
		u64 time = format->open && format->write ?
				   modification_time(format) :
				   0;

		if (time > newest_time) {
			newest = format;
			newest_time = time;
		}
	}
	return format_default_path(newest);
}
