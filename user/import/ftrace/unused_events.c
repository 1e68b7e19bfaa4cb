// SPDX-License-Identifier: GPL-2.0
#include "import/ftrace/unused_events.h"

#include "base/text.h"

#define MAX_KINDS 1024
#define NAMED_KINDS 3

struct kind {
	char *name;
	u64 count;
};

struct unused_events {
	u64 total;
	GHashTable *by_name;
	struct kind *
		last; /* or NULL; one kind is most of them, and comparing is quicker than hashing */
	u32 nr_kinds;
	struct kind kinds[MAX_KINDS];
};

struct unused_events *unused_events_new(void)
{
	struct unused_events *unused = g_new0(struct unused_events, 1);

	unused->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	return unused;
}

void unused_events_free(struct unused_events *unused)
{
	g_hash_table_unref(unused->by_name);
	g_free(unused);
}

void unused_events_add(struct unused_events *unused, const char *name)
{
	struct kind *kind = unused->last;

	unused->total++;
	if (!kind || strcmp(kind->name, name) != 0)
		kind = g_hash_table_lookup(unused->by_name, name);
	if (!kind && unused->nr_kinds < MAX_KINDS) {
		kind = &unused->kinds[unused->nr_kinds++];
		kind->name = g_strdup(name);
		g_hash_table_insert(unused->by_name, kind->name, kind);
	}
	if (kind)
		kind->count++;
	unused->last = kind;
}

static int by_count(const void *first, const void *second)
{
	const struct kind *a = first, *b = second;

	return a->count != b->count ? (a->count > b->count ? -1 : 1) : strcmp(a->name, b->name);
}

void unused_events_note(const struct unused_events *unused, struct writer *writer)
{
	g_autofree struct kind *kinds = g_memdup2(unused->kinds, sizeof(unused->kinds));
	g_autofree char *total = text_count((s64)unused->total);
	g_autoptr(GString) names = g_string_new(NULL);

	if (!unused->total)
		return;
	qsort(kinds, unused->nr_kinds, sizeof(*kinds), by_count);
	for (u32 i = 0; i < MIN(unused->nr_kinds, NAMED_KINDS); i++)
		g_string_append_printf(names, "%s%s", i ? ", " : "", kinds[i].name);
	writer_note(writer, "Events of kinds that pwrread does not use: %s (%s%s).", total,
		    names->str, unused->nr_kinds > NAMED_KINDS ? " and others" : "");
}
