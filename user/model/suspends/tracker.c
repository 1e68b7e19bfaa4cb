// SPDX-License-Identifier: GPL-2.0
#include "model/suspends/tracker.h"

#include <errno.h>

/* The kernel's PM_EVENT_*, which is the value of the devices' phases. */
#define EVENT_FREEZE 0x01
#define EVENT_HIBERNATE 0x04
#define EVENT_THAW 0x20
#define EVENT_RECOVER 0x80

const char *const suspend_phase_names[NR_SUSPEND_PHASES] = {
	[PHASE_ENTER] = "suspend_enter",
	[PHASE_SYNC] = "sync_filesystems",
	[PHASE_FREEZE] = "freeze_processes",
	[PHASE_PREPARE] = "dpm_prepare",
	[PHASE_SUSPEND] = "dpm_suspend",
	[PHASE_SUSPEND_LATE] = "dpm_suspend_late",
	[PHASE_SUSPEND_NOIRQ] = "dpm_suspend_noirq",
	[PHASE_CORE_SUSPEND] = "syscore_suspend",
	[PHASE_MACHINE] = "machine_suspend",
	[PHASE_CLOCK_FROZEN] = "timekeeping_freeze",
	[PHASE_CORE_RESUME] = "syscore_resume",
	[PHASE_RESUME_NOIRQ] = "dpm_resume_noirq",
	[PHASE_RESUME_EARLY] = "dpm_resume_early",
	[PHASE_RESUME] = "dpm_resume",
	[PHASE_COMPLETE] = "dpm_complete",
	[PHASE_THAW] = "thaw_processes",
};

/* Starts afresh with each attempt. */
struct progress {
	enum suspend_phase phase; /* the last to begin */
	u64 began_ns[NR_SUSPEND_PHASES]; /* 0 once it has ended */
	u64 sleeping_since_ns; /* 0 while it is awake */
	bool stopped_clock;
	u64 longest_stop_ns;
};

struct suspend_tracker {
	GPtrArray *attempts;
	struct suspend_attempt *current;
	struct progress progress;
};

enum suspend_phase suspend_phase_named(const char *action)
{
	for (enum suspend_phase phase = PHASE_ENTER; phase < NR_SUSPEND_PHASES; phase++)
		if (!strcmp(action, suspend_phase_names[phase]))
			return phase;
	return PHASE_OTHER;
}

struct suspend_tracker *suspend_tracker_new(void)
{
	struct suspend_tracker *tracker = g_new0(struct suspend_tracker, 1);

	tracker->attempts = suspend_attempts_new();
	return tracker;
}

void suspend_tracker_free(struct suspend_tracker *tracker)
{
	g_ptr_array_unref(tracker->attempts);
	suspend_attempt_free(tracker->current);
	g_free(tracker);
}

GPtrArray *suspend_tracker_attempts(struct suspend_tracker *tracker)
{
	return tracker->attempts;
}

const struct suspend_attempt *suspend_tracker_current(const struct suspend_tracker *tracker)
{
	return tracker->current;
}

void suspend_tracker_end(struct suspend_tracker *tracker, bool is_over)
{
	struct suspend_attempt *attempt = g_steal_pointer(&tracker->current);
	const struct progress *progress = &tracker->progress;

	if (!attempt)
		return;
	attempt->lacks_end = !is_over;
	/* Once it has begun to freeze, the kernel always ends by thawing. */
	attempt->lost_steps |= is_over && progress->phase >= PHASE_FREEZE &&
			       progress->phase != PHASE_THAW;
	if (progress->sleeping_since_ns ||
	    (progress->stopped_clock && progress->longest_stop_ns < SHORTEST_TIMED_SUSPEND_NS))
		attempt->is_sleep_timed = false;
	g_ptr_array_add(tracker->attempts, attempt);
}

static bool is_hibernating(const struct suspend_attempt *attempt)
{
	return attempt->state == intern("disk");
}

static const char *state_of(enum suspend_phase phase, u32 value)
{
	static const char *const states[] = { NULL, "s2idle", "standby", "mem", "disk" };

	if (phase == PHASE_ENTER || phase == PHASE_MACHINE)
		return value < G_N_ELEMENTS(states) ? states[value] : NULL;
	if (phase >= PHASE_PREPARE && phase <= PHASE_SUSPEND_NOIRQ &&
	    (value == EVENT_FREEZE || value == EVENT_HIBERNATE))
		return "disk";
	return phase == PHASE_CLOCK_FROZEN ? states[SUSPEND_TO_IDLE] : NULL;
}

