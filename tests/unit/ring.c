// SPDX-License-Identifier: GPL-2.0
/* The module's ring, with a thread for each side, and the reader's decoder on what comes out. */
#include <linux/atomic.h>

#include "capture/lanes.h"
#include "expect.h"
#include "kmod/ring.c" /* NOLINT(bugprone-suspicious-include) */
#include "trace/merge.h"

#define LANE_BYTES PWR_LANE_MIN_BYTES
#define OVERFLOWING 10000 /* records */
#define MANY 300000

static struct pwr_lane lane;
static struct pwr_lane_status status;
static u8 *data;
static u64 tail;
static u32 attempts;
static bool finished;

static void start(void)
{
	machine_start(1);
	invented.uncompressed = true;
	data = g_malloc0(LANE_BYTES);
	pwr_lane_init(&lane, &status, data, LANE_BYTES, PWR_BLOCK_BYTES, &tail);
}

static void stop(void)
{
	g_free(data);
	machine_free();
}

TestSuite(ring, .init = start, .fini = stop);

/* A record's time, length and contents all follow from its number. */
static u64 time_of(u32 number)
{
	return MACHINE_START_NS + number * 100ULL + number / 1000 * 2ULL * PWR_DELTA_MAX;
}

static u64 payload_of(u32 number)
{
	return number * 0x9e3779b97f4a7c15ULL;
}

static u32 frames_of(u32 number)
{
	return 1 + number % 7;
}

static void write_at(u64 now)
{
	static const u32 types[] = { PWR_REC_WAKING, PWR_REC_FREQUENCY, PWR_REC_SAMPLE };
	const struct pwr_block_state state = { .idle_state = PWR_CPU_ACTIVE };
	const u32 number = attempts++, type = types[number % 3];
	const u32 sized = sizeof(struct pwr_sample_record) / sizeof(u64) + frames_of(number);
	const u32 arg = type == PWR_REC_SAMPLE ? sized : number;
	const u32 words = pwr_record_words(pwr_record_header(type, 0, arg));

	if (!pwr_lane_fits(&lane, now, words)) {
		if (!pwr_lane_make_room(&lane, now, words, &state))
			return;
		now = lane.time_ns;
	}
	for (u32 i = 1; i < words; i++)
		lane.at[i] = payload_of(number);
	if (type == PWR_REC_SAMPLE)
		*(struct pwr_sample_record *)lane.at =
			(struct pwr_sample_record){ .tid = number, .nr_kernel = frames_of(number) };
	pwr_lane_commit(&lane, now, type, arg, words);
}

static void write_records(u32 count)
{
	while (count--)
		write_at(time_of(attempts));
}

static void save(const u8 *copy, u64 from, u64 to)
{
	for (u64 size; from < to; from += size) {
		size = MIN(to - from, LANE_BYTES - from % LANE_BYTES);
		writer_ring(machine_writer(), 0, PWR_LANE_MAIN, from, copy + from % LANE_BYTES,
			    size);
	}
	writer_flush(machine_writer());
}

static void drain(void)
{
	u64 head = smp_load_acquire(&status.head); /* [HEAD] */

	save(data, tail, head);
	smp_store_release(&tail, head); /* [TAIL] */
}

static struct result *end_result(void)
{
	const struct lane_loss loss = { 0, PWR_LANE_MAIN, status.lost };
	struct result *result;

	writer_end(machine_writer(), time_of(attempts), &loss, 1);
	result = result_open(invented.path, NULL);
	cr_assert_not_null(result);
	return result;
}

static bool is_whole(const struct event *event)
{
	const u64 payload = payload_of(event->id);

	if (event->type == EV_WAKING)
		return event->id % 3 == 0;
	if (event->type == EV_FREQUENCY)
		return event->id % 3 == 1 && (u64)event->value == payload;
	if (event->type != EV_SAMPLE || event->sample.nr_kernel != frames_of(event->id))
		return false;
	for (u32 i = 0; i < event->sample.nr_kernel; i++)
		if (event->sample.frames[i] != payload)
			return false;
	return true;
}

struct outcome {
	u64 read;
	u64 lost;
	u32 next; /* the number after the last record or loss */
};

/* Every record is whole and in its place: each gap is announced, with its size if that is known. */
static struct outcome decode(bool may_start_late)
{
	g_autoptr(result_t) result = end_result();
	g_autoptr(merge_t) merge = merge_new(result);
	struct outcome outcome = { 0 };
	bool may_skip = may_start_late;
	const struct event *event;

