// SPDX-License-Identifier: GPL-2.0-only
#include "format/json/recognize.h"

bool json_recognize(const char *path)
{
	return false;
}
