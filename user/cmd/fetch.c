// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/fetch.h"
#include "cmd/format_options.h"
#include "cmd/unused_options.h"
#include "daemon/client.h"
#include "util/interrupt.h"
#include "util/log.h"

const struct cli_option fetch_abbreviation_table[] = {
	{ OPT_COMPRESSION, "c", "NAME", "" }, {}
};

/* Failure is a usage error. */
int fetch_choose_output(struct record_options *options, struct target *target)
{
	if (target_kind_of(options->output) == TARGET_COLLECTOR)
		return fail(
			"only `record` and `start` send to a collector; write this to a file or a directory");
	if (target_choose(target, options->output, options->format,
			  &options->write))
		return -1;
	options->format = target->dest.format;
	warn_of_unused_for_format(options->format, false);
	return 0;
}

/* Gives a CTF output the options of `start`, where the command line has none. */
static int choose_variant(const char *name, const struct control_reply *reply,
			  struct write_options *options)
{
	if (!reply->takes_variant && (options->ctf_version == 2 ||
				      options->compression == COMPRESSION_ZSTD))
		return fail(
			"the recording named '%s' was started by an older ringtap, which cannot write %s; leave that out, and give it to `ringtap convert` afterwards",
			name,
			options->ctf_version == 2 ? "--ctf-version 2" :
						    "--compression zstd");
	if (!options->ctf_version && reply->variant.is_version_2)
		options->ctf_version = 2;
	if (reply->variant.is_compressed &&
	    (!options->has_compression ||
	     options->compression == COMPRESSION_ANY))
		options->compression = COMPRESSION_ZSTD;
	return 0;
}

/* Writes the events to @target, and completes it. Returns an exit status. */
int fetch_events(struct fetch *fetch, struct target *target)
{
	const char *name = fetch->name;
	struct control_reply reply;

	if (daemon_request(name, CONTROL_STATUS, NULL, &reply))
		return EXIT_FAILURE;
	if (!fetch->is_temporary &&
	    check_format(reply.status.needed_feature, target->dest.format))
		return EXIT_USAGE;
	if (target->dest.format == ctf_format &&
	    choose_variant(name, &reply, &target->dest.options))
		return EXIT_FAILURE;
	if (target->dest.format != ctf_format && reply.variant.is_compressed &&
	    !target->dest.options.has_compression)
		warning("the --compression of `ringtap start` is only for CTF; to compress %s, give it here too",
			target->dest.format->title);
	warn_if_given(
		"--date",
		"on what a flight recorder holds; give it to `ringtap start`");
	/*
	 * Ignore one interrupt: cleaning up would remove the work directory
	 * while the daemon is writing to it.
	 */
	if (target->kind == TARGET_DISK && !fetch->is_temporary)
		interrupt_ignore_once();
	if (target_prepare(target, fetch->temp_dir) ||
	    (fetch->stops && reply.status.is_flight &&
	     daemon_request(name, CONTROL_STOP, NULL, &reply)) ||
	    daemon_request(name, fetch->op, target, &reply))
		return EXIT_FAILURE;

	fetch->figures = reply.snapshot;
	return target_publish(target) ||
			       target_convert(target, &fetch->figures.bytes) ?
		       EXIT_FAILURE :
		       EXIT_SUCCESS;
}
