/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Facts over time, for the page to add up and draw. Facts share a track if no filter or grouping
 * could tell them apart: they have the same kind, CPU, cause and thread. Each fact is an entry of
 * its own until there are too many; from then on a track keeps sums over buckets of time, which
 * widen as needed.
 */
#ifndef PWR_REPORT_HTML_TRACKS_H
#define PWR_REPORT_HTML_TRACKS_H

#include "report/html/subjects.h"

#define NO_CPU G_MAXUINT64

/*
 * Stacks and markers' names have no bound, so past this many tracks they stop getting a track each.
 */
#define PLENTY_OF_TRACKS 50000

struct track_key;

struct track_kind {
	const char *name;
	/* Optional: says in fields what the key's subjects and number mean. */
	void (*describe)(struct subjects *subjects, const struct track_key *key,
			 struct json_object *fields);
};

/* Compared as bytes, so it has no padding. */
struct track_key {
	const struct track_kind *kind;
	u64 cpu;
	const struct cause *cause;
	const struct thread *thread;
	const struct process_identity
		*process; /* a filter by thread sees this and the next three */
	const char *comm;
	u32 pid;
	u32 tid;
	const void *subjects[4];
	u64 number;
};

struct track_entry {
	s64 start_ns;
	s64 length_ns;
	s64 amount; /* spread evenly over its length */
	s64 count; /* at its start */
};

struct tracks;

/* Its state is a struct tracks. */
extern const struct pass tracks_pass;

/* The destroy hook of a pass whose state is just those tracks. */
void tracks_leave(void *tracks);

/* Before the run. */
void tracks_set_limit(struct tracks *tracks, size_t entries);
const struct analysis *tracks_analysis(const struct tracks *tracks);
bool tracks_are_plenty(const struct tracks *tracks);
/* A key with a thread takes the process, comm, pid and tid that the thread has now. */
void tracks_add(struct tracks *tracks, struct track_key key, struct track_entry entry);
/* Frees the tracks too. */
void tracks_write(struct tracks *tracks, struct page *page, struct json_object *result);

/* A part of the page that needs more than the views' tables. Either member may be NULL. */
struct page_part {
	const struct pass *pass;
	/* After the run, and before the tracks are written. */
	void (*add)(struct analysis *analysis, struct page *page, struct json_object *result);
};

DECLARE_REGISTRY(page_parts);
#define DEFINE_PAGE_PART(part) REGISTER(page_parts, part)

#endif
