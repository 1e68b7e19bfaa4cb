/* SPDX-License-Identifier: GPL-2.0 */
/* The verdict and the storms, for the page's first screen. */
#ifndef PWR_REPORT_HTML_STORY_H
#define PWR_REPORT_HTML_STORY_H

#include "report/html/data.h"

/* Once the summary is filled. */
void story_add(struct page *page, struct analysis *analysis, const struct table *summary,
	       struct json_object *result);

#endif
