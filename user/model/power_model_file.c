// SPDX-License-Identifier: GPL-2.0
/* The user's own model, as typed or as saved from a spreadsheet. */
#include <math.h>
#include <stdio.h>

#include "base/settings.h"
#include "model/power_model.h"

#define MAX_FILE_BYTES (64U << 10)
#define MAX_AMOUNT 1e5
#define MIN_KHZ 10000
#define MAX_KHZ 20000000
#define UTF8_MARK "\xef\xbb\xbf"
#define KEYWORDS "cpus, active, freq, state, wakeup or base"

static const struct option_spec model_options[] = {
	{ "analysis", "power-model", 0, "FILE",
	  "watts per sleep state and frequency, for a machine without a meter" },
};
DEFINE_OPTIONS(model_options);

struct unit {
	const char *name;
	double scale;
};

static const struct unit watts[] = { { "W", 1 }, { "mW", 1e-3 }, { "uW", 1e-6 }, {} };
static const struct unit joules[] = { { "J", 1 }, { "mJ", 1e-3 }, { "uJ", 1e-6 }, {} };
static const struct unit kilohertz[] = { { "kHz", 1 }, { "MHz", 1e3 }, { "GHz", 1e6 }, {} };

struct parser {
	struct power_model *model;
	struct model_cluster *cluster;
	char **word; /* the next of this line */
	bool has_base;
	bool has_watts;
};

static const struct unit *find_unit(const struct unit *units, const char *name)
{
	while (units->name && g_ascii_strcasecmp(units->name, name) != 0)
		units++;
	return units->name ? units : NULL;
}

/* A number with its unit joined to it, after it, or left out. */
static bool take_amount(struct parser *parser, const struct unit *units, double *amount,
			GError **error)
{
	const char *text = *parser->word;
	const struct unit *unit = units;
	char *end;

	if (!text)
		return fail(error, "a number of %s is missing", units->name);
	parser->word++;
	*amount = g_ascii_strtod(text, &end);
	if (*end)
		unit = find_unit(units, end);
	else if (*parser->word && find_unit(units, *parser->word))
		unit = find_unit(units, *parser->word++);
	if (end == text || !unit || !isfinite(*amount))
		return fail(error, "'%s' is no number of %s, %s or %s", text, units[0].name,
			    units[1].name, units[2].name);
	*amount *= unit->scale;
	if (units == kilohertz && (*amount < MIN_KHZ || *amount > MAX_KHZ))
		return fail(error, "'%s' is no CPU's frequency in %s; add a unit, as in 1.2GHz",
			    text, unit->name);
	if (units != kilohertz && (*amount < 0 || *amount > MAX_AMOUNT))
		return fail(error, "'%s' must be from 0 to %.0f %s", text, MAX_AMOUNT, units->name);
	return true;
}

static bool take_cpus(struct parser *parser, GError **error)
{
	g_autofree char *list = g_strjoinv(",", parser->word);

	parser->word += g_strv_length(parser->word);
	parser->cluster = power_model_add_cluster(parser->model, list);
	return parser->cluster ||
	       fail(error, "cpus takes a list such as 0-3,8, not '%s', at most %d times", list,
		    MAX_MODEL_CLUSTERS);
}

static bool take_point(struct parser *parser, double khz, GError **error)
{
	double amount = 0;

	parser->has_watts = true;
	return take_amount(parser, watts, &amount, error) &&
	       (model_cluster_add_point(parser->cluster, (u32)lround(khz), amount) ||
		fail(error, "this is given twice for the same CPUs"));
}

static bool take_active(struct parser *parser, GError **error)
{
	return take_point(parser, 0, error);
}

static bool take_frequency(struct parser *parser, GError **error)
{
	double khz = 0;

	return take_amount(parser, kilohertz, &khz, error) && take_point(parser, khz, error);
}

