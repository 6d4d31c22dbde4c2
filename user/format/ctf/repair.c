// SPDX-License-Identifier: GPL-2.0-only
/*
 * Locks a CTF trace, has its streams repaired, and then restores its side data
 * and metadata.
 */
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/file.h>

#include "format/ctf/outline.h"
#include "format/ctf/reader.h"
#include "format/ctf/repair.h"
#include "format/ctf/repair_streams.h"
#include "format/ctf/side_data.h"
#include "format/ctf/sink.h"
#include "util/dir.h"
#include "util/interrupt.h"
#include "util/io.h"
#include "util/log.h"
#include "util/private_file.h"

static void remove_temporary_files(struct repair *repair, const char *folder)
{
	struct strings names = {};
	char **name;

	list_directory(repair->domain_fd, *folder ? folder : ".", &names);
	vec_for_each(name, &names) {
		char *path __autofree = xasprintf("%s%s", folder, *name);

		if (!fnmatch(TEMP_NAME_PATTERN, *name, 0) &&
		    !unlinkat(repair->domain_fd, path, 0))
			repair_log_change(
				repair, path,
				"removed, as it is a leftover temporary file");
	}
	strings_free(&names);
}

static bool metadata_is_complete(const struct repair *repair)
{
	const struct schema *schema = &repair->trace.schema;
	struct metadata_outline outline = outline_read(repair->domain_fd,
						       &schema->style);

	free(outline.ids.items);
	return outline.is_whole && outline.has_stream &&
	       outline.ids.count >= schema->classes.count;
}

/*
 * Fails if the side data has lost an event class. Intact packets with events of
 * that class would look damaged, and the repair would remove them.
 */
static int check_classes(const struct repair *repair)
{
	const struct schema *schema = &repair->trace.schema;
	struct metadata_outline outline = outline_read(repair->domain_fd,
						       &schema->style);
	bool is_complete = outline.has_stream || schema->classes.count;
	const u64 *id;

	vec_for_each(id, &outline.ids)
		if (!schema_find(schema, *id))
			is_complete = false;
	free(outline.ids.items);
	return is_complete ?
		       0 :
		       fail("%s/%s/events is incomplete, so the streams cannot be checked, and are left as they are",
			    repair->domain, SIDE_DATA_FOLDER);
}

static void complete_names(struct repair *repair)
{
	struct buf *cmdlines = &repair->trace.texts[TEXT_CMDLINES];
	struct task_names stored = {};

	task_names_parse(&stored, buf_text(cmdlines));
	task_names_add_all(&repair->names, &stored);
	if (repair->names.count > stored.count)
		task_names_print(&repair->names, cmdlines);
	task_names_free(&stored);
}

static void complete_texts(struct repair *repair)
{
	struct buf *texts = repair->trace.texts;

	/*
	 * The names of tasks that start during a recording are stored only when
	 * it ends, so recover them from the events.
	 */
	if (repair->was_cut_off || !texts[TEXT_CMDLINES].size)
		complete_names(repair);
	if (!repair->was_cut_off || texts[TEXT_KALLSYMS].size ||
	    !(repair->tags & TAG_NEEDS_SYMBOLS))
		return;
	if (!repair->job->add_symbols(&repair->trace))
		warning("addresses in %s will have no names: its symbols were never stored, and only the boot that recorded it has them",
			repair->domain);
}

/**
 * struct repair_store - a store that writes only missing or changed files
 * @store: implements only &store_ops.put_file and &store_ops.close
 * @repair: the repair in progress
 */
struct repair_store {
	struct store store;
	struct repair *repair;
};

