// SPDX-License-Identifier: GPL-2.0
#include "analysis/passes/culprits/culprits.h"

#include "analysis/names.h"
#include "analysis/passes/culprits/scripts.h"
#include "analysis/passes/energy/energy.h"

/* A slower root than this is beside a running tick by chance, and does not help to keep it so. */
#define MIN_PARTNER_PER_SECOND 20

/* What tells culprits apart. It has no pointers but names, so it holds across two replays. */
struct culprit_key {
	u32 lifetime; /* its index plus 1, or 0 */
	u32 tid;
	const char *names[4];
};

struct entry {
	struct culprit culprit; /* first, so that an entry is also its culprit */
	struct culprit_key key;
	GHashTable *woken; /* a set of threads, or NULL */
	double joules[2]; /* of its timers' chains at index 1, and of the rest at 0 */
};

struct root_tally {
	const struct chain_root *root; /* NULL if the filter has kept none of its wake-ups */
	struct cost cost;
	u64 joint_ticks; /* charged to another, but kept running only with this one */
	const struct thread *last_woken[2]; /* these save most lookups in the set */
	GHashTable *woken;
};

/* Only an import can miss time on a CPU, so only there are wake-ups counted by CPU. */
struct cpu_tally {
	u32 root;
	u32 cpu;
	u64 wakeups;
};

struct culprits {
	struct analysis *analysis;
	GArray *roots; /* of struct root_tally, by index */
	GHashTable *by_cpu; /* a set of struct cpu_tally, or NULL */
	const struct process_identity **scripts;
	GHashTable *by_key;
	GPtrArray *entries;
	GHashTable *crowds; /* by a key without an instance: the sum of a callback's entries */
	GPtrArray *folded;
	bool has_energy;
};

static guint hash_key(const void *data)
{
	const struct culprit_key *key = data;

	return (key->lifetime * 31 + key->tid) * 31 + g_direct_hash(key->names[0]) * 7 +
	       g_direct_hash(key->names[1]) + g_direct_hash(key->names[3]) * 3;
}

static gboolean is_same_key(const void *a, const void *b)
{
	return !memcmp(a, b, sizeof(struct culprit_key));
}

static guint hash_cpu_tally(const void *key)
{
	const struct cpu_tally *tally = key;

	return tally->root * 8191 + tally->cpu;
}

static gboolean is_same_cpu_tally(const void *a, const void *b)
{
	return !memcmp(a, b, offsetof(struct cpu_tally, wakeups));
}

static void clear_root_tally(void *tally)
{
	g_clear_pointer(&((struct root_tally *)tally)->woken, g_hash_table_unref);
}

static void free_entry(void *data)
{
	struct entry *entry = data;

	g_clear_pointer(&entry->woken, g_hash_table_unref);
	g_array_unref(entry->culprit.parts);
	g_free(entry);
}

static void *create(struct analysis *analysis, GError **error)
{
	struct culprits *culprits;

	if (!analysis_need(analysis, &energy_pass, error))
		return NULL;
	culprits = g_new0(struct culprits, 1);
	culprits->analysis = analysis;
	culprits->roots = g_array_new(FALSE, TRUE, sizeof(struct root_tally));
	g_array_set_clear_func(culprits->roots, clear_root_tally);
	if (result_is_import(analysis->result))
		culprits->by_cpu = g_hash_table_new_full(hash_cpu_tally, is_same_cpu_tally, g_free,
							 NULL);
	culprits->by_key = g_hash_table_new(hash_key, is_same_key);
	culprits->entries = g_ptr_array_new_with_free_func(free_entry);
	culprits->crowds = g_hash_table_new_full(hash_key, is_same_key, NULL, free_entry);
	culprits->folded = g_ptr_array_new();
	return culprits;
}

