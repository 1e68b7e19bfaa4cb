/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The user side of a sample: the words of the stack that the reader's unwinder may ask for. They
 * are the return addresses and saved frame pointers, and none of the data.
 *
 * Frame pointers alone would not find them, since a function that keeps none may lie in the gap
 * between any two frame records. Searching the gaps is slow, so a CPU remembers what it found.
 * docs/internals/sample-stacks.md says why that loses no frame.
 */
#ifndef PWR_SOURCES_SAMPLE_STACK_H
#define PWR_SOURCES_SAMPLE_STACK_H

#include <linux/ptrace.h>
#include <pwrtrace/records.h>

#define PWR_SPAN_SLOTS 8
#define PWR_CACHED_SPANS 256
#define PWR_CACHED_GAPS 512
#define PWR_CACHED_CODE_PAGES 64

/* A walk may write this many words, though it returns at most PWR_SAMPLE_MAX_FRAMES. */
#define PWR_SAMPLE_STACK_ROOM (PWR_SAMPLE_MAX_FRAMES + PWR_SPAN_SLOTS)

/* What a search found in a run of stack words. */
struct pwr_stack_span {
	u32 key; /* a hash of where the span is, and of the call that leads into it */
	u32 digest; /* a hash of the words that were kept */
	u32 code_slots; /* a bit for each that may be code, by its address in words, modulo 32 */
	u16 bytes;
	u16 nr_slots;
	u16 slots[PWR_SPAN_SLOTS]; /* in bytes, from the start of the span */
};

/* What is known of the gap that follows one pair of calls, wherever on the stack it is. */
struct pwr_stack_gap {
	u32 key;
	u32 code_slots; /* those that have held code every time, counted from the gap's start */
};

/* It starts as zeros, and serves one walk at a time. */
struct pwr_stack_cache {
	struct pwr_stack_span spans[PWR_CACHED_SPANS];
	struct pwr_stack_gap gaps[PWR_CACHED_GAPS];
	u64 code_pages[PWR_CACHED_CODE_PAGES];
};

/*
 * Fills in words as enum pwr_user_word says, from the current task's user registers, and returns
 * how many. Interrupts are masked, or this is an NMI.
 */
unsigned int pwr_sample_user_stack(struct pwr_stack_cache *cache, struct pt_regs *regs, u64 *words);

#endif
