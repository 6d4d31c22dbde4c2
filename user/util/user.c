// SPDX-License-Identifier: GPL-2.0-only
#include <grp.h>
#include <sys/resource.h>
#include <unistd.h>

#include "util/mem.h"
#include "util/user.h"

/* Returns the number if the user has no account. The caller frees the result. */
char *user_name(uid_t uid)
{
	const struct passwd *account = getpwuid(uid);

	return account ? xstrdup(account->pw_name) : xasprintf("%u", uid);
}

/* Gives up root for good. On failure, this returns -1 and sets errno. */
int user_become(const struct passwd *account)
{
	if (initgroups(account->pw_name, account->pw_gid) ||
	    setgid(account->pw_gid))
		return -1;
	return setuid(account->pw_uid);
}

bool user_lacks_real_time(void)
{
	struct rlimit limit;

	return geteuid() && !getrlimit(RLIMIT_RTPRIO, &limit) &&
	       !limit.rlim_cur;
}
