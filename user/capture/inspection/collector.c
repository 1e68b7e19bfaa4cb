// SPDX-License-Identifier: GPL-2.0
/* Finds the code behind the timers of the hottest processes' runtimes, and adds it to the result. */
#include "capture/collector.h"
#include "capture/device.h"
#include "capture/inspection/inspector.h"

/* Over less time, counts say little about rates. A busy capture drains far more often. */
#define SHORTEST_INTERVAL_NS (500 * NSEC_PER_MSEC)
/* For so long, the live view goes on showing the names from one inspection. */
#define NAMES_LAST_NS (30 * NSEC_PER_SEC)

static const struct option_spec inspection_options[] = {
	{ "capture", "no-inspect", 0, NULL,
	  "read no process's memory, so that runtimes' timers and Java's hotspots have no names" },
};
DEFINE_OPTIONS(inspection_options);

struct inspecting {
	struct inspector *inspector; /* NULL with --no-inspect */
	struct device *device;
	GHashTable *expiries; /* by site id, as they were at counted_ns */
	u64 counted_ns;
	GArray *hot; /* of struct hot_process, in the interval up to counted_ns; or NULL */
};

static void close_device(void *state)
{
	device_close(((struct inspecting *)state)->device);
}

static bool prepare(struct capture_context *context, void **state, GError **error)
{
	struct inspecting *inspecting = g_new0(struct inspecting, 1);

	*state = inspecting;
	inspecting->expiries = g_hash_table_new(NULL, NULL);
	if (!settings_get(context->settings, "no-inspect"))
		inspecting->inspector = inspector_new(close_device, inspecting);
	return true;
}

static void start(void *state, struct capture_context *context)
{
	((struct inspecting *)state)->counted_ns = context->config.start_ns;
}

/* Turns the module's totals into what each site has added since the last call. */
static void subtract_earlier(struct inspecting *inspecting, GArray *totals)
{
	g_autoptr(GHashTable) earlier = inspecting->expiries;

	inspecting->expiries = g_hash_table_new(NULL, NULL);
	for (guint i = 0; i < totals->len; i++) {
		struct pwr_site_totals *site = &g_array_index(totals, struct pwr_site_totals, i);
		void *id = GUINT_TO_POINTER(site->id);
		const u64 before = GPOINTER_TO_SIZE(g_hash_table_lookup(earlier, id));

		g_hash_table_insert(inspecting->expiries, id,
				    GSIZE_TO_POINTER(site->counts.expiries));
		site->counts.expiries -= MIN(before, site->counts.expiries);
	}
}

static void find_hot(struct inspecting *inspecting, struct capture_context *context,
		     const struct inspect_round *round)
{
	g_autoptr(GArray) totals = NULL;

	g_clear_pointer(&inspecting->hot, g_array_unref);
	if (any_site_needs_a_look(round->sites, context->maps))
		totals = capture_site_totals(context);
	if (totals) {
		subtract_earlier(inspecting, totals);
		inspecting->hot = hot_processes_find(round->sites, context->maps, totals,
						     inspecting->counted_ns, round->time_ns);
	}
	inspecting->counted_ns = round->time_ns;
}

/* During the capture the reader only starts a burst, and finds the answers at its next drain. */
static void inspect_at_drain(struct inspecting *inspecting, struct capture_context *context,
			     const struct inspect_round *round, struct writer *writer)
{
	const bool is_due = round->time_ns - inspecting->counted_ns >= SHORTEST_INTERVAL_NS;

	if (round->is_last)
		inspector_end_capture(inspecting->inspector);
	if (!inspector_poll(inspecting->inspector) || !(is_due || round->is_last))
		return;
	inspector_write(inspecting->inspector, writer, false);
	if (is_due || !inspecting->hot)
		find_hot(inspecting, context, round);
	if (inspecting->hot)
		inspector_begin_burst(inspecting->inspector, inspecting->hot, round->time_ns,
				      round->is_last);
}

/* One burst, while the storm lasts. Its child then exits, so that a watch keeps no memory. */
static void inspect_for_snapshot(struct inspecting *inspecting, struct capture_context *context,
				 const struct inspect_round *round)
{
	g_autoptr(GArray) hot = NULL;

	if (!inspector_poll(inspecting->inspector))
		return;
	hot = hot_processes_find(round->sites, context->maps, round->growth, round->growth_from_ns,
				 round->time_ns);
	inspector_forget_processes(inspecting->inspector, G_MAXUINT64);
	inspector_begin_burst(inspecting->inspector, hot, round->time_ns, true);
}

static void inspect(void *state, struct capture_context *context, const struct inspect_round *round,
		    struct writer *writer)
{
	struct inspecting *inspecting = state;

	if (!inspecting->inspector || !context->maps)
		return;
	inspecting->device = round->device;
	if (round->growth)
		inspect_for_snapshot(inspecting, context, round);
	else if (!(context->config.flags & PWR_CONFIG_OVERWRITE))
		inspect_at_drain(inspecting, context, round, writer);
	if (round->is_last)
		inspector_wait(inspecting->inspector);
	if (writer)
		inspector_write(inspecting->inspector, writer, false);
}

static void describe(void *state, struct capture_context *context, struct writer *writer)
{
	struct inspecting *inspecting = state;

	if (inspecting->inspector)
		inspector_write(inspecting->inspector, writer, true);
	else
		writer_property(writer, "inspect", "off");
}

/* The flight recorder has no rounds between snapshots, and must still notice a stuck child. */
static void drain(void *state, struct capture_context *context, struct writer *writer)
{
	struct inspecting *inspecting = state;

	if (inspecting->inspector)
		inspector_poll(inspecting->inspector);
}

static void forget(void *state, u64 time_ns)
{
	struct inspecting *inspecting = state;

	if (!inspecting->inspector)
		return;
	inspector_forget_processes(inspecting->inspector, time_ns - MIN(time_ns, NAMES_LAST_NS));
	inspector_forget_children(inspecting->inspector, time_ns);
}

static void release(void *state)
{
	struct inspecting *inspecting = state;

	g_clear_pointer(&inspecting->inspector, inspector_free);
	g_clear_pointer(&inspecting->hot, g_array_unref);
	g_hash_table_unref(inspecting->expiries);
	g_free(inspecting);
}

static const struct collector inspection_collector = {
	.prepare = prepare,
	.start = start,
	.describe = describe,
	.drain = drain,
	.inspect = inspect,
	.forget = forget,
	.release = release,
};
DEFINE_COLLECTOR(inspection_collector);
