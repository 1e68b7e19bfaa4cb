// SPDX-License-Identifier: GPL-2.0
/* Each attempt to suspend, its phases, and the devices that took longest in it. */
#include "report/suspends/views.h"

#include "analysis/passes/suspends.h"

enum {
	START,
	STATE,
	OUTCOME,
	CAUSE,
	CANDIDATE,
	PHASE,
	IRQ,
	ERROR,
	SOURCES,
	SLOWEST_DEVICE,
	SLOWEST,
	SLEPT,
	HARDWARE_SLEEP,
	WAKEUPS,
	REENTRIES,
	SUSPENDING,
	RESUMING,
	COUNT,
	NR_COLUMNS
};

#define DETAIL (COLUMN_UNSTABLE | COLUMN_NOT_IN_TEXT)

static const struct column columns[NR_COLUMNS] = {
	[START] = { "start_ns", TYPE_NS, ROLE_KEY, "When the attempt began", COLUMN_UNSTABLE },
	[STATE] = { "state", TYPE_TEXT, ROLE_KEY, "s2idle, standby, mem or disk" },
	[OUTCOME] = { "outcome", TYPE_TEXT, ROLE_KEY,
		      "resumed, aborted by a wake-up event, or failed" },
	[CAUSE] = { "cause", TYPE_TEXT, ROLE_KEY,
		    "The interrupt, wakeup source or device that ended it" },
	[CANDIDATE] = { "candidate", TYPE_BOOL, ROLE_KEY,
			"Whether the cause only fits in time, and the kernel does not confirm it" },
	[PHASE] = { "phase", TYPE_TEXT, ROLE_KEY, "The last phase that it reached on the way down",
		    DETAIL },
	[IRQ] = { "irq", TYPE_ID, ROLE_KEY, "The interrupt that the kernel reports as the waker",
		  DETAIL },
	[ERROR] = { "error", TYPE_ID, ROLE_KEY, "What the device that made it fail returned",
		    DETAIL },
	[SOURCES] = { "wakeup_sources", TYPE_TEXT, ROLE_KEY,
		      "The wakeup sources that were active in it", DETAIL },
	[SLOWEST_DEVICE] = { "slowest_device", TYPE_TEXT, ROLE_KEY,
			     "The driver and device with the longest callback", COLUMN_UNSTABLE },
	[SLOWEST] = { "slowest_ns", TYPE_NS, ROLE_MAX, "How long that callback took" },
	[SLEPT] = { "slept_ns", TYPE_NS, ROLE_SUM, "How long the machine slept", COLUMN_UNSCALED },
	[HARDWARE_SLEEP] = { "hardware_sleep_ns", TYPE_NS, ROLE_SUM,
			     "In s2idle, the time in the hardware's deepest state",
			     COLUMN_NOT_IN_TEXT | COLUMN_UNSCALED },
	[WAKEUPS] = { "wakeups", TYPE_COUNT, ROLE_SUM, "Wake-ups of all CPUs inside s2idle",
		      COLUMN_UNSCALED },
	[REENTRIES] = { "reentries", TYPE_COUNT, ROLE_SUM,
			"How often s2idle was interrupted, and the kernel went back to it",
			COLUMN_NOT_IN_TEXT | COLUMN_UNSCALED },
	[SUSPENDING] = { "suspending_ns", TYPE_NS, ROLE_MAX,
			 "From its start until the machine slept or turned back",
			 COLUMN_NOT_IN_TEXT },
	[RESUMING] = { "resuming_ns", TYPE_NS, ROLE_MAX,
		       "From then until the processes were thawed", COLUMN_NOT_IN_TEXT },
	[COUNT] = { "count", TYPE_COUNT, ROLE_SUM, "Attempts in this row", COLUMN_UNSCALED },
};

const char *suspends_why_unknown(const struct analysis *analysis)
{
	if (analysis_has(analysis, TRACE_HAS_SUSPEND))
		return NULL;
	return result_is_import(analysis->result) ? "the trace has no power:suspend_resume events" :
						    "an older pwrread or module made the result";
}

