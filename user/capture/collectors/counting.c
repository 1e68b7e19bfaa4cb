// SPDX-License-Identifier: GPL-2.0
/* Counts events. Reading counters wakes idle CPUs, so nothing is counted unasked. */
#include "capture/collector.h"
#include "capture/collectors/count_plan.h"

static const struct option_spec counting_options[] = {
	{ "capture", "count", 0, "EVENT,...", "count these system-wide, uncore events too" },
	{ "capture", "topdown", 0, NULL, "count the events of this CPU's top-down formulas" },
	{ "capture", "cpu-model", 0, "NAME",
	  "the top-down formulas to use; without -e it implies --topdown" },
};
DEFINE_OPTIONS(counting_options);

struct counting {
	struct count_plan *plan;
	struct counter_groups *groups;
};

static bool prepare(struct capture_context *context, void **state, GError **error)
{
	struct counting *counting = g_new0(struct counting, 1);

	*state = counting;
	counting->plan = count_plan_new(EVENT_SOURCES, &context->header,
					sysfs_number(0, "/sys/devices/system/cpu/smt/active") > 0);
	return count_plan_fill(counting->plan, context->settings, error);
}

static void start(void *state, struct capture_context *context)
{
	struct counting *counting = state;

	if (counting->plan->counters->len)
		counting->groups = counter_groups_start(counting->plan->counters, &context->header);
}

static void describe(void *state, struct capture_context *context, struct writer *writer)
{
	count_plan_write(((const struct counting *)state)->plan, writer);
}

static void drain(void *state, struct capture_context *context, struct writer *writer)
{
	struct counting *counting = state;

	if (counting->groups && writer)
		counter_groups_write(counting->groups, writer);
}

static void stop(void *state, struct capture_context *context)
{
	struct counting *counting = state;

	if (counting->groups)
		counter_groups_stop(counting->groups);
}

static void release(void *state)
{
	struct counting *counting = state;

	counter_groups_free(counting->groups);
	count_plan_free(counting->plan);
	g_free(counting);
}

static const struct collector counting_collector = {
	.prepare = prepare,
	.start = start,
	.describe = describe,
	.drain = drain,
	.stop = stop,
	.release = release,
};
DEFINE_COLLECTOR(counting_collector);
