// SPDX-License-Identifier: GPL-2.0-only
#include "ftrace/config.h"
#include "record/extra_symbols.h"
#include "record/instance_traces.h"
#include "transport/ctf_files.h"
#include "util/dir.h"
#include "util/log.h"
#include "util/units.h"

/* Failure is a usage error. */
int instance_traces_check_output(const struct target *output)
{
	if (output->kind == TARGET_DISK)
		return 0;
	return fail(
		"only one instance can be sent to %s; write several to a file or a directory",
		output->label);
}

/* The caller must call instance_traces_close() later, even after a failure. */
int instance_traces_open(struct instance_traces *traces, struct target *output,
			 const char *temp_dir)
{
	*traces = (struct instance_traces){ output,
					    { .output = output->dest.format } };
	return target_prepare(output, temp_dir);
}

/*
 * Chooses @target for the instance @name, as target_choose() does. NULL and TOP_NAME
 * mean the top buffer of the output.
 */
int instance_traces_add(struct instance_traces *traces, const char *name,
			struct target *target)
{
	const struct destination *dest = &traces->output->dest;
	char *path = xasprintf("%s/%zu-%s", dest->work_path,
			       traces->list.arguments.count, name ?: TOP_NAME);

	vec_push(&traces->list.arguments, path);
	strings_add(&traces->list.instances,
		    name && !streq(name, TOP_NAME) ? name : "");
	return target_choose(target, path, ctf_format,
			     dest->format == ctf_format ?
				     &dest->options :
				     &(struct write_options){});
}

static void remove_traces(struct instance_traces *traces)
{
	char **path;

	vec_for_each(path, &traces->list.arguments)
		remove_tree(*path);
	strings_free(&traces->list.arguments);
}

static int write_joined(struct instance_traces *traces, struct written *written)
{
	const struct destination *dest = &traces->output->dest;
	const struct input_options options = {
		.work = "joining the instances"
	};
	struct input *input = open_traces(&traces->list, &options);
	char **path;
	int err;

	if (!input)
		return -1;
	vec_for_each(path, &traces->list.arguments)
		add_extra_symbols(&input->trace, dest, *path);
	err = destination_write(dest, input, written);
	input->close(input);
	return err;
}

/* Writes the output, and gives it its final name. */
int instance_traces_join(struct instance_traces *traces)
{
	struct destination *dest = &traces->output->dest;
	size_t count = traces->list.arguments.count;
	struct written written = {};

	if (write_joined(traces, &written))
		return -1;
	/* For CTF, they are inside the output. */
	if (dest->format == ctf_format)
		remove_traces(traces);
	if (destination_install(dest))
		return -1;
	note("wrote %llu events of %zu instance%s, %s", written.events, count,
	     count > 1 ? "s" : "", format_size(written.bytes).text);
	return 0;
}

/* After a failure, keeps the events that have left the kernel, and says where. */
void instance_traces_keep(struct instance_traces *traces)
{
	char *kept __autofree = destination_keep_work(&traces->output->dest);
	char *top __autofree = xasprintf("%s/" CTF_DOMAIN_FOLDER, kept);
	char *others __autofree = xasprintf("%s/" CTF_INSTANCES_FOLDER, kept);

	/* A CTF output that is half written would keep readers from the others. */
	remove_tree(top);
	remove_tree(others);
	warning("the output is not complete; the events so far are in %s, as a CTF trace for each instance",
		kept);
	strings_free(&traces->list.arguments);
}

void instance_traces_close(struct instance_traces *traces)
{
	remove_traces(traces);
	strings_free(&traces->list.instances);
}
