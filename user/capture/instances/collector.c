// SPDX-License-Identifier: GPL-2.0
/*
 * Asks the module what kernel timers belong to, and gives their sites those owners. It does so in
 * rounds, when the reader is awake anyway, and only for timers that have been in use.
 */
#include <errno.h>
#include <sys/ioctl.h>

#include "base/sysfs.h"
#include "capture/collector.h"
#include "capture/device.h"
#include "capture/instances/evidence.h"

#define SHORTEST_PAUSE_NS (NSEC_PER_SEC / 2)
/* A round may visit every open file. The pause after it is so many times its CPU time. */
#define PAUSE_PER_EFFORT 50
#define FIRST_RETRY_NS NSEC_PER_SEC
/* So often we check whether a device was renamed, a socket handed on, or an owner has appeared. */
#define RECHECK_NS (60 * NSEC_PER_SEC)
#define CANCELS_WORTH_ASKING 8

/* What is known of one instance site. */
struct candidate {
	u32 id;
	u64 round; /* the last in which the module still had the site */
	u64 uses; /* its expiries and cancels: now, and when it was last asked about */
	u64 asked_uses;
	u64 due_ns;
	u64 pause_ns;
	struct pwr_instance *answer; /* the latest that had an owner, or NULL */
	u64 holds_since_ns; /* see evidence_weigh() */
	bool is_named;
};

struct instances {
	GHashTable *candidates; /* by id */
	struct evidence *evidence;
	u64 round;
	u64 next_round_ns;
	bool has_news; /* for name_sites() */
	bool is_unsupported;
	bool has_failed;
};

static void free_candidate(void *data)
{
	g_free(((struct candidate *)data)->answer);
	g_free(data);
}

static bool prepare(struct capture_context *context, void **state, GError **error)
{
	struct instances *instances = g_new0(struct instances, 1);

	instances->candidates = g_hash_table_new_full(NULL, NULL, NULL, free_candidate);
	instances->evidence = evidence_new(sysfs_count_uevents(""));
	context->config.flags |= PWR_CONFIG_INSTANCES;
	*state = instances;
	return true;
}

static void release(void *state)
{
	struct instances *instances = state;

	g_hash_table_unref(instances->candidates);
	evidence_free(instances->evidence);
	g_free(instances);
}

static bool call_module(struct instances *instances, struct capture_context *context,
			struct pwr_instance *answers, u32 count)
{
	const struct pwr_instance_query query = { (uintptr_t)answers, count };

	if (ioctl(context->device->fd, PWR_IOC_INSTANCES, &query) == 0)
		return true;
	instances->is_unsupported |= errno == EOPNOTSUPP;
	instances->has_failed = true;
	return false;
}

static void start(void *state, struct capture_context *context)
{
	struct instances *instances = state;

	instances->next_round_ns = context->config.start_ns + SHORTEST_PAUSE_NS;
	if (context->config.flags & PWR_CONFIG_INSTANCES &&
	    call_module(instances, context, NULL, 0))
		context->header.has |= TRACE_HAS_INSTANCES;
}

static bool is_running(const struct capture_context *context)
{
	return context->header.has & TRACE_HAS_INSTANCES && !context->is_stopped;
}

static struct site *site_of(const struct capture_context *context, u32 id)
{
	return g_hash_table_lookup(context->sites, GUINT_TO_POINTER(id));
}

/* A site that the reader has yet to drain may be of any kind. */
static bool may_be_instance(const struct capture_context *context, u32 id)
{
	const struct site *site = id & PWR_THREAD_SITE_BIT ? site_of(context, id) : NULL;

	return id & PWR_THREAD_SITE_BIT && (!site || pwr_kind_has_instances(site->kind));
}

static struct candidate *update(struct instances *instances, const struct pwr_site_totals *totals)
{
	struct candidate *candidate = g_hash_table_lookup(instances->candidates,
							  GUINT_TO_POINTER(totals->id));
	const struct pwr_instance *answer;

