// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <seccomp.h>

#include "analysis/common/syscall_names.h"

/*
 * The names from `uname -m` that libseccomp spells differently. A 64-bit kernel
 * reports the 32-bit name to a program that runs under linux32.
 */
static const struct machine {
	const char *pattern;
	const char *name;
	const char *name_of_64_bits;
} machines[] = {
	{ "i[3-6]86", "x86", "x86_64" }, { "amd64", "x86_64" },
	{ "arm64", "aarch64" },		 { "aarch64_be", "aarch64" },
	{ "armv*", "arm", "aarch64" },	 { "ppc", "ppc", "ppc64" },
	{ "s390", "s390", "s390x" },
};

static u32 find_architecture(const char *name, bool has_64_bits)
{
	char *lower __autofree = xstrdup(name);
	size_t i;

	for (i = 0; lower[i]; i++)
		lower[i] = (char)tolower((u8)lower[i]);
	for (i = 0; i < ARRAY_SIZE(machines); i++) {
		const struct machine *machine = &machines[i];

		if (!fnmatch(machine->pattern, lower, 0))
			return seccomp_arch_resolve_name(
				has_64_bits && machine->name_of_64_bits ?
					machine->name_of_64_bits :
					machine->name);
	}
	return seccomp_arch_resolve_name(lower);
}

/* @machine is what `uname -m` prints, or libseccomp's name. */
u32 architecture_by_name(const char *machine)
{
	return find_architecture(machine, false);
}

u32 architecture_of(const struct trace *trace)
{
	const char *last_space = strrchr(buf_text(&trace->texts[TEXT_UNAME]),
					 ' ');

	return last_space ? find_architecture(last_space + 1,
					      trace->long_size == sizeof(u64)) :
			    UNKNOWN_ARCHITECTURE;
}

/* Returns a name that the caller frees, or NULL if the table has none. */
char *syscall_name(u32 architecture, s32 number)
{
	/* To libseccomp, 0 is this machine and a negative number is a stand-in. */
	if (architecture == UNKNOWN_ARCHITECTURE || number < 0)
		return NULL;
	return seccomp_syscall_resolve_num_arch(architecture, number);
}

/*
 * A signal has interrupted the call. Programs never see these errors, so the C
 * library has no names for them.
 */
#define FIRST_RESTART_ERROR 512
static const char *const restart_errors[] = {
	"ERESTARTSYS", "ERESTARTNOINTR",	"ERESTARTNOHAND",
	NULL,	       "ERESTART_RESTARTBLOCK",
};

/* Above ERANGE, MIPS and PA-RISC have error numbers of their own. */
static bool has_usual_errors(u32 architecture)
{
	u16 machine = architecture;

	return machine && machine != EM_MIPS && machine != EM_PARISC;
}

/* Returns a name such as "ENOENT", or NULL if it is not known. */
const char *error_name(u32 architecture, u32 error)
{
	if (error - FIRST_RESTART_ERROR < ARRAY_SIZE(restart_errors))
		return restart_errors[error - FIRST_RESTART_ERROR];
	if (error > ERANGE && !(has_usual_errors(architecture) &&
				has_usual_errors(seccomp_arch_native())))
		return NULL;
	return strerrorname_np((int)error);
}
