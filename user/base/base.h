/* SPDX-License-Identifier: GPL-2.0 */
/* Types and errors that every part of the reader uses. */
#ifndef PWR_BASE_BASE_H
#define PWR_BASE_BASE_H

#include <glib.h>
#include <linux/types.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* The ABI's own types, so that one printf format fits both. */
typedef __u8 u8;
typedef __u16 u16;
typedef __u32 u32;
typedef __u64 u64;
typedef __s32 s32;
typedef __s64 s64;

#define NSEC_PER_USEC 1000ULL
#define NSEC_PER_MSEC 1000000ULL
#define NSEC_PER_SEC 1000000000ULL

#define PWRREAD_VERSION "0.1.0"

/* Sets *error, whose message names the cause and the way out, and returns false. */
bool fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The same, with ": " and errno's text appended; errno becomes the error's code. */
bool fail_errno(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The one copy of this text, never freed, so that equal texts have one address. NULL for NULL. */
const char *intern(const char *text);
/*
 * The same for a text of one result, such as a command line, of which the live view sees new ones
 * for days. It lasts until intern_drop_passing(), unless intern() asks for it too.
 */
const char *intern_passing(const char *text);
void intern_drop_passing(void);

/* Starts a thread with a small stack, which leaves all signals to its caller. */
bool thread_start(pthread_t *thread, void *(*run)(void *unused));

/* Raises the soft limit on descriptors to the hard one; and undoes that, for a command. */
void fd_raise_limit(void);
void fd_restore_limit(void);
/* Counts descriptors that are held for each CPU as taken, unless that would leave too few. */
bool fd_set_aside(u64 count, u64 leaving);
void fd_give_back(u64 count);
/* So many of the usual 1,024, or as large a share of fewer that are left. */
u32 fd_share(u32 of_usual);
/* How many are left above the usual 1,024. */
u64 fd_nr_spare(void);

/* Notes are sentences for the user about how far the figures hold. Repeats are dropped. */
GPtrArray *notes_new(void);
void note(GPtrArray *notes, const char *format, ...) G_GNUC_PRINTF(2, 3);
void notes_append(GPtrArray *notes, const GPtrArray *more);

#endif
