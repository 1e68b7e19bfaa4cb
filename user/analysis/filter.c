// SPDX-License-Identifier: GPL-2.0
#include "analysis/filter.h"

#include "base/cgroup_path.h"

static const struct option_spec filter_options[] = {
	{ "filter", "cpu", 0, "LIST", "only these CPUs, such as 0-3,8, or this core type" },
	{ "filter", "pid", 0, "LIST", "only these processes or threads, and what they caused" },
	{ "filter", "comm", 0, "NAME", "only threads of this name; may be repeated" },
	{ "filter", "process", 0, "NAME", "only processes of this name; may be repeated" },
	{ "filter", "unit", 0, "NAME", "only this systemd service or scope; may be repeated" },
	{ "filter", "cgroup", 0, "PATH", "only this cgroup and those below it; may be repeated" },
	{ "filter", "reason", 0, "LIST",
	  "only wake-ups for these reasons, and what followed them" },
	{ "filter", "object", 0, "NAME", "only this callback, call or interrupt; may be repeated" },
	{ "filter", "from", 0, "SECONDS", "only from this time on, counted from the start" },
	{ "filter", "to", 0, "SECONDS", "only up to this time" },
};
DEFINE_OPTIONS(filter_options);

struct value_set *filter_find_set(const struct filter *filter, const char *option)
{
	for (guint i = 0; i < filter->value_sets->len; i++)
		if (!strcmp(((struct value_set *)filter->value_sets->pdata[i])->option, option))
			return filter->value_sets->pdata[i];
	return NULL;
}

struct value_set *filter_value_set(const struct filter *filter, const char *option,
				   const char *view)
{
	struct value_set *set = filter_find_set(filter, option);

	if (!set) {
		set = value_set_new(option, view);
		g_ptr_array_add(filter->value_sets, set);
	}
	return set;
}

static bool add_pid(struct filter *filter, const char *text, GError **error)
{
	guint64 pid;

	if (!g_ascii_string_to_unsigned(text, 10, 0, G_MAXINT32, &pid, NULL))
		return fail(error, "--pid takes numbers, not '%s'; for a name use --comm", text);
	value_set_want(filter->pids, GUINT_TO_POINTER(pid), text);
	filter->by_thread = true;
	return true;
}

/* The kernel keeps only so much of a name. */
static void want_task_name(struct value_set *set, const char *name)
{
	g_autofree char *kept = g_strndup(name, PWR_COMM_LEN - 1);

	value_set_want(set, intern(kept), name);
}

static bool add_comm(struct filter *filter, const char *name, GError **error)
{
	want_task_name(filter->comms, name);
	filter->by_thread = true;
	return true;
}

static bool add_process(struct filter *filter, const char *name, GError **error)
{
	want_task_name(filter->processes, name);
	filter->by_process = true;
	return true;
}

/* As for systemctl, a name without a type is that of a service. */
static bool add_unit(struct filter *filter, const char *name, GError **error)
{
	const bool has_type = g_str_has_suffix(name, ".service") ||
			      g_str_has_suffix(name, ".scope");
	g_autofree char *unit = g_strconcat(name, has_type ? "" : ".service", NULL);

	if (g_str_has_suffix(name, ".slice"))
		return fail(
			error,
			"--unit takes a service or a scope, not the slice '%s'; give the slice's path to --cgroup",
			name);
	value_set_want(filter->units, intern(unit), unit);
	filter->by_process = true;
	return true;
}

static bool add_cgroup(struct filter *filter, const char *text, GError **error)
{
	g_autofree char *path = cgroup_normalize(text);

	value_set_want(filter->cgroups, intern(path), text);
	g_ptr_array_add(filter->cgroup_paths, (void *)intern(path));
	filter->by_process = true;
	return true;
}

static bool add_reason(struct filter *filter, const char *name, GError **error)
{
	g_autoptr(GString) known = g_string_new(NULL);

	filter->by_cause = true;
	for (int reason = 0; reason < NR_REASONS; reason++) {
		if (!g_ascii_strcasecmp(name, reason_names[reason])) {
			filter->reasons |= 1U << reason;
			return true;
		}
		g_string_append_printf(known, "%s%s", reason ? ", " : "", reason_names[reason]);
	}
	return fail(error, "unknown reason '%s'; the reasons are %s", name, known->str);
}

static bool add_object(struct filter *filter, const char *name, GError **error)
{
	value_set_want(filter->objects, intern(name), name);
	filter->by_cause = true;
	return true;
}

