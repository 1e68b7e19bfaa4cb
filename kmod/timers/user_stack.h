/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The user side of an arming. libc's wrappers push no frame, so the kernel cannot walk to their
 * caller: it copies the stack once for the reader to unwind, and afterwards recognises the call by
 * the nearest stack words that point just after a call instruction.
 *
 * All of this runs in the arming thread, with interrupts masked, and never faults a page in.
 */
#ifndef PWR_USER_STACK_H
#define PWR_USER_STACK_H

#include <asm/syscall.h>
#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>
#include <pwrtrace/records.h>
#include <uapi/linux/audit.h>

#define PWR_HAS_LINK_REGISTER IS_ENABLED(CONFIG_ARM64)

struct pwr_user_words {
	unsigned int count;
	u16 offsets[PWR_SITE_USER_WORDS]; /* in words, from the stack pointer */
	unsigned long values[PWR_SITE_USER_WORDS];
};

#define PWR_NO_RESULT_YET (-ENOSYS) /* what x86 presets as a system call's result */

/*
 * The system call that task is in, or -1. x86 still shows the number on the way back to user space,
 * where signals and task work run, so a call that already has its result does not count.
 */
static __always_inline int pwr_running_syscall(struct task_struct *task)
{
	struct pt_regs *regs = task_pt_regs(task);

	if (IS_ENABLED(CONFIG_X86_64) && syscall_get_return_value(task, regs) != PWR_NO_RESULT_YET)
		return -1;
	return syscall_get_nr(task, regs);
}

static __always_inline bool pwr_is_user_thread(const struct task_struct *task)
{
	return !(task->flags & (PF_KTHREAD | PF_IO_WORKER)) && task->mm;
}

static __always_inline bool pwr_is_in_compat_call(struct task_struct *task)
{
	return !(syscall_get_arch(task) & __AUDIT_ARCH_64BIT);
}

static inline unsigned long pwr_user_link_register(const struct pt_regs *regs)
{
#ifdef CONFIG_ARM64
	return regs->regs[30];
#else
	return 0;
#endif
}

/*
 * Copies all of it or fails, in any context. Not copy_from_user_nofault(): in early Linux 6.1, its
 * hardening takes vmalloc's lock.
 */
static __always_inline bool pwr_read_user(void *to, unsigned long from, size_t size)
{
	const void __user *source = (const void __user *)from;
#ifdef CONFIG_X86_64
	return !copy_from_user_nmi(to, source, size);
#else
	bool copied;

	pagefault_disable();
	copied = access_ok(source, size) && !raw_copy_from_user(to, source, size);
	pagefault_enable();
	return copied;
#endif
}

/* Fills in the user part of record, and up to max words to recognise this call by. */
void pwr_user_capture(struct pwr_site_record *record, struct pwr_user_words *words,
		      unsigned int max);
bool pwr_user_matches(const struct pwr_user_words *words, unsigned long sp);
/* Whether the page is present and executable. Safe in an NMI too. */
bool pwr_user_is_code(unsigned long address);

#endif
