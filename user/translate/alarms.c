// SPDX-License-Identifier: GPL-2.0
#include "translate/alarms.h"

#include <pwrtrace/timer_callbacks.h>

static bool is_armed_in(const struct pwr_timer_callback *callback, const struct kernel_stack *stack)
{
	for (size_t i = 0; i < G_N_ELEMENTS(callback->alarm_armed_in); i++)
		if (callback->alarm_armed_in[i] &&
		    kernel_stack_has(stack, callback->alarm_armed_in[i]))
			return true;
	return false;
}

const struct kernel_function *alarm_function(struct functions *functions,
					     const struct ftrace_record *record,
					     const struct kernel_function *earlier)
{
	const struct kernel_stack *stack = record->type == FT_TIMER_START ? record->stack : NULL;
	const char *likeliest = NULL;

	for (const struct pwr_timer_callback *callback = pwr_timer_callbacks(); callback->name;
	     callback++) {
		if (is_armed_in(callback, stack))
			return functions_find(functions, callback->name);
		/* Android's alarm manager and systemd both set their alarms with a timerfd. */
		if (callback->alarm_armed_in[0] && callback->role == PWR_KIND_TIMERFD)
			likeliest = callback->name;
	}
	/* In a thread, a stack with none of those calls is a driver's. Elsewhere it is a restart. */
	if (stack && record->context == FT_IN_TASK)
		return record->function;
	if (earlier && (earlier->wraps_alarm || earlier->in_alarm))
		return earlier;
	return stack ? record->function : functions_find(functions, likeliest);
}
