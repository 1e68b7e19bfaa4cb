// SPDX-License-Identifier: GPL-2.0
/* Telling kinds of core apart, in an invented sysfs. */
#include "capture/machine/core_types.h"

#include "tests/unit/sysfs_tree.h"

#define PMUS "sys/bus/event_source/devices/"
#define INTEL \
	"processor\t: 0\nvendor_id\t: GenuineIntel\ncpu family\t: 6\nmodel\t\t: 197\nstepping\t: 2\n"
#define ARM(cpu, implementer, part)                             \
	"processor\t: " cpu "\nCPU implementer\t: " implementer \
	"\nCPU variant\t: 0x2\nCPU part\t: " part "\nCPU revision\t: 1\n\n"

TestSuite(core_types, .init = tree_make, .fini = tree_remove);

/* What a result would hold of four CPUs. */
static void expect_types(const char *wanted)
{
	g_autoptr(GByteArray) bytes = g_byte_array_new();
	g_autoptr(GString) found = g_string_new(NULL);
	struct trace_header live, read;
	struct cursor in;

	trace_header_init(&live, 4);
	for (u32 cpu = 0; cpu < live.nr_cpus; cpu++)
		live.cpus[cpu].present = live.cpus[cpu].online = true;
	core_types_find(tree_root, &live);
	trace_header_encode(&live, bytes);
	in = cursor_over(bytes->data, bytes->len);
	cr_assert(trace_header_decode(&read, &in));
	for (u32 i = 0; i < read.nr_core_types; i++) {
		const struct core_type *type = &read.core_types[i];
		g_autofree char *cpus = trace_cpus_of_type(&read, type);

		g_string_append_printf(found, "%s%s %s %s %s %s", i ? "; " : "", type->name, cpus,
				       type->pmu ?: "-", type->cpu_id ?: "-",
				       type->revision ?: "-");
	}
	cr_expect_str_eq(found->str, wanted);
	trace_header_clear(&live);
	trace_header_clear(&read);
}

Test(core_types, a_machine_that_says_nothing_has_none)
{
	expect_types("");
}

Test(core_types, cpus_that_are_alike_have_one_type)
{
	tree_file("proc", "cpuinfo", INTEL);
	expect_types("cpu 0-3 - GenuineIntel-6-C5-2 -");
	tree_files(PMUS "cpu", "type=4");
	tree_files(PMUS "uncore_imc_0", "cpumask=0");
	expect_types("cpu 0-3 cpu GenuineIntel-6-C5-2 -");
}

Test(core_types, intel_is_told_apart_by_its_pmus)
{
	tree_file("proc", "cpuinfo", INTEL);
	tree_files(PMUS "cpu_core", "cpus=0,2");
	tree_files(PMUS "cpu_atom", "cpus=1");
	tree_files(PMUS "cpu_lowpower", "cpus=3");
	expect_types("cpu_core 0,2 cpu_core GenuineIntel-6-C5-2 -; "
		     "cpu_atom 1 cpu_atom GenuineIntel-6-C5-2 -; "
		     "cpu_lowpower 3 cpu_lowpower GenuineIntel-6-C5-2 -");
}

Test(core_types, a_list_that_makes_no_sense_gives_no_cpu_the_wrong_type)
{
	tree_file("proc", "cpuinfo", INTEL);
	tree_files(PMUS "cpu_core", "cpus=0-1");
	tree_files(PMUS "cpu_atom", "cpus=0-2,x");
	expect_types("cpu_core 0-1 cpu_core GenuineIntel-6-C5-2 -");
}

Test(core_types, arm_is_told_apart_by_its_parts_even_under_one_pmu)
{
	tree_file("proc", "cpuinfo",
		  ARM("0", "0x41", "0xd05") ARM("1", "0x41", "0xd05") ARM("2", "0x41", "0xd0b")
			  ARM("3", "0x51", "0x804"));
	expect_types("cortex-a55 0-1 - 0x41-0xd05 r2p1; cortex-a76 2 - 0x41-0xd0b r2p1; "
		     "0x51-0x804 3 - 0x51-0x804 r2p1");
	tree_files(PMUS "armv8_pmuv3", "cpus=0-3");
	expect_types("cortex-a55 0-1 armv8_pmuv3 0x41-0xd05 r2p1; "
		     "cortex-a76 2 armv8_pmuv3 0x41-0xd0b r2p1; "
		     "0x51-0x804 3 armv8_pmuv3 0x51-0x804 r2p1");
}
