// SPDX-License-Identifier: GPL-2.0
#include "base/settings.h"

#include <math.h>

struct settings {
	GHashTable *values; /* name -> GPtrArray of strings */
};

struct unit {
	const char *suffix;
	double scale;
};

static const struct unit time_units[] = {
	{ "", 1e9 },   { "ns", 1 },	{ "us", 1e3 },	 { "ms", 1e6 }, { "s", 1e9 },
	{ "m", 60e9 }, { "min", 60e9 }, { "h", 3600e9 }, { NULL, 0 },
};

static const struct unit size_units[] = {
	{ "", 1 },	   { "K", 1 << 10 },   { "KB", 1 << 10 },  { "KiB", 1 << 10 },
	{ "M", 1 << 20 },  { "MB", 1 << 20 },  { "MiB", 1 << 20 }, { "G", 1 << 30 },
	{ "GB", 1 << 30 }, { "GiB", 1 << 30 }, { NULL, 0 },
};

void options_of_group(const char *group, GPtrArray *specs)
{
	for (size_t i = 0; i < registry_size(options); i++) {
		const struct option_list *list = registry_at(options, i);

		for (size_t j = 0; j < list->count; j++)
			if (!strcmp(list->specs[j].group, group))
				g_ptr_array_add(specs, (void *)&list->specs[j]);
	}
}

struct settings *settings_new(void)
{
	struct settings *settings = g_new(struct settings, 1);

	settings->values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
						 (GDestroyNotify)g_ptr_array_unref);
	return settings;
}

void settings_free(struct settings *settings)
{
	g_hash_table_unref(settings->values);
	g_free(settings);
}

void settings_add(struct settings *settings, const char *name, const char *value)
{
	GPtrArray *values = g_hash_table_lookup(settings->values, name);

	if (!values) {
		values = g_ptr_array_new_null_terminated(1, g_free, TRUE);
		g_hash_table_insert(settings->values, g_strdup(name), values);
	}
	g_ptr_array_add(values, g_strdup(value ? value : ""));
}

const char *const *settings_all(const struct settings *settings, const char *name)
{
	static const char *const none[] = { NULL };
	GPtrArray *values = settings ? g_hash_table_lookup(settings->values, name) : NULL;

	return values ? (const char *const *)values->pdata : none;
}

const char *settings_get(const struct settings *settings, const char *name)
{
	const char *last = NULL;

	for (const char *const *value = settings_all(settings, name); *value; value++)
		last = *value;
	return last;
}

bool settings_real(const struct settings *settings, const char *name, double min, double max,
		   double *value, GError **error)
{
	const char *text = settings_get(settings, name);
	double number;
	char *end;

	if (!text)
		return true;
	number = g_ascii_strtod(text, &end);
	if (end == text || *end || !(number >= min && number <= max))
		return fail(error, "--%s takes a number from %.10g to %.10g, not '%s'", name, min,
			    max, text);
	*value = number;
	return true;
}

static bool parse_scaled(const char *text, const struct unit *units, u64 *value)
{
	char *end;
	double number = g_ascii_strtod(text, &end);

	if (end == text)
		return false;
	while (*end == ' ')
		end++;
	for (const struct unit *unit = units; unit->suffix; unit++) {
		if (g_ascii_strcasecmp(end, unit->suffix) != 0)
			continue;
		number *= unit->scale;
		if (!(number >= 0 && number < 1e18))
			return false;
		*value = llround(number);
		return true;
	}
	return false;
}

bool settings_time(const struct settings *settings, const char *name, u64 *ns, GError **error)
{
	const char *text = settings_get(settings, name);

	if (text && !parse_scaled(text, time_units, ns))
		return fail(error, "--%s takes seconds, such as 10, 2.5 or 300ms, not '%s'", name,
			    text);
	return true;
}

bool settings_size(const struct settings *settings, const char *name, u64 *bytes, GError **error)
{
	const char *text = settings_get(settings, name);

	if (text && !parse_scaled(text, size_units, bytes))
		return fail(error, "--%s takes a size, such as 64K or 4M, not '%s'", name, text);
	return true;
}
