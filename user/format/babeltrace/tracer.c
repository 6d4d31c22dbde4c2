// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>
#include <stdio.h>

#include "codec/values.h"
#include "format/babeltrace/tracer.h"

#define VERSION(major, minor, patch) ((major) << 20 | (minor) << 10 | (patch))

/* The values of prev_state since Linux 4.14, apart from the lowest four bits. */
#define STATE_DEAD 16
#define STATE_PARKED 64
#define STATE_IDLE 128
/* The bits of a task's state in the kernel that no version has moved. */
#define TASK_UNINTERRUPTIBLE 2
#define TASK_SLEEPING_OR_STOPPED 15
#define TASK_NOLOAD 1024

static const char *env_text(const struct tracer *tracer, const char *name)
{
	const bt_value *value =
		bt_trace_borrow_environment_entry_value_by_name_const(
			tracer->trace, name);

	return value && bt_value_is_string(value) ? bt_value_string_get(value) :
						    NULL;
}

static u32 env_number(const struct tracer *tracer, const char *name)
{
	const bt_value *value =
		bt_trace_borrow_environment_entry_value_by_name_const(
			tracer->trace, name);

	return value && bt_value_is_signed_integer(value) ?
		       bt_value_integer_signed_get(value) :
		       0;
}

static const char *kernel_release(const struct tracer *tracer)
{
	return env_text(tracer, "kernel_release") ?:
						    env_text(tracer, "release");
}

const char *tracer_name(const struct tracer *tracer)
{
	return env_text(tracer, "tracer_name") ?: "an unnamed tracer";
}

void tracer_identify(struct tracer *tracer, const bt_trace *trace)
{
	u32 major, minor;
	char *end;

	*tracer = (struct tracer){ trace };
	if (starts_with(tracer_name(tracer), "lttng"))
		tracer->kind = TRACER_LTTNG;
	else if (streq(tracer_name(tracer), "perf"))
		tracer->kind = TRACER_PERF;
	else if (streq(tracer_name(tracer), "ringtap"))
		tracer->kind = TRACER_RINGTAP;
	tracer->is_kernel = streq(env_text(tracer, "domain") ?: "", "kernel");
	tracer->version = VERSION(env_number(tracer, "tracer_major"),
				  env_number(tracer, "tracer_minor"),
				  env_number(tracer, "tracer_patchlevel"));
	major = strtoul(kernel_release(tracer) ?: "", &end, 10);
	minor = *end == '.' ? strtoul(end + 1, NULL, 10) : 0;
	tracer->release = VERSION(major, minor, 0);
}

/* Prints TEXT_UNAME. As with uname(1), a part that is missing is "unknown". */
void tracer_print_uname(const struct tracer *tracer, struct buf *uname)
{
	const char *host = env_text(tracer, "hostname") ?:
				   env_text(tracer, "host");

	if (host)
		buf_printf(uname, "%s %s %s %s",
			   env_text(tracer, "sysname") ?: "Linux", host,
			   kernel_release(tracer) ?: "unknown",
			   env_text(tracer, "machine") ?: "unknown");
}

static const bt_event_class *find_in_stream(const bt_stream_class *class,
					    const char *pattern)
{
	u64 i;

	for (i = 0; i < bt_stream_class_get_event_class_count(class); i++) {
		const bt_event_class *event =
			bt_stream_class_borrow_event_class_by_index_const(class,
									  i);

		if (!fnmatch(pattern, bt_event_class_get_name(event) ?: "", 0))
			return event;
	}
	return NULL;
}

static const bt_event_class *find_event(const struct tracer *tracer,
					const char *pattern)
{
	const bt_trace_class *class =
		bt_trace_borrow_class_const(tracer->trace);
	const bt_event_class *event = NULL;
	u64 i;

	for (i = 0; !event && i < bt_trace_class_get_stream_class_count(class);
	     i++)
		event = find_in_stream(
			bt_trace_class_borrow_stream_class_by_index_const(class,
									  i),
			pattern);
	return event;
}

/* Returns true if the streams of @class may have events that match @pattern. */
bool stream_declares(const bt_stream_class *class, const char *pattern)
{
	return find_in_stream(class, pattern);
}

bool tracer_declares(const struct tracer *tracer, const char *pattern)
{
	return find_event(tracer, pattern);
}

static u32 field_bits(const struct tracer *tracer, const char *pattern,
		      const char *name)
{
	const bt_event_class *event = find_event(tracer, pattern);
	const bt_field_class *payload =
		event ? bt_event_class_borrow_payload_field_class_const(event) :
			NULL;
	const bt_field_class_structure_member *member =
		payload ? bt_field_class_structure_borrow_member_by_name_const(
				  payload, name) :
			  NULL;

	return member ?
		       class_bits(
			       bt_field_class_structure_member_borrow_field_class_const(
				       member)) :
		       0;
}

