// SPDX-License-Identifier: GPL-2.0
/*
 * Call-stack samples. They come out of order and on a clock of their own, and have running counts
 * where a result has each sample's advance. So they are sorted once before they join the events.
 */
#include "import/perfetto/state.h"

/* After so many usual intervals without a sample, some were probably left out. */
#define MOST_INTERVALS 3
/* Sampling starts a little before the kernel's tracing and stops after it, by less than this. */
#define MOST_OVERHANG_NS NSEC_PER_SEC

enum {
	SAMPLE_CPU = 1,
	SAMPLE_PID = 2,
	SAMPLE_TID = 3,
	SAMPLE_CALLSTACK = 4,
	SAMPLE_MODE = 5,
	SAMPLE_COUNT = 6,
	SAMPLE_FOLLOWER_COUNTS = 7,
	SAMPLE_LOST_RECORDS = 17,
	MODE_KERNEL = 1,
};

enum {
	DEFAULTS_TIMEBASE = 1,
	DEFAULTS_FOLLOWER = 4,
	TIMEBASE_PERIOD = 1,
	TIMEBASE_FREQUENCY = 2,
	TRACEPOINT_NAME = 1,
	RAW_CONFIG = 2,
};

/* Where the sampled event and its followers keep the same things. */
static const struct event_layout {
	u32 counter, tracepoint, raw, name;
} timebase_layout = { 4, 3, 5, 10 }, follower_layout = { 1, 2, 3, 4 };

/* perf's names, by Perfetto's numbers. */
static const char *const counter_names[] = {
	"cpu-clock",
	"cpu-clock",
	"page-faults",
	"task-clock",
	"context-switches",
	"cpu-migrations",
	"minor-faults",
	"major-faults",
	"alignment-faults",
	"emulation-faults",
	"cycles",
	"instructions",
	"cache-references",
	"cache-misses",
	"branch-instructions",
	"branch-misses",
	"bus-cycles",
	"stalled-cycles-frontend",
	"stalled-cycles-backend",
	"ref-cycles",
};

/* What one sequence samples: an event, and the followers that are read with it. */
struct sampler {
	u32 nr_events;
	const char *names[PWR_MAX_COUNTERS]; /* interned */
	u64 period; /* 0 if it varies */
	u64 interval_ns; /* that the kernel aims at, if the period varies; or 0 */
	u64 usual_advance; /* the last one that followed no pause */
	GHashTable *previous; /* CPU -> its last struct raw_sample */
};

struct raw_sample {
	struct item_head head;
	struct sampler *sampler;
	const struct event_sample *stack;
	u32 pid;
	u32 tid;
	u32 clock;
	bool has_stack;
	u64 counts[PWR_MAX_COUNTERS];
};

struct samples {
	struct sorter *sorter;
	GPtrArray *samplers;
	GArray *follower_counts;
	u64 nr_without_stack;
	u64 nr_estimated;
	u64 nr_moved;
	bool has_too_many_events;
};

static void free_sampler(void *sampler)
{
	g_hash_table_unref(((struct sampler *)sampler)->previous);
	g_free(sampler);
}

struct samples *samples_new(void)
{
	struct samples *samples = g_new0(struct samples, 1);

	samples->sorter = sorter_new();
	samples->samplers = g_ptr_array_new_with_free_func(free_sampler);
	samples->follower_counts = g_array_new(FALSE, FALSE, sizeof(u64));
	return samples;
}

void samples_free(struct samples *samples)
{
	sorter_free(samples->sorter);
	g_ptr_array_unref(samples->samplers);
	g_array_unref(samples->follower_counts);
	g_free(samples);
}

static const char *name_event(struct fields *event, const struct event_layout *layout)
{
	const u64 counter = fields_uint(event, layout->counter);
	const bool is_raw = fields_has(event, layout->raw);
	g_autofree char *numbered = NULL;
	struct fields inner;

	if (!is_raw && !fields_has(event, layout->tracepoint) &&
	    counter < G_N_ELEMENTS(counter_names))
		return intern(counter_names[counter]);
	if (fields_bytes(event, layout->name).size)
		return bytes_intern(fields_bytes(event, layout->name));
	fields_read(&inner, fields_bytes(event, is_raw ? layout->raw : layout->tracepoint));
	if (!is_raw && fields_bytes(&inner, TRACEPOINT_NAME).size)
		return bytes_intern(fields_bytes(&inner, TRACEPOINT_NAME));
	numbered = is_raw ? g_strdup_printf("r%llx", fields_uint(&inner, RAW_CONFIG)) :
			    g_strdup_printf("counter%llu", counter);
	event->bad |= inner.bad;
	return intern(numbered);
}

static bool is_clock(const char *name)
{
	return !strcmp(name, "cpu-clock") || !strcmp(name, "task-clock");
}

