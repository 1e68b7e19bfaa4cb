// SPDX-License-Identifier: GPL-2.0
#include "analysis/passes/blockers/blockers.h"
#include "analysis/passes/residency.h"
#include "base/text.h"
#include "model/blockers/fix.h"
#include "model/blockers/obstacles.h"
#include "model/blockers/rules.h"
#include "report/print.h"
#include "report/summary.h"
#include "trace/no_module.h"

#define SUMMARY_OBSTACLES 6
/* With less of their sleep in long stretches, it is the wake-ups that keep the CPUs shallow. */
#define LONG_SLEEP_PERCENT 25

enum {
	KIND,
	HOLDER,
	PID,
	PROCESS,
	UNIT,
	DRIVER,
	DETAIL,
	CPU,
	LIMIT,
	FORBIDS,
	TIME,
	FIX,
	NR_COLUMNS
};

static const struct column columns[NR_COLUMNS] = {
	[KIND] = { "kind", TYPE_TEXT, ROLE_KEY,
		   "latency-request, resume-latency, disabled-state, boot-option, device or wakeup-source" },
	[HOLDER] = { "holder", TYPE_TEXT, ROLE_KEY,
		     "The process, device, module, state, option or wakeup source" },
	[PID] = { "pid", TYPE_ID, ROLE_KEY, "The process that holds it", COLUMN_UNSTABLE },
	[PROCESS] = { "process", TYPE_TEXT, ROLE_KEY, "That process's name", COLUMN_NOT_IN_TEXT },
	[UNIT] = { "unit", TYPE_TEXT, ROLE_KEY, "Its systemd service or scope",
		   COLUMN_NOT_IN_TEXT },
	[DRIVER] = { "driver", TYPE_TEXT, ROLE_KEY, "The device's driver, or the code's module" },
	[DETAIL] = { "detail", TYPE_TEXT, ROLE_KEY,
		     "The file, variable or function behind a limit, a product's name, or an option's effect",
		     COLUMN_NOT_IN_TEXT },
	[CPU] = { "cpu", TYPE_ID, ROLE_KEY, "The CPU, if it binds only one" },
	[LIMIT] = { "limit_us", TYPE_ID, ROLE_KEY, "The longest exit latency that it allows" },
	[FORBIDS] = { "forbids", TYPE_TEXT, ROLE_KEY,
		      "What it forbids; null if nothing is known to on this machine" },
	[TIME] = { "time_ns", TYPE_NS, ROLE_SUM, "For how long it held" },
	[FIX] = { "fix", TYPE_TEXT, ROLE_MAX,
		  "The command, for root, or the change that lifts it" },
};

static void add_blocker(const struct analysis *analysis, struct table *table,
			const struct blocker *blocker)
{
	g_autofree char *fix = blocker_fix(blocker);
	const struct cell row[NR_COLUMNS] = {
		[KIND] = cell_text(blocker_kind_names[blocker->kind]),
		[HOLDER] = cell_text(blocker->holder),
		[PID] = cell_int_if(blocker->pid, blocker->pid),
		[PROCESS] = cell_text(blocker->process),
		[UNIT] = cell_text(blocker->unit),
		[DRIVER] = cell_text(blocker->driver),
		[DETAIL] = cell_text(blocker->detail),
		[CPU] = cell_int_if(blocker->cpu != PWR_ALL_CPUS, blocker->cpu),
		[LIMIT] = cell_int_if(blocker->limit_us != PWR_NO_LIMIT, blocker->limit_us),
		[FORBIDS] = cell_text(blocker_forbids(blocker, &analysis->result->header)),
		[TIME] = cell_int_if(blocker->time_ns != TIME_UNKNOWN, blocker->time_ns),
		[FIX] = cell_text(fix),
	};

	table_add(table, row);
	if (blocker->time_ns == TIME_UNKNOWN)
		note(table->notes,
		     "Settings, devices and wakeup sources are read only as a capture starts and ends, or as a snapshot ends. A time is null where that does not give it.");
	if (!blocker->holder && analysis_has(analysis, TRACE_HAS_RESUMES))
		note(table->notes,
		     "A holder is null where a limit was set before the capture, and is in no device, variable or open file that could be named.");
	if (blocker->kind == BLOCKER_DEVICE && blocker->origin == ORIGIN_SETTING)
		note(table->notes,
		     "A device that is set to auto suspends only if its driver can, and nothing uses it.");
}

static void fill(struct analysis *analysis, struct table *table)
{
	const GArray *blockers = blockers_found(analysis);

	for (guint i = 0; i < blockers->len; i++)
		add_blocker(analysis, table, blocker_at(blockers, i));
	if (blocker_records_were_lost(analysis))
		note(table->notes,
		     "Records were lost, so a limit may be missing, or its time wrong.");
	if (!blockers_are_known(analysis))
		note(table->notes, "Blockers are missing: %s.", why_blockers_are_missing(analysis));
	else if (!analysis_has(analysis, TRACE_HAS_RESUMES))
		note(table->notes,
		     "%s latency limits, so only those in force at the end are here, without holders.",
		     result_had_no_module(analysis->result) ? "--no-module cannot follow" :
							      "The module was too old to follow");
}

