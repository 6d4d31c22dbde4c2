// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/utsname.h>

#include "capture/device.h"
#include "util/io.h"
#include "util/program.h"

#define MODPROBE "/sbin/modprobe"

static void set_problem(struct device *device, enum device_problem problem,
			char *cause)
{
	static const char *const fixes[] = {
		[DEVICE_NO_PRIVILEGE] = "run ringtap with sudo",
		[DEVICE_CLOSED] = "run ringtap with sudo",
		[DEVICE_LOCKDOWN] =
			"boot with lockdown=integrity or without lockdown",
		[DEVICE_NOT_INSTALLED] =
			"build it with `make`, and load it with `sudo insmod ringtap.ko`",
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

/*
 * Passes the instance's syscall_user_buf_size to the module, and returns the
 * flags for adding events to the direct lane. Call this after
 * RINGTAP_IOC_SETUP. A failure is ignored here, because the module then refuses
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
