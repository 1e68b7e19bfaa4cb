// SPDX-License-Identifier: GPL-2.0
#include "import/perf_stat/metric_table.h"

#include "import/perf_stat/figure.h"
#include "import/perf_stat/pattern.h"

#define MAX_TABLE_COLUMNS 512
#define CELL "-?(?:\\d+(?:[.,]\\d+)?|nan|inf)%?"
/* The headings that have spaces, from before perf gave its metrics names. */
#define PHRASE                                                                                  \
	"(?:(?:frontend|backend|memory|core) bound|bad speculation|(?:heavy|light) operations|" \
	"branch mispredict|machine clears|fetch (?:latency|bandwidth)|insn per cycle|"          \
	"stalled cycles per insn|(?:frontend|backend) cycles idle|CPUs utilized|"               \
	"\\S+ of all (?:\\S+ ){0,2}?(?:branches|refs|accesses|hits))(?!\\w)"

struct table_column {
	struct stat_figure figure;
	size_t end; /* of its heading on the line */
};

/* Even with another separator, these end in commas; and some versions omit the last. */
static struct pattern places_pattern = {
	"^#?\\s*(?<time>time[" SEPARATORS "\\s]+)?(?:(?:core|die|socket|node|cache|cluster)"
	"[" SEPARATORS "\\s]+(?:cpus|ctrs)|(?:cpu|comm-pid)(?![\\w-]))?[" SEPARATORS "\\s]*"
};
static struct pattern no_headings_pattern = { "(?<![\\w.-])\\d+(?![\\w])|[#<]|\\sunit\\s+events" };
/* perf ends each heading with the separator, though a spreadsheet may drop the last. */
static struct pattern separator_pattern = { "(?|([" SEPARATORS "])$|([,;|\\t]))" };
/* A long heading is only one space from the last, so spaces alone cannot part them. */
static struct pattern heading_pattern = { PHRASE "|(?:%[a-z]*|percent of \\w+)\\s+\\S+|"
						 "(?:per \\w+(?: \\w+)?|[^\\s_]+)  (?!" PHRASE
						 ")\\w+|\\S+" };
static struct pattern spaced_row_pattern = { "^(?:(?<cgroup>[a-z/]\\S*)\\s+)?\?(?=(?:" CELL
					     "(?:\\s+|$))+$)" };
static struct pattern separated_row_pattern = { "^(?:[-\\d.%\\s" SEPARATORS "]|nan|inf)+$" };
static struct pattern word_pattern = { "\\S+" };

void metric_table_init(struct metric_table *table)
{
	table->columns = g_array_new(FALSE, FALSE, sizeof(struct table_column));
}

void metric_table_clear(struct metric_table *table)
{
	g_array_unref(table->columns);
}

void metric_table_end(struct metric_table *table)
{
	g_array_set_size(table->columns, 0);
}

static struct table_column *column_at(const struct metric_table *table, guint index)
{
	return &g_array_index(table->columns, struct table_column, index);
}

static void add_column(struct metric_table *table, const char *label, size_t end)
{
	struct table_column column = { figure_labelled(label), end };

	if (table->columns->len == MAX_TABLE_COLUMNS)
		return;
	for (guint i = 0; i < table->columns->len; i++) {
		struct stat_figure *earlier = &column_at(table, i)->figure;

		if (earlier->name == column.figure.name) {
			earlier->copy = MAX(earlier->copy, 1U);
			column.figure.copy = earlier->copy + 1;
		}
	}
	g_array_append_val(table->columns, column);
}

void metric_table_add_column(struct metric_table *table, const char *label)
{
	add_column(table, label, 0);
}

/* One is not enough: turbostat has a column IPC too. */
bool metric_table_is_telling(const struct metric_table *table)
{
	guint count = 0;

	for (guint i = 0; i < table->columns->len; i++)
		count += figure_is_telling(&column_at(table, i)->figure);
	return count && 3 * count >= table->columns->len;
}

static char **split_fields(const char *text, char separator)
{
	char **fields = g_strsplit(text, (char[]){ separator, '\0' }, -1);

	for (char **field = fields; *field; field++)
		g_strstrip(*field);
	return fields;
}

