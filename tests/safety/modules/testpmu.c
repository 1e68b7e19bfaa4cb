// SPDX-License-Identifier: GPL-2.0
/*
 * A CPU PMU for an emulator that has none. CPUs send each other real NMIs, which land anywhere,
 * and each NMI overflows every active counter. A CPU's nth overflow advances its counter by n, so
 * samples are numbered. The parameter "written" counts all that pwrtrace was given to record.
 */
#include <asm/apic.h>
#include <asm/nmi.h>
#include <linux/module.h>
#include <linux/perf_event.h>
#include <trace/events/power.h>

#define NR_COUNTERS 4
#define NR_SENDERS 2

struct counters {
	struct perf_event *events[NR_COUNTERS];
	u64 overflows;
};

static DEFINE_PER_CPU(struct counters, all_counters);
static struct cpumask counting;
static struct hrtimer senders[NR_SENDERS];
static atomic64_t written;

static unsigned int period_us = 5003;
module_param(period_us, uint, 0600);
static bool traces;
module_param(traces, bool, 0600);
MODULE_PARM_DESC(traces, "also hit a tracepoint in each NMI");

static int get_written(char *text, const struct kernel_param *param)
{
	return sysfs_emit(text, "%lld\n", atomic64_read(&written));
}

static const struct kernel_param_ops written_ops = { .get = get_written };
module_param_cb(written, &written_ops, NULL, 0400);

/* perf_event_overflow() is not exported. Besides this, it only throttles. */
static void overflow(struct counters *counters, struct perf_event *event, struct pt_regs *regs)
{
	struct perf_sample_data data;

	local64_add(++counters->overflows, &event->count);
	perf_sample_data_init(&data, 0, event->hw.last_period);
	event->overflow_handler(event, &data, regs);
	atomic64_inc(&written);
}

static int on_nmi(unsigned int type, struct pt_regs *regs)
{
	struct counters *counters = this_cpu_ptr(&all_counters);

	for (int i = 0; i < NR_COUNTERS; i++) {
		struct perf_event *event = READ_ONCE(counters->events[i]);

		if (event)
			overflow(counters, event, regs);
	}
	if (READ_ONCE(traces)) {
		trace_cpu_frequency(0, smp_processor_id());
		atomic64_inc(&written);
	}
	return NMI_HANDLED;
}

/* To the other CPUs, which may have interrupts masked; or to this one, if it is alone. */
static enum hrtimer_restart send_nmis(struct hrtimer *timer)
{
	unsigned int cpu;

	for_each_cpu(cpu, &counting)
		if (cpu != smp_processor_id() || senders[0].base == senders[1].base)
			__apic_send_IPI_mask(cpumask_of(cpu), NMI_VECTOR);
	hrtimer_forward_now(timer, (u64)READ_ONCE(period_us) * NSEC_PER_USEC);
	return HRTIMER_RESTART;
}

static int counter_init(struct perf_event *event)
{
	if (event->attr.type != PERF_TYPE_HARDWARE)
		return -ENOENT;
	return is_sampling_event(event) ? 0 : -EOPNOTSUPP;
}

static int counter_add(struct perf_event *event, int flags)
{
	struct counters *counters = this_cpu_ptr(&all_counters);

	for (int i = 0; i < NR_COUNTERS; i++) {
		if (!counters->events[i]) {
			event->hw.idx = i;
			WRITE_ONCE(counters->events[i], event);
			cpumask_set_cpu(smp_processor_id(), &counting);
			return 0;
		}
	}
	return -EAGAIN;
}

static void counter_del(struct perf_event *event, int flags)
{
	struct counters *counters = this_cpu_ptr(&all_counters);

	WRITE_ONCE(counters->events[event->hw.idx], NULL);
	if (!memchr_inv(counters->events, 0, sizeof(counters->events)))
		cpumask_clear_cpu(smp_processor_id(), &counting);
}

static void counter_switch(struct perf_event *event, int flags)
{
}

static void counter_read(struct perf_event *event)
{
}

static struct pmu pmu = {
	.module = THIS_MODULE,
	.task_ctx_nr = perf_hw_context,
	.event_init = counter_init,
	.add = counter_add,
	.del = counter_del,
	.start = counter_switch,
	.stop = counter_switch,
	.read = counter_read,
};

static long start_sender(void *timer)
{
	hrtimer_start(timer, NSEC_PER_MSEC, HRTIMER_MODE_REL_PINNED_HARD);
	return 0;
}

static int __init testpmu_init(void)
{
	int err = perf_pmu_register(&pmu, "cpu", PERF_TYPE_RAW);

	if (err)
		return err;
	register_nmi_handler(NMI_LOCAL, on_nmi, 0, KBUILD_MODNAME);
	for (int i = 0; i < NR_SENDERS; i++) {
		hrtimer_init(&senders[i], CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
		senders[i].function = send_nmis;
		work_on_cpu(cpumask_local_spread(i, NUMA_NO_NODE), start_sender, &senders[i]);
	}
	return 0;
}

static void __exit testpmu_exit(void)
{
	for (int i = 0; i < NR_SENDERS; i++)
		hrtimer_cancel(&senders[i]);
	perf_pmu_unregister(&pmu);
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
}

module_init(testpmu_init);
module_exit(testpmu_exit);
MODULE_DESCRIPTION("A PMU whose overflows are real NMIs, and numbered");
MODULE_LICENSE("GPL");
