// SPDX-License-Identifier: GPL-2.0
/* The steps of a system suspend: its phases, the devices' callbacks and the wakeup sources. */
#include <linux/device.h>
#include <linux/hash.h>
#include <linux/pm_wakeup.h>
#include <linux/slab.h>
#include <linux/suspend.h>
#include <pwrtrace/suspends.h>
#include <trace/events/power.h>

#include "emit.h"
#include "sources/source.h"

#ifdef CONFIG_PM_SLEEP

#define CALLBACK_SLOT_BITS 10
#define CALLBACK_SLOTS_TRIED 32
#define MAX_WAKEUP_SOURCES 4096

struct step {
	enum pwr_suspend_step kind;
	const char *name;
	const char *driver; /* or NULL */
	s32 number;
	u64 amount;
	bool is_repeated; /* an attempt may have any number of these */
};

/* A callback starts and ends in one thread, which owns the slot meanwhile. */
struct running_callback {
	struct device *device;
	u64 start_ns;
};

struct pwr_suspend_attempt {
	bool is_suspending;
	bool has_slept;
	bool lacks_timekeeping; /* steps then take the time of the one before */
	ktime_t began;
	u64 wakeups_before_round;
	atomic_t clock_restarts;
	atomic_t dropped;
	struct running_callback callbacks[1 << CALLBACK_SLOT_BITS];
};

static struct pwr_suspend_attempt *attempt_of(void *data)
{
	return pwr_this_cpu(data)->capture->suspend_attempt;
}

/*
 * The reader is frozen and takes nothing out of the lane. So repeated steps stop at half of it,
 * which leaves room for the phases that give the outcome.
 */
static bool reserve(struct pwr_cpu *cpu, const struct step *step, u64 *now, unsigned int words)
{
	struct pwr_lane *lane = &cpu->lanes[PWR_LANE_SITES];

	if (step->is_repeated && pwr_lane_backlog(lane) >= lane->size / 2) {
		lane->status->lost++;
		return false;
	}
	return pwr_reserve(cpu, lane, now, words);
}

static void write_step(struct pwr_cpu *cpu, const struct step *step)
{
	struct pwr_suspend_attempt *attempt = cpu->capture->suspend_attempt;
	struct pwr_lane *lane = &cpu->lanes[PWR_LANE_SITES];
	const char *name = step->name ?: "", *driver = step->driver ?: "";
	const size_t name_bytes = strnlen(name, PWR_SUSPEND_NAME_LEN - 1);
	const size_t driver_bytes = strnlen(driver, PWR_SUSPEND_NAME_LEN - 1);
	const unsigned int words = PWR_WORDS(struct pwr_suspend_record) +
				   DIV_ROUND_UP(name_bytes + driver_bytes + 2, sizeof(u64));
	struct pwr_suspend_record *record;
	u64 now = READ_ONCE(attempt->lacks_timekeeping) ? lane->time_ns : pwr_now();

	if (!reserve(cpu, step, &now, words)) {
		atomic_inc(&attempt->dropped);
		return;
	}
	memset(lane->at, 0, words * sizeof(u64));
	record = (struct pwr_suspend_record *)lane->at;
	record->amount = step->amount;
	record->number = step->number;
	record->dropped = atomic_read(&attempt->dropped);
	memcpy(record->text, name, name_bytes);
	memcpy(record->text + name_bytes + 1, driver, driver_bytes);
	pwr_lane_commit(lane, now, PWR_REC_SUSPEND_STEP, step->kind << PWR_ID_BITS | words, words);
}

/* The device may be NULL. With interrupts masked, its driver's module cannot be freed. */
static void record_step(void *data, struct step *step, const struct device *device)
{
	unsigned long flags;
	struct pwr_cpu *cpu = pwr_enter(data, &flags);

	if (!cpu)
		return;
	if (device)
		step->driver = dev_driver_string(device);
	write_step(cpu, step);
	pwr_leave(flags);
}

