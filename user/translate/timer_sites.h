/* SPDX-License-Identifier: GPL-2.0 */
/* The arming sites of a trace, which explains some of them only later. */
#ifndef PWR_TRANSLATE_TIMER_SITES_H
#define PWR_TRANSLATE_TIMER_SITES_H

#include "translate/functions.h"

/* It has no padding, and its pointers are interned: equal keys have equal bytes. */
struct site_key {
	const struct kernel_function *callback;
	const struct kernel_stack *stack; /* or NULL */
	const char *comm; /* or NULL */
	u64 work_timer; /* keeps delayed works apart until their functions are known */
	u32 tid;
	u16 kind; /* enum pwr_timer_kind */
	u16 flags; /* PWR_SITE_* */
};

struct timer_site_info {
	struct site_key key;
	u32 id; /* PWR_SITE_OTHER if there was no room */
	u32 pid;
	const struct kernel_function *work; /* the real callback of delayed work, once known */
	u64 first_ns;
	u64 expiries;
};

struct timer_sites;

struct timer_sites *timer_sites_new(void);
void timer_sites_free(struct timer_sites *sites);
struct timer_site_info *timer_sites_find(struct timer_sites *sites, const struct site_key *key,
					 u64 time_ns);
/* Asks for the pid of each site that has a thread but no pid. The answer may be 0. */
void timer_sites_fill_pids(struct timer_sites *sites, u32 (*pid_of)(void *context, u32 tid),
			   void *context);
/* For an import: writes every site, and notes on what they lack. */
void timer_sites_save(struct timer_sites *sites, struct writer *writer);

/* For a capture: writes the sites that are new or have changed, and puts them in by_id. */
void timer_sites_update(struct timer_sites *sites, GHashTable *by_id, struct writer *writer);
/* A struct pwr_site_totals for each site, with its expiries alone. */
GArray *timer_sites_totals(const struct timer_sites *sites);
/* Whether half of the room is used. */
bool timer_sites_are_crowded(const struct timer_sites *sites);
/* Writes a note if some sites found no room. */
void timer_sites_note_overflow(const struct timer_sites *sites, struct writer *writer);

#endif
