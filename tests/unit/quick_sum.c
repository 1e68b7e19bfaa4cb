// SPDX-License-Identifier: GPL-2.0
/* The checksum that a running capture gives its lanes. */
#include <criterion/criterion.h>
#include <xxhash.h>

#include "trace/chunk.h"

#define COLUMNS 8
#define SECTOR_WORDS 64

static u64 words[RING_CHUNK_MAX_BYTES / sizeof(u64)];

static void fill_words(void)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);

	for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
		words[i] = (u64)g_rand_int(random) << 32 | g_rand_int(random);
}

TestSuite(quick_sum, .init = fill_words);

static u64 sum_of(const void *payload, size_t size)
{
	struct chunk_header header = { .type = CHUNK_RING, .flags = CHUNK_QUICK_SUM };

	chunk_seal(&header, payload, size);
	return header.payload_sum;
}

Test(quick_sum, is_as_the_format_defines_it)
{
	for (size_t size = 1; size < 300; size++) {
		const size_t whole = size / sizeof(u64) / COLUMNS * COLUMNS;
		u64 sums[2][COLUMNS] = { 0 };

		for (size_t i = 0; i < whole; i++) {
			sums[0][i % COLUMNS] += words[i];
			sums[1][i % COLUMNS] += sums[0][i % COLUMNS];
		}
		cr_assert_eq(sum_of(words, size),
			     XXH64(sums, sizeof(sums),
				   XXH64(&words[whole], size - whole * sizeof(u64), 0)),
			     "%zu bytes", size);
	}
}

Test(quick_sum, notices_any_sector_that_is_blank_or_out_of_place)
{
	const size_t sector_bytes = SECTOR_WORDS * sizeof(u64);
	const u64 right = sum_of(words, sizeof(words));

	for (size_t at = SECTOR_WORDS; at < G_N_ELEMENTS(words); at += SECTOR_WORDS) {
		g_autofree u64 *damaged = g_memdup2(words, sizeof(words));

		memset(&damaged[at], 0, sector_bytes);
		cr_assert_neq(sum_of(damaged, sizeof(words)), right, "blank at word %zu", at);
		memcpy(&damaged[at], words, sector_bytes);
		memcpy(damaged, &words[at], sector_bytes);
		cr_assert_neq(sum_of(damaged, sizeof(words)), right, "swapped at word %zu", at);
	}
}
