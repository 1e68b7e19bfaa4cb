/* SPDX-License-Identifier: GPL-2.0 */
/* The top-down metrics that perf prints: their names in our models, and their places in the tree. */
#ifndef PWR_MODEL_TOPDOWN_NAMES_H
#define PWR_MODEL_TOPDOWN_NAMES_H

#include "base/base.h"

struct topdown_metric {
	const char *name; /* interned */
	const struct topdown_metric *parent; /* or NULL */
};

/* Of struct topdown_metric, each after its parent. */
const GPtrArray *topdown_metrics(void);
/* By any name that a version of perf has for it; NULL if it is no part of the tree. */
const struct topdown_metric *topdown_metric_named(const char *printed);

#endif
