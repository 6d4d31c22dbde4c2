/* SPDX-License-Identifier: GPL-2.0-only */
/* Shows losses in Perfetto: on a track for each CPU, and in its statistics. */
#ifndef RINGTAP_FORMAT_PERFETTO_LOSSES_H
#define RINGTAP_FORMAT_PERFETTO_LOSSES_H

#include "format/perfetto/machine.h"

void losses_add(const struct place *place);
void losses_add_total(const struct perfetto_machine *machine,
		      const struct machine_cpu *cpu);

#endif /* RINGTAP_FORMAT_PERFETTO_LOSSES_H */
