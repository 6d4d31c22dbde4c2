// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <traceevent/event-parse.h>

#include "cmd/command.h"
#include "util/layout.h"
#include "util/log.h"
#include "version.h"

/* The commands, in the order of --help. */
static const struct command *const commands[] = {
	&record_command,
	&analyze_command,
	&profile_command,
	&stream_command,
	&start_command,
	&set_command,
	&stop_command,
	&restart_command,
	&clear_command,
	&show_command,
	&snapshot_command,
	&extract_command,
	&rotate_command,
	&status_command,
	&stat_command,
	&reset_command,
	&report_command,
	&hist_command,
	&convert_command,
	&split_command,
	&info_command,
	&repair_command,
	&list_command,
	&check_events_command,
	&doctor_command,
	/* This ends the table. */
	NULL,
};

/* The commands of trace-cmd that ringtap lacks, each with what to use instead. */
static const struct lacking_command {
	const char *name;
	const char *advice;
} lacking_commands[] = {
	{ "agent",
	  "run `ringtap record -o net://HOST` on the machine to trace; it sends to an lttng-relayd" },
	{ "attach",
	  "`trace-cmd attach` links a guest's trace.dat to its host's, and `ringtap report -i HOST -i GUEST` reads the two" },
	{ "dump",
	  "`ringtap info` describes a trace; for a script, " LAYOUT_VARIABLE
	  "=3.4 gives trace-cmd's dump" },
	{ "listen",
	  "run lttng-relayd here, and `ringtap record -o net://HOST` on the machine to trace" },
	{ "mem",
	  "record with `ringtap record -e kmem -o trace.dat`, and run `trace-cmd mem` on that file" },
	{ "options", "use `ringtap list -O`" },
	{ "restore",
	  "`ringtap repair` completes the trace of a recorder that was killed" },
	{ "setup-guest",
	  "run `ringtap record -o net://HOST` in the guest; it sends to an lttng-relayd" },
	{ "sqlhist",
	  "`ringtap record -e EVENT -R hist:...` sets a histogram, and -e also records a synthetic event that `trace-cmd sqlhist -e` has made" },
	{ "stack",
	  "write 1 to /proc/sys/kernel/stack_tracer_enabled, and read stack_trace in tracefs" },
};

static void refuse_command(const char *name)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(lacking_commands); i++) {
		if (!streq(name, lacking_commands[i].name))
			continue;
		log_error(0,
			  "%s is a command of trace-cmd that ringtap lacks: %s",
			  name, lacking_commands[i].advice);
		return;
	}
	log_error(0, "there is no command '%s'; see `ringtap --help`", name);
}

static void print_usage(FILE *out)
{
	const struct command *const *command;

	fputs("Usage: ringtap COMMAND [OPTIONS]\n\n", out);
	for (command = commands; *command; command++)
		fprintf(out, "  %-12s %s\n", (*command)->name,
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
	const char *layout = getenv(LAYOUT_VARIABLE);
	const struct command *const *command;

	if (argc < 2) {
		print_usage(stderr);
		return EXIT_USAGE;
	}
	if (layout && *layout && layout_choose(LAYOUT_VARIABLE, layout))
		return EXIT_USAGE;
	/* This command has no text of ringtap's own, which `info` has instead. */
	if (layout_is_3_4() && streq(argv[1], dump_command.name))
		return dump_command.run(&dump_command, argc - 1, argv + 1);
	for (command = commands; *command; command++)
		if (streq(argv[1], (*command)->name))
			return (*command)->run(*command, argc - 1, argv + 1);

	if (streq(argv[1], "--version") || streq(argv[1], "version")) {
		puts("ringtap " RINGTAP_VERSION);
	} else if (streq(argv[1], "--help") || streq(argv[1], "-h") ||
		   streq(argv[1], "help")) {
		print_usage(stdout);
	} else {
		refuse_command(argv[1]);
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
	status = dispatch(argc, argv);
	if (fflush(stdout) && errno != EPIPE) {
		log_error(errno, "cannot write to standard output");
		return EXIT_FAILURE;
	}
	return status;
}
