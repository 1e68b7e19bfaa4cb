// SPDX-License-Identifier: GPL-2.0
#include "emit.h"

#include <linux/poll.h>

static void wake_readers(struct irq_work *work)
{
	struct pwr_waker *waker = container_of(work, struct pwr_waker, in_thread);

	wake_up_interruptible_poll(&waker->readers, EPOLLIN | EPOLLRDNORM);
}

static void on_watermark(struct irq_work *work)
{
	struct pwr_waker *waker = container_of(work, struct pwr_cpu, wake_work)->capture->waker;

	waker->on_interrupt();
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		irq_work_queue(&waker->in_thread);
	else
		wake_readers(&waker->in_thread);
}

void pwr_waker_init(struct pwr_waker *waker, void (*on_interrupt)(void))
{
	init_waitqueue_head(&waker->readers);
	init_irq_work(&waker->in_thread, wake_readers);
	waker->on_interrupt = on_interrupt;
}

void pwr_emit_init(struct pwr_capture *capture)
{
	/*
	 * PREEMPT_RT runs ordinary irq_work in a thread, but PWR_REC_SELF must be written in the
	 * interrupt. Other kernels run it there anyway, and lockdep would object to a wait queue's
	 * lock inside work that is marked as hard.
	 */
	const struct irq_work wake_work = IS_ENABLED(CONFIG_PREEMPT_RT) ?
						  IRQ_WORK_INIT_HARD(on_watermark) :
						  IRQ_WORK_INIT(on_watermark);
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		per_cpu_ptr(capture->cpus, cpu)->wake_work = wake_work;
}

void pwr_emit_sync(struct pwr_capture *capture)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		irq_work_sync(&per_cpu_ptr(capture->cpus, cpu)->wake_work);
	/*
	 * On PREEMPT_RT, and where the tick runs irq_work, the interrupt reads its work once more
	 * after marking it as done.
	 */
	synchronize_rcu();
	irq_work_sync(&capture->waker->in_thread);
}

void pwr_lose_in_nmi(void *data)
{
	pwr_this_cpu(data)->lanes[PWR_LANE_NMI].status->lost++;
}

/* On PREEMPT_RT, a CPU that is going offline has parked the thread that would finish the work. */
static bool may_wake_reader(const struct pwr_cpu *cpu)
{
	return !READ_ONCE(cpu->capture->powering_down) && cpu_active(raw_smp_processor_id());
}

void pwr_urge_reader(struct pwr_cpu *cpu)
{
	WRITE_ONCE(cpu->urgent_head, cpu->lanes[PWR_LANE_SITES].status->head);
	if (may_wake_reader(cpu))
		irq_work_queue(&cpu->wake_work);
}

bool pwr_reader_is_urged(const struct pwr_cpu *cpu)
{
	const u64 *tail = cpu->lanes[PWR_LANE_SITES].tail;

	return tail && READ_ONCE(*tail) < READ_ONCE(cpu->urgent_head);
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
		if (may_wake_reader(cpu) && pwr_lane_wake_due(lane))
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
	pwr_emit_slow(cpu, pwr_time(cpu), type, arg);
}
