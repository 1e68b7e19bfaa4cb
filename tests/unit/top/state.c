// SPDX-License-Identifier: GPL-2.0
#include <criterion/criterion.h>

#include "tests/unit/machine.h"
#include "base/text.h"
#include "top/layout.h"
#include "top/state.h"
#include "trace/readings/process_changes.h"

static struct top_state state;

/* Gives top an interval in which zeta_poll woke a CPU this often, and alpha_poll once. */
static void refresh(int polls)
{
	u32 zeta, alpha;

	machine_start(1);
	zeta = timer_site(PWR_KIND_HRTIMER, "zeta_poll [zeta]", "hrtimer_start,zeta_open [zeta]")
		       ->id;
	alpha = timer_site(PWR_KIND_HRTIMER, "alpha_poll [alpha]", NULL)->id;
	at(0, 0);
	go_idle(C6);
	wake_by_timer(0, MS, alpha);
	for (int i = 0; i < polls; i++)
		wake_by_timer(0, (i + 2) * MS, zeta);
	machine_end(SEC);
	cr_assert(top_take_result(&state, result_open(invented.path, NULL), NULL));
}

static void start(void)
{
	top_state_init(&state, view_find("wakeups", NULL), NULL, 80);
	refresh(5);
}

static void stop(void)
{
	top_state_clear(&state);
	machine_free();
}

TestSuite(top, .init = start, .fini = stop);

static const char *first_object(void)
{
	return table_row(state.table, 0)[table_column(state.table, "object")].text;
}

Test(top, a_pause_keeps_the_result_that_is_shown)
{
	state.paused = true;
	refresh(7);
	cr_expect_eq(number_at(state.table, "object=zeta_poll", "count"), 5);
	state.paused = false;
	refresh(9);
	cr_expect_eq(number_at(state.table, "object=zeta_poll", "count"), 9);
}

Test(top, the_order_lasts_until_another_tab_is_chosen)
{
	cr_expect_str_eq(first_object(), "zeta_poll");
	for (int i = 0; i < 4; i++)
		top_move_sort(&state, -1);
	refresh(7);
	cr_expect_str_eq(first_object(), "alpha_poll");
	cr_assert(top_choose_tab(&state, state.tab + state.tabs->len, NULL));
	cr_expect_str_eq(first_object(), "zeta_poll");
}

Test(top, the_selection_stays_among_the_rows_and_on_the_page)
{
	top_move_row(&state, 10);
	top_scroll(&state, 1);
	cr_expect_eq(state.selected, 1);
	cr_expect_eq(state.first, 1);
	top_move_row(&state, -10);
	top_scroll(&state, 1);
	cr_expect_eq(state.first, 0);
}

Test(top, the_detail_ends_with_the_stack_of_the_selected_row)
{
	cr_assert(top_toggle_detail(&state, NULL));
	cr_expect(strstr(state.detail->pdata[state.detail->len - 1], "zeta_open"));
	cr_expect(top_is_frozen(&state));
	cr_assert(top_toggle_detail(&state, NULL));
	cr_expect_not(top_is_frozen(&state));
}

Test(top, the_detail_names_the_process_and_not_its_thread)
{
	struct site *site;

	machine_start(1);
	site = user_site(PWR_KIND_SLEEP, 11, "worker", "clock_nanosleep");
	site->pid = 10;
	at(0, 0);
	switch_to(10, "server");
	go_idle(C6);
	wake_by_timer(0, MS, site->id);
	machine_end(SEC);
	cr_assert(top_take_result(&state, result_open(invented.path, NULL), NULL));
	cr_assert(top_toggle_detail(&state, NULL));
	cr_expect(g_ptr_array_find_with_equal_func(state.detail, "process   server (pid 10)",
						   g_str_equal, NULL));
}

Test(top, a_narrow_terminal_cuts_names_but_not_numbers)
{
	g_autofree char *line = NULL;
	struct layout layout;

	layout_init(&layout, state.table, -1, 40);
	line = layout_row(&layout, 0);
	cr_expect_leq(text_width(line), 40, "%s", line);
	cr_expect(g_str_has_suffix(line, " 5.00"), "%s", line);
}

