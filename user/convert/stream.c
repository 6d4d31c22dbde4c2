// SPDX-License-Identifier: GPL-2.0-only
/* Converts what `ringtap record -o -` sends to standard input. */
#include <unistd.h>

#include "convert/convert.h"
#include "transport/pipe_receiver.h"
#include "util/interrupt.h"
#include "util/log.h"

static enum receive_result receive(const struct pipe_input *input,
				   struct destination *spool)
{
	enum receive_result result;

	interrupt_begin_stream();
	result = pipe_receive_to_directory(input, spool->work_fd, spool->path);
	interrupt_end_stream();
	return result;
}

static int read_preamble(struct pipe_input *input)
{
	int err;

	interrupt_begin_stream();
	err = pipe_read_preamble(input);
	interrupt_end_stream();
	return err;
}

/* Returns true if the output is the stream's trace as it arrives. */
static bool needs_no_change(const struct pipe_input *input,
			    const struct convert_options *options,
			    const struct destination *dest)
{
	return dest->format == ctf_format &&
	       !slice_is_wanted(&options->slice) && !options->has_style &&
	       !options->write.ctf_version &&
	       input->is_compressed ==
		       (options->write.compression == COMPRESSION_ZSTD);
}

int convert_stream(struct convert_options *options, struct destination *dest)
{
	struct pipe_input input = { STDIN_FILENO, "standard input" };
	char *name __autofree = xasprintf("%s.stream", dest->path);
	char *kept __autofree = NULL;
	enum receive_result result;
	struct destination spool;
	int err = -1;

	if (read_preamble(&input))
		return -1;
	if (needs_no_change(&input, options, dest)) {
		result = receive(&input, dest);
		if (result == RECEIVED_NOTHING || destination_install(dest))
			return -1;
		note("wrote %s stream to %s",
		     result == RECEIVED_ALL ? "the" :
					      "the received part of the",
		     dest->path);
		return result == RECEIVED_ALL ? 0 : -1;
	}

	if (destination_choose(&spool, name, ctf_format,
			       &(struct write_options){}))
		return -1;
	result = destination_prepare(&spool, NULL) ? RECEIVED_NOTHING :
						     receive(&input, &spool);
	if (result != RECEIVED_NOTHING)
		err = convert_stored(
			&(struct trace_list){ { &spool.work_path, 1 } },
			options, dest);
	/* Standard input cannot be read again, so keep what was received. */
	if (result != RECEIVED_NOTHING && err) {
		kept = destination_keep_work(&spool);
		warning("the stream is kept as the CTF trace %s", kept);
	}
	destination_close(&spool);
	return result == RECEIVED_ALL ? err : -1;
}
