// SPDX-License-Identifier: GPL-2.0
#include "import/perf_stat/count.h"

#include <math.h>

#include "import/perf_stat/figure.h"
#include "import/perf_stat/pattern.h"

#define NO_COUNT "<not (?:counted|supported)>"
#define EVENT "\\d?[A-Za-z_]"

/* Separators in event names and decimal commas are not quoted, so fields cannot be split. */
static struct pattern separated_pattern = {
	"^(?<count>\\d+(?:[.,]\\d+)?|" NO_COUNT ")(?<s>[^\\w.<]{1,3}?)"
	"(?<unit>[A-Za-z%'](?:(?!\\k<s>)[\\w/%])*|)\\k<s>(?!\\w+\\k<s>\\k<s>[A-Za-z])"
	"(?<event>" EVENT "(?:(?:(?!\\k<s>)[^/])*/[A-Za-z][^/]*/)?.*?)"
	"(?:(?<=\\S)(?![:-])\\k<s>(?<cgroup>[A-Za-z/][\\w./@-]*|))?\?(?:\\k<s>\\d+[.,]\\d+%)?"
	"(?:\\k<s>\\d+\\k<s>(?<share>\\d+(?:\\.\\d+|,\\d\\d(?!\\.))?)(?:\\k<s>(?<metric>.*))?)?$"
};
/* Before Linux 3.14 there is no field for the unit. Many a table looks alike, but for the names. */
static struct pattern unitless_pattern = {
	"^(?:\\d+(?:\\.\\d+)?|" NO_COUNT ")(?<s>[,;|\\t])(?=(?:"
	"(?:(?:cpu|ref|bus)-)?cycles|instructions|branches|cs|(?:cpu-)?migrations|(?:\\w+-)?faults|"
	"(?:cpu|task)-clock|context-switches|r[\\da-f]+|cpu/.+/\\w*|[a-z_]+:\\w{4,}|"
	"(?:cache|branch|stalled-cycles|L1|LLC|[di]TLB|node)-[\\w-]+"
	")(?::\\w+)?(?:\\k<s>[\\d.]+%)?$)"
};
static struct pattern plain_pattern = {
	"^(?<count>\\d+(?:[.,']\\d+| \\d{3}(?!\\d))*|" NO_COUNT ")(?<gap>\\s+)"
	"(?!" GROUP_NAME ")(?<first>'?" EVENT "\\S*)(?:\\s+(?<second>[^\\s#(\\[]\\S*))?"
	"(?:\\s+\\((?<unit>[A-Za-z]+)\\))?(?:\\s+\\[(?<pmu>[A-Za-z]\\w*)\\])?"
	"(?:\\s+(?<cgroup>[^\\s#(\\[]\\S*))?(?:\\s*#.*|\\s+[(\\[].*%\\s*[)\\]])?$"
};
static struct pattern share_pattern = {
	"[(\\[](?:scaled from)?\\s*(?<share>\\d+(?:[.,]\\d+)?)\\s*%\\s*[)\\]]$"
};
static struct pattern grouped_pattern = {
	"^(?:\\d+|[1-9]\\d{0,2}([.,' ])(?:\\d{2,3}\\1)*\\d{3}|[1-9]\\d{0,3}(?:,\\d{4}){2,})$"
};
static struct pattern magnitude_pattern = { "^(?:[kmgbt]|[mb]illion)$" };

/* perf prints counts with no, two or six decimals, so three digits after a mark are a group. */
static double grouped_number(const char *text)
{
	g_autofree char *copy = g_strdup(text);
	char *mark = copy + strlen(copy);

	if (pattern_fits(&grouped_pattern, text))
		return decimal(g_strdelimit(copy, ".,", ' '));
	while (mark > copy && g_ascii_isdigit(*mark ? *mark : '0'))
		mark--;
	if (!strchr(".,", *mark) || strchr(copy, *mark) != mark)
		return NAN;
	*mark = '\0';
	return pattern_fits(&grouped_pattern, copy) ? decimal(text) : NAN;
}

/* perf groups digits only in plain output, but a spreadsheet may: "1,234" events are whole ones. */
static bool may_be_grouped(const struct stat_line *line, const char *text)
{
	if (line->form != STAT_SEPARATED)
		return line->form == STAT_PLAIN;
	return !line->unit && !strstr(line->text, "-clock") && pattern_fits(&grouped_pattern, text);
}

/* As in "1.2 M cycles". But M is the unit that Intel's graphics driver gives its frequencies. */
static bool is_abbreviated(const struct stat_line *line)
{
	return line->unit && pattern_fits(&magnitude_pattern, line->unit) &&
	       !(line->text && g_str_has_prefix(line->text, "i915"));
}

