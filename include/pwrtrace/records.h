/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a lane holds: blocks of records, each a whole number of little-endian 64-bit words.
 * The first word of a record is
 *
 *	bits  0..7	type
 *	bits  8..31	nanoseconds since the previous record of the lane
 *	bits 32..63	argument
 *
 * The type gives the length, so a reader can skip types that it does not know.
 */
#ifndef PWRTRACE_RECORDS_H
#define PWRTRACE_RECORDS_H

#include <linux/types.h>

#define PWR_DELTA_MAX 0xffffffU
#define PWR_REC_TWO_WORDS 0x80 /* types from here on have two words */
#define PWR_REC_SIZED 0xc0 /* and from here on, the argument's low 16 bits count the words */

/* Most arguments are a 24-bit id below 8 bits of flags. */
#define PWR_ID_BITS 24
#define PWR_ID_MASK ((1U << PWR_ID_BITS) - 1)

enum pwr_record_type {
	PWR_REC_PAD = 0, /* the rest of this block is unused */
	PWR_REC_IDLE_ENTER = 1, /* id: the state's index; flags: PWR_IDLE_* */
	PWR_REC_IDLE_EXIT = 2,
	PWR_REC_IRQ_ENTER = 3, /* id: the interrupt, named by the last PWR_REC_IRQ_NAME */
	PWR_REC_IRQ_EXIT = 4, /* id: 1 if the handler owned the interrupt */
	PWR_REC_VECTOR_ENTER = 5, /* id: enum pwr_vector */
	PWR_REC_VECTOR_EXIT = 6,
	PWR_REC_SOFTIRQ_ENTER = 7, /* id: the kernel's softirq number */
	PWR_REC_SOFTIRQ_EXIT = 8,
	PWR_REC_SWITCH = 9, /* id: the next thread; flags: enum pwr_left_state */
	PWR_REC_WAKING = 10, /* id: the thread being woken; flags: PWR_WAKING_* */
	PWR_REC_WAKE_POLLING = 11, /* id: an idle CPU that this one woke without an IPI */
	PWR_REC_TIMER_ARM = 12, /* id: site */
	PWR_REC_TIMER_CANCEL = 13, /* id: site */
	PWR_REC_TIMER_EXPIRE = 14, /* id: site; flags: PWR_EXPIRE_* */
	PWR_REC_TIMER_OWNER = 15, /* id: a better site for the timer that is expiring */
	PWR_REC_TIMER_DONE =
		16, /* the callback returned; id: a hash of its address, 0 for a sleep */
	PWR_REC_TIMER_DEADLINE = 17, /* signed ns from this interrupt's first expiry to the next */
	PWR_REC_TICK_STOP = 18, /* id: the kernel's TICK_DEP_MASK_*; flags: 1 if it stopped */
	PWR_REC_CPU_ONLINE = 19,
	PWR_REC_CPU_OFFLINE = 20,
	PWR_REC_SUSPEND = 21,
	PWR_REC_RESUME = 22,
	PWR_REC_SELF = 23, /* pwrtrace raised the interrupt that is running */
	PWR_REC_WORK_SITE = 24, /* id: the site of the PWR_REC_WORK_QUEUE that follows */
	PWR_REC_WORK_END = 25, /* flags: PWR_WORK_* */
	PWR_REC_BUSY_INSTANCE = 40, /* sites lane; id: an instance site not yet asked about */
	PWR_REC_OTHER_READER = 42, /* sites lane; id: a process that has started another session */

	PWR_REC_TIME = 0x80, /* second word: the time, when the delta would not fit */
	PWR_REC_FREQUENCY = 0x81, /* id: the CPU that changed; second word: kHz */
	/* id: a hash of the work item's address; flags: PWR_WORK_*; second word: its function */
	PWR_REC_WORK_QUEUE = 0x82,
	PWR_REC_WORK_START = 0x83, /* likewise */
	/*
	 * id: the target CPU; flags: enum pwr_vector; second word: the function that it is to run,
	 * or for a reschedule the return address of the sending, or 0
	 */
	PWR_REC_IPI_SEND = 0x84,

