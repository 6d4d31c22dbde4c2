// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads babeltrace2's output for a trace of soak-emit. It fails if a sequence
 * number or a timestamp goes backwards. For each lane and CPU, it prints the
 * count of events, the first and last number, and the first and last timestamp.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_CPUS 64

static const struct lane {
	const char *name;
	const char *field;
} lanes[] = { { "direct", " who = " }, { "ring", " timer_id = " } };

static struct stream {
	unsigned long long count, first, last, begin, end;
} streams[2][MAX_CPUS];

static void take_line(const char *line)
{
	const char *cpu_text = strstr(line, "cpu_id = ");
	int lane = !strstr(line, lanes[0].field);
	const char *field = strstr(line, lanes[lane].field);
	unsigned long long time, number, cpu;
	struct stream *stream;

	if (strstr(line, "lttng_statedump"))
		return;
	if (!cpu_text || !field)
		errx(EXIT_FAILURE, "not an event of the soak: %s", line);
	time = strtoull(line + 1, NULL, 10);
	cpu = strtoull(cpu_text + strlen("cpu_id = "), NULL, 10);
	number = strtoull(field + strlen(lanes[lane].field), NULL, 0);
	if (cpu >= MAX_CPUS)
		errx(EXIT_FAILURE, "too many CPUs: %s", line);

	stream = &streams[lane][cpu];
	if (stream->count && (number <= stream->last || time < stream->end))
		errx(EXIT_FAILURE, "after number %llu at %llu: %s",
		     stream->last, stream->end, line);
	if (!stream->count++) {
		stream->first = number;
		stream->begin = time;
	}
	stream->last = number;
	stream->end = time;
}

int main(void)
{
	char line[1024];
	int lane, cpu;

	while (fgets(line, sizeof(line), stdin))
		take_line(line);
	for (lane = 0; lane < 2; lane++) {
		for (cpu = 0; cpu < MAX_CPUS; cpu++) {
			const struct stream *stream = &streams[lane][cpu];

			if (stream->count)
				printf("%s_%d %llu %llu %llu %llu %llu\n",
				       lanes[lane].name, cpu, stream->count,
				       stream->first, stream->last,
				       stream->begin, stream->end);
		}
	}
	return 0;
}
