// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: reorder stream|overwrite
 *
 * The real writer and the real reader of a lane, on simulated memory that reorders what their
 * barriers allow. Threads on x86 would never show a missing barrier. Here each side runs at random
 * points inside the other, from a fixed seed.
 */
#include <err.h>
#include <math.h>
#include <stdio.h>

#include "capture/lanes.h"

static void between_stores(void);
static void write_barrier(void);
static void copy_late(void *to, const void *from, size_t size);
static void finish_copy(void);

#define READ_ONCE(x) (x)
#define WRITE_ONCE(x, value) ((x) = (value), between_stores())
#define smp_load_acquire(p) (*(p)) /* [TAIL] */
#define smp_store_release(p, value) (write_barrier(), WRITE_ONCE(*(p), value)) /* [HEAD] */
#define smp_wmb() write_barrier() /* [CLAIM] */
#include "kmod/ring.c" /* NOLINT(bugprone-suspicious-include) */

#define memcpy copy_late
#define __atomic_thread_fence(order) finish_copy() /* NOLINT */
#include "capture/lanes.c" /* NOLINT(bugprone-suspicious-include) */
#undef memcpy

#define LANE_BYTES (4 * PWR_BLOCK_BYTES)
#define RECORDS 20000
#define MAX_WORDS 100

