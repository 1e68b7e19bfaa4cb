// SPDX-License-Identifier: GPL-2.0
#include "watch/exporter.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/blame.h"
#include "analysis/names.h"
#include "analysis/passes/energy/power.h"
#include "base/arrays.h"
#include "base/child.h"
#include "analysis/passes/storms/storm.h"
#include "base/temp_file.h"
#include "capture/platform.h"
#include "symbols/files/open.h"
#include "watch/work_rates.h"
#include "watch/blocker_metrics.h"

/* Replacing a file costs the kernel several wake-ups, so a quiet machine gets fewer updates. */
#define BUSY_PAUSE_NS (10 * NSEC_PER_SEC)
#define QUIET_PAUSE_NS (240 * NSEC_PER_SEC)
#define BUSY_EVENTS 1000
#define LONGEST_SURVEY_PAUSE_NS (4 * QUIET_PAUSE_NS)
/*
 * Until an update names them, we keep every new site and the mappings of its process. So with more
 * sites than this the update comes early.
 */
#define MAX_SITES_UNNAMED PWR_SITE_SLOTS

/* An update may follow another at once. Two expiries in a millisecond are not 2,000 a second. */
#define SHORTEST_RATE_NS NSEC_PER_SEC

/* Work items are replayed only if the CPUs were awake for this share of one, and only so far back. */
#define MIN_AWAKE_SHARE 0.01
#define MAX_REPLAYED_RECORDS 250000

#define MAX_RANKED 128
#define MAX_NAMES 1024
#define MIN_LEVEL 0.002 /* of a storm: by default, once a second */
#define NAMING_SECONDS 20

struct exporter {
	const char *path;
	struct flight *flight;
	const struct storm_limits *limits;
	GArray *rates; /* of struct site_rates */
	u64 rated_ns;
	GHashTable *counts; /* id -> struct pwr_site_counts, since that time */
	u64 events; /* in those */
	GHashTable *names; /* id -> struct named_site */
	u64 nr_moves; /* when those were named; a move may change any site's unit */
	u64 startup_wakeups; /* mostly our own, from patching the tracepoints in */
	u64 written_ns;
	u64 wakeups; /* at that time */
	u64 last_suspend_ns; /* the start of the last attempt that was exported */
	u64 (*idle_ns)[PWR_MAX_IDLE_STATES]; /* by CPU, as last exported */
	struct {
		u64 time_ns;
		u64 records;
		double idle_seconds;
	} at_last_work; /* the machine's totals when the rates of work were last renewed */
	u64 surveyed_ns; /* when the blockers were last read */
	u64 notices; /* at the last update */
	char *failure; /* the last one logged */
};

struct named_site {
	u64 time_ns; /* tells it from a later site with the same id */
	bool had_owner; /* which the capture may find only later */
	struct culprit culprit;
};

struct ranked_site {
	u32 id;
	struct site *site;
	struct site_rates rates;
	double level;
};

struct naming_request {
	struct flight *flight;
	u64 from_ns;
	const struct ranked_site *sites[MAX_RANKED];
	u32 count;
};

struct naming_answer {
	struct culprit culprits[MAX_RANKED];
	struct named_total joules[METRICS_DOMAINS];
	struct named_total metered_seconds[METRICS_DOMAINS];
	char failure[1024];
};

static u64 count_wakeups(const struct exporter *exporter)
{
	const struct device *device = &exporter->flight->capture->device;
	u64 wakeups = 0;

	for (u32 cpu = 0; cpu < device->info.nr_cpus; cpu++)
		wakeups += device->status[cpu].idle_exits;
	return wakeups - exporter->startup_wakeups;
}

struct exporter *exporter_new(const char *path, struct flight *flight,
			      const struct storm_limits *limits)
{
	struct exporter *exporter = g_new0(struct exporter, 1);

	exporter->path = path;
	exporter->flight = flight;
	exporter->limits = limits;
	exporter->startup_wakeups = count_wakeups(exporter);
	exporter->counts = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	exporter->names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	exporter->rates = g_array_new(FALSE, FALSE, sizeof(struct site_rates));
	exporter->rated_ns = flight->polled_ns;
	exporter->written_ns = flight->polled_ns;
	exporter->at_last_work.time_ns = flight->polled_ns;
	exporter->idle_ns = g_malloc0_n(flight->capture->context.info.nr_cpus,
					sizeof(*exporter->idle_ns));
	return exporter;
}

