// SPDX-License-Identifier: GPL-2.0
#include <criterion/criterion.h>

#include "import/trace_dat/names.h"

static struct bytes bytes_of(const void *data, size_t size)
{
	return (struct bytes){ data, size };
}

/* The option TIME_SHIFT for one CPU. */
struct host_option {
	u64 host_id;
	u32 flags;
	u32 nr_cpus;
	u32 count;
	u64 times[3];
	s64 offsets[3];
	u64 scales[3];
	u64 fraction_bits[3];
} __attribute__((packed));

static const struct host_option out_of_order = {
	.nr_cpus = 1,
	.count = 3,
	.times = { 2000, 1000, 3000 },
	.offsets = { 200, 100, 0 },
	.scales = { 4, 4, 4 },
	.fraction_bits = { 2, 2, 2 },
};

Test(trace_dat, a_guest_keeps_each_offset_until_the_next)
{
	struct dat_clock clock = { 0 };

	cr_assert(
		dat_clock_read_host_samples(&clock, bytes_of(&out_of_order, sizeof(out_of_order))));
	cr_expect_eq(dat_clock_ns(&clock, 0, 0, 1999), 2099);
	cr_expect_eq(dat_clock_ns(&clock, 0, 0, 2000), 2200);
	cr_expect_eq(dat_clock_ns(&clock, 0, 1, 2000), 2000, "a CPU without samples");
	cr_expect_not(dat_clock_read_host_samples(&clock, bytes_of(&out_of_order, 50)));
	dat_clock_clear(&clock);
}

Test(trace_dat, a_guest_interpolates_offsets_before_cycles_are_converted)
{
	struct host_option option = out_of_order;
	struct dat_clock clock = { .offset_ns = -7 };

	option.flags = 1;
	cr_assert(dat_clock_read_host_samples(&clock, bytes_of(&option, sizeof(option))));
	cr_expect_eq(dat_clock_ns(&clock, 0, 0, 1500), 1500 + 150 - 7);
	cr_assert(dat_clock_read_cycles(&clock, bytes_of((u32[]){ 3, 1 }, 2 * sizeof(u32))));
	cr_expect_eq(dat_clock_ns(&clock, 0, 0, 1500), (1500 + 150) * 3 / 2 - 7);
	dat_clock_clear(&clock);
}

static struct dat_names *names_of(const char *kallsyms, const char *comms)
{
	const struct dat_contents contents = { .kallsyms = bytes_of(kallsyms, strlen(kallsyms)),
					       .comms = bytes_of(comms, strlen(comms)) };

	return dat_names_new(&contents, &(struct dat_file){ 0 });
}

Test(trace_dat, an_address_is_named_by_the_first_symbol_before_it)
{
	struct dat_names *names = names_of("0000000000000040 A per_cpu\n"
					   "ffffffff81000a00 T first\n"
					   "ffffffff81000a00 t alias\n"
					   "ffffffff81000a80 t $x\n"
					   "ffffffffc0002000 t last\t[fan]\n"
					   "ffffffffc0001000 t poll\t[fan]",
					   "");
	const struct kallsym poll = dat_names_function(names, 0xffffffffc0001fff);

	cr_expect_str_eq(dat_names_function(names, 0xffffffff81000a90).symbol, "first");
	cr_expect_null(dat_names_function(names, 0xffffffff81000a90).module);
	cr_expect_str_eq(poll.symbol, "poll");
	cr_expect_str_eq(poll.module, "fan");
	cr_expect_eq(poll.span.start, 0xffffffffc0001000);
	cr_expect_str_eq(dat_names_function(names, 0xffffffffc0002000).symbol, "last");
	cr_expect_null(dat_names_function(names, 0xffffffffc0002001).symbol, "it has no known end");
	cr_expect_null(dat_names_function(names, 0x50).symbol);
	dat_names_free(names);
}

Test(trace_dat, every_symbol_of_a_long_list_is_found)
{
	g_autoptr(GString) text = g_string_new("0000000000000000 A per_cpu\n");
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	u64 starts[1000], address = 0xffffffff81000000;
	struct dat_names *names;

	for (u32 i = 0; i < G_N_ELEMENTS(starts); i++) {
		starts[i] = address += g_rand_int_range(random, 1, 100);
		g_string_append_printf(text, "%llx T f%u\n", address, i);
		while (g_rand_boolean(random))
			g_string_append_printf(text, "%llx t alias_%0*d\n", address,
					       g_rand_int_range(random, 1, 200), 0);
	}
	names = names_of(text->str, "");
	cr_expect_null(dat_names_function(names, starts[0] - 1).symbol);
	for (u32 i = 0; i + 1 < G_N_ELEMENTS(starts); i++) {
		g_autofree char *name = g_strdup_printf("f%u", i);

		cr_assert_str_eq(dat_names_function(names, starts[i]).symbol, name);
		cr_assert_str_eq(dat_names_function(names, starts[i + 1] - 1).symbol, name);
	}
	dat_names_free(names);
}

Test(trace_dat, a_thread_has_its_saved_name)
{
	struct dat_names *names = names_of("", "7 Web Content\n1031 other\n9 <...>\n");

	cr_expect_str_eq(dat_names_comm(names, 7), "Web Content");
	cr_expect_str_eq(dat_names_comm(names, 1031), "other");
	cr_expect_str_eq(dat_names_comm(names, 7), "Web Content");
	cr_expect_str_empty(dat_names_comm(names, 9));
	cr_expect_str_empty(dat_names_comm(names, 8));
	dat_names_free(names);
}