#define REQUIRE(condition) \
	((condition) ? (void)0 : errx(1, "violated at record %u: %s", due, #condition))

static struct {
	u64 data[LANE_BYTES / sizeof(u64)];
	struct pwr_cpu_status status;
} stored, visible; /* as the writer and the reader see them */

static struct {
	void *to;
	const void *from;
	size_t size;
} late_copy;

static struct pwr_cpu_position positions;
static struct pwr_lane writer_lane;
static struct lanes *reader_lanes;
static bool overwrites, is_writing, is_reading, needs_room;
static u32 attempts;

/* What the reader has saved. */
static u32 due, nr_read, nr_gaps;
static u64 announced;
static bool after_gap;

static bool one_in(int count)
{
	return !g_random_int_range(0, count);
}

static u64 payload_of(u32 number)
{
	return (number + 1) * 0x9e3779b97f4a7c15ULL;
}

static void write_record(void)
{
	const struct pwr_block_state state = { .idle_state = PWR_CPU_ACTIVE };
	const u32 number = attempts++, words = g_random_int_range(2, MAX_WORDS);

	is_writing = true;
	needs_room = !pwr_lane_fits(&writer_lane, number, words);
	if (!needs_room || pwr_lane_make_room(&writer_lane, number, words, &state)) {
		writer_lane.at[1] = number;
		for (u32 i = 2; i < words; i++)
			writer_lane.at[i] = payload_of(number);
		pwr_lane_commit(&writer_lane, number, PWR_REC_MARKER, words, words);
	}
	is_writing = false;
}

static void between_loads(void)
{
	if (is_writing || attempts >= RECORDS || !one_in(2))
		return;
	for (int count = g_random_int_range(0, 30); count; count--)
		write_record();
}

/* Returns the words that the record takes. */
static u32 check_record(const u64 *record, u64 at)
{
	const struct pwr_block_record *block = (const void *)record;
	const u32 words = pwr_record_words(*record), type = *record & 0xff;

	REQUIRE((type == PWR_REC_BLOCK) == !(at % PWR_BLOCK_BYTES));
	if (type == PWR_REC_PAD) {
		REQUIRE(!*record && at >= PWR_BLOCK_BYTES - MAX_WORDS * sizeof(u64));
		return (PWR_BLOCK_BYTES - at % PWR_BLOCK_BYTES) / sizeof(u64);
	}
	if (type == PWR_REC_BLOCK) {
		REQUIRE(block->sequence == at / PWR_BLOCK_BYTES);
		nr_gaps += block->lost > announced;
		due += block->lost - announced;
		announced = block->lost;
		return words;
	}
	REQUIRE(type == PWR_REC_MARKER && words >= 2 && words < MAX_WORDS);
	REQUIRE(after_gap ? record[1] >= due : record[1] == due);
	for (u32 i = 2; i < words; i++)
		REQUIRE(record[i] == payload_of(record[1]));
	due = record[1] + 1;
	after_gap = false;
	nr_read++;
	return words;
}

/* These four stand in for the result file and the device. */
void writer_ring(struct writer *writer, u32 cpu, u32 lane, u64 position, const void *data,
		 size_t size)
{
	static u64 last_end;
	size_t done = 0;

	finish_copy();
	between_loads();
	after_gap |= overwrites && position != last_end;
	while (done < size)
		done += check_record(data + done, position + done) * sizeof(u64);
	REQUIRE(done == size);
	last_end = position + size;
}

void writer_flush(struct writer *writer)
{
}

void writer_note(struct writer *writer, const char *format, ...)
{
	nr_gaps++;
}

const u8 *device_lane(const struct device *device, u32 cpu, u32 lane)
{
	return (const u8 *)visible.data;
}

/* A copy's loads may come as late as the next barrier, or the first use of what they load. */
static void copy_late(void *to, const void *from, size_t size)
{
	late_copy = (typeof(late_copy)){ to, from, size };
}

static void finish_copy(void)
{
	if (!late_copy.size)
		return;
	between_loads();
	memcpy(late_copy.to, late_copy.from, late_copy.size);
	late_copy.size = 0;
}

static void drain(void)
{
	lanes_mark(reader_lanes);
	lanes_write(reader_lanes, NULL);
	lanes_release(reader_lanes);
}

static void take_snapshot(void)
{
	lanes_mark(reader_lanes);
	/* Seeking keeps away from the writer, so also start as far back as can be. */
	if (one_in(2))
		lanes_seek(reader_lanes, 0);
	else
		reader_lanes->lanes[PWR_LANE_MAIN].written = 0;
	due = 0;
	after_gap = true;
	lanes_copy(reader_lanes, LANES_ALL, NULL);
	late_copy.size = 0;
}

static void read_lane(void)
{
	is_reading = true;
	if (overwrites)
		take_snapshot();
	else
		drain();
	is_reading = false;
}

/* Of the stores since the last barrier, those to the ring and those to its status race. */
static void between_stores(void)
{
	if (one_in(3))
		visible.status = stored.status;
	if (one_in(3))
		memcpy(visible.data, stored.data, sizeof(stored.data));
	if (!is_reading && one_in(needs_room && overwrites ? 3 : 60))
		read_lane();
}

static void write_barrier(void)
{
	between_stores();
	visible = stored;
}

int main(int argc, char **argv)
{
	const struct pwr_lane_status *status = &stored.status.lanes[PWR_LANE_MAIN];
	struct device device = {
		.info.nr_cpus = 1,
		.config.lane_bytes = { LANE_BYTES, LANE_BYTES },
		.status = &visible.status,
		.positions = &positions,
	};

	if (argc != 2 || (strcmp(argv[1], "stream") != 0 && strcmp(argv[1], "overwrite") != 0))
		errx(2, "usage: reorder stream|overwrite");
	overwrites = !strcmp(argv[1], "overwrite");
	g_random_set_seed(1);
	pwr_lane_init(&writer_lane, &stored.status.lanes[PWR_LANE_MAIN], stored.data, LANE_BYTES,
		      PWR_BLOCK_BYTES, overwrites ? NULL : &positions.tail[PWR_LANE_MAIN]);
	reader_lanes = lanes_new(&device);

	while (attempts < RECORDS) {
		write_record();
		if (one_in(100))
			read_lane();
	}
	visible = stored;
	read_lane();
	REQUIRE(due + status->lost - announced == attempts);
	REQUIRE(overwrites ? !status->lost : nr_read + status->lost == attempts);
	REQUIRE(nr_gaps > 10);
	printf("%u records, %u gaps\n", attempts, nr_gaps);
	lanes_free(reader_lanes);
	return 0;
}
