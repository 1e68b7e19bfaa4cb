// SPDX-License-Identifier: GPL-2.0
#include "report/culprit_text.h"

#include "base/text.h"
#include "report/advice.h"
#include "report/known_fixes.h"

#define LARGE_SHARE 0.2
#define LARGE_PER_SECOND 5 /* below this the machine is quiet, whatever the shares */
#define MAX_LARGE_CULPRITS 3
#define WORTH_SAYING 0.05 /* of a saving or a cost */
#define NEARLY_ALL 0.9
#define LABEL_COMMAND_WIDTH 36

/* Puts owned in place of the one "%s" of format, and frees it. */
static void append_with(GString *text, const char *format, char *owned)
{
	const char *place = strstr(format, "%s");

	g_string_append_len(text, format, place - format);
	g_string_append(text, owned);
	g_string_append(text, place + strlen("%s"));
	g_free(owned);
}

char *describe_code(const struct code_part *code)
{
	GString *text;

	if (!code->code && !code->code_at && !code->location)
		return NULL;
	text = g_string_new(NULL);
	if (code->code || code->code_at)
		append_with(text, "%s", text_name(code->code ?: code->code_at));
	else
		append_with(text, "unnamed code of %s", text_name(code->location->module));
	if (code->code && code->code_at)
		append_with(text, " (%s)", text_name(code->code_at));
	if (!code->code && code->caller)
		append_with(text, ", under %s", text_name(code->caller->function));
	return g_string_free(text, FALSE);
}

/* A filter by thread or cause keeps only a chain's first links, and loss hides others. */
static bool may_save_more(const struct analysis *analysis)
{
	return analysis->lost_events || analysis->filter.by_thread || analysis->filter.by_cause;
}

char *describe_saving(const struct analysis *analysis, const struct saving *saving)
{
	const bool has_downstream = saving->downstream > WORTH_SAYING * saving->wakeups;
	const bool has_ticks = saving->ticks > WORTH_SAYING * saving->wakeups;
	GString *text = g_string_new("Removing it saves ");

	if (saving->wakeups <= 0) {
		g_string_append(text, "no wake-up, because something else is due each time.");
		return g_string_free(text, FALSE);
	}
	g_string_append(text, may_save_more(analysis) ? "at least " : "about ");
	append_with(text, "%s wake-ups/s", text_real(saving->wakeups));
	if (saving->watts > 0)
		append_with(text, " and %s W (modelled)", text_real(saving->watts));
	if (has_downstream)
		append_with(text, ", with %s/s in what it wakes", text_real(saving->downstream));
	if (has_ticks)
		append_with(text,
			    has_downstream ? " and %s/s of the tick that it keeps running" :
					     ", with %s/s of the tick that it keeps running",
			    text_real(saving->ticks));
	return g_string_free(g_string_append_c(text, '.'), FALSE);
}

char *describe_instance(const struct culprit *culprit)
{
	const struct cause *cause = culprit->largest.cause;

	if (culprit->nr_instances > 1)
		return g_strdup_printf(cause->instance_kind == PWR_OWNER_PER_CPU ? "%u CPUs" :
										   "%u instances",
				       culprit->nr_instances);
	return cause->instance ? text_name(cause->instance) : NULL;
}

char *describe_source(const struct culprit *culprit)
{
	const struct culprit_part *part = &culprit->largest;
	const struct cause *cause = part->cause;
	const char *purpose = process_is_kernel_thread(culprit->process) ?
				      kernel_thread_purpose(culprit->process->name) :
				      NULL;
	char *code = describe_code(&part->code);
	GString *text;

	if (code)
		return code;
	text = g_string_new(NULL);
	if (part->child) {
		append_with(text, "the %s processes that it starts", text_name(part->child));
	} else if (purpose) {
		g_string_append(text, purpose);
	} else if (cause->holder) {
		append_with(text, "%s",
			    describe_code(&(struct code_part){ cause->object, cause->code_at }));
		append_with(text, part->has_other_instances ? " of %s and others" : " of %s",
			    text_name(cause->instance));
	} else if (culprit_is_program(culprit) && part->site) {
		append_with(text, "%s", text_name(cause->object));
		if (cause->armed_by && cause->armed_by != cause->object &&
		    !g_str_has_prefix(cause->armed_by, "0x"))
			append_with(text, " from %s", text_name(cause->armed_by));
	} else if (cause->armed_by && cause->armed_by != cause->object) {
		append_with(text, "armed by %s", text_name(cause->armed_by));
	} else if (cause->reason == REASON_IRQ && cause->detail &&
		   g_str_has_prefix(cause->detail, "irq ")) {
		g_string_append(text, cause->detail);
	} else if (cause->reason == REASON_UNKNOWN) {
		g_string_append(text, "no recorded event explains them; see the notes");
	}
	return g_string_free(text, !text->len);
}

