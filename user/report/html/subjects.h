/* SPDX-License-Identifier: GPL-2.0 */
/* What tracks are about. Each is written to the page once, and referred to by its number. */
#ifndef PWR_REPORT_HTML_SUBJECTS_H
#define PWR_REPORT_HTML_SUBJECTS_H

#include "analysis/passes/culprits/culprits.h"
#include "report/html/data.h"

enum subject_kind {
	SUBJECT_PROCESS, /* struct process_identity */
	SUBJECT_THREAD, /* struct thread */
	SUBJECT_CAUSE, /* struct cause */
	SUBJECT_SITE, /* struct timer_site */
	SUBJECT_LOCATION, /* struct location */
	SUBJECT_CULPRIT, /* struct culprit */
	SUBJECT_ROOT, /* struct chain_root */
	NR_SUBJECT_KINDS
};

struct subjects {
	struct page *page;
	const struct analysis *analysis;
	struct page_list *lists[NR_SUBJECT_KINDS];
	GHashTable *numbers[NR_SUBJECT_KINDS];
};

/* After the run. */
void subjects_begin(struct subjects *subjects, struct page *page, const struct analysis *analysis);
/* Its number, or null for NULL. */
struct json_object *subject_number(struct subjects *subjects, enum subject_kind kind,
				   const void *subject);
/* Puts the lists in the result, and frees the rest. */
void subjects_end(struct subjects *subjects, struct json_object *result);

#endif
