// SPDX-License-Identifier: GPL-2.0
/*
 * Events are lost in the kernel's buffers, in the recorder's, and on the way between them. Bundles
 * say where a gap is, and only the statistics at the end say how many events the kernel lost.
 */
#include "import/perfetto/state.h"

/* Setting up the kernel's tracing takes less than this. */
#define STARTING_TAKES_NS NSEC_PER_SEC
#define MAX_COUNT (1ULL << 32)

enum {
	KERNEL_PHASE = 1,
	KERNEL_CPU = 2,
	PHASE_START = 1,
};

enum {
	CPU_NUMBER = 1,
	CPU_OVERRUN = 3,
	CPU_COMMIT_OVERRUN = 4,
	CPU_DROPPED = 8,
};

enum {
	SERVICE_BUFFER = 1,
	BUFFER_OVERWRITTEN = 3,
	BUFFER_DISCARDED = 18,
};

bool losses_read_kernel(struct perfetto *trace, const struct packet *packet, struct bytes stats)
{
	struct message message;
	struct fields fields;
	bool is_start;

	fields_read(&fields, stats);
	is_start = fields_uint(&fields, KERNEL_PHASE) == PHASE_START;
	message_open(&message, stats);
	message.bad = fields.bad;
	while (message_next(&message)) {
		u64 cpu, lost;

		if (message.field.number != KERNEL_CPU)
			continue;
		fields_read(&fields, message_bytes(&message));
		cpu = fields_uint(&fields, CPU_NUMBER);
		lost = fields_bounded(&fields, CPU_OVERRUN, MAX_COUNT) +
		       fields_bounded(&fields, CPU_COMMIT_OVERRUN, MAX_COUNT) +
		       fields_bounded(&fields, CPU_DROPPED, MAX_COUNT);
		if (message.bad || fields.bad || !check_cpu(trace, cpu))
			return false;
		*(is_start ? &trace->cpus[cpu].lost_before : &trace->cpus[cpu].lost_after) = lost;
		trace->buffers.nr_cpus = MAX(trace->buffers.nr_cpus, cpu + 1);
	}
	trace->losses.is_flushed |= !is_start;
	return !message.bad;
}

bool losses_read_service(struct perfetto *trace, const struct packet *packet, struct bytes stats)
{
	u32 nr_buffers = 0, nr_wrapped = 0;
	bool has_discarded = false;
	struct message message;
	struct fields buffer;

	message_open(&message, stats);
	while (message_next(&message)) {
		if (message.field.number != SERVICE_BUFFER)
			continue;
		fields_read(&buffer, message_bytes(&message));
		nr_buffers++;
		nr_wrapped += !!fields_uint(&buffer, BUFFER_OVERWRITTEN);
		has_discarded |= !!fields_uint(&buffer, BUFFER_DISCARDED);
		message.bad |= buffer.bad;
	}
	if (message.bad)
		return false;
	trace->losses.nr_buffers = nr_buffers;
	trace->losses.nr_wrapped_buffers = nr_wrapped;
	trace->losses.has_discarded = has_discarded;
	return true;
}

void losses_add_bundle(struct perfetto *trace, u32 id, u64 first_ns, bool follows_overrun,
		       u64 previous_end_ns)
{
	struct recorded_cpu *cpu = &trace->cpus[id];
	struct losses *losses = &trace->losses;
	const bool tells_previous = previous_end_ns != G_MAXUINT64;
	/* The gap starts at the CPU's last event, unless its bundles are out of order. */
	const u64 gap_ns = MIN(cpu->last_ns, first_ns - 1);
	/* Dropped packets may have been any CPU's, unless this bundle joins on to the last. */
	const bool follows_drop = cpu->drops_seen != losses->nr_drops &&
				  (!tells_previous || previous_end_ns > cpu->last_ns);

	if (follows_overrun)
		queue_gap(trace, id, gap_ns, GAP_OVERRUN);
	if (follows_drop)
		queue_gap(trace, id, gap_ns, GAP_OF_PACKETS);
	if (!cpu->last_ns && tells_previous && !follows_drop) {
		losses->tells_starts = true;
		losses->lacks_starts |= previous_end_ns != 0;
	}
	cpu->drops_seen = losses->nr_drops;
	losses->is_flushed &= first_ns == G_MAXUINT64;
}

static u64 counted_loss(const struct recorded_cpu *cpu)
{
	return cpu->lost_after > cpu->lost_before ? cpu->lost_after - cpu->lost_before : 0;
}

/* The count is not by gap, so the CPU's first gets all but one event for each of the others. */
u64 losses_charge_overrun(struct perfetto *trace, u32 id)
{
	struct recorded_cpu *cpu = &trace->cpus[id];

	if (counted_loss(cpu) < cpu->nr_overruns)
		return 0;
	if (cpu->is_charged)
		return 1;
	cpu->is_charged = true;
	return counted_loss(cpu) - (cpu->nr_overruns - 1);
}

/* The statistics do not say which of the recorder's buffers had the kernel's events. */
static bool has_wrapped(const struct perfetto *trace)
{
	const struct losses *losses = &trace->losses;

	if (!trace->nr_events || (losses->nr_buffers && !losses->nr_wrapped_buffers))
		return false;
	if (losses->tells_starts)
		return losses->lacks_starts;
	if (losses->nr_wrapped_buffers == losses->nr_buffers)
		return losses->nr_buffers;
	return !trace->started_ns || trace->ftrace_clock != PERFETTO_CLOCK_BOOT ||
	       trace->first_ns > trace->started_ns + STARTING_TAKES_NS;
}

static void write_notes(const struct perfetto *trace, bool ends_early)
{
	const struct losses *losses = &trace->losses;

	note_count(trace->writer, losses->nr_gaps, "Gaps in the CPUs' events",
		   "a CPU's state is unknown across its gaps, which larger buffers avoid");
	note_count(
		trace->writer, losses->samples, "Records of the sampler that the kernel lost",
		"samples and their events are lower bounds, and a larger ring_buffer_pages keeps them");
	if (losses->has_discarded)
		writer_note(
			trace->writer,
			"A buffer of the recording filled up, and what came later was discarded. A larger size_kb, or write_into_file, keeps it.");
	if (ends_early)
		writer_note(
			trace->writer,
			"Each CPU's last events may be missing, so its state is unknown after the last one that the trace has.");
}

void losses_settle(struct perfetto *trace, bool is_cut)
{
	const struct losses *losses = &trace->losses;
	const bool ends_early = (is_cut || losses->has_discarded) && !losses->is_flushed &&
				trace->nr_events;
	struct buffer_stats *buffers = &trace->buffers;

	buffers->wrapped = has_wrapped(trace);
	buffers->has_uncounted_loss = buffers->wrapped;
	buffers->advice = "A larger size_kb, or write_into_file,";
	for (u32 id = 0; id < trace->nr_cpus; id++) {
		const struct recorded_cpu *cpu = &trace->cpus[id];

		/* Loss that no bundle shows was in overwritten ones, or else after the last. */
		if (counted_loss(cpu) && !cpu->nr_overruns && !buffers->wrapped)
			queue_gap(trace, id, cpu->last_ns, GAP_OVERRUN);
		if (cpu->last_ns && cpu->drops_seen != losses->nr_drops)
			queue_gap(trace, id, cpu->last_ns, GAP_OF_PACKETS);
	}
	write_notes(trace, ends_early);
	for (u32 id = 0; ends_early && id < trace->nr_cpus; id++)
		if (trace->cpus[id].last_ns)
			queue_gap(trace, id, trace->cpus[id].last_ns, GAP_OF_PACKETS);
}
