// SPDX-License-Identifier: GPL-2.0
#include "capture/capture.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

#include "base/arrays.h"
#include "capture/finish.h"
#include "capture/platform.h"
#include "capture/io_loop.h"
#include "capture/no_module.h"
#include "capture/resumes.h"
#include "trace/readings/process_changes.h"

#define DEFAULT_LANE_BYTES (4U << 20)
#define SITES_LANE_BYTES (2U << 20)
#define MIN_SITES_LANE_BYTES (256U << 10)
#define LEAST_DESCRIPTORS 128
#define RECYCLE_ABOVE (PWR_SITE_SLOTS / 2)
#define RECYCLE_EVERY_NS (2 * NSEC_PER_SEC)
/*
 * After so many, a slot's generation could come round, and one id mean two sites. A slot has 2,048
 * generations, and a site is freed by the second pass after its first use at the soonest.
 */
#define MAX_RECYCLES (2 * (PWR_THREAD_SITE_BIT >> PWR_SITE_SLOT_BITS) - 2)

static const struct option_spec capture_options[] = {
	{ "capture", "buffer", 0, "SIZE",
	  "of each CPU's ring, from 64K to 1G (4M, less on a small machine)" },
};
DEFINE_OPTIONS(capture_options);

#define for_each_collector(capture, i, hook)                \
	for (size_t i = 0; i < (capture)->nr_prepared; i++) \
		if (collector_at(i)->hook && takes_part(capture, i))

static const struct collector *collector_at(size_t index)
{
	return registry_at(collectors, index);
}

static bool takes_part(const struct capture *capture, size_t index)
{
	return !capture->context.stand_in || !collector_at(index)->needs_module;
}

u64 capture_now(const struct capture_context *context)
{
	struct timespec now;

	clock_gettime(CLOCK_BOOTTIME, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec - context->clock_offset_ns;
}

void capture_watch(struct capture_context *context, int fd)
{
	io_loop_add(context->loop, fd);
}

void capture_unwatch(struct capture_context *context, int fd)
{
	io_loop_remove(context->loop, fd);
}

GArray *capture_site_totals(const struct capture_context *context)
{
	if (context->stand_in)
		return context->stand_in->site_totals(context->stand_in_state);
	return device_site_totals(context->device, PWR_IOC_SITE_TOTALS, NULL);
}

GArray *capture_losses(const struct capture *capture)
{
	const struct capture_context *context = &capture->context;

	return context->stand_in ? context->stand_in->losses(context->stand_in_state) :
				   lanes_losses(capture->lanes);
}

void capture_close_device(void *context)
{
	struct device *device = ((struct capture_context *)context)->device;

	if (device)
		device_close(device);
}

/* Halves wanted, down to least, until a lane of that size for each CPU fits the memory budget. */
static u32 size_within_budget(const struct trace_header *header, u32 wanted, u32 least)
{
	u64 memory = (u64)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
	u64 budget = MIN(memory / 32, 256U << 20), cpus = 0;

	for (u32 cpu = 0; cpu < header->nr_cpus; cpu++)
		cpus += header->cpus[cpu].present;
	while (wanted > least && wanted * cpus > budget)
		wanted /= 2;
	return wanted;
}

static bool parse_buffer(const struct settings *settings, u64 *bytes, GError **error)
{
	if (!settings_get(settings, "buffer"))
		return true;
	if (!settings_size(settings, "buffer", bytes, error))
		return false;
	if (*bytes < PWR_LANE_MIN_BYTES || *bytes > PWR_LANE_MAX_BYTES)
		return fail(error, "--buffer must be from 64K to 1G per CPU, not '%s'",
			    settings_get(settings, "buffer"));
	*bytes = 1ULL << g_bit_storage(*bytes - 1);
	return true;
}

static void size_lanes(struct capture_context *context, u64 chosen)
{
	const struct trace_header *header = &context->header;
	u32 *bytes = context->config.lane_bytes;

	bytes[PWR_LANE_MAIN] = chosen ? chosen :
					size_within_budget(header, DEFAULT_LANE_BYTES,
							   PWR_LANE_MIN_BYTES);
	bytes[PWR_LANE_NMI] = MAX(context->config.nr_counters ? bytes[PWR_LANE_MAIN] / 2 : 0,
				  PWR_LANE_MIN_BYTES);
	bytes[PWR_LANE_SITES] = size_within_budget(header, SITES_LANE_BYTES, MIN_SITES_LANE_BYTES);
}

/* With fewer, a file that could not be opened would pass for one that the machine lacks. */
static bool check_descriptors(GError **error)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) || limit.rlim_cur >= LEAST_DESCRIPTORS)
		return true;
	return fail(error, "a capture needs %d open files, and 'ulimit -n' allows %llu; raise it",
		    LEAST_DESCRIPTORS, (u64)limit.rlim_cur);
}

