// SPDX-License-Identifier: GPL-2.0-only
/* Asks each question of `ringtap analyze` about a trace.dat. */
#include "analysis/questions.h"
#include "common/fuzz.h"
#include "format/dat/reader.h"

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
	strings_free(&query.paths);
	return 0;
}
