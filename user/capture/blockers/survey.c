// SPDX-License-Identifier: GPL-2.0
#include "capture/blockers/survey.h"

#include "base/sysfs.h"
#include "capture/blockers/holders.h"
#include "capture/blockers/settings.h"
#include "capture/blockers/wakeup_sources.h"
#include "model/blockers/rules.h"

/* A device that comes, or gets a driver, sends a uevent. */
static bool devices_may_have_changed(struct blocker_survey *survey)
{
	const s64 before = survey->uevents;

	survey->uevents = sysfs_count_uevents(survey->root);
	return survey->uevents < 0 || survey->uevents != before;
}

struct blocker_survey *survey_new(const char *root, const struct trace_header *header)
{
	struct blocker_survey *survey = g_new0(struct blocker_survey, 1);

	survey->root = root;
	survey->header = header;
	survey->uevents = sysfs_count_uevents(root);
	survey->devices = pm_devices_find(root);
	resume_log_init(&survey->resumes);
	return survey;
}

static void clear_reading(struct survey_reading *reading)
{
	g_clear_pointer(&reading->devices, g_array_unref);
	g_clear_pointer(&reading->wakeup_sources, g_array_unref);
	g_clear_pointer(&reading->disabled_states, g_array_unref);
}

void survey_free(struct blocker_survey *survey)
{
	clear_reading(&survey->first);
	clear_reading(&survey->last);
	resume_log_clear(&survey->resumes);
	g_array_unref(survey->devices);
	g_free(survey);
}

static struct survey_reading take_reading(const struct blocker_survey *survey)
{
	const struct survey_reading reading = {
		.devices = pm_devices_reread(survey->root, survey->devices),
		.wakeup_sources = wakeup_sources_read(survey->root),
		.disabled_states = blockers_new(),
	};

	find_disabled_states(survey->root, survey->header, reading.disabled_states);
	return reading;
}

void survey_read(struct blocker_survey *survey)
{
	clear_reading(&survey->first);
	survey->first = survey->last;
	survey->last = take_reading(survey);
}

/* From a serial to the struct pm_device. devices may be NULL. */
static GHashTable *index_devices(const GArray *devices)
{
	GHashTable *index = g_hash_table_new(g_int64_hash, g_int64_equal);

	for (guint i = 0; devices && i < devices->len; i++)
		g_hash_table_insert(index, &pm_device_at(devices, i)->usage.serial,
				    pm_device_at(devices, i));
	return index;
}

void survey_search(struct blocker_survey *survey, u64 now_ns, u64 pause_ns)
{
	g_autoptr(GArray) read = NULL;
	g_autoptr(GHashTable) index = NULL;

	if (now_ns < survey->searched_ns + pause_ns || !devices_may_have_changed(survey))
		return;
	survey->searched_ns = now_ns;
	g_array_unref(survey->devices);
	survey->devices = pm_devices_find(survey->root);
	if (!survey->last.devices)
		return;
	/* The others keep their reading, which was taken nearer to the end of the result. */
	read = survey->last.devices;
	index = index_devices(read);
	survey->last.devices = g_array_copy(survey->devices);
	for (guint i = 0; i < survey->last.devices->len; i++) {
		struct pm_device *device = pm_device_at(survey->last.devices, i);
		const struct pm_device *known = g_hash_table_lookup(index, &device->usage.serial);

		if (known)
			*device = *known;
	}
}

/* Turns a device's totals into its times in a result. before may be NULL. */
static void subtract(const struct blocker_survey *survey, struct pm_device *device,
		     const struct pm_device *before, u64 start_ns, s64 duration_ns)
{
	struct device_usage *usage = &device->usage;
	const bool is_read = usage->active_ns != TIME_UNKNOWN &&
			     usage->suspended_ns != TIME_UNKNOWN;

	if (is_read && before && before->usage.active_ns != TIME_UNKNOWN &&
	    before->usage.suspended_ns != TIME_UNKNOWN) {
		usage->active_ns = CLAMP(usage->active_ns - before->usage.active_ns, 0,
					 duration_ns);
		usage->suspended_ns = CLAMP(usage->suspended_ns - before->usage.suspended_ns, 0,
					    duration_ns);
		/* The readings are a moment away from the result's ends, and in milliseconds. */
		if (!usage->suspended_ns && before->is_active && device->is_active)
			usage->active_ns = duration_ns;
		else if (!usage->active_ns && !before->is_active && !device->is_active)
			usage->suspended_ns = duration_ns;
	} else if (is_read && usage->active_ns + usage->suspended_ns <= duration_ns) {
		/* It came during the result, so its totals are its times. */
	} else if (device->is_active && survey->knows_resumes &&
		   !resume_log_has_since(&survey->resumes, usage->serial, start_ns)) {
		usage->active_ns = duration_ns;
		usage->suspended_ns = 0;
	} else {
		usage->active_ns = TIME_UNKNOWN;
		usage->suspended_ns = TIME_UNKNOWN;
	}
}