void exporter_free(struct exporter *exporter)
{
	g_array_unref(exporter->rates);
	g_hash_table_unref(exporter->counts);
	g_hash_table_unref(exporter->names);
	g_free(exporter->idle_ns);
	g_free(exporter->failure);
	g_free(exporter);
}

void exporter_count(struct exporter *exporter, u32 id, const struct site *site,
		    const struct pwr_site_counts *added)
{
	struct pwr_site_counts *sum = g_hash_table_lookup(exporter->counts, GUINT_TO_POINTER(id));

	if (!storm_may_involve_unnamed(site))
		return;
	if (!sum) {
		sum = g_new0(struct pwr_site_counts, 1);
		g_hash_table_insert(exporter->counts, GUINT_TO_POINTER(id), sum);
	}
	sum->expiries += added->expiries;
	sum->cancels += added->cancels;
	sum->callback_ns += added->callback_ns;
	exporter->events += added->expiries + added->cancels;
}

u64 exporter_since_ns(const struct exporter *exporter)
{
	return exporter->rated_ns;
}

u64 exporter_due_ns(const struct exporter *exporter)
{
	const u64 wakeups = count_wakeups(exporter) - exporter->wakeups;
	const bool is_busy = MAX(wakeups, exporter->events) >= BUSY_EVENTS;

	if (g_hash_table_size(exporter->counts) > MAX_SITES_UNNAMED ||
	    exporter->flight->capture->context.suspends.last_ns != exporter->last_suspend_ns)
		return exporter->written_ns + NSEC_PER_SEC;
	return exporter->written_ns + (is_busy ? BUSY_PAUSE_NS : QUIET_PAUSE_NS);
}

/*
 * Includes the sleep that the CPU is in now. That may end while we read, which could make a total
 * step back, so we never export less than last time.
 */
static void read_idle(struct exporter *exporter, u32 cpu, struct metrics *metrics)
{
	const struct capture *capture = exporter->flight->capture;
	const volatile struct pwr_cpu_status *status = &capture->device.status[cpu];
	const struct cpu_info *info = &capture->context.header.cpus[cpu];

	for (u32 state = 0; state < PWR_MAX_IDLE_STATES; state++) {
		u64 *exported_ns = &exporter->idle_ns[cpu][state];
		u64 total_ns = status->idle_ns[state], since_ns = status->idle_since_ns;
		char numbered[16];

		if (status->idle_state == (s32)state && since_ns < capture->drained_ns &&
		    status->idle_ns[state] == total_ns)
			total_ns += capture->drained_ns - since_ns;
		*exported_ns = MAX(*exported_ns, total_ns);
		g_snprintf(numbered, sizeof(numbered), "state%u", state);
		if (*exported_ns || state < info->nr_states)
			named_total_add(metrics->idle_seconds, METRICS_STATES,
					info->states[state].name ?: numbered,
					(double)*exported_ns / NSEC_PER_SEC);
	}
}

static void read_machine(struct exporter *exporter, struct metrics *metrics)
{
	struct capture *capture = exporter->flight->capture;
	const struct device *device = &capture->device;

	platform_complete(&capture->context.header);
	metrics->unix_time = (double)g_get_real_time() / G_USEC_PER_SEC;
	metrics->wakeups = count_wakeups(exporter);
	metrics->sites = g_hash_table_size(capture->sites);
	metrics->suspends = capture->context.suspends;
	metrics->last_suspend_unix_time =
		metrics->unix_time -
		(double)(capture_now(&capture->context) - metrics->suspends.last_ns) / NSEC_PER_SEC;
	metrics->cpus = 0;
	metrics->lost_records = 0;
	metrics->unmapped_timers = 0;
	memset(metrics->idle_seconds, 0, sizeof(metrics->idle_seconds));
	for (u32 cpu = 0; cpu < device->info.nr_cpus; cpu++) {
		const struct pwr_cpu_status *status = &device->status[cpu];

		metrics->cpus += status->has_lanes;
		metrics->unmapped_timers += status->unmapped_timers;
		for (u32 lane = 0; lane < PWR_NR_LANES; lane++)
			metrics->lost_records += status->lanes[lane].lost;
		read_idle(exporter, cpu, metrics);
	}
}

