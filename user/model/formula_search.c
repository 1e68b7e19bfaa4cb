// SPDX-License-Identifier: GPL-2.0
/* Where formula files come from: the user's directories, the installation, or a result. */
#include <stdio.h>

#include "model/formula_file.h"
#include "model/formula_link.h"
#include "model/formula_values.h"

#define SUFFIX ".ini"
#define SUBDIRECTORY "pwrtrace/formulas"

static struct {
	bool (*may_enter)(const char *directory); /* or NULL */
	GHashTable *sources; /* path -> struct formula_source; NULL unless they are kept */
	GPtrArray *paths; /* likewise, and until they are first listed */
} files;

void formula_files_guard(bool (*may_enter)(const char *directory))
{
	files.may_enter = may_enter;
}

void formula_files_keep(void)
{
	if (!files.sources)
		files.sources = g_hash_table_new(g_str_hash, g_str_equal);
}

static char *user_directory(void)
{
	return g_build_filename(g_get_user_config_dir(), SUBDIRECTORY, NULL);
}

static GPtrArray *directories(void)
{
	const char *variable = g_getenv("PWRTRACE_FORMULAS");
	g_auto(GStrv) chosen = g_strsplit(variable ? variable : "", ":", -1);
	g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
	g_autofree char *beside = program ? g_path_get_dirname(program) : NULL;
	GPtrArray *list = g_ptr_array_new_with_free_func(g_free);

	for (char **directory = chosen; *directory; directory++)
		if (**directory)
			g_ptr_array_add(list, g_strdup(*directory));
	g_ptr_array_add(list, user_directory());
	g_ptr_array_add(list, g_strdup("/etc/" SUBDIRECTORY));
	if (beside) {
		g_ptr_array_add(list, g_build_filename(beside, "formulas", NULL));
		g_ptr_array_add(list, g_canonicalize_filename("../share/" SUBDIRECTORY, beside));
	}
	return list;
}

static const char *name_of_file(const char *path)
{
	g_autofree char *base = g_path_get_basename(path), *name = g_ascii_strdown(base, -1);

	if (g_str_has_suffix(name, SUFFIX))
		name[strlen(name) - strlen(SUFFIX)] = '\0';
	return intern(name);
}

static int by_path(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

/* The paths of all formula files; one hides those of its name in later directories. */
static GPtrArray *find_files(void)
{
	g_autoptr(GPtrArray) places = directories();
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);

	for (guint i = 0; i < places->len; i++) {
		g_autoptr(GDir) directory = NULL;
		GPtrArray *here = g_ptr_array_new();
		const char *file;

		if (!files.may_enter || files.may_enter(places->pdata[i]))
			directory = g_dir_open(places->pdata[i], 0, NULL);
		while (directory && (file = g_dir_read_name(directory)))
			if (*file != '.' && g_str_has_suffix(file, SUFFIX) &&
			    g_hash_table_add(seen, (void *)name_of_file(file)))
				g_ptr_array_add(here,
						g_build_filename(places->pdata[i], file, NULL));
		g_ptr_array_sort(here, by_path);
		g_ptr_array_extend_and_steal(paths, here);
	}
	return paths;
}

static GPtrArray *list_files(void)
{
	if (!files.sources)
		return find_files();
	if (!files.paths)
		files.paths = find_files();
	return g_ptr_array_ref(files.paths);
}

static bool read_file(const char *path, struct formula_source *source, GError **error)
{
	g_autofree char *text = g_malloc0(MAX_FORMULA_FILE_BYTES + 2);
	FILE *file = fopen(path, "re");
	size_t size = file ? fread(text, 1, MAX_FORMULA_FILE_BYTES + 1, file) : 0;
	bool ok = (file && !ferror(file)) ||
		  fail_errno(error, "cannot read the formula file %s", path);

	if (file)
		fclose(file);
	if (!ok)
		return false;
	if (size > MAX_FORMULA_FILE_BYTES)
		return fail(error, "%s is too large: a formula file may have %u KiB", path,
			    MAX_FORMULA_FILE_BYTES >> 10);
	if (strlen(text) != size)
		return fail(error, "%s:1: this is not plain text; save it as UTF-8", path);
	*source = (struct formula_source){ name_of_file(path), intern(path), intern(text) };
	return true;
}

