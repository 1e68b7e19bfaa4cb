// SPDX-License-Identifier: GPL-2.0
#include "watch/flight.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/arrays.h"
#include "watch/packed_stack.h"

#define RECYCLE_ABOVE (PWR_SITE_SLOTS / 2)
#define CROWDED_ABOVE (PWR_SITE_SLOTS * 3 / 4 - 8)
#define RECYCLE_AFTER_SITES 256
#define RECYCLE_AFTER_MOST_SITES (CROWDED_ABOVE - RECYCLE_ABOVE)
/* With 2,048 generations to a slot, and two passes to each, no id comes round in under six minutes. */
#define RECYCLE_PAUSE_NS (100 * NSEC_PER_MSEC)
#define RECYCLE_ANYWAY_NS NSEC_PER_SEC
#define FORGET_PAUSE_NS (2 * NSEC_PER_SEC)
#define MAX_RETIRED 65536
/* A user stack is too much to keep for each process that slept once. */
#define STACK_WORTH_ARMS 10
#define MAX_RETIRED_STACK_BYTES (4U << 20)

/* The list links are embedded, because GLib's slice allocator never gives memory back. */
struct retired_site {
	struct site *site;
	u64 time_ns;
	GList link;
	GList stack_link;
};

static struct packed_stack *stack_of(const struct flight *flight, const struct site *site)
{
	return g_hash_table_lookup(flight->stacks, site);
}

/* Thousands of sites may be waiting to be recycled, and stacks take nearly all their memory. */
static void pack_stack(void *context, struct site *site)
{
	struct flight *flight = context;

	if (!site->snapshot)
		return;
	g_hash_table_insert(flight->stacks, site, stack_pack(site->snapshot));
	g_clear_pointer(&site->snapshot, g_free);
}

void flight_restore_stack(const struct flight *flight, struct site *site)
{
	const struct packed_stack *packed = site ? stack_of(flight, site) : NULL;

	if (packed && !site->snapshot)
		site->snapshot = stack_unpack(packed);
}

struct flight *flight_start(const struct settings *settings, GPtrArray *warnings, GError **error)
{
	g_autoptr(capture_t) capture = capture_open(settings, PWR_CONFIG_OVERWRITE, warnings,
						    error);
	struct flight *flight;

	if (!capture || !capture_start(capture, error))
		return NULL;
	lanes_set_alarms(capture->lanes, 0);
	flight = g_new0(struct flight, 1);
	flight->totals = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	flight->stacks = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	flight->growth = g_array_new(false, false, sizeof(struct pwr_site_totals));
	flight->polled_ns = capture->drained_ns;
	flight->capture = g_steal_pointer(&capture);
	return flight;
}

static void drop_oldest_stack(struct flight *flight)
{
	const struct site *site = g_queue_pop_head_link(&flight->retired_with_stacks)->data;

	flight->retired_stack_bytes -= packed_stack_bytes(stack_of(flight, site));
	g_hash_table_remove(flight->stacks, site);
}

static void drop_oldest_site(struct flight *flight)
{
	struct retired_site *oldest = g_queue_pop_head_link(&flight->retired)->data;

	if (oldest->site == g_queue_peek_head(&flight->retired_with_stacks))
		drop_oldest_stack(flight);
	site_free(oldest->site);
	g_free(oldest);
}

void flight_free(struct flight *flight)
{
	flight_drop_snapshot(flight);
	capture_close(flight->capture);
	while (flight->retired.length)
		drop_oldest_site(flight);
	g_array_unref(flight->growth);
	g_hash_table_unref(flight->stacks);
	g_hash_table_unref(flight->totals);
	g_free(flight);
}

/* Recycling visits every site, so the more there are, the more new ones it waits for. */
static bool has_many_new_sites(const struct flight *flight)
{
	const u32 old = flight->capture->sites_after_recycling;

	return g_hash_table_size(flight->capture->sites) >=
	       old + MAX(RECYCLE_AFTER_SITES, MIN(old / 32, RECYCLE_AFTER_MOST_SITES));
}

