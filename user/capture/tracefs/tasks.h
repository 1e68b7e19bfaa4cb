/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which process each thread is in, and the changes to processes that the module would have
 * recorded. Events hold no command line, so that is read from /proc after each pass.
 */
#ifndef PWR_CAPTURE_TRACEFS_TASKS_H
#define PWR_CAPTURE_TRACEFS_TASKS_H

#include <pwrtrace/records.h>

#include "base/base.h"

struct tasks;

struct tasks *tasks_new(void);
void tasks_free(struct tasks *tasks);
/* Starts afresh from /proc. */
void tasks_scan(struct tasks *tasks);
/* A thread_identifier, whose context is the tasks. */
void tasks_identify(void *tasks, u32 tid, u32 *pid, char comm[PWR_COMM_LEN]);

void tasks_fork(struct tasks *tasks, u64 time_ns, u32 creator_tid, u32 tid, const char *comm,
		u64 clone_flags);
void tasks_rename(struct tasks *tasks, u64 time_ns, u32 tid, const char *comm);
void tasks_exec(struct tasks *tasks, u64 time_ns, u32 old_tid, u32 pid);
void tasks_move(struct tasks *tasks, u64 time_ns, u32 tid, const char *cgroup);
void tasks_exit(struct tasks *tasks, u64 time_ns, u32 tid);

/* Appends a struct process_change for each change since the last call. */
void tasks_take_changes(struct tasks *tasks, bool with_commands, GArray *changes);

#endif
