/* SPDX-License-Identifier: GPL-2.0-only */
/* Compares the TEXT_UNAME of two traces. */
#ifndef RINGTAP_MODEL_UNAME_H
#define RINGTAP_MODEL_UNAME_H

#include "util/mem.h"

enum uname_match {
	UNAME_DIFFERS,
	/* No word differs, but one of the two does not name its host. */
	UNAME_MAY_MATCH,
	UNAME_MATCHES,
};

enum uname_match uname_compare(const char *a, const char *b);
size_t uname_count_known(const char *uname);

#endif /* RINGTAP_MODEL_UNAME_H */
