// SPDX-License-Identifier: GPL-2.0
/* The decisions of `watch`, against an invented device, saver and metrics file. */
#include "watch/state_machine.h"

#include <criterion/criterion.h>

#define ORIGIN_NS (1000 * NSEC_PER_SEC)
#define AT(seconds) (ORIGIN_NS + (u64)(seconds)*NSEC_PER_SEC)
#define METRICS_PAUSE_NS (30 * NSEC_PER_SEC)

enum saver_outcome {
	SAVES,
	FINDS_NOTHING,
	CANNOT_WRITE,
	DIES,
	CANNOT_START,
	NO_MEMORY
};

static const struct site site = { .id = 1, .kind = PWR_KIND_HRTIMER, .callback = 0x1234 };
static const struct watch_policy policy = {
	.limits = { 500, 10, 10, 500 },
	.before_ns = 5 * NSEC_PER_SEC,
	.after_ns = 8 * NSEC_PER_SEC,
	.calm_ns = 10 * NSEC_PER_SEC,
};

static struct watch_state state;
static struct {
	u64 now_ns;
	u64 storm_start_ns; /* the site fires every millisecond between these two */
	u64 storm_end_ns;
	bool is_crowded;
	bool would_raise_alarm;
	bool snapshot_is_full;
	bool device_fails;
	enum saver_outcome outcome;

	u32 snapshots;
	u64 snapshot_start_ns;
	u64 snapshot_end_ns;
	u64 keep_ns;
	bool saver_runs;
	bool saver_has_ended;
	struct candidates candidates;
	bool was_asked_for;
	u32 commands;
	u32 updates;
	u64 updated_ns;
	struct metrics metrics;
	char log[1024];
} fake;

static bool fake_poll(void *context, struct storm_trigger *trigger, u64 *now_ns, GError **error)
{
	const u64 from_ns = MAX(state.polled_ns, fake.storm_start_ns);
	const u64 to_ns = MIN(fake.now_ns, fake.storm_end_ns);

	if (from_ns < to_ns)
		storm_trigger_count(trigger, site.id, &site,
				    &(struct pwr_site_counts){ .expiries = (to_ns - from_ns) /
									   NSEC_PER_MSEC });
	*now_ns = fake.now_ns;
	return !fake.device_fails || fail(error, "the device is gone");
}

static void fake_scan(void *context, struct storm_trigger *trigger, u64 from_ns)
{
	for (u64 time_ns = MAX(from_ns, fake.storm_start_ns);
	     time_ns < MIN(fake.now_ns, fake.storm_end_ns); time_ns += NSEC_PER_MSEC) {
		const u64 records[] = {
			pwr_record_header(PWR_REC_TIME, 0, 0),
			time_ns,
			pwr_record_header(PWR_REC_TIMER_EXPIRE, 0, site.id),
			pwr_record_header(PWR_REC_TIMER_DONE, 0, 0),
		};

		storm_trigger_scan(trigger, 0, records, G_N_ELEMENTS(records));
	}
}

static bool fake_tidy(void *context, u64 keep_ns, GError **error)
{
	fake.keep_ns = keep_ns;
	return true;
}

static bool fake_is_crowded(void *context)
{
	return fake.is_crowded;
}

static bool fake_would_raise_alarm(void *context)
{
	return fake.would_raise_alarm;
}

static bool fake_begin_snapshot(void *context, u64 from_ns, GError **error)
{
	fake.snapshots++;
	fake.snapshot_start_ns = from_ns;
	return fake.outcome != NO_MEMORY || fail(error, "no memory");
}

static bool fake_extend_snapshot(void *context)
{
	return !fake.snapshot_is_full;
}

static void fake_end_snapshot(void *context)
{
	fake.snapshot_end_ns = fake.now_ns;
}

static bool fake_start_saver(void *context, const struct candidates *candidates, bool was_asked_for,
			     GError **error)
{
	cr_assert_not(fake.saver_runs, "two savers at once");
	fake.candidates = *candidates;
	fake.was_asked_for = was_asked_for;
	fake.saver_runs = fake.outcome != CANNOT_START;
	fake.saver_has_ended = false;
	return fake.saver_runs || fail(error, "no process");
}

