/* SPDX-License-Identifier: GPL-2.0-only */
/* What the commands share: their table entry, and the reading of options. */
#ifndef RINGTAP_CMD_COMMAND_H
#define RINGTAP_CMD_COMMAND_H

#include "util/mem.h"

/**
 * struct cli_option - one option of a command
 * @id: its letter, or a number from FIRST_LONG_OPTION on if it has none
 * @name: its long name, or NULL
 * @argument: what its argument is called; NULL if it has none. In brackets,
 *            with '=', it is optional.
 * @help: one line
 *
 * An entry with only @help is a heading. One with no @help ends the table.
 */
struct cli_option {
	int id;
	const char *name;
	const char *argument;
	const char *help;
};

/* --help shows the names in the table of formats in place of this argument. */
#define FORMAT_ARGUMENT "FORMAT"
#define FIRST_LONG_OPTION 256
#define MAX_OPTION_TABLES 6

/**
 * struct command - one command
 * @name: the word after "ringtap"
 * @synopsis: what follows it
 * @summary: one line
 * @options: its tables of options
 * @refused: trace-cmd's options that it lacks; @help says what to do instead
 * @takes_command: the first word that is no option ends the options
 * @run: returns the exit status
 */
struct command {
	const char *name;
	const char *synopsis;
	const char *summary;
	const struct cli_option *options[MAX_OPTION_TABLES];
	const struct cli_option *refused;
	bool takes_command;
	int (*run)(const struct command *command, int argc, char **argv);
};

struct commands {
	const struct command **items;
	size_t count;
};

extern const struct command record_command;
extern const struct command stream_command;
extern const struct command start_command;
extern const struct command stop_command;
extern const struct command restart_command;
extern const struct command clear_command;
extern const struct command snapshot_command;
extern const struct command extract_command;
extern const struct command rotate_command;
extern const struct command status_command;
extern const struct command reset_command;
extern const struct command report_command;
extern const struct command convert_command;
extern const struct command repair_command;
extern const struct command list_command;
extern const struct command doctor_command;

void add_analysis_commands(struct commands *commands);

/* Returned by read_options() after --help. */
#define OPTIONS_DONE (-2)

int read_options(const struct command *command, int argc, char **argv,
		 int (*take)(void *settings, int id, char *argument),
		 void *settings);
int read_only_options(const struct command *command, int argc, char **argv,
		      int (*take)(void *settings, int id, char *argument),
		      void *settings);
int read_options_and_trace(const struct command *command, int argc, char **argv,
			   int (*take)(void *settings, int id, char *argument),
			   void *settings, const char **path);
void warn_if_given(const char *options, const char *reason);
void warn_if_unfollowed(const char *option, const char *follower);
int status_of_bad_options(int ret);
int take_trace(const struct command *command, const char **path,
	       const char *text);

/* For the commands that deal with a background recording: --name and -q. */
#define OPT_RECORDING_NAME FIRST_LONG_OPTION

extern const struct cli_option control_option_table[];
extern const struct cli_option control_refused_table[];

int take_control_option(void *name, int id, char *text);

#endif /* RINGTAP_CMD_COMMAND_H */
