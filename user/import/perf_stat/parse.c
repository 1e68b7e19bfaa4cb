// SPDX-License-Identifier: GPL-2.0
#include "import/perf_stat/parse.h"

#include "import/perf_stat/count.h"
#include "import/perf_stat/figure.h"
#include "import/perf_stat/json.h"
#include "import/perf_stat/pattern.h"
#include "import/perf_stat/simpleperf.h"

#define SEPARATOR "[" SEPARATORS "\\s]"
#define EXCERPT_BYTES 60

/* No-break and thin spaces, apostrophes, the Arabic mark, and a byte of another charset. */
static struct pattern grouping_pattern = {
	"(?<=\\d)[\\x{a0}\\x{202f}\\x{2009}\\x{2019}\\x{66c}\\x{fffd}](?=\\d)"
};
static struct pattern other_space_pattern = { "[\\x{a0}\\x{202f}\\x{2009}\\x{feff}]" };
static struct pattern colour_pattern = { "\\e\\[[\\d;]*[a-z]" };
static struct pattern heading_pattern = { "^Performance counter stats for\\s+(?<what>.*?):?$" };
static struct pattern elapsed_pattern = {
	"^(?<seconds>\\d[\\d.,' ]*?)(?:\\s+\\+-\\s+\\S+)?\\s+seconds\\s+time\\s+elapsed"
};
static struct pattern prefix_pattern = {
	"^(?:(?:(?<time>\\d+[.,]\\d{9})|(?<summary>summary))(?:" SEPARATOR "+|$))?"
	"(?:(?|(CPU\\d+)|(S\\d+(?:-[A-Z]+\\d+)*|N\\d+)" SEPARATOR "+\\d+|"
	"(?!-?\\d[\\d.,']*%?" SEPARATOR "|<not )([^#]{1,32}?-\\d+)(?=" SEPARATOR
	"+(?:[\\d<#]|" GROUP_NAME ")))(?:" SEPARATOR "+|$))?"
};
static struct pattern group_pattern = { "(?:" GROUP_NAME
					"|^\\w*(?=\\s*[(#]))\\s*(?:\\((?<pmu>\\w+)\\))?" };
/* With -x, the fields of the count are empty. White space as a separator has been stripped. */
static struct pattern lone_metric_pattern = {
	"^(?:[" SEPARATORS
	"\\t]|(?:\\d+\\s+\\d+[.,]\\d+\\s+)?(?:-?\\d+[.,]\\d+\\s+%|(?<=\\s)" GROUP_NAME "))"
};
/* A unit, an event, its run time and its share, after anything at all in place of the count. */
static struct pattern any_separated_pattern = {
	"^(?!# ).{0,80}?([,;|\\t])(?:msec|ns|joules|mib|bytes)?\\1(?!" GROUP_NAME ")\\d?[A-Za-z_]"
	".{0,400}?\\1\\d+\\1\\d+(?:[.,]\\d+)?(?:\\1|$)"
};
/* What other tools write for a count, or for none, and then an event. */
static struct pattern foreign_count_pattern = {
	"^(?:[-+]?\\d\\S{0,40}?|#?n/?a|nan|-?inf|null|none|-+|<[^>]{0,40}>)"
	"(?<s>[,;|]+|\\s+)(?:(?:msec|ns|joules|[kmgbt])[,;|\\s]+)?" LIKELY_EVENT "(?:[\\s,;|]|$)"
};

/* How perf ends a line of each form: after any share, which has two decimals, and its bracket. */
static struct pattern end_patterns[] = {
	[STAT_PLAIN] = { "^[^(\\[]*$|[)\\]][^(\\[]*$" },
	[STAT_SEPARATED] = { "\\d" SEPARATOR "+\\d+[.,]\\d\\d(?:" SEPARATOR "|$)" },
	[STAT_JSON] = { "}" },
};
static struct pattern row_end_pattern = { "(?:\\d[.,]\\d+%?|[" SEPARATORS "}])\\s*$" };

struct stat_parser {
	struct stat_object object;
	struct metric_table table;
	struct simpleperf_parser simpleperf;
	bool follows_heading;
	u64 nr_lines;
	GString *figures[2]; /* the last line with counts or a row, and the one before it */
};

