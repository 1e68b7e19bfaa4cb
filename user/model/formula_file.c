// SPDX-License-Identifier: GPL-2.0
/* Reads the sections and keys of a formula file. GKeyFile would lose the line numbers. */
#include "model/formula_file.h"

#include "model/formula_link.h"

#define MAX_EXTENDED_FILES 8
#define KEY_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.-"

enum section {
	SECTION_MODEL,
	SECTION_EVENTS,
	SECTION_DEFAULTS,
	SECTION_TERMS,
	SECTION_NOTES,
	SECTION_METRIC,
	SECTION_NONE
};

struct file_parser {
	struct cpu_model *model;
	formula_fetch fetch;
	void *context;
	bool is_extended; /* by the file that was asked for */
	enum section section;
	struct definition *metric;
	char *key; /* whose value may go on in the next line */
	GString *value;
	struct setting_line at; /* of that key */
};

struct key_field {
	const char *key;
	size_t offset;
};

static const struct key_field model_keys[] = {
	{ "title", offsetof(struct cpu_model, title) },
	{ "cpu", offsetof(struct cpu_model, cpu) },
	{ "pmu", offsetof(struct cpu_model, pmu) },
	{ "other_cores", offsetof(struct cpu_model, other_cores) },
	{ "together", offsetof(struct cpu_model, together_line) },
	{ 0 },
};

static const struct key_field metric_keys[] = {
	{ "formula", offsetof(struct definition, formula_line) },
	{ "parent", offsetof(struct definition, parent_line) },
	{ "threshold", offsetof(struct definition, threshold_line) },
	{ "share_of", offsetof(struct definition, share_of) },
	{ "unit", offsetof(struct definition, unit) },
	{ "description", offsetof(struct definition, description) },
	{ "advice", offsetof(struct definition, advice) },
	{ "children", offsetof(struct definition, children) },
	{ "contribution", offsetof(struct definition, contribution_line) },
	{ 0 },
};

static struct definition *add_definition(struct cpu_model *model, const char *name, int kind)
{
	struct definition *definition = g_new0(struct definition, 1);

	definition->kind = kind;
	definition->name = intern(name);
	definition->index = model->definitions->len;
	g_ptr_array_add(model->definitions, definition);
	g_hash_table_insert(model->by_name, g_ascii_strdown(name, -1), definition);
	return definition;
}

/* A file may redefine what the one that it extends has defined. */
static struct definition *define(struct file_parser *parser, const char *name, int kind,
				 GError **error)
{
	struct definition *known = cpu_model_lookup(parser->model, name);
	const struct setting_line *at = &parser->at;

	if (!expression_is_name(name)) {
		fail_at_line(
			error, at,
			"'%s' cannot be a name: use letters, digits, _ and ., and no function's name",
			name);
	} else if (known && known->kind == DEFINES_CONSTANT) {
		fail_at_line(error, at, "'%s' is built in; choose another name", name);
	} else if (known && ((int)known->kind != kind || known->origin.path == at->path)) {
		fail_at_line(error, at, "'%s' is already defined, at %s:%u", name,
			     known->origin.path, known->origin.line);
	} else if (!known && parser->model->definitions->len == MAX_FORMULA_NAMES) {
		fail_at_line(error, at, "a model may define %d names", MAX_FORMULA_NAMES);
	} else {
		known = known ? known : add_definition(parser->model, name, kind);
		known->origin = *at;
		return known;
	}
	return NULL;
}

static bool set_line(const struct file_parser *parser, struct setting_line *field, GError **error)
{
	if (field->path == parser->at.path)
		return fail_at_line(error, &parser->at, "'%s' is already set, in line %u",
				    parser->key, field->line);
	*field = parser->at;
	return true;
}

/* A key of [model] may come before `extends`, and must then outlast the extended file's. */
static bool is_set_by_extending_file(const struct file_parser *parser,
				     const struct setting_line *field)
{
	const struct formula_source *sources = (const void *)parser->model->sources->data;

	for (guint i = 0; sources[i].path != parser->at.path; i++)
		if (sources[i].path == field->path)
			return true;
	return false;
}

