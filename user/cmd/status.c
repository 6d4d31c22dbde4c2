// SPDX-License-Identifier: GPL-2.0-only
/* `ringtap status`: shows the background recordings. */
#include <errno.h>
#include <stdio.h>

#include "cmd/command.h"
#include "daemon/client.h"
#include "daemon/registry.h"
#include "ftrace/journal.h"
#include "util/log.h"
#include "util/units.h"

enum {
	OPT_JSON = OPT_RECORDING_NAME + 1
};

static const struct cli_option options_table[] = {
	{ .help = "Options" },
	{ OPT_RECORDING_NAME, "name", "NAME",
	  "only this one, and fail unless it is there" },
	{ OPT_JSON, "json", NULL, "for programs" },
	{},
};

static const char *const state_names[] = {
	[STATE_RECORDING] = "recording",
	[STATE_STOPPED] = "stopped",
	[STATE_FROZEN] = "frozen",
	[STATE_ENDING] = "ending",
};

struct listing {
	const char *only;
	bool as_json;
	struct buf recordings;
	struct buf ended;
};

static int take_option(void *context, int id, char *text)
{
	struct listing *listing = context;

	listing->as_json |= id == OPT_JSON;
	return id == OPT_JSON ? 0 : take_steer_option(&listing->only, id, text);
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

/* A name needs no quoting. */
static void begin_entry(const struct listing *listing, struct buf *out,
			const char *name, const char *state)
{
	if (listing->as_json)
		buf_printf(out, "%s\n    {\"name\": \"%s\", \"state\": \"%s\"",
			   out->size ? "," : "", name, state);
	else
		buf_printf(out, "%s: %s", name, state);
}

static void print_json(struct buf *out, const struct recording_status *status)
{
	buf_printf(
		out,
		", \"pid\": %d, \"flight\": %s, \"module\": %s, \"output\": ",
		status->pid, status->is_flight ? "true" : "false",
		status->uses_module ? "true" : "false");
	if (*status->output)
		buf_add_json(out, status->output);
	else
		buf_puts(out, "null");
	buf_printf(
		out,
		", \"seconds\": %.3f, \"events\": %llu, \"events_per_second\": %.1f, \"lost\": %llu, \"unknown_losses\": %llu",
		seconds_of(status), status->events, rate_of(status),
		status->lost, status->gaps);
	buf_printf(
		out,
		", \"bytes\": %llu, \"buffer_bytes_per_cpu\": %llu, \"chunks\": %llu, \"collector_away\": %s",
		status->bytes, status->buffer_size, status->chunks,
		status->is_cut_off ? "true" : "false");
	buf_printf(
		out,
		", \"snapshots\": %llu, \"failed_snapshots\": %llu, \"skipped_snapshots\": %llu}",
		status->snapshots, status->failed_snapshots,
		status->skipped_snapshots);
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

	if (status->catches_spikes)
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
	buf_add_visible(out, status->output, strlen(status->output), "");
	buf_puts(out, status->is_cut_off ? ", which is away\n" : "\n");
}

static void add_alive(struct listing *listing, const char *name)
{
	struct buf *out = &listing->recordings;
	struct recording_status status;
	int err = daemon_peek(name, &status);

	begin_entry(listing, out, name,
		    err ? "busy" : state_names[status.state]);
	if (err && listing->as_json)
		buf_puts(out, "}");
	else if (err)
		buf_printf(out, " (%s)\n",
			   err == -EPROTO ?
				   "it is of another version of ringtap" :
				   "it does not answer now");
	else
		(listing->as_json ? print_json : print_text)(out, &status);
}

static void add_ended(struct listing *listing, const char *name,
		      enum entry_state state)
{
	begin_entry(listing, &listing->ended, name,
		    state == ENTRY_FAILED ? "failed" : "finished");
	if (listing->as_json)
		buf_puts(&listing->ended, "}");
	else
		buf_printf(&listing->ended,
			   "; `ringtap stop --name %s` says how it went\n",
			   name);
}

/* Returns whether it is alive. */
static bool add(struct listing *listing, const char *name)
{
	enum entry_state state = registry_state(name);

	if (state == ENTRY_ALIVE)
		add_alive(listing, name);
	else if (state == ENTRY_KILLED)
		daemon_await_end(name);
	else if (state != ENTRY_NONE)
		add_ended(listing, name, state);
	return state == ENTRY_ALIVE;
}

static int show(struct listing *listing)
{
	struct strings names = {};
	bool found = false;
	char **name;

	registry_list(&names);
	vec_for_each(name, &names)
		if (!listing->only || streq(*name, listing->only))
			found |= add(listing, *name);
	strings_free(&names);

	if (listing->as_json)
		printf("{\n  \"recordings\": [%s],\n  \"ended\": [%s]\n}\n",
		       buf_text(&listing->recordings),
		       buf_text(&listing->ended));
	else if (listing->recordings.size || listing->ended.size)
		printf("%s%s", buf_text(&listing->recordings),
		       buf_text(&listing->ended));
	else if (!listing->only)
		puts("no background recordings");
	return listing->only && !found ?
		       fail("no recording named '%s' is running",
			    listing->only) :
		       0;
}

static int run(int argc, char **argv)
{
	struct listing listing = {};
	int status = read_only_options(&status_command, argc, argv, take_option,
				       &listing);

	if (status)
		return status_of_bad_options(status);
	status = registry_check_access() || show(&listing) ? EXIT_FAILURE :
							     EXIT_SUCCESS;
	buf_free(&listing.recordings);
	buf_free(&listing.ended);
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