static bool should_recycle(const struct flight *flight, bool only_if_urgent)
{
	const struct capture *capture = flight->capture;
	const u32 sites = g_hash_table_size(capture->sites);
	const u64 since_ns = capture->drained_ns - capture->recycled_ns;

	if (sites < RECYCLE_ABOVE || since_ns < RECYCLE_PAUSE_NS)
		return false;
	return has_many_new_sites(flight) || (!only_if_urgent && since_ns >= RECYCLE_ANYWAY_NS &&
					      capture_table_load(flight->capture) >= RECYCLE_ABOVE);
}

/*
 * The sites that a burst leaves behind lie all over the heap and keep it resident, so we recycle
 * them even if the table has room. The module frees only sites unused since its previous pass, so
 * this takes two passes. They are far enough apart that no site goes which a snapshot still needs.
 */
static bool should_sweep(const struct flight *flight, u64 keep_ns)
{
	return flight->capture->recycled_ns < keep_ns &&
	       (has_many_new_sites(flight) || flight->needs_second_pass);
}

bool flight_is_crowded(const struct flight *flight)
{
	return capture_table_load(flight->capture) >= CROWDED_ABOVE;
}

bool flight_wait(struct flight *flight, u64 deadline_ns, bool *is_due, GError **error)
{
	struct capture *capture = flight->capture;

	if (!capture_wait(capture, deadline_ns, error))
		return false;
	capture_collect(capture, NULL, pack_stack, flight);
	*is_due = capture->drained_ns >= deadline_ns || lanes_alarm_rang(capture->lanes) ||
		  should_recycle(flight, true) || (capture->context.wants_poll && !flight->writer);
	return true;
}

static struct site *live_site(const struct flight *flight, u32 id)
{
	return g_hash_table_lookup(flight->capture->sites, GUINT_TO_POINTER(id));
}

/* What a site's counts have grown by since the last poll. */
static struct pwr_site_counts take_growth(struct flight *flight, const struct pwr_site_totals *now)
{
	struct pwr_site_counts *last = g_hash_table_lookup(flight->totals,
							   GUINT_TO_POINTER(now->id));
	struct pwr_site_counts added = now->counts;

	if (!last) {
		last = g_new0(struct pwr_site_counts, 1);
		g_hash_table_insert(flight->totals, GUINT_TO_POINTER(now->id), last);
	}
	added.arms -= last->arms;
	added.cancels -= last->cancels;
	added.expiries -= last->expiries;
	added.callback_ns -= last->callback_ns;
	*last = now->counts;
	return added;
}

bool flight_poll(struct flight *flight, site_counter count, void *context, GError **error)
{
	struct capture *capture = flight->capture;
	g_autoptr(GArray) totals = device_site_totals(&capture->device, PWR_IOC_SITE_TOTALS, error);

	if (!totals)
		return false;
	/* After the totals, so that every site in them is known. */
	capture_collect(capture, NULL, pack_stack, flight);
	g_array_set_size(flight->growth, 0);
	flight->growth_from_ns = flight->polled_ns;
	for (guint i = 0; i < totals->len; i++) {
		const struct pwr_site_totals *now = &g_array_index(totals, struct pwr_site_totals,
								   i);
		const struct pwr_site_counts added = take_growth(flight, now);

		if (added.expiries)
			g_array_append_vals(flight->growth,
					    &(struct pwr_site_totals){ now->id, .counts = added },
					    1);
		if (added.expiries || added.cancels)
			count(context, now->id, live_site(flight, now->id), &added);
	}
	lanes_set_alarms(capture->lanes, capture->drained_ns - flight->polled_ns);
	flight->polled_ns = capture->drained_ns;
	return true;
}

