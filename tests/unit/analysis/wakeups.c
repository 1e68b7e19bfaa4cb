// SPDX-License-Identifier: GPL-2.0
/* The one cause of an idle exit. Both CPUs fall asleep at 0, and something happens at 1 ms. */
#include "tests/unit/expect.h"

#define APP 10
#define WAKER 20
#define TICK_NEEDED_BY_PERF 0x2

static u32 foo, bar, tick, nap;
static bool exit_comes_first;

static void start_in(u32 state)
{
	machine_start(2);
	foo = timer_site(PWR_KIND_HRTIMER, "foo_poll [foo]", "foo_open [foo]")->id;
	bar = timer_site(PWR_KIND_WHEEL, "bar_poll [bar]", "bar_open [bar]")->id;
	tick = timer_site(PWR_KIND_TICK, "tick_sched_timer", NULL)->id;
	nap = user_site(PWR_KIND_SLEEP, APP, "app", "clock_nanosleep")->id;
	for (u32 cpu = 0; cpu < 2; cpu++) {
		at(cpu, 0);
		switch_to(0, NULL);
		emit(EV_TICK_STOP, .id = TICK_NEEDED_BY_PERF);
		emit(EV_IDLE_ENTER, .id = cpu ? C6 : state);
	}
	at(0, MS);
}

TestSuite(wakeups, .fini = machine_free);

