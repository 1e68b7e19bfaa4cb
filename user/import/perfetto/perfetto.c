// SPDX-License-Identifier: GPL-2.0
/* Hands each packet to the part that reads it, and puts the result together. */
#include "import/perfetto/perfetto.h"

#include "import/importer.h"
#include "import/perfetto/packets.h"
#include "import/perfetto/state.h"

/* Events from this long before the recording began were left in the kernel's buffers. */
#define STALE_NS NSEC_PER_SEC
/* The clocks of one snapshot are read in turn, and the recorder may be preempted between them. */
#define LEAST_SUSPEND_NS (100 * NSEC_PER_MSEC)
#define ADVICE \
	"record it with the data source linux.ftrace, and events such as power/cpu_idle and sched/sched_switch"

enum {
	PACKET_BUNDLE = 1,
	PACKET_PROCESS_TREE = 2,
	PACKET_CHROME_EVENTS = 5,
	PACKET_CLOCKS = 6,
	PACKET_TIME = 8,
	PACKET_SEQUENCE = 10,
	PACKET_TRACK_EVENT = 11,
	PACKET_INTERNED = 12,
	PACKET_FLAGS = 13,
	PACKET_KERNEL_STATS = 34,
	PACKET_SERVICE_STATS = 35,
	PACKET_BATTERY = 38,
	PACKET_RAILS = 40,
	PACKET_CLEARS_STATE = 41,
	PACKET_FOLLOWS_DROP = 42,
	PACKET_SYSTEM = 45,
	PACKET_DEFLATED = 50,
	PACKET_CLOCK = 58,
	PACKET_DEFAULTS = 59,
	PACKET_SAMPLE = 66,
	PACKET_SERVICE_EVENT = 69,
	PACKET_FRAME = 76,
	PACKET_MACHINE = 98,
	PACKET_ZSTD = 133,
};

#define FLAG_CLEARS_STATE 0x1
#define FLAG_NEEDS_STATE 0x2

enum {
	DEFAULTS_SAMPLING = 12,
	DEFAULTS_CLOCK = 58,
	SYSTEM_UNAME = 1,
	SYSTEM_ANDROID_BUILD = 2,
	UNAME_RELEASE = 3,
	UNAME_MACHINE = 4,
	SERVICE_STARTED = 2,
};

typedef bool (*data_reader)(struct perfetto *trace, const struct packet *packet, struct bytes data);

/* A packet's fields, which may come in any order. */
struct envelope {
	u64 time_ns;
	u64 sequence;
	u64 clock;
	u64 flags;
	u64 machine;
	bool follows_drop;
	bool has_track_events;
	bool may_hold_events;
	struct bytes interned;
	struct bytes defaults;
	struct bytes data;
	data_reader read; /* NULL if its data is of no use */
};

static const struct {
	const char *what;
	const char *outcome;
} omission_notes[NR_OMISSIONS] = {
	[OMITTED_BAD_PACKET] = { "Packets that are malformed, or have a field of the wrong type",
				 "they are skipped" },
	[OMITTED_BAD_EVENT] = { "Events that are malformed, or have a field of the wrong type",
				"they are skipped, and count as lost if they may have changed a CPU's state" },
	[OMITTED_UNUSED_EVENT] = { "Events of kinds that pwrread does not use",
				   "they only say which thread ran" },
	[OMITTED_COPY] = { "Events that a second data source recorded too", "each counts once" },
	[OMITTED_UNNAMED_TIMER] = { "Timer events whose function has no name",
				    "they are left out, and 'symbolize_ksyms: true' in ftrace_config names them" },
	[OMITTED_TRACK_EVENT] = { "Track events, as Chrome and the Perfetto SDK write them",
				  "they are not read" },
	[OMITTED_OTHER_MACHINE] = { "Packets of other machines, such as guests",
				    "they are left out" },
	[OMITTED_NO_CLOCK] = { "Packets on a clock that the trace does not relate to the others",
			       "they are left out" },
	[OMITTED_NO_STATE] = { "Samples whose names and clock were overwritten",
			       "they are left out, and a shorter clear_period_ms in incremental_state_config keeps more" },
	[OMITTED_FAR_SAMPLE] = { "Samples well outside the time of the kernel's events",
				 "they are left out" },
	[OMITTED_METER] = { "Readings of rails or batteries past the limit on meters",
			    "they are left out" },
};

