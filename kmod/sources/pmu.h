/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PWR_SOURCES_PMU_H
#define PWR_SOURCES_PMU_H

#include "cpu.h"

/* At each idle entry and exit of a CPU with cpu->counts_in_sleep. Interrupts are masked. */
void pwr_pmu_set_asleep(struct pwr_cpu *cpu, bool asleep);

#endif
