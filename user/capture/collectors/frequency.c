// SPDX-License-Identifier: GPL-2.0
/* The module records only changes of frequency, so each result also gets the frequency itself. */
#include "capture/collector.h"
#include "capture/machine/cpufreq.h"
#include "trace/readings/cpu_readings.h"

static bool prepare(struct capture_context *context, void **state, GError **error)
{
	return true;
}

static void describe(void *state, struct capture_context *context, struct writer *writer)
{
	g_autofree struct frequency_reading *readings = g_new(struct frequency_reading,
							      context->header.nr_cpus);
	/* The flight recorder describes a result once its time is over. */
	const bool at_start = !(context->config.flags & PWR_CONFIG_OVERWRITE);
	size_t count = 0;
	u32 nr_unread = 0;

	for (u32 cpu = 0; cpu < context->header.nr_cpus; cpu++) {
		g_autofree char *driver = NULL;
		u32 khz;

		/* One reading would stand for all the changes that follow it unseen. */
		if (!context->header.cpus[cpu].present || cpufreq_is_untraced("", cpu))
			continue;
		khz = cpufreq_current_khz("", cpu);
		if (khz)
			readings[count++] = (struct frequency_reading){ cpu, khz, at_start };
		else
			driver = cpufreq_driver("", cpu);
		nr_unread += driver != NULL;
	}
	if (nr_unread)
		writer_note(
			writer,
			"cpufreq/scaling_cur_freq cannot be read or makes no sense for %u of the CPUs, so their frequency is known only once it changes.",
			nr_unread);
	frequency_readings_write(writer, readings, count);
}

static const struct collector frequency_collector = {
	.prepare = prepare,
	.describe = describe,
	.release = g_free,
};
DEFINE_COLLECTOR(frequency_collector);
