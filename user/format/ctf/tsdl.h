/* SPDX-License-Identifier: GPL-2.0-only */
/* Generates a trace's metadata in TSDL, the description language of CTF. */
#ifndef RINGTAP_FORMAT_CTF_TSDL_H
#define RINGTAP_FORMAT_CTF_TSDL_H

#include "model/trace.h"

void tsdl_print(struct buf *out, const struct trace *trace);
void tsdl_packetize(struct buf *metadata, const struct trace *trace);

#endif /* RINGTAP_FORMAT_CTF_TSDL_H */
