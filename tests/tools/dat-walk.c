// SPDX-License-Identifier: GPL-2.0-only
/*
 * Walks through a trace.dat with libtracecmd, in each of the ways that a viewer does.
 * Prints a line for each event, which begins with the name of the walk.
 */
#include <stdio.h>
#include <trace-cmd.h>

#define STEP 10

typedef int visit_t(struct tracecmd_input *input, struct tep_record *record,
		    int cpu, void *walk);

/* The tests run this with libtracecmd 1.5. It may be built with 1.3, which lacks these. */
/* NOLINTBEGIN(readability-redundant-declaration) */
int tracecmd_iterate_reset(struct tracecmd_input *input) __attribute__((weak));
int tracecmd_iterate_events_reverse(struct tracecmd_input *input,
				    cpu_set_t *cpus, int cpus_size,
				    visit_t *visit, void *walk, bool continues)
	__attribute__((weak));
/* NOLINTEND(readability-redundant-declaration) */

/* A walk pauses after @limit events, unless that is 0. */
struct walk {
	const char *name;
	long limit;
	long count;
};

static int visit(struct tracecmd_input *input, struct tep_record *record,
		 int cpu, void *context)
{
	struct walk *walk = context;

	printf("%s %llu %d %d\n", walk->name, record->ts, cpu,
	       tep_data_type(tracecmd_get_tep(input), record));
	return ++walk->count == walk->limit;
}

int main(int argc, char **argv)
{
	struct tracecmd_input *input =
		argc == 2 ?
			tracecmd_open(argv[1], TRACECMD_FL_LOAD_NO_PLUGINS) :
			NULL;
	struct walk steps = { "steps", STEP };

	if (!input || !tracecmd_iterate_events_reverse) {
		fputs("Usage: dat-walk FILE, with libtracecmd 1.5 or later\n",
		      stderr);
		return 1;
	}
	tracecmd_iterate_events(input, NULL, 0, visit,
				&(struct walk){ "forward" });
	tracecmd_iterate_events_reverse(input, NULL, 0, visit,
					&(struct walk){ "return" }, true);
	tracecmd_iterate_reset(input);
	tracecmd_iterate_events_reverse(input, NULL, 0, visit,
					&(struct walk){ "backward" }, false);
	tracecmd_iterate_reset(input);
	do {
		steps.count = 0;
		tracecmd_iterate_events(input, NULL, 0, visit, &steps);
	} while (steps.count);
	tracecmd_close(input);
	return 0;
}