static void destroy(void *state)
{
	struct culprits *culprits = state;

	g_array_unref(culprits->roots);
	g_clear_pointer(&culprits->by_cpu, g_hash_table_unref);
	g_hash_table_unref(culprits->by_key);
	g_ptr_array_unref(culprits->entries);
	g_hash_table_unref(culprits->crowds);
	g_ptr_array_unref(culprits->folded);
	g_free(culprits->scripts);
	g_free(culprits);
}

static void add_to_set(GHashTable **set, const void *member)
{
	if (!*set)
		*set = g_hash_table_new(NULL, NULL);
	g_hash_table_add(*set, (void *)member);
}

static void count_on_cpu(GHashTable *by_cpu, const struct wakeup *wakeup)
{
	const struct cpu_tally key = { wakeup->root->index, wakeup->cpu };
	struct cpu_tally *tally = g_hash_table_lookup(by_cpu, &key);

	if (!tally) {
		tally = g_memdup2(&key, sizeof(key));
		g_hash_table_add(by_cpu, tally);
	}
	tally->wakeups++;
}

static void on_wakeup(void *state, const struct wakeup *wakeup)
{
	struct culprits *culprits = state;
	const struct thread *woken = wakeup->woken;
	struct root_tally *tally;

	if (wakeup->partner) {
		tally = array_slot(culprits->roots, wakeup->partner->index, sizeof(*tally));
		tally->joint_ticks++;
	}
	tally = array_slot(culprits->roots, wakeup->root->index, sizeof(*tally));
	tally->root = wakeup->root;
	tally->cost.wakeups++;
	tally->cost.downstream += wakeup->link == LINK_DOWNSTREAM;
	tally->cost.ticks += wakeup->link == LINK_KEPT_TICK;
	tally->cost.avoidable += wakeup->saved_with_root;
	if (culprits->by_cpu)
		count_on_cpu(culprits->by_cpu, wakeup);
	if (wakeup->link != LINK_DOWNSTREAM || !woken || woken == wakeup->root->thread ||
	    woken == tally->last_woken[0] || woken == tally->last_woken[1])
		return;
	tally->last_woken[1] = tally->last_woken[0];
	tally->last_woken[0] = woken;
	add_to_set(&tally->woken, woken->first);
}

static struct root_tally *tally_at(const struct culprits *culprits, u32 index)
{
	return &g_array_index(culprits->roots, struct root_tally, index);
}

static void work_out_rates(struct culprits *culprits)
{
	const struct analysis *analysis = culprits->analysis;
	const struct cpu_tally *tally;
	GHashTableIter iter;

	if (!analysis->duration_ns)
		return;
	if (!culprits->by_cpu) {
		for (guint i = 0; i < culprits->roots->len; i++)
			tally_at(culprits, i)->cost.per_second =
				(double)tally_at(culprits, i)->cost.wakeups * NSEC_PER_SEC /
				(double)analysis->duration_ns;
		return;
	}
	g_hash_table_iter_init(&iter, culprits->by_cpu);
	while (g_hash_table_iter_next(&iter, (void **)&tally, NULL))
		tally_at(culprits, tally->root)->cost.per_second +=
			(double)tally->wakeups * NSEC_PER_SEC /
			(double)analysis_covered_ns(analysis, tally->cpu);
}

static const struct process_identity *script_of(const struct culprits *culprits,
						const struct process_identity *process)
{
	const GPtrArray *lifetimes = culprits->analysis->names->processes->lifetimes;

	return process && process->lifetime->index < lifetimes->len ?
		       culprits->scripts[process->lifetime->index] :
		       NULL;
}

static struct culprit_key key_of_process(const struct culprits *culprits,
					 const struct process_identity *process)
{
	process = script_of(culprits, process) ?: process;
	return (struct culprit_key){
		.lifetime = process->lifetime->index + 1,
		.names = { process->name, process->command, process->cgroup },
	};
}

static struct culprit_key key_of_cause(const struct cause *cause)
{
	return (struct culprit_key){
		.names = { cause->object, cause->module, reason_names[cause->reason],
			   cause->instance },
	};
}

