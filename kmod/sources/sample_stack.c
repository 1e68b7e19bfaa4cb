// SPDX-License-Identifier: GPL-2.0
#include "sources/sample_stack.h"

#include <linux/hash.h>
#include <linux/jiffies.h>
#include <linux/log2.h>

#include "compat.h"
#include "timers/user_stack.h"

#define SEARCHED_BYTES 8192 /* at least; beyond them only frame pointers are followed */
#define SEARCH_STEP 256 /* divides a page, so a step is read whole or not at all */
#define SEARCH_END_ALIGNMENT 1024 /* so that the last span does not move with every call */
#define REACH_BYTES (sizeof(u64) << (64 - PWR_USER_VALUE_BITS))
#define RECORD_BYTES (2 * sizeof(u64)) /* the next frame, and a return address */

/*
 * read_word() takes a user address, after may_read_words() and with page faults disabled. An absent
 * page reads as 0.
 */
#ifdef CONFIG_X86_64

#define is_64_bit(regs) user_64bit_mode(regs)

/* An NMI may find another process's page tables loaded, and only a copy checks for that. */
static bool may_read_words(unsigned long sp, unsigned long frame)
{
	u64 word;

	return pwr_read_user(&word, sp, sizeof(word)) ||
	       (frame && pwr_read_user(&word, frame, sizeof(word)));
}

static __always_inline u64 read_word(unsigned long address)
{
	u64 word;

	return __get_user(word, (const u64 __user *)address) ? 0 : word;
}

#else

#define is_64_bit(regs) (!compat_user_mode(regs))
#define may_read_words(sp, frame) true

/* __get_user() would check the address again, in ten times the instructions of the load. */
static __always_inline u64 read_word(unsigned long address)
{
	u64 word;

	uaccess_ttbr0_enable();
	/* clang-format off */
	asm volatile("1: ldtr %0, [%1]\n"
		     "2:\n" _ASM_EXTABLE_UACCESS_ERR_ZERO(1b, 2b, wzr, %w0)
		     : "=r"(word)
		     : "r"(address));
	/* clang-format on */
	uaccess_ttbr0_disable();
	return word;
}

#endif

struct walk {
	struct pwr_stack_cache *cache;
	u64 salt; /* ties what is cached to one program, and to at most a second */
	unsigned long sp;
	unsigned long searched; /* from here on, only frame records are read */
	unsigned long reach; /* no word from here on is read */
	unsigned long program_start;
	unsigned long program_bytes;
};

/* The words kept so far. */
struct kept {
	u64 *end;
	const u64 *full;
	u32 code_slots; /* of the spans since it was cleared */
};

static u64 mix(u64 hash, u64 value)
{
	return (ror64(hash, 32) ^ value) * GOLDEN_RATIO_64;
}

/* The upper part of a kept word. */
static u64 slot_of(const struct walk *walk, unsigned long address)
{
	return (address - walk->sp) * (BIT_ULL(PWR_USER_VALUE_BITS) / sizeof(u64));
}

static unsigned int bit_of(unsigned long address)
{
	return address / sizeof(u64) % 32;
}

static bool points_up_stack(const struct walk *walk, u64 word, unsigned long address)
{
	return word >= address && word < walk->reach && !(word >> PWR_USER_VALUE_BITS);
}

static __always_inline bool is_code(const struct walk *walk, unsigned long address)
{
	const unsigned long page = address >> PAGE_SHIFT;
	u64 *cached = &walk->cache->code_pages[page % PWR_CACHED_CODE_PAGES];

	if (!page || address >> PWR_USER_VALUE_BITS)
		return false;
	/* After a fork the program's pages are not present until they run again. */
	if (address - walk->program_start < walk->program_bytes || *cached == (page ^ walk->salt))
		return true;
	if (!pwr_user_is_code(address))
		return false;
	*cached = page ^ walk->salt;
	return true;
}

/* Fills in span and words, up to end or until the span is full. */
static noinline void search_span(const struct walk *walk, struct pwr_stack_span *span,
				 unsigned long start, unsigned long end, u64 *words)
{
	const bool is_gap = end != walk->searched;
	u64 step[SEARCH_STEP / sizeof(u64)], digest = 0;
	unsigned long at = start;
	unsigned int count = 0;

	span->code_slots = 0;
	while (at < end && count < PWR_SPAN_SLOTS) {
		const unsigned long to = min(end, round_down(at, SEARCH_STEP) + SEARCH_STEP);

		if (!pwr_read_user(step, at, to - at)) {
			span->code_slots = U32_MAX;
			at = end;
			break;
		}
		for (const u64 *word = step; at < to; at += sizeof(u64), word++) {
			const u64 value = pwr_strip_user_pac(*word);
			bool is_pointer;

			if (value < PAGE_SIZE)
				continue;
			is_pointer = points_up_stack(walk, *word, at);
			if (!is_pointer && !is_code(walk, value))
				continue;
			/* Code can lie just above a thread's stack. Telling it apart pays only in a gap. */
			if (!is_pointer || !is_gap || (value > end && is_code(walk, value)))
				span->code_slots |= 1U << bit_of(at);
			digest = mix(digest, value);
			words[count] = slot_of(walk, at) | value;
			span->slots[count++] = at - start;
			if (count == PWR_SPAN_SLOTS) {
				at += sizeof(u64);
				break;
			}
		}
	}
	span->digest = digest >> 32;
	span->bytes = at - start;
	span->nr_slots = count;
}