	if (!candidate) {
		candidate = g_new0(struct candidate, 1);
		candidate->id = totals->id;
		g_hash_table_insert(instances->candidates, GUINT_TO_POINTER(totals->id), candidate);
	}
	candidate->round = instances->round;
	candidate->uses = totals->counts.expiries + totals->counts.cancels / CANCELS_WORTH_ASKING;
	answer = candidate->answer;
	if (!candidate->is_named && answer && answer->flags & PWR_INSTANCE_ONE_TIMER &&
	    totals->counts.arms > answer->arms) {
		candidate->holds_since_ns = 0;
		candidate->due_ns = G_MAXUINT64;
		instances->has_news = true;
	}
	return candidate;
}

static gboolean is_gone(void *id, void *candidate, void *instances)
{
	return ((struct candidate *)candidate)->round != ((struct instances *)instances)->round;
}

static int by_new_uses(const void *first, const void *second)
{
	const struct candidate *a = *(struct candidate *const *)first;
	const struct candidate *b = *(struct candidate *const *)second;
	const u64 of_a = a->uses - a->asked_uses, of_b = b->uses - b->asked_uses;

	return (of_a < of_b) - (of_a > of_b);
}

/* The sites to ask about, the busiest first. The last round does not wait for a retry to be due. */
static GPtrArray *find_due(struct instances *instances, struct capture_context *context,
			   bool is_last)
{
	g_autoptr(GArray) totals = device_site_totals(context->device, PWR_IOC_SITE_TOTALS, NULL);
	const u64 now_ns = capture_now(context);
	GPtrArray *due = g_ptr_array_new();

	if (!totals)
		return due;
	instances->round++;
	for (guint i = 0; i < totals->len; i++) {
		const struct pwr_site_totals *site = &g_array_index(totals, struct pwr_site_totals,
								    i);
		struct candidate *candidate = may_be_instance(context, site->id) ?
						      update(instances, site) :
						      NULL;

		if (candidate && candidate->uses != candidate->asked_uses &&
		    candidate->due_ns != G_MAXUINT64 &&
		    (now_ns >= candidate->due_ns || (is_last && !candidate->is_named)))
			g_ptr_array_add(due, candidate);
	}
	g_hash_table_foreach_remove(instances->candidates, is_gone, instances);
	g_ptr_array_sort(due, by_new_uses);
	return due;
}

static bool is_same_owner(const struct pwr_instance *a, const struct pwr_instance *b)
{
	return a->serial == b->serial && a->owner.pid == b->owner.pid &&
	       !strcmp(a->owner.name, b->owner.name);
}

static void take_answer(struct instances *instances, struct capture_context *context,
			struct candidate *candidate, const struct pwr_instance *answer, u64 now_ns)
{
	const u64 holds_since_ns = evidence_weigh(instances->evidence, answer,
						  candidate->answer != NULL);

	candidate->asked_uses = candidate->uses;
	candidate->pause_ns = CLAMP(4 * candidate->pause_ns, FIRST_RETRY_NS, RECHECK_NS);
	candidate->due_ns = now_ns + (candidate->is_named ? RECHECK_NS : candidate->pause_ns);
	if (!answer->flags)
		return;
	if (candidate->answer && candidate->is_named) {
		if (!is_same_owner(candidate->answer, answer))
			ioctl(context->device->fd, PWR_IOC_INSTANCE_END, &candidate->id);
		return;
	}
	if (candidate->answer && candidate->holds_since_ns < holds_since_ns &&
	    is_same_owner(candidate->answer, answer))
		return;
	g_free(candidate->answer);
	candidate->answer = g_memdup2(answer, sizeof(*answer));
	candidate->holds_since_ns = holds_since_ns;
	instances->has_news = true;
}

/* Asks about some candidates, and adds to again those that need a second answer. */
static void ask(struct instances *instances, struct capture_context *context,
		struct candidate **candidates, u32 count, GPtrArray *again)
{
	g_autofree struct pwr_instance *answers = g_new0(struct pwr_instance, count);
	u64 now_ns;
	s64 uevents;

