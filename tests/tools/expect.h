/* SPDX-License-Identifier: GPL-2.0-only */
/* Compares the results of requests to the module with the expected errno. */
#ifndef RINGTAP_TOOLS_EXPECT_H
#define RINGTAP_TOOLS_EXPECT_H

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "uapi/ringtap.h"

static int device, nr_checks, nr_failures;

static void check(long result, int expected, const char *what)
{
	int error = result < 0 ? errno : 0;

	nr_checks++;
	if (error != expected) {
		printf("%s: '%s', not '%s'\n", what, strerror(error),
		       strerror(expected));
		nr_failures++;
	}
}

#define ASK(expected, code, type, ...)              \
	check(ioctl(device, RINGTAP_IOC_##code,     \
		    &(struct type){ __VA_ARGS__ }), \
	      expected, #code " " #__VA_ARGS__)
#define EXPECT(expected, call) check((long)(call), expected, #call)

/* Returns the program's exit status. */
static int report_checks(void)
{
	printf("%d checks, %d failures\n", nr_checks, nr_failures);
	return nr_failures > 0;
}

#endif /* RINGTAP_TOOLS_EXPECT_H */
