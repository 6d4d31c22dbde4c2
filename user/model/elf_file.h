/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads programs and shared libraries. This is the only file that uses libelf
 * and libdw. Its functions log nothing. Those that return a text return NULL on
 * success, or else the cause of the failure.
 */
#ifndef RINGTAP_MODEL_ELF_FILE_H
#define RINGTAP_MODEL_ELF_FILE_H

#include "util/buf.h"

/**
 * struct elf_function - a function's symbol
 * @offset: where the function begins in the file
 * @size: its size in bytes, or 0 if the symbol does not give it
 * @name: its name. "@@VERSION" follows it for the default version of a
 *        function, and "@VERSION" for any other version.
 * @is_local: other files cannot call it by this name
 * @is_indirect: it is an IFUNC, which only chooses the function to call
 */
struct elf_function {
	u64 offset;
	u64 size;
	char *name;
	bool is_local;
	bool is_indirect;
};

struct elf_functions {
	struct elf_function *items;
	size_t count;
};

/* Fails in a build without libdw, as all the functions below then do. */
const char *elf_file_check_build(void);
const char *elf_file_open(const char *path, int *fd);
const char *elf_file_read_build_id(int fd, struct buf *hex);
const char *elf_file_read_functions(int fd, struct elf_functions *functions);
bool elf_file_imports(int fd, const char *name);
void elf_functions_free(struct elf_functions *functions);

#endif /* RINGTAP_MODEL_ELF_FILE_H */
