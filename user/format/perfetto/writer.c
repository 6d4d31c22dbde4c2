// SPDX-License-Identifier: GPL-2.0-only
/* Writes a trace in Perfetto's format, in one pass over its events. */
#include "format/perfetto/events.h"
#include "format/perfetto/losses.h"
#include "format/perfetto/recognize.h"
#include "format/perfetto/sched.h"
#include "format/perfetto/tasks.h"
#include "format/perfetto/writer.h"
#include "util/log.h"

struct machine_output {
	struct perfetto_machine *machine;
	struct machine_events *events;
};

/**
 * struct perfetto_writer - the state of one conversion
 * @file: the output
 * @reader: reads the input
 * @symbols: the symbols of all machines
 * @outputs: the machines, in the order of their numbers
 * @output_of: for each instance, the index of its machine in @outputs
 * @time: the latest time so far, which a loss at the end of a stream gets
 * @written: the totals
 */
struct perfetto_writer {
	struct packet_file file;
	struct event_reader reader;
	struct machine_symbols_list symbols;
	VEC(struct machine_output) outputs;
	u32 *output_of;
	u64 time;
	struct written *written;
};

/* perfetto_recognize() looks for this packet, so it is never compressed. */
static void write_first_packet(struct packet_file *file)
{
	Pf__Packet packet = PF__PACKET__INIT;
	Pf__System system = PF__SYSTEM__INIT;

	system.writer = PERFETTO_WRITER;
	packet.system = &system;
	packet.has_sequence_flags = true;
	packet.sequence_flags = 1;
	packet_file_add(file, 0, &packet);
	packet_file_flush(file);
}

static void add_reading(Pf__Clocks *clocks, Pf__Clocks__Id id, u64 time)
{
	Pf__Clocks__Reading *reading = clocks->readings[clocks->n_readings++];

	pf__clocks__reading__init(reading);
	reading->clock = id;
	reading->time = time;
}

/*
 * Perfetto takes ftrace's times to be CLOCK_BOOTTIME. A bundle can name another
 * clock, but not mono, and only to have its times moved to CLOCK_BOOTTIME. So the
 * times stay as `report` prints them, and this packet ties other clocks to them.
 */
static void write_clocks(struct packet_file *file, const struct trace *trace)
{
	const struct trace_clock *clock = &trace->clock;
	u64 time = trace_clock_to_ns(clock, trace->begin);
	Pf__Clocks__Reading readings[3];
	Pf__Clocks__Reading *list[] = { readings, readings + 1, readings + 2 };
	Pf__Clocks clocks = PF__CLOCKS__INIT;
	Pf__Packet packet = PF__PACKET__INIT;

	clocks.readings = list;
	add_reading(&clocks, PF__CLOCKS__ID__BOOTTIME,
		    trace_shown_time(clock, trace->begin));
	if (clock->frequency && clock->epoch_ns)
		add_reading(&clocks, PF__CLOCKS__ID__REALTIME,
			    time + clock->epoch_ns);
	if (streq(clock->name, "mono"))
		add_reading(&clocks, PF__CLOCKS__ID__MONOTONIC, time);
	else if (streq(clock->name, "mono_raw"))
		add_reading(&clocks, PF__CLOCKS__ID__MONOTONIC_RAW, time);
	packet.clocks = &clocks;
	packet_file_add(file, 0, &packet);
}

/* Returns the index of the machine that @trace describes. It is added if new. */
static u32 find_output(struct perfetto_writer *writer,
		       const struct trace *trace)
{
	struct perfetto_machine *machine;
	u32 i;

	for (i = 0; i < writer->outputs.count; i++)
		if (writer->outputs.items[i].machine->trace == trace)
			return i;
	machine = xzalloc(sizeof(*machine));
	machine->id = i;
	machine->trace = trace;
	machine->file = &writer->file;
	machine->symbols = machine_symbols_find(&writer->symbols, trace);
	machine_describe(machine);
	tasks_read_state(machine);
	vec_push(&writer->outputs,
		 (struct machine_output){ machine,
					  events_open(&writer->reader) });
	return i;
}

/* A merged trace of several machines has no events in its top instance. */
static void add_machines(struct perfetto_writer *writer,
			 const struct input *input)
{
	const struct trace *trace = &input->trace;
	struct packet_source **stream;
	bool has_ticks = false;

	writer->output_of = xzalloc((trace->instances.count + 1) * sizeof(u32));
	vec_for_each(stream, &input->streams) {
		u32 instance = (*stream)->instance;

		writer->output_of[instance] =
			find_output(writer, trace_machine_of(trace, instance));
		has_ticks |= !trace_clock_of(trace, instance)->frequency;
	}
	if (has_ticks)
		warning("the trace's clock does not count nanoseconds, but Perfetto will show each of its ticks as one");
}

static int write_item(struct perfetto_writer *writer, const struct event *event)
{
	const struct machine_output *output =
		&writer->outputs.items[writer->output_of[event->instance]];
	struct place place = { event, output->machine };

	if (unlikely(event->cpu >= PERFETTO_MAX_CPUS))
		return fail(
			"the trace has events of CPU %u, and Perfetto opens no trace with a CPU above %u; leave such CPUs out with `ringtap convert --cpu`",
			event->cpu, PERFETTO_MAX_CPUS - 1);
	place.cpu = machine_cpu(place.machine, event->cpu);
	place.time = event->ticks == END_OF_TRACE ? writer->time :
						    event_time(event);
	writer->time = max_u64(writer->time, place.time);
	if (unlikely(event_is_loss(event))) {
		losses_add(&place);
		writer->written->lost += event->loss.count;
		writer->written->gap |= event->loss.gap;
	} else {
		events_add(output->events, &place);
		writer->written->events++;
	}
	return 0;
}

static void end_output(const struct machine_output *output)
{
	struct perfetto_machine *machine = output->machine;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(machine->cpus); i++) {
		struct machine_cpu *cpu = machine->cpus[i];

		if (!cpu)
			continue;
		sched_end(machine, cpu);
		machine_end_bundle(machine, cpu);
		losses_add_total(machine, cpu);
	}
	events_close(output->events);
	machine_free(machine);
}

/* Perfetto reads each kind of compression. */
int perfetto_check(const struct write_options *options)
{
	return 0;
}

/* @fd must be an empty file. @label is its name in messages. */
int perfetto_write(struct input *input, int fd, const char *label,
		   const struct write_options *options, struct written *written)
{
	const struct trace *trace = &input->trace;
	struct perfetto_writer writer = {
		.file = { .fd = fd },
		.time = trace_shown_time(&trace->clock, trace->begin),
		.written = written,
	};
	const struct machine_output *output;
	const struct event *event;
	int err = 0;

	input->options.work = input->options.work ?: "writing a Perfetto trace";
	write_first_packet(&writer.file);
	writer.file.compression = options->compression;
	write_clocks(&writer.file, trace);
	event_reader_add_input(&writer.reader, input);
	add_machines(&writer, input);
	while (!err && !writer.file.error &&
	       (event = event_reader_next(&writer.reader)))
		err = write_item(&writer, event);
	progress_end();
	vec_for_each(output, &writer.outputs)
		end_output(output);
	packet_file_flush(&writer.file);
	written->bytes = writer.file.size;

	err = err ?: writer.reader.error;
	if (!err && writer.file.error)
		err = fail_with(writer.file.error, "cannot write %s", label);
	event_reader_free(&writer.reader);
	machine_symbols_free(&writer.symbols);
	buf_free(&writer.file.pending);
	free(writer.outputs.items);
	free(writer.output_of);
	return err;
}