	while ((event = merge_next(merge))) {
		if (event->type == EV_LOST) {
			outcome.lost += event->value;
			outcome.next += event->value;
			may_skip = !event->value;
		} else if (event->type != EV_STATE) {
			if (!is_whole(event) || event->time_ns != time_of(event->id) ||
			    (may_skip ? event->id < outcome.next : event->id != outcome.next))
				cr_assert_fail("record %u is torn, or %u was due", event->id,
					       outcome.next);
			outcome.next = event->id + 1;
			outcome.read++;
			may_skip = false;
		}
	}
	cr_assert(merge_ok(merge, NULL));
	cr_expect_eq(merge_records(merge), outcome.read);
	return outcome;
}

static void expect_all_accounted_for(void)
{
	struct outcome outcome = decode(false);

	cr_expect_eq(outcome.read, status.records);
	cr_expect_eq(outcome.lost, status.lost);
	cr_expect_eq(outcome.read + outcome.lost, attempts);
}

static void *write_many(void *unused)
{
	while (attempts < MANY) {
		u64 lost = status.lost;

		write_records(100);
		if (status.lost != lost)
			g_usleep(50);
	}
	smp_store_release(&finished, true); /* for the reader's last round */
	return NULL;
}

static void race(void (*read)(void))
{
	GThread *writer = g_thread_new("writer", write_many, NULL);

	while (!smp_load_acquire(&finished)) /* pairs with write_many() */
		read();
	g_thread_join(writer);
	read();
}

Test(ring, a_reader_that_keeps_up_loses_nothing)
{
	while (attempts < 10 * OVERFLOWING) {
		write_records(777);
		drain();
	}
	cr_expect_eq(status.lost, 0);
	expect_all_accounted_for();
}

Test(ring, read_and_lost_add_up_to_written_across_threads)
{
	write_records(OVERFLOWING);
	cr_assert_gt(status.lost, 0);
	race(drain);
	cr_expect_gt(status.head, 2 * LANE_BYTES);
	expect_all_accounted_for();
}

Test(ring, loss_at_the_very_end_is_counted)
{
	write_records(OVERFLOWING);
	cr_expect_eq(status.head, LANE_BYTES);
	drain();
	expect_all_accounted_for();
}

Test(ring, a_tail_that_cannot_be_right_means_full)
{
	static const u64 nonsense[] = { 0, 1ULL << 40, 1ULL << 63, ~0ULL };
	u64 head, right;

	for (int lap = 0; lap < 3; lap++) {
		write_records(OVERFLOWING);
		drain();
	}
	head = status.head;
	right = tail;
	for (size_t i = 0; i < G_N_ELEMENTS(nonsense); i++) {
		tail = nonsense[i];
		write_records(100);
		cr_expect_eq(status.head, head, "tail %llx", tail);
	}
	tail = right;
	write_records(100);
	cr_expect_gt(status.head, head);
	drain();
	expect_all_accounted_for();
}

static void scribble(void)
{
	static u32 round;
	u64 head = READ_ONCE(status.head), noise = payload_of(++round);

	WRITE_ONCE(tail, round % 4 ? head - LANE_BYTES + noise % (2ULL * LANE_BYTES) : noise);
}

/* ASan watches the bounds of the lane. */
Test(ring, a_scribbled_tail_hurts_only_the_reader)
{
	race(scribble);
	cr_expect_eq(status.records + status.lost, attempts);
	save(data, status.claimed - LANE_BYTES, status.head);
	status.lost = 0;
	cr_expect_gt(decode(true).read, 0);
}

Test(ring, time_stands_still_while_the_clock_steps_back)
{
	static const s64 clock[] = { 500, 400, 0, 501, SEC, SEC - 1, SEC + 1 };
	static const s64 expected[] = { 500, 500, 500, 501, SEC, SEC, SEC + 1 };
	const u32 period = G_N_ELEMENTS(clock);
	g_autoptr(result_t) result = NULL;
	g_autoptr(merge_t) merge = NULL;
	const struct event *event;
	u32 seen = 0;

	while (attempts < 1000)
		write_at(MACHINE_START_NS + 2 * SEC * (attempts / period) +
			 clock[attempts % period]);
	drain();
	result = end_result();
	merge = merge_new(result);
	while ((event = merge_next(merge))) {
		if (event->type == EV_STATE)
			continue;
		cr_assert_eq((s64)event->time_ns - MACHINE_START_NS,
			     2 * SEC * (seen / period) + expected[seen % period]);
		seen++;
	}
	cr_expect_eq(seen, attempts);
}

