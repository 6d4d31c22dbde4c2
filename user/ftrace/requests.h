/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps the requests of a recording, to which `ringtap set` adds. */
#ifndef RINGTAP_FTRACE_REQUESTS_H
#define RINGTAP_FTRACE_REQUESTS_H

#include "ftrace/config.h"

struct event_request request_as_change(const struct event_request *request);
void requests_drop_outdated(struct event_requests *requests);
void requests_free(struct event_requests *requests);

#endif /* RINGTAP_FTRACE_REQUESTS_H */