static int by_level(const void *first, const void *second)
{
	const struct ranked_site *a = first, *b = second;

	return (a->level < b->level) - (a->level > b->level);
}

static GArray *rank_sites(const struct exporter *exporter)
{
	const u64 span_ns = exporter->flight->polled_ns - exporter->rated_ns;
	const double seconds = (double)MAX(span_ns, 1) / NSEC_PER_SEC;
	GArray *ranked = g_array_new(FALSE, FALSE, sizeof(struct ranked_site));
	struct pwr_site_counts *counts;
	GHashTableIter iter;
	void *id;

	g_hash_table_iter_init(&iter, exporter->counts);
	while (g_hash_table_iter_next(&iter, &id, (void **)&counts)) {
		struct ranked_site site = { .id = GPOINTER_TO_UINT(id) };

		site.rates.expiries = (double)counts->expiries / seconds;
		site.rates.cancels = (double)counts->cancels / seconds;
		site.rates.callback_seconds = (double)counts->callback_ns / NSEC_PER_SEC / seconds;
		site.level = site_rates_level(&site.rates, exporter->limits);
		if (site.level >= MIN_LEVEL)
			g_array_append_val(ranked, site);
	}
	g_array_sort(ranked, by_level);
	return g_array_set_size(ranked, MIN(ranked->len, MAX_RANKED));
}

static void measure_energy(const struct analysis *analysis, struct naming_answer *answer)
{
	const GArray *domains = power_domains(analysis);

	for (guint i = 0; i < domains->len; i++) {
		const struct power_domain *domain = &g_array_index(domains, struct power_domain, i);

		for (guint j = 0; j < domain->spans->len; j++) {
			const struct power_span *span = &g_array_index(domain->spans,
								       struct power_span, j);
			const double seconds = (double)(span->end_ns - span->start_ns) /
					       NSEC_PER_SEC;

			named_total_add(answer->joules, METRICS_DOMAINS, domain->meter.name,
					span->watts * seconds);
			named_total_add(answer->metered_seconds, METRICS_DOMAINS,
					domain->meter.name, seconds);
		}
	}
}

/* A child_job, from a struct naming_request to a struct naming_answer. */
static void name_sites(void *context, void *shared)
{
	const struct naming_request *request = context;
	struct flight *flight = request->flight;
	struct naming_answer *answer = shared;
	g_autoptr(GError) error = NULL;
	g_autoptr(result_t) result = flight_describe(flight, request->from_ns, &error);
	g_autoptr(symbols_t) symbols =
		result ? capture_open_symbols(flight->capture, result, &error) : NULL;
	g_autoptr(analysis_t) analysis = symbols ? analysis_new(result, symbols, NULL, &error) :
						   NULL;

	if (!analysis || !analysis_need(analysis, &power_pass, &error)) {
		g_strlcpy(answer->failure, error->message, sizeof(answer->failure));
		return;
	}
	measure_energy(analysis, answer);
	symbols_skip_lines(symbols);
	for (u32 i = 0; i < request->count; i++) {
		struct cause cause;
		struct timer_site timer = { .cause = &cause };
		struct site *site = request->sites[i]->site;

		flight_restore_stack(flight, site);
		if (site && site->shared_id) {
			struct site *shared = flight_site(flight, site->shared_id);

			flight_restore_stack(flight, shared);
			symbols_unwind_shared(symbols, site, shared);
		}
		blame_site(result, symbols, site, &timer, &cause, NULL);
		culprit_set(&answer->culprits[i], &timer,
			    processes_at(analysis->names->processes, timer_site_pid(&timer),
					 analysis->filter.capture_ns));
	}
}