/* Says why a view is empty. */
static bool has_attempts(const struct analysis *analysis, struct table *table)
{
	const char *why = suspends_why_unknown(analysis);
	const struct filter *filter = &analysis->filter;

	if (why)
		note(table->notes, "Attempts to suspend are unknown, because %s.", why);
	else if (!judged_attempts(analysis)->len)
		note(table->notes, "The machine did not try to suspend in this time.");
	else if (filter->by_cpu || filter->by_thread || filter->by_cause)
		note(table->notes,
		     "A suspend is the whole machine's, so only filters of time apply.");
	return judged_attempts(analysis)->len;
}

static struct cell list_sources(const GArray *sources)
{
	g_autoptr(GString) names = g_string_new(NULL);

	for (guint i = 0; i < sources->len; i++)
		g_string_append_printf(names, "%s%s", i ? ", " : "",
				       attempt_source_label(
					       &g_array_index(sources, struct attempt_source, i)));
	return cell_text(sources->len ? names->str : NULL);
}

static void fill_times(const struct judged_attempt *attempt, struct cell *row)
{
	const struct suspend_attempt *seen = attempt->seen;
	const bool is_known = attempt->judgement.outcome != OUTCOME_UNKNOWN;
	const bool is_partial = seen->lost_steps || seen->lacks_end || seen->lacks_start;
	const u64 down_ns = seen->asleep_ns ?: seen->turned_ns;

	if (seen->asleep_ns)
		row[SLEPT] = cell_at_least(seen->rounds && seen->lost_steps,
					   cell_int_if(seen->is_sleep_timed, (s64)seen->slept_ns));
	else
		row[SLEPT] = cell_int_if(is_known, 0);
	row[HARDWARE_SLEEP] = cell_int_if(seen->report.has_hardware_sleep,
					  (s64)seen->report.hardware_sleep_ns);
	row[WAKEUPS] = cell_at_least(is_partial,
				     cell_int_if(seen->counts_wakeups, (s64)seen->wakeups));
	row[REENTRIES] = cell_at_least(is_partial,
				       cell_int_if(seen->rounds, (s64)seen->rounds - 1));
	row[SUSPENDING] = cell_int_if(down_ns && !seen->lacks_start,
				      (s64)(down_ns - seen->start_ns));
	row[RESUMING] = cell_int_if(seen->turned_ns && !seen->lacks_end,
				    (s64)(seen->end_ns - seen->turned_ns));
	if (seen->callbacks->len) {
		const struct device_callback *slowest = (const void *)seen->callbacks->data;

		row[SLOWEST_DEVICE] = cell_text(slowest->device);
		row[SLOWEST] = cell_at_least(is_partial, cell_int((s64)slowest->time_ns));
	}
}

static void note_missing_steps(const struct judged_attempt *attempt, GPtrArray *notes)
{
	if (attempt->is_earlier)
		note(notes, "An attempt with a negative start came before this refresh.");
	if (attempt->seen->lacks_start || attempt->seen->lacks_end)
		note(notes, "The trace %s inside an attempt, so only a part of that one is known.",
		     attempt->seen->lacks_start ? "begins" : "ends");
	if (attempt->seen->lost_steps)
		note(notes,
		     "Events were lost during an attempt, so a slower device or its cause may be missing.");
}

static void note_doubts(const struct analysis *analysis, const struct judged_attempt *attempt,
			GPtrArray *notes)
{
	const struct suspend_judgement *judgement = &attempt->judgement;
	const struct suspend_attempt *seen = attempt->seen;

	if (judgement->is_candidate)
		note(notes,
		     "A cause that is only a candidate fits in time, but the kernel does not confirm it.");
	if (!judgement->cause && judgement->outcome != OUTCOME_UNKNOWN)
		note(notes, "Where the cause is null, %s.",
		     result_is_import(analysis->result) ?
			     "the trace has no power:wakeup_source_activate event that fits, and no device's error" :
		     seen->report.time_ns ?
			     "the kernel reported no interrupt, and no wakeup source fits" :
			     "no wakeup source fits, and the next attempt began before the interrupt could be read");
	if (seen->asleep_ns && !seen->is_sleep_timed && !result_is_import(analysis->result))
		note(notes, "The time asleep is null where the kernel's clock did not measure it.");
	if (seen->rounds && !seen->report.has_hardware_sleep)
		note(notes, "%s",
		     result_is_import(analysis->result) ?
			     "No trace has the hardware's sleep time." :
			     "The hardware's sleep time is null where the kernel gave none in /sys/power/suspend_stats/last_hw_sleep.");
	if (seen->rounds && !seen->counts_wakeups)
		note(notes, "For wake-ups inside s2idle, the trace would need power:cpu_idle.");
}

