// SPDX-License-Identifier: GPL-2.0-only
/* Says how a recording went. */
#include <sys/wait.h>

#include "record/summary.h"
#include "util/log.h"
#include "util/units.h"

static void print_path(const struct session *session)
{
	const struct lanes *lanes = &session->lanes;
	const char *tracer = session->options->ftrace.tracer;
	struct buf line __autobuf = {};

	if (session->used_module)
		buf_printf(
			&line,
			"through the module, with %zu kinds of event on the direct lane and %zu on the ring lane",
			lanes->direct.count, lanes->nr_ring);
	else
		buf_printf(&line, "without the module, with %zu kinds of event",
			   lanes->nr_ring);
	if (tracer)
		buf_printf(&line, ", and the %s tracer%s", tracer,
			   lanes->direct_functions ? " on the direct lane" :
						     "");
	note("%s; %s of buffers", line.data,
	     format_size(session->buffer_size * sysconf(_SC_NPROCESSORS_ONLN))
		     .text);
}

static void print_losses(const struct session *session)
{
	struct reader **reader;

	vec_for_each(reader, &session->readers.list) {
		const struct tally *tally = &(*reader)->tally;

		if (tally_lost(tally))
			warning("CPU %u lost %llu events; %s", (*reader)->cpu,
				tally_lost(tally),
				tally->unencodable ?
					"some were of a kind that was not selected, which -a records" :
					"a larger -b would help");
		if (tally->gaps)
			warning("CPU %u lost an unknown number of events: its ring buffer was cleared or swapped",
				(*reader)->cpu);
	}
}

static void print_missed_markers(const struct session *session)
{
	if (session->top_was_off)
		note("programs could write no markers, as the top instance's tracing_on is 0");
	if (session->missed_markers)
		warning("%llu markers went to the top instance; without the module, only -B top records them",
			session->missed_markers);
}

static void print_command_status(const struct workload *workload)
{
	if (!workload->launched)
		return;
	if (workload->pid)
		note("%s is still running, as process %d", workload->argv[0],
		     workload->pid);
	else if (WIFSIGNALED(workload->status))
		note("%s was ended by signal %d (%s)", workload->argv[0],
		     WTERMSIG(workload->status),
		     strsignal(WTERMSIG(workload->status)));
	else if (WEXITSTATUS(workload->status))
		note("%s exited with status %d", workload->argv[0],
		     WEXITSTATUS(workload->status));
}

static void print_viewer(const struct destination *dest)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+,./:=@_-";
	bool needs_quotes = dest->path[strspn(dest->path, plain)];
	struct buf word __autobuf = {};
	const char *c;

	buf_printf(&word, "%s%s", needs_quotes ? "'" : "",
		   *dest->path == '-' ? "./" : "");
	for (c = dest->path; *c; c++)
		if (*c == '\'')
			buf_puts(&word, "'\\''");
		else
			buf_add(&word, c, 1);
	note("open it with: %s %s%s",
	     dest->format == FORMAT_DAT ? "trace-cmd report" : "babeltrace2",
	     word.data, needs_quotes ? "'" : "");
}

/* @dest is NULL if nothing was stored. Returns the program's exit status. */
int summary_print(const struct session *session,
		  const struct ctf_totals *stored,
		  const struct destination *dest)
{
	struct tally tally = readers_tally(&session->readers);

	note("recorded %llu events, %llu%s lost, %s in %.2f s",
	     tally.events - stored->dropped, tally_lost(&tally),
	     tally.gaps ? " and more" : "", format_size(stored->bytes).text,
	     (double)session->elapsed / NS_PER_S);
	print_path(session);
	print_losses(session);
	print_missed_markers(session);
	if (stored->dropped)
		note("%llu older events were dropped for -m", stored->dropped);
	if (tally.steps_back)
		note("the clock stepped back %llu times; those events have the time of the one before",
		     tally.steps_back);
	print_command_status(&session->workload);
	if (session->kept_instance)
		note("kept %s, with tracing off", session->kept_instance);
	if (dest)
		print_viewer(dest);

	return session->options->fail_on_loss &&
			       (tally_lost(&tally) || tally.gaps) ?
		       EXIT_EVENTS_LOST :
		       EXIT_SUCCESS;
}
