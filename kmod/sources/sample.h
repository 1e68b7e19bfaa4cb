/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PWR_SOURCES_SAMPLE_H
#define PWR_SOURCES_SAMPLE_H

#include <linux/ptrace.h>

#include "cpu.h"

/* Before anything samples. It sleeps. */
int pwr_sample_start(struct pwr_capture *capture);

/* Records where regs were interrupted. Interrupts are masked, or this is an NMI. */
void pwr_sample(struct pwr_cpu *cpu, struct pt_regs *regs, u64 now, unsigned int counter,
		u64 advance, u32 flags);

#endif