/* Only newer versions of LTTng state the size. Otherwise a field shows it. */
u32 tracer_long_size(const struct tracer *tracer)
{
	u32 bits = env_number(tracer, "architecture_bit_width")		     ?:
			   field_bits(tracer, "*sched_switch", "prev_state") ?:
			   field_bits(tracer, "*sys*_exit*", "ret")	     ?:
			   field_bits(tracer, "exit_syscall*", "ret");

	return bits == 32 ? sizeof(u32) : sizeof(u64);
}

/*
 * perf samples with the clock that ftrace calls "perf", unless `perf record -k`
 * chose another. The metadata names that one only after `perf data convert --tod`.
 */
static const char *clock_name(const struct tracer *tracer,
			      const bt_clock_class *class)
{
	static const char *const names[][2] = {
		{ "monotonic", "mono" },
		{ "monotonic_raw", "mono_raw" },
		{ "boottime", "boot" },
		{ "perf clock", "perf" },
	};
	const char *name = tracer->kind == TRACER_PERF ?
				   bt_clock_class_get_description(class) :
				   bt_clock_class_get_name(class);
	size_t i;

	for (i = 0; name && i < ARRAY_SIZE(names); i++)
		if (streq(name, names[i][0]))
			return names[i][1];
	return env_text(tracer, "trace_clock") ?: name ?: "unknown";
}

static void print_clock_uuid(struct buf *text, const bt_clock_class *class)
{
#if READS_CTF_2
	buf_puts(text, bt_clock_class_get_uid(class) ?: "");
#else
	if (bt_clock_class_get_uuid(class))
		print_uuid(text, bt_clock_class_get_uuid(class), "-");
#endif
}

/* Describes the clock of &graph_stream.time, which counts nanoseconds. */
void tracer_read_clock(const struct tracer *tracer,
		       const bt_stream_class *stream, struct trace_clock *clock)
{
	const bt_clock_class *class =
		bt_stream_class_borrow_default_clock_class_const(stream);
	struct buf uuid __autobuf = {};
	int64_t epoch;

	*clock = (struct trace_clock){ "counter" };
	if (!class)
		return;
	snprintf(clock->name, sizeof(clock->name), "%s",
		 clock_name(tracer, class));
	make_identifier(clock->name);
	clock->frequency = NS_PER_S;
	if (!bt_clock_class_cycles_to_ns_from_origin(class, 0, &epoch) &&
	    epoch > 0)
		clock->epoch_ns = epoch;
	bt_current_thread_clear_error();

	/* LTTng's UUID is the id of the boot. perf's is new in each conversion. */
	if (tracer->kind != TRACER_PERF)
		print_clock_uuid(&uuid, class);
	if (strspn(buf_text(&uuid), "0123456789abcdef-") == uuid.size)
		snprintf(clock->uuid, sizeof(clock->uuid), "%s",
			 buf_text(&uuid));
}

static bool is_lttng_before(const struct tracer *tracer, u32 version)
{
	return tracer->kind == TRACER_LTTNG && tracer->version < version;
}

/* LTTng subtracts 100 from priorities, but at first it did not in wake-ups. */
bool tracer_shifts_wakeup_priority(const struct tracer *tracer)
{
	return !is_lttng_before(tracer, VERSION(2, 7, 1));
}

/*
 * Returns true if prev_state is the kernel's own word for a task's state. Linux
 * 4.14 changed the event to one bit for each letter, and LTTng followed later.
 */
bool tracer_has_old_states(const struct tracer *tracer)
{
	if (!tracer->release)
		return false;
	return tracer->release < VERSION(4, 14, 0) ||
	       is_lttng_before(tracer, VERSION(2, 9, 15)) ||
	       (tracer->version >= VERSION(2, 10, 0) &&
		is_lttng_before(tracer, VERSION(2, 10, 12)));
}

/* Returns the kernel's TASK_STATE_MAX, which marks a preempted task. */
static u64 preempted_bit(u32 release)
{
	if (release < VERSION(3, 9, 0))
		return 512;
	if (release < VERSION(4, 2, 0))
		return 1024;
	return release < VERSION(4, 8, 0) ? 2048 : 4096;
}

/* Returns the value of prev_state that today's ftrace has for @state. */
u64 tracer_convert_state(const struct tracer *tracer, u64 state)
{
	bool is_reordered = tracer->release >= VERSION(4, 14, 0);

	if (!tracer_has_old_states(tracer))
		return tracer->kind == TRACER_RINGTAP && tracer->version ?
			       ringtap_state_to_ftrace(state,
						       RINGTAP_PREEMPTED) :
			       state;
	if (state & preempted_bit(tracer->release))
		return RINGTAP_PREEMPTED;
	if (state & (is_reordered ? 128 : 64))
		return STATE_DEAD;
	if (state & (is_reordered ? 64 : 512))
		return STATE_PARKED;
	if (state & TASK_NOLOAD && state & TASK_UNINTERRUPTIBLE)
		return STATE_IDLE;
	return state & TASK_SLEEPING_OR_STOPPED;
}
