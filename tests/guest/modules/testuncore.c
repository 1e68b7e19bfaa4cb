// SPDX-License-Identifier: GPL-2.0
/* Two boxes of a system-wide PMU. Each counts the numbers that are written to the parameter add. */
#include <linux/module.h>
#include <linux/perf_event.h>

static atomic64_t total;

static int add_set(const char *text, const struct kernel_param *param)
{
	u64 amount;
	int err = kstrtou64(text, 0, &amount);

	if (!err)
		atomic64_add(amount, &total);
	return err;
}

static const struct kernel_param_ops add_ops = { .set = add_set };
module_param_cb(add, &add_ops, NULL, 0200);

static int box_event_init(struct perf_event *event)
{
	if (event->attr.type != event->pmu->type)
		return -ENOENT;
	if (is_sampling_event(event) || event->cpu < 0 || event->attr.config != 1)
		return -EINVAL;
	return 0;
}

static void box_read(struct perf_event *event)
{
	s64 now = atomic64_read(&total);

	local64_add(now - local64_xchg(&event->hw.prev_count, now), &event->count);
}

static void box_start(struct perf_event *event, int flags)
{
	local64_set(&event->hw.prev_count, atomic64_read(&total));
}

static void box_stop(struct perf_event *event, int flags)
{
	box_read(event);
}

static int box_add(struct perf_event *event, int flags)
{
	box_start(event, flags);
	return 0;
}

PMU_FORMAT_ATTR(event, "config:0-7");
PMU_EVENT_ATTR_STRING(reads, reads, "event=0x1");
PMU_EVENT_ATTR_STRING(data, data, "event=0x1");
PMU_EVENT_ATTR_STRING(data.scale, data_scale, "0.5");
PMU_EVENT_ATTR_STRING(data.unit, data_unit, "MiB");
PMU_EVENT_ATTR_STRING(cpumask, first_cpu, "0");

static struct attribute *format_attrs[] = { &format_attr_event.attr, NULL };
static struct attribute *event_attrs[] = { &reads.attr.attr, &data.attr.attr, &data_scale.attr.attr,
					   &data_unit.attr.attr, NULL };
static struct attribute *box_attrs[] = { &first_cpu.attr.attr, NULL };
static const struct attribute_group format_group = { .name = "format", .attrs = format_attrs };
static const struct attribute_group event_group = { .name = "events", .attrs = event_attrs };
static const struct attribute_group box_group = { .attrs = box_attrs };
static const struct attribute_group *groups[] = { &format_group, &event_group, &box_group, NULL };

static struct pmu boxes[2] = {
	[0 ... 1] = {
		.module = THIS_MODULE,
		.task_ctx_nr = perf_invalid_context,
		.attr_groups = groups,
		.event_init = box_event_init,
		.add = box_add,
		.del = box_stop,
		.start = box_start,
		.stop = box_stop,
		.read = box_read,
	},
};

static int __init testuncore_init(void)
{
	int err = perf_pmu_register(&boxes[0], "uncore_test_0", -1);

	if (err)
		return err;
	err = perf_pmu_register(&boxes[1], "uncore_test_1", -1);
	if (err)
		perf_pmu_unregister(&boxes[0]);
	return err;
}

static void __exit testuncore_exit(void)
{
	perf_pmu_unregister(&boxes[1]);
	perf_pmu_unregister(&boxes[0]);
}

module_init(testuncore_init);
module_exit(testuncore_exit);
MODULE_DESCRIPTION("A system-wide PMU whose counts are known");
MODULE_LICENSE("GPL");
