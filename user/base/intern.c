// SPDX-License-Identifier: GPL-2.0
/*
 * g_intern_string() will not do: it copies its index at every 2,048th string and leaks the old one,
 * so a trace with 400,000 names would take 300 MB, and one with twice as many 1.2 GB.
 */
#include "base/base.h"

#define BLOCK_BYTES (16U << 10)

static GMutex lock;
static GStringChunk *storage;
static GHashTable *lasting, *passing; /* sets of texts; a passing one has its own allocation */

static char *add_lasting(const char *text)
{
	char *copy;

	if (!g_hash_table_steal_extended(passing, text, (void **)&copy, NULL))
		copy = g_string_chunk_insert(storage, text);
	g_hash_table_add(lasting, copy);
	return copy;
}

static char *find_or_add_passing(const char *text)
{
	char *copy = g_hash_table_lookup(passing, text);

	if (!copy) {
		copy = g_strdup(text);
		g_hash_table_add(passing, copy);
	}
	return copy;
}

static const char *one_copy(const char *text, char *(*if_not_lasting)(const char *text))
{
	if (!text)
		return NULL;
	g_mutex_lock(&lock);
	if (!storage) {
		storage = g_string_chunk_new(BLOCK_BYTES);
		lasting = g_hash_table_new(g_str_hash, g_str_equal);
		passing = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	}
	text = g_hash_table_lookup(lasting, text) ?: if_not_lasting(text);
	g_mutex_unlock(&lock);
	return text;
}

const char *intern(const char *text)
{
	return one_copy(text, add_lasting);
}

const char *intern_passing(const char *text)
{
	return one_copy(text, find_or_add_passing);
}

void intern_drop_passing(void)
{
	g_mutex_lock(&lock);
	if (passing)
		g_hash_table_remove_all(passing);
	g_mutex_unlock(&lock);
}
