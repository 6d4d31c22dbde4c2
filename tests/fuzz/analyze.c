// SPDX-License-Identifier: GPL-2.0-only
/* Gives a trace.dat to each question of `analyze`, to `report --profile` and to `hist`. */
#include "analysis/questions.h"
#include "common/fuzz.h"
#include "format/dat/reader.h"
#include "profile/hist.h"
#include "profile/profile.h"

static void sum_up(const char *path, bool is_hist, bool joins_tasks)
{
	const struct profile_options options = { .by_comm = joins_tasks };
	const struct input_options salvage = { .salvage = true };
	struct input *input = dat_open(path, &salvage);
	struct buf text __autobuf = {};
	struct event_reader reader = {};

	if (!input)
		return;
	event_reader_add_input(&reader, input);
	if (is_hist)
		hist_events(&reader, joins_tasks, &text);
	else
		profile_events(&input->trace, &reader, NULL, &options, &text);
	event_reader_free(&reader);
	input->close(input);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct task_choice all = {};
	struct query query = { .salvage = true,
			       .tasks = &all,
			       .histogram = size & 1 };
	const struct question *const *question;

	fuzz_fresh_folder();
	vec_push(&query.paths, fuzz_put("in", data ?: (const u8 *)"", size));
	for (question = questions; *question; question++) {
		query.form = size & 2 ? FORM_JSON : FORM_TEXT;
		if (size & 4 && (*question)->layout.folded_offset)
			query.form = FORM_FOLDED;
		question_ask(*question, &query, dat_open);
	}
	sum_up(query.paths.items[0], false, size & 1);
	sum_up(query.paths.items[0], true, size & 1);
	strings_free(&query.paths);
	return 0;
}
