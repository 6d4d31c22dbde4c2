// SPDX-License-Identifier: GPL-2.0-only
/* Applies the options that mean the same in both versions of trace.dat. */
#include <errno.h>
#include <stdio.h>

#include "format/dat/constants.h"
#include "format/dat/kept_options.h"
#include "format/dat/options.h"
#include "util/units.h"

#define TIME_SHIFT_INTERPOLATES 1u
#define TIME_SHIFT_HEADER_SIZE 16

/* @list is the text of trace_clock, where the clock in use is in brackets. */
void dat_take_clock(struct trace_clock *clock, const char *list)
{
	const char *name = strchr(list, '[');

	if (name)
		snprintf(clock->name, sizeof(clock->name), "%.*s",
			 (int)strcspn(name + 1, "]\n"), name + 1);
}

/*
 * Returns the number of the new instance, from 1 up, or 0 if @in has a fault.
 * An invalid or duplicate name is replaced.
 */
u32 dat_add_instance(struct scanner *in, const char *name)
{
	struct trace *trace = &in->file->input.trace;
	size_t number = trace->instances.count;
	char *unique = xstrdup(name);

	if (trace->instances.count == MAX_INSTANCES)
		scan_reject(in, "it is past the limit of 1024 instances");
	if (in->fault) {
		free(unique);
		return 0;
	}
	while (!trace_instance_name_is_valid(unique) ||
	       trace_has_instance(trace, unique)) {
		free(unique);
		unique = xasprintf("instance-%zu", ++number);
	}
	if (*name && !streq(unique, name))
		dat_skip(in->file, "an instance named '%s' is called %s here",
			 name, unique);
	vec_push(&trace->instances,
		 (struct trace_instance){ unique, trace->clock });
	return trace->instances.count;
}

static bool parse_signed(const char *text, s64 factor, s64 *sum)
{
	char *end;
	s64 value;

	errno = 0;
	value = strtoll(text, &end, 0);
	if (errno || end == text || end[strspn(end, " \n")] ||
	    __builtin_mul_overflow(value, factor, &value) ||
	    __builtin_add_overflow(*sum, value, &value))
		return false;
	*sum = value;
	return true;
}

static bool apply_date(struct dat_file *file, const char *text)
{
	struct trace_clock *clock = &file->input.trace.clock;
	s64 epoch = (s64)clock->epoch_ns;

	if (!parse_signed(text, NS_PER_US, &epoch))
		return false;
	if (epoch < (s64)clock->epoch_ns)
		return parse_signed(text, NS_PER_US, &file->times.offset);
	clock->epoch_ns = epoch;
	clock->show_date = true;
	return true;
}

static void keep_option(struct dat_file *file, u32 id, struct buf *data)
{
	struct trace *trace = &file->input.trace;

	if (trace->is_foreign)
		kept_option_swap(id, data->data, data->size);
	kept_options_add(&trace->texts[TEXT_DAT_OPTIONS], id, data->data,
			 data->size);
}

/*
 * ringtap scales the timestamps itself. It keeps the option with a factor of 1,
 * so that readers of the output still show seconds.
 */
static bool apply_scale(struct dat_file *file, struct scanner *in)
{
	u32 multiplier = take_number(in, sizeof(u32));
	u32 shift = take_number(in, sizeof(u32));
	const u32 identity[4] = { 1 };

	take_number(in, sizeof(u64));
	if (in->fault || shift > 32)
		return false;
	file->times.multiplier = multiplier == 1ull << shift ? 0 : multiplier;
	file->times.shift = shift;
	if (!file->times.is_scaled)
		kept_options_add(&file->input.trace.texts[TEXT_DAT_OPTIONS],
				 DAT_OPTION_TSC2NSEC, identity,
				 sizeof(identity));
	file->times.is_scaled = true;
	return true;
}

