// SPDX-License-Identifier: GPL-2.0-only
#include <stdarg.h>
#include <stdio.h>

#include "model/input.h"
#include "util/interrupt.h"
#include "util/log.h"

#define MAX_DAMAGE_WARNINGS 20

/*
 * Adds @bytes to the progress. Fails if a signal has interrupted the program.
 */
int input_advance(struct input *input, u64 bytes)
{
	input->done += bytes;
	if (input->options.work)
		progress(input->options.work, input->done, input->size);
	return interrupt_is_pending() ? fail("interrupted") : 0;
}

/*
 * Reports damage that the reader is able to skip. Returns 0 if the reader
 * should skip it, as with --salvage. Otherwise prints an error and returns -1.
 */
int input_damage(struct input *input, const char *format, ...)
{
	const char *advice = input->options.advice;
	char *text __autofree = NULL;
	va_list args;

	va_start(args, format);
	text = xvasprintf(format, args);
	va_end(args);

	if (!input->options.salvage)
		return fail("%s%s%s", text, advice ? "; " : "", advice ?: "");
	input->nr_damaged++;
	if (input->options.is_silent)
		return 0;
	if (input->nr_damaged <= MAX_DAMAGE_WARNINGS)
		warning("%s", text);
	if (input->nr_damaged == MAX_DAMAGE_WARNINGS + 1)
		warning("the trace has more damage, which is not listed");
	return 0;
}

/* The warning of `report --ts-check`. */
void check_time_order(u32 cpu, u64 previous, u64 time)
{
	if (time < previous)
		warning("an event of CPU %u went backwards in time, by %llu: from %llu to %llu",
			cpu, previous - time, previous, time);
}
