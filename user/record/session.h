/* SPDX-License-Identifier: GPL-2.0-only */
/* One recording, from setting up ftrace to restoring it. */
#ifndef RINGTAP_RECORD_SESSION_H
#define RINGTAP_RECORD_SESSION_H

#include "record/session_state.h"

int session_init(struct session *session, struct record_options *options);
int session_set_up(struct session *session);
int session_start(struct session *session, struct session_output *output);
int session_run(struct session *session);
u64 session_now(const struct session *session);
void session_hide_thread(void *context);
int session_pause(struct session *session);
int session_resume(struct session *session);
int session_stop(struct session *session);
void session_release(struct session *session);
void session_free(struct session *session);

#endif /* RINGTAP_RECORD_SESSION_H */
