/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PWR_TESTS_SPLIT_H
#define PWR_TESTS_SPLIT_H

#define BURST 20000
#define KEEP_APART __attribute__((noipa))

static inline __attribute__((always_inline)) unsigned long stir(unsigned long value)
{
	return value * 6364136223846793005UL + (value >> 7) + 1;
}

unsigned long thirty(unsigned long value);

#endif
