// SPDX-License-Identifier: GPL-2.0
/* Idle-state transitions, with totals that need no draining, and whether the tick stops. */
#include <linux/cpuidle.h>
#include <linux/hash.h>
#include <trace/events/power.h>
#include <trace/events/timer.h>

#include "built_in.h"
#include "emit.h"
#include "timers/sites.h"
#include "sources/pmu.h"
#include "sources/source.h"

/* Enough to get from the probe, through the tracing code, to the function that traces. */
#define CALLER_FRAMES 4

static bool is_called_by_poll_loop(struct pwr_cpu *cpu, const void *anchor)
{
	u64 frames[CALLER_FRAMES], hash = 0;
	struct pwr_chain chain;
	const unsigned int count = pwr_chain_capture(&chain, anchor, frames, CALLER_FRAMES);
	bool polls = false;
	unsigned int i;

	for (i = 0; i < count; i++)
		hash = hash_64(hash + frames[i], 64);
	for (i = 0; i < PWR_IDLE_CALLERS; i++)
		if (cpu->idle_callers[i].hash == hash)
			return cpu->idle_callers[i].polls;
	if (!cpu->symbol_scratch || !pwr_may_miss(cpu))
		return false;
	for (i = 0; i < count; i++)
		polls |= !strcmp(pwr_built_in_name(cpu, frames[i] - 1), "cpu_idle_poll");
	i = cpu->nr_idle_callers++ % PWR_IDLE_CALLERS;
	cpu->idle_callers[i].hash = hash;
	cpu->idle_callers[i].polls = polls;
	return polls;
}

/*
 * While it waits for a broadcast timer, or under `nohlt`, the kernel polls without calling the
 * cpuidle driver, and traces that as state 0. On x86 that state polls anyway. On arm64 it is a real
 * sleep, and only the caller tells the two apart.
 */
static noinline bool is_forced_poll(struct pwr_cpu *cpu, const void *anchor)
{
	const struct cpuidle_driver *driver = cpuidle_get_driver();

	return driver && !(driver->states[0].flags & CPUIDLE_FLAG_POLLING) &&
	       is_called_by_poll_loop(cpu, anchor);
}

PWR_PROBE(enter_idle, true, 1, TP_PROTO(unsigned int state), TP_ARGS(state))
{
	struct pwr_cpu_status *status = cpu->status;

	if (IS_ENABLED(CONFIG_ARM64) && !state && is_forced_poll(cpu, __builtin_frame_address(0))) {
		pwr_put(cpu, now, fits, PWR_REC_IDLE_ENTER, PWR_IDLE_FORCED_POLL << PWR_ID_BITS);
		status->idle_state = PWR_CPU_ACTIVE;
	} else {
		pwr_put(cpu, now, fits, PWR_REC_IDLE_ENTER, state);
		status->idle_since_ns = now;
		status->idle_state = state;
		cpu->has_first_deadline = false;
	}
	if (IS_ENABLED(CONFIG_ARM64) && cpu->counts_in_sleep)
		pwr_pmu_set_asleep(cpu, true);
}

PWR_PROBE(leave_idle, true, 1, TP_PROTO(unsigned int state), TP_ARGS(state))
{
	struct pwr_cpu_status *status = cpu->status;
	const unsigned int left = status->idle_state;

	pwr_put(cpu, now, fits, PWR_REC_IDLE_EXIT, 0);
	if (left < PWR_MAX_IDLE_STATES) {
		status->idle_ns[left] += now - status->idle_since_ns;
		status->idle_exits++;
	}
	status->idle_state = PWR_CPU_ACTIVE;
	if (IS_ENABLED(CONFIG_ARM64) && cpu->counts_in_sleep)
		pwr_pmu_set_asleep(cpu, false);
}

static noinline void mask_and_leave_idle(void *data, unsigned int state)
{
	unsigned long flags;

	local_irq_save(flags);
	leave_idle(data, state);
	local_irq_restore(flags);
}

/* A CPU enters idle with interrupts masked, but some drivers return with them on. */
static void on_cpu_idle(void *data, unsigned int state, unsigned int cpu_id)
{
	if (state == (unsigned int)PWR_EVENT_EXIT)
		mask_and_leave_idle(data, state);
	else
		enter_idle(data, state);
}

#ifdef CONFIG_NO_HZ_COMMON
static void on_tick_stop(void *data, int success, int dependency)
{
	unsigned long flags;
	struct pwr_cpu *cpu = pwr_enter(data, &flags);

	if (!cpu)
		return;
	pwr_emit_untimed(cpu, PWR_REC_TICK_STOP, !!success << PWR_ID_BITS | dependency);
	pwr_leave(flags);
}
#endif

static const struct pwr_hook hooks[] = {
#ifdef CONFIG_NO_HZ_COMMON
	PWR_HOOK(tick_stop, on_tick_stop),
#endif
	PWR_HOOK(cpu_idle, on_cpu_idle),
	{},
};

const struct pwr_source pwr_idle_source = { .hooks = hooks };
