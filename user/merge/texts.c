// SPDX-License-Identifier: GPL-2.0-only
#include "format/dat/constants.h"
#include "format/dat/kept_options.h"
#include "merge/texts.h"
#include "model/moves.h"
#include "model/task_names.h"
#include "model/uname.h"
#include "util/log.h"
#include "util/map.h"

static void replace_text(struct buf *text, const struct buf *with)
{
	buf_resize(text, 0);
	buf_add(text, with->data, with->size);
}

static size_t line_length(const char *line)
{
	return strcspn(line, "\n");
}

#define for_each_line(line, text)              \
	for ((line) = buf_text(text); *(line); \
	     (line) += line_length(line), (line) += !!*(line))

/* Adds the lines of @more that @text lacks. Chunks mostly have the same lines. */
static void add_lines(struct buf *text, const struct buf *more)
{
	struct map known = {};
	const char *line;

	if (streq(buf_text(text), buf_text(more)) || !more->size)
		return;
	if (!text->size) {
		replace_text(text, more);
		return;
	}
	for_each_line(line, text)
		if (!map_find(&known, line, line_length(line)))
			map_add(&known, line, line_length(line), text);
	if (text->data[text->size - 1] != '\n')
		buf_puts(text, "\n");
	for_each_line(line, more)
		if (!map_find(&known, line, line_length(line)))
			buf_printf(text, "%.*s\n", (int)line_length(line),
				   line);
	map_clear(&known, NULL);
}

/* Returns the name in a line of kallsyms if it is a global function of the kernel itself. */
static const char *global_function(const char *line)
{
	const char *type = line + strcspn(line, " \n");

	return starts_with(type, " T ") && type[strcspn(type, "\t\n")] != '\t' ?
		       type + strlen(" T ") :
		       NULL;
}

/* Returns true if a function has two addresses, as it has after a boot with KASLR. */
bool symbols_conflict(const struct trace *a, const struct trace *b)
{
	const struct buf *left = &a->texts[TEXT_KALLSYMS],
			 *right = &b->texts[TEXT_KALLSYMS];
	const char *line, *name, *known;
	bool has_conflict = false;
	struct map lines = {};

	if (!left->size || !right->size || streq(left->data, right->data))
		return false;
	for_each_line(line, left) {
		name = global_function(line);
		if (name && !map_find(&lines, name, line_length(name)))
			map_add(&lines, name, line_length(name), (char *)line);
	}
	for_each_line(line, right) {
		name = global_function(line);
		known = name ? map_find(&lines, name, line_length(name)) : NULL;
		has_conflict |= known && strtoull(known, NULL, 16) !=
						 strtoull(line, NULL, 16);
	}
	map_clear(&lines, NULL);
	return has_conflict;
}

/* Removes the symbols in the ranges that @moves gives to other code later. */
static void drop_moved_symbols(struct buf *kallsyms, const struct buf *moves)
{
	struct buf kept = {};
	const char *line;

	for_each_line(line, kallsyms) {
		u64 address = strtoull(line, NULL, 16);

		if (moves_find(moves, address, 0) == address)
			buf_printf(&kept, "%.*s\n", (int)line_length(line),
				   line);
	}
	buf_free(kallsyms);
	*kallsyms = kept;
}

/* A later chunk has every move of an earlier one, and the symbols of that code. */
static void add_symbols(struct buf *texts, const struct buf *more)
{
	struct buf added __autobuf = {};

	replace_text(&added, &more[TEXT_KALLSYMS]);
	if (more[TEXT_MOVES].size > texts[TEXT_MOVES].size) {
		replace_text(&texts[TEXT_MOVES], &more[TEXT_MOVES]);
		drop_moved_symbols(&texts[TEXT_KALLSYMS], &texts[TEXT_MOVES]);
	} else if (more[TEXT_MOVES].size < texts[TEXT_MOVES].size) {
		drop_moved_symbols(&added, &texts[TEXT_MOVES]);
	}
	add_lines(&texts[TEXT_KALLSYMS], &added);
}

