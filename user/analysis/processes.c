// SPDX-License-Identifier: GPL-2.0
#include "analysis/processes.h"

#include "base/cgroup_path.h"
#include "base/text.h"
#include "trace/readings/process_changes.h"

/*
 * The module times a fork's record and the event for its main thread by two clocks, which may differ
 * a little. So a pid means its new process from slightly before the record; none is reused so fast.
 */
#define CLOCK_ERROR_NS ((s64)NSEC_PER_MSEC / 4)

/* Terminal cells that a command gets in a sentence. */
#define COMMAND_WIDTH 80

static struct process_lifetime *lifetime_in(GHashTable *by_pid, u32 pid)
{
	return g_hash_table_lookup(by_pid, GUINT_TO_POINTER(pid));
}

/* A process of which only the pid is known. */
static struct process_lifetime *add_lifetime(struct processes *processes, u32 pid, s64 from_ns)
{
	struct process_lifetime *lifetime = g_new0(struct process_lifetime, 1);
	struct process_identity *identity = g_new0(struct process_identity, 1);

	*identity = (struct process_identity){ pid, .lifetime = lifetime, .until_ns = G_MAXINT64 };
	*lifetime = (struct process_lifetime){
		.index = processes->lifetimes->len,
		.began_ns = G_MININT64,
		.ended_ns = G_MAXINT64,
		.first = identity,
		.last = identity,
		.current = identity,
		.from_ns = from_ns,
		.recorded_ns = G_MININT64,
	};
	g_ptr_array_add(processes->lifetimes, lifetime);
	return lifetime;
}

static void free_lifetime(void *element)
{
	struct process_lifetime *lifetime = element;

	while (lifetime->first) {
		struct process_identity *identity = lifetime->first;

		lifetime->first = identity->next;
		g_free(identity);
	}
	g_free(lifetime);
}

/* Returns a copy of identity that takes over from it at time_ns. */
static struct process_identity *split(struct process_identity *identity, s64 time_ns)
{
	struct process_identity *later = g_memdup2(identity, sizeof(*identity));

	identity->until_ns = time_ns;
	identity->next = later;
	if (identity->lifetime->last == identity)
		identity->lifetime->last = later;
	return later;
}

struct loader {
	struct processes *processes;
	GHashTable *latest; /* pid -> its last lifetime so far */
	GHashTable *by_cgroup; /* path -> an identity in it, so that a path is parsed once */
	bool is_import; /* which stores only each process's first name; its events tell the rest */
};

static void set_cgroup(struct loader *loader, struct process_identity *identity, const char *path)
{
	const struct process_identity *peer = g_hash_table_lookup(loader->by_cgroup, path);
	g_autofree char *unit = path && !peer ? cgroup_unit(path) : NULL;
	g_autofree char *container = path && !peer ? cgroup_container(path) : NULL;

	identity->cgroup = path;
	identity->unit = peer ? peer->unit : intern_passing(unit);
	identity->container = peer ? peer->container : intern_passing(container);
	g_hash_table_insert(loader->by_cgroup, (void *)path, identity);
}

static struct process_lifetime *begin_recorded(struct loader *loader,
					       const struct process_change *change, s64 time_ns)
{
	struct process_lifetime *before = lifetime_in(loader->latest, change->pid);
	const struct process_lifetime *parent = lifetime_in(loader->latest, change->parent);
	const bool is_fork = change->kind == PWR_PROCESS_FORK;
	struct process_lifetime *lifetime =
		add_lifetime(loader->processes, change->pid,
			     is_fork || before ? time_ns - CLOCK_ERROR_NS : G_MININT64);

	lifetime->recorded_ns = time_ns;
	lifetime->awaits_fork = is_fork;
	if (is_fork) {
		lifetime->began_ns = time_ns;
		lifetime->parent = parent && parent != before ? parent->last : NULL;
	}
	if (before)
		before->next = lifetime;
	else
		g_hash_table_insert(loader->processes->by_pid, GUINT_TO_POINTER(change->pid),
				    lifetime);
	g_hash_table_insert(loader->latest, GUINT_TO_POINTER(change->pid), lifetime);
	return lifetime;
}

