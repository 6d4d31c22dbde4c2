// SPDX-License-Identifier: GPL-2.0-only
/* `ringtap convert`: converts traces, or a part of them, to any format. */
#include <unistd.h>

#include "cmd/ctf_options.h"
#include "cmd/format_options.h"
#include "cmd/unused_options.h"
#include "cmd/values.h"
#include "convert/convert.h"
#include "util/interrupt.h"
#include "util/log.h"
#include "util/path.h"

enum {
	OPT_BYTE_ORDER = FIRST_LONG_OPTION,
	OPT_SALVAGE,
	OPT_FROM,
	OPT_TO,
	OPT_CPU,
};

static const struct cli_option options_table[] = {
	{ .help = "Input and output" },
	{ 'i', "input", "IN",
	  "a trace, or - for a stream; several are merged" },
	{ 'o', "output", "OUT",
	  "its suffix, such as .dat, sets the format; else CTF" },
	{ OPT_BYTE_ORDER, "byte-order", "big|little",
	  "byte order of a trace.dat; by default, the input's" },
	{ OPT_SALVAGE, "salvage", NULL,
	  "keep the intact parts of a damaged IN" },
	{ 'q', "quiet", NULL, "print only warnings and errors" },
	{ .help = "What to keep" },
	{ OPT_FROM, "from", "TIME",
	  "as `report -t` shows it, or +TIME after the first event" },
	{ OPT_TO, "to", "TIME", "in the same form as for --from" },
	{ 'e', NULL, "EVENT", "system, event or system:event, with globs" },
	{ 'v', NULL, NULL, "leave out the events of each later -e" },
	{ OPT_CPU, "cpu", "LIST", "only these CPUs, such as 0,2-3" },
	{},
};

static int take_output(struct convert_options *options, const char *text)
{
	if (options->out)
		return fail(
			"convert takes one output, and was given %s and %s; to merge several inputs, name the output with -o",
			options->out, text);
	options->out = text;
	return 0;
}

static int take_option(void *context, int id, char *text)
{
	struct convert_options *options = context;

	if (id >= FIRST_FORMAT_OPTION)
		return format_option_take(&options->format, &options->write, id,
					  text);

	switch (id) {
	case 'i':
		strings_add(&options->in.arguments, text);
		return 0;
	case 'o':
		return take_output(options, text);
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
		return time_argument("--from", text,
				     &options->slice.range.from);
	case OPT_TO:
		return time_argument("--to", text, &options->slice.range.to);
	case 'e':
		if (!text[strspn(text, ",")])
			return fail("the argument of -e is empty");
		strings_split(options->negating ? &options->unwanted :
						  &options->wanted,
			      text, ",");
		options->slice.wants = convert_wants;
		return 0;
	case 'v':
		options->negating = true;
		return 0;
	case OPT_CPU:
		options->slice.cpus = &options->cpus;
		return cpus_argument("--cpu", text, &options->cpus);
	default:
		options->has_style = true;
		options->has_names |= id == OPT_NAMES;
		return ctf_option_take(&options->slice.style, id, text);
	}
}

/* As in the release, version 6 selects a trace.dat even for a name that ends in .ctf. */
static bool names_dat_by_version(const struct convert_options *options)
{
	char *name __autofree = path_last_name(options->out);

	if (options->write.file_version == 7 &&
	    streq(strrchr(name, '.') ?: "", ctf_format->suffixes[0]))
		return false;
	return options->write.file_version &&
	       format_by_suffix(name) == ctf_format;
}

static int read_arguments(int argc, char **argv,
			  struct convert_options *options)
{
	struct strings *inputs = &options->in.arguments;
	int at = read_options(&convert_command, argc, argv, take_option,
			      options);

	if (at < 0)
		return at;
	/* In trace-cmd, a single name is the output. An existing one is more likely an input. */
	if (!inputs->count && !options->out && at == argc - 1 &&
	    !streq(argv[at], "-") && access(argv[at], F_OK))
		options->out = argv[at++];
	/* Without -o, only one input may be bare: a forgotten output must not replace one. */
	while (at < argc && (!inputs->count || options->out))
		strings_add(inputs, argv[at++]);
	for (; at < argc; at++)
		if (take_output(options, argv[at]))
			return -1;
	if (inputs->count > 1 && converts_stream(options))
		return fail(
			"a stream cannot be merged; convert it by itself first");
	if (!options->out)
		return fail(
			"convert needs an input and an output: ringtap convert IN OUT, or -o OUT for the default trace");
	if (!inputs->count)
		vec_push(inputs, newest_default_trace());
	if (target_kind_of(options->out) != TARGET_DISK)
		return fail(
			"convert writes a file or a directory, and cannot send to %s",
			options->out);
	if (!options->format && names_dat_by_version(options))
		options->format = format_by_name("dat");
	return 0;
}

static int check_output(const struct convert_options *options,
			const struct destination *dest)
{
	struct ctf_style style = options->slice.style;

	ctf_style_set_variant(&style, &options->write);
	if (dest->format == ctf_format && ctf_style_check(&style))
		return -1;
	if (options->byte_order &&
	    !(dest->format->features & FORMAT_HAS_BYTE_ORDER))
		return fail(
			"--byte-order is for a trace.dat, and the output is %s",
			dest->format->title);
	warn_of_unused_for_format(dest->format, false);
	warn_unless_followed("-v", "-e");
	return converts_stream(options) ?
		       0 :
		       convert_check_overlap(&options->in, dest->path);
}

static int run_with(struct convert_options *options)
{
	struct destination dest;
	int status = EXIT_FAILURE;

	if (destination_choose(&dest, options->out, options->format,
			       &options->write)) {
		destination_close(&dest);
		return EXIT_USAGE;
	}
	options->in.output = dest.format;
	interrupt_catch();
	if (check_output(options, &dest))
		status = EXIT_USAGE;
	else if (destination_prepare(&dest, NULL))
		status = EXIT_FAILURE;
	else if (converts_stream(options) ?
			 !convert_stream(options, &dest) :
			 !convert_stored(&options->in, options, &dest))
		status = EXIT_SUCCESS;
	destination_close(&dest);
	interrupt_deliver();
	return status;
}

static int run(const struct command *command, int argc, char **argv)
{
	struct convert_options options = { .slice.style = DEFAULT_CTF_STYLE };
	int err = read_arguments(argc, argv, &options);
	int status = err ? status_of_bad_options(err) : run_with(&options);

	strings_free(&options.in.arguments);
	strings_free(&options.wanted);
	strings_free(&options.unwanted);
	return status;
}

static const struct cli_option abbreviations_table[] = {
	{ OPT_CPU, "c", "LIST", "" }, {}
};

const struct command convert_command = {
	.name = "convert",
	.synopsis = "[OPTIONS] [IN] OUT | -o OUT [IN...]",
	.summary = "Convert a trace to another format, or extract a part of it",
	.options = { options_table, format_option_table, ctf_option_table },
	.abbreviations = abbreviations_table,
	.run = run,
};