/* A line without its quoting, and the places in it at which its parts start. */
struct line_text {
	const char *margin;
	const char *start;
	const char *fields; /* after the time and place, and their separator */
	const char *body; /* after any empty fields too */
};

struct stat_parser *stat_parser_new(void)
{
	struct stat_parser *parser = g_new0(struct stat_parser, 1);

	parser->figures[0] = g_string_new(NULL);
	parser->figures[1] = g_string_new(NULL);
	stat_object_init(&parser->object);
	metric_table_init(&parser->table);
	return parser;
}

void stat_parser_free(struct stat_parser *parser)
{
	stat_object_clear(&parser->object);
	metric_table_clear(&parser->table);
	g_string_free(parser->figures[0], TRUE);
	g_string_free(parser->figures[1], TRUE);
	g_free(parser);
}

static void parse_prefix(struct line_text *text, struct stat_line *line)
{
	g_autoptr(GMatchInfo) found = pattern_match(&prefix_pattern, text->start);
	g_autofree char *time = found ? match_field(found, "time") : NULL;
	g_autofree char *where = found ? g_match_info_fetch(found, 3) : NULL;

	text->fields = text->body = found ? match_end(found) : text->start;
	for (const char *at = text->body; at > text->start && strchr(SEPARATORS " \t", at[-1]);
	     at--)
		if (at[-1] != ' ')
			text->fields = at + strspn(at, " ");
	line->time = time ? decimal(time) : 0;
	line->is_summary = found && match_interned(found, "summary");
	if (where && *where)
		count_set_where(line, where);
}

static bool parse_frame(const char *text, struct stat_line *line)
{
	g_autoptr(GMatchInfo) heading = pattern_match(&heading_pattern, text);
	g_autoptr(GMatchInfo) elapsed = pattern_match(&elapsed_pattern, text);

	if (heading) {
		line->kind = STAT_HEADING;
		line->text = match_interned(heading, "what");
	} else if (elapsed) {
		line->kind = STAT_ELAPSED;
		line->value = decimal(match_interned(elapsed, "seconds"));
	} else if (g_str_has_prefix(text, "# started on")) {
		line->kind = STAT_STARTED;
	}
	return line->kind != STAT_OTHER;
}

/* A line that has a metric, or a group's name, in place of a count. */
static bool parse_uncounted(const struct line_text *text, struct stat_line *line)
{
	g_autoptr(GMatchInfo) group = pattern_match(&group_pattern, text->body);
	const char *pmu = group ? match_interned(group, "pmu") : NULL;
	const bool is_comment = *text->body == '#' || (*text->body == '(' && !pmu);

	if (pattern_fits(&lone_metric_pattern, text->fields) && !strchr(text->body, '#')) {
		line->form = STAT_SEPARATED;
		if (!group)
			figures_from_fields(text->body, line);
	} else if (!is_comment && (!group || g_ascii_isdigit(*text->body))) {
		return false;
	}
	line->kind = group && !is_comment ? STAT_GROUP : STAT_METRIC;
	line->text = pmu;
	count_take_share(text->body, line);
	return true;
}

static void parse_body(struct stat_parser *parser, const struct line_text *text,
		       struct stat_line *line)
{
	const char *body = text->body;

	if (count_parse_separated(body, line) || count_parse_plain(body, line)) {
		metric_table_end(&parser->table);
		return;
	}
	if (metric_table_take_row(&parser->table, text->fields, text->fields - text->margin,
				  line) ||
	    metric_table_take_headings(&parser->table, text->start, text->start - text->margin,
				       parser->follows_heading) ||
	    parse_uncounted(text, line))
		return;
	/* A run's time, from --table. */
	if (g_ascii_isdigit(*body) && (strstr(body, " (+") || strstr(body, " (-")))
		return;
	if (g_ascii_isdigit(*body) || g_str_has_prefix(body, "<not")) {
		line->kind = STAT_MALFORMED;
		line->form = strpbrk(body, ";|") || strstr(body, ",,") ? STAT_SEPARATED :
									 STAT_PLAIN;
	}
}

