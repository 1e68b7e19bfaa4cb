// SPDX-License-Identifier: GPL-2.0
#include "capture/blockers/wakeup_sources.h"

#include "base/sysfs.h"

static void clear_source(void *element)
{
	struct wakeup_source *source = element;

	g_free(source->id);
	g_free(source->name);
	g_free(source->device_path);
}

GArray *wakeup_sources_read(const char *root)
{
	GArray *sources = g_array_new(FALSE, FALSE, sizeof(struct wakeup_source));
	g_auto(GStrv) ids = sysfs_list("%s/sys/class/wakeup", root);

	g_array_set_clear_func(sources, clear_source);
	for (char **id = ids; *id; id++) {
		g_autofree char *folder = g_strdup_printf("/sys/class/wakeup/%s", *id);
		struct wakeup_source source = { .name = sysfs_text("%s%s/name", root, folder) };

		if (!source.name)
			continue;
		source.id = g_strdup(*id);
		source.device_path = sysfs_resolve(root, folder, "device");
		source.event_count = sysfs_number(0, "%s%s/event_count", root, folder);
		source.wakeup_count = sysfs_number(0, "%s%s/wakeup_count", root, folder);
		source.active_ns = sysfs_number(0, "%s%s/active_time_ms", root, folder) *
				   NSEC_PER_MSEC;
		source.total_ns = sysfs_number(0, "%s%s/total_time_ms", root, folder) *
				  NSEC_PER_MSEC;
		g_array_append_val(sources, source);
	}
	return sources;
}

const struct wakeup_source *wakeup_source_in(const GArray *sources,
					     const struct wakeup_source *source)
{
	for (guint i = 0; i < sources->len; i++) {
		const struct wakeup_source *other = &g_array_index(sources, struct wakeup_source,
								   i);

		/* The kernel uses an id again once its source has gone. */
		if (!strcmp(other->id, source->id) && !strcmp(other->name, source->name))
			return other;
	}
	return NULL;
}
