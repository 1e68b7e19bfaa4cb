// SPDX-License-Identifier: GPL-2.0
/* Merging lanes, in results long enough for a second thread to inflate them. */
#include <unistd.h>

#include "expect.h"
#include "trace/merge.h"

#define EVENTS 9000 /* on each CPU: more than a chunk */

TestSuite(merge, .fini = machine_free);

/* Each CPU numbers its events. Times are coarse, so that many are equal. */
static struct result *invent(u32 nr_cpus)
{
	g_autoptr(GRand) dice = g_rand_new_with_seed(nr_cpus);

	machine_start(nr_cpus);
	for (u32 cpu = 0; cpu < nr_cpus; cpu++) {
		at(cpu, 0);
		for (u32 i = 0; i < EVENTS + cpu; i++) {
			after(g_rand_int_range(dice, 0, 3));
			emit(EV_WAKING, .id = i);
		}
	}
	machine_end(SEC);
	return result_open(invented.path, NULL);
}

static void expect_order(u32 nr_cpus)
{
	g_autoptr(result_t) result = invent(nr_cpus);
	g_autoptr(merge_t) merge = merge_new(result);
	g_autofree u32 *seen = g_new0(u32, nr_cpus);
	struct event last = { 0 };
	const struct event *event;

	while ((event = merge_next(merge))) {
		if (event->time_ns < last.time_ns ||
		    (event->time_ns == last.time_ns && event->cpu < last.cpu) ||
		    (event->type == EV_WAKING && event->id != seen[event->cpu]++))
			cr_assert_fail("event %u of CPU %u is out of order", event->id, event->cpu);
		last = *event;
	}
	cr_expect(merge_ok(merge, NULL) && !merge_next(merge));
	for (u32 cpu = 0; cpu < nr_cpus; cpu++)
		cr_assert_eq(seen[cpu], EVENTS + cpu);
}

Test(merge, every_event_comes_once_by_time_and_then_by_cpu)
{
	/* The last has more lanes than can read ahead. */
	static const u32 counts[] = { 1, 2, 3, 20, 131 };

	for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
		expect_order(counts[i]);
}

Test(merge, may_be_left_while_chunks_are_being_read_ahead)
{
	g_autoptr(result_t) result = invent(20);

	for (int i = 0; i < 20; i++) {
		g_autoptr(merge_t) merge = merge_new(result);

		cr_assert_not_null(merge_next(merge));
	}
}

Test(merge, a_chunk_that_changes_after_opening_is_an_error)
{
	g_autoptr(result_t) result = invent(20);
	const GArray *chunks = result_lane(result, 7, PWR_LANE_MAIN)->chunks;
	const off_t offset = (off_t)g_array_index(chunks, struct chunk_ref, 1).payload_offset;
	g_autoptr(GError) error = NULL;
	g_autoptr(merge_t) merge = NULL;

	cr_assert_eq(pwrite(invented.fd, "changed", 7, offset), 7);
	merge = merge_new(result);
	while (merge_next(merge))
		;
	cr_assert_not(merge_ok(merge, &error));
	cr_expect(strstr(error->message, "CPU 7"), "%s", error->message);
}
