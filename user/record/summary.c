// SPDX-License-Identifier: GPL-2.0-only
/* Prints the summary of a recording or a snapshot. */
#include <sys/wait.h>

#include "ftrace/top.h"
#include "record/summary.h"
#include "util/log.h"
#include "util/units.h"
#include "util/user.h"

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
	if (session->used_module)
		ring_causes_print(&lanes->causes);
}

static const char *loss_advice(const struct tally *tally)
{
	if (!tally->unencodable)
		return user_lacks_real_time() ?
			       "a larger -b would help, or real-time priority, which this user lacks" :
			       "a larger -b would help";
	if (tally->unencodable > tally->lost[RINGTAP_LANE_RING])
		return "some were too large for the direct lane, even to be filtered, or were calls that nest too deeply for it; on Linux 7.3, try --lane ring";
	return "some were of a kind that was not selected, which -a records";
}

static void print_losses(const struct session *session)
{
	const struct instance_watch_findings *findings = &session->findings;
	struct reader **reader;

	vec_for_each(reader, &session->readers.list) {
		const struct tally *tally = &(*reader)->tally;

		if (tally_lost(tally))
			warning("CPU %u lost %llu events; %s", (*reader)->cpu,
				tally_lost(tally), loss_advice(tally));
		if (tally->gaps &&
		    (findings->was_cleared ||
		     (!findings->lost && !findings->lacked_hooks)))
			warning("CPU %u lost an unknown number of events: its ring buffer was cleared or swapped",
				(*reader)->cpu);
	}
	if (findings->lost)
		note("the kernel does not say on which CPU %llu events were lost, so the trace marks an unknown loss on each",
		     findings->lost);
	if (findings->limit)
		note("%s", findings->limit);
}

/* A latency tracer produces a text report instead of events. */
static void print_worst_latency(const struct trace *trace)
{
	static const char label[] = "\n# latency: ";
	const char *line = strstr(buf_text(&trace->texts[TEXT_LATENCY]), label);

	if (line)
		note("the worst latency was %llu us",
		     strtoull(line + strlen(label), NULL, 10));
}

/* An older ringtap.ko records a marker once for each instance that gets it. */
static void print_marker_copies(const struct session *session)
{
	unsigned int copies = session->repeated_markers ?
				      top_count_marker_copies() :
				      0;

	if (copies > 1)
		warning("each marker is recorded %u times, as other instances have the option copy_trace_marker",
			copies);
}

/* The top instance's count includes trace_printk() lines, so subtract them. */
static u64 count_missed_markers(const struct session *session)
{
	return session->missed_markers -
	       min_u64(session->missed_markers, session->findings.printks);
}

static void print_missed_markers(const struct session *session)
{
	if (session->top_was_off)
		note("programs could write no markers, as the top instance's tracing_on is 0");
	print_marker_copies(session);
	if (count_missed_markers(session))
		warning("%llu markers went to the top instance; without the module or without root, only -B top records them",
			count_missed_markers(session));
}

void summary_print_command(const struct workload *workload)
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

/* Announces a background recording. @output is NULL for a flight recorder. */
void summary_print_start(const struct session *session, const char *output)
{
	const char *name = session->options->name;

	if (output)
		note("started '%s', which writes to %s until `ringtap stop`",
		     name, output);
	else if (has_snapshot_trigger(session->options))
		note("started '%s', a flight recorder that writes its snapshots to %s; `ringtap reset --name %s` ends it",
		     name, session->options->snapshot_dir, name);
	else
		note("started '%s', a flight recorder; `ringtap snapshot` writes what it holds",
		     name);
	print_path(session);
	if (session->top_was_off)
		note("programs can write no markers while the top instance's tracing_on is 0");
	print_marker_copies(session);
}

void summary_print_snapshot(const struct snapshot_figures *figures)
{
	const struct history_stats *held = &figures->held;
	double frequency = (double)figures->frequency ?: 1;
	const char *unit = figures->frequency ? "s" : "ticks";
	u64 from = min_u64(held->covered_from ?: held->begin, figures->end);

	note("wrote %llu events, %llu%s lost, %s", held->events, held->lost,
	     held->gaps ? " and more" : "", format_size(figures->bytes).text);
	note("%llu older events were overwritten; every CPU is covered from %.6f on, the last %.3f %s",
	     held->overwritten, (double)from / frequency,
	     (double)(figures->end - from) / frequency, unit);
}

static void print_stored(const struct ctf_totals *stored, bool is_temporary)
{
	if (stored->store.dropped)
		warning("%llu events were lost as the collector was slow or unreachable",
			stored->store.dropped);
	if (stored->state_events && !is_temporary)
		note("CTF readers count %llu more: the state dump",
		     stored->state_events);
	if (stored->uncompressed)
		warning("%llu events came too fast to be compressed; `ringtap convert --compression zstd` makes the trace smaller",
			stored->uncompressed);
	if (stored->dropped)
		note("%llu older events were dropped for -m", stored->dropped);
}

/* Returns the program's exit status. */
int summary_print(const struct session *session,
		  const struct ctf_totals *stored)
{
	const struct store_report *sent = &stored->store;
	struct tally tally = readers_tally(&session->readers);
	u64 lost = tally_lost(&tally) + sent->dropped + session->findings.lost;
	char *duration __autofree =
		xasprintf(" in %.2f s", (double)session->elapsed / NS_PER_S);
	bool was_extracted = session->options->ftrace.as_found;

	note("%s %llu events, %llu%s lost, %s%s",
	     was_extracted ? "extracted" : "recorded",
	     tally.events - stored->dropped - sent->dropped, lost,
	     tally.gaps ? " and more" : "",
	     format_size(stored->bytes - sent->dropped_bytes).text,
	     was_extracted ? "" : duration);
	if (!was_extracted && !session->options->is_temporary)
		print_path(session);
	if (session->ftrace.last_boot.holds_events)
		note("they are from the last boot, so they have no date, and no names for tasks or for functions of modules");
	print_worst_latency(&session->trace);
	print_losses(session);
	print_missed_markers(session);
	print_stored(stored, session->options->is_temporary ||
				     session->options->is_part);
	if (tally.steps_back)
		note("the clock stepped back %llu times; those events have the timestamp of the previous event",
		     tally.steps_back);
	summary_print_command(&session->workload);
	if (session->kept_instance)
		note("kept %s, with tracing off", session->kept_instance);
	return session->options->fail_on_loss &&
			       (lost || tally.gaps || session->missed_markers) ?
		       EXIT_EVENTS_LOST :
		       EXIT_SUCCESS;
}
