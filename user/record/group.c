// SPDX-License-Identifier: GPL-2.0-only
#include "record/group.h"
#include "record/instance_traces.h"
#include "record/recorder.h"
#include "util/log.h"

/**
 * struct member - the recording of one instance
 * @options: owns only its &record_options.ftrace
 * @session: valid once @has_session is set
 * @target: its temporary trace
 * @recorder: valid while @is_set_up is set
 * @has_session: see @session
 * @is_set_up: see @recorder
 */
struct member {
	struct record_options options;
	struct session session;
	struct target target;
	struct recorder recorder;
	bool has_session;
	bool is_set_up;
};

/**
 * struct group - the recording of all instances
 * @items: the members, in the order of the command line
 * @count: their number
 * @captures: see &record_options.group
 * @pids: the tasks of every -P
 * @traces: makes the output
 */
struct group {
	struct member *items;
	size_t count;
	struct captures captures;
	struct pids pids;
	struct instance_traces traces;
};

static struct member *leader_of(const struct group *group)
{
	return &group->items[group->count - 1];
}

/* Stops at a failure. */
static int for_each_member(struct group *group,
			   int (*step)(struct group *group,
				       struct member *member))
{
	struct member *member;
	int err = 0;

	vec_for_each(member, group) {
		log_set_subject(member->options.ftrace.instance);
		err = err ?: step(group, member);
	}
	log_set_subject(NULL);
	return err;
}

/* Takes over each instance's configuration from @options. */
static void add_members(struct group *group, struct record_options *options)
{
	struct ftrace_config *config;
	const int *pid;

	vec_for_each(config, &options->instances) {
		struct member member = { options_of_instance(options, config),
					 .target = NO_TARGET };

		vec_for_each(pid, &config->pids)
			vec_push(&group->pids, *pid);
		*config = (struct ftrace_config){};
		member.options.is_part = true;
		member.options.group = &group->captures;
		member.options.is_follower = group->count <
					     options->instances.count - 1;
		if (member.options.is_follower) {
			member.options.command = NULL;
			member.options.only_command = false;
		}
		vec_push(group, member);
	}
}

static int init_session(struct member *member)
{
	member->has_session = true;
	return session_init(&member->session, &member->options);
}

static int follow_leader(struct group *group, struct member *member)
{
	struct session *leader = &leader_of(group)->session;

	if (!member->options.is_follower)
		return 0;
	if (leader->options->only_command)
		vec_push(&member->options.ftrace.pids, leader->workload.pid);
	if (init_session(member))
		return -1;
	member->session.loop.parent = &leader->loop;
	return 0;
}

static int set_up(struct group *group, struct member *member)
{
	if (recorder_set_up(&member->recorder, &member->session,
			    &member->target))
		return -1;
	member->is_set_up = true;
	vec_push(&group->captures, member->session.capture);
	return 0;
}

static int begin(struct group *group, struct member *member)
{
	return recorder_begin(&member->recorder);
}

/* The leader begins last, because that starts the command. */
static int start(struct group *group, struct record_options *options,
		 struct target *output)
{
	struct member *member;

	if (init_session(leader_of(group)) ||
	    for_each_member(group, follow_leader) ||
	    instance_traces_open(&group->traces, output, options->temp_dir))
		return -1;
	leader_of(group)->session.ending.pids = &group->pids;
	vec_for_each(member, group)
		if (instance_traces_add(&group->traces,
					member->options.ftrace.instance,
					&member->target))
			return -1;
	return for_each_member(group, set_up) ?: for_each_member(group, begin);
}

/*
 * Stops all instances at nearly the same time, and then reads what they hold. No
 * capture may be closed before this, because a new reader thread would use it.
 */
static int stop(struct group *group)
{
	struct member *member;
	int err = 0;

	vec_for_each(member, group)
		if (member->is_set_up)
			ending_halt(&member->session.ending);
	vec_for_each(member, group)
		if (member->is_set_up)
			err |= session_stop(&member->session);
	return err;
}

/* Returns the program's exit status. */
static int finish(struct group *group, int err)
{
	int status = EXIT_SUCCESS;
	struct member *member;

	vec_for_each(member, group) {
		int own;

		log_set_subject(member->options.ftrace.instance ?: TOP_NAME);
		own = recorder_finish(&member->recorder, err);
		member->is_set_up = false;
		if (own && status != EXIT_FAILURE)
			status = own;
	}
	log_set_subject(NULL);

	if (status == EXIT_FAILURE || instance_traces_join(&group->traces)) {
		instance_traces_keep(&group->traces);
		return EXIT_FAILURE;
	}
	if (!group->items->options.is_temporary)
		target_print_viewer(group->traces.output);
	return status;
}

static void free_group(struct group *group)
{
	struct member *member;

	vec_for_each(member, group) {
		if (member->is_set_up)
			recorder_abandon(&member->recorder);
		if (member->has_session)
			session_free(&member->session);
		target_close(&member->target);
		ftrace_config_free(&member->options.ftrace);
	}
	instance_traces_close(&group->traces);
	free(group->captures.items);
	free(group->pids.items);
	free(group->items);
}

/*
 * Records &record_options.instances, and leaves them empty. Returns the program's exit
 * status. If there is a command, *@command_pid is set to its process.
 */
int group_record(struct record_options *options, struct target *output,
		 s32 *command_pid)
{
	struct group group = {};
	int status = EXIT_FAILURE, err;

	add_members(&group, options);
	if (start(&group, options, output)) {
		stop(&group);
	} else {
		*command_pid = leader_of(&group)->session.workload.pid;
		ending_announce(&leader_of(&group)->session.ending);
		err = session_run(&leader_of(&group)->session);
		status = finish(&group, stop(&group) | err);
	}
	free_group(&group);
	return status;
}
