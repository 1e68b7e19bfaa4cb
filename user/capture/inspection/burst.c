// SPDX-License-Identifier: GPL-2.0
#include "capture/inspection/burst.h"

#include <sys/eventfd.h>
#include <time.h>
#include <unistd.h>

#include "base/sysfs.h"
#include "symbols/runtimes/inspection.h"

/* These are looked at in turn, and share their pauses. */
#define GROUP_SIZE 8U
#define LEAST_LOOKS 8
#define MOST_LOOKS 16
#define MOST_LAST_LOOKS 40
/* A name counts only once it repeats, so fewer looks than this would be wasted. */
#define LOOKS_FOR_A_NAME 2
#define SHORTEST_PAUSE_US 3000
#define LONGEST_PAUSE_US 13000
/* In one burst, so that a process that is dear to read leaves time for the others. */
#define PROCESS_BUDGET_NS ((s64)(60 * NSEC_PER_MSEC))
/* Each holds a cache, and maps the symbol tables of its runtime. */
#define MAX_KEPT_INSPECTIONS 8
/* A thread with less of its process's expiries is not worth further looks. */
#define MINOR_THREAD 0.1

/*
 * Reading a small file of /proc takes under 15 us on hardware, and 30 to 500 us when emulated. An
 * emulator slows a look by more than that, because it must translate code that runs only once.
 */
#define ORDINARY_READ_NS 15000
#define READ_NS_PER_SLOWNESS 1000
#define TIMED_READS 16
#define TIMED_ROUNDS 4
#define MAX_SLOWNESS 100

/* An inspection that the next burst may go on with. */
struct kept {
	u32 pid;
	u64 from_ns;
	struct inspection *inspection;
};

struct looker {
	struct burst *burst;
	s64 counted_ns; /* the CPU time up to here is in burst->spent_ns */
	GArray *kept;
	u32 next; /* the first slot that still waits for its turn */
};

struct member {
	struct burst_slot *slot;
	struct inspection *inspection; /* NULL once its outcome is stored */
	s64 spent_ns;
	u32 looks;
};

static s64 cpu_time_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
	return now.tv_sec * (s64)NSEC_PER_SEC + now.tv_nsec;
}

static s64 time_one_read_ns(void)
{
	const s64 start_ns = cpu_time_ns();

	for (u32 i = 0; i < TIMED_READS; i++)
		g_free(sysfs_text("/proc/self/statm"));
	return (cpu_time_ns() - start_ns) / TIMED_READS;
}

/* The quickest round counts, because the first also pays for the page faults that follow a fork. */
static u32 measure_slowness(void)
{
	s64 read_ns = G_MAXINT64;

	for (u32 round = 0; round < TIMED_ROUNDS; round++) {
		const s64 round_ns = time_one_read_ns();

		read_ns = MIN(read_ns, round_ns);
	}
	return CLAMP((read_ns - ORDINARY_READ_NS) / READ_NS_PER_SLOWNESS, 1, MAX_SLOWNESS);
}

/* Charges the CPU time since the last step, and returns it. */
static s64 begin_step(struct looker *looker, const struct burst_slot *slot)
{
	struct burst *burst = looker->burst;
	const s64 now_ns = cpu_time_ns(),
		  spent_ns = (now_ns - looker->counted_ns) / burst->slowness;

	looker->counted_ns = now_ns;
	burst->spent_ns += spent_ns;
	burst->progress_us = g_get_monotonic_time();
	burst->current = slot ? slot - burst->slots : NO_SLOT;
	return spent_ns;
}

static s64 end_step(struct looker *looker)
{
	return begin_step(looker, NULL);
}

static s64 budget_left_ns(const struct looker *looker)
{
	return looker->burst->allowed_ns - looker->burst->spent_ns;
}

static void answer(struct looker *looker, struct burst_slot *slot, struct inspected_process found,
		   enum burst_outcome outcome)
{
	g_autoptr(GByteArray) bytes = NULL;

	found.pid = slot->process.pid;
	found.from_ns = slot->process.from_ns;
	found.time_ns = looker->burst->time_ns;
	bytes = inspected_process_encode(&found);
	slot->answer_bytes = MIN(bytes->len, sizeof(slot->answer));
	memcpy(slot->answer, bytes->data, slot->answer_bytes);
	slot->outcome = outcome;
}