static void read_timebase(struct sampler *sampler, struct fields *timebase)
{
	const u64 frequency = fields_uint(timebase, TIMEBASE_FREQUENCY);

	sampler->names[0] = name_event(timebase, &timebase_layout);
	sampler->period = fields_bounded(timebase, TIMEBASE_PERIOD, MAX_TIME_NS);
	sampler->interval_ns = frequency ? NSEC_PER_SEC / frequency : 0;
	/* For a clock, the kernel turns a frequency into a fixed period. */
	if (is_clock(sampler->names[0]) && !sampler->period)
		sampler->period = sampler->interval_ns;
}

static void set_sampler(struct samples *samples, struct sequence *sequence,
			const struct sampler *sampler)
{
	sequence->sampler = g_memdup2(sampler, sizeof(*sampler));
	sequence->sampler->previous = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_ptr_array_add(samples->samplers, sequence->sampler);
}

bool samples_read_defaults(struct perfetto *trace, struct sequence *sequence, struct bytes defaults)
{
	struct sampler sampler = { 1, { intern(counter_names[0]) } };
	struct message message;
	struct fields event;

	message_open(&message, defaults);
	while (message_next(&message)) {
		const u32 number = message.field.number;

		if (number != DEFAULTS_TIMEBASE && number != DEFAULTS_FOLLOWER)
			continue;
		fields_read(&event, message_bytes(&message));
		if (number == DEFAULTS_TIMEBASE)
			read_timebase(&sampler, &event);
		else if (sampler.nr_events < PWR_MAX_COUNTERS)
			sampler.names[sampler.nr_events++] = name_event(&event, &follower_layout);
		else
			trace->samples->has_too_many_events = true;
		message.bad |= event.bad;
	}
	/* The defaults come again whenever the interned data does, and the counts run on. */
	if (message.bad || (sequence->sampler && !memcmp(sequence->sampler->names, sampler.names,
							 sizeof(sampler.names))))
		return !message.bad;
	set_sampler(trace->samples, sequence, &sampler);
	return true;
}

static bool read_counts(struct samples *samples, struct bytes sample, struct raw_sample *raw)
{
	GArray *followers = g_array_set_size(samples->follower_counts, 0);
	struct message message;

	message_open(&message, sample);
	while (message_next(&message)) {
		if (message.field.number == SAMPLE_COUNT)
			raw->counts[0] = message_uint(&message);
		else if (message.field.number == SAMPLE_FOLLOWER_COUNTS)
			message_append_uints(&message, followers);
	}
	for (u32 i = 0; i < MIN(followers->len, PWR_MAX_COUNTERS - 1U); i++)
		raw->counts[i + 1] = g_array_index(followers, u64, i);
	return !message.bad;
}

bool samples_read(struct perfetto *trace, const struct packet *packet, struct bytes sample)
{
	struct sequence *sequence = packet->sequence;
	struct raw_sample raw = { .clock = packet->clock }, *item;
	u64 cpu, callstack, lost;
	struct fields fields;
	bool in_kernel;

	fields_read(&fields, sample);
	cpu = fields_uint(&fields, SAMPLE_CPU);
	raw.pid = fields_bounded(&fields, SAMPLE_PID, PWR_ID_MASK);
	raw.tid = fields_bounded(&fields, SAMPLE_TID, PWR_ID_MASK);
	callstack = fields_uint(&fields, SAMPLE_CALLSTACK);
	in_kernel = fields_uint(&fields, SAMPLE_MODE) == MODE_KERNEL;
	lost = fields_bounded(&fields, SAMPLE_LOST_RECORDS, G_MAXUINT32);
	if (fields.bad || !read_counts(trace->samples, sample, &raw) || !check_cpu(trace, cpu))
		return false;
	if (lost && trace->losses.samples < MAX_OVERWRITTEN) {
		trace->losses.samples += lost;
		translator_add_sampled(trace->translator,
				       &(struct event){ .cpu = cpu,
							.type = EV_LOST,
							.flags = EVENT_LOST_SAMPLES,
							.value = (s64)lost });
	}
	/* The same message also reports loss, the sampler's own troubles, and polled counters. */
	if (!fields_has(&fields, SAMPLE_PID) && !fields_has(&fields, SAMPLE_TID))
		return true;
	if (!packet->time_ns)
		return false;
	if (packet->needs_state && !sequence->has_state) {
		trace->omitted[OMITTED_NO_STATE]++;
		return true;
	}
	/* Android 11 does not say what it sampled, and gives no count: each sample is then one. */
	if (!sequence->sampler)
		set_sampler(trace->samples, sequence,
			    &(struct sampler){ 1,
					       { intern("timebase") },
					       .period = !fields_has(&fields, SAMPLE_COUNT) });
	raw.sampler = sequence->sampler;
	raw.stack = stacks_find(trace->stacks, sequence, callstack, raw.pid, in_kernel,
				&raw.has_stack);
	item = sorter_add(trace->samples->sorter, packet->time_ns, cpu, sizeof(raw));
	raw.head = item->head;
	*item = raw;
	return true;
}

/*
 * A count also advances through the samples that the recorder left out, such as those of other
 * processes. After a pause, a sample therefore stands for no more than the last regular one did.
 */
