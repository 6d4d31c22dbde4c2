// SPDX-License-Identifier: GPL-2.0-only
#include "format/perfetto/recognize.h"

bool perfetto_recognize(const char *path)
{
	return false;
}
