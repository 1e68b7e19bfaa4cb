// SPDX-License-Identifier: GPL-2.0
#include "capture/collectors/count_plan.h"

#include <errno.h>
#include <math.h>

#include "model/model_set.h"

#define MAX_LIVE_EVENTS 256

/* A model, and the type of core that it is counted on. */
struct target {
	const struct cpu_model *model;
	struct event_scope *scope;
	bool takes_codes; /* on another CPU a raw code is another event */
};

struct count_plan *count_plan_new(const char *sources, const struct trace_header *header, bool smt)
{
	struct count_plan *plan = g_new0(struct count_plan, 1);

	plan->events = core_events_new(sources, header);
	plan->smt = smt;
	plan->counters = g_array_new(FALSE, FALSE, sizeof(struct counter));
	plan->unsupported = g_array_new(FALSE, FALSE, sizeof(struct event_count));
	plan->notes = notes_new();
	return plan;
}

void count_plan_free(struct count_plan *plan)
{
	core_events_free(plan->events);
	g_clear_pointer(&plan->models, g_ptr_array_unref);
	g_array_unref(plan->counters);
	g_array_unref(plan->unsupported);
	g_ptr_array_unref(plan->notes);
	g_free(plan);
}

/* As in perf, uncore_imc/X/ or imc/X/ means X on uncore_imc_0, uncore_imc_1 and so on. */
static char **on_each_box(const char *folder, const char *text)
{
	g_autoptr(GStrvBuilder) texts = g_strv_builder_new();
	g_autofree char *pmu = g_strndup(text, strcspn(text, "/"));
	g_autofree char *own = g_build_filename(folder, pmu, NULL);
	g_autofree char *escaped = g_regex_escape_string(pmu, -1);
	g_autofree char *pattern = g_strdup_printf("^(uncore_)?%s_[0-9]+$", escaped);
	const bool may_be_many = strchr(text, '/') && !g_file_test(own, G_FILE_TEST_EXISTS);
	g_autoptr(GDir) sources = may_be_many ? g_dir_open(folder, 0, NULL) : NULL;
	const char *source;
	bool found = false;

	while (sources && (source = g_dir_read_name(sources))) {
		g_autofree char *name = g_strconcat(source, text + strlen(pmu), NULL);

		if (g_regex_match_simple(pattern, source, G_REGEX_CASELESS | G_REGEX_RAW, 0)) {
			g_strv_builder_add(texts, name);
			found = true;
		}
	}
	if (!found)
		g_strv_builder_add(texts, text);
	return g_strv_builder_end(texts);
}

static bool fail_to_count(const char *text, int code, GError **error)
{
	if (code == ENOENT || code == EOPNOTSUPP || code == ENODEV)
		return fail(error,
			    "this machine cannot count %s: it has no PMU, or none with that event",
			    text);
	errno = code;
	return fail_errno(error, "the kernel refuses to count %s", text);
}

/* The counter of slots that must lead a field of PERF_METRICS, at the same privilege levels. */
static struct counter leader_for(const struct counter *follower)
{
	struct counter leader = { follower->event, follower->type };

	event_make_slots(&leader.event);
	leader.name = leader.event.name;
	if (strchr(follower->name, '/') && follower->type)
		leader.name = event_name_on(follower->type->pmu, leader.name);
	return leader;
}

static int try_counter(const struct count_plan *plan, const struct counter *counter)
{
	const struct counter pair[] = { leader_for(counter), *counter };

	return event_needs_slots(&counter->event) ? counters_try(pair, 2, plan->events->header) :
						    counters_try(counter, 1, plan->events->header);
}

/* Appends a counter for each type of core that can count it. */
static bool resolve_box(const struct count_plan *plan, struct event_scope *only, const char *box,
			const char *text, GArray *counters, GError **error)
{
	g_autoptr(GArray) found = core_events_parse(plan->events, only, box, error);
	const guint before = counters->len;
	int code = 0;

	for (guint i = 0; found && i < found->len; i++) {
		const struct core_event *one = &g_array_index(found, struct core_event, i);
		const struct counter counter = { one->event, one->type,
						 strcmp(box, text) ? intern(text) :
								     one->event.name };

		code = try_counter(plan, &counter);
		if (!code)
			g_array_append_val(counters, counter);
	}
	return counters->len > before || (found && fail_to_count(text, code, error));
}

