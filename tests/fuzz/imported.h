/* SPDX-License-Identifier: GPL-2.0 */
/* For the fuzzers of importers: from bytes to a result, and from that to the views. */
#ifndef PWR_TESTS_FUZZ_IMPORTED_H
#define PWR_TESTS_FUZZ_IMPORTED_H

#include "analysis/replay/replay.h"
#include "import/importer.h"
#include "report/formats/format.h"
#include "report/view.h"
#include "tests/fuzz/fuzz.h"

/* What was imported must open, whole. */
static inline struct result *open_whole(int fd)
{
	GError *error = NULL;
	struct result *result = result_open_fd(fd, "output", &error);

	g_assert_no_error(error);
	g_assert(!result->cut_short);
	return result;
}

/* NULL if it is refused. settings may be NULL. */
static inline struct result *import_bytes(const void *data, size_t size,
					  const struct settings *settings)
{
	g_auto(memory_file_t) input = memory_file_new(data, size);
	g_auto(memory_file_t) output = memory_file_new("", 0);
	struct writer *writer = writer_new(output.fd, "output", false);
	struct import_source source = { .name = "input", .settings = settings };
	GError *error = NULL;
	bool ok = import_stream(&source, input.fd, writer, &error);

	writer_free(writer);
	return explained(ok, &error) ? open_whole(output.fd) : NULL;
}

static inline FILE *nowhere(void)
{
	static FILE *file;

	if (!file)
		file = fopen("/dev/null", "we");
	return file;
}

#define VIEW_TURNS 4
/* One mutated byte gives a trace thousands of CPUs, and most views then have a row for each. */
#define FEW_CPUS 64
#define TURNS_WITH_MANY_CPUS 61

/* The views cost far more than an import, so they take turns. The same result gets the same ones. */
static inline GPtrArray *choose_views(const struct result *result)
{
	GPtrArray *views = views_sorted();
	const bool has_few_cpus = result->header.nr_cpus <= FEW_CPUS;
	const u32 turns = has_few_cpus ? VIEW_TURNS : TURNS_WITH_MANY_CPUS;

	for (guint i = views->len; i-- > 0;) {
		const struct view *view = views->pdata[i];

		if ((result->file_bytes / 8 + i) % turns &&
		    !(has_few_cpus && !strcmp(view->name, "idle")))
			g_ptr_array_remove_index(views, i);
	}
	return views;
}

/* Fills and prints the chosen views in one replay, and hands each table to check. */
static inline void show_views(const struct result *result,
			      void (*check)(const struct analysis *, const struct table *))
{
	g_autoptr(GPtrArray) views = choose_views(result);
	g_autoptr(symbols_t) symbols = symbols_open(result, NULL, NULL);
	g_autoptr(analysis_t) analysis = analysis_new(result, symbols, NULL, NULL);
	g_autofree struct table **tables = g_new0(struct table *, views->len);
	GError *error = NULL;

	for (guint i = 0; i < views->len; i++) {
		tables[i] = view_prepare(views->pdata[i], analysis, NULL, &error);
		explained(tables[i], &error);
	}
	analysis_run(analysis, &error);
	g_assert_no_error(error);
	for (guint i = 0; i < views->len; i++) {
		const struct view *view = views->pdata[i];
		g_autoptr(table_t) table = tables[i];

		if (!table)
			continue;
		view_fill(view, analysis, table);
		check(analysis, table);
		if (view->print_text)
			view->print_text(analysis, table, nowhere());
		else
			format_text(table, 20, nowhere());
	}
}

/* Every CPU's time adds up to the duration, whatever the events were. */
static inline void check_time(const struct analysis *analysis, const struct table *table)
{
	const int cpu = table_column(table, "cpu"), time = table_column(table, "time_ns");
	g_autofree u64 *sums = NULL;

	if (strcmp(table->name, "idle") != 0 || !table->rows->len)
		return;
	sums = g_new0(u64, analysis->result->header.nr_cpus);
	for (guint i = 0; i < table->rows->len; i++) {
		const struct cell *row = table_row(table, i);

		g_assert_cmpint(row[time].integer, >=, 0);
		sums[row[cpu].integer] += row[time].integer;
	}
	for (u32 i = 0; i < analysis->result->header.nr_cpus; i++)
		g_assert_cmpuint(sums[i], ==,
				 analysis_covers_cpu(analysis, i) ? analysis->duration_ns : 0);
}

#endif
