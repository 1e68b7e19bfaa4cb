// SPDX-License-Identifier: GPL-2.0
/* What a trace leaves out: silent CPUs, the time before a CPU's first event, and time in suspend. */
#include "translate/state.h"

#include "base/text.h"

/* No real buffer is full with fewer events. */
#define FEWEST_IN_FULL_BUFFER 1000
/* Events differ in size, but not by so much that one full buffer has 8 times those of another. */
#define MOST_EVENTS_RATIO 8
/* About what fits in the smallest buffer that tools set by default. */
#define USUAL_IN_FULL_BUFFER 10000
#define MOST_NAMED_CPUS 8

/*
 * A CPU whose first idle event is an exit was asleep until then. Phones trace the waking interrupt
 * before the exit, so earlier events do not disprove that, unless they show a thread.
 */
static void follow_start(struct traced_cpu *cpu, const struct ftrace_record *record)
{
	const bool shows_thread = record->type == FT_SWITCH ||
				  (record->tid && record->tid != EVENT_NO_TASK);

	cpu->first_ns = cpu->first_ns ?: record->time_ns;
	cpu->began_asleep = record->type == FT_IDLE_EXIT && !cpu->was_offline;
	cpu->is_start_settled = record->type == FT_IDLE_EXIT || record->type == FT_IDLE_ENTER ||
				shows_thread;
}

static void follow_suspend(struct suspends *suspends, const struct ftrace_record *record)
{
	if (record->type == FT_SUSPEND && !suspends->is_suspended) {
		suspends->is_suspended = true;
		suspends->since_ns = record->time_ns;
		suspends->may_stop_clock = false;
	} else if (record->type == FT_CLOCK_MAY_STOP) {
		suspends->may_stop_clock = true;
	} else if (record->type == FT_RESUME && suspends->is_suspended) {
		suspends->is_suspended = false;
		suspends->untimed += suspends->may_stop_clock &&
				     record->time_ns - suspends->since_ns <
					     SHORTEST_TIMED_SUSPEND_NS;
	}
}

void coverage_follow(struct translator *translator, struct traced_cpu *cpu,
		     const struct ftrace_record *record)
{
	if (G_UNLIKELY(record->type == FT_LOST)) {
		translator->saw_loss = true;
		cpu->has_lost = true;
		suspend_tracker_loss(translator->attempts.tracker);
		return;
	}
	cpu->nr_records++;
	if (G_UNLIKELY(!cpu->is_start_settled))
		follow_start(cpu, record);
	if (G_UNLIKELY(record->type >= FT_SUSPEND && record->type <= FT_CLOCK_MAY_STOP))
		follow_suspend(&translator->suspends, record);
}

/* A header only counts the CPUs, so the silent ones are taken to have the lowest unused numbers. */
void coverage_add_silent_cpus(struct translator *translator, u32 nr_cpus)
{
	u32 known = 0;

	for (u32 id = 0; id < translator->nr_cpus; id++)
		known += translator->cpus[id] != NULL;
	for (u32 id = 0; known < nr_cpus; id++) {
		known += !translator->cpus[id];
		cpu_of(translator, id);
	}
}

static void note_silent_cpus(const struct translator *translator)
{
	g_autoptr(GString) list = g_string_new(NULL);
	u32 silent = 0;

	for (u32 id = 0; id < translator->nr_cpus; id++)
		if (translator->cpus[id] && !translator->cpus[id]->nr_records &&
		    silent++ < MOST_NAMED_CPUS)
			g_string_append_printf(list, "%s%u", list->len ? ", " : "", id);
	if (silent > MOST_NAMED_CPUS)
		g_string_append_printf(list, " and %u more", silent - MOST_NAMED_CPUS);
	if (silent && translator->has & (TRACE_HAS_IDLE | TRACE_HAS_SWITCH))
		writer_note(
			translator->writer,
			"The trace has no events of CPU%s %s. Such a CPU may have been asleep, offline or not traced, so its time is unknown.",
			silent > 1 ? "s" : "", list->str);
}

static void note_wrapping(const struct translator *translator, const struct buffer_stats *buffers)
{
	g_autofree char *count = text_count((s64)buffers->overwritten);

	writer_note(
		translator->writer,
		"The trace's buffers wrapped and overwrote their oldest %s%sevents, so its CPUs begin at different times. %s keeps them.",
		buffers->overwritten ? count : "", buffers->overwritten ? " " : "",
		buffers->advice ?: "A larger buffer_size_kb ('trace-cmd record -b', 'atrace -b')");
}

/*
 * A trace does not say which CPUs' buffers wrapped. All have the same size, so one that holds far
 * fewer events than the fullest did not: that CPU was just quiet, and the trace covers all its time.
 */
static bool may_have_wrapped(const struct traced_cpu *cpu, u64 most_records)
{
	return cpu->nr_records && (most_records < FEWEST_IN_FULL_BUFFER ||
				   cpu->nr_records >= most_records / MOST_EVENTS_RATIO);
}

static const struct traced_cpu *fullest_cpu(const struct translator *translator)
{
	const struct traced_cpu *fullest = NULL;

	for (u32 id = 0; id < translator->nr_cpus; id++) {
		const struct traced_cpu *cpu = translator->cpus[id];

		if (cpu && (!fullest || cpu->nr_records > fullest->nr_records))
			fullest = cpu;
	}
	return fullest;
}

/*
 * A buffer that does not overwrite drops the newest events, and a trace's text does not say so. The
 * only sign is that the CPU with the most events falls silent well before the others.
 */
static void note_early_end(const struct translator *translator, const struct traced_cpu *fullest,
			   u64 start_ns, u64 end_ns)
{
	g_autofree char *silence = NULL;

	if (!fullest || fullest->nr_records < USUAL_IN_FULL_BUFFER || fullest->is_offline ||
	    end_ns - fullest->time_ns < (end_ns - start_ns) / 10)
		return;
	silence = text_duration((double)(end_ns - fullest->time_ns));
	writer_note(
		translator->writer,
		"CPU %u has the most events, but none in the last %s. If its buffer was full, the figures of that time are wrong: leave it out with --to, or record with a larger buffer.",
		fullest->id, silence);
}

void coverage_save(const struct translator *translator, const struct buffer_stats *buffers,
		   u64 end_ns, struct trace_header *header)
{
	const struct traced_cpu *fullest = fullest_cpu(translator);

	for (u32 id = 0; id < translator->nr_cpus; id++) {
		const struct traced_cpu *cpu = translator->cpus[id];

		if (cpu && buffers->wrapped && may_have_wrapped(cpu, fullest->nr_records))
			header->cpus[id].start = CPU_START_OVERWRITTEN;
		else if (cpu && cpu->began_asleep && !buffers->wrapped && !translator->saw_loss)
			header->cpus[id].start = CPU_START_ASLEEP;
	}
	header->overwritten = MAX(buffers->overwritten, buffers->wrapped);
	header->has_uncounted_loss = buffers->has_uncounted_loss ||
				     (buffers->wrapped && !buffers->overwritten);
	header->has_untimed_suspends = translator->suspends.untimed;
	if (buffers->wrapped)
		note_wrapping(translator, buffers);
	else if (!translator->saw_loss)
		note_early_end(translator, fullest, header->start_ns, end_ns);
	note_silent_cpus(translator);
	if (translator->suspends.untimed)
		writer_note(
			translator->writer,
			"The trace's clock stood still in %llu suspend%s, so the time asleep is unknown, and the duration and the rates leave it out. With trace_clock set to boot, it runs on.",
			translator->suspends.untimed, translator->suspends.untimed > 1 ? "s" : "");
}
