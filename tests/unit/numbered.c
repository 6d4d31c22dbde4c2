// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>

#include "fixture.h"
#include "numbered.h"
#include "transport/directory.h"
#include "unit.h"
#include "util/io.h"
#include "util/private_file.h"
#include "util/units.h"

/*
 * Half the time between two events. It must exceed the number of streams,
 * because each stream's beacon is one tick earlier than the previous one.
 */
#define HALF_STEP 20000ull
#define FIELDS "u64 number;8;8;0"

/* Adds an event class, which numbered_put() uses from then on. */
void numbered_add_class(struct numbered *rec)
{
	char *format __autofree = make_format(
		100 + rec->trace.schema.classes.count, FIELDS, "\"\"");

	schema_add(&rec->trace.schema, event_class_parse("test", format, 8));
	if (rec->ctf.store)
		CHECK(!ctf_sink_declare(&rec->ctf));
}

void numbered_open(struct numbered *rec, struct store *store)
{
	*rec = (struct numbered){};
	make_trace(&rec->trace, 8);
	rec->trace.begin = NUMBERED_BEGIN;
	/*
	 * Give the trace a date, as a real recording has. babeltrace 2.1 does
	 * not merge traces without one.
	 */
	rec->trace.clock.epoch_ns = NS_PER_S;
	/*
	 * Use ftrace's names, which need no state dump. In live mode,
	 * babeltrace 1.5 rejects a class that is added later with an id below
	 * the state dump's ids.
	 */
	rec->trace.schema.style = (struct ctf_style){};
	buf_puts(&rec->trace.texts[TEXT_CMDLINES], "1 early\n");
	numbered_add_class(rec);
	CHECK(!ctf_sink_open(&rec->ctf, store, &rec->trace));
	CHECK(!ctf_sink_describe(&rec->ctf));
	CHECK(!store_start(store, NUMBERED_BEGIN, NULL, NULL));
}

/* Returns a time after all events so far, and before the next event. */
u64 numbered_now(const struct numbered *rec)
{
	return NUMBERED_BEGIN + 2 * HALF_STEP * rec->count + HALF_STEP;
}

/* Writes one packet with @nr_events events to the stream of @cpu. */
void numbered_put(struct numbered *rec, u32 cpu, u32 nr_events)
{
	const struct schema *schema = &rec->trace.schema;
	struct packet packet = { .cpu = cpu,
				 .begin = numbered_now(rec) - 1,
				 .nr_events = nr_events };
	struct __attribute__((packed)) {
		u16 id;
		u32 time;
		u8 common[RINGTAP_COMMON_SIZE];
		u64 number;
	} *events __autofree = xzalloc(nr_events * sizeof(*events));
	u32 i;

	for (i = 0; i < nr_events; i++) {
		packet.end = numbered_now(rec) + HALF_STEP;
		events[i].id = schema->classes.items[schema->classes.count - 1]
				       ->plan->id;
		events[i].time = packet.end;
		events[i].number = rec->count++;
	}
	packet.events = (u8 *)events;
	packet.size = nr_events * sizeof(*events);
	CHECK(!rec->ctf.sink.put(&rec->ctf.sink, &packet));
}

struct store_report numbered_close(struct numbered *rec)
{
	struct ctf_totals totals = {};

	buf_puts(&rec->trace.texts[TEXT_CMDLINES], "2 late\n");
	CHECK(!ctf_sink_describe(&rec->ctf) &&
	      !ctf_sink_close(&rec->ctf, &totals));
	trace_free(&rec->trace);
	return totals.store;
}

struct store *open_test_directory(const char *name)
{
	int fd __autoclose = create_private_directory(AT_FDCWD,
						      unit_path(name));

	return directory_store_open(fd, name);
}
