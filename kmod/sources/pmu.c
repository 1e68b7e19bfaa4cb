// SPDX-License-Identifier: GPL-2.0
/* PMU overflow interrupts. */
#include "sources/pmu.h"

#include <linux/math64.h>
#include <linux/perf_event.h>

#include "emit.h"
#include "sources/sample.h"
#include "sources/source.h"

#define THROTTLED (~0ULL) /* the perf core's MAX_INTERRUPTS */

/* A counter that waited this long for the PMU was multiplexed, not just rescheduled. */
#define MIN_WAIT_NS (100 * NSEC_PER_USEC)
#define SCALE_SHIFT 10
#define MAX_SCALE (64 << SCALE_SHIFT)

/* Whether the overflow interrupted the idle loop itself, and not an interrupt taken from it. */
static bool interrupted_idle_loop(void)
{
	return is_idle_task(current) && hardirq_count() <= HARDIRQ_OFFSET && !in_serving_softirq();
}

/* Makes up for the time since the last sample in which other events had the counter. */
static bool scale_advance(const struct perf_event *event, struct pwr_sampler *sampler, u64 now,
			  u64 *advance)
{
	const u64 waited_ns = event->total_time_enabled - event->total_time_running;
	const s64 missed = waited_ns - sampler->waited_ns, elapsed = now - sampler->last_ns;
	u64 scale = MAX_SCALE;

	sampler->last_ns = now;
	sampler->waited_ns = waited_ns;
	if (missed < MIN_WAIT_NS)
		return false;
	if (elapsed > missed)
		scale = min(scale, div64_u64((u64)elapsed << SCALE_SHIFT, elapsed - missed));
	*advance = mul_u64_u32_shr(*advance, scale, SCALE_SHIFT);
	return true;
}

static void on_overflow(struct perf_event *event, struct perf_sample_data *data,
			struct pt_regs *regs)
{
	struct pwr_sampler *sampler = event->overflow_handler_context;
	struct pwr_cpu *cpu = sampler->cpu;
	u64 count = local64_read(&event->count);
	u64 advance = count - sampler->last_count;
	u32 flags = event->hw.interrupts == THROTTLED ? PWR_SAMPLE_THROTTLED : 0;
	unsigned long irq_flags;
	u64 now;

	raw_local_irq_save(irq_flags);
	now = pwr_now();
	if (interrupted_idle_loop()) {
		flags |= PWR_SAMPLE_IDLE;
		/* The architecture lets the cycle counter run in WFI; x86's stops. */
		cpu->counts_in_sleep = IS_ENABLED(CONFIG_ARM64);
	}
	if (scale_advance(event, sampler, now, &advance))
		flags |= PWR_SAMPLE_SCALED;
	pwr_sample(cpu, regs, now, sampler - cpu->samplers, advance, flags);
	sampler->last_count = count;
	raw_local_irq_restore(irq_flags);
}

/*
 * The perf core also stops and starts counters, to throttle or rotate them. Only a counter that was
 * stopped here is therefore started here.
 */
void pwr_pmu_set_asleep(struct pwr_cpu *cpu, bool asleep)
{
	for (unsigned int i = 0; i < cpu->capture->config.nr_counters; i++) {
		struct pwr_sampler *sampler = &cpu->samplers[i];
		struct perf_event *event = READ_ONCE(sampler->event);
		bool was_paused = sampler->paused, stopped;

		sampler->paused = false;
		/* Not is_software_event(): Linux 6.1 leaves that unset for a kernel counter. */
		if (!event || event->state != PERF_EVENT_STATE_ACTIVE ||
		    event->attr.type == PERF_TYPE_SOFTWARE || event->hw.interrupts == THROTTLED)
			continue;
		stopped = event->hw.state & PERF_HES_STOPPED;
		if (asleep && !stopped)
			event->pmu->stop(event, PERF_EF_UPDATE);
		else if (!asleep && stopped && was_paused)
			event->pmu->start(event, PERF_EF_RELOAD);
		sampler->paused = asleep && (was_paused || !stopped);
	}
}

