/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Remembers how searches for files ended, for a process that names the same code again and again.
 * Until memo_enable(), it remembers nothing.
 */
#ifndef PWR_SYMBOLS_FILES_MEMO_H
#define PWR_SYMBOLS_FILES_MEMO_H

#include "base/base.h"

struct memo_search {
	char *key;
	u64 nr_refusals;
};

void memo_enable(void);
/*
 * Returns true if the search that the key names is remembered; *fd is then a new descriptor, or -1.
 * Otherwise the caller searches, and passes the outcome through memo_keep().
 */
bool memo_recall(struct memo_search *search, int *fd, const char *key_format, ...)
	G_GNUC_PRINTF(3, 4);
int memo_keep(struct memo_search *search, int fd);

/* A text that differs for another file or after a write, to be freed. NULL if nothing is kept. */
char *memo_stamp(int fd);
/* Keeps what was made of a file, whose stamp is in the key. Without a key or room, destroys it. */
void memo_put(const char *key, void *data, GDestroyNotify destroy);
/* Hands it back, or gives NULL. */
void *memo_take(const char *key);

/* Lets go of the files and objects that were not asked for since the last few calls. */
void memo_age(void);

#endif
