// SPDX-License-Identifier: GPL-2.0
/* The tracks of sleeps, wake-ups, timers and threads. web/figures/feeds.js makes columns of them. */
#include "analysis/passes/frequency.h"
#include "analysis/passes/residency.h"
#include "report/html/tracks.h"

static void describe_state(struct subjects *subjects, const struct track_key *key,
			   struct json_object *fields)
{
	const struct cpu_info *cpu = &subjects->analysis->result->header.cpus[key->cpu];

	json_put(fields, "state", page_text(subjects->page, state_name(cpu, key->number)));
	json_put(fields, "index", json_int_if(key->number < STATE_ACTIVE, (s64)key->number));
}

/* A frequency that never changed is known only at the end. */
static void describe_activity(struct subjects *subjects, const struct track_key *key,
			      struct json_object *fields)
{
	const GArray *times = frequency_times(subjects->analysis, key->cpu);
	u32 khz = times->len == 1 ? g_array_index(times, struct frequency_time, 0).khz :
				    key->number;

	describe_state(subjects, &(struct track_key){ .cpu = key->cpu, .number = STATE_ACTIVE },
		       fields);
	json_put(fields, "khz", json_int_if(khz, khz));
}

static void describe_timer(struct subjects *subjects, const struct track_key *key,
			   struct json_object *fields)
{
	json_put(fields, "site", subject_number(subjects, SUBJECT_SITE, key->subjects[0]));
}

static void describe_wakeup(struct subjects *subjects, const struct track_key *key,
			    struct json_object *fields)
{
	static const char *const links[] = {
		[LINK_ROOT] = "root",
		[LINK_DOWNSTREAM] = "downstream",
		[LINK_KEPT_TICK] = "tick",
	};

	describe_timer(subjects, key, fields);
	json_put(fields, "tickKeeper", subject_number(subjects, SUBJECT_SITE, key->subjects[1]));
	json_put(fields, "root", subject_number(subjects, SUBJECT_ROOT, key->subjects[2]));
	json_put(fields, "woken", subject_number(subjects, SUBJECT_THREAD, key->subjects[3]));
	json_put(fields, "link", page_text(subjects->page, links[key->number]));
}

/* Amount: time. Count: entries. */
static const struct track_kind state_kind = { "state", describe_state };
static const struct track_kind activity_kind = { "state", describe_activity };
/* Amount: the time in handlers at the end of a sleep. */
static const struct track_kind irq_kind = { "irq", describe_state };
/* Amount: the wake-ups that were avoidable. */
static const struct track_kind wakeup_kind = { "wakeup", describe_wakeup };
/* Amount: time. */
static const struct track_kind run_kind = { "run" };
/* Amount: time in the callback. */
static const struct track_kind timer_kinds[] = {
	[TIMER_ARMED] = { "arm", describe_timer },
	[TIMER_CANCELLED] = { "cancel", describe_timer },
	[TIMER_EXPIRED] = { "expiry", describe_timer },
};

static void add_activity(struct tracks *tracks, const struct state_span *span)
{
	const struct frequency_span *at = frequency_at(tracks_analysis(tracks), span->cpu,
						       span->start_ns);

	for (s64 from_ns = span->start_ns; from_ns < span->end_ns; from_ns = at->end_ns, at++) {
		const s64 length_ns = MIN(at->end_ns, span->end_ns) - from_ns;

		tracks_add(tracks,
			   (struct track_key){ &activity_kind, span->cpu, span->cause, span->thread,
					       .number = at->khz },
			   (struct track_entry){ from_ns, length_ns, length_ns, 0 });
	}
}

static void on_state(void *tracks, const struct state_span *span)
{
	const s64 length_ns = span->end_ns - span->start_ns, irq_ns = (s64)span->irq_ns;
	struct track_key key = { &state_kind, span->cpu, span->cause, span->thread,
				 .number = span->state };

	if (span->state == STATE_ACTIVE) {
		add_activity(tracks, span);
		return;
	}
	tracks_add(tracks, key,
		   (struct track_entry){ span->start_ns, length_ns, length_ns, span->entered });
	key.kind = &irq_kind;
	if (irq_ns)
		tracks_add(tracks, key,
			   (struct track_entry){ span->end_ns - irq_ns, irq_ns, irq_ns, 0 });
}

static void on_wakeup(void *tracks, const struct wakeup *wakeup)
{
	tracks_add(tracks,
		   (struct track_key){ &wakeup_kind, wakeup->cpu, wakeup->cause, wakeup->thread,
				       .subjects = { wakeup->site, wakeup->tick_keeper,
						     wakeup->root, wakeup->woken },
				       .number = wakeup->link },
		   (struct track_entry){ wakeup->time_ns, 0, wakeup->avoidable, 1 });
}

static void on_run(void *tracks, const struct run_span *span)
{
	const s64 length_ns = span->end_ns - span->start_ns;

	tracks_add(tracks, (struct track_key){ &run_kind, span->cpu, span->cause, span->thread },
		   (struct track_entry){ span->start_ns, length_ns, length_ns, 0 });
}

static void on_timer(void *tracks, const struct timer_fact *fact)
{
	const struct timer_site *timer = fact->site;
	struct track_key key = { &timer_kinds[fact->action], fact->cpu, timer->cause,
				 .subjects = { timer } };

	if (timer->has_thread && timer->site) {
		key.process = timer->process;
		key.comm = timer->site->comm;
		key.pid = timer->site->pid;
		key.tid = timer->site->tid;
	}
	tracks_add(tracks, key,
		   (struct track_entry){ fact->time_ns, 0, (s64)fact->callback_ns, 1 });
}

static void *borrow_tracks(struct analysis *analysis, GError **error)
{
	return analysis_need(analysis, &frequency_pass, error) ?
		       analysis_state(analysis, &tracks_pass) :
		       NULL;
}

static const struct pass facts_pass = {
	.create = borrow_tracks,
	.destroy = tracks_leave,
	.needs_chains = true,
	.on_state = on_state,
	.on_wakeup = on_wakeup,
	.on_run = on_run,
	.on_timer = on_timer,
};

static const struct page_part facts_part = { .pass = &facts_pass };
DEFINE_PAGE_PART(facts_part);