static bool set_field(const struct file_parser *parser, const struct key_field *keys, void *object,
		      GError **error)
{
	g_autoptr(GString) known = g_string_new(keys == model_keys ? "extends" : NULL);

	for (; keys->key; keys++) {
		struct setting_line *field = G_STRUCT_MEMBER_P(object, keys->offset);

		if (!g_ascii_strcasecmp(keys->key, parser->key))
			return is_set_by_extending_file(parser, field) ||
			       set_line(parser, field, error);
		g_string_append_printf(known, "%s%s", known->len ? ", " : "", keys->key);
	}
	return fail_at_line(error, &parser->at, "unknown key '%s'; this section takes %s",
			    parser->key, known->str);
}

static bool parse_source(struct file_parser *parser, const struct formula_source *source,
			 GError **error);

static bool extend(const struct file_parser *parser, GError **error)
{
	struct file_parser inner = { parser->model, parser->fetch, parser->context, true };
	const GArray *sources = parser->model->sources;
	g_autoptr(GError) why = NULL;
	struct formula_source source;

	if (parser->model->definitions->len > NR_CONSTANTS)
		return fail_at_line(error, &parser->at,
				    "'extends' must come once, before any event, term or metric");
	if (sources->len > MAX_EXTENDED_FILES)
		return fail_at_line(error, &parser->at, "at most %d files may be extended in a row",
				    MAX_EXTENDED_FILES);
	if (!parser->fetch(parser->context, parser->value->str, &source, &why))
		return fail_at_line(error, &parser->at, "%s", why->message);
	for (guint i = 0; i < sources->len; i++)
		if (g_array_index(sources, struct formula_source, i).path == source.path)
			return fail_at_line(
				error, &parser->at,
				"a cycle: %s would extend itself; give this file another name",
				source.name);
	return parse_source(&inner, &source, error);
}

static bool set_model_key(const struct file_parser *parser, GError **error)
{
	if (!g_ascii_strcasecmp(parser->key, "extends"))
		return extend(parser, error);
	/* A model is chosen for a CPU only if its own file says so. */
	if (parser->is_extended && !g_ascii_strcasecmp(parser->key, "cpu"))
		return true;
	return set_field(parser, model_keys, parser->model, error);
}

static bool set_key(struct file_parser *parser, GError **error)
{
	struct definition *definition;

	switch (parser->section) {
	case SECTION_MODEL:
		return set_model_key(parser, error);
	case SECTION_EVENTS:
		return define(parser, parser->key, DEFINES_EVENT, error);
	case SECTION_DEFAULTS:
		definition = cpu_model_lookup(parser->model, parser->key);
		if (!definition || definition->kind > DEFINES_EVENT)
			return fail_at_line(
				error, &parser->at,
				"unknown name '%s'; a default is for a constant, or an event listed above it",
				parser->key);
		return set_line(parser, &definition->fallback, error);
	case SECTION_TERMS:
		definition = define(parser, parser->key, DEFINES_TERM, error);
		return definition && set_line(parser, &definition->formula_line, error);
	case SECTION_NOTES:
		definition = cpu_model_lookup(parser->model, parser->key);
		if (!definition || definition->kind != DEFINES_TERM)
			return fail_at_line(error, &parser->at,
					    "unknown name '%s'; a note is for a term above it",
					    parser->key);
		return set_line(parser, &definition->note, error);
	case SECTION_METRIC:
		return set_field(parser, metric_keys, parser->metric, error);
	default:
		return fail_at_line(error, &parser->at,
				    "syntax error: '%s' comes before any section, such as [events]",
				    parser->key);
	}
}

static bool end_value(struct file_parser *parser, GError **error)
{
	bool ok;

	if (!parser->key)
		return true;
	parser->at.text = parser->value->len ? intern(parser->value->str) : NULL;
	ok = set_key(parser, error);
	g_clear_pointer(&parser->key, g_free);
	return ok;
}