static const struct process_identity *process_of_root(const struct chain_root *root)
{
	return root->blamed ? root->blamed->holder : root->thread->process;
}

static struct culprit_key key_of_root(const struct culprits *culprits,
				      const struct chain_root *root)
{
	if (process_of_root(root))
		return key_of_process(culprits, process_of_root(root));
	if (root->blamed)
		return key_of_cause(root->blamed);
	return (struct culprit_key){ .tid = root->thread->tid };
}

static struct entry *entry_new(const struct culprit_key *key)
{
	struct entry *entry = g_new0(struct entry, 1);

	entry->key = *key;
	entry->culprit.parts = g_array_new(FALSE, FALSE, sizeof(struct culprit_part));
	return entry;
}

static struct entry *entry_of(struct culprits *culprits, const struct chain_root *root)
{
	const struct culprit_key key = key_of_root(culprits, root);
	struct entry *entry = g_hash_table_lookup(culprits->by_key, &key);

	if (entry)
		return entry;
	entry = entry_new(&key);
	if (key.lifetime)
		entry->culprit.process = script_of(culprits, process_of_root(root)) ?:
						 process_of_root(root);
	else if (key.tid)
		entry->culprit.thread = root->thread;
	g_hash_table_insert(culprits->by_key, &entry->key, entry);
	g_ptr_array_add(culprits->entries, entry);
	return entry;
}

static void cost_add(struct cost *sum, const struct cost *more)
{
	sum->wakeups += more->wakeups;
	sum->downstream += more->downstream;
	sum->ticks += more->ticks;
	sum->avoidable += more->avoidable;
	sum->per_second += more->per_second;
	sum->joules += more->joules;
}

/* Each kind of wake-up is divided by itself, so that no part has more of a kind than in all. */
static struct cost divide_cost(const struct cost *cost, const struct code_parts *parts, u32 index)
{
	struct cost part = {
		.downstream = code_part_of(parts, index, cost->downstream),
		.ticks = code_part_of(parts, index, cost->ticks),
		.avoidable = code_part_of(parts, index, cost->avoidable),
	};

	part.wakeups = part.downstream + part.ticks +
		       code_part_of(parts, index, cost->wakeups - cost->downstream - cost->ticks);
	part.per_second = cost->per_second * (double)part.wakeups / (double)cost->wakeups;
	return part;
}

static void add_root(struct culprits *culprits, const struct root_tally *tally)
{
	const struct chain_root *root = tally->root;
	struct entry *entry = entry_of(culprits, root);
	struct culprit_part part = { root->blamed ?: root->cause, root->site, .cost = tally->cost };
	GHashTableIter iter;
	void *woken;

	cost_add(&entry->culprit.cost, &tally->cost);
	if (script_of(culprits, process_of_root(root)))
		part.child = process_of_root(root)->lifetime->last->name ?: intern("a child");
	else if (!root->blamed)
		part.division = program_code_of_site(culprits->analysis, root->site);
	for (u32 i = 0; part.division && i < part.division->count; i++) {
		part.code = part.division->parts[i];
		part.cost = divide_cost(&tally->cost, part.division, i);
		if (part.cost.wakeups || part.cost.avoidable)
			g_array_append_val(entry->culprit.parts, part);
	}
	if (!part.division)
		g_array_append_val(entry->culprit.parts, part);
	if (!tally->woken || part.child)
		return;
	g_hash_table_iter_init(&iter, tally->woken);
	while (g_hash_table_iter_next(&iter, &woken, NULL))
		add_to_set(&entry->woken, woken);
}

static void add_energy(struct culprits *culprits)
{
	const struct analysis *analysis = culprits->analysis;
	const GArray *domains = energy_domains(analysis);
	const GPtrArray *accounts = energy_accounts(analysis);

	for (guint i = 0; i < domains->len; i++) {
		const struct energy_domain *domain = &g_array_index(domains, struct energy_domain,
								    i);

		if (!domain->is_counted || domain->method == SPLIT_NONE)
			continue;
		culprits->has_energy = true;
		for (guint j = 0; j < accounts->len; j++) {
			const struct account *account = accounts->pdata[j];
			struct culprit_key key;
			struct entry *entry;

			if (!account->root)
				continue;
			key = key_of_root(culprits, account->root);
			entry = g_hash_table_lookup(culprits->by_key, &key);
			if (entry)
				entry->joules[!!account->root->site] += energy_charged(analysis,
										       account, i);
		}
	}
}

