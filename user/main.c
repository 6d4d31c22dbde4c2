// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <traceevent/event-parse.h>

#include "cmd/command.h"
#include "util/log.h"
#include "version.h"

/*
 * The commands, in the order of --help. The analyses from analysis/analyses.c
 * are inserted at the NULL.
 */
static const struct command *const command_table[] = {
	&record_command,   &stream_command,
	&start_command,	   &stop_command,
	&restart_command,  &clear_command,
	&snapshot_command, &extract_command,
	&rotate_command,   &status_command,
	&reset_command,	   &report_command,
	&convert_command,  NULL,
	&repair_command,   &list_command,
	&doctor_command,
};

static struct commands commands;

static void list_commands(void)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(command_table); i++) {
		if (command_table[i])
			vec_push(&commands, command_table[i]);
		else
			add_analysis_commands(&commands);
	}
}

static void print_usage(FILE *out)
{
	const struct command **command;

	fputs("Usage: ringtap COMMAND [OPTIONS]\n\n", out);
	vec_for_each(command, &commands)
		fprintf(out, "  %-9s %s\n", (*command)->name,
			(*command)->summary);
	fputs("\n`ringtap COMMAND --help` shows a command's options.\n", out);
}

/*
 * If descriptor 0, 1 or 2 is closed, a later open() would reuse it, and
 * messages could end up in a trace file.
 */
static void open_standard_fds(void)
{
	int fd;

	for (fd = 0; fd <= 2; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/dev/null", O_RDWR);
}

static int dispatch(int argc, char **argv)
{
	const struct command **command;

	if (argc < 2) {
		print_usage(stderr);
		return EXIT_USAGE;
	}
	vec_for_each(command, &commands)
		if (streq(argv[1], (*command)->name))
			return (*command)->run(*command, argc - 1, argv + 1);

	if (streq(argv[1], "--version") || streq(argv[1], "version")) {
		puts("ringtap " RINGTAP_VERSION);
	} else if (streq(argv[1], "--help") || streq(argv[1], "-h") ||
		   streq(argv[1], "help")) {
		print_usage(stdout);
	} else {
		log_error(0, "there is no command '%s'; see `ringtap --help`",
			  argv[1]);
		return EXIT_USAGE;
	}
	return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
	int status;

	open_standard_fds();
	/* If SIGCHLD were ignored, the kernel would discard the exit status of children. */
	signal(SIGCHLD, SIG_DFL);
	tep_set_loglevel(TEP_LOG_NONE);
	list_commands();
	status = dispatch(argc, argv);
	if (fflush(stdout) && errno != EPIPE) {
		log_error(errno, "cannot write to standard output");
		return EXIT_FAILURE;
	}
	return status;
}