static struct perf_event *create_counter(struct pwr_capture *capture, unsigned int index,
					 unsigned int cpu, bool disabled)
{
	struct pwr_cpu *state = per_cpu_ptr(capture->cpus, cpu);
	const struct pwr_counter *counter = &capture->config.counters[index];
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = counter->type,
		.disabled = disabled,
		.config = counter->config[0],
		.config1 = counter->config[1],
		.config2 = counter->config[2],
		.sample_period = counter->period,
		.freq = !!(counter->flags & PWR_COUNTER_FREQUENCY),
		.exclude_user = !!(counter->flags & PWR_COUNTER_NO_USER),
		.exclude_kernel = !!(counter->flags & PWR_COUNTER_NO_KERNEL),
	};

	state->samplers[index].cpu = state;
	return perf_event_create_kernel_counter(&attr, cpu, NULL, on_overflow,
						&state->samplers[index]);
}

/* Never fails: a missing counter must not keep a CPU offline. */
static void on_online(struct pwr_capture *capture, unsigned int cpu)
{
	struct pwr_sampler *samplers = per_cpu_ptr(capture->cpus, cpu)->samplers;

	for (unsigned int i = 0; i < capture->config.nr_counters; i++) {
		struct perf_event *event;

		samplers[i].last_count = 0;
		samplers[i].last_ns = pwr_now();
		samplers[i].waited_ns = 0;
		event = create_counter(capture, i, cpu, false);
		if (IS_ERR(event))
			samplers[i].error = PTR_ERR(event);
		else
			samplers[i].event = event;
	}
}

static void on_offline(struct pwr_capture *capture, unsigned int cpu)
{
	struct pwr_sampler *samplers = per_cpu_ptr(capture->cpus, cpu)->samplers;

	for (unsigned int i = 0; i < capture->config.nr_counters; i++) {
		struct perf_event *event = samplers[i].event;

		/* Releasing sleeps, and the idle probe of this CPU must not find it then. */
		WRITE_ONCE(samplers[i].event, NULL);
		if (event)
			perf_event_release_kernel(event);
	}
}

static int check_counts_anywhere(struct pwr_capture *capture, unsigned int index)
{
	unsigned int cpu;
	int err = -ENODEV;

	for_each_possible_cpu(cpu) {
		const struct pwr_sampler *sampler =
			&per_cpu_ptr(capture->cpus, cpu)->samplers[index];

		if (sampler->event)
			return 0;
		err = sampler->error ?: err;
	}
	return err;
}

/*
 * Counters are created and released under the hotplug lock. Most software events take that lock
 * themselves then, so one is tried here first, outside it.
 */
static int check_counter(struct pwr_capture *capture, unsigned int index)
{
	const struct pwr_counter *counter = &capture->config.counters[index];
	struct perf_event *event = ERR_PTR(-ENODEV);
	unsigned int cpu;
	bool is_hardware;

	if (counter->type == PERF_TYPE_SOFTWARE)
		return counter->config[0] == PERF_COUNT_SW_CPU_CLOCK ? 0 : -EOPNOTSUPP;
	for_each_online_cpu(cpu) {
		event = create_counter(capture, index, cpu, true);
		if (!IS_ERR(event))
			break;
	}
	if (IS_ERR(event))
		return PTR_ERR(event);
	is_hardware = event->pmu->task_ctx_nr == perf_hw_context;
	perf_event_release_kernel(event);
	return is_hardware ? 0 : -EOPNOTSUPP;
}

static void stop(struct pwr_capture *capture)
{
	if (capture->config.nr_counters)
		pwr_hotplug_remove(&capture->pmu_hotplug, true);
}

static int check_counters(struct pwr_capture *capture,
			  int (*check)(struct pwr_capture *capture, unsigned int index))
{
	for (unsigned int i = 0; i < capture->config.nr_counters; i++) {
		int err = check(capture, i);

		if (err) {
			capture->config.failed_counter = i;
			return err;
		}
	}
	return 0;
}

/* The tick's samples come from the timers source, which starts later. */
static int start(struct pwr_capture *capture)
{
	int err = pwr_sample_start(capture);

	if (err || !capture->config.nr_counters)
		return err;
	capture->pmu_hotplug = (struct pwr_hotplug){ .capture = capture,
						     .online = on_online,
						     .offline = on_offline };
	err = check_counters(capture, check_counter) ?: pwr_hotplug_add(&capture->pmu_hotplug);
	if (err)
		return err;
	err = check_counters(capture, check_counts_anywhere);
	if (err)
		stop(capture);
	return err;
}

const struct pwr_source pwr_pmu_source = { .start = start, .stop = stop };
