// SPDX-License-Identifier: GPL-2.0
/* Which processes get a look, and what a process that fails costs the others. */
#include <signal.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "capture/inspection/inspector.h"
#include "symbols/runtimes/runtime.h"
#include "tests/unit/symbols/scene.h"
#include "trace/readings/inspections.h"

#define MAX_PROGRAMS 60
/* Two of these use up the budget. */
#define DEAR_CLOCKS (CLOCKS_PER_SEC / 8)

/* A runtime for programs whose file name says how reading them goes. */
static bool recognises(struct target *target)
{
	return target_module(target, "*-under-test");
}

static void *attach(struct target *target, const char **version, GError **error)
{
	const clock_t start = clock();

	while (target_module(target, "dear-*") && clock() - start < DEAR_CLOCKS)
		;
	return target;
}

static void list_timers(void *state, struct target *target, GArray *timers)
{
	const struct pending_timer timer = {
		.code = { intern("poll_queue") },
		.tid = target->pid,
		.period_ns = 10 * NSEC_PER_MSEC,
	};

	while (target_module(target, "stuck-*"))
		pause();
	if (target_module(target, "truncated-*")) {
		signal(SIGBUS, SIG_DFL);
		raise(SIGBUS);
	}
	g_array_append_val(timers, timer);
}

static void detach(void *state)
{
}

static const struct runtime test_runtime = { "test", 0, recognises, attach, list_timers, detach };
DEFINE_RUNTIME(test_runtime);

static struct inspector *inspector;
static GArray *hot;
static GHashTable *found;

static void start(void)
{
	scene_init();
	inspector = inspector_new(NULL, NULL);
	hot = g_array_new(false, true, sizeof(struct hot_process));
}

static struct hot_process *hot_at(guint index)
{
	return &g_array_index(hot, struct hot_process, index);
}

static void end_program(guint index)
{
	scene.child = (pid_t)hot_at(index)->pid;
	if (waitpid(scene.child, NULL, WNOHANG) == 0)
		scene_kill();
	scene.child = 0;
}

static void finish(void)
{
	inspector_free(inspector);
	for (guint i = 0; i < hot->len; i++)
		end_program(i);
	g_array_unref(hot);
	g_clear_pointer(&found, g_hash_table_unref);
	scene_fini();
}

TestSuite(inspector, .init = start, .fini = finish);

static void add_program(const char *name)
{
	struct hot_process process = { .per_second = 100,
				       .nr_threads = 1,
				       .thread_rates = { 100 } };

	scene_start(scene_install(FIXTURE("pie"), name), NULL);
	process.pid = process.tids[0] = scene.child;
	scene.child = 0;
	g_array_append_val(hot, process);
}

static void read_answers(bool all)
{
	inspector_write(inspector, scene_write(), all);
	scene_open(NULL);
	g_clear_pointer(&found, g_hash_table_unref);
	found = inspections_read(scene.result);
}

/* Leaves in found what is new after a burst at this second. */
static void burst(u64 second)
{
	for (guint i = 0; i < hot->len; i++)
		hot_at(i)->from_ns = (second - 1) * NSEC_PER_SEC;
	inspector_begin_burst(inspector, hot, second * NSEC_PER_SEC, false);
	inspector_wait(inspector);
	read_answers(false);
}

/* The program's first function, or else why it has none; or "" if it had no look. */
static const char *outcome(guint index)
{
	const GPtrArray *entries = g_hash_table_lookup(found, GUINT_TO_POINTER(hot_at(index)->pid));
	const struct inspected_process *entry = entries ? entries->pdata[0] : NULL;

	if (entry && entry->timers->len)
		return g_array_index(entry->timers, struct inspected_timer, 0).function;
	return entry ? entry->why_not ?: "no runtime" : "";
}

Test(inspector, a_stuck_or_crashing_read_costs_only_that_process)
{
	static const char *const names[] = { "first-under-test", "stuck-under-test",
					     "truncated-under-test", "plain", "last-under-test" };

	for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
		add_program(names[i]);
	burst(1);
	cr_expect_str_eq(outcome(0), "poll_queue");
	cr_expect(strstr(outcome(1), "did not return"), "%s", outcome(1));
	cr_expect(strstr(outcome(2), "cut short"), "%s", outcome(2));
	cr_expect_str_eq(outcome(3), "no runtime");
	cr_expect_str_eq(outcome(4), "poll_queue");
	cr_expect_eq(g_hash_table_size(scene.result->reader_children), 3);
	burst(2);
	cr_expect_eq(g_hash_table_size(found), 0);
}

