// SPDX-License-Identifier: GPL-2.0
#include "analysis/passes/residency.h"
#include "base/text.h"
#include "report/formats/format.h"
#include "report/summary.h"

#define SUMMARY_CORES 4

enum {
	CPU,
	CORE,
	PACKAGE,
	STATE,
	INDEX,
	TIME,
	IRQ,
	PERCENT,
	ENTRIES,
	NR_COLUMNS
};

static const struct column columns[NR_COLUMNS] = {
	[CPU] = { "cpu", TYPE_ID, ROLE_KEY, "The logical CPU", COLUMN_SCOPE },
	[CORE] = { "core", TYPE_ID, ROLE_KEY, "Its core within the package", COLUMN_SCOPE },
	[PACKAGE] = { "package", TYPE_ID, ROLE_KEY, "Its package", COLUMN_SCOPE },
	[STATE] = { "state", TYPE_TEXT, ROLE_KEY,
		    "The idle state that the kernel asked for, or asleep (at an unknown depth), active, offline, suspended or unknown" },
	[INDEX] = { "index", TYPE_ID, ROLE_KEY, "The kernel's number for an idle state" },
	[TIME] = { "time_ns", TYPE_NS, ROLE_SUM, "Time in the state" },
	[IRQ] = { "irq_ns", TYPE_NS, ROLE_SUM,
		  "The part of it in handlers that ran before the idle exit was traced" },
	[PERCENT] = { "percent", TYPE_PERCENT, ROLE_SHARE, "Its share of that CPU's time", 0,
		      "time_ns" },
	[ENTRIES] = { "entries", TYPE_COUNT, ROLE_SUM, "How often the idle state was entered" },
};

struct ranked_cpu {
	u32 cpu;
	u64 core; /* its package and its core in one number, since each package has a core 0 */
	double share; /* the mean deepest_share() of the core's CPUs; G_MAXDOUBLE if none has one */
};

static u64 deepest_ns(const struct analysis *analysis, u32 cpu)
{
	const struct residency *residency = analysis_state(analysis, &residency_pass);
	int state = deepest_state(analysis, cpu);

	return state < 0 ? 0 : residency->cpus[cpu].time_ns[state];
}

/*
 * The time that a CPU's sleep is judged over; 0 if it was never seen online. Without loss, unknown
 * time counts: it ends with a first idle entry, so the CPU was awake in it.
 */
static u64 judged_ns(const struct analysis *analysis, u32 cpu)
{
	const struct residency *residency = analysis_state(analysis, &residency_pass);
	const u64 *times = residency->cpus[cpu].time_ns;
	const u64 known_ns = analysis->duration_ns - times[STATE_UNKNOWN];

	if (known_ns <= times[STATE_OFFLINE])
		return 0;
	return analysis->lost_events ? known_ns : analysis->duration_ns;
}

/*
 * The most of that time that the CPU can have spent in its deepest state. Sleep at an unknown depth
 * counts, or a CPU that was hardly ever woken would be named as the worst sleeper.
 */
static double deepest_share(const struct analysis *analysis, u32 cpu)
{
	const struct residency *residency = analysis_state(analysis, &residency_pass);

	return (double)(deepest_ns(analysis, cpu) + residency->cpus[cpu].time_ns[STATE_ASLEEP]) /
	       (double)judged_ns(analysis, cpu);
}

static int by_core(const void *first, const void *second)
{
	const struct ranked_cpu *a = first, *b = second;

	if (a->share != b->share)
		return a->share < b->share ? -1 : 1;
	return a->core != b->core ? (a->core < b->core ? -1 : 1) : (int)a->cpu - (int)b->cpu;
}

/* CPUs by core, from the core with the least time in the deepest state; offline and unknown ones last. */
static GArray *rank_cpus(const struct analysis *analysis)
{
	const struct trace_header *header = &analysis->result->header;
	GArray *ranked = g_array_new(FALSE, FALSE, sizeof(struct ranked_cpu));
	struct ranked_cpu *cpus;

	for (u32 cpu = 0; cpu < header->nr_cpus; cpu++) {
		const struct cpu_info *info = &header->cpus[cpu];
		struct ranked_cpu entry = { cpu, (u64)(u32)info->package << 32 | (u32)info->core,
					    0 };

		if (info->core < 0)
			entry.core = ~0ULL - MAX_CPUS + cpu;
		if (analysis_covers_cpu(analysis, cpu))
			g_array_append_val(ranked, entry);
	}
	g_array_sort(ranked, by_core);
	cpus = (struct ranked_cpu *)ranked->data;
	for (guint first = 0, end; first < ranked->len; first = end) {
		double total = 0;
		u32 judged = 0;

		for (end = first; end < ranked->len && cpus[end].core == cpus[first].core; end++) {
			if (!judged_ns(analysis, cpus[end].cpu))
				continue;
			total += deepest_share(analysis, cpus[end].cpu);
			judged++;
		}
		for (guint i = first; i < end; i++)
			cpus[i].share = judged ? total / judged : G_MAXDOUBLE;
	}
	g_array_sort(ranked, by_core);
	return ranked;
}

