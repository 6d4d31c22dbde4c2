// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <wordexp.h>

#include "cmd/analyze_live.h"
#include "cmd/live_trace.h"
#include "cmd/record.h"
#include "format/format.h"
#include "util/io.h"
#include "util/log.h"

/* The words of the main event or tracer, which --user-stacks must follow. */
#define NR_LEADING_WORDS 2

struct live_run {
	const struct question *question;
	struct query *query;
	const struct live_options *live;
};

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
static int record(void *context, const char *path)
{
	const struct live_run *run = context;
	struct query *query = run->query;
	int out __autoclose = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	struct strings words = {};
	s32 pid = 0;
	int status;

	if (out < 0 || (query->form != FORM_TEXT &&
			dup2(STDERR_FILENO, STDOUT_FILENO) < 0)) {
		log_error(errno, "cannot write to standard output");
		return EXIT_FAILURE;
	}
	strings_add(&query->paths, path);
	make_arguments(&words, run->question, run->live, path);
	status = record_run((int)words.count - 1, words.items,
			    query->is_temporary, &pid);
	strings_free(&words);
	dup2(out, STDOUT_FILENO);
	query->command_pid = run->live->only_command ? pid : 0;
	return status;
}

static int answer(void *context, const char *path)
{
	const struct live_run *run = context;

	return question_ask(run->question, run->query, open_trace);
}

/* Returns the program's exit status. */
int analyze_live(const struct question *question, struct query *query,
		 const struct live_options *live)
{
	struct live_run run = { question, query, live };
	const struct live_trace trace = { .output = live->output,
					  .record = record,
					  .read = answer,
					  .context = &run };

	query->is_live = true;
	query->is_temporary = !live->output;
	return live_trace_run(&trace);
}
