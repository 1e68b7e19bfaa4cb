// SPDX-License-Identifier: GPL-2.0
/* Unwinding real x86-64 processes, and an arm64 stack laid out by hand. */
#include <unistd.h>

#include "tests/unit/symbols/scene.h"

TestSuite(symbols_unwind, .init = scene_init, .fini = scene_fini);

static struct site *catch_sleeping(const char *fixture, const char *argument)
{
	return scene_catch_sleeping(scene_install(fixture, "app"), argument);
}

static const struct location *frame(const struct site *site, u32 depth)
{
	cr_assert_lt(depth, site->user.count);
	return symbols_user(scene.symbols, site->pid, site->user.addresses[depth], site->time_ns,
			    depth);
}

/* Checks the functions outside libc up to main, and returns the depth of the first. */
static u32 expect_chain(struct site *site, const char *expected)
{
	g_autoptr(GString) chain = g_string_new("");
	u32 first = 0;

	symbols_unwind(scene.symbols, site);
	cr_expect_null(site->snapshot);
	for (u32 i = 0; i < site->user.count && !strstr(chain->str, "main"); i++) {
		if (frame(site, i)->in_libc)
			continue;
		first = first ?: i;
		g_string_append_printf(chain, "%s;", frame(site, i)->function);
	}
	cr_expect_str_eq(chain->str, expected);
	return first;
}

static void expect_whole_stack(const char *fixture)
{
	struct site *site = catch_sleeping(fixture, NULL);
	u32 nap = expect_chain(site, "nap;poll;Clock::tick;main;");

	for (int pass = 0; pass < 2; pass++) {
		const struct location *call = frame(site, nap);

		/* Since glibc 2.41, functions for cancelling a thread come inside this one. */
		cr_expect_str_eq(frame(site, nap - 2)->function, "clock_nanosleep");
		cr_expect_str_eq(frame(site, nap - 1)->function, "nanosleep");
		cr_expect_str_eq(frame(site, site->user.count - 1)->function, "_start");
		cr_expect_eq(call->line, 14);
		cr_assert_not_null(call->inlined);
		cr_expect_str_eq(call->inlined[0], "inlined_twice");
		cr_expect_str_eq(call->inlined[1], "inlined_once");
		cr_expect_null(call->inlined[2]);
		cr_expect(frame(site, 0)->in_libc);
		unlink(scene_path("app"));
		scene_finish(NULL);
	}
	site_free(site);
}

Test(symbols_unwind, without_frame_pointers)
{
	expect_whole_stack(FIXTURE("pie"));
}

Test(symbols_unwind, at_a_fixed_address_with_frame_pointers)
{
	expect_whole_stack(FIXTURE("fixed"));
}

Test(symbols_unwind, in_a_static_binary)
{
	expect_whole_stack(FIXTURE("static"));
}

Test(symbols_unwind, through_a_signal_handler)
{
	struct site *site = catch_sleeping(FIXTURE("pie"), "signal");

	expect_chain(site, "nap;poll;Clock::tick;main;");
	site_free(site);
}

Test(symbols_unwind, a_held_binary_outlasts_its_process_and_its_file)
{
	struct site *site = catch_sleeping(FIXTURE("pie"), NULL);

	scene_kill();
	scene_install(FIXTURE("rebuilt"), "app");
	held_files_lend(scene.files, scene.symbols);
	expect_chain(site, "nap;poll;Clock::tick;main;");
	site_free(site);
}

Test(symbols_unwind, it_stops_at_a_missing_binary)
{
	struct site *site = catch_sleeping(FIXTURE("pie"), NULL);

	scene_install(FIXTURE("rebuilt"), "app");
	symbols_unwind(scene.symbols, site);
	cr_expect_str_eq(frame(site, site->user.count - 1)->module, "app");
	cr_expect_str_eq(frame(site, site->user.count - 2)->function, "nanosleep");
	site_free(site);
}

Test(symbols_unwind, checked_ends_at_the_last_word_that_the_module_compared)
{
	struct site *site = catch_sleeping(FIXTURE("pie"), NULL), *again = site_new(2);
	size_t size = sizeof(*site->snapshot) + site->snapshot->nr_words * sizeof(u64);

	*again = *site;
	again->snapshot = g_memdup2(site->snapshot, size);
	symbols_unwind(scene.symbols, site);
	cr_assert_gt(site->user.count, 4);
	cr_expect_eq(site->user.checked, 1);
	again->snapshot->checked[0] = site->user.addresses[3];
	again->snapshot->checked[1] = 0x1234;
	again->snapshot->nr_checked = 2;
	symbols_unwind(scene.symbols, again);
	cr_expect_eq(again->user.checked, 4);
	site_free(site);
	site_free(again);
}

