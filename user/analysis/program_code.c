// SPDX-License-Identifier: GPL-2.0
#include "analysis/program_code.h"

#include <math.h>

#include "analysis/names.h"
#include "analysis/own_frame.h"
#include "analysis/timer_shares.h"
#include "base/text.h"
#include "trace/no_module.h"

#define MAX_NOTES 24
#define MAX_NOTED_NAMES 4
#define MORE_NAMES " and others"
#define ROUNDING_ERROR 1e-9

struct site_code {
	const struct code_parts *parts; /* NULL until it is known */
	const struct inspected_process *inspection; /* the last of its program; or NULL */
};

struct program_codes {
	GHashTable *inspections; /* see inspections_read(); NULL until the first question */
	GArray *sites; /* of struct site_code, by the index of names->sites */
	GHashTable *by_cause; /* a set of struct timer_site, by cause and thread */
	GPtrArray *owned; /* of struct code_parts */
};

static guint hash_site(const void *key)
{
	const struct timer_site *site = key;

	return g_direct_hash(site->cause) + site->site->tid * 31;
}

static gboolean same_cause_and_thread(const void *first, const void *second)
{
	const struct timer_site *a = first, *b = second;

	return a->cause == b->cause && a->site->tid == b->site->tid;
}

static void *create(struct analysis *analysis, GError **error)
{
	struct program_codes *codes = g_new0(struct program_codes, 1);

	codes->sites = g_array_new(false, true, sizeof(struct site_code));
	codes->by_cause = g_hash_table_new(hash_site, same_cause_and_thread);
	codes->owned = g_ptr_array_new_with_free_func(g_free);
	return codes;
}

static void destroy(void *state)
{
	struct program_codes *codes = state;

	g_clear_pointer(&codes->inspections, g_hash_table_unref);
	g_array_unref(codes->sites);
	g_hash_table_unref(codes->by_cause);
	g_ptr_array_unref(codes->owned);
	g_free(codes);
}

/* It takes no facts, and is a pass only so that the answers live as long as the analysis. */
static const struct pass code_pass = { .create = create, .destroy = destroy };

static struct program_codes *codes_of(const struct analysis *analysis)
{
	analysis_need((struct analysis *)analysis, &code_pass, NULL);
	return analysis_state(analysis, &code_pass);
}

static struct site_code *code_of(const struct analysis *analysis, const struct timer_site *site)
{
	return array_slot(codes_of(analysis)->sites, site->index, sizeof(struct site_code));
}

static struct code_parts *parts_new(const struct analysis *analysis, u32 room)
{
	struct code_parts *parts = g_malloc0(sizeof(*parts) + room * sizeof(parts->parts[0]));

	g_ptr_array_add(codes_of(analysis)->owned, parts);
	return parts;
}

static const char *G_GNUC_PRINTF(1, 2) interned(const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list arguments;

	va_start(arguments, format);
	text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	return intern(text);
}

static const char *file_and_line(const char *file, u32 line)
{
	const char *slash = file ? strrchr(file, '/') : NULL;

	if (slash)
		file = slash + 1;
	return file && line ? interned("%s:%u", file, line) : intern(file);
}

static void name_machine_code(struct code_part *part, const struct location *location)
{
	const struct source_place place = own_source_place(location);

	part->location = location;
	if (location->why_unnamed) {
		const char *caller = part->caller ?
					     interned(", under %s,", part->caller->function) :
					     "";

		part->why_none = interned("its code in %s%s has no name (%s)", location->module,
					  caller, location->why_unnamed);
		return;
	}
	part->code = place.function;
	part->code_at = file_and_line(place.file, place.line);
}

static struct code_part part_of_share(const struct analysis *analysis,
				      const struct timer_share *share)
{
	const struct inspected_timer *timer = &share->timer;
	struct code_part part = {
		.code = timer->function,
		.code_at = file_and_line(timer->file, timer->line),
		.api = timer->api,
		.runtime = share->process->runtime,
		.per_second = timer->per_second,
		.share = share->share,
	};

	if (timer->function)
		return part;
	name_machine_code(&part,
			  symbols_user(analysis->symbols, share->process->pid, timer->address,
				       inspected_time_ns(analysis->result, share->process), false));
	if (!part.code)
		part.code_at = interned("%s+0x%llx", part.location->module,
					part.location->image_address);
	return part;
}

