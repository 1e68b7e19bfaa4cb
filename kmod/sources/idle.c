// SPDX-License-Identifier: GPL-2.0
/* Idle-state transitions, with totals that need no draining, and whether the tick stops. */
#include <trace/events/power.h>
#include <trace/events/timer.h>

#include "emit.h"
#include "sources/pmu.h"
#include "sources/source.h"

PWR_PROBE(on_cpu_idle, pwr_is_masked(), 1, TP_PROTO(unsigned int state, unsigned int cpu_id),
	  TP_ARGS(state, cpu_id))
{
	struct pwr_cpu_status *status = cpu->status;

	if (state == (unsigned int)PWR_EVENT_EXIT) {
		unsigned int left = status->idle_state;

		pwr_put(cpu, now, fits, PWR_REC_IDLE_EXIT, 0);
		if (left < PWR_MAX_IDLE_STATES) {
			status->idle_ns[left] += now - status->idle_since_ns;
			status->idle_exits++;
		}
		status->idle_state = PWR_CPU_ACTIVE;
	} else {
		pwr_put(cpu, now, fits, PWR_REC_IDLE_ENTER, state);
		status->idle_since_ns = now;
		status->idle_state = state;
		cpu->has_first_deadline = false;
	}
	if (IS_ENABLED(CONFIG_ARM64) && cpu->counts_in_sleep)
		pwr_pmu_set_asleep(cpu, state != (unsigned int)PWR_EVENT_EXIT);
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

static struct pwr_hook hooks[] = {
#ifdef CONFIG_NO_HZ_COMMON
	PWR_HOOK(tick_stop, on_tick_stop),
#endif
	PWR_HOOK(cpu_idle, on_cpu_idle),
	{},
};

const struct pwr_source pwr_idle_source = { .hooks = hooks };
