// SPDX-License-Identifier: GPL-2.0
#include "watch/state_machine.h"

static void G_GNUC_PRINTF(2, 3) log_line(const struct watch_state *state, const char *format, ...)
{
	g_autofree char *line = NULL;
	va_list args;

	va_start(args, format);
	line = g_strdup_vprintf(format, args);
	va_end(args);
	state->ops->log(state->context, line);
}

/* The candidates count as confirmed, or a lasting storm would fail again at every poll. */
static void give_up_saving(struct watch_state *state, const char *why)
{
	log_line(state, "cannot save a snapshot: %s; watching goes on", why);
	memset(state->pending.confirmed, true, sizeof(state->pending.confirmed));
	storm_trigger_learn(state->trigger, &state->pending);
	state->metrics.failed_snapshots++;
	state->metrics_changed = true;
}

static void take_answer(struct watch_state *state, const struct save_answer *answer)
{
	g_autofree char *verdict = storm_log_line(&answer->log);

	storm_trigger_learn(state->trigger, &answer->candidates);
	storm_log_count(&answer->log, &state->metrics);
	if (answer->path[0]) {
		log_line(state, "%s Saved %s", verdict, answer->path);
		state->metrics.snapshots++;
		state->metrics_changed = true;
		state->ops->saved(state->context, answer->path);
	} else if (answer->failure[0]) {
		log_line(state, "%s Not saved: %s; watching goes on", verdict, answer->failure);
		state->metrics.failed_snapshots++;
		state->metrics_changed = true;
	}
}

static void reap_saver(struct watch_state *state, bool wait)
{
	struct save_answer answer;

	if (!state->is_saving || !state->ops->reap_saver(state->context, wait, &answer))
		return;
	state->is_saving = false;
	if (answer.log.verdict[0])
		take_answer(state, &answer);
	else
		give_up_saving(state, answer.failure);
}

void watch_state_child_ended(struct watch_state *state)
{
	reap_saver(state, false);
}

/* There is room for one set of pending candidates, so the previous saver must finish first. */
static void take_candidates(struct watch_state *state)
{
	reap_saver(state, true);
	storm_trigger_take_candidates(state->trigger, &state->pending);
}

static void begin_snapshot(struct watch_state *state, u64 time_ns)
{
	const u64 from_ns = time_ns - MIN(time_ns, state->policy->before_ns);
	g_autoptr(GError) error = NULL;

	state->tripped_ns = time_ns;
	state->has_snapshot = state->ops->begin_snapshot(state->context, from_ns, &error);
	if (state->has_snapshot)
		return;
	take_candidates(state);
	give_up_saving(state, error->message);
	state->is_asked = false;
}

static void end_snapshot(struct watch_state *state)
{
	g_autoptr(GError) error = NULL;

	state->ops->end_snapshot(state->context);
	take_candidates(state);
	state->is_saving = state->ops->start_saver(state->context, &state->pending, state->is_asked,
						   &error);
	if (!state->is_saving)
		give_up_saving(state, error->message);
	state->has_snapshot = false;
	state->is_asked = false;
}

static u64 snapshot_due_ns(const struct watch_state *state)
{
	return MIN(state->tripped_ns + state->policy->after_ns,
		   storm_trigger_candidates_stormed_ns(state->trigger) + WATCH_AFTERMATH_NS);
}

/*
 * An update takes a while, in which the rings could overwrite a snapshot's events, so it waits. It
 * does not wait for the saver, since the history of processes is kept from one update to the next.
 */
static u64 metrics_due_ns(const struct watch_state *state)
{
	if (!state->has_metrics)
		return G_MAXINT64;
	if (state->has_snapshot)
		return state->ops->metrics_due_ns(state->context) + WATCH_METRICS_DELAY_NS;
	if (!state->is_saving && (state->metrics_changed || state->is_over))
		return 0;
	return state->ops->metrics_due_ns(state->context);
}

static void write_metrics(struct watch_state *state)
{
	state->metrics.storm_lasts = storm_trigger_storm_lasts(state->trigger);
	state->ops->write_metrics(state->context, &state->metrics);
	state->metrics_changed = false;
}

bool watch_state_poll(struct watch_state *state, GError **error)
{
	const struct watch_ops *ops = state->ops;
	u64 now_ns, from_ns, tripped_ns, history_ns;

	if (!ops->poll(state->context, state->trigger, &now_ns, error))
		return false;
	state->polled_ns = now_ns;
	if (storm_trigger_begin(state->trigger, now_ns, &from_ns))
		ops->scan(state->context, state->trigger, from_ns);
	tripped_ns = storm_trigger_end(state->trigger);

	if (!state->has_snapshot && (tripped_ns || state->is_asked))
		begin_snapshot(state, tripped_ns ? tripped_ns : now_ns);
	if (state->has_snapshot && (!ops->extend_snapshot(state->context) || state->is_asked ||
				    state->is_over || now_ns >= snapshot_due_ns(state)))
		end_snapshot(state);
	if (state->is_over)
		reap_saver(state, true);
	if (state->metrics.storm_lasts && !storm_trigger_storm_lasts(state->trigger))
		state->metrics_changed = true;
	if (now_ns >= metrics_due_ns(state))
		write_metrics(state);

	/* The next poll may find a storm that began in the second before this one. */
	history_ns = state->policy->before_ns + NSEC_PER_SEC;
	return ops->tidy(state->context, now_ns - MIN(now_ns, history_ns), error);
}

static u64 pause_ns(const struct watch_state *state)
{
	if (state->has_snapshot || state->ops->is_crowded(state->context))
		return WATCH_SHORT_PAUSE_NS;
	return state->ops->would_raise_alarm(state->context) ? WATCH_IDLE_PAUSE_NS :
							       WATCH_USUAL_PAUSE_NS;
}

u64 watch_state_next_poll_ns(const struct watch_state *state)
{
	const u64 due_ns = state->has_snapshot ? snapshot_due_ns(state) : metrics_due_ns(state);
	const u64 latest_ns = state->polled_ns + pause_ns(state);

	return CLAMP(due_ns, state->polled_ns, latest_ns);
}

void watch_state_start(struct watch_state *state, u64 now_ns)
{
	state->trigger = storm_trigger_new(&state->policy->limits, state->policy->calm_ns, now_ns);
	state->polled_ns = now_ns;
	if (state->has_metrics)
		write_metrics(state);
}

void watch_state_stop(struct watch_state *state)
{
	reap_saver(state, true);
	g_clear_pointer(&state->trigger, storm_trigger_free);
}
