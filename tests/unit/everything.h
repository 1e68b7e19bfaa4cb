/* SPDX-License-Identifier: GPL-2.0 */
/* An invented result with every kind of record, and of chunk but formulas. */
#ifndef PWR_TESTS_EVERYTHING_H
#define PWR_TESTS_EVERYTHING_H

#include "base/base.h"

/*
 * Three CPUs; a round takes 20 ms and about 60 records. As in a capture, the lanes come in pieces,
 * with progress chunks between them. Unfinished, it is not deflated and a site has its raw stack.
 */
GByteArray *invent_everything(u32 rounds, bool finished);

#endif
