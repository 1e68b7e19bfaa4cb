/* SPDX-License-Identifier: GPL-2.0 */
/* What was seen of each attempt to suspend the machine. model/suspends/outcome.h judges it. */
#ifndef PWR_TRACE_READINGS_SUSPENDS_H
#define PWR_TRACE_READINGS_SUSPENDS_H

#include "trace/result.h"
#include "trace/writer.h"

#define MAX_SUSPEND_ATTEMPTS 100000
#define MAX_SLOW_CALLBACKS 32
#define MAX_ATTEMPT_SOURCES 64
#define MAX_ATTEMPT_PHASES 64

/* Texts are interned, and NULL where there is none. A time is 0 for what did not happen. */
struct device_callback {
	const char *device; /* its driver, a space and its name */
	const char *phase;
	u64 time_ns;
	s32 error;
	bool is_unfinished; /* the trace ends inside it */
};

struct attempt_source {
	const char *name;
	const char *driver;
	u64 activated_ns; /* first */
	u64 woke_ns; /* its first activation since the machine last fell asleep */
	bool was_active; /* as the attempt began */
	bool was_counted; /* the kernel raised its wakeup_count */
};

/* A phase may run several times in an attempt, as machine_suspend does in s2idle. */
struct attempt_phase {
	const char *name;
	u64 time_ns;
	u64 count;
};

/* What sysfs said after an attempt. */
struct kernel_report {
	u64 time_ns;
	u32 irq;
	const char *irq_name; /* NULL if no interrupt is reported */
	const char *test_level; /* of pm_test */
	bool has_hardware_sleep;
	u64 hardware_sleep_ns;
};

struct suspend_attempt {
	u64 start_ns;
	u64 frozen_ns; /* when freezing the processes ended, well or not */
	u64 asleep_ns; /* when the machine first fell asleep */
	u64 turned_ns; /* when it woke for good, or began to go back */
	u64 end_ns;
	const char *state;
	const char *last_phase; /* on the way down */
	bool lacks_start;
	bool lacks_end;
	bool lost_steps;

	u64 freezing_ns; /* this and the next are lengths */
	u64 slept_ns;
	bool is_sleep_timed;
	u64 rounds; /* of suspend to idle */
	bool counts_wakeups;
	u64 wakeups; /* of all CPUs in those rounds */

	struct device_callback refusal; /* the first callback to fail on the way down */
	GArray *callbacks; /* of struct device_callback: the slowest first, and any that failed */
	GArray *sources; /* of struct attempt_source */
	GArray *phases; /* of struct attempt_phase: those that were seen to begin and to end */
	struct kernel_report report;
};

struct suspend_attempt *suspend_attempt_new(void);
void suspend_attempt_free(struct suspend_attempt *attempt);
/* An array that frees its attempts. */
GPtrArray *suspend_attempts_new(void);

void suspend_attempt_write(struct writer *writer, const struct suspend_attempt *attempt);
/* In order of time. */
GPtrArray *suspend_attempts_read(const struct result *result, GError **error);

#endif
