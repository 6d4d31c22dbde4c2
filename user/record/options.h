/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_RECORD_OPTIONS_H
#define RINGTAP_RECORD_OPTIONS_H

#include "ftrace/config.h"
#include "ftrace/sched_instance.h"
#include "output/destination.h"
#include "profile/profile.h"
#include "schema/style.h"

struct capture;

struct captures {
	struct capture **items;
	size_t count;
};

/*
 * The command line of a recording. An option that is not given is zero, unless
 * record_options_init() sets a default.
 */
struct record_options {
	struct ftrace_config ftrace;
	/*
	 * If the command line has several instances, these replace @ftrace. The
	 * options before the first -B are in an item without a name.
	 */
	struct ftrace_configs instances;
	/*
	 * For a member of a group, the captures of all members. Each hides the
	 * threads of the others too. See record/group.h.
	 */
	const struct captures *group;
	bool is_follower;
	char **command;
	bool only_command;
	const char *user;
	const char *cgroup;
	u64 duration;
	struct profile_options profile;

	const char *output;
	bool is_temporary;
	/* The trace is one of a &struct instance_traces. */
	bool is_part;
	const struct format *format;
	struct write_options write;
	struct ctf_style style;
	const char *temp_dir;
	u64 max_cpu_size;
	u64 rotate_size;
	u64 rotate_time;
	u64 keep_count;
	u64 live_period;
	bool has_flush_period;
	u64 flush_period;
	const char *name;

	/* The options in this group are only for `ringtap start`. */
	bool is_flight;
	bool in_foreground;
	struct event_requests snapshot_on;
	struct latency_limits latency_limits;
	bool has_snapshot_setting;
	const char *snapshot_dir;
	u64 snapshot_after;
	u64 snapshot_interval;
	u64 snapshot_limit;
	bool show_date;
	bool json;
	bool fail_on_loss;

	bool ring_only;
	bool no_module;
	bool show_own_activity;
	bool keeps_mappings;
	u32 context;
	bool has_priority;
	u64 priority;
	u64 sleep_us;
	bool busy_poll;
};

/* The items of --context that the ring lane has too. */
#define RING_CONTEXT (1u << RINGTAP_CONTEXT_CGROUP)

#define MAX_RECORDED_INSTANCES 32
#define DEFAULT_NAME "default"
#define DEFAULT_BUFFER_SIZE (2 * MIB)

static inline bool has_snapshot_trigger(const struct record_options *options)
{
	return options->snapshot_on.count || options->latency_limits.count;
}

void record_options_init(struct record_options *options);
unsigned int needed_feature(const struct record_options *options);
int check_format(unsigned int feature, const struct format *format);
struct record_options options_of_instance(const struct record_options *options,
					  const struct ftrace_config *config);
void ftrace_config_free(struct ftrace_config *config);
void record_options_free(struct record_options *options);

#endif /* RINGTAP_RECORD_OPTIONS_H */
