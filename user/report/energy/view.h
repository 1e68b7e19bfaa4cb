/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PWR_REPORT_ENERGY_VIEW_H
#define PWR_REPORT_ENERGY_VIEW_H

#include "report/view.h"

enum energy_column {
	ENERGY_DOMAIN,
	ENERGY_CONSUMER,
	ENERGY_KIND,
	ENERGY_PID,
	ENERGY_THREAD,
	ENERGY_JOULES,
	ENERGY_WATTS,
	ENERGY_PERCENT,
	ENERGY_BASIS,
	NR_ENERGY_COLUMNS
};

extern const struct view energy_view;

#endif
