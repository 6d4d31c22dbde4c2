// SPDX-License-Identifier: GPL-2.0-only
/* `ringtap convert`: from either format to either. */
#include <libgen.h>
#include <sys/stat.h>

#include "cmd/ctf_options.h"
#include "cmd/values.h"
#include "schema/pattern.h"
#include "sink/ctf_copy.h"
#include "sink/dat.h"
#include "sink/destination.h"
#include "sink/directory.h"
#include "source/cut.h"
#include "source/piped.h"
#include "source/stored.h"
#include "trace/survey.h"
#include "util/interrupt.h"
#include "util/io.h"
#include "util/log.h"
#include "util/units.h"

enum {
	OPT_FORMAT = FIRST_LONG_OPTION,
	OPT_FILE_VERSION,
	OPT_BYTE_ORDER,
	OPT_SALVAGE,
	OPT_FROM,
	OPT_TO,
	OPT_CPU,
};

static const struct cli_option options_table[] = {
	{ .help = "Input and output" },
	{ 'i', "input", "IN", "a trace.dat, a CTF trace, or - for a stream" },
	{ 'o', "output", "OUT", "a trace.dat if named *.dat, else CTF" },
	{ OPT_FORMAT, "format", "ctf|dat", "whatever the name of OUT" },
	{ OPT_FILE_VERSION, "file-version", "6", "the same as --format dat" },
	{ OPT_BYTE_ORDER, "byte-order", "big|little",
	  "of a trace.dat: big or little; by default, the input's" },
	{ OPT_SALVAGE, "salvage", NULL, "keep what is intact of a damaged IN" },
	{ 'q', "quiet", NULL, "print only warnings and errors" },
	{ .help = "What to keep" },
	{ OPT_FROM, "from", "TIME",
	  "as `report -t` shows it, or +TIME after the first event" },
	{ OPT_TO, "to", "TIME", "likewise" },
	{ 'e', NULL, "EVENT", "system, event or system:event, with globs" },
	{ 'v', NULL, NULL, "leave out the events of each later -e" },
	{ OPT_CPU, "cpu", "LIST", "only these CPUs, such as 0,2-3" },
	{},
};

struct convert_options {
	const char *in;
	const char *out;
	enum output_format format;
	const char *byte_order;
	bool salvage;
	bool has_style;
	bool has_names;
	bool negating;
	struct strings wanted;
	struct strings unwanted;
	struct cpus cpus;
	struct cut_options cut;
};

static bool any_matches(const struct strings *patterns,
			const struct event_class *class)
{
	char **pattern;

	vec_for_each(pattern, patterns)
		if (pattern_matches(*pattern, class->system, class->name))
			return true;
	return false;
}

static bool wants(const struct cut_options *cut,
		  const struct event_class *class)
{
	const struct convert_options *options =
		container_of(cut, struct convert_options, cut);

	return (!options->wanted.count ||
		any_matches(&options->wanted, class)) &&
	       !any_matches(&options->unwanted, class);
}

static int take_path(const char **path, const char *what, const char *text)
{
	if (*path)
		return fail("convert takes one %s, and was given %s and %s",
			    what, *path, text);
	*path = text;
	return 0;
}

static int take_time(const char **time, const char *option, const char *text)
{
	if (!cut_time_is_valid(text))
		return fail(
			"%s takes a time such as 1042.5 or +200ms, not '%s'",
			option, text);
	*time = text;
	return 0;
}

