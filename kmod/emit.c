// SPDX-License-Identifier: GPL-2.0
#include "emit.h"

#include <linux/poll.h>

static void wake_reader(struct irq_work *work)
{
	struct pwr_capture *capture = container_of(work, struct pwr_cpu, wake_work)->capture;

	pwr_record(pwr_probe_data(capture), PWR_REC_SELF, 0);
	wake_up_interruptible_poll(capture->readers, EPOLLIN | EPOLLRDNORM);
}

void pwr_emit_init(struct pwr_cpu *cpu)
{
	init_irq_work(&cpu->wake_work, wake_reader);
}

void pwr_lose_in_nmi(void *data)
{
	pwr_this_cpu(data)->lanes[PWR_LANE_NMI].status->lost++;
}

bool pwr_make_room(struct pwr_cpu *cpu, struct pwr_lane *lane, u64 now, unsigned int words)
{
	struct pwr_block_state state = { .idle_state = cpu->status->idle_state };
	enum pwr_room room;

	pwr_task_id_of(&state.running, current);
	room = pwr_lane_make_room(lane, now, words, &state);
	if (room == PWR_ROOM_NEW_BLOCK) {
		if (lane == pwr_main_lane(cpu))
			memset(&cpu->named, 0, sizeof(cpu->named));
		if (pwr_lane_wake_due(lane))
			irq_work_queue(&cpu->wake_work);
	}
	return room != PWR_ROOM_NONE;
}

void pwr_emit_slow(struct pwr_cpu *cpu, u64 now, u32 type, u32 arg)
{
	struct pwr_lane *lane = pwr_main_lane(cpu);

	if (pwr_make_room(cpu, lane, now, 1))
		pwr_lane_commit(lane, lane->time_ns, type, arg, 1);
}

void pwr_emit_untimed_slow(struct pwr_cpu *cpu, u32 type, u32 arg)
{
	pwr_emit_slow(cpu, pwr_now(), type, arg);
}
