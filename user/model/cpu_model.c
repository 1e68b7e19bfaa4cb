// SPDX-License-Identifier: GPL-2.0
#include "model/cpu_model.h"

#include "model/event_spelling.h"

bool fail_at_line(GError **error, const struct setting_line *where, const char *format, ...)
{
	g_autofree char *message = NULL;
	va_list args;

	va_start(args, format);
	message = g_strdup_vprintf(format, args);
	va_end(args);
	return fail(error, "%s:%u: %s", where->path, where->line, message);
}

char **setting_words(const struct setting_line *line)
{
	char **words = g_strsplit_set(line->text ?: "", " \t\f\v", -1), **kept = words;

	for (char **word = words; *word; word++) {
		if (**word)
			*kept++ = *word;
		else
			g_free(*word);
	}
	*kept = NULL;
	return words;
}

struct definition *cpu_model_lookup(const struct cpu_model *model, const char *name)
{
	g_autofree char *lower = g_ascii_strdown(name, -1);

	return g_hash_table_lookup(model->by_name, lower);
}

const char *cpu_model_code_of(const struct cpu_model *model, const char *name)
{
	const GPtrArray *events = g_hash_table_lookup(model->by_event,
						      event_spelling_of(name).event);

	for (guint i = 0; events && i < events->len; i++)
		for (char **text = ((struct definition *)events->pdata[i])->spellings; *text;
		     text++)
			if (event_spelling_of(*text).is_code)
				return *text;
	return NULL;
}

void cpu_model_free(struct cpu_model *model)
{
	if (!model)
		return;
	g_hash_table_unref(model->by_event);
	g_hash_table_unref(model->by_name);
	g_ptr_array_unref(model->together);
	g_ptr_array_unref(model->metrics);
	g_ptr_array_unref(model->in_order);
	g_ptr_array_unref(model->definitions);
	g_array_unref(model->sources);
	g_free(model);
}
