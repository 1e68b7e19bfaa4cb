/* SPDX-License-Identifier: GPL-2.0 */
/* A collector adds something of the live machine to a capture, beside the module's rings. */
#ifndef PWR_CAPTURE_COLLECTOR_H
#define PWR_CAPTURE_COLLECTOR_H

#include "base/settings.h"
#include "model/suspends/outcome.h"
#include "symbols/symbols.h"

struct blocker_survey;
struct device;
struct io_loop;
struct lane_record;
struct maps;
struct stand_in;

/* What collectors see of the capture. */
struct capture_context {
	const struct settings *settings;
	struct pwr_info info;
	struct pwr_config config; /* prepare() may change this and the header */
	struct trace_header header;
	const struct pwr_cpu_status *status; /* by CPU, once the module has started */
	GHashTable *sites; /* the capture's: id -> struct site */
	bool is_stopped; /* the module is, so this is the last drain */
	GArray *process_changes; /* of struct process_change: new from the module, for drain() */
	u64 drained_ns; /* a copy of the capture's, for drain() and conclude() */
	bool wants_poll; /* drain() asks the flight recorder to poll, and so to call let_go() */
	bool has_meters; /* that are being read */
	u64 nr_moves; /* of processes between cgroups, so far */
	struct suspend_totals suspends; /* so far */
	struct device *device; /* for a child process to close */
	const struct stand_in *stand_in; /* with --no-module, and the device is then not open */
	void *stand_in_state;
	struct io_loop *loop;
	GPtrArray *warnings; /* notes for the terminal, which the result does not need */
	struct maps *maps; /* of the processes, as of the last drain; NULL if their pids mislead */
	struct blocker_survey *blockers;
	s64 clock_offset_ns; /* see capture_now() */
};

/* The time on the rings' clock: CLOCK_BOOTTIME, outside any time namespace. */
u64 capture_now(const struct capture_context *context);

/* Makes the capture drain whenever fd is readable. The collector's drain() must clear that. */
void capture_watch(struct capture_context *context, int fd);
void capture_unwatch(struct capture_context *context, int fd);

/* Of struct pwr_site_totals, with at least the expiries so far; to be freed. NULL on failure. */
GArray *capture_site_totals(const struct capture_context *context);

/* For a child's struct child_let_go, with the struct capture_context as its context. */
void capture_close_device(void *context);

/* A moment at which running processes may be read. */
struct inspect_round {
	u64 time_ns;
	GHashTable *sites; /* id -> struct site */
	struct device *device;
	/* As a snapshot begins: a struct pwr_site_totals for what each site added in the last poll. */
	const GArray *growth;
	u64 growth_from_ns;
	bool is_last; /* the result's time is over, so waiting and looking disturb nothing */
};

/*
 * Every hook but prepare and release may be NULL. A capture drains at a watermark, when a watched
 * file is readable, and otherwise after a pause that grows while the machine is idle (record.c), so
 * a collector with a deadline of its own must watch a timer. One capture may write many results, as
 * the live view and the flight recorder do: each gets describe(), then any number of drain() calls.
 */
struct collector {
	/* With --no-module, none of its hooks is called. */
	bool needs_module;
	/* Before the module starts. Fails only for what the user asked for; else it notes why. */
	bool (*prepare)(struct capture_context *context, void **state, GError **error);
	/* Just after the module has started. */
	void (*start)(void *state, struct capture_context *context);
	/* Writes what a new result needs first, such as properties and the state up to now. */
	void (*describe)(void *state, struct capture_context *context, struct writer *writer);
	/*
	 * Before drain(), for each new record of the sites lanes that is no site or process. They
	 * come one CPU after another, and some may be later than drained_ns.
	 */
	void (*on_record)(void *state, const struct lane_record *record);
	/* Takes in what is new, and writes it unless writer is NULL: a later describe() then will. */
	void (*drain)(void *state, struct capture_context *context, struct writer *writer);
	/*
	 * After drain(), with the sites known. The flight recorder calls it only as a snapshot
	 * begins, without a writer, and for the last round in the child that saves the snapshot.
	 */
	void (*inspect)(void *state, struct capture_context *context,
			const struct inspect_round *round, struct writer *writer);
	/* Writes what a result needs last, once its time is over: it ends at drained_ns. */
	void (*conclude)(void *state, struct capture_context *context, struct writer *writer);
	/* Just before the module stops. One more drain follows. */
	void (*stop)(void *state, struct capture_context *context);
	/* Nothing from before time_ns will be described again, so it can be freed. */
	void (*forget)(void *state, u64 time_ns);
	/* The flight recorder has polled and is taking no snapshot, so files may be closed. */
	void (*let_go)(void *state, struct capture_context *context);
	/* Before a result's addresses are named. */
	void (*help_symbols)(void *state, struct symbols *symbols);
	/* Restores whatever it changed. Runs if prepare() has run, even if that failed. */
	void (*release)(void *state);
};

DECLARE_REGISTRY(collectors);
#define DEFINE_COLLECTOR(collector) REGISTER(collectors, collector)

#endif
