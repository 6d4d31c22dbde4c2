// SPDX-License-Identifier: GPL-2.0-only
/* `ringtap dump`: describes the layout of a trace.dat, for trace-cmd's scripts. */
#include "cmd/command.h"
#include "format/dat/dump.h"
#include "format/format.h"
#include "util/log.h"
#include "util/terminal.h"

#define OPT_PART(part) (FIRST_LONG_OPTION + (part))
#define USE_INFO "use `ringtap info`, or `ringtap report --stat` and --uname"

static const struct cli_option options_table[] = {
	{ .help = "Options" },
	{ 'i', NULL, "FILE", "the file; trace.dat by default" },
	{ 'v', "validate", NULL, "check that the file's header is whole" },
	{ OPT_PART(DUMP_SUMMARY), "summary", NULL,
	  "a line for each part; the default" },
	{ OPT_PART(DUMP_FLYRECORD), "flyrecord", NULL,
	  "where each CPU's pages are" },
	{ OPT_PART(DUMP_SYSTEMS), "systems", NULL, "the event systems" },
	{ OPT_PART(DUMP_EVENTS), "events", NULL,
	  "the formats of their events" },
	{ OPT_PART(DUMP_FTRACE_EVENTS), "ftrace-events", NULL,
	  "the formats of ftrace's own events" },
	{ OPT_PART(DUMP_HEAD_PAGE), "head-page", NULL, "the header of a page" },
	{ OPT_PART(DUMP_HEAD_EVENT), "head-event", NULL,
	  "the header of an event" },
	{ OPT_PART(DUMP_KALLSYMS), "kallsyms", NULL, "the symbols" },
	{ OPT_PART(DUMP_PRINTK), "printk", NULL,
	  "the strings of trace_printk()" },
	{ OPT_PART(DUMP_CMDLINES), "cmd-lines", NULL,
	  "the names of the tasks" },
	{},
};

static const struct cli_option refused_table[] = {
	{ 0, "all", NULL, "name the parts; `ringtap dump --help` lists them" },
	{ 0, "clock", NULL, USE_INFO },
	{ 0, "options", NULL, USE_INFO },
	{ 0, "modules", NULL, "use `trace-cmd dump`" },
	{ 0, "sections", NULL, "use --summary" },
	{ 0, "strings", NULL, "use --summary" },
	{},
};

struct dump_options {
	struct strings files;
	u32 parts;
	bool validates;
};

static int take_option(void *context, int id, char *text)
{
	struct dump_options *options = context;

	if (id == 'i')
		strings_add(&options->files, text);
	else if (id == 'v')
		options->validates = true;
	else
		options->parts |= id - OPT_PART(0);
	return 0;
}

static int dump(const struct dump_options *options, const char *path)
{
	const struct format *format = format_of_trace(path);
	struct buf text __autobuf = {};
	struct input *input;
	int err;

	if (!format)
		return -1;
	if (format != format_by_name("dat"))
		return fail(
			"%s is %s, and dump describes only a trace.dat; use `ringtap info`",
			path, format->title);
	input = format->open(path,
			     &(struct input_options){ .is_silent = true });
	if (!input)
		return -1;
	err = dat_dump(input,
		       options->parts		  ?:
			       options->validates ? 0 :
						    DUMP_SUMMARY,
		       &text);
	input->close(input);
	if (options->validates)
		buf_printf(&text, "File %s is a valid trace-cmd file\n", path);
	return err ?: print_text(&text);
}

static int run(const struct command *command, int argc, char **argv)
{
	struct dump_options options = {};
	int status = read_options(command, argc, argv, take_option, &options);

	while (status >= 0 && status < argc)
		strings_add(&options.files, argv[status++]);
	if (status >= 0 && options.files.count > 1)
		status = fail("dump takes one file");
	if (status < 0)
		status = status_of_bad_options(status);
	else if (dump(&options, options.files.count ? options.files.items[0] :
						      "trace.dat"))
		status = EXIT_FAILURE;
	else
		status = EXIT_SUCCESS;
	strings_free(&options.files);
	return status;
}

const struct command dump_command = {
	.name = "dump",
	.synopsis = "[OPTIONS] [FILE]",
	.summary = "Describe the layout of a trace.dat, as trace-cmd 3.4 does",
	.options = { options_table, verbose_option_table },
	.refused = refused_table,
	.run = run,
};
