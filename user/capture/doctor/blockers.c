// SPDX-License-Identifier: GPL-2.0
/* The check of what keeps this machine from sleeping deeper, as a capture's verdict has it. */
#include "capture/blockers/survey.h"
#include "capture/doctor/checks.h"
#include "model/blockers/obstacles.h"

#define HOW_TO_NAME "load the module, and ask again with sudo outside any container"

static GArray *survey_machine(const struct trace_header *header, enum limits_seen *seen)
{
	struct blocker_survey *survey = survey_new("", header);
	struct device module;
	GArray *blockers = survey_now(survey, device_open(&module, NULL) ? &module : NULL, seen);

	device_close(&module);
	survey_free(survey);
	return blockers;
}

static void check_blockers(GArray *findings)
{
	g_autoptr(GPtrArray) obstacles = NULL;
	g_autoptr(GArray) blockers = NULL;
	const struct trace_header *header = this_machine();
	enum limits_seen seen;

	blockers = survey_machine(header, &seen);
	obstacles = obstacles_find(blockers, header, 0);
	for (guint i = 0; i < obstacles->len; i++) {
		const struct obstacle *obstacle = obstacles->pdata[i];
		const bool lacks_module = !obstacle->blocker.holder && seen != LIMITS_WITH_HOLDERS;

		findings_add(findings,
			     finding_of(CHECK_LIMITED,
					lacks_module ? HOW_TO_NAME : intern(obstacle->fix), "%s",
					obstacle->finding));
	}
	if (seen == LIMITS_OF_SYSFS_ONLY && header->cpus[0].nr_states)
		findings_add(
			findings,
			finding_of(
				CHECK_UNKNOWN, "ask again with sudo",
				"/dev/cpu_dma_latency cannot be read, so a latency limit may be in force"));
	if (!findings->len)
		findings_add(findings, finding_of(CHECK_OK, NULL, "nothing forbids deeper sleep"));
}
DEFINE_CHECK_OF_MANY(check_blockers, "blockers", 65);