static void load_change(struct loader *loader, const struct process_change *change, s64 time_ns)
{
	struct process_lifetime *lifetime = lifetime_in(loader->latest, change->pid);
	const char *name = intern_passing(change->name), *cgroup = intern_passing(change->cgroup);
	struct process_identity *identity;
	const char *command;
	bool is_first_state = false;

	if (change->kind == PWR_PROCESS_EXIT) {
		lifetime = lifetime ?: begin_recorded(loader, change, time_ns);
		lifetime->ended_ns = MIN(lifetime->ended_ns, time_ns);
		return;
	}
	if (!lifetime || lifetime->ended_ns != G_MAXINT64 || change->kind == PWR_PROCESS_FORK) {
		lifetime = begin_recorded(loader, change, time_ns);
		/* Any other change says nothing of what came before it. */
		is_first_state = change->kind == PWR_PROCESS_FORK || change->kind == PROCESS_FOUND;
	}
	identity = lifetime->last;
	command = process_change_keeps_command(change) ? identity->command :
							 intern_passing(change->command);
	if (identity->is_recorded && identity->parent == change->parent && identity->name == name &&
	    identity->command == command && identity->cgroup == cgroup)
		return;
	if (!is_first_state)
		identity = split(identity, time_ns);
	identity->parent = change->parent;
	identity->name = name;
	identity->command = command;
	identity->is_recorded = !loader->is_import;
	set_cgroup(loader, identity, cgroup);
}

/*
 * /proc lists processes by pid, so a parent may come after its child. Each process in turn is
 * followed up to one that an earlier walk has passed. Only a damaged result leads back to the same
 * walk, and that link is left out.
 */
static void link_found_parents(struct processes *processes)
{
	g_autofree u32 *walk_of = g_new0(u32, processes->lifetimes->len + 1);

	for (u32 walk = 1; walk <= processes->lifetimes->len; walk++) {
		struct process_lifetime *child = processes->lifetimes->pdata[walk - 1];

		while (child && !walk_of[child->index]) {
			struct process_lifetime *parent = child->parent ?
								  child->parent->lifetime :
								  lifetime_in(processes->by_pid,
									      child->first->parent);

			walk_of[child->index] = walk;
			if (parent && walk_of[parent->index] == walk)
				child->parent = NULL;
			else if (parent && !child->parent && parent->from_ns == G_MININT64)
				child->parent = parent->first;
			child = child->parent ? parent : NULL;
		}
	}
}

struct processes *processes_load(const struct result *result, GError **error)
{
	bool is_cut;
	g_autoptr(GArray) changes = process_changes_read(result, &is_cut, error);
	g_autoptr(GHashTable) latest = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) by_cgroup = g_hash_table_new(NULL, NULL);
	struct loader loader = { NULL, latest, by_cgroup, result_is_import(result) };
	struct processes *processes;

	if (!changes)
		return NULL;
	processes = g_new0(struct processes, 1);
	processes->lifetimes = g_ptr_array_new_with_free_func(free_lifetime);
	processes->by_pid = g_hash_table_new(NULL, NULL);
	processes->has_records = changes->len && !loader.is_import;
	processes->is_cut = is_cut;
	loader.processes = processes;
	for (guint i = 0; i < changes->len; i++) {
		const struct process_change *change = &g_array_index(changes, struct process_change,
								     i);

		load_change(&loader, change, (s64)(change->time_ns - result->header.start_ns));
	}
	link_found_parents(processes);
	return processes;
}

void processes_free(struct processes *processes)
{
	g_hash_table_unref(processes->by_pid);
	g_ptr_array_unref(processes->lifetimes);
	g_free(processes);
}

/* Makes pid mean a process that the result has no record of. later is the next that has the pid. */
static struct process_lifetime *begin_unrecorded(struct processes *processes, u32 pid,
						 struct process_lifetime *later)
{
	struct process_lifetime *lifetime = add_lifetime(processes, pid, G_MININT64);

	lifetime->next = later;
	g_hash_table_insert(processes->by_pid, GUINT_TO_POINTER(pid), lifetime);
	return lifetime;
}

/* NULL if the first process that is known to have this pid begins later. */
static struct process_lifetime *reach(struct processes *processes, u32 pid, s64 time_ns)
{
	struct process_lifetime *lifetime = lifetime_in(processes->by_pid, pid);

	while (lifetime && lifetime->next && lifetime->next->from_ns <= time_ns) {
		lifetime = lifetime->next;
		g_hash_table_insert(processes->by_pid, GUINT_TO_POINTER(pid), lifetime);
	}
	return lifetime && lifetime->from_ns <= time_ns ? lifetime : NULL;
}

