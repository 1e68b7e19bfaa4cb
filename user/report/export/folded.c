// SPDX-License-Identifier: GPL-2.0
#include "base/text.h"
#include "report/export/export.h"
#include "report/export/stacks.h"

/* The format has no way to quote its separator. */
static void put_frames(const GPtrArray *frames, FILE *out)
{
	for (guint i = 0; i < frames->len; i++) {
		g_autofree char *printable = text_printable(frames->pdata[i], "");

		fprintf(out, "%s%s", i ? ";" : "", g_strdelimit(printable, ";", ':'));
	}
}

bool export_folded(struct analysis *analysis, const char *stacks, FILE *out, GPtrArray *notes,
		   GError **error)
{
	const struct stack_kind *kind = stack_kind_named(stacks, error);
	g_autoptr(table_t) table = kind ? stacks_table(kind, analysis, false, notes, error) : NULL;
	int weight;

	if (!table)
		return false;
	weight = table_column(table, kind->weight);
	for (guint i = 0; i < table->rows->len; i++) {
		const struct cell *row = table_row(table, i);
		g_autoptr(GPtrArray) frames = stacks_frames(kind, table, row);

		if (!row[weight].integer)
			continue;
		put_frames(frames, out);
		fprintf(out, " %lld\n", row[weight].integer);
	}
	return true;
}
