// SPDX-License-Identifier: GPL-2.0-only
/* The names of addresses. */
#include "ftrace/kallsyms.h"
#include "unit.h"

TEST(only_an_address_of_all_zeros_is_hidden)
{
	CHECK(kallsyms_has_addresses("c000000000000000 T _stext\n"));
	CHECK(kallsyms_has_addresses("00000000 A first\nc1000000 T _stext\n"));
	CHECK(!kallsyms_has_addresses("0000000000000000 T _stext\n"));
	CHECK(!kallsyms_has_addresses(""));
}
