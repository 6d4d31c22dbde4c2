/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_RECORD_SUMMARY_H
#define RINGTAP_RECORD_SUMMARY_H

#include "format/ctf/sink.h"
#include "record/snapshot.h"

void summary_print_start(const struct session *session, const char *output);
void summary_print_command(const struct workload *workload);
void summary_print_snapshot(const struct snapshot_figures *figures);
int summary_print(const struct session *session,
		  const struct ctf_totals *stored);

#endif /* RINGTAP_RECORD_SUMMARY_H */