/* AddressSanitizer's count of the heap in use. */
size_t __sanitizer_get_current_allocated_bytes(void); /* NOLINT(bugprone-reserved-identifier) */

#define NR_JOBS 200
#define COMMAND_BYTES 200

/* An interval with jobs whose commands and units no other interval has. */
static size_t heap_after_new_jobs(u32 round)
{
	g_autoptr(GArray) changes = process_changes_new();

	machine_start(1);
	for (u32 pid = 1000; pid < 1000 + NR_JOBS; pid++) {
		g_autofree char *command = g_strdup_printf("job %u %0*u", round, COMMAND_BYTES,
							   pid);
		g_autofree char *cgroup = g_strdup_printf("/run-%u-%u.scope", round, pid);

		process_change_add(changes,
				   &(struct process_change){ MACHINE_START_NS, PROCESS_FOUND, pid,
							     1, (char *)"job", command, cgroup });
	}
	process_changes_write(machine_writer(), changes, 0);
	for (u32 pid = 1000; pid < 1000 + NR_JOBS; pid++) {
		at(0, pid * US);
		switch_to(pid, "job");
	}
	machine_end(SEC);
	cr_assert(top_take_result(&state, result_open(invented.path, NULL), NULL));
	return __sanitizer_get_current_allocated_bytes();
}

Test(top, the_commands_of_past_refreshes_take_no_memory)
{
	u32 round = 0;

	for (guint tab = 0; tab < state.tabs->len; tab++) {
		size_t before, after = 0;

		cr_assert(top_choose_tab(&state, tab, NULL));
		before = heap_after_new_jobs(round++);
		for (int i = 0; i < 4; i++)
			after = heap_after_new_jobs(round++);
		cr_expect_lt(after, before + (size_t)NR_JOBS * COMMAND_BYTES,
			     "tab %u grew from %zu to %zu bytes", tab, before, after);
	}
}

Test(top, a_passing_text_stays_once_it_is_interned)
{
	const char *text = intern_passing("backup --all");

	cr_expect_eq(intern("backup --all"), text);
	refresh(1);
	cr_expect_eq(intern_passing("backup --all"), text);
	cr_expect_str_eq(text, "backup --all");
}

Test(top, culprits_come_first_and_keep_their_service_and_pid_at_80_columns)
{
	g_autoptr(GArray) changes = process_changes_new();
	g_autofree char *line = NULL;
	struct layout layout;
	u32 nap, poll;

	machine_start(1);
	process_change_add(changes,
			   &(struct process_change){
				   MACHINE_START_NS, PROCESS_FOUND, 4321, 1, (char *)"python3",
				   (char *)"/usr/bin/python3 /srv/billing/worker.py",
				   (char *)"/system.slice/bill.service" });
	process_changes_write(machine_writer(), changes, 0);
	nap = user_site(PWR_KIND_SLEEP, 4321, "python3", "clock_nanosleep")->id;
	poll = timer_site(PWR_KIND_HRTIMER, "a_drivers_long_callback [driver]", NULL)->id;
	at(0, 0);
	go_idle(C6);
	for (int i = 1; i <= 4; i++)
		wake_by_timer(0, i * MS, i < 4 ? nap : poll);
	machine_end(SEC);
	cr_assert(top_take_result(&state, result_open(invented.path, NULL), NULL));
	cr_assert(top_choose_tab(&state, 0, NULL));
	layout_init(&layout, state.table, -1, 80);
	line = layout_row(&layout, 0);
	cr_expect_str_eq(state.table->name, "culprits");
	cr_expect_leq(text_width(line), 80, "%s", line);
	cr_expect(
		g_regex_match_simple("^bill.service +/usr/bin/pyth.* 4321 clock_nanosleep .* 3.00$",
				     line, 0, 0),
		"%s", line);
}
