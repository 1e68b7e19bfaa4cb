// SPDX-License-Identifier: GPL-2.0
#include "timers/timer_blame.h"

#include <linux/sched/task_stack.h>
#include <linux/unistd.h>

#include "emit.h"
#include "instances/instance_sites.h"
#include "remember/remember.h"
#include "timers/sites.h"
#include "timers/timer_map.h"
#include "timers/timer_view.h"

static __always_inline void set_owner(struct pwr_arming *arming, struct task_struct *task)
{
	struct pwr_site_key *key = &arming->key;

	arming->task = task;
	key->tid = task->pid;
	memcpy(key->comm, task->comm, sizeof(key->comm));
	if (!pwr_is_user_thread(task))
		return;
	key->flags |= PWR_SITE_USER;
	key->syscall = pwr_running_syscall(task);
	if (unlikely(pwr_is_in_compat_call(task)))
		key->flags |= PWR_SITE_COMPAT;
}

/* The site of a timer whose arming is not known. owner may be NULL. */
static noinline u32 unseen_site(struct pwr_cpu *cpu, unsigned long callback, u8 kind, u8 flags,
				struct task_struct *owner)
{
	struct pwr_arming arming = {
		.key = { .callback = callback, .kind = kind, .flags = flags, .syscall = -1 },
	};

	if (owner)
		set_owner(&arming, owner);
	/* The owner of an interval timer waits in some other call than the one that set it. */
	if (kind != PWR_KIND_SLEEP)
		arming.key.syscall = -1;
	return pwr_site_for(cpu, &arming);
}

/* The site of a kernel timer whose arming only remember=1 has seen, or 0. */
static noinline u32 remembered_site(struct pwr_cpu *cpu, const void *timer, unsigned long callback,
				    u8 kind, u8 flags)
{
	struct pwr_arming arming = {
		.key = { .callback = callback,
			 .kind = kind,
			 .flags = flags,
			 .armer = pwr_recall_armer(timer, callback) },
	};

	return arming.key.armer ? pwr_site_for(cpu, &arming) : 0;
}

/* The site flags that say why the map does not know a timer. */
static __always_inline u8 why_unseen(const struct pwr_map_cursor *cursor)
{
	return pwr_map_may_have_dropped(cursor) ? PWR_SITE_UNMAPPED : PWR_SITE_UNSEEN;
}

/* The tick has one site, and needs no map. The probes then know it by cpu->tick_callback. */
static noinline u32 learn_tick(struct pwr_cpu *cpu, unsigned long callback)
{
	cpu->tick_site = unseen_site(cpu, callback, PWR_KIND_TICK, 0, NULL);
	if (cpu->tick_site)
		cpu->tick_callback = callback;
	return cpu->tick_site;
}

static __always_inline bool mapped_site(struct pwr_cpu *cpu, const struct pwr_map_cursor *cursor,
					u32 *site)
{
	*site = cursor->seen & PWR_ID_MASK;
	return cursor->entry && pwr_site_is_live(cpu->sites, *site);
}

/* The same on x86 and arm: setitimer, timer_settime64 and timerfd_settime64. */
#define COMPAT_SETITIMER 104
#define COMPAT_TIMER_SETTIME64 409
#define COMPAT_TIMERFD_SETTIME64 411
#ifdef CONFIG_X86_64
#define NATIVE_ALARM __NR_alarm
#define COMPAT_ALARM 27
#define COMPAT_TIMER_SETTIME 260
#define COMPAT_TIMERFD_SETTIME 325
#else
#define NATIVE_ALARM __NR_setitimer
#define COMPAT_ALARM COMPAT_SETITIMER
#define COMPAT_TIMER_SETTIME 258
#define COMPAT_TIMERFD_SETTIME 353
#endif

/*
 * Whether the program itself is setting a user timer. If not, the kernel is restarting an interval
 * timer, which it does in read() or when it delivers the signal.
 */
