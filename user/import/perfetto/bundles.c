// SPDX-License-Identifier: GPL-2.0
/* A bundle has some of one CPU's ftrace events: whole ones, and scheduler events as columns. */
#include "import/perfetto/state.h"
#include "translate/field_values.h"

enum {
	BUNDLE_CPU = 1,
	BUNDLE_EVENT = 2,
	BUNDLE_LOST_EVENTS = 3,
	BUNDLE_COMPACT_SCHED = 4,
	BUNDLE_CLOCK = 5,
	BUNDLE_FTRACE_TIME = 6,
	BUNDLE_BOOT_TIME = 7,
	BUNDLE_ERROR = 8,
	BUNDLE_PREVIOUS_END = 10,
	BUNDLE_DESCRIPTOR = 11,
};

enum {
	EVENT_TIME = 1,
	EVENT_TID = 2,
	EVENT_FLAGS = 5,
};

/* The fields of CompactSched. */
enum {
	SWITCH_TIME = 1,
	SWITCH_LEFT_STATE = 2,
	SWITCH_TID = 3,
	SWITCH_PRIORITY = 4,
	COMPACT_NAME = 5,
	SWITCH_NAME = 6,
	WAKING_TIME = 7,
	WAKING_TID = 8,
	WAKING_CPU = 9,
	WAKING_PRIORITY = 10,
	WAKING_NAME = 11,
	WAKING_FLAGS = 12,
	NR_COLUMNS
};

/* The bundle that is being read. The arrays are kept for the next. */
struct bundle_reader {
	u32 cpu;
	u64 first_ns;
	u64 last_ns;
	GArray *events; /* of struct bytes, as are the names */
	GArray *names;
	GArray *columns[NR_COLUMNS]; /* of u64 */
	struct ftrace_event event;
};

struct bundle_reader *bundle_reader_new(void)
{
	struct bundle_reader *reader = g_new0(struct bundle_reader, 1);

	reader->events = g_array_new(FALSE, FALSE, sizeof(struct bytes));
	reader->names = g_array_new(FALSE, FALSE, sizeof(struct bytes));
	for (int i = 0; i < NR_COLUMNS; i++)
		reader->columns[i] = g_array_new(FALSE, FALSE, sizeof(u64));
	return reader;
}

void bundle_reader_free(struct bundle_reader *reader)
{
	g_array_unref(reader->events);
	g_array_unref(reader->names);
	for (int i = 0; i < NR_COLUMNS; i++)
		g_array_unref(reader->columns[i]);
	g_free(reader);
}

bool check_cpu(struct perfetto *trace, u64 cpu)
{
	if (cpu >= MAX_CPUS && !trace->error)
		fail(&trace->error, "%s has a CPU %llu, past the limit of %d; record it again",
		     trace->name, cpu, MAX_CPUS - 1);
	if (cpu < MAX_CPUS)
		trace->nr_cpus = MAX(trace->nr_cpus, cpu + 1);
	return cpu < MAX_CPUS;
}

static void add_record(struct perfetto *trace, struct ftrace_event *event)
{
	struct bundle_reader *reader = trace->bundles;
	const struct ftrace_record *record = &event->record;

	reader->first_ns = MIN(reader->first_ns, record->time_ns);
	reader->last_ns = MAX(reader->last_ns, record->time_ns);
	trace->nr_events++;
	trace->has_switches |= record->type == FT_SWITCH;
	trace->has_suspends |= record->type == FT_SUSPEND || record->type == FT_RESUME;
	trace->has_idle |= record->type == FT_IDLE_ENTER || record->type == FT_IDLE_EXIT;
	queue_record(trace, record, event->text, event->sequence);
}

/* Returns the event's kind, or NULL if it is of no use. */
static const struct event_kind *read_payload(struct perfetto *trace, struct ftrace_event *event,
					     const struct field *payload)
{
	const struct event_kind *kind = event_kinds_decode(trace->kinds, payload, &event->fields);

	if (!kind) {
		trace->omitted[OMITTED_UNUSED_EVENT] += !event->fields.bad;
		return NULL;
	}
	event->record.type = kind->type;
	event->record.flags = kind->flags;
	event->record.id = kind->id;
	if (kind->read && !event->fields.bad)
		kind->read(event);
	return kind;
}

