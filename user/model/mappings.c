// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <limits.h>

#include "model/mappings.h"
#include "util/sort.h"

/* A damaged text could make a process its own ancestor. */
#define MAX_ANCESTORS 256

static const char *const change_words[] = {
	[TASK_EXEC] = "exec", [TASK_FORK] = "fork",   [TASK_THREAD] = "thread",
	[ALL_LOST] = "lost",  [ALL_PAUSED] = "pause", [ALL_DROPPED] = "drop",
};

/* A change for all tasks has the @tid 0. */
struct change {
	s32 tid;
	u64 time;
	enum mapping_change kind;
	s32 other;
};

/*
 * @reach is the highest end among this mapping and those of its process that
 * sort before it. It tells a search when to stop.
 */
struct entry {
	struct mapping mapping;
	u64 reach;
};

struct mappings {
	/* A copy of the text, into which the entries point. */
	char *text;
	VEC(struct change) changes;
	VEC(struct entry) entries;
	bool is_damaged;
	bool has_loss;
	u64 dropped_until;
};

void mappings_print_mapping(struct buf *text, const struct mapping *mapping)
{
	size_t at;

	buf_printf(text, "map %llu %d %llx %llx %llx %s ", mapping->time,
		   mapping->pid, mapping->start, mapping->end, mapping->offset,
		   mapping->build_id);
	at = text->size;
	buf_printf(text, "%s\n", mapping->path);
	for (; at < text->size - 1; at++)
		if (text->data[at] == '\n')
			text->data[at] = '?';
}

/* @other is the parent for TASK_FORK, the process for TASK_THREAD, or else 0. */
void mappings_print_change(struct buf *text, enum mapping_change change,
			   u64 time, s32 tid, s32 other)
{
	buf_printf(text, "%s %llu %d %d\n", change_words[change], time, tid,
		   other);
}

static bool take_number(char **line, int base, u64 *value)
{
	char *word = strsep(line, " "), *end;

	if (!word || !isxdigit((u8)*word))
		return false;
	errno = 0;
	*value = strtoull(word, &end, base);
	return !errno && !*end;
}

static bool take_id(char **line, s32 *id)
{
	u64 value;

	if (!take_number(line, 10, &value) || value > INT_MAX)
		return false;
	*id = (s32)value;
	return true;
}

static bool parse_mapping(struct mappings *mappings, char *line)
{
	struct mapping mapping;

	if (!take_number(&line, 10, &mapping.time) ||
	    !take_id(&line, &mapping.pid) ||
	    !take_number(&line, 16, &mapping.start) ||
	    !take_number(&line, 16, &mapping.end) ||
	    !take_number(&line, 16, &mapping.offset))
		return false;
	mapping.build_id = strsep(&line, " ");
	mapping.path = line;
	if (!mapping.path || mapping.start >= mapping.end)
		return false;
	vec_push(&mappings->entries, (struct entry){ mapping });
	return true;
}

static bool parse_change(struct mappings *mappings, enum mapping_change kind,
			 char *line)
{
	struct change change = { .kind = kind };

	if (!take_number(&line, 10, &change.time) ||
	    !take_id(&line, &change.tid) || !take_id(&line, &change.other) ||
	    !change.tid != (kind >= ALL_LOST))
		return false;
	mappings->has_loss |= kind == ALL_LOST;
	if (kind == ALL_DROPPED)
		mappings->dropped_until = max_u64(mappings->dropped_until,
						  change.time);
	else
		vec_push(&mappings->changes, change);
	return true;
}

static bool parse_line(struct mappings *mappings, char *line)
{
	const char *word = strsep(&line, " ");
	size_t kind;

	if (streq(word, "map"))
		return parse_mapping(mappings, line);
	for (kind = 0; kind < ARRAY_SIZE(change_words); kind++)
		if (streq(word, change_words[kind]))
			return parse_change(mappings, kind, line);
	return false;
}

static int compare_changes(const void *left, const void *right)
{
	const struct change *a = left, *b = right;

	return compare_u64(a->tid, b->tid) ?: compare_u64(a->time, b->time);
}

