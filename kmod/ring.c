// SPDX-License-Identifier: GPL-2.0
#include "ring.h"

#define TIME_WORDS 2
#define MAX_WATERMARK (512U << 10)

void pwr_lane_init(struct pwr_lane *lane, struct pwr_lane_status *status, void *data, u64 size,
		   u64 block_size, const u64 *tail)
{
	*lane = (struct pwr_lane){
		.status = status,
		.data = data,
		.size = size,
		.block_size = block_size,
		.tail = tail,
	};
}

static bool next_block_is_free(const struct pwr_lane *lane)
{
	if (!lane->size)
		return false;
	if (!lane->tail)
		return true;
	/* [TAIL] A tail beyond head wraps to a huge distance, and so reads as full. */
	return lane->next_block - smp_load_acquire(lane->tail) <= lane->size - lane->block_size;
}

static void close_block(struct pwr_lane *lane)
{
	if (lane->at == lane->end)
		return;
	*lane->at = pwr_record_header(PWR_REC_PAD, 0, 0);
	pwr_lane_advance(lane, lane->end - lane->at);
}

static void open_block(struct pwr_lane *lane, u64 now, const struct pwr_block_state *state)
{
	u64 position = lane->next_block;
	struct pwr_block_record *block = (void *)(lane->data + (position & (lane->size - 1)));
	const unsigned int words = sizeof(*block) / sizeof(u64);

	lane->next_block = position + lane->block_size;
	WRITE_ONCE(lane->status->claimed, lane->next_block);
	/* [CLAIM] */
	smp_wmb();

	*block = (struct pwr_block_record){
		.header = pwr_record_header(PWR_REC_BLOCK, 0, words),
		.time_ns = now,
		.lost = lane->status->lost,
		.sequence = position / lane->block_size,
		.idle_state = state->idle_state,
		.running = state->running,
	};
	lane->at = (u64 *)block;
	lane->end = lane->at + lane->block_size / sizeof(u64);
	lane->bias = position - (unsigned long)block;
	lane->time_ns = now;
	pwr_lane_advance(lane, words);
}

enum pwr_room pwr_lane_make_room(struct pwr_lane *lane, u64 now, unsigned int words,
				 const struct pwr_block_state *state)
{
	if (now < lane->time_ns)
		now = lane->time_ns;

	if (lane->end - lane->at >= words + TIME_WORDS) {
		lane->at[0] = pwr_record_header(PWR_REC_TIME, 0, 0);
		lane->at[1] = now;
		lane->time_ns = now;
		pwr_lane_advance(lane, TIME_WORDS);
		return PWR_ROOM_SAME_BLOCK;
	}

	/* Closing first keeps every gap between two blocks, where the next one's header counts it. */
	close_block(lane);
	if (!next_block_is_free(lane)) {
		WRITE_ONCE(lane->status->lost, lane->status->lost + 1);
		return PWR_ROOM_NONE;
	}
	open_block(lane, now, state);
	return PWR_ROOM_NEW_BLOCK;
}

static u64 watermark(const struct pwr_lane *lane)
{
	return lane->size / 4 < MAX_WATERMARK ? lane->size / 4 : MAX_WATERMARK;
}

u64 pwr_lane_backlog(const struct pwr_lane *lane)
{
	return lane->tail ? READ_ONCE(lane->status->head) - READ_ONCE(*lane->tail) : 0;
}

/* The reader's alarm if the head has reached it, or 0. */
static u64 reached_alarm(const struct pwr_lane *lane)
{
	u64 alarm = READ_ONCE(*lane->alarm);

	return READ_ONCE(lane->status->head) >= alarm ? alarm : 0;
}

static bool alarm_due(struct pwr_lane *lane)
{
	u64 alarm = reached_alarm(lane);

	if (!alarm || alarm == lane->rung_alarm)
		return false;
	lane->rung_alarm = alarm;
	return true;
}

bool pwr_lane_above_watermark(const struct pwr_lane *lane)
{
	if (lane->alarm)
		return reached_alarm(lane);
	return lane->size && pwr_lane_backlog(lane) >= watermark(lane);
}

bool pwr_lane_wake_due(struct pwr_lane *lane)
{
	if (lane->alarm)
		return alarm_due(lane);
	if (lane->next_block < lane->next_wake || !pwr_lane_above_watermark(lane))
		return false;
	lane->next_wake = lane->next_block + watermark(lane);
	return true;
}
