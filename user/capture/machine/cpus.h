/* SPDX-License-Identifier: GPL-2.0 */
/* The CPUs, their topology and their idle states. root is the folder of sys and proc, or "". */
#ifndef PWR_CAPTURE_MACHINE_CPUS_H
#define PWR_CAPTURE_MACHINE_CPUS_H

#include "trace/header.h"

#define SYSFS_CPUS "/sys/devices/system/cpu"

/* The highest CPU that has a folder, plus one; 0 without sysfs. */
u32 cpus_count_folders(const char *root);
/* Fills in each CPU of the header. A figure whose file is absent or makes no sense stays unknown. */
void cpus_read(const char *root, struct trace_header *header);
/* Fills in what that could not: CPUs that were offline, and drivers loaded since. */
void cpus_complete(const char *root, struct trace_header *header);
/* Notes which figures are unknown, and the first file of each kind that is to blame. */
void cpus_note_gaps(const char *root, const struct trace_header *header, GPtrArray *notes);

enum resume_limit {
	RESUME_UNLIMITED,
	RESUME_LIMITED,
	RESUME_NONSENSE,
};

/* The user's limit on one CPU's exit latency. A kernel without the file has none. */
enum resume_limit cpus_resume_limit(const char *root, u32 cpu, s32 *limit_us);

/* Of the CPUs whose topology is known. */
u32 cpus_nr_packages(const struct trace_header *header);
u32 cpus_nr_cores(const struct trace_header *header);
/* The first CPU of this type, or of any for NULL, that has idle states; or NULL. */
const struct cpu_info *cpus_first_with_states(const struct trace_header *header,
					      const struct core_type *type);
/* Whether some core type's idle states are not those of another. */
bool cpus_states_differ_by_type(const struct trace_header *header);

#endif
