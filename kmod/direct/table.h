/* SPDX-License-Identifier: GPL-2.0-only */
/* The table of all generated probes. */
#ifndef RINGTAP_DIRECT_TABLE_H
#define RINGTAP_DIRECT_TABLE_H

#include <linux/types.h>

struct trace_event_fields;

/**
 * enum ringtap_probe_kind - the probes that an event can have
 * @PROBE_GENERAL: can record anything. The others are inline probes, which are
 *                 faster, and call this one for what they cannot do.
 * @PROBE_FIXED: records any event that the plan's fast path can encode
 * @PROBE_IN_PLACE: only for a record that has the layout of its payload. Like
 *                  the next kind, it reads only the inline clock and has no pid
 *                  filter, so on x86-64 it calls no function.
 * @PROBE_TASKS: only for a switch or a wake-up with LTTng's values
 * @NR_PROBE_KINDS: the first invalid kind
 */
enum ringtap_probe_kind {
	PROBE_GENERAL,
	PROBE_FIXED,
	PROBE_IN_PLACE,
	PROBE_TASKS,
	NR_PROBE_KINDS,
};

/**
 * struct ringtap_probe - the generated probes of an event
 * @system: the event's system
 * @name: the event's name. NULL stands for all events of a system whose header
 *        did not build.
 * @functions: the probe of each kind, or NULL. If the general one is NULL, the
 *             event's class did not build.
 * @fields: the layout of the record that the probes write
 * @fixed_size: size of that record without its dynamic arrays
 */
struct ringtap_probe {
	const char *system;
	const char *name;
	void *functions[NR_PROBE_KINDS];
	const struct trace_event_fields *fields;
	size_t fixed_size;
};

/*
 * The linker collects all struct ringtap_probe in this section into one array,
 * in the order of the objects in Kbuild. tracepoints.o has the entry that marks
 * the start, and general.o has the entry that marks the end.
 */
#define RINGTAP_PROBE_SECTION \
	__used __section(".ringtap_probes") __aligned(sizeof(void *))

extern const struct ringtap_probe ringtap_probes_end;

#define RINGTAP_UNBUILT_SYSTEM(name)                                        \
	static const struct ringtap_probe unbuilt RINGTAP_PROBE_SECTION = { \
		#name                                                       \
	}

#endif /* RINGTAP_DIRECT_TABLE_H */
