// SPDX-License-Identifier: GPL-2.0-only
/*
 * Several symbols can have one address. For an address inside them, libtraceevent
 * finds the one that sorts last. For their first address, it finds the one that its
 * binary search meets first, which depends on the size of the table. This file
 * repeats that search, so that a smaller table does not rename a function.
 */
#include <ctype.h>

#include "format/dat/address_table.h"
#include "util/sort.h"

#define MAX_ADDRESS_DIGITS 16
/* The length of " T ", between a symbol's address and its name. */
#define TYPE_LENGTH 3

/* The lines of the reduced table, in the order of the search. */
struct choice {
	const struct address_line **items;
	size_t count;
};

static int by_address(const void *left, const void *right)
{
	const struct address_line *a = left, *b = right;

	return compare_u64(a->address, b->address);
}

/* libtraceevent reverses the lines, and glibc's sort then keeps equal ones in order. */
static int in_search_order(const void *left, const void *right)
{
	const struct address_line *a = left, *b = right;

	return by_address(a, b) ?: compare_u64(b->offset, a->offset);
}

/* Returns false if the line does not have the form that the kernel writes. */
static bool add_line(struct address_table *table, const char *line)
{
	char *rest;
	u64 address = strtoull(line, &rest, 16);

	if (!isxdigit((u8)*line))
		return false;
	if (table->is_symbols) {
		if (rest - line > MAX_ADDRESS_DIGITS || rest[0] != ' ' ||
		    !isgraph((u8)rest[1]) || rest[2] != ' ' ||
		    !isgraph((u8)rest[TYPE_LENGTH]))
			return false;
		/* libtraceevent ignores absolute symbols, and ARM's markers. */
		if (toupper((u8)rest[1]) == 'A' || rest[TYPE_LENGTH] == '$')
			return true;
	} else if (!starts_with(rest, " : ")) {
		return false;
	}
	vec_push(&table->lines,
		 (struct address_line){ address, line - table->text->data });
	return true;
}

/* A text with a line of another form is kept whole. */
void address_table_init(struct address_table *table, const struct buf *text,
			bool is_symbols)
{
	const char *line = buf_text(text);

	*table = (struct address_table){ text, is_symbols };
	for (; *(line += strspn(line, "\n")) && !table->keeps_all;
	     line = strchrnul(line, '\n'))
		table->keeps_all = !add_line(table, line);
	vec_sort(&table->lines, in_search_order);
}

/* Keeps what is needed to look up @address, which may be any number. */
void address_table_keep(struct address_table *table, u64 address)
{
	struct address_line key = { address }, *line = table->recent, *last;

	if (!table->lines.count || address < table->lines.items[0].address)
		return;
	last = table->lines.items + table->lines.count - 1;
	/* Most numbers that are not addresses fall into one wide gap. */
	if (!line || address < line->address ||
	    (line != last && address >= line[1].address))
		line = (struct address_line *)vec_find_last(&table->lines, &key,
							    by_address);
	table->recent = line;
	line->is_looked_up |= address == line->address;
	/* The last symbol has no end, so only its first address has a name. */
	if (table->is_symbols && line != last) {
		line->is_kept |= address != line->address;
		line[1].is_end = true;
	}
}

/* Keeps the symbols whose names are keys of @names. */
void address_table_keep_names(struct address_table *table,
			      const struct map *names)
{
	struct address_line *line;

	vec_for_each(line, &table->lines) {
		const char *name = strchr(table->text->data + line->offset,
					  ' ') +
				   TYPE_LENGTH;

		if (map_find(names, name, strcspn(name, " \t\r\n")))
			line->is_kept = true;
	}
}

/* Returns which index from @first to @last a binary search of @count meets first. */
static size_t first_probe(size_t count, size_t first, size_t last)
{
	size_t low = 0, high = count;

	for (;;) {
		size_t middle = low + (high - low) / 2;

		if (middle < first)
			low = middle + 1;
		else if (middle > last)
			high = middle;
		else
			return middle;
	}
}

/*
 * The lines of @choice from @start on have one address. This puts copies of @wanted
 * before them, until a search of @total lines finds it. If @is_last, the caller
 * will repeat the last line until there are @total.
 */
static void make_found(struct choice *choice, size_t start, size_t total,
		       bool is_last, const struct address_line *wanted)
{
	if (choice->count == start)
		vec_push(choice, wanted);
	while (choice->count <= total) {
		size_t last = choice->count - 1;
		size_t found = first_probe(total, start,
					   is_last ? total - 1 : last);

		if (choice->items[min_u64(found, last)] == wanted)
			return;
		vec_push(choice, wanted);
		memmove(choice->items + start + 1, choice->items + start,
			(last + 1 - start) *
				sizeof(const struct address_line *));
		choice->items[start] = wanted;
	}
}

/* The result is valid only if it has no more than @total lines. */
static void choose(const struct address_table *table, size_t total,
		   struct choice *choice)
{
	const struct address_line *lines = table->lines.items;
	size_t count = table->lines.count, first, end;

	choice->count = 0;
	for (first = 0; first < count; first = end) {
		size_t start = choice->count;

		for (end = first;
		     end < count && lines[end].address == lines[first].address;
		     end++)
			if (lines[end].is_kept)
				vec_push(choice, &lines[end]);
		if (lines[end - 1].is_looked_up)
			make_found(choice, start, total, end == count,
				   &lines[first_probe(count, first, end - 1)]);
		else if (lines[first].is_end && choice->count == start)
			vec_push(choice, &lines[end - 1]);
	}
}

/* Prints the lines of each address in reverse, which gives the search its order. */
static void print_choice(const struct choice *choice, const char *text,
			 struct buf *out)
{
	size_t first, end, i;

	for (first = 0; first < choice->count; first = end) {
		for (end = first;
		     end < choice->count &&
		     !by_address(choice->items[end], choice->items[first]);)
			end++;
		for (i = end; i-- > first;) {
			const char *line = text + choice->items[i]->offset;

			buf_add(out, line, strcspn(line, "\n"));
			buf_puts(out, "\n");
		}
	}
}

void address_table_print(const struct address_table *table, struct buf *out)
{
	struct choice choice = {};
	size_t least, total;

	if (table->keeps_all) {
		buf_add(out, table->text->data, table->text->size);
		return;
	}
	/*
	 * The copies depend on the number of lines, so fix that number first, and
	 * double the room for copies until they fit.
	 */
	choose(table, 0, &choice);
	least = choice.count;
	for (total = least;; total += total - least + 1) {
		choose(table, total, &choice);
		if (choice.count <= total)
			break;
	}
	while (choice.count && choice.count < total)
		vec_push(&choice, choice.items[choice.count - 1]);
	print_choice(&choice, table->text->data, out);
	free(choice.items);
}

void address_table_free(struct address_table *table)
{
	free(table->lines.items);
}