static __always_inline bool is_setting_timer(const struct pwr_site_key *key)
{
	static const struct {
		s16 native[2];
		s16 compat[2];
	} setters[PWR_NR_KINDS] = {
		[PWR_KIND_TIMERFD] = { { __NR_timerfd_settime, __NR_timerfd_settime },
				       { COMPAT_TIMERFD_SETTIME, COMPAT_TIMERFD_SETTIME64 } },
		[PWR_KIND_POSIX] = { { __NR_timer_settime, __NR_timer_settime },
				     { COMPAT_TIMER_SETTIME, COMPAT_TIMER_SETTIME64 } },
		[PWR_KIND_ITIMER] = { { __NR_setitimer, NATIVE_ALARM },
				      { COMPAT_SETITIMER, COMPAT_ALARM } },
	};
	const s16 *calls = key->flags & PWR_SITE_COMPAT ? setters[key->kind].compat :
							  setters[key->kind].native;

	return key->flags & PWR_SITE_USER && (key->syscall == calls[0] || key->syscall == calls[1]);
}

/* For an interval timer that the kernel restarts. If it lacked room at first, it tries again. */
static __always_inline u32 site_of_interval(struct pwr_cpu *cpu, const struct pwr_timer_view *view,
					    const struct pwr_map_cursor *cursor)
{
	u8 flags = PWR_SITE_CROWDED;
	u32 site;

	if (!mapped_site(cpu, cursor, &site))
		flags = why_unseen(cursor);
	else if (!pwr_site_lacks_thread(cpu->sites, site))
		return site;
	return unseen_site(cpu, view->callback, view->kind, flags, current);
}

/* For work that queues itself: the site of whoever started it, or 0. */
static __always_inline u32 inherited_site(struct pwr_cpu *cpu, const struct pwr_timer_view *view,
					  const struct pwr_map_cursor *cursor)
{
	u32 site;

	if (mapped_site(cpu, cursor, &site) &&
	    pwr_site_callback(cpu->sites, pwr_shared_site(cpu->sites, site)) == view->callback)
		return site;
	return remembered_site(cpu, view->timer, view->callback, view->kind,
			       view->flags | PWR_SITE_UNSEEN);
}

static __always_inline u32 site_of_kernel_arming(struct pwr_cpu *cpu,
						 const struct pwr_timer_view *view,
						 const struct pwr_map_cursor *cursor,
						 struct pwr_arming *arming)
{
	if (!in_task()) {
		arming->key.flags |= PWR_SITE_IN_IRQ;
	} else {
		const u32 site = view->in_own_work ? inherited_site(cpu, view, cursor) : 0;

		if (site)
			return pwr_instance_site(cpu, view->timer, cursor, site, PWR_USE_REPEAT);
		if (view->in_own_work)
			arming->key.flags |= PWR_SITE_BY_ITSELF;
		arming->task = current;
	}
	return pwr_instance_site(cpu, view->timer, cursor, pwr_site_for(cpu, arming),
				 view->flags & PWR_SITE_ON_WHEEL ? PWR_USE_ARM_WHEEL :
								   PWR_USE_ARM_HRTIMER);
}

static __always_inline u32 site_of_arming(struct pwr_cpu *cpu, const struct pwr_timer_view *view,
					  const struct pwr_map_cursor *cursor, const void *anchor,
					  u64 slack_ns)
{
	struct pwr_arming arming = {
		.key = { .callback = view->callback, .kind = view->kind, .flags = view->flags },
		.anchor = anchor,
		.slack_ns = slack_ns,
	};
	struct pwr_site_key *key = &arming.key;

	if (!pwr_kind_belongs_to_thread(view->kind))
		return site_of_kernel_arming(cpu, view, cursor, &arming);
	if (!in_task()) {
		key->flags |= PWR_SITE_IN_IRQ;
	} else {
		set_owner(&arming, current);
		if (view->kind != PWR_KIND_SLEEP && !is_setting_timer(key))
			return site_of_interval(cpu, view, cursor);
		/* Outside a system call, the user stack has nothing to do with the timer. */
		if ((key->flags & (PWR_SITE_USER | PWR_SITE_COMPAT)) == PWR_SITE_USER &&
		    key->syscall >= 0) {
			struct pt_regs *regs = task_pt_regs(current);

			key->exec_id = current->self_exec_id;
			key->user_ip = instruction_pointer(regs);
			key->user_sp = user_stack_pointer(regs);
			key->user_link = pwr_user_link_register(regs);
		}
	}
	return pwr_site_for(cpu, &arming);
}