static bool has_callbacks(const struct analysis *analysis, struct table *table)
{
	return view_requires(analysis, table, TRACE_HAS_DEVICE_CALLBACK, "the slowest devices");
}

static void fill(struct analysis *analysis, struct table *table)
{
	const GArray *attempts = judged_attempts(analysis);

	if (!has_attempts(analysis, table))
		return;
	for (guint i = 0; i < attempts->len; i++) {
		const struct judged_attempt *attempt = &g_array_index(attempts,
								      struct judged_attempt, i);
		const struct suspend_judgement *judgement = &attempt->judgement;
		const struct suspend_attempt *seen = attempt->seen;
		struct cell row[NR_COLUMNS] = {
			[START] = cell_int(attempt->start_ns),
			[STATE] = cell_text(seen->state),
			[OUTCOME] = cell_text(suspend_outcome_names[judgement->outcome]),
			[CAUSE] = cell_text(judgement->cause),
			[CANDIDATE] = cell_int_if(judgement->cause, judgement->is_candidate),
			[PHASE] = cell_text(seen->last_phase),
			[IRQ] = cell_int_if(seen->report.irq_name, seen->report.irq),
			[ERROR] = cell_int_if(seen->refusal.device, seen->refusal.error),
			[SOURCES] = list_sources(seen->sources),
			[COUNT] = cell_int(1),
		};

		fill_times(attempt, row);
		table_add(table, row);
		note_missing_steps(attempt, table->notes);
		note_doubts(analysis, attempt, table->notes);
	}
	if (has_callbacks(analysis, table))
		note(table->notes, "'--view suspend-devices' lists more of the slowest devices.");
}

const struct view suspends_view = {
	.name = "suspends",
	.help = "each attempt to suspend the machine, its outcome and its cause",
	.columns = columns,
	.nr_columns = NR_COLUMNS,
	.needs = TRACE_HAS_SUSPEND,
	.passes = { &suspend_pass },
	.fill = fill,
};
DEFINE_VIEW(suspends_view);

enum {
	CALLBACK_START,
	CALLBACK_DEVICE,
	CALLBACK_PHASE,
	CALLBACK_ERROR,
	CALLBACK_LONGEST,
	CALLBACK_TOTAL,
	CALLBACK_COUNT,
	NR_CALLBACK_COLUMNS
};

static const struct column callback_columns[NR_CALLBACK_COLUMNS] = {
	[CALLBACK_START] = { "start_ns", TYPE_NS, ROLE_KEY, "When the attempt began",
			     COLUMN_OPTIONAL | COLUMN_UNSTABLE },
	[CALLBACK_DEVICE] = { "device", TYPE_TEXT, ROLE_KEY, "The driver and the device" },
	[CALLBACK_PHASE] = { "phase", TYPE_TEXT, ROLE_KEY, "The phase in which it was called" },
	[CALLBACK_ERROR] = { "error", TYPE_ID, ROLE_KEY, "What it returned, if it failed" },
	[CALLBACK_LONGEST] = { "longest_ns", TYPE_NS, ROLE_MAX, "The longest of these callbacks" },
	[CALLBACK_TOTAL] = { "time_ns", TYPE_NS, ROLE_SUM,
			     "All of them together; different devices' callbacks overlap",
			     COLUMN_UNSCALED },
	[CALLBACK_COUNT] = { "count", TYPE_COUNT, ROLE_SUM,
			     "Callbacks that were among the slowest of their attempt, or failed",
			     COLUMN_UNSCALED },
};

