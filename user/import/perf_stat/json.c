// SPDX-License-Identifier: GPL-2.0
#include "import/perf_stat/json.h"

#include "import/perf_stat/count.h"
#include "import/perf_stat/figure.h"
#include "import/perf_stat/pattern.h"

#define MAX_VALUES 1024

/* Decimal commas make the output invalid JSON, so a JSON parser would refuse it. */
static struct pattern pair_pattern = { "\"([^\"]{1,200})\"\\s*:\\s*(?|\"((?:[^\"\\\\]|\\\\.)*)\"|"
				       "(-?\\d+(?:[.,]\\d+)?(?:e[-+]?\\d+)?))" };
static struct pattern pmu_pattern = { "\\((?<pmu>\\w+)\\)" };

void stat_object_init(struct stat_object *object)
{
	*object = (struct stat_object){ BLANK_STAT_LINE,
					.values = g_ptr_array_new_with_free_func(g_free),
					.units = g_ptr_array_new() };
	object->line.form = STAT_JSON;
	metric_table_init(&object->keys);
}

void stat_object_clear(struct stat_object *object)
{
	metric_table_clear(&object->keys);
	g_ptr_array_unref(object->values);
	g_ptr_array_unref(object->units);
}

static void start_object(struct stat_object *object)
{
	stat_object_clear(object);
	stat_object_init(object);
}

bool stat_json_starts(const char *text)
{
	return *text == '{' || *text == '}' ||
	       (*text == '"' && (strstr(text, "\":") || strstr(text, "\" :")));
}

/* Returns false if the key says nothing of a count, or of when and where it was taken. */
static bool set_count_key(struct stat_line *line, const char *key, const char *value)
{
	static const char *const places[] = { "core",	"cache", "cluster", "die",
					      "socket", "node",	 "thread",  NULL };
	g_autofree char *cpu = NULL;

	if (!strcmp(key, "counter-value")) {
		count_set_value(line, value);
	} else if (!strcmp(key, "event")) {
		line->text = intern(value);
	} else if (!strcmp(key, "cgroup")) {
		line->cgroup = intern(value);
	} else if (!strcmp(key, "pcnt-running")) {
		line->percent = decimal(value);
	} else if (!strcmp(key, "interval")) {
		line->time = MAX(decimal(value), 0);
	} else if (!strcmp(key, "cpu")) {
		cpu = g_strconcat("CPU", value, NULL);
		count_set_where(line, cpu);
	} else if (g_strv_contains(places, key)) {
		count_set_where(line, value);
	} else {
		return false;
	}
	return true;
}

static void set_key(struct stat_object *object, const char *key, const char *value)
{
	static const char *const unused[] = { "event-runtime", "aggregate-number", "counters",
					      "variance",      "metric-threshold", NULL };
	g_autoptr(GMatchInfo) pmu = NULL;

	if (g_strv_contains(unused, key) || object->values->len + object->units->len > MAX_VALUES ||
	    (*value && set_count_key(&object->line, key, value)))
		return;
	if (!strcmp(key, "unit")) {
		object->line.unit = *value ? intern(value) : NULL;
		g_ptr_array_add(object->units, (void *)intern(value));
	} else if (!strcmp(key, "metricgroup")) {
		pmu = pattern_match(&pmu_pattern, value);
		object->line.kind = STAT_GROUP;
		object->line.text = pmu ? match_interned(pmu, "pmu") : NULL;
	} else if (!strcmp(key, "metric-unit")) {
		object->label = intern(value);
	} else if (!strcmp(key, "metric-value")) {
		g_ptr_array_add(object->values, g_strdup(value));
	} else if (!object->line.text) {
		metric_table_add_column(&object->keys, key);
		g_ptr_array_add(object->values, g_strdup(value));
	}
}

/* The rows leave out the rates that these headings list. */
static void take_headings(const GPtrArray *units, struct metric_table *table)
{
	metric_table_end(table);
	for (guint i = 0; i < units->len; i++) {
		const char *unit = units->pdata[i];

		if (*unit && !strstr(unit, "/sec") && !strstr(unit, "CPUs utilized") &&
		    strcmp(unit, "(null)") != 0)
			metric_table_add_column(table, unit);
	}
}

static void take_figures(const struct stat_object *object, struct metric_table *table,
			 struct stat_line *line)
{
	const GPtrArray *values = object->values;

	if (object->label && values->len) {
		figure_add(line, figure_labelled(object->label), values->pdata[values->len - 1]);
		if (line->kind == STAT_OTHER)
			line->kind = STAT_METRIC;
	} else if (line->kind != STAT_OTHER) {
		return;
	} else if (metric_table_is_telling(&object->keys)) {
		metric_table_fill(&object->keys, values, line);
	} else if (values->len && !object->keys.columns->len && table->columns->len) {
		metric_table_fill(table, values, line);
	} else if (object->units->len) {
		take_headings(object->units, table);
	}
}

void stat_json_parse(struct stat_object *object, struct metric_table *table, const char *text,
		     struct stat_line *line)
{
	g_autoptr(GMatchInfo) pair = pattern_match(&pair_pattern, text);

	if (*text == '{')
		start_object(object);
	for (; pair && g_match_info_matches(pair); g_match_info_next(pair, NULL)) {
		g_autofree char *key = g_match_info_fetch(pair, 1);
		g_autofree char *value = g_match_info_fetch(pair, 2);

		set_key(object, key, value ?: "");
	}
	/* perf leaves some of its own lines without their closing brace. */
	if (*text == '"' && !strchr(text, '}'))
		return;
	*line = object->line;
	if (line->text ? line->kind == STAT_OTHER && strstr(text, "\"counter-value\"") :
			 line->kind == STAT_COUNT)
		line->kind = STAT_MALFORMED;
	take_figures(object, table, line);
	start_object(object);
}
