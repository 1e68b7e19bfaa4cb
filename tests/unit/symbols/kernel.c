// SPDX-License-Identifier: GPL-2.0
/* Naming kernel addresses. */
#include "symbols/kallsyms.h"
#include "symbols/kernel_build.h"
#include "tests/unit/symbols/scene.h"

TestSuite(symbols_kernel, .init = scene_init, .fini = scene_fini);

#define SLIDE 0xffffffff81000000ULL
#define MODULE_BASE 0xffffffffc0000000ULL

static struct pwr_symbol loaded[3];
static u32 questions;

static bool namer(void *context, struct pwr_symbol *symbol)
{
	questions++;
	for (const struct pwr_symbol *at = loaded; at < loaded + G_N_ELEMENTS(loaded); at++) {
		if (symbol->address - at->start < at->size && symbol->time_ns >= at->from_ns &&
		    symbol->time_ns <= at->until_ns) {
			*symbol = *at;
			return true;
		}
	}
	return false;
}

static struct pwr_symbol *load(int slot, const char *name, const char *module, u64 start)
{
	loaded[slot] = (struct pwr_symbol){ .start = start, .size = 16, .until_ns = UINT64_MAX };
	g_strlcpy(loaded[slot].name, name, sizeof(loaded[slot].name));
	g_strlcpy(loaded[slot].module, module, sizeof(loaded[slot].module));
	return &loaded[slot];
}

Test(symbols_kernel, a_namer_is_asked_once_and_its_names_are_saved)
{
	load(0, "foo_poll.isra.0", "", SLIDE);
	symbols_use_namer(scene_open(NULL), namer, NULL);
	for (int pass = 0; pass < 3; pass++) {
		const struct location *call = symbols_kernel(scene.symbols, SLIDE + 16, pass, true);

		cr_expect_str_eq(call->function, "foo_poll");
		cr_expect_str_eq(call->module, "kernel");
		cr_expect_eq(call->offset, 16);
		cr_expect(call->in_kernel);
		cr_expect_str_eq(symbols_kernel(scene.symbols, SLIDE + 16, pass, false)->function,
				 "0xffffffff81000010");
		if (pass)
			scene_finish(NULL);
	}
	cr_expect_eq(questions, 2);
}

Test(symbols_kernel, modules_that_shared_an_address_are_told_apart)
{
	g_autoptr(symbols_t) live = symbols_open(NULL, NULL, NULL);

	symbols_use_namer(live, namer, NULL);
	load(0, "foo_poll", "foo", MODULE_BASE);
	cr_expect_str_eq(symbols_kernel(live, MODULE_BASE, 10, false)->module, "foo");
	symbols_save(live, scene_write());
	loaded[0].until_ns = 20;
	load(1, "bar_poll", "bar", MODULE_BASE)->from_ns = 30;
	cr_expect_str_eq(symbols_kernel(live, MODULE_BASE, 40, false)->module, "bar");
	symbols_save(live, scene.writer);
	scene_open(NULL);
	cr_expect_str_eq(symbols_kernel(scene.symbols, MODULE_BASE, 10, false)->function,
			 "foo_poll");
	cr_expect_str_eq(symbols_kernel(scene.symbols, MODULE_BASE, 40, false)->function,
			 "bar_poll");
}

static u64 runtime_address(const char *symbol)
{
	return scene_symbol(FIXTURE("vmlinux"), symbol) - SCENE_BASE + SLIDE;
}

static void declare_build(struct kernel_build *build, const char *name, const char *fixture)
{
	struct module_build *module = g_new0(struct module_build, 1);

	module->identity = g_strdup(scene_identity(fixture));
	g_hash_table_insert(build->modules, g_strdup(name), module);
}

