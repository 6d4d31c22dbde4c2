// SPDX-License-Identifier: GPL-2.0-only
#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "model/elf_file.h"
#include "util/io.h"

#define NOT_ELF "it is not an ELF program or library"
/* A symbol's version number has this bit unless it is the default version. */
#define VERSION_HIDDEN 0x8000

/* The parts of a file that are loaded as code. */
struct segments {
	GElf_Phdr *items;
	size_t count;
};

const char *elf_file_check_build(void)
{
	return NULL;
}

/*
 * Opens @path, which may come from an untrusted trace. Opening a device can have
 * side effects, so the type is checked first. A file of /proc or tracefs can
 * block its reader or lose what is read; such files have the size 0.
 */
const char *elf_file_open(const char *path, int *fd)
{
	struct stat status;

	*fd = -1;
	if (stat(path, &status))
		return strerror(errno);
	if (!S_ISREG(status.st_mode))
		return "it is not a regular file";
	if (!status.st_size)
		return NOT_ELF;
	*fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	return *fd < 0 ? strerror(errno) : NULL;
}

/* Returns NULL unless @fd is a program or a shared library. */
static Elf *begin_elf(int fd)
{
	GElf_Ehdr header;
	Elf *elf;

	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	if (gelf_getehdr(elf, &header) &&
	    (header.e_type == ET_EXEC || header.e_type == ET_DYN))
		return elf;
	elf_end(elf);
	return NULL;
}

/* Appends the file's build id to @hex, if it has one. */
const char *elf_file_read_build_id(int fd, struct buf *hex)
{
	Elf *elf = begin_elf(fd);
	const void *id;
	ssize_t size;

	if (!elf)
		return NOT_ELF;
	size = dwelf_elf_gnu_build_id(elf, &id);
	if (size > 0)
		buf_add_hex(hex, id, size);
	elf_end(elf);
	return NULL;
}

