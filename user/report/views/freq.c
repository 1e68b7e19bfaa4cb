// SPDX-License-Identifier: GPL-2.0
/* Active time by frequency, alone and beside each CPU's sleep states. */
#include "analysis/passes/frequency.h"
#include "analysis/passes/hardware.h"
#include "analysis/passes/residency.h"
#include "report/view.h"

enum {
	CPU,
	CORE,
	PACKAGE,
	SOURCE,
	STATE,
	KHZ,
	TIME,
	PERCENT,
	NR_CORE_COLUMNS
};

static const struct column core_columns[NR_CORE_COLUMNS] = {
	[CPU] = { "cpu", TYPE_ID, ROLE_KEY, "The logical CPU", COLUMN_SCOPE },
	[CORE] = { "core", TYPE_ID, ROLE_KEY, "Its core within the package", COLUMN_SCOPE },
	[PACKAGE] = { "package", TYPE_ID, ROLE_KEY, "Its package", COLUMN_SCOPE },
	[SOURCE] = { "source", TYPE_TEXT, ROLE_KEY,
		     "kernel for what it asked for, or the PMU that counted what the hardware did" },
	[STATE] = { "state", TYPE_TEXT, ROLE_KEY, "active, or a sleep state" },
	[KHZ] = { "khz", TYPE_ID, ROLE_KEY, "The frequency while active, if it is known" },
	[TIME] = { "time_ns", TYPE_NS, ROLE_SUM, "The time there" },
	[PERCENT] = { "percent", TYPE_PERCENT, ROLE_SUM,
		      "Its share of the duration; null where rows merge CPUs" },
};

enum {
	FREQ_CPU,
	FREQ_KHZ,
	FREQ_BASIS,
	FREQ_TIME,
	FREQ_PERCENT,
	NR_FREQ_COLUMNS
};

static const struct column freq_columns[NR_FREQ_COLUMNS] = {
	[FREQ_CPU] = { "cpu", TYPE_ID, ROLE_KEY, "The logical CPU", COLUMN_SCOPE },
	[FREQ_KHZ] = { "khz", TYPE_ID, ROLE_KEY, "The frequency; null if it is not known" },
	[FREQ_BASIS] = { "basis", TYPE_TEXT, ROLE_KEY,
			 "requested by the kernel, or the effective mean by APERF and MPERF" },
	[FREQ_TIME] = { "time_ns", TYPE_NS, ROLE_SUM, "Active time at that frequency" },
	[FREQ_PERCENT] = { "percent", TYPE_PERCENT, ROLE_SHARE,
			   "Its share of that CPU's active time", 0, "time_ns" },
};

static const struct frequency_time *time_at(const GArray *times, guint index)
{
	return &g_array_index(times, struct frequency_time, index);
}

static const char *basis_of(const struct frequency_time *time)
{
	return time->is_effective ? "effective" : "requested";
}

static void note_unknown(struct analysis *analysis, struct table *table)
{
	if (result_is_import(analysis->result))
		note(table->notes,
		     "A CPU's frequency is not known before its first power:cpu_frequency event.");
	else if (hardware_is_filtered_out(analysis))
		note(table->notes,
		     "Where the driver reports no changes, the frequency is known only for the whole capture: leave out the filter.");
	else
		note(table->notes,
		     "Some frequencies are not known: no cpufreq driver reported them, and APERF and MPERF were not read.");
}

static void fill_freq(struct analysis *analysis, struct table *table)
{
	view_requires(analysis, table, TRACE_HAS_IDLE | TRACE_HAS_FREQUENCY,
		      "active time by frequency");
	for (u32 cpu = 0; cpu < analysis->result->header.nr_cpus; cpu++) {
		const GArray *times = frequency_times(analysis, cpu);

		for (guint i = 0; i < times->len; i++) {
			const struct frequency_time *time = time_at(times, i);
			struct cell row[NR_FREQ_COLUMNS] = {
				[FREQ_CPU] = cell_int(cpu),
				[FREQ_KHZ] = cell_int_if(time->khz, time->khz),
				[FREQ_BASIS] = cell_text(time->khz ? basis_of(time) : NULL),
				[FREQ_TIME] = cell_at_least(analysis->lost_events,
							    cell_int((s64)time->active_ns)),
			};

			table_add(table, row);
			if (!time->khz)
				note_unknown(analysis, table);
		}
	}
}

static const struct view freq_view = {
	.name = "freq",
	.help = "each CPU's active time at each frequency",
	.columns = freq_columns,
	.nr_columns = NR_FREQ_COLUMNS,
	.passes = { &frequency_pass },
	.fill = fill_freq,
};
DEFINE_VIEW(freq_view);