/* As a killed reader leaves it: with the names of one kernel and one module function. */
static void open_capture(const char *vmlinux)
{
	g_autoptr(symbols_t) live = symbols_open(NULL, NULL, NULL);
	struct kernel_build build;

	kernel_build_init(&build);
	declare_build(&build, "kernel", vmlinux);
	declare_build(&build, "my_driver", FIXTURE("driver.ko"));
	kernel_build_write(&build, scene_write());
	kernel_build_clear(&build);
	load(0, "first_timer_fn", "", runtime_address("first_timer_fn"));
	load(1, "second_timer_fn", "my_driver", MODULE_BASE);
	symbols_use_namer(live, namer, NULL);
	symbols_kernel(live, loaded[0].start + 7, 1, false);
	symbols_kernel(live, loaded[1].start + 7, 1, false);
	symbols_save(live, scene.writer);
	scene_install(FIXTURE("vmlinux"), "root/out/vmlinux");
	scene_install(FIXTURE("driver.ko"), "root/out/drivers/my-driver.ko");
	scene_open(scene_path("root"));
}

Test(symbols_kernel, matching_files_give_lines_and_missing_names)
{
	const struct location *unsaved;

	open_capture(FIXTURE("vmlinux"));
	cr_expect_eq(symbols_kernel(scene.symbols, loaded[0].start + 7, 1, false)->line, 7);
	cr_expect_eq(symbols_kernel(scene.symbols, loaded[1].start + 7, 1, false)->line, 12);
	unsaved = symbols_kernel(scene.symbols, runtime_address("second_timer_fn") + 7, 1, false);
	cr_expect_str_eq(unsaved->function, "second_timer_fn");
	cr_expect_eq(unsaved->line, 12);
}

Test(symbols_kernel, another_build_of_the_kernel_is_not_used)
{
	open_capture(FIXTURE("pie"));
	cr_expect_null(symbols_kernel(scene.symbols, loaded[0].start + 7, 1, false)->file);
	cr_expect_not_null(
		symbols_kernel(scene.symbols, runtime_address("second_timer_fn"), 1, false)
			->why_unnamed);
}

static const char *kallsym_at(const struct kallsyms *kallsyms, u64 address)
{
	const struct kallsym *found = spans_find(kallsyms->functions, address, NULL);

	return found ? found->symbol : "none";
}

Test(symbols_kernel, kallsyms_names_only_code_with_a_known_end)
{
	struct kallsyms kallsyms;

	kallsyms_parse(&kallsyms, g_strdup("0000 T hidden\n1000 T first\n1000 t alias\n"
					   "1100 T _etext\n2000 D data\n2100 T last\n"
					   "9100 t foo_exit\t[foo]\n9000 t foo_poll\t[foo]\n"
					   "a000 t bar_poll\t[bar]"));
	cr_expect_str_eq(kallsym_at(&kallsyms, 0x10ff), "first");
	cr_expect_str_eq(kallsym_at(&kallsyms, 0x9004), "foo_poll");
	for (const u64 *at = (u64[]){ 4, 0x1100, 0x2004, 0x2104, 0x9104, 0xa004, 0 }; *at; at++)
		cr_expect_str_eq(kallsym_at(&kallsyms, *at), "none");
	kallsyms_clear(&kallsyms);
}

Test(symbols_kernel, late_lines_are_sorted_in_among_earlier_ones)
{
	struct kallsyms kallsyms;

	kallsyms_parse(&kallsyms, g_strdup("1000 T a\n2000 T b\n3000 T c\n4000 T d\n50A0 T f\n"
					   "6000 T end\n50a0 t alias\n4800 t e\n"));
	cr_expect_eq(kallsyms.functions->len, 6);
	cr_expect_str_eq(kallsym_at(&kallsyms, 0x47ff), "d");
	cr_expect_str_eq(kallsym_at(&kallsyms, 0x509f), "e");
	cr_expect_str_eq(kallsym_at(&kallsyms, 0x50a0), "f");
	kallsyms_clear(&kallsyms);
}

Test(symbols_kernel, a_module_line_with_no_name_gives_no_function)
{
	struct kallsyms kallsyms;

	kallsyms_parse(&kallsyms, g_strdup("1000 t \t[foo]\n2000 Ta\t[foo]\n3000 t\t[foo]\n"
					   "4000 t poll\t[foo]\n5000 d data\t[foo]\n"));
	cr_expect_eq(kallsyms.functions->len, 1);
	cr_expect_str_eq(kallsym_at(&kallsyms, 0x4004), "poll");
	kallsyms_clear(&kallsyms);
}
