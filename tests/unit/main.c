// SPDX-License-Identifier: GPL-2.0-only
/* With no argument, lists the tests. With a name, runs that one. */
#include <event-parse.h>
#include <stdarg.h>
#include <unistd.h>

#include "unit.h"
#include "util/dir.h"
#include "util/program.h"

#define KSFT_SKIP 4

struct test {
	const char *name;
	void (*run)(void);
};

static VEC(struct test) tests;
static struct strings kept;
static char folder[] = "/tmp/ringtap-unit-XXXXXX";
static u64 random_state = 1;

void unit_register(const char *name, void (*run)(void))
{
	vec_push(&tests, (struct test){ name, run });
}

void unit_fail(const char *file, int line, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	fprintf(stderr, "%s:%d: ", file, line);
	vfprintf(stderr, format, args);
	va_end(args);
	_exit(EXIT_FAILURE);
}

static const char *keep(char *text)
{
	vec_push(&kept, text);
	return text;
}

const char *unit_path(const char *name)
{
	return keep(xasprintf("%s/%s", folder, name));
}

const char *unit_sample(const char *name)
{
	const char *path = keep(xasprintf("../shared/samples/%s", name));

	if (access(path, R_OK)) {
		printf("there is no sample %s\n", name);
		remove_tree(folder);
		exit(KSFT_SKIP);
	}
	return path;
}

const char *unit_shell(const char *format, ...)
{
	const char *argv[] = {
		"/bin/bash", "-eo", "pipefail", "-c", NULL, NULL
	};
	struct buf output = {};
	char *command;
	va_list args;

	va_start(args, format);
	CHECK(vasprintf(&command, format, args) > 0);
	va_end(args);
	argv[4] = keep(command);
	if (run_program(argv, &output))
		unit_fail(__FILE__, __LINE__, "%s failed:\n%.3000s", command,
			  buf_text(&output));
	return keep(output.data);
}

void unit_seed(u64 seed)
{
	random_state = seed;
}

u32 unit_random(u32 limit)
{
	random_state = random_state * 6364136223846793005ull +
		       1442695040888963407ull;
	return (random_state >> 32) * limit >> 32;
}

int main(int argc, char **argv)
{
	const struct test *test;

	tep_set_loglevel(TEP_LOG_NONE);
	vec_for_each(test, &tests) {
		if (argc < 2) {
			puts(test->name);
		} else if (streq(argv[1], test->name)) {
			CHECK(mkdtemp(folder));
			test->run();
			return remove_tree(folder) ? EXIT_FAILURE :
						     EXIT_SUCCESS;
		}
	}
	return argc < 2 ? EXIT_SUCCESS : EXIT_FAILURE;
}