static void add_state(struct analysis *analysis, struct table *table, u32 cpu, u32 state)
{
	const struct residency *residency = analysis_state(analysis, &residency_pass);
	const struct cpu_residency *times = &residency->cpus[cpu];
	const struct cpu_info *info = &analysis->result->header.cpus[cpu];
	const bool is_idle = state < STATE_ACTIVE;
	const bool partial = state_time_is_lower_bound(analysis, cpu, state);
	const bool is_offered = is_idle ? state < info->nr_states :
					  state == STATE_ACTIVE &&
						  analysis_has(analysis, TRACE_HAS_IDLE) &&
						  !result_is_import(analysis->result);
	struct cell row[NR_COLUMNS] = {
		[CPU] = cell_int(cpu),
		[CORE] = cell_int_if(info->core >= 0, info->core),
		[PACKAGE] = cell_int_if(info->package >= 0, info->package),
		[STATE] = cell_text(state_name(info, state)),
		[INDEX] = cell_int_if(is_idle, state),
		[TIME] = cell_at_least(partial, cell_int((s64)times->time_ns[state])),
		[IRQ] = cell_int_if(is_idle && analysis_has(analysis, TRACE_HAS_IRQ_EXIT),
				    (s64)times->irq_ns[state]),
		[ENTRIES] = cell_at_least(partial,
					  cell_int_if(is_idle, (s64)times->entries[state])),
	};

	/* A gap may hide any state that another CPU had, and a sum over CPUs must show that. */
	if (is_offered || times->time_ns[state] || times->entries[state] ||
	    (partial && residency->total_ns[state]))
		table_add(table, row);
}

static void note_disabled(const struct analysis *analysis, struct table *table)
{
	const struct trace_header *header = &analysis->result->header;
	const char *name = NULL;
	u32 count = 0;

	for (u32 cpu = 0; cpu < header->nr_cpus; cpu++) {
		const struct cpu_info *info = &header->cpus[cpu];
		const int deepest = deepest_offered_state(info);

		if (analysis_covers_cpu(analysis, cpu) && deepest >= 0 &&
		    info->states[deepest].disabled) {
			name = state_name(info, deepest);
			count++;
		}
	}
	if (count)
		note(table->notes,
		     "The deepest state, %s, is disabled on %u CPU%s: see /sys/devices/system/cpu/cpu*/cpuidle/state*/disable.",
		     name, count, count > 1 ? "s" : "");
}

static void fill(struct analysis *analysis, struct table *table)
{
	const struct residency *residency = analysis_state(analysis, &residency_pass);
	const struct trace_header *header = &analysis->result->header;
	g_autoptr(GArray) ranked = rank_cpus(analysis);
	bool has_driver = false;

	for (guint i = 0; i < ranked->len; i++) {
		u32 cpu = g_array_index(ranked, struct ranked_cpu, i).cpu;

		add_state(analysis, table, cpu, STATE_ACTIVE);
		for (u32 state = 0; state < NR_STATES; state++)
			if (state != STATE_ACTIVE)
				add_state(analysis, table, cpu, state);
		has_driver |= header->cpus[cpu].nr_states > 0;
	}
	view_requires(analysis, table, TRACE_HAS_IDLE, "idle time and wake-ups");
	note_disabled(analysis, table);
	if (residency->total_ns[STATE_ASLEEP])
		note(table->notes,
		     "The state asleep is a sleep that began before the trace, so its depth is not known. The share in the deepest state leaves that time out.");
	if (!has_driver && !result_is_import(analysis->result))
		note(table->notes,
		     "No cpuidle driver is active, so the kernel reports its one way of sleeping as state1.");
	if (analysis->filter.by_cause || analysis->filter.by_thread)
		note(table->notes,
		     "With this filter, states are only the sleeps that it ended and the activity that followed.");
}

static const struct view idle_view = {
	.name = "idle",
	.help = "time in each sleep state, from the core that sleeps least deeply",
	.columns = columns,
	.nr_columns = NR_COLUMNS,
	.passes = { &residency_pass },
	.fill = fill,
};
DEFINE_VIEW(idle_view);

/* An import does not list the states that went unused, so its figure says which one it is of. */
static char *deepest_remark(const struct analysis *analysis)
{
	const int state = result_is_import(analysis->result) ? deepest_state(analysis, 0) : -1;
	const char *loss = analysis->lost_events ? "of the time that was not lost" : NULL;

	if (state < 0)
		return g_strdup(loss);
	return g_strdup_printf("%s, the deepest that the trace shows%s%s",
			       state_name(analysis->result->header.cpus, state), loss ? "; " : "",
			       loss ?: "");
}

static const struct metric idle_metrics[] = {
	{ "deepest_state_percent", NATURE_LEVEL,
	  "Time in the deepest idle state, of the time in a known state", "idle", "percent",
	  .why_unsure = metric_unsure_after_loss },
};
DEFINE_METRICS(idle_metrics);

