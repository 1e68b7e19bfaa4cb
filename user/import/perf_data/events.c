// SPDX-License-Identifier: GPL-2.0
/* The events that perf was asked for: their attributes, ids and names, and what each is good for. */
#include "base/sysfs.h"
#include "import/perf_data/recording.h"
#include "tracepoints/kinds.h"

#define MAX_EVENTS 16384
#define MAX_IDS (1U << 21)
#define MAX_NAME_BYTES 256
#define UPDATE_OF_NAME 2

/* Among the one-bit fields of perf_event_attr. */
enum {
	INHERIT = 1,
	EXCLUDE_USER = 4,
	EXCLUDE_KERNEL = 5,
	FREQ = 10,
	ENABLE_ON_EXEC = 12,
	SAMPLE_ID_ALL = 18,
	WRITE_BACKWARD = 27,
};

/* A big-endian compiler fills a word with bit fields from the top. */
static bool has_flag(const struct recording *recording, u64 flags, u32 flag)
{
	return flags >> (recording->is_big_endian ? 63 - flag : flag) & 1;
}

struct event_id *events_find_id(const struct recording *recording, u64 id)
{
	struct event_id *quick = recording->quick_ids[id % G_N_ELEMENTS(recording->quick_ids)];

	if (quick && quick->id == id)
		return quick;
	return g_hash_table_lookup(recording->ids, GSIZE_TO_POINTER(id));
}

void events_add_id(struct recording *recording, struct recorded_event *event, u64 id)
{
	struct event_id *added;

	if (g_hash_table_size(recording->ids) >= MAX_IDS || events_find_id(recording, id))
		return;
	added = g_memdup2(&(struct event_id){ event, NO_CPU, id }, sizeof(*added));
	g_hash_table_insert(recording->ids, GSIZE_TO_POINTER(id), added);
	recording->quick_ids[id % G_N_ELEMENTS(recording->quick_ids)] = added;
}

/* The structure has grown over the years, and what an older one lacks reads as 0. */
bool events_add(struct recording *recording, struct bytes attr, struct bytes ids)
{
	struct recorded_event *event;
	u64 flags;

	if (attr.left < PERF_ATTR_SIZE_VER0 || ids.bad || recording->events->len == MAX_EVENTS)
		return false;
	event = g_new0(struct recorded_event, 1);
	g_ptr_array_add(recording->events, event);
	event->type = take_u32(&attr);
	take_u32(&attr);
	event->config = take_u64(&attr);
	event->period = take_u64(&attr);
	event->sample_type = take_u64(&attr);
	event->read_format = take_u64(&attr);
	flags = take_u64(&attr);
	take_bytes(&attr, offsetof(struct perf_event_attr, branch_sample_type) -
				  offsetof(struct perf_event_attr, wakeup_events));
	event->branch_type = take_u64(&attr);
	event->user_registers = take_u64(&attr);

	if (has_flag(recording, flags, FREQ))
		event->period = 0;
	event->is_inherited = has_flag(recording, flags, INHERIT);
	event->excludes_user = has_flag(recording, flags, EXCLUDE_USER);
	event->excludes_kernel = has_flag(recording, flags, EXCLUDE_KERNEL);
	event->marks_all_records = has_flag(recording, flags, SAMPLE_ID_ALL);
	/* Some versions set this for their dummy event even when they record all CPUs. */
	if (event->type != PERF_TYPE_SOFTWARE || event->config != PERF_COUNT_SW_DUMMY)
		recording->follows_tasks |= has_flag(recording, flags, ENABLE_ON_EXEC);
	recording->overwrites |= has_flag(recording, flags, WRITE_BACKWARD);
	while (ids.left >= sizeof(u64))
		events_add_id(recording, event, take_u64(&ids));
	return true;
}

void events_set_name(struct recorded_event *event, const char *name)
{
	if (*name && strlen(name) < MAX_NAME_BYTES)
		event->name = intern(name);
}

bool events_read_names(struct recording *recording, struct bytes descriptions)
{
	const u32 count = take_u32(&descriptions), attr_bytes = take_u32(&descriptions);

	for (u32 i = 0; i < count && !descriptions.bad; i++) {
		const struct event_id *id;
		const char *name;
		struct bytes ids;
		u32 nr_ids;

		take_bytes(&descriptions, attr_bytes);
		nr_ids = take_u32(&descriptions);
		name = take_sized_text(&descriptions);
		ids = take_array(&descriptions, nr_ids, sizeof(u64));
		id = ids.left ? events_find_id(recording, take_u64(&ids)) : NULL;
		if (id)
			events_set_name(id->event, name);
		else if (count == recording->events->len)
			events_set_name(recording->events->pdata[i], name);
	}
	return !descriptions.bad;
}

/* An entry is an id, its place in perf's tables, its CPU and its thread. */
static bool read_id_index(struct recording *recording, struct bytes in)
{
	struct bytes entries = take_array(&in, take_u64(&in), 4 * sizeof(u64));

	while (entries.left) {
		struct event_id *id = events_find_id(recording, take_u64(&entries));
		u64 cpu;

		take_u64(&entries);
		cpu = take_u64(&entries);
		take_u64(&entries);
		if (id && cpu < MAX_CPUS)
			id->cpu = cpu;
	}
	return !in.bad;
}

