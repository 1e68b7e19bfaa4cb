/* SPDX-License-Identifier: GPL-2.0 */
/* Notice of the machine's return from a suspend. */
#ifndef PWR_CAPTURE_RESUMES_H
#define PWR_CAPTURE_RESUMES_H

#include <stdbool.h>

/* Readable after a resume, and whenever the clock is set. -1 on failure. */
int resumes_open(void);
/* Returns whether it was readable. */
bool resumes_clear(int fd);

#endif
