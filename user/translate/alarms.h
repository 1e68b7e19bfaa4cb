/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Alarm timers. A trace gives them all one callback, a wrapper, where the module reads the function
 * inside it. That function decides the kind of the timer, so it is inferred here.
 */
#ifndef PWR_TRANSLATE_ALARMS_H
#define PWR_TRANSLATE_ALARMS_H

#include "translate/ftrace_record.h"
#include "translate/functions.h"

/*
 * The function inside the wrapper of a start or an expiry, or the wrapper itself for a driver's
 * alarm. earlier is the last callback at the timer's address, or NULL.
 */
const struct kernel_function *alarm_function(struct functions *functions,
					     const struct ftrace_record *record,
					     const struct kernel_function *earlier);

#endif