static __always_inline u32 map_restart(struct pwr_cpu *cpu, const void *timer,
				       const struct pwr_map_cursor *cursor, u32 site)
{
	/* This spares the usual interval timer of a program, which has a site of its own. */
	if (site & PWR_THREAD_SITE_BIT ||
	    pwr_kind_has_instances(pwr_tag_kind(READ_ONCE(cpu->sites->tags[PWR_SITE_SLOT(site)]))))
		site = pwr_instance_site(cpu, timer, cursor, site, PWR_USE_REPEAT);
	return pwr_map_arming(cpu, cursor, site);
}

/*
 * The expiry on this CPU that is re-arming timer, if any. A callback may also free its timer and
 * arm a new one at the same address. If that has another function, it is no restart.
 */
static __always_inline struct pwr_expiry *expiry_of(struct pwr_cpu *cpu, const void *timer,
						    unsigned long function)
{
	struct pwr_expiry *expiry;

	if (in_task())
		return NULL;
	expiry = pwr_current_expiry(cpu);
	return expiry->timer == timer && expiry->function == function ? expiry : NULL;
}

static noinline u32 arm_hrtimer(struct pwr_cpu *cpu, struct hrtimer *timer, const void *anchor)
{
	struct pwr_map_cursor cursor = pwr_map_find(cpu->timer_map, timer);
	struct pwr_timer_view view = pwr_view_hrtimer(cpu, timer);

	if (unlikely(view.kind == PWR_KIND_TICK))
		return learn_tick(cpu, view.callback);
	return pwr_map_arming(cpu, &cursor,
			      site_of_arming(cpu, &view, &cursor, anchor,
					     hrtimer_get_expires(timer) -
						     hrtimer_get_softexpires(timer)));
}

static noinline u32 restart_hrtimer(struct pwr_cpu *cpu, struct hrtimer *timer, const void *anchor,
				    u32 site)
{
	struct pwr_map_cursor cursor;

	if (unlikely(!pwr_site_is_live(cpu->sites, site)))
		return arm_hrtimer(cpu, timer, anchor);
	cursor = pwr_map_find(cpu->timer_map, timer);
	return map_restart(cpu, timer, &cursor, site);
}

u32 pwr_blame_any_hrtimer_arm(struct pwr_cpu *cpu, struct hrtimer *timer, const void *anchor)
{
	const struct pwr_expiry *expiry = expiry_of(cpu, timer, pwr_hrtimer_function(timer));

	/* HRTIMER_RESTART takes effect after the callback's exit was traced. */
	if (expiry && hrtimer_callback_running(timer))
		return restart_hrtimer(cpu, timer, anchor, expiry->site);
	return arm_hrtimer(cpu, timer, anchor);
}

u32 pwr_blame_wheel_arm(struct pwr_cpu *cpu, struct timer_list *timer, const void *anchor)
{
	struct pwr_map_cursor cursor = pwr_map_find(cpu->timer_map, timer);
	struct pwr_expiry *expiry = expiry_of(cpu, timer, (unsigned long)timer->function);
	struct pwr_timer_view view;

	if (expiry && expiry->running && pwr_site_is_live(cpu->sites, expiry->site))
		return map_restart(cpu, timer, &cursor, expiry->site);
	view = pwr_view_wheel(cpu, timer);
	return pwr_map_arming(cpu, &cursor, site_of_arming(cpu, &view, &cursor, anchor, 0));
}

void pwr_blame_work_queued(struct pwr_cpu *cpu, struct timer_list *timer, unsigned long function,
			   u32 timer_flags, const void *anchor)
{
	const struct pwr_expiry *expiry = pwr_current_expiry(cpu);
	struct pwr_map_cursor cursor;
	struct pwr_timer_view view;

	/* Its own timer queues the work at every expiry, for whoever armed that. */
	if (expiry->running && expiry->timer == timer)
		return;
	cursor = pwr_map_find(cpu->timer_map, timer);
	view = pwr_view_wheel_as(cpu, timer, function, timer_flags);
	if (view.kind == PWR_KIND_WORK)
		pwr_map_remember(&cursor, site_of_arming(cpu, &view, &cursor, anchor, 0));
}

