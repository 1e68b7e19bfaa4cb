// SPDX-License-Identifier: GPL-2.0
/* What `perf stat` prints, through the shipped formulas to the views. */
#include <math.h>

#include "tests/fuzz/imported.h"

#define GUESS_EVERY 61

/* JSON has no way to say anything else. */
static void check_finite(const struct analysis *analysis, const struct table *table)
{
	for (guint row = 0; row < table->rows->len; row++)
		for (u32 i = 0; i < table->nr_shown; i++)
			g_assert(isfinite(cell_number(&table_row(table, row)[table->shown[i]])));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const models[] = { "skylake", "icelake", "zen4", "neoverse-n2" };
	/* Without a model, all are parsed to find one that fits, which costs as much as 20 inputs. */
	const char *model = size % GUESS_EVERY ? models[size % G_N_ELEMENTS(models)] : NULL;
	g_autoptr(settings_t) settings = settings_new();
	g_autoptr(result_t) result = NULL;

	if (model)
		settings_add(settings, "cpu-model", model);
	result = import_bytes(data, size, settings);
	if (result)
		show_views(result, check_finite);
	return 0;
}
