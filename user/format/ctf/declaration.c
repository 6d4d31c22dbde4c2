// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "format/ctf/declaration.h"
#include "format/ctf/style.h"
#include "util/units.h"
#include "version.h"

/* These two must match struct ringtap_packet_header. */
static struct ctf_member packet_header[] = {
	{ "magic", 32, "packet-magic-number" },
	{ "uuid", 8, "metadata-stream-uuid", FIELD_ARRAY,
	  .count = RINGTAP_UUID_SIZE },
	{ "stream_id", 32, "data-stream-class-id" },
	{ "stream_instance_id", 64, "data-stream-id" },
};

static struct ctf_member packet_context[] = {
	{ "timestamp_begin", 64, "default-clock-timestamp", .is_time = true },
	{ "timestamp_end", 64, "packet-end-default-clock-timestamp",
	  .is_time = true },
	{ "content_size", 64, "packet-content-length" },
	{ "packet_size", 64, "packet-total-length" },
	{ "packet_seq_num", 64, "packet-sequence-number" },
	{ "events_discarded", 64, "discarded-event-record-counter-snapshot" },
	{ "cpu_id", 32 },
};

/* These three must match ringtap_writer_begin(). */
static struct ctf_member compact_header[] = {
	{ "timestamp", 32, "default-clock-timestamp", .is_time = true },
};

static struct ctf_member extended_header[] = {
	{ "id", 32, "event-record-class-id" },
	{ "timestamp", 64, "default-clock-timestamp", .is_time = true },
};

static struct ctf_member common_context[] = {
	{ "flags", 8, .is_hex = true },
	{ "preempt_count", 8 },
	{ "tid", 32, .is_signed = true },
};

const struct ctf_structure ctf_packet_header = CTF_STRUCTURE(packet_header);
const struct ctf_structure ctf_packet_context = CTF_STRUCTURE(packet_context);
const struct ctf_structure ctf_compact_header = CTF_STRUCTURE(compact_header);
const struct ctf_structure ctf_extended_header = CTF_STRUCTURE(extended_header);
const struct ctf_structure ctf_common_context = CTF_STRUCTURE(common_context);

static void add_text(struct ctf_environment *environment, const char *key,
		     const char *text)
{
	vec_push(environment, (struct ctf_setting){ key, xstrdup(text) });
}

static void add_number(struct ctf_environment *environment, const char *key,
		       unsigned int number)
{
	vec_push(environment, (struct ctf_setting){ key, NULL, number });
}

/*
 * @uname is "sysname nodename release machine". The nodename may contain
 * spaces.
 */
static void add_uname(struct ctf_environment *environment, const char *uname)
{
	char *sysname __autofree = xstrdup(uname);
	char *host = strchr(sysname, ' '), *machine = strrchr(sysname, ' '),
	     *release;

	if (host == machine)
		return;
	*machine++ = '\0';
	release = strrchr(sysname, ' ');
	if (release == host)
		return;
	*release++ = '\0';
	*host++ = '\0';

	add_text(environment, "hostname", host);
	add_text(environment, "sysname", sysname);
	add_text(environment, "kernel_release", release);
	add_text(environment, "machine", machine);
}

struct ctf_environment declare_environment(const struct trace *trace)
{
	struct ctf_environment environment = {};

	add_text(&environment, "domain", "kernel");
	add_uname(&environment, buf_text(&trace->texts[TEXT_UNAME]));
	add_text(&environment, "tracer_name", "ringtap");
	/*
	 * lttng-analyses requires a tracer version, and shifts priorities for
	 * any version before 2.7.1.
	 */
	if (has_lttng_names(&trace->schema.style)) {
		add_number(&environment, "tracer_major", 2);
		add_number(&environment, "tracer_minor", 7);
		add_number(&environment, "tracer_patchlevel", 1);
	}
	add_text(&environment, "ringtap_version", RINGTAP_VERSION);
	add_text(&environment, "trace_clock", trace->clock.name);
	return environment;
}

void ctf_environment_free(struct ctf_environment *environment)
{
	struct ctf_setting *setting;

	vec_for_each(setting, environment)
		free(setting->text);
	free(environment->items);
}

struct ctf_clock declare_clock(const struct trace_clock *clock)
{
	u64 frequency = clock->frequency ?: NS_PER_S;
	struct ctf_clock declared = {
		/*
		 * This is LTTng's name for CLOCK_MONOTONIC. Readers use the
		 * name to align traces.
		 */
		.name = "monotonic",
		.uuid = *clock->uuid ? clock->uuid : NULL,
		.frequency = frequency,
		.offset_seconds = clock->epoch_ns / NS_PER_S,
		.offset_ticks = clock->epoch_ns % NS_PER_S * frequency /
				NS_PER_S,
		.is_absolute = clock->epoch_ns,
	};

	if (!streq(clock->name, "mono"))
		snprintf(declared.name, sizeof(declared.name), "ftrace_%s",
			 clock->name);
	make_identifier(declared.name);
	if (!clock->frequency)
		declared.description =
			"Counts and does not measure time: a nanosecond stands for a tick";
	return declared;
}