/* The source's own entry in sysfs holds a reference to the device, which is its parent. */
static const struct device *driven_device_of(const struct wakeup_source *source)
{
	const struct device *entry = READ_ONCE(source->dev);

	return entry && entry->parent && READ_ONCE(entry->parent->driver) ? entry->parent : NULL;
}

/*
 * The kernel raises wakeup_count for an event that aborts a suspend, even if that event came
 * before the attempt began. Only the counts can then tell which source it was.
 */
static void record_sources(void *data, ktime_t changed_since)
{
	const int lock = wakeup_sources_read_lock();
	struct wakeup_source *source = wakeup_sources_walk_start();

	/* Older kernels give the head of an empty list as if it were a source. */
	if (source && list_empty(&source->entry))
		source = NULL;
	for (int i = 0; source && i < MAX_WAKEUP_SOURCES;
	     i++, source = wakeup_sources_walk_next(source)) {
		struct step step = {
			.kind = source->active ? PWR_STEP_SOURCE_ACTIVE : PWR_STEP_SOURCE_IDLE,
			.name = source->name,
			.number = source->id,
			.amount = READ_ONCE(source->wakeup_count),
			.is_repeated = true,
		};

		if (source->active || step.amount || READ_ONCE(source->last_time) >= changed_since)
			record_step(data, &step, driven_device_of(source));
	}
	wakeup_sources_read_unlock(lock);
}

/* An idle state that is entered with the clock stopped traces no idle exit. */
static u64 count_wakeups(const struct pwr_capture *capture)
{
	u64 wakeups = (u32)atomic_read(&capture->suspend_attempt->clock_restarts);
	unsigned int cpu;

	for_each_online_cpu(cpu)
		wakeups += READ_ONCE(capture->status[cpu].idle_exits);
	return wakeups;
}

static void follow_round(void *data, struct step *step, bool start)
{
	struct pwr_suspend_attempt *attempt = attempt_of(data);
	const u64 wakeups = count_wakeups(pwr_this_cpu(data)->capture);

	step->is_repeated = attempt->has_slept;
	if (start) {
		attempt->wakeups_before_round = wakeups;
	} else if (attempt->is_suspending) {
		step->amount = wakeups - attempt->wakeups_before_round;
		attempt->has_slept = true;
	}
}

/* The kernel keeps the waking interrupt only until the next attempt, so the reader must hurry. */
static void end_attempt(void *data, struct step *step)
{
	struct pwr_suspend_attempt *attempt = attempt_of(data);
	struct pwr_cpu *cpu;
	unsigned long flags;

	record_sources(data, attempt->began);
	WRITE_ONCE(attempt->is_suspending, false);
	cpu = pwr_enter(data, &flags);
	if (!cpu)
		return;
	write_step(cpu, step);
	pwr_urge_reader(cpu);
	pwr_leave(flags);
}

/*
 * A kernel that reads the TSC inline does not hold its clock still while timekeeping is suspended.
 * The time after the sleep may then be ahead of what the clock is set to, and of every later step.
 */
static void follow_timekeeping(struct pwr_suspend_attempt *attempt, const char *action, int value,
			       bool start)
{
	if (start && value != (int __force)PM_SUSPEND_TO_IDLE && !strcmp(action, "machine_suspend"))
		WRITE_ONCE(attempt->lacks_timekeeping, true);
	else if (!strcmp(action, start ? "dpm_resume_noirq" : "syscore_resume"))
		WRITE_ONCE(attempt->lacks_timekeeping, false);
}

