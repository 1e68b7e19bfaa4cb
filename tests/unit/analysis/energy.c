// SPDX-License-Identifier: GPL-2.0
/* Meters' readings to joules, and joules to consumers. */
#include <math.h>

#include "tests/unit/expect.h"
#include "trace/readings/meters.h"

TestSuite(energy, .fini = machine_free);

#define TOTAL "domain=package-0,consumer=null"
#define expect_near(table, where, column, wanted, percent)                     \
	expect_that(table, fabs(sum_where(table, where, column) - (wanted)) <= \
				   (wanted) * (percent) / 100.0)
#define expect_joules(table, where, wanted) expect_near(table, where, "joules", wanted, 0.01)

static void read_meter(u32 meter, s64 time_ns, double joules)
{
	const struct reading reading = { .meter = meter,
					 .time_ns = MACHINE_START_NS + time_ns,
					 .value = (u64)llround(joules * 1e6) };

	readings_write(machine_writer(), &reading, 1);
}

static void start_with(u32 nr_cpus, enum meter_form form, double range_joules)
{
	const struct meter meter = { "package-0", METER_PACKAGE, form, 0,
				     (u64)(range_joules * 1e6) };

	machine_start(nr_cpus);
	meters_write(machine_writer(), &meter, 1);
	for (u32 cpu = 0; cpu < nr_cpus; cpu++) {
		at(cpu, 0);
		go_idle(C6);
	}
}

/* An idle machine whose meter is read once a second. */
static const struct table *view_of(enum meter_form form, double range, const double *values,
				   size_t count)
{
	start_with(1, form, range);
	for (size_t i = 0; i < count; i++)
		read_meter(0, (s64)i * SEC, values[i]);
	machine_end((s64)(count - 1) * SEC);
	return machine_view("energy", NULL);
}

#define readings(form, range, ...) \
	view_of(form, range, (double[]){ __VA_ARGS__ }, G_N_ELEMENTS(((double[]){ __VA_ARGS__ })))

Test(energy, a_wrap_loses_nothing)
{
	const struct table *table = readings(METER_COUNTS_UP, 25, 0, 10, 20, 5, 15, 0, 10);

	expect_joules(table, TOTAL, 60);
	expect_row(table, TOTAL ",basis=measured,watts=10");
}

Test(energy, a_reset_is_no_wrap)
{
	static const double ranges[] = { 0, 100, 262143 };

	for (size_t i = 0; i < G_N_ELEMENTS(ranges); i++) {
		const struct table *table = readings(METER_COUNTS_UP, ranges[i], 10, 20, 30, 3, 13);

		expect_joules(table, TOTAL, 30);
		expect_row(table, TOTAL ",watts=10");
		expect_that(table, has_note(table, "the counter was reset"));
		expect_that(table, cell_at(table, TOTAL, "joules")->lower_bound);
	}
}

Test(energy, a_jump_is_left_out)
{
	const struct table *table = readings(METER_COUNTS_UP, 262143, 0, 10, 20, 9020, 9030);

	expect_joules(table, TOTAL, 30);
	expect_that(table, has_note(table, "impossible power"));
}

Test(energy, a_stuck_counter_does_not_lower_the_power)
{
	const struct table *table = readings(METER_COUNTS_UP, 0, 0, 10, 20, 30, 34, 34, 34, 34, 37,
					     47, 57);

	expect_row(table, TOTAL ",watts=10");
	expect_that(table, has_note(table, "stuck"));
	table = readings(METER_COUNTS_UP, 0, 0, 10, 20, 30, 30, 30, 30);
	expect_row(table, TOTAL ",watts=10");
	expect_that(table, has_note(table, "stuck"));
	expect_row(readings(METER_COUNTS_UP, 0, 5, 5, 5), TOTAL ",joules=null");
}

Test(energy, a_slow_counter_is_not_stuck)
{
	expect_joules(readings(METER_COUNTS_UP, 0, 0, 0, 0, 30, 30, 30, 60, 60, 60, 90, 90), TOTAL,
		      100);
	expect_joules(readings(METER_COUNTS_UP, 0, 0, 10, 20, 20, 20, 50, 60), TOTAL, 60);
}

Test(energy, charge_left_and_power_give_joules_too)
{
	expect_joules(readings(METER_COUNTS_DOWN, 0, 900, 890, 870), TOTAL, 30);
	expect_joules(readings(METER_GIVES_POWER, 0, 10, 10, 20), TOTAL, 25);
}

Test(energy, readings_too_far_apart_may_hide_a_wrap)
{
	const struct table *table;

	start_with(1, METER_COUNTS_UP, 50);
	read_meter(0, 0, 0);
	read_meter(0, SEC, 10);
	read_meter(0, 7 * SEC, 20);
	machine_end(7 * SEC);
	table = machine_view("energy", NULL);
	expect_row(table, TOTAL ",watts=10");
	expect_that(table, has_note(table, "wrapped unseen"));
}