static int take_option(void *context, int id, char *text)
{
	struct convert_options *options = context;

	switch (id) {
	case 'i':
		return take_path(&options->in, "input", text);
	case 'o':
		return take_path(&options->out, "output", text);
	case OPT_FORMAT:
		return parse_output_format("--format", text, &options->format);
	case OPT_FILE_VERSION:
		options->format = FORMAT_DAT;
		if (!streq(text, "6"))
			return fail("ringtap writes only file version 6");
		return 0;
	case OPT_BYTE_ORDER:
		options->byte_order = text;
		if (!streq(text, "big") && !streq(text, "little"))
			return fail(
				"--byte-order takes big or little, not '%s'",
				text);
		return 0;
	case OPT_SALVAGE:
		options->salvage = true;
		return 0;
	case 'q':
		log_set_quiet(true);
		return 0;
	case OPT_FROM:
		return take_time(&options->cut.from, "--from", text);
	case OPT_TO:
		return take_time(&options->cut.to, "--to", text);
	case 'e':
		strings_split(options->negating ? &options->unwanted :
						  &options->wanted,
			      text, ",");
		options->cut.wants = wants;
		return 0;
	case 'v':
		options->negating = true;
		return 0;
	case OPT_CPU:
		options->cut.cpus = &options->cpus;
		return cpus_argument("--cpu", text, &options->cpus);
	default:
		options->has_style = true;
		options->has_names |= id == OPT_NAMES;
		return ctf_option_take(&options->cut.style, id, text);
	}
}

static int read_arguments(int argc, char **argv,
			  struct convert_options *options)
{
	int at = read_options(&convert_command, argc, argv, take_option,
			      options);

	if (at < 0)
		return at;
	if (at < argc && !options->in)
		options->in = argv[at++];
	for (; at < argc; at++)
		if (take_path(&options->out, "output", argv[at]))
			return -1;
	if (!options->in || !options->out)
		return fail(
			"convert needs an input and an output: ringtap convert IN OUT");
	if (target_kind_of(options->out) != TARGET_DISK)
		return fail(
			"convert writes a file or a directory, and cannot send to %s",
			options->out);
	return 0;
}

/* Also for a name that is not there yet. NULL if its folder is not. */
static char *real_name(const char *path)
{
	char *for_folder __autofree = xstrdup(path);
	char *for_name __autofree = xstrdup(path);
	char *folder __autofree = realpath(dirname(for_folder), NULL);

	return realpath(path, NULL) ?:
				      (folder ?
					       xasprintf("%s/%s", folder, basename(for_name)) :
					       NULL);
}

static bool overlap(const char *a_path, const char *b_path)
{
	char *a __autofree = real_name(a_path);
	char *b __autofree = real_name(b_path);
	size_t length = a && b ? min_u64(strlen(a), strlen(b)) : 0;

	return length && !strncmp(a, b, length) && strchr("/", a[length]) &&
	       strchr("/", b[length]);
}

static int check_output(const struct convert_options *options,
			const struct destination *dest)
{
	char *old __autofree = xasprintf("%s.old", dest->path);

	if (options->byte_order && dest->format != FORMAT_DAT)
		return fail(
			"--byte-order is for a trace.dat; CTF has this machine's");
	if (streq(options->in, "-"))
		return 0;
	if (overlap(options->in, dest->path))
		return fail(
			"the output %s would change the input %s; choose another",
			dest->path, options->in);
	if (!access(dest->path, F_OK) && overlap(options->in, old))
		return fail(
			"keeping the earlier %s would replace the input %s; choose another output",
			dest->path, options->in);
	return 0;
}

static int check_patterns(const struct strings *patterns, const char *label,
			  const struct schema *schema)
{
	struct event_class **class;
	char **pattern;

	vec_for_each(pattern, patterns) {
		bool found = false;

		vec_for_each(class, &schema->classes)
			found |= pattern_matches(*pattern, (*class)->system,
						 (*class)->name);
		if (!found)
			return fail(
				"%s has no event that matches '%s'; `ringtap info` lists what it has",
				label, *pattern);
	}
	return 0;
}

static bool is_cut(const struct cut_options *cut)
{
	return cut->from || cut->to || cut->cpus || cut->wants;
}

