/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The insides of pwr_chain_matches() and pwr_user_matches(), for the one look-up that cannot afford
 * a call. Comparing a stack word takes four instructions, and a loop would add as many again.
 */
#ifndef PWR_STACK_MATCH_H
#define PWR_STACK_MATCH_H

#include <linux/sched/task_stack.h>

#include "timers/chain.h"
#include "timers/user_stack.h"

/* Whether test(args, i) holds for each i below count, from the last down. count is at most max. */
#define PWR_ALL_MATCH(count, max, test, args...)                  \
	({                                                        \
		bool all = true;                                  \
                                                                  \
		BUILD_BUG_ON((max) != 8 && (max) != 12);          \
		switch (count) {                                  \
		case 12:                                          \
			all = all && (max) > 8 && test(args, 11); \
			fallthrough;                              \
		case 11:                                          \
			all = all && (max) > 8 && test(args, 10); \
			fallthrough;                              \
		case 10:                                          \
			all = all && (max) > 8 && test(args, 9);  \
			fallthrough;                              \
		case 9:                                           \
			all = all && (max) > 8 && test(args, 8);  \
			fallthrough;                              \
		case 8:                                           \
			all = all && test(args, 7);               \
			fallthrough;                              \
		case 7:                                           \
			all = all && test(args, 6);               \
			fallthrough;                              \
		case 6:                                           \
			all = all && test(args, 5);               \
			fallthrough;                              \
		case 5:                                           \
			all = all && test(args, 4);               \
			fallthrough;                              \
		case 4:                                           \
			all = all && test(args, 3);               \
			fallthrough;                              \
		case 3:                                           \
			all = all && test(args, 2);               \
			fallthrough;                              \
		case 2:                                           \
			all = all && test(args, 1);               \
			fallthrough;                              \
		case 1:                                           \
			all = all && test(args, 0);               \
		}                                                 \
		all;                                              \
	})

#ifdef CONFIG_UNWINDER_ORC

/* Whether the slots of a chain that is not empty are on this task's stack, or on base's page. */
static __always_inline bool pwr_chain_is_readable(const struct pwr_chain *chain, unsigned long base)
{
	/* Slots ascend, and span less than THREAD_SIZE. */
	const unsigned long span = chain->offsets[chain->length - 1UL];

	return likely(base - (unsigned long)task_stack_page(current) < THREAD_SIZE - span) ||
	       offset_in_page(base) + span < PAGE_SIZE;
}

/* A slot may be a KASAN redzone now. Without KASAN, a plain read saves an instruction. */
static __always_inline bool pwr_slot_matches(const struct pwr_chain *chain, unsigned long base,
					     unsigned int i)
{
	const unsigned long *slot = (const unsigned long *)(base + chain->offsets[i]);

	if (IS_ENABLED(CONFIG_KASAN) || IS_ENABLED(CONFIG_KMSAN))
		return READ_ONCE_NOCHECK(*slot) == chain->addresses[i];
	return likely(*slot == chain->addresses[i]);
}

/* The outermost frame differs soonest. */
static __always_inline bool pwr_chain_slots_match(const struct pwr_chain *chain, unsigned long base)
{
	return PWR_ALL_MATCH(chain->length, PWR_CHAIN_FRAMES, pwr_slot_matches, chain, base);
}

/* As pwr_chain_matches(), but false for the rare chain that needs more care. */
static __always_inline bool pwr_chain_plainly_matches(const struct pwr_chain *chain,
						      const void *anchor)
{
	const unsigned long base = (unsigned long)anchor;

	return likely(!chain->tail_caller && chain->length && pwr_chain_is_readable(chain, base)) &&
	       pwr_chain_slots_match(chain, base);
}

#else

#define pwr_chain_plainly_matches pwr_chain_matches

#endif

/* Through pointers: a sanitizer's bounds check may not be called with user access open. */
static __always_inline bool pwr_user_word_matches(const u16 *offsets, const unsigned long *values,
						  const unsigned long __user *stack, unsigned int i)
{
	unsigned long word;

	unsafe_get_user(word, &stack[offsets[i]], fault);
	return likely(word == values[i]);
fault:
	return false;
}

static __always_inline bool pwr_user_words_match(const struct pwr_user_words *words,
						 unsigned long sp)
{
	const unsigned long __user *stack = (const unsigned long __user *)sp;
	const unsigned long count = words->count;
	const u16 *offsets = words->offsets;

	if (unlikely(!count))
		return true;
	pagefault_disable();
	if (user_read_access_begin(stack, (offsets[count - 1] + 1UL) * sizeof(long))) {
		if (PWR_ALL_MATCH(count, PWR_SITE_USER_WORDS, pwr_user_word_matches, offsets,
				  words->values, stack)) {
			user_read_access_end();
			pagefault_enable();
			return true;
		}
		user_read_access_end();
	}
	pagefault_enable();
	return false;
}

#endif
