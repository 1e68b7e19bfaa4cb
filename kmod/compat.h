/* SPDX-License-Identifier: GPL-2.0 */
/* Every difference between kernels is here, driven by the compile probes of probe.sh. */
#ifndef PWR_COMPAT_H
#define PWR_COMPAT_H

#include <linux/hrtimer.h>
#include <linux/irq_work.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/net.h>
#include <linux/slab.h>

#include "probed.h"

#ifdef PWR_HAVE_HRTIMER_BASES_H
#include <linux/hrtimer_bases.h>
#endif

#ifdef PWR_HAVE_KFENCE_H
#include <linux/kfence.h>
#else
#define is_kfence_address(address) false
#endif

#if !defined(CONFIG_X86_64) && !defined(CONFIG_ARM64)
#error "pwrtrace supports x86-64 and arm64"
#endif
#ifdef CONFIG_CPU_BIG_ENDIAN
#error "pwrtrace needs a little-endian kernel"
#endif
#if !defined(CONFIG_TRACEPOINTS) || !defined(CONFIG_KALLSYMS)
#error "pwrtrace needs CONFIG_TRACEPOINTS (select CONFIG_FTRACE) and CONFIG_KALLSYMS"
#endif
#if !defined(CONFIG_UNWINDER_ORC) && !defined(CONFIG_FRAME_POINTER)
#error "pwrtrace needs CONFIG_UNWINDER_ORC or CONFIG_FRAME_POINTER"
#endif

/* These modes check the compiler's reads of a stack. Hardware tags, as on Android, do not. */
#define PWR_HAS_SOFTWARE_KASAN \
	(IS_ENABLED(CONFIG_KASAN_GENERIC) || IS_ENABLED(CONFIG_KASAN_SW_TAGS))

#ifndef in_hardirq
#define in_hardirq() hardirq_count()
#endif

#ifndef PWR_HAVE_CONTEXT_LEVEL
#define interrupt_context_level() (in_nmi() ? 3 : in_hardirq() ? 2 : !!in_serving_softirq())
#endif

#ifndef IRQ_WORK_INIT
#define IRQ_WORK_INIT(function) ((struct irq_work){ .func = (function) })
#endif
#ifndef IRQ_WORK_INIT_HARD
#define IRQ_WORK_INIT_HARD(function) \
	((struct irq_work){ .node.u_flags = IRQ_WORK_HARD_IRQ, .func = (function) })
#endif

#ifdef PWR_HAVE_SWITCH_PREV_STATE
#define PWR_SWITCH_PROTO \
	bool preempted, struct task_struct *prev, struct task_struct *next, unsigned int prev_state
#define PWR_SWITCH_ARGS preempted, prev, next, prev_state
#define PWR_SWITCH_PREV_STATE prev_state
#else
#define PWR_SWITCH_PROTO bool preempted, struct task_struct *prev, struct task_struct *next
#define PWR_SWITCH_ARGS preempted, prev, next
/* Another CPU may be waking the thread already, which makes it runnable. */
#ifdef PWR_HAVE_RENAMED_TASK_STATE
#define PWR_SWITCH_PREV_STATE (READ_ONCE(prev->__state) & ~TASK_WAKING)
#else
#define PWR_SWITCH_PREV_STATE (READ_ONCE(prev->state) & ~TASK_WAKING)
#endif
#endif

/* The change that added was_armed also stopped tracing a cancel at each expiry and restart. */
#ifdef PWR_HAVE_HRTIMER_WAS_ARMED
#define PWR_HRTIMER_START_ARGS enum hrtimer_mode mode, bool was_armed
#define PWR_HRTIMER_CANCELS_ARE_REAL true
#else
#define PWR_HRTIMER_START_ARGS enum hrtimer_mode mode
#define PWR_HRTIMER_CANCELS_ARE_REAL false
#endif

#ifdef PWR_HAVE_HRTIMER_NOW_BY_VALUE
#define PWR_HRTIMER_NOW_TYPE ktime_t
#define pwr_hrtimer_now(now) (now)
#else
#define PWR_HRTIMER_NOW_TYPE ktime_t *
#define pwr_hrtimer_now(now) (*(now))
#endif

#ifdef PWR_HAVE_PROCESS_EXIT_GROUP_DEAD
#define PWR_PROCESS_EXIT_ARGS struct task_struct *task, bool group_dead
#else
#define PWR_PROCESS_EXIT_ARGS struct task_struct *task
#endif

#ifdef PWR_HAVE_SIGNED_WORK_CPU
#define PWR_WORK_CPU_TYPE int
#else
#define PWR_WORK_CPU_TYPE unsigned int
#endif

#ifdef PWR_HAVE_TIMER_START_FLAGS
#define PWR_TIMER_START_ARGS unsigned long expires, unsigned int timer_flags
#else
#define PWR_TIMER_START_ARGS unsigned long bucket_expiry
#endif

static inline unsigned long pwr_hrtimer_function(struct hrtimer *timer)
{
	return (unsigned long)ACCESS_PRIVATE(timer, function);
}

static inline void pwr_vm_flags_mod(struct vm_area_struct *vma, vm_flags_t set, vm_flags_t clear)
{
#ifdef PWR_HAVE_VM_FLAGS_MOD
	vm_flags_mod(vma, set, clear);
#else
	vma->vm_flags = (vma->vm_flags | set) & ~clear;
#endif
}

static inline bool pwr_is_socket(struct file *file)
{
#ifdef PWR_HAVE_PLAIN_SOCK_FROM_FILE
	return sock_from_file(file);
#else
	int err;

	return sock_from_file(file, &err);
#endif
}

/* What kmalloc() hands out for a power of two, or 96 or 192 bytes. Only some kernels can say. */
static inline size_t pwr_kmalloc_size(size_t size)
{
#ifdef PWR_HAVE_KMALLOC_SIZE_ROUNDUP
	return kmalloc_size_roundup(size);
#else
	return round_up(size, KMALLOC_MIN_SIZE);
#endif
}

struct pwr_range {
	unsigned long start;
	unsigned long size;
};

static inline bool pwr_range_has(struct pwr_range range, unsigned long address)
{
	return address - range.start < range.size;
}

static inline struct pwr_range pwr_module_text(const struct module *module, bool init)
{
#ifdef PWR_HAVE_MODULE_MEMORY
	const struct module_memory *text = &module->mem[init ? MOD_INIT_TEXT : MOD_TEXT];

	return (struct pwr_range){ (unsigned long)text->base, text->size };
#else
	const struct module_layout *layout = init ? &module->init_layout : &module->core_layout;

	return (struct pwr_range){ (unsigned long)layout->base, layout->text_size };
#endif
}

/* Pointer authentication signs return addresses in their upper bits. */
static inline unsigned long pwr_strip_kernel_pac(unsigned long address)
{
#ifdef CONFIG_ARM64
	return address | GENMASK_ULL(63, vabits_actual);
#else
	return address;
#endif
}

static inline unsigned long pwr_strip_user_pac(unsigned long address)
{
#ifdef CONFIG_ARM64
	return address & ~GENMASK_ULL(63, vabits_actual);
#else
	return address;
#endif
}

#endif
