// SPDX-License-Identifier: GPL-2.0
/* The second reading: records in order of time become samples, and the translator's records. */
#include "base/text.h"
#include "import/ftrace/perf_script.h"
#include "import/ftrace/unused_events.h"
#include "import/perf_data/kernel_symbols.h"
#include "import/perf_data/recording.h"
#include "import/perf_data/threads.h"
#include "import/wide_keys.h"
#include "translate/translate.h"

#define MISC_DROPPED_BY_FILTER (1U << 15)
#define MAX_LOST (1ULL << 40)
#define MAX_COUNTED_IDS (1U << 20)

struct replay {
	struct recording *recording;
	bool is_tracing; /* some tracepoint is translated */
	struct functions *functions;
	struct translator *translator;
	struct tracepoint_decoder decoder;
	struct threads threads;
	struct unused_events *unused;
	GHashTable *counts; /* a counter's id -> its last value */
	u64 *traced_ns; /* by CPU: the time of its last tracepoint */
	u64 events;
	u64 unreadable;
	u64 lost; /* as the kernel's records say */
	u64 lost_in_all; /* as perf says at the end */
	u64 dropped; /* by the hardware */
	bool lacks_cpus;
	bool has_timers;
	bool arms_by_frame_pointers;
};

static void add_samples_of(struct replay *replay, struct recorded_event *event, u64 advance,
			   struct event *sample)
{
	if (event->use != USE_AS_SAMPLES)
		return;
	sample->value = (s64)advance;
	sample->sample.counter = event->counter;
	sample->flags &= ~PWR_SAMPLE_THROTTLED;
	sample->flags |= event->was_throttled ? PWR_SAMPLE_THROTTLED : 0;
	event->was_throttled = false;
	translator_add_sampled(replay->translator, sample);
}

/* With '{a,b}:S' only the leader interrupts, and each sample has every member's count so far. */
static void add_group(struct replay *replay, const struct perf_record *record, struct bytes counts,
		      struct event *sample)
{
	u64 id, value;

	while (sample_next_count(record->event, &counts, &id, &value)) {
		const struct event_id *member = events_find_id(replay->recording, id);
		/* An inherited counter has its parent's id, and a count for each thread. */
		void *key = GSIZE_TO_POINTER(
			id ^ (record->event->is_inherited ? (u64)record->tid << 32 : 0));
		const u64 advance = value -
				    GPOINTER_TO_SIZE(g_hash_table_lookup(replay->counts, key));

		if (!member || g_hash_table_size(replay->counts) == MAX_COUNTED_IDS) {
			replay->recording->malformed++;
			continue;
		}
		g_hash_table_insert(replay->counts, key, GSIZE_TO_POINTER(value));
		if (advance > MAX_PERIOD)
			replay->recording->malformed++;
		else if (advance)
			add_samples_of(replay, member->event, advance, sample);
	}
}

static struct event user_part(const struct perf_record *record, const struct call_chain *chain)
{
	return (struct event){
		.time_ns = record->time_ns,
		.flags = chain->flags,
		.pid = record->pid,
		.sample = { .nr_user = chain->nr_user, .frames = chain->frames + chain->nr_kernel },
	};
}

/* Looks up each frame, so that the result keeps its name. Returns how many lead up to rubbish. */
static u32 name_frames(struct replay *replay, struct event sample)
{
	const struct location *stack[SAMPLE_MAX_DEPTH];
	const u32 depth = symbols_sample(replay->recording->symbols, &sample, stack);
	u32 mapped = 0;

	while (mapped < depth && strcmp(stack[mapped]->image->path, UNKNOWN_PATH) != 0)
		mapped++;
	return mapped;
}

static void add_sample(struct replay *replay, const struct perf_record *record,
		       const struct sample_parts *parts)
{
	struct event sample = {
		record->time_ns, record->cpu, EV_SAMPLE, 0, record->tid, record->pid
	};
	struct call_chain chain;

	call_chain_read(replay->recording, record, parts, &chain);
	for (u32 i = 0; i < chain.nr_kernel; i++)
		kernel_symbols_keep(replay->recording->kernel, chain.frames[i], i > 0);
	name_frames(replay, user_part(record, &chain));
	if (!chain.nr_kernel && !chain.nr_user) {
		const bool is_hypervisor = record_mode(record) == PERF_RECORD_MISC_HYPERVISOR;

		chain.frames[chain.nr_kernel++] =
			functions_find(replay->functions, is_hypervisor ?
								  "(hypervisor) [hypervisor]" :
								  "(guest) [guest]")
				->address;
	}
	sample.flags = chain.flags;
	sample.sample = (struct event_sample){ 0, chain.nr_kernel, chain.nr_user, chain.frames };
	/* This ends a handler whose exit is not traced, which would else last until the sample. */
	if (replay->is_tracing)
		translator_add(replay->translator,
			       &(struct ftrace_record){ record->time_ns, .cpu = record->cpu,
							.tid = EVENT_NO_TASK });
	threads_introduce(&replay->threads, record);
	if (parts->counts.left)
		add_group(replay, record, parts->counts, &sample);
	else
		add_samples_of(replay, record->event, record->period, &sample);
}