void count_set_value(struct stat_line *line, const char *text)
{
	line->kind = STAT_COUNT;
	if (*text == '<') {
		line->state = g_ascii_strcasecmp(text, "<not counted>") ? COUNT_NOT_SUPPORTED :
									  COUNT_NOT_COUNTED;
		return;
	}
	line->value = may_be_grouped(line, text) ? grouped_number(text) : decimal(text);
	if (is_abbreviated(line) || !g_ascii_isdigit(*text) ||
	    text[strspn(text, "0123456789.,' ")] || !(line->value <= (double)G_MAXUINT64))
		line->kind = STAT_MALFORMED;
}

void count_set_where(struct stat_line *line, const char *where)
{
	guint64 cpu;

	line->where = intern(where);
	if (!g_ascii_strncasecmp(where, "CPU", 3) &&
	    g_ascii_string_to_unsigned(where + 3, 10, 0, MAX_CPUS - 1, &cpu, NULL))
		line->cpu = cpu;
}

/* Some versions print "NAME [PMU]" for what others spell PMU/NAME/. */
static const char *event_on_pmu(const char *event, const char *pmu)
{
	g_autofree char *name = pmu ? g_strdup_printf("%s/%s/", pmu, event) : NULL;

	return intern(name ? name : event);
}

/* Whether a name has swallowed a field that made no sense. */
static bool runs_on(const char *event, const char *separator)
{
	const char *opening = strchr(event, '/');
	const char *closing = opening ? strchr(opening + 1, '/') : NULL;
	const char *first = strstr(event, separator);

	return closing ? (first && first < opening) || strstr(closing + 1, separator) :
			 first != NULL;
}

static bool parse_fields(const char *text, struct stat_line *line)
{
	g_autoptr(GMatchInfo) found = pattern_match(&separated_pattern, text);
	g_autofree char *separator = found ? match_field(found, "s") : NULL;
	g_autofree char *share = found ? match_field(found, "share") : NULL;
	g_autofree char *count = found ? match_field(found, "count") : NULL;
	g_autofree char *metric = found ? match_field(found, "metric") : NULL;

	/* Only the oldest versions print no share, and then nothing follows the event. */
	if (!found || (!share && (g_ascii_isspace(*separator) || strchr(text, '#'))))
		return false;
	line->form = STAT_SEPARATED;
	line->text = match_interned(found, "event");
	line->unit = match_interned(found, "unit");
	line->cgroup = match_interned(found, "cgroup");
	line->percent = share ? decimal(share) : -1;
	count_set_value(line, count);
	if ((!share && line->cgroup) ||
	    (!strchr(":-", *separator) && runs_on(line->text, separator)))
		line->kind = STAT_MALFORMED;
	if (metric)
		figures_from_fields(metric, line);
	return true;
}

bool count_parse_separated(const char *text, struct stat_line *line)
{
	g_autoptr(GMatchInfo) unitless = pattern_match(&unitless_pattern, text);
	g_autoptr(GString) with_unit = unitless ? g_string_new(text) : NULL;

	if (!unitless)
		return parse_fields(text, line);
	g_string_insert_c(with_unit, match_end(unitless) - text, match_end(unitless)[-1]);
	return parse_fields(with_unit->str, line);
}

void count_take_share(const char *text, struct stat_line *line)
{
	g_autoptr(GMatchInfo) found = pattern_match(&share_pattern, text);
	g_autofree char *share = found ? match_field(found, "share") : NULL;

	if (share)
		line->percent = decimal(share);
}

/* Of two words, the first is a unit or else the second is a cgroup. A unit follows one space. */
static bool is_unit(const char *word, const char *gap)
{
	static const char *const units[] = { "msec", "ns", "joules", "mib", "bytes", NULL };
	g_autofree char *lower = g_ascii_strdown(word, -1);

	return strlen(gap) == 1 || g_strv_contains(units, lower);
}

bool count_parse_plain(const char *text, struct stat_line *line)
{
	g_autoptr(GMatchInfo) found = pattern_match(&plain_pattern, text);
	g_autofree char *count = NULL, *gap = NULL;
	const char *event, *second;

	if (!found)
		return false;
	count = match_field(found, "count");
	gap = match_field(found, "gap");
	event = match_interned(found, "first");
	second = match_interned(found, "second");
	line->unit = match_interned(found, "unit");
	line->cgroup = match_interned(found, "cgroup");
	if (second && is_unit(event, gap)) {
		line->unit = event;
		event = second;
	} else if (second) {
		line->cgroup = second;
	}
	line->text = event_on_pmu(event, match_interned(found, "pmu"));
	count_take_share(text, line);
	count_set_value(line, count);
	return true;
}
