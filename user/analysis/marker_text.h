/* SPDX-License-Identifier: GPL-2.0 */
/* What one write to trace_marker means. */
#ifndef PWR_ANALYSIS_MARKER_TEXT_H
#define PWR_ANALYSIS_MARKER_TEXT_H

#include <pwrtrace/records.h>

#include "base/base.h"

#define ANDROID_FRAME "Choreographer#doFrame"

enum marker_kind {
	MARKER_SPAN, /* nested within its thread */
	MARKER_ASYNC, /* any thread of the process may end it */
	MARKER_COUNTER,
	MARKER_INSTANT,
	MARKER_TEXT, /* in none of atrace's forms */
	NR_MARKER_KINDS,
};

extern const char *const marker_kind_names[NR_MARKER_KINDS];

/* The strings are never NULL, and last as long as this. */
struct marker_text {
	enum marker_kind kind;
	bool is_end;
	u32 pid; /* as the writer gave it, or 0 */
	const char *name; /* without Chrome's arguments, or the number of an Android frame */
	const char *track; /* with the cookie, this pairs an async end with its begin */
	const char *cookie;
	double value;
	char buffer[PWR_MARKER_MAX];
};

void marker_parse(const char *text, struct marker_text *parsed);

#endif