static struct site *unwind_arm64(u64 signature, u32 nr_words)
{
	struct user_snapshot *snapshot = g_malloc0(sizeof(*snapshot) + 8 * sizeof(u64));
	struct site *site = site_new(1);

	scene.arch = "aarch64";
	scene_map(scene_install(FIXTURE("arm64.so"), "lib.so"));
	scene_open(NULL);
	snapshot->regs[32] = scene_symbol(FIXTURE("arm64.so"), "leaf") + 4;
	snapshot->regs[31] = 0x8000;
	snapshot->regs[30] = scene_symbol(FIXTURE("arm64.so"), "middle") + 16;
	snapshot->stack[1] = (scene_symbol(FIXTURE("arm64.so"), "outer") + 16) | signature;
	snapshot->stack[5] = 0x1234; /* no code is there */
	snapshot->nr_words = nr_words;
	site->snapshot = snapshot;
	site->pid = SCENE_PID;
	symbols_unwind(scene.symbols, site);
	return site;
}

Test(symbols_unwind, arm64_with_signed_return_addresses)
{
	struct site *site = unwind_arm64(0x002bULL << 48, 8);

	cr_assert_eq(site->user.count, 3);
	cr_expect_eq(site->user.checked, 2);
	cr_expect_str_eq(frame(site, 0)->function, "leaf");
	cr_expect_str_eq(frame(site, 1)->function, "middle");
	cr_expect_str_eq(frame(site, 2)->function, "outer");
	cr_expect_eq(frame(site, 2)->offset, 16);
	site_free(site);
}

Test(symbols_unwind, it_stops_where_the_copy_ends)
{
	struct site *site = unwind_arm64(0, 1);

	cr_expect_eq(site->user.count, 2);
	site_free(site);
}

/* The functions outside libc in a sample of the site's thread, of whose stack no word is left out. */
static char *sample_chain(const struct site *site)
{
	const struct user_snapshot *snapshot = site->snapshot;
	u64 words[PWR_SAMPLE_MAX_FRAMES] = { snapshot->regs[16], snapshot->regs[7],
					     snapshot->regs[6] };
	struct event event = { .time_ns = site->time_ns,
			       .flags = PWR_SAMPLE_USER_WORDS,
			       .pid = site->pid,
			       .sample = { .nr_user = PWR_USER_STACK, .frames = words } };
	const struct location *stack[SAMPLE_MAX_DEPTH];
	GString *chain = g_string_new("");

	for (u64 i = 0; i < MIN(snapshot->nr_words, PWR_SAMPLE_MAX_FRAMES - PWR_USER_STACK); i++)
		if (!(snapshot->stack[i] >> PWR_USER_VALUE_BITS))
			words[event.sample.nr_user++] = i << PWR_USER_VALUE_BITS |
							snapshot->stack[i];
	for (u32 i = 0, depth = symbols_sample(scene.symbols, &event, stack); i < depth; i++)
		if (!stack[i]->in_libc)
			g_string_append_printf(chain, "%s;", stack[i]->function);
	return g_string_free(chain, FALSE);
}

static void expect_sample_unwinds(const char *fixture)
{
	struct site *site = catch_sleeping(fixture, NULL);
	g_autofree char *with_binary = sample_chain(site), *from_result = NULL;

	cr_expect(g_str_has_prefix(with_binary, "nap;poll;Clock::tick;main;"), "%s", with_binary);
	scene_kill();
	unlink(scene_path("app"));
	scene_finish(NULL);
	from_result = sample_chain(site);
	cr_expect_str_eq(from_result, with_binary);
	site_free(site);
}

Test(symbols_unwind, a_sample_unwinds_without_frame_pointers_and_then_without_the_binary)
{
	expect_sample_unwinds(FIXTURE("pie"));
}

Test(symbols_unwind, a_sample_unwinds_through_frame_pointers)
{
	expect_sample_unwinds(FIXTURE("fixed"));
}

Test(symbols_unwind, a_stripped_go_program)
{
	struct site *site = catch_sleeping(FIXTURE("go.stripped"), "main-thread");
	g_autofree char *chain = sample_chain(site);
	u32 nap = 0;

	cr_expect(
		g_regex_match_simple("syscall.Syscall6;main.nap;main.init.\\d;(runtime.doInit1?;)+"
				     "runtime.main;runtime.goexit;$",
				     chain, 0, 0),
		"%s", chain);
	symbols_unwind(scene.symbols, site);
	while (strcmp(frame(site, nap)->function, "main.nap"))
		nap++;
	cr_expect_str_eq(frame(site, nap)->file, "service/nap.go");
	cr_expect_eq(frame(site, nap)->line, 15);
	cr_expect_str_eq(frame(site, site->user.count - 1)->function, "runtime.goexit");
	site_free(site);
}