/* Opens the module's device, or what stands in for it. */
static bool open_source(struct capture *capture, u32 flags, GError **error)
{
	struct capture_context *context = &capture->context;

	no_module_tidy(context->warnings);
	if (!no_module_choose(context->settings, &context->stand_in, error))
		return false;
	if (context->stand_in) {
		context->stand_in_state = context->stand_in->open(context, error);
		return context->stand_in_state;
	}
	if (!device_open(&capture->device, error) ||
	    !device_check_free(&capture->device, flags, error))
		return false;
	context->info = capture->device.info;
	return true;
}

struct capture *capture_open(const struct settings *settings, u32 flags, GPtrArray *warnings,
			     GError **error)
{
	g_autoptr(capture_t) capture = g_new0(struct capture, 1);
	struct capture_context *context = &capture->context;
	u64 buffer_bytes = 0;

	capture->device.fd = -1;
	context->device = &capture->device;
	capture->timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
	capture->resume_fd = resumes_open();
	capture->sites = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)site_free);
	context->sites = capture->sites;
	context->process_changes = process_changes_new();
	capture->collector_states = g_new0(void *, registry_size(collectors));
	if (capture->timer_fd < 0 || capture->resume_fd < 0) {
		fail_errno(error, "cannot make a timer");
		return NULL;
	}
	context->settings = settings;
	context->warnings = warnings;
	if (!check_descriptors(error) || !parse_buffer(settings, &buffer_bytes, error) ||
	    !open_source(capture, flags, error))
		return NULL;

	context->config.flags = flags | PWR_CONFIG_WORK | PWR_CONFIG_IPIS;
	context->loop = io_loop_new(warnings);
	context->clock_offset_ns = platform_clock_offset();
	trace_header_init(&context->header, context->info.nr_cpus);
	context->header.has = TRACE_HAS_CORE | TRACE_HAS_FREQUENCY;
	if (context->info.flags & PWR_INFO_REMEMBERS)
		context->header.has |= TRACE_HAS_REMEMBERED;
	context->header.reader_pid = getpid();
	platform_read(&context->header);

	while (capture->nr_prepared < registry_size(collectors)) {
		size_t i = capture->nr_prepared++;

		if (takes_part(capture, i) &&
		    !collector_at(i)->prepare(context, &capture->collector_states[i], error))
			return NULL;
	}
	size_lanes(context, buffer_bytes);
	return g_steal_pointer(&capture);
}

static bool start_module(struct capture *capture, GError **error)
{
	struct capture_context *context = &capture->context;

	if (!device_start(&capture->device, &context->config, error))
		return false;
	if (context->config.flags & PWR_CONFIG_WORK)
		context->header.has |= TRACE_HAS_WORK_QUEUE | TRACE_HAS_WORK_RUN;
	if (context->config.flags & PWR_CONFIG_IPIS)
		context->header.has |= TRACE_HAS_IPI_SEND;
	context->status = capture->device.status;
	capture->lanes = lanes_new(&capture->device);
	capture->site_times_ns = g_new0(u64, context->info.nr_cpus);
	io_loop_add(context->loop, capture->device.fd);
	return true;
}

bool capture_start(struct capture *capture, GError **error)
{
	struct capture_context *context = &capture->context;

	if (context->stand_in ? !context->stand_in->start(context->stand_in_state, error) :
				!start_module(capture, error))
		return false;
	capture->drained_ns = context->config.start_ns;
	capture->is_first_result = true;
	context->header.start_ns = context->config.start_ns;
	io_loop_add(context->loop, capture->timer_fd);
	io_loop_add(context->loop, capture->resume_fd);
	for_each_collector(capture, i, start)
		collector_at(i)->start(capture->collector_states[i], context);
	return true;
}

void capture_stop(struct capture *capture)
{
	const struct capture_context *context = &capture->context;

	if (capture->end_ns || !capture->drained_ns)
		return;
	for_each_collector(capture, i, stop)
		collector_at(i)->stop(capture->collector_states[i], &capture->context);
	capture->end_ns = context->stand_in ? context->stand_in->stop(context->stand_in_state) :
					      device_stop(&capture->device);
	capture->context.is_stopped = true;
	io_loop_leave_cpu(capture->context.loop);
}

