// SPDX-License-Identifier: GPL-2.0
#include "capture/inspection/inspector.h"

#include <signal.h>

#include "capture/inspection/burst_child.h"

/* CPU time: so much at once, and a further part of the time that passes. */
#define BUDGET_NS ((s64)(200 * NSEC_PER_MSEC))
#define BUDGET_REFILL 200
/* For a process whose timers do not explain its rate. The last burst is not counted. */
#define MOST_BURSTS 3
/* When a process's rate changes by this factor, other timers may be behind it. */
#define RATE_CHANGE 2
#define MAX_SUBJECTS 4096
#define MAX_CHILDREN 32
#define WAIT_STEP_US 5000
/* A wait may outlast so many stuck processes. */
#define MOST_STALLS 3

/* A process that has been looked at. */
struct subject {
	u64 program_ns;
	u64 from_ns; /* these two are as when its present inspection began */
	double per_second;
	u32 bursts;
	enum burst_outcome outcome;
	bool is_banned; /* it cost a child */
	u64 looked_ns;

	GBytes *answer; /* left encoded, so that the reader interns no name */
	bool answer_has_timers;
	bool is_written;
};

struct inspector {
	void (*let_go)(void *context);
	void *context;
	GHashTable *subjects; /* by pid */
	GPtrArray *children; /* of struct burst_child, the oldest first */
	guint nr_written_children;
	struct burst_child *child; /* the one that takes bursts, or NULL */
	bool awaits_burst;
	s64 budget_ns;
	u64 refilled_ns;
	bool has_capture_ended;
};

static void free_subject(void *subject)
{
	g_bytes_unref(((struct subject *)subject)->answer);
	g_free(subject);
}

struct inspector *inspector_new(void (*let_go)(void *context), void *context)
{
	const struct inspector inspector = {
		.let_go = let_go,
		.context = context,
		.subjects = g_hash_table_new_full(NULL, NULL, NULL, free_subject),
		.children = g_ptr_array_new_with_free_func((GDestroyNotify)burst_child_free),
		.budget_ns = BUDGET_NS,
	};

	return g_memdup2(&inspector, sizeof(inspector));
}

void inspector_free(struct inspector *inspector)
{
	g_ptr_array_unref(inspector->children);
	g_hash_table_unref(inspector->subjects);
	g_free(inspector);
}

/* NULL unless it was looked at while it ran the same program. */
static struct subject *find_subject(const struct inspector *inspector,
				    const struct hot_process *process)
{
	struct subject *subject = g_hash_table_lookup(inspector->subjects,
						      GUINT_TO_POINTER(process->pid));

	return subject && subject->program_ns == process->program_ns ? subject : NULL;
}

static struct subject *count_burst(struct inspector *inspector, const struct hot_process *process,
				   u64 time_ns)
{
	struct subject *subject = find_subject(inspector, process);

	if (!subject) {
		subject = g_new0(struct subject, 1);
		subject->program_ns = process->program_ns;
		g_hash_table_insert(inspector->subjects, GUINT_TO_POINTER(process->pid), subject);
	}
	if (subject->from_ns != process->from_ns)
		subject->bursts = 0;
	if (!subject->bursts++) {
		subject->from_ns = process->from_ns;
		subject->per_second = process->per_second;
	}
	subject->looked_ns = time_ns;
	return subject;
}

/* A process that has since exited or failed keeps the names that it had. */
static void keep_answer(struct subject *subject, const void *bytes, size_t size, bool has_timers)
{
	if (subject->answer_has_timers && !has_timers)
		return;
	g_bytes_unref(subject->answer);
	subject->answer = g_bytes_new(bytes, size);
	subject->answer_has_timers = has_timers;
	subject->is_written = false;
}

static void take_answers(struct inspector *inspector, const struct burst *burst)
{
	inspector->budget_ns -= burst->spent_ns;
	for (u32 i = 0; i < MIN(burst->count, MAX_BURST_PROCESSES); i++) {
		const struct burst_slot *slot = &burst->slots[i];
		struct subject *subject;

		if (slot->outcome == OUTCOME_NONE)
			continue;
		subject = count_burst(inspector, &slot->process, burst->time_ns);
		subject->outcome = slot->outcome;
		keep_answer(subject, slot->answer, MIN(slot->answer_bytes, sizeof(slot->answer)),
			    subject->outcome > OUTCOME_NO_TIMERS);
	}
}

