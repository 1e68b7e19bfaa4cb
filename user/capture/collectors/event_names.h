/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Events by name, spelt as perf spells them and in any letter case:
 *
 *	NAME[:MODIFIERS]	cycles, r3c, slots, cycle_activity.stalls_total:u
 *	NAME/TERMS/[MODIFIERS]	cycles/period=1000000/
 *	PMU/TERMS/[MODIFIERS]	cpu/event=0x3c,cmask=1/k, uncore_imc_0/cas_count_read/
 *
 * A NAME is one of perf's generic events, a raw code, an event in sysfs, one of the CPU's top-down
 * model, or one that libpfm4 knows for this CPU, in that order. The modifiers are u and k.
 */
#ifndef PWR_CAPTURE_COLLECTORS_EVENT_NAMES_H
#define PWR_CAPTURE_COLLECTORS_EVENT_NAMES_H

#include <linux/perf_event.h>

#include "model/formula_file.h"

#define EVENT_SOURCES "/sys/bus/event_source/devices"

/* Strings are interned. */
struct named_event {
	/* Sets size, type, the configs, exclude_* and, if a term gives one, the period or freq. */
	struct perf_event_attr attr;
	const char *name; /* as typed but for period= and freq=; or what name= says */
	const char *pmu; /* its directory in EVENT_SOURCES; NULL for a generic event */
	/* For a PMU other than the CPU's: the CPUs to open it on, such as "0,28". Else NULL. */
	const char *cpumask;
	double scale; /* from a count to unit; 1 unless sysfs says otherwise */
	const char *unit; /* or NULL */
	bool has_core_pmu; /* pmu is the CPU's own */
};

/* Where names are looked up. */
struct event_scope {
	const char *sources; /* EVENT_SOURCES, but for tests */
	const struct core_type
		*type; /* or NULL; its PMU is the one that a bare name and cpu/ mean */
	struct cpu_model *model; /* of that type, once a name has needed it; the caller frees it */
	bool has_sought_model;
};

/* The error for an unknown name lists the nearest ones. */
bool event_parse(struct event_scope *scope, const char *text, struct named_event *event,
		 GError **error);
/* The same, for no particular type of core. */
bool event_parse_in(const char *sources, const char *text, struct named_event *event,
		    GError **error);

/* Whether it belongs to the CPU's own PMU, and so competes for those counters. */
bool event_is_of_cpu(const struct named_event *event);
/* Whether -e counts it, since it cannot be sampled. */
bool event_is_only_counted(const struct named_event *event);
/* Whether it is Intel's fixed counter of slots. */
bool event_is_slots(const struct named_event *event);
/* Whether it is a field of Intel's PERF_METRICS, which counts only in a group that slots leads. */
bool event_needs_slots(const struct named_event *event);
/* Makes such a field into its leader, at the same privilege levels. */
void event_make_slots(struct named_event *event);

/* Splits at the commas that are outside slashes, and drops blanks. For g_strfreev(). */
char **event_list_split(const char *list);

#endif
