/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A capture whose rings overwrite their oldest blocks. Nothing is drained: the reader polls the
 * module's counters now and then, and keeps what it needs to make a result of the recent past.
 */
#ifndef PWR_WATCH_FLIGHT_H
#define PWR_WATCH_FLIGHT_H

#include "capture/capture.h"

typedef struct flight {
	struct capture *capture;
	GHashTable *totals; /* id -> struct pwr_site_counts, at the last poll */
	u64 polled_ns;
	GArray *growth; /* of struct pwr_site_totals: what sites added in that poll's interval */
	u64 growth_from_ns;
	bool needs_second_pass; /* the last recycling only marked many new sites as unused */
	GQueue retired; /* sites that the module has freed, but the rings may mention */
	GHashTable *stacks; /* site -> struct packed_stack, in place of its snapshot */
	GQueue retired_with_stacks; /* of struct site, the oldest first */
	size_t retired_stack_bytes;
	u64 forgot_ns;

	/* The snapshot that is being taken, if writer is not NULL. */
	struct writer *writer;
	int fd;
	u64 start_ns;
} flight_t;

struct flight *flight_start(const struct settings *settings, GPtrArray *warnings, GError **error);
void flight_free(struct flight *flight);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(flight_t, flight_free)

/* Sleeps until deadline_ns or something to collect. *is_due says whether to poll now. */
bool flight_wait(struct flight *flight, u64 deadline_ns, bool *is_due, GError **error);

/* site is NULL for PWR_SITE_OTHER. */
typedef void (*site_counter)(void *context, u32 id, const struct site *site,
			     const struct pwr_site_counts *added);
/* Reports each site that was used since the last poll. */
bool flight_poll(struct flight *flight, site_counter count, void *context, GError **error);
/* After a poll: recycles sites, and frees what no snapshot from keep_ns on needs. */
bool flight_tidy(struct flight *flight, u64 keep_ns, GError **error);
/* Whether new sites get no stacks, so that the next poll should come soon. */
bool flight_is_crowded(const struct flight *flight);
/* A site that the module has, or had lately; or NULL. */
struct site *flight_site(const struct flight *flight, u32 id);
/* Gives such a site, or NULL, its snapshot for unwinding. For a forked child. */
void flight_restore_stack(const struct flight *flight, struct site *site);

/* A snapshot is an unfinished result in memory. It starts as near from_ns as the rings allow. */
bool flight_begin_snapshot(struct flight *flight, u64 from_ns, GError **error);
/* After each poll. False once it has grown as large as it may. */
bool flight_extend_snapshot(struct flight *flight);
/* Copies the rest of the rings, up to the last poll. */
void flight_end_snapshot(struct flight *flight);
/* Adds the header and the sites, which makes flight->fd a result. A forked child may do this. */
bool flight_describe_snapshot(struct flight *flight, GError **error);
void flight_drop_snapshot(struct flight *flight);

/* A snapshot up to the last poll that has no sites, and looks at no process. Drop it as any other. */
bool flight_copy_events(struct flight *flight, u64 from_ns, GError **error);
/* Makes a result of that. For a forked child. */
struct result *flight_open_events(struct flight *flight, GError **error);

/* What the collectors know from from_ns to the last poll, as a result without events. */
struct result *flight_describe(struct flight *flight, u64 from_ns, GError **error);

#endif
