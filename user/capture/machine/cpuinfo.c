// SPDX-License-Identifier: GPL-2.0
#include "capture/machine/cpuinfo.h"

#include <stdio.h>

GPtrArray *cpuinfo_read(const char *root)
{
	GPtrArray *entries = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
	g_autofree char *path = g_strconcat(root, "/proc/cpuinfo", NULL);
	g_autofree char *line = NULL;
	FILE *file = fopen(path, "re");
	GHashTable *entry = NULL;
	size_t size = 0;

	while (file && getline(&line, &size, file) > 0) {
		char *colon = strchr(line, ':');

		if (*line == '\n' && entry) {
			if (!g_hash_table_contains(entry, "CPU part"))
				break;
			entry = NULL;
		}
		if (!colon)
			continue;
		if (!entry) {
			entry = g_hash_table_new(g_str_hash, g_str_equal);
			g_ptr_array_add(entries, entry);
		}
		*colon = '\0';
		g_hash_table_insert(entry, (void *)intern(g_strstrip(line)),
				    (void *)intern(g_strstrip(colon + 1)));
	}
	if (file)
		fclose(file);
	return entries;
}

const char *cpuinfo_field(const char *root, const char *name)
{
	static const char *root_of_entries;
	static GPtrArray *entries;

	if (!entries || root_of_entries != intern(root)) {
		g_clear_pointer(&entries, g_ptr_array_unref);
		entries = cpuinfo_read(root);
		root_of_entries = intern(root);
	}
	return entries->len ? g_hash_table_lookup(entries->pdata[0], name) : NULL;
}

bool cpuinfo_has_flag(const char *root, const char *flag)
{
	g_auto(GStrv) flags = g_strsplit(cpuinfo_field(root, "flags") ?: "", " ", -1);

	return g_strv_contains((const char *const *)flags, flag);
}
