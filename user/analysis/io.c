// SPDX-License-Identifier: GPL-2.0-only
/* How long each block device takes, from the issue of a request to its completion. */
#include "analysis/common/question.h"
#include "analysis/common/tasks.h"
#include "model/state.h"

#define SECTOR_SIZE 512
/* The sector of a driver's own command, which may still transfer data. */
#define NO_SECTOR (~0ull)

struct device_row {
	struct row row;
	u64 bytes;
	u64 errors;
};

/*
 * The events have no id for a request, so these members identify it. A request
 * without data has no meaningful sector, and gets 0.
 */
struct request_key {
	u64 sector;
	u32 device;
	u32 operation;
};

/**
 * struct request - what a device is working on, under one key
 * @key: identifies it; the sector is that of the part that is not completed
 * @begin: the time of its issue
 * @bytes: how much it reads or writes
 * @sectors_left: the size of the part that is not completed
 * @cpu: the CPU that issued it
 * @twins: the number of further requests with the same key
 * @is_ambiguous: it had twins, so a completion may belong to one of those
 * @has_failed: a completed part had an error
 * @is_chosen: --task and -F select the task that issued it
 */
struct request {
	struct request_key key;
	u64 begin;
	u64 bytes;
	u32 sectors_left;
	u32 cpu;
	u64 twins;
	bool is_ambiguous;
	bool has_failed;
	bool is_chosen;
};

/**
 * struct io - the question's state
 * @scan: the pass over the traces
 * @answer: receives the rows
 * @tasks: tells which requests --task selects
 * @requests: those that a device is working on, by &struct request_key
 * @rows: the rows, by device number
 * @disks: the devices whose names the traces have
 * @has_twins: some requests could not be told apart
 * @keys: the fields that are read
 */
struct io {
	struct scan *scan;
	struct answer *answer;
	struct tasks tasks;
	struct map requests;
	struct map rows;
	VEC(struct disk) disks;
	bool has_twins;
	struct {
		struct field_key device, sector, nr_sectors, operation, error,
			old_error;
	} keys;
};

static char *name_device(const struct io *io, u32 device)
{
	const struct disk *disk;

	vec_for_each(disk, &io->disks)
		if (disk->dev == device)
			return xstrdup(disk->name);
	return xasprintf("%u,%u", device >> KERNEL_MINOR_BITS,
			 device & ((1u << KERNEL_MINOR_BITS) - 1));
}

static struct device_row *find_row(struct io *io, u32 device)
{
	struct device_row *row = map_find(&io->rows, &device, sizeof(device));

	if (row)
		return row;
	row = xzalloc(sizeof(*row));
	row->row.name = name_device(io, device);
	map_add(&io->rows, &device, sizeof(device), row);
	return row;
}

/* An 'F' before the letter of the operation asks for a flush first. */
static struct request_key read_key(const struct io *io,
				   const struct event *event)
{
	u64 sector = event_number(event, io->keys.sector);
	bool has_data = event_number(event, io->keys.nr_sectors) &&
			sector != NO_SECTOR;
	char letters[3] = "";

	event_text(event, io->keys.operation, letters, sizeof(letters));
	return (struct request_key){
		.sector = has_data ? sector : 0,
		.device = event_number(event, io->keys.device),
		.operation = (u8)letters[letters[0] == 'F' && has_data],
	};
}

static struct request *take_request(struct io *io, struct request_key key)
{
	return map_remove(&io->requests, &key, sizeof(key));
}

static void leave_out(struct io *io, struct request *request)
{
	if (request->is_chosen)
		scan_leave_out(io->scan, request->begin, request->cpu,
			       &io->answer->left_out);
	free(request);
}

/*
 * Requests with the same key cannot be told apart, so all of them are left out.
 * After a loss, the earlier ones are taken to have been completed.
 */
static void put_request(struct io *io, struct request *request)
{
	struct request *earlier = take_request(io, request->key);

	if (earlier &&
	    !scan_has_loss_since(io->scan, earlier->begin, earlier->cpu)) {
		request->twins += earlier->twins + 1;
		request->is_ambiguous = io->has_twins = true;
	}
	if (earlier)
		leave_out(io, earlier);
	map_add(&io->requests, &request->key, sizeof(request->key), request);
}

/* A twin has already been counted as left out. Returns false if @key has none. */
static bool forget_twin(struct io *io, struct request_key key)
{
	struct request *request = map_find(&io->requests, &key, sizeof(key));

	if (!request || !request->twins)
		return false;
	request->twins--;
	return true;
}

static void on_issue(void *context, const struct event *event)
{
	struct request *request = xzalloc(sizeof(*request));
	struct io *io = context;

	*request = (struct request){
		.key = read_key(io, event),
		.begin = io->scan->now,
		.sectors_left = event_number(event, io->keys.nr_sectors),
		.cpu = event->cpu,
		.is_chosen = tasks_current(&io->tasks, event)->is_chosen,
	};
	if (request->key.operation == 'R' || request->key.operation == 'W')
		request->bytes = (u64)request->sectors_left * SECTOR_SIZE;
	put_request(io, request);
}

