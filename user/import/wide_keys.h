/* SPDX-License-Identifier: GPL-2.0 */
/* For tables whose keys are 64-bit numbers from a file, of which GLib would hash only the low half. */
#ifndef PWR_IMPORT_WIDE_KEYS_H
#define PWR_IMPORT_WIDE_KEYS_H

#include "base/base.h"

static inline guint hash_wide_key(const void *key)
{
	return GPOINTER_TO_SIZE(key) * 0x9e3779b97f4a7c15ULL >> 32;
}

static inline GHashTable *wide_table_new(GDestroyNotify free_value)
{
	return g_hash_table_new_full(hash_wide_key, NULL, NULL, free_value);
}

#endif
