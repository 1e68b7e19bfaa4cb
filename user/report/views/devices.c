// SPDX-License-Identifier: GPL-2.0
#include "analysis/passes/blockers/blockers.h"
#include "analysis/passes/blockers/devices.h"
#include "report/formats/format.h"
#include "report/summary.h"
#include "trace/no_module.h"

#define SUMMARY_ROWS 3
/* A device is in the summary from this many resumes on, at this rate. */
#define NOTED_RESUMES 3
#define NOTED_PER_SECOND 0.25

enum {
	DEVICE,
	DRIVER,
	PRODUCT,
	CONTROL,
	CALLER,
	PID,
	FUNCTION,
	ACTIVE,
	SUSPENDED,
	RESUMES,
	RESUMED_BY,
	NR_COLUMNS
};

static const struct column columns[NR_COLUMNS] = {
	[DEVICE] = { "device", TYPE_TEXT, ROLE_KEY, "Its name in sysfs" },
	[DRIVER] = { "driver", TYPE_TEXT, ROLE_KEY, "Its driver" },
	[PRODUCT] = { "product", TYPE_TEXT, ROLE_KEY, "What a USB device calls itself" },
	[CONTROL] = { "control", TYPE_TEXT, ROLE_MAX, "auto if it may suspend, on if not" },
	[CALLER] = { "caller", TYPE_TEXT, ROLE_KEY,
		     "The process that asked for a resume, or without one the function",
		     COLUMN_OPTIONAL },
	[PID] = { "pid", TYPE_ID, ROLE_KEY, "That process", COLUMN_OPTIONAL | COLUMN_UNSTABLE },
	[FUNCTION] = { "function", TYPE_TEXT, ROLE_KEY, "The kernel function that asked for it",
		       COLUMN_OPTIONAL },
	[ACTIVE] = { "active_ns", TYPE_NS, ROLE_SUM, "Time in which it was not suspended" },
	[SUSPENDED] = { "suspended_ns", TYPE_NS, ROLE_SUM, "Time in runtime suspend" },
	[RESUMES] = { "resumes", TYPE_COUNT, ROLE_SUM, "How often it was resumed from that" },
	[RESUMED_BY] = { "resumed_by", TYPE_TEXT, ROLE_MAX, "The caller behind most of those" },
};

static struct cell cell_resumes(const struct analysis *analysis, u64 count)
{
	return cell_at_least(blocker_records_were_lost(analysis),
			     cell_int_if(analysis_has(analysis, TRACE_HAS_RESUMES), (s64)count));
}

/* The times are in a row of their own, which has no caller. */
static void add_device(const struct analysis *analysis, struct table *table,
		       const struct device_tally *device)
{
	const bool is_divided = table_shows(table, CALLER) || table_shows(table, PID) ||
				table_shows(table, FUNCTION);
	const struct device_usage *usage = &device->usage;
	struct cell row[NR_COLUMNS] = {
		[DEVICE] = cell_text(usage->name),
		[DRIVER] = cell_text(usage->driver),
		[PRODUCT] = cell_text(usage->product),
		[CONTROL] = cell_text(usage->control),
		[ACTIVE] = cell_int_if(usage->active_ns != TIME_UNKNOWN, usage->active_ns),
		[SUSPENDED] = cell_int_if(usage->suspended_ns != TIME_UNKNOWN, usage->suspended_ns),
		[RESUMES] = cell_resumes(analysis, is_divided ? 0 : device->resumes),
		[RESUMED_BY] = cell_text(device->main_caller),
	};

	table_add(table, row);
	row[ACTIVE] = (struct cell){ 0 };
	row[SUSPENDED] = (struct cell){ 0 };
	for (guint i = 0; is_divided && i < device->callers->len; i++) {
		const struct resume_tally *tally = device->callers->pdata[i];

		row[CALLER] = cell_text(tally->first.caller);
		row[PID] = cell_int_if(tally->first.pid, tally->first.pid);
		row[FUNCTION] = cell_text(tally->first.function);
		row[RESUMES] = cell_resumes(analysis, tally->count);
		table_add(table, row);
	}
}

static void fill(struct analysis *analysis, struct table *table)
{
	const GPtrArray *devices = devices_found(analysis);

	for (guint i = 0; i < devices->len; i++) {
		const struct device_tally *device = devices->pdata[i];

		if (analysis->filter.by_thread && !device->resumes)
			continue;
		add_device(analysis, table, device);
		if (device->usage.active_ns == TIME_UNKNOWN)
			note(table->notes,
			     "The kernel keeps only totals, so times are null for a device that has gone, and for one that changed state in a snapshot or under --from, --to or --between.");
	}
	if (!blockers_are_known(analysis))
		note(table->notes, "Devices are missing: %s.", why_blockers_are_missing(analysis));
	else if (!analysis_has(analysis, TRACE_HAS_RESUMES))
		note(table->notes, "%s resumes.",
		     result_had_no_module(analysis->result) ? "--no-module cannot record" :
							      "The module was too old to record");
}

static const struct view devices_view = {
	.name = "devices",
	.help = "each device's time awake, its resumes, and who caused them",
	.columns = columns,
	.nr_columns = NR_COLUMNS,
	.needs = TRACE_HAS_BLOCKERS,
	.passes = { &device_pass },
	.fill = fill,
};
DEFINE_VIEW(devices_view);

static const struct metric device_metrics[] = {
	{ "device_resumes", NATURE_AMOUNT, "Resumes of devices from runtime suspend", "devices",
	  "resumes", .counts_events = true },
};
DEFINE_METRICS(device_metrics);

static void add_metrics(struct analysis *analysis, const struct table *own, struct table *summary)
{
	struct cell total = cell_resumes(analysis, 0);

	for (guint i = 0; i < own->rows->len; i++)
		cell_combine(ROLE_SUM, &total, &table_row(own, i)[RESUMES]);
	summary_add(summary, "device_resumes", total,
		    total.kind == CELL_NULL ? "this result does not record them" : NULL);
}

static bool is_resumed_often(const struct analysis *analysis, const struct cell *row)
{
	const double resumes = cell_number(&row[RESUMES]);

	return resumes >= NOTED_RESUMES &&
	       cell_per_second(analysis, resumes).real >= NOTED_PER_SECOND;
}

static void print(struct analysis *analysis, const struct table *own, FILE *out)
{
	guint count = 0;

	while (count < MIN(own->rows->len, SUMMARY_ROWS) &&
	       is_resumed_often(analysis, table_row(own, count)))
		count++;
	if (!count)
		return;
	summary_heading(analysis, out, "Devices resumed most", "devices");
	format_text_rows(own, count, out);
}

static const struct summary_part devices_part = {
	.order = 35,
	.view = &devices_view,
	.group_by = "device,driver",
	.add_metrics = add_metrics,
	.print = print,
};
DEFINE_SUMMARY_PART(devices_part);
