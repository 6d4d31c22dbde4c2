/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_VERSION_H
#define RINGTAP_VERSION_H

/*
 * The release version of the module and the program. The two may differ in this
 * version, as long as their RINGTAP_ABI_VERSION is the same.
 */
#define RINGTAP_VERSION "0.1.0"

#endif /* RINGTAP_VERSION_H */