static double rate_of_thread(const GArray *rates, u32 tid)
{
	double sum = 0;

	for (guint i = 0; i < rates->len; i++)
		if (g_array_index(rates, struct code_rate, i).tid == tid)
			sum += g_array_index(rates, struct code_rate, i).per_second;
	return sum;
}

/* Threads without a timer may be the runtime's own, so the busiest alone must have one. */
static enum burst_outcome judge(const struct hot_process *process, const GArray *rates)
{
	const double shared = rate_of_thread(rates, 0);
	double without_timers = 0;

	if (!rates->len || g_array_index(rates, struct code_rate, 0).per_second <= 0)
		return OUTCOME_NO_TIMERS;
	for (u32 i = 0; i < process->nr_threads; i++) {
		const double own = rate_of_thread(rates, process->tids[i]);
		const double real = process->thread_rates[i];

		if (own <= 0)
			without_timers += real;
		else if (real >= MINOR_THREAD * process->per_second &&
			 !timers_explain(own, real, true))
			return OUTCOME_PARTLY_EXPLAINED;
	}
	return without_timers < process->per_second / 2 ||
			       timers_explain(shared, without_timers, false) ?
		       OUTCOME_EXPLAINED :
		       OUTCOME_PARTLY_EXPLAINED;
}

static GArray *timers_of(const GArray *rates)
{
	GArray *timers = g_array_new(false, false, sizeof(struct inspected_timer));

	for (guint i = 0; i < MIN(rates->len, MAX_INSPECTED_TIMERS); i++) {
		const struct code_rate *rate = &g_array_index(rates, struct code_rate, i);
		const struct program_code *code = &rate->code;
		const struct inspected_timer timer = {
			code->function, code->file, code->line,	      code->address,
			code->api,	rate->tid,  rate->per_second,
		};

		if (timer.per_second > 0)
			g_array_append_val(timers, timer);
	}
	return timers;
}

static void conclude(struct looker *looker, struct member *member)
{
	struct inspection *inspection = g_steal_pointer(&member->inspection);
	const struct hot_process *process = &member->slot->process;
	const struct kept kept = { process->pid, process->from_ns, inspection };
	const struct runtime *runtime = inspection->runtime;
	g_autoptr(GArray) rates = inspection_rates(inspection);
	g_autoptr(GArray) timers = timers_of(rates);
	const enum burst_outcome outcome = runtime ? judge(process, rates) : OUTCOME_NO_RUNTIME;

	answer(looker, member->slot,
	       (struct inspected_process){
		       .runtime = runtime ? runtime->name : NULL,
		       .version = inspection->version,
		       .why_not = inspection->why_not,
		       .is_language = runtime && runtime->order < RUNTIME_ORDER_EVENT_LOOP,
		       .timers = timers,
	       },
	       outcome);
	if (inspection->state && outcome != OUTCOME_EXPLAINED &&
	    looker->kept->len < MAX_KEPT_INSPECTIONS)
		g_array_append_val(looker->kept, kept);
	else
		inspection_free(inspection);
}

static bool is_kept_for(const struct kept *kept, const struct hot_process *process)
{
	return kept->pid == process->pid && kept->from_ns == process->from_ns;
}

static struct inspection *take_kept(struct looker *looker, const struct hot_process *process)
{
	for (guint i = 0; i < looker->kept->len; i++) {
		const struct kept kept = g_array_index(looker->kept, struct kept, i);

		if (is_kept_for(&kept, process)) {
			g_array_remove_index_fast(looker->kept, i);
			return kept.inspection;
		}
	}
	return NULL;
}

static void drop_unwanted(struct looker *looker)
{
	const struct burst *burst = looker->burst;

	for (guint i = looker->kept->len; i-- > 0;) {
		const struct kept *kept = &g_array_index(looker->kept, struct kept, i);
		bool is_wanted = false;

		for (u32 slot = 0; slot < burst->count; slot++)
			is_wanted |= is_kept_for(kept, &burst->slots[slot].process);
		if (!is_wanted) {
			inspection_free(kept->inspection);
			g_array_remove_index_fast(looker->kept, i);
		}
	}
}

static struct inspection *attach(const struct hot_process *process, GError **error)
{
	struct target_source source;
	struct target *target;

