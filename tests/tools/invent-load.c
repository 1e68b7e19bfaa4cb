// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: invent-load CPUS RECORDS >FILE
 * Writes a result of about so many records. On each CPU a thread of its own sleeps for 100 us at a
 * time, with the records and the jitter of a real capture.
 */
#include <sys/sendfile.h>
#include <unistd.h>

#include "../unit/machine.h"

#define RECORDS_PER_CYCLE 10
#define CYCLE_NS (100 * US)
#define FIRST_TID 1000

static GRand *dice;

static void step(u16 type, u32 id)
{
	after(g_rand_int_range(dice, 200, 2000));
	emit(type, .id = id, .flags = type == EV_SWITCH ? PWR_LEFT_SLEEPING : 0);
}

static void sleep_once(u32 tid, u32 site)
{
	step(EV_IDLE_EXIT, 0);
	step(EV_VECTOR_ENTER, PWR_VECTOR_LOCAL_TIMER);
	step(EV_TIMER_EXPIRE, site);
	step(EV_WAKING, tid);
	step(EV_TIMER_DONE, 0);
	step(EV_VECTOR_EXIT, PWR_VECTOR_LOCAL_TIMER);
	step(EV_SWITCH, tid);
	step(EV_TIMER_ARM, site);
	step(EV_SWITCH, 0);
	step(EV_IDLE_ENTER, C1);
}

int main(int argc, char **argv)
{
	const u32 cpus = argc == 3 ? g_ascii_strtoull(argv[1], NULL, 10) : 0;
	off_t offset = 0;
	s64 cycles;

	if (!cpus)
		return 2;
	cycles = g_ascii_strtoll(argv[2], NULL, 10) / RECORDS_PER_CYCLE / cpus;
	dice = g_rand_new_with_seed(1);
	machine_start(cpus);
	for (u32 cpu = 0; cpu < cpus; cpu++) {
		const u32 tid = FIRST_TID + cpu;
		const u32 site = user_site(PWR_KIND_SLEEP, tid, "sleeper", "clock_nanosleep")->id;
		const s64 phase_ns = g_rand_int_range(dice, 1, CYCLE_NS / 2);

		at(cpu, 0);
		switch_to(tid, "sleeper");
		go_idle(C1);
		for (s64 cycle = 0; cycle < cycles; cycle++) {
			at(cpu, cycle * CYCLE_NS + phase_ns);
			sleep_once(tid, site);
		}
	}
	machine_end(cycles * CYCLE_NS);
	return sendfile(STDOUT_FILENO, invented.fd, &offset, G_MAXINT32) <= 0;
}