static void retire(struct flight *flight, const struct pwr_site_totals *totals)
{
	struct site *site = live_site(flight, totals->id);
	struct retired_site *retired;

	g_hash_table_remove(flight->totals, GUINT_TO_POINTER(totals->id));
	if (!site)
		return;
	flight->capture->nr_thread_sites -= site_is_of_thread(site);
	g_hash_table_steal(flight->capture->sites, GUINT_TO_POINTER(totals->id));
	retired = g_new(struct retired_site, 1);
	*retired = (struct retired_site){ site, flight->polled_ns, { retired }, { site } };
	g_queue_push_tail_link(&flight->retired, &retired->link);
	/* A site that threads share has no arms of its own, but their stack. */
	if (totals->counts.arms && totals->counts.arms < STACK_WORTH_ARMS)
		g_hash_table_remove(flight->stacks, site);
	if (!stack_of(flight, site))
		return;
	g_queue_push_tail_link(&flight->retired_with_stacks, &retired->stack_link);
	flight->retired_stack_bytes += packed_stack_bytes(stack_of(flight, site));
	while (flight->retired_stack_bytes > MAX_RETIRED_STACK_BYTES)
		drop_oldest_stack(flight);
}

static bool recycle(struct flight *flight, GError **error)
{
	struct capture *capture = flight->capture;
	g_autoptr(GArray) freed = device_site_totals(&capture->device, PWR_IOC_SITE_RECYCLE, error);

	if (!freed)
		return false;
	/* The last sites of a burst may be few, and outlive the pass that frees the rest. */
	flight->needs_second_pass = has_many_new_sites(flight) || freed->len >= RECYCLE_AFTER_SITES;
	for (guint i = 0; i < freed->len; i++)
		retire(flight, &g_array_index(freed, struct pwr_site_totals, i));
	capture->recycled_ns = capture->drained_ns;
	capture->sites_after_recycling = g_hash_table_size(capture->sites);
	return true;
}

bool flight_tidy(struct flight *flight, u64 keep_ns, GError **error)
{
	const struct retired_site *oldest;

	if (flight->writer)
		keep_ns = MIN(keep_ns, flight->start_ns);
	else
		capture_let_go(flight->capture);
	while ((oldest = g_queue_peek_head(&flight->retired)) &&
	       (oldest->time_ns < keep_ns || flight->retired.length > MAX_RETIRED))
		drop_oldest_site(flight);
	if (keep_ns >= flight->forgot_ns + FORGET_PAUSE_NS) {
		capture_forget(flight->capture, keep_ns);
		flight->forgot_ns = keep_ns;
		array_release_spare_room(flight->growth);
		/* Or the history of one busy snapshot would stay resident for weeks. */
		malloc_trim(0);
	}
	if (should_recycle(flight, false) || should_sweep(flight, keep_ns))
		return recycle(flight, error);
	return true;
}

struct site *flight_site(const struct flight *flight, u32 id)
{
	struct site *site = live_site(flight, id);

	for (const GList *link = flight->retired.tail; link && !site; link = link->prev) {
		const struct retired_site *retired = link->data;

		if (retired->site->id == id)
			site = retired->site;
	}
	return site;
}

static int memory_file(GError **error)
{
	int fd = memfd_create("pwrread-snapshot", MFD_CLOEXEC);

	if (fd < 0)
		fail_errno(error, "cannot make a file in memory");
	return fd;
}

static bool open_snapshot(struct flight *flight, u64 from_ns, GError **error)
{
	struct capture *capture = flight->capture;

	flight->fd = memory_file(error);
	if (flight->fd < 0)
		return false;
	flight->writer = writer_new(flight->fd, "a snapshot in memory", false);
	from_ns = MAX(from_ns, MAX(capture->context.config.start_ns, flight->forgot_ns));
	flight->start_ns = MIN(lanes_seek(capture->lanes, from_ns), capture->drained_ns);
	lanes_copy(capture->lanes, LANES_WHOLE_BLOCKS, flight->writer);
	if (flight->start_ns > from_ns)
		writer_note(
			flight->writer,
			"The rings did not reach back as far as --before; a larger --buffer keeps more.");
	return true;
}

