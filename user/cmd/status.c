// SPDX-License-Identifier: GPL-2.0-only
/* `ringtap status`: shows the background recordings. */
#include <errno.h>
#include <stdio.h>

#include "cmd/command.h"
#include "daemon/client.h"
#include "daemon/registry.h"
#include "ftrace/journal.h"
#include "util/json.h"
#include "util/log.h"
#include "util/units.h"

enum {
	OPT_JSON = OPT_RECORDING_NAME + 1
};

static const struct cli_option options_table[] = {
	{ .help = "Options" },
	{ OPT_RECORDING_NAME, "name", "NAME",
	  "show only this recording; fail if it is not running" },
	{ OPT_JSON, "json", NULL, "print JSON" },
	{},
};

static const char *const state_names[] = {
	[STATE_RECORDING] = "recording",
	[STATE_STOPPED] = "stopped",
	[STATE_FROZEN] = "frozen",
	[STATE_ENDING] = "ending",
};

/* One group of recordings, collected as text or in a JSON array. */
struct section {
	struct buf text;
	struct json_object *json;
};

struct listing {
	const char *only;
	bool as_json;
	struct section recordings;
	struct section ended;
};

static int take_option(void *context, int id, char *text)
{
	struct listing *listing = context;

	listing->as_json |= id == OPT_JSON;
	return id == OPT_JSON ? 0 :
				take_control_option(&listing->only, id, text);
}

static double seconds_of(const struct recording_status *status)
{
	return (double)status->elapsed / NS_PER_S;
}

static double rate_of(const struct recording_status *status)
{
	return status->elapsed ? (double)status->events / seconds_of(status) :
				 0;
}

static struct json_object *add_json_entry(const struct section *section,
					  const char *name, const char *state)
{
	struct json_object *entry = json_append_object(section->json);

	json_add_text(entry, "name", name);
	json_add_text(entry, "state", state);
	return entry;
}

static void add_json_wait(struct json_object *entry, const char *key,
			  const struct task_wait *wait)
{
	struct json_object *object;

	if (!wait->ns) {
		json_add_null(entry, key);
		return;
	}
	object = json_add_object(entry, key);
	json_add_s64(object, "tid", wait->tid);
	json_add_text(object, "comm", wait->comm);
	json_add_u64(object, "begin_ns", wait->begin);
	json_add_u64(object, "ns", wait->ns);
}

static void add_json_latency(struct json_object *entry,
			     const struct latency_status *status)
{
	json_add_u64(entry, "latency_lost", status->lost);
	json_add_u64(entry, "latency_exited", status->exited);
	json_add_u64(entry, "waits", status->waits);
	add_json_wait(entry, "longest_wait", &status->longest_wait);
	add_json_wait(entry, "last_wait", &status->last_wait);
}

static void add_json_status(struct json_object *entry,
			    const struct recording_status *status)
{
	json_add_s64(entry, "pid", status->pid);
	json_add_bool(entry, "flight", status->is_flight);
	json_add_bool(entry, "module", status->uses_module);
	json_add_text(entry, "output", *status->output ? status->output : NULL);
	json_add_decimal(entry, "seconds", seconds_of(status), 3);
	json_add_u64(entry, "events", status->events);
	json_add_decimal(entry, "events_per_second", rate_of(status), 1);
	json_add_u64(entry, "lost", status->lost);
	json_add_u64(entry, "unknown_losses", status->gaps);
	json_add_u64(entry, "bytes", status->bytes);
	json_add_u64(entry, "buffer_bytes_per_cpu", status->buffer_size);
	json_add_u64(entry, "chunks", status->chunks);
	json_add_bool(entry, "collector_away", status->is_unreachable);
	json_add_u64(entry, "snapshots", status->snapshots);
	json_add_u64(entry, "failed_snapshots", status->failed_snapshots);
	json_add_u64(entry, "skipped_snapshots", status->skipped_snapshots);
}

static void add_text_entry(struct section *section, const char *name,
			   const char *state)
{
	buf_add_name(&section->text, name);
	buf_printf(&section->text, ": %s", state);
}

static void print_wait(struct buf *out, const char *label,
		       const struct task_wait *wait)
{
	if (!wait->ns)
		return;
	buf_printf(out, "    %s: ", label);
	buf_add_name(out, wait->comm);
	buf_printf(out, " (pid %d) waited %s\n", wait->tid,
		   format_duration(wait->ns).text);
}