/* Runs its body once with the handler before the idle exit, and once with it after. */
#define BOTH_ORDERS(name)                   \
	static void name(void);             \
	Test(wakeups, name##_handler_first) \
	{                                   \
		start_in(C6);               \
		name();                     \
	}                                   \
	Test(wakeups, name##_exit_first)    \
	{                                   \
		exit_comes_first = true;    \
		start_in(C6);               \
		name();                     \
	}                                   \
	static void name(void)

static void before_handler(void)
{
	if (exit_comes_first)
		emit(EV_IDLE_EXIT);
	after(US);
}

static void after_handler(void)
{
	after(US);
	if (!exit_comes_first)
		emit(EV_IDLE_EXIT);
}

static void enter_timer_irq(void)
{
	before_handler();
	emit(EV_VECTOR_ENTER, .id = PWR_VECTOR_LOCAL_TIMER);
}

static void leave_timer_irq(void)
{
	emit(EV_VECTOR_EXIT, .id = PWR_VECTOR_LOCAL_TIMER);
}

static void expire_in_softirq(u32 site, u32 flags)
{
	emit(EV_SOFTIRQ_ENTER, .id = 1);
	expire(site, PWR_EXPIRE_WHEEL | flags, 0);
	emit(EV_SOFTIRQ_EXIT, .id = 1);
}

static void expire_due_at(u32 site, u32 flags, s64 deadline_ns)
{
	emit(EV_TIMER_EXPIRE, .id = site, .flags = flags, .value = deadline_ns);
	emit(EV_TIMER_DONE, .id = site);
}

/* CPU 0 has woken once, for this cause. */
static void expect_cause_at(const char *cause, int line)
{
	const struct table *table;

	after(10 * US);
	go_idle(C6);
	machine_end(10 * MS);
	table = machine_view("wakeups", "--cpu 0");
	expect_table(sum_where(table, "", "count") == 1 && rows_where(table, cause), table, cause,
		     line);
}

#define expect_cause(cause) expect_cause_at(cause, __LINE__)
#define expect_timer(where) expect_row(machine_view("timers", NULL), where)

/* CPU 1 runs a thread, which wakes another. */
static void wake_from_cpu_1(u32 waker, bool without_ipi)
{
	at(1, MS / 2);
	emit(EV_IDLE_EXIT);
	switch_to(waker, "waker");
	at(1, MS - US);
	emit(EV_WAKING, .id = APP);
	if (without_ipi)
		emit(EV_WAKE_POLLING, .id = 0);
	at(0, MS);
}

BOTH_ORDERS(a_kernel_timer)
{
	enter_timer_irq();
	expire(foo, 0, 0);
	leave_timer_irq();
	after_handler();
	expect_cause("reason=kernel-timer,object=foo_poll,owner=foo,module=foo,armed_by=foo_open");
	expect_timer("object=foo_poll,expiries=1,wakeups=1,avoidable=1");
}

BOTH_ORDERS(a_sleep_belongs_to_its_thread)
{
	enter_timer_irq();
	expire(nap, 0, APP);
	leave_timer_irq();
	after_handler();
	switch_to(APP, "app");
	expect_cause("reason=user-timer,object=clock_nanosleep,owner=app");
	expect_row(machine_view("tasks", NULL), "tid=10,comm=app,wakeups=1,cpu_time_ns=10000");
}

BOTH_ORDERS(a_device_wins_over_the_thread_that_it_wakes)
{
	before_handler();
	emit(EV_IRQ_ENTER, .id = 131, .text = "wifi", .value = kernel_address("wifi_isr [iwl]"));
	emit(EV_WAKING, .id = APP);
	emit(EV_IRQ_EXIT, .id = 1);
	after_handler();
	switch_to(APP, "app");
	expect_cause("reason=irq,object=wifi,owner=iwl");
}

BOTH_ORDERS(the_first_interrupt_wins)
{
	before_handler();
	device_irq(5, "disk", 0);
	device_irq(6, "net", APP);
	after_handler();
	switch_to(APP, "app");
	expect_cause("reason=irq,object=disk");
}

BOTH_ORDERS(a_shared_line_goes_to_the_handler_that_owned_it)
{
	static const char *const handlers[] = { "usb", "sound", "smbus" };

	before_handler();
	for (u32 i = 0; i < 3; i++) {
		emit(EV_IRQ_ENTER, .id = 16, .text = handlers[i]);
		emit(EV_IRQ_EXIT, .id = i == 1);
	}
	after_handler();
	expect_cause("reason=irq,object=sound");
}

static void arm64_ipi(enum pwr_vector vector)
{
	before_handler();
	emit(EV_IRQ_ENTER, .id = 1, .text = "IPI");
	vector_irq(vector);
	emit(EV_IRQ_EXIT, .id = 1);
	after_handler();
}

BOTH_ORDERS(an_arm64_ipi_counts_once)
{
	arm64_ipi(PWR_VECTOR_CALL_FUNCTION);
	expect_cause("reason=ipi,object=call_function");
}

BOTH_ORDERS(an_arm64_ipi_carries_its_waker)
{
	wake_from_cpu_1(WAKER, false);
	arm64_ipi(PWR_VECTOR_RESCHEDULE);
	switch_to(APP, "app");
	expect_cause("reason=task,owner=waker");
}

BOTH_ORDERS(an_arm64_timer_is_no_device)
{
	before_handler();
	emit(EV_IRQ_ENTER, .id = 11, .text = "arch_timer");
	expire(foo, 0, 0);
	emit(EV_IRQ_EXIT, .id = 1);
	after_handler();
	expect_cause("reason=kernel-timer,object=foo_poll");
	expect_timer("object=foo_poll,avoidable=1");
}

BOTH_ORDERS(a_broadcast_timer_is_no_ipi)
{
	before_handler();
	emit(EV_IRQ_ENTER, .id = 1, .text = "IPI");
	emit(EV_VECTOR_ENTER, .id = PWR_VECTOR_TIMER_BROADCAST);
	expire(foo, 0, 0);
	emit(EV_VECTOR_EXIT, .id = PWR_VECTOR_TIMER_BROADCAST);
	emit(EV_IRQ_EXIT, .id = 1);
	after_handler();
	expect_cause("reason=kernel-timer,object=foo_poll");
	expect_timer("object=foo_poll,avoidable=1");
}

BOTH_ORDERS(a_timer_needs_no_traced_interrupt)
{
	before_handler();
	expire(foo, 0, 0);
	after_handler();
	expect_cause("reason=kernel-timer,object=foo_poll");
}

BOTH_ORDERS(a_task_wins_over_its_ipi)
{
	wake_from_cpu_1(WAKER, false);
	before_handler();
	vector_irq(PWR_VECTOR_RESCHEDULE);
	after_handler();
	switch_to(APP, "app");
	expect_cause("reason=task,owner=waker");
}

/* The kernel queues the thread for its CPU, which the function call then wakes. */
BOTH_ORDERS(a_timer_on_another_cpu_wins_over_its_ipi)
{
	at(1, MS - US);
	emit(EV_VECTOR_ENTER, .id = PWR_VECTOR_LOCAL_TIMER);
	expire(nap, 0, APP);
	leave_timer_irq();
	at(0, MS);
	before_handler();
	vector_irq(PWR_VECTOR_CALL_FUNCTION_SINGLE);
	after_handler();
	switch_to(APP, "app");
	expect_cause("reason=user-timer,owner=app");
}

BOTH_ORDERS(the_tick_alone_says_why_it_ran)
{
	enter_timer_irq();
	expire(tick, 0, 0);
	leave_timer_irq();
	after_handler();
	expect_cause("reason=tick");
	expect_row(machine_view("wakeups", "--group-by detail"),
		   "detail=perf events need the tick");
}

BOTH_ORDERS(a_wheel_timer_wins_over_the_tick)
{
	enter_timer_irq();
	expire(tick, 0, 0);
	leave_timer_irq();
	expire_in_softirq(bar, 0);
	after_handler();
	expect_cause("reason=kernel-timer,object=bar_poll");
}

BOTH_ORDERS(a_deferrable_timer_is_a_passenger)
{
	enter_timer_irq();
	expire(tick, 0, 0);
	leave_timer_irq();
	expire_in_softirq(bar, PWR_EXPIRE_DEFERRABLE);
	after_handler();
	expect_cause("reason=tick");
	expect_timer("object=bar_poll,expiries=1,wakeups=0,avoidable=0");
}

BOTH_ORDERS(a_timer_on_its_slack_is_a_passenger)
{
	enter_timer_irq();
	expire(nap, PWR_EXPIRE_EARLY, APP);
	expire_due_at(foo, 0, -30 * US);
	leave_timer_irq();
	after_handler();
	switch_to(APP, "app");
	expect_cause("object=foo_poll");
	expect_timer("owner=app,expiries=1,wakeups=0");
}

BOTH_ORDERS(slack_rides_on_the_tick_too)
{
	enter_timer_irq();
	expire(tick, 0, 0);
	expire_due_at(foo, PWR_EXPIRE_EARLY, 30 * US);
	leave_timer_irq();
	after_handler();
	expect_cause("reason=tick");
}

BOTH_ORDERS(the_earliest_hard_expiry_wins_but_saves_nothing)
{
	enter_timer_irq();
	expire(nap, 0, APP);
	expire_due_at(foo, 0, -US);
	leave_timer_irq();
	after_handler();
	expect_cause("object=foo_poll");
	expect_timer("object=foo_poll,wakeups=1,avoidable=0");
}

BOTH_ORDERS(a_deferrable_passenger_leaves_it_avoidable)
{
	enter_timer_irq();
	expire(foo, 0, 0);
	leave_timer_irq();
	expire_in_softirq(bar, PWR_EXPIRE_DEFERRABLE);
	after_handler();
	expect_cause("object=foo_poll");
	expect_timer("object=foo_poll,avoidable=1");
}

BOTH_ORDERS(a_device_before_the_next_sleep_makes_it_unavoidable)
{
	enter_timer_irq();
	expire(nap, 0, APP);
	leave_timer_irq();
	after_handler();
	switch_to(APP, "app");
	device_irq(5, "disk", 0);
	expect_cause("reason=user-timer");
	expect_timer("owner=app,wakeups=1,avoidable=0");
}

BOTH_ORDERS(a_timer_after_a_device_is_a_passenger)
{
	before_handler();
	device_irq(5, "disk", 0);
	expire_in_softirq(bar, 0);
	after_handler();
	expect_cause("reason=irq,object=disk");
}

BOTH_ORDERS(a_timer_in_a_softirq_thread_is_still_the_cause)
{
	enter_timer_irq();
	emit(EV_WAKING, .id = 15);
	leave_timer_irq();
	after_handler();
	switch_to(15, "ktimers/0");
	expire_in_softirq(bar, 0);
	expect_cause("object=bar_poll");
}

BOTH_ORDERS(a_better_owner_replaces_the_site)
{
	enter_timer_irq();
	emit(EV_TIMER_EXPIRE, .id = foo);
	emit(EV_TIMER_OWNER, .id = nap);
	emit(EV_TIMER_DONE);
	leave_timer_irq();
	after_handler();
	expect_cause("owner=app");
}

BOTH_ORDERS(our_own_interrupt_is_self)
{
	before_handler();
	emit(EV_VECTOR_ENTER, .id = PWR_VECTOR_IRQ_WORK);
	emit(EV_SELF);
	emit(EV_VECTOR_EXIT, .id = PWR_VECTOR_IRQ_WORK);
	after_handler();
	expect_cause("reason=self");
}

/* Hyper-V's interrupts and KVM's posted wake-up have no tracepoint. */
BOTH_ORDERS(an_untraced_interrupt_is_not_the_thread_under_it)
{
	at(1, MS / 2);
	emit(EV_IDLE_EXIT);
	switch_to(WAKER, "innocent");
	emit(EV_WAKING, .id = APP, .flags = PWR_WAKING_IN_HARDIRQ);
	at(0, MS);
	before_handler();
	vector_irq(PWR_VECTOR_RESCHEDULE);
	after_handler();
	switch_to(APP, "app");
	expect_cause("reason=irq,object=(untraced interrupt),owner=kernel");
}

BOTH_ORDERS(an_untraced_interrupt_ends_a_sleep)
{
	before_handler();
	emit(EV_WAKING, .id = APP, .flags = PWR_WAKING_IN_HARDIRQ);
	after_handler();
	switch_to(APP, "app");
	expect_cause("reason=irq,object=(untraced interrupt)");
}

/* A counter overflows in the idle loop, and a millisecond later a timer fires. */
static void overflow_then_timer(const char *arch)
{
	const u64 ip = 1;

	machine_start(1);
	invented.header.arch = arch;
	invented.header.nr_counters = 1;
	invented.header.counters[0].name = "cycles";
	foo = timer_site(PWR_KIND_HRTIMER, "foo_poll [foo]", "foo_open [foo]")->id;
	go_idle(C6);
	after(US);
	emit(EV_SAMPLE, .flags = PWR_SAMPLE_IDLE, .value = 1,
	     .sample = { .nr_kernel = 1, .frames = &ip });
	at(0, MS);
	emit(EV_IDLE_EXIT);
	emit(EV_VECTOR_ENTER, .id = PWR_VECTOR_LOCAL_TIMER);
	expire(foo, 0, 0);
	leave_timer_irq();
}

Test(wakeups, an_overflow_ends_a_sleep_only_where_counters_run_in_it)
{
	overflow_then_timer("x86_64");
	expect_cause("reason=kernel-timer,object=foo_poll");
	overflow_then_timer("aarch64");
	expect_cause("reason=self");
}

/* CPU 0 wakes from C6, polls for 100 us until the broadcast comes, and then runs a timer. */
static void expect_poll_for_broadcast(u16 flags)
{
	const struct table *table;

	machine_start(1);
	invented.header.cpus[0].states[0].polling = false;
	foo = timer_site(PWR_KIND_HRTIMER, "foo_poll [foo]", "foo_open [foo]")->id;
	go_idle(C6);
	at(0, MS);
	emit(EV_IDLE_EXIT);
	device_irq(5, "uart", 0);
	emit(EV_IDLE_ENTER, .id = 0, .flags = flags);
	after(100 * US);
	emit(EV_VECTOR_ENTER, .id = PWR_VECTOR_TIMER_BROADCAST);
	expire(foo, 0, 0);
	emit(EV_VECTOR_EXIT);
	emit(EV_IDLE_EXIT);
	expect_cause("reason=irq,object=uart");
	table = machine_view("idle", NULL);
	expect_that(table, sum_where(table, "index=0", "time_ns") == 0);
	expect_that(table, number_at(table, "state=active", "time_ns") == 110 * US);
}

Test(wakeups, polling_for_a_broadcast_timer_is_no_sleep)
{
	expect_poll_for_broadcast(PWR_IDLE_FORCED_POLL);
	expect_poll_for_broadcast(0);
}

BOTH_ORDERS(the_readers_timer_is_self)
{
	enter_timer_irq();
	expire(user_site(PWR_KIND_SLEEP, READER_PID, "pwrread", "ppoll")->id, 0, READER_PID);
	leave_timer_irq();
	after_handler();
	expect_cause("reason=self");
}

static void reader_waits(enum pwr_left_state how)
{
	at(1, MS / 2);
	emit(EV_IDLE_EXIT);
	switch_to(READER_PID, "pwrread");
	emit(EV_SWITCH, .id = 0, .flags = how);
	at(0, MS);
}

BOTH_ORDERS(a_keystroke_for_the_reader_is_not_self)
{
	reader_waits(PWR_LEFT_SLEEPING);
	before_handler();
	device_irq(4, "uart", READER_PID);
	after_handler();
	switch_to(READER_PID, "pwrread");
	expect_cause("reason=irq,object=uart");
}

BOTH_ORDERS(a_device_that_answers_the_reader_is_self)
{
	reader_waits(PWR_LEFT_BLOCKED);
	before_handler();
	device_irq(5, "virtio0-requests", READER_PID);
	after_handler();
	switch_to(READER_PID, "pwrread");
	expect_cause("reason=self");
}

BOTH_ORDERS(a_device_just_before_the_readers_answer_is_not_self)
{
	reader_waits(PWR_LEFT_BLOCKED);
	before_handler();
	device_irq(4, "uart", 0);
	device_irq(5, "virtio0-requests", READER_PID);
	after_handler();
	switch_to(READER_PID, "pwrread");
	expect_cause("reason=irq,object=uart");
}

BOTH_ORDERS(what_the_reader_wakes_is_self)
{
	wake_from_cpu_1(READER_PID, false);
	before_handler();
	vector_irq(PWR_VECTOR_RESCHEDULE);
	after_handler();
	switch_to(APP, "app");
	expect_cause("reason=self");
}

BOTH_ORDERS(handler_time_inside_the_sleep_is_shown)
{
	enter_timer_irq();
	after(7 * US);
	leave_timer_irq();
	emit(EV_SOFTIRQ_ENTER, .id = 3);
	after(2 * US);
	emit(EV_SOFTIRQ_EXIT, .id = 3);
	after_handler();
	expect_cause("reason=tick");
	expect_row(machine_view("idle", "--cpu 0"),
		   exit_comes_first ? "state=C6,irq_ns=0" : "state=C6,irq_ns=9000");
}

Test(wakeups, a_wake_without_an_ipi_names_the_waker)
{
	start_in(C6);
	wake_from_cpu_1(WAKER, true);
	emit(EV_IDLE_EXIT);
	device_irq(5, "coincidence", 0);
	switch_to(APP, "app");
	expect_cause("reason=task,owner=waker");
}

Test(wakeups, a_function_call_without_an_ipi_is_an_ipi)
{
	start_in(C6);
	at(1, MS - US);
	emit(EV_WAKE_POLLING, .id = 0);
	at(0, MS);
	emit(EV_IDLE_EXIT);
	expect_cause("reason=ipi");
}

Test(wakeups, an_interrupt_inside_the_sleep_wins_over_a_wake_without_an_ipi)
{
	start_in(C6);
	at(0, MS - 2 * US);
	device_irq(5, "disk", 0);
	wake_from_cpu_1(WAKER, true);
	emit(EV_IDLE_EXIT);
	switch_to(APP, "app");
	expect_cause("reason=irq,object=disk");
}

Test(wakeups, polling_ends_with_the_interrupt_that_woke_a_thread)
{
	start_in(POLL);
	device_irq(5, "disk", 0);
	device_irq(6, "net", APP);
	device_irq(7, "usb", 0);
	emit(EV_IDLE_EXIT);
	switch_to(APP, "app");
	expect_cause("reason=irq,object=net");
}

Test(wakeups, polling_survives_an_interrupt_that_wakes_nobody)
{
	start_in(POLL);
	device_irq(5, "disk", 0);
	after(20 * US);
	emit(EV_IDLE_EXIT);
	expect_cause("reason=poll-timeout");
}

Test(wakeups, polling_ends_when_another_cpu_wakes_a_thread)
{
	start_in(POLL);
	at(0, MS / 2);
	device_irq(5, "disk", 0);
	wake_from_cpu_1(WAKER, true);
	emit(EV_IDLE_EXIT);
	switch_to(APP, "app");
	expect_cause("reason=task,owner=waker");
}

Test(wakeups, an_interrupt_after_a_switch_is_no_cause)
{
	start_in(C6);
	emit(EV_IDLE_EXIT);
	switch_to(APP, "app");
	device_irq(5, "disk", 0);
	expect_cause("reason=unknown");
}

Test(wakeups, an_interrupt_in_the_next_sleep_is_no_cause)
{
	start_in(C6);
	emit(EV_IDLE_EXIT);
	emit(EV_IDLE_ENTER, .id = C6);
	device_irq(5, "disk", 0);
	expect_cause("reason=unknown");
}

Test(wakeups, loss_voids_the_sleep_that_it_falls_in)
{
	const struct table *table;

	start_in(C6);
	device_irq(5, "disk", 0);
	emit(EV_LOST, .value = 40);
	at(0, 2 * MS);
	emit(EV_IDLE_EXIT);
	go_idle(C6);
	wake_by_timer(0, 3 * MS, foo);
	machine_end(10 * MS);
	table = machine_view("wakeups", NULL);
	expect_rows(table, "", 1);
	expect_that(table, cell_at(table, "object=foo_poll,count=1", "count")->lower_bound);
	expect_that(table, has_note(table, "40 records were lost"));
}

static const char *explain_bare_timer_interrupt(const char *nohz, const char *highres)
{
	machine_start(1);
	writer_property(machine_writer(), "nohz", "%s", nohz);
	writer_property(machine_writer(), "highres", "%s", highres);
	go_idle(C6);
	after(4 * MS);
	emit(EV_IDLE_EXIT);
	vector_irq(PWR_VECTOR_LOCAL_TIMER);
	go_idle(C6);
	machine_end(10 * MS);
	return text_at(machine_view("wakeups", "--group-by reason,detail"), "reason=tick",
		       "detail");
}

Test(wakeups, a_tick_that_is_no_hrtimer_is_not_called_a_stale_timer)
{
	cr_expect(strstr(explain_bare_timer_interrupt("off", "off"), "NO_HZ is off"));
	cr_expect(strstr(explain_bare_timer_interrupt("on", "off"),
			 "high-resolution timers are off"));
	cr_expect(strstr(explain_bare_timer_interrupt("on", "on"), "no longer due"));
}
