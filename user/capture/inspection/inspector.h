/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decides which hot processes need a look, within a budget, and has a child process do the looking.
 * A read of another process can block, and its mapped files can be cut short. Either costs only that
 * child, and a new one goes on with the other processes.
 */
#ifndef PWR_CAPTURE_INSPECTION_INSPECTOR_H
#define PWR_CAPTURE_INSPECTION_INSPECTOR_H

#include "capture/inspection/hot_processes.h"

struct inspector;

/* A child calls let_go, if given, to unmap what it must not hold. It closes its files itself. */
struct inspector *inspector_new(void (*let_go)(void *context), void *context);
void inspector_free(struct inspector *inspector);

/* Takes in what the child has found, and replaces one that has failed. True if no burst runs. */
bool inspector_poll(struct inspector *inspector);
/* Polls until no burst runs. It gives up at a deadline, or at a signal that asks to end. */
void inspector_wait(struct inspector *inspector);
/* Waits likewise. From then on, a spent budget no longer denies a process its first looks. */
void inspector_end_capture(struct inspector *inspector);

/* While no burst runs: starts one, if any of these struct hot_process needs a look. */
void inspector_begin_burst(struct inspector *inspector, const GArray *hot, u64 time_ns,
			   bool is_last);

/* Writes the children's pids and what they found: all, or only what is new since the last call. */
void inspector_write(struct inspector *inspector, struct writer *writer, bool all);
/* Forgets the processes that were last looked at before a time, so that they get a new look. */
void inspector_forget_processes(struct inspector *inspector, u64 time_ns);
/* Reaps the children that ended before a time. Until then, no other process gets their pids. */
void inspector_forget_children(struct inspector *inspector, u64 time_ns);

#endif