static const struct {
	const char *option;
	bool is_list;
	bool (*add)(struct filter *filter, const char *value, GError **error);
} selectors[] = {
	{ "pid", true, add_pid },	   { "comm", false, add_comm },
	{ "reason", true, add_reason },	   { "object", false, add_object },
	{ "process", false, add_process }, { "unit", false, add_unit },
	{ "cgroup", false, add_cgroup },
};

static bool add_selectors(struct filter *filter, const struct settings *settings, GError **error)
{
	for (size_t i = 0; i < G_N_ELEMENTS(selectors); i++) {
		for (const char *const *value = settings_all(settings, selectors[i].option); *value;
		     value++) {
			bool is_list = selectors[i].is_list;
			g_auto(GStrv) items = g_strsplit(*value, ",", is_list ? -1 : 1);

			if (!*items)
				return fail(error, "--%s needs a value", selectors[i].option);
			for (char **item = items; *item; item++)
				if (!selectors[i].add(filter, is_list ? g_strstrip(*item) : *item,
						      error))
					return false;
		}
	}
	filter->by_thread |= filter->by_process;
	return true;
}

/* The CPUs of the core type with that name, or else the item itself; to be freed. */
static char *cpus_named(const char *item, const struct trace_header *header)
{
	for (u32 i = 0; i < header->nr_core_types; i++)
		if (!g_ascii_strcasecmp(item, header->core_types[i].name))
			return trace_cpus_of_type(header, &header->core_types[i]);
	return g_strdup(item);
}

static bool names_a_cpu(const char *range, const struct trace_header *header)
{
	struct cpu_mask mask = { 0 };

	cpu_mask_parse(&mask, range);
	for (u32 cpu = 0; cpu < header->nr_cpus; cpu++)
		if (header->cpus[cpu].present && cpu_mask_has(&mask, cpu))
			return true;
	return false;
}

static bool refuse_cpus(const char *list, const struct trace_header *header, GError **error)
{
	g_autoptr(GString) types = g_string_new(NULL);

	for (u32 i = 0; trace_is_hybrid(header) && i < header->nr_core_types; i++)
		g_string_append_printf(types, " or %s", header->core_types[i].name);
	return fail(error, "--cpu takes a list such as 0-3,8%s, not '%s'", types->str, list);
}

/* Each item of the list is checked, so that 0,33 for 0,3 does not pass unnoticed. */
static bool add_cpus(struct filter *filter, const struct settings *settings,
		     const struct trace_header *header, GError **error)
{
	struct value_set *set = filter_value_set(filter, "cpu", "idle");

	for (const char *const *list = settings_all(settings, "cpu"); *list; list++) {
		g_auto(GStrv) items = g_strsplit(*list, ",", -1);

		if (!*items)
			return fail(error, "--cpu needs a value");
		filter->by_cpu = true;
		for (char **item = items; *item; item++) {
			g_autofree char *cpus = cpus_named(g_strstrip(*item), header);

			if (!cpu_mask_parse(&filter->cpus, cpus))
				return refuse_cpus(*list, header, error);
			value_set_want(set, intern(*item), *item);
			if (names_a_cpu(cpus, header))
				value_set_offer(set, intern(*item));
		}
	}
	return !filter->by_cpu || value_set_matches_any(set) ||
	       fail(error, "--cpu names no CPU of this result; '--view idle' lists them");
}

static bool add_time_range(struct filter *filter, const struct settings *settings, GError **error)
{
	u64 from = 0, to = filter->capture_ns;

	if (!settings_get(settings, "from") && !settings_get(settings, "to"))
		return true;
	if (!settings_time(settings, "from", &from, error) ||
	    !settings_time(settings, "to", &to, error))
		return false;
	if (from >= (u64)filter->capture_ns)
		return fail(error, "--from is past the end: this result lasts %.6g s",
			    (double)filter->capture_ns / NSEC_PER_SEC);
	if (from >= to)
		return fail(error, "--to must be later than --from");
	filter_narrow(filter, &(struct window){ (s64)from, (s64)to }, 1);
	return true;
}

bool filter_init(struct filter *filter, const struct result *result,
		 const struct settings *settings, GError **error)
{
	struct window whole = { 0, (s64)(result->end_ns - result->header.start_ns) };

	*filter = (struct filter){
		.windows = g_array_new(FALSE, FALSE, sizeof(struct window)),
		.capture_ns = whole.end_ns,
		.value_sets = g_ptr_array_new_with_free_func((GDestroyNotify)value_set_free),
		.cgroup_paths = g_ptr_array_new(),
		.outcome = g_new0(struct filter_outcome, 1),
	};
	filter->pids = filter_value_set(filter, "pid", "tasks");
	filter->pids->has_numbers = true;
	filter->comms = filter_value_set(filter, "comm", "tasks");
	filter->objects = filter_value_set(filter, "object", "wakeups");
	filter->processes = filter_value_set(filter, "process", "tasks --group-by process");
	filter->units = filter_value_set(filter, "unit", "tasks --group-by unit");
	filter->cgroups = filter_value_set(filter, "cgroup", "tasks --group-by cgroup");
	g_array_append_val(filter->windows, whole);
	return add_selectors(filter, settings, error) &&
	       add_cpus(filter, settings, &result->header, error) &&
	       add_time_range(filter, settings, error);
}