/* Puts the names of both texts in @result. Returns how many names @winner has replaced. */
static size_t join_names(struct buf *result, const struct buf *loser,
			 const struct buf *winner)
{
	struct task_names names = {}, more = {};
	size_t replaced = 0, i;

	task_names_parse(&names, buf_text(loser));
	task_names_parse(&more, buf_text(winner));
	for (i = 0; i < more.nr_slots; i++) {
		const struct ringtap_task *task = &more.slots[i];
		const char *old = task->tid ?
					  task_names_find(&names, task->tid) :
					  NULL;

		replaced += old && !streq(old, task->comm);
	}
	task_names_add_all(&names, &more);
	task_names_print(&names, result);
	task_names_free(&names);
	task_names_free(&more);
	return replaced;
}

static bool has_option(const struct buf *options,
		       const struct kept_option *wanted)
{
	struct kept_option option = {};

	while (kept_options_next(options, &option))
		if (option.id == wanted->id && option.size == wanted->size &&
		    !memcmp(option.data, wanted->data, option.size))
			return true;
	return false;
}

/* Of the options of a trace.dat, only the hooks of -H apply to a merged trace. */
static void add_hooks(struct buf *options, const struct buf *more)
{
	struct kept_option option = {};

	while (kept_options_next(more, &option))
		if (option.id == DAT_OPTION_HOOK &&
		    !has_option(options, &option))
			kept_options_add(options, option.id, option.data,
					 option.size);
}

/* Adds what is the same whether or not the two traces are from one machine. */
static void add_common(struct trace *trace, const struct trace *more)
{
	enum trace_text i;

	add_lines(&trace->texts[TEXT_PRINTK_FORMATS],
		  &more->texts[TEXT_PRINTK_FORMATS]);
	add_hooks(&trace->texts[TEXT_DAT_OPTIONS],
		  &more->texts[TEXT_DAT_OPTIONS]);
	trace->nr_cpus = max_u64(trace->nr_cpus, more->nr_cpus);
	for (i = TEXT_HEADER_PAGE; i <= TEXT_HEADER_EVENT; i++)
		if (more->page_size > trace->page_size || !trace->texts[i].size)
			replace_text(&trace->texts[i], &more->texts[i]);
	trace->page_size = max_u64(trace->page_size, more->page_size);
}

/* @first is the time of the first event in @part. A task gets its last name. */
void machine_add_texts(struct machine *machine, const struct trace *part,
		       u64 first)
{
	struct buf *texts = machine->trace.texts,
		   *names = &texts[TEXT_CMDLINES];
	const struct buf *more = part->texts;

	if (first >= machine->latest)
		join_names(names, names, &more[TEXT_CMDLINES]);
	else
		join_names(names, &more[TEXT_CMDLINES], names);
	if (more[TEXT_STATE].size &&
	    (first < machine->earliest || !texts[TEXT_STATE].size))
		replace_text(&texts[TEXT_STATE], &more[TEXT_STATE]);
	if (uname_count_known(buf_text(&more[TEXT_UNAME])) >
	    uname_count_known(buf_text(&texts[TEXT_UNAME])))
		replace_text(&texts[TEXT_UNAME], &more[TEXT_UNAME]);
	add_symbols(texts, more);
	add_lines(&texts[TEXT_MAPPINGS], &more[TEXT_MAPPINGS]);
	add_common(&machine->trace, part);
	/* A 32-bit program may run on a 64-bit kernel. */
	machine->trace.long_size = max_u64(machine->trace.long_size,
					   part->long_size);
	trace_complete_page_header(&machine->trace);
	machine->earliest = min_u64(machine->earliest, first);
	machine->latest = max_u64(machine->latest, first);
}

/*
 * Adds what can be kept only if all parts are instances of one recording. As in
 * trace-cmd, the statistics of an instance follow a line with its @name.
 */
void machine_add_recording(struct machine *machine, const struct trace *part,
			   const char *name)
{
	struct buf *texts = machine->trace.texts;
	const struct buf *stats = &part->texts[TEXT_CPU_STATS];

	if (*name) {
		buf_printf(&texts[TEXT_CPU_STATS], "\nBuffer: %s\n\n", name);
		buf_add(&texts[TEXT_CPU_STATS], "", 1);
	}
	buf_add(&texts[TEXT_CPU_STATS], stats->data, stats->size);
	if (!texts[TEXT_DAT_OPTIONS].size)
		replace_text(&texts[TEXT_DAT_OPTIONS],
			     &part->texts[TEXT_DAT_OPTIONS]);
}

