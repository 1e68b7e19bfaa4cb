// SPDX-License-Identifier: GPL-2.0
/* A cstate_core PMU for emulated x86 guests, whose cores are in C6 for a quarter of the time. */
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/timex.h>

#define C6_EVENT 2

static int init_event(struct perf_event *event)
{
	if (event->attr.type != event->pmu->type)
		return -ENOENT;
	return event->attr.config == C6_EVENT && event->cpu >= 0 ? 0 : -EINVAL;
}

static void read_event(struct perf_event *event)
{
	local64_set(&event->count, get_cycles() / 4);
}

static void switch_event(struct perf_event *event, int flags)
{
	read_event(event);
}

static int add_event(struct perf_event *event, int flags)
{
	return 0;
}

/* clang-format off */
PMU_EVENT_ATTR_STRING(c6-residency, c6_residency, "event=0x02");
/* clang-format on */

static struct attribute *event_attrs[] = { &c6_residency.attr.attr, NULL };
static const struct attribute_group event_group = { .name = "events", .attrs = event_attrs };
static const struct attribute_group *groups[] = { &event_group, NULL };

static struct pmu testcstate_pmu = {
	.module = THIS_MODULE,
	.task_ctx_nr = perf_invalid_context,
	.capabilities = PERF_PMU_CAP_NO_INTERRUPT | PERF_PMU_CAP_NO_EXCLUDE,
	.attr_groups = groups,
	.event_init = init_event,
	.add = add_event,
	.del = switch_event,
	.start = switch_event,
	.stop = switch_event,
	.read = read_event,
};

static int __init testcstate_init(void)
{
	return perf_pmu_register(&testcstate_pmu, "cstate_core", -1);
}

static void __exit testcstate_exit(void)
{
	perf_pmu_unregister(&testcstate_pmu);
}

module_init(testcstate_init);
module_exit(testcstate_exit);
MODULE_DESCRIPTION("Hardware residency counters for emulated test guests");
MODULE_LICENSE("GPL");
