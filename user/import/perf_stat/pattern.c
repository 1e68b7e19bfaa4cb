// SPDX-License-Identifier: GPL-2.0
#include "import/perf_stat/pattern.h"

GRegex *pattern_regex(struct pattern *pattern)
{
	if (!pattern->compiled)
		pattern->compiled = g_regex_new(pattern->source, G_REGEX_CASELESS, 0, NULL);
	return pattern->compiled;
}

bool pattern_fits(struct pattern *pattern, const char *text)
{
	return g_regex_match(pattern_regex(pattern), text, 0, NULL);
}

GMatchInfo *pattern_match(struct pattern *pattern, const char *text)
{
	g_autoptr(GMatchInfo) found = NULL;

	if (!g_regex_match(pattern_regex(pattern), text, 0, &found))
		return NULL;
	return g_steal_pointer(&found);
}

char *match_field(const GMatchInfo *found, const char *name)
{
	g_autofree char *text = g_match_info_fetch_named(found, name);

	return text && *text ? g_steal_pointer(&text) : NULL;
}

const char *match_interned(const GMatchInfo *found, const char *name)
{
	g_autofree char *text = match_field(found, name);

	return intern(text);
}

const char *match_end(const GMatchInfo *found)
{
	int end = 0;

	g_match_info_fetch_pos(found, 0, NULL, &end);
	return g_match_info_get_string(found) + end;
}

double decimal(const char *text)
{
	g_autoptr(GString) digits = g_string_new(*text == '-' ? "-" : "");

	for (const char *at = text; *at; at++)
		if (g_ascii_isdigit(*at) || (strchr(".,", *at) && !strpbrk(at + 1, ".,")))
			g_string_append_c(digits, *at == ',' ? '.' : *at);
	return g_ascii_strtod(digits->str, NULL);
}