/* Converts the timestamps in the machine's texts to the merged clock. */
static void convert_times(struct machine *machine)
{
	struct buf *moves = &machine->trace.texts[TEXT_MOVES];
	struct buf *mappings = &machine->trace.texts[TEXT_MAPPINGS];
	struct move *move = (struct move *)moves->data;
	struct buf converted = {};
	const char *line;
	size_t i;

	for (i = 1; i < moves->size / sizeof(*move); i++)
		move[i].until = merged_ticks(machine, move[i].until);
	for_each_line(line, mappings) {
		int word = (int)strcspn(line, " \n");
		char *rest = (char *)line + word;
		u64 time = *rest == ' ' ? strtoull(rest, &rest, 10) : 0;

		buf_printf(&converted, "%.*s %llu%.*s\n", word, line,
			   merged_ticks(machine, time), (int)line_length(rest),
			   rest);
	}
	buf_free(mappings);
	*mappings = converted;
}

static bool has_addresses(const struct merge *merge,
			  const struct machine *machine)
{
	const struct schema *schema = &merge->input.trace.schema;
	const struct part_instance *instance;
	const struct part_stream *stream;
	const u16 *id;
	u32 tags = 0;

	vec_for_each(instance, &merge->instances)
		vec_for_each(stream, &instance->streams)
			vec_for_each(id, &stream->class_ids)
				if (instance->machine == machine)
					tags |= schema_find(schema, *id)
							->plan->tags;
	return tags & (TAG_NEEDS_SYMBOLS | TAG_MESSAGE);
}

/* Puts the tables of @machine into those of the merged trace, for a format that has one set. */
static int share_tables(struct merge *merge, const struct machine *machine)
{
	const struct machine *first = merge->machines.items[0];
	const struct buf *more = machine->trace.texts;
	struct buf *texts = merge->input.trace.texts;
	const char *path = machine->part->path;
	bool had_symbols = texts[TEXT_KALLSYMS].size;
	bool needs_symbols = has_addresses(merge, machine);
	size_t replaced;

	if (machine->trace.long_size != first->trace.long_size)
		return fail(
			"%s is from a %u-bit kernel and %s from a %u-bit one, and %s has one word size; `ringtap report`, JSON lines and Perfetto can show both",
			first->part->path, 8 * first->trace.long_size, path,
			8 * machine->trace.long_size, merge->output->title);
	replaced = join_names(&texts[TEXT_CMDLINES], &more[TEXT_CMDLINES],
			      &texts[TEXT_CMDLINES]);
	if (needs_symbols)
		add_lines(&texts[TEXT_KALLSYMS], &more[TEXT_KALLSYMS]);
	if (merge->input.options.is_silent)
		return 0;

	if (replaced)
		warning("the output has one name for each thread id, so %zu threads of %s get a name from another input",
			replaced, path);
	if (needs_symbols && had_symbols)
		warning("the output has one table of symbols and strings, so a function or a trace_printk() of %s can get its text from another input",
			path);
	if (more[TEXT_MAPPINGS].size)
		warning("the user stacks of %s get no names, because the inputs are from several machines or boots",
			path);
	return 0;
}

/* Fills in the description of the merged trace, except for its clock and instances. */
int merge_describe(struct merge *merge)
{
	struct trace *first = &merge->machines.items[0]->trace;
	struct trace *trace = &merge->input.trace;
	struct machine **machine;
	enum trace_text i;

	trace->long_size = first->long_size;
	if (merge->machines.count == 1) {
		trace->page_size = first->page_size;
		trace->is_foreign = first->is_foreign;
		for (i = 0; i < NR_TRACE_TEXTS; i++) {
			trace->texts[i] = first->texts[i];
			first->texts[i] = (struct buf){};
		}
		return 0;
	}

	replace_text(&trace->texts[TEXT_UNAME], &first->texts[TEXT_UNAME]);
	vec_for_each(machine, &merge->machines) {
		convert_times(*machine);
		add_common(trace, &(*machine)->trace);
		if (merge->output &&
		    !(merge->output->features & FORMAT_HAS_MACHINES) &&
		    share_tables(merge, *machine))
			return -1;
	}
	return 0;
}
