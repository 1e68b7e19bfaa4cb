// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: invent-server SECONDS STORM-HZ >FILE
 * Writes the result of two packages of two CPUs, each of another core type, under five meters that
 * overlap. Every 20 ms a sleep of ingest.service begins a chain through two more processes, all of
 * which are sampled in a main(). The last draws frames. A timer fires at STORM-HZ for the middle half of the time. CPU 3
 * runs the threads of a pool, each for longer than the last, and loses events once.
 */
#include <sys/sendfile.h>
#include <unistd.h>

#include "../unit/machine.h"
#include "trace/readings/meters.h"
#include "trace/readings/process_changes.h"

#define ROUND_NS (20 * MS)
#define CALL_OFFSET 0x10 /* the return address that the invented machine names */
#define POOL 400
#define POOL_THREADS 60

static const struct program {
	u32 pid;
	const char *name;
	const char *cgroup;
	const char *main;
} chain[] = {
	{ 100, "source", "/system.slice/ingest.service", "main [source]" },
	{ 200, "middle", "/system.slice/ingest.service", "main [middle]" },
	{ 300, "sink", "/system.slice/store.service", "main [sink]" },
}, pool = { POOL, "pool", "/user.slice/session-1.scope" };

static void name_process(GArray *changes, const struct program *program)
{
	g_autofree char *command = g_strconcat("/usr/bin/", program->name, " --serve", NULL);

	process_change_add(changes,
			   &(struct process_change){ MACHINE_START_NS, PROCESS_FOUND, program->pid,
						     1, (char *)program->name, command,
						     (char *)program->cgroup });
}

static void name_processes(void)
{
	g_autoptr(GArray) changes = process_changes_new();

	for (size_t i = 0; i < G_N_ELEMENTS(chain); i++)
		name_process(changes, &chain[i]);
	name_process(changes, &pool);
	process_changes_write(machine_writer(), changes, 0);
}

/* Each meter's power rises and falls by turns, so that its peak is brief. */
static void meter_power(s64 duration_ns)
{
	const struct meter meters[] = {
		{ intern("package-0"), METER_PACKAGE, METER_COUNTS_UP, 0 },
		{ intern("package-1"), METER_PACKAGE, METER_COUNTS_UP, 1 },
		{ intern("package-0/core"), METER_PART, METER_COUNTS_UP, 0 },
		{ intern("package-0/dram"), METER_PART, METER_COUNTS_UP, 0 },
		{ intern("psys"), METER_PLATFORM, METER_COUNTS_UP, -1 },
	};
	const u64 watts[] = { 8, 4, 6, 2, 20 };
	u64 total_uj[G_N_ELEMENTS(meters)] = { 0 };

	meters_write(machine_writer(), meters, G_N_ELEMENTS(meters));
	for (s64 ns = 0; ns <= duration_ns; ns += 100 * MS) {
		for (u32 i = 0; i < G_N_ELEMENTS(meters); i++) {
			total_uj[i] += watts[i] * (ns / (100 * MS) % 2 ? 50000 : 150000);
			readings_write(machine_writer(),
				       &(struct reading){ i, .time_ns = MACHINE_START_NS + ns,
							  .value = total_uj[i] },
				       1);
		}
	}
}

static void work(const struct program *program, s64 round)
{
	const u64 frames[] = { kernel_address("memcpy"),
			       kernel_address(program->main) + CALL_OFFSET };
	const u64 in_main = kernel_address(program->main);
	const bool is_last = program == &chain[G_N_ELEMENTS(chain) - 1];

	switch_to(program->pid, program->name);
	for (u16 counter = 0; counter < 2; counter++)
		emit(EV_SAMPLE, .id = program->pid, .pid = program->pid,
		     .value = 1000 + program->pid * (counter ? 1 : 3) + round,
		     .sample = { .counter = counter,
				 .nr_kernel = round % 3 ? 2 : 1,
				 .frames = round % 3 ? frames : &in_main });
	if (is_last)
		emit(EV_MARKER, .text = "B|300|Choreographer#doFrame");
	after(2 * MS);
	if (is_last)
		emit(EV_MARKER, .text = "E|300");
}