	for (u32 i = 0; i < count; i++)
		answers[i].id = candidates[i]->id;
	if (!count || !call_module(instances, context, answers, count))
		return;
	uevents = sysfs_count_uevents("");
	now_ns = capture_now(context);
	evidence_begin(instances->evidence, now_ns, uevents);
	for (u32 i = 0; i < count; i++) {
		const struct site *site = site_of(context, candidates[i]->id);

		take_answer(instances, context, candidates[i], &answers[i], now_ns);
		if (again && evidence_wants_second_answer(&answers[i]) &&
		    candidates[i]->holds_since_ns > (site ? site->time_ns : 0))
			g_ptr_array_add(again, candidates[i]);
	}
}

static u64 cpu_time_ns(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

static void run_round(struct instances *instances, struct capture_context *context, bool is_last)
{
	const u64 began_ns = cpu_time_ns();
	g_autoptr(GPtrArray) due = find_due(instances, context, is_last);

	for (guint at = 0; at < due->len; at += PWR_MAX_INSTANCE_QUERIES) {
		g_autoptr(GPtrArray) again = g_ptr_array_new();

		ask(instances, context, (struct candidate **)due->pdata + at,
		    MIN(due->len - at, PWR_MAX_INSTANCE_QUERIES), again);
		ask(instances, context, (struct candidate **)again->pdata, again->len, NULL);
	}
	instances->next_round_ns = capture_now(context) +
				   CLAMP(PAUSE_PER_EFFORT * (cpu_time_ns() - began_ns),
					 SHORTEST_PAUSE_NS, RECHECK_NS);
}

static void name_site(struct candidate *candidate, struct site *site, u64 now_ns)
{
	const struct pwr_owner *owner = &candidate->answer->owner;
	const bool is_variable = owner->kind == PWR_OWNER_STATIC ||
				 owner->kind == PWR_OWNER_PER_CPU;

	g_free(site->owner);
	site->owner = g_memdup2(owner, sizeof(*owner));
	candidate->is_named = true;
	candidate->due_ns = is_variable ? G_MAXUINT64 : now_ns + RECHECK_NS;
}

/* A result takes the last description of a site, so a named one is simply written again. */
static void name_sites(struct instances *instances, struct capture_context *context,
		       struct writer *writer)
{
	struct candidate *candidate;
	GHashTableIter iter;

	instances->has_news = false;
	g_hash_table_iter_init(&iter, instances->candidates);
	while (g_hash_table_iter_next(&iter, NULL, (void **)&candidate)) {
		struct site *site;

		if (candidate->is_named || !candidate->answer)
			continue;
		site = site_of(context, candidate->id);
		instances->has_news |= !site;
		if (!site || site->time_ns < candidate->holds_since_ns)
			continue;
		name_site(candidate, site, context->drained_ns);
		if (writer)
			writer_site(writer, site);
	}
}

static void drain(void *state, struct capture_context *context, struct writer *writer)
{
	struct instances *instances = state;

	if (is_running(context) && context->drained_ns >= instances->next_round_ns)
		run_round(instances, context, false);
	if (instances->has_news)
		name_sites(instances, context, writer);
}

static void stop(void *state, struct capture_context *context)
{
	if (is_running(context))
		run_round(state, context, true);
}

static void conclude(void *state, struct capture_context *context, struct writer *writer)
{
	struct instances *instances = state;

	if (instances->is_unsupported)
		writer_note(
			writer,
			"Timers have no instances, because the module could not confirm how this kernel's allocator lays out its memory.");
	else if (instances->has_failed)
		writer_note(
			writer,
			"Some timers may lack their instances, because the kernel was short of memory.");
}

static const struct collector instance_collector = {
	.prepare = prepare,
	.start = start,
	.drain = drain,
	.stop = stop,
	.conclude = conclude,
	.release = release,
};
DEFINE_COLLECTOR(instance_collector);
