/* SPDX-License-Identifier: GPL-2.0-only */
/* Messages that explain why the module refuses an event for the direct lane. */
#ifndef RINGTAP_CAPTURE_REFUSAL_H
#define RINGTAP_CAPTURE_REFUSAL_H

const char *refusal_cause(int refusal);
const char *refusal_fix(int refusal);

#endif /* RINGTAP_CAPTURE_REFUSAL_H */