static void split_headings(struct metric_table *table, const char *text, size_t indent)
{
	g_autoptr(GMatchInfo) found = pattern_match(&separator_pattern, text);
	g_auto(GStrv) fields = NULL;

	if (found) {
		table->separator = match_end(found)[-1];
		fields = split_fields(text, table->separator);
		for (char **field = fields; *field; field++)
			if (**field)
				add_column(table, *field, 0);
		return;
	}
	found = pattern_match(&heading_pattern, text);
	for (; found && g_match_info_matches(found); g_match_info_next(found, NULL)) {
		g_autofree char *label = g_match_info_fetch(found, 0);

		add_column(table, label, indent + (match_end(found) - text));
	}
}

bool metric_table_take_headings(struct metric_table *table, const char *text, size_t indent,
				bool is_expected)
{
	g_autoptr(GMatchInfo) places = NULL;
	struct metric_table fresh = { 0 };
	const char *headings;

	if (!*text || pattern_fits(&no_headings_pattern, text + (*text == '#')))
		return false;
	places = pattern_match(&places_pattern, text);
	headings = places ? match_end(places) : text;
	is_expected |= *text == '#' && places && match_interned(places, "time") &&
		       strstr(text, "time");
	metric_table_init(&fresh);
	split_headings(&fresh, headings, indent + (headings - text));
	if (!is_expected && !metric_table_is_telling(&fresh)) {
		metric_table_clear(&fresh);
		return false;
	}
	metric_table_clear(table);
	*table = fresh;
	return true;
}

void metric_table_fill(const struct metric_table *table, const GPtrArray *values,
		       struct stat_line *line)
{
	if (values->len != table->columns->len) {
		line->kind = STAT_MISFIT;
		return;
	}
	line->kind = STAT_ROW;
	for (guint i = 0; i < values->len; i++)
		figure_add(line, column_at(table, i)->figure, values->pdata[i]);
}

static bool has_copies(const struct metric_table *table)
{
	for (guint i = 0; i < table->columns->len; i++)
		if (column_at(table, i)->figure.copy)
			return true;
	return false;
}

/* Some versions add an empty field for each event without a metric, so those go if the rest fit. */
static void fill_from_fields(const struct metric_table *table, const char *text,
			     struct stat_line *line)
{
	g_auto(GStrv) fields = split_fields(text, table->separator);
	g_autoptr(GPtrArray) all = g_ptr_array_new(), filled = g_ptr_array_new();

	for (char **field = fields; *field; field++) {
		if (**field || field[1])
			g_ptr_array_add(all, *field);
		if (**field)
			g_ptr_array_add(filled, *field);
	}
	if (filled->len)
		metric_table_fill(table, all->len == table->columns->len ? all : filled, line);
}

/*
 * perf leaves out what it did not count, and many versions then shift the rest. So a short row is
 * read only if each figure ends exactly below a heading.
 */
static void fill_from_words(const struct metric_table *table, const char *text, size_t indent,
			    struct stat_line *line)
{
	g_autoptr(GMatchInfo) found = pattern_match(&word_pattern, text);
	g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GPtrArray) aligned = g_ptr_array_new();
	guint nr_aligned = 0;

	for (guint i = 0; i < table->columns->len; i++)
		g_ptr_array_add(aligned, "");
	for (; found && g_match_info_matches(found); g_match_info_next(found, NULL)) {
		char *word = g_match_info_fetch(found, 0);

		g_ptr_array_add(words, word);
		for (guint i = 0; i < table->columns->len; i++) {
			if (column_at(table, i)->end == indent + (match_end(found) - text)) {
				aligned->pdata[i] = word;
				nr_aligned++;
			}
		}
	}
	metric_table_fill(table, nr_aligned == words->len && !has_copies(table) ? aligned : words,
			  line);
}

bool metric_table_take_row(const struct metric_table *table, const char *text, size_t indent,
			   struct stat_line *line)
{
	g_autoptr(GMatchInfo) found = NULL;

	if (!table->columns->len)
		return false;
	found = pattern_match(table->separator ? &separated_row_pattern : &spaced_row_pattern,
			      text);
	/* With a time or a place it is a row, whatever follows. */
	if (!found && !(*text && (line->time || line->where)))
		return false;
	line->form = table->separator ? STAT_SEPARATED : STAT_PLAIN;
	if (!found) {
		line->kind = STAT_MISFIT;
	} else if (table->separator) {
		fill_from_fields(table, text, line);
	} else {
		line->cgroup = match_interned(found, "cgroup");
		fill_from_words(table, match_end(found), indent + (match_end(found) - text), line);
	}
	return true;
}
