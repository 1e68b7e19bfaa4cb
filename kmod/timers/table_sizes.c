// SPDX-License-Identifier: GPL-2.0
#include "timers/table_sizes.h"

#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/moduleparam.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>

#include "charged.h"
#include "timers/thread_sites.h"
#include "timers/timer_map.h"

static unsigned int timer_slots;
module_param(timer_slots, uint, 0644);
MODULE_PARM_DESC(timer_slots, "Room for pending timers in later captures (0: fit the machine)");

static unsigned int thread_slots;
module_param(thread_slots, uint, 0644);
MODULE_PARM_DESC(thread_slots, "Room for threads' sites in later captures (0: fit the machine)");

/* A machine that is expected to run more threads is a server. Phones and laptops stay below. */
#define SERVER_THREADS 10000
#define THREADS_PER_CPU 512
#define BYTES_PER_THREAD SZ_2M

#define MIN_SLOTS PWR_SITE_SLOTS /* the reader starts to recycle sites at half of that */
#define SHARE_OF_ROOM 16 /* a table takes at most this fraction of the memory that is left */

struct table {
	u32 slot_bytes;
	u32 usual_slots;
	u32 max_slots;
	u32 slots_per_thread; /* on a server */
	u32 memory_per_slot; /* a machine with less could hardly fill the table */
};

/* The map starts to lose timers when it is a quarter full. */
static const struct table timers = {
	.slot_bytes = sizeof(u64),
	.usual_slots = SZ_128K,
	.max_slots = PWR_MAP_MAX_SLOTS,
	.slots_per_thread = 64,
	.memory_per_slot = SZ_8K,
};

/* A thread has a site for each call in which it sleeps, and one for a sleep that was not seen. */
static const struct table threads = {
	.slot_bytes = sizeof(struct pwr_thread_site),
	.usual_slots = SZ_64K,
	.max_slots = PWR_MAX_THREAD_SLOTS,
	.slots_per_thread = 4,
	.memory_per_slot = SZ_32K,
};

/* The kernel does not export its own count. */
static unsigned long count_threads(void)
{
	struct task_struct *process;
	unsigned long count = 0;

	rcu_read_lock();
	for_each_process(process)
		count += get_nr_threads(process);
	rcu_read_unlock();
	return count;
}

static u32 slots_for(const struct table *table, unsigned long chosen, unsigned long nr_threads)
{
	const unsigned long memory = totalram_pages() << PAGE_SHIFT;
	const unsigned long affordable = pwr_charged_room() / SHARE_OF_ROOM / table->slot_bytes;
	unsigned long slots = chosen;

	if (!chosen && nr_threads > SERVER_THREADS)
		slots = nr_threads * table->slots_per_thread;
	else if (!chosen)
		slots = min_t(unsigned long, table->usual_slots, memory / table->memory_per_slot);
	slots = roundup_pow_of_two(clamp_t(unsigned long, slots, MIN_SLOTS, table->max_slots));
	while (!chosen && slots > affordable && slots > MIN_SLOTS)
		slots /= 2;
	return slots;
}

struct pwr_table_sizes pwr_table_sizes(void)
{
	const unsigned long by_cpus = (unsigned long)num_present_cpus() * THREADS_PER_CPU;
	const unsigned long by_memory = totalram_pages() / (BYTES_PER_THREAD >> PAGE_SHIFT);
	const unsigned long running = count_threads();
	const unsigned long expected = max3(running, by_cpus, by_memory);

	return (struct pwr_table_sizes){
		.timer_slots = slots_for(&timers, READ_ONCE(timer_slots), expected),
		.thread_slots = slots_for(&threads, READ_ONCE(thread_slots), expected),
	};
}