static void take_shares(void *context, const GPtrArray *sites, const GArray *shares)
{
	const struct analysis *analysis = context;
	struct code_parts *parts = parts_new(analysis, shares->len + 1);
	struct code_part rest = {
		.runtime = code_of(analysis, sites->pdata[0])->inspection->runtime,
		.why_none = intern("the timers that were seen do not explain how often it woke"),
		.share = 1,
	};

	for (guint i = 0; i < shares->len; i++) {
		parts->parts[i] = part_of_share(analysis,
						&g_array_index(shares, struct timer_share, i));
		rest.share -= parts->parts[parts->count++].share;
	}
	if (rest.share > ROUNDING_ERROR) {
		u32 place = parts->count++;

		for (; place && parts->parts[place - 1].share < rest.share; place--)
			parts->parts[place] = parts->parts[place - 1];
		parts->parts[place] = rest;
	}
	for (guint i = 0; i < sites->len; i++)
		code_of(analysis, sites->pdata[i])->parts = parts;
}

static bool is_user_timer(const struct timer_site *site)
{
	return site && site->site && site->cause->reason == REASON_USER_TIMER;
}

/* An event loop waits on files. Any other wait in such a program is made by its own code. */
static bool may_be_runtimes(const struct site *site, const struct inspected_process *inspection)
{
	if (site->kind != PWR_KIND_SLEEP)
		return site->kind == PWR_KIND_TIMERFD;
	return inspection->is_language || strstr(site->syscall, "poll") ||
	       strstr(site->syscall, "select");
}

/* One process while it ran one program. */
struct program {
	GPtrArray *inspections;
	GPtrArray *sites;
};

static void free_program(void *data)
{
	struct program *program = data;

	g_ptr_array_unref(program->inspections);
	g_ptr_array_unref(program->sites);
	g_free(program);
}

/* Programs are keyed by their first inspection. NULL if the site's program has none. */
static struct program *program_of(const struct analysis *analysis, GHashTable *programs,
				  const struct site *site)
{
	const struct result *result = analysis->result;
	const GPtrArray *all = g_hash_table_lookup(codes_of(analysis)->inspections,
						   GUINT_TO_POINTER(site->pid));
	struct program *program = NULL;
	u64 from_ns, until_ns;

	if (!all)
		return NULL;
	symbols_program_time(analysis->symbols, site->pid,
			     MAX(site->time_ns, result->header.start_ns), &from_ns, &until_ns);
	for (guint i = 0; i < all->len; i++) {
		struct inspected_process *inspection = all->pdata[i];

		/* By from_ns, since the answer that a process had exited is dated after that. */
		if (inspected_time_ns(result, inspection) < from_ns ||
		    inspection->from_ns >= until_ns)
			continue;
		if (!program && g_hash_table_contains(programs, inspection))
			return g_hash_table_lookup(programs, inspection);
		if (!program) {
			program = g_new(struct program, 1);
			*program = (struct program){ g_ptr_array_new(), g_ptr_array_new() };
			g_hash_table_insert(programs, inspection, program);
		}
		g_ptr_array_add(program->inspections, inspection);
	}
	return program;
}

static void divide_runtimes_waits(const struct analysis *analysis)
{
	g_autoptr(GHashTable) programs = g_hash_table_new_full(NULL, NULL, NULL, free_program);
	const GPtrArray *sites = analysis->names->sites;
	struct program *program;
	GHashTableIter iter;

	codes_of(analysis)->inspections = inspections_read(analysis->result);
	for (guint i = 0; i < sites->len; i++) {
		struct timer_site *site = sites->pdata[i];
		const struct inspected_process *last;

		if (!is_user_timer(site))
			continue;
		g_hash_table_add(codes_of(analysis)->by_cause, site);
		program = program_of(analysis, programs, site->site);
		if (!program)
			continue;
		last = program->inspections->pdata[program->inspections->len - 1];
		code_of(analysis, site)->inspection = last;
		if (may_be_runtimes(site->site, last))
			g_ptr_array_add(program->sites, site);
	}
	g_hash_table_iter_init(&iter, programs);
	while (g_hash_table_iter_next(&iter, NULL, (void **)&program))
		timer_shares_find(analysis->result, program->inspections, program->sites,
				  take_shares, (void *)analysis);
}

static const char *why_not_inspected(const struct result *result)
{
	if (result_is_import(result))
		return "an imported trace does not have a runtime's timers";
	if (!g_strcmp0(result_property(result, "inspect"), "off"))
		return "the capture was made with --no-inspect";
	return "its process was not inspected, as only the busiest are, while they still run";
}

static const char *why_no_timer(const struct result *result,
				const struct inspected_process *inspection, const char *waits_in)
{
	if (!inspection)
		return interned("it waits in %s, and %s", waits_in, why_not_inspected(result));
	if (inspection->why_not)
		return inspection->why_not;
	if (!inspection->runtime)
		return interned("it waits in %s, whose timers cannot be read", waits_in);
	return interned(
		"none of the program's timers was seen to fire there; the wait may be %s's own",
		inspection->runtime);
}