static int check_input(const struct convert_options *options,
		       const struct trace *trace, enum output_format format)
{
	const char *label = streq(options->in, "-") ? "the stream" :
						      options->in;
	u32 first_cpu = cpus_next(&options->cpus, 0);

	if (trace->texts[TEXT_LATENCY].size &&
	    (format != FORMAT_DAT || is_cut(&options->cut)))
		return fail(
			"%s holds the text report of a latency tracer, and no events to %s; `ringtap report` prints it",
			label,
			format == FORMAT_DAT ? "choose from" : "make CTF of");
	if (options->cut.cpus && first_cpu >= trace->nr_cpus)
		return fail("%s has no CPU %u: it has %u", label, first_cpu,
			    trace->nr_cpus);
	return check_patterns(&options->wanted, label, &trace->schema) ?:
		       check_patterns(&options->unwanted, label,
				      &trace->schema);
}

static void print_summary(const struct written *written,
			  const struct convert_options *options,
			  const struct destination *dest)
{
	note("wrote %llu events, %llu%s lost, %s, to %s", written->events,
	     written->lost, written->gap ? " and more" : "",
	     format_size(written->bytes).text, dest->path);
	if (!written->events && is_cut(&options->cut))
		warning("no event was chosen; `ringtap info` shows the times, events and CPUs that there are");
}

static bool has_context(const struct schema *schema)
{
	struct event_class **class;

	vec_for_each(class, &schema->classes)
		if ((*class)->context)
			return true;
	return false;
}

static int write_output(struct input *input, struct convert_options *options,
			struct destination *dest, struct written *written)
{
	if (options->byte_order)
		input->trace.is_foreign = streq(options->byte_order, "big") !=
					  RINGTAP_BIG_ENDIAN;
	if (dest->format == FORMAT_DAT && has_context(&input->trace.schema))
		warning("what --context added is left out, as a trace.dat has no place for it");
	if (dest->format == FORMAT_DAT)
		return dat_write_counting(input, dest->file_fd, dest->path,
					  written);
	return ctf_copy(input, dest->work_fd, dest->path, written);
}

static bool is_directory(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISDIR(status.st_mode);
}

static bool has_births(const struct schema *schema)
{
	struct event_class **class;

	vec_for_each(class, &schema->classes)
		if ((*class)->plan->tags & TAG_ANCESTRY)
			return true;
	return false;
}

/* LTTng's names come with a state dump and thread groups, which ftrace lacks. */
static int survey(const char *path, const struct convert_options *options,
		  struct trace *trace, u64 start)
{
	const struct input_options how = { .style.names = NAMES_FTRACE,
					   .salvage = options->salvage,
					   .is_silent = true,
					   .work = "looking for tasks" };
	struct input *first_reading;
	int err;

	if (!start && !has_births(&trace->schema))
		return survey_tasks(&(struct input){}, trace, 0);
	first_reading = stored_input_open_with(path, &how);
	if (!first_reading)
		return -1;
	err = survey_tasks(first_reading, trace, start);
	progress_end();
	first_reading->close(first_reading);
	return err;
}

/* CTF keeps its style, but for what the options ask. */
static void inherit_style(struct convert_options *options,
			  const struct ctf_style *old)
{
	struct ctf_style *style = &options->cut.style;

	if (!options->has_names)
		style->names = old->names;
	style->symbols |= old->symbols;
	style->packetize |= old->packetize;
	style->index |= old->index;
}

static int convert(const char *path, struct convert_options *options,
		   struct destination *dest)
{
	struct input_options how = { .style.names = NAMES_FTRACE,
				     .salvage = options->salvage,
				     .work = "converting" };
	bool to_ctf = dest->format == FORMAT_CTF, from_ctf = is_directory(path);
	/* Packets from a file have yet to be checked, counted and restyled. */
	bool needs_cut = is_cut(&options->cut) || (from_ctf && to_ctf);
	struct input *whole, *part = NULL, *input;
	struct written written = {};
	int err;

