/* SPDX-License-Identifier: GPL-2.0 */
/* The signals that end a capture: SIGINT, SIGTERM and SIGHUP. */
#ifndef PWR_BASE_SIGNALS_H
#define PWR_BASE_SIGNALS_H

#include "base/base.h"

/*
 * Blocks those signals and extra, which ends in 0, and gives a non-blocking signalfd for them; or
 * -1. One that the reader was started to ignore stays ignored. Until signals_release(), messages
 * neither wait for a stalled stream nor raise SIGPIPE.
 */
int signals_take(const int *extra, GError **error);
/* The next signal that has come, or 0. */
int signals_next(int fd);
/* Closes fd and forgets the signals that have come. Later ones end the process as usual. */
void signals_release(int fd);

/* The call that raises this signal then fails instead. A command still gets what we inherited. */
void signal_survive(int number);

#endif
