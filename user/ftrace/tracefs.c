// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <tracefs.h>

#include "ftrace/instance.h"
#include "ftrace/mount.h"
#include "ftrace/tracefs.h"
#include "util/dir.h"
#include "util/log.h"

/* The kernel calls this constant PROC_PID_INIT_INO. */
#define INITIAL_PID_NAMESPACE_INODE 0xeffffffcu

/* Reads a file of the top instance. Logs a failure and returns -1. */
int tracefs_read(const char *file, struct buf *text)
{
	const struct instance *top = top_instance();
	int err = instance_read(top, file, text);

	return err ? fail_with(err, "cannot read %s/%s", top->path, file) : 0;
}

int tracefs_read_words(const char *file, struct strings *words)
{
	struct buf text __autobuf = {};

	if (tracefs_read(file, &text))
		return -1;
	strings_split(words, text.data, " \n[]");
	return 0;
}

/*
 * Adds "system:event" to @catalog for each of the kernel's events. This reads
 * one file, whereas tracefs_event_systems() and tracefs_system_events() stat()
 * the directory of every event.
 */
int tracefs_list_events(struct strings *catalog)
{
	return tracefs_read_words("available_events", catalog);
}

/*
 * Lists the directory of an event system, sorted, which tracefs_system_events()
 * does not do. The names include files such as "enable". Returns 0 or a
 * negative errno.
 */
int tracefs_list_system(const char *system, struct strings *names)
{
	char *folder __autofree = tracefs_path("events/%s", system);

	return list_directory(AT_FDCWD, folder, names);
}

static void print_folders_of(const char *system, struct buf *text)
{
	char **names = tracefs_system_events(NULL, system), **name;

	for (name = names; name && *name; name++)
		buf_printf(text, "%s:%s\n", system, *name);
	tracefs_list_free(names);
}

/*
 * Adds a "system:event" line for each event's folder, also for those of ftrace's own
 * events. The order is the kernel's, which trace-cmd shows too.
 */
int tracefs_print_event_folders(struct buf *text)
{
	char **systems = tracefs_event_systems(NULL), **system;

	if (!systems)
		return fail("cannot list the event systems in tracefs");
	print_folders_of("ftrace", text);
	for (system = systems; *system; system++)
		print_folders_of(*system, text);
	tracefs_list_free(systems);
	return 0;
}

/* Adds the names in ftrace's cache of recently scheduled tasks to @names. */
void tracefs_read_task_names(struct task_names *names)
{
	struct buf cache __autobuf = {};

	if (!tracefs_read("saved_cmdlines", &cache))
		task_names_parse(names, cache.data);
}

int tracefs_read_printk_formats(struct buf *formats)
{
	return tracefs_read("printk_formats", formats);
}

/* Returns 0 or a negative errno. */
int tracefs_read_format(const char *system, const char *name,
			struct buf *format)
{
	char *file __autofree = xasprintf("events/%s/%s/format", system, name);

	return instance_read(top_instance(), file, format);
}

/* Prints the running kernel's uname in the format of TEXT_UNAME. */
void print_this_uname(struct buf *out)
{
	struct utsname names = {};

	uname(&names);
	buf_printf(out, "%s %s %s %s", names.sysname, names.nodename,
		   names.release, names.machine);
}

int tracefs_describe_kernel(struct trace *trace)
{
	print_this_uname(&trace->texts[TEXT_UNAME]);
	if (tracefs_read("events/header_page",
			 &trace->texts[TEXT_HEADER_PAGE]) ||
	    tracefs_read("events/header_event",
			 &trace->texts[TEXT_HEADER_EVENT]))
		return -1;
	return trace_read_page_header(trace);
}

/*
 * Returns the size of the kernel's long, which may differ from the program's.
 */
unsigned int tracefs_long_size(void)
{
	static struct trace known;

	if (!known.long_size && (tracefs_read("events/header_page",
					      &known.texts[TEXT_HEADER_PAGE]) ||
				 trace_read_page_header(&known)))
		known.long_size = sizeof(long);
	return known.long_size;
}

/*
 * In any other pid namespace, the pids that this process sees differ from the
 * pids that ftrace uses.
 */
bool in_initial_pid_namespace(void)
{
	struct stat status;

	return stat("/proc/self/ns/pid", &status) ||
	       status.st_ino == INITIAL_PID_NAMESPACE_INODE;
}