/* Where the row's name is the instance, the callback comes here. */
static char *describe_place_in(const struct culprit *culprit)
{
	const struct cause *cause = culprit->largest.cause;
	g_autofree char *instance = culprit_is_program(culprit) ? NULL : describe_instance(culprit);
	g_autofree char *source = describe_source(culprit);
	g_autofree char *callback = NULL;

	if (culprit_is_program(culprit) || (!instance && !cause->code_at))
		return g_steal_pointer(&source);
	callback = describe_code(
		&(struct code_part){ instance ? cause->object : NULL, cause->code_at });
	return g_strjoin(", ", callback, source, NULL);
}

static char *describe_chain(const struct culprit *culprit)
{
	g_autofree char *source = describe_place_in(culprit);
	const u32 count = culprit->woken_threads;

	if (!count ||
	    (double)culprit->cost.downstream < WORTH_SAYING * (double)culprit->cost.wakeups)
		return g_strdup(source ?: "");
	return g_strdup_printf("%s%s%u thread%s that it wakes", source ?: "",
			       source ? ", and " : "", count, count == 1 ? "" : "s");
}

static char *describe_name(const struct culprit *culprit)
{
	const struct process_identity *process = culprit->process;

	if (process && process->command)
		return process_short_command(process->command, LABEL_COMMAND_WIDTH);
	if (process)
		return g_strdup(process->name ?: "(unnamed)");
	if (culprit->thread)
		return g_strdup_printf("%s (tid %u)", culprit->thread->comm ?: "(unnamed)",
				       culprit->thread->tid);
	return describe_instance(culprit) ?:
					    g_strdup(culprit->largest.cause->object ?: "(unknown)");
}

static const char *owner_of(const struct culprit *culprit)
{
	const struct process_identity *process = culprit->process;
	const char *module = culprit->largest.cause->module;

	if (process_is_kernel_thread(process))
		return module ?: "kernel";
	if (process)
		return process->container ?: process->unit;
	return culprit->thread ? NULL : module;
}

struct culprit_label culprit_label(const struct culprit *culprit)
{
	g_autofree char *name = describe_name(culprit), *source = describe_chain(culprit);

	return (struct culprit_label){ owner_of(culprit), intern_passing(name),
				       intern_passing(source) };
}

static u64 all_wakeups(const GPtrArray *culprits)
{
	u64 total = 0;

	for (guint i = 0; i < culprits->len; i++)
		total += ((const struct culprit *)culprits->pdata[i])->cost.wakeups;
	return total;
}

bool culprit_can_be_acted_on(const struct culprit *culprit)
{
	const struct culprit_part *part = &culprit->largest;

	if (part->site && part->site->is_scheduler)
		return false;
	return culprit_is_program(culprit) || part->cause->reason == REASON_KERNEL_TIMER ||
	       part->cause->reason == REASON_USER_TIMER || part->cause->reason == REASON_IRQ ||
	       part->cause->detail == work_detail;
}

static GHashTable *culprits_in_storms(const struct analysis *analysis)
{
	const GArray *storms = storm_culprits(analysis);
	GHashTable *culprits = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < storms->len; i++) {
		const struct storm *storm = &g_array_index(storms, struct storm, i);

		g_hash_table_add(culprits, (void *)culprit_of_site(analysis, storm->site));
		for (guint j = 0; j < storm_main_shares(storm); j++)
			g_hash_table_add(culprits,
					 (void *)culprit_of_site(analysis,
								 storm_share(storm, j)->site));
	}
	return culprits;
}