static void read_event(struct perfetto *trace, struct ftrace_event *event, struct bytes bytes)
{
	struct bundle_reader *reader = trace->bundles;
	struct ftrace_record *record = &event->record;
	const struct event_kind *kind;
	struct field payload = { 0 };
	struct message message;
	u64 time_ns = 0, tid = 0;

	*record = (struct ftrace_record){ .cpu = reader->cpu };
	event->text = (struct bytes){ 0 };
	message_open(&message, bytes);
	while (message_next(&message)) {
		if (message.field.number == EVENT_TIME)
			time_ns = message_uint(&message);
		else if (message.field.number == EVENT_TID)
			tid = message_uint(&message);
		else if (message.field.number == EVENT_FLAGS && message.field.type == PB_WT_VARINT)
			record->context = field_context(message.field.value);
		else if (!payload.number || (message.field.type == PB_WT_STRING &&
					     !event_kinds_knows(trace->kinds, payload.number)))
			payload = message.field;
	}
	if (message.bad || !time_ns || time_ns > MAX_TIME_NS || tid > PWR_ID_MASK) {
		trace->omitted[OMITTED_BAD_EVENT]++;
		queue_gap(trace, reader->cpu, reader->last_ns ?: trace->cpus[reader->cpu].last_ns,
			  GAP_OF_BAD_EVENT);
		return;
	}
	record->time_ns = time_ns;
	record->tid = tid;
	kind = read_payload(trace, event, &payload);
	if (event->fields.bad)
		*record = (struct ftrace_record){ time_ns, .cpu = reader->cpu, .tid = tid };
	add_record(trace, event);
	trace->omitted[OMITTED_BAD_EVENT] += event->fields.bad;
	/* Without one of these, the CPU would seem to stay in the state before it. */
	if (event->fields.bad && kind && (kind->type == FT_SWITCH || kind->type == FT_IDLE_ENTER))
		queue_gap(trace, reader->cpu, time_ns, GAP_OF_BAD_EVENT);
}

static bool read_columns(struct bundle_reader *reader, struct bytes compact)
{
	struct message message;

	message_open(&message, compact);
	while (message_next(&message)) {
		const u32 number = message.field.number;

		if (number == COMPACT_NAME)
			g_array_append_vals(reader->names,
					    (struct bytes[]){ message_bytes(&message) }, 1);
		else if (number < NR_COLUMNS && number != SWITCH_PRIORITY &&
			 number != WAKING_PRIORITY && number != WAKING_CPU)
			message_append_uints(&message, reader->columns[number]);
	}
	return !message.bad;
}

static u64 cell(const struct bundle_reader *reader, u32 column, guint row)
{
	return g_array_index(reader->columns[column], u64, row);
}

/* Whether the columns of one kind of event agree. Its times become absolute. */
static bool check_columns(struct bundle_reader *reader, u32 times, u32 tids, u32 names)
{
	const guint count = reader->columns[times]->len;
	u64 time_ns = 0;

	if (reader->columns[tids]->len != count || reader->columns[names]->len != count)
		return false;
	for (guint row = 0; row < count; row++) {
		time_ns += cell(reader, times, row);
		g_array_index(reader->columns[times], u64, row) = time_ns;
		if (!time_ns || time_ns > MAX_TIME_NS || cell(reader, tids, row) > PWR_ID_MASK ||
		    cell(reader, names, row) >= reader->names->len)
			return false;
	}
	return true;
}

static bool check_compact(struct bundle_reader *reader)
{
	GArray *const *columns = reader->columns;

	/* Older versions have no flags. */
	return columns[SWITCH_LEFT_STATE]->len == columns[SWITCH_TIME]->len &&
	       (!columns[WAKING_FLAGS]->len ||
		columns[WAKING_FLAGS]->len == columns[WAKING_TIME]->len) &&
	       check_columns(reader, SWITCH_TIME, SWITCH_TID, SWITCH_NAME) &&
	       check_columns(reader, WAKING_TIME, WAKING_TID, WAKING_NAME);
}

