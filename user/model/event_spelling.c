// SPDX-License-Identifier: GPL-2.0
#include "model/event_spelling.h"

#define MODIFIERS "ukhIGHpPSDWebR"

static bool is_modifiers(const char *text)
{
	return strspn(text, MODIFIERS) == strlen(text) || !strcmp(text, "U") || !strcmp(text, "K");
}

static const char *levels_of(const char *modifiers)
{
	const bool user = strpbrk(modifiers, "uU"), kernel = strpbrk(modifiers, "kK");

	if (user == kernel)
		return intern(!user && strchr(modifiers, 'h') ? "h" : "");
	return intern(user ? "u" : "k");
}

static int by_text(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

/* NULL for a term that does not change what is counted. */
static char *plain_term(const char *term)
{
	static const char *const neutral[] = { "period",  "freq", "name", "metric-id",
					       "percore", "",	  NULL };
	static const char *const switches[] = { "edge", "inv", "any", NULL };
	g_auto(GStrv) parts = g_strsplit(term, "=", 2);
	u64 number;
	char *end;

	if (!parts[0] || g_strv_contains(neutral, parts[0]))
		return NULL;
	if (!parts[1])
		return g_strconcat(term, g_strv_contains(switches, term) ? "=1" : "", NULL);
	number = g_ascii_strtoull(parts[1], &end, 0);
	return *end ? g_strdup(term) : g_strdup_printf("%s=%llu", parts[0], number);
}

static char *plain_terms(const char *list)
{
	/* A spreadsheet takes the unquoted commas for separators, and may write others. */
	g_auto(GStrv) terms = g_strsplit_set(list, ",; \t", -1);
	g_autoptr(GPtrArray) kept = g_ptr_array_new_with_free_func(g_free);

	for (char **term = terms; *term; term++) {
		char *plain = plain_term(*term);

		if (plain)
			g_ptr_array_add(kept, plain);
	}
	g_ptr_array_sort(kept, by_text);
	g_ptr_array_add(kept, NULL);
	return g_strjoinv(",", (char **)kept->pdata);
}

static bool names_kind_of_core(const char *pmu)
{
	return g_str_has_prefix(pmu, "cpu_") || g_str_has_prefix(pmu, "armv") ||
	       g_str_has_prefix(pmu, "apple_");
}

/* The fields of x86's event-select register. An event's bits from 8 on are AMD's, at 32. */
static const struct {
	const char *prefix;
	u32 shift;
} x86_fields[] = {
	{ "config=", 0 }, { "event=", 0 }, { "umask=", 8 },  { "edge=", 18 },
	{ "any=", 21 },	  { "inv=", 23 },  { "cmask=", 24 },
};

/* Its bits for privilege levels, the interrupt and enabling, which the kernel sets itself. */
#define X86_CONTROL_BITS 0x530000

static bool add_to_code(const char *term, bool is_x86, u64 *code)
{
	guint64 value;

	if (*term == 'r' &&
	    g_ascii_string_to_unsigned(term + (g_str_has_prefix(term, "r0x") ? 3 : 1), 16, 0,
				       G_MAXUINT64, &value, NULL)) {
		*code |= value;
		return true;
	}
	for (size_t i = 0; i < G_N_ELEMENTS(x86_fields); i++) {
		const char *prefix = x86_fields[i].prefix;

		if (!g_str_has_prefix(term, prefix) ||
		    !g_ascii_string_to_unsigned(term + strlen(prefix), 10, 0, G_MAXUINT64, &value,
						NULL))
			continue;
		if (is_x86 && !strcmp(prefix, "event="))
			value = (value & 0xff) | value >> 8 << 32;
		*code |= value << x86_fields[i].shift;
		return true;
	}
	return false;
}

/* Makes one text of r1c2, config=0x1c2 and event=0xc2,umask=1. Takes over terms. */
static char *plain_code(char *terms, struct event_spelling *spelling)
{
	const bool is_x86 = !*spelling->core || g_str_has_prefix(spelling->core, "cpu_");
	g_auto(GStrv) parts = g_strsplit(terms, ",", -1);
	u64 code = 0;

	for (char **term = parts; *term; term++)
		if (!add_to_code(*term, is_x86, &code))
			return terms;
	if (!*parts)
		return terms;
	g_free(terms);
	spelling->is_code = true;
	return g_strdup_printf("r%llx", code & ~(u64)X86_CONTROL_BITS);
}

/* text is in lower case, with no modifiers: NAME, PMU/TERMS or NAME/TERMS. */
static char *plain_event(char *text, struct event_spelling *spelling)
{
	char *slash = strchr(text, '/'), *library_pmu = strstr(text, "::");
	g_autofree char *terms = NULL;

	if (!slash)
		return plain_code(g_strdup(g_strdelimit(library_pmu ? library_pmu + 2 : text, ":",
							'.')),
				  spelling);
	*slash = '\0';
	terms = plain_terms(slash + 1);
	if (!*terms)
		return plain_event(text, spelling);
	if (names_kind_of_core(text))
		spelling->core = intern(text);
	else
		spelling->is_core = !strcmp(text, "cpu");
	if (!spelling->is_core)
		return g_strdup_printf("%s/%s/", text, terms);
	return plain_code(g_strdelimit(g_steal_pointer(&terms), ":", '.'), spelling);
}

static void take_modifiers(char *text, GString *modifiers)
{
	char *mark;

	while ((mark = strrchr(text, ':')) && is_modifiers(mark + 1)) {
		g_string_append(modifiers, mark + 1);
		*mark = '\0';
	}
}

struct event_spelling event_spelling_of(const char *name)
{
	struct event_spelling spelling = { .core = intern(""), .is_core = true };
	g_autoptr(GString) modifiers = g_string_new(NULL);
	g_autofree char *text = g_strdup(name), *lower = NULL, *event = NULL;
	char *mark;

	take_modifiers(text, modifiers);
	mark = strrchr(text, '/');
	if (mark != strchr(text, '/')) {
		g_string_append(modifiers, mark + 1);
		*mark = '\0';
		/* Some versions of perf print cpu_core/cycles:u/. */
		take_modifiers(text, modifiers);
	}
	lower = g_ascii_strdown(text, -1);
	event = plain_event(lower, &spelling);
	spelling.event = intern(event);
	spelling.levels = levels_of(modifiers->str);
	return spelling;
}
