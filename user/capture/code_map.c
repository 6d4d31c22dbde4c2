// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "capture/code_map.h"
#include "model/moves.h"
#include "util/log.h"
#include "util/sort.h"

/*
 * If a module's next symbol is further away than this, it is assumed to be in a
 * separate memory region.
 */
#define LARGEST_FUNCTION (64 * KIB)
#define MAX_MOVED_TEXT (32 * MIB)

static void free_list(struct symbol_list *list)
{
	struct symbol *symbol;

	vec_for_each(symbol, list)
		free(symbol->text);
	free(list->items);
	*list = (struct symbol_list){};
}

/* Returns how many symbols start below @address. */
static size_t count_below(const struct symbol_list *list, u64 address)
{
	size_t low = 0, high = list->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (list->items[middle].start < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static struct symbol *find_same(const struct symbol_list *list,
				const struct symbol *symbol)
{
	size_t i = count_below(list, symbol->start);

	for (; i < list->count && list->items[i].start == symbol->start; i++)
		if (streq(list->items[i].text, symbol->text))
			return &list->items[i];
	return NULL;
}

static bool overlaps(const struct symbol_list *list, u64 start, u64 end,
		     bool only_new)
{
	size_t i = count_below(list, end);

	for (; i && list->items[i - 1].end > start; i--)
		if (!only_new || list->items[i - 1].is_new)
			return true;
	return false;
}

/*
 * Moves all symbols of @more into @list, and shortens each symbol that would
 * overlap the next.
 */
static void merge(struct symbol_list *list, struct symbol_list *more)
{
	struct symbol_list all = {};
	size_t i = 0, j = 0;
	u64 next = ~0ull;

	while (i < list->count || j < more->count) {
		if (j == more->count ||
		    (i < list->count &&
		     list->items[i].start < more->items[j].start))
			vec_push(&all, list->items[i++]);
		else
			vec_push(&all, more->items[j++]);
	}
	for (i = all.count; i--;) {
		if (i + 1 < all.count &&
		    all.items[i + 1].start > all.items[i].start)
			next = all.items[i + 1].start;
		all.items[i].end = min_u64(all.items[i].end, next);
	}
	free(list->items);
	free(more->items);
	*list = all;
	*more = (struct symbol_list){};
}

static void print_line(struct buf *out, u64 address, const char *text)
{
	buf_printf(out, "%016llx %s\n", address, text);
}

/*
 * Trace readers assume that a symbol extends to the next symbol. So print a
 * NO_SYMBOL line at the start of each gap. A nonzero @tag is applied to the
 * addresses.
 */
static void print_list(struct buf *out, const struct symbol_list *list, u32 tag)
{
	const struct symbol *symbol;

	vec_for_each(symbol, list) {
		u64 shift = tag ? tag_address(symbol->start, tag) -
					    symbol->start :
				  0;

		print_line(out, symbol->start + shift, symbol->text);
		if (symbol + 1 == list->items + list->count ||
		    symbol[1].start > symbol->end)
			print_line(out, symbol->end + shift, "t " NO_SYMBOL);
	}
}

static void add_move(struct code_map *map, struct move move)
{
	struct move *span;

	if (!map->moves.size)
		buf_add(&map->moves, &(struct move){ move.start },
			sizeof(move));
	buf_add(&map->moves, &move, sizeof(move));
	span = (struct move *)map->moves.data;
	span->start = min_u64(span->start, move.start);
	span->end = max_u64(span->end, move.end);
}

static void add_moves(struct code_map *map, const struct symbol_list *list,
		      u64 until, u32 tag)
{
	const struct symbol *symbol, *first = list->items;

	vec_for_each(symbol, list) {
		if (symbol + 1 < list->items + list->count &&
		    symbol[1].start <= symbol->end)
			continue;
		add_move(map, (struct move){ first->start, symbol->end, until,
					     tag });
		first = symbol + 1;
	}
}

/*
 * Limits the memory that a long recording uses. At the limit, all moves are
 * dropped, and earlier events in their range get no name instead of a wrong
 * name.
 */
static void limit_moves(struct code_map *map, u64 now)
{
	struct move all;

	if (map->moves.size / sizeof(all) <= MAX_MOVES &&
	    map->moved.size <= MAX_MOVED_TEXT)
		return;
	warning("so much code has been unloaded that earlier events in modules and BPF programs lose their names");
	all = *(struct move *)map->moves.data;
	buf_free(&map->moves);
	buf_free(&map->moved);
	map->last_tag = 0;
	add_move(map, (struct move){ all.start, all.end, now, TAG_OF_NO_NAME });
}

/*
 * Moves the unloaded symbols in @list to tagged addresses, and frees @list.
 * Events up to @since get these symbols. Events from @since to @now get no
 * name, because it is unknown which code was loaded then.
 */
static void relocate(struct code_map *map, struct symbol_list *list, u64 since,
		     u64 now)
{
	if (!list->count)
		return;
	print_list(&map->moved, list, ++map->last_tag);
	add_moves(map, list, since, map->last_tag);
	if (since < now)
		add_moves(map, list, now, TAG_OF_NO_NAME);
	free_list(list);
	limit_moves(map, now);
}

/*
 * Adds the symbols in @seen to the map, which takes ownership of them. Those
 * that are new were loaded between @since and @now.
 */
static void update(struct code_map *map, struct symbol_list *seen, u64 since,
		   u64 now)
{
	struct symbol_list kept = {}, replaced = {}, unwatched = {};
	struct symbol *old, *same;

	vec_for_each(old, &map->symbols) {
		same = find_same(seen, old);
		if (!same)
			continue;
		same->is_new = old->is_unloaded && !same->is_unloaded;
		if (!same->is_new)
			same->end = min_u64(same->end, old->end);
	}
	vec_for_each(old, &map->symbols) {
		if (find_same(seen, old))
			free(old->text);
		else if (old->is_unloaded &&
			 overlaps(seen, old->start, old->end, true))
			vec_push(&replaced, *old);
		else if (old->is_unloaded && old->is_module &&
			 !map->tracks_modules)
			vec_push(&unwatched, *old);
		else
			vec_push(&kept, *old);
	}
	relocate(map, &replaced, since, now);
	relocate(map, &unwatched, now, now);
	merge(&kept, seen);
	free(map->symbols.items);
	map->symbols = kept;
}

static int compare_starts(const void *a, const void *b)
{
	const struct symbol *x = a, *y = b;

	return compare_u64(x->start, y->start);
}

static bool is_code(const struct symbol *symbol)
{
	return strchr("tTwW", *symbol->text);
}

/*
 * Sorts @list and estimates where each symbol ends, because kallsyms has no
 * sizes. The last symbol of a memory region extends to the end of its page. It
 * covers the next page too, unless a module that ringtap did not see could be
 * there.
 */
static void sort_and_measure(const struct code_map *map,
			     struct symbol_list *list)
{
	u64 page = sysconf(_SC_PAGESIZE);
	size_t i;

	vec_sort(list, compare_starts);
	for (i = list->count; i--;) {
		struct symbol *symbol = &list->items[i];
		const struct symbol *next = i + 1 < list->count ? symbol + 1 :
								  NULL;
		bool is_contiguous = next &&
				     next->start - symbol->start <=
					     LARGEST_FUNCTION &&
				     is_code(next) == is_code(symbol) &&
				     streq(strchr(next->text, '\t'),
					   strchr(symbol->text, '\t'));

		/*
		 * A BPF program has only one symbol, and may be larger than a
		 * page.
		 */
		if (is_contiguous || strstr(symbol->text, "\t[bpf]"))
			symbol->end = symbol->start + LARGEST_FUNCTION;
		else
			symbol->end = round_up(symbol->start + 1, page) +
				      (map->tracks_modules ? page : 0);
		if (next)
			symbol->end = next->start == symbol->start ?
					      next->end :
					      min_u64(symbol->end, next->start);
	}
}

/*
 * kallsyms lists the symbols of each module together. If a module appears a
 * second time, those symbols are its init functions: ftrace remembers them
 * after their memory is freed. They are added to @freed, and all others to
 * @present.
 */
static void parse(const struct code_map *map, char *lines,
		  struct symbol_list *present, struct symbol_list *freed)
{
	struct strings owners = {};
	const char *last_owner = "";
	bool is_repeated = false;
	char *line, *text;

	while ((line = strsep(&lines, "\n"))) {
		u64 start = strtoull(line, &text, 16);
		const char *owner = strchr(text, '\t');
		bool is_module;

		if (!owner || *text != ' ' || text[1] == 'a' || text[1] == 'A')
			continue;
		is_module = !streq(owner, "\t[bpf]") &&
			    !starts_with(owner, "\t[__builtin__");
		if (!streq(owner, last_owner)) {
			is_repeated = is_module && strings_have(&owners, owner);
			strings_add(&owners, owner);
			last_owner = owner;
		}
		vec_push(is_repeated ? freed : present,
			 (struct symbol){ start, 0, xstrdup(text + 1),
					  is_module, is_repeated, true });
	}
	strings_free(&owners);
	sort_and_measure(map, present);
	sort_and_measure(map, freed);
}

/*
 * Drops from @list the symbols of BPF programs and trampolines that
 * code_map_report() covers, because its reports have exact sizes and times.
 * After the first read of kallsyms, it covers all of them.
 */
static void drop_reported(const struct code_map *map, struct symbol_list *list)
{
	struct symbol *symbol;
	size_t kept = 0;

	vec_for_each(symbol, list) {
		if (!symbol->is_module &&
		    (map->core_end || overlaps(&map->symbols, symbol->start,
					       symbol->start + 1, false)))
			free(symbol->text);
		else
			list->items[kept++] = *symbol;
	}
	list->count = kept;
}

/*
 * Adds the unloaded symbols in @list whose address no known symbol covers, and
 * frees @list.
 */
static void add_unloaded(struct code_map *map, struct symbol_list *list)
{
	struct symbol_list isolated = {};
	struct symbol *symbol;

	vec_for_each(symbol, list) {
		if (overlaps(&map->symbols, symbol->start, symbol->start + 1,
			     false))
			free(symbol->text);
		else
			vec_push(&isolated, *symbol);
	}
	free(list->items);
	merge(&map->symbols, &isolated);
}

static char *start_of_line(const struct buf *text, char *at)
{
	while (at > text->data && at[-1] != '\n')
		at--;
	return at;
}

/**
 * code_map_take_kallsyms() - update the map from a new read of kallsyms
 * @map: the map to update
 * @text: all of kallsyms, not empty; truncated to the core kernel's symbols
 * @since: no newly loaded code ran before this time
 * @now: no unloaded code ran after this time
 */
void code_map_take_kallsyms(struct code_map *map, struct buf *text, u64 since,
			    u64 now)
{
	char *owner = strstr(text->data, "\t[");
	char *rest = owner ? start_of_line(text, owner) :
			     text->data + text->size;
	struct symbol_list present = {}, freed = {};
	struct symbol *old;

	parse(map, rest, &present, &freed);
	if (map->has_bpf_reports)
		drop_reported(map, &present);
	vec_for_each(old, &map->symbols)
		if (old->is_module || !map->has_bpf_reports)
			old->is_unloaded |= !find_same(&present, old);
	update(map, &present, since, now);
	if (map->core_end)
		free_list(&freed);
	else
		add_unloaded(map, &freed);

	map->core_end = strtoull(start_of_line(text, rest - 1), NULL, 16) + 1;
	buf_resize(text, rest - text->data);
}

/*
 * Records that a BPF program or a trampoline was loaded or unloaded at @time.
 * Takes ownership of @symbol.text.
 */
void code_map_report(struct code_map *map, struct symbol symbol, u64 time)
{
	struct symbol_list *known = &map->symbols, one = {};
	size_t i = count_below(known, symbol.start);
	bool is_known = false;

	/*
	 * Any known symbol that starts in this range was unloaded, even without
	 * a report.
	 */
	for (; i < known->count && known->items[i].start < symbol.end; i++) {
		known->items[i].is_unloaded = true;
		is_known = true;
	}
	if (symbol.is_unloaded && is_known) {
		free(symbol.text);
		return;
	}
	symbol.is_new = true;
	vec_push(&one, symbol);
	update(map, &one, time, time);
}

/*
 * Appends the map's symbols to @kallsyms, which holds the core kernel's
 * symbols.
 */
void code_map_print(const struct code_map *map, struct buf *kallsyms)
{
	if (!map->symbols.count && !map->moved.size)
		return;
	print_line(kallsyms, map->core_end, "t " NO_SYMBOL);
	print_list(kallsyms, &map->symbols, 0);
	buf_puts(kallsyms, buf_text(&map->moved));
}

void code_map_free(struct code_map *map)
{
	free_list(&map->symbols);
	buf_free(&map->moved);
	buf_free(&map->moves);
}
