// SPDX-License-Identifier: GPL-2.0-only
#include "util/layout.h"
#include "util/log.h"

static bool is_3_4;

/* @source names the option or the variable in a message. */
int layout_choose(const char *source, const char *version)
{
	is_3_4 = streq(version, "3.4");
	if (!is_3_4 && !streq(version, "3.1"))
		return fail("%s takes 3.1 or 3.4, not '%s'", source, version);
	return 0;
}

bool layout_is_3_4(void)
{
	return is_3_4;
}