void filter_clear(struct filter *filter)
{
	g_array_unref(filter->windows);
	g_ptr_array_unref(filter->value_sets);
	g_ptr_array_unref(filter->cgroup_paths);
	g_free(filter->outcome);
}

const struct window *filter_window_after(const struct filter *filter, s64 time_ns)
{
	const struct window *first = (const struct window *)filter->windows->data;
	const struct window *end = filter_windows_end(filter);

	while (first < end) {
		const struct window *middle = first + (end - first) / 2;

		if (middle->end_ns > time_ns)
			end = middle;
		else
			first = middle + 1;
	}
	return first;
}

void filter_narrow(struct filter *filter, const struct window *windows, size_t count)
{
	GArray *kept = g_array_sized_new(FALSE, FALSE, sizeof(struct window), 1);

	for (const struct window *new = windows; new < windows + count; new ++) {
		for (const struct window *old = filter_window_after(filter, new->start_ns);
		     old < filter_windows_end(filter) && old->start_ns < new->end_ns; old++) {
			struct window both = { MAX(old->start_ns, new->start_ns),
					       MIN(old->end_ns, new->end_ns) };

			if (both.start_ns < both.end_ns)
				g_array_append_val(kept, both);
		}
	}
	g_array_unref(filter->windows);
	filter->windows = kept;
	filter->by_time = true;
}

u64 filter_overlap(const struct filter *filter, s64 start_ns, s64 end_ns)
{
	u64 total = 0;

	for (const struct window *window = filter_window_after(filter, start_ns);
	     window < filter_windows_end(filter) && window->start_ns < end_ns; window++)
		total += MIN(window->end_ns, end_ns) - MAX(window->start_ns, start_ns);
	return total;
}

u64 filter_duration(const struct filter *filter)
{
	return filter_overlap(filter, 0, filter->capture_ns);
}

bool filter_in_windows(const struct filter *filter, s64 time_ns)
{
	s64 inside = time_ns == filter->capture_ns ? time_ns - 1 : time_ns;
	const struct window *window = filter_window_after(filter, inside);

	return window < filter_windows_end(filter) && window->start_ns <= inside;
}

/* Every wanted path is tried, so that each one that holds this cgroup counts as matched. */
static bool admits_cgroup(const struct filter *filter, const char *cgroup)
{
	bool is_kept = value_set_admits(filter->cgroups, cgroup);

	for (guint i = 0; cgroup && i < filter->cgroup_paths->len; i++)
		if (cgroup_is_within(cgroup, filter->cgroup_paths->pdata[i]))
			is_kept |= value_set_admits(filter->cgroups,
						    filter->cgroup_paths->pdata[i]);
	return is_kept;
}

static bool admits_process(const struct filter *filter, const struct process_identity *process)
{
	return !filter->by_process ||
	       (process && value_set_admits(filter->processes, process->name) &&
		value_set_admits(filter->units, process->unit) &&
		admits_cgroup(filter, process->cgroup));
}

bool filter_names_thread(const struct filter *filter, u32 pid, u32 tid, const char *comm,
			 const struct process_identity *process)
{
	/* Both ids are always tried, so that each counts as matched if the user gave both. */
	const bool by_pid = value_set_admits(filter->pids, GUINT_TO_POINTER(pid ? pid : tid));
	const bool by_tid = value_set_admits(filter->pids, GUINT_TO_POINTER(tid));
	const bool is_kept = (by_pid || by_tid) && value_set_admits(filter->comms, comm) &&
			     admits_process(filter, process);

	filter->outcome->kept_thread |= is_kept && !filter->outcome->is_surveying;
	return is_kept;
}

bool filter_names_cause(const struct filter *filter, const struct cause *cause)
{
	const bool is_kept = value_set_admits(filter->objects, cause->object) &&
			     (!filter->reasons || filter->reasons >> cause->reason & 1);

	filter->outcome->kept_cause |= is_kept && !filter->outcome->is_surveying;
	return is_kept;
}
