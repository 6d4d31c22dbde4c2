// SPDX-License-Identifier: GPL-2.0-only
#include "report/machine_tep.h"
#include "report/print_format.h"
#include "schema/format_check.h"
#include "schema/tep_guard.h"

static enum tep_endian byte_order(bool is_foreign)
{
	return is_foreign != RINGTAP_BIG_ENDIAN ? TEP_BIG_ENDIAN :
						  TEP_LITTLE_ENDIAN;
}

/* With @is_foreign, the handle takes records in the other byte order. */
struct machine_tep *machine_tep_open(const struct trace *machine,
				     bool is_foreign, bool nanoseconds)
{
	struct machine_tep *handle = xzalloc(sizeof(*handle));
	struct tep_handle *tep = check_allocation(tep_alloc());
	const struct buf *texts = machine->texts;

	handle->machine = machine;
	handle->tep = tep;
	/* Load the plugins before the formats, which call their functions. */
	handle->plugins = tep_load_plugins(tep);
	if (nanoseconds)
		tep_set_flag(tep, TEP_NSEC_OUTPUT);
	tep_set_file_bigendian(tep, byte_order(is_foreign));
	tep_set_local_bigendian(tep, byte_order(false));
	tep_set_long_size(tep, (int)machine->long_size);
	tep_set_page_size(tep, (int)machine->page_size);
	tep_set_cpus(tep, (int)machine->nr_cpus);
	if (texts[TEXT_KALLSYMS].size)
		tep_parse_kallsyms(tep, texts[TEXT_KALLSYMS].data);
	if (texts[TEXT_PRINTK_FORMATS].size)
		tep_parse_printk_formats(tep, texts[TEXT_PRINTK_FORMATS].data);
	return handle;
}

static void add_format(struct tep_handle *tep, const struct event_class *class)
{
	struct buf format __autobuf = {};

	if (streq(class->system, NO_FORMAT_SYSTEM) ||
	    !format_head_is_safe(class->format.data))
		return;
	print_format_simplify(class->format.data, &format);
	tep_guard_enter(class);
	tep_parse_event(tep, format.data, format.size, class->system);
	tep_guard_leave();
}

/* Returns the format of @class, or NULL if libtraceevent cannot parse it. */
struct tep_event *machine_tep_format(struct machine_tep *handle,
				     const struct event_class *class)
{
	if (unlikely(!handle->is_added[class->plan->id]))
		add_format(handle->tep, class);
	handle->is_added[class->plan->id] = true;
	return tep_find_event(handle->tep, class->plan->id);
}

void machine_tep_close(struct machine_tep *handle)
{
	tep_unload_plugins(handle->plugins, handle->tep);
	tep_free(handle->tep);
	free(handle);
}
