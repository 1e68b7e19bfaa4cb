// SPDX-License-Identifier: GPL-2.0
/* Work items, and what is charged to them in place of their workers. Two CPUs sleep from 0. */
#include "tests/unit/expect.h"
#include "trace/readings/meters.h"

#define WORKER 9
#define APP 20

static void start(void)
{
	machine_start(2);
	invented.header.has |= TRACE_HAS_WORK_QUEUE | TRACE_HAS_WORK_RUN | TRACE_HAS_IPI_SEND;
	for (u32 cpu = 0; cpu < 2; cpu++) {
		at(cpu, 0);
		go_idle(C6);
	}
}

TestSuite(work, .init = start, .fini = machine_free);

static void queue(const char *function, u16 flags)
{
	emit(EV_WORK_QUEUE, .id = 1, .flags = flags, .value = (s64)kernel_address(function));
}

static void begin(const char *function, u16 flags)
{
	emit(EV_WORK_START, .id = 1, .flags = flags, .value = (s64)kernel_address(function));
}

static void run_worker(s64 now)
{
	at(0, now);
	emit(EV_IDLE_EXIT);
	switch_to(WORKER, "kworker/0:1");
}

Test(work, time_in_a_softirqs_work_is_not_that_of_the_work_under_it)
{
	const struct table *table;

	run_worker(MS);
	begin("outer", 0);
	after(MS);
	emit(EV_SOFTIRQ_ENTER);
	begin("inner", PWR_WORK_IN_SOFTIRQ);
	after(2 * MS);
	emit(EV_WORK_END, .flags = PWR_WORK_IN_SOFTIRQ);
	emit(EV_SOFTIRQ_EXIT);
	after(4 * MS);
	emit(EV_WORK_END);
	after(8 * MS);
	machine_end(SEC);
	table = machine_view("work", NULL);
	cr_expect_eq(number_at(table, "function=outer", "cpu_time_ns"), 5 * MS);
	cr_expect_eq(number_at(table, "function=inner", "cpu_time_ns"), 2 * MS);
	cr_expect(has_note(table, "outside the work items"), "%s", table_dump(table));
}

Test(work, a_gap_ends_the_running_work)
{
	const struct table *table;

	run_worker(MS);
	begin("cut", 0);
	after(MS);
	emit(EV_SELF);
	emit(EV_LOST, .value = 5);
	after(100 * MS);
	switch_to(WORKER, "kworker/0:1");
	machine_end(SEC);
	table = machine_view("work", NULL);
	cr_expect_eq(number_at(table, "function=cut", "cpu_time_ns"), MS);
	cr_expect(cell_at(table, "function=cut", "cpu_time_ns")->lower_bound);
}

Test(work, a_row_is_a_function_with_its_commonest_queuer_unless_it_is_grouped)
{
	const struct table *table;

	run_worker(MS);
	for (int round = 0; round < 3; round++) {
		if (round)
			emit(EV_IRQ_ENTER, .id = 5, .text = intern("eth0"));
		queue("refill", PWR_WORK_IN_HARDIRQ);
		if (round)
			emit(EV_IRQ_EXIT, .id = 1);
		begin("refill", 0);
		emit(EV_WORK_END);
	}
	machine_end(SEC);
	table = machine_view("work", NULL);
	cr_expect_eq(number_at(table, "function=refill,context=irq,source=eth0", "count"), 3);
	table = machine_view("work", "--group-by source");
	cr_expect_eq(number_at(table, "source=eth0", "count"), 2);
	cr_expect_eq(number_at(table, "source=(untraced interrupt)", "count"), 1);
}

Test(work, work_that_no_chain_explains_is_the_culprit_of_what_it_wakes)
{
	run_worker(MS);
	begin("feed [net]", 0);
	emit(EV_WAKING, .id = APP);
	at(1, 2 * MS);
	emit(EV_IDLE_EXIT);
	vector_irq(PWR_VECTOR_RESCHEDULE);
	switch_to(APP, "app");
	machine_end(SEC);
	cr_expect_eq(number_at(machine_view("wakeups", NULL), "object=app,owner=feed", "count"), 1);
	cr_expect_eq(number_at(machine_view("culprits", NULL), "object=feed,module=net", "wakeups"),
		     1);
}

Test(work, the_ipi_of_a_meters_reading_is_the_readers_own)
{
	at(0, MS);
	emit(EV_IDLE_EXIT);
	switch_to(READER_PID, "pwrread");
	emit(EV_IPI_SEND, .id = 1, .flags = PWR_VECTOR_CALL_FUNCTION,
	     .value = (s64)kernel_address("__rdmsr_safe_on_cpu"));
	at(1, MS + US);
	emit(EV_IDLE_EXIT);
	vector_irq(PWR_VECTOR_CALL_FUNCTION_SINGLE);
	go_idle(C6);
	machine_end(SEC);
	cr_expect_eq(number_at(machine_view("wakeups", "--cpu 1"), "reason=self", "count"), 1);
}

Test(work, an_ipi_that_has_arrived_explains_no_later_one)
{
	const struct table *table;

	at(0, MS);
	emit(EV_IDLE_EXIT);
	switch_to(APP, "app");
	emit(EV_IPI_SEND, .id = 1, .flags = PWR_VECTOR_CALL_FUNCTION,
	     .value = (s64)kernel_address("flush_tlb_func"));
	for (s64 now = MS + US; now < MS + 30 * US; now += 10 * US) {
		at(1, now);
		emit(EV_IDLE_EXIT);
		vector_irq(PWR_VECTOR_CALL_FUNCTION_SINGLE);
		go_idle(C6);
	}
	machine_end(SEC);
	table = machine_view("wakeups", "--reason ipi");
	cr_expect_eq(number_at(table, "object=flush_tlb_func,owner=app", "count"), 1);
	cr_expect_eq(number_at(table, "object=call_function_single,owner=kernel", "count"), 2);
}

Test(work, a_workers_energy_is_that_of_its_functions)
{
	const struct meter meter = { "package-0", METER_PACKAGE, METER_COUNTS_UP };
	const struct reading readings[] = {
		{ .time_ns = MACHINE_START_NS },
		{ .time_ns = MACHINE_START_NS + SEC, .value = 4000000 },
	};
	const struct table *table;

	meters_write(machine_writer(), &meter, 1);
	readings_write(machine_writer(), readings, G_N_ELEMENTS(readings));
	run_worker(MS);
	begin("light", 0);
	after(100 * MS);
	emit(EV_WORK_END);
	begin("heavy", 0);
	after(300 * MS);
	emit(EV_WORK_END);
	go_idle(C6);
	machine_end(SEC);
	table = machine_view("energy", NULL);
	expect_rows(table, "consumer=kworker/0:1", 0);
	cr_expect_float_eq(number_at(table, "consumer=heavy,kind=work", "joules"),
			   3 * number_at(table, "consumer=light,kind=work", "joules"), 1e-6);
}