bool events_read_record(struct recording *recording, const struct perf_record *record)
{
	struct bytes in = record->body, attr = in;
	const struct event_id *id;

	switch (record->type) {
	case RECORD_ATTR:
		take_u32(&attr);
		attr = take_bytes(&in, take_u32(&attr) ?: PERF_ATTR_SIZE_VER0);
		return events_add(recording, attr, in);
	case RECORD_ID_INDEX:
		return read_id_index(recording, in);
	case RECORD_THREAD_MAP:
		/* A recording of whole CPUs has the one thread -1. */
		recording->follows_tasks |= take_u64(&in) && (s32)take_u64(&in) != -1;
		break;
	default:
		id = take_u64(&in) == UPDATE_OF_NAME ? events_find_id(recording, take_u64(&in)) :
						       NULL;
		if (id)
			events_set_name(id->event, take_text(&in));
	}
	return !in.bad;
}

static const struct event_format *format_of(const struct recording *recording,
					    const struct recorded_event *event)
{
	if (event->type != PERF_TYPE_TRACEPOINT)
		return NULL;
	return g_hash_table_lookup(recording->formats, GSIZE_TO_POINTER(event->config));
}

/* For a file that is cut before its names, or too old to have any. */
static const char *name_from_attributes(const struct recording *recording,
					const struct recorded_event *event)
{
	static const char *const names[][10] = {
		[PERF_TYPE_HARDWARE] = { "cycles", "instructions", "cache-references",
					 "cache-misses", "branches", "branch-misses", "bus-cycles",
					 "stalled-cycles-frontend", "stalled-cycles-backend",
					 "ref-cycles" },
		[PERF_TYPE_SOFTWARE] = { "cpu-clock", "task-clock", "page-faults",
					 "context-switches", "cpu-migrations", "minor-faults",
					 "major-faults", "alignment-faults", "emulation-faults",
					 "dummy" },
	};
	const char *levels = event->excludes_kernel ? ":u" : event->excludes_user ? ":k" : "";
	const struct event_format *format = format_of(recording, event);
	g_autofree char *name = NULL;

	if (format)
		return format->name;
	if (event->type < G_N_ELEMENTS(names) && event->config < G_N_ELEMENTS(names[0]))
		name = g_strconcat(names[event->type][event->config], levels, NULL);
	else if (event->type == PERF_TYPE_RAW)
		name = g_strdup_printf("r%llx%s", event->config, levels);
	else if (event->type == PERF_TYPE_TRACEPOINT)
		name = g_strdup_printf("tracepoint-%llu", event->config);
	else
		name = g_strdup_printf("type-%u/config=0x%llx/%s", event->type, event->config,
				       levels);
	return intern(name);
}

/* Counts of wake-ups and timers are right only if the file has every event of every thread. */
static const char *why_not_traced(const struct recording *recording,
				  const struct recorded_event *event)
{
	const u64 needed = PERF_SAMPLE_RAW | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU;

	if (!format_of(recording, event))
		return "the file lacks their formats";
	if (recording->follows_tasks)
		return "only some threads were followed; record with 'perf record -a'";
	if (event->period != 1)
		return "only some of their events were recorded; record without 'perf record -F' and 'perf record -c'";
	if ((event->sample_type & needed) != needed)
		return "they lack their fields, times or CPUs";
	return NULL;
}

static void use_as_tracepoint(const struct recording *recording, struct recorded_event *event)
{
	const struct event_format *format = format_of(recording, event);
	const struct tracepoint_kind *kind = tracepoint_kind_named(format->name);

	event->use = USE_AS_TRACEPOINT;
	event->lacks_fields = kind && !tracepoint_layout_init(&event->layout, kind, format);
}

static void use_as_samples(struct recording *recording, struct recorded_event *event)
{
	const bool is_clock = event->type == PERF_TYPE_SOFTWARE &&
			      event->config <= PERF_COUNT_SW_TASK_CLOCK;
	struct trace_header *machine = &recording->machine;
	g_autofree char *numbered = g_strdup_printf("%s#%u", event->name, machine->nr_counters + 1);
	const char *name = event->name;

	if (machine->nr_counters == PWR_MAX_COUNTERS) {
		g_autofree char *what = g_strdup_printf(
			"the samples of %s (a result holds %d events)", name, PWR_MAX_COUNTERS);

		recording_leaves_out(recording, intern(what));
		return;
	}
	for (u32 i = 0; i < machine->nr_counters; i++)
		if (machine->counters[i].name == name)
			name = intern(numbered);
	event->use = USE_AS_SAMPLES;
	event->counter = machine->nr_counters++;
	machine->counters[event->counter] =
		(struct counter_info){ name, is_clock ? SAMPLE_CLOCK : SAMPLE_PMU, event->period };
}

bool events_choose(struct recording *recording)
{
	g_autoptr(GHashTable) traced = g_hash_table_new(NULL, NULL);
	const char *why = NULL;

	for (guint i = 0; i < recording->events->len; i++) {
		struct recorded_event *event = recording->events->pdata[i];

		event->name = event->name ?: name_from_attributes(recording, event);
		if (!event->samples)
			continue;
		if (why_not_traced(recording, event)) {
			use_as_samples(recording, event);
			if (event->type == PERF_TYPE_TRACEPOINT)
				why = why_not_traced(recording, event);
		} else if (g_hash_table_add(traced, GSIZE_TO_POINTER(event->config))) {
			use_as_tracepoint(recording, event);
		} else {
			recording_leaves_out(recording,
					     "the copies of tracepoints that were recorded twice");
		}
	}
	if (why)
		writer_note(
			recording->writer,
			"Tracepoints give only hotspots here, and no wake-ups or timers, since %s.",
			why);
	return g_hash_table_size(traced);
}