/* The driver has given the request back, and it will be issued again. */
static void on_requeue(void *context, const struct event *event)
{
	struct request_key key = read_key(context, event);

	if (!forget_twin(context, key))
		free(take_request(context, key));
}

static void add_cut(struct io *io, const struct request *request)
{
	char *name __autofree = name_device(io, request->key.device);

	answer_add_cut(io->answer, request->begin, request->cpu,
		       "a request was in %s", name);
}

static void count(struct io *io, const struct request *request)
{
	struct device_row *row;

	if (!request->is_chosen)
		return;
	if (!scan_accepts(io->scan, request->begin, request->cpu,
			  &io->answer->left_out)) {
		add_cut(io, request);
		return;
	}
	row = find_row(io, request->key.device);
	answer_count(io->answer, &row->row, io->scan->now - request->begin);
	row->bytes += request->bytes;
	row->errors += request->has_failed;
}

static void on_completion(void *context, const struct event *event)
{
	struct io *io = context;
	struct request_key key = read_key(io, event);
	u32 nr_sectors = event_number(event, io->keys.nr_sectors);
	struct request *request;

	if (forget_twin(io, key))
		return;
	request = take_request(io, key);
	if (!request) {
		/*
		 * A write that needed a flush is completed once more, without
		 * data and without an issue. That is no missing request.
		 */
		if (nr_sectors)
			scan_leave_out_unopened(io->scan, event->cpu,
						&io->answer->left_out);
		return;
	}

	request->has_failed |= event_number(event, io->keys.error) ||
			       event_number(event, io->keys.old_error);
	if (nr_sectors && nr_sectors < request->sectors_left) {
		request->key.sector += nr_sectors;
		request->sectors_left -= nr_sectors;
		put_request(io, request);
	} else if (request->is_ambiguous) {
		leave_out(io, request);
	} else {
		count(io, request);
		free(request);
	}
}

static void on_trace(void *context, const struct trace *trace)
{
	struct strings lines = {};
	struct io *io = context;
	struct disk disk;
	char **line;

	io->disks.count = 0;
	strings_split(&lines, buf_text(&trace->texts[TEXT_STATE]), "\n");
	vec_for_each(line, &lines)
		if (state_parse_disk(*line, &disk))
			vec_push(&io->disks, disk);
	strings_free(&lines);
}

static void start(void *state, struct scan *scan, struct answer *answer)
{
	static const struct task_ops ops = { sizeof(struct task) };
	struct io *io = state;

	io->scan = scan;
	io->answer = answer;
	tasks_start(&io->tasks, scan, &ops, io);
	io->keys.device = scan_key(scan, "block:", "dev");
	io->keys.sector = scan_key(scan, "block:", "sector");
	io->keys.nr_sectors = scan_key(scan, "block:", "nr_sector");
	io->keys.operation = scan_key(scan, "block:", "rwbs");
	io->keys.error = scan_key(scan, "block:", "error");
	io->keys.old_error = scan_key(scan, "block:", "errors");
	scan_listen(scan, (struct listener){ io, "block:block_rq_issue",
					     on_issue, on_trace });
	scan_listen(scan, (struct listener){ io, "block:block_rq_requeue",
					     on_requeue });
	scan_listen(scan, (struct listener){ io, "block:block_rq_complete",
					     on_completion });
}

static void finish(void *state)
{
	struct request *request;
	struct io *io = state;
	struct row *row;

	while ((request = map_remove_oldest(&io->requests))) {
		if (request->is_chosen && request->sectors_left &&
		    !request->is_ambiguous)
			add_cut(io, request);
		leave_out(io, request);
	}
	while ((row = map_remove_oldest(&io->rows)))
		answer_add_row(io->answer, row);
	if (io->has_twins)
		strings_add(
			&io->answer->notes,
			"Requests for the same sector at the same time cannot be told apart, so they are left out, as if an event were missing.");
	tasks_finish(&io->tasks);
	free(io->disks.items);
}

const struct question io_question = {
	.name = "io",
	.summary = "the latency of each block device",
	.needs = {
		.events = { "block:block_rq_issue", "block:block_rq_complete" },
		.record_options = "-e block_rq_issue -e block_rq_requeue -e block_rq_complete --no-filter " RECORD_TASKS,
	},
	.layout = {
		.title = "Block requests, from issue to completion",
		.intervals = "requests",
		.list_key = "devices",
		.columns = {
			WORST_COLUMN,
			PERCENTILE_COLUMNS,
			COUNT_COLUMN,
			{ NULL, "total_ns", COLUMN_TIME, IN_ROW(durations.total) },
			{ "Data", "bytes", COLUMN_BYTES, offsetof(struct device_row, bytes) },
			{ "Errors", "errors", COLUMN_NUMBER, offsetof(struct device_row, errors) },
			{ "Device", "name", COLUMN_TEXT, IN_ROW(name) },
		},
	},
	.state_size = sizeof(struct io),
	.start = start,
	.finish = finish,
};
