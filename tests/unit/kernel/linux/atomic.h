/* SPDX-License-Identifier: GPL-2.0 */
/* As much of the kernel's header as the module's lock-free code needs to run in threads. */
#ifndef PWR_TESTS_LINUX_ATOMIC_H
#define PWR_TESTS_LINUX_ATOMIC_H

#include "base/base.h"

#define __aligned(bytes) __attribute__((__aligned__(bytes)))
#define READ_ONCE(x) __atomic_load_n(&(x), __ATOMIC_RELAXED)
#define WRITE_ONCE(x, value) __atomic_store_n(&(x), value, __ATOMIC_RELAXED)
#define smp_load_acquire(p) __atomic_load_n(p, __ATOMIC_ACQUIRE) /* [HEAD], [TAIL] */
#define smp_store_release(p, value) __atomic_store_n(p, value, __ATOMIC_RELEASE) /* likewise */
#define smp_wmb() __atomic_thread_fence(__ATOMIC_RELEASE) /* [CLAIM] */
#define smp_rmb() __atomic_thread_fence(__ATOMIC_ACQUIRE) /* [CLAIM] */
#define cmpxchg(p, old, value) __sync_val_compare_and_swap(p, old, value)
#define try_cmpxchg(p, old, value) \
	__atomic_compare_exchange_n(p, old, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)

#endif
