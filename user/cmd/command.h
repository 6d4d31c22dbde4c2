/* SPDX-License-Identifier: GPL-2.0-only */
/* The definition of a command, and the option parsing that commands share. */
#ifndef RINGTAP_CMD_COMMAND_H
#define RINGTAP_CMD_COMMAND_H

#include "util/mem.h"

/**
 * struct cli_option - one option of a command
 * @id: the option's letter; without a letter, a number from FIRST_LONG_OPTION
 *      up
 * @name: the long name, or NULL
 * @argument: the argument's name in --help, or NULL if there is no argument.
 *            The form "[=NAME]" makes the argument optional.
 * @help: one line for --help
 *
 * An entry with only @help is a heading. An entry without @help ends the table.
 */
struct cli_option {
	int id;
	const char *name;
	const char *argument;
	const char *help;
};

/* --help replaces this argument name with the list of output formats. */
#define FORMAT_ARGUMENT "FORMAT"
#define FIRST_LONG_OPTION 256
#define MAX_OPTION_TABLES 10

/**
 * struct command - one command
 * @name: the word after "ringtap"
 * @synopsis: the rest of the usage line
 * @summary: one line for --help
 * @options: the command's option tables
 * @refused: the trace-cmd options that the command does not support. Their help
 *           text names the alternative.
 * @abbreviations: short forms that a newer option would make ambiguous. They
 *                 keep their meaning, and --help does not list them.
 * @takes_command: option parsing stops at the first argument that is not an
 *                 option
 * @print_choices: optional; adds to --help, before the options
 * @run: runs the command, and returns the exit status
 */
struct command {
	const char *name;
	const char *synopsis;
	const char *summary;
	const struct cli_option *options[MAX_OPTION_TABLES];
	const struct cli_option *refused;
	const struct cli_option *abbreviations;
	bool takes_command;
	void (*print_choices)(void);
	int (*run)(const struct command *command, int argc, char **argv);
};

extern const struct command record_command;
extern const struct command analyze_command;
extern const struct command profile_command;
extern const struct command stream_command;
extern const struct command start_command;
extern const struct command set_command;
extern const struct command stop_command;
extern const struct command restart_command;
extern const struct command clear_command;
extern const struct command show_command;
extern const struct command dump_command;
extern const struct command snapshot_command;
extern const struct command extract_command;
extern const struct command rotate_command;
extern const struct command status_command;
extern const struct command stat_command;
extern const struct command reset_command;
extern const struct command report_command;
extern const struct command hist_command;
extern const struct command convert_command;
extern const struct command split_command;
extern const struct command info_command;
extern const struct command repair_command;
extern const struct command list_command;
extern const struct command check_events_command;
extern const struct command doctor_command;

/* Returned by read_options() after --help. */
#define OPTIONS_DONE (-2)

int read_options(const struct command *command, int argc, char **argv,
		 int (*take)(void *settings, int id, char *argument),
		 void *settings);
int read_only_options(const struct command *command, int argc, char **argv,
		      int (*take)(void *settings, int id, char *argument),
		      void *settings);
int read_options_and_traces(const struct command *command, int argc,
			    char **argv,
			    int (*take)(void *settings, int id, char *argument),
			    void *settings, struct strings *traces);
bool is_given(const char *option);
void warn_if_given(const char *options, const char *reason);
void warn_unless_followed(const char *option, const char *follower);
int status_of_bad_options(int ret);

/* --verbose. read_options() handles it, and does not pass it to @take. */
extern const struct cli_option verbose_option_table[];

int take_log_level(const char *text);

/* --name and -q, for the commands that control a background recording. */
#define OPT_RECORDING_NAME FIRST_LONG_OPTION

extern const struct cli_option control_option_table[];

int take_control_option(void *name, int id, char *text);

#endif /* RINGTAP_CMD_COMMAND_H */