static void take_samples(struct scanner *in, struct time_samples *samples)
{
	u32 count = take_number(in, sizeof(u32)), i;

	if (count > (in->end - in->offset) / (3 * sizeof(u64)))
		scan_reject(in, "too many samples");
	samples->count = in->fault ? 0 : count;
	samples->items = xzalloc(samples->count * sizeof(*samples->items));
	for (i = 0; i < samples->count; i++)
		samples->items[i].time = take_number(in, sizeof(u64));
	for (i = 0; i < samples->count; i++)
		samples->items[i].offset = (s64)take_number(in, sizeof(u64));
	for (i = 0; i < samples->count; i++)
		samples->items[i].scale = take_number(in, sizeof(u64));
}

/*
 * ringtap corrects the guest's timestamps itself. It keeps the option with a
 * CPU count of 0, so that the output still names the host's trace.
 */
static bool apply_time_shift(struct dat_file *file, struct scanner *in,
			     struct buf *data)
{
	struct dat_times shift = {};
	struct time_samples *samples;
	u32 flags, nr_cpus;
	bool has_fractions;
	size_t i;

	take_number(in, sizeof(u64));
	flags = take_number(in, sizeof(u32));
	nr_cpus = take_number(in, sizeof(u32));
	for (i = 0; i < min_u64(nr_cpus, MAX_CPUS) && !in->fault; i++) {
		vec_push(&shift.guest_cpus, (struct time_samples){});
		take_samples(in, &shift.guest_cpus.items[i]);
	}
	has_fractions = in->offset < in->end;
	vec_for_each(samples, &shift.guest_cpus) {
		for (i = 0; has_fractions && i < samples->count; i++) {
			u64 bits = take_number(in, sizeof(u64));

			if (bits >= 64)
				scan_reject(in, "too many bits");
			samples->items[i].fraction_bits = bits;
		}
		time_samples_sort(samples);
	}
	if (in->fault || nr_cpus > MAX_CPUS) {
		dat_times_free(&shift);
		return false;
	}

	dat_times_free(&file->times);
	file->times.guest_cpus = shift.guest_cpus;
	file->times.interpolates = flags & TIME_SHIFT_INTERPOLATES;
	buf_resize(data, TIME_SHIFT_HEADER_SIZE);
	store_u32(data->data + TIME_SHIFT_HEADER_SIZE - sizeof(u32), 0);
	keep_option(file, DAT_OPTION_TIME_SHIFT, data);
	return true;
}

static bool is_valid_guest_option(struct scanner *in)
{
	char name[DAT_MAX_NAME_SIZE];
	u64 nr_cpus;

	take_name(in, name);
	take_number(in, sizeof(u64));
	nr_cpus = take_number(in, sizeof(u32));
	return !in->fault && in->end - in->offset == nr_cpus * 2 * sizeof(u32);
}

static bool apply_cpu_count(struct trace *trace, struct scanner *in)
{
	u32 count = take_number(in, sizeof(u32));

	if (in->end != sizeof(u32) || count > MAX_CPUS)
		return false;
	trace->nr_cpus = count;
	return true;
}

static bool is_text(const struct buf *data)
{
	return data->size && strlen(data->data) + 1 == data->size;
}

/* Returns true if the user has asked for times without the correction @id. */
static bool is_overridden(const struct time_options *times, u32 id)
{
	switch (id) {
	case DAT_OPTION_DATE:
		return times->is_raw || times->no_date;
	case DAT_OPTION_TSC2NSEC:
		return times->is_raw || times->frequency;
	case DAT_OPTION_OFFSET:
	case DAT_OPTION_TIME_SHIFT:
		return times->is_raw;
	default:
		return false;
	}
}

/*
 * Returns 1 on success, 0 if @data is not valid for @id, or -1 if @id is
 * unknown.
 */
