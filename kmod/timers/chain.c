// SPDX-License-Identifier: GPL-2.0
#include "timers/chain.h"

#include <linux/compat.h>
#include <linux/kthread.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>
#include <linux/workqueue.h>

#include "compat.h"
#include "timers/stack_match.h"

#ifdef CONFIG_UNWINDER_ORC
#include <asm/unwind.h>
#endif

/* Up to here the anchor's stack is known to be mapped. No interrupt stack's top is exported. */
static __always_inline unsigned long readable_end(unsigned long anchor)
{
	unsigned long stack = (unsigned long)task_stack_page(current);

	return anchor - stack < THREAD_SIZE ? stack + THREAD_SIZE : PAGE_ALIGN(anchor + 1);
}

static noinline unsigned long read_slot_carefully(unsigned long slot)
{
	unsigned long word;

	return copy_from_kernel_nofault(&word, (void *)slot, sizeof(word)) ? 0 : word;
}

/* A slot that held another chain's address may be a KASAN redzone now, so it is read unchecked. */
static __always_inline unsigned long read_slot(unsigned long slot, unsigned long end)
{
	if (likely(slot < end))
		return READ_ONCE_NOCHECK(*(unsigned long *)slot);
	return PWR_HAS_SOFTWARE_KASAN ? 0 : read_slot_carefully(slot);
}

/* How the kernel's private struct worker begins. */
struct worker_start {
	struct list_head entry;
	struct work_struct *current_work;
	work_func_t current_func;
};

/* The work itself cannot be asked, because its function may have freed it. */
unsigned long pwr_running_work_function(void)
{
	const struct work_struct *work = current_work();
	const struct worker_start *worker = work ? kthread_data(current) : NULL;

	/* Finding the work in its place confirms the layout. */
	return worker && worker->current_work == work ? (unsigned long)worker->current_func : 0;
}

#ifdef CONFIG_UNWINDER_ORC

unsigned int pwr_chain_capture(struct pwr_chain *chain, const void *anchor, u64 *frames,
			       unsigned int max)
{
	const unsigned long base = (unsigned long)anchor;
	const unsigned long entry_slot = (unsigned long)task_pt_regs(current) - sizeof(long);
	unsigned long last_slot = base;
	struct unwind_state state;
	unsigned int count = 0;

	chain->length = 0;
	chain->tail_caller = 0;
	for (unwind_start(&state, current, NULL, (unsigned long *)anchor);
	     !unwind_done(&state) && count < max; unwind_next_frame(&state)) {
		unsigned long address = unwind_get_return_address(&state);
		unsigned long slot = state.sp - sizeof(long);

		/* What an interrupt interrupted has no part in this call. */
		if (!address || state.regs || slot - base >= THREAD_SIZE || slot < last_slot)
			break;
		last_slot = slot;
		/*
		 * The system call entry moves the stack at random, so its slot is not fixed. The
		 * 32-bit entry does that one call deeper.
		 */
		if (slot == entry_slot) {
			if (in_ia32_syscall() && count && count == chain->length)
				chain->length--;
			break;
		}
		if (count < PWR_CHAIN_FRAMES) {
			chain->offsets[count] = slot - base;
			chain->addresses[count] = address;
			chain->length++;
		}
		frames[count++] = address;
	}
	return count;
}

static noinline bool matches_carefully(const struct pwr_chain *chain, unsigned long base)
{
	const unsigned long end = readable_end(base);

	for (unsigned int i = 0; i < chain->length; i++)
		if (read_slot(base + chain->offsets[i], end) != chain->addresses[i])
			return false;
	return true;
}

static __always_inline bool frames_match(const struct pwr_chain *chain, const void *anchor)
{
	const unsigned long base = (unsigned long)anchor;

	return !chain->length || pwr_chain_is_readable(chain, base) ?
		       pwr_chain_slots_match(chain, base) :
		       matches_carefully(chain, base);
}

#else

struct walk {
	unsigned long frame; /* a record of the next frame and a return address; 0 at the end */
	unsigned long limit;
	unsigned long end;
};

static __always_inline struct walk walk_start(const void *anchor)
{
	unsigned long frame = (unsigned long)anchor;

	return (struct walk){ frame, frame + THREAD_SIZE, readable_end(frame) };
}

/* The next return address, or 0. The walk stays on one stack. */
static __always_inline unsigned long walk_next(struct walk *walk)
{
	unsigned long frame = walk->frame;
	unsigned long next, address;

	if (!frame)
		return 0;
	next = read_slot(frame, walk->end);
	address = read_slot(frame + sizeof(long), walk->end);
	walk->frame = next > frame && next < walk->limit && IS_ALIGNED(next, sizeof(long)) ? next :
											     0;
	return address ? pwr_strip_kernel_pac(address) : 0;
}

unsigned int pwr_chain_capture(struct pwr_chain *chain, const void *anchor, u64 *frames,
			       unsigned int max)
{
	struct walk walk = walk_start(anchor);
	unsigned int count;

	chain->length = 0;
	chain->tail_caller = 0;
	for (count = 0; count < max; count++) {
		frames[count] = walk_next(&walk);
		if (!frames[count])
			break;
		if (count < PWR_CHAIN_FRAMES)
			chain->addresses[chain->length++] = frames[count];
	}
	return count;
}

static __always_inline bool frames_match(const struct pwr_chain *chain, const void *anchor)
{
	struct walk walk = walk_start(anchor);

	for (unsigned int i = 0; i < chain->length; i++)
		if (walk_next(&walk) != chain->addresses[i])
			return false;
	return true;
}

#endif

static noinline bool matches_in_work(const struct pwr_chain *chain, const void *anchor)
{
	return chain->tail_caller == pwr_running_work_function() && frames_match(chain, anchor);
}

bool pwr_chain_matches(const struct pwr_chain *chain, const void *anchor)
{
	return unlikely(chain->tail_caller) ? matches_in_work(chain, anchor) :
					      frames_match(chain, anchor);
}

bool pwr_chain_equal(const struct pwr_chain *a, const struct pwr_chain *b)
{
	return a->length == b->length && a->tail_caller == b->tail_caller &&
	       !memcmp(a->offsets, b->offsets, a->length * sizeof(a->offsets[0])) &&
	       !memcmp(a->addresses, b->addresses, a->length * sizeof(a->addresses[0]));
}
