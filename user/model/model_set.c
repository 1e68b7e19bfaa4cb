// SPDX-License-Identifier: GPL-2.0
#include "model/model_set.h"

#include "model/event_spelling.h"
#include "model/formula_link.h"

/* Takes over the model, and drops it if the set is full or has it already. */
static void add_once(GPtrArray *models, struct cpu_model *model)
{
	bool is_wanted = models->len < MAX_CORE_TYPES;

	for (guint i = 0; i < models->len; i++)
		is_wanted &= strcmp(((struct cpu_model *)models->pdata[i])->name, model->name) != 0;
	if (is_wanted)
		g_ptr_array_add(models, model);
	else
		cpu_model_free(model);
}

GPtrArray *cpu_models_named(const char *name, GError **error)
{
	g_autoptr(GPtrArray) models = cpu_models_new();
	struct cpu_model *first = cpu_model_load(name, error);
	g_auto(GStrv) others = NULL;

	if (!first)
		return NULL;
	g_ptr_array_add(models, first);
	others = setting_words(&first->other_cores);
	for (char **other = others; *other; other++) {
		g_autoptr(GError) why = NULL;
		struct cpu_model *model = cpu_model_load(*other, &why);

		if (!model) {
			fail_at_line(error, &first->other_cores, "%s", why->message);
			return NULL;
		}
		add_once(models, model);
	}
	return g_steal_pointer(&models);
}

GPtrArray *cpu_models_for_cores(const struct core_type *types, u32 nr_types, GError **why)
{
	GPtrArray *models = cpu_models_new();

	for (u32 i = 0; i < MAX(nr_types, 1); i++) {
		struct cpu_model *model = cpu_model_for_core(nr_types ? &types[i] : NULL,
							     why && !*why ? why : NULL);

		if (model)
			add_once(models, model);
	}
	return models;
}

const struct cpu_model *cpu_models_pick(const GPtrArray *models, const struct trace_header *header,
					const struct core_type *type)
{
	const struct cpu_model *serving = NULL;
	bool is_foreign = true;

	if (!trace_is_hybrid(header)) {
		for (guint i = 0; type && i < models->len; i++)
			if (cpu_model_serves(models->pdata[i], type->pmu))
				return models->pdata[i];
		return models->len ? models->pdata[0] : NULL;
	}
	for (guint i = 0; i < models->len; i++) {
		const struct cpu_model *model = models->pdata[i];

		for (u32 j = 0; j < header->nr_core_types; j++)
			is_foreign &= !cpu_model_is_for(model, header->core_types[j].cpu_id);
		if (!cpu_model_serves(model, type->pmu))
			continue;
		if (cpu_model_is_for(model, type->cpu_id))
			return model;
		serving = serving ?: model;
	}
	/* Models that are for none of the types were asked for by name, and apply to all. */
	return is_foreign ? serving : NULL;
}

bool cpu_model_suits(const struct cpu_model *model, const struct core_type *type)
{
	g_autoptr(cpu_model_t) own = NULL;

	if (!model->cpu.text)
		return true;
	if (type && cpu_model_is_for(model, type->cpu_id) && cpu_model_serves(model, type->pmu))
		return true;
	own = cpu_model_for_core(type, NULL);
	for (guint i = 0; own && i < own->sources->len; i++)
		if (g_array_index(own->sources, struct formula_source, i).name == model->name)
			return true;
	return false;
}

const char *hybrid_pmu_in(const char *event)
{
	const char *pmu = event_spelling_of(event).core;

	return g_str_has_prefix(pmu, "cpu_") ? pmu : NULL;
}

GPtrArray *hybrid_pmus_of(const struct event_count *counts, size_t nr_counts)
{
	GPtrArray *pmus = g_ptr_array_new();

	for (size_t i = 0; i < nr_counts && pmus->len < MAX_CORE_TYPES; i++) {
		const char *pmu = hybrid_pmu_in(counts[i].name);

		if (pmu && !g_ptr_array_find(pmus, pmu, NULL))
			g_ptr_array_insert(pmus, strcmp(pmu, "cpu_core") ? -1 : 0, (void *)pmu);
	}
	return pmus;
}

GArray *counts_of_pmu(const struct event_count *counts, size_t nr_counts, const char *pmu,
		      bool with_bare)
{
	GArray *own = g_array_new(FALSE, FALSE, sizeof(struct event_count));

	for (size_t i = 0; i < nr_counts; i++) {
		const struct event_spelling spelling = event_spelling_of(counts[i].name);

		if (!spelling.is_core ||
		    (*spelling.core ? pmu && !g_ascii_strcasecmp(spelling.core, pmu) : with_bare))
			g_array_append_val(own, counts[i]);
	}
	return own;
}

static void write_model(const struct cpu_model *model, struct writer *writer)
{
	g_autoptr(GByteArray) out = g_byte_array_new();
	g_autoptr(GByteArray) entry = g_byte_array_new();

	for (guint i = 0; i < model->sources->len; i++) {
		const struct formula_source *source = &g_array_index(model->sources,
								     struct formula_source, i);

		put_string(entry, source->name);
		put_string(entry, source->path);
		put_string(entry, source->text);
		put_entry(out, entry);
	}
	writer_chunk(writer, CHUNK_FORMULAS, out->data, out->len);
}

void cpu_models_write(const GPtrArray *models, struct writer *writer)
{
	g_autoptr(GString) names = g_string_new(NULL);

	for (guint i = 0; i < models->len; i++) {
		const struct cpu_model *model = models->pdata[i];

		write_model(model, writer);
		g_string_append_printf(names, "%s%s", i ? ", " : "", model->name);
	}
	if (names->len)
		writer_property(writer, PROPERTY_MODEL, "%s", names->str);
}

/* Appends an array of struct formula_source for the chunk's model. */
static bool parse_sources(void *context, struct cursor *payload)
{
	GArray *sources = g_array_new(FALSE, FALSE, sizeof(struct formula_source));
	GPtrArray *chunks = context;

	if (chunks->len == MAX_CORE_TYPES)
		g_ptr_array_remove_index(chunks, 0);
	g_ptr_array_add(chunks, sources);
	while (cursor_left(payload) && !payload->bad) {
		struct cursor entry = get_bytes(payload);
		struct formula_source source;

		source.name = get_string(&entry);
		source.path = get_string(&entry);
		source.text = get_string(&entry);
		payload->bad |= entry.bad || strlen(source.text) > MAX_FORMULA_FILE_BYTES;
		g_array_append_val(sources, source);
	}
	return !payload->bad;
}

/* They were written in the order in which they are asked for. */
static bool fetch_from_result(void *context, const char *name, struct formula_source *source,
			      GError **error)
{
	GArray *sources = context;

	if (!sources->len)
		return fail(error, "the result lacks the formulas of '%s'", name);
	*source = g_array_index(sources, struct formula_source, 0);
	g_array_remove_index(sources, 0);
	return true;
}

GPtrArray *cpu_models_read(const struct result *result, GError **error)
{
	g_autoptr(GPtrArray) chunks = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
	g_autoptr(GPtrArray) models = cpu_models_new();

	if (!result_read_chunks(result, CHUNK_FORMULAS, parse_sources, chunks, error))
		return NULL;
	for (guint i = 0; i < chunks->len; i++) {
		struct formula_source source;
		struct cpu_model *model;

		if (!fetch_from_result(chunks->pdata[i], "", &source, NULL))
			continue;
		model = cpu_model_parse(&source, fetch_from_result, chunks->pdata[i], error);
		if (!model)
			return NULL;
		add_once(models, model);
	}
	return g_steal_pointer(&models);
}
