/* SPDX-License-Identifier: GPL-2.0 */
/* Walks a copy of a user stack by call frame information. It stops rather than guess. */
#ifndef PWR_SYMBOLS_UNWIND_H
#define PWR_SYMBOLS_UNWIND_H

#include "symbols/image.h"

/* arch is as uname gives it. Sets site->user from site->snapshot. */
void unwind_site(struct maps *maps, struct images *images, const char *arch, struct site *site);

#endif
