// SPDX-License-Identifier: GPL-2.0-only
/* `ringtap record`: stores CTF, and makes a trace.dat of it if that is wanted. */
#include <sys/stat.h>

#include "cmd/ctf_options.h"
#include "cmd/record_options.h"
#include "ftrace/tracefs.h"
#include "ftrace/tracer.h"
#include "record/summary.h"
#include "sink/dat.h"
#include "sink/directory.h"
#include "source/ctf.h"
#include "util/log.h"

struct recording {
	struct session_output output;
	struct session session;
	struct destination dest;
	struct ctf_sink ctf;
	struct ctf_totals totals;
};

static int declare(void *output)
{
	return ctf_sink_declare(
		&container_of(output, struct recording, output)->ctf);
}

static int begin(struct recording *rec)
{
	struct session *session = &rec->session;
	const struct record_options *options = session->options;
	unsigned int lanes_in_use;

	if (destination_prepare(&rec->dest, options->temp_dir) ||
	    session_set_up(session) ||
	    ctf_sink_open(&rec->ctf,
			  directory_store_open(rec->dest.work_fd,
					       rec->dest.path),
			  &session->trace) ||
	    ctf_sink_describe(&rec->ctf))
		return -1;

	lanes_in_use = lanes_use_direct(&session->lanes) +
		       lanes_use_ring(&session->lanes);
	rec->ctf.stream_limit = options->max_cpu_size / (lanes_in_use ?: 1);
	rec->output = (struct session_output){ .sink = &rec->ctf.sink,
					       .declare = declare,
					       .hangup_fd = -1 };
	if (session_start(session, &rec->output))
		return -1;

	if (!options->command && !options->duration &&
	    !options->ftrace.pids.count)
		note("recording; press Ctrl-C to stop");
	return rec->dest.format == FORMAT_CTF ?
		       destination_install(&rec->dest) :
		       0;
}

static bool needs_symbols(const struct recording *rec)
{
	return readers_tally(&rec->session.readers).tags & TAG_NEEDS_SYMBOLS;
}

/* Goes on after a failure, to leave as much as can be left. */
static int finish_ctf(struct recording *rec)
{
	struct session *session = &rec->session;
	int err = session_stop(session);

	/* The symbols are far larger than most traces, and slow to read. */
	if (needs_symbols(rec))
		tracefs_read_symbols(&session->trace);
	session_release(session);
	err |= ctf_sink_describe(&rec->ctf);
	return err | ctf_sink_close(&rec->ctf, &rec->totals);
}

static int make_dat(struct recording *rec)
{
	struct input *input = ctf_input_open(rec->dest.work_path);
	struct stat status;
	int err;

	if (!input)
		return -1;
	/* A trace.dat always has them. */
	if (!needs_symbols(rec))
		tracefs_read_symbols(&input->trace);
	err = dat_write(input, rec->dest.file_fd, rec->dest.path);
	input->close(input);
	if (!fstat(rec->dest.file_fd, &status))
		rec->totals.bytes = status.st_size;
	return err ?: destination_install(&rec->dest);
}

static int record(struct recording *rec)
{
	char *kept __autofree = NULL;
	int err;

	if (begin(rec)) {
		session_stop(&rec->session);
		return EXIT_FAILURE;
	}

	err = session_run(&rec->session);
	err |= finish_ctf(rec);
	if (!err && rec->dest.format == FORMAT_DAT)
		err = make_dat(rec);
	if (!err)
		return summary_print(&rec->session, &rec->totals, &rec->dest);

	kept = destination_keep_work(&rec->dest);
	warning("the recording is not complete; what there is of it is the CTF trace %s",
		kept ?: rec->dest.path);
	return EXIT_FAILURE;
}

static int check_format(const struct record_options *options,
			enum output_format format)
{
	if (options->context && format == FORMAT_DAT)
		return fail(
			"--context needs CTF: a trace.dat has no place for it");
	if (tracer_is_latency(options->ftrace.tracer) && format == FORMAT_CTF)
		return fail(
			"the %s tracer reports as text, which only a trace.dat can hold; use -o trace.dat",
			options->ftrace.tracer);
	return 0;
}

static int run(int argc, char **argv)
{
	struct record_options options;
	struct recording rec = { .dest = { .work_fd = -1, .file_fd = -1 } };
	int status = record_options_read(&record_command, argc, argv, &options);

	status = status ?:
			  destination_choose(&rec.dest, options.output,
					     options.format);
	if (status) {
		status = status_of_bad_options(status);
	} else {
		status = EXIT_FAILURE;
		/* That the kernel lacks a tracer matters more than its format. */
		if (!session_init(&rec.session, &options))
			status = check_format(&options, rec.dest.format) ?
					 EXIT_USAGE :
					 record(&rec);
		session_free(&rec.session);
	}
	ctf_sink_close(&rec.ctf, &rec.totals);
	destination_close(&rec.dest);
	record_options_free(&options);
	return status;
}

const struct command record_command = {
	.name = "record",
	.synopsis = "[OPTIONS] [--] [COMMAND...]",
	.summary = "Record the kernel to a CTF trace or a trace.dat",
	.options = { output_option_table, ctf_option_table,
		     record_option_table },
	.refused = record_refused_table,
	.takes_command = true,
	.run = run,
};
