/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The decisions of `watch`: when to poll, when a snapshot begins and ends, what is logged, and when
 * the metrics are due. It reaches the device, processes and files only through struct watch_ops.
 *
 * A trip of the trigger, or a request, begins a snapshot. The snapshot ends soon after the storm
 * does, and goes to the saver, a child process. Only one saver runs at a time.
 */
#ifndef PWR_WATCH_STATE_MACHINE_H
#define PWR_WATCH_STATE_MACHINE_H

#include "watch/save.h"

/* A snapshot goes on for so long after its storm, to show what followed. */
#define WATCH_AFTERMATH_NS (2 * NSEC_PER_SEC)
/* The metrics wait at most so long for a snapshot to end. */
#define WATCH_METRICS_DELAY_NS (20 * NSEC_PER_SEC)

/*
 * The pauses between polls. On an idle machine a poll costs up to 25 wake-ups, because it restarts
 * the kernel's pressure statistics, which 6.1 is slow to stop. So where the module's alarm would
 * wake us for a storm anyway, we poll as seldom as the trigger allows.
 */
#define WATCH_IDLE_PAUSE_NS STORM_TRIGGER_MAX_PAUSE_NS
#define WATCH_USUAL_PAUSE_NS (20 * NSEC_PER_SEC)
#define WATCH_SHORT_PAUSE_NS NSEC_PER_SEC

struct watch_policy {
	struct storm_limits limits;
	u64 before_ns;
	u64 after_ns;
	u64 calm_ns;
};

struct watch_ops {
	/* Gives the trigger each site's new counts, and says what time it is. */
	bool (*poll)(void *context, struct storm_trigger *trigger, u64 *now_ns, GError **error);
	/* Gives the trigger the rings' blocks. */
	void (*scan)(void *context, struct storm_trigger *trigger, u64 from_ns);
	/* Frees what is not needed for the time from keep_ns on. */
	bool (*tidy)(void *context, u64 keep_ns, GError **error);
	bool (*is_crowded)(void *context);
	bool (*would_raise_alarm)(void *context);

	/* As their namesakes in flight.h. */
	bool (*begin_snapshot)(void *context, u64 from_ns, GError **error);
	bool (*extend_snapshot)(void *context);
	void (*end_snapshot)(void *context);
	/* Hands the snapshot to the saver. It is gone afterwards, even on failure. */
	bool (*start_saver)(void *context, const struct candidates *candidates, bool was_asked_for,
			    GError **error);
	/* Whether the saver has ended. If it died, the answer has only a failure. */
	bool (*reap_saver)(void *context, bool wait, struct save_answer *answer);
	void (*saved)(void *context, const char *path);

	u64 (*metrics_due_ns)(void *context);
	void (*write_metrics)(void *context, struct metrics *metrics);
	void (*log)(void *context, const char *line);
};

struct watch_state {
	const struct watch_policy *policy;
	const struct watch_ops *ops;
	void *context;
	bool has_metrics;

	/* The caller sets these two, and then polls. */
	bool is_asked; /* for a snapshot */
	bool is_over;

	struct storm_trigger *trigger;
	u64 polled_ns;
	bool has_snapshot;
	u64 tripped_ns; /* for that snapshot */
	bool is_saving;
	struct candidates pending; /* those that the saver is checking */
	struct metrics metrics;
	bool metrics_changed;
};

/* The caller has set the first four members, and zeroed the rest. */
void watch_state_start(struct watch_state *state, u64 now_ns);
/* Waits for the saver. */
void watch_state_stop(struct watch_state *state);

u64 watch_state_next_poll_ns(const struct watch_state *state);
bool watch_state_poll(struct watch_state *state, GError **error);
/* Takes the saver's answer, if it has ended. */
void watch_state_child_ended(struct watch_state *state);

#endif
