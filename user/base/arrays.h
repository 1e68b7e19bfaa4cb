/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PWR_BASE_ARRAYS_H
#define PWR_BASE_ARRAYS_H

#include "base/base.h"

/* A GArray never shrinks by itself, and would keep the room of its busiest moment for weeks. */
static inline void array_release_spare_room(GArray *array)
{
	gsize count;
	g_autofree void *elements = g_array_steal(array, &count);

	g_array_append_vals(array, elements, count);
}

#endif
