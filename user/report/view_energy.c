// SPDX-License-Identifier: GPL-2.0
#include "report/summary.h"

static void add_metrics(struct analysis *analysis, const struct table *own, struct table *summary)
{
	summary_add(summary, "joules", (struct cell){ 0 }, "this result has no energy readings");
}

static const struct summary_part energy_part = { .order = 50, .add_metrics = add_metrics };
DEFINE_SUMMARY_PART(energy_part);
