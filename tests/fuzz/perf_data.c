// SPDX-License-Identifier: GPL-2.0
/* perf.data, in any of its forms, through to the views. */
#include "tests/fuzz/imported.h"

static void accept(const struct analysis *analysis, const struct table *table)
{
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(result_t) result = NULL;

	/* Anything else would go to the other importers, which have their own fuzzers. */
	if (size < 8 || (memcmp(data, "PERFILE2", 8) != 0 && memcmp(data, "2ELIFREP", 8) != 0))
		return 0;
	result = import_bytes(data, size, NULL);
	if (result)
		show_views(result, accept);
	return 0;
}
