// SPDX-License-Identifier: GPL-2.0-only
/* Prints an answer as JSON. */
#include "analysis/common/answer.h"

static void add_histogram(struct json_object *list, const struct row *row)
{
	unsigned int range = duration_range_of(row->durations.min);
	const u64 *count = row->durations.by_range;

	for (; count && range <= duration_range_of(row->durations.max);
	     range++) {
		struct json_object *item = json_append_object(list);

		json_add_u64(item, "from_ns", duration_range_start(range));
		json_add_u64(item, "below_ns", duration_range_start(range + 1));
		json_add_u64(item, "count", *count++);
	}
}

static void add_row(struct json_object *item, size_t index, const void *context)
{
	const struct answer *answer = context;
	const struct row *row = answer->rows.items[index];
	const struct column *column;

	for (column = answer->layout->columns; column->kind; column++) {
		if (column->key && column->kind == COLUMN_TEXT)
			json_add_text(item, column->key,
				      row_text(row, column->offset));
		else if (column->key)
			json_add_u64(item, column->key,
				     row_number(row, column->offset));
	}
	if (answer->layout->add_json)
		answer->layout->add_json(item, row, answer);
	if (answer->scan->query->histogram)
		add_histogram(json_add_array(item, "histogram"), row);
}

void answer_print_json(const struct answer *answer)
{
	const struct left_out *left_out = &answer->left_out;
	struct json_object *root = json_new_object(), *part;
	struct strings gaps = {};
	char **line;

	json_add_u64(root, "duration_ns", answer->scan->duration);
	json_add_u64(root, "lost", answer->scan->lost);
	json_add_u64(root, "gaps", answer->scan->gaps);
	json_add_u64(root, "left_out",
		     left_out->at_edges + left_out->over_losses +
			     left_out->incomplete);
	part = json_add_object(root, "left_out_by_reason");
	json_add_u64(part, "edge", left_out->at_edges);
	json_add_u64(part, "loss", left_out->over_losses);
	json_add_u64(part, "incomplete", left_out->incomplete);
	part = json_add_array(root, "notes");
	answer_describe_gaps(answer, &gaps);
	vec_for_each(line, &gaps)
		json_append_text(part, *line);
	strings_free(&gaps);
	json_print_with_list(root, answer->layout->list_key, answer->rows.count,
			     add_row, answer);
}