/* Hibernation prepares its devices twice, and a platform may go back to sleep from a late phase. */
static bool starts_over(const struct suspend_tracker *tracker, enum suspend_phase phase)
{
	return phase == PHASE_ENTER ||
	       (phase <= PHASE_PREPARE && phase <= tracker->progress.phase &&
		!is_hibernating(tracker->current));
}

static void begin_attempt(struct suspend_tracker *tracker, u64 time_ns, enum suspend_phase phase,
			  u32 value)
{
	struct suspend_attempt *attempt = suspend_attempt_new();

	suspend_tracker_end(tracker, true);
	tracker->current = attempt;
	tracker->progress = (struct progress){ 0 };
	attempt->start_ns = time_ns;
	attempt->state = intern(state_of(phase, value));
	attempt->lacks_start = phase != PHASE_ENTER &&
			       !(phase == PHASE_PREPARE && value == EVENT_FREEZE);
}

static void note_stopped_clock(struct progress *progress, u64 length_ns)
{
	progress->stopped_clock = true;
	progress->longest_stop_ns = MAX(progress->longest_stop_ns, length_ns);
}

static void fall_asleep(struct suspend_tracker *tracker, u64 time_ns, u32 state)
{
	struct suspend_attempt *attempt = tracker->current;
	struct progress *progress = &tracker->progress;

	if (!attempt->asleep_ns) {
		attempt->asleep_ns = time_ns;
		attempt->is_sleep_timed = true;
	}
	attempt->rounds += state == SUSPEND_TO_IDLE;
	progress->sleeping_since_ns = time_ns;
	for (guint i = 0; i < attempt->sources->len; i++)
		g_array_index(attempt->sources, struct attempt_source, i).woke_ns = 0;
}

static void wake(struct suspend_tracker *tracker, u64 time_ns)
{
	struct suspend_attempt *attempt = tracker->current;
	struct progress *progress = &tracker->progress;
	const u64 length_ns = time_ns - progress->sleeping_since_ns;

	if (!progress->sleeping_since_ns)
		return;
	progress->sleeping_since_ns = 0;
	attempt->slept_ns += length_ns;
	attempt->turned_ns = time_ns;
	if (!attempt->rounds)
		note_stopped_clock(progress, length_ns);
}

static void begin_phase(struct suspend_tracker *tracker, u64 time_ns, enum suspend_phase phase,
			u32 value)
{
	struct suspend_attempt *attempt = tracker->current;
	struct progress *progress = &tracker->progress;

	progress->phase = phase;
	progress->began_ns[phase] = time_ns;
	if (phase <= PHASE_MACHINE) {
		attempt->last_phase = intern(suspend_phase_names[phase]);
		attempt->turned_ns = 0;
	}
	if (phase == PHASE_MACHINE)
		fall_asleep(tracker, time_ns, value);
	if (phase < PHASE_RESUME_NOIRQ)
		return;
	wake(tracker, time_ns);
	attempt->turned_ns = attempt->turned_ns ?: time_ns;
	/* A machine that was restored from its image never sees the thaw after making that image. */
	if (is_hibernating(attempt) && (value == EVENT_THAW || value == EVENT_RECOVER))
		attempt->asleep_ns = 0;
	if (phase == PHASE_THAW && progress->began_ns[PHASE_FREEZE])
		attempt->freezing_ns = time_ns - progress->began_ns[PHASE_FREEZE];
}

static void add_phase_time(GArray *phases, enum suspend_phase phase, u64 length_ns)
{
	const char *name = intern(suspend_phase_names[phase]);

	for (guint i = 0; i < phases->len; i++) {
		struct attempt_phase *known = &g_array_index(phases, struct attempt_phase, i);

		if (known->name == name) {
			known->time_ns += length_ns;
			known->count++;
			return;
		}
	}
	g_array_append_vals(phases, &(struct attempt_phase){ name, length_ns, 1 }, 1);
}

/* The clock makes up for a suspend to RAM only as the system core resumes. */
static void end_phase(struct suspend_tracker *tracker, u64 time_ns, enum suspend_phase phase,
		      u32 value)
{
	struct suspend_attempt *attempt = tracker->current;
	struct progress *progress = &tracker->progress;
	const u64 began_ns = progress->began_ns[phase];

	progress->began_ns[phase] = 0;
	if (began_ns)
		add_phase_time(attempt->phases, phase, time_ns - began_ns);
	if (phase == PHASE_SYNC && progress->phase == PHASE_SYNC) {
		attempt->last_phase = intern(suspend_phase_names[PHASE_ENTER]);
	} else if (phase == PHASE_FREEZE) {
		attempt->frozen_ns = time_ns;
		attempt->freezing_ns = began_ns ? time_ns - began_ns : 0;
	} else if (phase == PHASE_MACHINE && !began_ns) {
		attempt->asleep_ns = attempt->asleep_ns ?: time_ns;
		attempt->is_sleep_timed = false;
	} else if (phase == PHASE_CORE_RESUME ||
		   (phase == PHASE_MACHINE && value == SUSPEND_TO_IDLE)) {
		wake(tracker, time_ns);
	} else if (phase == PHASE_CLOCK_FROZEN) {
		note_stopped_clock(progress, began_ns ? time_ns - began_ns : 0);
		suspend_tracker_wakeups(tracker, 1);
	} else if (phase == PHASE_THAW) {
		progress->phase = phase;
		suspend_tracker_end(tracker, true);
	}
}

