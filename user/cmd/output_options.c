// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <limits.h>

#include "cmd/ctf_options.h"
#include "cmd/format_options.h"
#include "cmd/output_options.h"
#include "cmd/values.h"
#include "daemon/registry.h"
#include "format/ctf/style.h"
#include "output/destination.h"
#include "util/log.h"
#include "util/units.h"

#define SHORTEST_PERIOD (10 * NS_PER_MS)

const struct cli_option output_option_table[] = {
	{ .help = "Output" },
	{ 'o', "output", "OUT",
	  "a suffix such as .dat sets the format; else CTF; or -" },
	{ OPT_TEMP, "temp", "DIR", "the directory for temporary files" },
	{ OPT_NAME, "name", "NAME",
	  "the recording's name, for a daemon or a collector" },
	{},
};

const struct cli_option long_recording_option_table[] = {
	{ .help = "Long recordings; OUT may be net://HOST[:CTRL[:DATA]], an lttng-relayd" },
	{ OPT_FLUSH, "flush", "TIME",
	  "write out events this often; default 1s, 0 for never" },
	{ OPT_LIVE, "live", "[=TIME]",
	  "flush this often for live viewers; default 1s" },
	{ OPT_ROTATE_SIZE, "rotate-size", "SIZE",
	  "begin a new chunk at this size" },
	{ OPT_ROTATE_TIME, "rotate-time", "TIME",
	  "begin a new chunk after this time" },
	{ OPT_KEEP, "keep", "N",
	  "keep only the newest N chunks, or snapshots" },
	{ 'm', NULL, "SIZE", "keep only the newest SIZE for each CPU" },
	{},
};

const struct cli_option daemon_option_table[] = {
	{ .help = "Daemon; without -o, it is a flight recorder" },
	{ OPT_SNAPSHOT_ON, "snapshot-on", "EVENT[:FILTER]",
	  "write a snapshot when this event occurs" },
	{ OPT_SNAPSHOT_ON_LATENCY, "snapshot-on-latency", "TASK:TIME",
	  "the same when TASK waits over TIME to run" },
	{ OPT_SNAPSHOT_DIR, "snapshot-dir", "DIR",
	  "the directory for snapshots; default ./snapshots" },
	{ OPT_SNAPSHOT_AFTER, "snapshot-after", "TIME",
	  "include this much time after the event; default 100ms" },
	{ OPT_SNAPSHOT_INTERVAL, "snapshot-interval", "TIME",
	  "the minimum time between snapshots; default 10s" },
	{ OPT_SNAPSHOT_LIMIT, "snapshot-limit", "SIZE",
	  "remove the oldest snapshots above this; default 1G" },
	{ OPT_FOREGROUND, "foreground", NULL,
	  "do not detach; for use with a service manager" },
	{ OPT_FORK, "fork", NULL,
	  "accepted for trace-cmd; start never waits for COMMAND" },
	{},
};

bool is_output_option(int id)
{
	return id == 'o' || id == 'm' || id >= FIRST_OUTPUT_OPTION;
}

/*
 * Parses EVENT[:FILTER], where EVENT may itself be system:event. The first
 * colon is part of EVENT if only a name or a glob follows it, up to the next
 * colon or the end.
 */
