/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_RECORD_SUMMARY_H
#define RINGTAP_RECORD_SUMMARY_H

#include "record/session.h"
#include "sink/ctf.h"

int summary_print(const struct session *session,
		  const struct ctf_totals *stored,
		  const struct destination *dest);

#endif /* RINGTAP_RECORD_SUMMARY_H */
