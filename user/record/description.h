/* SPDX-License-Identifier: GPL-2.0-only */
/* Updates the side data of a session's trace: tasks, symbols and statistics. */
#ifndef RINGTAP_RECORD_DESCRIPTION_H
#define RINGTAP_RECORD_DESCRIPTION_H

#include "record/session_state.h"

void describe_start(struct session *session, bool is_now);
void describe_changes(struct session *session, size_t nr_classes);
void describe_code(struct session *session);
int describe_addresses(struct session *session, u32 tags);
void describe_symbols_early(struct session *session);
int describe_end(struct session *session, u32 tags);
void age_task_names(struct session *session);
void bound_task_names(struct session *session);

#endif /* RINGTAP_RECORD_DESCRIPTION_H */