	PWR_REC_BLOCK = 0xc0,
	PWR_REC_TASK = 0xc1,
	PWR_REC_IRQ_NAME = 0xc2,
	PWR_REC_SAMPLE = 0xc3,
	PWR_REC_MARKER = 0xc4,
	PWR_REC_SITE = 0xc5,
	PWR_REC_THREAD_SITE =
		0xc6, /* a pwr_site_record with shared_id, which ends before kernel[] */
	PWR_REC_PROCESS = 0xc7,
	PWR_REC_LATENCY = 0xcb, /* this and the next are in blockers.h */
	PWR_REC_DEVICE_RESUME = 0xcc,
	PWR_REC_SUSPEND_STEP = 0xcd, /* in suspends.h */
};

/* Interrupts that have no device handler. */
enum pwr_vector {
	PWR_VECTOR_LOCAL_TIMER,
	PWR_VECTOR_RESCHEDULE,
	PWR_VECTOR_CALL_FUNCTION,
	PWR_VECTOR_CALL_FUNCTION_SINGLE,
	PWR_VECTOR_IRQ_WORK,
	PWR_VECTOR_TIMER_BROADCAST,
	PWR_VECTOR_OTHER_IPI,
	PWR_VECTOR_PLATFORM,
	PWR_VECTOR_THERMAL,
	PWR_VECTOR_THRESHOLD,
	PWR_VECTOR_DEFERRED_ERROR,
	PWR_VECTOR_APIC_ERROR,
	PWR_VECTOR_SPURIOUS,
	PWR_NR_VECTORS,
};

/* The state in which a thread left the CPU. */
enum pwr_left_state {
	PWR_LEFT_RUNNABLE,
	PWR_LEFT_SLEEPING,
	PWR_LEFT_BLOCKED, /* uninterruptible */
	PWR_LEFT_STOPPED,
	PWR_LEFT_DEAD,
};

/* The kernel polls instead of calling the driver, whose state 0 would have been a real sleep. */
#define PWR_IDLE_FORCED_POLL 0x1

/* The waker is an interrupt handler. Not set in a timer's callback, whose own record says more. */
#define PWR_WAKING_IN_HARDIRQ 0x2

#define PWR_EXPIRE_EARLY 0x1 /* before its hard expiry: it rode on its slack */
#define PWR_EXPIRE_DEFERRABLE 0x2
#define PWR_EXPIRE_WHEEL 0x4

#define PWR_WORK_IN_SOFTIRQ 0x1
#define PWR_WORK_IN_HARDIRQ 0x2

#define PWR_COMM_LEN 16

struct pwr_task_id {
	__u32 tid;
	__u32 pid;
	char comm[PWR_COMM_LEN]; /* not always terminated */
};

#define PWR_CPU_ACTIVE (-1)
#define PWR_CPU_UNKNOWN (-2)

/* Opens every block, with the state before its first record, so that a block decodes alone. */
struct pwr_block_record {
	__u64 header;
	__u64 time_ns; /* CLOCK_BOOTTIME */
	__u64 lost; /* records that this lane has dropped so far */
	__u32 sequence;
	__s32 idle_state; /* an index, PWR_CPU_ACTIVE or PWR_CPU_UNKNOWN */
	struct pwr_task_id running;
};

#define PWR_TASK_NEW 0x1 /* just forked: any earlier thread with this tid is another one */

/* Names a thread before its first switch in a block, and when it is forked or renamed. */
struct pwr_task_record {
	__u64 header; /* flags: PWR_TASK_* */
	struct pwr_task_id task;
};

struct pwr_irq_name_record {
	__u64 header;
	__u32 irq;
	char name[44]; /* terminated */
	__u64 handler;
};

