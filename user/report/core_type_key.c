// SPDX-License-Identifier: GPL-2.0
#include "report/core_type_key.h"

static struct cell type_of(const struct table *table, const struct cell *row)
{
	const struct cell *cpu = &row[table->derived.from];
	const struct core_type *type =
		cpu->kind == CELL_INT ? trace_core_type(table->derived.context, cpu->integer) :
					NULL;

	return cell_text(type ? type->name : NULL);
}

static void add_key(struct table *table, const struct trace_header *header, unsigned int flags)
{
	const int cpu = table_column(table, "cpu");

	if (cpu < 0 || table_column(table, CORE_TYPE_KEY) >= 0 || table->nr_columns == MAX_COLUMNS)
		return;
	table_add_column(table,
			 &(struct column){ CORE_TYPE_KEY, TYPE_TEXT, ROLE_KEY,
					   "The CPU's kind of core, such as cpu_atom or cortex-a55",
					   flags | (table->columns[cpu].flags & COLUMN_SCOPE) });
	table->derived = (struct derived_key){ type_of, cpu, header };
	if (!header->nr_core_types)
		note(table->notes,
		     "Core types are not known: this result is an import, or did not record them.");
}

void core_type_key_add_if_named(struct table *table, const struct trace_header *header,
				const char *group_by)
{
	g_auto(GStrv) names = g_strsplit(group_by ? group_by : "", ",", -1);

	for (char **name = names; *name; name++)
		if (!g_ascii_strcasecmp(g_strstrip(*name), CORE_TYPE_KEY))
			add_key(table, header, COLUMN_OPTIONAL);
}

void core_type_key_show(struct table *table, const struct trace_header *header)
{
	const int cpu = table_column(table, "cpu");

	if (trace_is_hybrid(header) && cpu >= 0 && table_shows(table, cpu))
		add_key(table, header, 0);
}