static struct code_part part_of_stack(const struct analysis *analysis, const struct site *site,
				      const struct inspected_process *inspection)
{
	const bool is_language = inspection && inspection->is_language;
	const struct own_frame frame = is_language ? (struct own_frame){ 0 } :
						     own_frame_find(analysis->symbols, site);
	struct code_part part = { .share = 1 };

	if (site->flags & PWR_SITE_UNSEEN && !site->user.count && !is_language) {
		part.why_none = intern("its arming was not seen");
	} else if (is_language || frame.waits_in) {
		part.runtime = inspection ? inspection->runtime : NULL;
		part.why_none = why_no_timer(analysis->result, inspection, frame.waits_in);
	} else if (frame.location) {
		if (frame.location->why_unnamed)
			part.caller = named_caller(analysis->symbols, site, frame.location);
		name_machine_code(&part, frame.location);
	} else if (site->user.count) {
		part.why_none = intern(
			"the stack that armed it shows only libraries; debug information would show what was inlined");
	} else if (result_had_no_module(analysis->result)) {
		part.why_none = intern("only the module takes user stacks");
	} else {
		part.why_none = intern("the user stack that armed it is not known");
	}
	return part;
}

const struct code_parts *program_code_of_site(const struct analysis *analysis,
					      const struct timer_site *site)
{
	struct site_code *code;

	if (!is_user_timer(site))
		return NULL;
	if (!codes_of(analysis)->inspections)
		divide_runtimes_waits(analysis);
	code = code_of(analysis, site);
	if (!code->parts) {
		struct code_parts *parts = parts_new(analysis, 1);

		parts->parts[parts->count++] = part_of_stack(analysis, site->site,
							     code->inspection);
		code->parts = parts;
	}
	return code->parts;
}

const struct code_parts *program_code_of_cause(const struct analysis *analysis,
					       const struct thread *thread,
					       const struct cause *cause)
{
	const struct site of_thread = { .tid = thread ? thread->tid : 0 };
	const struct timer_site key = { .site = &of_thread, .cause = cause };

	if (!cause || cause->reason != REASON_USER_TIMER)
		return NULL;
	if (!codes_of(analysis)->inspections)
		divide_runtimes_waits(analysis);
	return program_code_of_site(analysis,
				    g_hash_table_lookup(codes_of(analysis)->by_cause, &key));
}

/* Rounding the running sum, and not each part, keeps the total. */
static u64 parts_before(const struct code_parts *parts, u32 end, u64 total)
{
	double share = 0;

	for (u32 i = 0; i < end; i++)
		share += parts->parts[i].share;
	share = round(share * (double)total);
	return end == parts->count || share >= (double)total ? total : (u64)share;
}

u64 code_part_of(const struct code_parts *parts, u32 index, u64 total)
{
	return parts_before(parts, index + 1, total) - parts_before(parts, index, total);
}

/* A reason gets one note, which lists the first few names that it holds for. */
static void note_reason(GPtrArray *notes, const char *why, const char *who)
{
	g_autofree char *start = g_strdup_printf("A timer has no code, because %s. That is so in ",
						 why);
	g_autofree char *name = text_name(who ?: "a thread");

	for (guint i = 0; i < notes->len; i++) {
		char *text = notes->pdata[i];
		g_auto(GStrv) names = NULL;

		if (!g_str_has_prefix(text, start))
			continue;
		if (g_str_has_suffix(text, MORE_NAMES "."))
			return;
		text[strlen(text) - 1] = '\0';
		names = g_strsplit(text + strlen(start), ", ", 0);
		if (g_strv_contains((const char *const *)names, name))
			notes->pdata[i] = g_strconcat(text, ".", NULL);
		else if (g_strv_length(names) >= MAX_NOTED_NAMES)
			notes->pdata[i] = g_strconcat(text, MORE_NAMES ".", NULL);
		else
			notes->pdata[i] = g_strconcat(text, ", ", name, ".", NULL);
		g_free(text);
		return;
	}
	if (notes->len < MAX_NOTES)
		note(notes, "%s%s.", start, name);
	else
		note(notes, "More timers have no code.");
}

void program_code_note(const struct code_parts *parts, const char *who, GPtrArray *notes)
{
	if (parts && parts->count > 1)
		note(notes,
		     "Where several timers of a runtime share one wait, its counts are divided between their code by rate, so those figures are modelled.");
	for (u32 i = 0; parts && i < parts->count; i++)
		if (parts->parts[i].why_none)
			note_reason(notes, parts->parts[i].why_none, who);
}
