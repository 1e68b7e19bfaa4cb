// SPDX-License-Identifier: GPL-2.0
/*
 * Lets applications write to trace_marker, which refuses while tracing is switched off. The module
 * takes the text as it is written, so no buffer, clock or event of tracefs is touched.
 */
#include <fcntl.h>
#include <unistd.h>

#include "base/sysfs.h"
#include "capture/collector.h"
#include "capture/device.h"

static const char *const roots[] = { "/sys/kernel/tracing", "/sys/kernel/debug/tracing" };
static const char *const switches[] = { "tracing_on", "options/markers" };

struct tracefs {
	const char *root; /* NULL if it is not mounted */
	bool turned_on[G_N_ELEMENTS(switches)];
	const char *problem;
	const struct device *device;
};

static bool set_switch(const char *root, const char *name, bool on)
{
	g_autofree char *path = g_build_filename(root, name, NULL);
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	bool ok = fd >= 0 && write(fd, on ? "1" : "0", 1) == 1;

	if (fd >= 0)
		close(fd);
	return ok;
}

static bool has_other_tracer(const char *root)
{
	g_autofree char *tracer = sysfs_text("%s/current_tracer", root);
	g_autofree char *events = sysfs_text("%s/events/enable", root);

	return (tracer && strcmp(tracer, "nop") != 0) || (events && strcmp(events, "0") != 0);
}

/* Returns why markers cannot be written, or NULL. */
static const char *turn_on(struct tracefs *tracefs)
{
	for (size_t i = 0; i < G_N_ELEMENTS(switches); i++) {
		if (sysfs_number(1, "%s/%s", tracefs->root, switches[i]))
			continue;
		/* Resuming a stopped tracer would overwrite what it has caught. */
		if (has_other_tracer(tracefs->root))
			return "another tracer has switched tracing or markers off, and was left so";
		tracefs->turned_on[i] = set_switch(tracefs->root, switches[i], true);
		if (!tracefs->turned_on[i])
			return "tracing or markers are switched off, and tracefs is not writable";
	}
	return NULL;
}

static bool prepare(struct capture_context *context, void **state, GError **error)
{
	struct tracefs *tracefs = *state = g_new0(struct tracefs, 1);

	tracefs->device = context->device;
	context->config.flags |= PWR_CONFIG_MARKERS;
	context->header.has |= TRACE_HAS_MARKER;
	for (size_t i = 0; i < G_N_ELEMENTS(roots) && !tracefs->root; i++)
		if (sysfs_number(-1, "%s/tracing_on", roots[i]) >= 0)
			tracefs->root = roots[i];
	tracefs->problem = tracefs->root ? turn_on(tracefs) : "tracefs is not mounted";
	if (tracefs->root && tracefs->problem)
		note(context->warnings, "writes to %s/trace_marker will fail: %s", tracefs->root,
		     tracefs->problem);
	return true;
}

static void describe(void *state, struct capture_context *context, struct writer *writer)
{
	const struct tracefs *tracefs = state;

	if (tracefs->problem)
		writer_property(writer, "markers_blocked", "%s", tracefs->problem);
}

static void release(void *state)
{
	struct tracefs *tracefs = state;

	/* A tracer or capture that has started meanwhile needs the switches as they are. */
	for (size_t i = 0; i < G_N_ELEMENTS(switches); i++)
		if (tracefs->turned_on[i] && !has_other_tracer(tracefs->root) &&
		    !device_is_shared(tracefs->device))
			set_switch(tracefs->root, switches[i], false);
	g_free(tracefs);
}

static const struct collector trace_marker = {
	.needs_module = true,
	.prepare = prepare,
	.describe = describe,
	.release = release,
};
DEFINE_COLLECTOR(trace_marker);
