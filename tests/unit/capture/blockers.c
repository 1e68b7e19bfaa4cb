// SPDX-License-Identifier: GPL-2.0
/* Finding blockers in an invented sysfs, and following the holders of limits. */
#include <unistd.h>

#include "capture/blockers/limit_log.h"
#include "capture/blockers/settings.h"
#include "capture/blockers/survey.h"
#include "capture/blockers/wakeup_sources.h"
#include "model/blockers/fix.h"
#include "model/blockers/rules.h"
#include "tests/unit/expect.h"
#include "tests/unit/sysfs_tree.h"

#define CPUS "sys/devices/system/cpu"

static GArray *found;

static void set_up(void)
{
	tree_make();
	machine_start(2);
	invented.header.arch = "x86_64";
	invented.header.has |= TRACE_HAS_BLOCKERS | TRACE_HAS_RESUMES;
	found = blockers_new();
}

static void tear_down(void)
{
	g_array_unref(found);
	machine_free();
	tree_remove();
}

TestSuite(blocker_survey, .init = set_up, .fini = tear_down);

/* Each as its holder and its fix or, for a boot option, whether it is serious. */
static void expect_found(const char *expected)
{
	g_autoptr(GString) text = g_string_new(NULL);

	for (guint i = 0; i < found->len; i++) {
		const struct blocker *blocker = blocker_at(found, i);
		g_autofree char *fix = blocker_fix(blocker);
		const char *weight = blocker_is_serious(blocker, &invented.header, 0) ? "serious" :
											"listed";

		g_string_append_printf(text, "%s: %s|", blocker->holder,
				       blocker->kind == BLOCKER_BOOT_OPTION ? weight : fix);
	}
	cr_expect_str_eq(text->str, expected, "found %s", text->str);
	g_array_set_size(found, 0);
}

static void boot_with(const char *line)
{
	tree_file("proc", "cmdline", line);
	find_boot_options(tree_root, &invented.header, found);
}

Test(blocker_survey, boot_options_are_read_as_the_kernel_reads_them)
{
	tree_files(CPUS "/cpuidle", "current_driver=intel_idle");
	boot_with("idle=halt x=\"a cpuidle.off=1\" \"idle=poll\" nohz=on nohlt -- pcie_aspm=off");
	expect_found("idle=poll: serious|nohlt: listed|");
	boot_with("intel-idle.max_cstate=2 processor.max_cstate=1 cpuidle.off=0 nohz=off");
	expect_found(
		"intel-idle.max_cstate=2: serious|processor.max_cstate=1: listed|nohz=off: listed|");
	boot_with("intel_idle.max_cstate=5");
	expect_found("intel_idle.max_cstate=5: listed|");
	boot_with("intel_idle.max_cstate=9");
	expect_found("");
}

Test(blocker_survey, in_a_cpus_file_0_is_no_limit_and_na_the_tightest)
{
	tree_files(CPUS "/cpu0/power", CPU_LIMIT_FILE "=0");
	tree_files(CPUS "/cpu1/power", CPU_LIMIT_FILE "=n/a");
	cr_expect_not(find_visible_limits(tree_root, &invented.header, found));
	cr_assert_eq(found->len, 1);
	cr_expect(blocker_at(found, 0)->cpu == 1 && blocker_at(found, 0)->limit_us == 0);
}

static void device(const char *path, const char *control, const char *status, int active_ms,
		   int suspended_ms)
{
	g_autofree char *folder = g_strdup_printf("sys/devices/%s/power", path);
	g_autofree char *files = g_strdup_printf(
		"control=%s runtime_status=%s runtime_active_time=%d runtime_suspended_time=%d",
		control, status, active_ms, suspended_ms);

	tree_files(folder, files);
}

static void bind_driver(const char *path)
{
	g_autofree char *link = g_build_filename(tree_root, "sys/devices", path, "driver", NULL);

	cr_assert_eq(symlink("../drivers/foo", link), 0);
}

Test(blocker_survey, a_parent_is_not_blamed_for_its_child)
{
	g_autoptr(GArray) devices = NULL;

	device("hub", "auto", "active", 9, 0);
	device("hub/port", "auto", "unsupported", 0, 0);
	device("hub/port/my mouse", "on", "active", 9, 0);
	device("hub2", "auto", "active", 9, 1);
	device("busy", "auto", "active", 9, 0);
	bind_driver("busy");
	bind_driver("hub");
	bind_driver("hub2");
	device("plain", "on", "unsupported", 0, 0);
	devices = pm_devices_find(tree_root);
	find_awake_devices(devices, found);
	cr_expect_eq(devices->len, 4);
	g_array_sort(found, blocker_compare);
	expect_found("busy: stop what uses it: it may suspend, but its driver keeps it busy|"
		     "my mouse: echo auto > '/sys/devices/hub/port/my mouse/power/control'|");
}

