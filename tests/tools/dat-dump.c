// SPDX-License-Identifier: GPL-2.0-only
/*
 * Prints every field of a trace.dat as raw bytes, using libtracecmd. The output
 * of `trace-cmd report -R` omits too much for an exact comparison.
 */
#include <stdio.h>
#include <string.h>
#include <trace-cmd.h>

static void print_field(struct tep_format_field *field,
			struct tep_record *record)
{
	const unsigned char *data = (unsigned char *)record->data +
				    field->offset;
	int size = field->size, i;

	if (field->flags & TEP_FIELD_IS_DYNAMIC) {
		unsigned int locator = tep_read_number(field->event->tep, data,
						       4);

		data = field->flags & TEP_FIELD_IS_RELATIVE ? data + 4 :
							      record->data;
		data += locator & 0xffff;
		size = (int)(locator >> 16);
	} else if (!size || !strcmp(field->name, "caller")) {
		size = record->size - field->offset;
	}
	printf("\t%s\t%s\t", field->name, field->type);
	for (i = 0; i < size; i++)
		printf("%02x", data[i]);
}

static int print_record(struct tracecmd_input *input, struct tep_record *record,
			int cpu, void *unused)
{
	struct tep_handle *tep = tracecmd_get_tep(input);
	struct tep_event *event = tep_find_event_by_record(tep, record);
	struct tep_format_field *field;

	printf("%llu\t%d\t%lld\t%s:%s\t%d\t%d\t%d", record->ts, cpu,
	       record->missed_events, event ? event->system : "?",
	       event ? event->name : "?", tep_data_pid(tep, record),
	       tep_data_flags(tep, record),
	       tep_data_preempt_count(tep, record));
	for (field = event ? event->format.fields : NULL; field;
	     field = field->next)
		print_field(field, record);
	putchar('\n');
	return 0;
}

int main(int argc, char **argv)
{
	struct tracecmd_input *input =
		argc == 2 ?
			tracecmd_open(argv[1], TRACECMD_FL_LOAD_NO_PLUGINS) :
			NULL;

	if (!input) {
		fputs("Usage: dat-dump FILE, which trace-cmd can open\n",
		      stderr);
		return 1;
	}
	tracecmd_iterate_events(input, NULL, 0, print_record, NULL);
	tracecmd_close(input);
	return 0;
}