static int compare_ranges(const struct mapping *a, const struct mapping *b)
{
	if (a->pid != b->pid)
		return compare_u64(a->pid, b->pid);
	return compare_u64(a->start, b->start) ?: compare_u64(a->end, b->end);
}

static int compare_entries(const void *left, const void *right)
{
	const struct mapping *a = &((const struct entry *)left)->mapping;
	const struct mapping *b = &((const struct entry *)right)->mapping;

	return compare_ranges(a, b) ?: compare_u64(a->time, b->time);
}

/* Lines that are not valid are skipped. */
struct mappings *mappings_parse(const char *text)
{
	struct mappings *mappings = xzalloc(sizeof(*mappings));
	struct entry *entry;
	char *rest, *line;

	rest = mappings->text = xstrdup(text);
	while ((line = strsep(&rest, "\n")))
		if (*line && (!rest || !parse_line(mappings, line)))
			mappings->is_damaged = true;

	vec_sort(&mappings->changes, compare_changes);
	vec_sort(&mappings->entries, compare_entries);
	vec_for_each(entry, &mappings->entries) {
		entry->reach = entry->mapping.end;
		if (entry > mappings->entries.items &&
		    entry[-1].mapping.pid == entry->mapping.pid)
			entry->reach = max_u64(entry->reach, entry[-1].reach);
	}
	return mappings;
}

bool mappings_are_damaged(const struct mappings *mappings)
{
	return mappings->is_damaged;
}

bool mappings_have_loss(const struct mappings *mappings)
{
	return mappings->has_loss;
}

/* Returns 0 if the recorder has dropped no lines. */
u64 mappings_dropped_until(const struct mappings *mappings)
{
	return mappings->dropped_until;
}

/* Returns the last change of @tid from @since to @time, or NULL. */
static const struct change *find_change(const struct mappings *mappings,
					s32 tid, u64 since, u64 time)
{
	const struct change key = { tid, time };
	const struct change *change = vec_find_last(&mappings->changes, &key,
						    compare_changes);

	return change && change->tid == tid && change->time >= since ? change :
								       NULL;
}

static const struct entry *find_entry(const struct mappings *mappings, s32 pid,
				      u64 start, u64 end, u64 time)
{
	const struct entry key = { { pid, time, start, end } };
	const struct entry *entry = vec_find_last(&mappings->entries, &key,
						  compare_entries);

	return entry && entry->mapping.pid == pid ? entry : NULL;
}

/*
 * Returns the last mapping of @address that @pid itself made from @since to
 * @time, or NULL. A library may be loaded many times at one address, so each
 * round handles all the mappings of one range.
 */
static const struct mapping *find_own(const struct mappings *mappings, s32 pid,
				      u64 since, u64 time, u64 address)
{
	const struct entry *last = find_entry(mappings, pid, address, ~0ull, 0);
	const struct mapping *found = NULL;

	while (last && last->reach > address) {
		const struct mapping *range = &last->mapping;
		const struct entry *entry =
			range->time <= time ?
				last :
				find_entry(mappings, pid, range->start,
					   range->end, time);

		if (range->end > address && entry &&
		    !compare_ranges(&entry->mapping, range) &&
		    entry->mapping.time >= since) {
			found = &entry->mapping;
			since = found->time;
		}
		last = find_entry(mappings, pid, range->start, range->end - 1,
				  ~0ull);
	}
	return found;
}

/* Returns the mapping that thread @tid had at @address at @time, or NULL. */
const struct mapping *mappings_find(const struct mappings *mappings, s32 tid,
				    u64 time, u64 address)
{
	const struct change *gap = find_change(mappings, 0, 0, time);
	u64 since = gap ? gap->time : 0;
	int i;

	for (i = 0; i < MAX_ANCESTORS; i++) {
		const struct change *change = find_change(mappings, tid, since,
							  time);
		const struct mapping *mapping =
			find_own(mappings, tid, change ? change->time : since,
				 time, address);

		if (mapping || !change || !change->other)
			return mapping;
		if (change->kind == TASK_FORK)
			time = change->time;
		tid = change->other;
	}
	return NULL;
}

void mappings_free(struct mappings *mappings)
{
	if (!mappings)
		return;
	free(mappings->text);
	free(mappings->changes.items);
	free(mappings->entries.items);
	free(mappings);
}