static const struct culprit *known_name(const struct exporter *exporter,
					const struct ranked_site *ranked)
{
	const struct named_site *named = g_hash_table_lookup(exporter->names,
							     GUINT_TO_POINTER(ranked->id));
	const struct site *site = ranked->site;

	if (!named ||
	    (site && (named->time_ns != site->time_ns || named->had_owner != !!site->owner)))
		return NULL;
	return &named->culprit;
}

static void remember_names(struct exporter *exporter, const struct naming_request *request,
			   const struct naming_answer *answer)
{
	for (u32 i = 0; i < request->count; i++) {
		const struct ranked_site *ranked = request->sites[i];
		struct named_site named = { ranked->site ? ranked->site->time_ns : 0,
					    ranked->site && ranked->site->owner,
					    answer->culprits[i] };

		g_hash_table_insert(exporter->names, GUINT_TO_POINTER(ranked->id),
				    g_memdup2(&named, sizeof(named)));
	}
}

static gboolean is_of_freed_site(void *id, void *named, void *flight)
{
	return !g_hash_table_contains(((struct flight *)flight)->capture->sites, id);
}

static void add_totals(struct named_total *sums, const struct named_total *more)
{
	for (u32 i = 0; i < METRICS_DOMAINS && more[i].name[0]; i++)
		named_total_add(sums, METRICS_DOMAINS, more[i].name, more[i].value);
}

/* Names the sites that are new among those ranked, and adds the energy since the last update. */
static bool update_names_and_energy(struct exporter *exporter, GArray *ranked,
				    struct metrics *metrics, GError **error)
{
	struct naming_request request = { exporter->flight, exporter->written_ns };
	const u64 nr_moves = exporter->flight->capture->context.nr_moves;
	const struct naming_answer *answer;
	struct child child;
	bool ok;

	if (g_hash_table_size(exporter->names) > MAX_NAMES || exporter->nr_moves != nr_moves)
		g_hash_table_remove_all(exporter->names);
	exporter->nr_moves = nr_moves;
	for (guint i = 0; i < ranked->len; i++) {
		struct ranked_site *site = &g_array_index(ranked, struct ranked_site, i);

		site->site = flight_site(exporter->flight, site->id);
		if (!known_name(exporter, site))
			request.sites[request.count++] = site;
	}
	if (request.from_ns == exporter->flight->polled_ns ||
	    (!request.count && !exporter->flight->capture->context.has_meters))
		return true;

	ok = child_start(&child, name_sites, &request, sizeof(*answer), NAMING_SECONDS, error) &&
	     child_reap(&child, true) && child_succeeded(&child, error);
	answer = child.answer;
	ok = ok && (!answer->failure[0] || fail(error, "%s", answer->failure));
	if (ok) {
		remember_names(exporter, &request, answer);
		add_totals(metrics->joules, answer->joules);
		add_totals(metrics->metered_seconds, answer->metered_seconds);
	}
	child_clear(&child);
	return ok;
}

static void renew_rates(struct exporter *exporter, GArray *ranked)
{
	g_array_set_size(exporter->rates, 0);
	for (guint i = 0; i < ranked->len; i++) {
		struct ranked_site *site = &g_array_index(ranked, struct ranked_site, i);
		const struct culprit *culprit = known_name(exporter, site);

		if (!culprit)
			continue;
		site->rates.culprit = *culprit;
		g_array_append_val(exporter->rates, site->rates);
	}
	array_release_spare_room(exporter->rates);
	g_hash_table_foreach_remove(exporter->names, is_of_freed_site, exporter->flight);
	g_hash_table_remove_all(exporter->counts);
	exporter->events = 0;
	exporter->rated_ns = exporter->flight->polled_ns;
}