static void add_metrics(struct analysis *analysis, const struct table *own, struct table *summary)
{
	const struct residency *residency = analysis_state(analysis, &residency_pass);
	const bool filtered = analysis->filter.by_cause || analysis->filter.by_thread;
	g_autofree char *remark = NULL;
	u64 known = 0, deepest = 0;

	for (u32 state = 0; state <= STATE_ACTIVE; state++)
		known += residency->total_ns[state];
	for (u32 cpu = 0; cpu < analysis->result->header.nr_cpus; cpu++)
		deepest += deepest_ns(analysis, cpu);
	remark = known ? deepest_remark(analysis) : NULL;
	if (known && !filtered)
		summary_add(summary, "deepest_state_percent",
			    cell_real(100.0 * (double)deepest / (double)known), remark);
	else
		summary_add(summary, "deepest_state_percent", (struct cell){ 0 },
			    filtered ? "the filter keeps only some sleeps" :
				       "no CPU's state is known");
	notes_append(summary->notes, own->notes);
}

static void add_headline(struct analysis *analysis, const struct table *summary, GString *line)
{
	struct cell deepest = summary_value(summary, "deepest_state_percent");

	if (deepest.kind != CELL_NULL)
		g_string_append_printf(line, ", %.0f%% in the deepest state", deepest.real);
}

static void print_least_asleep(struct analysis *analysis, FILE *out)
{
	const struct residency *residency = analysis_state(analysis, &residency_pass);
	g_autoptr(GArray) ranked = rank_cpus(analysis);
	g_autoptr(GString) line = g_string_new(NULL);

	for (guint i = 0; i < MIN(ranked->len, SUMMARY_CORES); i++) {
		const struct ranked_cpu *entry = &g_array_index(ranked, struct ranked_cpu, i);
		/* Under half a percent would not show. */
		const bool is_bound = residency->cpus[entry->cpu].time_ns[STATE_ASLEEP] * 200 >=
				      judged_ns(analysis, entry->cpu);

		if (judged_ns(analysis, entry->cpu) && deepest_state(analysis, entry->cpu) >= 0)
			g_string_append_printf(line, "%sCPU %u %s%.0f%%", line->len ? ", " : "",
					       entry->cpu, is_bound ? "up to " : "",
					       100 * deepest_share(analysis, entry->cpu));
	}
	if (line->len && ranked->len > 1 && analysis->duration_ns)
		fprintf(out, "Least time in the deepest state: %s\n", line->str);
}

static void print_core_types(struct analysis *analysis, FILE *out)
{
	const struct residency *residency = analysis_state(analysis, &residency_pass);
	const struct trace_header *header = &analysis->result->header;
	const struct filter *filter = &analysis->filter;

	if (!trace_is_hybrid(header) || filter->by_cause || filter->by_thread)
		return;
	for (u32 i = 0; i < header->nr_core_types; i++) {
		g_autofree char *name = text_name(header->core_types[i].name);
		g_autofree char *cpus = trace_cpus_of_type(header, &header->core_types[i]);
		u64 known = 0, active = 0, deepest = 0;

		for (u32 cpu = 0; cpu < header->nr_cpus; cpu++) {
			if (trace_core_type(header, cpu) != &header->core_types[i])
				continue;
			for (u32 state = 0; state <= STATE_ACTIVE; state++)
				known += residency->cpus[cpu].time_ns[state];
			active += residency->cpus[cpu].time_ns[STATE_ACTIVE];
			deepest += deepest_ns(analysis, cpu);
		}
		if (known)
			fprintf(out, "%s (%s): %.1f%% active, %.0f%% in the deepest state\n", name,
				cpus, 100.0 * (double)active / (double)known,
				100.0 * (double)deepest / (double)known);
	}
}

static void print(struct analysis *analysis, const struct table *own, FILE *out)
{
	if (!own->rows->len ||
	    (own->rows->len == 1 && !strcmp(table_row(own, 0)[STATE].text, "unknown")))
		return;
	summary_heading(analysis, out, "Sleep states", "idle");
	for (guint i = 0; i < own->rows->len; i++) {
		const struct cell *row = table_row(own, i);
		g_autofree char *name = format_cell(&columns[STATE], &row[STATE]);
		g_autofree char *time = format_cell(&columns[TIME], &row[TIME]);
		double percent = cell_number(&row[PERCENT]);

		fprintf(out, "%-12s %10s %5.1f%%%s", name, time, percent, percent >= 1 ? "  " : "");
		format_bar(out, percent, 50);
		fputc('\n', out);
	}
	print_core_types(analysis, out);
	print_least_asleep(analysis, out);
}

static const struct summary_part idle_part = {
	.order = 30,
	.view = &idle_view,
	.group_by = "state",
	.add_metrics = add_metrics,
	.add_headline = add_headline,
	.print = print,
};
DEFINE_SUMMARY_PART(idle_part);
