// SPDX-License-Identifier: GPL-2.0
#include "translate/timer_sites.h"

#include <fnmatch.h>
#include <xxhash.h>

#define MAX_SITES 65535

struct timer_sites {
	GHashTable *by_key;
	GPtrArray *in_order;
	struct timer_site_info other;
};

static guint hash_key(const void *key)
{
	return XXH3_64bits(key, sizeof(struct site_key));
}

static gboolean same_key(const void *a, const void *b)
{
	return !memcmp(a, b, sizeof(struct site_key));
}

struct timer_sites *timer_sites_new(void)
{
	struct timer_sites *sites = g_new0(struct timer_sites, 1);

	sites->by_key = g_hash_table_new(hash_key, same_key);
	sites->in_order = g_ptr_array_new_with_free_func(g_free);
	return sites;
}

void timer_sites_free(struct timer_sites *sites)
{
	g_hash_table_unref(sites->by_key);
	g_ptr_array_unref(sites->in_order);
	g_free(sites);
}

struct timer_site_info *timer_sites_find(struct timer_sites *sites, const struct site_key *key,
					 u64 time_ns)
{
	struct timer_site_info *site = g_hash_table_lookup(sites->by_key, key);

	if (site)
		return site;
	if (sites->in_order->len == MAX_SITES) {
		sites->other.key.flags = PWR_SITE_CROWDED;
		return &sites->other;
	}
	site = g_new0(struct timer_site_info, 1);
	site->key = *key;
	site->first_ns = time_ns;
	g_ptr_array_add(sites->in_order, site);
	site->id = sites->in_order->len;
	g_hash_table_add(sites->by_key, site);
	return site;
}

void timer_sites_fill_pids(struct timer_sites *sites, u32 (*pid_of)(void *context, u32 tid),
			   void *context)
{
	for (guint i = 0; i < sites->in_order->len; i++) {
		struct timer_site_info *site = sites->in_order->pdata[i];

		if (site->key.tid && !site->pid)
			site->pid = pid_of(context, site->key.tid);
	}
}

static bool is_named_like_kernel_thread(const char *comm)
{
	static const char *const patterns[] = {
		"kworker/*", "ksoftirqd/*",   "ktimers/*",  "migration/*", "watchdog/*",
		"irq/*",     "cpuhp/*",	      "jbd2/*",	    "rcu[_cbo]*",  "kcompactd*",
		"kswapd*",   "khugepaged",    "khungtaskd", "kthreadd",	   "ksmd",
		"sugov:*",   "idle_inject/*", "kdamond*",
	};

	for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++)
		if (!fnmatch(patterns[i], comm, 0))
			return true;
	return false;
}

/* No event says so. Without a stack: system calls sleep on hrtimers, and drivers on the wheel. */
static bool is_for_user(const struct site_key *key)
{
	if (!pwr_kind_belongs_to_thread(key->kind))
		return false;
	if (key->kind != PWR_KIND_SLEEP || (key->stack && key->stack->syscall))
		return true;
	if (kernel_stack_has(key->stack, "kthread") || key->flags & PWR_SITE_ON_WHEEL)
		return false;
	return !key->comm || !is_named_like_kernel_thread(key->comm);
}

static u64 callback_of(const struct timer_site_info *info)
{
	return (info->work ?: info->key.callback)->address;
}

/* To be freed with site_free(). */
static struct site *describe_site(const struct timer_site_info *info)
{
	const struct site_key *key = &info->key;
	const struct kernel_stack *stack = key->stack;
	const bool is_user = is_for_user(key);
	struct site *site = site_new(info->id);
	u64 addresses[SITE_MAX_FRAMES];

	site->kind = key->kind;
	site->flags = key->flags | (is_user ? PWR_SITE_USER : 0);
	site->callback = callback_of(info);
	site->pid = info->pid;
	site->tid = key->tid;
	if (key->comm)
		site->comm = key->comm;
	if (!stack)
		return site;
	if (is_user && stack->syscall)
		site->syscall = stack->syscall;
	for (u32 i = 0; i < stack->count; i++)
		addresses[i] = stack->frames[i]->address;
	site_frames_set(&site->kernel, addresses, stack->count, stack->count);
	if (is_user && key->tid && stack->user) {
		const u32 count = g_bytes_get_size(stack->user) / sizeof(u64);

		site->time_ns = info->first_ns;
		site_frames_set(&site->user, g_bytes_get_data(stack->user, NULL), count, count);
	}
	return site;
}

static void save_site(const struct timer_site_info *info, struct writer *writer)
{
	struct site *site = describe_site(info);

	writer_site(writer, site);
	site_free(site);
}

void timer_sites_update(struct timer_sites *sites, GHashTable *by_id, struct writer *writer)
{
	for (guint i = 0; i < sites->in_order->len; i++) {
		const struct timer_site_info *info = sites->in_order->pdata[i];
		struct site *site = g_hash_table_lookup(by_id, GUINT_TO_POINTER(info->id));

		if (site && site->pid == info->pid && site->callback == callback_of(info))
			continue;
		site = describe_site(info);
		site->time_ns = info->first_ns;
		g_hash_table_replace(by_id, GUINT_TO_POINTER(site->id), site);
		writer_site(writer, site);
	}
}

GArray *timer_sites_totals(const struct timer_sites *sites)
{
	GArray *all = g_array_new(FALSE, FALSE, sizeof(struct pwr_site_totals));

	for (guint i = 0; i < sites->in_order->len; i++) {
		const struct timer_site_info *info = sites->in_order->pdata[i];
		const struct pwr_site_totals totals = { .id = info->id,
							.counts.expiries = info->expiries };

		g_array_append_val(all, totals);
	}
	return all;
}

bool timer_sites_are_crowded(const struct timer_sites *sites)
{
	return sites->in_order->len > MAX_SITES / 2;
}

void timer_sites_note_overflow(const struct timer_sites *sites, struct writer *writer)
{
	if (sites->other.key.flags)
		writer_note(writer, "Timer sites after the first %d are counted as (other).",
			    MAX_SITES);
}

void timer_sites_save(struct timer_sites *sites, struct writer *writer)
{
	bool has_stacks = false, has_unnamed_work = false, has_work = false, guessed_alarm = false;
	bool has_timers = false;

	for (guint i = 0; i < sites->in_order->len; i++) {
		const struct timer_site_info *site = sites->in_order->pdata[i];

		save_site(site, writer);
		if (pwr_site_queues_work(site->key.kind, site->key.flags))
			continue;
		has_timers = true;
		has_stacks |= !!site->key.stack;
		has_work |= !!site->work;
		guessed_alarm |= site->key.callback->in_alarm && !site->key.stack;
		has_unnamed_work |= site->key.work_timer && !site->work;
	}
	if (has_timers && !has_stacks)
		writer_note(
			writer,
			"The timer events have no stacks, so armed_by and a sleep's system call are unknown, and kernel threads are told by name; 'trace-cmd record -e timer:*_start -R stacktrace' gives them.");
	if (guessed_alarm)
		writer_note(
			writer,
			"An alarm timer without a stack is taken to be a timerfd, as most are.");
	if (has_unnamed_work && !has_work)
		writer_note(writer,
			    "workqueue:workqueue_queue_work events would name delayed work.");
	timer_sites_note_overflow(sites, writer);
}