	if (to_ctf && !needs_cut)
		how.style = options->cut.style;
	whole = stored_input_open_with(path, &how);
	if (!whole)
		return -1;
	if (!to_ctf)
		options->cut.style = whole->trace.schema.style;
	else if (from_ctf)
		inherit_style(options, &whole->trace.schema.style);

	err = check_input(options, &whole->trace, dest->format);
	if (!err && needs_cut)
		part = cut_open(whole, &options->cut);
	input = needs_cut ? part : whole;
	if (!err && input && to_ctf &&
	    options->cut.style.names == NAMES_LTTNG &&
	    (options->cut.from || !from_ctf ||
	     whole->trace.schema.style.names != NAMES_LTTNG))
		err = survey(path, options, &input->trace,
			     part ? cut_start(part) : 0);
	err = err || !input || write_output(input, options, dest, &written);
	if (part)
		part->close(part);
	whole->close(whole);

	if (err || (interrupt_is_pending() && fail("interrupted")) ||
	    destination_install(dest))
		return -1;
	print_summary(&written, options, dest);
	return 0;
}

static enum piped_result receive(struct destination *spool)
{
	struct store *store = directory_store_open(spool->work_fd, spool->path);
	enum piped_result result;

	if (!store)
		return PIPED_NOTHING;
	interrupt_begin_stream();
	result = piped_receive(STDIN_FILENO, "standard input", store);
	interrupt_end_stream();
	return store->ops->close(store) ? PIPED_NOTHING : result;
}

static int convert_stream(struct convert_options *options,
			  struct destination *dest)
{
	char *name __autofree = xasprintf("%s.stream", dest->path);
	char *kept __autofree = NULL;
	enum piped_result result;
	struct destination spool;
	int err = -1;

	if (dest->format == FORMAT_CTF && !is_cut(&options->cut) &&
	    !options->has_style) {
		result = receive(dest);
		if (result == PIPED_NOTHING || destination_install(dest))
			return -1;
		note("wrote %s stream to %s",
		     result == PIPED_WHOLE ? "the" : "what came of the",
		     dest->path);
		return result == PIPED_WHOLE ? 0 : -1;
	}

	if (destination_choose(&spool, name, FORMAT_CTF))
		return -1;
	result = destination_prepare(&spool, NULL) ? PIPED_NOTHING :
						     receive(&spool);
	if (result != PIPED_NOTHING)
		err = convert(spool.work_path, options, dest);
	/* A stream cannot be read again. */
	if (result != PIPED_NOTHING && err) {
		kept = destination_keep_work(&spool);
		warning("the stream is kept as the CTF trace %s", kept);
	}
	destination_close(&spool);
	return result == PIPED_WHOLE ? err : -1;
}

static int run_with(struct convert_options *options)
{
	struct destination dest;
	int status = EXIT_FAILURE;

	if (destination_choose(&dest, options->out, options->format))
		return EXIT_USAGE;
	interrupt_catch();
	if (check_output(options, &dest))
		status = EXIT_USAGE;
	else if (destination_prepare(&dest, NULL))
		status = EXIT_FAILURE;
	else if (streq(options->in, "-") ?
			 !convert_stream(options, &dest) :
			 !convert(options->in, options, &dest))
		status = EXIT_SUCCESS;
	destination_close(&dest);
	interrupt_deliver();
	return status;
}

static int run(int argc, char **argv)
{
	struct convert_options options = {};
	int err = read_arguments(argc, argv, &options);
	int status = err ? status_of_bad_options(err) : run_with(&options);

	strings_free(&options.wanted);
	strings_free(&options.unwanted);
	return status;
}

const struct command convert_command = {
	.name = "convert",
	.synopsis = "[OPTIONS] IN OUT",
	.summary = "Convert between trace.dat and CTF, or cut a part out",
	.options = { options_table, ctf_option_table },
	.run = run,
};
