// SPDX-License-Identifier: GPL-2.0-only
#include "model/elf_file.h"
#include "model/mappings.h"
#include "model/user_symbols.h"
#include "util/io.h"
#include "util/log.h"
#include "util/map.h"
#include "util/sort.h"

/**
 * struct mapped_file - a file that the trace names
 * @path: its path when it was recorded
 * @build_id: its build id when it was recorded
 * @functions: sorted by offset; empty if the file on this machine is not usable
 * @names: the names that were returned so far, by their offsets
 */
struct mapped_file {
	char *path;
	char *build_id;
	struct elf_functions functions;
	struct map names;
};

struct user_symbols {
	const struct trace *trace;
	/* This is NULL until a name is needed. */
	struct mappings *mappings;
	bool has_warned;
	bool has_warned_of_drop;
	/* The key of a &struct mapped_file is its build id and its path. */
	struct map files;
	struct buf key;
};

struct user_symbols *user_symbols_open(const struct trace *trace)
{
	struct user_symbols *symbols = xzalloc(sizeof(*symbols));

	symbols->trace = trace;
	return symbols;
}

static int compare_offsets(const void *left, const void *right)
{
	const struct elf_function *a = left, *b = right;

	return compare_u64(a->offset, b->offset);
}

/*
 * A function can have several names. The one that its callers use sorts last,
 * where the search finds it: "read", and not "__libc_read".
 */
static int compare_functions(const void *left, const void *right)
{
	const struct elf_function *a = left, *b = right;
	size_t a_underscores = strspn(a->name, "_");
	size_t b_underscores = strspn(b->name, "_");

	if (a->offset != b->offset)
		return compare_offsets(a, b);
	if (!a->size != !b->size)
		return compare_u64(a->size, b->size);
	if (a->is_local != b->is_local)
		return b->is_local - a->is_local;
	if (a_underscores != b_underscores)
		return compare_u64(b_underscores, a_underscores);
	return compare_u64(strcspn(b->name, "@"), strcspn(a->name, "@")) ?:
		       strcmp(b->name, a->name);
}

/* Returns NULL, or the reason why the file gives no names. */
static const char *read_functions(struct mapped_file *file)
{
	struct buf build_id __autobuf = {};
	int fd __autoclose = -1;
	const char *problem;

	if (streq(file->build_id, BUILD_ID_UNKNOWN))
		return "the recorder could not read its build id";
	problem = elf_file_open(file->path, &fd) ?:
			  elf_file_read_build_id(fd, &build_id);
	if (problem)
		return problem;
	if (!streq(build_id.size ? build_id.data : BUILD_ID_NONE,
		   file->build_id))
		return "its build id differs from the recorded one";
	problem = elf_file_read_functions(fd, &file->functions);
	vec_sort(&file->functions, compare_functions);
	return problem;
}

static struct mapped_file *get_file(struct user_symbols *symbols,
				    const struct mapping *mapping)
{
	struct buf *key = &symbols->key;
	struct mapped_file *file;
	const char *problem;

	buf_resize(key, 0);
	buf_add(key, mapping->build_id, strlen(mapping->build_id) + 1);
	buf_puts(key, mapping->path);
	file = map_find(&symbols->files, key->data, key->size);
	if (file)
		return file;
	file = xzalloc(sizeof(*file));
	file->path = xstrdup(mapping->path);
	file->build_id = xstrdup(mapping->build_id);
	map_add(&symbols->files, key->data, key->size, file);

	problem = *file->path == '/' ? read_functions(file) : NULL;
	if (problem)
		warning("cannot name the functions of %s: %s", file->path,
			problem);
	else if (file->functions.count && streq(file->build_id, BUILD_ID_NONE))
		warning("%s has no build id, so its names are wrong if it has changed since the recording; link it with -Wl,--build-id",
			file->path);
	return file;
}

static void print_name(struct buf *name, const struct mapped_file *file,
		       u64 offset)
{
	const struct elf_function key = { offset };
	const struct elf_function *function =
		vec_find_last(&file->functions, &key, compare_offsets);
	const char *file_name = basename(file->path);

	if (function && offset - function->offset < (function->size ?: 1))
		buf_add_visible(name, function->name,
				strcspn(function->name, "@"), "");
	if (name->size)
		return;
	buf_add_name(name, file_name);
	buf_printf(name, "+0x%llx", offset);
}

static const char *get_name(struct mapped_file *file, u64 offset)
{
	const char *known = map_find(&file->names, &offset, sizeof(offset));
	struct buf name = {};

	if (known)
		return known;
	print_name(&name, file, offset);
	map_add(&file->names, &offset, sizeof(offset), name.data);
	return name.data;
}

static void parse_mappings(struct user_symbols *symbols)
{
	symbols->mappings =
		mappings_parse(buf_text(&symbols->trace->texts[TEXT_MAPPINGS]));
	if (symbols->has_warned)
		return;
	if (mappings_are_damaged(symbols->mappings))
		warning("the trace's list of mappings is damaged, so user stacks may have missing or wrong names");
	else if (symbols->trace->ends_early)
		warning("the recorder did not complete the trace's list of mappings, so user stacks may have missing or wrong names");
	else if (mappings_have_loss(symbols->mappings))
		warning("the recorder lost some changes of mappings, so some user stacks have no names");
	else
		return;
	symbols->has_warned = true;
}

const char *user_symbols_find(struct user_symbols *symbols, s32 tid, u64 ticks,
			      u64 address)
{
	const struct mapping *mapping;

	if (!symbols->mappings)
		parse_mappings(symbols);
	mapping = mappings_find(symbols->mappings, tid, ticks, address);
	if (!mapping && !symbols->has_warned_of_drop &&
	    ticks < mappings_dropped_until(symbols->mappings)) {
		warning("the recorder had too many mappings to keep, so the oldest user stacks have no names");
		symbols->has_warned_of_drop = true;
	}
	if (!mapping || !*mapping->path)
		return NULL;
	return get_name(get_file(symbols, mapping),
			address - mapping->start + mapping->offset);
}

void user_symbols_refresh(struct user_symbols *symbols)
{
	mappings_free(symbols->mappings);
	symbols->mappings = NULL;
}

static void free_file(void *node)
{
	struct mapped_file *file = node;

	map_clear(&file->names, free);
	elf_functions_free(&file->functions);
	free(file->path);
	free(file->build_id);
	free(file);
}

void user_symbols_close(struct user_symbols *symbols)
{
	if (!symbols)
		return;
	map_clear(&symbols->files, free_file);
	buf_free(&symbols->key);
	mappings_free(symbols->mappings);
	free(symbols);
}
