// SPDX-License-Identifier: GPL-2.0
#include "analysis/blame.h"
#include "trace/no_module.h"

#include <fnmatch.h>

#define MAX_NAME_NOTES 12
#define ARMED_TAIL_CALL "(tail call)"

static const char *const kind_names[PWR_NR_KINDS] = {
	[PWR_KIND_HRTIMER] = "hrtimer", [PWR_KIND_WHEEL] = "wheel",	[PWR_KIND_WORK] = "work",
	[PWR_KIND_SLEEP] = "sleep",	[PWR_KIND_TIMERFD] = "timerfd", [PWR_KIND_POSIX] = "posix",
	[PWR_KIND_ITIMER] = "itimer",	[PWR_KIND_TICK] = "tick",
};

/* The system call of an interval timer whose setting was not seen. */
static const char *const setting_calls[PWR_NR_KINDS] = {
	[PWR_KIND_SLEEP] = "sleep",
	[PWR_KIND_TIMERFD] = "timerfd_settime",
	[PWR_KIND_POSIX] = "timer_settime",
	[PWR_KIND_ITIMER] = "setitimer",
};

/* The kernel's timer and workqueue code, and the tracing of it. */
static const char *const timer_code[] = {
	"hrtimer_start*",
	"__hrtimer_start*",
	"hrtimer_sleeper_start*",
	"hrtimer_restart",
	"enqueue_hrtimer",
	"hrtimer_nanosleep*",
	"do_nanosleep",
	"mod_timer",
	"__mod_timer",
	"mod_timer_pending",
	"add_timer",
	"internal_add_timer",
	"add_timer_*",
	"timer_reduce",
	"enqueue_timer",
	"*queue_delayed_work*",
	"*mod_delayed_work*",
	"schedule_delayed_work*",
	"*flush_delayed_work",
	"__queue_work",
	"queue_work_*",
	"kthread_insert_work",
	"kthread_queue_work",
	"trace_*queue_work",
	"*schedule_timeout*",
	"schedule_hrtimeout*",
	"msleep*",
	"usleep_range*",
	"*wait_for_completion*",
	"*wait_for_common*",
	"wait_woken",
	"*down_timeout",
	"*__down_common",
	"alarm_start*",
	"alarm_restart",
	"debug_activate",
	"__traceiter_*",
	"trace_*timer_start*",
	NULL,
};

/* Inline helpers, of which the compiler may leave a copy in any module. */
static const char *const timer_inlines[] = {
	"hrtimer_start",
	"hrtimer_start_expires",
	"hrtimer_restart",
	"schedule_delayed_work",
	"schedule_delayed_work_on",
	"queue_delayed_work",
	"queue_work",
	"schedule_work",
	"mod_delayed_work",
	"usleep_range",
	"fsleep",
	"ssleep",
	NULL,
};

/* If one of these comes first, the arming function left no frame: a tail call, or a trampoline. */
static const char *const not_arming_code[] = {
	"process_one_work",
	"process_scheduled_works",
	"kthread_worker_fn",
	"call_timer_fn",
	"__hrtimer_run_queues",
	"__run_hrtimer",
	"return_to_handler",
	"*_trampoline",
	NULL,
};

/* A driver that waits in these chose the time itself, whichever thread it runs in. */
static const char *const driver_sleeps[] = { "msleep*", "usleep_range*", NULL };

static const char *const scheduler_timers[] = {
	"dl_task_timer", "dl_server_timer", "inactive_task_timer", "hrtick", NULL,
};

/* A site's frames, innermost first: kernel, then user. */
struct stack {
	const struct location *frames[2 * SITE_MAX_FRAMES];
	bool checked[2 * SITE_MAX_FRAMES];
	u32 count;
	u32 nr_kernel;
};

static bool is_one_of(const char *name, const char *const *patterns)
{
	for (; *patterns; patterns++)
		if (!fnmatch(*patterns, name, 0))
			return true;
	return false;
}

static bool is_built_in(const struct location *location, const char *const *patterns)
{
	return !strcmp(location->module, "kernel") && is_one_of(location->function, patterns);
}

void note_unnamed(GPtrArray *notes, const struct location *location)
{
	if (!notes || !location->why_unnamed)
		return;
	if (notes->len < MAX_NAME_NOTES)
		note(notes, "%s: %s.", location->module, location->why_unnamed);
	else
		note(notes, "More addresses have no name.");
}