static void conclude_devices(const struct blocker_survey *survey, u64 start_ns, s64 duration_ns,
			     GArray *blockers, GArray *usages)
{
	g_autoptr(GHashTable) before = index_devices(survey->first.devices);
	g_autoptr(GArray) devices = g_array_copy(survey->last.devices);
	const struct pm_device *gone;
	GHashTableIter iter;

	for (guint i = 0; i < devices->len; i++) {
		struct pm_device *device = pm_device_at(devices, i);

		subtract(survey, device, g_hash_table_lookup(before, &device->usage.serial),
			 start_ns, duration_ns);
		g_hash_table_remove(before, &device->usage.serial);
		g_array_append_val(usages, device->usage);
	}
	g_hash_table_iter_init(&iter, before);
	while (g_hash_table_iter_next(&iter, NULL, (void **)&gone)) {
		struct device_usage usage = gone->usage;

		usage.active_ns = TIME_UNKNOWN;
		usage.suspended_ns = TIME_UNKNOWN;
		g_array_append_val(usages, usage);
	}
	find_awake_devices(devices, blockers);
}

/* Both readings are in order of CPU and state. When a state was switched is not known. */
static void conclude_states(const GArray *first, const GArray *last, s64 duration_ns,
			    GArray *blockers)
{
	const guint nr_first = first ? first->len : 0;

	for (guint i = 0, j = 0; i < nr_first || j < last->len;) {
		const struct blocker *a = i < nr_first ? blocker_at(first, i) : NULL;
		const struct blocker *b = j < last->len ? blocker_at(last, j) : NULL;
		const int order = !a ? 1 : !b ? -1 : a->cpu - b->cpu ?: (int)(a->state - b->state);
		struct blocker blocker = *(order < 0 ? blocker_at(first, i) : blocker_at(last, j));

		blocker.time_ns = order ? TIME_UNKNOWN : duration_ns;
		blocker.has_ended = order < 0;
		g_array_append_val(blockers, blocker);
		i += order <= 0;
		j += order >= 0;
	}
}

void survey_conclude(const struct blocker_survey *survey, u64 start_ns, u64 end_ns,
		     GArray *blockers, GArray *usages)
{
	const s64 duration_ns = (s64)(end_ns - start_ns);
	guint first = blockers->len;

	find_boot_options(survey->root, survey->header, blockers);
	for (; first < blockers->len; first++)
		blocker_at(blockers, first)->time_ns = duration_ns;
	find_wakeup_sources(survey->root, survey->first.wakeup_sources, survey->last.wakeup_sources,
			    blockers);
	for (; first < blockers->len; first++)
		blocker_at(blockers, first)->time_ns = MIN(blocker_at(blockers, first)->time_ns,
							   duration_ns);
	conclude_states(survey->first.disabled_states, survey->last.disabled_states, duration_ns,
			blockers);
	conclude_devices(survey, start_ns, duration_ns, blockers, usages);
}

GArray *survey_now(struct blocker_survey *survey, const struct device *module,
		   enum limits_seen *seen)
{
	g_autoptr(GArray) requests = module ? holders_ask(module) : NULL;
	struct survey_reading now = take_reading(survey);
	GArray *blockers = g_steal_pointer(&now.disabled_states);

	*seen = LIMITS_WITH_HOLDERS;
	if (!requests)
		*seen = find_visible_limits(survey->root, survey->header, blockers) ?
				LIMITS_WITHOUT_HOLDERS :
				LIMITS_OF_SYSFS_ONLY;
	for (guint i = 0; requests && i < requests->len; i++) {
		const struct blocker *limit =
			&g_array_index(requests, struct limit_change, i).blocker;

		if (limit->limit_us != PWR_NO_LIMIT)
			g_array_append_vals(blockers, limit, 1);
	}
	find_boot_options(survey->root, survey->header, blockers);
	find_awake_devices(now.devices, blockers);
	find_wakeup_sources(survey->root, NULL, now.wakeup_sources, blockers);
	clear_reading(&now);
	g_array_sort(blockers, blocker_compare);
	return blockers;
}
