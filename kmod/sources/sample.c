// SPDX-License-Identifier: GPL-2.0
/* Writes a sample, for a counter's overflow or for the tick. Nothing here locks or faults. */
#include "sources/sample.h"

#include <linux/sched/task_stack.h>
#include <linux/stacktrace.h>

#ifdef CONFIG_X86_64
#include <asm/unwind.h>
#endif

#include "compat.h"
#include "emit.h"
#include "sources/sample_stack.h"

#define KERNEL_FRAMES 64

struct walk_space {
	/* A stack's length is known only once it has been walked, and the lane needs it first. */
	u64 frames[KERNEL_FRAMES + PWR_SAMPLE_STACK_ROOM];
	struct pwr_stack_cache cache;
};

struct pwr_sample_scratch {
	struct walk_space spaces[2]; /* by in_nmi() */
};

static_assert(sizeof(struct pwr_sample_scratch) <= PCPU_MIN_UNIT_SIZE);

#ifdef CONFIG_X86_64

static unsigned int walk_kernel(struct pt_regs *regs, u64 *frames)
{
	struct unwind_state state;
	unsigned int count = 0;

	frames[count++] = regs->ip;
	for (unwind_start(&state, current, regs, NULL);
	     !unwind_done(&state) && count < KERNEL_FRAMES; unwind_next_frame(&state)) {
		frames[count] = unwind_get_return_address(&state);
		if (!frames[count])
			break;
		count++;
	}
	return count;
}

#else

/* No unwinder that starts from registers is exported: walk from here, and drop our own frames. */
static unsigned int walk_kernel(struct pt_regs *regs, u64 *frames)
{
	unsigned int count = stack_trace_save((unsigned long *)frames, 2 * KERNEL_FRAMES, 0);

	for (unsigned int first = 0; first < count; first++) {
		if (frames[first] != regs->pc)
			continue;
		count = min_t(unsigned int, count - first, KERNEL_FRAMES);
		memmove(frames, frames + first, count * sizeof(*frames));
		return count;
	}
	frames[0] = regs->pc;
	return 1;
}

#endif

/* During an exec, the saved registers are the old program's and the memory is the new one's. */
static struct pt_regs *user_regs(struct pt_regs *regs)
{
	if (user_mode(regs))
		return regs;
	if (current->flags & (PF_KTHREAD | PF_IO_WORKER | PF_EXITING) || current->in_execve)
		return NULL;
	regs = task_pt_regs(current);
	return user_mode(regs) && instruction_pointer(regs) ? regs : NULL;
}

/* Returns the flags to add. */
static u32 walk_stacks(u32 wanted, struct pt_regs *regs, struct pwr_sample_record *record,
		       struct walk_space *space)
{
	if (record->nr_kernel && wanted & PWR_CONFIG_KERNEL_STACKS)
		record->nr_kernel = walk_kernel(regs, space->frames);
	regs = wanted & PWR_CONFIG_USER_STACKS && current->mm ? user_regs(regs) : NULL;
	if (!regs)
		return 0;
	record->nr_user = pwr_sample_user_stack(&space->cache, regs,
						space->frames + record->nr_kernel);
	return PWR_SAMPLE_USER_WORDS;
}

static bool is_target(const struct pwr_config *config)
{
	if (config->sample_pid)
		return current->tgid == config->sample_pid;
	/* A thread that has been reaped may outlive its leader. */
	return !config->sample_comm[0] ||
	       (pid_alive(current) &&
		!strncmp(current->group_leader->comm, config->sample_comm, PWR_COMM_LEN - 1));
}

void pwr_sample(struct pwr_cpu *cpu, struct pt_regs *regs, u64 now, unsigned int counter,
		u64 advance, u32 flags)
{
	const struct pwr_config *config = &cpu->capture->config;
	struct pwr_lane *lane = &cpu->lanes[in_nmi() ? PWR_LANE_NMI : PWR_LANE_MAIN];
	struct pwr_sample_scratch __percpu *stacks = cpu->capture->sample_scratch;
	struct pwr_sample_record record = {
		.advance = advance,
		.tid = current->pid,
		.pid = current->tgid,
		.counter = counter,
	};
	u64 ip, *frames = &ip;
	unsigned int count;

	/* An idle sample is no one's, but says that pwrtrace woke the CPU. */
	if (!regs || !(flags & PWR_SAMPLE_IDLE || is_target(config)))
		return;
	ip = instruction_pointer(regs);
	record.nr_user = !!user_mode(regs);
	record.nr_kernel = !record.nr_user;
	if (stacks && !(flags & PWR_SAMPLE_IDLE)) {
		struct walk_space *space = &raw_cpu_ptr(stacks)->spaces[!!in_nmi()];

		frames = space->frames;
		frames[0] = ip;
		flags |= walk_stacks(config->flags, regs, &record, space);
	}

	count = PWR_WORDS(record) + record.nr_kernel + record.nr_user;
	if (!pwr_reserve(cpu, lane, &now, count))
		return;
	memcpy(lane->at, &record, sizeof(record));
	memcpy(lane->at + PWR_WORDS(record), frames, (count - PWR_WORDS(record)) * sizeof(u64));
	pwr_lane_commit(lane, now, PWR_REC_SAMPLE, flags << PWR_ID_BITS | count, count);
}

int pwr_sample_start(struct pwr_capture *capture)
{
	if (!(capture->config.flags & (PWR_CONFIG_KERNEL_STACKS | PWR_CONFIG_USER_STACKS)))
		return 0;
	capture->sample_scratch = alloc_percpu(struct pwr_sample_scratch);
	return capture->sample_scratch ? 0 : -ENOMEM;
}
