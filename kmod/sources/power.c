// SPDX-License-Identifier: GPL-2.0
/* CPU hotplug, suspend and frequency changes. */
#include <linux/cpuhotplug.h>
#include <linux/suspend.h>
#include <trace/events/power.h>

#include "emit.h"
#include "sources/source.h"

/* Hotplug callbacks take no argument, and there is one session at a time. */
static struct pwr_capture *active;
static enum cpuhp_state hotplug_state;

/* Runs on the CPU itself, also at the start: each lane so begins in a known state. */
static int on_online(unsigned int cpu)
{
	struct pwr_cpu_status *status = per_cpu_ptr(active->cpus, cpu)->status;

	status->idle_state = PWR_CPU_ACTIVE;
	WRITE_ONCE(status->online_ns, pwr_now());
	/* [ONLINE] Pairs with the acquire in the reader's count_onlines(). */
	smp_store_release(&status->onlines, status->onlines + 1);
	pwr_record(pwr_probe_data(active), PWR_REC_CPU_ONLINE, 0);
	return 0;
}

static int on_offline(unsigned int cpu)
{
	pwr_record(pwr_probe_data(active), PWR_REC_CPU_OFFLINE, 0);
	return 0;
}

/*
 * The clock jumps over a suspend to RAM only when the system core resumes. If suspending that
 * fails, no resume is traced for it, but the devices' always is.
 */
static void on_suspend_resume(void *data, const char *action, int value, bool start)
{
	struct pwr_capture *capture = pwr_this_cpu(data)->capture;

	if (!strcmp(action, "machine_suspend")) {
		if (value == (int __force)PM_SUSPEND_TO_IDLE)
			pwr_record(data, start ? PWR_REC_SUSPEND : PWR_REC_RESUME, 0);
	} else if (start && !strcmp(action, "syscore_suspend")) {
		WRITE_ONCE(capture->powering_down, true);
		pwr_record(data, PWR_REC_SUSPEND, 0);
	} else if (!strcmp(action, start ? "dpm_resume_noirq" : "syscore_resume")) {
		WRITE_ONCE(capture->powering_down, false);
		pwr_record(data, PWR_REC_RESUME, 0);
	}
}

static void on_frequency(void *data, unsigned int khz, unsigned int target)
{
	unsigned long flags;
	struct pwr_cpu *cpu = pwr_enter(data, &flags);
	struct pwr_lane *lane;
	u64 now;

	if (!cpu)
		return;
	now = pwr_time(cpu);
	lane = pwr_main_lane(cpu);
	if (pwr_reserve(cpu, lane, &now, 2)) {
		lane->at[1] = khz;
		pwr_lane_commit(lane, now, PWR_REC_FREQUENCY, target, 2);
	}
	pwr_leave(flags);
}

static struct pwr_hook hooks[] = {
	PWR_HOOK(suspend_resume, on_suspend_resume),
	PWR_HOOK(cpu_frequency, on_frequency),
	{},
};

static int start(struct pwr_capture *capture)
{
	int state;

	active = capture;
	state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "pwrtrace:online", on_online, on_offline);
	if (state < 0)
		return state;
	hotplug_state = state;
	return 0;
}

static void stop(struct pwr_capture *capture)
{
	cpuhp_remove_state_nocalls(hotplug_state);
}

const struct pwr_source pwr_power_source = { .hooks = hooks, .start = start, .stop = stop };
