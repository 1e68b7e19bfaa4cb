/* SPDX-License-Identifier: GPL-2.0 */
/* The input of the fuzzer of blocks: the words of lanes, with this between one chunk and the next. */
#ifndef PWR_TESTS_FUZZ_BLOCKS_H
#define PWR_TESTS_FUZZ_BLOCKS_H

#include "base/base.h"

#define LANE_SWITCH 0x7f /* no record has this type */

struct lane_switch {
	u8 type;
	u8 cpu;
	u8 is_nmi;
	u8 skipped_words; /* as if the flight recorder had overwritten them */
	/* The last switch has the say on these: */
	u16 lacks; /* TRACE_HAS_* */
	u8 is_import;
	u8 is_cut;
};

#endif
