// SPDX-License-Identifier: GPL-2.0
#include "capture/lanes.h"

#define EVENT_LANES (PWR_LANE_NMI + 1)

struct lane {
	u32 cpu;
	u32 id;
	const u8 *data;
	u64 size;
	u64 written; /* positions */
	u64 marked;
	u64 lost; /* at the mark */
	u64 lost_before; /* this result */
};

struct lanes {
	struct device *device;
	size_t count;
	struct lane lanes[];
};

#define for_each_lane(lane, all) \
	for ((lane) = (all)->lanes; (lane) < (all)->lanes + (all)->count; (lane)++)

struct lanes *lanes_new(struct device *device)
{
	size_t count = (size_t)device->info.nr_cpus * EVENT_LANES;
	struct lanes *lanes = g_malloc0(sizeof(*lanes) + count * sizeof(struct lane));

	lanes->device = device;
	lanes->count = count;
	for (size_t i = 0; i < count; i++) {
		struct lane *lane = &lanes->lanes[i];

		lane->cpu = i / EVENT_LANES;
		lane->id = i % EVENT_LANES;
		lane->data = device_lane(device, lane->cpu, lane->id);
		lane->size = device->config.lane_bytes[lane->id];
	}
	return lanes;
}

void lanes_free(struct lanes *lanes)
{
	g_free(lanes);
}

void lanes_mark(struct lanes *lanes)
{
	struct lane *lane;

	for_each_lane(lane, lanes)
	{
		const struct pwr_lane_status *status =
			&lanes->device->status[lane->cpu].lanes[lane->id];

		/* [HEAD] */
		lane->marked = __atomic_load_n(&status->head, __ATOMIC_ACQUIRE);
		lane->lost = __atomic_load_n(&status->lost, __ATOMIC_RELAXED);
	}
}

void lanes_write(struct lanes *lanes, struct writer *writer)
{
	struct lane *lane;

	for_each_lane(lane, lanes)
	{
		while (lane->written < lane->marked) {
			u64 offset = lane->written % lane->size;
			u64 size = MIN(lane->marked - lane->written, lane->size - offset);

			writer_ring(writer, lane->cpu, lane->id, lane->written, lane->data + offset,
				    size);
			lane->written += size;
		}
	}
}

/* The block that has the last record written. It is kept, because a new result starts there. */
static u64 last_block(const struct lane *lane)
{
	return lane->written ? (lane->written - 1) & ~(u64)(PWR_BLOCK_BYTES - 1) : 0;
}

void lanes_release(struct lanes *lanes)
{
	struct lane *lane;

	/* [TAIL] */
	for_each_lane(lane, lanes)
		__atomic_store_n(&lanes->device->positions[lane->cpu].tail[lane->id],
				 last_block(lane), __ATOMIC_RELEASE);
}

void lanes_rewind(struct lanes *lanes)
{
	struct lane *lane;

	for_each_lane(lane, lanes)
	{
		const struct pwr_block_record *block;

		lane->lost_before = lane->lost;
		if (!lane->written)
			continue;
		lane->written = last_block(lane);
		block = (const void *)(lane->data + lane->written % lane->size);
		lane->lost_before = block->lost;
	}
}

GArray *lanes_losses(const struct lanes *lanes)
{
	GArray *losses = g_array_new(FALSE, FALSE, sizeof(struct lane_loss));
	const struct lane *lane;

	for_each_lane(lane, lanes)
	{
		struct lane_loss loss = { lane->cpu, lane->id, lane->lost - lane->lost_before };

		if (loss.lost)
			g_array_append_val(losses, loss);
	}
	return losses;
}
