/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The proxy is a child process that works on remote files. A call on one may never return, and not
 * even SIGKILL need end it. A proxy that is late is left behind, and its mount counts as silent for
 * as long as it stays stuck, so that nothing waits for that mount again.
 */
#ifndef PWR_SYMBOLS_FILES_PROXY_H
#define PWR_SYMBOLS_FILES_PROXY_H

#include "base/child.h"
#include "symbols/files/mounts.h"

#define PROXY_ANSWER_BYTES 512

/* Runs in the proxy. The answer is zeroed at first. Returns a descriptor to hand over, or -1. */
typedef int (*proxy_job)(const char *path, void *answer);

struct proxy_reply {
	bool is_silent;
	int fd; /* or -1 */
	u64 answer[PROXY_ANSWER_BYTES / sizeof(u64)];
};

struct proxy_reply proxy_run(const struct remote_mount *mount, proxy_job job, const char *path);
/* The same, for a job that finds an argument in the first word of its answer. */
struct proxy_reply proxy_run_with(const struct remote_mount *mount, proxy_job job, const char *path,
				  u64 argument);
/* For a long job: the mount has just answered. Outside the proxy, it does nothing. */
void proxy_report_progress(void);

/* The names of the silent mounts with commas between, to be freed; or NULL. */
char *silent_mounts(void);
/* How many jobs have found their mount silent. */
u64 proxy_nr_refusals(void);

/* For all later proxies. */
void proxy_set_let_go(struct child_let_go let_go);
/* The pids, as u32, of the proxies that were started since the last call. To be freed. */
GArray *proxy_take_pids(void);
/* Ends the proxy until it is needed again, and those that have been stuck for long. */
void proxy_rest(void);

#endif
