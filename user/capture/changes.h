/* SPDX-License-Identifier: GPL-2.0-only */
/* The module's requests that change a running recording. */
#ifndef RINGTAP_CAPTURE_CHANGES_H
#define RINGTAP_CAPTURE_CHANGES_H

#include "capture/capture.h"

int capture_check_changes(const struct capture *capture);

/* These return 0 or a negative errno. An older module gives -ENOTTY. */
int capture_change_event(const struct capture *capture,
			 const struct event_class *class, u32 flags);
int capture_remove_event(const struct capture *capture,
			 const struct event_class *class);
int capture_follow_ring(const struct capture *capture, bool follows);
int capture_grow_ring(const struct capture *capture, u64 size);

#endif /* RINGTAP_CAPTURE_CHANGES_H */
