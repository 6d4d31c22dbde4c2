// SPDX-License-Identifier: GPL-2.0-only
/* `ringtap repair`: makes an interrupted recording readable. */
#include <time.h>

#include "cmd/command.h"
#include "format/format.h"
#include "ftrace/clock.h"
#include "ftrace/kallsyms.h"
#include "ftrace/tracefs.h"
#include "util/interrupt.h"
#include "util/log.h"
#include "util/units.h"

/*
 * Two boot times this close count as the same boot. Adjustments of the wall
 * clock are smaller than this, and a reboot takes longer.
 */
#define SAME_BOOT_NS (2 * NS_PER_S)

static const struct cli_option options_table[] = {
	{ .help = "Options" },
	{ 'i', "input", "TRACE",
	  "a CTF trace, a folder of them, or a trace.dat" },
	{},
};

static int take_trace(const char **path, const char *text)
{
	if (*path)
		return fail("repair takes one trace, and was given %s and %s",
			    *path, text);
	*path = text;
	return 0;
}

static int take_option(void *path, int id, char *text)
{
	return take_trace(path, text);
}

static bool is_of_this_boot(const struct trace *trace)
{
	u64 epoch = clock_ns(CLOCK_REALTIME) - kernel_clock_ns(CLOCK_MONOTONIC);
	struct buf here __autobuf = {};

	print_this_uname(&here);
	return streq(buf_text(&trace->texts[TEXT_UNAME]), here.data) &&
	       epoch - trace->clock.epoch_ns + SAME_BOOT_NS < 2 * SAME_BOOT_NS;
}

static bool add_symbols(struct trace *trace)
{
	if (!is_of_this_boot(trace))
		return false;
	kallsyms_read(&trace->texts[TEXT_KALLSYMS]);
	return true;
}

static int repair(const char *path, struct repair_job *job)
{
	const struct format *format = format_of_trace(path);

	if (!format)
		return -1;
	if (!format->repair)
		return fail("%s is %s, which ringtap cannot repair", path,
			    format->title);
	return format->repair(path, job);
}

static int run(const struct command *command, int argc, char **argv)
{
	struct repair_job job = { .add_symbols = add_symbols };
	const char *path = NULL;
	int at = read_options(command, argc, argv, take_option, &path);
	int err = at < 0 ? at : 0;

	while (!err && at < argc)
		err = take_trace(&path, argv[at++]);
	if (!err && !path)
		err = fail("repair needs a trace: ringtap repair TRACE");
	if (err)
		return status_of_bad_options(err);

	interrupt_catch();
	err = repair(path, &job);
	interrupt_deliver();
	if (!err && job.nr_changes)
		note("%s is repaired", path);
	else if (!err)
		note("%s is %s; there was nothing to repair", path,
		     job.ends_early ? "readable" : "complete");
	return err ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command repair_command = {
	.name = "repair",
	.synopsis = "TRACE",
	.summary = "Make an interrupted recording readable",
	.options = { options_table },
	.run = run,
};
