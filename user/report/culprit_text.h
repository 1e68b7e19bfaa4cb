/* SPDX-License-Identifier: GPL-2.0 */
/* A culprit in words. Results are to be freed, and their names are printable and short. */
#ifndef PWR_REPORT_CULPRIT_TEXT_H
#define PWR_REPORT_CULPRIT_TEXT_H

#include "analysis/passes/culprits/culprits.h"

/* What removing something would save, a second. */
struct saving {
	double wakeups;
	double downstream; /* this and the next are roughly among them */
	double ticks;
	double watts; /* 0 if not known */
};

/* "poll_queue (worker.py:41)" or, for stripped code, its binary and caller. NULL for neither. */
char *describe_code(const struct code_part *code);
/* "Removing it saves about ...", as a sentence. */
char *describe_saving(const struct analysis *analysis, const struct saving *saving);
/* Where a culprit's largest part comes from: its code, the nearest that is known, or NULL. */
char *describe_source(const struct culprit *culprit);
/* The instance of its largest part, or the number that it stands for; or NULL. */
char *describe_instance(const struct culprit *culprit);

/* A culprit as a list of the top ones names it. The strings are interned. */
struct culprit_label {
	const char *owner; /* its service, container or module; or NULL */
	const char *name;
	const char *source; /* its code, and what it wakes; may be empty */
};

struct culprit_label culprit_label(const struct culprit *culprit);

/* Not so for the tick, IPIs and the like: those follow from other work, which no chain has explained. */
bool culprit_can_be_acted_on(const struct culprit *culprit);
/*
 * Those that the verdict names although they are in no storm: culprits that a person can act on,
 * and that cause a large share of the wake-ups. The analysis must have the storms too.
 */
GPtrArray *large_culprits(const struct analysis *analysis);
/* The verdict's sentences on one of those: who and how much, the saving, and advice. */
GPtrArray *culprit_verdict(const struct analysis *analysis, const struct culprit *culprit);

#endif
