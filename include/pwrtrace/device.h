/* SPDX-License-Identifier: GPL-2.0 */
/*
 * /dev/pwrtrace: its ioctls and the layout of its mappings.
 *
 * Memory ordering. A lane has one writer, its CPU, and one reader.
 *
 * [HEAD]  The writer stores records, then releases head. The reader acquires head, then reads.
 * [TAIL]  The reader finishes with the bytes, then releases tail. The writer acquires tail before
 *	   it reuses them. A tail that cannot be right means that the lane is full.
 * [CLAIM] With PWR_CONFIG_OVERWRITE there is no tail. The writer stores claimed, then a write
 *	   barrier, then the new block. The reader copies, then a read barrier, then loads claimed:
 *	   whatever it copied from below claimed - size may be torn.
 */
#ifndef PWRTRACE_DEVICE_H
#define PWRTRACE_DEVICE_H

#include <linux/ioctl.h>
#include <pwrtrace/records.h>

#define PWR_DEVICE_NAME "pwrtrace"
#define PWR_ABI_VERSION 1

enum pwr_lane_id {
	PWR_LANE_MAIN, /* written with interrupts masked */
	PWR_LANE_NMI,
	PWR_LANE_SITES, /* apart, so that a flood of events loses no site; never overwritten */
	PWR_NR_LANES,
};

#define PWR_BLOCK_BYTES 4096U
#define PWR_SITES_BLOCK_BYTES 32768U
#define PWR_LANE_MIN_BYTES (64U << 10)
#define PWR_LANE_MAX_BYTES (1U << 30)

/* Positions count bytes since the start and never wrap; the offset is position % size. */
struct pwr_lane_status {
	__u64 head;
	__u64 claimed; /* the end of the block that is being written */
	__u64 records; /* written, not counting PAD, TIME and BLOCK */
	__u64 lost;
	__u64 reserved[4];
};

#define PWR_MAX_IDLE_STATES 10

/* The status mapping is read-only, and has one of these per possible CPU. */
struct pwr_cpu_status {
	struct pwr_lane_status lanes[PWR_NR_LANES];
	__u64 idle_exits;
	__u64 idle_ns[PWR_MAX_IDLE_STATES]; /* of the sleeps that have ended */
	__u64 idle_since_ns;
	__s32 idle_state; /* as in pwr_block_record */
	__u32 has_lanes; /* 0 for a CPU that was not present at the start */
	__u64 unmapped_timers; /* armings that the timer map had no room for */
	__u64 onlines; /* times it has come online; being so at the start is one */
	__u64 online_ns; /* the last of those, before any process could run there; stored first */
	__u64 reserved[8];
};

/* The position mapping is the only writable one, and has one of these per possible CPU. */
struct pwr_cpu_position {
	__u64 tail[PWR_NR_LANES];
	/* With PWR_CONFIG_OVERWRITE: the device is readable once head is here. 0 for never. */
	__u64 alarm[PWR_LANE_NMI + 1];
	__u64 reserved[3];
};

/* Offsets for mmap(). A CPU's mapping is its lanes, one after another. */
#define PWR_MMAP_POSITIONS 0ULL
#define PWR_MMAP_STATUS (1ULL << 32)
#define PWR_MMAP_LANES(cpu) ((2ULL + (cpu)) << 32)

#define PWR_INFO_REMEMBERS 0x1 /* the module was loaded with remember=1 */
#define PWR_INFO_SHARES 0x2 /* it knows PWR_CONFIG_SHARED */
#define PWR_INFO_SEVERAL 0x4 /* there is more than one session */
#define PWR_INFO_FULL 0x8 /* there are PWR_MAX_SESSIONS */

#define PWR_MAX_SESSIONS 4

/* This layout is the same in every ABI version. */
struct pwr_info {
	__u32 abi_version;
	__u32 nr_cpus; /* the highest possible CPU, plus one */
	__u32 hz;
	__u32 holder_pid; /* of a session, and of the one that overwrites if any does; or 0 */
	__u32 holder_flags; /* its PWR_CONFIG_* */
	__u32 flags; /* PWR_INFO_* */
	char holder_comm[PWR_COMM_LEN];
};

#define PWR_MAX_COUNTERS 8

#define PWR_COUNTER_NO_USER 0x1
#define PWR_COUNTER_NO_KERNEL 0x2
#define PWR_COUNTER_FREQUENCY 0x4 /* period is samples a second */

/* A PMU event to sample, in the terms of perf_event_attr. */
struct pwr_counter {
	__u32 type;
	__u32 flags;
	__u64 config[3];
	__u64 period;
};

