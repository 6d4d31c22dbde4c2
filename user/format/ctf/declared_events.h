/* SPDX-License-Identifier: GPL-2.0-only */
/* Decides the names, types and labels with which CTF declares each event. */
#ifndef RINGTAP_FORMAT_CTF_DECLARED_EVENTS_H
#define RINGTAP_FORMAT_CTF_DECLARED_EVENTS_H

#include "format/ctf/declaration.h"

void declare_events(struct buf *out, const struct trace *trace,
		    void (*print)(struct buf *out,
				  const struct ctf_event *event));

#endif /* RINGTAP_FORMAT_CTF_DECLARED_EVENTS_H */