Test(energy, a_suspend_is_left_out_whatever_the_counter_did)
{
	const struct reading resumed[] = {
		{ 0, READING_GOOD, MACHINE_START_NS + 6 * SEC, 4 * SEC, 70000000 },
		{ 0, READING_GOOD, MACHINE_START_NS + 7 * SEC, 4 * SEC, 80000000 },
	};

	start_with(1, METER_COUNTS_UP, 100);
	read_meter(0, 0, 0);
	read_meter(0, SEC, 10);
	readings_write(machine_writer(), resumed, G_N_ELEMENTS(resumed));
	machine_end(7 * SEC);
	expect_joules(machine_view("energy", NULL), TOTAL, 20);
}

Test(energy, the_total_is_of_the_best_kind_of_meter_alone)
{
	static const struct meter meters[] = {
		{ "BAT0", METER_BATTERY },	  { "gpu/power1", METER_HWMON },
		{ "board/power1", METER_HWMON },  { "psys", METER_PLATFORM },
		{ "package-0/dram", METER_PART }, { "package-0", METER_PACKAGE },
		{ "package-1", METER_PACKAGE },
	};
	static const double joules[] = { 1, 2, 4, 8, 8, 32, 96 };

	for (u32 count = 1; count <= G_N_ELEMENTS(meters); count++) {
		machine_start(1);
		meters_write(machine_writer(), meters, count);
		for (u32 i = 0; i < count; i++) {
			read_meter(i, 0, 0);
			read_meter(i, SEC, 1 << i);
		}
		machine_end(SEC);
		expect_near(machine_view("summary", NULL), "metric=joules", "value",
			    joules[count - 1], 0.01);
		expect_joules(machine_view("energy", "--group-by consumer"), "consumer=null",
			      joules[count - 1]);
	}
}

Test(energy, without_a_source_it_is_null_and_says_why)
{
	machine_start(1);
	machine_end(SEC);
	expect_row(machine_view("summary", NULL), "metric=joules,value=null");
	cr_expect(has_note(machine_view("energy", NULL), "no meter"));
}

static void run_for(u32 tid, const char *comm, s64 start_ns, s64 ns)
{
	at(0, start_ns);
	emit(EV_IDLE_EXIT);
	switch_to(tid, comm);
	after(ns);
	go_idle(C6);
}

struct law {
	double floor_watts;
	double busy_watts;
	double wakeup_joules;
	double noise; /* the largest error of a reading, in joules */
};

#define QUARTER (SEC / 4)
#define STORM_WAKEUPS 200 /* in each quarter of a second */

/* Twelve seconds: two processes at 3:1 from 2 s to 8 s, and a storm in the second half. */
static void live_by(const struct law *law, GRand *random)
{
	struct site *site;
	double joules = 1;

	start_with(2, METER_COUNTS_UP, 0);
	site = timer_site(PWR_KIND_HRTIMER, "foo_poll [foo]", NULL);
	read_meter(0, 0, joules);
	for (s64 now = 0; now < 12 * SEC; now += QUARTER) {
		double busy = 0, wakeups = 0;

		if (now >= 2 * SEC && now < 8 * SEC) {
			run_for(10, "heavy", now + MS, 150 * MS);
			run_for(11, "light", now + 180 * MS, 50 * MS);
			busy += 0.2;
			wakeups += 2;
		}
		for (int i = 0; now >= 6 * SEC && i < STORM_WAKEUPS; i++) {
			wake_by_timer(1, now + MS / 2 + i * QUARTER / STORM_WAKEUPS, site->id);
			busy += 10e-6;
			wakeups++;
		}
		joules += law->floor_watts / 4 + law->busy_watts * busy +
			  law->wakeup_joules * wakeups;
		read_meter(0, now + QUARTER,
			   joules + law->noise * g_rand_double_range(random, -1, 1));
	}
	machine_end(12 * SEC);
}

static void expect_parts_make_the_whole(const struct table *table)
{
	const double total = number_at(table, TOTAL, "joules");

	expect_near(table, "basis=modelled", "joules", total, 0.0001);
}

Test(energy, the_split_learns_any_law)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(5);

	for (int round = 0; round < 8; round++) {
		const struct law law = { g_rand_double_range(random, 0.5, 40),
					 g_rand_double_range(random, 2, 30),
					 g_rand_double_range(random, 1e-3, 5e-3),
					 round % 2 * 0.05 };
		const struct table *table;

		live_by(&law, random);
		table = machine_view("energy", NULL);
		expect_near(table, "consumer=heavy", "joules",
			    3.6 * law.busy_watts + 24 * law.wakeup_joules, 5);
		expect_near(table, "consumer=light", "joules",
			    1.2 * law.busy_watts + 24 * law.wakeup_joules, 5);
		expect_near(table, "consumer=foo_poll", "joules",
			    24 * STORM_WAKEUPS * (law.wakeup_joules + 10e-6 * law.busy_watts), 10);
		expect_near(table, "kind=floor", "watts", law.floor_watts, 5);
		expect_parts_make_the_whole(table);
	}
}