/* Keeps only what the [CLAIM] rule says is whole. */
static void take_snapshot(void)
{
	static u64 copy[LANE_BYTES / sizeof(u64)], saved;
	u64 head = smp_load_acquire(&status.head), claimed; /* [HEAD] */

	for (size_t i = 0; i < G_N_ELEMENTS(copy); i++)
		copy[i] = READ_ONCE(((u64 *)data)[i]);
	smp_rmb(); /* [CLAIM] */
	claimed = READ_ONCE(status.claimed);
	save((u8 *)copy, MAX(saved + LANE_BYTES, claimed) - LANE_BYTES, head);
	saved = head;
}

Test(ring, overwriting_keeps_the_newest_and_the_claim_bounds_what_is_torn)
{
	struct outcome outcome;

	pwr_lane_init(&lane, &status, data, LANE_BYTES, PWR_BLOCK_BYTES, NULL);
	write_records(OVERFLOWING);
	race(take_snapshot);
	outcome = decode(true);
	cr_expect_eq(status.lost, 0);
	cr_expect_lt(outcome.read, attempts);
	cr_expect_eq(outcome.next, attempts);
}

/* Saves the whole lane as the flight recorder does, with records written after it has begun. */
static struct outcome snapshot_during(u32 nr_records)
{
	const u8 *mapping = data;
	struct pwr_cpu_status cpu = { 0 };
	struct device device = {
		.info.nr_cpus = 1,
		.config.lane_bytes = { LANE_BYTES, LANE_BYTES },
		.status = &cpu,
		.lanes = &mapping,
	};
	struct lanes *lanes = lanes_new(&device);

	pwr_lane_init(&lane, &cpu.lanes[PWR_LANE_MAIN], data, LANE_BYTES, PWR_BLOCK_BYTES, NULL);
	write_records(OVERFLOWING);
	lanes_mark(lanes);
	lanes_seek(lanes, 0);
	write_records(nr_records);
	lanes_copy(lanes, LANES_ALL, machine_writer());
	lanes_free(lanes);
	return decode(true);
}

static bool notes_overwriting(void)
{
	g_autoptr(result_t) result = result_open(invented.path, NULL);

	return result->notes->len && strstr(result->notes->pdata[0], "overwritten");
}

/* A record takes 32 bytes on average, so the lane holds about 2,000. */
Test(ring, an_undisturbed_snapshot_has_nearly_the_whole_lane)
{
	struct outcome outcome = snapshot_during(0);

	cr_expect_gt(outcome.read, 1700);
	cr_expect_eq(outcome.next, OVERFLOWING);
	cr_expect_not(notes_overwriting());
}

Test(ring, a_snapshot_drops_the_blocks_that_were_overwritten_and_says_so)
{
	struct outcome outcome = snapshot_during(1000);

	cr_expect(outcome.read > 800 && outcome.read < 1200, "%llu", outcome.read);
	cr_expect_eq(outcome.next, OVERFLOWING);
	cr_expect(notes_overwriting());
}

Test(ring, a_snapshot_that_was_overtaken_is_empty_and_says_so)
{
	cr_expect_eq(snapshot_during(OVERFLOWING).read, 0);
	cr_expect(notes_overwriting());
}

Test(ring, a_lane_with_no_memory_counts_its_loss)
{
	pwr_lane_init(&lane, &status, NULL, 0, PWR_BLOCK_BYTES, &tail);
	write_records(10);
	cr_expect_eq(status.lost, 10);
	cr_expect_eq(status.head, 0);
	cr_expect_not(pwr_lane_wake_due(&lane));
}

Test(ring, the_reader_is_woken_once_a_watermark)
{
	u32 wakes = 0;

	while (!status.lost) {
		write_records(1);
		if (!pwr_lane_wake_due(&lane))
			continue;
		cr_expect_geq(pwr_lane_backlog(&lane), LANE_BYTES / 4);
		wakes++;
	}
	cr_expect(wakes == 3 || wakes == 4, "%u", wakes);
	drain();
	cr_expect_not(pwr_lane_above_watermark(&lane));
}

Test(ring, an_alarm_wakes_the_reader_once)
{
	static u64 alarm;
	u32 wakes = 0;

	lane.alarm = &alarm;
	for (int round = 0; round < 3; round++) {
		u64 end = status.head + 3 * PWR_BLOCK_BYTES;

		while (status.head < end) {
			write_records(1);
			wakes += pwr_lane_wake_due(&lane);
		}
		cr_expect_eq(wakes, (u32)round);
		cr_expect_eq(pwr_lane_above_watermark(&lane), round > 0);
		alarm = status.head + PWR_BLOCK_BYTES;
		cr_expect_not(pwr_lane_above_watermark(&lane));
	}
}