#define PWR_SAMPLE_IDLE 0x1 /* taken in the idle loop itself */
#define PWR_SAMPLE_THROTTLED 0x2 /* the kernel stopped the counter after this sample */
#define PWR_SAMPLE_SCALED 0x4 /* the counter was multiplexed, so the advance is an estimate */
#define PWR_SAMPLE_USER_WORDS 0x8 /* the user part is laid out as enum pwr_user_word says */
#define PWR_SAMPLE_MAX_FRAMES 192 /* in each part */

/*
 * What the reader needs to unwind a user stack. From PWR_USER_STACK on come the words of the stack
 * that point at code or further up the stack, in order, each below its distance from the stack
 * pointer in words.
 */
enum pwr_user_word {
	PWR_USER_IP,
	PWR_USER_SP,
	PWR_USER_FP,
	PWR_USER_LINK,
	PWR_USER_STACK,
};

#define PWR_USER_VALUE_BITS 48

struct pwr_sample_record {
	__u64 header; /* flags: PWR_SAMPLE_* */
	__u64 advance; /* of the counter since its last sample; nanoseconds for the tick */
	__u32 tid;
	__u32 pid;
	__u16 counter; /* index into pwr_config.counters */
	__u16 nr_kernel;
	__u16 nr_user;
	__u16 reserved;
	__u64 frames[]; /* kernel then user, innermost first; each part starts with its exact IP */
};

#define PWR_MARKER_MAX 1024

struct pwr_marker_record {
	__u64 header;
	char text[]; /* terminated; written by the running thread */
};

/* A site's id is a slot below a generation. Id 0 gathers what no table had room for. */
#define PWR_SITE_SLOT_BITS 12
#define PWR_SITE_SLOTS (1U << PWR_SITE_SLOT_BITS)
#define PWR_SITE_SLOT(id) ((id) & (PWR_SITE_SLOTS - 1))
#define PWR_SITE_OTHER 0

/*
 * With PWR_CONFIG_THREAD_SITES, an id with this bit is that of a thread site: one thread's use of a
 * site that many threads share. Those have a table of their own, with pwr_config.thread_slots slots.
 */
#define PWR_THREAD_SITE_BIT (1U << (PWR_ID_BITS - 1))
#define PWR_MAX_THREAD_SLOTS (1U << 18)
#define PWR_MAX_SITES (PWR_SITE_SLOTS + PWR_MAX_THREAD_SLOTS)

/* With so many thread sites, recycling also frees idle ones whose timers are still pending. */
static inline __u32 pwr_thread_sites_crowded(__u32 thread_slots)
{
	return thread_slots / 8 * 7;
}

enum pwr_timer_kind {
	PWR_KIND_HRTIMER,
	PWR_KIND_WHEEL,
	PWR_KIND_WORK,
	PWR_KIND_SLEEP,
	PWR_KIND_TIMERFD,
	PWR_KIND_POSIX,
	PWR_KIND_ITIMER,
	PWR_KIND_TICK,
	PWR_NR_KINDS,
};

/* Sleeps and user timers belong to a thread. Every other timer belongs to its callback's code. */
static inline _Bool pwr_kind_belongs_to_thread(unsigned int kind)
{
	return kind >= PWR_KIND_SLEEP && kind <= PWR_KIND_ITIMER;
}

/* A thread site of such a kind stands for one timer: see instances.h. */
static inline _Bool pwr_kind_has_instances(unsigned int kind)
{
	return kind <= PWR_KIND_WORK;
}

