/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the blockers that have no events: at both ends of a result, or at one moment. */
#ifndef PWR_CAPTURE_BLOCKERS_SURVEY_H
#define PWR_CAPTURE_BLOCKERS_SURVEY_H

#include "capture/blockers/pm_devices.h"
#include "capture/blockers/resume_log.h"
#include "capture/device.h"

struct survey_reading {
	GArray *devices; /* of struct pm_device; NULL if there is no reading */
	GArray *wakeup_sources;
	GArray *disabled_states;
};

struct blocker_survey {
	const char *root; /* goes before /sys, and is "" but in tests */
	const struct trace_header *header;
	GArray *devices; /* as last searched for */
	u64 searched_ns;
	s64 uevents; /* that the kernel had sent by that search */
	struct survey_reading first;
	struct survey_reading last;
	struct resume_log resumes;
	bool knows_resumes; /* the module records them, and has lost none */
};

/* header must outlive it. */
struct blocker_survey *survey_new(const char *root, const struct trace_header *header);
void survey_free(struct blocker_survey *survey);

/* Takes the last reading. The one that was the last becomes the first. */
void survey_read(struct blocker_survey *survey);
/* Adds the devices that have come to the last reading, unless it searched within pause_ns. */
void survey_search(struct blocker_survey *survey, u64 now_ns, u64 pause_ns);
/*
 * Appends what held from start_ns to end_ns, and each device's struct device_usage. Without a first
 * reading, only the times that follow from the last one and the resumes are known.
 */
void survey_conclude(const struct blocker_survey *survey, u64 start_ns, u64 end_ns,
		     GArray *blockers, GArray *usages);

enum limits_seen {
	LIMITS_WITH_HOLDERS,
	LIMITS_WITHOUT_HOLDERS,
	LIMITS_OF_SYSFS_ONLY,
};

/* Every blocker of this moment, sorted; to be freed. module may be NULL. */
GArray *survey_now(struct blocker_survey *survey, const struct device *module,
		   enum limits_seen *seen);

#endif
