// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "capture/refusal.h"
#include "util/mem.h"

#define REBUILD "build the module again with the headers of the running kernel"
#define RELOAD \
	"`sudo rmmod ringtap`, and load the module that came with this program"
#define UPGRADE "use a ringtap that is newer than this kernel"

static const struct explanation {
	int refusal;
	const char *cause;
	const char *fix;
} explanations[] = {
	{ RINGTAP_REFUSAL_NO_PROBE, "the module has no probe", NULL },
	{ RINGTAP_REFUSAL_NOT_BUILT, "the probe does not build for this kernel",
	  "only speed is lost; kmod/direct/events-*.log in the module's build says what the kernel keeps private" },
	{ RINGTAP_REFUSAL_LAYOUT,
	  "the kernel's record layout differs from the module's", REBUILD },
	{ RINGTAP_REFUSAL_UNSAFE,
	  "the module cannot tell that its probes are safe on this kernel",
	  UPGRADE },
	{ RINGTAP_REFUSAL_OLD_KERNEL,
	  "this kernel lacks features that the direct lane needs",
	  "only speed is lost; the direct lane needs Linux 5.18, and for -p function 6.2 or a late 6.1" },
	{ RINGTAP_REFUSAL_USER_BYTES,
	  "the module cannot keep as much user memory as syscall_user_buf_size says",
	  "record with a smaller --syscall-bytes" },
	{ RINGTAP_REFUSAL_PATTERN,
	  "the module cannot use a pattern of -l or -n", NULL },
	{ RINGTAP_REFUSAL_NO_STACK,
	  "the module cannot take such a stack on this machine", NULL },
	{ RINGTAP_REFUSAL_NO_FPROBE,
	  "the module needs the fprobes of Linux 6.14 for it", NULL },
	{ -ENOSYS, "the loaded module is too old for filters and stacks",
	  RELOAD },
	{ -EBUSY, "the loaded module takes no events after the start", RELOAD },
	{ -EOPNOTSUPP, "the loaded module refuses, and is too old to say why",
	  RELOAD },
	{ -EPERM, "the module does this only for root", NULL },
	{ -ENOMEM, "the module is out of memory", "free some memory" },
	/* This last entry matches every other refusal. */
	{ 0, "the module refuses for a reason that this program does not know",
	  "use the program that came with the module" },
};

static const struct explanation *explain(int refusal)
{
	const struct explanation *found = explanations;

	while (found->refusal && found->refusal != refusal)
		found++;
	return found;
}

/* @refusal is an &enum ringtap_refusal, or a negative errno. */
const char *refusal_cause(int refusal)
{
	return explain(refusal)->cause;
}

/*
 * Returns advice for the user, or NULL if the refusal is normal and needs no
 * fix.
 */
const char *refusal_fix(int refusal)
{
	return explain(refusal)->fix;
}
