// SPDX-License-Identifier: GPL-2.0
/* Where formula files come from: the user's directories, or else the reader itself. */
#include <stdio.h>

#include "model/formula_file.h"
#include "model/formula_link.h"

#define SUFFIX ".ini"
#define SUBDIRECTORY "pwrtrace/formulas"
#define SHIPPED_PREFIX "built-in:"

static const struct shipped {
	const char *name;
	const char
		*cpu; /* its line of that name, so that finding a model need not parse them all */
	const char *text;
} shipped[] = {
#include "shipped_formulas.h"
};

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

static bool fetch_shipped(const char *name, struct formula_source *source, GError **error)
{
	for (size_t i = 0; i < G_N_ELEMENTS(shipped); i++) {
		g_autofree char *path = NULL;

		if (strcmp(shipped[i].name, name))
			continue;
		path = g_strconcat(SHIPPED_PREFIX, name, SUFFIX, NULL);
		*source = (struct formula_source){ intern(name), intern(path), shipped[i].text };
		return true;
	}
	return fail(error, "no model '%s' is built in", name);
}

static const char *find_path(const GPtrArray *paths, const char *name)
{
	for (guint i = 0; i < paths->len; i++)
		if (!strcmp(name_of_file(paths->pdata[i]), name))
			return paths->pdata[i];
	return NULL;
}

static bool fail_unknown(const GPtrArray *paths, const char *name, GError **error)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new();
	g_autofree char *directory = user_directory(), *known = NULL;

	for (guint i = 0; i < paths->len; i++)
		g_ptr_array_add(names, (void *)name_of_file(paths->pdata[i]));
	for (size_t i = 0; i < G_N_ELEMENTS(shipped); i++)
		if (!find_path(paths, shipped[i].name))
			g_ptr_array_add(names, (void *)shipped[i].name);
	g_ptr_array_sort(names, by_path);
	g_ptr_array_add(names, NULL);
	known = g_strjoinv(", ", (char **)names->pdata);
	return fail(
		error,
		"unknown CPU model '%s'; there are formula files for %s. To add it, write %s/%s" SUFFIX,
		name, known, directory, name_of_file(name));
}

/*
 * *is_shipped says whether the last file was built in. Such a file extends only another of its
 * kind, since a user's copy of an older one may lack what it needs.
 */
static bool fetch(void *is_shipped, const char *name, struct formula_source *source, GError **error)
{
	g_autoptr(GPtrArray) paths = NULL;
	const char *plain = name_of_file(name), *path;

	if (*(bool *)is_shipped)
		return fetch_shipped(name, source, error);
	if (strchr(name, '/') ||
	    (g_str_has_suffix(name, SUFFIX) && g_file_test(name, G_FILE_TEST_EXISTS)))
		return read_source(name, source, error);
	paths = list_files();
	/* perf's folder for zen4 is amdzen4. */
	if (!find_path(paths, plain) && g_str_has_prefix(plain, "amdzen"))
		plain += strlen("amd");
	path = find_path(paths, plain);
	if (path)
		return read_source(path, source, error);
	*(bool *)is_shipped = true;
	return fetch_shipped(plain, source, NULL) || fail_unknown(paths, name, error);
}

static struct cpu_model *load(const char *name, bool is_shipped, GError **error)
{
	struct formula_source source;

	if (!fetch(&is_shipped, name, &source, error))
		return NULL;
	return cpu_model_parse(&source, fetch, &is_shipped, error);
}

struct cpu_model *cpu_model_load(const char *name, GError **error)
{
	return load(name, false, error);
}

bool cpu_model_is_shipped(const struct cpu_model *model)
{
	return g_str_has_prefix(g_array_index(model->sources, struct formula_source, 0).path,
				SHIPPED_PREFIX);
}

GPtrArray *cpu_models_new(void)
{
	return g_ptr_array_new_with_free_func((GDestroyNotify)cpu_model_free);
}

static void add_model(GPtrArray *models, const char *name, bool is_shipped, GPtrArray *problems)
{
	g_autoptr(GError) why = NULL;
	struct cpu_model *model = load(name, is_shipped, &why);

	if (model)
		g_ptr_array_add(models, model);
	else
		note(problems, "%s", why->message);
}

/* All of the user's; of the shipped ones, those for cpu_id unless that is NULL. */
static GPtrArray *load_many(const char *cpu_id, GPtrArray *problems)
{
	g_autoptr(GPtrArray) paths = list_files();
	GPtrArray *models = cpu_models_new();

	for (guint i = 0; i < paths->len; i++)
		add_model(models, paths->pdata[i], false, problems);
	for (size_t i = 0; i < G_N_ELEMENTS(shipped); i++)
		if (!find_path(paths, shipped[i].name) &&
		    (!cpu_id || cpu_pattern_matches(shipped[i].cpu, cpu_id)))
			add_model(models, shipped[i].name, true, problems);
	return models;
}

GPtrArray *cpu_models_load_all(GPtrArray *problems)
{
	return load_many(NULL, problems);
}

struct cpu_model *cpu_model_for_core(const struct core_type *type, GError **error)
{
	const char *cpu_id = type && type->cpu_id ? type->cpu_id : "unknown";
	g_autoptr(GPtrArray) problems = notes_new();
	g_autoptr(GPtrArray) models = load_many(cpu_id, problems);
	g_autofree char *directory = user_directory();

	/* The faulty file could be the one that was meant. */
	if (problems->len) {
		fail(error, "%s", (const char *)problems->pdata[0]);
		return NULL;
	}
	for (guint i = 0; i < models->len; i++)
		if (cpu_model_is_for(models->pdata[i], cpu_id) &&
		    cpu_model_serves(models->pdata[i], type ? type->pmu : NULL))
			return g_ptr_array_steal_index(models, i);
	fail(error,
	     "no formula file is for this CPU. Write %s/NAME" SUFFIX
	     " with the line 'cpu = %s' under [model], or choose a model with --cpu-model",
	     directory, cpu_id);
	return NULL;
}
