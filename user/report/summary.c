// SPDX-License-Identifier: GPL-2.0
#include "report/summary.h"

#include "base/text.h"
#include "report/print.h"
#include "trace/result.h"

struct section {
	const struct summary_part *part;
	struct table *table; /* of its view, if it has one */
};

static const struct column columns[NR_SUMMARY_COLUMNS] = {
	[SUMMARY_METRIC] = { "metric", TYPE_TEXT, ROLE_KEY, "The name of the figure" },
	[SUMMARY_VALUE] = { "value", TYPE_REAL, ROLE_MAX,
			    "The figure, or null if it cannot be had" },
	[SUMMARY_NOTE] = { "note", TYPE_TEXT, ROLE_MAX, "Why it is null, or what it rests on" },
};

void summary_add(struct table *summary, const char *metric, struct cell value, const char *remark)
{
	if (value.lower_bound && !remark)
		remark = "a lower bound: records were lost";
	table_add(summary, (struct cell[]){ cell_text(metric), value, cell_text(remark) });
}

const struct cell *summary_row(const struct table *summary, const char *metric)
{
	for (guint i = 0; i < summary->rows->len; i++)
		if (!strcmp(table_row(summary, i)[SUMMARY_METRIC].text, metric))
			return table_row(summary, i);
	return NULL;
}

struct cell summary_value(const struct table *summary, const char *metric)
{
	const struct cell *row = summary_row(summary, metric);

	return row ? row[SUMMARY_VALUE] : (struct cell){ 0 };
}

static void append_word(GString *line, const char *text)
{
	g_autofree char *word = text_shell_word(text);

	g_string_append_printf(line, " %s", word);
}

GArray *summary_options(const struct settings *settings)
{
	static const char *const groups[] = { "filter", "analysis", "symbols", "view" };
	g_autoptr(GPtrArray) specs = g_ptr_array_new();
	GArray *given = g_array_new(FALSE, FALSE, sizeof(struct given_option));

	for (size_t i = 0; i < G_N_ELEMENTS(groups); i++)
		options_of_group(groups[i], specs);
	for (guint i = 0; i < specs->len; i++) {
		const struct option_spec *spec = specs->pdata[i];

		/* The rest of this group say what is shown, and not what its figures are. */
		if (!strcmp(spec->group, "view") && strcmp(spec->name, "cpu-model") != 0)
			continue;
		for (const char *const *value = settings_all(settings, spec->name); *value; value++)
			g_array_append_vals(
				given, &(struct given_option){ spec, spec->value ? *value : NULL },
				1);
	}
	return given;
}

static void append_options(GString *line, const struct settings *settings)
{
	g_autoptr(GArray) given = summary_options(settings);

	for (guint i = 0; i < given->len; i++) {
		const struct given_option *option = &g_array_index(given, struct given_option, i);

		g_string_append_printf(line, " --%s", option->spec->name);
		if (option->value)
			append_word(line, option->value);
	}
}

void summary_heading(const struct analysis *analysis, FILE *out, const char *title,
		     const char *view)
{
	g_autoptr(GString) line = g_string_new("pwrread report");
	g_autofree char *printable = NULL;

	if (strcmp(analysis->result->path, DEFAULT_RESULT) != 0)
		append_word(line, analysis->result->path);
	g_string_append_printf(line, " --view %s", view);
	append_options(line, analysis->settings);
	printable = text_printable(line->str, "");
	fprintf(out, "\n%-34s more: %s\n", title, printable);
}

void summary_finding(FILE *out, const char *label, const GPtrArray *paragraphs)
{
	fputc('\n', out);
	for (guint i = 0; i < paragraphs->len; i++) {
		g_autofree char *lead = g_strdup_printf("%-*s  ", (int)strlen(label),
							i ? "" : label);

		format_advice(out, lead, paragraphs->pdata[i]);
	}
}

static int by_order(const void *a, const void *b)
{
	return ((const struct section *)a)->part->order - ((const struct section *)b)->part->order;
}

static void clear_section(void *section)
{
	table_free(((struct section *)section)->table);
}

/* The sections are a pass with no hooks, which lets them live as long as the analysis. */
static void *sections_create(struct analysis *analysis, GError **error)
{
	g_autoptr(GArray) sections = g_array_new(FALSE, FALSE, sizeof(struct section));

	g_array_set_clear_func(sections, clear_section);
	for (size_t i = 0; i < registry_size(summary_parts); i++) {
		struct section section = { .part = registry_at(summary_parts, i) };

		if (section.part->view) {
			section.table = view_prepare(section.part->view, analysis,
						     section.part->group_by, error);
			if (!section.table)
				return NULL;
		}
		g_array_append_val(sections, section);
	}
	g_array_sort(sections, by_order);
	return g_steal_pointer(&sections);
}

static void sections_destroy(void *sections)
{
	g_array_unref(sections);
}

static const struct pass sections_pass = { .create = sections_create, .destroy = sections_destroy };

static const struct metric overall_metrics[] = {
	{ "duration_ns", NATURE_TOTAL, "The time that the filters keep" },
	{ "cpus", NATURE_LEVEL, "The CPUs that the filters keep" },
	{ "records", NATURE_AMOUNT, "Records read from the whole result" },
	{ "lost_records", NATURE_AMOUNT, "Records dropped because a buffer was full" },
	{ "command_status", NATURE_LEVEL, "The command's exit status, or 128 plus its signal" },
};
DEFINE_METRICS(overall_metrics);

