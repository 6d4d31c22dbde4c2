/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The instances that a user can name with -B, as opposed to those that a recording
 * makes for itself. A @name is as -B takes it, so it may be TOP_NAME.
 */
#ifndef RINGTAP_FTRACE_SHARED_INSTANCES_H
#define RINGTAP_FTRACE_SHARED_INSTANCES_H

#include "ftrace/config.h"
#include "ftrace/instance.h"

void list_shared_instances(struct strings *names);
bool shared_instance_exists(const char *name);
int shared_instance_find(struct instance *instance, const char *name);
int shared_instance_take(struct instance *instance, const char *name);
int shared_instance_check_unused(const char *name);

#endif /* RINGTAP_FTRACE_SHARED_INSTANCES_H */
