// SPDX-License-Identifier: GPL-2.0
#include "capture/collectors/event_names.h"

#include <dirent.h>

#include "base/nearest.h"
#include "base/sysfs.h"
#include "libraries.h"

#ifndef WITHOUT_LIBPFM4
#include <perfmon/pfmlib_perf_event.h>
#endif

#define MAX_EVENT_TEXT 512

/* Intel's codes. Event 0 is none of the hardware's, but the kernel's way to name a fixed counter. */
#define EVENT_CODE_MASK 0xff
#define TOPDOWN_EVENT_CODE 0xa4
#define SLOTS_CONFIG 0x400
#define FIRST_METRIC_CONFIG 0x8000
#define METRIC_FIELD_MASK 0x700

static const struct generic {
	const char *name;
	u32 type;
	u32 config;
} generics[] = {
	{ "cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES },
	{ "cpu-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES },
	{ "instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS },
	{ "cache-references", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES },
	{ "cache-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES },
	{ "branches", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS },
	{ "branch-instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS },
	{ "branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES },
	{ "bus-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BUS_CYCLES },
	{ "stalled-cycles-frontend", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND },
	{ "stalled-cycles-backend", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_BACKEND },
	{ "ref-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES },
	{ "cpu-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK },
	{ "task-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK },
	{ "page-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS },
	{ "faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS },
	{ "minor-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN },
	{ "major-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ },
	{ "context-switches", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES },
	{ "cs", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES },
	{ "cpu-migrations", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS },
	{ "migrations", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS },
};

struct parser {
	const char *sources;
	const char *text;
	struct named_event *event;
	GError **error;
	struct event_scope *scope;
};

static int by_text(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* The names in sources/pmu/folder, in order. Those with a dot describe another, as "x.scale". */
static GPtrArray *list_folder(const struct parser *parser, const char *pmu, const char *folder)
{
	g_autofree char *path = g_build_filename(parser->sources, pmu, folder, NULL);
	GPtrArray *names = g_ptr_array_new();
	DIR *directory = opendir(path);

	if (!directory)
		return names;
	for (const struct dirent *entry; (entry = readdir(directory));)
		if (entry->d_name[0] != '.' && !(pmu && strchr(entry->d_name, '.')))
			g_ptr_array_add(names, (char *)intern(entry->d_name));
	closedir(directory);
	g_ptr_array_sort(names, by_text);
	return names;
}

static const char *find_in_folder(const struct parser *parser, const char *pmu, const char *folder,
				  const char *name)
{
	g_autoptr(GPtrArray) names = list_folder(parser, pmu, folder);

	for (guint i = 0; i < names->len; i++)
		if (!g_ascii_strcasecmp(names->pdata[i], name))
			return names->pdata[i];
	return NULL;
}

static bool parse_number(const char *text, u64 *value)
{
	bool is_hex = !g_ascii_strncasecmp(text, "0x", 2);

	return g_ascii_string_to_unsigned(is_hex ? text + 2 : text, is_hex ? 16 : 10, 0,
					  G_MAXUINT64, (guint64 *)value, NULL);
}

/* Only the PMU of one type of core lists its CPUs in this file. */
static bool is_core_pmu(const struct parser *parser, const char *pmu)
{
	g_autofree char *cpus = sysfs_text("%s/%s/cpus", parser->sources, pmu);

	return cpus;
}

static const char *own_pmu(const struct parser *parser)
{
	return parser->scope->type ? intern(parser->scope->type->pmu) : NULL;
}

/* Intel's types of core each have their own codes, and only one has the type PERF_TYPE_RAW. */
static bool is_intel_hybrid(const char *pmu)
{
	return pmu && g_str_has_prefix(pmu, "cpu_");
}

static void use_pmu(const struct parser *parser, const char *pmu)
{
	g_autofree char *cpumask = sysfs_text("%s/%s/cpumask", parser->sources, pmu);

	parser->event->pmu = pmu;
	parser->event->cpumask = intern(cpumask);
	parser->event->attr.type = sysfs_number(PERF_TYPE_RAW, "%s/%s/type", parser->sources, pmu);
	parser->event->has_core_pmu = parser->event->attr.type == PERF_TYPE_RAW ||
				      is_core_pmu(parser, pmu);
}

/* For an event that came with a type but no PMU, whose fields a term may then name. */
static void find_pmu_of_type(const struct parser *parser)
{
	g_autoptr(GPtrArray) pmus = list_folder(parser, NULL, NULL);

	for (guint i = 0; i < pmus->len && !parser->event->pmu; i++)
		if (sysfs_number(-1, "%s/%s/type", parser->sources, (const char *)pmus->pdata[i]) ==
		    parser->event->attr.type)
			use_pmu(parser, pmus->pdata[i]);
}

static u64 *config_word(struct perf_event_attr *attr, const char *name)
{
	if (!g_ascii_strcasecmp(name, "config"))
		return &attr->config;
	if (!g_ascii_strcasecmp(name, "config1"))
		return &attr->config1;
	return g_ascii_strcasecmp(name, "config2") ? NULL : &attr->config2;
}

/* A field's format, such as "config:0-7,32-35", lists the bits that take the value. */
static bool set_field(const struct parser *parser, const char *field, u64 value)
{
	g_autofree char *format = sysfs_text("%s/%s/format/%s", parser->sources, parser->event->pmu,
					     field);
	g_auto(GStrv) parts = g_strsplit(format ?: "", ":", 2);
	u64 *word = parts[0] ? config_word(&parser->event->attr, parts[0]) : NULL;
	struct cpu_mask bits = { 0 };
	u32 width = 0;

	if (!word || !parts[1] || !cpu_mask_parse(&bits, parts[1]))
		return fail(parser->error, "in event '%s', the term '%s' is not supported",
			    parser->text, field);
	for (u32 bit = 0; bit < 64; bit++) {
		if (!cpu_mask_has(&bits, bit))
			continue;
		*word = (*word & ~(1ULL << bit)) | (value & 1) << bit;
		value >>= 1;
		width++;
	}
	return !value || fail(parser->error, "in event '%s', the term '%s' has only %u bit%s",
			      parser->text, field, width, width == 1 ? "" : "s");
}

static bool set_term(const struct parser *parser, const char *key, const char *text)
{
	struct named_event *event = parser->event;
	const char *field = event->pmu ? find_in_folder(parser, event->pmu, "format", key) : NULL;
	bool is_frequency = !g_ascii_strcasecmp(key, "freq");
	u64 *word = config_word(&event->attr, key);
	g_autoptr(GPtrArray) fields = NULL;
	g_autoptr(GString) known = NULL;
	u64 value;

	if (!parse_number(text, &value))
		return fail(parser->error, "in event '%s', '%s' takes a whole number, not '%s'",
			    parser->text, key, text);
	if (is_frequency || !g_ascii_strcasecmp(key, "period")) {
		event->attr.freq = is_frequency;
		event->attr.sample_period = value;
		return (s64)value > 0 ||
		       fail(parser->error, "in event '%s', '%s' must be from 1 to 2^63 - 1",
			    parser->text, key);
	}
	if (field)
		return set_field(parser, field, value);
	if (word) {
		*word = value;
		return true;
	}
	known = g_string_new("period, freq, name");
	fields = event->pmu ? list_folder(parser, event->pmu, "format") : g_ptr_array_new();
	for (guint i = 0; i < fields->len; i++)
		g_string_append_printf(known, ", %s", (const char *)fields->pdata[i]);
	return fail(parser->error, "unknown term '%s' in event '%s'; its terms are %s", key,
		    parser->text, known->str);
}

static bool use_alias(const struct parser *parser, const char *pmu, const char *alias)
{
	g_autofree char *path = g_build_filename(parser->sources, pmu, "events", alias, NULL);
	g_autofree char *text = sysfs_text("%s", path);
	g_autofree char *scale = sysfs_text("%s.scale", path);
	g_autofree char *unit = sysfs_text("%s.unit", path);
	g_auto(GStrv) terms = g_strsplit(text ?: "", ",", -1);

	use_pmu(parser, pmu);
	parser->event->scale = scale ? g_ascii_strtod(scale, NULL) : 1;
	parser->event->unit = intern(unit);
	for (char **term = terms; *term; term++) {
		g_auto(GStrv) pair = g_strsplit(*term, "=", 2);

		/* "?" is a field for the user to fill in. */
		if (pair[0] && g_strcmp0(pair[1], "?") &&
		    !set_term(parser, pair[0], pair[1] ?: "1"))
			return false;
	}
	return true;
}

static bool use_generic(const struct parser *parser, const char *name)
{
	struct perf_event_attr *attr = &parser->event->attr;

	for (size_t i = 0; i < G_N_ELEMENTS(generics); i++) {
		if (g_ascii_strcasecmp(name, generics[i].name))
			continue;
		attr->config = generics[i].config;
		/* Only mixed cores have a PMU with a type of its own, and need to be told apart. */
		if (parser->event->pmu && generics[i].type == PERF_TYPE_HARDWARE &&
		    strcmp(parser->event->pmu, "cpu"))
			attr->config |= (u64)attr->type << PERF_PMU_TYPE_SHIFT;
		attr->type = generics[i].type;
		return true;
	}
	return false;
}

static bool use_raw(const struct parser *parser, const char *name)
{
	struct perf_event_attr *attr = &parser->event->attr;

	if (g_ascii_tolower(name[0]) != 'r' ||
	    !g_ascii_string_to_unsigned(name + (g_ascii_strncasecmp(name, "r0x", 3) ? 1 : 3), 16, 0,
					G_MAXUINT64, (guint64 *)&attr->config, NULL))
		return false;
	if (!parser->event->pmu && is_intel_hybrid(own_pmu(parser)))
		use_pmu(parser, own_pmu(parser));
	if (!parser->event->pmu)
		attr->type = PERF_TYPE_RAW;
	find_pmu_of_type(parser);
	return true;
}

/* The model's codes are the kernel's. libpfm4 has some wrong, and knows no recent CPU. */
static bool use_model(const struct parser *parser, const char *name)
{
	struct event_scope *scope = parser->scope;
	struct named_event *event = parser->event, found;
	const char *code;

	if (!scope->type || (event->pmu && event->pmu != own_pmu(parser)))
		return false;
	if (!scope->has_sought_model)
		scope->model = cpu_model_for_core(scope->type, NULL);
	scope->has_sought_model = true;
	code = scope->model ? cpu_model_code_of(scope->model, name) : NULL;
	/* Where the CPU has PERF_METRICS, sysfs has named its fields already. */
	if (!code ||
	    !event_parse(&(struct event_scope){ scope->sources, scope->type, NULL, true }, code,
			 &found, NULL) ||
	    event_needs_slots(&found))
		return false;
	if (!event->pmu && found.pmu)
		use_pmu(parser, found.pmu);
	if (!event->pmu)
		event->attr.type = found.attr.type;
	event->attr.config = found.attr.config;
	return true;
}

#ifdef WITHOUT_LIBPFM4
#define LIBPFM_REMARK ". Vendors' names are unknown, since " WITHOUT_LIBPFM4

static bool use_libpfm(const struct parser *parser, const char *name)
{
	return false;
}

static void offer_libpfm(struct nearest *nearest)
{
}
#else
#define LIBPFM_REMARK ""

static bool use_libpfm_name(const struct parser *parser, const char *name)
{
	const char *pmu = parser->event->pmu ?: own_pmu(parser);
	struct perf_event_attr found = { .size = sizeof(found) }, *attr = &parser->event->attr;
	pfm_perf_encode_arg_t argument = { .attr = &found, .size = sizeof(argument) };

	/* libpfm4 would take the first of a list, and ignore the rest. */
	if (strchr(name, ',') || pfm_initialize() != PFM_SUCCESS ||
	    pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &argument) !=
		    PFM_SUCCESS)
		return false;
	if (is_intel_hybrid(pmu) && found.type >= PERF_TYPE_RAW &&
	    found.type != sysfs_number(-1, "%s/%s/type", parser->sources, pmu))
		return false;
	/* Version 4.13 gives TOPDOWN.BAD_SPEC_SLOTS and its like the event code of a fixed counter. */
	if (!(found.config & EVENT_CODE_MASK) &&
	    g_regex_match_simple("TOPDOWN[.:]\\w+_SLOTS", name, G_REGEX_CASELESS | G_REGEX_RAW, 0))
		found.config |= TOPDOWN_EVENT_CODE;
	if (!parser->event->pmu || found.type != PERF_TYPE_RAW)
		attr->type = found.type;
	attr->config = found.config;
	attr->config1 = found.config1;
	attr->config2 = found.config2;
	attr->exclude_user = found.exclude_user;
	attr->exclude_kernel = found.exclude_kernel;
	find_pmu_of_type(parser);
	return true;
}

/* libpfm4 takes a name from the first PMU that has it, which may be another type of core's. */
static bool use_libpfm(const struct parser *parser, const char *name)
{
	if (use_libpfm_name(parser, name))
		return true;
	for (pfm_pmu_t id = PFM_PMU_NONE; id < PFM_PMU_MAX && is_intel_hybrid(own_pmu(parser));
	     id++) {
		pfm_pmu_info_t pmu = { .size = sizeof(pmu) };
		g_autofree char *whole = NULL;

		if (pfm_get_pmu_info(id, &pmu) != PFM_SUCCESS || !pmu.is_present ||
		    pmu.type != PFM_PMU_TYPE_CORE)
			continue;
		whole = g_strconcat(pmu.name, "::", name, NULL);
		if (use_libpfm_name(parser, whole))
			return true;
	}
	return false;
}

static void offer_libpfm_event(struct nearest *nearest, const pfm_event_info_t *event)
{
	bool has_masks = false;

	for (int i = 0; i < event->nattrs; i++) {
		pfm_event_attr_info_t mask = { .size = sizeof(mask) };
		g_autofree char *name = NULL;

		if (pfm_get_event_attr_info(event->idx, i, PFM_OS_NONE, &mask) != PFM_SUCCESS ||
		    mask.type != PFM_ATTR_UMASK)
			continue;
		name = g_strconcat(event->name, ".", mask.name, NULL);
		nearest_offer(nearest, name);
		has_masks = true;
	}
	if (!has_masks)
		nearest_offer(nearest, event->name);
}

static void offer_libpfm(struct nearest *nearest)
{
	for (pfm_pmu_t id = PFM_PMU_NONE; id < PFM_PMU_MAX; id++) {
		pfm_pmu_info_t pmu = { .size = sizeof(pmu) };

		if (pfm_get_pmu_info(id, &pmu) != PFM_SUCCESS || !pmu.is_present)
			continue;
		for (int index = pmu.first_event; index >= 0; index = pfm_get_event_next(index)) {
			pfm_event_info_t event = { .size = sizeof(event) };

			if (pfm_get_event_info(index, PFM_OS_NONE, &event) == PFM_SUCCESS)
				offer_libpfm_event(nearest, &event);
		}
	}
}
#endif

static bool fail_unknown(const struct parser *parser, const char *name)
{
	g_autoptr(GPtrArray) pmus = list_folder(parser, NULL, NULL);
	g_autoptr(nearest_t) nearest = nearest_new(name);
	g_autofree char *names = NULL;

	for (size_t i = 0; i < G_N_ELEMENTS(generics); i++)
		nearest_offer(nearest, generics[i].name);
	for (guint i = 0; i < pmus->len; i++) {
		g_autoptr(GPtrArray) aliases = list_folder(parser, pmus->pdata[i], "events");

		/* A PMU's name is right only before a slash. */
		if (!parser->event->pmu && strchr(parser->text, '/'))
			nearest_offer(nearest, pmus->pdata[i]);
		for (guint j = 0; j < aliases->len; j++)
			nearest_offer(nearest, aliases->pdata[j]);
	}
	offer_libpfm(nearest);
	names = nearest_list(nearest);
	return fail(parser->error, "unknown event '%s'; the nearest on this machine are %s%s", name,
		    names, LIBPFM_REMARK);
}

static bool use_name(const struct parser *parser, const char *name)
{
	const char *pmu = parser->event->pmu;
	const char *alias = pmu ? find_in_folder(parser, pmu, "events", name) : NULL;
	g_autoptr(GPtrArray) pmus = NULL;

	if (alias)
		return use_alias(parser, pmu, alias);
	/* An uncore PMU has none of the CPU's events. */
	if ((!parser->event->cpumask && use_generic(parser, name)) || use_raw(parser, name))
		return true;
	pmus = pmu ? g_ptr_array_new() : list_folder(parser, NULL, NULL);
	for (guint i = 0; i < pmus->len; i++) {
		if (own_pmu(parser) && own_pmu(parser) != pmus->pdata[i] &&
		    is_core_pmu(parser, pmus->pdata[i]))
			continue;
		alias = find_in_folder(parser, pmus->pdata[i], "events", name);
		if (alias)
			return use_alias(parser, pmus->pdata[i], alias);
	}
	return (!parser->event->cpumask && (use_model(parser, name) || use_libpfm(parser, name))) ||
	       fail_unknown(parser, name);
}

static bool is_modifiers(const char *text)
{
	return *text && !text[strspn(text, "ukUK")];
}

/* Appends to kept the terms that say which event this is. */
static bool use_terms(const struct parser *parser, const char *list, GString *kept)
{
	g_auto(GStrv) terms = g_strsplit(list, ",", -1);
	const char *pmu = parser->event->pmu;

	for (char **term = terms; *term; term++) {
		g_auto(GStrv) pair = g_strsplit(g_strstrip(*term), "=", 2);
		const char *key = pair[0] ? g_strstrip(pair[0]) : NULL;
		const char *value = key && pair[1] ? g_strstrip(pair[1]) : NULL;
		bool ok;

		if (!key)
			continue;
		if (value && *value && !g_ascii_strcasecmp(key, "name")) {
			parser->event->name = intern(value);
			continue;
		}
		if (!value && pmu && !find_in_folder(parser, pmu, "format", key))
			ok = use_name(parser, key);
		else
			ok = set_term(parser, key, value ?: pmu ? "1" : "");
		if (!ok)
			return false;
		if (g_ascii_strcasecmp(key, "period") && g_ascii_strcasecmp(key, "freq"))
			g_string_append_printf(kept, "%s%s", kept->len ? "," : "", *term);
	}
	return true;
}

static bool parse(const struct parser *parser, char *head, const char *terms, const char *tail)
{
	const char *pmu = terms ? find_in_folder(parser, NULL, NULL, head) : NULL;
	struct named_event *event = parser->event;
	g_autoptr(GString) kept = g_string_new(NULL);
	char *colon = strrchr(head, ':');
	g_autofree char *name = NULL;

	tail += *tail == ':';
	if (!*tail && colon && is_modifiers(colon + 1)) {
		*colon = '\0';
		tail = colon + 1;
	}
	if (*tail && !is_modifiers(tail))
		return fail(
			parser->error,
			"unknown modifier '%s' in event '%s'; the modifiers are u (user) and k (kernel)",
			tail, parser->text);
	if (terms && !pmu && !g_ascii_strcasecmp(head, "cpu"))
		pmu = own_pmu(parser);
	if (pmu)
		use_pmu(parser, pmu);
	if ((!pmu && !use_name(parser, head)) || !use_terms(parser, terms ?: "", kept))
		return false;
	if (*tail) {
		event->attr.exclude_user = !strpbrk(tail, "uU");
		event->attr.exclude_kernel = !strpbrk(tail, "kK");
	}
	name = kept->len ? g_strdup_printf("%s/%s/%s", head, kept->str, tail) :
			   g_strconcat(head, *tail ? ":" : "", tail, NULL);
	event->name = event->name ?: intern(name);
	return true;
}

bool event_parse(struct event_scope *scope, const char *text, struct named_event *event,
		 GError **error)
{
	const struct parser parser = { scope->sources, text, event, error, scope };
	g_auto(GStrv) parts = g_strsplit(text, "/", -1);
	guint count = g_strv_length(parts);

	*event = (struct named_event){ .attr.size = sizeof(event->attr), .scale = 1 };
	if (strlen(text) > MAX_EVENT_TEXT)
		return fail(error, "an event has at most %d characters, and '%.40s...' has more",
			    MAX_EVENT_TEXT, text);
	if ((count != 1 && count != 3) || !*g_strstrip(parts[0]))
		return fail(
			error,
			"'%s' is no event; write NAME, NAME/period=N/ or PMU/TERM=VALUE,.../, with both slashes",
			text);
	return parse(&parser, parts[0], parts[1], count == 3 ? g_strstrip(parts[2]) : "");
}

bool event_parse_in(const char *sources, const char *text, struct named_event *event,
		    GError **error)
{
	return event_parse(&(struct event_scope){ sources }, text, event, error);
}

bool event_is_of_cpu(const struct named_event *event)
{
	if (event->pmu)
		return event->has_core_pmu;
	return event->attr.type != PERF_TYPE_SOFTWARE && event->attr.type != PERF_TYPE_TRACEPOINT;
}

bool event_is_only_counted(const struct named_event *event)
{
	return !event_is_of_cpu(event) && (event->attr.type != PERF_TYPE_SOFTWARE ||
					   event->attr.config != PERF_COUNT_SW_CPU_CLOCK);
}

static bool is_x86_code(const struct named_event *event)
{
	return event->attr.type >= PERF_TYPE_RAW &&
	       (!g_strcmp0(event->pmu, "cpu") || is_intel_hybrid(event->pmu));
}

bool event_is_slots(const struct named_event *event)
{
	return is_x86_code(event) && event->attr.config == SLOTS_CONFIG;
}

bool event_needs_slots(const struct named_event *event)
{
	return is_x86_code(event) &&
	       (event->attr.config & ~(u64)METRIC_FIELD_MASK) == FIRST_METRIC_CONFIG;
}

void event_make_slots(struct named_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	event->attr.config = SLOTS_CONFIG;
	event->name = intern(attr->exclude_kernel ? "slots:u" :
			     attr->exclude_user	  ? "slots:k" :
						    "slots");
}

char **event_list_split(const char *list)
{
	g_autoptr(GStrvBuilder) events = g_strv_builder_new();
	bool in_terms = false;

	for (const char *start = list, *at = list;; at++) {
		in_terms ^= *at == '/';
		if (!*at || (*at == ',' && !in_terms)) {
			g_autofree char *event = g_strndup(start, at - start);

			if (*g_strstrip(event))
				g_strv_builder_add(events, event);
			start = at + 1;
		}
		if (!*at)
			return g_strv_builder_end(events);
	}
}
