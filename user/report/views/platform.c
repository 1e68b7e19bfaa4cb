// SPDX-License-Identifier: GPL-2.0
#include "model/formula_file.h"
#include "report/view.h"

enum {
	KEY,
	VALUE,
	NR_COLUMNS
};

static const struct column columns[NR_COLUMNS] = {
	[KEY] = { "key", TYPE_TEXT, ROLE_KEY, "A fact of the machine or of the capture" },
	[VALUE] = { "value", TYPE_TEXT, ROLE_MAX, "Its value" },
};

static void add(struct table *table, const char *key, const char *value)
{
	if (*value)
		table_add(table, (struct cell[]){ cell_text(key), cell_text(value) });
}

/* Those that --topdown would use. They are looked up now, so that a capture need not load them. */
static void add_models(struct table *table, const struct trace_header *header)
{
	for (u32 i = 0; i < header->nr_core_types; i++) {
		const struct core_type *type = &header->core_types[i];
		g_autoptr(GError) why = NULL;
		g_autoptr(cpu_model_t) model = cpu_model_for_core(type, &why);
		g_autofree char *key = g_strconcat("cpu_topdown",
						   trace_is_hybrid(header) ? " " : NULL, type->name,
						   NULL);

		add(table, key, model ? model->name : "none");
	}
}

static void fill(struct analysis *analysis, struct table *table)
{
	const struct result *result = analysis->result;
	g_autofree char *bytes = g_strdup_printf("%llu", result->file_bytes);

	add(table, "kernel", result->header.kernel_release);
	add(table, "arch", result->header.arch);
	for (guint i = 0; i < result->properties->len; i++) {
		const struct property *property = &g_array_index(result->properties,
								 struct property, i);

		add(table, property->key, property->value);
	}
	add_models(table, &result->header);
	add(table, "result_bytes", bytes);
}

static const struct view platform_view = {
	.name = "platform",
	.help = "the machine, and how it was recorded",
	.columns = columns,
	.nr_columns = NR_COLUMNS,
	.fill = fill,
};
DEFINE_VIEW(platform_view);
