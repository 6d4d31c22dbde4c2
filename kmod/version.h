/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_VERSION_H
#define RINGTAP_VERSION_H

/* Of the module and the program. RINGTAP_ABI_VERSION is what has to match. */
#define RINGTAP_VERSION "0.1.0"

#endif /* RINGTAP_VERSION_H */
