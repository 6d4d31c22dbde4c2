/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Classifies what exists at a path. ringtap may rename or remove a trace, but
 * must leave the user's other files (PATH_OTHER) alone.
 */
#ifndef RINGTAP_OUTPUT_PATH_KIND_H
#define RINGTAP_OUTPUT_PATH_KIND_H

enum path_kind {
	PATH_MISSING,
	PATH_EMPTY_DIRECTORY,
	PATH_EMPTY_FILE,
	PATH_TRACE,
	PATH_OTHER,
};

enum path_kind path_kind_of(const char *path);

#endif /* RINGTAP_OUTPUT_PATH_KIND_H */
