/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A line that says how far long work has come. It is drawn only on a terminal,
 * and only while the reader is in its foreground.
 */
#ifndef PWR_BASE_PROGRESS_H
#define PWR_BASE_PROGRESS_H

#include <stdio.h>

#include "base/base.h"

/* Shorter work shows nothing. */
#define PROGRESS_DELAY_NS (2 * NSEC_PER_SEC)

/* Call before the rest, with an unbuffered stream. Without a terminal there, nothing is drawn. */
void progress_set_stream(FILE *stream);
/* Draws the line once, for work that must add no wake-ups. text is ASCII. */
void progress_show(const char *text);
/* Starts a thread that keeps the line up to date. task, such as "importing", must last. */
void progress_begin(const char *task);
bool progress_is_running(void);
/* Stops any thread and erases the line. */
void progress_end(void);
/* Erases the line, and prints text on the stream in its place. */
void progress_print(const char *text);
/* Without patience, what a stalled stream does not take is dropped, and later counted there. */
void progress_set_patience(bool is_patient);
/* For a thread that is ending the process: it takes no lock, and does not wait. */
void progress_print_last(const char *text);

/*
 * The work itself reports through these two, which cost next to nothing if no line is drawn.
 * name must last, or is NULL between steps. total_bytes is 0 if it is not known.
 */
void progress_step(const char *name, u64 total_bytes);
void progress_advance(u64 bytes);

#endif