static bool take_state(struct parser *parser, GError **error)
{
	struct model_state state = { intern(*parser->word) };

	if (!state.name)
		return fail(error, "a state needs its name and its watts, as in 'state C6 0.05'");
	parser->word++;
	if (model_state_watts(parser->cluster, state.name) >= 0)
		return fail(error, "the state %s is given twice for the same CPUs", state.name);
	if (!take_amount(parser, watts, &state.watts, error))
		return false;
	g_array_append_val(parser->cluster->states, state);
	parser->has_watts = true;
	return true;
}

static bool take_wakeup(struct parser *parser, GError **error)
{
	if (parser->cluster->wakeup_joules > 0)
		return fail(error, "wakeup is given twice for the same CPUs");
	return take_amount(parser, joules, &parser->cluster->wakeup_joules, error);
}

static bool take_base(struct parser *parser, GError **error)
{
	if (parser->has_base)
		return fail(error, "base is given twice");
	parser->has_base = true;
	return take_amount(parser, watts, &parser->model->base_watts, error);
}

static const struct {
	const char *keyword;
	bool (*take)(struct parser *parser, GError **error);
} statements[] = {
	{ "cpus", take_cpus },		 { "cpu", take_cpus },
	{ "active", take_active },	 { "freq", take_frequency },
	{ "frequency", take_frequency }, { "state", take_state },
	{ "wakeup", take_wakeup },	 { "base", take_base },
};

static bool parse_line(struct parser *parser, char *line, GError **error)
{
	g_autoptr(GPtrArray) words = g_ptr_array_new();
	char *rest, *word;

	*strchrnul(line, '#') = '\0';
	for (rest = line; (word = strsep(&rest, " \t,;=\""));)
		if (*word)
			g_ptr_array_add(words, word);
	if (!words->len)
		return true;
	g_ptr_array_add(words, NULL);
	parser->word = (char **)words->pdata + 1;
	for (size_t i = 0; i < G_N_ELEMENTS(statements); i++) {
		if (g_ascii_strcasecmp(words->pdata[0], statements[i].keyword) != 0)
			continue;
		return statements[i].take(parser, error) &&
		       (!*parser->word ||
			fail(error, "'%s' is one word too many; decimals take a point, as in 0.5",
			     *parser->word));
	}
	return fail(error, "a line starts with " KEYWORDS ", not '%s'; a title or remark needs a #",
		    (char *)words->pdata[0]);
}

static bool load(const char *path, char *text, GError **error)
{
	FILE *file = fopen(path, "re");
	size_t size;
	bool ok;

	if (!file)
		return fail_errno(error, "cannot open the power model %s", path);
	size = fread(text, 1, MAX_FILE_BYTES + 1, file);
	ok = !ferror(file) || fail_errno(error, "cannot read the power model %s", path);
	fclose(file);
	if (ok && size > MAX_FILE_BYTES)
		return fail(error, "%s is no power model: one has at most 64K", path);
	if (ok && memchr(text, '\0', size))
		return fail(error, "%s is not plain text; save the power model as UTF-8", path);
	return ok;
}

bool power_model_parse(struct power_model *model, const char *path, GError **error)
{
	g_autofree char *text = g_malloc0(MAX_FILE_BYTES + 1);
	struct parser parser = { model, power_model_add_cluster(model, NULL) };
	char *line = text;

	if (!load(path, text, error))
		return false;
	if (!strncmp(line, UTF8_MARK, strlen(UTF8_MARK)))
		line += strlen(UTF8_MARK);
	for (u32 number = 1; *line; number++) {
		char *end = line + strcspn(line, "\r\n");
		char *next = end + (g_str_has_prefix(end, "\r\n") ? 2 : *end != '\0');

		*end = '\0';
		if (!parse_line(&parser, line, error)) {
			g_prefix_error(error, "%s, line %u: ", path, number);
			return false;
		}
		line = next;
	}
	return parser.has_watts ||
	       fail(error, "%s gives no CPU's watts; it needs lines such as 'active 2.5'", path);
}