static void look_up_stack(struct symbols *symbols, const struct site *site, struct stack *stack)
{
	stack->count = 0;
	for (u32 i = 0; i < site->kernel.count; i++) {
		stack->checked[stack->count] = i < site->kernel.checked;
		stack->frames[stack->count++] = symbols_kernel(symbols, site->kernel.addresses[i],
							       site->time_ns, true);
	}
	stack->nr_kernel = stack->count;
	for (u32 i = 0; i < site->user.count; i++) {
		stack->checked[stack->count] = i < site->user.checked;
		stack->frames[stack->count++] = symbols_user(symbols, site->pid,
							     site->user.addresses[i], site->time_ns,
							     i > 0);
	}
}

static u32 first_outside_timer_code(const struct stack *stack)
{
	u32 i = 0;

	while (i < stack->nr_kernel && (is_built_in(stack->frames[i], timer_code) ||
					is_one_of(stack->frames[i]->function, timer_inlines)))
		i++;
	return i;
}

static u32 first_outside_libc(const struct stack *stack)
{
	u32 i = stack->nr_kernel;

	while (i < stack->count && stack->frames[i]->in_libc)
		i++;
	return i;
}

static bool sleeps_in_driver(const struct stack *stack)
{
	for (u32 i = first_outside_timer_code(stack); i-- > 0;)
		if (is_built_in(stack->frames[i], driver_sleeps))
			return true;
	return false;
}

/*
 * No call returns to its function's second byte. Either an import did not know the offset, or the
 * module has put back the frame of a function that made a tail call.
 */
static bool has_no_offset(const struct location *location)
{
	return location->offset == 1;
}

static char *describe_place(const struct location *location)
{
	g_autofree char *file = NULL;

	if (!location->file && has_no_offset(location))
		return g_strdup(location->function);
	if (!location->file)
		return g_strdup_printf("%s+0x%llx", location->function, location->offset);
	file = g_path_get_basename(location->file);
	return g_strdup_printf("%s:%u", file, location->line);
}

static void append_frame(GString *text, const struct location *location, bool checked)
{
	gsize start = text->len;

	g_string_append(text, location->function);
	if (strcmp(location->module, "kernel") != 0)
		g_string_append_printf(text, " [%s]", location->module);
	if (location->file && !(location->in_kernel && has_no_offset(location)))
		g_string_append_printf(text, " %s:%u", location->file, location->line);
	if (!checked)
		g_string_append(text, " (at first sight)");
	g_strdelimit(text->str + start, "\n", ' ');
}

/* The frames inside the kernel's timer code are the same for every site, and are left out. */
static const char *describe_stack(const struct stack *stack, u32 first)
{
	g_autoptr(GString) text = g_string_new(NULL);

	for (u32 i = first; i < stack->count; i++) {
		if (text->len)
			g_string_append_c(text, '\n');
		append_frame(text, stack->frames[i], stack->checked[i]);
	}
	return text->len ? intern(text->str) : NULL;
}

static void set_armed_by(struct cause *cause, const struct location *location, GPtrArray *notes)
{
	g_autofree char *place = describe_place(location);

	cause->armed_by = location->function;
	cause->armed_at = intern(place);
	note_unnamed(notes, location);
}

static void blame_user_timer(const struct site *site, const struct stack *stack,
			     struct cause *cause, GPtrArray *notes)
{
	u32 caller = first_outside_libc(stack);

	cause->reason = REASON_USER_TIMER;
	cause->object = *site->syscall ? site->syscall : intern(setting_calls[site->kind]);
	cause->stack = describe_stack(stack, stack->count > stack->nr_kernel ?
						     stack->nr_kernel :
						     first_outside_timer_code(stack));
	if (caller < stack->count) {
		set_armed_by(cause, stack->frames[caller], notes);
		cause->module = stack->frames[caller]->module;
	} else if (notes && site->flags & PWR_SITE_COMPAT) {
		note(notes, "The stacks of 32-bit programs are not unwound.");
	} else if (caller > stack->nr_kernel) {
		note_unnamed(notes, stack->frames[caller - 1]);
	}
}

static const struct location *kernel_arming_frame(const struct stack *stack)
{
	u32 caller = first_outside_timer_code(stack);

	if (caller == stack->nr_kernel || is_built_in(stack->frames[caller], not_arming_code))
		return NULL;
	return stack->frames[caller];
}

/* A sleep has no callback of its own, so its object is the function that sleeps. */
static void blame_kernel_sleep(const struct stack *stack, struct cause *cause, GPtrArray *notes)
{
	const struct location *caller = kernel_arming_frame(stack);

	cause->stack = describe_stack(stack, first_outside_timer_code(stack));
	cause->object = cause->owner ? cause->owner : intern("sleep");
	if (!caller)
		return;
	set_armed_by(cause, caller, notes);
	cause->object = caller->function;
	cause->module = caller->module;
}

