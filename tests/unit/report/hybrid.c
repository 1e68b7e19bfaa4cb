// SPDX-License-Identifier: GPL-2.0
/* Figures by core type. */
#include <math.h>

#include "tests/unit/expect.h"
#include "trace/readings/meters.h"

TestSuite(hybrid, .fini = machine_free);

#define QUARTER (SEC / 4)

/* CPU 0 is a big core, and CPUs 1 and 2 are little ones. */
static void start_hybrid(void)
{
	machine_start(3);
	invented.header.nr_core_types = 2;
	invented.header.core_types[0].name = intern("big");
	invented.header.core_types[1].name = intern("little");
	for (u32 cpu = 0; cpu < 3; cpu++)
		invented.header.cpus[cpu].core_type = cpu ? 2 : 1;
	for (u32 cpu = 0; cpu < 3; cpu++) {
		at(cpu, 0);
		go_idle(C6);
	}
}

static void run_on(u32 cpu, const char *comm, s64 start_ns, s64 ns)
{
	at(cpu, start_ns);
	emit(EV_IDLE_EXIT);
	switch_to(10 + cpu, comm);
	after(ns);
	go_idle(C6);
}

Test(hybrid, views_of_cpus_group_and_filter_by_core_type)
{
	g_autoptr(GError) error = NULL;
	const struct table *table;

	start_hybrid();
	run_on(0, "heavy", MS, 500 * MS);
	run_on(1, "light", MS, 200 * MS);
	run_on(2, "light", MS, 200 * MS);
	machine_end(SEC);
	table = machine_view("idle", "--group-by core_type,state");
	expect_row(table, "core_type=big,state=active,percent=50");
	expect_row(table, "core_type=little,state=active,percent=20");
	expect_row(machine_view("wakeups", "--group-by core_type"), "core_type=little,count=2");
	expect_row(machine_view("freq", "--group-by core_type"), "core_type=big,time_ns=500000000");
	table = machine_view("tasks", "--cpu LITTLE");
	expect_rows(table, "comm=light", 2);
	expect_rows(table, "comm=heavy", 0);
	cr_assert_null(machine_try_view("tasks", "--cpu medium", &error));
	cr_expect(strstr(error->message, "or big or little"), "%s", error->message);
}

Test(hybrid, a_result_without_core_types_says_so)
{
	const struct table *table;

	machine_start(1);
	machine_end(SEC);
	table = machine_view("idle", "--group-by core_type");
	expect_row(table, "core_type=null");
	expect_that(table, has_note(table, "Core types are not known"));
}

Test(hybrid, each_core_type_has_its_own_price)
{
	const struct meter meter = { "package-0", METER_PACKAGE, METER_COUNTS_UP, 0 };
	struct reading reading = { .time_ns = MACHINE_START_NS };
	double big = 0, little = 0;
	const struct table *table;

	start_hybrid();
	meters_write(machine_writer(), &meter, 1);
	readings_write(machine_writer(), &reading, 1);
	for (s64 step = 0; step < 48; step++) {
		const s64 big_ms = 10 + step / 3 % 4 * 60, little_ms = 10 + step / 12 * 70;

		run_on(0, "on-big", step * QUARTER + MS, big_ms * MS);
		run_on(1, "on-little", step * QUARTER + MS, little_ms * MS);
		big += 8e-3 * (double)big_ms;
		little += 1e-3 * (double)little_ms;
		reading.time_ns += QUARTER;
		reading.value = (u64)(1e6 * (big + little + (double)(step + 1)));
		readings_write(machine_writer(), &reading, 1);
	}
	machine_end(48 * QUARTER);
	table = machine_view("energy", NULL);
	expect_that(table, fabs(number_at(table, "consumer=on-big", "joules") / big - 1) < 0.02);
	expect_that(table,
		    fabs(number_at(table, "consumer=on-little", "joules") / little - 1) < 0.02);
}