void capture_close(struct capture *capture)
{
	capture_stop(capture);
	for_each_collector(capture, i, release)
		collector_at(i)->release(capture->collector_states[i]);
	if (capture->context.stand_in_state)
		capture->context.stand_in->close(capture->context.stand_in_state);
	if (capture->context.loop) {
		io_loop_remove(capture->context.loop, capture->device.fd);
		io_loop_free(capture->context.loop);
	}
	lanes_free(capture->lanes);
	device_close(&capture->device);
	if (capture->timer_fd >= 0)
		close(capture->timer_fd);
	if (capture->resume_fd >= 0)
		close(capture->resume_fd);
	trace_header_clear(&capture->context.header);
	g_array_unref(capture->context.process_changes);
	g_hash_table_unref(capture->sites);
	g_free(capture->site_times_ns);
	g_free(capture->collector_states);
	g_free(capture);
}

/*
 * A timer pending on the boot-time clock would add a queue for the kernel to search in every timer
 * interrupt. This one stops during a suspend, so a resume ends the wait too.
 */
bool capture_wait(struct capture *capture, u64 deadline_ns, GError **error)
{
	struct itimerspec when = { 0 };
	u64 now_ns, left_ns;

	resumes_clear(capture->resume_fd);
	now_ns = capture_now(&capture->context);
	left_ns = deadline_ns > now_ns ? deadline_ns - now_ns : 1;
	when.it_value.tv_sec = (time_t)(left_ns / NSEC_PER_SEC);
	when.it_value.tv_nsec = (long)(left_ns % NSEC_PER_SEC);

	/* Setting the timer also clears its last expiry. */
	if (timerfd_settime(capture->timer_fd, 0, &when, NULL) != 0)
		return fail_errno(error, "cannot set a timer");
	return io_loop_wait(capture->context.loop, error);
}

/* Kernel names go out at once: a killed reader could not ask the module for them later. */
static void write_sites(struct capture *capture, struct writer *writer, const GPtrArray *sites)
{
	g_autoptr(symbols_t) symbols = sites->len ? symbols_open(NULL, NULL, NULL) : NULL;

	if (!symbols)
		return;
	symbols_use_namer(symbols, device_name_address, &capture->device);
	symbols_skip_lines(symbols);
	for (guint i = 0; i < sites->len; i++) {
		writer_site(writer, sites->pdata[i]);
		/* Finishing follows the last drain, and names everything. */
		if (!capture->end_ns)
			finish_name_site(symbols, sites->pdata[i]);
	}
	symbols_save(symbols, writer);
}

void capture_forget(struct capture *capture, u64 time_ns)
{
	for_each_collector(capture, i, forget)
		collector_at(i)->forget(capture->collector_states[i], time_ns);
	array_release_spare_room(capture->context.process_changes);
}

void capture_let_go(struct capture *capture)
{
	capture->context.wants_poll = false;
	for_each_collector(capture, i, let_go)
		collector_at(i)->let_go(capture->collector_states[i], &capture->context);
}

void capture_describe(struct capture *capture, struct writer *writer)
{
	struct capture_context *context = &capture->context;

	writer_header(writer, &context->header);
	writer_property(writer, "source", "pwrread %s", PWRREAD_VERSION);
	platform_write_properties(&context->header, writer);
	writer_property(writer, "hz", "%u", context->info.hz);
	writer_property(writer, "buffer_bytes", "%u", context->config.lane_bytes[PWR_LANE_MAIN]);
	writer_property(writer, "drain",
			io_loop_has_io_uring(context->loop) ? "io_uring" : "poll and write");
	for_each_collector(capture, i, describe)
		collector_at(i)->describe(capture->collector_states[i], context, writer);
}

void capture_begin(struct capture *capture, struct writer *writer)
{
	struct capture_context *context = &capture->context;
	GHashTableIter iter;
	struct site *site;

	capture->is_first_result = capture->drained_ns == context->config.start_ns;
	capture->nr_recycles = 0;
	context->header.start_ns = capture->drained_ns;
	if (!capture->is_first_result)
		capture_forget(capture, capture->drained_ns);

	capture_describe(capture, writer);
	if (context->stand_in)
		context->stand_in->begin(context->stand_in_state, writer);
	else
		lanes_rewind(capture->lanes);
	g_hash_table_iter_init(&iter, capture->sites);
	while (g_hash_table_iter_next(&iter, NULL, (void **)&site))
		writer_site(writer, site);
	writer_flush(writer);
}

/* A thread site's slot has as few as 32 generations, but hashing spreads the use over all slots. */
static bool is_among_last_ids(const struct capture *capture, u32 id)
{
	return id > PWR_ID_MASK - 2 * capture->device.config.thread_slots;
}