/* A cancel's stack shows whether it is part of a restart. The tick's says nothing. */
static bool wants_stack(const struct ftrace_record *traced)
{
	if (traced->type == FT_TIMER_START)
		return traced->function->kind != PWR_KIND_TICK;
	return traced->type == FT_WORK_QUEUE ||
	       (traced->type == FT_TIMER_CANCEL && traced->context != FT_IN_HARDIRQ);
}

static GBytes *user_stack(struct replay *replay, const struct kernel_function *callback,
			  struct event user)
{
	u64 unwound[SITE_MAX_FRAMES];
	GBytes *stack;

	if (user.flags & PWR_SAMPLE_USER_WORDS)
		return functions_user_stack(replay->functions, callback, unwound,
					    symbols_unwind_sample(replay->recording->symbols, &user,
								  unwound));
	stack = functions_user_stack(replay->functions, callback, user.sample.frames,
				     name_frames(replay, user));
	replay->arms_by_frame_pointers |= !!stack;
	return stack;
}

static void add_stack(struct replay *replay, const struct perf_record *record,
		      const struct sample_parts *parts, struct ftrace_record *traced)
{
	struct kernel_stack stack = { 0 };
	struct call_chain chain;
	bool is_of_thread = true;

	call_chain_read(replay->recording, record, parts, &chain);
	for (u32 i = 0; i < chain.nr_kernel && is_of_thread; i++)
		is_of_thread = kernel_names_push(replay->decoder.names, &stack, chain.frames[i]);
	if (is_of_thread && traced->type == FT_TIMER_START && traced->pid)
		stack.user = user_stack(replay, traced->function, user_part(record, &chain));
	if (stack.count)
		traced->stack = functions_stack(replay->functions, &stack);
}

static void add_tracepoint(struct replay *replay, const struct perf_record *record,
			   const struct sample_parts *parts)
{
	struct ftrace_record traced = { .time_ns = record->time_ns, .cpu = record->cpu };
	struct tracepoint bytes = { &replay->decoder, parts->raw.at, parts->raw.left, &traced };
	const struct recorded_event *event = record->event;

	bytes.is_bad = bytes.size < TRACEPOINT_COMMON_BYTES || event->lacks_fields;
	if (!bytes.is_bad)
		tracepoint_read_common(&bytes);
	/* They differ if perf ran in a namespace of its own, or the thread is exiting. */
	if (traced.tid == record->tid && record->pid <= PWR_ID_MASK) {
		traced.pid = record->pid;
		threads_introduce(&replay->threads, record);
	}
	if (!bytes.is_bad && !event->layout.kind) {
		unused_events_add(replay->unused, event->name);
	} else if (bytes.is_bad || !tracepoint_read(&bytes, &event->layout)) {
		record_discard(&traced);
		replay->unreadable++;
	} else if (parts->chain.left && wants_stack(&traced) &&
		   kernel_symbols_are_known(replay->recording->kernel)) {
		add_stack(replay, record, parts, &traced);
	}
	replay->has_timers |= traced.type == FT_TIMER_START || traced.type == FT_TIMER_EXPIRE;
	replay->traced_ns[record->cpu] = record->time_ns;
	translator_add(replay->translator, &traced);
}

static void on_sample(struct replay *replay, const struct perf_record *record)
{
	struct sample_parts parts;

	if (!sample_read_parts(record, &parts)) {
		replay->recording->malformed++;
		return;
	}
	replay->events++;
	if (record->event->use == USE_AS_TRACEPOINT)
		add_tracepoint(replay, record, &parts);
	if (record->event->use == USE_AS_SAMPLES || parts.counts.left)
		add_sample(replay, record, &parts);
}

static void lose_samples(struct replay *replay, u32 cpu, u64 count)
{
	translator_add_sampled(replay->translator, &(struct event){ .cpu = cpu,
								    .type = EV_LOST,
								    .flags = EVENT_LOST_SAMPLES,
								    .value = (s64)count });
}

/* The gap starts at the CPU's last event so far. count is 0 if it is not known. */
static void lose_events(struct replay *replay, u32 cpu, u64 count)
{
	translator_add(replay->translator,
		       &(struct ftrace_record){ .time_ns = replay->traced_ns[cpu],
						.cpu = cpu,
						.tid = EVENT_NO_TASK,
						.type = FT_LOST,
						.value = (s64)count });
}

/*
 * LOST tells of a full buffer, and LOST_SAMPLES of what the hardware dropped. But since Linux 6.0
 * perf ends with a LOST_SAMPLES of its own, with no time, which counts the former again.
 */