Test(blocker_survey, devices_and_states_come_and_go_between_the_readings)
{
	g_autoptr(GArray) usages = g_array_new(FALSE, FALSE, sizeof(struct device_usage));
	struct blocker_survey *survey;
	const struct table *table;

	device("stays", "auto", "active", 5000, 5000);
	device("goes", "auto", "active", 5000, 5000);
	tree_files(CPUS "/cpu0/cpuidle/state2", "disable=1");
	survey = survey_new(tree_root, &invented.header);
	survey_read(survey);
	device("stays", "auto", "suspended", 5250, 5750);
	device("goes", "auto", "unsupported", 0, 0);
	device("comes", "auto", "suspended", 100, 200);
	tree_files(CPUS "/cpu1/cpuidle/state2", "disable=1");
	survey_read(survey);
	survey_search(survey, SEC, 0);
	survey_conclude(survey, 0, SEC, found, usages);
	survey_free(survey);

	blockers_write(machine_writer(), found);
	device_usages_write(machine_writer(), usages);
	machine_end(SEC);
	table = machine_view("devices", NULL);
	expect_row(table, "device=stays,active_ns=250000000,suspended_ns=750000000");
	expect_row(table, "device=goes,active_ns=null");
	expect_row(table, "device=comes,active_ns=100000000");
	table = machine_view("blockers", NULL);
	expect_row(table, "cpu=0,time_ns=1000000000");
	expect_row(table, "cpu=1,time_ns=null");
}

Test(blocker_survey, a_wake_lock_is_released_by_its_name)
{
	g_autoptr(GArray) sources = NULL;

	tree_files("sys/class/wakeup/wakeup0", "name=idle total_time_ms=50 active_time_ms=0");
	tree_files("sys/class/wakeup/wakeup1", "name=a;b total_time_ms=50 active_time_ms=20");
	tree_file("sys/power", "wake_lock", "other a;b");
	sources = wakeup_sources_read(tree_root);
	find_wakeup_sources(tree_root, NULL, sources, found);
	expect_found("a;b: echo 'a;b' > /sys/power/wake_unlock|");
}

static struct blocker held_by(u32 pid, s32 limit_us)
{
	struct blocker blocker = blocker_of(BLOCKER_LATENCY_REQUEST,
					    pid ? ORIGIN_PROCESS : ORIGIN_UNKNOWN,
					    pid ? "p" : NULL);

	blocker.pid = pid;
	blocker.limit_us = limit_us;
	return blocker;
}

/* The module's answer has this one request. */
static void answer(struct limit_log *log, u64 request, struct blocker blocker)
{
	GArray *requests = g_array_new(FALSE, FALSE, sizeof(struct limit_change));

	g_array_append_vals(requests, &(struct limit_change){ 0, request, blocker }, 1);
	limit_log_learn(log, requests);
}

static const struct table *view_log(struct limit_log *log)
{
	limit_log_write(log, machine_writer(), false);
	limit_log_free(log);
	machine_end(SEC);
	return machine_view("blockers", NULL);
}

Test(blocker_survey, the_keeper_of_the_file_holds_the_limit_and_not_its_writer)
{
	struct limit_log *log = limit_log_new();
	const struct table *table;

	answer(log, 1, held_by(10, 5));
	limit_log_add(log, MACHINE_START_NS, 1, held_by(11, 5));
	limit_log_add(log, MACHINE_START_NS, 2, held_by(12, 6));
	limit_log_add(log, MACHINE_START_NS + 100 * MS, 2, held_by(0, PWR_NO_LIMIT));
	limit_log_settle(log, MACHINE_START_NS + 200 * MS, false);
	answer(log, 1, held_by(13, 5));
	limit_log_settle(log, MACHINE_START_NS + 400 * MS, false);
	table = view_log(log);
	expect_rows(table, "", 3);
	expect_row(table, "pid=10,time_ns=400000000");
	expect_row(table, "pid=12,time_ns=100000000");
	expect_row(table, "pid=13,time_ns=600000000,fix=kill 13");
}

Test(blocker_survey, after_a_loss_the_limits_are_those_of_the_answer)
{
	struct limit_log *log = limit_log_new();
	const struct table *table;

	limit_log_add(log, MACHINE_START_NS - 3, 3, held_by(12, 5));
	limit_log_add(log, MACHINE_START_NS - 2, 1, held_by(10, 5));
	limit_log_add(log, MACHINE_START_NS - 1, 3, held_by(0, PWR_NO_LIMIT));
	limit_log_forget(log, MACHINE_START_NS);
	answer(log, 2, held_by(11, 6));
	limit_log_settle(log, MACHINE_START_NS + 300 * MS, true);
	table = view_log(log);
	expect_rows(table, "", 2);
	expect_row(table, "pid=10,time_ns=300000000");
	expect_row(table, "pid=11,limit_us=6,time_ns=700000000");
}