static struct process_identity *advance(struct process_lifetime *lifetime, s64 time_ns)
{
	while (lifetime->current->next && lifetime->current->until_ns <= time_ns)
		lifetime->current = lifetime->current->next;
	return lifetime->current;
}

const struct process_identity *processes_find(const struct processes *processes, u32 pid,
					      s64 time_ns)
{
	const struct process_lifetime *lifetime = lifetime_in(processes->by_pid, pid);
	const struct process_identity *identity;

	while (lifetime && lifetime->next && lifetime->next->from_ns <= time_ns)
		lifetime = lifetime->next;
	if (!lifetime || lifetime->from_ns > time_ns)
		return NULL;
	for (identity = lifetime->first; identity->next && identity->until_ns <= time_ns;)
		identity = identity->next;
	return identity->is_recorded ? identity : NULL;
}

const struct process_identity *process_later(const struct process_identity *process, s64 time_ns)
{
	return advance(process->lifetime, time_ns);
}

const struct process_identity *processes_at(struct processes *processes, u32 pid, s64 time_ns)
{
	struct process_lifetime *lifetime;

	if (!pid)
		return NULL;
	lifetime = reach(processes, pid, time_ns);
	if (!lifetime)
		lifetime = begin_unrecorded(processes, pid, lifetime_in(processes->by_pid, pid));
	return advance(lifetime, time_ns);
}

void processes_see_fork(struct processes *processes, u32 pid, const struct process_identity *parent,
			s64 time_ns)
{
	struct process_lifetime *lifetime = reach(processes, pid, time_ns);

	/* The module writes its record of a process just before the event for its main thread. */
	if (lifetime && lifetime->awaits_fork && lifetime->ended_ns >= time_ns) {
		lifetime->awaits_fork = false;
		return;
	}
	/* If that record was lost, what is recorded later is still of this process. */
	if (lifetime && lifetime->recorded_ns > time_ns && lifetime->began_ns == G_MININT64) {
		lifetime->began_ns = time_ns;
		return;
	}
	lifetime = begin_unrecorded(processes, pid,
				    lifetime ? lifetime->next :
					       lifetime_in(processes->by_pid, pid));
	lifetime->began_ns = time_ns;
	lifetime->parent = parent;
	lifetime->first->parent = parent ? parent->pid : 0;
}

void processes_see_name(const struct process_identity *process, const char *name, s64 time_ns)
{
	struct process_identity *identity = advance(process->lifetime, time_ns);

	if (identity->is_recorded || identity->name == name)
		return;
	if (identity->name)
		identity = split(identity, time_ns);
	identity->name = name;
}

void processes_see_exit(const struct process_identity *process, s64 time_ns)
{
	if (!process->is_recorded)
		process->lifetime->ended_ns = MIN(process->lifetime->ended_ns, time_ns);
}

/* Folders say least, and would push out the name of a script, which tells interpreters apart. */
char *process_short_command(const char *command, size_t width)
{
	g_autofree char *printable = text_printable(command, "");
	g_auto(GStrv) words = g_strsplit(printable, " ", -1);

	for (char **word = words; *word && text_width(printable) > width; word++) {
		const char *slash = strrchr(*word, '/');

		if (**word != '/' || !slash[1])
			continue;
		memmove(*word, slash + 1, strlen(slash));
		g_free(printable);
		printable = g_strjoinv(" ", words);
	}
	return text_cut(printable, width);
}

char *process_describe(const struct process_identity *process)
{
	/* A container's own scope only repeats its id, at five times the length. */
	const bool names_unit = process->unit &&
				!(process->container && strstr(process->unit, process->container));
	g_autofree char *unit = names_unit ? text_name(process->unit) : NULL;
	g_autofree char *program = process->command ?
					   process_short_command(process->command, COMMAND_WIDTH) :
					   text_name(process->name ?: "an unnamed process");
	GString *text = g_string_new(NULL);

	if (process->container)
		g_string_append_printf(text, "container %s%s", process->container,
				       unit ? ", " : ": ");
	if (unit)
		g_string_append_printf(text, "%s: ", unit);
	g_string_append_printf(text, "%s (pid %u)", program, process->pid);
	return g_string_free(text, FALSE);
}
