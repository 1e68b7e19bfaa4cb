/* SPDX-License-Identifier: GPL-2.0 */
/* The key core_type, which any table with the key cpu can have. A row's CPU decides its value. */
#ifndef PWR_REPORT_CORE_TYPE_KEY_H
#define PWR_REPORT_CORE_TYPE_KEY_H

#include "report/table.h"
#include "trace/header.h"

#define CORE_TYPE_KEY "core_type"

/* These two come after the table's other columns, and before any row. */
void core_type_key_add_if_named(struct table *table, const struct trace_header *header,
				const char *group_by);
/* Puts it in use beside cpu, which splits no row, if the machine is hybrid. */
void core_type_key_show(struct table *table, const struct trace_header *header);

#endif
