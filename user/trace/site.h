/* SPDX-License-Identifier: GPL-2.0 */
/* An arming site: one callback, armed from one place. Timer events carry its id. */
#ifndef PWR_TRACE_SITE_H
#define PWR_TRACE_SITE_H

#include <pwrtrace/device.h>
#include <pwrtrace/owner.h>

#include "base/cursor.h"

#define SITE_MAX_FRAMES 64

struct site_frames {
	u64 *addresses; /* innermost first */
	u32 count;
	u32 checked; /* so many held for every arming; the rest, for the first one */
};

/* What unwinding needs. It holds the program's data, so a finished result has none. */
struct user_snapshot {
	u64 regs[PWR_SITE_USER_REGS]; /* as in pwr_site_record */
	u64 checked[PWR_SITE_USER_WORDS];
	u32 nr_checked;
	u32 nr_words;
	u64 stack[];
};

struct site {
	u32 id;
	u8 kind; /* enum pwr_timer_kind */
	u8 flags; /* PWR_SITE_* */
	u64 time_ns; /* of its first sight, when its addresses held */
	u64 callback;
	u64 slack_ns;
	u32 pid;
	u32 tid;
	u32 shared_id; /* the site that has its stacks, until they are copied here; or 0 */
	const char *comm; /* interned; "" if no thread is known */
	const char *syscall; /* interned; "" if none */
	struct site_frames kernel; /* return addresses */
	struct site_frames user; /* the exact IP, then return addresses */
	struct user_snapshot *snapshot; /* until it is unwound into user */
	struct pwr_owner *owner; /* what the one kernel timer of this site belongs to; or NULL */
};

/* Whether it is a thread site that stands for a thread, and not for one kernel timer. */
static inline bool site_is_of_thread(const struct site *site)
{
	return site->id & PWR_THREAD_SITE_BIT && site->tid &&
	       pwr_kind_belongs_to_thread(site->kind);
}

struct site *site_new(u32 id);
void site_free(struct site *site);
void site_frames_set(struct site_frames *frames, const u64 *addresses, u32 count, u32 checked);

/* Appends an entry to the payload of a CHUNK_SITES. */
void site_encode(const struct site *site, GByteArray *out);
/* NULL if the entry is malformed. */
struct site *site_decode(struct cursor *entry);

#endif
