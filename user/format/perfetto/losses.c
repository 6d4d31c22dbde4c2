// SPDX-License-Identifier: GPL-2.0-only
#include "format/perfetto/losses.h"
#include "format/perfetto/sched.h"

static u64 track_of(const struct place *place)
{
	return 1 + (u64)place->machine->id * PERFETTO_MAX_CPUS +
	       place->cpu->number;
}

static void add_track(const struct place *place)
{
	char *name __autofree = xasprintf("Lost events, CPU %u",
					  place->cpu->number);
	Pf__Packet packet = PF__PACKET__INIT;
	Pf__Track track = PF__TRACK__INIT;

	track.id = track_of(place);
	track.name = name;
	packet.track = &track;
	machine_add_packet(place->machine, &packet);
}

/* Begins a slice, or ends it if @name is NULL. */
static void add_edge(const struct place *place, u64 time, char *name)
{
	Pf__TrackEvent event = PF__TRACK_EVENT__INIT;
	Pf__Packet packet = PF__PACKET__INIT;

	event.kind = name ? PF__TRACK_EVENT__KIND__BEGIN :
			    PF__TRACK_EVENT__KIND__END;
	event.track = track_of(place);
	event.name = name;
	packet.track_event = &event;
	packet_set_time(&packet, time);
	machine_add_packet(place->machine, &packet);
}

static char *describe(struct loss loss)
{
	if (!loss.count)
		return xstrdup("events lost");
	return xasprintf("%llu event%s%s lost", loss.count,
			 loss.count == 1 ? "" : "s",
			 loss.gap ? " and more" : "");
}

/* The slices of a track must not overlap, although a CPU has several streams. */
static void add_slice(const struct place *place)
{
	char *name __autofree = describe(place->event->loss);
	struct machine_cpu *cpu = place->cpu;
	u64 begin = max_u64(place->event->previous_time ?: place->time,
			    cpu->loss_end);

	if (!cpu->has_loss_track)
		add_track(place);
	cpu->has_loss_track = true;
	cpu->loss_end = max_u64(begin, place->time);
	add_edge(place, begin, name);
	add_edge(place, cpu->loss_end, NULL);
}

void losses_add(const struct place *place)
{
	Pf__Bundle part = PF__BUNDLE__INIT;

	sched_end(place->machine, place->cpu);
	machine_end_bundle(place->machine, place->cpu);
	part.has_follows_loss = part.follows_loss = true;
	machine_add_to_bundle(place->machine, place->cpu, &part);
	place->cpu->lost += place->event->loss.count;
	add_slice(place);
}

/* Perfetto shows the difference between two counts, as ftrace_cpu_overrun_delta. */
void losses_add_total(const struct perfetto_machine *machine,
		      const struct machine_cpu *cpu)
{
	Pf__Statistics__Cpu count = PF__STATISTICS__CPU__INIT;
	Pf__Statistics statistics = PF__STATISTICS__INIT;
	Pf__Packet packet = PF__PACKET__INIT;

	count.cpu = cpu->number;
	statistics.cpu = &count;
	statistics.moment = PF__STATISTICS__MOMENT__START;
	packet.statistics = &statistics;
	machine_add_packet(machine, &packet);
	count.overrun = cpu->lost;
	statistics.moment = PF__STATISTICS__MOMENT__END;
	machine_add_packet(machine, &packet);
}