static void on_phase(void *data, const char *action, int value, bool start)
{
	struct pwr_suspend_attempt *attempt = attempt_of(data);
	struct step step = {
		.kind = start ? PWR_STEP_PHASE_BEGIN : PWR_STEP_PHASE_END,
		.name = action,
		.number = value,
	};
	const bool is_first = start && !strcmp(action, "suspend_enter");

	follow_timekeeping(attempt, action, value, start);
	if (!strcmp(action, "timekeeping_freeze")) {
		atomic_add(!start, &attempt->clock_restarts);
		return;
	}
	if (!strcmp(action, "CPU_OFF") || !strcmp(action, "CPU_ON"))
		return;
	if (!start && !strcmp(action, "thaw_processes")) {
		end_attempt(data, &step);
		return;
	}
	if (value == (int __force)PM_SUSPEND_TO_IDLE && !strcmp(action, "machine_suspend"))
		follow_round(data, &step, start);
	/* Hibernation traces nothing before its devices are prepared. */
	if (is_first || (start && !attempt->is_suspending && !strcmp(action, "dpm_prepare"))) {
		attempt->began = ktime_get_mono_fast_ns();
		attempt->has_slept = false;
		WRITE_ONCE(attempt->is_suspending, true);
	}
	record_step(data, &step, NULL);
	if (is_first)
		record_sources(data, KTIME_MAX);
}

static struct running_callback *slot_at(struct pwr_suspend_attempt *attempt,
					const struct device *device, unsigned int tries)
{
	return &attempt->callbacks[(hash_ptr(device, CALLBACK_SLOT_BITS) + tries) %
				   ARRAY_SIZE(attempt->callbacks)];
}

static void on_callback_start(void *data, struct device *device, const char *operations, int event)
{
	struct pwr_suspend_attempt *attempt = attempt_of(data);

	for (unsigned int i = 0; i < CALLBACK_SLOTS_TRIED; i++) {
		struct running_callback *slot = slot_at(attempt, device, i);

		if (!cmpxchg(&slot->device, NULL, device)) {
			slot->start_ns = pwr_now();
			return;
		}
	}
	atomic_inc(&attempt->dropped);
}

/* Frees the device's slot. Gives 0 if it has none. */
static u64 callback_ns(struct pwr_suspend_attempt *attempt, const struct device *device)
{
	for (unsigned int i = 0; i < CALLBACK_SLOTS_TRIED; i++) {
		struct running_callback *slot = slot_at(attempt, device, i);

		if (READ_ONCE(slot->device) == device) {
			const s64 ns = pwr_now() - slot->start_ns;

			/* Pairs with the cmpxchg() of the slot's next owner. */
			smp_store_release(&slot->device, NULL);
			return max_t(s64, ns, 0);
		}
	}
	return 0;
}

static void on_callback_end(void *data, struct device *device, int error)
{
	struct step step = {
		.kind = PWR_STEP_CALLBACK,
		.name = dev_name(device),
		.number = error,
		.amount = callback_ns(attempt_of(data), device),
		.is_repeated = error >= 0,
	};

	if (error < 0 || step.amount >= PWR_SLOW_CALLBACK_NS)
		record_step(data, &step, device);
}

static void on_source_activated(void *data, const char *name, unsigned int state)
{
	struct step step = { .kind = PWR_STEP_SOURCE_ACTIVATED, .name = name, .is_repeated = true };

	if (READ_ONCE(attempt_of(data)->is_suspending))
		record_step(data, &step, NULL);
}

static const struct pwr_hook hooks[] = {
	PWR_HOOK(device_pm_callback_end, on_callback_end),
	PWR_HOOK(device_pm_callback_start, on_callback_start),
	PWR_HOOK(wakeup_source_activate, on_source_activated),
	PWR_HOOK(suspend_resume, on_phase),
	{},
};

static int start(struct pwr_capture *capture)
{
	capture->suspend_attempt = kvzalloc(sizeof(*capture->suspend_attempt), GFP_KERNEL);
	if (!capture->suspend_attempt)
		return -ENOMEM;
	record_sources(pwr_probe_data(capture), KTIME_MAX);
	return pwr_hooks_attach(hooks, pwr_probe_data(capture));
}

static void stop(struct pwr_capture *capture)
{
	pwr_hooks_detach(hooks, pwr_probe_data(capture));
}

const struct pwr_source pwr_suspend_source = {
	.needs = PWR_CONFIG_SUSPENDS,
	.start = start,
	.stop = stop,
};
#else
/* Such a kernel cannot suspend. */
const struct pwr_source pwr_suspend_source = {};
#endif
