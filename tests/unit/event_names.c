// SPDX-License-Identifier: GPL-2.0
/* Event names, against an invented sysfs, and the limits on sampling them. */
#include "capture/collectors/sampling.h"
#include "tests/unit/symbols/scene.h"

static void put(const char *name, const char *text)
{
	cr_assert(g_file_set_contents(scene_path(name), text, -1, NULL));
}

static void set_up(void)
{
	scene_init();
	put("cpu/type", "4\n");
	put("cpu/format/event", "config:0-7,32-35\n");
	put("cpu/format/umask", "config:8-15\n");
	put("cpu/format/edge", "config:18\n");
	put("cpu/events/slots", "event=0x00,umask=0x4\n");
	put("cpu_atom/type", "10\n");
	put("imc/type", "17\n");
	put("imc/cpumask", "0,28\n");
	put("imc/format/event", "config1:4-11\n");
	put("imc/events/reads", "event=3\n");
	put("imc/events/reads.scale", "0.5\n");
}

TestSuite(event_names, .init = set_up, .fini = scene_fini);

static struct named_event expect_event(const char *text, const char *name, u32 type, u64 config)
{
	struct named_event event;
	GError *error = NULL;

	cr_assert(event_parse_in(scene.directory, text, &event, &error), "%s", error->message);
	cr_expect_str_eq(event.name, name);
	cr_expect(event.attr.type == type && event.attr.config == config, "%s is %u:%llx", text,
		  event.attr.type, event.attr.config);
	return event;
}

static void expect_message(const GError *error, const char *part)
{
	cr_assert_not_null(error, "no error with '%s'", part);
	cr_expect(strstr(error->message, part), "%s", error->message);
}

static void expect_refused(const char *text, const char *part)
{
	g_autoptr(GError) error = NULL;
	struct named_event event;

	cr_expect(!event_parse_in(scene.directory, text, &event, &error));
	expect_message(error, part);
}

Test(event_names, every_spelling_gives_its_code)
{
	struct named_event event;

	event = expect_event("Instructions/period=3000000/u", "Instructions:u", PERF_TYPE_HARDWARE,
			     1);
	cr_expect(event.attr.sample_period == 3000000 && event.attr.exclude_kernel);
	expect_event("r1a8", "r1a8", PERF_TYPE_RAW, 0x1a8);
	expect_event("SLOTS", "SLOTS", 4, 0x400);
	expect_event("cpu/slots,umask=0x80,freq=99/", "cpu/slots,umask=0x80/", 4, 0x8000);
	expect_event("cpu/event=0x1c2, edge, name=mine/", "mine", 4, 0x1000400c2);
	expect_event("cpu_atom/instructions/", "cpu_atom/instructions/", 0, 10ULL << 32 | 1);
	expect_event("L1-dcache-load-misses", "L1-dcache-load-misses", PERF_TYPE_HW_CACHE, 0x10000);
	event = expect_event("imc/reads/", "imc/reads/", 17, 0);
	cr_expect(event.attr.config1 == 0x30 && event.scale == 0.5);
	cr_expect_str_eq(event.cpumask, "0,28");
}

Test(event_names, libpfm_knows_a_models_events)
{
	g_setenv("LIBPFM_FORCE_PMU", "skl", TRUE);
	expect_event("exe_activity.1_ports_util", "exe_activity.1_ports_util", 4, 0x2a6);
	expect_refused("exe_activity.1_port_util", "are EXE_ACTIVITY.1_PORTS_UTIL");
}

Test(event_names, mistakes_are_named)
{
	expect_refused("cycels", "are cycles");
	expect_refused("cpu/slot/", "are slots");
	expect_refused("cycles/period=1", "both slashes");
	expect_refused("cycles/period=1e6/", "whole number");
	expect_refused("cycles/period=0/", "from 1");
	expect_refused("cycles/perod=5/", "period, freq, name");
	expect_refused("cpu/umask=0x100/", "only 8 bits");
	expect_refused("cycles//x", "modifier");
}

static void expect_plan_refused(const char *events, const char *part)
{
	g_autoptr(settings_t) settings = settings_new();
	g_autoptr(GError) error = NULL;
	const struct trace_header header = { 0 };
	g_autoptr(core_events_t) names = core_events_new(EVENT_SOURCES, &header);
	struct sampling_plan plan;

	settings_add(settings, "event", events);
	cr_expect(!sampling_plan(&plan, names, settings, &error));
	expect_message(error, part);
}

Test(event_names, sampling_has_limits)
{
	expect_plan_refused("instructions,cycles/period=49999,name=a/", "at least 50000");
	expect_plan_refused("cache-misses/period=10/", "at least 1000");
	expect_plan_refused("cycles/freq=20001/", "limit is 20000");
	expect_plan_refused("cycles, CYCLES", "twice");
	expect_plan_refused("r1,r2,r3,r4,r5,r6,r7,r8,r9", "at most 8");
	expect_plan_refused("page-faults", "cannot be sampled");
	expect_plan_refused("cycles/name=cpi/", "name of a column");
	expect_plan_refused(" , ", "takes events");
}