u32 capture_table_load(const struct capture *capture)
{
	const u32 all = g_hash_table_size(capture->sites);
	const u32 of_threads = MIN(capture->nr_thread_sites, all);
	const u32 slots = capture->device.config.thread_slots;

	return MAX(all - of_threads, slots ? of_threads * PWR_SITE_SLOTS / slots : 0);
}

u64 capture_longest_pause_ns(const struct capture *capture)
{
	const u32 slots = capture->device.config.thread_slots;
	const bool is_crowded = slots && g_hash_table_size(capture->sites) >=
						 pwr_thread_sites_crowded(slots);

	return is_crowded && capture->nr_recycles < MAX_RECYCLES ? RECYCLE_EVERY_NS : G_MAXINT64;
}

/* Recycling visits the whole map of timers, which is wasted on threads that merely stay. */
static bool is_worth_recycling(const struct capture *capture)
{
	return capture_table_load(capture) >= RECYCLE_ABOVE ||
	       g_hash_table_size(capture->sites) >= capture->sites_after_recycling + RECYCLE_ABOVE;
}

/* Frees the sites of processes that have come and gone, before the table is full. */
static bool recycle_sites(struct capture *capture, struct writer *writer, GError **error)
{
	g_autoptr(GArray) freed = NULL;

	if (capture->context.stand_in || !is_worth_recycling(capture) || capture->end_ns ||
	    capture->drained_ns - capture->recycled_ns < RECYCLE_EVERY_NS ||
	    capture->nr_recycles == MAX_RECYCLES)
		return true;
	capture->recycled_ns = capture->drained_ns;
	capture->nr_recycles++;
	freed = device_site_totals(&capture->device, PWR_IOC_SITE_RECYCLE, error);
	if (!freed)
		return false;
	if (capture->is_first_result)
		writer_totals(writer, (const void *)freed->data, freed->len);
	for (guint i = 0; i < freed->len; i++) {
		const u32 id = g_array_index(freed, struct pwr_site_totals, i).id;
		const struct site *site = g_hash_table_lookup(capture->sites, GUINT_TO_POINTER(id));

		capture->nr_thread_sites -= site && site_is_of_thread(site);
		g_hash_table_remove(capture->sites, GUINT_TO_POINTER(id));
		if (is_among_last_ids(capture, id))
			capture->nr_recycles = MAX_RECYCLES;
	}
	capture->sites_after_recycling = g_hash_table_size(capture->sites);
	return true;
}

static void show_record(void *context, const struct lane_record *record)
{
	const struct capture *capture = context;

	for_each_collector(capture, i, on_record)
		collector_at(i)->on_record(capture->collector_states[i], record);
}

struct new_sites {
	struct capture *capture;
	site_visitor visit;
	void *context;
};

static void count_new_site(void *context, struct site *site)
{
	const struct new_sites *new_sites = context;

	new_sites->capture->nr_thread_sites += site_is_of_thread(site);
	new_sites->visit(new_sites->context, site);
}

static void mark_time(struct capture *capture)
{
	capture->drained_ns = capture->end_ns ? capture->end_ns : capture_now(&capture->context);
	capture->context.drained_ns = capture->drained_ns;
}

static void drain_collectors(struct capture *capture, struct writer *writer)
{
	for_each_collector(capture, i, drain)
		collector_at(i)->drain(capture->collector_states[i], &capture->context, writer);
	g_array_set_size(capture->context.process_changes, 0);
}

void capture_collect(struct capture *capture, struct writer *writer, site_visitor visit_new_site,
		     void *context)
{
	mark_time(capture);
	lanes_mark(capture->lanes);
	site_reader_drain(&capture->device, capture->site_times_ns, capture->sites,
			  capture->context.process_changes, count_new_site,
			  &(struct new_sites){ capture, visit_new_site, context },
			  (struct record_visitor){ show_record, capture });
	drain_collectors(capture, writer);
}

void capture_inspect(struct capture *capture, struct inspect_round round, struct writer *writer)
{
	round.time_ns = capture->drained_ns;
	round.sites = capture->sites;
	round.device = &capture->device;
	for_each_collector(capture, i, inspect)
		collector_at(i)->inspect(capture->collector_states[i], &capture->context, &round,
					 writer);
}

static void list_site(void *sites, struct site *site)
{
	g_ptr_array_add(sites, site);
}

static void write_progress(const struct capture *capture, struct writer *writer)
{
	g_autoptr(GArray) losses = capture_losses(capture);

	writer_progress(writer, capture->drained_ns, (const void *)losses->data, losses->len);
	writer_flush(writer);
}