static bool has_figures(const struct stat_line *line)
{
	return line->kind == STAT_COUNT || line->kind == STAT_ROW || line->kind == STAT_MISFIT;
}

/* A line that has an event but no count that we can read must not pass for other text. */
static void find_unread_count(const struct line_text *text, struct stat_line *line)
{
	g_autoptr(GMatchInfo) foreign = NULL;
	g_autofree char *separator = NULL;

	if (has_figures(line))
		return;
	if (pattern_fits(&any_separated_pattern, text->start)) {
		line->form = STAT_SEPARATED;
	} else {
		foreign = line->figures ? NULL : pattern_match(&foreign_count_pattern, text->body);
		if (!foreign)
			return;
		separator = match_field(foreign, "s");
		line->form = g_ascii_isspace(*separator) ? STAT_PLAIN : STAT_SEPARATED;
	}
	line->kind = STAT_MALFORMED;
	line->names_event = true;
}

static void replace(char **text, struct pattern *pattern, const char *with)
{
	g_autofree char *old = *text;

	*text = g_regex_replace_literal(pattern_regex(pattern), old, -1, 0, with, 0, NULL) ?:
			g_strdup(old);
}

/* Valid UTF-8 without colours, and with ordinary spaces. */
static char *plain_text(const char *text)
{
	char *plain = g_utf8_make_valid(text, -1);

	if (strchr(plain, '\033'))
		replace(&plain, &colour_pattern, "");
	if (!g_str_is_ascii(plain)) {
		replace(&plain, &grouping_pattern, "'");
		replace(&plain, &other_space_pattern, " ");
	}
	return g_strchomp(plain);
}

/* A mail quotes with '>', and a source file with "// ". */
static char *after_quoting(char *text)
{
	text += strspn(text, "> \t");
	if (g_str_has_prefix(text, "// "))
		text += strspn(text, "/");
	return text + strspn(text, " \t");
}

static void parse_text(struct stat_parser *parser, char *margin, struct stat_line *line)
{
	struct line_text text = { margin };
	char *to = margin;

	/* A spreadsheet quotes fields. */
	for (const char *from = margin; *from; from++)
		if (*from != '"')
			*to++ = *from;
	*to = '\0';
	text.start = after_quoting(margin);
	if (parse_frame(text.start, line)) {
		metric_table_end(&parser->table);
		parser->simpleperf.is_in_table = false;
		return;
	}
	if (simpleperf_parse(&parser->simpleperf, text.start, line))
		return;
	parse_prefix(&text, line);
	parse_body(parser, &text, line);
	find_unread_count(&text, line);
	if (line->form == STAT_PLAIN && line->kind != STAT_MALFORMED)
		figures_from_comments(text.body, line);
}

void stat_parser_read(struct stat_parser *parser, const char *text, struct stat_line *line)
{
	g_autofree char *plain = plain_text(text);
	const char *start = after_quoting(plain);

	*line = BLANK_STAT_LINE;
	if (stat_json_starts(start))
		stat_json_parse(&parser->object, &parser->table, start, line);
	else if (*start)
		parse_text(parser, plain, line);
	if (*start)
		parser->follows_heading = line->kind == STAT_HEADING;
	if (has_figures(line)) {
		GString *oldest = parser->figures[1];

		parser->figures[1] = parser->figures[0];
		parser->figures[0] = g_string_assign(oldest, text);
	}
	line->number = ++parser->nr_lines;
	if (line->kind == STAT_MALFORMED)
		line->excerpt = g_strndup(text + strspn(text, " \t"), EXCERPT_BYTES);
}

/* A pasted line may be whole without a line feed, so it is compared with the one before. */
bool stat_parser_doubts_end(const struct stat_parser *parser, const char *text,
			    const struct stat_line *line)
{
	struct pattern *end = line->kind == STAT_COUNT ? &end_patterns[line->form] :
							 &row_end_pattern;

	if (has_figures(line))
		return parser->figures[1]->len && pattern_fits(end, parser->figures[1]->str) &&
		       !pattern_fits(end, text);
	return parser->figures[0]->len &&
	       (line->kind == STAT_MALFORMED ||
		(line->kind == STAT_OTHER && (line->time || *text == '{') && !strchr(text, '}')));
}