static void add_overall(struct analysis *analysis, struct table *summary)
{
	const struct result *result = analysis->result;
	const char *status = result_property(result, "command_status");
	const char *imported = result_property(result, "imported_events");
	s64 records = imported ? g_ascii_strtoll(imported, NULL, 10) : (s64)analysis->records;
	const bool is_timed = result->header.has || result->end_ns > result->header.start_ns;
	const bool uncounted = result->header.has_uncounted_loss;
	u32 cpus = 0;

	for (u32 cpu = 0; cpu < result->header.nr_cpus; cpu++)
		cpus += analysis_covers_cpu(analysis, cpu);
	summary_add(summary, "duration_ns", cell_int_if(is_timed, (s64)analysis->duration_ns),
		    is_timed ? NULL : "the imported counts do not give it");
	summary_add(summary, "cpus", cell_int_if(result->header.nr_cpus, cpus),
		    result->header.nr_cpus ? NULL : "the imported counts are not by CPU");
	summary_add(summary, "records", cell_int(records), NULL);
	summary_add(summary, "lost_records",
		    cell_at_least(result->cut_short || uncounted,
				  cell_int((s64)result->lost_records)),
		    result->cut_short ? "a lower bound: the result is cut short" :
		    uncounted	      ? "a lower bound: the trace does not count all of its loss" :
					NULL);
	if (status)
		summary_add(summary, "command_status", cell_int(g_ascii_strtoll(status, NULL, 10)),
			    NULL);
}

static void fill(struct analysis *analysis, struct table *summary)
{
	GArray *sections = analysis_state(analysis, &sections_pass);

	add_overall(analysis, summary);
	for (guint i = 0; i < sections->len; i++) {
		const struct section *section = &g_array_index(sections, struct section, i);

		if (section->table)
			view_fill(section->part->view, analysis, section->table);
		if (section->part->add_metrics)
			section->part->add_metrics(analysis, section->table, summary);
	}
}

void summary_drop_sections(struct analysis *analysis)
{
	GArray *sections = analysis_state(analysis, &sections_pass);

	for (guint i = 0; i < sections->len; i++) {
		const struct section *section = &g_array_index(sections, struct section, i);

		if (section->table && !section->part->add_findings)
			g_ptr_array_set_size(section->table->rows, 0);
	}
}

char *summary_headline(struct analysis *analysis, const struct table *summary)
{
	GArray *sections = analysis_state(analysis, &sections_pass);
	const struct result *result = analysis->result;
	g_autofree char *duration = text_duration((double)analysis->duration_ns);
	g_autofree char *lost = text_count((s64)result->lost_records);
	const bool is_timed = summary_value(summary, "duration_ns").kind != CELL_NULL;
	GString *line = g_string_new(is_timed ? duration : "Unknown duration");
	s64 cpus = summary_value(summary, "cpus").integer;
	s64 status = summary_value(summary, "command_status").integer;

	if (result->header.nr_cpus)
		g_string_append_printf(line, ", %lld CPU%s", cpus, cpus == 1 ? "" : "s");
	for (guint i = 0; i < sections->len; i++) {
		const struct summary_part *part = g_array_index(sections, struct section, i).part;

		if (part->add_headline)
			part->add_headline(analysis, summary, line);
	}
	if (result->header.has_uncounted_loss)
		g_string_append(line, ". Records were LOST.");
	else if (result->lost_records)
		g_string_append_printf(line, ". %s records LOST.", lost);
	else if (result->cut_short)
		g_string_append(line, ". The result is cut short.");
	else
		g_string_append(line, analysis->lost_events ? ". It has gaps." : ". Nothing lost.");
	if (status)
		g_string_append_printf(line, " The command's exit status was %lld.", status);
	return g_string_free(line, FALSE);
}

static void free_finding(void *finding)
{
	g_ptr_array_unref(((struct finding *)finding)->paragraphs);
	g_free(finding);
}

GPtrArray *summary_add_finding(GPtrArray *findings, const char *label, const char *view)
{
	struct finding *finding = g_new(struct finding, 1);

	*finding = (struct finding){ label, view, g_ptr_array_new_with_free_func(g_free) };
	g_ptr_array_add(findings, finding);
	return finding->paragraphs;
}

GPtrArray *summary_findings(struct analysis *analysis)
{
	GArray *sections = analysis_state(analysis, &sections_pass);
	GPtrArray *findings = g_ptr_array_new_with_free_func(free_finding);

	for (guint i = 0; i < sections->len; i++) {
		const struct section *section = &g_array_index(sections, struct section, i);

		if (section->part->add_findings)
			section->part->add_findings(analysis, section->table, findings);
	}
	return findings;
}

static void print_findings(struct analysis *analysis, const struct section *section, FILE *out)
{
	g_autoptr(GPtrArray) findings = g_ptr_array_new_with_free_func(free_finding);

	section->part->add_findings(analysis, section->table, findings);
	for (guint i = 0; i < findings->len; i++) {
		const struct finding *finding = findings->pdata[i];

		summary_finding(out, finding->label, finding->paragraphs);
	}
}

static void print_text(struct analysis *analysis, const struct table *summary, FILE *out)
{
	GArray *sections = analysis_state(analysis, &sections_pass);
	g_autofree char *headline = summary_headline(analysis, summary);

	format_paragraph(out, "", "%s", headline);
	for (guint i = 0; i < sections->len; i++) {
		const struct section *section = &g_array_index(sections, struct section, i);

		if (section->part->add_findings)
			print_findings(analysis, section, out);
		if (section->part->print)
			section->part->print(analysis, section->table, out);
	}
	format_text_notes(summary->notes, out);
}

const struct view summary_view = {
	.name = "summary",
	.help = "the verdict and the overall figures",
	.columns = columns,
	.nr_columns = NR_SUMMARY_COLUMNS,
	.passes = { &sections_pass },
	.fill = fill,
	.print_text = print_text,
};
DEFINE_VIEW(summary_view);
