/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the directory of the cgroup that --cgroup names. */
#ifndef RINGTAP_RECORD_CGROUP_H
#define RINGTAP_RECORD_CGROUP_H

#define CGROUP_ROOT "/sys/fs/cgroup"

int cgroup_open(const char *name);
void cgroup_warn_if_removed(int fd, const char *name);

#endif /* RINGTAP_RECORD_CGROUP_H */
