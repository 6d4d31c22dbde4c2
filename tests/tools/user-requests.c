// SPDX-License-Identifier: GPL-2.0-only
/*
 * Checks the module's limits for a caller without CAP_SYS_ADMIN, who can write to
 * the top instance but not to the instance "closed".
 */
#include <fcntl.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "expect.h"

#define TOP "/sys/kernel/tracing/"
#define MAX_PER_INSTANCE 16

static const char *const settings[] = { RINGTAP_USER_SETTINGS };
static struct ringtap_user_setup valid = { { RINGTAP_ABI_VERSION },
					   .user_bytes = -1 };

static int open_in(const char *folder, const char *name, int flags)
{
	char path[256];

	snprintf(path, sizeof(path), "%s%s", folder, name);
	return open(path, flags, 0600);
}

/* Sends the valid request, after @change has spoiled its copy `request`. */
#define SPOILED(expected, change)                                      \
	do {                                                           \
		struct ringtap_user_setup request = valid;             \
		change;                                                \
		check(ioctl(device, RINGTAP_IOC_USER_SETUP, &request), \
		      expected, #change);                              \
	} while (0)

static void check_setup(void)
{
	int i;

	EXPECT(EPERM, ioctl(device, RINGTAP_IOC_SETUP, &valid.setup));
	for (i = 0; i < RINGTAP_NR_USER_SETTINGS; i++) {
		SPOILED(EACCES, request.settings[i] = -1);
		SPOILED(EACCES, request.settings[i] = open_in(TOP, settings[i],
							      O_RDONLY));
	}
	SPOILED(EACCES, request.settings[0] = valid.settings[1]);
	SPOILED(EACCES, request.settings[0] = open_in("/dev/shm/", settings[0],
						      O_WRONLY | O_CREAT));
	unlink("/dev/shm/tracing_on");
	SPOILED(EACCES, request.pipe = open_in(TOP, RINGTAP_USER_PIPE, O_PATH));
	SPOILED(EACCES, request.top_switch = -1);
	SPOILED(EACCES, strcpy(request.setup.instance, "closed"));
	SPOILED(EACCES, strcpy(request.setup.instance, "closed");
		request.pipe = open_in(TOP "instances/closed/",
				       RINGTAP_USER_PIPE, O_RDONLY));
	SPOILED(EINVAL, memset(request.setup.instance, 'x', RINGTAP_NAME_SIZE));
	SPOILED(EPERM, request.setup.flags = RINGTAP_SETUP_MARKERS);
	for (i = RINGTAP_CONTEXT_VPID; i < RINGTAP_NR_CONTEXT_ITEMS; i++)
		SPOILED(EPERM, request.setup.context = 1u << i);
	/* A failed request must not count against the limit. */
	for (i = 0; i < MAX_PER_INSTANCE; i++)
		SPOILED(EPROTO, request.setup.abi++);
	SPOILED(0, request.setup.context = RINGTAP_USER_CONTEXT);
	SPOILED(EBUSY, (void)0);
}

static void check_requests(void)
{
	EXPECT(EPERM, ioctl(device, RINGTAP_IOC_HOLD_MODULES, 0));
	EXPECT(EPERM, ioctl(device, RINGTAP_IOC_USER_BYTES, &(__u32){ 1 }));
	ASK(EPERM, CGROUP, ringtap_cgroup, 0);
	ASK(EPERM, ADD_GRAPH, ringtap_graph_functions, 1);
	ASK(EPERM, TASKS, ringtap_tasks, RINGTAP_TASKS_LIVE, 1);
	ASK(EPERM, ADD_EVENT, ringtap_event, .flags = RINGTAP_EVENT_CGROUP);
	ASK(EPERM, ADD_EVENT, ringtap_event, .type = 1000, .system = "ftrace");
}

static void check_exits(void)
{
	struct ringtap_task task = {};

	if (!fork())
		_exit(0);
	wait(NULL);
	ASK(0, TASKS, ringtap_tasks, RINGTAP_TASKS_EXITED, 1, (uintptr_t)&task);
	EXPECT(0, -(!task.tid || task.ppid));
}

static void check_number_of_recordings(void)
{
	int first = device, i;

	for (i = 1; i <= MAX_PER_INSTANCE; i++) {
		device = open(RINGTAP_DEVICE, O_RDWR);
		SPOILED(i < MAX_PER_INSTANCE ? 0 : EUSERS, (void)0);
	}
	close(first);
	SPOILED(0, (void)0);
}

int main(void)
{
	int i;

	device = open(RINGTAP_DEVICE, O_RDWR);
	for (i = 0; i < RINGTAP_NR_USER_SETTINGS; i++)
		valid.settings[i] = open_in(TOP, settings[i], O_WRONLY);
	valid.pipe = open_in(TOP, RINGTAP_USER_PIPE, O_RDONLY);
	valid.top_switch = open_in(TOP, "tracing_on", O_RDONLY);

	check_setup();
	check_requests();
	check_exits();
	check_number_of_recordings();
	return report_checks();
}
