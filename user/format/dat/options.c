// SPDX-License-Identifier: GPL-2.0-only
/* The options that mean the same in both versions of trace.dat. */
#include <errno.h>
#include <stdio.h>

#include "format/dat/constants.h"
#include "format/dat/kept_options.h"
#include "format/dat/options.h"
#include "util/units.h"

#define TIME_SHIFT_INTERPOLATES 1u
#define TIME_SHIFT_HEAD_SIZE 16

/* The one in use is in square brackets. */
void dat_take_clock(struct trace_clock *clock, const char *list)
{
	const char *name = strchr(list, '[');

	if (name)
		snprintf(clock->name, sizeof(clock->name), "%.*s",
			 (int)strcspn(name + 1, "]\n"), name + 1);
}

static bool has_instance(const struct trace *trace, const char *name)
{
	const struct trace_instance *instance;

	vec_for_each(instance, &trace->instances)
		if (streq(instance->name, name))
			return true;
	return false;
}

/* Returns its number, or 0 with a fault. */
u32 dat_add_instance(struct scanner *in, const char *name)
{
	struct trace *trace = &in->file->input.trace;
	size_t number = trace->instances.count;
	char *own = xstrdup(name);

	if (trace->instances.count == MAX_INSTANCES)
		scan_reject(in, "it is past the limit of 1024 instances");
	if (in->fault) {
		free(own);
		return 0;
	}
	while (!trace_instance_name_is_valid(own) || has_instance(trace, own)) {
		free(own);
		own = xasprintf("instance-%zu", ++number);
	}
	if (*name && !streq(own, name))
		dat_skip(in->file, "an instance named '%s' is called %s here",
			 name, own);
	vec_push(&trace->instances,
		 (struct trace_instance){ own, trace->clock });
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

static void keep(struct dat_file *file, u32 id, struct buf *data)
{
	struct trace *trace = &file->input.trace;

	if (trace->is_foreign)
		kept_option_swap(id, data->data, data->size);
	kept_options_add(&trace->texts[TEXT_DAT_OPTIONS], id, data->data,
			 data->size);
}

/* What is kept of it scales by one, and tells readers to show seconds. */
static bool apply_scale(struct dat_file *file, struct scanner *in)
{
	u32 multiplier = take_number(in, sizeof(u32));
	u32 shift = take_number(in, sizeof(u32));
	const u32 by_one[4] = { 1 };

	take_number(in, sizeof(u64));
	if (in->fault || shift > 32)
		return false;
	file->times.multiplier = multiplier == 1ull << shift ? 0 : multiplier;
	file->times.shift = shift;
	if (!file->times.is_scaled)
		kept_options_add(&file->input.trace.texts[TEXT_DAT_OPTIONS],
				 DAT_OPTION_TSC2NSEC, by_one, sizeof(by_one));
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

/* What is kept of it names the host's trace, and corrects no CPU. */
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
	buf_resize(data, TIME_SHIFT_HEAD_SIZE);
	store_u32(data->data + TIME_SHIFT_HEAD_SIZE - sizeof(u32), 0);
	keep(file, DAT_OPTION_TIME_SHIFT, data);
	return true;
}

static bool is_guest(struct scanner *in)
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

/* Returns 1, 0 if the content does not suit the id, or -1 for an unknown id. */
static int apply(struct dat_file *file, u32 id, struct buf *data)
{
	struct scanner in = scan_memory(file, data, 0);
	struct trace *trace = &file->input.trace;
	bool is_valid;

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
		if (*data->data)
			buf_add(&trace->texts[TEXT_CPU_STATS], data->data,
				strlen(data->data) + 1);
		return true;
	case DAT_OPTION_UNAME:
		buf_resize(&trace->texts[TEXT_UNAME], 0);
		buf_puts(&trace->texts[TEXT_UNAME], data->data);
		return true;
	case DAT_OPTION_HOOK:
	case DAT_OPTION_VERSION:
	case DAT_OPTION_PROCMAPS:
	case DAT_OPTION_LAST_BOOT_INFO:
		is_valid = is_text(data);
		break;
	case DAT_OPTION_TRACEID:
		is_valid = data->size == sizeof(u64);
		break;
	case DAT_OPTION_GUEST:
		is_valid = is_guest(&in);
		break;
	default:
		/* The caller has taken those of the others that it has a use for. */
		return id > DAT_OPTION_MODULES_FILE ? -1 : 0;
	}
	if (is_valid)
		keep(file, id, data);
	return is_valid;
}

/* @data may be changed. It was at the offset @place. */
void dat_apply_option(struct dat_file *file, u32 id, struct buf *data,
		      u64 place)
{
	int ret = apply(file, id, data);

	if (ret < 0)
		dat_skip(file,
			 "option %u at offset %llu is unknown, and skipped", id,
			 place);
	else if (!ret)
		dat_skip(
			file,
			"option %u at offset %llu does not hold what that id stands for, and is skipped",
			id, place);
}

static void settle_clock(struct trace_clock *clock, const struct dat_file *file)
{
	static const char *const counting_clocks[] = { "counter", "x86-tsc",
						       "ppc-tb" };
	size_t i;

	clock->epoch_ns = file->input.trace.clock.epoch_ns;
	clock->show_date = file->input.trace.clock.show_date;
	for (i = 0; i < ARRAY_SIZE(counting_clocks); i++)
		if (streq(clock->name, counting_clocks[i]) &&
		    !file->times.is_scaled)
			clock->frequency = 0;
}

/* Follows the last option. They hold for all instances. */
void dat_settle_clocks(struct dat_file *file)
{
	struct trace *trace = &file->input.trace;
	u64 back = round_up(-(u64)file->times.offset, NS_PER_US);
	struct trace_instance *instance;

	/* No time may be negative, even if the date would make up for it. */
	if (file->times.offset < 0 && back < trace->clock.epoch_ns) {
		trace->clock.epoch_ns -= back;
		file->times.offset += (s64)back;
	}
	settle_clock(&trace->clock, file);
	vec_for_each(instance, &trace->instances)
		settle_clock(&instance->clock, file);
}