static bool read_source(const char *path, struct formula_source *source, GError **error)
{
	const struct formula_source *kept = files.sources ?
						    g_hash_table_lookup(files.sources, path) :
						    NULL;

	if (kept) {
		*source = *kept;
		return true;
	}
	if (!read_file(path, source, error))
		return false;
	if (files.sources)
		g_hash_table_insert(files.sources, (void *)source->path,
				    g_memdup2(source, sizeof(*source)));
	return true;
}

static bool fetch_from_disk(void *context, const char *name, struct formula_source *source,
			    GError **error)
{
	g_autoptr(GString) known = g_string_new(NULL);
	g_autofree char *directory = user_directory();
	g_autoptr(GPtrArray) paths = NULL;

	if (strchr(name, '/') ||
	    (g_str_has_suffix(name, SUFFIX) && g_file_test(name, G_FILE_TEST_EXISTS)))
		return read_source(name, source, error);
	paths = list_files();
	for (guint i = 0; i < paths->len; i++) {
		if (name_of_file(paths->pdata[i]) == name_of_file(name))
			return read_source(paths->pdata[i], source, error);
		g_string_append_printf(known, "%s%s", i ? ", " : "", name_of_file(paths->pdata[i]));
	}
	return fail(
		error,
		"unknown CPU model '%s'; there are formula files for %s. To add it, write %s/%s" SUFFIX,
		name, known->len ? known->str : "none (set PWRTRACE_FORMULAS to their directory)",
		directory, name_of_file(name));
}

struct cpu_model *cpu_model_load(const char *name, GError **error)
{
	struct formula_source source;

	if (!fetch_from_disk(NULL, name, &source, error))
		return NULL;
	return cpu_model_parse(&source, fetch_from_disk, NULL, error);
}

GPtrArray *cpu_models_load_all(GPtrArray *problems)
{
	GPtrArray *models = g_ptr_array_new_with_free_func((GDestroyNotify)cpu_model_free);
	g_autoptr(GPtrArray) paths = list_files();

	for (guint i = 0; i < paths->len; i++) {
		g_autoptr(GError) why = NULL;
		struct cpu_model *model = cpu_model_load(paths->pdata[i], &why);

		if (model)
			g_ptr_array_add(models, model);
		else
			note(problems, "%s", why->message);
	}
	return models;
}

struct cpu_model *cpu_model_for_cpu(const char *cpu_id, GError **error)
{
	g_autoptr(GPtrArray) problems = notes_new();
	g_autoptr(GPtrArray) models = cpu_models_load_all(problems);
	g_autofree char *directory = user_directory();

	/* The faulty file could be the one that was meant. */
	if (problems->len) {
		fail(error, "%s", (const char *)problems->pdata[0]);
		return NULL;
	}
	for (guint i = 0; i < models->len; i++)
		if (cpu_model_is_for(models->pdata[i], cpu_id))
			return g_ptr_array_steal_index(models, i);
	fail(error,
	     "no formula file is for this CPU. Write %s/NAME" SUFFIX
	     " with the line 'cpu = %s' under [model], or choose a model with --cpu-model",
	     directory, cpu_id);
	return NULL;
}

void cpu_model_write(const struct cpu_model *model, struct writer *writer)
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
	writer_property(writer, PROPERTY_MODEL, "%s", model->name);
}

static bool parse_sources(void *sources, struct cursor *payload)
{
	g_array_set_size(sources, 0);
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

bool cpu_model_read(const struct result *result, struct cpu_model **model, GError **error)
{
	g_autoptr(GArray) sources = g_array_new(FALSE, FALSE, sizeof(struct formula_source));
	struct formula_source source;

	if (!result_read_chunks(result, CHUNK_FORMULAS, parse_sources, sources, error))
		return false;
	if (!fetch_from_result(sources, "", &source, NULL))
		return true;
	*model = cpu_model_parse(&source, fetch_from_result, sources, error);
	return *model;
}