static bool read_system(struct perfetto *trace, const struct packet *packet, struct bytes data)
{
	struct bytes release, machine, build;
	struct fields system, uname;

	fields_read(&system, data);
	fields_read(&uname, fields_bytes(&system, SYSTEM_UNAME));
	build = fields_bytes(&system, SYSTEM_ANDROID_BUILD);
	release = fields_bytes(&uname, UNAME_RELEASE);
	machine = fields_bytes(&uname, UNAME_MACHINE);
	if (system.bad || uname.bad)
		return false;
	if (release.size)
		trace->machine.kernel_release = bytes_intern(release);
	if (machine.size)
		trace->machine.arch = bytes_intern(machine);
	if (build.size)
		trace->android_build = bytes_intern(build);
	return true;
}

static bool read_service_event(struct perfetto *trace, const struct packet *packet,
			       struct bytes data)
{
	struct fields event;

	fields_read(&event, data);
	if (fields_uint(&event, SERVICE_STARTED) && !trace->started_ns)
		trace->started_ns = packet->time_ns;
	return !event.bad;
}

static const data_reader data_readers[] = {
	[PACKET_BUNDLE] = bundles_read,
	[PACKET_PROCESS_TREE] = process_tree_read,
	[PACKET_CLOCKS] = clocks_read,
	[PACKET_KERNEL_STATS] = losses_read_kernel,
	[PACKET_SERVICE_STATS] = losses_read_service,
	[PACKET_BATTERY] = batteries_read,
	[PACKET_RAILS] = rails_read,
	[PACKET_SYSTEM] = read_system,
	[PACKET_SAMPLE] = samples_read,
	[PACKET_SERVICE_EVENT] = read_service_event,
	[PACKET_FRAME] = frame_timeline_read,
};

static void read_envelope_field(struct envelope *envelope, struct message *message)
{
	const u32 number = message->field.number;

	switch (number) {
	case PACKET_TIME:
		envelope->time_ns = message_uint(message);
		break;
	case PACKET_SEQUENCE:
		envelope->sequence = message_uint(message);
		break;
	case PACKET_CLOCK:
		envelope->clock = message_uint(message);
		break;
	case PACKET_FLAGS:
		envelope->flags |= message_uint(message);
		break;
	case PACKET_CLEARS_STATE:
		envelope->flags |= message_uint(message) ? FLAG_CLEARS_STATE : 0;
		break;
	case PACKET_FOLLOWS_DROP:
		envelope->follows_drop = message_uint(message);
		break;
	case PACKET_MACHINE:
		envelope->machine = message_uint(message);
		break;
	case PACKET_INTERNED:
		envelope->interned = message_bytes(message);
		break;
	case PACKET_DEFAULTS:
		envelope->defaults = message_bytes(message);
		break;
	case PACKET_TRACK_EVENT:
	case PACKET_CHROME_EVENTS:
		envelope->has_track_events = true;
		break;
	case PACKET_DEFLATED:
	case PACKET_ZSTD:
		/* Only those of the wrong type get this far. */
		message->bad = true;
		break;
	default:
		if (number < G_N_ELEMENTS(data_readers) && data_readers[number]) {
			envelope->read = data_readers[number];
			envelope->data = message_bytes(message);
		}
	}
}

static bool read_envelope(struct envelope *envelope, struct bytes packet)
{
	struct message message;

	message_open(&message, packet);
	message.field.number = 0;
	while (message_next(&message))
		read_envelope_field(envelope, &message);
	envelope->may_hold_events = envelope->read == bundles_read ||
				    message.field.number == PACKET_BUNDLE;
	return !message.bad && (!envelope->read || envelope->time_ns <= MAX_TIME_NS);
}

static bool read_defaults(struct perfetto *trace, struct sequence *sequence, struct bytes defaults)
{
	struct message message;
	bool ok = true;

	message_open(&message, defaults);
	while (ok && message_next(&message)) {
		if (message.field.number == DEFAULTS_CLOCK)
			sequence->clock = MIN(message_uint(&message) ?: PERFETTO_CLOCK_BOOT,
					      NR_CLOCKS);
		else if (message.field.number == DEFAULTS_SAMPLING)
			ok = samples_read_defaults(trace, sequence, message_bytes(&message));
	}
	return ok && !message.bad;
}