static void print_latency(struct buf *out, const struct latency_status *status)
{
	if (status->limits)
		buf_printf(
			out,
			"    --snapshot-on-latency has seen %llu waits%s\n",
			status->waits,
			status->waits ?
				"" :
				"; no thread that it watches has been woken and run");
	print_wait(out, "longest wait", &status->longest_wait);
	print_wait(out, "last wait that caused a snapshot", &status->last_wait);
	if (status->lost)
		buf_printf(
			out,
			"    --snapshot-on-latency lost %llu events, and may have missed a wait\n",
			status->lost);
	if (status->exited)
		buf_printf(
			out,
			"    %llu of the pids of --snapshot-on-latency exited\n",
			status->exited);
}

static void print_text(struct buf *out, const struct recording_status *status)
{
	buf_printf(out, ", %s%s, process %d\n",
		   status->is_flight ? "flight recorder" : "with an output",
		   status->uses_module ? "" : ", without the module",
		   status->pid);
	buf_printf(
		out,
		"    %llu events in %.1f s, %.0f a second; %llu%s lost; %s of buffers for each CPU\n",
		status->events, seconds_of(status), rate_of(status),
		status->lost, status->gaps ? " and more" : "",
		format_size(status->buffer_size).text);
	if (!*status->output)
		return;

	if (status->has_snapshot_trigger)
		buf_printf(
			out,
			"    %llu snapshots, %llu failed and %llu skipped as too soon, to ",
			status->snapshots, status->failed_snapshots,
			status->skipped_snapshots);
	else if (status->chunks)
		buf_printf(out, "    %s in %llu chunks to ",
			   format_size(status->bytes).text, status->chunks);
	else
		buf_printf(out, "    %s to ", format_size(status->bytes).text);
	buf_add_name(out, status->output);
	buf_puts(out,
		 status->is_unreachable ? ", which is unreachable\n" : "\n");
}

static void add_alive(struct listing *listing, const char *name)
{
	struct section *section = &listing->recordings;
	struct control_reply reply;
	int err = daemon_get_status(name, &reply);
	const char *state = err ? "busy" : state_names[reply.status.state];

	if (listing->as_json) {
		struct json_object *entry = add_json_entry(section, name,
							   state);

		if (err)
			return;
		add_json_status(entry, &reply.status);
		add_json_latency(entry, &reply.latency);
		return;
	}
	add_text_entry(section, name, state);
	if (err) {
		buf_printf(
			&section->text, " (%s)\n",
			err == -EPROTO ?
				"it was started by another version of ringtap" :
				"it does not answer now");
		return;
	}
	print_text(&section->text, &reply.status);
	print_latency(&section->text, &reply.latency);
}

static void add_ended(struct listing *listing, const char *name, bool failed)
{
	const char *state = failed ? "failed" : "finished";
	struct buf *text = &listing->ended.text;

	if (listing->as_json) {
		add_json_entry(&listing->ended, name, state);
		return;
	}
	add_text_entry(&listing->ended, name, state);
	buf_puts(text, "; `ringtap stop --name ");
	buf_add_name(text, name);
	buf_puts(text, "` shows the result\n");
}

/* Returns true if the recording's daemon is running. */
static bool add(struct listing *listing, const char *name)
{
	enum entry_state state = registry_state(name);

	if (state == ENTRY_ALIVE)
		add_alive(listing, name);
	else if (state == ENTRY_KILLED)
		daemon_await_end(name);
	else if (state != ENTRY_NONE)
		add_ended(listing, name, state == ENTRY_FAILED);
	return state == ENTRY_ALIVE;
}

static int show(struct listing *listing)
{
	struct json_object *root = listing->as_json ? json_new_object() : NULL;
	struct strings names = {};
	bool found = false;
	char **name;

	if (root) {
		listing->recordings.json = json_add_array(root, "recordings");
		listing->ended.json = json_add_array(root, "ended");
	}
	registry_list(&names);
	vec_for_each(name, &names)
		if (!listing->only || streq(*name, listing->only))
			found |= add(listing, *name);
	strings_free(&names);

	if (root)
		json_print(root);
	else if (listing->recordings.text.size || listing->ended.text.size)
		printf("%s%s", buf_text(&listing->recordings.text),
		       buf_text(&listing->ended.text));
	else if (!listing->only)
		puts("no background recordings");
	return listing->only && !found ?
		       fail("no recording named '%s' is running",
			    listing->only) :
		       0;
}

static int run(const struct command *command, int argc, char **argv)
{
	struct listing listing = {};
	int status = read_only_options(command, argc, argv, take_option,
				       &listing);

	if (status)
		return status_of_bad_options(status);
	status = registry_check_access() || show(&listing) ? EXIT_FAILURE :
							     EXIT_SUCCESS;
	buf_free(&listing.recordings.text);
	buf_free(&listing.ended.text);
	return status;
}

const struct command status_command = {
	.name = "status",
	.synopsis = "[OPTIONS]",
	.summary =
		"Show the background recordings, with their rates and losses",
	.options = { options_table },
	.run = run,
};