/*
 * The energy of a culprit's timers goes to them by their wake-ups. The rest is work that no timer
 * brought, and must not be promised as the saving of one.
 */
static void divide_energy(struct entry *entry)
{
	static const struct cause own_work = { .reason = REASON_TASK };
	struct culprit *culprit = &entry->culprit;
	u64 wakeups[2] = { 0, 0 };

	for (guint i = 0; i < culprit->parts->len; i++)
		wakeups[!!culprit_part(culprit, i)->site] += culprit_part(culprit, i)->cost.wakeups;
	for (guint i = 0; i < culprit->parts->len; i++) {
		struct culprit_part *part = &g_array_index(culprit->parts, struct culprit_part, i);

		if (part->cost.wakeups)
			part->cost.joules = entry->joules[!!part->site] *
					    (double)part->cost.wakeups /
					    (double)wakeups[!!part->site];
	}
	for (int of_timers = 0; of_timers < 2; of_timers++) {
		const struct culprit_part rest = {
			.cause = culprit_is_program(culprit) ? &own_work :
							       culprit_part(culprit, 0)->cause,
			.cost.joules = entry->joules[of_timers],
		};

		if (!wakeups[of_timers] && rest.cost.joules > 0)
			g_array_append_val(culprit->parts, rest);
		culprit->cost.joules += entry->joules[of_timers];
	}
}

/* Parts without code are the same if they are the same call from the same place, or child. */
static int compare_code(const struct culprit_part *a, const struct culprit_part *b)
{
	const int order = g_strcmp0(a->code.code, b->code.code)		      ?:
				  g_strcmp0(a->code.code_at, b->code.code_at) ?:
				  g_strcmp0(a->child, b->child);

	if (order || a->code.code || a->child)
		return order;
	return g_strcmp0(a->cause->object, b->cause->object) ?:
		       g_strcmp0(a->cause->armed_at, b->cause->armed_at);
}

static int by_code_then_size(const void *first, const void *second)
{
	const struct culprit_part *a = first, *b = second;

	return compare_code(a, b) ?:
		       (a->cost.wakeups < b->cost.wakeups) - (a->cost.wakeups > b->cost.wakeups);
}

static void find_largest(struct culprit *culprit)
{
	g_array_sort(culprit->parts, by_code_then_size);
	for (guint i = 0; i < culprit->parts->len;) {
		struct culprit_part sum = *culprit_part(culprit, i++);

		while (i < culprit->parts->len && !compare_code(&sum, culprit_part(culprit, i))) {
			const struct culprit_part *part = culprit_part(culprit, i++);

			cost_add(&sum.cost, &part->cost);
			sum.has_other_instances |= part->cause->instance != sum.cause->instance;
		}
		if (!culprit->largest.cause || sum.cost.wakeups > culprit->largest.cost.wakeups)
			culprit->largest = sum;
	}
}

static int by_wakeups(const void *first, const void *second)
{
	const u64 a = (*(const struct culprit *const *)first)->cost.wakeups;
	const u64 b = (*(const struct culprit *const *)second)->cost.wakeups;

	return (a < b) - (a > b);
}

