/* SPDX-License-Identifier: GPL-2.0-only */
/* Changes a running recording, for `ringtap set`. */
#ifndef RINGTAP_RECORD_SESSION_CHANGE_H
#define RINGTAP_RECORD_SESSION_CHANGE_H

#include "record/session_state.h"

int session_change(struct session *session, struct ftrace_config *change);

#endif /* RINGTAP_RECORD_SESSION_CHANGE_H */