Test(energy, filters_keep_the_prices_and_the_sum)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(5);
	const struct table *table;

	live_by(&(struct law){ 4, 10, 0.001, 0 }, random);
	/* Within one step of the meter, in which only heavy has run by then. */
	table = machine_view("energy", "--from 2 --to 2.101");
	expect_near(table, TOTAL, "joules", 4 * 0.101 + 10 * 0.1 + 0.001, 0.1);
	expect_rows(table, "consumer=light", 0);
	expect_parts_make_the_whole(table);

	table = machine_view("energy", "--comm light");
	expect_near(table, "consumer=light", "joules", 12, 1);
	expect_near(table, "kind=other", "joules", 36 + 4.8 + 0.48, 1);
	expect_parts_make_the_whole(table);
	table = machine_view("energy", "--group-by domain");
	expect_joules(table, "", 48 + 48.048 + 4.8 + 0.48);
}

Test(energy, a_steady_load_is_split_by_time_and_says_so)
{
	const struct table *table;

	start_with(1, METER_COUNTS_UP, 0);
	for (s64 second = 0; second <= 8; second++)
		read_meter(0, second * SEC, 10 * (double)second);
	for (s64 second = 0; second < 8; second++) {
		run_for(10, "heavy", second * SEC + MS, 600 * MS);
		run_for(11, "light", second * SEC + 700 * MS, 200 * MS);
	}
	machine_end(8 * SEC);
	table = machine_view("energy", NULL);
	expect_joules(table, "consumer=heavy", 48);
	expect_joules(table, "consumer=light", 16);
	expect_that(table, has_note(table, "by CPU time alone"));
}

/* One busy second, in which meter N uses 2 to the power of N joules. */
static void read_doubling(const struct meter *meters, u32 count)
{
	meters_write(machine_writer(), meters, count);
	at(0, 0);
	switch_to(10, "app");
	for (u32 i = 0; i < count; i++) {
		read_meter(i, 0, 0);
		read_meter(i, SEC, 1 << i);
	}
	machine_end(SEC);
}

Test(energy, the_total_says_what_it_covers_beside_wider_meters)
{
	static const struct meter meters[] = {
		{ "package-0", METER_PACKAGE },
		{ "psys", METER_PLATFORM },
		{ "BAT0", METER_BATTERY },
		{ "BAT1", METER_BATTERY },
	};
	const struct table *table;

	machine_start(1);
	read_doubling(meters, G_N_ELEMENTS(meters));
	table = machine_view("summary", NULL);
	expect_row(table, "metric=watts,value=1");
	expect_row(table, "metric=platform_watts,value=2");
	expect_row(table, "metric=battery_watts,value=12");
	expect_that(table, has_note(table, "(package-0), and cover processor packages only"));
	expect_that(table, has_note(table, "BAT0 + BAT1 measured 12.0 W, for the whole machine"));
}

Test(energy, a_gpu_is_not_taken_for_the_machine)
{
	static const struct meter meters[] = {
		{ "amdgpu/PPT", METER_HWMON },
		{ "BAT0", METER_BATTERY },
	};

	machine_start(1);
	read_doubling(meters, 1);
	cr_expect(has_note(machine_view("summary", NULL), "cover only a GPU"));
	machine_start(1);
	read_doubling(meters, 2);
	expect_row(machine_view("summary", NULL), "metric=joules,value=2");
}

Test(energy, amds_core_counter_is_not_split_over_the_package)
{
	static const struct meter meters[] = {
		{ "package-0/core", METER_PART },
		{ "package-0", METER_PACKAGE },
	};

	for (u32 is_amd = 0; is_amd < 2; is_amd++) {
		const struct table *table;

		machine_start(1);
		writer_property(machine_writer(), "cpu_vendor",
				is_amd ? "AuthenticAMD" : "GenuineIntel");
		read_doubling(meters, G_N_ELEMENTS(meters));
		table = machine_view("energy", NULL);
		expect_joules(table, "domain=package-0/core,consumer=null", 1);
		expect_rows(table, "domain=package-0/core,consumer=app", !is_amd);
		expect_row(table, "domain=package-0,consumer=app");
		expect_that(table, has_note(table, "only the first core") == is_amd);
	}
}

Test(energy, rapls_ipis_are_owned_up_to_where_their_sender_is_not_traced)
{
	for (u32 is_traced = 0; is_traced < 2; is_traced++) {
		machine_start(1);
		invented.header.has |= is_traced ? TRACE_HAS_IPI_SEND : 0;
		writer_property(machine_writer(), PROPERTY_METER_IPIS, "4");
		read_doubling(&(struct meter){ "package-0", METER_PACKAGE }, 1);
		cr_expect_eq(has_note(machine_view("summary", NULL), "sent IPIs, at most 4"),
			     !is_traced);
	}
}
