/* SPDX-License-Identifier: GPL-2.0-only */
/* Why the module leaves an event to the ring lane, in words. */
#ifndef RINGTAP_CAPTURE_REFUSAL_H
#define RINGTAP_CAPTURE_REFUSAL_H

const char *refusal_cause(int refusal);
const char *refusal_fix(int refusal);

#endif /* RINGTAP_CAPTURE_REFUSAL_H */