static int take_snapshot_on(struct event_requests *requests, const char *text)
{
	static const char name_letters[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_*?-";
	const char *end = text + strcspn(text, ":"),
		   *name_end = end +
			       (*end ? 1 + strspn(end + 1, name_letters) : 0);

	if (name_end > end + 1 && (!*name_end || *name_end == ':'))
		end = name_end;
	if (end == text || (*end && !end[1]))
		return fail(
			"--snapshot-on takes EVENT or EVENT:FILTER, not '%s'",
			text);
	vec_push(requests,
		 (struct event_request){
			 REQUEST_EVENTS, text, xstrndup(text, end - text),
			 .filter = *end ? xstrdup(end + 1) : NULL });
	return 0;
}

/* Parses TASK:TIME. The last colon ends TASK, since a name may have colons. */
static int take_latency_limit(struct latency_limits *limits, const char *text)
{
	const char *colon = strrchr(text, ':');
	char *task __autofree = xstrndup(text, colon ? colon - text : 0);
	struct latency_limit limit = {};
	u64 tid;

	if (!colon || !*task || !parse_duration(colon + 1, &limit.ns) ||
	    !limit.ns)
		return fail(
			"--snapshot-on-latency takes TASK:TIME with a time above 0, such as app:200us or 1234:5ms, not '%s'",
			text);
	/* Other times default to seconds, but few would mean that here. */
	if (!isalpha((u8)text[strlen(text) - 1]))
		return fail(
			"the time in --snapshot-on-latency '%s' needs a unit: ns, us, ms or s",
			text);
	if (task[strspn(task, "0123456789")])
		memcpy(limit.comm, task, strnlen(task, sizeof(limit.comm) - 1));
	else if (parse_number(task, 1, INT_MAX, &tid))
		limit.tid = (s32)tid;
	else
		return fail(
			"--snapshot-on-latency takes a pid from 1 to %d, not '%s'",
			INT_MAX, task);
	vec_push(limits, limit);
	return 0;
}

static int take_daemon_option(struct record_options *options, int id,
			      const char *text)
{
	options->has_snapshot_setting |= id >= OPT_SNAPSHOT_DIR;
	switch (id) {
	case OPT_FOREGROUND:
		options->in_foreground = true;
		return 0;
	case OPT_SNAPSHOT_ON:
		return take_snapshot_on(&options->snapshot_on, text);
	case OPT_SNAPSHOT_ON_LATENCY:
		return take_latency_limit(&options->latency_limits, text);
	case OPT_SNAPSHOT_DIR:
		options->snapshot_dir = text;
		return *text ? 0 : fail("the name of --snapshot-dir is empty");
	case OPT_SNAPSHOT_AFTER:
		return duration_argument("--snapshot-after", text, 0,
					 &options->snapshot_after);
	case OPT_SNAPSHOT_INTERVAL:
		return duration_argument("--snapshot-interval", text, 0,
					 &options->snapshot_interval);
	case OPT_SNAPSHOT_LIMIT:
		return size_argument("--snapshot-limit", text,
				     &options->snapshot_limit);
	default:
		return 0;
	}
}

static int take_flush_period(struct record_options *options, const char *text)
{
	u64 *period = &options->flush_period;

	options->has_flush_period = true;
	if (duration_argument("--flush", text, 0, period))
		return -1;
	return *period ? duration_argument("--flush", text, SHORTEST_PERIOD,
					   period) :
			 0;
}

int output_option_take(struct record_options *options, int id, const char *text)
{
	if (id >= FIRST_FORMAT_OPTION)
		return format_option_take(&options->format, &options->write, id,
					  text);
	if (id >= FIRST_CTF_OPTION)
		return ctf_option_take(&options->style, id, text);

	switch (id) {
	case 'o':
		options->output = text;
		return 0;
	case OPT_TEMP:
		options->temp_dir = text;
		return 0;
	case OPT_NAME:
		options->name = text;
		return registry_check_name(text);
	case 'm':
		return size_argument("-m", text, &options->max_cpu_size);
	case OPT_ROTATE_SIZE:
		return size_argument("--rotate-size", text,
				     &options->rotate_size);
	case OPT_ROTATE_TIME:
		return duration_argument("--rotate-time", text, SHORTEST_PERIOD,
					 &options->rotate_time);
	case OPT_KEEP:
		return number_argument("--keep", text, 1, INT_MAX,
				       &options->keep_count);
	case OPT_LIVE:
		return duration_argument("--live", text ?: "1s",
					 SHORTEST_PERIOD,
					 &options->live_period);
	case OPT_FLUSH:
		return take_flush_period(options, text);
	default:
		return take_daemon_option(options, id, text);
	}
}

static int check_flight(const struct record_options *options)
{
	if (options->rotate_size || options->rotate_time ||
	    options->live_period || options->max_cpu_size ||
	    options->has_flush_period || options->fail_on_loss)
		return fail(
			"--rotate-size, --rotate-time, --flush, --live, -m and --fail-on-loss need an output; give -o");
	if (has_snapshot_trigger(options))
		return 0;
	if (options->has_snapshot_setting || options->keep_count)
		return fail("%s --snapshot-on or --snapshot-on-latency",
			    options->keep_count ?
				    "without -o, --keep needs" :
				    "the other --snapshot options need");
	if (options->format)
		return fail(
			"a flight recorder has no format: give --format to `ringtap snapshot` or `ringtap extract`");
	return 0;
}

static int check_ctf(const struct record_options *options)
{
	struct ctf_style style = options->style;

	ctf_style_set_variant(&style, &options->write);
	return ctf_format->check(&options->write) ?: ctf_style_check(&style);
}

/* @format is the format of the output, or NULL if that is not chosen yet. */
int output_options_check(const struct record_options *options,
			 const struct format *format)
{
	bool rotates = options->rotate_size || options->rotate_time;
	bool is_on_disk = target_kind_of(options->output) == TARGET_DISK;

	if (!format && options->write.compression == COMPRESSION_ZLIB)
		return fail(
			"a flight recorder takes only zstd, for CTF; give --compression zlib to `ringtap snapshot` or `ringtap extract`");
	if ((!format || format == ctf_format) && check_ctf(options))
		return -1;
	if (options->is_flight)
		return check_flight(options);
	if (has_snapshot_trigger(options) || options->has_snapshot_setting)
		return fail(
			"the --snapshot options are for a flight recorder; leave out -o");
	if ((rotates || options->keep_count) &&
	    (!is_on_disk || format != ctf_format))
		return fail(
			"chunks need a CTF directory for an output; `ringtap convert` can convert the chunks afterwards");
	if (options->max_cpu_size && !is_on_disk)
		return fail(
			"-m cannot remove events that were already sent to %s",
			options->output);
	return 0;
}