#define PWR_CONFIG_OVERWRITE 0x01
#define PWR_CONFIG_TICK_SAMPLES 0x02 /* as counter 0, where there are no counters */
#define PWR_CONFIG_KERNEL_STACKS 0x04 /* in samples */
#define PWR_CONFIG_USER_STACKS 0x08
#define PWR_CONFIG_MARKERS 0x10
#define PWR_CONFIG_THREAD_SITES 0x20 /* threads at one call site may share a site */
#define PWR_CONFIG_PROCESSES 0x40 /* write PWR_REC_PROCESS */
#define PWR_CONFIG_COMMANDS 0x80 /* with the processes' arguments */
#define PWR_CONFIG_INSTANCES 0x100 /* see instances.h; it needs PWR_CONFIG_THREAD_SITES */
#define PWR_CONFIG_WORK 0x200 /* write PWR_REC_WORK_* */
#define PWR_CONFIG_IPIS 0x400 /* write PWR_REC_IPI_SEND; cleared if the kernel cannot tell */
#define PWR_CONFIG_BLOCKERS 0x800 /* write the records of blockers.h */
#define PWR_CONFIG_SUSPENDS 0x1000 /* write the records of suspends.h */
#define PWR_CONFIG_SHARED 0x2000 /* run beside other sessions that have this flag */
#define PWR_CONFIG_ALL 0x3fff

/* Whether a session with the one set of flags keeps out one with the other. */
static inline int pwr_sessions_conflict(__u32 flags, __u32 other_flags)
{
	const __u32 common = flags & other_flags;

	return !(common & PWR_CONFIG_SHARED) || common & PWR_CONFIG_OVERWRITE;
}

struct pwr_config {
	__u32 abi_version;
	__u32 flags;
	__u32 lane_bytes[PWR_NR_LANES]; /* each a power of two */
	__u32 nr_counters;
	struct pwr_counter counters[PWR_MAX_COUNTERS];
	__u32 sample_pid; /* sample only this process; 0 for all */
	__u32 reserved;
	char sample_comm[PWR_COMM_LEN]; /* or only processes of this name */
	__u64 reserved_words[4];

	__u64 start_ns; /* out */
	__s32 failed_counter; /* out, on failure: the counter that was refused, or -1 */
	__u32 thread_slots; /* out: the room for thread sites, a power of two; or 0 */
};

struct pwr_site_counts {
	__u64 arms;
	__u64 cancels;
	__u64 expiries;
	__u64 callback_ns;
};

struct pwr_site_totals {
	__u32 id;
	__u32 reserved;
	struct pwr_site_counts counts; /* over all CPUs */
};

struct pwr_site_query {
	/* Address of PWR_SITE_SLOTS totals, or with PWR_CONFIG_THREAD_SITES of PWR_MAX_SITES. */
	__u64 totals;
	__u32 nr_totals; /* out */
	__u32 reserved;
};

#define PWR_SYMBOL_NAME_LEN 512
#define PWR_MODULE_NAME_LEN 64

/* The kernel function that held an address at a time, even if its module has since gone. */
struct pwr_symbol {
	__u64 address;
	__u64 time_ns;

	__u64 start; /* out, as is the rest */
	__u64 size;
	__u64 from_ns; /* the answer holds from this time */
	__u64 until_ns; /* to this one, as far as is known */
	char name[PWR_SYMBOL_NAME_LEN];
	char module[PWR_MODULE_NAME_LEN]; /* empty for the kernel itself */
};

#define PWR_IOC_MAGIC 0xb9
#define PWR_IOC_INFO _IOR(PWR_IOC_MAGIC, 0x70, struct pwr_info)
/* Once per open file. The session ends with the last close or munmap. */
#define PWR_IOC_START _IOWR(PWR_IOC_MAGIC, 0x71, struct pwr_config)
/* Detaches every probe and gives the end time. The lanes stay readable. */
#define PWR_IOC_STOP _IOR(PWR_IOC_MAGIC, 0x72, __u64)
#define PWR_IOC_SITE_TOTALS _IOWR(PWR_IOC_MAGIC, 0x73, struct pwr_site_query)
/* Frees the sites that were not used since the last such call, and gives their final totals. */
#define PWR_IOC_SITE_RECYCLE _IOWR(PWR_IOC_MAGIC, 0x74, struct pwr_site_query)
#define PWR_IOC_SYMBOL _IOWR(PWR_IOC_MAGIC, 0x75, struct pwr_symbol)

#endif
