// SPDX-License-Identifier: GPL-2.0-only
/* `ringtap repair`: makes a recording that was cut off readable. */
#include <errno.h>
#include <sys/stat.h>

#include "cmd/command.h"
#include "format/ctf/reader.h"
#include "format/ctf/repair.h"
#include "format/ctf/side_data.h"
#include "util/interrupt.h"
#include "util/log.h"

static const struct cli_option options_table[] = {
	{ .help = "Options" },
	{ 'i', "input", "TRACE",
	  "a CTF trace, a folder of them, or a trace.dat" },
	{},
};

static int take_option(void *path, int id, char *text)
{
	return take_trace(&repair_command, path, text);
}

/* One trace with its instances, or else each chunk of a rotated recording. */
static int repair_folder(const char *path, unsigned int *nr_changes,
			 bool *ends_early)
{
	char *instances __autofree = xasprintf("%s/" CTF_INSTANCES_FOLDER,
					       path);
	char *own_domain __autofree = ctf_find_domain(path);
	struct strings traces = {};
	char **trace;
	int err = 0;

	if (own_domain)
		strings_add(&traces, path);
	ctf_list_traces(own_domain ? instances : path, &traces);
	if (!traces.count)
		err = fail(
			"%s is not a trace that ringtap wrote: it has no %s/%s",
			path, CTF_DOMAIN_FOLDER, SIDE_DATA_FOLDER);
	vec_for_each(trace, &traces) {
		char *domain __autofree = ctf_find_domain(*trace);

		if (domain && !interrupt_is_pending())
			err |= repair_ctf(domain, nr_changes, ends_early);
	}
	strings_free(&traces);
	return err;
}

static int run(int argc, char **argv)
{
	const char *path = NULL;
	int err = read_options_and_trace(&repair_command, argc, argv,
					 take_option, &path, &path);
	unsigned int nr_changes = 0;
	bool ends_early = false;
	struct stat status;

	if (!err && !path)
		err = fail("repair needs a trace: ringtap repair TRACE");
	if (err)
		return status_of_bad_options(err);

	interrupt_catch();
	if (stat(path, &status))
		err = fail_with(errno, "cannot open %s", path);
	else if (S_ISDIR(status.st_mode))
		err = repair_folder(path, &nr_changes, &ends_early);
	else
		err = repair_dat(path, &nr_changes);
	interrupt_deliver();
	if (!err && nr_changes)
		note("%s is repaired", path);
	else if (!err)
		note("%s is %s; there was nothing to repair", path,
		     ends_early ? "readable" : "whole");
	return err ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command repair_command = {
	.name = "repair",
	.synopsis = "TRACE",
	.summary = "Make a recording that was cut off readable",
	.options = { options_table },
	.run = run,
};