/* Fills in words from the slots that the search found. False if one of them has changed. */
static __always_inline bool reread_span(const struct walk *walk, const struct pwr_stack_span *span,
					unsigned long start, u64 *words)
{
	const unsigned long count = span->nr_slots;
	u64 digest = 0;

	for (unsigned long i = 0; i < count; i++) {
		const unsigned long at = start + span->slots[i];
		const u64 value = pwr_strip_user_pac(read_word(at));

		digest = mix(digest, value);
		words[i] = slot_of(walk, at) | value;
	}
	return digest >> 32 == span->digest;
}

/*
 * Keeps the words from start to end, which belong to the function at `code` and to its callers. A
 * span's key covers the spans before it, so a change in one has the later ones searched too.
 */
static __always_inline void keep_spans(const struct walk *walk, u64 code, unsigned long start,
				       unsigned long end, struct kept *kept)
{
	u64 hash = walk->salt ^ code;

	while (start < end && kept->end < kept->full) {
		struct pwr_stack_span *span;
		u32 key;

		hash = mix(mix(hash, start), end);
		key = hash >> 32;
		span = &walk->cache->spans[reciprocal_scale(key, PWR_CACHED_SPANS)];
		/* Keys can collide, so the length is checked too. An unused span has none. */
		if (span->key != key || span->bytes - 1UL >= end - start ||
		    !reread_span(walk, span, start, kept->end)) {
			span->key = key;
			search_span(walk, span, start, end, kept->end);
		}
		kept->end += span->nr_slots;
		kept->code_slots |= span->code_slots;
		start += span->bytes;
		hash ^= span->digest;
	}
}

/*
 * If the function at `code` kept no frame pointer, its return address would be in the same slot of
 * this gap every time. Once each slot has been seen without code, the gap need not be read again.
 */
static __always_inline void keep_gap(const struct walk *walk, u64 callee, u64 code,
				     unsigned long start, unsigned long end, struct kept *kept)
{
	const u32 key = mix(mix(walk->salt ^ callee, code), end - start) >> 32;
	struct pwr_stack_gap *gap = &walk->cache->gaps[reciprocal_scale(key, PWR_CACHED_GAPS)];

	if (gap->key == key && !gap->code_slots)
		return;
	kept->code_slots = 0;
	keep_spans(walk, code, start, min(end, walk->searched), kept);
	if (end > walk->searched || kept->end >= kept->full)
		return;
	if (gap->key != key)
		*gap = (struct pwr_stack_gap){ key, U32_MAX };
	gap->code_slots &= ror32(kept->code_slots, bit_of(start));
}

/* Returns the end of the words. Where frame is really data, the whole stack is one run of spans. */
static u64 *keep_stack(const struct walk *walk, u64 code, unsigned long frame, u64 *words)
{
	struct kept kept = { words + PWR_USER_STACK, words + PWR_SAMPLE_MAX_FRAMES };
	unsigned long next = walk->sp; /* the stack below this has been dealt with */
	u64 callee = 0;

	while (frame >= next && frame <= walk->reach - RECORD_BYTES && !(frame % sizeof(u64))) {
		const u64 caller = pwr_strip_user_pac(read_word(frame + sizeof(u64)));
		u64 outer;

		if (!is_code(walk, caller))
			break;
		if (next != frame)
			keep_gap(walk, callee, code, next, frame, &kept);
		if (kept.end >= kept.full)
			break;
		outer = read_word(frame);
		if (points_up_stack(walk, outer, frame))
			*kept.end++ = slot_of(walk, frame) | outer;
		*kept.end++ = slot_of(walk, frame + sizeof(u64)) | caller;
		callee = code;
		code = caller;
		next = frame + RECORD_BYTES;
		frame = outer;
	}
	keep_spans(walk, code, next, walk->searched, &kept);
	return kept.end;
}

/* Above start_stack are the program's arguments. */
static unsigned long end_of_reach(unsigned long sp)
{
	const unsigned long depth = min(current->mm->start_stack - sp, TASK_SIZE_MAX - sp);

	return sp + round_down(min(depth, REACH_BYTES), sizeof(u64));
}

unsigned int pwr_sample_user_stack(struct pwr_stack_cache *cache, struct pt_regs *regs, u64 *words)
{
	const unsigned long ip = instruction_pointer(regs), sp = user_stack_pointer(regs);
	const unsigned long link = pwr_strip_user_pac(pwr_user_link_register(regs));
	/* Code without frame pointers keeps data in that register. */
	const unsigned long frame = frame_pointer(regs) - sp < REACH_BYTES ? frame_pointer(regs) :
									     0;
	const unsigned long reach = end_of_reach(sp), epoch = jiffies / rounddown_pow_of_two(HZ);
	const struct walk walk = {
		.cache = cache,
		.salt = mix(mix(mix(0, current->tgid), current->self_exec_id), epoch),
		.sp = sp,
		.searched = min(reach, round_up(sp + SEARCHED_BYTES, SEARCH_END_ALIGNMENT)),
		.reach = reach,
		.program_start = current->mm->start_code,
		.program_bytes = current->mm->end_code - current->mm->start_code,
	};
	unsigned int count = PWR_USER_STACK;

	words[PWR_USER_IP] = ip;
	if (!is_64_bit(regs) || sp < PAGE_SIZE || sp >= TASK_SIZE_MAX || sp % sizeof(u64))
		return 1;
	words[PWR_USER_SP] = sp;
	words[PWR_USER_FP] = frame;
	words[PWR_USER_LINK] = link;
	pagefault_disable();
	if (may_read_words(sp, frame))
		count = keep_stack(&walk, mix(ip, link), frame, words) - words;
	pagefault_enable();
	return min_t(unsigned int, count, PWR_SAMPLE_MAX_FRAMES);
}
