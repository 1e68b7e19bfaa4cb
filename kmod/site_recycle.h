/* SPDX-License-Identifier: GPL-2.0 */
/* The sleepable side of the site table: totals, recycling, and code that goes away. */
#ifndef PWR_SITE_RECYCLE_H
#define PWR_SITE_RECYCLE_H

#include "compat.h"
#include "cpu.h"

/* Both fill in at most PWR_SITE_SLOTS totals, and return how many. */
unsigned int pwr_sites_totals(struct pwr_capture *capture, struct pwr_site_totals *totals);
unsigned int pwr_sites_recycle(struct pwr_capture *capture, struct pwr_site_totals *totals);

/* Stops sites that mention this code from matching whatever is loaded there next. */
void pwr_sites_forget_code(struct pwr_capture *capture, struct pwr_range code);

#endif
