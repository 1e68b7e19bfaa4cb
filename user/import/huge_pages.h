/* SPDX-License-Identifier: GPL-2.0 */
/* Memory for a few MiB that are filled at once, whose page faults would outweigh the filling. */
#ifndef PWR_IMPORT_HUGE_PAGES_H
#define PWR_IMPORT_HUGE_PAGES_H

#include <stdlib.h>
#include <sys/mman.h>

#include "base/base.h"

#define HUGE_PAGE_BYTES (2UL << 20)

/* As g_malloc(). A last huge page is asked for only if it would be half full. */
static inline void *malloc_huge(size_t size)
{
	const size_t advised = (size + HUGE_PAGE_BYTES / 2) & ~(HUGE_PAGE_BYTES - 1);
	void *memory;

	if (!advised || posix_memalign(&memory, HUGE_PAGE_BYTES, MAX(size, advised)) != 0)
		return g_malloc(size);
	madvise(memory, advised, MADV_HUGEPAGE);
	return memory;
}

#endif