static const struct view blockers_view = {
	.name = "blockers",
	.help = "what forbids deeper sleep, who holds it, and the fix",
	.columns = columns,
	.nr_columns = NR_COLUMNS,
	.needs = TRACE_HAS_BLOCKERS,
	.passes = { &blocker_pass },
	.fill = fill,
};
DEFINE_VIEW(blockers_view);

static const struct metric blocker_metrics[] = {
	{ "blockers", NATURE_TOTAL, "Entries of the verdict BLOCKED", "blockers", "time_ns" },
};
DEFINE_METRICS(blocker_metrics);

static void add_metrics(struct analysis *analysis, const struct table *own, struct table *summary)
{
	g_autoptr(GPtrArray) obstacles = obstacles_found(analysis);

	summary_add(summary, "blockers",
		    cell_at_least(blocker_records_were_lost(analysis),
				  cell_int_if(blockers_are_known(analysis), obstacles->len)),
		    why_blockers_are_missing(analysis));
}

static double percent_of(u64 part, u64 whole)
{
	return 100 * (double)part / (double)whole;
}

/* A filter by thread or cause keeps only some sleeps, which say nothing about the rest. */
static bool keeps_all_sleeps(const struct analysis *analysis)
{
	return !analysis->filter.by_cause && !analysis->filter.by_thread;
}

/* Whether lifting the limits would help, or NULL if that is not known. */
static char *describe_gain(const struct analysis *analysis)
{
	const struct sleep_depth *depth = sleep_depth_found(analysis);
	double percent;

	if (!depth->limited_ns || !keeps_all_sleeps(analysis))
		return NULL;
	percent = percent_of(depth->denied_ns, depth->limited_ns);
	if (percent >= LONG_SLEEP_PERCENT)
		return g_strdup_printf(
			"The CPUs had time to sleep deeper: %.0f%% of their limited sleep was in stretches long enough for a forbidden state.",
			percent);
	return g_strdup_printf(
		"The CPUs are also woken too often: only %.0f%% of their limited sleep was in stretches long enough for a forbidden state, so this fix alone gains little.",
		percent);
}

static void add_findings(struct analysis *analysis, const struct table *own, GPtrArray *findings)
{
	g_autoptr(GPtrArray) obstacles = obstacles_found(analysis);

	for (guint i = 0; i < MIN(obstacles->len, SUMMARY_OBSTACLES); i++) {
		const struct obstacle *obstacle = obstacles->pdata[i];
		GPtrArray *paragraphs = summary_add_finding(findings, "BLOCKED", "blockers");
		char *gain = !i && obstacle->blocker.kind <= BLOCKER_DISABLED_STATE ?
				     describe_gain(analysis) :
				     NULL;
		g_autofree char *fix = text_printable(obstacle->fix, "");

		g_ptr_array_add(paragraphs, g_strdup(obstacle->finding));
		if (gain)
			g_ptr_array_add(paragraphs, gain);
		g_ptr_array_add(paragraphs, g_strconcat("Fix: ", fix, NULL));
	}
}

static void print_if_woken_too_often(const struct analysis *analysis, FILE *out)
{
	const struct sleep_depth *depth = sleep_depth_found(analysis);
	const struct cpu_info *cpu = analysis->result->header.cpus;
	const int deepest = depth->asleep_ns ? deepest_offered_state(cpu) : -1;
	g_autofree char *name = NULL, *needed = NULL;

	if (deepest < 0 || !blockers_are_known(analysis) || !keeps_all_sleeps(analysis) ||
	    percent_of(depth->long_ns, depth->asleep_ns) >= LONG_SLEEP_PERCENT)
		return;
	name = text_name(state_name(cpu, deepest));
	needed = text_duration((double)cpu->states[deepest].target_residency_ns);
	fputc('\n', out);
	format_paragraph(
		out, "",
		"The CPUs may enter %s, but are woken too often: %.0f%% of their sleep was in stretches of the %s that it needs.",
		name, percent_of(depth->long_ns, depth->asleep_ns), needed);
}

static void print(struct analysis *analysis, const struct table *own, FILE *out)
{
	g_autoptr(GPtrArray) obstacles = obstacles_found(analysis);
	const struct obstacle *first = obstacles->len ? obstacles->pdata[0] : NULL;

	if (obstacles->len > SUMMARY_OBSTACLES) {
		g_autofree char *more = g_strdup_printf("And %u more",
							obstacles->len - SUMMARY_OBSTACLES);

		summary_heading(analysis, out, more, "blockers");
	}
	if (!first || first->blocker.kind > BLOCKER_BOOT_OPTION)
		print_if_woken_too_often(analysis, out);
}

static const struct summary_part blockers_part = {
	.order = 5,
	.view = &blockers_view,
	.add_metrics = add_metrics,
	.add_findings = add_findings,
	.print = print,
};
DEFINE_SUMMARY_PART(blockers_part);
