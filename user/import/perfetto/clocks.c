// SPDX-License-Identifier: GPL-2.0
/*
 * The result keeps ftrace's clock, so that no conversion can reorder the kernel's events. Any other
 * time goes there by way of the boot clock, each step by the last reading of both before it.
 */
#include "import/perfetto/state.h"

#define CLOCK_AWAKE 3 /* CLOCK_MONOTONIC */
#define CLOCK_RAW 5
/* ftrace's "local" and "global" have no id, and only bundles relate them to the boot clock. */
#define CLOCK_OF_BUNDLES 0

enum {
	FTRACE_ON_BOOT = 0,
	FTRACE_ON_RAW = 4,
};

enum {
	SNAPSHOT_CLOCK = 1,
	READING_ID = 1,
	READING_TIME = 2,
	READING_IS_DELTA = 3,
	READING_UNIT = 4,
};

/* Two clocks at one moment. */
struct clock_pair {
	u64 own_ns;
	u64 boot_ns;
};

static void add_pair(struct perfetto *trace, u32 clock, struct clock_pair pair)
{
	GArray **pairs = &trace->clock_pairs[clock];

	if (!pair.own_ns || !pair.boot_ns || MAX(pair.own_ns, pair.boot_ns) > MAX_TIME_NS)
		return;
	if (!*pairs)
		*pairs = g_array_new(FALSE, FALSE, sizeof(pair));
	/* All the bundles of one round of reading repeat the same pair. */
	if (!(*pairs)->len ||
	    g_array_index(*pairs, struct clock_pair, (*pairs)->len - 1).boot_ns != pair.boot_ns)
		g_array_append_val(*pairs, pair);
}

bool clocks_read(struct perfetto *trace, const struct packet *packet, struct bytes snapshot)
{
	u64 times_ns[NR_CLOCKS] = { 0 };
	struct message message;
	struct fields reading;

	message_open(&message, snapshot);
	while (message_next(&message)) {
		u64 id;

		if (message.field.number != SNAPSHOT_CLOCK)
			continue;
		fields_read(&reading, message_bytes(&message));
		id = fields_uint(&reading, READING_ID);
		/* The clocks that an app makes up are only for its track events. */
		if (id < NR_CLOCKS && !fields_uint(&reading, READING_IS_DELTA))
			times_ns[id] = fields_uint(&reading, READING_TIME) *
				       (fields_uint(&reading, READING_UNIT) ?: 1);
		message.bad |= reading.bad;
	}
	for (u32 id = CLOCK_OF_BUNDLES + 1; id < NR_CLOCKS && !message.bad; id++)
		if (id != PERFETTO_CLOCK_BOOT)
			add_pair(trace, id,
				 (struct clock_pair){ times_ns[id],
						      times_ns[PERFETTO_CLOCK_BOOT] });
	return !message.bad;
}

void clocks_set_ftrace(struct perfetto *trace, u64 ftrace_clock, u64 ftrace_ns, u64 boot_ns)
{
	if (ftrace_clock == FTRACE_ON_BOOT)
		return;
	trace->ftrace_clock = ftrace_clock == FTRACE_ON_RAW ? CLOCK_RAW : CLOCK_OF_BUNDLES;
	add_pair(trace, trace->ftrace_clock, (struct clock_pair){ ftrace_ns, boot_ns });
}

static int by_boot_time(const void *first, const void *second)
{
	const struct clock_pair *a = first, *b = second;

	return (a->boot_ns > b->boot_ns) - (a->boot_ns < b->boot_ns);
}

void clocks_settle(struct perfetto *trace)
{
	for (u32 id = 0; id < NR_CLOCKS; id++)
		if (trace->clock_pairs[id])
			g_array_sort(trace->clock_pairs[id], by_boot_time);
}

/* Between a clock and the boot clock, either way. */
static bool step(const struct perfetto *trace, u32 clock, bool from_boot, u64 *time_ns)
{
	const GArray *array = clock < NR_CLOCKS ? trace->clock_pairs[clock] : NULL;
	const struct clock_pair *pairs;
	guint low = 0, high;

	if (clock == PERFETTO_CLOCK_BOOT)
		return true;
	if (!array)
		return false;
	pairs = (const void *)array->data;
	for (high = array->len; high - low > 1;) {
		const guint middle = low + (high - low) / 2;

		if ((from_boot ? pairs[middle].boot_ns : pairs[middle].own_ns) <= *time_ns)
			low = middle;
		else
			high = middle;
	}
	*time_ns += from_boot ? pairs[low].own_ns - pairs[low].boot_ns :
				pairs[low].boot_ns - pairs[low].own_ns;
	return *time_ns <= MAX_TIME_NS;
}

bool clocks_convert(struct perfetto *trace, u32 clock, u64 *time_ns)
{
	if (clock == trace->ftrace_clock ||
	    (step(trace, clock, false, time_ns) && step(trace, trace->ftrace_clock, true, time_ns)))
		return true;
	trace->omitted[OMITTED_NO_CLOCK]++;
	return false;
}

/* Of what the boot clock gains between two snapshots, some may lie outside the events' time. */
u64 clocks_suspended_ns(const struct perfetto *trace)
{
	const GArray *array = trace->clock_pairs[CLOCK_AWAKE];
	u64 total_ns = 0;

	/* ftrace's other clocks stand still in a suspend. */
	if (!array || trace->ftrace_clock != PERFETTO_CLOCK_BOOT)
		return 0;
	for (guint i = 1; i < array->len; i++) {
		const struct clock_pair *to = &g_array_index(array, struct clock_pair, i),
					*from = to - 1;
		const u64 start_ns = MAX(from->boot_ns, trace->first_ns);
		const u64 end_ns = MIN(to->boot_ns, trace->last_ns);

		if (to->own_ns >= from->own_ns && end_ns > start_ns &&
		    end_ns - start_ns > to->own_ns - from->own_ns)
			total_ns += end_ns - start_ns - (to->own_ns - from->own_ns);
	}
	return total_ns;
}

void clocks_clear(struct perfetto *trace)
{
	for (u32 id = 0; id < NR_CLOCKS; id++)
		g_clear_pointer(&trace->clock_pairs[id], g_array_unref);
}
