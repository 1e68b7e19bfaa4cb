/* SPDX-License-Identifier: GPL-2.0 */
/* Tells when two names, as perf or libpfm4 spell them, mean one event. */
#ifndef PWR_MODEL_EVENT_SPELLING_H
#define PWR_MODEL_EVENT_SPELLING_H

#include "base/base.h"

/* An event's name, apart from how it was spelt. Strings are interned. */
struct event_spelling {
	const char
		*event; /* in lower case, with sorted terms, and the PMU unless that is a CPU's */
	const char *core; /* the PMU of one kind of core, such as cpu_atom; or "" */
	const char *levels; /* of privilege, such as "u"; "" for all */
	bool is_code; /* event is a number for the CPU's counter, however it was written */
	bool is_core; /* no other PMU is named */
};

struct event_spelling event_spelling_of(const char *name);

#endif
