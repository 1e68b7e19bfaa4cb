/* SPDX-License-Identifier: GPL-2.0 */
/* A table from two pointers and an integer to a number. */
#ifndef PWR_IMPORT_PERF_STAT_NUMBERS_H
#define PWR_IMPORT_PERF_STAT_NUMBERS_H

#include "base/base.h"

static inline GHashTable *numbers_new(void)
{
	return g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
				     g_free);
}

/* Each starts as 0. */
static inline u32 *numbered(GHashTable *table, const void *first, const void *second, size_t third)
{
	const void *words[] = { first, second, GSIZE_TO_POINTER(third) };
	g_autoptr(GBytes) key = g_bytes_new(words, sizeof(words));
	u32 *number = g_hash_table_lookup(table, key);

	if (!number) {
		number = g_new0(u32, 1);
		g_hash_table_insert(table, g_steal_pointer(&key), number);
	}
	return number;
}

#endif