static void ban(struct inspector *inspector, const struct hot_process *process, u64 time_ns,
		const char *why)
{
	struct subject *subject = count_burst(inspector, process, time_ns);
	g_autoptr(GByteArray) bytes = inspected_process_encode(&(struct inspected_process){
		process->pid, process->from_ns, time_ns, .why_not = why });

	subject->is_banned = true;
	keep_answer(subject, bytes->data, bytes->len, false);
}

static void request(struct inspector *inspector, const GArray *wanted, u64 time_ns, bool is_last)
{
	if (!wanted->len || inspector->budget_ns <= 0)
		return;
	if (!inspector->child && inspector->children->len < MAX_CHILDREN) {
		inspector->child = burst_child_start(inspector->let_go, inspector->context);
		if (inspector->child)
			g_ptr_array_add(inspector->children, inspector->child);
	}
	if (!inspector->child)
		return;
	burst_child_request(inspector->child, wanted, time_ns, inspector->budget_ns, is_last);
	inspector->awaits_burst = true;
}

static void replace_child(struct inspector *inspector, const struct burst *burst, const char *why)
{
	g_autoptr(GArray) rest = g_array_new(false, false, sizeof(struct hot_process));

	burst_child_kill(g_steal_pointer(&inspector->child));
	for (u32 i = 0; i < MIN(burst->count, MAX_BURST_PROCESSES); i++) {
		if (i == burst->current)
			ban(inspector, &burst->slots[i].process, burst->time_ns, why);
		else if (burst->slots[i].outcome == OUTCOME_NONE)
			g_array_append_val(rest, burst->slots[i].process);
	}
	request(inspector, rest, burst->time_ns, burst->is_last);
}

bool inspector_poll(struct inspector *inspector)
{
	const struct burst *burst;
	const char *failure;

	if (!inspector->awaits_burst)
		return true;
	burst = inspector->child->burst;
	/* In this order, because after its last burst a child ends without having failed. */
	failure = burst_child_failure(inspector->child);
	if (burst->is_running && !failure)
		return false;
	inspector->awaits_burst = false;
	take_answers(inspector, burst);
	if (burst->is_running)
		replace_child(inspector, burst, failure);
	else if (burst->is_last)
		inspector->child = NULL;
	return !inspector->awaits_burst;
}

static bool is_asked_to_end(void)
{
	sigset_t pending;

	return !sigpending(&pending) &&
	       (sigismember(&pending, SIGINT) || sigismember(&pending, SIGTERM));
}

void inspector_wait(struct inspector *inspector)
{
	s64 then_us = g_get_monotonic_time();
	double stalls = 0;

	/* Each child has a patience of its own, so the wait is counted in those. */
	while (!inspector_poll(inspector) && !is_asked_to_end() && stalls < MOST_STALLS) {
		const s64 now_us = g_get_monotonic_time();

		stalls += (double)(now_us - then_us) / burst_child_patience_us(inspector->child);
		then_us = now_us;
		g_usleep(WAIT_STEP_US);
	}
	if (!inspector->awaits_burst)
		return;
	inspector->awaits_burst = false;
	take_answers(inspector, inspector->child->burst);
	burst_child_kill(g_steal_pointer(&inspector->child));
}

/* If it goes on with the subject's present inspection, process gets that one's from_ns. */
static bool needs_look(const struct inspector *inspector, const struct subject *subject,
		       struct hot_process *process, bool is_last)
{
	if (!subject)
		return g_hash_table_size(inspector->subjects) < MAX_SUBJECTS;
	if (process->per_second > RATE_CHANGE * subject->per_second ||
	    process->per_second * RATE_CHANGE < subject->per_second)
		return true;
	process->from_ns = subject->from_ns;
	/* Further tries leave some of the budget to processes that turn hot later. */
	return subject->outcome != OUTCOME_EXPLAINED &&
	       (is_last || (subject->bursts < MOST_BURSTS && inspector->budget_ns > BUDGET_NS / 4));
}

static bool can_have_names(const struct subject *subject)
{
	return !subject || (!subject->is_banned && subject->outcome != OUTCOME_NO_RUNTIME);
}

