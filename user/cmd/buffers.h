/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds the buffers that --name, -B, -a and -t select. trace-cmd knows only ftrace's
 * instances. Here a background recording stands for the instance that it uses, and
 * the default recording stands for the top one.
 */
#ifndef RINGTAP_CMD_BUFFERS_H
#define RINGTAP_CMD_BUFFERS_H

#include "cmd/command.h"
#include "daemon/protocol.h"
#include "ftrace/instance.h"

/**
 * struct buffer - a background recording, or one of ftrace's own instances
 * @label: its name for the user, which no other buffer has
 * @recording: the name of the recording, or NULL for ftrace's own instance @label
 * @is_instance: @label is an instance, as -B takes it. Otherwise it stands for a
 *               recording in a private instance.
 */
struct buffer {
	char *label;
	char *recording;
	bool is_instance;
};

struct buffers {
	struct buffer *items;
	size_t count;
};

/* The options --name, -B, -a and -t, in that order. */
struct buffer_choice {
	const char *name;
	struct strings instances;
	bool has_all;
	bool has_top;
};

static inline bool chooses_instances(const struct buffer_choice *choice)
{
	return choice->instances.count || choice->has_all || choice->has_top;
}

/* -B, -a and -t. */
extern const struct cli_option buffer_option_table[];

int buffer_choice_take(void *choice, int id, char *text);
int buffer_choice_check(const struct buffer_choice *choice);
int buffer_choice_check_one(const struct buffer_choice *choice);
const char *default_recording(void);
const char *name_for_default(void);
bool recording_is_in_top(const char *name);
char *recording_in_instance(const char *instance);
void buffers_add(struct buffers *buffers, const char *instance);
void buffers_add_all(struct buffers *buffers);
int buffers_find(const struct buffer_choice *choice, struct buffers *buffers);
int buffers_check(const struct buffers *buffers);
int buffer_find_instance(const struct buffer *buffer, struct instance *instance,
			 struct control_reply *state);
void buffers_free(struct buffers *buffers);

#endif /* RINGTAP_CMD_BUFFERS_H */