bool flight_begin_snapshot(struct flight *flight, u64 from_ns, GError **error)
{
	if (!open_snapshot(flight, from_ns, error))
		return false;
	capture_inspect(flight->capture,
			(struct inspect_round){ .growth = flight->growth,
						.growth_from_ns = flight->growth_from_ns },
			NULL);
	return true;
}

bool flight_extend_snapshot(struct flight *flight)
{
	lanes_copy(flight->capture->lanes, LANES_OLDER_HALF, flight->writer);
	return !lanes_went_round_twice(flight->capture->lanes);
}

void flight_end_snapshot(struct flight *flight)
{
	lanes_copy(flight->capture->lanes, LANES_ALL, flight->writer);
}

static void write_site(struct flight *flight, struct site *site)
{
	flight_restore_stack(flight, site);
	writer_site(flight->writer, site);
	g_clear_pointer(&site->snapshot, g_free);
}

bool flight_describe_snapshot(struct flight *flight, GError **error)
{
	struct capture *capture = flight->capture;
	struct trace_header *header = &capture->context.header;
	g_autoptr(GArray) losses = lanes_losses(capture->lanes);
	GHashTableIter iter;
	struct site *site;

	header->start_ns = flight->start_ns;
	/*
	 * The record of a CPU's coming online may have been overwritten, so any CPU with earlier
	 * records starts as online. If it went offline, its last record says so and is still there.
	 */
	for (u32 cpu = 0; cpu < header->nr_cpus; cpu++)
		header->cpus[cpu].online |= lanes_ran_before(capture->lanes, cpu);
	capture_describe(capture, flight->writer);
	capture_conclude(capture, flight->writer);
	capture_inspect(capture, (struct inspect_round){ .is_last = true }, flight->writer);
	for (const GList *link = flight->retired.head; link; link = link->next)
		write_site(flight, ((const struct retired_site *)link->data)->site);
	g_hash_table_iter_init(&iter, capture->sites);
	while (g_hash_table_iter_next(&iter, NULL, (void **)&site))
		write_site(flight, site);
	writer_end(flight->writer, capture->drained_ns, (const void *)losses->data, losses->len);
	return writer_ok(flight->writer, error);
}

void flight_drop_snapshot(struct flight *flight)
{
	if (!flight->writer)
		return;
	g_clear_pointer(&flight->writer, writer_free);
	close(flight->fd);
}

bool flight_copy_events(struct flight *flight, u64 from_ns, GError **error)
{
	if (!open_snapshot(flight, from_ns, error))
		return false;
	flight_end_snapshot(flight);
	return true;
}

struct result *flight_open_events(struct flight *flight, GError **error)
{
	flight->capture->context.header.start_ns = flight->start_ns;
	capture_describe(flight->capture, flight->writer);
	writer_end(flight->writer, flight->capture->drained_ns, NULL, 0);
	return writer_ok(flight->writer, error) ?
		       result_open_fd(flight->fd, "the recent events", error) :
		       NULL;
}

struct result *flight_describe(struct flight *flight, u64 from_ns, GError **error)
{
	static const char name[] = "a description in memory";
	struct result *result = NULL;
	int fd = memory_file(error);
	struct writer *writer;

	if (fd < 0)
		return NULL;
	writer = writer_new(fd, name, false);
	flight->capture->context.header.start_ns = from_ns;
	capture_describe(flight->capture, writer);
	writer_end(writer, flight->polled_ns, NULL, 0);
	if (writer_ok(writer, error))
		result = result_open_fd(fd, name, error);
	writer_free(writer);
	close(fd);
	return result;
}