	if (!target_source_open(&source, process->pid, error))
		return NULL;
	target = target_new(process->pid, source, error);
	return target ? inspection_new(target, process->tids, process->nr_threads) : NULL;
}

static void admit(struct looker *looker, struct member *member, struct burst_slot *slot)
{
	g_autoptr(GError) error = NULL;

	begin_step(looker, slot);
	*member = (struct member){ slot, take_kept(looker, &slot->process) ?:
						 attach(&slot->process, &error) };
	if (!member->inspection)
		answer(looker, slot, (struct inspected_process){ .why_not = error->message },
		       OUTCOME_NO_TIMERS);
	else if (!member->inspection->state)
		conclude(looker, member);
	member->spent_ns = end_step(looker);
}

/* After an exit or an exec, looks would find nothing, and so lower the rates of what was found. */
static bool is_still_there(const struct target *target)
{
	u8 byte;

	for (guint i = 0; i < target->modules->len; i++) {
		const struct target_module *module = target->modules->pdata[i];

		if (module->has_code &&
		    target->source.read_memory(target->source.context, module->start, &byte, 1))
			return true;
	}
	return false;
}

static bool others_need_the_budget(const struct looker *looker)
{
	return budget_left_ns(looker) < (looker->burst->count - looker->next) * USUAL_PROCESS_NS;
}

static bool has_enough_looks(const struct looker *looker, const struct member *member)
{
	g_autoptr(GArray) rates = NULL;

	if (member->looks >= (looker->burst->is_last ? MOST_LAST_LOOKS : MOST_LOOKS))
		return true;
	if (member->looks >= LOOKS_FOR_A_NAME &&
	    (member->spent_ns > PROCESS_BUDGET_NS || budget_left_ns(looker) <= 0))
		return true;
	if (!member->looks || member->looks % LEAST_LOOKS)
		return false;
	if (others_need_the_budget(looker))
		return true;
	rates = inspection_rates(member->inspection);
	return judge(&member->slot->process, rates) == OUTCOME_EXPLAINED;
}

/* Whether it needs another. */
static bool look(struct looker *looker, struct member *member)
{
	const struct hot_process *process = &member->slot->process;
	bool is_there;

	if (!member->inspection)
		return false;
	begin_step(looker, member->slot);
	is_there = is_still_there(member->inspection->target);
	if (is_there)
		inspection_look(member->inspection, process->tids, process->nr_threads);
	member->looks++;
	member->spent_ns += begin_step(looker, member->slot);
	if (!is_there || has_enough_looks(looker, member))
		conclude(looker, member);
	end_step(looker);
	return member->inspection;
}

static void look_in_turn(struct looker *looker, struct member *group, u32 size)
{
	for (bool goes_on = size; goes_on;) {
		g_usleep(g_random_int_range(SHORTEST_PAUSE_US, LONGEST_PAUSE_US));
		goes_on = false;
		for (u32 i = 0; i < size; i++)
			goes_on |= look(looker, &group[i]);
	}
}

/*
 * A group is closed once its first looks have taken a quarter of what is left, so that the rest can
 * pay for its later looks. On a slow machine groups are smaller, or the looks at one process would
 * be too far apart to count its runs.
 */
static void run_burst(struct looker *looker)
{
	struct burst *burst = looker->burst;
	const u32 most = MAX(GROUP_SIZE / burst->slowness, 2U);

	drop_unwanted(looker);
	end_step(looker);
	for (looker->next = 0; looker->next < burst->count && budget_left_ns(looker) > 0;) {
		const s64 reserve_ns = budget_left_ns(looker) * 3 / 4;
		struct member group[GROUP_SIZE];
		u32 size = 0;

		do {
			admit(looker, &group[size], &burst->slots[looker->next++]);
			size += look(looker, &group[size]);
		} while (looker->next < burst->count && size < most &&
			 budget_left_ns(looker) > reserve_ns);
		look_in_turn(looker, group, size);
	}
}

void bursts_serve(struct burst *burst, int event_fd)
{
	struct looker looker = { burst, .kept = g_array_new(false, false, sizeof(struct kept)) };
	bool was_last = false;
	eventfd_t requests;

	burst->slowness = measure_slowness();
	while (!was_last && TEMP_FAILURE_RETRY(eventfd_read(event_fd, &requests)) == 0) {
		run_burst(&looker);
		was_last = burst->is_last;
		burst->is_running = false;
	}
}