Test(inspector, a_signal_ends_the_wait_for_a_stuck_process)
{
	sigset_t interrupt;

	add_program("stuck-under-test");
	sigemptyset(&interrupt);
	sigaddset(&interrupt, SIGINT);
	sigprocmask(SIG_BLOCK, &interrupt, NULL);
	raise(SIGINT);
	burst(1);
	cr_expect_str_eq(outcome(0), "");
}

Test(inspector, an_explained_process_is_left_alone_until_its_rate_changes)
{
	add_program("app-under-test");
	burst(1);
	burst(2);
	cr_expect_str_eq(outcome(0), "");
	hot_at(0)->per_second = hot_at(0)->thread_rates[0] = 1000;
	for (u64 second = 3; second <= 5; second++) {
		burst(second);
		cr_expect_str_eq(outcome(0), "poll_queue");
	}
	burst(6);
	cr_expect_str_eq(outcome(0), "");
}

Test(inspector, a_process_keeps_its_names_after_it_has_exited)
{
	add_program("app-under-test");
	burst(1);
	end_program(0);
	hot_at(0)->per_second = 10;
	burst(2);
	read_answers(true);
	cr_expect_str_eq(outcome(0), "poll_queue");
}

Test(inspector, dear_processes_deny_no_other_its_first_look)
{
	add_program("dear-under-test");
	add_program("dear-under-test");
	add_program("app-under-test");
	burst(1);
	hot_at(0)->per_second = hot_at(1)->per_second = 1000;
	inspector_end_capture(inspector);
	burst(2);
	read_answers(true);
	cr_expect_str_eq(outcome(2), "poll_queue");
}

Test(inspector, of_a_crowd_of_equals_only_some_get_a_look)
{
	for (u32 i = 0; i < MAX_PROGRAMS; i++)
		add_program("app-under-test");
	burst(1);
	cr_expect_str_eq(outcome(0), "poll_queue");
	/* Long enough for the budget to be whole again. */
	burst(100);
	burst(200);
	cr_expect_str_eq(outcome(MAX_PROGRAMS - 1), "");
}

TestSuite(hot_processes, .init = scene_init, .fini = scene_fini);

static void map_program(u32 pid, const char *files)
{
	g_auto(GStrv) paths = g_strsplit(files, " ", 0);

	maps_add(scene.maps, pid, &(struct change){ 1, CHANGE_EXEC });
	for (char **path = paths; *path; path++)
		maps_add(scene.maps, pid,
			 &(struct change){ 1, .file = maps_file(scene.maps, *path, "") });
}

Test(hot_processes, are_those_that_may_have_a_runtime_and_fire_often)
{
	static const struct {
		u32 pid, tid;
		const char *syscall;
		u64 expiries;
	} timers[] = {
		{ 1, 1, "clock_nanosleep", 5000 }, { 2, 2, "clock_nanosleep", 100 },
		{ 3, 3, "nanosleep", 200 },	   { 3, 4, "futex", 300 },
		{ 5, 5, "epoll_wait", 3 },	   { 6, 6, "clock_nanosleep", 5000 },
	};
	g_autoptr(GHashTable) sites = g_hash_table_new_full(NULL, NULL, NULL,
							    (GDestroyNotify)site_free);
	g_autoptr(GArray) growth = g_array_new(false, false, sizeof(struct pwr_site_totals));
	g_autoptr(GArray) chosen = NULL;
	const struct hot_process *process;

	map_program(1, "/bin/napper /lib/libc.so.6 /lib/ld-linux.so.2 [vdso]");
	map_program(2, "/bin/python3 /lib/libm.so.6 /lib/libc.so.6");
	map_program(3, "/bin/with-cgo /lib/libc.so.6");
	maps_add(scene.maps, 6, &(struct change){ 2, CHANGE_FORK, .parent = 1 });
	for (u32 i = 0; i < G_N_ELEMENTS(timers); i++) {
		const struct pwr_site_totals added = { i + 1,
						       .counts.expiries = timers[i].expiries };
		struct site *site = site_new(added.id);

		site->kind = PWR_KIND_SLEEP;
		site->flags = PWR_SITE_USER;
		site->pid = timers[i].pid;
		site->tid = timers[i].tid;
		site->syscall = timers[i].syscall;
		g_hash_table_insert(sites, GUINT_TO_POINTER(site->id), site);
		g_array_append_val(growth, added);
		cr_expect_eq(any_site_needs_a_look(sites, scene.maps), i > 0);
	}
	chosen = hot_processes_find(sites, scene.maps, growth, 0, 10 * NSEC_PER_SEC);
	cr_assert_eq(chosen->len, 2);
	process = (const void *)chosen->data;
	cr_expect(process[0].pid == 3 && process[0].per_second == 50 && process[0].tids[0] == 4);
	cr_expect(process[1].pid == 2 && process[1].per_second == 10);
}
