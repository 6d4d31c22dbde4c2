/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_FORMAT_CTF_CTF2_H
#define RINGTAP_FORMAT_CTF_CTF2_H

#include "model/trace.h"

#define CTF2_STREAM_CLASS "data-stream-class"
#define CTF2_EVENT_CLASS "event-record-class"

void ctf2_print(struct buf *out, const struct trace *trace);

#endif /* RINGTAP_FORMAT_CTF_CTF2_H */