static bool fake_reap_saver(void *context, bool wait, struct save_answer *answer)
{
	const bool finds_storm = fake.candidates.count && fake.outcome != FINDS_NOTHING;

	cr_assert(fake.saver_runs);
	if (!wait && !fake.saver_has_ended)
		return false;
	fake.saver_runs = false;
	if (fake.outcome == DIES) {
		*answer = (struct save_answer){ .failure = "it died" };
		return true;
	}
	*answer = (struct save_answer){ fake.candidates, { .nr_storms = finds_storm } };
	answer->candidates.confirmed[0] = finds_storm;
	g_strlcpy(answer->log.verdict, finds_storm ? "STORM." : "None.",
		  sizeof(answer->log.verdict));
	if (fake.outcome == CANNOT_WRITE)
		g_strlcpy(answer->failure, "disk full", sizeof(answer->failure));
	else if (finds_storm || fake.was_asked_for)
		g_strlcpy(answer->path, "a.pwr", sizeof(answer->path));
	return true;
}

static void fake_saved(void *context, const char *path)
{
	cr_expect_str_eq(path, "a.pwr");
	fake.commands++;
}

static u64 fake_metrics_due_ns(void *context)
{
	return fake.updated_ns + METRICS_PAUSE_NS;
}

static void fake_write_metrics(void *context, struct metrics *metrics)
{
	fake.updates++;
	fake.updated_ns = fake.now_ns;
	fake.metrics = *metrics;
}

static void fake_log(void *context, const char *line)
{
	g_strlcat(fake.log, line, sizeof(fake.log));
	g_strlcat(fake.log, "\n", sizeof(fake.log));
}

static const struct watch_ops fake_ops = {
	.poll = fake_poll,
	.scan = fake_scan,
	.tidy = fake_tidy,
	.is_crowded = fake_is_crowded,
	.would_raise_alarm = fake_would_raise_alarm,
	.begin_snapshot = fake_begin_snapshot,
	.extend_snapshot = fake_extend_snapshot,
	.end_snapshot = fake_end_snapshot,
	.start_saver = fake_start_saver,
	.reap_saver = fake_reap_saver,
	.saved = fake_saved,
	.metrics_due_ns = fake_metrics_due_ns,
	.write_metrics = fake_write_metrics,
	.log = fake_log,
};

static void start(void)
{
	memset(&fake, 0, sizeof(fake));
	fake.now_ns = ORIGIN_NS;
	state = (struct watch_state){ &policy, &fake_ops, .has_metrics = true };
	watch_state_start(&state, ORIGIN_NS);
}

static void stop(void)
{
	watch_state_stop(&state);
}

TestSuite(watch, .init = start, .fini = stop);

static void storm(u32 from_s, u32 to_s)
{
	fake.storm_start_ns = AT(from_s);
	fake.storm_end_ns = AT(to_s);
}

static void poll_at(u64 time_ns)
{
	fake.now_ns = time_ns;
	cr_assert(watch_state_poll(&state, NULL));
}

static void end_saver(void)
{
	fake.saver_has_ended = true;
	watch_state_child_ended(&state);
}

/* Polls whenever the state machine wants to, with a saver that ends at once. */
static void run_until(u32 seconds)
{
	while (watch_state_next_poll_ns(&state) <= AT(seconds)) {
		poll_at(watch_state_next_poll_ns(&state));
		end_saver();
	}
}

Test(watch, a_quiet_machine_is_polled_seldom_and_nothing_is_saved)
{
	state.has_metrics = false;
	run_until(100);
	cr_expect_eq(fake.snapshots, 0);
	cr_expect_str_eq(fake.log, "");
	cr_expect_eq(fake.keep_ns, AT(94), "--before, and a second more");
	cr_expect_eq(watch_state_next_poll_ns(&state), AT(120));
	fake.would_raise_alarm = true;
	cr_expect_eq(watch_state_next_poll_ns(&state), AT(340));
	fake.is_crowded = true;
	cr_expect_eq(watch_state_next_poll_ns(&state), AT(101));
}

/* The second that trips it begins 0.5 s before the storm, and ends with its 500th expiry. */
Test(watch, a_lasting_storm_is_saved_once_from_before_to_after)
{
	storm(18, 200);
	run_until(200);
	cr_expect_eq(fake.snapshots, 1);
	cr_expect_eq(fake.snapshot_start_ns, AT(13) - NSEC_PER_SEC / 2);
	cr_expect_eq(fake.snapshot_end_ns, AT(26) - NSEC_PER_SEC / 2);
	cr_expect_str_eq(fake.log, "STORM. Saved a.pwr\n");
	cr_expect_eq(fake.commands, 1);
	cr_expect_eq(fake.metrics.storms[STORM_SHORT_PERIOD], 1);
	cr_expect(fake.metrics.storm_lasts);
}

Test(watch, a_snapshot_ends_with_the_aftermath_of_a_brief_storm)
{
	storm(18, 21);
	run_until(40);
	cr_expect_eq(fake.snapshot_end_ns, AT(21) + WATCH_AFTERMATH_NS);
}