static int apply(struct dat_file *file, u32 id, struct buf *data)
{
	struct scanner in = scan_memory(file, data, 0);
	struct trace *trace = &file->input.trace;
	bool is_valid;

	if (is_overridden(&file->input.options.times, id))
		return true;
	switch (id) {
	case DAT_OPTION_DATE:
		return apply_date(file, data->data);
	case DAT_OPTION_OFFSET:
		return parse_signed(data->data, 1, &file->times.offset);
	case DAT_OPTION_TSC2NSEC:
		return apply_scale(file, &in);
	case DAT_OPTION_TIME_SHIFT:
		return apply_time_shift(file, &in, data);
	case DAT_OPTION_CPUCOUNT:
		return apply_cpu_count(trace, &in);
	case DAT_OPTION_TRACECLOCK:
		file->has_clock = true;
		dat_take_clock(&trace->clock, data->data);
		return true;
	case DAT_OPTION_CPUSTAT:
		/* Some writers end the text with a newline in place of the NUL. */
		if (data->size && data->data[data->size - 1] == '\n')
			buf_resize(data, data->size - 1);
		if (*data->data)
			buf_add(&trace->texts[TEXT_CPU_STATS], data->data,
				strlen(data->data) + 1);
		return true;
	case DAT_OPTION_UNAME:
		buf_resize(&trace->texts[TEXT_UNAME], 0);
		buf_puts(&trace->texts[TEXT_UNAME], data->data);
		return true;
	case DAT_OPTION_PROCMAPS:
		is_valid = is_text(data);
		if (!is_valid || !starts_with(data->data, DAT_MAPPINGS_HEAD))
			break;
		buf_puts(&trace->texts[TEXT_MAPPINGS],
			 data->data + strlen(DAT_MAPPINGS_HEAD));
		return true;
	case DAT_OPTION_VERSION:
		/* U-Boot writes no NUL. */
		if (data->size && strlen(data->data) == data->size)
			buf_add(data, "", 1);
		is_valid = is_text(data);
		break;
	case DAT_OPTION_HOOK:
	case DAT_OPTION_LAST_BOOT_INFO:
		is_valid = is_text(data);
		break;
	case DAT_OPTION_TRACEID:
		is_valid = data->size == sizeof(u64);
		break;
	case DAT_OPTION_GUEST:
		is_valid = is_valid_guest_option(&in);
		break;
	default:
		/*
		 * Any other known id is misplaced or malformed: the caller has
		 * already handled the valid uses.
		 */
		return id > DAT_OPTION_MODULES_FILE ? -1 : 0;
	}
	if (is_valid)
		keep_option(file, id, data);
	return is_valid;
}

/* May modify @data. @place is the option's file offset, for messages. */
void dat_apply_option(struct dat_file *file, u32 id, struct buf *data,
		      u64 place)
{
	int ret = apply(file, id, data);

	if (ret < 0)
		dat_skip(file,
			 "option %u at offset %llu is unknown, and is skipped",
			 id, place);
	else if (!ret)
		dat_skip(
			file,
			"option %u at offset %llu does not have valid content, and is skipped",
			id, place);
}

static void finish_clock(struct trace_clock *clock, const struct dat_file *file)
{
	static const char *const counting_clocks[] = { "counter", "x86-tsc",
						       "ppc-tb" };
	size_t i;

	clock->epoch_ns = file->input.trace.clock.epoch_ns;
	clock->show_date = file->input.trace.clock.show_date;
	clock->offset = file->input.trace.clock.offset;
	for (i = 0; i < ARRAY_SIZE(counting_clocks); i++)
		if (streq(clock->name, counting_clocks[i]) &&
		    !file->times.is_scaled)
			clock->frequency = 0;
}

/*
 * Call this after the last option. Applies the date and the scaling to the
 * clocks of all instances.
 */
void dat_finish_clocks(struct dat_file *file)
{
	struct trace *trace = &file->input.trace;
	u64 back = round_up(-(u64)file->times.offset, NS_PER_US);
	struct trace_instance *instance;

	/* The offset is in nanoseconds, and the user's frequency must not scale it. */
	if (file->input.options.times.frequency) {
		trace->clock.offset = file->times.offset;
		file->times.offset = 0;
	}
	/*
	 * Timestamps cannot be negative, even if adding the date would make
	 * them positive. So move a negative offset into the date.
	 */
	if (file->times.offset < 0 && back < trace->clock.epoch_ns) {
		trace->clock.epoch_ns -= back;
		file->times.offset += (s64)back;
	}
	finish_clock(&trace->clock, file);
	vec_for_each(instance, &trace->instances)
		finish_clock(&instance->clock, file);
}
