/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A running capture: the module's session and the collectors. It writes one result at a time:
 * capture_begin(), any number of capture_drain(), capture_end(), and then capture_finish().
 */
#ifndef PWR_CAPTURE_CAPTURE_H
#define PWR_CAPTURE_CAPTURE_H

#include "capture/collector.h"
#include "capture/lanes.h"
#include "capture/site_reader.h"

typedef struct capture {
	struct capture_context context;
	struct device device;
	struct lanes *lanes; /* NULL with --no-module */
	void **collector_states; /* by place in the registry */
	size_t nr_prepared;
	int timer_fd;
	int resume_fd;

	GHashTable *sites; /* id -> struct site, for those that the module still has */
	u32 nr_thread_sites; /* among those: see site_is_of_thread() */
	u32 sites_after_recycling;
	u64 *site_times_ns; /* see site_reader_drain() */
	u64 recycled_ns;
	u32 nr_recycles; /* in this result */

	u64 drained_ns; /* every event up to here has been written */
	bool was_idle; /* between the last two drains; see lanes_are_idle() */
	u64 end_ns; /* 0 while it runs */
	bool is_first_result;
} capture_t;

/* Prepares everything, but records nothing yet. flags are PWR_CONFIG_*. */
struct capture *capture_open(const struct settings *settings, u32 flags, GPtrArray *warnings,
			     GError **error);
bool capture_start(struct capture *capture, GError **error);
void capture_stop(struct capture *capture);
void capture_close(struct capture *capture);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(capture_t, capture_close)

/* Sleeps until a watermark, a watched file, a resume, or deadline_ns on the clock of capture_now(). */
bool capture_wait(struct capture *capture, u64 deadline_ns, GError **error);

/* A result starts where the last one ended. The writer must not compress. */
void capture_begin(struct capture *capture, struct writer *writer);
bool capture_drain(struct capture *capture, struct writer *writer, GError **error);
/* Of struct lane_loss, in this result as of the last drain; to be freed. */
GArray *capture_losses(const struct capture *capture);
/* Drains recycle sites, so a crowded table needs one this soon. */
u64 capture_longest_pause_ns(const struct capture *capture);
/* Drains once more. Only a first result that ends with the capture gets the module's totals. */
bool capture_end(struct capture *capture, struct writer *writer, GError **error);

/* Writes the finished form of the result in raw_fd. */
bool capture_finish(struct capture *capture, int raw_fd, const char *path, struct writer *finished,
		    GError **error);

/* The steps of those calls, for the flight recorder. */

/* Marks the lanes, then takes in what is new from the collectors and sites. writer may be NULL. */
void capture_collect(struct capture *capture, struct writer *writer, site_visitor visit_new_site,
		     void *context);
/* Runs the collectors' inspect(), with the time, sites and device added to round. */
void capture_inspect(struct capture *capture, struct inspect_round round, struct writer *writer);
/* How full the fuller of the module's two tables of sites is, out of PWR_SITE_SLOTS. */
u32 capture_table_load(const struct capture *capture);
/* Nothing from before time_ns will be described again. */
void capture_forget(struct capture *capture, u64 time_ns);
/* Runs the collectors' let_go(). */
void capture_let_go(struct capture *capture);
/* Writes the header, the properties and all that the collectors have kept. */
void capture_describe(struct capture *capture, struct writer *writer);
/* Runs the collectors' conclude(). */
void capture_conclude(struct capture *capture, struct writer *writer);
/* With the help of the module, and of the files that the capture holds. */
struct symbols *capture_open_symbols(struct capture *capture, const struct result *raw,
				     GError **error);

#endif
