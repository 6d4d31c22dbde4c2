// SPDX-License-Identifier: GPL-2.0-only
#include "codec/writer.h"
#include "format/ctf/statedump.h"
#include "format/ctf/style.h"
#include "model/state.h"

/* These events exist only in CTF. Their ids are above ftrace's 16-bit range. */
enum state_event {
	STATE_EVENT_TASK = 0x10000,
	STATE_EVENT_NAMED_TASK,
	STATE_EVENT_DISK,
	STATE_EVENT_LOSS,
};

#define STATE_LOSS_SIZE \
	(RINGTAP_EXTENDED_HEADER_SIZE + RINGTAP_COMMON_SIZE + sizeof(u64))

/* LTTng's values for the field "status". */
enum status {
	STATUS_UNNAMED = 0,
	STATUS_WAIT_CPU = 2,
	STATUS_ZOMBIE = 4,
	STATUS_WAIT = 5,
	STATUS_DEAD = 7,
};

static struct ctf_member task_fields[] = {
	{ "tid", 32, .is_signed = true },
	{ "pid", 32, .is_signed = true },
	{ "ppid", 32, .is_signed = true },
	{ "name", .form = FIELD_STRING },
	{ "status", 32, .is_signed = true },
	{ "prio", 32, .is_signed = true },
	{ "cpu", 32 },
};

static struct ctf_member disk_fields[] = {
	{ "dev", 32 },
	{ "diskname", .form = FIELD_STRING },
};

static struct ctf_member loss_fields[] = { { "count", 64 } };

/*
 * Analyses treat a missing field as unknown, but trust any value. So a task
 * whose priority and CPU are unknown has a second event without those fields.
 */
const struct ctf_event statedump_events[NR_STATE_EVENTS] = {
	{ "lttng_statedump_process_state", STATE_EVENT_TASK,
	  CTF_STRUCTURE(task_fields) },
	{ "lttng_statedump_process_state",
	  STATE_EVENT_NAMED_TASK,
	  { task_fields, ARRAY_SIZE(task_fields) - 2 } },
	{ "lttng_statedump_block_device", STATE_EVENT_DISK,
	  CTF_STRUCTURE(disk_fields) },
	{ "lttng_statedump_lost_events", STATE_EVENT_LOSS,
	  CTF_STRUCTURE(loss_fields) },
};

bool statedump_is_wanted(const struct trace *trace)
{
	return has_lttng_names(&trace->schema.style);
}

static void add_u32(struct buf *events, u32 value)
{
	buf_add(events, &value, sizeof(value));
}

static void add_event_header(struct buf *events, u32 id, u64 time)
{
	static const u8 no_context[RINGTAP_COMMON_SIZE];
	const u16 extended = RINGTAP_EXTENDED_ID;

	buf_add(events, &extended, sizeof(extended));
	add_u32(events, id);
	buf_add(events, &time, sizeof(time));
	buf_add(events, no_context, sizeof(no_context));
}

/*
 * A running task is reported as waiting for a CPU, because it may have stopped
 * running before the first event.
 */
static enum status status_of(const struct ringtap_task *task)
{
	switch (task->state) {
	case TASK_STATE_UNKNOWN:
		return STATUS_UNNAMED;
	case 'R':
		return STATUS_WAIT_CPU;
	case 'Z':
		return STATUS_ZOMBIE;
	case 'X':
		return STATUS_DEAD;
	default:
		return STATUS_WAIT;
	}
}

static void add_task(struct buf *events, const struct ringtap_task *task,
		     u64 time)
{
	bool is_known = task->state != TASK_STATE_UNKNOWN;

	add_event_header(events,
			 is_known ? STATE_EVENT_TASK : STATE_EVENT_NAMED_TASK,
			 time);
	add_u32(events, task->tid);
	add_u32(events, task->tgid);
	add_u32(events, task->ppid);
	buf_add(events, task->comm, strlen(task->comm) + 1);
	add_u32(events, status_of(task));
	if (!is_known)
		return;
	add_u32(events, task->prio - RINGTAP_PRIORITY_OFFSET);
	add_u32(events, task->cpu);
}

static void add_disk(struct buf *events, const struct disk *disk, u64 time)
{
	add_event_header(events, STATE_EVENT_DISK, time);
	add_u32(events, disk->dev);
	buf_add(events, disk->name, strlen(disk->name) + 1);
}

void statedump_encode_loss(struct buf *events, u64 count, u64 time)
{
	add_event_header(events, STATE_EVENT_LOSS, time);
	buf_add(events, &count, sizeof(count));
}

/*
 * Returns true if a packet's @events are only the event from
 * statedump_encode_loss().
 */
bool statedump_is_loss(const u8 *events, size_t size)
{
	return size == STATE_LOSS_SIZE &&
	       load_u16(events) == RINGTAP_EXTENDED_ID &&
	       load_u32(events + sizeof(u16)) == STATE_EVENT_LOSS;
}

/*
 * Adds an event for each task and disk in @state, the text of TEXT_STATE.
 * Returns the number of events added.
 */
u32 statedump_encode(struct buf *events, const char *state, u64 time)
{
	struct strings lines = {};
	struct ringtap_task task;
	struct disk disk;
	u32 count = 0;
	char **line;

	strings_split(&lines, state, "\n");
	vec_for_each(line, &lines) {
		if (state_parse_task(*line, &task))
			add_task(events, &task, time);
		else if (state_parse_disk(*line, &disk))
			add_disk(events, &disk, time);
		else
			continue;
		count++;
	}
	strings_free(&lines);
	return count;
}