GPtrArray *large_culprits(const struct analysis *analysis)
{
	const GPtrArray *culprits = culprits_folded(analysis);
	const double total = (double)all_wakeups(culprits);
	g_autoptr(GHashTable) in_storms = culprits_in_storms(analysis);
	GPtrArray *large = g_ptr_array_new();

	for (guint i = 0; i < culprits->len && large->len < MAX_LARGE_CULPRITS; i++) {
		const struct culprit *culprit = culprits->pdata[i];

		if ((double)culprit->cost.wakeups >= LARGE_SHARE * total &&
		    culprit->cost.per_second >= LARGE_PER_SECOND &&
		    culprit_can_be_acted_on(culprit) && !g_hash_table_contains(in_storms, culprit))
			g_ptr_array_add(large, (void *)culprit);
	}
	return large;
}

static void append_subject(GString *text, const struct culprit *culprit)
{
	const struct cause *cause = culprit->largest.cause;
	char *instance;

	if (culprit->process) {
		append_with(text,
			    process_is_kernel_thread(culprit->process) ? "The kernel thread %s" :
									 "%s",
			    process_describe(culprit->process));
		return;
	}
	if (culprit->thread) {
		append_with(text, "The thread %s", text_name(culprit->thread->comm ?: "(unnamed)"));
		g_string_append_printf(text, " (tid %u)", culprit->thread->tid);
		return;
	}
	append_with(text,
		    cause->detail == work_detail ? "The work function %s" :
		    cause->reason == REASON_IRQ	 ? "The interrupt %s" :
						   "The timer %s",
		    text_name(cause->object ?: "(unnamed)"));
	if (cause->module && strcmp(cause->module, "kernel") != 0)
		append_with(text, " [%s]", text_name(cause->module));
	if (cause->code_at)
		append_with(text, " (%s)", text_name(cause->code_at));
	instance = describe_instance(culprit);
	if (instance)
		append_with(text, " of %s", instance);
}

/* With a line of code to fix, the saving is that line's. Otherwise it is the whole culprit's. */
static struct saving saving_of(const struct analysis *analysis, const struct culprit *culprit)
{
	const struct cost *cost = culprit->largest.code.code ? &culprit->largest.cost :
							       &culprit->cost;
	const double each = cost->per_second / (double)cost->wakeups;
	const double each_avoidable = each *
				      MIN((double)cost->avoidable / (double)cost->wakeups, 1);

	return (struct saving){
		.wakeups = each * (double)cost->avoidable,
		.downstream = each_avoidable * (double)cost->downstream,
		.ticks = each_avoidable * (double)cost->ticks,
		.watts = cost->joules * NSEC_PER_SEC / (double)analysis->duration_ns,
	};
}

GPtrArray *culprit_verdict(const struct analysis *analysis, const struct culprit *culprit)
{
	const double own = (double)culprit->cost.wakeups;
	const double part = (double)culprit->largest.cost.wakeups;
	const struct saving saving = saving_of(analysis, culprit);
	g_autofree char *source = describe_source(culprit);
	GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
	GString *text = g_string_new(NULL);

	append_subject(text, culprit);
	if (source && !culprit_is_program(culprit))
		g_string_append_printf(text, ", %s,", source);
	g_string_append_printf(text, " causes %.0f%% of the wake-ups",
			       100 * own / (double)all_wakeups(culprits_found(analysis)));
	append_with(text, analysis->lost_events ? " (at least %s/s)" : " (%s/s)",
		    text_real(culprit->cost.per_second));
	if (culprit_is_program(culprit) && !source)
		g_string_append(text, ", by waking other threads");
	else if (culprit_is_program(culprit) && part < NEARLY_ALL * own)
		g_string_append_printf(text, ", %.0f%% of them in %s", 100 * part / own, source);
	else if (culprit_is_program(culprit))
		g_string_append_printf(text, ", in %s", source);
	g_ptr_array_add(lines, g_string_free(g_string_append_c(text, '.'), FALSE));
	g_ptr_array_add(lines, describe_saving(analysis, &saving));
	g_ptr_array_add(lines, g_strdup(advice_for_culprit(culprit)));
	return lines;
}
