// SPDX-License-Identifier: GPL-2.0-only
/* Tests the lookup of symbols for addresses whose code changes over time. */
#include "capture/code_map.h"
#include "ftrace/kallsyms.h"
#include "model/moves.h"
#include "unit.h"

#define CORE "ffffffff81000000 T _stext\nffffffff82000000 B _end\n"
#define AREA 0xffffffffc0000000

static void take(struct code_map *map, const char *modules, u64 since, u64 now)
{
	struct buf text __autobuf = {};

	buf_printf(&text, CORE "%s", modules);
	code_map_take_kallsyms(map, &text, since, now);
	CHECK(streq(text.data, CORE));
}

static void report(struct code_map *map, const char *name, u64 offset,
		   bool is_unloaded, u64 time)
{
	code_map_report(map,
			(struct symbol){ AREA + offset, AREA + offset + 0x40,
					 xasprintf("t %s\t[bpf]", name),
					 .is_unloaded = is_unloaded },
			time);
}

/*
 * Returns true if the address has the name @expected at @time. It looks the
 * name up with libtraceevent, as the trace readers do.
 */
static bool is_named(const struct code_map *map, u64 offset, u64 time,
		     const char *expected)
{
	struct tep_handle *tep = tep_alloc();
	struct buf text __autobuf = {};
	const char *name;
	bool is_right;

	buf_puts(&text, CORE);
	code_map_print(map, &text);
	tep_parse_kallsyms(tep, text.data);
	name = tep_find_function(tep,
				 moves_find(&map->moves, AREA + offset, time));
	is_right = streq(name ?: NO_SYMBOL, expected);
	tep_free(tep);
	return is_right;
}

TEST(an_address_has_the_name_of_its_time)
{
	static const char a[] =
		"ffffffffc0000100 t a2\t[a]\nffffffffc0000000 t a1\t[a]\n";
	struct code_map map = { .tracks_modules = true };

	take(&map, a, 10, 10);
	take(&map, "", 15, 15);
	take(&map, a, 20, 20);
	/*
	 * Unloading a module and loading it at the same address needs no struct
	 * move.
	 */
	CHECK(!map.moves.size && is_named(&map, 0x110, 12, "a2"));
	take(&map, "ffffffffc0000080 t b\t[b]\n", 30, 30);
	take(&map, a, 40, 50);

	CHECK(is_named(&map, 0x90, 29, "a1") &&
	      is_named(&map, 0x110, 29, "a2"));
	CHECK(is_named(&map, 0x90, 30, "b") && is_named(&map, 0x110, 39, "b"));
	CHECK(is_named(&map, 0x90, 45, NO_SYMBOL));
	CHECK(is_named(&map, 0x90, 50, "a1"));
	CHECK(is_named(&map, 0x100000, 50, NO_SYMBOL));
	CHECK(is_named(&map, -0x1000ull, 50, NO_SYMBOL));
	code_map_free(&map);
}

TEST(a_module_that_may_be_missed_gets_no_other_name)
{
	struct code_map map = {};

	take(&map, "ffffffffc0000000 t a\t[a]\n", 0, 10);
	take(&map, "", 10, 20);
	CHECK(is_named(&map, 8, 19, "a") && is_named(&map, 8, 20, NO_SYMBOL));
	code_map_free(&map);
}

TEST(init_functions_that_ftrace_remembers_name_no_later_code)
{
#define STAYS "ffffffffc0100000 t a\t[a]\nffffffffc0200000 t z\t[z]\n"
#define REMEMBERED "ffffffffc0000020 t a_init\t[a]\n"
	struct code_map map = { .tracks_modules = true };

	take(&map, STAYS REMEMBERED, 10, 10);
	take(&map, "ffffffffc0000000 t b_init\t[b]\n" STAYS REMEMBERED, 20, 20);
	take(&map, STAYS REMEMBERED, 30, 30);
	CHECK(is_named(&map, 0x28, 5, "a_init") &&
	      is_named(&map, 0x28, 25, "b_init"));
	code_map_free(&map);
}

TEST(endless_programs_take_bounded_memory)
{
	struct code_map map = { .has_bpf_reports = true };
	u64 time;

	/*
	 * The program "old" was loaded before the recording, and is unloaded
	 * before kallsyms is read.
	 */
	report(&map, "old", 0, true, 1);
	report(&map, "new", 0x10, false, 2);
	take(&map,
	     "ffffffffc0000010 t new\t[bpf]\nffffffffc0000100 t stays\t[bpf]\n",
	     3, 3);
	CHECK(is_named(&map, 0x20, 0, "old") && is_named(&map, 0x20, 2, "new"));

	for (time = 10; time < MAX_MOVES + 100; time++)
		report(&map, time % 2 ? "odd" : "even", 0x10, false, time);
	CHECK(map.moves.size < 200 * sizeof(struct move));
	CHECK(is_named(&map, 0x20, 11, NO_SYMBOL));
	CHECK(is_named(&map, 0x20, MAX_MOVES + 51, "odd"));
	CHECK(is_named(&map, 0x110, 11, "stays"));
	code_map_free(&map);
}

TEST(only_an_address_of_all_zeros_is_hidden)
{
	CHECK(kallsyms_has_addresses("c000000000000000 T _stext\n"));
	CHECK(kallsyms_has_addresses("00000000 A first\nc1000000 T _stext\n"));
	CHECK(!kallsyms_has_addresses("0000000000000000 T _stext\n"));
	CHECK(!kallsyms_has_addresses(""));
}