/*
 * How many processes have had their looks, and are about as hot as this rate or hotter. In a crowd of
 * equals, the order changes by chance, which is no reason to look at ever more of them.
 */
static guint count_rivals(const struct inspector *inspector, const GArray *hot, double per_second)
{
	guint count = 0;

	for (guint i = 0; i < hot->len; i++) {
		const struct hot_process *process = &g_array_index(hot, struct hot_process, i);
		const struct subject *subject = find_subject(inspector, process);

		if (process->per_second * RATE_CHANGE < per_second)
			break;
		count += subject && can_have_names(subject);
	}
	return count;
}

static bool is_child(const struct inspector *inspector, u32 pid)
{
	for (guint i = 0; i < inspector->children->len; i++)
		if (((struct burst_child *)inspector->children->pdata[i])->child.pid == (pid_t)pid)
			return true;
	return false;
}

static void refill_budget(struct inspector *inspector, u64 time_ns)
{
	const s64 earned_ns = (s64)((time_ns - inspector->refilled_ns) / BUDGET_REFILL);

	inspector->budget_ns = MIN(inspector->budget_ns + earned_ns, BUDGET_NS);
	inspector->refilled_ns = time_ns;
}

void inspector_begin_burst(struct inspector *inspector, const GArray *hot, u64 time_ns,
			   bool is_last)
{
	g_autoptr(GArray) wanted = g_array_new(false, false, sizeof(struct hot_process));
	guint nr_newcomers = 0;
	bool has_room = true;

	refill_budget(inspector, time_ns);
	for (guint i = 0; i < hot->len && wanted->len < MAX_BURST_PROCESSES; i++) {
		struct hot_process process = g_array_index(hot, struct hot_process, i);
		const struct subject *subject = find_subject(inspector, &process);

		if (is_child(inspector, process.pid))
			continue;
		if (!subject && has_room)
			has_room = count_rivals(inspector, hot, process.per_second) <
				   MAX_BURST_PROCESSES;
		if (!(subject || has_room) || !can_have_names(subject) ||
		    !needs_look(inspector, subject, &process, is_last))
			continue;
		/* A first name is worth more than a better one for a hotter process. */
		g_array_insert_val(wanted, subject ? wanted->len : nr_newcomers++, process);
	}
	if (inspector->has_capture_ended)
		inspector->budget_ns = MAX(inspector->budget_ns,
					   MIN(nr_newcomers * USUAL_PROCESS_NS, BUDGET_NS));
	request(inspector, wanted, time_ns, is_last);
}

void inspector_end_capture(struct inspector *inspector)
{
	inspector->has_capture_ended = true;
	inspector_wait(inspector);
}

void inspector_write(struct inspector *inspector, struct writer *writer, bool all)
{
	const GPtrArray *children = inspector->children;
	struct subject *subject;
	GHashTableIter iter;

	for (guint i = all ? 0 : inspector->nr_written_children; i < children->len; i++)
		writer_reader_child(writer, ((struct burst_child *)children->pdata[i])->child.pid);
	inspector->nr_written_children = children->len;
	g_hash_table_iter_init(&iter, inspector->subjects);
	while (g_hash_table_iter_next(&iter, NULL, (void **)&subject)) {
		if (all || !subject->is_written)
			writer_chunk(writer, CHUNK_INSPECTIONS,
				     g_bytes_get_data(subject->answer, NULL),
				     g_bytes_get_size(subject->answer));
		subject->is_written = true;
	}
}

static gboolean is_older(void *pid, void *subject, void *time_ns)
{
	return ((const struct subject *)subject)->looked_ns < *(const u64 *)time_ns;
}

void inspector_forget_processes(struct inspector *inspector, u64 time_ns)
{
	g_hash_table_foreach_remove(inspector->subjects, is_older, &time_ns);
}

void inspector_forget_children(struct inspector *inspector, u64 time_ns)
{
	for (guint i = inspector->children->len; i-- > 0;) {
		const struct burst_child *child = inspector->children->pdata[i];

		if (child != inspector->child && burst_child_ended_before(child, time_ns))
			g_ptr_array_remove_index(inspector->children, i);
	}
	inspector->nr_written_children = 0;
}