static void add_core_row(struct analysis *analysis, struct table *table, u32 cpu, struct cell *row,
			 struct cell time)
{
	const struct cpu_info *info = &analysis->result->header.cpus[cpu];

	row[CPU] = cell_int(cpu);
	row[CORE] = cell_int_if(info->core >= 0, info->core);
	row[PACKAGE] = cell_int_if(info->package >= 0, info->package);
	row[TIME] = time;
	table_add(table, row);
}

static struct cell requested_time(const struct analysis *analysis, u32 cpu, u32 state, u64 ns)
{
	return cell_at_least(state_time_is_lower_bound(analysis, cpu, state), cell_int((s64)ns));
}

static void add_requested(struct analysis *analysis, struct table *table, u32 cpu)
{
	const struct residency *residency = analysis_state(analysis, &residency_pass);
	const GArray *times = frequency_times(analysis, cpu);

	for (guint i = times->len; i > 0; i--) {
		const struct frequency_time *time = time_at(times, i - 1);
		struct cell row[NR_CORE_COLUMNS] = {
			[KHZ] = cell_int_if(time->khz, time->khz),
			[SOURCE] = cell_text("kernel"),
			[STATE] = cell_text("active"),
		};

		add_core_row(analysis, table, cpu, row,
			     requested_time(analysis, cpu, STATE_ACTIVE, time->active_ns));
		if (!time->khz)
			note_unknown(analysis, table);
		if (time->is_effective)
			note(table->notes,
			     "Where the driver reports no changes, the frequency is the effective mean, by APERF and MPERF.");
	}
	for (u32 state = 0; state < NR_STATES; state++) {
		struct cell row[NR_CORE_COLUMNS] = {
			[SOURCE] = cell_text("kernel"),
			[STATE] = cell_text(state_name(&analysis->result->header.cpus[cpu], state)),
		};

		if (state != STATE_ACTIVE && residency->cpus[cpu].time_ns[state])
			add_core_row(analysis, table, cpu, row,
				     requested_time(analysis, cpu, state,
						    residency->cpus[cpu].time_ns[state]));
	}
}

static void add_counted(struct analysis *analysis, struct table *table, u32 cpu)
{
	const GArray *residencies = hardware_residencies(analysis);

	for (guint i = 0; i < residencies->len; i++) {
		const struct hardware_residency *counted =
			&g_array_index(residencies, struct hardware_residency, i);
		g_autofree char *source = NULL;
		struct cell row[NR_CORE_COLUMNS] = { 0 };

		if (counted->cpu != cpu)
			continue;
		source = g_strconcat("cstate_", counted->scope, NULL);
		row[SOURCE] = cell_text(source);
		row[STATE] = cell_text(counted->state);
		add_core_row(analysis, table, cpu, row,
			     cell_int((s64)(counted->share * (double)analysis->duration_ns)));
	}
}

/*
 * The kernel and the hardware's counters each describe the whole duration, so their sum would count
 * it twice. The hardware's rows are therefore left out unless the source column tells them apart.
 */
static void fill_cores(struct analysis *analysis, struct table *table)
{
	const char *trouble = result_property(analysis->result, "hardware_counters");

	view_requires(analysis, table, TRACE_HAS_IDLE, "idle time and wake-ups");
	for (u32 cpu = 0; cpu < analysis->result->header.nr_cpus; cpu++) {
		if (!analysis_covers_cpu(analysis, cpu))
			continue;
		add_requested(analysis, table, cpu);
		if (table_shows(table, SOURCE))
			add_counted(analysis, table, cpu);
	}
	for (guint i = 0; table_shows(table, CPU) && i < table->rows->len; i++) {
		struct cell *row = table->rows->pdata[i];

		row[PERCENT] =
			cell_real(100 * cell_number(&row[TIME]) / (double)analysis->duration_ns);
	}
	if (trouble)
		note(table->notes, "Of the hardware's counters, %s.", trouble);
	else if (hardware_is_filtered_out(analysis))
		note(table->notes,
		     "The hardware's counters cover only the whole capture, so the filter leaves them out.");
	else if (!hardware_residencies(analysis)->len)
		note(table->notes,
		     "This result has no hardware residency, which needs a whole capture and the intel_cstate driver.");
}

static const struct view cores_view = {
	.name = "cores",
	.help = "each CPU's frequencies and sleep states, beside the hardware's own count",
	.columns = core_columns,
	.nr_columns = NR_CORE_COLUMNS,
	.grains = { { .without = "cpu,source" }, { .without = "source" }, { .without = "cpu" } },
	.passes = { &frequency_pass, &residency_pass },
	.fill = fill_cores,
};
DEFINE_VIEW(cores_view);