static bool start_section(struct file_parser *parser, char *line, GError **error)
{
	static const char *const names[] = { "model", "events", "defaults", "terms", "notes" };
	const size_t word = strlen("metric");
	char *title;

	if (!g_str_has_suffix(line, "]"))
		return fail_at_line(error, &parser->at, "syntax error: expected ']' at the end");
	line[strlen(line) - 1] = '\0';
	title = g_strstrip(line + 1);
	for (parser->section = 0; parser->section < SECTION_METRIC; parser->section++)
		if (!g_ascii_strcasecmp(title, names[parser->section]))
			return true;
	if (g_ascii_strncasecmp(title, "metric", word) != 0 || !g_ascii_isspace(title[word]))
		return fail_at_line(
			error, &parser->at,
			"unknown section [%s]; there are [model], [events], [defaults], [terms], [notes] and [metric NAME]",
			title);
	parser->metric = define(parser, g_strchug(title + word), DEFINES_METRIC, error);
	return parser->metric;
}

static void cut_comment(char *line)
{
	for (char *mark = strchr(line, '#'); mark; mark = strchr(mark + 1, '#')) {
		if (mark == line || g_ascii_isspace(mark[-1])) {
			*mark = '\0';
			return;
		}
	}
}

static bool parse_line(struct file_parser *parser, char *line, u32 number, GError **error)
{
	const bool is_indented = g_ascii_isspace(*line);
	size_t key_length;
	char *equals;
	bool is_key;

	cut_comment(line);
	g_strstrip(line);
	if (!*line || *line == ';')
		return true;
	key_length = strspn(line, KEY_CHARACTERS);
	equals = line + key_length + strspn(line + key_length, " \t");
	is_key = key_length && equals[0] == '=' && equals[1] != '=';
	if (!is_key && *line != '[' && is_indented && parser->key) {
		g_string_append_printf(parser->value, "%s%s", parser->value->len ? " " : "", line);
		return true;
	}
	if (!end_value(parser, error))
		return false;
	parser->at.line = number;
	if (*line == '[')
		return start_section(parser, line, error);
	if (!is_key)
		return fail_at_line(
			error, &parser->at,
			"syntax error: expected 'name = value', a [section] or a # comment, not '%.40s'",
			line);
	parser->key = g_strndup(line, key_length);
	g_string_assign(parser->value, g_strchug(equals + 1));
	return true;
}

static bool parse_source(struct file_parser *parser, const struct formula_source *source,
			 GError **error)
{
	const char *text = source->text + (g_str_has_prefix(source->text, "\xef\xbb\xbf") ? 3 : 0);
	g_autoptr(GString) value = g_string_new(NULL);
	bool ok = true;

	g_array_append_val(parser->model->sources, *source);
	parser->section = SECTION_NONE;
	parser->value = value;
	parser->at.path = source->path;
	for (u32 number = 1; ok && *text; number++) {
		g_autofree char *line = g_strndup(text, strcspn(text, "\r\n"));

		text += strlen(line);
		text += *text == '\r';
		text += *text == '\n';
		ok = parse_line(parser, line, number, error);
	}
	ok = ok && end_value(parser, error);
	g_free(parser->key);
	return ok;
}

static void definition_free(void *data)
{
	struct definition *definition = data;

	g_strfreev(definition->spellings);
	expression_free(definition->formula);
	expression_free(definition->contribution);
	g_free(definition);
}

struct cpu_model *cpu_model_parse(const struct formula_source *source, formula_fetch fetch,
				  void *context, GError **error)
{
	static const char *const constants[NR_CONSTANTS] = {
		[CONSTANT_SMT] = "smt",
		[CONSTANT_CPU_REVISION] = "cpu_revision",
		[CONSTANT_SYSTEM_WIDE] = "system_wide",
		[CONSTANT_SECONDS] = "seconds",
	};
	g_autoptr(cpu_model_t) model = g_new0(struct cpu_model, 1);
	struct file_parser parser = { model, fetch, context };

	model->name = source->name;
	model->sources = g_array_new(FALSE, FALSE, sizeof(struct formula_source));
	model->definitions = g_ptr_array_new_with_free_func(definition_free);
	model->in_order = g_ptr_array_new();
	model->metrics = g_ptr_array_new();
	model->together = g_ptr_array_new();
	model->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	model->by_event = g_hash_table_new_full(NULL, NULL, NULL,
						(GDestroyNotify)g_ptr_array_unref);
	for (int i = 0; i < NR_CONSTANTS; i++)
		add_definition(model, constants[i], DEFINES_CONSTANT);
	if (!parse_source(&parser, source, error) || !cpu_model_link(model, error))
		return NULL;
	return g_steal_pointer(&model);
}