static void add_callbacks(const struct judged_attempt *attempt, struct table *table)
{
	const GArray *callbacks = attempt->seen->callbacks;

	for (guint i = 0; i < callbacks->len; i++) {
		const struct device_callback *callback = &g_array_index(callbacks,
									struct device_callback, i);
		const struct cell time = cell_at_least(callback->is_unfinished,
						       cell_int((s64)callback->time_ns));

		table_add(table,
			  (struct cell[NR_CALLBACK_COLUMNS]){
				  [CALLBACK_START] = cell_int(attempt->start_ns),
				  [CALLBACK_DEVICE] = cell_text(callback->device),
				  [CALLBACK_PHASE] = cell_text(callback->phase),
				  [CALLBACK_ERROR] = cell_int_if(callback->error, callback->error),
				  [CALLBACK_LONGEST] = time,
				  [CALLBACK_TOTAL] = time,
				  [CALLBACK_COUNT] = cell_int(1),
			  });
	}
	note_missing_steps(attempt, table->notes);
}

static void fill_callbacks(struct analysis *analysis, struct table *table)
{
	const GArray *attempts = judged_attempts(analysis);

	if (!has_attempts(analysis, table) || !has_callbacks(analysis, table))
		return;
	for (guint i = 0; i < attempts->len; i++)
		add_callbacks(&g_array_index(attempts, struct judged_attempt, i), table);
	note(table->notes,
	     "Of each attempt, the %d slowest callbacks and those that failed are kept.",
	     MAX_SLOW_CALLBACKS);
}

static const struct view suspend_devices_view = {
	.name = "suspend-devices",
	.help = "the devices that took longest to suspend or resume, and those that failed",
	.columns = callback_columns,
	.nr_columns = NR_CALLBACK_COLUMNS,
	.needs = TRACE_HAS_SUSPEND | TRACE_HAS_DEVICE_CALLBACK,
	.sort_by = "longest_ns",
	.passes = { &suspend_pass },
	.fill = fill_callbacks,
};
DEFINE_VIEW(suspend_devices_view);

enum {
	PHASE_START,
	PHASE_NAME,
	PHASE_TIME,
	PHASE_COUNT,
	NR_PHASE_COLUMNS
};

static const struct column phase_columns[NR_PHASE_COLUMNS] = {
	[PHASE_START] = { "start_ns", TYPE_NS, ROLE_KEY, "When the attempt began",
			  COLUMN_OPTIONAL | COLUMN_UNSTABLE },
	[PHASE_NAME] = { "phase", TYPE_TEXT, ROLE_KEY, "The kernel's name for the phase" },
	[PHASE_TIME] = { "time_ns", TYPE_NS, ROLE_SUM, "From its beginning to its end",
			 COLUMN_UNSCALED },
	[PHASE_COUNT] = { "count", TYPE_COUNT, ROLE_SUM, "How often it ran", COLUMN_UNSCALED },
};

static void add_phases(const struct judged_attempt *attempt, struct table *table)
{
	const GArray *phases = attempt->seen->phases;

	for (guint i = 0; i < phases->len; i++) {
		const struct attempt_phase *phase = &g_array_index(phases, struct attempt_phase, i);

		table_add(table, (struct cell[NR_PHASE_COLUMNS]){
					 [PHASE_START] = cell_int(attempt->start_ns),
					 [PHASE_NAME] = cell_text(phase->name),
					 [PHASE_TIME] = cell_int((s64)phase->time_ns),
					 [PHASE_COUNT] = cell_int((s64)phase->count),
				 });
	}
	if (!phases->len)
		note(table->notes,
		     "An attempt has no row if none of its phases was seen whole, or if an older pwrread recorded it.");
	if (attempt->seen->asleep_ns)
		note(table->notes,
		     "The clock may stand still in machine_suspend, and catch up in syscore_resume; '--view suspends' has the time asleep.");
	note_missing_steps(attempt, table->notes);
}

static void fill_phases(struct analysis *analysis, struct table *table)
{
	const GArray *attempts = judged_attempts(analysis);

	if (!has_attempts(analysis, table))
		return;
	for (guint i = 0; i < attempts->len; i++)
		add_phases(&g_array_index(attempts, struct judged_attempt, i), table);
}

static const struct view suspend_phases_view = {
	.name = "suspend-phases",
	.help = "how long each phase of suspending and resuming took",
	.columns = phase_columns,
	.nr_columns = NR_PHASE_COLUMNS,
	.needs = TRACE_HAS_SUSPEND,
	.sort_by = "time_ns",
	.passes = { &suspend_pass },
	.fill = fill_phases,
};
DEFINE_VIEW(suspend_phases_view);