/* The counters of one event, or NULL. only is NULL for every type of core. */
static GArray *resolve(const struct count_plan *plan, struct event_scope *only, const char *text,
		       GError **error)
{
	g_auto(GStrv) boxes = on_each_box(plan->events->scopes[0].sources, text);
	g_autoptr(GArray) counters = g_array_new(FALSE, FALSE, sizeof(struct counter));

	for (char **box = boxes; *box; box++)
		if (!resolve_box(plan, only, *box, text, counters, error))
			return NULL;
	return g_steal_pointer(&counters);
}

static bool may_lead(const struct counter *leader, const struct counter *follower)
{
	return event_is_slots(&leader->event) && leader->type == follower->type &&
	       leader->event.attr.exclude_user == follower->event.attr.exclude_user &&
	       leader->event.attr.exclude_kernel == follower->event.attr.exclude_kernel;
}

/* Where a field of PERF_METRICS goes: into a group of slots that lacks it, or else a new one. */
static guint place_after_slots(struct count_plan *plan, const struct counter *follower)
{
	const struct counter *all = (const void *)plan->counters->data;
	struct counter leader = leader_for(follower);

	for (guint i = 0; i < plan->counters->len; i++) {
		bool has_room = may_lead(&all[i], follower) && !all[i].joins_previous;
		guint end = i + 1;

		for (; has_room && end < plan->counters->len && all[end].joins_previous; end++)
			has_room = all[end].event.attr.config != follower->event.attr.config;
		if (has_room)
			return end;
	}
	leader.index = plan->nr_events++;
	return g_array_append_val(plan->counters, leader)->len;
}

/* Counters of one name are one event of the result. One that is counted already is dropped. */
static void add_counter(struct count_plan *plan, struct counter counter)
{
	guint place = plan->counters->len;
	bool is_new = true;

	for (guint i = 0; i < plan->counters->len; i++) {
		const struct counter *known = &g_array_index(plan->counters, struct counter, i);

		if (g_ascii_strcasecmp(known->name, counter.name))
			continue;
		if (known->type == counter.type && known->event.pmu == counter.event.pmu)
			return;
		counter.index = known->index;
		is_new = false;
	}
	if (event_needs_slots(&counter.event)) {
		place = place_after_slots(plan, &counter);
		counter.joins_previous = true;
	}
	if (is_new)
		counter.index = plan->nr_events++;
	g_array_insert_val(plan->counters, place, counter);
}

static bool add_named(struct count_plan *plan, const char *text, GError **error)
{
	g_autoptr(GArray) counters = NULL;

	if (plan->nr_events >= MAX_LIVE_EVENTS)
		return fail(error, "at most %d events can be counted at once", MAX_LIVE_EVENTS);
	counters = resolve(plan, NULL, text, error);
	for (guint i = 0; counters && i < counters->len; i++)
		add_counter(plan, g_array_index(counters, struct counter, i));
	return counters;
}

static bool is_only_counted(const struct count_plan *plan, const char *text)
{
	g_autoptr(GArray) found = core_events_parse(plan->events, NULL, text, NULL);

	return found && event_is_only_counted(&g_array_index(found, struct core_event, 0).event);
}

static bool add_listed(struct count_plan *plan, const struct settings *settings, GError **error)
{
	for (const char *const *list = settings_all(settings, "count"); *list; list++) {
		g_auto(GStrv) texts = event_list_split(*list);

		if (!*texts)
			return fail(error, "--count takes events, such as cycles,instructions");
		for (char **text = texts; *text; text++)
			if (!add_named(plan, *text, error))
				return false;
	}
	for (const char *const *list = settings_all(settings, "event"); *list; list++) {
		g_auto(GStrv) texts = event_list_split(*list);

		for (char **text = texts; *text; text++)
			if (is_only_counted(plan, *text) && !add_named(plan, *text, error))
				return false;
	}
	return true;
}