/* A snapshot has the use of the rings, so the last rates stand until it is over. */
static bool renew_work(struct exporter *exporter, struct metrics *metrics, GError **error)
{
	struct flight *flight = exporter->flight;
	const struct device *device = &flight->capture->device;
	const typeof(exporter->at_last_work) last = exporter->at_last_work;
	typeof(exporter->at_last_work) now = { flight->polled_ns };
	double seconds = (double)(now.time_ns - last.time_ns) / NSEC_PER_SEC;

	if (flight->writer || now.time_ns < last.time_ns + SHORTEST_RATE_NS)
		return true;
	for (u32 cpu = 0; cpu < device->info.nr_cpus; cpu++)
		now.records += device->status[cpu].lanes[PWR_LANE_MAIN].records;
	for (u32 state = 0; state < METRICS_STATES; state++)
		now.idle_seconds += metrics->idle_seconds[state].value;
	exporter->at_last_work = now;
	memset(metrics->work, 0, sizeof(metrics->work));
	if (now.idle_seconds - last.idle_seconds > seconds * (metrics->cpus - MIN_AWAKE_SHARE))
		return true;
	if (now.records - last.records > MAX_REPLAYED_RECORDS)
		seconds *= MAX_REPLAYED_RECORDS / (double)(now.records - last.records);
	return work_rates_measure(flight, now.time_ns - (u64)(seconds * NSEC_PER_SEC),
				  metrics->work, error);
}

/* The module's records of processes, latency limits, resumes of devices and new sites. */
static u64 count_notices(const struct exporter *exporter)
{
	const struct device *device = &exporter->flight->capture->device;
	u64 notices = 0;

	for (u32 cpu = 0; cpu < device->info.nr_cpus; cpu++)
		notices += device->status[cpu].lanes[PWR_LANE_SITES].records;
	return notices;
}

/*
 * Closing a file of sysfs calls kfree_rcu(), whose own grace period comes seconds later and costs
 * half as many wake-ups again as the update. So a quiet machine on which nothing began is spared.
 */
static void renew_blockers(struct exporter *exporter, struct metrics *metrics)
{
	const u64 now_ns = exporter->flight->polled_ns;

	if (now_ns >= exporter->written_ns + QUIET_PAUSE_NS &&
	    now_ns < exporter->surveyed_ns + LONGEST_SURVEY_PAUSE_NS &&
	    count_notices(exporter) == exporter->notices)
		return;
	blocker_metrics_read(&exporter->flight->capture->context, metrics);
	exporter->surveyed_ns = now_ns;
}

/* All may read it, since node_exporter is another user. It is not synced: a crash outdates it. */
static bool replace_file(const char *path, const char *text, GError **error)
{
	g_autofree char *temp_path = g_strconcat(path, ".pwrread-part", NULL);
	g_autoptr(temp_file_t) temp = NULL;
	struct iovec vector = { (void *)text, strlen(text) };

	if (!mount_answers(path, 0))
		return fail(error,
			    "cannot write the metrics to %s: its file system does not answer",
			    path);
	temp = temp_file_new_at(temp_path, TEMP_FILE_PUBLIC);
	if (temp) {
		errno = -write_vectors(NULL, temp->fd, &vector, 1, 0);
		if (!errno && temp_file_publish(temp, path, NULL))
			return true;
	}
	return fail_errno(error, "cannot write the metrics to %s", path);
}

void exporter_write(struct exporter *exporter, struct metrics *metrics, GPtrArray *log)
{
	g_autoptr(GArray) ranked = rank_sites(exporter);
	g_autoptr(GError) error = NULL;
	g_autofree char *text = NULL;

	read_machine(exporter, metrics);
	renew_blockers(exporter, metrics);
	if (!update_names_and_energy(exporter, ranked, metrics, &error))
		note(log, "this update of the metrics lacks energy and new sites: %s",
		     error->message);
	g_clear_error(&error);
	if (!renew_work(exporter, metrics, &error))
		note(log, "this update of the metrics lacks work items: %s", error->message);
	g_clear_error(&error);
	if (exporter->flight->polled_ns >= exporter->rated_ns + SHORTEST_RATE_NS)
		renew_rates(exporter, ranked);
	text = metrics_text(metrics, (const void *)exporter->rates->data, exporter->rates->len,
			    exporter->limits);
	if (!replace_file(exporter->path, text, &error) &&
	    g_strcmp0(exporter->failure, error->message) != 0)
		note(log, "%s; watching goes on", error->message);
	g_free(exporter->failure);
	exporter->failure = error ? g_strdup(error->message) : NULL;

	exporter->wakeups = metrics->wakeups;
	exporter->notices = count_notices(exporter);
	exporter->last_suspend_ns = metrics->suspends.last_ns;
	exporter->written_ns = exporter->flight->polled_ns;
}
