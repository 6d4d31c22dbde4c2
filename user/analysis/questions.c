// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/questions.h"

/* Each question is defined in the file of its name. */
extern const struct question latency_question;
extern const struct question offcpu_question;
extern const struct question syscalls_question;
extern const struct question functions_question;
extern const struct question irq_question;
extern const struct question io_question;
extern const struct question cpu_question;

const struct question *const questions[] = {
	&latency_question,  &offcpu_question,
	&syscalls_question, &functions_question,
	&irq_question,	    &io_question,
	&cpu_question,	    NULL,
};
