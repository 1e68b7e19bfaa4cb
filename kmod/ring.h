/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The writer's side of one lane. It has a single writer, which nothing that writes the same lane
 * can interrupt. The ordering rules, and the tags that pair the barriers, are in the ABI header.
 *
 * This file and ring.c also compile in user space, given the kernel's types and barriers.
 */
#ifndef PWR_RING_H
#define PWR_RING_H

#include <pwrtrace/device.h>

#ifdef __KERNEL__
#include <asm/barrier.h>
#include <linux/compiler.h>
#include <linux/string.h>
#endif

struct pwr_lane {
	u64 *at; /* the next record goes here */
	u64 *end; /* of the open block; equal to at while the lane is full */
	u64 time_ns; /* of the last record */
	u64 bias; /* from an address in the open block to its position */
	struct pwr_lane_status *status;

	u8 *data;
	const u64 *tail; /* the reader's, so distrusted; NULL to overwrite */
	u64 size; /* a power of two, or 0 to drop everything */
	u64 block_size;
	u64 next_block; /* position */
	u64 next_wake;
	const u64 *alarm; /* the reader's too; NULL unless it overwrites */
	u64 rung_alarm;
};

/* What a new block says of its CPU. */
struct pwr_block_state {
	s32 idle_state;
	struct pwr_task_id running;
};

enum pwr_room {
	PWR_ROOM_NONE, /* one record was counted as lost */
	PWR_ROOM_SAME_BLOCK,
	PWR_ROOM_NEW_BLOCK,
};

void pwr_lane_init(struct pwr_lane *lane, struct pwr_lane_status *status, void *data, u64 size,
		   u64 block_size, const u64 *tail);

/* Makes pwr_lane_fits() hold at lane->time_ns, which becomes now unless the clock stepped back. */
enum pwr_room pwr_lane_make_room(struct pwr_lane *lane, u64 now, unsigned int words,
				 const struct pwr_block_state *state);

/* Bytes that the reader has yet to take. Any thread may ask. */
u64 pwr_lane_backlog(const struct pwr_lane *lane);
bool pwr_lane_above_watermark(const struct pwr_lane *lane);
/* For the writer, after a new block: true at most once per watermark's worth, or alarm. */
bool pwr_lane_wake_due(struct pwr_lane *lane);

static inline bool pwr_lane_fits(const struct pwr_lane *lane, u64 now, unsigned int words)
{
	return (unsigned long)lane->at + words * sizeof(u64) <= (unsigned long)lane->end &&
	       now - lane->time_ns <= PWR_DELTA_MAX;
}

static inline void pwr_lane_publish(struct pwr_lane *lane, struct pwr_lane_status *status, u64 *at)
{
	lane->at = at;
	/* [HEAD] */
	smp_store_release(&status->head, lane->bias + (unsigned long)at);
}

static inline void pwr_lane_advance(struct pwr_lane *lane, unsigned int words)
{
	pwr_lane_publish(lane, lane->status, lane->at + words);
}

/* Publishes the record at lane->at, whose words after the first the caller has written. */
static inline void pwr_lane_commit(struct pwr_lane *lane, u64 now, u32 type, u32 arg,
				   unsigned int words)
{
	/* Loaded first: the compiler must assume that each store below changes them. */
	struct pwr_lane_status *status = lane->status;
	u64 *at = lane->at;

	*at = pwr_record_header(type, 0, arg) | (now - lane->time_ns) << 8;
	lane->time_ns = now;
	status->records++;
	pwr_lane_publish(lane, status, at + words);
}

#endif
