// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/utsname.h>

#include "capture/device.h"
#include "ftrace/permission.h"
#include "util/io.h"
#include "util/program.h"

#define MODPROBE "/sbin/modprobe"

static void set_problem(struct device *device, enum device_problem problem,
			char *cause)
{
	static const char *const fixes[] = {
		[DEVICE_NO_PRIVILEGE] = "run ringtap with sudo",
		[DEVICE_CLOSED] =
			"run ringtap with sudo, or have root run `systemctl enable --now ringtap-group@GROUP` for a GROUP that you are in",
		[DEVICE_NO_RIGHTS] =
			"run ringtap with sudo, or have root let you write to all files of the instance",
		[DEVICE_LOCKDOWN] =
			"boot with lockdown=integrity or without lockdown",
		[DEVICE_NOT_INSTALLED] =
			"install the kernel's headers, and then the package ringtap-dkms, or run `make && sudo make install`",
		[DEVICE_OTHER_KERNEL] =
			"build it again with the headers of the running kernel",
		[DEVICE_UNSIGNED] =
			"sign it with a key that is enrolled by mokutil, or turn Secure Boot off",
		[DEVICE_OTHER_ABI] =
			"`sudo rmmod ringtap`, and load the module that came with this program",
		[DEVICE_OTHER_PROBLEM] =
			"see the kernel's log, with `sudo dmesg`",
	};

	close_fd(&device->fd);
	device->problem = problem;
	device->cause = cause;
	device->fix = fixes[problem];
}

/* Returns "none", "integrity" or "confidentiality". */
const char *lockdown_level(void)
{
	struct buf levels __autobuf = {};

	read_file_at(AT_FDCWD, "/sys/kernel/security/lockdown", &levels);
	if (strstr(buf_text(&levels), "[confidentiality]"))
		return "confidentiality";
	return strstr(buf_text(&levels), "[integrity]") ? "integrity" : "none";
}

/*
 * Returns the release of a kernel other than @running that has the module
 * installed, or NULL. The caller frees the result.
 */
static char *installed_for(const char *running)
{
	const size_t prefix = strlen("/lib/modules/");
	char *release = NULL;
	glob_t found = {};
	size_t i;

	glob("/lib/modules/*/{extra,updates,updates/dkms}/ringtap.ko*",
	     GLOB_BRACE, NULL, &found);
	for (i = 0; !release && i < found.gl_pathc; i++) {
		release = xstrndup(found.gl_pathv[i] + prefix,
				   strcspn(found.gl_pathv[i] + prefix, "/"));
		if (streq(release, running)) {
			free(release);
			release = NULL;
		}
	}
	globfree(&found);
	return release;
}

static void explain_modprobe(struct device *device, int status,
			     const char *output)
{
	struct utsname names = {};
	char *other __autofree = NULL;

	uname(&names);
	if (status == -ENOENT || strstr(output, "not found")) {
		other = installed_for(names.release);
		if (other)
			set_problem(
				device, DEVICE_OTHER_KERNEL,
				xasprintf(
					"the module is installed for kernel %s, and this is %s",
					other, names.release));
		else
			set_problem(
				device, DEVICE_NOT_INSTALLED,
				xstrdup("the module is neither loaded nor installed"));
	} else if (strstr(output, strerror(ENOEXEC)) ||
		   strstr(output, strerror(EINVAL)) ||
		   strstr(output, "Unknown symbol")) {
		set_problem(
			device, DEVICE_OTHER_KERNEL,
			xasprintf(
				"the installed module was built for another kernel than %s",
				names.release));
	} else if (strstr(output, strerror(EKEYREJECTED)) ||
		   strstr(output, strerror(ENOKEY)) ||
		   (strstr(output, strerror(EPERM)) &&
		    !streq(lockdown_level(), "none"))) {
		set_problem(
			device, DEVICE_UNSIGNED,
			xstrdup("the kernel refuses the module, which has no signature that it trusts"));
	} else {
		set_problem(device, DEVICE_OTHER_PROBLEM,
			    xasprintf("the module does not load: %.*s",
				      (int)strcspn(output, "\n"), output));
	}
}

static void check_version(struct device *device)
{
	struct ringtap_version version = {};

	if (ioctl(device->fd, RINGTAP_IOC_VERSION, &version))
		set_problem(
			device, DEVICE_OTHER_ABI,
			xasprintf("%s does not answer as ringtap's module does",
				  RINGTAP_DEVICE));
	else if (version.abi != RINGTAP_ABI_VERSION)
		set_problem(
			device, DEVICE_OTHER_ABI,
			xasprintf(
				"the loaded module has interface version %u, and this program needs version %u",
				version.abi, RINGTAP_ABI_VERSION));
}

/*
 * Opens the device, and loads the module first if necessary. Prints nothing: a
 * failure is described in @device.
 */