void suspend_tracker_phase(struct suspend_tracker *tracker, u64 time_ns, enum suspend_phase phase,
			   u32 value, bool begins)
{
	/* A failed freeze ends after its thaw, and other users of the freezer thaw too. */
	const bool may_be_first = begins ? phase != PHASE_THAW : phase == PHASE_MACHINE;

	if (phase == PHASE_OTHER || (!tracker->current && !may_be_first))
		return;
	time_ns = MAX(time_ns, tracker->current ? tracker->current->end_ns : 1);
	if (!tracker->current || (begins && starts_over(tracker, phase)))
		begin_attempt(tracker, time_ns, phase, value);
	tracker->current->end_ns = time_ns;
	if (!tracker->current->state)
		tracker->current->state = intern(state_of(phase, value));
	if (begins)
		begin_phase(tracker, time_ns, phase, value);
	else
		end_phase(tracker, time_ns, phase, value);
}

/* Beyond the slowest, as many again are kept if they failed or never returned. */
static void keep_callback(GArray *callbacks, const struct device_callback *callback)
{
	const struct device_callback *kept = (const void *)callbacks->data;
	guint place = callbacks->len;

	while (place && kept[place - 1].time_ns < callback->time_ns)
		place--;
	g_array_insert_vals(callbacks, place, callback, 1);
	kept = (const void *)callbacks->data;
	for (guint i = callbacks->len; i-- > MAX_SLOW_CALLBACKS;)
		if (i >= 2 * MAX_SLOW_CALLBACKS || !(kept[i].error || kept[i].is_unfinished))
			g_array_remove_index(callbacks, i);
}

void suspend_tracker_callback(struct suspend_tracker *tracker, struct device_callback callback)
{
	struct suspend_attempt *attempt = tracker->current;
	const enum suspend_phase phase = tracker->progress.phase;

	if (!attempt)
		return;
	/* The kernel goes on after these results. */
	if (callback.error > 0 || (phase == PHASE_PREPARE && callback.error == -EAGAIN))
		callback.error = 0;
	callback.phase = intern(suspend_phase_names[phase]);
	if (callback.error && phase >= PHASE_PREPARE && phase <= PHASE_SUSPEND_NOIRQ &&
	    !attempt->refusal.device)
		attempt->refusal = callback;
	keep_callback(attempt->callbacks, &callback);
}

void suspend_tracker_wakeups(struct suspend_tracker *tracker, u64 count)
{
	struct suspend_attempt *attempt = tracker->current;

	if (attempt && attempt->rounds && tracker->progress.sleeping_since_ns) {
		attempt->counts_wakeups = true;
		attempt->wakeups += count;
	}
}

void suspend_tracker_source(struct suspend_tracker *tracker, struct attempt_source source)
{
	GArray *sources = tracker->current ? tracker->current->sources : NULL;

	for (guint i = 0; sources && i < sources->len; i++) {
		struct attempt_source *known = &g_array_index(sources, struct attempt_source, i);

		if (known->name != source.name)
			continue;
		known->driver = known->driver ?: source.driver;
		known->activated_ns = known->activated_ns ?: source.activated_ns;
		known->woke_ns = known->woke_ns ?: source.woke_ns;
		known->was_active |= source.was_active;
		known->was_counted |= source.was_counted;
		return;
	}
	if (sources && sources->len < MAX_ATTEMPT_SOURCES &&
	    (source.activated_ns || source.was_active || source.was_counted))
		g_array_append_val(sources, source);
}

void suspend_tracker_activation(struct suspend_tracker *tracker, u64 time_ns, const char *name)
{
	const bool has_slept = tracker->current && tracker->current->asleep_ns;

	suspend_tracker_source(tracker, (struct attempt_source){
						.name = name,
						.activated_ns = time_ns,
						.woke_ns = has_slept ? time_ns : 0,
					});
}

void suspend_tracker_loss(struct suspend_tracker *tracker)
{
	if (tracker->current)
		tracker->current->lost_steps = true;
}
