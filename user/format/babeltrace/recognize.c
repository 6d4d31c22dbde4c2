// SPDX-License-Identifier: GPL-2.0-only
#include "format/babeltrace/recognize.h"

bool babeltrace_recognize(const char *path)
{
	return false;
}
