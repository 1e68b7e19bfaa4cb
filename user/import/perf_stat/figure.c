// SPDX-License-Identifier: GPL-2.0
#include "import/perf_stat/figure.h"

#include "import/perf_stat/pattern.h"
#include "model/topdown_names.h"

#define THRESHOLD "(?:(?:less |nearly )?(?:good|bad)|unknown)"
#define NUMBER "-?\\d{1,20}(?:[.,]\\d{1,20})?"

/* Two spaces part a unit from its metric's name. The older names are phrases, and have no unit. */
static struct pattern label_pattern = {
	"^\\s*(?:(?<percent>%[a-z]*(?=\\s)|%|percent of \\w+)\\s*|(?<unit>\\S+(?: \\S+){0,3})  (?=\\w))?"
	"(?<name>\\w+_[\\w.]+(?![\\w./-])|[\\w/][\\w/.-]*(?: [\\w/.-]+){0,7})"
};
static struct pattern comment_pattern = { "#\\s*(?<value>" NUMBER ")(?<label>[\\s%][^#]*)" };
static struct pattern fields_pattern = { "(?<![\\d.])(?<value>" NUMBER
					 ")(?<s>(?<c>[^\\w.%])\\k<c>?) ?"
					 "(?!" THRESHOLD "$)(?<label>(?:[%A-Za-z]|/sec).*?)"
					 "(?:\\k<s>" THRESHOLD "?)?$" };
static struct pattern number_pattern = { "^" NUMBER "%?$" };
/* -x and -j drop the percent sign of these. */
static struct pattern percentage_pattern = { "(?:^| )of all |cycles idle$" };
static struct pattern telling_pattern = { "^(?:tma_\\w+|insn[ _]per[ _]cycle|GHz|IPC|CPI)$" };

struct stat_figure figure_labelled(const char *label)
{
	g_autoptr(GMatchInfo) found = pattern_match(&label_pattern, label);
	struct stat_figure figure = { 0 };

	if (!found)
		return figure;
	figure.name = match_interned(found, "name");
	figure.unit = match_interned(found, "unit");
	if (match_interned(found, "percent") || pattern_fits(&percentage_pattern, figure.name))
		figure.unit = intern("%");
	return figure;
}

bool figure_is_telling(const struct stat_figure *figure)
{
	return figure->name &&
	       (topdown_metric_named(figure->name) ||
		pattern_fits(&telling_pattern, figure->name) ||
		(figure->unit && g_ascii_islower(*figure->name) && strchr(figure->name, '_')));
}

void figure_add(struct stat_line *line, struct stat_figure figure, const char *value)
{
	if (!figure.name || !pattern_fits(&number_pattern, value))
		return;
	figure.value = decimal(value);
	if (strchr(value, '%'))
		figure.unit = intern("%");
	if (!line->figures)
		line->figures = g_array_new(FALSE, FALSE, sizeof(figure));
	g_array_append_val(line->figures, figure);
}

static void add_matches(struct pattern *pattern, const char *text, struct stat_line *line)
{
	g_autoptr(GMatchInfo) found = pattern_match(pattern, text);

	for (; found && g_match_info_matches(found); g_match_info_next(found, NULL)) {
		g_autofree char *value = match_field(found, "value");
		g_autofree char *label = match_field(found, "label");

		figure_add(line, figure_labelled(label), value);
	}
}

void figures_from_comments(const char *text, struct stat_line *line)
{
	add_matches(&comment_pattern, text, line);
}

void figures_from_fields(const char *text, struct stat_line *line)
{
	add_matches(&fields_pattern, text, line);
}
