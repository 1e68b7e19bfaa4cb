// SPDX-License-Identifier: GPL-2.0
#include "capture/collectors/core_events.h"

struct core_events *core_events_new(const char *sources, const struct trace_header *header)
{
	struct core_events *events = g_new0(struct core_events, 1);

	events->header = header;
	events->nr_scopes = MAX(header->nr_core_types, 1);
	for (u32 i = 0; i < events->nr_scopes; i++)
		events->scopes[i] = (struct event_scope){ sources, header->nr_core_types ?
									   &header->core_types[i] :
									   NULL };
	return events;
}

void core_events_free(struct core_events *events)
{
	for (u32 i = 0; events && i < events->nr_scopes; i++)
		cpu_model_free(events->scopes[i].model);
	g_free(events);
}

static bool names_pmu(const char *text, const struct core_type *type)
{
	const size_t length = type && type->pmu ? strlen(type->pmu) : 0;

	return length && !g_ascii_strncasecmp(text, type->pmu, length) && text[length] == '/';
}

static bool names_another_type(const struct core_events *events, const struct event_scope *scope,
			       const char *text)
{
	for (u32 i = 0; i < events->nr_scopes; i++)
		if (names_pmu(text, events->scopes[i].type))
			return !names_pmu(text, scope->type);
	return false;
}

GArray *core_events_parse(struct core_events *events, struct event_scope *only, const char *text,
			  GError **error)
{
	g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(struct core_event));
	g_autoptr(GError) why = NULL;

	for (u32 i = 0; i < events->nr_scopes; i++) {
		struct core_event one = { .scope = &events->scopes[i] };

		if ((only && only != one.scope) || names_another_type(events, one.scope, text) ||
		    !event_parse(one.scope, text, &one.event, why ? NULL : &why))
			continue;
		if (trace_is_hybrid(events->header) && event_is_of_cpu(&one.event))
			one.type = one.scope->type;
		g_array_append_val(found, one);
		if (!one.type)
			break;
	}
	if (found->len)
		return g_steal_pointer(&found);
	if (why)
		fail(error, "%s", why->message);
	else
		fail(error, "%s is an event of another type of core", text);
	return NULL;
}

/* Arm's PMUs all take PERF_TYPE_RAW, each on its own CPUs. Of Intel's, only one does. */
static bool share_code(const struct named_event *one, const struct named_event *other)
{
	return one->attr.config == other->attr.config && one->attr.config1 == other->attr.config1 &&
	       one->attr.config2 == other->attr.config2 &&
	       (one->attr.type == other->attr.type ||
		(one->pmu && other->pmu && !g_str_has_prefix(one->pmu, "cpu_")));
}

GArray *core_events_to_sample(struct core_events *events, const char *text, GError **error)
{
	GArray *found = core_events_parse(events, NULL, text, error);
	struct core_event *all = found ? (void *)found->data : NULL;
	bool is_shared, has_one_pmu = true;

	if (!found || !all[0].type)
		return found;
	is_shared = found->len == events->nr_scopes;
	for (guint i = 1; i < found->len; i++) {
		is_shared &= share_code(&all[0].event, &all[i].event);
		has_one_pmu &= all[0].event.attr.type == all[i].event.attr.type;
	}
	if (is_shared && !has_one_pmu)
		all[0].event.attr.type = PERF_TYPE_RAW;
	if (is_shared || has_one_pmu)
		g_array_set_size(found, 1);
	for (guint i = 0; i < found->len && !is_shared; i++)
		if (found->len > 1 || !strchr(text, '/'))
			all[i].event.name = event_name_on(all[i].type->pmu, all[i].event.name);
	return found;
}

const char *event_name_on(const char *pmu, const char *name)
{
	g_auto(GStrv) parts = g_strsplit(name, "/", 3);
	g_autofree char *whole = NULL;
	char *colon;

	if (!pmu || !parts[0])
		return intern(name);
	if (g_strv_length(parts) == 3) {
		const bool has_pmu = !g_ascii_strcasecmp(parts[0], "cpu") ||
				     !g_ascii_strcasecmp(parts[0], pmu);

		whole = g_strdup_printf("%s/%s%s%s/%s", pmu, has_pmu ? "" : parts[0],
					has_pmu ? "" : ",", parts[1], parts[2]);
		return intern(whole);
	}
	colon = strrchr(parts[0], ':');
	if (colon && !colon[1 + strspn(colon + 1, "ukUK")])
		*colon++ = '\0';
	else
		colon = NULL;
	whole = g_strdup_printf("%s/%s/%s", pmu, parts[0], colon ?: "");
	return intern(whole);
}
