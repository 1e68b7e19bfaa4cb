// SPDX-License-Identifier: GPL-2.0
/* Writes a sample, for a counter's overflow or for the tick. */
#include "sources/sample.h"

#include "emit.h"

void pwr_sample(struct pwr_cpu *cpu, struct pt_regs *regs, unsigned int counter, u64 advance,
		u32 flags)
{
	struct pwr_lane *lane = &cpu->lanes[in_nmi() ? PWR_LANE_NMI : PWR_LANE_MAIN];
	const unsigned int words = PWR_WORDS(struct pwr_sample_record) + 1;
	struct pwr_sample_record *record;
	u64 now = pwr_now();

	if (!regs || !pwr_reserve(cpu, lane, &now, words))
		return;
	record = (struct pwr_sample_record *)lane->at;
	*record = (struct pwr_sample_record){
		.advance = advance,
		.tid = current->pid,
		.pid = current->tgid,
		.counter = counter,
		.nr_kernel = !user_mode(regs),
		.nr_user = !!user_mode(regs),
	};
	record->frames[0] = instruction_pointer(regs);
	pwr_lane_commit(lane, now, PWR_REC_SAMPLE, flags << PWR_ID_BITS | words, words);
}