static void read_segments(Elf *elf, struct segments *segments)
{
	GElf_Phdr segment;
	int i;

	for (i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
			vec_push(segments, segment);
}

static void add_function(struct elf_functions *functions,
			 const struct segments *segments,
			 const GElf_Sym *symbol, const char *name)
{
	int type = GELF_ST_TYPE(symbol->st_info);
	struct elf_function function = {
		.size = symbol->st_size,
		.is_local = GELF_ST_BIND(symbol->st_info) == STB_LOCAL,
		.is_indirect = type == STT_GNU_IFUNC,
	};
	const GElf_Phdr *segment;

	if ((type != STT_FUNC && type != STT_GNU_IFUNC) ||
	    symbol->st_shndx == SHN_UNDEF || !*name)
		return;
	vec_for_each(segment, segments) {
		u64 distance = symbol->st_value - segment->p_vaddr;

		if (distance >= segment->p_filesz)
			continue;
		function.offset = segment->p_offset + distance;
		function.name = xstrdup(name);
		vec_push(functions, function);
		return;
	}
}

/* Returns the data of the first section of @type, or NULL. */
static Elf_Data *find_section(Elf *elf, u32 type, GElf_Shdr *header)
{
	Elf_Scn *section = NULL;

	while ((section = elf_nextscn(elf, section)))
		if (gelf_getshdr(section, header) && header->sh_type == type)
			return elf_getdata(section, NULL);
	return NULL;
}

/* Returns the name of the version with @number, or NULL. */
static const char *find_version(Elf *elf, u32 number)
{
	GElf_Shdr header;
	Elf_Data *data = find_section(elf, SHT_GNU_verdef, &header);
	GElf_Verdef version;
	GElf_Verdaux name;
	u64 at = 0;

	while (data && at < data->d_size &&
	       gelf_getverdef(data, (int)at, &version)) {
		if (version.vd_ndx == number &&
		    gelf_getverdaux(data, (int)(at + version.vd_aux), &name))
			return elf_strptr(elf, header.sh_link, name.vda_name);
		if (!version.vd_next)
			break;
		at += version.vd_next;
	}
	return NULL;
}

/* libdw does not give the versions of symbols, so libelf reads this table. */
static void add_dynamic_symbols(Elf *elf, const struct segments *segments,
				struct elf_functions *functions)
{
	GElf_Shdr header;
	Elf_Data *versions = find_section(elf, SHT_GNU_versym, &header);
	Elf_Data *symbols = find_section(elf, SHT_DYNSYM, &header);
	struct buf name __autobuf = {};
	GElf_Sym symbol;
	int i;

	for (i = 0; symbols && gelf_getsym(symbols, i, &symbol); i++) {
		const char *version = NULL;
		GElf_Versym number;

		if (gelf_getversym(versions, i, &number) &&
		    number > VER_NDX_GLOBAL)
			version = find_version(elf, number & ~VERSION_HIDDEN);
		buf_resize(&name, 0);
		buf_puts(&name,
			 elf_strptr(elf, header.sh_link, symbol.st_name) ?: "");
		if (version)
			buf_printf(&name, "%s%s",
				   number & VERSION_HIDDEN ? "@" : "@@",
				   version);
		add_function(functions, segments, &symbol, name.data);
	}
}

static bool has_only_dynamic_symbols(Elf *elf)
{
	GElf_Shdr header;

	return !find_section(elf, SHT_SYMTAB, &header) &&
	       find_section(elf, SHT_DYNSYM, &header);
}

static void add_module_symbols(Dwfl_Module *module,
			       const struct segments *segments,
			       struct elf_functions *functions)
{
	int count = dwfl_module_getsymtab(module), i;
	Elf *source, *last_source = NULL;
	bool is_added_already = false;

	for (i = 1; i < count; i++) {
		GElf_Addr address;
		GElf_Sym symbol;
		const char *name = dwfl_module_getsym_info(
			module, i, &symbol, &address, NULL, &source, NULL);

		if (!name)
			continue;
		if (source != last_source)
			is_added_already = has_only_dynamic_symbols(source);
		last_source = source;
		symbol.st_value = address;
		if (!is_added_already)
			add_function(functions, segments, &symbol, name);
	}
}

/* Adds the full symbol table, from the file or from its separate debug file. */
static const char *add_all_symbols(int fd, const struct segments *segments,
				   struct elf_functions *functions)
{
	/*
	 * dwfl_standard_find_debuginfo() would also ask a debuginfod server.
	 * This callback looks only in /usr/lib/debug/.build-id.
	 */
	static const Dwfl_Callbacks callbacks = {
		.find_debuginfo = dwfl_build_id_find_debuginfo,
	};
	Dwfl *dwfl = check_allocation(dwfl_begin(&callbacks));
	int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	/* On success, libdw owns the descriptor. */
	Dwfl_Module *module = dwfl_report_elf(dwfl, "", "", copy, 0, true);
	const char *problem = module ? NULL : dwfl_errmsg(-1);

	dwfl_report_end(dwfl, NULL, NULL);
	if (module)
		add_module_symbols(module, segments, functions);
	else
		close_fd(&copy);
	dwfl_end(dwfl);
	return problem;
}

/* The functions are in no order, and one may be listed twice. */
const char *elf_file_read_functions(int fd, struct elf_functions *functions)
{
	struct segments segments = {};
	Elf *elf = begin_elf(fd);
	const char *problem;

	if (!elf)
		return NOT_ELF;
	read_segments(elf, &segments);
	add_dynamic_symbols(elf, &segments, functions);
	elf_end(elf);
	problem = add_all_symbols(fd, &segments, functions);
	free(segments.items);
	return problem;
}

/* Returns true if the file takes the symbol @name from a library. */
bool elf_file_imports(int fd, const char *name)
{
	Elf *elf = begin_elf(fd);
	GElf_Shdr header;
	Elf_Data *symbols = elf ? find_section(elf, SHT_DYNSYM, &header) : NULL;
	bool found = false;
	GElf_Sym symbol;
	int i;

	for (i = 1; symbols && !found && gelf_getsym(symbols, i, &symbol); i++)
		found = symbol.st_shndx == SHN_UNDEF &&
			streq(elf_strptr(elf, header.sh_link, symbol.st_name) ?:
				      "",
			      name);
	elf_end(elf);
	return found;
}

void elf_functions_free(struct elf_functions *functions)
{
	struct elf_function *function;

	vec_for_each(function, functions)
		free(function->name);
	free(functions->items);
	*functions = (struct elf_functions){};
}