static void drain_stand_in(struct capture *capture, struct writer *writer)
{
	mark_time(capture);
	capture->was_idle = capture->context.stand_in->drain(capture->context.stand_in_state);
	drain_collectors(capture, writer);
	write_progress(capture, writer);
}

static void drain_module(struct capture *capture, struct writer *writer)
{
	g_autoptr(GPtrArray) new_sites = g_ptr_array_new();

	capture_collect(capture, writer, list_site, new_sites);
	write_sites(capture, writer, new_sites);
	capture->was_idle = lanes_are_idle(capture->lanes);
	/*
	 * A write through io_uring may start a worker thread, which then wakes every 5 s until the
	 * capture ends. That would show on an idle machine, so there the write is a plain one.
	 */
	if (!capture->was_idle)
		writer_set_output(writer, io_loop_write, capture->context.loop);
	lanes_write(capture->lanes, writer);
	write_progress(capture, writer);
	writer_set_output(writer, write_vectors, NULL);
	lanes_release(capture->lanes);
}

bool capture_drain(struct capture *capture, struct writer *writer, GError **error)
{
	if (capture->context.stand_in)
		drain_stand_in(capture, writer);
	else
		drain_module(capture, writer);
	capture_inspect(capture, (struct inspect_round){ .is_last = capture->end_ns }, writer);
	writer_flush(writer);
	return writer_ok(writer, error) && recycle_sites(capture, writer, error);
}

static void note_module_limits(const struct capture *capture, struct writer *writer)
{
	u64 unmapped = 0;

	for (u32 cpu = 0; cpu < capture->context.info.nr_cpus; cpu++)
		unmapped += capture->device.status[cpu].unmapped_timers;
	if (unmapped)
		writer_note(
			writer,
			"The module's map of pending timers was full at %llu armings, and each time forgot who armed a timer that had waited long. For a larger map, raise timer_slots in /sys/module/pwrtrace/parameters.",
			unmapped);
}

void capture_conclude(struct capture *capture, struct writer *writer)
{
	for_each_collector(capture, i, conclude)
		collector_at(i)->conclude(capture->collector_states[i], &capture->context, writer);
}

bool capture_end(struct capture *capture, struct writer *writer, GError **error)
{
	g_autoptr(GArray) totals = NULL, losses = NULL;

	if (!capture_drain(capture, writer, error))
		return false;
	if (capture->is_first_result && capture->end_ns && !capture->context.stand_in) {
		totals = device_site_totals(&capture->device, PWR_IOC_SITE_TOTALS, error);
		if (!totals)
			return false;
		writer_totals(writer, (const void *)totals->data, totals->len);
	}
	capture_conclude(capture, writer);
	if (capture->context.stand_in)
		capture->context.stand_in->conclude(capture->context.stand_in_state);
	else
		note_module_limits(capture, writer);
	losses = capture_losses(capture);
	writer_end(writer, capture->drained_ns, (const void *)losses->data, losses->len);
	return writer_ok(writer, error);
}

/* Keeps the sites that finishing has unwound, so that no later result unwinds them again. */
static void keep_unwound_sites(struct capture *capture, struct result *raw)
{
	GHashTableIter iter;
	void *id, *site;

	g_hash_table_iter_init(&iter, raw->sites);
	while (g_hash_table_iter_next(&iter, &id, &site)) {
		if (g_hash_table_contains(capture->sites, id)) {
			g_hash_table_iter_steal(&iter);
			g_hash_table_replace(capture->sites, id, site);
		}
	}
}

struct symbols *capture_open_symbols(struct capture *capture, const struct result *raw,
				     GError **error)
{
	struct symbols *symbols = symbols_open(raw, NULL, error);

	if (!symbols)
		return NULL;
	if (capture->context.stand_in)
		symbols_use_namer(symbols, capture->context.stand_in->name_address,
				  capture->context.stand_in_state);
	else
		symbols_use_namer(symbols, device_name_address, &capture->device);
	for_each_collector(capture, i, help_symbols)
		collector_at(i)->help_symbols(capture->collector_states[i], symbols);
	return symbols;
}

bool capture_finish(struct capture *capture, int raw_fd, const char *path, struct writer *finished,
		    GError **error)
{
	g_autoptr(result_t) raw = result_open_fd(raw_fd, path, error);
	g_autoptr(symbols_t) symbols = raw ? capture_open_symbols(capture, raw, error) : NULL;

	if (!symbols)
		return false;
	platform_complete(&capture->context.header);
	if (!finish_result(raw, &capture->context.header, symbols, finished, error))
		return false;
	keep_unwound_sites(capture, raw);
	return true;
}
