// SPDX-License-Identifier: GPL-2.0
/* Chooses what gives the hotspots: the PMU's cycles, or else the tick. */
#include <linux/perf_event.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "capture/collector.h"

/* Prime, so that it keeps step with no loop; about 750 samples a second at 3 GHz. */
#define CYCLES_PERIOD 4000037

static bool can_sample(const struct pwr_counter *counter)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = counter->type,
		.config = counter->config[0],
		.sample_period = counter->period,
		.disabled = 1,
	};
	int fd = (int)syscall(SYS_perf_event_open, &attr, -1, sched_getcpu(), -1,
			      PERF_FLAG_FD_CLOEXEC);

	return fd >= 0 && close(fd) == 0;
}

static bool prepare(struct capture_context *context, void **state, GError **error)
{
	const struct pwr_counter cycles = {
		.type = PERF_TYPE_HARDWARE,
		.config = { PERF_COUNT_HW_CPU_CYCLES },
		.period = CYCLES_PERIOD,
	};
	struct counter_info *info = &context->header.counters[context->header.nr_counters++];

	if (can_sample(&cycles)) {
		context->config.counters[context->config.nr_counters++] = cycles;
		*info = (struct counter_info){ g_intern_static_string("cycles"), SAMPLE_PMU,
					       cycles.period };
	} else {
		context->config.flags |= PWR_CONFIG_TICK_SAMPLES;
		*info = (struct counter_info){ g_intern_static_string("tick"), SAMPLE_TICK,
					       NSEC_PER_SEC / context->info.hz };
	}
	return true;
}

static void describe(void *state, struct capture_context *context, struct writer *writer)
{
	const struct counter_info *info = &context->header.counters[0];

	writer_fact(writer, "sampling", "%s, period %llu", info->name, info->period);
}

static const struct collector sampling = { .prepare = prepare,
					   .describe = describe,
					   .release = g_free };
DEFINE_COLLECTOR(sampling);
