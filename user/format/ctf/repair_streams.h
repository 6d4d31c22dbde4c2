/* SPDX-License-Identifier: GPL-2.0-only */
/* Repairs the stream files of a CTF trace. */
#ifndef RINGTAP_FORMAT_CTF_REPAIR_STREAMS_H
#define RINGTAP_FORMAT_CTF_REPAIR_STREAMS_H

#include "format/ctf/repair_state.h"

int repair_streams(struct repair *repair);

#endif /* RINGTAP_FORMAT_CTF_REPAIR_STREAMS_H */
