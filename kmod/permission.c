// SPDX-License-Identifier: GPL-2.0-only
/*
 * Decides what a caller without CAP_SYS_ADMIN may do. Such a caller must pass
 * open files of tracefs, which prove that it could record the same without the
 * module. So tracefs's modes, its mount flags and any LSM have all had their say.
 */
#include <linux/capability.h>
#include <linux/cred.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <linux/module.h>
#include <linux/pid_namespace.h>

#include "permission.h"

/* A recording takes kernel memory, so tracefs must limit their number too. */
#define MAX_PER_INSTANCE 16
/* The events of ftrace's tracers have fixed types, which are all below this. */
#define NR_TRACER_TYPES 64
#define PATH_SIZE (RINGTAP_NAME_SIZE + 64)

static int group = -1;
module_param(group, int, 0644);
MODULE_PARM_DESC(group, "Id of a group that may use the module, or -1");

static LIST_HEAD(claims);
static DEFINE_MUTEX(claims_lock);

static kgid_t allowed_group(void)
{
	return make_kgid(&init_user_ns, READ_ONCE(group));
}

bool ringtap_is_open_to_group(void)
{
	return gid_valid(allowed_group());
}

/* Returns -EPERM if the current task may not open the device. */
int ringtap_permission_init(struct ringtap_permission *permission)
{
	kgid_t gid = allowed_group();

	INIT_LIST_HEAD(&permission->node);
	if (capable(CAP_SYS_ADMIN))
		return 0;
	permission->is_restricted = true;
	/* Plans and task lists use ids that another pid namespace hides. */
	if (task_active_pid_ns(current) != &init_pid_ns)
		return -EPERM;
	return gid_valid(gid) && in_egroup_p(gid) ? 0 : -EPERM;
}

/*
 * Returns whether @file is the file @name of @instance, and is open with @mode.
 * The path is the one inside tracefs, so no mount can disguise another file.
 */
static bool is_file(const struct file *file, const char *instance,
		    const char *name, fmode_t mode)
{
	char wanted[PATH_SIZE], buffer[PATH_SIZE];
	struct dentry *dentry;
	const char *path;

	if (!file || !(file->f_mode & mode))
		return false;
	dentry = file->f_path.dentry;
	if (dentry->d_sb->s_magic != TRACEFS_MAGIC || d_unlinked(dentry))
		return false;
	snprintf(wanted, sizeof(wanted), "%s%s/%s",
		 *instance ? "/instances/" : "", instance, name);
	path = dentry_path_raw(dentry, buffer, sizeof(buffer));
	return !IS_ERR(path) && !strcmp(path, wanted);
}

static bool has_file(int fd, const char *instance, const char *name,
		     fmode_t mode)
{
	struct file *file = fget(fd);
	bool matches = is_file(file, instance, name, mode);

	if (file)
		fput(file);
	return matches;
}

static bool has_settings(const struct ringtap_user_setup *request)
{
	static const char *const names[] = { RINGTAP_USER_SETTINGS };
	size_t i;

	BUILD_BUG_ON(ARRAY_SIZE(names) != ARRAY_SIZE(request->settings));
	for (i = 0; i < ARRAY_SIZE(names); i++)
		if (!has_file(request->settings[i], request->setup.instance,
			      names[i], FMODE_WRITE))
			return false;
	return has_file(request->top_switch, "", "tracing_on", FMODE_READ);
}

static int add_claim(struct ringtap_permission *permission, const char *instance)
{
	const struct ringtap_permission *other;
	unsigned int count = 0;

	strscpy(permission->instance, instance, sizeof(permission->instance));
	mutex_lock(&claims_lock);
	list_for_each_entry(other, &claims, node)
		count += !strcmp(other->instance, instance);
	if (count < MAX_PER_INSTANCE)
		list_add(&permission->node, &claims);
	mutex_unlock(&claims_lock);
	return count < MAX_PER_INSTANCE ? 0 : -EUSERS;
}

/**
 * ringtap_permission_claim() - check a request, and count it as a recording
 * @permission: the caller's permission, which has no claim yet
 * @request: the request; its instance's name must end with a NUL
 *
 * Return: an ERR_PTR(), or the instance's trace_pipe_raw. Release that file only
 *         after pinning the instance: until then, it keeps the instance from being
 *         replaced by another of the same name.
 */
struct file *ringtap_permission_claim(struct ringtap_permission *permission,
				      const struct ringtap_user_setup *request)
{
	const char *instance = request->setup.instance;
	struct file *pipe;
	int err = -EACCES;

	/* The marker hook sees the markers of every instance. */
	if (request->setup.flags & RINGTAP_SETUP_MARKERS ||
	    request->setup.context & ~RINGTAP_USER_CONTEXT)
		return ERR_PTR(-EPERM);

	pipe = fget(request->pipe);
	if (!pipe)
		return ERR_PTR(err);
	if (is_file(pipe, instance, RINGTAP_USER_PIPE, FMODE_READ) &&
	    has_settings(request))
		err = add_claim(permission, instance);
	if (err) {
		fput(pipe);
		return ERR_PTR(err);
	}
	permission->may_set_user_bytes = has_file(request->user_bytes, instance,
						  "syscall_user_buf_size",
						  FMODE_WRITE);
	return pipe;
}

/* Does nothing if @permission has no claim. */
void ringtap_permission_release(struct ringtap_permission *permission)
{
	mutex_lock(&claims_lock);
	list_del_init(&permission->node);
	mutex_unlock(&claims_lock);
}

bool ringtap_may_add_event(const struct ringtap_permission *permission,
			   const struct ringtap_event *event)
{
	if (!permission->is_restricted)
		return true;
	if (event->flags & RINGTAP_EVENT_CGROUP)
		return false;
	if (strcmp(event->system, "ftrace"))
		return true;
	/*
	 * The ring lane cannot look up these events, so it would store a plan
	 * for any type. The graph's events are of no use without ADD_GRAPH.
	 */
	return event->lane == RINGTAP_LANE_RING ?
		       event->type < NR_TRACER_TYPES :
		       !str_has_prefix(event->name, "funcgraph_");
}