static void add_compact(struct perfetto *trace, struct ftrace_event *event, enum ftrace_type type)
{
	const struct bundle_reader *reader = trace->bundles;
	const bool is_switch = type == FT_SWITCH;
	const u32 times = is_switch ? SWITCH_TIME : WAKING_TIME;
	struct ftrace_record *record = &event->record;

	*record = (struct ftrace_record){ .cpu = reader->cpu, .tid = EVENT_NO_TASK, .type = type };
	event->text = (struct bytes){ 0 };
	for (guint row = 0; row < reader->columns[times]->len; row++) {
		const u64 name = cell(reader, is_switch ? SWITCH_NAME : WAKING_NAME, row);

		record->time_ns = cell(reader, times, row);
		record->id = cell(reader, is_switch ? SWITCH_TID : WAKING_TID, row);
		set_comm(record->other_comm, g_array_index(reader->names, struct bytes, name));
		if (is_switch)
			record->value = field_left_state(cell(reader, SWITCH_LEFT_STATE, row));
		else if (reader->columns[WAKING_FLAGS]->len)
			record->context = field_context(cell(reader, WAKING_FLAGS, row));
		add_record(trace, event);
	}
}

/* Sets the events aside, since what they depend on may come after them. */
static void survey(struct perfetto *trace, struct bytes bundle, struct fields *head)
{
	struct bundle_reader *reader = trace->bundles;
	struct message message;

	g_array_set_size(reader->events, 0);
	g_array_set_size(reader->names, 0);
	for (int i = 0; i < NR_COLUMNS; i++)
		g_array_set_size(reader->columns[i], 0);
	head->present = 0;
	message_open(&message, bundle);
	while (message_next(&message)) {
		const u32 number = message.field.number;
		bool ok = true;

		if (number == BUNDLE_EVENT)
			g_array_append_vals(reader->events,
					    (struct bytes[]){ message_bytes(&message) }, 1);
		else if (number == BUNDLE_COMPACT_SCHED)
			ok = read_columns(reader, message_bytes(&message));
		else if (number == BUNDLE_DESCRIPTOR)
			ok = event_kinds_read(trace->kinds, message_bytes(&message));
		else if (number < MAX_FIELDS)
			fields_set(head, number, &message.field);
		message.bad |= !ok;
	}
	head->bad = message.bad || !check_compact(reader);
}

bool bundles_read(struct perfetto *trace, const struct packet *packet, struct bytes bundle)
{
	struct bundle_reader *reader = trace->bundles;
	struct ftrace_event *event = &reader->event;
	u64 cpu, clock, ftrace_ns, boot_ns, previous_end_ns = G_MAXUINT64;
	bool follows_overrun;
	struct fields head;

	packet->sequence->has_bundles = true;
	survey(trace, bundle, &head);
	cpu = fields_uint(&head, BUNDLE_CPU);
	follows_overrun = fields_uint(&head, BUNDLE_LOST_EVENTS);
	clock = fields_uint(&head, BUNDLE_CLOCK);
	ftrace_ns = fields_uint(&head, BUNDLE_FTRACE_TIME);
	boot_ns = fields_uint(&head, BUNDLE_BOOT_TIME);
	if (fields_has(&head, BUNDLE_PREVIOUS_END))
		previous_end_ns = fields_uint(&head, BUNDLE_PREVIOUS_END);
	if (head.bad || !check_cpu(trace, cpu))
		return false;
	clocks_set_ftrace(trace, clock, ftrace_ns, boot_ns);

	reader->cpu = cpu;
	reader->first_ns = G_MAXUINT64;
	reader->last_ns = 0;
	event->trace = trace;
	event->sequence = packet->sequence;
	for (guint i = 0; i < reader->events->len; i++)
		read_event(trace, event, g_array_index(reader->events, struct bytes, i));
	/* Where the clock is coarse and times are equal, a waking is likelier to have come first. */
	add_compact(trace, event, FT_WAKING);
	add_compact(trace, event, FT_SWITCH);

	losses_add_bundle(trace, cpu, reader->first_ns, follows_overrun, previous_end_ns);
	/* The recorder skips the rest of a page of the kernel's that it cannot parse. */
	if (fields_has(&head, BUNDLE_ERROR))
		queue_gap(trace, cpu, reader->last_ns ?: trace->cpus[cpu].last_ns, GAP_OF_PACKETS);
	trace->cpus[cpu].last_ns = MAX(trace->cpus[cpu].last_ns, reader->last_ns);
	trace->first_ns = MIN(trace->first_ns, reader->first_ns);
	trace->last_ns = MAX(trace->last_ns, reader->last_ns);
	return true;
}