static bool read_contents(struct perfetto *trace, const struct envelope *envelope)
{
	bool is_new;
	struct sequence *sequence = sequence_of(trace, envelope->sequence, &is_new);
	/* Every sequence's first packet claims to follow a drop. */
	const bool follows_drop = envelope->follows_drop && !is_new;

	if (follows_drop && (sequence->has_bundles || envelope->may_hold_events))
		trace->losses.nr_drops++;
	/* After a drop, an id may have been given to something else in the missing packets. */
	if (follows_drop || envelope->flags & FLAG_CLEARS_STATE)
		sequence_forget(sequence);
	if (envelope->flags & FLAG_CLEARS_STATE || envelope->defaults.data) {
		sequence->has_state = true;
		sequence->clock = PERFETTO_CLOCK_BOOT;
	}
	if (!read_defaults(trace, sequence, envelope->defaults) ||
	    !sequence_read_interned(sequence, envelope->interned)) {
		sequence_forget(sequence);
		return false;
	}
	return !envelope->read ||
	       envelope->read(trace,
			      &(struct packet){ sequence, envelope->time_ns,
						MIN(envelope->clock, NR_CLOCKS) ?: sequence->clock,
						envelope->flags & FLAG_NEEDS_STATE },
			      envelope->data);
}

static bool read_packet(void *context, struct bytes packet, GError **error)
{
	struct perfetto *trace = context;
	struct envelope envelope = { 0 };
	const bool is_sound = read_envelope(&envelope, packet);

	if (is_sound && envelope.machine) {
		trace->omitted[OMITTED_OTHER_MACHINE]++;
	} else if (!is_sound || !read_contents(trace, &envelope)) {
		trace->omitted[OMITTED_BAD_PACKET]++;
		trace->losses.nr_drops += envelope.may_hold_events;
	} else {
		trace->omitted[OMITTED_TRACK_EVENT] += envelope.has_track_events;
	}
	if (!trace->error)
		return sorter_ok(trace->sorter, error);
	g_propagate_error(error, g_steal_pointer(&trace->error));
	return false;
}