Test(watch, a_full_snapshot_ends_at_once)
{
	storm(18, 60);
	fake.snapshot_is_full = true;
	run_until(40);
	cr_expect_eq(fake.snapshot_end_ns, AT(20));
}

Test(watch, a_signal_saves_the_last_seconds_without_a_storm)
{
	state.is_asked = true;
	poll_at(AT(7));
	cr_expect_eq(fake.snapshot_start_ns, AT(2));
	cr_expect_eq(fake.snapshot_end_ns, AT(7));
	watch_state_child_ended(&state);
	cr_expect_str_eq(fake.log, "", "another child ended, not the saver");

	state.is_asked = true;
	poll_at(AT(8));
	cr_expect_str_eq(fake.log, "None. Saved a.pwr\n", "the second waits for the first");
	run_until(100);
	cr_expect_eq(fake.metrics.snapshots, 2);
}

Test(watch, a_signal_ends_the_snapshot_of_a_storm)
{
	storm(18, 60);
	poll_at(AT(20));
	state.is_asked = true;
	poll_at(AT(21));
	cr_expect_eq(fake.snapshots, 1);
	cr_expect_eq(fake.snapshot_end_ns, AT(21));
}

Test(watch, each_failure_to_save_is_logged_once)
{
	static const char *const lines[] = {
		[CANNOT_WRITE] = "STORM. Not saved: disk full; watching goes on\n",
		[DIES] = "cannot save a snapshot: it died; watching goes on\n",
		[CANNOT_START] = "cannot save a snapshot: no process; watching goes on\n",
		[NO_MEMORY] = "cannot save a snapshot: no memory; watching goes on\n",
	};

	for (int outcome = CANNOT_WRITE; outcome <= NO_MEMORY; outcome++) {
		stop();
		start();
		fake.outcome = outcome;
		storm(18, 200);
		run_until(200);
		cr_expect_str_eq(fake.log, lines[outcome]);
		cr_expect_eq(fake.metrics.failed_snapshots, 1);
		cr_expect_eq(fake.metrics.snapshots + fake.commands, 0);
	}
}

Test(watch, a_rejected_candidate_is_silent_and_not_checked_again)
{
	fake.outcome = FINDS_NOTHING;
	storm(18, 200);
	run_until(200);
	cr_expect_eq(fake.snapshots, 1);
	cr_expect_str_eq(fake.log, "");
	cr_expect_not(fake.metrics.storm_lasts);
}

Test(watch, a_storm_is_new_only_after_a_calm)
{
	storm(18, 21);
	run_until(24);
	storm(27, 29);
	run_until(50);
	cr_expect_eq(fake.snapshots, 1);
	storm(55, 57);
	run_until(100);
	cr_expect_eq(fake.snapshots, 2);
}

Test(watch, metrics_are_written_at_the_start_and_when_due)
{
	cr_expect_eq(fake.updates, 1);
	run_until(70);
	cr_expect_eq(fake.updates, 3);
	cr_expect_eq(fake.updated_ns, AT(60));
}

Test(watch, metrics_wait_for_a_snapshot_but_not_for_its_saver)
{
	storm(28, 60);
	poll_at(AT(31));
	cr_assert(state.has_snapshot);
	cr_expect_eq(fake.updates, 1);
	state.is_asked = true;
	poll_at(AT(32));
	cr_assert(state.is_saving);
	cr_expect_eq(fake.updated_ns, AT(32));
	end_saver();
	cr_expect_eq(watch_state_next_poll_ns(&state), fake.now_ns, "the save is news");
}

Test(watch, metrics_tell_of_the_end_of_a_storm_at_the_next_poll)
{
	storm(18, 28);
	run_until(27);
	cr_expect(fake.metrics.storm_lasts);
	poll_at(AT(32));
	cr_expect_eq(fake.updated_ns, AT(32));
	cr_expect_not(fake.metrics.storm_lasts);
}

Test(watch, shutdown_saves_a_storm_that_no_poll_has_seen)
{
	storm(3, 60);
	state.is_over = true;
	poll_at(AT(5));
	cr_expect_str_eq(fake.log, "STORM. Saved a.pwr\n");
	cr_expect_eq(fake.metrics.snapshots, 1);
}

Test(watch, a_failing_device_does_not_abandon_the_saver)
{
	state.is_asked = true;
	poll_at(AT(5));
	fake.device_fails = true;
	cr_expect_not(watch_state_poll(&state, NULL));
	stop();
	cr_expect_str_eq(fake.log, "None. Saved a.pwr\n");
}
