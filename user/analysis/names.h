/* SPDX-License-Identifier: GPL-2.0 */
/* The threads, timer sites and causes of one analysis, each made at its first mention. */
#ifndef PWR_ANALYSIS_NAMES_H
#define PWR_ANALYSIS_NAMES_H

#include "analysis/facts.h"

#define NAMES_CACHE 256

/* The context in which something happened. Naming it as a cause is left until that matters. */
struct origin {
	enum {
		ORIGIN_NONE,
		ORIGIN_THREAD,
		ORIGIN_TIMER,
		ORIGIN_IRQ,
		ORIGIN_VECTOR,
		ORIGIN_UNTRACED_IRQ, /* known only because it woke a thread */
		ORIGIN_SELF
	} kind;
	u32 id; /* of the interrupt or vector */
	union {
		const struct thread *thread;
		struct timer_site *site;
		const char *irq_name;
		const struct chain *chain; /* of an IPI, while it is handled; or NULL */
	};
	union {
		u64 irq_handler; /* or the function that an IPI runs */
		const struct work *work; /* see thread_serves() */
	};
};

/* A thread, with what the replay keeps of it. */
struct known_thread {
	struct thread thread;
	struct known_thread *successor; /* after a change to its process, or NULL */
	bool is_runnable; /* as last told to the passes */
	bool was_blocked; /* it last left a CPU to wait uninterruptibly, as for a file */
	bool is_woken; /* it was woken and has not run since; the rest describes that waking */
	u32 woken_from_cpu;
	s64 woken_ns;
	struct origin waker;
	const struct work *running_work; /* that it has started and not ended, or NULL */
	const struct work *latest_work; /* that, or the last one, or the one it was woken for */
};

/* The work item that answers for what a kernel worker does just now. NULL for other threads. */
static inline const struct work *thread_serves(const struct thread *thread)
{
	const struct work *work = ((const struct known_thread *)thread)->latest_work;

	return work && thread_is_kernel_worker(thread) ? work : NULL;
}

/* The instances that were seen of one callback. */
struct callback_instances {
	const char *object;
	const char *module;
	GHashTable *names; /* a set */
	const char *first;
};

/* Text for people gives a callback with more instances than this one row for all of them. */
#define FEW_INSTANCES 4

struct names {
	const struct result *result;
	struct symbols *symbols;
	struct processes *processes;
	s64 now_ns; /* how far the replay has come; threads and sites are found as of then */
	GPtrArray *threads; /* of struct known_thread, by index */
	GPtrArray *sites; /* of struct timer_site, by index */
	GPtrArray *notes; /* why some names are missing */
	GHashTable *threads_by_tid;
	GHashTable *sites_by_id;
	GHashTable *causes;
	GHashTable *callbacks; /* a set of struct callback_instances */
	GHashTable *roots; /* see replay/roots.h; NULL before the first */
	GHashTable *works; /* a set of struct work; likewise */
	struct known_thread *recent_threads[NAMES_CACHE];
	struct {
		u32 id;
		struct timer_site *site;
	} recent_sites[NAMES_CACHE];
};

/* NULL with *error set. */
struct names *names_new(const struct result *result, struct symbols *symbols, GError **error);
void names_free(struct names *names);

/* A tid that was seen before now means another thread. */
struct known_thread *names_new_thread(struct names *names, u32 tid);
struct known_thread *names_find_thread(struct names *names, u32 tid);
struct timer_site *names_find_site(struct names *names, u32 id);
/* The same thread as of time_ns, which must not be before that of an earlier call. */
struct known_thread *names_renew_thread(struct names *names, struct known_thread *known,
					s64 time_ns);
/* A pid of 0 changes nothing. */
void names_set_pid(struct names *names, struct known_thread *known, u32 pid);
/* After the replay: gives each thread its last name, in all of its identities. */
void names_finish(struct names *names);

static inline struct known_thread *names_thread(struct names *names, u32 tid)
{
	struct known_thread *recent = names->recent_threads[tid % NAMES_CACHE];

	if (G_LIKELY(recent && recent->thread.tid == tid) &&
	    !process_is_outdated(recent->thread.process, names->now_ns))
		return recent;
	return names_find_thread(names, tid);
}

static inline struct timer_site *names_site(struct names *names, u32 id)
{
	struct timer_site *recent = names->recent_sites[id % NAMES_CACHE].site;

	if (G_LIKELY(recent && names->recent_sites[id % NAMES_CACHE].id == id) &&
	    !process_is_outdated(recent->process, names->now_ns))
		return recent;
	return names_find_site(names, id);
}

/* After the replay: how many instances a callback has, and if first is not NULL, one of them. */
u32 names_count_instances(const struct names *names, const char *object, const char *module,
			  const char **first);

/*
 * The one shared object that equals cause. Strings are compared by address, so they must be
 * interned; detail may also be a literal.
 */
const struct cause *names_cause(struct names *names, const struct cause *cause);

#endif