static void blame_callback(const struct result *result, const struct location *callback,
			   const struct site *site, const struct stack *stack, struct cause *cause,
			   GPtrArray *notes)
{
	const struct location *caller = kernel_arming_frame(stack);

	note_unnamed(notes, callback);
	cause->object = callback->function;
	cause->module = callback->module;
	cause->owner = callback->module;
	if (callback->file && !(callback->inlined && *callback->inlined)) {
		g_autofree char *place = describe_place(callback);

		cause->code_at = intern(place);
	}
	if (site->owner) {
		cause->instance = intern(site->owner->name);
		cause->instance_kind = site->owner->kind;
	}
	cause->stack = describe_stack(stack, first_outside_timer_code(stack));
	if (caller) {
		set_armed_by(cause, caller, notes);
		if (has_no_offset(caller) && !result_is_import(result))
			cause->armed_at = intern(ARMED_TAIL_CALL);
	} else if (site->flags & PWR_SITE_BY_ITSELF) {
		cause->armed_by = callback->function;
		cause->armed_at = intern(ARMED_TAIL_CALL);
	}
}

static const char *why_no_arming(const struct site *site)
{
	if (!site || site->flags & PWR_SITE_CROWDED)
		return ARMED_NO_ROOM;
	/* With remember=1, even an arming that the capture did not see has a stack. */
	if (site->kernel.count)
		return ARMED_NO_STACK;
	if ((site->flags & PWR_SITE_UNMAPPED) == PWR_SITE_UNMAPPED)
		return ARMED_MAP_FULL;
	return site->flags & PWR_SITE_UNSEEN ? ARMED_UNSEEN : ARMED_NO_STACK;
}

static bool is_readers(const struct result *result, const struct site *site)
{
	return result_is_reader(result, site->pid);
}

static void blame_known_site(const struct result *result, struct symbols *symbols,
			     struct site *site, struct timer_site *timer, struct cause *cause,
			     GPtrArray *notes)
{
	struct stack stack;

	if (site->shared_id)
		symbols_unwind_shared(symbols, site, result_site(result, site->shared_id));
	symbols_unwind(symbols, site);
	look_up_stack(symbols, site, &stack);
	timer->kind = kind_names[site->kind];
	timer->is_tick = site->kind == PWR_KIND_TICK;
	timer->has_thread = pwr_kind_belongs_to_thread(site->kind);

	if (!timer->has_thread) {
		const struct location *callback = symbols_kernel(symbols, site->callback,
								 site->time_ns, false);

		blame_callback(result, callback, site, &stack, cause, notes);
		timer->is_scheduler = is_built_in(callback, scheduler_timers);
		if (timer->is_tick)
			cause->reason = REASON_TICK;
		return;
	}
	cause->owner = *site->comm ? site->comm : NULL;
	if (site->kind != PWR_KIND_SLEEP ||
	    (site->flags & PWR_SITE_USER && !sleeps_in_driver(&stack)))
		blame_user_timer(site, &stack, cause, notes);
	else
		blame_kernel_sleep(&stack, cause, notes);
	if (is_readers(result, site))
		cause->reason = REASON_SELF;
}

void blame_site(const struct result *result, struct symbols *symbols, struct site *site,
		struct timer_site *timer, struct cause *cause, GPtrArray *notes)
{
	*cause = (struct cause){
		.reason = REASON_KERNEL_TIMER,
		.object = intern("(other)"),
	};
	timer->site = site;
	if (site)
		blame_known_site(result, symbols, site, timer, cause,
				 is_readers(result, site) ? NULL : notes);
	if (!cause->armed_by && !timer->is_tick)
		cause->armed_at = intern(why_no_arming(site));
}

bool lacks_early_armer(const struct cause *cause)
{
	/* A callback's owner is its module. A sleep's is a thread, and it is never remembered. */
	return cause->reason == REASON_KERNEL_TIMER && cause->module &&
	       cause->owner == cause->module && !g_strcmp0(cause->armed_at, ARMED_UNSEEN);
}

void note_remember(const struct result *result, GPtrArray *notes)
{
	if (result_is_import(result) || result_had_no_module(result))
		return;
	if (result->header.has & TRACE_HAS_REMEMBERED)
		note(notes,
		     "Some kernel timers have no armed_by in spite of remember=1: they were armed before the module was loaded, or it had no room for them. Set the device up again, or load the module from the initramfs.");
	else
		note(notes,
		     "Some kernel timers were armed before the capture, and have no armed_by. To get it, load the module with remember=1 before the device is set up.");
}