static void relay(s64 round, u32 nap)
{
	at(0, round * ROUND_NS);
	emit(EV_IDLE_EXIT);
	expire(nap, 0, chain[0].pid);
	emit(EV_FREQUENCY, .id = 0, .value = round % 2 ? 1000000 : 3000000);
	emit(EV_FREQUENCY, .id = 3, .value = round % 2 ? 600000 : 1500000);
	work(&chain[0], round);
	emit(EV_TIMER_ARM, .id = nap);
	for (u32 i = 1; i < G_N_ELEMENTS(chain); i++) {
		emit(EV_WAKING, .id = chain[i].pid);
		go_idle(i == 1 ? C6 : C1);
		at(i % 2, round * ROUND_NS + i * 2010 * US);
		emit(EV_IDLE_EXIT);
		vector_irq(PWR_VECTOR_RESCHEDULE);
		work(&chain[i], round);
	}
	go_idle(C6);
}

static void run_pool(s64 duration_ns)
{
	for (u32 i = 0; i < POOL_THREADS; i++) {
		g_autofree char *name = g_strdup_printf("pool-%u", i);

		at(3, (i + 1) * duration_ns / (POOL_THREADS + 2));
		if (i == POOL_THREADS / 2) {
			emit(EV_LOST, .value = 7);
			after(5 * MS);
			emit(EV_STATE, .id = 0, .value = C6);
		}
		device_irq(9, "eth0", POOL + i);
		emit(EV_IDLE_EXIT);
		emit(EV_TASK, .id = POOL + i, .pid = POOL, .text = intern(i ? name : pool.name));
		emit(EV_SWITCH, .id = POOL + i, .flags = PWR_LEFT_SLEEPING);
		/* The least busy write markers, which must not raise them in the timeline. */
		emit(EV_MARKER, .text = i < 10 ? "B|400|job" : "a note");
		after((i + 1) * 50 * US);
		emit(EV_MARKER, .text = i < 10 ? "E|400" : "a note");
		go_idle(C6);
	}
}

static void describe_machine(void)
{
	struct trace_header *header = &invented.header;

	header->has |= TRACE_HAS_FREQUENCY | TRACE_HAS_MARKER;
	header->nr_counters = 2;
	header->counters[0] = (struct counter_info){ "cycles", SAMPLE_PMU };
	header->counters[1] = (struct counter_info){ "instructions", SAMPLE_PMU };
	header->nr_core_types = 2;
	header->core_types[0] = (struct core_type){ "cpu_core" };
	header->core_types[1] = (struct core_type){ "cpu_atom" };
	for (u32 cpu = 0; cpu < header->nr_cpus; cpu++) {
		header->cpus[cpu].package = (s32)cpu / 2;
		header->cpus[cpu].core_type = 1 + cpu % 2;
	}
}

int main(int argc, char **argv)
{
	const s64 duration_ns = argc == 3 ? g_ascii_strtoll(argv[1], NULL, 10) * SEC : 0;
	const s64 hz = argc == 3 ? g_ascii_strtoll(argv[2], NULL, 10) : 0;
	off_t offset = 0;
	u32 nap, poll;

	if (duration_ns <= 0 || hz <= 0)
		return 2;
	machine_start(4);
	describe_machine();
	name_processes();
	meter_power(duration_ns);
	nap = user_site(PWR_KIND_SLEEP, chain[0].pid, chain[0].name, "clock_nanosleep")->id;
	poll = timer_site(PWR_KIND_HRTIMER, "foo_poll [foo]", "foo_open [foo],chrdev_open")->id;
	for (u32 cpu = 0; cpu < 4; cpu++) {
		at(cpu, 0);
		go_idle(C6);
	}
	for (s64 round = 1; (round + 1) * ROUND_NS < duration_ns; round++)
		relay(round, nap);
	for (s64 ns = duration_ns / 4; ns < duration_ns / 4 * 3; ns += SEC / hz)
		wake_by_timer(2, ns, poll);
	run_pool(duration_ns);
	machine_end(duration_ns);
	return sendfile(STDOUT_FILENO, invented.fd, &offset, G_MAXINT32) <= 0;
}