static int rewrite_if_changed(struct store *store, const char *name,
			      const struct buf *content)
{
	struct repair *repair =
		container_of(store, struct repair_store, store)->repair;
	const char *slash = strchr(name, '/');
	char *folder __autofree = slash ? xstrndup(name, slash - name) :
					  xstrdup(".");
	struct buf old __autobuf = {};
	int folder_fd __autoclose = -1;
	bool is_missing = read_file_at(store->domain_fd, name, &old);
	int err;

	/*
	 * All other files are generated from these two, so never rewrite them.
	 */
	if (streq(name, SIDE_DATA_FOLDER "/info") ||
	    streq(name, SIDE_DATA_FOLDER "/events") ||
	    (old.size == content->size &&
	     !memcmp(buf_text(&old), buf_text(content), old.size)))
		return 0;
	folder_fd = openat(store->domain_fd, folder,
			   O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (folder_fd < 0)
		return -errno;
	err = replace_private_file(folder_fd, slash ? slash + 1 : name,
				   content);
	if (!err)
		repair_log_change(repair, name, "written anew, as it was %s",
				  is_missing ? "missing" : "incomplete");
	return err;
}

static int close_nothing(struct store *store)
{
	return 0;
}

static int repair_description(struct repair *repair)
{
	static const struct store_ops ops = { .put_file = rewrite_if_changed,
					      .close = close_nothing };
	struct repair_store target = { { .ops = &ops,
					 .label = repair->domain,
					 .domain_fd = repair->domain_fd },
				       repair };
	struct ctf_totals totals = {};
	struct ctf_sink ctf;
	int err;

	complete_texts(repair);
	err = side_data_write_texts(&target.store, &repair->trace);
	if (err)
		return fail_with(err, "cannot write the side data of %s",
				 repair->domain);
	if (metadata_is_complete(repair))
		return 0;
	err = ctf_sink_open(&ctf, &target.store, &repair->trace) ?:
		      ctf_sink_declare(&ctf);
	return ctf_sink_close(&ctf, &totals) ?: err;
}

/*
 * Records in the side data that the trace was cut off. After the repair each
 * stream has a closing packet, so the streams do not show this.
 */
static void mark_early_end(struct repair *repair)
{
	int folder_fd __autoclose = openat(repair->domain_fd, SIDE_DATA_FOLDER,
					   O_RDONLY | O_DIRECTORY | O_NOFOLLOW |
						   O_CLOEXEC);
	struct buf info __autobuf = {};
	int err = read_file_at(folder_fd, "info", &info);

	buf_puts(&info, SIDE_DATA_ENDS_EARLY);
	err = err ?: replace_private_file(folder_fd, "info", &info);
	if (err)
		warning("cannot mark %s as ending early: %s", repair->domain,
			strerror(-err));
	repair->trace.ends_early = true;
}

static int lock_and_repair(struct repair *repair)
{
	if (repair->domain_fd < 0)
		return fail_with(errno, "cannot open %s", repair->domain);
	if (flock(repair->domain_fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
		return fail(
			"%s is still being recorded; stop the recording first",
			repair->domain);
	if (side_data_read(repair->domain, &repair->trace) ||
	    check_classes(repair))
		return -1;
	remove_temporary_files(repair, "");
	remove_temporary_files(repair, SIDE_DATA_FOLDER "/");
	if (repair_streams(repair) || repair_description(repair))
		return -1;
	if (repair->was_cut_off && !repair->trace.ends_early)
		mark_early_end(repair);
	return 0;
}

/* @domain is the folder that holds the streams. */
static int repair_domain(const char *domain, struct repair_job *job)
{
	struct repair repair = { .job = job, .domain = domain };
	int err;

	trace_init(&repair.trace);
	repair.domain_fd = open(domain, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	err = lock_and_repair(&repair);
	if (!err && repair.trace.ends_early) {
		warning("%s ends early, as its recording was cut off; the last events are missing",
			domain);
		job->ends_early = true;
	}
	close_fd(&repair.domain_fd);
	task_names_free(&repair.names);
	trace_free(&repair.trace);
	return err;
}

/* Repairs one trace and its instances, or each chunk of a rotated recording. */
int ctf_repair(const char *path, struct repair_job *job)
{
	char *instances __autofree = xasprintf("%s/" CTF_INSTANCES_FOLDER,
					       path);
	char *own_domain __autofree = ctf_find_domain(path);
	struct strings traces = {};
	char **trace;
	int err = 0;

	if (own_domain)
		strings_add(&traces, path);
	list_paths(own_domain ? instances : path, ctf_is_trace, &traces);
	if (!traces.count)
		err = fail(
			"%s is not a trace that ringtap wrote: it has no %s/%s",
			path, CTF_DOMAIN_FOLDER, SIDE_DATA_FOLDER);
	vec_for_each(trace, &traces) {
		char *domain __autofree = ctf_find_domain(*trace);

		if (domain && !interrupt_is_pending())
			err |= repair_domain(domain, job);
	}
	strings_free(&traces);
	return err;
}