static void on_loss(struct replay *replay, const struct perf_record *record, bool has_time)
{
	struct bytes in = record->body;
	u64 count;

	take_bytes(&in, record->type == PERF_RECORD_LOST ? sizeof(u64) : 0);
	count = take_u64(&in);
	if (in.bad || count > MAX_LOST - replay->lost - replay->dropped) {
		replay->recording->malformed++;
	} else if (record->type == PERF_RECORD_LOST && count) {
		replay->lost += count;
		(replay->is_tracing ? lose_events : lose_samples)(replay, record->cpu, count);
	} else if (record->misc & MISC_DROPPED_BY_FILTER) {
		replay->recording->is_filtered = true;
	} else if (!has_time && record->event->read_format & FORMAT_LOST) {
		replay->lost_in_all = MIN(replay->lost_in_all + count, MAX_LOST);
	} else {
		replay->dropped += count;
		lose_samples(replay, record->cpu, count);
	}
}

static void visit(void *context, struct perf_record *record, u64 time_ns)
{
	struct replay *replay = context;
	struct recording *recording = replay->recording;
	const bool has_time = record->time_ns;

	record->time_ns = CLAMP(time_ns, recording->first_ns, recording->last_ns);
	if (record->cpu >= recording->nr_cpus) {
		replay->lacks_cpus |= record->type == PERF_RECORD_SAMPLE;
		record->cpu = 0;
	}
	if (record->type == PERF_RECORD_SAMPLE)
		on_sample(replay, record);
	else if (record->type == PERF_RECORD_THROTTLE)
		record->event->was_throttled = true;
	else if (record->type == PERF_RECORD_COMM || record->type == PERF_RECORD_FORK)
		recording->malformed += !threads_read(&replay->threads, record);
	else
		on_loss(replay, record, has_time);
}

static void write_notes(struct replay *replay)
{
	struct recording *recording = replay->recording;
	g_autofree char *unreadable = text_count((s64)replay->unreadable);
	struct writer *writer = recording->writer;

	writer_property(writer, "imported_events", "%llu", replay->events);
	if (replay->lacks_cpus && recording->nr_cpus > 1)
		note_samples_without_cpus(writer);
	if (replay->unreadable)
		writer_note(writer,
			    "Events with missing fields: %s; only their time stamps are used.",
			    unreadable);
	if (replay->has_timers && !kernel_symbols_are_known(recording->kernel))
		writer_note(
			writer,
			"perf.data has no names for the kernel, so the tick and threads' sleeps cannot be told from other timers, and all count as kernel timers; " HOW_TO_NAME_THE_KERNEL
			".");
	if (replay->arms_by_frame_pointers)
		writer_note(writer, FRAME_POINTERS_NOTE);
	if (replay->lost || replay->lost_in_all)
		writer_note(
			writer,
			"perf's buffers overflowed, and what was lost may include threads' names and mappings; 'perf record -m' makes them larger.");
	unused_events_note(replay->unused, writer);
	recording_write_notes(recording);
}

static void finish(struct replay *replay)
{
	struct recording *recording = replay->recording;
	const struct buffer_stats buffers = {
		.nr_cpus = recording->nr_online,
		.wrapped = recording->overwrites && replay->is_tracing,
		.has_uncounted_loss = recording->is_incomplete,
	};
	g_autoptr(GHashTable) pids = threads_pids(&replay->threads);

	if (replay->lost_in_all > replay->lost)
		lose_samples(replay, 0, replay->lost_in_all - replay->lost);
	/* The file ends within one CPU's buffer, and may lack the last of any other. */
	for (u32 cpu = 0; recording->is_incomplete && cpu < recording->nr_cpus; cpu++)
		if (replay->traced_ns[cpu])
			lose_events(replay, cpu, 0);
	write_notes(replay);
	kernel_symbols_write_builds(recording->kernel, recording->writer);
	symbols_save(recording->symbols, recording->writer);
	translator_describe(replay->translator, &recording->machine);
	translator_finish(replay->translator, recording->first_ns, recording->last_ns, &buffers,
			  pids);
}

bool recording_translate(struct recording *recording, bool is_tracing, GError **error)
{
	struct replay replay = {
		.recording = recording,
		.is_tracing = is_tracing,
		.functions = functions_new(),
		.unused = unused_events_new(),
		.counts = wide_table_new(NULL),
		.traced_ns = g_new0(u64, recording->nr_cpus),
	};
	struct kernel_names *names = kernel_names_new(replay.functions, kernel_symbols_find,
						      recording->kernel);
	bool ok;

	kernel_names_read_strings(names, recording->constant_strings);
	tracepoint_decoder_init(&replay.decoder, names, recording->nr_cpus);
	replay.decoder.is_big_endian = recording->is_big_endian;
	replay.decoder.long_bytes = recording->long_bytes;
	replay.translator = translator_new(recording->writer, replay.functions);
	threads_init(&replay.threads, replay.translator);
	ok = order_visit(recording, visit, &replay, error);
	if (ok && !replay.events)
		ok = fail(error,
			  "%s is damaged: none of its samples can be read; copy or record it again",
			  recording->name);
	if (ok)
		finish(&replay);
	threads_clear(&replay.threads);
	translator_free(replay.translator);
	tracepoint_decoder_clear(&replay.decoder);
	kernel_names_free(names);
	g_free(replay.traced_ns);
	g_hash_table_unref(replay.counts);
	unused_events_free(replay.unused);
	functions_free(replay.functions);
	return ok;
}