static bool is_raw_code(const char *text)
{
	return g_regex_match_simple("^r[0-9a-f]+$|event=|umask=", text, G_REGEX_CASELESS, 0);
}

/* On a hybrid CPU a model's events are named as perf names them, with their PMU. */
static const char *name_in_result(const struct core_type *type, const char *spelling)
{
	return event_name_on(type ? type->pmu : NULL, spelling);
}

/*
 * The counters of the first spelling that this machine can count, or NULL. Where the group of slots
 * was refused, as in most virtual machines, its events may open alone and then count nothing.
 */
static GArray *resolve_of_model(const struct count_plan *plan, const struct target *target,
				const struct definition *event)
{
	const bool lacks_group = g_ptr_array_find(target->model->together, event, NULL);

	for (char **text = event->spellings; *text; text++) {
		g_autoptr(GArray) counters = NULL;
		struct counter *all;

		if (target->takes_codes || !is_raw_code(*text))
			counters = resolve(plan, target->scope, *text, NULL);
		if (!counters)
			continue;
		all = (void *)counters->data;
		if (lacks_group && (event_is_slots(&all->event) || event_needs_slots(&all->event)))
			continue;
		for (guint i = 0; i < counters->len; i++)
			all[i].name = name_in_result(all[i].type, is_raw_code(*text) ?
									  event->spellings[0] :
									  *text);
		return g_steal_pointer(&counters);
	}
	return NULL;
}

/* Adds the events that the model needs in one group: all or none. */
static bool add_together(struct count_plan *plan, const struct target *target)
{
	g_autoptr(GArray) group = g_array_new(FALSE, FALSE, sizeof(struct counter));
	const GPtrArray *events = target->model->together;

	for (guint i = 0; i < events->len; i++) {
		const char *text = ((const struct definition *)events->pdata[i])->spellings[0];
		g_autoptr(GArray) found = core_events_parse(plan->events, target->scope, text,
							    NULL);
		const struct core_event *one = found ? (const void *)found->data : NULL;
		struct counter counter = { .index = plan->nr_events + i, .joins_previous = i };

		if (!one)
			return false;
		counter.event = one->event;
		counter.type = one->type;
		counter.name = name_in_result(one->type, text);
		g_array_append_val(group, counter);
	}
	if (!group->len ||
	    counters_try((const void *)group->data, group->len, plan->events->header))
		return false;
	g_array_append_vals(plan->counters, group->data, group->len);
	plan->nr_events += group->len;
	return true;
}

static void add_unsupported(struct count_plan *plan, const struct target *target,
			    const struct definition *event)
{
	const struct trace_header *header = plan->events->header;
	const struct core_type *type = trace_is_hybrid(header) ? target->scope->type : NULL;
	struct event_count missing = { .name = name_in_result(type, event->spellings[0]),
				       .state = COUNT_NOT_SUPPORTED,
				       .index = plan->nr_events++,
				       .cpu = NO_CPU };

	/* A report tells the types apart by their CPUs. */
	for (u32 cpu = 0; type && cpu < header->nr_cpus && missing.cpu == NO_CPU; cpu++)
		if (trace_core_type(header, cpu) == type)
			missing.cpu = cpu;
	g_array_append_val(plan->unsupported, missing);
}

static void add_model(struct count_plan *plan, const struct target *target)
{
	const struct cpu_model *model = target->model;
	const struct core_type *type = target->scope->type;
	const bool has_together = add_together(plan, target);
	GArray *counters[MAX_FORMULA_NAMES] = { 0 };
	g_autoptr(GPtrArray) available = g_ptr_array_new(), needed = NULL;
	const double constants[NR_CONSTANTS] = {
		[CONSTANT_SMT] = plan->smt,
		[CONSTANT_CPU_REVISION] = cpu_revision_number(type ? type->revision : NULL),
		[CONSTANT_SYSTEM_WIDE] = 1,
		[CONSTANT_SECONDS] = NAN,
	};

	for (guint i = 0; i < model->definitions->len; i++) {
		struct definition *event = model->definitions->pdata[i];

		if (has_together && g_ptr_array_find(model->together, event, NULL))
			counters[i] = g_array_new(FALSE, FALSE, sizeof(struct counter));
		else if (event->kind == DEFINES_EVENT)
			counters[i] = resolve_of_model(plan, target, event);
		if (counters[i])
			g_ptr_array_add(available, event);
	}
	needed = cpu_model_needs(model, constants, available);
	for (guint i = 0; i < needed->len; i++) {
		const struct definition *event = needed->pdata[i];
		const GArray *own = counters[event->index];

		if (event->kind == DEFINES_EVENT && !own)
			add_unsupported(plan, target, event);
		for (guint j = 0; own && j < own->len; j++)
			add_counter(plan, g_array_index(own, struct counter, j));
	}
	for (guint i = 0; i < model->definitions->len; i++)
		g_clear_pointer(&counters[i], g_array_unref);
}