static u64 advance_of(struct samples *samples, const struct raw_sample *raw,
		      const struct raw_sample *previous, u64 counted)
{
	struct sampler *sampler = raw->sampler;

	if (sampler->period)
		return sampler->period;
	if (previous && (!sampler->interval_ns || raw->head.time_ns - previous->head.time_ns <=
							  MOST_INTERVALS * sampler->interval_ns)) {
		sampler->usual_advance = counted;
		return counted;
	}
	if (counted <= sampler->usual_advance)
		return counted;
	samples->nr_estimated++;
	return sampler->usual_advance;
}

/* Fills in each event's advance. The followers' are in proportion to the sampled event's. */
static void find_advances(struct samples *samples, const struct raw_sample *raw, u64 *advances)
{
	void *cpu = GUINT_TO_POINTER(raw->head.cpu);
	const struct raw_sample *previous = g_hash_table_lookup(raw->sampler->previous, cpu);
	u64 counted[PWR_MAX_COUNTERS];

	for (u32 i = 0; i < PWR_MAX_COUNTERS; i++) {
		const u64 before = previous ? previous->counts[i] : 0;

		counted[i] = raw->counts[i] > before ? MIN(raw->counts[i] - before, MAX_TIME_NS) :
						       0;
	}
	advances[0] = advance_of(samples, raw, previous, counted[0]);
	for (u32 i = 1; i < raw->sampler->nr_events; i++) {
		const double share = counted[0] ? (double)advances[0] / (double)counted[0] : 0;

		advances[i] = (u64)MIN((double)counted[i] * share + 0.5, (double)MAX_TIME_NS);
	}
	g_hash_table_insert(raw->sampler->previous, cpu, g_memdup2(raw, sizeof(*raw)));
}

/* The event's place in the result's header, or -1 if that is full. */
static int counter_of(struct perfetto *trace, const char *name, u64 period)
{
	struct trace_header *header = &trace->machine;
	u32 index = 0;

	while (index < header->nr_counters && header->counters[index].name != name)
		index++;
	if (index == PWR_MAX_COUNTERS)
		return -1;
	if (index == header->nr_counters)
		header->counters[header->nr_counters++] = (struct counter_info){
			name, is_clock(name) ? SAMPLE_CLOCK : SAMPLE_PMU, period
		};
	if (header->counters[index].period != period)
		header->counters[index].period = 0;
	return (int)index;
}

/* False if the sample lies too far outside the result's time. */
static bool place_in_time(struct perfetto *trace, u64 *time_ns)
{
	u64 inside_ns;

	cover_time(trace, *time_ns);
	inside_ns = CLAMP(*time_ns, trace->first_ns, trace->last_ns);
	if (MAX(inside_ns, *time_ns) - MIN(inside_ns, *time_ns) > MOST_OVERHANG_NS) {
		trace->omitted[OMITTED_FAR_SAMPLE]++;
		return false;
	}
	trace->samples->nr_moved += inside_ns != *time_ns;
	*time_ns = inside_ns;
	return true;
}

static bool queue_one(struct perfetto *trace, const struct raw_sample *raw)
{
	const struct sampler *sampler = raw->sampler;
	struct event sample = { .time_ns = raw->head.time_ns,
				.cpu = raw->head.cpu,
				.id = raw->tid,
				.pid = raw->pid,
				.sample = *raw->stack };
	u64 advances[PWR_MAX_COUNTERS];

	find_advances(trace->samples, raw, advances);
	if (!clocks_convert(trace, raw->clock, &sample.time_ns) ||
	    !place_in_time(trace, &sample.time_ns))
		return false;
	trace->samples->nr_without_stack += !raw->has_stack;
	for (u32 i = 0; i < sampler->nr_events; i++) {
		const int counter = counter_of(trace, sampler->names[i], i ? 0 : sampler->period);

		trace->samples->has_too_many_events |= counter < 0;
		sample.sample.counter = counter;
		sample.value = (s64)advances[i];
		if (counter >= 0)
			queue_sample(trace, &sample);
	}
	return true;
}

static void write_notes(const struct samples *samples, struct writer *writer)
{
	note_count(writer, samples->nr_without_stack, "Samples that the recorder did not unwind",
		   "their function is (unknown)");
	note_count(writer, samples->nr_moved,
		   "Samples just outside the time of the kernel's events",
		   "they count at its start or its end");
	note_count(writer, samples->nr_estimated,
		   "Samples that were a CPU's first, or followed a pause",
		   "their events are estimates, which a fixed period in the timebase avoids");
	if (samples->has_too_many_events)
		writer_note(writer, "Only the first %d sampled events are kept.", PWR_MAX_COUNTERS);
}

u64 samples_queue(struct perfetto *trace)
{
	const struct raw_sample *raw;
	u64 count = 0;

	while ((raw = sorter_next(trace->samples->sorter)))
		count += queue_one(trace, raw);
	if (!trace->error)
		sorter_ok(trace->samples->sorter, &trace->error);
	write_notes(trace->samples, trace->writer);
	return count;
}