static u32 cancel_unseen(struct pwr_cpu *cpu, struct pwr_timer_view view)
{
	struct pwr_map_cursor cursor = pwr_map_find(cpu->timer_map, view.timer);
	bool by_owner = pwr_kind_belongs_to_thread(view.kind) && in_task();

	if (view.kind == PWR_KIND_TICK)
		return learn_tick(cpu, view.callback);
	view.flags |= why_unseen(&cursor);
	pwr_map_remove(&cursor);
	return remembered_site(cpu, view.timer, view.callback, view.kind, view.flags) ?:
		       unseen_site(cpu, view.callback, view.kind, view.flags,
				   by_owner ? current : NULL);
}

u32 pwr_blame_hrtimer_cancel(struct pwr_cpu *cpu, struct hrtimer *timer)
{
	u32 site;

	return pwr_settle_timer(cpu, timer, &site) ?
		       site :
		       cancel_unseen(cpu, pwr_view_hrtimer(cpu, timer));
}

u32 pwr_blame_wheel_cancel(struct pwr_cpu *cpu, struct timer_list *timer)
{
	u32 site;

	return pwr_settle_timer(cpu, timer, &site) ? site :
						     cancel_unseen(cpu, pwr_view_wheel(cpu, timer));
}

static noinline void expire_unseen(struct pwr_cpu *cpu, struct pwr_expiry *expiry,
				   struct pwr_timer_view view)
{
	struct pwr_map_cursor cursor = pwr_map_find(cpu->timer_map, view.timer);

	if (view.kind == PWR_KIND_TICK) {
		expiry->site = learn_tick(cpu, view.callback);
		return;
	}
	view.flags |= why_unseen(&cursor);
	expiry->site = remembered_site(cpu, view.timer, view.callback, view.kind, view.flags) ?:
			       unseen_site(cpu, view.callback, view.kind, view.flags, NULL);
	if (pwr_kind_has_instances(view.kind))
		expiry->site = pwr_instance_site(cpu, view.timer, &cursor, expiry->site,
						 PWR_USE_REPEAT);
	expiry->ownerless = pwr_kind_belongs_to_thread(view.kind);
	expiry->callback = view.callback;
	expiry->kind = view.kind;
	expiry->site_flags = view.flags;

	/*
	 * If this work queues itself again, it must find this site in the map. It would otherwise
	 * get a new site, and seem to have been queued first by its own function. Any kernel timer
	 * keeps its instance site the same way.
	 */
	if (pwr_kind_has_instances(view.kind))
		pwr_map_remember(&cursor, expiry->site);
	else
		pwr_map_remove(&cursor);
}

void pwr_blame_hrtimer_expiry(struct pwr_cpu *cpu, struct pwr_expiry *expiry, struct hrtimer *timer)
{
	if (unlikely(!pwr_settle_timer(cpu, timer, &expiry->site)))
		expire_unseen(cpu, expiry, pwr_view_hrtimer(cpu, timer));
}

void pwr_blame_wheel_expiry(struct pwr_cpu *cpu, struct pwr_expiry *expiry,
			    struct timer_list *timer)
{
	if (unlikely(!pwr_settle_timer(cpu, timer, &expiry->site)))
		expire_unseen(cpu, expiry, pwr_view_wheel(cpu, timer));
}

void pwr_blame_woken(struct pwr_cpu *cpu, struct pwr_expiry *expiry, struct task_struct *task)
{
	expiry->ownerless = false;
	expiry->site = unseen_site(cpu, expiry->callback, expiry->kind, expiry->site_flags, task);
	pwr_emit_untimed(cpu, PWR_REC_TIMER_OWNER, expiry->site);
	pwr_emit_untimed(cpu, PWR_REC_WAKING, task->pid);
}

void pwr_blame_settle(struct pwr_cpu *cpu, const void *timer)
{
	u32 site;

	pwr_settle_timer(cpu, timer, &site);
}

void pwr_blame_forget(struct pwr_cpu *cpu, const void *timer)
{
	struct pwr_map_cursor cursor = pwr_map_find(cpu->timer_map, timer);

	pwr_map_remove(&cursor);
}