/* Per-CPU timers, say, may be the machine's main culprit together, and each a trifle by itself. */
static void fold_instances(struct culprits *culprits)
{
	struct entry *crowd;
	GHashTableIter iter;

	for (guint i = 0; i < culprits->entries->len; i++) {
		struct entry *entry = culprits->entries->pdata[i];
		struct culprit_key key = entry->key;

		key.names[3] = NULL;
		if (culprit_is_program(&entry->culprit) ||
		    names_count_instances(culprits->analysis->names, key.names[0], key.names[1],
					  NULL) <= FEW_INSTANCES) {
			g_ptr_array_add(culprits->folded, entry);
			continue;
		}
		crowd = g_hash_table_lookup(culprits->crowds, &key);
		if (!crowd) {
			crowd = entry_new(&key);
			g_hash_table_insert(culprits->crowds, &crowd->key, crowd);
			g_ptr_array_add(culprits->folded, crowd);
		}
		crowd->culprit.nr_instances += entry->key.names[3] != NULL;
		cost_add(&crowd->culprit.cost, &entry->culprit.cost);
		g_array_append_vals(crowd->culprit.parts, entry->culprit.parts->data,
				    entry->culprit.parts->len);
	}
	g_hash_table_iter_init(&iter, culprits->crowds);
	while (g_hash_table_iter_next(&iter, NULL, (void **)&crowd))
		find_largest(&crowd->culprit);
	g_ptr_array_sort(culprits->folded, by_wakeups);
}

static void finish(void *state)
{
	struct culprits *culprits = state;

	culprits->scripts = find_scripts(culprits->analysis);
	work_out_rates(culprits);
	for (guint i = 0; i < culprits->roots->len; i++) {
		struct root_tally *tally = tally_at(culprits, i);

		if (tally->cost.per_second >= MIN_PARTNER_PER_SECOND)
			tally->cost.avoidable += tally->joint_ticks;
		if (tally->root)
			add_root(culprits, tally);
	}
	add_energy(culprits);
	for (guint i = 0; i < culprits->entries->len; i++) {
		struct entry *entry = culprits->entries->pdata[i];

		divide_energy(entry);
		find_largest(&entry->culprit);
		entry->culprit.woken_threads = entry->woken ? g_hash_table_size(entry->woken) : 0;
	}
	g_ptr_array_sort(culprits->entries, by_wakeups);
	fold_instances(culprits);
}

const struct pass culprit_pass = {
	.create = create,
	.destroy = destroy,
	.needs_chains = true,
	.on_wakeup = on_wakeup,
	.finish = finish,
};

const GPtrArray *culprits_found(const struct analysis *analysis)
{
	const struct culprits *culprits = analysis_state(analysis, &culprit_pass);

	return culprits ? culprits->entries : NULL;
}

const GPtrArray *culprits_folded(const struct analysis *analysis)
{
	return ((const struct culprits *)analysis_state(analysis, &culprit_pass))->folded;
}

const struct culprit *culprit_of_site(const struct analysis *analysis,
				      const struct timer_site *site)
{
	const struct culprits *culprits = analysis_state(analysis, &culprit_pass);
	const struct culprit *culprit = NULL;
	struct culprit_key key;

	if (!culprits)
		return NULL;
	if (site->has_thread || site->process) {
		key = site->process ? key_of_process(culprits, site->process) :
				      (struct culprit_key){ .tid = site->site->tid };
		culprit = g_hash_table_lookup(culprits->by_key, &key);
	}
	key = key_of_cause(site->shared_cause);
	culprit = culprit ?: g_hash_table_lookup(culprits->crowds, &key);
	key = key_of_cause(site->cause);
	return culprit ?: g_hash_table_lookup(culprits->by_key, &key);
}

const struct culprit *culprit_of_root(const struct analysis *analysis,
				      const struct chain_root *root)
{
	const struct culprits *culprits = analysis_state(analysis, &culprit_pass);
	const struct culprit_key key = key_of_root(culprits, root);
	struct culprit_key shared = key;

	shared.names[3] = NULL;
	return g_hash_table_lookup(culprits->crowds, &shared) ?:
		       g_hash_table_lookup(culprits->by_key, &key);
}

bool culprits_have_energy(const struct analysis *analysis)
{
	return ((const struct culprits *)analysis_state(analysis, &culprit_pass))->has_energy;
}
