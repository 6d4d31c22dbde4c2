/* SPDX-License-Identifier: GPL-2.0-only */
/* The table of all generated probes. */
#ifndef RINGTAP_DIRECT_TABLE_H
#define RINGTAP_DIRECT_TABLE_H

#include <linux/types.h>

struct trace_event_fields;

/**
 * struct ringtap_probe - the generated probes of an event
 * @system: the event's system
 * @name: the event's name. NULL stands for all events of a system whose header
 *        did not build.
 * @general: the probe that can record anything; NULL if it did not build
 * @inlined: a faster probe, for an event with &ringtap_direct_event.is_inline;
 *           may be NULL
 * @fields: the layout of the record that the probes write
 * @fixed_size: size of that record without its dynamic arrays
 */
struct ringtap_probe {
	const char *system;
	const char *name;
	void *general;
	void *inlined;
	const struct trace_event_fields *fields;
	size_t fixed_size;
};

/*
 * The linker collects all struct ringtap_probe in this section into one array,
 * in the order of the objects in Kbuild. tracepoints.o has the entry that marks
 * the start, and probe.o has the entry that marks the end.
 */
#define RINGTAP_PROBE_SECTION \
	__used __section(".ringtap_probes") __aligned(sizeof(void *))

extern const struct ringtap_probe ringtap_probes_end;

#define RINGTAP_UNBUILT_SYSTEM(name)                                        \
	static const struct ringtap_probe unbuilt RINGTAP_PROBE_SECTION = { \
		#name                                                       \
	}

#endif /* RINGTAP_DIRECT_TABLE_H */
