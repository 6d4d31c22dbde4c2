// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <wordexp.h>

#include "buffer/spool.h"
#include "cmd/analyze_live.h"
#include "cmd/record.h"
#include "format/format.h"
#include "util/dir.h"
#include "util/interrupt.h"
#include "util/io.h"
#include "util/log.h"

/* The words of the main event or tracer, which --user-stacks must follow. */
#define NR_LEADING_WORDS 2

static void make_arguments(struct strings *words,
			   const struct question *question,
			   const struct live_options *live, const char *output)
{
	wordexp_t needed = {};
	char **word;
	size_t i;

	strings_add(words, "record");
	wordexp(question->needs.record_options, &needed, WRDE_NOCMD);
	for (i = 0; i < needed.we_wordc; i++) {
		strings_add(words, needed.we_wordv[i]);
		if (i == NR_LEADING_WORDS - 1)
			vec_for_each(word, &live->passed_on)
				strings_add(words, *word);
	}
	wordfree(&needed);

	if (live->only_command && question->flags & QUESTION_OWN_EVENTS)
		strings_add(words, "-Fc");
	if (!live->output)
		strings_split(words, "--format ctf", " ");
	strings_add(words, "-o");
	strings_add(words, output);
	strings_add(words, "--");
	for (word = live->command; word && *word; word++)
		strings_add(words, *word);
	vec_push(words, NULL);
}

/*
 * An answer for a program must be alone on standard output, so the command's own
 * output then goes to standard error.
 */
static int record(const struct question *question, struct query *query,
		  const struct live_options *live)
{
	int out __autoclose = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	struct strings words = {};
	s32 pid = 0;
	int status;

	if (out < 0 || (query->form != FORM_TEXT &&
			dup2(STDERR_FILENO, STDOUT_FILENO) < 0)) {
		log_error(errno, "cannot write to standard output");
		return EXIT_FAILURE;
	}
	make_arguments(&words, question, live, query->paths.items[0]);
	status = record_run((int)words.count - 1, words.items,
			    query->is_temporary, &pid);
	strings_free(&words);
	dup2(out, STDOUT_FILENO);
	query->command_pid = live->only_command ? pid : 0;
	return status;
}

/* Returns the program's exit status. */
int analyze_live(const struct question *question, struct query *query,
		 const struct live_options *live)
{
	char *folder __autofree = live->output ? NULL : make_temporary_folder();
	sigset_t blocked;
	int status;

	if (!live->output && !folder)
		return EXIT_FAILURE;
	query->is_live = true;
	query->is_temporary = folder;
	vec_push(&query->paths, folder ? xasprintf("%s/trace.ctf", folder) :
					 xstrdup(live->output));

	sigprocmask(SIG_BLOCK, NULL, &blocked);
	status = record(question, query, live);
	if (status) {
		/* If the recorder has kept a part of the trace, it has said where. */
		if (folder)
			rmdir(folder);
		return status;
	}

	/* The recorder has blocked the signals, but the user may end the analysis. */
	interrupt_catch();
	sigprocmask(SIG_SETMASK, &blocked, NULL);
	status = question_ask(question, query, open_trace) ? EXIT_FAILURE :
							     EXIT_SUCCESS;
	if (folder)
		remove_tree(folder);
	interrupt_deliver();
	return status;
}
