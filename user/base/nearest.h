/* SPDX-License-Identifier: GPL-2.0 */
/* The few names that are nearest to one that is not known, by edit distance in any letter case. */
#ifndef PWR_BASE_NEAREST_H
#define PWR_BASE_NEAREST_H

#include "base/base.h"

typedef struct nearest nearest_t;

struct nearest *nearest_new(const char *wanted);
void nearest_free(struct nearest *nearest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(nearest_t, nearest_free)

void nearest_offer(struct nearest *nearest, const char *name);
/* The best of those offered, with commas between them; to be freed. */
char *nearest_list(const struct nearest *nearest);

#endif