void device_open(struct device *device)
{
	static const char *const modprobe[] = { MODPROBE, "ringtap", NULL };
	struct buf output __autobuf = {};
	int status;

	*device = (struct device){ .fd = open(RINGTAP_DEVICE,
					      O_RDWR | O_CLOEXEC) };
	if (device->fd < 0 &&
	    (errno == ENOENT || errno == ENODEV || errno == ENXIO) &&
	    !geteuid()) {
		status = run_program(modprobe, &output);
		if (status) {
			explain_modprobe(device, status, buf_text(&output));
			return;
		}
		device->fd = open(RINGTAP_DEVICE, O_RDWR | O_CLOEXEC);
	}

	if (device->fd >= 0)
		check_version(device);
	else if (errno == EPERM && streq(lockdown_level(), "confidentiality"))
		set_problem(device, DEVICE_LOCKDOWN,
			    xstrdup("lockdown keeps the module from tracing"));
	else if (geteuid())
		set_problem(device, DEVICE_CLOSED,
			    xstrdup("the module is closed to this user"));
	else if (errno == EPERM || errno == EACCES)
		set_problem(
			device, DEVICE_NO_PRIVILEGE,
			xstrdup("the module needs root, with CAP_SYS_ADMIN"));
	else
		set_problem(device, DEVICE_OTHER_PROBLEM,
			    xasprintf("cannot open %s: %s", RINGTAP_DEVICE,
				      strerror(errno)));
}

/* Returns the module's RINGTAP_FEATURE_* bits. */
u64 device_features(int fd)
{
	struct ringtap_version version = {};

	ioctl(fd, RINGTAP_IOC_VERSION, &version);
	return version.features;
}

/* Returns whether the module limits this caller to what tracefs would allow. */
bool device_is_restricted(int fd)
{
	return device_features(fd) & RINGTAP_FEATURE_RESTRICTED;
}

static const char *const user_settings[] = { RINGTAP_USER_SETTINGS };

/* Closes @device, and sets its problem, if it would refuse to record in @instance. */
void device_check_instance(struct device *device,
			   const struct instance *instance)
{
	size_t i;

	if (device->problem || !device_is_restricted(device->fd))
		return;
	for (i = 0; i < ARRAY_SIZE(user_settings) && !device->problem; i++) {
		char *path __autofree = instance_path(instance,
						      user_settings[i]);

		if (!may_write(path))
			set_problem(
				device, DEVICE_NO_RIGHTS,
				xasprintf(
					"the module is only for those who can write to %s",
					path));
	}
}

/* Without O_TRUNC, opening a setting does not change it. */
static int set_up_as_user(int fd, const struct instance *instance,
			  const struct ringtap_setup *setup)
{
	int pipe __autoclose = instance_open_file(instance, RINGTAP_USER_PIPE,
						  O_RDONLY);
	int top_switch __autoclose = instance_open_file(top_instance(),
							"tracing_on", O_RDONLY);
	int user_bytes __autoclose =
		instance_open_file(instance, USER_BYTES_FILE, O_WRONLY);
	struct ringtap_user_setup request = {
		*setup, {}, pipe, top_switch, user_bytes
	};
	size_t i;
	int err;

	for (i = 0; i < ARRAY_SIZE(user_settings); i++)
		request.settings[i] = instance_open_file(
			instance, user_settings[i], O_WRONLY);
	err = ioctl(fd, RINGTAP_IOC_USER_SETUP, &request) ? -errno : 0;
	for (i = 0; i < ARRAY_SIZE(user_settings); i++)
		close_fd(&request.settings[i]);
	return err;
}

/* Fills in the instance and the version in @setup. Returns 0 or a negative errno. */
int device_set_up(int fd, const struct instance *instance,
		  struct ringtap_setup *setup)
{
	setup->abi = RINGTAP_ABI_VERSION;
	snprintf(setup->instance, sizeof(setup->instance), "%s",
		 instance->name);
	if (device_is_restricted(fd))
		return set_up_as_user(fd, instance, setup);
	return ioctl(fd, RINGTAP_IOC_SETUP, setup) ? -errno : 0;
}

/*
 * Passes the instance's syscall_user_buf_size to the module, and returns the
 * flags for adding events to the direct lane. Call this after
 * device_set_up(). A failure is ignored here, because the module then refuses
 * the events that depend on the size.
 */
u32 device_prepare_direct(int fd, const struct instance *instance)
{
	u64 features = device_features(fd);
	u32 bytes;

	if ((features & RINGTAP_FEATURE_USER_BYTES) &&
	    !instance_get_syscall_bytes(instance, &bytes))
		ioctl(fd, RINGTAP_IOC_USER_BYTES, &bytes);
	return (features & RINGTAP_FEATURE_SAY_WHY ? RINGTAP_EVENT_SAY_WHY :
						     0) |
	       (features & RINGTAP_FEATURE_PROBE_FLAGS ? RINGTAP_EVENT_MODULES :
							 0);
}

/* Returns 0, an &enum ringtap_refusal, or a negative errno. */
int device_add_event(int fd, const struct event_class *class,
		     enum ringtap_lane_id lane, u32 flags)
{
	struct ringtap_event event = {
		.lane = lane,
		.flags = class->plan->flags | flags,
		.type = class->type,
		.id = class->plan->id,
		.tags = class->plan->tags,
		.nr_ops = class->plan->nr_ops,
		.ops = (uintptr_t) class->plan->ops,
	};
	int ret;

	snprintf(event.system, sizeof(event.system), "%s", class->system);
	snprintf(event.name, sizeof(event.name), "%s", class->name);
	ret = ioctl(fd, RINGTAP_IOC_ADD_EVENT, &event);
	return ret < 0 ? -errno : ret;
}

void device_close(struct device *device)
{
	close_fd(&device->fd);
	free(device->cause);
	device->cause = NULL;
}