static int by_time(const void *first, const void *second)
{
	const struct reading *a = first, *b = second;

	return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

/* Returns how many readings there are. */
static u64 save_meters(struct perfetto *trace)
{
	struct reading *readings;
	guint kept = 0;

	rails_add_meters(trace);
	batteries_add_meters(trace);
	g_array_sort(trace->readings, by_time);
	readings = (void *)trace->readings->data;
	for (guint i = 0; i < trace->readings->len; i++) {
		const u64 boot_ns = readings[i].time_ns;

		if (!clocks_convert(trace, PERFETTO_CLOCK_BOOT, &readings[i].time_ns))
			continue;
		/* Any clock of ftrace's but the boot clock falls behind it in a suspend. */
		readings[i].suspended_ns = boot_ns - MIN(readings[i].time_ns, boot_ns);
		cover_time(trace, readings[i].time_ns);
		readings[kept++] = readings[i];
	}
	meters_write(trace->writer, (const void *)trace->meters->data, trace->meters->len);
	readings_write(trace->writer, readings, kept);
	return kept;
}

static bool refuse_as_empty(const struct perfetto *trace, const struct packet_reading *packets,
			    GError **error)
{
	enum omission commonest = 0;

	for (enum omission kind = 0; kind < NR_OMISSIONS; kind++)
		if (trace->omitted[kind] > trace->omitted[commonest])
			commonest = kind;
	if (commonest == OMITTED_TRACK_EVENT)
		return fail(
			error,
			"%s is a Perfetto trace of an app's own track events, which say nothing of the CPUs' sleep; " ADVICE,
			trace->name);
	if (packets->end != PACKETS_WHOLE)
		return fail(
			error,
			"%s is a Perfetto trace that is %s at byte %llu, before its first event; copy it again, as a binary file",
			trace->name, packets->end == PACKETS_CUT ? "cut short" : "damaged",
			packets->sound_bytes);
	if (trace->omitted[commonest])
		return fail(error,
			    "%s is a Perfetto trace with no usable events (%c%s: %llu); " ADVICE,
			    trace->name, g_ascii_tolower(*omission_notes[commonest].what),
			    omission_notes[commonest].what + 1, trace->omitted[commonest]);
	return fail(
		error,
		"%s is a Perfetto trace with no ftrace events, samples, frames or energy readings; " ADVICE,
		trace->name);
}

/* An unplugged phone suspends whenever it can, and the boot clock runs on. */
static void note_untraced_suspends(const struct perfetto *trace)
{
	const u64 suspended_ns = clocks_suspended_ns(trace);

	if (follows_cpus(trace) && !trace->has_suspends && suspended_ns >= LEAST_SUSPEND_NS)
		writer_note(
			trace->writer,
			"The trace's clocks show that the machine was suspended for at least %.1f s, which counts as each CPU's last state, even if that is active. The event power/suspend_resume would set it apart.",
			(double)suspended_ns / NSEC_PER_SEC);
}

static void write_notes(const struct perfetto *trace, const struct packet_reading *packets)
{
	g_autofree char *bytes = text_count((s64)packets->sound_bytes);

	if (packets->end != PACKETS_WHOLE)
		writer_note(trace->writer,
			    "The trace is %s after %s bytes; what came before is used.",
			    packets->end == PACKETS_CUT ? "cut short" : "damaged", bytes);
	for (enum omission kind = 0; kind < NR_OMISSIONS; kind++)
		note_count(trace->writer, trace->omitted[kind], omission_notes[kind].what,
			   omission_notes[kind].outcome);
	note_untraced_suspends(trace);
	if (follows_cpus(trace) && trace->ftrace_clock == PERFETTO_CLOCK_BOOT &&
	    trace->first_ns + STALE_NS < trace->started_ns && trace->started_ns < trace->last_ns)
		writer_note(
			trace->writer,
			"The first events were in the kernel's buffers before the recording began, and may have gaps; '--from %.3f' leaves them out.",
			(double)(trace->started_ns - trace->first_ns) / NSEC_PER_SEC);
}

static bool import(struct perfetto *trace, const struct import_source *source, GError **error)
{
	struct packet_reading packets = { source, read_packet, trace };
	GHashTable *pids;
	u64 nr_others;

	if (!packets_read(&packets, error))
		return false;
	clocks_settle(trace);
	losses_settle(trace, packets.end != PACKETS_WHOLE);
	nr_others = samples_queue(trace);
	nr_others += save_meters(trace);
	/* A first frame may have begun long before the recording, so frames are the last resort. */
	nr_others += frame_timeline_save(trace, !nr_others);
	if (trace->error) {
		g_propagate_error(error, g_steal_pointer(&trace->error));
		return false;
	}
	if (!trace->nr_events && !nr_others)
		return refuse_as_empty(trace, &packets, error);
	if (!import_check_span(trace->name, trace->last_ns - trace->first_ns, trace->nr_cpus,
			       error))
		return false;
	queue_drain(trace);
	if (!sorter_ok(trace->sorter, error))
		return false;
	pids = process_tree_save(trace);
	stacks_save(trace->stacks, trace->writer);
	writer_property(trace->writer, "imported_from", "Perfetto");
	writer_property(trace->writer, "imported_events", "%llu", trace->nr_events + nr_others);
	if (trace->android_build)
		writer_property(trace->writer, "android_build", "%s", trace->android_build);
	write_notes(trace, &packets);
	translator_describe(trace->translator, &trace->machine);
	translator_finish(trace->translator, trace->first_ns, trace->last_ns, &trace->buffers,
			  pids);
	return true;
}

bool perfetto_import(struct import_source *source, struct writer *writer, GError **error)
{
	g_autofree struct perfetto *trace = g_new0(struct perfetto, 1);
	bool ok;

	trace->name = source->name;
	trace->writer = writer;
	trace->first_ns = G_MAXUINT64;
	trace->machine.arch = intern("");
	trace->machine.kernel_release = intern("");
	trace->ftrace_clock = PERFETTO_CLOCK_BOOT;
	trace->functions = functions_new();
	trace->translator = translator_new(writer, trace->functions);
	trace->sorter = sorter_new();
	trace->sequences = sequences_new();
	trace->bundles = bundle_reader_new();
	trace->kinds = event_kinds_new();
	trace->processes = process_tree_new();
	trace->samples = samples_new();
	trace->stacks = stacks_new(trace->functions);
	trace->frames = frame_timeline_new();
	trace->rails = rails_new();
	trace->batteries = batteries_new();
	trace->meters = g_array_new(FALSE, FALSE, sizeof(struct meter));
	trace->readings = g_array_new(FALSE, FALSE, sizeof(struct reading));
	ok = import(trace, source, error);
	g_array_unref(trace->readings);
	g_array_unref(trace->meters);
	batteries_free(trace->batteries);
	rails_free(trace->rails);
	frame_timeline_free(trace->frames);
	stacks_free(trace->stacks);
	samples_free(trace->samples);
	process_tree_free(trace->processes);
	event_kinds_free(trace->kinds);
	bundle_reader_free(trace->bundles);
	clocks_clear(trace);
	g_hash_table_unref(trace->sequences);
	sorter_free(trace->sorter);
	translator_free(trace->translator);
	functions_free(trace->functions);
	return ok;
}
