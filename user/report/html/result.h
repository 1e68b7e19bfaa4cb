/* SPDX-License-Identifier: GPL-2.0 */
/* All that the page shows of one result. */
#ifndef PWR_REPORT_HTML_RESULT_H
#define PWR_REPORT_HTML_RESULT_H

#include "report/html/data.h"
#include "report/summary.h"

/* Before analysis_run(). */
bool html_result_prepare(struct analysis *analysis, size_t most_facts, GError **error);
/* After it: a new result, with the tracks. Those go first, to free their memory. */
struct json_object *html_result_begin(struct page *page, struct analysis *analysis);
/* Adds the rest, once the summary's table is filled. */
void html_result_finish(struct page *page, struct analysis *analysis, struct table *summary,
			struct json_object *result);

#endif
