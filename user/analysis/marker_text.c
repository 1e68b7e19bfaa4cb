// SPDX-License-Identifier: GPL-2.0
#include "analysis/marker_text.h"

#include <math.h>

const char *const marker_kind_names[NR_MARKER_KINDS] = {
	[MARKER_SPAN] = "span",	      [MARKER_ASYNC] = "async", [MARKER_COUNTER] = "counter",
	[MARKER_INSTANT] = "instant", [MARKER_TEXT] = "text",
};

/* Names may contain the separator, so the fields behind them are taken from the end. */
static char *cut_last_field(char *fields)
{
	char *bar = strrchr(fields, '|');

	if (!bar)
		return NULL;
	*bar = '\0';
	return bar + 1;
}

/* Returns what follows the first field, or NULL. */
static char *cut_first_field(char *fields)
{
	char *bar = strchr(fields, '|');

	if (!bar)
		return NULL;
	*bar = '\0';
	return bar + 1;
}

static bool parse_number(const char *text, double *value)
{
	char *end;

	if (!text)
		return false;
	*value = g_ascii_strtod(text, &end);
	return end != text && !*end && isfinite(*value);
}

/* Chrome appends "|key=value;...|category", where the arguments may be empty. */
static void drop_chrome_fields(char *fields)
{
	char *category = strrchr(fields, '|');
	char *arguments = category ? memrchr(fields, '|', category - fields) : NULL;

	if (arguments &&
	    (arguments + 1 == category || memchr(arguments, '=', category - arguments)))
		*arguments = '\0';
}

static void drop_frame_number(char *name)
{
	double number;

	if (g_str_has_prefix(name, ANDROID_FRAME " ") &&
	    parse_number(name + sizeof(ANDROID_FRAME), &number))
		name[strlen(ANDROID_FRAME)] = '\0';
}

/* "name|cookie", or on a track "track|name|cookie", whose end may leave out the name. */
static bool parse_async(char *fields, bool on_track, struct marker_text *parsed)
{
	const char *cookie = cut_last_field(fields);
	const char *name = on_track ? cut_first_field(fields) : NULL;

	parsed->kind = MARKER_ASYNC;
	parsed->track = fields;
	parsed->cookie = cookie ? cookie : "";
	if (name)
		parsed->name = name;
	return *fields;
}

static bool parse_fields(char letter, char *fields, struct marker_text *parsed)
{
	const char *name;

	parsed->name = fields;
	parsed->is_end = letter == 'E' || letter == 'F' || letter == 'H';
	switch (letter) {
	case 'B':
	case 'E':
		parsed->kind = MARKER_SPAN;
		drop_chrome_fields(fields);
		drop_frame_number(fields);
		return true;
	case 'S':
	case 'F':
	case 'G':
	case 'H':
		return parse_async(fields, letter == 'G' || letter == 'H', parsed);
	case 'C':
		/* Chrome puts a category after the value. */
		parsed->kind = MARKER_COUNTER;
		for (int tries = 0; tries < 2; tries++)
			if (parse_number(cut_last_field(fields), &parsed->value))
				return true;
		return false;
	case 'I':
	case 'N':
		parsed->kind = MARKER_INSTANT;
		name = letter == 'N' ? cut_first_field(fields) : NULL;
		if (name)
			parsed->name = name;
		return true;
	default:
		return false;
	}
}

static bool parse_atrace(char *text, struct marker_text *parsed)
{
	char *fields;
	u64 pid;

	if (!strcmp(text, "E") || !strcmp(text, "E|"))
		return parse_fields('E', text + strlen(text), parsed);
	if (!text[0] || text[1] != '|' || !g_ascii_isdigit(text[2]))
		return false;
	pid = g_ascii_strtoull(text + 2, &fields, 10);
	if (pid > G_MAXINT32 || (*fields ? *fields != '|' : text[0] != 'E'))
		return false;
	parsed->pid = pid;
	return parse_fields(text[0], *fields ? fields + 1 : fields, parsed);
}

static void start_as_text(const char *text, struct marker_text *parsed)
{
	memset(parsed, 0, offsetof(struct marker_text, buffer));
	g_strlcpy(parsed->buffer, text, sizeof(parsed->buffer));
	parsed->kind = MARKER_TEXT;
	parsed->name = g_strchomp(parsed->buffer);
	parsed->track = "";
	parsed->cookie = "";
}

void marker_parse(const char *text, struct marker_text *parsed)
{
	start_as_text(text, parsed);
	if (!parse_atrace(parsed->buffer, parsed))
		start_as_text(text, parsed);
}
