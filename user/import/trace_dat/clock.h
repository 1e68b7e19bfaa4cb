/* SPDX-License-Identifier: GPL-2.0 */
/* The options of a trace.dat that turn its time stamps into the times that trace-cmd prints. */
#ifndef PWR_IMPORT_TRACE_DAT_CLOCK_H
#define PWR_IMPORT_TRACE_DAT_CLOCK_H

#include "tracepoints/bytes.h"

struct dat_clock {
	const char *counter; /* its name, if it does not count nanoseconds; else NULL */
	GPtrArray *host_samples; /* of a guest's trace: an array for each CPU; or NULL */
	bool interpolates;
	u32 multiplier; /* from cycles to nanoseconds, with the shift; or 0 */
	u32 shift;
	u64 offset_ns; /* it wraps around if it is negative */
};

/* The options TIME_SHIFT and TSC2NSEC. False if one is damaged. */
bool dat_clock_read_host_samples(struct dat_clock *clock, struct bytes option);
bool dat_clock_read_cycles(struct dat_clock *clock, struct bytes option);
void dat_clock_read_name(struct dat_clock *clock, const char *name);
/* The text of the file trace_clock, in which the one in use has brackets. */
void dat_clock_read_list(struct dat_clock *clock, struct bytes list);
void dat_clock_clear(struct dat_clock *clock);

u64 dat_clock_scale(const struct dat_clock *clock, u32 instance, u32 cpu, u64 stamp);

static inline u64 dat_clock_ns(const struct dat_clock *clock, u32 instance, u32 cpu, u64 stamp)
{
	if (G_UNLIKELY(clock->host_samples || clock->multiplier))
		stamp = dat_clock_scale(clock, instance, cpu, stamp);
	return stamp + clock->offset_ns;
}

#endif