static bool add_models(struct count_plan *plan, bool counts, GError **error)
{
	for (u32 i = 0; i < plan->events->nr_scopes; i++) {
		struct target target = { .scope = &plan->events->scopes[i] };
		const struct core_type *type = target.scope->type;

		target.model = cpu_models_pick(plan->models, plan->events->header, type);
		if (!target.model) {
			if (counts)
				note(plan->notes,
				     "The cores of the type %s have no top-down model.",
				     type->name);
			continue;
		}
		target.takes_codes = cpu_model_suits(target.model, type);
		if (!target.takes_codes)
			note(plan->notes,
			     "The model %s is not meant for this CPU (%s), so its metrics may be wrong.",
			     target.model->name, type && type->cpu_id ? type->cpu_id : "unknown");
		if (counts)
			add_model(plan, &target);
	}
	return !counts || plan->counters->len ||
	       fail(error,
		    "this machine can count none of the events of the model %s: it has no PMU, or another one. 'pwrread import' reads what perf stat counted elsewhere",
		    ((const struct cpu_model *)plan->models->pdata[0])->name);
}

static bool choose_models(struct count_plan *plan, const struct settings *settings, GError **error)
{
	const struct trace_header *header = plan->events->header;
	const char *name = settings_get(settings, "cpu-model");
	const bool samples = settings_get(settings, "event");
	const bool counts = settings_get(settings, "topdown") || (name && !samples);
	g_autoptr(GError) why = NULL;

	if (name)
		plan->models = cpu_models_named(name, &why);
	else if (counts || samples || settings_get(settings, "count"))
		plan->models = cpu_models_for_cores(header->core_types, header->nr_core_types,
						    &why);
	if (plan->models && plan->models->len)
		return add_models(plan, counts, error);
	return (!name && !counts) || fail(error, "%s", why->message);
}

/* Only neighbours are packed into a group. The sort is stable, so followers stay with leaders. */
static int by_type(const void *a, const void *b)
{
	const uintptr_t one = (uintptr_t)((const struct counter *)a)->type;
	const uintptr_t other = (uintptr_t)((const struct counter *)b)->type;

	return (one > other) - (one < other);
}

bool count_plan_fill(struct count_plan *plan, const struct settings *settings, GError **error)
{
	if (!choose_models(plan, settings, error) || !add_listed(plan, settings, error))
		return false;
	g_array_sort(plan->counters, by_type);
	if (plan->counters->len)
		note(plan->notes,
		     "Counting was on. Reading the counters, and their taking turns, adds wake-ups.");
	return true;
}

void count_plan_write(const struct count_plan *plan, struct writer *writer)
{
	const struct core_type *first = plan->events->scopes[0].type;

	if (first && first->cpu_id)
		writer_property(writer, PROPERTY_CPU_ID, "%s", first->cpu_id);
	if (first && first->revision)
		writer_property(writer, PROPERTY_CPU_REVISION, "%s", first->revision);
	writer_property(writer, PROPERTY_SMT, plan->smt ? "on" : "off");
	if (plan->counters->len)
		writer_property(writer, PROPERTY_COUNTED, COUNTED_SYSTEM_WIDE);
	if (plan->models)
		cpu_models_write(plan->models, writer);
	counts_write(writer, plan->unsupported);
	for (guint i = 0; i < plan->notes->len; i++)
		writer_note(writer, "%s", (const char *)plan->notes->pdata[i]);
}
