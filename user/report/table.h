/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The table model. A view declares its columns once, and adds rows at the finest grain that it
 * has; the table merges them by the chosen keys. Every format works from that alone.
 */
#ifndef PWR_REPORT_TABLE_H
#define PWR_REPORT_TABLE_H

#include "base/base.h"

enum column_type {
	TYPE_TEXT,
	TYPE_STACK, /* text, with a line per frame, innermost first */
	TYPE_ID, /* an integer that is no amount */
	TYPE_COUNT,
	TYPE_NS,
	TYPE_REAL,
	TYPE_PERCENT, /* from 0 to 100 */
	TYPE_BOOL,
};

enum column_role {
	ROLE_KEY,
	ROLE_SUM,
	ROLE_MAX,
	ROLE_RATIO, /* of two sums: see cell_ratio() */
	ROLE_SHARE, /* of the column named by share_of, over the rows with the same scope keys */
};

#define COLUMN_OPTIONAL 0x1 /* a key only when --group-by names it */
#define COLUMN_UNSTABLE 0x2 /* a key that differs between boots or builds, such as a pid */
#define COLUMN_SCOPE 0x4 /* a key within which shares add up to 100 */
#define COLUMN_NOT_IN_TEXT 0x8 /* unless --group-by or --sort names it */
#define COLUMN_PER_SECOND 0x10 /* already divided by the duration */
#define COLUMN_IDENTITY 0x20 /* declared and filled by identity.c */
#define COLUMN_FROM_ARMING 0x40 /* a key that may be known only if a timer's arming was seen */
#define COLUMN_INSTRUMENT 0x80 /* a key that names a meter or counter: without one, no figure */
#define COLUMN_SAME_LENGTH 0x100 /* a measure that compares only between captures of one length */
#define COLUMN_AFTER_MERGE \
	0x200 /* a measure that is worked out from others, so it does not merge */
#define COLUMN_ALWAYS 0x400 /* a key that stays in use, whatever --group-by says */
#define COLUMN_UNSCALED 0x1000 /* a sum that does not grow with the length of the capture */

struct column {
	const char *name;
	enum column_type type;
	enum column_role role;
	const char *description;
	unsigned int flags;
	const char *share_of;
	/* The column with the number of events behind this one. A count is its own by default. */
	const char *counted_in;
	u32 identity_key; /* with COLUMN_IDENTITY: its index in identity.c */
};

/*
 * A zeroed cell is null, which means that the figure cannot be had. A sum skips nulls, and is null
 * only if all its terms are.
 */
struct cell {
	enum {
		CELL_NULL,
		CELL_INT,
		CELL_REAL,
		CELL_TEXT
	} kind;
	bool lower_bound;
	union {
		s64 integer;
		double real;
		const char *text; /* interned */
	};
	double divisor; /* of a ratio, until table_finish() */
};

static inline struct cell cell_int(s64 value)
{
	return (struct cell){ .kind = CELL_INT, .integer = value };
}

static inline struct cell cell_int_if(bool known, s64 value)
{
	return known ? cell_int(value) : (struct cell){ 0 };
}

static inline struct cell cell_real(double value)
{
	return (struct cell){ .kind = CELL_REAL, .real = value };
}

/* Null if the divisors add up to zero. */
static inline struct cell cell_ratio(double dividend, double divisor)
{
	return (struct cell){ .kind = CELL_REAL, .real = dividend, .divisor = divisor };
}

/* Null for NULL. */
static inline struct cell cell_text(const char *text)
{
	return (struct cell){ .kind = text ? CELL_TEXT : CELL_NULL, .text = intern_passing(text) };
}

static inline struct cell cell_at_least(bool is_lower_bound, struct cell cell)
{
	cell.lower_bound = is_lower_bound && cell.kind != CELL_NULL;
	return cell;
}

static inline double cell_number(const struct cell *cell)
{
	if (cell->kind == CELL_INT)
		return (double)cell->integer;
	return cell->kind == CELL_REAL ? cell->real : 0;
}

/* Null sorts first. */
int cell_compare(const struct cell *a, const struct cell *b);

/* Adds cell to into or, for ROLE_MAX, keeps the larger. */
void cell_combine(enum column_role role, struct cell *into, const struct cell *cell);

#define MAX_COLUMNS 54

struct table;

/* A last column that table_add() works out from another, so that rows need no cell for it. */
struct derived_key {
	struct cell (*value)(const struct table *table, const struct cell *row); /* or NULL */
	u32 from;
	const void *context;
};

typedef struct table {
	const char *name;
	struct column columns[MAX_COLUMNS];
	u32 nr_columns;
	u32 shown[MAX_COLUMNS]; /* indices: the keys in use, then every measure */
	u32 nr_shown;
	u32 nr_keys;
	GPtrArray *rows; /* each an array of struct cell, by column index */
	guint nr_unkept_rows; /* that would follow those */
	GPtrArray *notes;
	guint nr_general_notes; /* the first, which every view of the result has */
	u32 grain; /* which of its view's grains the rows follow */
	bool is_unavailable; /* it has no rows because they cannot be had, as a note says */
	bool by_name_only; /* keys drop what differs between boots: see table_keep_names() */
	enum {
		INSTANCES_ALL,
		INSTANCES_FEW, /* those of a callback that has many share a row */
		INSTANCES_NONE, /* for a comparison with a result that has none */
	} instances;
	struct derived_key derived;
	GHashTable *groups;
} table_t;

struct table *table_new(const char *name, const struct column *columns, u32 count);
void table_free(struct table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(table_t, table_free)

/* Before any row. Returns its index. The column's strings must outlive the table. */
u32 table_add_column(struct table *table, const struct column *column);
/* Before any row. keys is a list with commas. */
bool table_group_by(struct table *table, const char *keys, GError **error);
/*
 * Before any row: groups without the keys that differ between boots or builds, and merges names
 * that are addresses or hold a pid. With strict, having such a key in use is an error.
 */
bool table_keep_names(struct table *table, bool strict, GError **error);
/* What table_keep_names() makes of an interned name, or of NULL. */
const char *name_across_boots(const char *name);
/* The index of a column, in any letter case, or -1. */
int table_column(const struct table *table, const char *name);
bool table_shows(const struct table *table, u32 column);
/* The keys in use, as a list with commas; to be freed. */
char *table_keys(const struct table *table);

/* cells has one for every column. A row with the same keys as an earlier one is merged into it. */
void table_add(struct table *table, const struct cell *cells);
/* Works out ratios and shares. No row may be added afterwards. */
void table_finish(struct table *table);

/* Merges the rows of a finished table whose keys have been made equal. */
void table_merge_equal_rows(struct table *table);
/* A hash key made of the row's keys in use whose flags, under mask, are these; to be freed. */
GBytes *table_row_keys(const struct table *table, const struct cell *row, unsigned int mask,
		       unsigned int flags);

/* The index of a shown column to sort by, or -1. */
int table_sort_column(struct table *table, const char *name, GError **error);
/* Measures from the largest, keys from the smallest; ties by the keys. */
void table_sort(struct table *table, u32 column);

static inline const struct cell *table_row(const struct table *table, guint row)
{
	return table->rows->pdata[row];
}

#endif