/* Armed before the capture, or dropped from the timer map. Only remember=1 gives it a stack. */
#define PWR_SITE_UNSEEN 0x01
#define PWR_SITE_CROWDED 0x02 /* no stack: a table was full, or new sites came too fast */
#define PWR_SITE_USER 0x04 /* armed for a user thread, in the system call given */
#define PWR_SITE_COMPAT 0x08 /* that thread is 32-bit */
#define PWR_SITE_IN_IRQ 0x10 /* armed in an interrupt, so on behalf of no thread */
#define PWR_SITE_DEFERRABLE 0x20
#define PWR_SITE_ON_WHEEL 0x40
#define PWR_SITE_BY_ITSELF 0x80 /* delayed work, armed from its own work function */
/*
 * Both bits together: the timer map had no room, which is probably why the arming is unknown. The
 * context of an unknown arming is unknown too, so the second bit is free for this.
 */
#define PWR_SITE_UNMAPPED (PWR_SITE_UNSEEN | PWR_SITE_IN_IRQ)

/* Delayed work's timer is always on the wheel. Such a site is no timer, but a call that queues. */
static inline _Bool pwr_site_queues_work(unsigned int kind, unsigned int flags)
{
	return kind == PWR_KIND_WORK && !(flags & PWR_SITE_ON_WHEEL);
}

#define PWR_SITE_KERNEL_FRAMES 24
#define PWR_SITE_USER_WORDS 8
#define PWR_SITE_USER_REGS 33
#define PWR_SITE_STACK_WORDS 940

/* Says what a site's id means. Only the sites lane has these; a record may end after kernel[]. */
struct pwr_site_record {
	__u64 header;
	__u32 id;
	__u8 kind;
	__u8 flags;
	__u8 nr_kernel;
	__u8 nr_kernel_checked; /* frames beyond these are those of the first arming only */
	__u64 callback; /* the real one: for delayed work, the work function */
	struct pwr_task_id task; /* zero where no thread is known */
	__s32 syscall; /* or -1 */
	union {
		struct {
			__u16 nr_user_checked;
			__u16 nr_stack_words;
		};
		__u32 shared_id; /* in a thread site: the site that has its stacks */
	};
	__u64 slack_ns;
	__u64 kernel[PWR_SITE_KERNEL_FRAMES]; /* return addresses, innermost first */

	__u64 user_checked[PWR_SITE_USER_WORDS]; /* return addresses that every arming had */
	__u64 regs[PWR_SITE_USER_REGS]; /* by DWARF number; the IP is 16 on x86-64, 32 on arm64 */
	__u64 stack[]; /* from the user stack pointer up */
};

enum pwr_process_change {
	PWR_PROCESS_FORK = 1,
	PWR_PROCESS_EXEC = 2,
	PWR_PROCESS_MOVE = 3, /* to another cgroup of the v2 hierarchy */
	PWR_PROCESS_RENAME = 4, /* of the main thread, other than by an exec */
	PWR_PROCESS_EXIT = 5, /* of the last thread */
};

#define PWR_COMMAND_MAX 2048
#define PWR_CGROUP_MAX 1024

/* A process as it is after a change. Only the sites lane has these, with PWR_CONFIG_PROCESSES. */
struct pwr_process_record {
	__u64 header; /* flags: enum pwr_process_change */
	__u32 pid;
	__u32 parent;
	char comm[PWR_COMM_LEN]; /* of its main thread; not always terminated */
	__u16 cgroup_bytes; /* 0 at an exit, or if the path is longer than PWR_CGROUP_MAX */
	__u16 command_bytes; /* 0 unless it is a fork or an exec, and the arguments could be read */
	__u32 reserved;
	char text[]; /* the cgroup's path, not terminated; then the arguments, each terminated */
};

static inline __u64 pwr_record_header(__u32 type, __u32 delta, __u32 arg)
{
	return type | delta << 8 | (__u64)arg << 32;
}

static inline __u32 pwr_record_words(__u64 header)
{
	__u8 type = header & 0xff;

	if (type < PWR_REC_TWO_WORDS)
		return 1;
	return type < PWR_REC_SIZED ? 2 : (header >> 32) & 0xffff;
}

#endif
