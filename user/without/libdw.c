// SPDX-License-Identifier: GPL-2.0-only
/* Replaces model/elf_file.c in a build without libdw. */
#include "model/elf_file.h"

#define MISSING "this ringtap was built without libdw, which reads programs"

const char *elf_file_check_build(void)
{
	return MISSING;
}

const char *elf_file_open(const char *path, int *fd)
{
	*fd = -1;
	return MISSING;
}

const char *elf_file_read_build_id(int fd, struct buf *hex)
{
	return MISSING;
}

const char *elf_file_read_functions(int fd, struct elf_functions *functions)
{
	return MISSING;
}

bool elf_file_imports(int fd, const char *name)
{
	return false;
}

/* No function is ever read, so there is nothing to free. */
void elf_functions_free(struct elf_functions *functions)
{
}
