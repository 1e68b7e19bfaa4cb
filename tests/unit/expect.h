/* SPDX-License-Identifier: GPL-2.0 */
/* Checks on a table that print it when they fail. */
#ifndef PWR_TESTS_EXPECT_H
#define PWR_TESTS_EXPECT_H

#include <criterion/criterion.h>

#include "machine.h"

static inline void expect_table(bool holds, const struct table *table, const char *what, int line)
{
	cr_expect(holds, "line %d: expected %s in%s", line, what, table_dump(table));
}

static inline void expect_rows_at(const struct table *table, const char *where, guint count,
				  int line)
{
	g_autofree char *what = g_strdup_printf("%u rows with '%s'", count, where);

	expect_table(rows_where(table, where) == count, table, what, line);
}

#define expect_rows(table, where, count) expect_rows_at(table, where, count, __LINE__)
#define expect_row(table, where) expect_rows(table, where, 1)
#define expect_that(table, condition) expect_table(condition, table, #condition, __LINE__)

#endif
